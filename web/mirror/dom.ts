// DOM accessors that read from the prototypes, because a form's named fields shadow its own properties.
import { attempt } from "../util/attempt";

function getter<T, K extends keyof T>(prototype: T, name: K): (node: T) => T[K] {
  return Function.prototype.call.bind(Object.getOwnPropertyDescriptor(prototype, name)?.get as () => T[K]);
}

export const firstChild = getter(Node.prototype, "firstChild");
export const nextSibling = getter(Node.prototype, "nextSibling");
export const previousSibling = getter(Node.prototype, "previousSibling");
export const parentNode = getter(Node.prototype, "parentNode");
export const nodeType = getter(Node.prototype, "nodeType");
export const localName = getter(Element.prototype, "localName");

export const isElement = (node: Node): node is Element => nodeType(node) === Node.ELEMENT_NODE;
export const isDocument = (node: Node): node is Document => nodeType(node) === Node.DOCUMENT_NODE;
export const matches = (element: Element, selector: string): boolean =>
  Element.prototype.matches.call(element, selector);

/** The options that make a MutationObserver report every change under a root. */
export const ALL_MUTATIONS = { subtree: true, childList: true, characterData: true, attributes: true };

/** The built-in elements that can hold a shadow root. */
export const SHADOW_HOST_TAGS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" "),
);

/** Whether an element with this tag can hold a shadow root. Asking an element for a closed root is slow. */
export const canHostShadowRoot = (tag: string): boolean => SHADOW_HOST_TAGS.has(tag) || tag.includes("-");

/** Returns the parent, crossing out of shadow roots and same-origin frames. */
export function outerParent(node: Node): Node | null {
  const parent = parentNode(node);
  if (parent) return parent;
  if (isDocument(node)) return node.defaultView?.frameElement ?? null;
  return nodeType(node) === Node.DOCUMENT_FRAGMENT_NODE ? ((node as ShadowRoot).host ?? null) : null;
}

/** Whether `node` is `ancestor` or is inside it, also through shadow roots and same-origin frames. */
export function isInside(node: Node, ancestor: Node): boolean {
  for (let at: Node | null = node; at; at = outerParent(at)) if (at === ancestor) return true;
  return false;
}

/** Visits `root` and its descendants in document order, without recursion. */
export function walk(root: Node, visit: (node: Node) => void): void {
  for (let node: Node | null = root; node; ) {
    visit(node);
    let next: Node | null = firstChild(node);
    while (!next && node && node !== root) {
      next = nextSibling(node);
      if (!next) node = parentNode(node);
    }
    node = next;
  }
}

/** Returns the same-origin document inside a frame, an object or an embed. */
export function documentIn(element: Element): Document | null {
  const { contentDocument } = element as HTMLIFrameElement;
  if (contentDocument !== undefined) return contentDocument;
  // An embed exposes only an SVG document, but any same-origin frame knows its element.
  const view = element.ownerDocument.defaultView;
  const frames = Array.from({ length: view?.length ?? 0 }, (_, index) => view?.[index]);
  const own = frames.find((frame) => attempt(() => frame?.frameElement) === element);
  return own?.document ?? attempt(() => (element as HTMLEmbedElement).getSVGDocument()) ?? null;
}

/** Returns the window inside a frame or an object. An embed does not tell, but a same-origin one can be found. */
export function windowIn(element: Element): Window | undefined {
  const { contentWindow } = element as HTMLIFrameElement;
  if (contentWindow !== undefined) return contentWindow ?? undefined;
  return childWindows(element.ownerDocument.defaultView).find(
    (child) => attempt(() => child.frameElement) === element,
  );
}

/** Returns `view.frames` as an array. It lacks the frames that are in shadow roots. */
export const childWindows = (view: Window | null): Window[] =>
  Array.from({ length: view?.length ?? 0 }, (_, index) => view?.[index] as Window);
