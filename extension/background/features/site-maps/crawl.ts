// Visits a site in a background tab, to map it. It only ever loads addresses.

import { SiteMap } from "../../../../web/api/site-map";
import type { PrivacyOptions } from "../../../../web/mirror/capture/privacy";
import { sleep } from "../../../../web/util/async";
import type { PageInventory } from "../../../content/automation/sites/page-inventory";
import { callContentScript, type FrameRef } from "../../platform/content-rpc";
import { anonymizeLabel, anonymizePath, ID_PLACEHOLDER, looksPersonal } from "./anonymize";
import { appDomain } from "./app-marks";
import { withoutPrefix, withPrefix } from "./app-scope";
import {
  type CrawlOptions,
  isSameSite,
  MAX_READS,
  READ_INTERVAL_MS,
  withBackgroundTab,
} from "./background-tab";
import { listStrings, mentionsAny, withoutStrings } from "./map-strings";
import { isRiskyLink, mayActOnRecord } from "./risky-links";
import { type ComparedPage, compareSignedOut, findOwnerNames, findSignedInOnly } from "./signed-out";

/** How many links away from the start a crawl goes. */
const MAX_DEPTH = 3;
const MAX_VISITED_PAGES = 25;
/** A map also lists pages that were linked to but not visited. */
const MAX_LISTED_PAGES = 300;
const MAX_LINKS = 2000;
const MAX_MENU_ITEMS = 60;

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

/**
 * Maps a site by following its links, breadth first, from its front page and from `address`. Also lists the
 * strings that show only to the signed-in owner, and those that name them. For an `app`, `address` is its root,
 * and paths are relative to that.
 */
export function crawl(
  address: URL,
  privacy: PrivacyOptions,
  { signal, onProgress }: CrawlOptions,
  app?: SiteMap["app"],
): Promise<{ map: SiteMap; signedInOnly: string[]; personal: string[] }> {
  const root = app && address.href;
  const start = root ? new URL(address.origin) : address;
  const map = SiteMap.parse({
    schemaVersion: 1,
    ...(app && { app }),
    domain: app ? appDomain(app.mark) : start.hostname.replace(/^www\.(?=.+\..)/, ""),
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

  function addPage({ signedIn, signedOut }: ComparedPage, depth: number): void {
    const { url, title, elementCount, links, forms, selectors } = signedIn;
    const publicLinks = new Set(signedOut.flatMap((view) => view.links.map((link) => link.url)));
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
    map.keySelectors[from] = selectors.filter(({ selector }) => !looksPersonal(selector));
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
      // Account pages have links such as `/addresses/1/primary`, which act when they are loaded.
      if (publicLinks.has(link.url) || !mayActOnRecord(to)) enqueue(target, depth + 1);
    }
  }

  return withBackgroundTab(signal, async (visit) => {
    const compared: ComparedPage[] = [];
    const missingPaths = new Set<string>();
    for (const [done, { url: queued, depth }] of queue.entries()) {
      const url = root ? withPrefix(root, queued) : queued;
      onProgress(done, queue.length, url.pathname);
      const frame = await visit(url);
      if (typeof frame !== "object") continue;
      const page = await readSettledPage(frame, privacy).catch(() => undefined);
      // A script may have left the site since the page loaded.
      if (!page || !isSameSite(new URL(page.url), url)) continue;
      const path = anonymizePath(queued);
      // One missing record says nothing of the others.
      if ([404, 410].includes(page.status) && !path.includes(ID_PLACEHOLDER)) missingPaths.add(path);
      if (page.status >= 400) continue;
      const views = await compareSignedOut(frame, url, page, privacy, signal);
      const seen = root ? withoutPrefix(root, views) : views;
      if (!seen) continue;
      addPage(seen, depth);
      compared.push(seen);
    }
    if (Object.keys(map.pages).length === 0) throw new Error(`No page of ${start.host} could be read.`);
    const namesOwner = mentionsAny(findOwnerNames(compared));
    return {
      map: withoutStrings(map, missingPaths),
      signedInOnly: findSignedInOnly(compared, start),
      personal: [...listStrings(map).keys()].filter(namesOwner),
    };
  });
}
