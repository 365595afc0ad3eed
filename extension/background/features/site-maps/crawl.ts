// Visits a site in a background tab, to map it or to check a map. It only ever loads addresses.

import { SiteMap } from "../../../../web/api/site-map";
import type { PrivacyOptions } from "../../../../web/mirror/capture/privacy";
import { sleep } from "../../../../web/util/async";
import type { PageInventory } from "../../../content/automation/page-inventory";
import { hasPersonalData } from "../../../shared/redact";
import { callContentScript, type FrameRef } from "../../platform/content-rpc";
import { createBlankTab, navigateAndWait } from "../../platform/navigation";
import { anonymizeLabel, anonymizePath, ID_PLACEHOLDER } from "./anonymize";
import { isRiskyLink } from "./risky-links";

/** How many links away from the start a crawl goes. */
const MAX_DEPTH = 3;
const MAX_VISITED_PAGES = 25;
const MAX_CHECKED_PAGES = 50;
/** A map also lists pages that were linked to but not visited. */
const MAX_LISTED_PAGES = 300;
const MAX_LINKS = 2000;
const MAX_MENU_ITEMS = 60;
/** How often a page is read while its scripts are still drawing it. */
const MAX_READS = 8;
const READ_INTERVAL_MS = 250;

export interface CrawlOptions {
  signal: AbortSignal;
  onProgress(done: number, total: number, path: string): void;
}

/**
 * Runs `work` with a background tab. Its `visit` loads an address and gives the top frame, or undefined if
 * the load failed or left the site.
 */
async function withBackgroundTab<T>(
  signal: AbortSignal,
  work: (visit: (url: URL) => Promise<FrameRef | undefined>) => Promise<T>,
): Promise<T> {
  const tabId = await createBlankTab(false);
  await chrome.tabs.update(tabId, { muted: true });
  const hostOf = (url: string) => new URL(url).host.replace(/^www\./, "");
  try {
    return await work(async (url) => {
      const load = () => chrome.tabs.update(tabId, { url: url.href });
      const hasLoaded = await navigateAndWait(tabId, load, signal).catch(() => undefined);
      signal.throwIfAborted();
      const tab = await chrome.tabs.get(tabId).catch(() => undefined);
      if (!tab) throw new Error("The tab that was visiting the site was closed.");
      const isOnSite = hasLoaded && hostOf(tab.url ?? "about:blank") === hostOf(url.href);
      return isOnSite ? { tabId, frameId: 0 } : undefined;
    });
  } finally {
    await chrome.tabs.remove(tabId).catch(() => undefined);
  }
}

/** Reads a page's inventory again and again, until the page has elements and their number stops changing. */
async function readSettledPage(frame: FrameRef, privacy: PrivacyOptions): Promise<PageInventory> {
  const read = () => callContentScript(frame, "takeInventory", privacy);
  let page = await read();
  for (let reads = 1; reads < MAX_READS && page.status < 400; reads++) {
    const countBefore = page.elementCount;
    await sleep(READ_INTERVAL_MS);
    page = await read();
    if (page.elementCount === countBefore && countBefore > 0) break;
  }
  return page;
}

