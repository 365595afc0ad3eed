// Parses and rewrites CSS as text, for the few things that the CSSOM cannot do.

const ESCAPE = String.raw`\\(?:\r\n|[^])`;
/** The regular expression source of a quoted CSS string. */
export const STRING = ['"', "'"]
  .map((q) => String.raw`${q}[^${q}\\\n]*(?:${ESCAPE}[^${q}\\\n]*)*${q}`)
  .join("|");
const URL_TOKEN = String.raw`\burl\(\s*(${STRING}|(?:[^\s"'()\\]|\\[^])*)\s*\)`;
const COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const URLS = new RegExp(`${URL_TOKEN}|${STRING}|${COMMENT}`, "gi");
const STRUCTURE = new RegExp(String.raw`${URL_TOKEN}|${STRING}|${COMMENT}|\\[^]|[{};]`, "gi");
const IMPORT = new RegExp(String.raw`^@import\s*(?:${URL_TOKEN}|(${STRING}))([^]*?);?$`, "i");

function unquote(token: string): string {
  return (/^["']/.test(token) ? token.slice(1, -1) : token).replace(
    /\\(?:([\da-f]{1,6})\s?|\r\n|[\n\r\f]|(.))/gis,
    (_, hex: string | undefined, plain = "") =>
      hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : plain,
  );
}

export function quote(text: string): string {
  return `"${text.replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"`;
}

/** Rewrites each `url()`. `replace` gets the URL and its offset, and returns undefined to keep it. */
export function replaceUrls(css: string, replace: (url: string, at: number) => string | undefined): string {
  if (!/url\(/i.test(css)) return css;
  return css.replace(URLS, (whole, token: string | undefined, at: number) => {
    const next = token === undefined ? undefined : replace(unquote(token), at);
    return next === undefined ? whole : `url(${quote(next)})`;
  });
}

/** Splits a sheet into its top-level rules, as their author wrote them but without comments. */
export function splitRules(css: string): string[] {
  const rules: string[] = [];
  let rule = "";
  let from = 0;
  let depth = 0;
  for (const { 0: token, index } of css.matchAll(STRUCTURE)) {
    if (token === "{") depth++;
    if (token === "}") depth = Math.max(0, depth - 1);
    const comment = token.startsWith("/*");
    if (!comment && (depth > 0 || (token !== "}" && token !== ";"))) continue;
    rule += css.slice(from, comment ? index : index + 1);
    from = index + token.length;
    if (comment) continue;
    rules.push(rule.trim());
    rule = "";
  }
  const unclosed = (rule + css.slice(from)).trim();
  if (depth > 0) rules.push(unclosed + "}".repeat(depth));
  else if (unclosed.startsWith("@")) rules.push(`${unclosed};`);
  return rules;
}

/** Replaces a `color-scheme` of "light dark" by the one in use, so the viewer's device has no say. */
export function resolveColorScheme(css: string, isDark: () => boolean): string {
  return css.replace(
    /(^|color-scheme\s*:)\s*(?:light dark|dark light)\b/gi,
    (_, start) => `${start}${isDark() ? "dark" : "light"}`,
  );
}

/** Returns an `@import`'s URL, and `wrap`, which puts rules in its layer, supports and media conditions. */
export function parseImport(rule: string): { url: string; wrap(rules: string): string } | undefined {
  const match = IMPORT.exec(rule);
  if (!match) return undefined;
  const blocks: string[] = [];
  let rest = (match[3] ?? "").trim();
  const layer = /^layer(?:\(([^)]*)\)|\b)/i.exec(rest);
  if (layer) rest = rest.slice(layer[0].length).trim();
  if (/^supports\(/i.test(rest)) {
    let end = "supports(".length;
    for (let depth = 1; depth > 0 && end < rest.length; end++) {
      if (rest[end] === "(") depth++;
      if (rest[end] === ")") depth--;
    }
    blocks.push(`@supports ${rest.slice("supports".length, end)}`);
    rest = rest.slice(end).trim();
  }
  if (rest) blocks.push(`@media ${rest}`);
  if (layer) blocks.push(`@layer ${layer[1] ?? ""}`);
  return {
    url: unquote(match[1] ?? match[2] ?? ""),
    wrap: (rules) => blocks.reduceRight((inner, block) => `${block}{${inner}}`, rules),
  };
}

/** Finds the declaration at offset `at`. Returns its property, and its rule's prelude and body. */
export function declarationAt(css: string, at: number): { prelude: string; property: string; body: string } {
  const open = css.lastIndexOf("{", at);
  const after = (delimiters: string, before: number) =>
    Math.max(...[...delimiters].map((delimiter) => css.lastIndexOf(delimiter, before))) + 1;
  const start = after("{;", at);
  return {
    prelude: css.slice(after("{};", open - 1), open).trim(),
    property: css.slice(start, css.indexOf(":", start)).trim(),
    body: css.slice(open + 1, css.indexOf("}", at)),
  };
}
