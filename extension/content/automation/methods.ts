// The methods that the service worker can call in a document. Arguments and results are JSON.
import { aim, aimThrough, confirmAim, suppressNativeMenu } from "./actionability";
import { hasChanged, settle, takeChanges, watchChanges } from "./changes";
import { elementList } from "./element-list";
import * as fields from "./fields";
import * as files from "./files";
import { expectFrame, greetParent, isFrameCovered, liftPoints } from "./frames";
import * as grid from "./grid";
import * as intents from "./intent";
import { showOverlay } from "./overlay";
import * as pageFacts from "./page-facts";
import { countMatches, survey } from "./page-inventory";
import * as readElement from "./read-element";
import * as relocate from "./relocate";
import * as requests from "./requests";
import * as screenshotMask from "./screenshot-mask";
import { scroll, scrollTo } from "./scroll";
import { pageText, snapshot } from "./snapshot";
import * as vaultFill from "./vault-fill";
import * as watchValue from "./watch-value";

export const METHODS = {
  ...{ snapshot, pageText, elementList },
  ...{ scroll, scrollTo },
  ...{ survey, countMatches, showOverlay },
  ...{ aim, aimThrough, confirmAim, suppressNativeMenu },
  ...{ hasChanged, settle, takeChanges, watchChanges },
  ...{ expectFrame, greetParent, isFrameCovered, liftPoints },
  ...fields,
  ...files,
  ...grid,
  ...watchValue,
  ...screenshotMask,
  ...pageFacts,
  ...readElement,
  ...intents,
  ...requests,
  ...vaultFill,
  ...relocate,
};
export type Methods = typeof METHODS;