/** Maps a site by following its links, breadth first, from its front page and from `start`. */
export function crawl(
  start: URL,
  privacy: PrivacyOptions,
  { signal, onProgress }: CrawlOptions,
): Promise<SiteMap> {
  const map = SiteMap.parse({
    schemaVersion: 1,
    domain: start.hostname.replace(/^www\.(?=.+\..)/, ""),
    source: "recon",
    crawledAt: Date.now(),
  });
  const queue: { url: URL; depth: number }[] = [];
  // Without its query, an address is far less likely to do something.
  const enqueue = (url: URL, depth: number) => {
    const isNew = !queue.some((queued) => anonymizePath(queued.url) === anonymizePath(url));
    if (isNew && depth <= MAX_DEPTH && queue.length < MAX_VISITED_PAGES)
      queue.push({ url: new URL(url.origin + url.pathname), depth });
  };
  enqueue(new URL(start.origin), 0);
  if (!isRiskyLink(start)) enqueue(start, 0);

  function addPage(inventory: PageInventory, depth: number): void {
    const { url, title, elementCount, links, forms, selectors } = inventory;
    const from = anonymizePath(new URL(url));
    if (map.pages[from] && !map.pages[from].discovered) return;
    const pageTitle = from.includes(ID_PLACEHOLDER) ? "" : anonymizeLabel(title);
    map.pages[from] = {
      title: pageTitle,
      elementCount,
      formCount: forms.length,
      linkCount: links.length,
      depth,
    };
    map.keySelectors[from] = selectors.filter(({ selector }) => !hasPersonalData(selector));
    for (const { action, fields } of forms) {
      const to =
        URL.canParse(action) && new URL(action).origin === start.origin ? anonymizePath(new URL(action)) : "";
      map.forms.push({ page: from, action: to, fields: [...new Set(fields.map(anonymizeLabel))] });
    }
    for (const link of links.filter((link) => link.url.startsWith(`${start.origin}/`))) {
      const target = new URL(link.url);
      const to = anonymizePath(target);
      if (link.hasSideEffect || isRiskyLink(target, link.label) || to === from) continue;
      if (!map.pages[to] && Object.keys(map.pages).length >= MAX_LISTED_PAGES) continue;
      const label = to.includes(ID_PLACEHOLDER) ? "" : anonymizeLabel(link.label);
      map.pages[to] ??= { title: label, discovered: true };
      const isNewMenuItem = link.isMenu && !map.navigation.some(({ path }) => path === to);
      if (isNewMenuItem && map.navigation.length < MAX_MENU_ITEMS) map.navigation.push({ label, path: to });
      const isNewLink = !map.pageLinks.some((known) => known.from === from && known.to === to);
      if (isNewLink && map.pageLinks.length < MAX_LINKS) map.pageLinks.push({ from, to, label });
      enqueue(target, depth + 1);
    }
  }

  return withBackgroundTab(signal, async (visit) => {
    for (const [done, { url, depth }] of queue.entries()) {
      onProgress(done, queue.length, url.pathname);
      const frame = await visit(url);
      const page = frame && (await readSettledPage(frame, privacy).catch(() => undefined));
      if (page && (page.status < 400 || page.elementCount > 0)) addPage(page, depth);
    }
    if (Object.keys(map.pages).length === 0) throw new Error(`No page of ${start.host} could be read.`);
    return map;
  });
}

/** Counts how many of a map's selectors still match. A stranger may have made it, so risky paths are not visited. */
export function checkMap(
  map: SiteMap,
  origin: string,
  { signal, onProgress }: CrawlOptions,
): Promise<{ matched: number; total: number }> {
  const pages = Object.entries(map.keySelectors)
    .filter(
      ([path, selectors]) => selectors.length > 0 && path.startsWith("/") && !path.includes(ID_PLACEHOLDER),
    )
    .map(([path, selectors]) => ({
      url: new URL(origin + path.replace(/[?#].*/s, "")),
      selectors: selectors.map(({ selector }) => selector),
    }))
    .filter(({ url }) => !isRiskyLink(url))
    .slice(0, MAX_CHECKED_PAGES);
  if (pages.length === 0) throw new Error("This map has no selectors that can be checked.");
  return withBackgroundTab(signal, async (visit) => {
    let matched = 0;
    let total = 0;
    for (const [done, { url, selectors }] of pages.entries()) {
      onProgress(done, pages.length, url.pathname);
      const frame = await visit(url);
      if (!frame) continue;
      let found = 0;
      for (let reads = 0; reads < MAX_READS && found < selectors.length; reads++) {
        if (reads > 0) await sleep(READ_INTERVAL_MS);
        found = await callContentScript(frame, "countMatches", selectors).catch(() => found);
      }
      matched += found;
      total += selectors.length;
    }
    if (total === 0)
      throw new Error(
        `${origin} could not be reached. If it has another address, open it in a tab and check again.`,
      );
    return { matched, total };
  });
}
