// The methods that the service worker can call in a document. Arguments and results are JSON.
import {
  actionPointThroughFrame,
  chooseDropDownOption,
  findActionPoint,
  findDropPoint,
  suppressNativeMenu,
  verifyActionPoint,
} from "./actionability";
import { readApiClues } from "./api-clues";
import { readAppClues } from "./app-clues";
import { takeChanges } from "./change-summary";
import { hasChanged, settle, watchChanges } from "./changes";
import { elementList } from "./element-list";
import * as fields from "./fields";
import * as files from "./files";
import { expectFrame, isFramePrivate, pointsFromFrame, postFrameToken } from "./frames";
import * as grid from "./grid";
import * as intents from "./intent";
import { findLines, searchSnapshot } from "./line-search";
import * as locate from "./locate";
import { setOutline, showOverlay } from "./overlay";
import * as pageFacts from "./page-facts";
import * as pageInventory from "./page-inventory";
import { pageStart } from "./page-start";
import { hideMaskedText, listPageTools, runPageTool } from "./page-tools";
import { fetchPdf, listPdfs, readPdfViewer, waitForPdfViewer } from "./pdf";
import * as pictureWatch from "./picture-watch";
import * as readElement from "./read-element";
import * as relocate from "./relocate";
import * as requests from "./requests";
import * as screenshotMask from "./screenshot-mask";
import * as scroll from "./scroll";
import { restoreScroll, saveScrollAroundFrame } from "./scroll-into-view";
import * as select from "./select";
import { pageText, snapshot } from "./snapshot";
import * as textCheck from "./text-check";
import {
  beginInsertion,
  composeInTextarea,
  focusEditor,
  offerPaste,
  pasteText,
  repeatInsertion,
  selectAll,
} from "./text-entry";
import * as vaultFill from "./vault-fill";
import * as watchValue from "./watch-value";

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
  ...select,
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
