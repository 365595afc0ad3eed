// Tells which site a tab shows. A pop-up that a page opens blank and writes into has no address of its own.
import { originOf } from "../../shared/sites";
import { withTimeout } from "./timeout";

const ANSWER_TIMEOUT_MS = 1000;
const MAX_KNOWN = 100;

/** The origins of the last blank documents. One that shows a dialog cannot be asked again. */
const knownOrigins = new Map<string, string>();

/** Returns the origin that a tab's blank document has from the page that made it, or "" if it has none. */
async function inheritedOrigin(tabId: number, documentId: string): Promise<string> {
  const known = knownOrigins.get(documentId);
  if (known !== undefined) return known;
  const target = { tabId, documentIds: [documentId] };
  const asked = chrome.scripting.executeScript({ target, func: () => self.origin, injectImmediately: true });
  const [answer] = await withTimeout(ANSWER_TIMEOUT_MS, asked).catch(() => []);
  if (!answer) return "";
  const origin = originOf(answer.result ?? "");
  if (knownOrigins.size >= MAX_KNOWN) knownOrigins.delete(knownOrigins.keys().next().value ?? "");
  knownOrigins.set(documentId, origin);
  return origin;
}

/** Returns a tab with the address by which site rules judge it: its own, or for a blank pop-up its maker's origin. */
export async function withSiteUrl<Tab extends { id?: number; url?: string }>(tab: Tab): Promise<Tab> {
  const { id: tabId, url = "" } = tab;
  if (tabId === undefined || !/^about:blank\b/.test(url)) return tab;
  const frame = await chrome.webNavigation.getFrame({ tabId, frameId: 0 }).catch(() => undefined);
  const origin = frame && (await inheritedOrigin(tabId, frame.documentId));
  return origin ? { ...tab, url: `${origin}/` } : tab;
}

/** Returns a tab as `withSiteUrl` does, or undefined if it has closed. */
export const findTab = (tabId: number): Promise<chrome.tabs.Tab | undefined> =>
  chrome.tabs.get(tabId).then(withSiteUrl, () => undefined);

/** Returns every tab as `withSiteUrl` does. */
export const allTabs = async (): Promise<chrome.tabs.Tab[]> =>
  Promise.all((await chrome.tabs.query({})).map(withSiteUrl));
