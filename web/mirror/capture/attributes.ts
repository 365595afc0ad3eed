// Decides which attributes are mirrored, and rewrites or masks their values.
import { resolveColorScheme } from "../css";
import { keyboardValue } from "../field-kinds";
import { HTML, resourceUrl } from "../protocol/ops";
import type { Context } from "./context";
import { DARK_QUERY } from "./css-rules";
import { rewriteStyleUrls, rewriteUrlAttribute } from "./css-urls";
import { hasRoundedNumbers, restoreNumbers } from "./exact-numbers";
import { maskText } from "./privacy";
import { isWithheld } from "./secret-echoes";
import { isField, isSecret } from "./secret-fields";
import { fillLostLonghands, hasLostLonghands } from "./shorthands";

/** An attribute with a longer value is left out. */
const MAX_VALUE_CHARS = 4_000_000;

/** Elements that draw nothing and often hold tokens. They keep only attributes that a selector might test. */
const METADATA_TAGS = new Set(["script", "link", "base", "meta", "param"]);
const NEVER_SENT = new Set(["srcdoc", "srcset", "sizes", "nonce", "ping", "action", "formaction", "is"]);
const URL_ATTRIBUTES = new Set(["src", "href", "xlink:href", "poster", "background", "data"]);
const IMAGE_ATTRIBUTES = new Set(["input src", "video poster", "image href", "use href", "feImage href"]);
const SVG_URL_ATTRIBUTES = new Set(
  "fill stroke filter mask clip-path cursor marker-start marker-mid marker-end".split(" "),
);
/** All that a secret field or masked element keeps: frameworks copy values into other attributes. */
const LAYOUT_ATTRIBUTES =
  /^(id|class|style|type|name|slot|part|role|dir|lang|hidden|open|size|rows|cols|(col|row)span|width|height|disabled|readonly|required|multiple|checked|for|popover|aria-(hidden|invalid|expanded|selected)|data-(state|v-\w+)|_ng.*)$/;
const LABEL_ATTRIBUTES = /^(alt|title|placeholder|label|value)$/;

/** Returns the value to send, or null to leave the attribute out. */
export function attributeValue(
  context: Context,
  element: Element,
  tag: string,
  name: string,
  masked: boolean,
): string | null {
  const value = element.getAttribute(name);
  const isSendable = value !== null && value.length <= MAX_VALUE_CHARS;
  const sent = isSendable ? rewriteValue(context, element, tag, name, value, masked) : null;
  if (name !== "class") context.selectors.noteAttribute(element, tag, name, value, sent);
  return sent;
}

function rewriteValue(
  context: Context,
  element: Element,
  tag: string,
  name: string,
  value: string,
  masked: boolean,
): string | null {
  if (METADATA_TAGS.has(tag)) {
    const isColorScheme = tag === "meta" && element.getAttribute("name") === "color-scheme";
    if (isColorScheme && name === "content") return rewriteColorScheme(context, value);
    return isColorScheme || name === "id" || name === "class" ? value : null;
  }
  if (name === "class") return value;
  // XHTML can have such a name, which means nothing there. A mirror would read it in lower case.
  if (/[A-Z]/.test(name) && element.namespaceURI === HTML) return null;
  if (name === "style")
    return inlineStyle(context, element, context.stylePolicy.appliedStyle(element, value));
  if (NEVER_SENT.has(name) || name.startsWith("on")) return null;
  if (name === "contenteditable") context.watchEditor(element);
  if (isField(tag) && (name === "value" ? isWithheld(element) : isSecret(element))) {
    return LAYOUT_ATTRIBUTES.test(name) || name === "placeholder" ? value : keyboardValue(name, value);
  }
  if (URL_ATTRIBUTES.has(name)) {
    // An image's content comes by a Paint op once the page has chosen and loaded it.
    if (tag === "img") return name === "src" ? resourceUrl(0) : null;
    const unprefixed = name.replace("xlink:", "");
    if (name === "background" || IMAGE_ATTRIBUTES.has(`${tag} ${unprefixed}`))
      return rewriteUrlAttribute(context, element, tag, value);
    if (unprefixed !== "href") return name === "data" && tag !== "object" && !masked ? value : null;
    return masked && !value.startsWith("#") ? "#" : value;
  }
  if (masked && LABEL_ATTRIBUTES.test(name)) return maskText(value);
  // SVG shapes keep their geometry, because masking hides only text.
  if (masked && !LAYOUT_ATTRIBUTES.test(name) && (!("ownerSVGElement" in element) || name.includes("-l"))) {
    return null;
  }
  return SVG_URL_ATTRIBUTES.has(name) ? rewriteStyleUrls(context, element, value, name) : value;
}

const rewriteColorScheme = ({ window: view }: Context, css: string): string =>
  resolveColorScheme(css, () => view.matchMedia(DARK_QUERY).matches);

function inlineStyle(context: Context, element: Element, style: string): string {
  const exact = hasRoundedNumbers(style) ? restoreNumbers(style, element) : style;
  const css = exact.includes("color-scheme") ? rewriteColorScheme(context, exact) : exact;
  return rewriteStyleUrls(context, element, hasLostLonghands(css) ? fillLostLonghands(css, element) : css);
}
