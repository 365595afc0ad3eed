// Lets a crawl see an app that is installed under a path prefix as if it were at its site's root.
import type { PageInventory } from "../../../content/automation/sites/page-inventory";
import { pathUnder } from "./app-marks";
import type { ComparedPage } from "./signed-out";

/** Takes the root's prefix off an address. Gives "" for one that is outside the root. */
function unprefixed(root: string, url: string): string {
  const path = pathUnder(root, url);
  return path === undefined ? "" : new URL(root).origin + path + new URL(url).search;
}

function unprefixedPage(root: string, page: PageInventory): PageInventory {
  return {
    ...page,
    url: unprefixed(root, page.url),
    links: page.links.map((link) => ({ ...link, url: unprefixed(root, link.url) })),
    forms: page.forms.map((form) => ({ ...form, action: unprefixed(root, form.action) })),
  };
}

/** Puts the root's prefix back on an address. */
export const withPrefix = (root: string, { pathname }: URL): URL => new URL(root + pathname.slice(1));

/** Takes the root's prefix off every address of a page. Undefined if the page is outside the root. */
export function withoutPrefix(root: string, page: ComparedPage): ComparedPage | undefined {
  const signedIn = unprefixedPage(root, page.signedIn);
  const signedOut = page.signedOut.map((view) => unprefixedPage(root, view)).filter(({ url }) => url);
  return signedIn.url
    ? { requestedUrl: unprefixed(root, page.requestedUrl), signedIn, signedOut }
    : undefined;
}
