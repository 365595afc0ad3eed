// Turns the URLs in rules, inline styles and attributes into resources. For each it says how the page loads it,
// and how to find the URL that is in effect, since a browser loads one only when its rule applies.
import { declarationAt, MAY_HAVE_URL, replaceUrls, resolveImageSets, urlsIn } from "../css";
import type { Context, Root } from "./context";
import { declaredFontKey, fontKey } from "./font-matching";
import type { UrlUse } from "./resources";

const PSEUDO_ELEMENT = /::?(before|after)\b|::[\w-]+(\([^)]*\))?/g;
/** Properties whose URL names an element of an SVG file. */
const SVG_PROPERTY = /^(-webkit-)?(fill|stroke|(backdrop-)?filter|clip-path|marker(-\w+)?|offset(-path)?)$/;
/** Properties whose image is loaded with CORS. */
const CORS_PROPERTY = /^(-webkit-)?(mask(-image)?|shape-outside)$/;
const CORS_VARIABLE = /(?:mask(?:-image)?|shape-outside)\s*:[^;}]*?var\(\s*(--[\w-]+)/g;
/** Where the URL in a custom property is looked for. */
const IMAGE_PROPERTIES = "background-image mask-image border-image-source list-style-image content".split(
  " ",
);
/** How many custom properties are remembered as being used by masks. */
const MAX_CORS_VARIABLES = 10_000;

const corsVariables = new Set<string>();

/** Returns the URLs that a property has on these elements. Undefined if it is a variable that they do not use. */
function computedUrls(
  elements: Element[],
  pseudos: (string | null)[],
  property: string,
): string[] | undefined {
  const isVariable = property.startsWith("--");
  const styles = elements.flatMap((element) => pseudos.map((pseudo) => getComputedStyle(element, pseudo)));
  const urls = styles.flatMap((style) =>
    (isVariable ? IMAGE_PROPERTIES : [property]).flatMap((name) => urlsIn(style.getPropertyValue(name))),
  );
  return isVariable && urls.length === 0 && elements.length > 0 ? undefined : urls;
}

/** Returns the first and the last element that a rule's selector matches, if they are rendered. */
function subjectsOf(prelude: string, root: Root): Element[] {
  const selector = prelude.replace(PSEUDO_ELEMENT, ":where(*)").replaceAll("&", ":where(*)");
  const all = selector.startsWith(":host") ? [(root as ShadowRoot).host] : root.querySelectorAll(selector);
  return [all[0], all[all.length - 1]].filter((element): element is Element => !!element?.checkVisibility());
}

function useOf(property: string, document: Document, urlsInEffect: UrlUse["urlsInEffect"]): UrlUse {
  // The rule that uses a variable may be read after this one.
  const crossOrigin = () =>
    CORS_PROPERTY.test(property) || corsVariables.has(property) ? "anonymous" : null;
  const kind = SVG_PROPERTY.test(property) ? "svg" : "image";
  return { kind, document, crossOrigin, urlsInEffect };
}

/** Whether a face with these descriptors has loaded, and `url` is where it came from. */
function isFontLoaded(descriptors: string, url: string, document: Document): boolean {
  const scratch = new CSSStyleSheet();
  scratch.replaceSync(`@font-face{${descriptors}}`);
  const { style } = scratch.cssRules[0] as CSSFontFaceRule;
  // The parser has dropped formats that this browser lacks, so the first source is the one it loads.
  if (urlsIn(style.getPropertyValue("src"))[0] !== url) return false;
  const wanted = declaredFontKey(style);
  return [...document.fonts].some((face) => face.status === "loaded" && fontKey(face) === wanted);
}

/** Notes the faces and the mask variables that a rule declares. */
function noteDeclarations({ declaredFonts }: Context, rule: string): void {
  if (rule.includes("mask") || rule.includes("shape-outside")) {
    for (const [, name = ""] of rule.matchAll(CORS_VARIABLE))
      if (corsVariables.size < MAX_CORS_VARIABLES) corsVariables.add(name);
  }
  if (!rule.includes("@font-face")) return;
  const scratch = new CSSStyleSheet();
  scratch.replaceSync((rule.match(/@font-face\s*\{[^}]*\}/g) ?? []).join(""));
  for (const { style } of scratch.cssRules as Iterable<CSSFontFaceRule>)
    declaredFonts.add(declaredFontKey(style));
}

/** Rewrites the URLs of a rule in a sheet of `root`. */
export function rewriteRuleUrls(context: Context, text: string, base: string, root: Root): string {
  noteDeclarations(context, text);
  if (!MAY_HAVE_URL.test(text)) return text;
  const document = root.ownerDocument ?? (root as Document);
  const rule = resolveImageSets(text, devicePixelRatio);
  return replaceUrls(rule, (url, at) => {
    const { prelude, property, body } = declarationAt(rule, at);
    if (/^@font-face$/i.test(prelude)) {
      const urlsInEffect = () => (isFontLoaded(body, url, document) ? undefined : []);
      return context.resources.rewrite(url, base, { kind: "font", document, urlsInEffect });
    }
    const pseudos = [null, ...new Set(prelude.match(PSEUDO_ELEMENT))];
    // In an at-rule or a keyframe the selector is invalid, which leaves the URL in effect unknown.
    const urlsInEffect = () => computedUrls(subjectsOf(prelude, root), pseudos, property);
    return context.resources.rewrite(url, base, useOf(property, document, urlsInEffect));
  });
}

/** Rewrites the URLs of an element's inline style, or those in its value of one `property`. */
export function rewriteStyleUrls(
  context: Pick<Context, "resources">,
  element: Element,
  text: string,
  property?: string,
): string {
  if (!MAY_HAVE_URL.test(text)) return text;
  const css = resolveImageSets(text, devicePixelRatio);
  return replaceUrls(css, (url, at) => {
    const name = property ?? declarationAt(css, at).property;
    const urlsInEffect = () => {
      const urls = element.checkVisibility() ? computedUrls([element], [null], name) : [];
      // A paint server keeps its URL as written.
      return urls?.every((one) => one.includes(":")) ? urls : undefined;
    };
    return context.resources.rewrite(url, element.baseURI, useOf(name, element.ownerDocument, urlsInEffect));
  });
}

/** Rewrites an attribute that is a URL, such as the `href` of an SVG `image` or `use`. */
export function rewriteUrlAttribute(
  { resources }: Context,
  element: Element,
  tag: string,
  url: string,
): string {
  const crossOrigin = tag === "image" ? element.getAttribute("crossorigin") : null;
  const use: UrlUse = {
    kind: tag === "use" ? "svg" : "image",
    document: element.ownerDocument,
    crossOrigin: () => crossOrigin,
  };
  return resources.rewrite(url.trim(), element.baseURI, use) ?? url;
}
