// The methods that the service worker can call in a document. Arguments and results are JSON.

import { completeChoice } from "../dom/select-option";
import {
  actionPointThroughFrame,
  chooseDropDownOption,
  findActionPoint,
  findDropPoint,
  suppressNativeMenu,
  verifyActionPoint,
} from "./actions/actionability";
import * as fields from "./actions/fields";
import * as files from "./actions/files";
import * as grid from "./actions/grid";
import { setOutline, showOverlay } from "./actions/overlay";
import * as scroll from "./actions/scroll";
import { restoreScroll, saveScrollAroundFrame } from "./actions/scroll-into-view";
import * as select from "./actions/select";
import * as slider from "./actions/slider";
import * as textCheck from "./actions/text-check";
import {
  beginInsertion,
  composeInTextarea,
  focusEditor,
  offerPaste,
  pasteText,
  repeatInsertion,
  selectAll,
} from "./actions/text-entry";
import { selectRange } from "./actions/text-selection";
import { hasChanged, settle, watchChanges } from "./changes/changes";
import { expectFrame, isFramePrivate, pointsFromFrame, postFrameToken } from "./elements/frames";
import * as locate from "./elements/locate";
import * as relocate from "./elements/relocate";
import { takeChanges } from "./reading/change-summary";
import { elementList } from "./reading/element-list";
import { findLines, searchSnapshot } from "./reading/line-search";
import * as pageFacts from "./reading/page-facts";
import { pageStart } from "./reading/page-start";
import { fetchPdf, listPdfs, readPdfViewer, waitForPdfViewer } from "./reading/pdf";
import * as readElement from "./reading/read-element";
import { pageText, snapshot } from "./reading/snapshot";
import * as watchValue from "./reading/watch-value";
import * as intents from "./risk/intent";
import * as pictureWatch from "./screenshots/picture-watch";
import * as screenshotMask from "./screenshots/screenshot-mask";
import { readApiClues } from "./sites/api-clues";
import { readAppClues } from "./sites/app-clues";
import * as pageInventory from "./sites/page-inventory";
import { hideMaskedText, listPageTools, runPageTool } from "./sites/page-tools";
import * as requests from "./sites/requests";
import * as vaultFill from "./vault/vault-fill";

/** A module that is spread here makes each of its exports a method. From the others, list the methods by name. */
export const METHODS = {
  snapshot,
  findLines,
  searchSnapshot,
  pageText,
  pageStart,
  elementList,
  restoreScroll,
  saveScrollAroundFrame,
  readAppClues,
  readApiClues,
  listPageTools,
  runPageTool,
  hideMaskedText,
  showOverlay,
  setOutline,
  findActionPoint,
  findDropPoint,
  chooseDropDownOption,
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
  listPdfs,
  fetchPdf,
  waitForPdfViewer,
  readPdfViewer,
  ...locate,
  ...scroll,
  ...fields,
  selectRange,
  ...select,
  completeChoice,
  ...slider,
  ...textCheck,
  beginInsertion,
  composeInTextarea,
  focusEditor,
  offerPaste,
  pasteText,
  repeatInsertion,
  selectAll,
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
