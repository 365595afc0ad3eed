// Builds and recognises the elements that the extension adds to a page.
import { isElement, localName } from "../../../web/mirror/dom";
import { HTML } from "../../../web/mirror/protocol/ops";

/** Creates an HTML element, even in an XML or SVG document. */
export const createHtmlElement = (tag: string): HTMLElement => document.createElementNS(HTML, tag);

/** Attaches a closed shadow root styled by `css`. A constructed sheet is exempt from the page's CSP. */
export function attachStyledShadow(host: Element, css: string): ShadowRoot {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const root = host.attachShadow({ mode: "closed" });
  root.adoptedStyleSheets = [sheet];
  return root;
}

/** Whether a node is the extension's own banner or overlay. */
export const isInjectedUi = (node: Node): boolean =>
  isElement(node) && /^fsb-(banner|overlay)$/.test(localName(node));
