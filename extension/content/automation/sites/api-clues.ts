// Reads what a page says about its site's API document: links to one, and where the app keeps its files.
import { attempt } from "../../../../web/util/attempt";
import { privacyModeOf } from "../elements/privacy";

const MAX_URLS = 20;
const MAX_URL_CHARS = 1000;
const DOCUMENT_NAME = /(openapi|swagger)[\w.-]*\.(json|ya?ml)$/i;

export interface ApiClues {
  /** The page's own path. */
  path: string;
  /** The paths of the API documents and catalogues that the page declares. */
  declared: string[];
  /** The paths of ordinary links that are named like an API document. */
  linked: string[];
  /** The paths of the page's base, scripts and style sheets. */
  assets: string[];
}

/** Lists the addresses on this origin in an attribute of some elements. */
function urlsIn(selector: string, attribute: string): URL[] {
  return [...document.querySelectorAll(`${selector}[${attribute}]`)].flatMap((element) => {
    const url = attempt(() => new URL(element.getAttribute(attribute) ?? "", document.baseURI));
    const isUsable = url?.href.startsWith(`${location.origin}/`) && url.href.length <= MAX_URL_CHARS;
    return url && isUsable && !privacyModeOf(element) ? [url] : [];
  });
}

const pathsOf = (...urls: URL[]): string[] =>
  [...new Set(urls.map(({ pathname, search }) => pathname + search))].slice(0, MAX_URLS);

export function readApiClues(): ApiClues {
  return {
    path: location.pathname,
    declared: pathsOf(
      ...urlsIn(':is(link,a):is([rel~="service-desc" i],[rel~="api-catalog" i])', "href"),
      ...urlsIn(":is(redoc,rapi-doc)", "spec-url"),
    ),
    linked: pathsOf(...urlsIn(":is(link,a)", "href").filter(({ pathname }) => DOCUMENT_NAME.test(pathname))),
    assets: pathsOf(...urlsIn(':is(base,link[rel~="stylesheet" i])', "href"), ...urlsIn("script", "src")),
  };
}
