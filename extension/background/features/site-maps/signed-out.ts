// Finds the text that a site shows only to the signed-in owner, by reading each page again without their logins.
// Whatever cannot be read that way counts as private, so a failure here can only leave more out.
import type { PrivacyOptions } from "../../../../web/mirror/capture/privacy";
import { sleep } from "../../../../web/util/async";
import type { PageInventory } from "../../../content/automation/sites/page-inventory";
import { callContentScript, type FrameRef } from "../../platform/content-rpc";
import { anonymizeLabel, anonymizePath, ID_PLACEHOLDER, plainPath } from "./anonymize";
import { isSameSite, MAX_READS, READ_INTERVAL_MS } from "./background-tab";
import { hasOnlyInterfaceWords } from "./interface-words";
import { decodeUrlPart } from "./risky-links";

const FETCH_TIMEOUT_MS = 10_000;
const MAX_HTML_CHARS = 2 << 20;
/** What divides a title such as "Ana Ruiz (ana) · Forum". */
const TITLE_SEPARATOR = /\s[-–—|·•/]\s|[():]/;

/** One page as the owner sees it, and what asking for it without logins gave, which may be a login page. */
export interface ComparedPage {
  requestedUrl: string;
  signedIn: PageInventory;
  signedOut: PageInventory[];
}

const pathOf = (url: string): string => plainPath(new URL(url));

function sameSiteUrls(page: PageInventory, urls: string[]): URL[] {
  const parsed = urls.filter((url) => URL.canParse(url)).map((url) => new URL(url));
  return parsed.filter((url) => isSameSite(url, new URL(page.url)));
}

/** Lists the strings that a page puts in a map. Its own path is not one: a page can echo any address. */
function stringsOf(page: PageInventory): string[] {
  const { url, title, links, forms, selectors } = page;
  const paths = sameSiteUrls(page, [...links.map((link) => link.url), ...forms.map((form) => form.action)])
    .filter((target) => plainPath(target) !== pathOf(url))
    .map(anonymizePath);
  const labels = [title, ...links.map(({ label }) => label), ...forms.flatMap(({ fields }) => fields)];
  const all = [...paths, ...labels.map(anonymizeLabel), ...selectors.map(({ selector }) => selector)];
  return [...new Set(all)].filter(Boolean);
}

/** Lists the strings of `page` that none of `others` has. */
function missingFrom(others: PageInventory[], page: PageInventory): string[] {
  const shown = new Set(others.flatMap(stringsOf));
  return stringsOf(page).filter((text) => !shown.has(text));
}

/** Lists what a signed-out visitor gets at the page's own path, and not after a redirect. */
const viewsInPlace = ({ signedIn, signedOut }: ComparedPage): PageInventory[] =>
  signedOut.filter(({ url }) => pathOf(url) === pathOf(signedIn.url));

/** Whether a signed-out visitor gets this same page, with at least half of its strings. */
function isSameWhenSignedOut(page: ComparedPage): boolean {
  const { signedIn } = page;
  const views = viewsInPlace(page);
  return views.length > 0 && 2 * missingFrom(views, signedIn).length <= stringsOf(signedIn).length;
}

/**
 * Lists what a signed-out visitor can see by following links from the front page, or from `start`. A page that
 * only a signed-in page links to does not count: it may be the owner's public profile, or a secret link.
 */
function publicStrings(pages: ComparedPage[], start: URL): Set<string> {
  const strings = new Set(["/"]);
  const paths = new Set(["/"]);
  const isAt = (page: ComparedPage, path: string) =>
    [page.requestedUrl, page.signedIn.url].some((url) => pathOf(url) === path);
  const isPublicStart = (page: ComparedPage) => isAt(page, plainPath(start)) && isSameWhenSignedOut(page);
  if (!anonymizePath(start).includes(ID_PLACEHOLDER) && pages.some(isPublicStart))
    paths.add(plainPath(start));
  for (const path of paths)
    for (const view of pages.filter((page) => isAt(page, path)).flatMap(({ signedOut }) => signedOut)) {
      for (const text of stringsOf(view)) strings.add(text);
      if (pathOf(view.url) !== path) strings.add(anonymizePath(new URL(view.url)));
      const links = view.links.map(({ url }) => url);
      for (const link of sameSiteUrls(view, links)) paths.add(plainPath(link));
    }
  return strings;
}

/** Lists the strings that are private unless the owner keeps them. */
export function findSignedInOnly(pages: ComparedPage[], start: URL): string[] {
  const shown = publicStrings(pages, start);
  const found = pages.flatMap((page) => {
    const { url, forms, selectors } = page.signedIn;
    const codeNames = new Set([
      ...forms.flatMap(({ fields }) => fields),
      ...selectors.filter(({ purpose }) => purpose !== "aria-label").map(({ selector }) => selector),
    ]);
    const isOrdinary = (text: string) =>
      (text.startsWith("/") || codeNames.has(text)) &&
      hasOnlyInterfaceWords(text.replace("[data-testid=", ""));
    const unseen = [anonymizePath(new URL(url)), ...stringsOf(page.signedIn)].filter(
      (text) => !shown.has(text),
    );
    // What signing in adds to a public page is private even if another page shows it, as a list of users does.
    const added = isSameWhenSignedOut(page) ? missingFrom(page.signedOut, page.signedIn) : [];
    return [...unseen, ...added].filter((text) => !isOrdinary(text));
  });
  return [...new Set(found)];
}

