// Recognises the app that serves a page, by a mark that all of its installations share, and finds its root.
import * as z from "zod/mini";
import { toLine } from "../../../../web/util/text";
import type { AppClues } from "../../../content/automation/sites/app-clues";

export const MAX_APP_NAME_CHARS = 100;
const MAX_MARK_VALUE_CHARS = 100;
const MAX_DOMAIN_LABEL_CHARS = 63;

/** An app at one address. `root` has the origin and the path prefix, and ends in a slash. */
export const Installation = z.object({ name: z.string(), mark: z.string(), root: z.string() });
export type Installation = z.infer<typeof Installation>;

/** What follows a name: a version, a remark or an address. */
const AFTER_NAME = /(?:[\s/-]+v?\d|\s*[(,;:|®™]|\s+[-–—]\s|\s+https?\b|\.?\s*$).*/is;
const POWERED_BY =
  /(?:powered by|impulsado por|desarrollado por|propulsé par|desenvolvido por|basato su|betrieben mit)\s+(.+)/is;
/** A folder that holds an app's files. What comes before it differs between installations. */
const ASSET_FOLDER = /^(static|assets|public|dist|build)$/i;
const LIBRARY_PATH = /vendor|node_modules|\blibs?\b|bootstrap|jquery|font|normalize|tailwind/i;
/** The words of style sheets' paths that any site might use. */
const COMMON_WORD =
  /^(s?css|styles?|stylesheets?|themes?|default|main|index|app|application|site|base|common|global|bundle|chunks?|custom|layout|all|light|dark|print|v?\d*)$/;

const nameIn = (text = ""): string => toLine(toLine(text).replace(AFTER_NAME, ""), MAX_APP_NAME_CHARS);

/** Gives the part of a style sheet's path that belongs to the app, unless it could be any site's. */
function styleSheetMark(href: string, page: URL, root: string): string | undefined {
  if (!URL.canParse(href, page)) return undefined;
  const { origin, pathname } = new URL(href, page);
  const segments = (pathUnder(root, origin + pathname) ?? pathname).split("/").filter(Boolean);
  const assetFolder = segments.findLastIndex((segment) => ASSET_FOLDER.test(segment));
  if (origin !== page.origin && assetFolder < 0) return undefined;
  const path = segments
    .slice(assetFolder + 1)
    .join("/")
    .toLowerCase()
    // A build adds `.min` or a hash to the file's name.
    .replace(/(?:-(?=[a-z_]*\d)\w{6,})?\.[^/]*$/, "");
  const isDistinctive = path.split(/[/_-]/).some((word) => !COMMON_WORD.test(word));
  return isDistinctive && path.includes("/") && !LIBRARY_PATH.test(path) ? path : undefined;
}

/** Finds the app's root: the longest of the folders that the page points to, among those that it is in. */
function rootOf({ rootSettings, homeLinks, styleSheets }: AppClues, page: URL): string {
  const assetRoots = styleSheets.flatMap((href) => {
    const segments = href.split("/");
    const assetFolder = segments.findIndex((segment) => ASSET_FOLDER.test(segment));
    if (!/^(\/|https?:)/.test(href)) return /^(\.\.\/)+/.exec(href)?.[0] ?? "./";
    return assetFolder < 0 ? [] : `${segments.slice(0, assetFolder).join("/")}/`;
  });
  const folders = [
    ...rootSettings.map((path) => path.replace(/\/?$/, "/")),
    ...homeLinks.filter((href) => href.endsWith("/")),
    ...assetRoots,
  ];
  return folders
    .flatMap((folder) => (URL.canParse(folder, page) ? new URL(folder, page).href : []))
    .filter((root) => root.endsWith("/") && pathUnder(root, page.href) !== undefined)
    .reduce((longest, root) => (root.length > longest.length ? root : longest), `${page.origin}/`);
}

/** Gives an address's path within an installation, from its leading slash. Undefined if it is outside. */
export function pathUnder(root: string, url: string): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const { origin, pathname } = new URL(url);
  const address = origin + pathname;
  return `${address}/`.startsWith(root) ? address.slice(root.length - 1) || "/" : undefined;
}

/** Recognises a page's app by the name that it declares, or else by its own style sheet. */
export function recogniseApp(clues: AppClues): Installation | undefined {
  const page = new URL(clues.url);
  if (!/^https?:$/.test(page.protocol)) return undefined;
  const root = rootOf(clues, page);
  const declared = {
    generator: clues.generators,
    application: clues.appNames,
    "powered-by": clues.footerLinks.map((text) => POWERED_BY.exec(text)?.[1]),
  };
  const markOf = (kind: string, value: string) =>
    `${kind}:${toLine(value.normalize("NFKC").toLowerCase(), MAX_MARK_VALUE_CHARS).toWellFormed()}`;
  for (const [kind, texts] of Object.entries(declared)) {
    const name = texts.map((text) => nameIn(text)).find(Boolean);
    if (name) return { name, mark: markOf(kind, name), root };
  }
  const path = clues.styleSheets.map((href) => styleSheetMark(href, page, root)).find(Boolean);
  if (!path) return undefined;
  // A title usually ends with the app's name. The author can correct it in the review.
  const name = nameIn(clues.title.split(/\s[|·–—-]\s/).at(-1)) || path;
  return { name, mark: markOf("stylesheet", path), root };
}

/** Makes the domain under which an app's map is kept. It names no installation. */
export function appDomain(mark: string): string {
  const label = mark
    .slice(mark.indexOf(":") + 1)
    .replace(/\P{ASCII}/gu, (letter) => (letter.codePointAt(0) ?? 0).toString(36))
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, MAX_DOMAIN_LABEL_CHARS)
    .replace(/^-|-$/g, "");
  return `${label || "unnamed"}.app.invalid`;
}
