// Visits a site in a background tab, to map it or to check a map. It only ever loads addresses.

import { SiteMap } from "../../../../web/api/site-map";
import type { PrivacyOptions } from "../../../../web/mirror/capture/privacy";
import { sleep } from "../../../../web/util/async";
import type { Survey } from "../../../content/automation/page-inventory";
import { hasPersonalData } from "../../../shared/redact";
import { callContentScript, type FrameRef } from "../../platform/content-rpc";
import { createBlankTab, navigateAndWait } from "../../platform/navigation";
import { isRisky, PLACEHOLDER, scrubPath, scrubText } from "./scrub";

const MOST = { depth: 3, visits: 25, checks: 50, pages: 300, links: 2000, menu: 60 };
/** A page that draws itself by script gets this many looks. */
const LOOKS = 8;
const LOOK_GAP_MS = 250;

export interface Trip {
  signal: AbortSignal;
  onProgress(done: number, total: number, path: string): void;
}

/** Gives `work` a way to load an address. That gives nothing if it failed or left the site. */
async function inTab<T>(
  signal: AbortSignal,
  work: (visit: (url: URL) => Promise<FrameRef | undefined>) => Promise<T>,
): Promise<T> {
  const tabId = await createBlankTab(false);
  await chrome.tabs.update(tabId, { muted: true });
  const site = (url: string) => new URL(url).host.replace(/^www\./, "");
  try {
    return await work(async (url) => {
      const arrival = await navigateAndWait(
        tabId,
        () => chrome.tabs.update(tabId, { url: url.href }),
        signal,
      ).catch(() => undefined);
      signal.throwIfAborted();
      const tab = await chrome.tabs
        .get(tabId)
        .catch(() => Promise.reject(new Error("The tab that was visiting the site was closed.")));
      return arrival && site(tab.url ?? "about:blank") === site(url.href) ? { tabId, frameId: 0 } : undefined;
    });
  } finally {
    await chrome.tabs.remove(tabId).catch(() => undefined);
  }
}

async function steadySurvey(frame: FrameRef, privacy: PrivacyOptions): Promise<Survey> {
  let found = await callContentScript(frame, "survey", privacy);
  for (
    let look = 1, count = -1;
    look < LOOKS && found.status < 400 && (found.elementCount !== count || count === 0);
    look++
  ) {
    count = found.elementCount;
    await sleep(LOOK_GAP_MS);
    found = await callContentScript(frame, "survey", privacy);
  }
  return found;
}

export function crawl(start: URL, privacy: PrivacyOptions, { signal, onProgress }: Trip): Promise<SiteMap> {
  const map = SiteMap.parse({
    schemaVersion: 1,
    domain: start.hostname.replace(/^www\.(?=.+\..)/, ""),
    source: "recon",
    crawledAt: Date.now(),
  });
  const queue: { url: URL; depth: number }[] = [];
  // Without its query, an address is far less likely to do something.
  const plan = (url: URL, depth: number) => {
    const isNew = !queue.some((planned) => scrubPath(planned.url) === scrubPath(url));
    if (isNew && depth <= MOST.depth && queue.length < MOST.visits)
      queue.push({ url: new URL(url.origin + url.pathname), depth });
  };
  plan(new URL(start.origin), 0);
  if (!isRisky(start)) plan(start, 0);

  function note({ url, title, elementCount, links, forms, selectors }: Survey, depth: number): void {
    const from = scrubPath(new URL(url));
    if (map.pages[from] && !map.pages[from].discovered) return;
    const named = from.includes(PLACEHOLDER) ? "" : scrubText(title);
    map.pages[from] = { title: named, elementCount, formCount: forms.length, linkCount: links.length, depth };
    map.keySelectors[from] = selectors.filter(({ selector }) => !hasPersonalData(selector));
    for (const { action, fields } of forms) {
      const to =
        URL.canParse(action) && new URL(action).origin === start.origin ? scrubPath(new URL(action)) : "";
      map.forms.push({ page: from, action: to, fields: [...new Set(fields.map(scrubText))] });
    }
    for (const link of links.filter((link) => link.url.startsWith(`${start.origin}/`))) {
      const target = new URL(link.url);
      const to = scrubPath(target);
      if (link.acts || isRisky(target, link.label) || to === from) continue;
      if (!map.pages[to] && Object.keys(map.pages).length >= MOST.pages) continue;
      const label = to.includes(PLACEHOLDER) ? "" : scrubText(link.label);
      map.pages[to] ??= { title: label, discovered: true };
      if (link.isMenu && map.navigation.length < MOST.menu && !map.navigation.some(({ path }) => path === to))
        map.navigation.push({ label, path: to });
      if (
        map.pageLinks.length < MOST.links &&
        !map.pageLinks.some((known) => known.from === from && known.to === to)
      )
        map.pageLinks.push({ from, to, label });
      plan(target, depth + 1);
    }
  }

  return inTab(signal, async (visit) => {
    for (const [done, { url, depth }] of queue.entries()) {
      onProgress(done, queue.length, url.pathname);
      const frame = await visit(url);
      const found = frame && (await steadySurvey(frame, privacy).catch(() => undefined));
      if (found && (found.status < 400 || found.elementCount > 0)) note(found, depth);
    }
    if (Object.keys(map.pages).length === 0) throw new Error(`No page of ${start.host} could be read.`);
    return map;
  });
}

/** A map is someone else's word, so its paths are held to the same rules as a crawl's links. */
export function check(
  map: SiteMap,
  origin: string,
  { signal, onProgress }: Trip,
): Promise<{ matched: number; total: number }> {
  const pages = Object.entries(map.keySelectors)
    .filter(
      ([path, selectors]) => selectors.length > 0 && path.startsWith("/") && !path.includes(PLACEHOLDER),
    )
    .map(([path, selectors]) => ({
      url: new URL(origin + path.replace(/[?#].*/s, "")),
      selectors: selectors.map(({ selector }) => selector),
    }))
    .filter(({ url }) => !isRisky(url))
    .slice(0, MOST.checks);
  if (pages.length === 0) throw new Error("This map has no selectors that can be checked.");
  return inTab(signal, async (visit) => {
    let [matched, total] = [0, 0];
    for (const [done, { url, selectors }] of pages.entries()) {
      onProgress(done, pages.length, url.pathname);
      const frame = await visit(url);
      if (!frame) continue;
      let found = 0;
      for (let look = 0; look < LOOKS && found < selectors.length; look++) {
        if (look > 0) await sleep(LOOK_GAP_MS);
        found = await callContentScript(frame, "countMatches", selectors).catch(() => found);
      }
      [matched, total] = [matched + found, total + selectors.length];
    }
    if (total === 0)
      throw new Error(
        `${origin} could not be reached. If it has another address, open it in a tab and check again.`,
      );
    return { matched, total };
  });
}
