// The methods that the service worker can call in a document. Arguments and results are JSON.
import {
  actionPointThroughFrame,
  findActionPoint,
  suppressNativeMenu,
  verifyActionPoint,
} from "./actionability";
import { readAppClues } from "./app-clues";
import { hasChanged, settle, takeChanges, watchChanges } from "./changes";
import { elementList } from "./element-list";
import * as fields from "./fields";
import * as files from "./files";
import { expectFrame, isFramePrivate, pointsFromFrame, postFrameToken } from "./frames";
import * as grid from "./grid";
import * as intents from "./intent";
import { setOutline, showOverlay } from "./overlay";
import * as pageFacts from "./page-facts";
import * as pageInventory from "./page-inventory";
import * as pictureWatch from "./picture-watch";
import * as readElement from "./read-element";
import * as relocate from "./relocate";
import * as requests from "./requests";
import * as screenshotMask from "./screenshot-mask";
import { scroll, scrollTo } from "./scroll";
import { pageText, snapshot } from "./snapshot";
import * as vaultFill from "./vault-fill";
import * as watchValue from "./watch-value";

/** A module that is spread here makes each of its exports a method. From the others, list the methods by name. */
export const METHODS = {
  snapshot,
  pageText,
  elementList,
  scroll,
  scrollTo,
  readAppClues,
  showOverlay,
  setOutline,
  findActionPoint,
  actionPointThroughFrame,
  verifyActionPoint,
  suppressNativeMenu,
  hasChanged,
  settle,
  takeChanges,
  watchChanges,
  expectFrame,
  postFrameToken,
  isFramePrivate,
  pointsFromFrame,
  ...fields,
  ...files,
  ...grid,
  ...watchValue,
  ...screenshotMask,
  ...pictureWatch,
  ...pageFacts,
  ...pageInventory,
  ...readElement,
  ...intents,
  ...requests,
  ...vaultFill,
  ...relocate,
};
export type Methods = typeof METHODS;
