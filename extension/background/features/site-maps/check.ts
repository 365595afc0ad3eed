// Tests a map's selectors on its site, and gives a result only if the site's pages were really reached.
import type { SiteMap } from "../../../../web/api/site-map";
import { sleep } from "../../../../web/util/async";
import type { PageMatches } from "../../../content/automation/sites/page-inventory";
import { isLoopback, originOf, parseAddress, siteOf } from "../../../shared/sites";
import { callContentScript, type FrameRef } from "../../platform/content-rpc";
import { anonymizeLabel, ID_PLACEHOLDER, plainPath } from "./anonymize";
import {
  type CrawlOptions,
  isSameSite,
  MAX_READS,
  READ_INTERVAL_MS,
  withBackgroundTab,
} from "./background-tab";
import { decodeUrlPart, isRiskyLink } from "./risky-links";

const MAX_CHECKED_PAGES = 50;

/** A page of a map, and what loading it gave. */
export interface CheckedPage {
  url: URL;
  title: string;
  selectors: string[];
  found: PageMatches | "failed" | "left the site";
}

export interface CheckResult {
  matched: number;
  total: number;
  /** How many pages were not reached. Their selectors are not counted. */
  missedPages: number;
}

/** A map of an app has a made-up domain, and fits any installation. */
const isOfApp = ({ domain }: SiteMap): boolean => domain.endsWith(".invalid");

/**
 * Suggests where to check a map, since a map has no scheme or port: where it was `known` to be, else at an open
 * tab of its site, else over https. A tab of the FSB server is not the site, even on the same host.
 */
export function suggestAddress(
  map: SiteMap,
  known: string | undefined,
  tabUrls: string[],
  serverOrigins: readonly string[],
): string {
  const isServer = (url: string) =>
    serverOrigins.some(
      (server) =>
        server === originOf(url) ||
        (isLoopback(server) && isLoopback(url) && new URL(server).port === new URL(url).port),
    );
  const tab = tabUrls.find((url) => url.startsWith("http") && siteOf(url) === map.domain && !isServer(url));
  return known ?? (tab ? originOf(tab) : isOfApp(map) ? "" : `https://${map.domain}`);
}

/** Gives the origin of an address as typed, if it is one of the map's site. An app's address keeps its path prefix. */
export function parseCheckAddress(map: SiteMap, typed: string): string {
  const origin = originOf(parseAddress(typed)?.href ?? "");
  if (!origin) throw new Error("Give the address to check, such as https://example.com.");
  if (!isOfApp(map) && siteOf(origin) !== map.domain)
    throw new Error(`This is a map of ${map.domain}, so it cannot be checked at ${origin}.`);
  return map.app ? origin + parseAddress(typed)?.pathname.replace(/\/+$/, "") : origin;
}

const comparablePath = (url: URL): string =>
  decodeUrlPart(plainPath(url))
    .toLowerCase()
    .replace(/(\/index)?(\.html?|\.php)?\/*$/, "");

function outcomeOf({ url, selectors, found }: CheckedPage): "reached" | "missed" | "signIn" {
  if (found === "failed") return "missed";
  if (found === "left the site" || found.status === 401) return "signIn";
  const landed = new URL(found.url);
  if (!isSameSite(landed, url)) return "signIn";
  const isThere = found.status < 400 && comparablePath(landed) === comparablePath(url);
  // An app may draw its login at the page's own address, among the page's usual header and footer.
  const isIncomplete = 2 * found.matched < selectors.length;
  if (found.offersSignIn && (isThere ? isIncomplete : found.status < 400)) return "signIn";
  return isThere ? "reached" : "missed";
}

/** Adds up a check. Throws if the numbers would say more about the visit than about the map. */
export function summariseCheck(pages: CheckedPage[], origin: string): CheckResult {
  const refuse = (reason: string) => new Error(`${reason} Nothing was recorded or reported.`);
  const wall = pages.find((page) => outcomeOf(page) === "signIn");
  if (wall)
    throw refuse(`${wall.url.href} led to a login or to another site. Sign in there, and check again.`);
  const reached = pages.flatMap((page) =>
    typeof page.found === "object" && outcomeOf(page) === "reached" ? [{ ...page, found: page.found }] : [],
  );
  if (2 * reached.length <= pages.length)
    throw refuse(
      `${reached.length} of the map’s ${pages.length} pages could be reached at ${origin}. Is that the site’s address, and are you signed in?`,
    );
  const matched = reached.reduce((sum, { found }) => sum + found.matched, 0);
  if (matched === 0 && !reached.some(({ title, found }) => title && title === anonymizeLabel(found.title)))
    throw refuse(`${origin} has none of the map’s selectors or titles, so it seems to be another site.`);
  const total = reached.reduce((sum, { selectors }) => sum + selectors.length, 0);
  return { matched, total, missedPages: pages.length - reached.length };
}

/** Reads a page until all of the selectors match, or its scripts have had their time. */
async function readMatches(frame: FrameRef, selectors: string[]): Promise<CheckedPage["found"]> {
  let found: CheckedPage["found"] = "failed";
  for (let reads = 0; reads < MAX_READS; reads++) {
    if (reads > 0) await sleep(READ_INTERVAL_MS);
    found = await callContentScript(frame, "countMatches", selectors).catch(() => "failed" as const);
    if (found !== "failed" && (found.matched === selectors.length || found.status >= 400)) break;
  }
  return found;
}

/** Counts how many of a map's selectors still match. A stranger may have made it, so risky paths are not visited. */
export function checkMap(
  map: SiteMap,
  origin: string,
  { signal, onProgress }: CrawlOptions,
): Promise<CheckResult> {
  const pages = Object.entries(map.keySelectors)
    .filter(
      ([path, selectors]) => selectors.length > 0 && path.startsWith("/") && !path.includes(ID_PLACEHOLDER),
    )
    .map(([path, selectors]) => ({
      url: new URL(origin + path.replace(/[?#].*/s, "")),
      title: map.pages[path]?.title ?? "",
      selectors: selectors.map(({ selector }) => selector),
    }))
    .filter(({ url }) => !isRiskyLink(url))
    .slice(0, MAX_CHECKED_PAGES);
  if (pages.length === 0) throw new Error("This map has no selectors that can be checked.");
  return withBackgroundTab(signal, async (visit) => {
    const checked: CheckedPage[] = [];
    for (const [done, page] of pages.entries()) {
      onProgress(done, pages.length, page.url.pathname);
      const frame = await visit(page.url);
      const result = {
        ...page,
        found: typeof frame === "object" ? await readMatches(frame, page.selectors) : frame,
      };
      checked.push(result);
      if (outcomeOf(result) === "signIn") break;
    }
    signal.throwIfAborted();
    return summariseCheck(checked, origin);
  });
}
