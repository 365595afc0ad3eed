// What the worker can ask of a document. Arguments and answers are JSON.
import { aim, aimThrough, confirmAim, suppressNativeMenu } from "./aim";
import { hasChanged, settle, takeChanges, watchChanges } from "./changes";
import * as fields from "./fields";
import * as files from "./files";
import { expectFrame, greetParent, isFrameCovered, liftPoints } from "./frames";
import * as grid from "./grid";
import * as intents from "./intent";
import { showOverlay } from "./overlay";
import * as refind from "./refind";
import * as requests from "./requests";
import * as secrets from "./secrets";
import * as reading from "./snapshot";
import { countMatches, survey } from "./survey";
import * as veiling from "./veil";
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
