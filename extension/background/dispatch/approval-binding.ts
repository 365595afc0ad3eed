// Binds an approval to the tab, origin, document and element that its question was about.

import { ToolError } from "../../shared/errors";
import { originOf } from "../../shared/sites";
import { findTab } from "../platform/site-url";

/** The element, or the dialog, that an approval is for. */
export interface BoundElement {
  /** Its identity and its words when the question was made. */
  key: string;
  /** Gives the key of whatever the action would reach now. */
  currentKey(): Promise<string>;
  /** Where it is, so that it can be shown to whoever is asked. */
  location?: { frameId: number; handle: string };
}

/** What a tab is showing. The address counts too, since a single-page app keeps its document. */
export interface TabDocument {
  tabId: number;
  url: string;
  documentId: string | undefined;
}

export async function documentIn(tabId: number): Promise<TabDocument> {
  const [tab, frame] = await Promise.all([
    findTab(tabId),
    chrome.webNavigation.getFrame({ tabId, frameId: 0 }).catch(() => undefined),
  ]);
  if (!tab) throw new ToolError("INVALID_TAB_ID", "The tab was closed.");
  return { tabId, url: tab.url ?? "", documentId: frame?.documentId };
}

const outdated = (what: string): ToolError =>
  new ToolError("APPROVAL_OUTDATED", `The ${what} has changed since the user was asked, so it was not used.`);

/** Throws unless `tabId` is the approved tab, it still shows `approved`, and the action would reach `element`. */
export async function requireUnchanged(
  tabId: number,
  approved: TabDocument,
  element?: BoundElement,
): Promise<void> {
  if (tabId !== approved.tabId) throw outdated("tab");
  const isSameElement = !element || element.key === (await element.currentKey().catch(() => undefined));
  const { url, documentId } = await documentIn(tabId);
  if (originOf(url) !== originOf(approved.url))
    throw new ToolError("INVALID_ORIGIN", "The tab is no longer on the site that the user approved.");
  if (url !== approved.url || documentId !== approved.documentId) throw outdated("page");
  if (!isSameElement) throw outdated("element");
}
