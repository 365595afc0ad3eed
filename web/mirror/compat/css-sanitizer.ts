// Limits a stock source's CSS to the URLs that the policy allows. Such a source names its assets by URL, so
// its mirror's CSP has to allow https. The last pass reads raw text, so that no trick with strings or
// comments can hide a URL from it.
import { attempt } from "../../util/attempt";
import { replaceUrls, STRING } from "../css";

const BARE_IMPORT = new RegExp(String.raw`@import\s*(${STRING})`, "gi");
const CHECKED_IMAGE_SET = String.raw`(?:\s*url\("[^"]*"\)[\w\s.]{0,20}(?:type\("[\w/+]*"\))?,?){1,10}\s*\)`;
const LOADING_SYNTAX = new RegExp(
  String.raw`url\((?:"([^"\\()]*)"\))?|@import(?!\s*url\()|image-set\((?!${CHECKED_IMAGE_SET})|\b(?:src|image)\(`,
  "gi",
);

/** Resolves a URL against `base`. One that points into the page itself becomes a bare fragment. */
export function resolveUrl(url: string, base: string): string {
  if (/^(#|data:)/i.test(url)) return url;
  const parsed = attempt(() => new URL(url, base));
  if (!parsed) return "";
  return parsed.hash && parsed.href.split("#")[0] === base.split("#")[0] ? parsed.hash : parsed.href;
}

function unescapeLetters(css: string): string {
  return css.replace(
    /\\(?:([\da-f]{1,6})(?:\r\n|[ \t\n\r\f])?|(.))/gis,
    (whole, hex?: string, plain = "") => {
      const char = hex ? String.fromCharCode(Math.min(Number.parseInt(hex, 16), 0xffff)) : plain;
      return /[a-z-]/i.test(char) ? char : whole;
    },
  );
}

/** Passes each URL in `css` through `filterUrl`, and disables every other way to load something. */
export function sanitizeCss(css: string, base: string, filterUrl: (url: string) => string): string {
  const percent = (char: string) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const rewritten = replaceUrls(unescapeLetters(css).replace(BARE_IMPORT, "@import url($1)"), (url) =>
    filterUrl(resolveUrl(url, base)).replace(/["\\()\n\r\f]/g, percent),
  );
  return rewritten.replace(LOADING_SYNTAX, (whole, url?: string) => {
    if (url !== undefined && filterUrl(url) === url) return whole;
    return whole.startsWith("@") ? "@refused" : "refused(";
  });
}