/** Lists the paths that signing in adds to a page's menus. */
function addedMenuPaths({ signedIn, signedOut }: ComparedPage): string[] {
  const menuOf = (page: PageInventory) => {
    const urls = page.links.filter(({ isMenu }) => isMenu).map(({ url }) => url);
    return sameSiteUrls(page, urls).map(anonymizePath);
  };
  const [mine, anyones] = [menuOf(signedIn), signedOut.flatMap(menuOf)];
  // Signing in also takes a link away, that to the login. A menu that only grew may just be drawn by a script.
  return anyones.some((path) => !mine.includes(path)) ? mine.filter((path) => !anyones.includes(path)) : [];
}

/**
 * Finds the owner's login and name on a site that shows them to anyone. A public page that signing in adds to
 * the menu is taken for their profile: its path ends in the login, and its title begins with the name.
 */
export function findOwnerNames(pages: ComparedPage[]): string[] {
  const frontTitles = pages
    .filter(({ requestedUrl }) => pathOf(requestedUrl) === "/")
    .flatMap(({ signedOut }) => signedOut.map(({ title }) => title));
  // Most of a profile may show only to its owner, such as their private projects. It then keeps its own title.
  const keepsOwnTitle = (page: ComparedPage) =>
    viewsInPlace(page).some(({ title }) => title === page.signedIn.title && !frontTitles.includes(title));
  const publicPages = pages.filter((page) => isSameWhenSignedOut(page) || keepsOwnTitle(page));
  const added = new Set(publicPages.flatMap(addedMenuPaths));
  return publicPages.flatMap(({ signedIn: { url, title } }) => {
    const path = anonymizePath(new URL(url));
    const login = decodeUrlPart(path.split("/").findLast(Boolean) ?? "");
    if (!added.has(path) || hasOnlyInterfaceWords(login)) return [];
    const name = title.split(TITLE_SEPARATOR)[0]?.trim() ?? "";
    const isName = !hasOnlyInterfaceWords(name) && !frontTitles.some((front) => front.includes(name));
    return isName ? [login, name] : [login];
  });
}

/** Fetches a page with no cookies, saved passwords or cache. Gives nothing unless the site answers with HTML. */
async function fetchSignedOut(url: URL, signal: AbortSignal) {
  const response = await fetch(url, {
    credentials: "omit",
    cache: "no-store",
    headers: { Accept: "text/html" },
    signal: AbortSignal.any([signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)]),
  });
  const isPage = response.ok && /html/i.test(response.headers.get("Content-Type") ?? "");
  if (!isPage || new URL(response.url).origin !== url.origin) return void response.body?.cancel();
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let html = "";
  while (reader && html.length < MAX_HTML_CHARS) {
    const { value, done } = await reader.read();
    if (done) break;
    html += value;
  }
  await reader?.cancel();
  return { url: response.url, html };
}

/** Runs a page's scripts in a frame that has none of the owner's cookies or storage, and reads the result. */
async function renderSignedOut(frame: FrameRef, url: URL, page: PageInventory, privacy: PrivacyOptions) {
  await callContentScript(frame, "openSignedOutFrame", url.href);
  let view: PageInventory | undefined;
  for (let reads = 0; reads < 2 * MAX_READS; reads++) {
    await sleep(READ_INTERVAL_MS);
    const countBefore = view?.elementCount;
    const read = await callContentScript(frame, "takeSignedOutInventory", privacy);
    if (read === "refused") return undefined;
    if (read === "loading") continue;
    view = read;
    const hasSettled = view.elementCount > 0 && view.elementCount === countBefore;
    if (hasSettled || missingFrom([view], page).length === 0) break;
  }
  return view;
}

/** Reads the page that `frame` shows again, as a signed-out visitor gets it. */
export async function compareSignedOut(
  frame: FrameRef,
  requested: URL,
  signedIn: PageInventory,
  privacy: PrivacyOptions,
  signal: AbortSignal,
): Promise<ComparedPage> {
  const signedOut: PageInventory[] = [];
  const { origin } = new URL(signedIn.url);
  const read = async (path: string) => {
    const url = new URL(origin + path);
    const source = await fetchSignedOut(url, signal);
    if (!source) return;
    signedOut.push(await callContentScript(frame, "takeInventoryOfHtml", privacy, source));
    // Only a page that the fetch got is rendered: a frame may still send a saved HTTP password.
    if (pathOf(source.url) !== path || missingFrom(signedOut, signedIn).length === 0) return;
    const rendered = await renderSignedOut(frame, url, signedIn, privacy);
    if (rendered) signedOut.push(rendered);
  };
  for (const path of new Set([pathOf(signedIn.url), plainPath(requested)]))
    await read(path).catch(() => signal.throwIfAborted());
  return { requestedUrl: requested.href, signedIn, signedOut };
}
