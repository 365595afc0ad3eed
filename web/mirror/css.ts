// Parses and rewrites CSS as text, for the few things that the CSSOM cannot do.

const ESCAPE = String.raw`\\(?:\r\n|[^])`;
/** The regular expression source of a quoted CSS string. */
export const STRING = ['"', "'"]
  .map((q) => String.raw`${q}[^${q}\\\n]*(?:${ESCAPE}[^${q}\\\n]*)*${q}`)
  .join("|");
const URL_TOKEN = String.raw`\burl\(\s*(${STRING}|(?:[^\s"'()\\]|\\[^])*)\s*\)`;
const COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const NAME = String.raw`(?:[\w-]+|\\[\da-f]{1,6}\s?|\\[^\n])+`;
/** A string, a comment, a name with or without an opening bracket, or punctuation. */
const TOKEN = new RegExp(String.raw`(${STRING})|${COMMENT}|(${NAME})(\()?|[(),]`, "gi");
/** What follows `url(`, up to its end. */
const URL_BODY = new RegExp(
  String.raw`\s*(${STRING}|(?:[^\s"'()\\]|\\[\da-f]{1,6}\s|\\[^])*)\s*(?:\)|$)`,
  "iy",
);
/** A quick test for CSS that may name a URL. A function's name can be written with escapes. */
export const MAY_HAVE_URL = /(?:url|src|image-set)\(|\\[\w -]{1,16}\(/i;
const IMAGE_SET = /^(-webkit-)?image-set$/;
const IMAGE_TYPE = /^image\/(a?png|p?jpe?g|gif|webp|avif|svg\+xml|bmp|x-icon|vnd\.microsoft\.icon)$/i;
const DOTS_PER_PIXEL: Record<string, number> = { x: 1, dppx: 1, dpi: 96, dpcm: 96 / 2.54 };
const STRUCTURE = new RegExp(String.raw`${URL_TOKEN}|${STRING}|${COMMENT}|\\[^]|[{};]`, "gi");
const IMPORT = new RegExp(String.raw`^@import\s*(?:${URL_TOKEN}|(${STRING}))([^]*?);?$`, "i");

function unquote(token: string): string {
  const text = token[0] === '"' || token[0] === "'" ? token.slice(1, -1) : token;
  if (!text.includes("\\")) return text;
  return text.replace(
    /\\(?:([\da-f]{1,6})\s?|\r\n|[\n\r\f]|(.))/gis,
    (_, hex: string | undefined, plain = "") =>
      hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : plain,
  );
}

export function quote(text: string): string {
  return `"${text.replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"`;
}

/** A token of CSS, with the function that it is directly in. A `url` token has the URL that it names. */
interface Token {
  text: string;
  at: number;
  url?: string;
  inside?: string;
  /** How many brackets are open after it. */
  depth: number;
}

function* tokenize(css: string): Generator<Token> {
  const open: string[] = [];
  for (let from = 0; ; ) {
    TOKEN.lastIndex = from;
    const match = TOKEN.exec(css);
    if (!match) return;
    const [text, string, name = "", bracket] = match;
    const [at, inside] = [match.index, open.at(-1)];
    const called = bracket && unquote(name).toLowerCase();
    from = URL_BODY.lastIndex = at + text.length;
    const body = called === "url" ? URL_BODY.exec(css) : null;
    let url = body ? unquote(body[1] ?? "") : undefined;
    if (body) from += body[0].length;
    else if (bracket || text === "(") open.push(called ?? "");
    else if (text === ")") open.pop();
    else if (string && (inside === "url" || inside === "src" || IMAGE_SET.test(inside ?? "")))
      url = unquote(string);
    yield { text: css.slice(at, from), at, url, inside, depth: open.length };
  }
}

/**
 * Rewrites each URL: in `url()`, in `src()`, and a string in `image-set()`. `replace` gets the URL and its
 * offset, and returns undefined to keep it.
 */
export function replaceUrls(css: string, replace: (url: string, at: number) => string | undefined): string {
  if (!MAY_HAVE_URL.test(css)) return css;
  let result = "";
  let from = 0;
  for (const { text, at, url, inside } of tokenize(css)) {
    const next = url === undefined ? undefined : replace(url, at);
    if (next === undefined) continue;
    result +=
      css.slice(from, at) + (inside === "url" || inside === "src" ? quote(next) : `url(${quote(next)})`);
    from = at + text.length;
  }
  return result + css.slice(from);
}

export function urlsIn(css: string): string[] {
  return [...tokenize(css)].flatMap(({ url }) => url ?? []);
}

/** Leaves in each `image-set()` only the option that Chrome loads at this pixel ratio. */
export function resolveImageSets(css: string, pixelRatio: number): string {
  if (!/image-set\(/i.test(css)) return css;
  let result = "";
  let from = 0;
  let set: { depth: number; start: number; options: string[] } | undefined;
  for (const { text, at, inside = "", depth } of tokenize(css)) {
    if (!set && /^(-webkit-)?image-set\($/i.test(text)) {
      set = { depth, start: at + text.length, options: [] };
      result += css.slice(from, set.start);
      from = set.start;
    } else if (set && IMAGE_SET.test(inside) && (text === "," ? depth === set.depth : depth < set.depth)) {
      set.options.push(css.slice(set.start, at));
      set.start = at + 1;
      if (text === ",") continue;
      result += chooseOption(set.options, pixelRatio) ?? css.slice(from, at);
      [from, set] = [at, undefined];
    }
  }
  return result + css.slice(from);
}

function chooseOption(options: string[], pixelRatio: number): string | undefined {
  const supported = options.flatMap((text) => {
    const descriptors = replaceUrls(text, () => "");
    const type = /type\(\s*["']([^"']*)/i.exec(descriptors)?.[1];
    const [, number = 1, unit = "x"] = /(?<![\w.])([\d.]+)(x|dppx|dpi|dpcm)\b/i.exec(descriptors) ?? [];
    const density = Number(number) / (DOTS_PER_PIXEL[unit.toLowerCase()] ?? 1);
    return type === undefined || IMAGE_TYPE.test(type) ? [{ text, density }] : [];
  });
  const densities = supported.map(({ density }) => density).sort((a, b) => a - b);
  const chosen = densities.find((density) => density >= pixelRatio) ?? densities.at(-1);
  return supported.find(({ density }) => density === chosen)?.text.trim();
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
export function parseImport(
  rule: string,
  resolveMedia = (query: string): string => query,
): { url: string; wrap(rules: string): string } | undefined {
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
  if (rest) blocks.push(`@media ${resolveMedia(rest)}`);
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
  const start = after("{};", at);
  return {
    prelude: css.slice(after("{};", open - 1), open).trim(),
    property: css.slice(start, css.indexOf(":", start)).trim(),
    body: css.slice(open + 1, css.indexOf("}", at)),
  };
}
