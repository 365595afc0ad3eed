// What the worker can ask of a document. Arguments and answers are JSON.
import { aim, aimThrough, confirmAim, suppressNativeMenu } from "./actionability";
import { hasChanged, settle, takeChanges, watchChanges } from "./changes";
import * as fields from "./fields";
import * as files from "./files";
import { expectFrame, greetParent, isFrameCovered, liftPoints } from "./frames";
import * as grid from "./grid";
import * as intents from "./intent";
import { showOverlay } from "./overlay";
import { countMatches, survey } from "./page-inventory";
import * as refind from "./relocate";
import * as requests from "./requests";
import * as veiling from "./screenshot-mask";
import * as secrets from "./secrets";
import * as reading from "./snapshot";
import * as watching from "./watch";

export const METHODS = {
  ...{ survey, countMatches, showOverlay },
  ...{ aim, aimThrough, confirmAim, suppressNativeMenu },
  ...{ hasChanged, settle, takeChanges, watchChanges },
  ...{ expectFrame, greetParent, isFrameCovered, liftPoints },
  ...fields,
  ...files,
  ...grid,
  ...watching,
  ...veiling,
  ...reading,
  ...intents,
  ...requests,
  ...secrets,
  ...refind,
};
export type Methods = typeof METHODS;
