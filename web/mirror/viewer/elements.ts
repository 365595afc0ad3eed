// Creates a mirror's elements and sets their attributes, leaving out all that could run, navigate or load.
// The sandbox and the CSP stop those too; this is the layer that does not depend on the browser.

import { attempt } from "../../util/attempt";
import { replaceUrls } from "../css";
import { localName } from "../dom";
import { isForbidden, keepsHref } from "../inert-attributes";
import { HTML, NAMESPACES, type OpArguments, resourceUrl } from "../protocol/ops";
import { PLAIN_TAG, TAG_ATTRIBUTE } from "../state-selectors";
import { isXmlMirror } from "./document-modes";
import { addStateParts } from "./element-state";
import { BLOCKED_URL } from "./load-policy";
import { pendingUrl, type Resolve, type ResourceBindings } from "./resource-bindings";

/** Inert replacements for unsafe tags. Each keeps the element's place, so that selectors count the same. */
const REPLACEMENT_TAGS: Record<string, string> = {
  script: "template",
  noscript: "template",
  base: "template",
  link: "style",
  portal: PLAIN_TAG,
  fencedframe: PLAIN_TAG,
  permission: PLAIN_TAG,
  geolocation: PLAIN_TAG,
};
const URL_ATTRIBUTE = /^(src|(.*:)?href|poster|background)$/i;
const IMAGE_ATTRIBUTE = /^(img src|input src|video poster|(image|use|feImage) (xlink:)?href|\w+ background)$/;
export const SVG_URL_ATTRIBUTE = /^(fill|stroke|filter|mask|clip-path|marker-\w+|cursor|to|from|by|values)$/;
const ATTRIBUTE_NAMESPACES: Record<string, string> = {
  xlink: "http://www.w3.org/1999/xlink",
  xml: "http://www.w3.org/XML/1998/namespace",
};

/** Returns the namespace for a prefix. One given by its URI is never a namespace whose elements act. */
function namespaceOf(prefix: string): string {
  if (Object.hasOwn(NAMESPACES, prefix)) return NAMESPACES[prefix as keyof typeof NAMESPACES];
  const uri = prefix.startsWith("=") && attempt(() => decodeURI(prefix.slice(1)));
  return uri && !/w3\.org|mozilla\.org/i.test(uri) ? uri : NAMESPACES.other;
}

export function createElement(document: Document, wireName: string): Element {
  const space = wireName.indexOf(" ");
  const name = wireName.slice(space + 1);
  const hasCapitals = name !== name.toLowerCase();
  const make = (): Element => {
    if (space < 0) {
      // With a capital it is an unknown element in the page, and the DOM would lower the case.
      const own = hasCapitals ? PLAIN_TAG : name;
      const tag = Object.hasOwn(REPLACEMENT_TAGS, name) ? (REPLACEMENT_TAGS[name] as string) : own;
      return Document.prototype.createElement.call(document, tag);
    }
    // What stands before a colon would become a prefix, and the rest the element's real name.
    const namespace = namespaceOf(wireName.slice(0, space));
    const isScript = namespace === NAMESPACES.svg ? /script$/i.test(name) : /^script$/i.test(name);
    const safe = isScript ? "metadata" : name.replaceAll(":", "-");
    return Document.prototype.createElementNS.call(document, namespace, safe);
  };
  const element = attempt(make) ?? Document.prototype.createElementNS.call(document, HTML, "span");
  if (localName(element) !== name || (hasCapitals && isXmlMirror(document)))
    write(element, TAG_ATTRIBUTE, name);
  return element;
}

/** Replaces each `url()` in CSS by the URL that the mirror may load. */
export function resolveCss(css: string, resolve: Resolve): string {
  return replaceUrls(css, (url) => resolve(url) ?? pendingUrl(url));
}

/** Returns the URL of an invisible image, which holds an image's place until it arrives. */
function placeholder(width: number, height: number): string {
  const size = `width='${Number(width) || 0}' height='${Number(height) || 0}'`;
  return `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' ${size}/%3E`;
}

function write(element: Element, name: string, value: string | null): void {
  const namespace = name.includes(":") ? ATTRIBUTE_NAMESPACES[name.slice(0, name.indexOf(":"))] : undefined;
  // Names such as `@click` parse in HTML, but some browsers will not set them.
  attempt(() => {
    if (value === null) element.removeAttribute(name);
    else if (typeof namespace === "string") element.setAttributeNS(namespace, name, value);
    else element.setAttribute(name, value);
  });
}

/** Sets or removes an attribute, unless it is unsafe. A URL in it is resolved through `bindings`. */
export function setAttribute(
  element: Element,
  name: string,
  value: string | null,
  bindings: ResourceBindings,
): void {
  if (name === "class" && value !== null) {
    write(element, name, value);
    return;
  }
  const tag = localName(element);
  bindings.release(element, name);
  if (value === null) {
    if (tag !== "style") write(element, name, null);
    if (name === "style") applyForcedStyle(element);
  } else if (isForbidden(tag, name, value)) {
    return;
  } else if (/^style$/i.test(name) || SVG_URL_ATTRIBUTE.test(name)) {
    bindings.bind(element, name, (resolve) => {
      write(element, name, resolveCss(value, resolve));
      applyForcedStyle(element);
    });
  } else if (!URL_ATTRIBUTE.test(name)) {
    write(element, name, value);
    if (name === "part") addStateParts(element);
  } else if (IMAGE_ATTRIBUTE.test(`${tag} ${name}`)) {
    const pending = tag === "img" && value === resourceUrl(0) ? placeholder(0, 0) : null;
    bindings.bind(element, name, (resolve) => write(element, name, pending ?? resolve(value) ?? null));
  } else if (/href$/i.test(name)) {
    write(element, name, keepsHref(tag, value) ? value : "#");
  }
}

/** The declarations that the mirror adds to an element, whatever its `style` attribute becomes. */
const forcedStyles = new WeakMap<Element, Record<string, string>>();

function applyForcedStyle(element: Element, style = forcedStyles.get(element)): void {
  if (!style) return;
  forcedStyles.set(element, style);
  for (const [name, value] of Object.entries(style))
    (element as HTMLElement).style.setProperty(name, value, "important");
}

/** Shows a resource in an image, a canvas or a video, at the natural size that it has in the page. */
export function paint(
  element: Element,
  [, resource, width, height, fragment]: OpArguments["Paint"],
  bindings: ResourceBindings,
): void {
  const tag = localName(element);
  // It stands for an `object` or `embed`, which takes its size from an SVG document as no frame does.
  if (tag === "iframe") applyForcedStyle(element, { width: `${width}px`, height: `${height}px` });
  bindings.bind(element, tag === "img" ? "src" : "paint", (resolve) => {
    const loadedUrl = resolve(resourceUrl(resource) + (fragment?.startsWith("#") ? fragment : ""));
    const url = loadedUrl ?? placeholder(width, height);
    if (tag === "video") write(element, "poster", url);
    // Without scripts a canvas draws nothing.
    if (tag === "canvas") applyForcedStyle(element, { content: `url("${url}")` });
    if (tag !== "img") return;
    const image = element as HTMLImageElement;
    image.removeAttribute("srcset");
    image.src = resource === 0 ? BLOCKED_URL : url;
    if (!loadedUrl) return;
    // The page may have chosen a denser variant, which is drawn smaller than its pixels.
    const measure = Object.assign(new Image(), { src: url });
    measure.onload = () => {
      const density = measure.naturalWidth / width;
      if (image.src === url && Math.abs(density - 1) > 0.01 && density > 0)
        image.srcset = `${url} ${density}x`;
    };
  });
}
