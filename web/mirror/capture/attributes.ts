// Which attributes are sent, and in what form.
import { replaceUrls, settleScheme } from "../css";
import { resourceUrl } from "../protocol/ops";
import type { Context } from "./context";
import { DARK } from "./css-rules";
import { isField, isSecret, maskText } from "./privacy";
import { fillLostLonghands, hasLostLonghands } from "./shorthands";

/** A longer value is left out. */
const MAX_VALUE_CHARS = 4_000_000;

/** These draw nothing and often hold tokens, so only what a selector might count is kept. */
const UNDRAWN = new Set(["script", "link", "base", "meta", "param"]);
const NEVER_SENT = new Set(["srcdoc", "srcset", "sizes", "nonce", "ping", "action", "formaction", "is"]);
const URL_ATTRIBUTES = new Set(["src", "href", "xlink:href", "poster", "background", "data"]);
const PICTURES = new Set(["input src", "video poster", "image href", "use href", "feImage href"]);
const PAINT_SERVERS = new Set(["fill", "stroke", "filter", "mask", "clip-path"]);
/** What a secret field or a masked element keeps: frameworks copy values into all sorts of attributes. */
const LAYOUT_ATTRIBUTES =
  /^(id|class|style|type|name|slot|part|role|dir|lang|hidden|open|size|rows|cols|(col|row)span|width|height|disabled|readonly|required|multiple|checked|for|popover|aria-(hidden|invalid|expanded|selected)|data-(state|v-\w+)|_ng.*)$/;
const LABELS = /^(alt|title|placeholder|label|value)$/;

/** The value to send, or null to leave the attribute out. */
export function attributeValue(
  context: Context,
  element: Element,
  tag: string,
  name: string,
  masked: boolean,
): string | null {
  const value = element.getAttribute(name);
  if (value === null || value.length > MAX_VALUE_CHARS) return null;
  if (UNDRAWN.has(tag)) {
    const kept = tag === "meta" && element.getAttribute("name") === "color-scheme";
    if (kept && name === "content") return withScheme(context, value);
    return kept || name === "id" || name === "class" ? value : null;
  }
  if (name === "class") return value;
  if (name === "style") return inlineStyle(context, element, value);
  if (NEVER_SENT.has(name) || name.startsWith("on")) return null;
  if (isField(tag) && isSecret(element)) {
    return LAYOUT_ATTRIBUTES.test(name) || name === "placeholder" ? value : null;
  }
  if (URL_ATTRIBUTES.has(name)) return urlValue(context, element, tag, name, value, masked);
  if (masked && LABELS.test(name)) return maskText(value);
  // Shapes keep their geometry: a mask hides text.
  if (masked && !LAYOUT_ATTRIBUTES.test(name) && (!("ownerSVGElement" in element) || name.includes("-l"))) {
    return null;
  }
  return PAINT_SERVERS.has(name) ? withResources(context, element, value) : value;
}

function withResources({ resources }: Context, element: Element, css: string): string {
  return /url\(/i.test(css) ? replaceUrls(css, (url) => resources.rewrite(url, element.baseURI)) : css;
}

function withScheme({ window: view }: Context, css: string): string {
  return settleScheme(css, () => view.matchMedia(DARK).matches);
}

function inlineStyle(context: Context, element: Element, style: string): string {
  const css = style.includes("color-scheme") ? withScheme(context, style) : style;
  return withResources(context, element, hasLostLonghands(css) ? fillLostLonghands(css, element) : css);
}

function urlValue(
  { resources }: Context,
  element: Element,
  tag: string,
  name: string,
  value: string,
  masked: boolean,
): string | null {
  // An image's content comes by a Paint op once the page has chosen and loaded it.
  if (tag === "img") return name === "src" ? resourceUrl(0) : null;
  const plain = name.replace("xlink:", "");
  if (name === "background" || PICTURES.has(`${tag} ${plain}`)) {
    return resources.rewrite(value.trim(), element.baseURI) ?? value;
  }
  if (plain !== "href") return name === "data" && tag !== "object" && !masked ? value : null;
  return masked && !value.startsWith("#") ? "#" : value;
}
