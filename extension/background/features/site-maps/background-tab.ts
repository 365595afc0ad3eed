// Loads a site's pages in a background tab, for a crawl or a check.
import type { FrameRef } from "../../platform/content-rpc";
import { createBlankTab, navigateAndWait } from "../../platform/navigation";

/** How often a page is read while its scripts are still drawing it. */
export const MAX_READS = 8;
export const READ_INTERVAL_MS = 250;

export interface CrawlOptions {
  signal: AbortSignal;
  onProgress(done: number, total: number, path: string): void;
}

export const isSameSite = (a: URL, b: URL): boolean =>
  a.host.replace(/^www\./, "") === b.host.replace(/^www\./, "");

/** Runs `work` with a background tab. Its `visit` loads an address and gives the top frame, or why not. */
export async function withBackgroundTab<T>(
  signal: AbortSignal,
  work: (visit: (url: URL) => Promise<FrameRef | "failed" | "left the site">) => Promise<T>,
): Promise<T> {
  const tabId = await createBlankTab(false);
  await chrome.tabs.update(tabId, { muted: true });
  try {
    return await work(async (url) => {
      const load = () => chrome.tabs.update(tabId, { url: url.href });
      const hasLoaded = await navigateAndWait(tabId, load, signal).catch(() => undefined);
      signal.throwIfAborted();
      const tab = await chrome.tabs.get(tabId).catch(() => undefined);
      if (!tab) throw new Error("The tab that was visiting the site was closed.");
      const landed = new URL(tab.url || "about:blank");
      if (landed.host && !isSameSite(landed, url)) return "left the site";
      return hasLoaded && landed.host ? { tabId, frameId: 0 } : "failed";
    });
  } finally {
    await chrome.tabs.remove(tabId).catch(() => undefined);
  }
}
