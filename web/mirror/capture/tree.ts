// The tree: gives nodes their ids, and turns mutations into ops.
//
// A node is mirrored exactly while it has an id. Removal takes the ids of a whole subtree at once,
// and whatever is added, moved or not, is read afresh at the next flush. Mirrored siblings therefore
// always stand in the page's order, and a large tree can be sent in slices while it keeps changing.
import {
  documentIn,
  firstChild,
  isDocument,
  isElement,
  localName,
  nextSibling,
  nodeType,
  parentNode,
  previousSibling,
  walk,
} from "../dom";
import { CLOSE, HTML, NAMESPACES, Op, type Token } from "../protocol/ops";
import { attributeValue } from "./attributes";
import type { Context, Root } from "./context";
import { blockedStyle, maskText, noteFormerType } from "./privacy";

/** Work per flush, in nodes, so that the page stays responsive. Text counts too. */
const SLICE_NODES = 3000;
const CHARS_PER_NODE = 256;
/** A longer text node is cut. */
const MAX_TEXT_CHARS = 4_000_000;
/** Their content is code, or reaches the mirror by another op. */
const OPAQUE = new Set([
  "script",
  "noscript",
  "style",
  "iframe",
  "noembed",
  "noframes",
  "canvas",
  "textarea",
]);

/** Mirrored as iframes once they hold a document. */
export const PLUGINS = new Set(["object", "embed"]);

export interface TreeListener {
  element(element: Element, tag: string, id: number, isHtml: boolean): void;
  changed(element: Element): void;
  forget(element: Element): void;
  root(root: Root, signal: AbortSignal): void;
}

const isText = (node: Node | null | undefined): node is Text =>
  !!node && (nodeType(node) === Node.TEXT_NODE || nodeType(node) === Node.CDATA_SECTION_NODE);

function wireName(element: Element, tag: string): string {
  const namespace = element.namespaceURI;
  if (namespace === HTML) return PLUGINS.has(tag) && documentIn(element) ? "iframe" : tag;
  if (namespace === NAMESPACES.svg) return `svg ${tag}`;
  return `${namespace === NAMESPACES.math ? "math" : "other"} ${tag}`;
}

export class Tree {
  readonly ids = new Map<Node, number>();
  /** The shadow root or document that each mirrored element holds. */
  readonly inner = new Map<Node, Root>();
  readonly #roots = new Map<Root, { frame: Element | null; stop: AbortController }>();
  readonly #context: Context;
  readonly #listener: TreeListener;
  readonly #observer: MutationObserver;
  readonly #added = new Set<Node>();
  readonly #texts = new Set<Text>();
  readonly #attributes = new Map<Element, Set<string>>();
  /** Parents with children still to send, the most urgent last, and the child to resume at if known. */
  readonly #unfinished: Node[] = [];
  readonly #resumeAt = new Map<Node, Node | null>();
  /** Kept until the flush: one pass over many costs less than many passes. */
  readonly #records: MutationRecord[][] = [];
  #nextId = 1;
  #budget = 0;

  constructor(context: Context, listener: TreeListener) {
    this.#context = context;
    this.#listener = listener;
    this.#observer = new MutationObserver((records) => {
      this.#records.push(records);
      context.wake();
    });
    context.signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      for (const { stop } of this.#roots.values()) stop.abort();
    });
  }

  newId(): number {
    return this.#nextId++;
  }

  get roots(): Iterable<Root> {
    return this.#roots.keys();
  }

  /** Starts mirroring a document: the stream's own, or in place of what `frame` showed. */
  addDocument(document: Document, frame: Element | null): void {
    this.#note();
    if (frame && !this.ids.has(frame)) return;
    this.dropInner(frame ?? document);
    if (this.ids.has(document)) this.#forget(document);
    const id = this.newId();
    const quirks = document.compatMode === "BackCompat";
    this.#context.emit([Op.Document, id, (frame && this.ids.get(frame)) ?? 0, quirks]);
    this.#addRoot(document, id, frame);
  }

  /** Starts mirroring the element's shadow root, if it has one that is not mirrored yet. */
  addShadow(host: Element): void {
    const root = host.shadowRoot ?? this.#context.host.shadowRootOf?.(host);
    const hostId = root && !this.inner.has(host) && this.#context.idOf(host);
    if (!hostId) return;
    const id = this.newId();
    this.#context.emit([Op.Shadow, id, hostId, root.slotAssignment === "manual"]);
    this.#addRoot(root, id, host);
  }

  dropInner(element: Node): void {
    const root = this.inner.get(element);
    if (this.inner.delete(element) && root) this.#forget(root);
  }

  /** Takes a node out of the mirror and sends it again. */
  resend(node: Node): void {
    const id = this.ids.get(node);
    if (!id) return;
    this.#context.emit([Op.Remove, [id]]);
    this.#forget(node);
    this.#added.add(node);
  }

  touch(element: Element, attribute: string): void {
    const names = this.#attributes.get(element);
    if (names) names.add(attribute);
    else this.#attributes.set(element, new Set([attribute]));
  }

  /** Emits one slice of what has changed, and says whether the mirror has now caught up. */
  flush(): boolean {
    this.#note();
    this.#reviewCovers();
    this.#flushEdits();
    this.#budget = SLICE_NODES;
    for (const node of this.#added) {
      if (this.#budget <= 0) return false;
      this.#added.delete(node);
      const parent = parentNode(node);
      if (parent && !this.ids.has(node) && this.#hasMirroredChildren(parent)) this.#addRun(parent, node);
    }
    while (this.#budget > 0) {
      const parent = this.#unfinished.pop();
      if (!parent) break;
      let child = this.#resumeAt.get(parent) ?? firstChild(parent);
      if (!this.#resumeAt.delete(parent) || !this.ids.has(parent)) continue;
      while (child && !this.#resumeAt.has(parent)) {
        child = this.ids.has(child) ? nextSibling(child) : this.#addRun(parent, child);
      }
    }
    return this.#unfinished.length === 0 && this.#added.size === 0;
  }

  #addRoot(root: Root, id: number, holder: Element | null): void {
    const stop = new AbortController();
    this.ids.set(root, id);
    this.#roots.set(root, { frame: holder, stop });
    if (holder) this.inner.set(holder, root);
    this.#observer.observe(root, {
      subtree: true,
      childList: true,
      characterData: true,
      attributes: true,
      attributeOldValue: true,
    });
    this.#postpone(root, null);
    this.#listener.root(root, stop.signal);
    this.#context.wake();
  }

  #postpone(parent: Node, resumeAt: Node | null): void {
    this.#resumeAt.set(parent, this.#resumeAt.has(parent) ? null : resumeAt);
    this.#unfinished.push(parent);
  }

  #hasMirroredChildren(parent: Node): boolean {
    return this.#context.idOf(parent) !== 0 && !(isElement(parent) && OPAQUE.has(localName(parent)));
  }

  #note(): void {
    const records = this.#records.splice(0).flat().concat(this.#observer.takeRecords());
    const removed: Node[] = [];
    const removedIds: number[] = [];
    const reopened = new Set<Document>();
    for (const record of records) {
      const { target, type } = record;
      if (type === "attributes") {
        const name = record.attributeName ?? "";
        if (name === "type") noteFormerType(target as Element, record.oldValue);
        if (this.ids.has(target)) this.touch(target as Element, qualifiedName(target as Element, record));
      } else if (type === "characterData") {
        if (this.ids.has(target)) this.#texts.add(target as Text);
        else this.#contentChanged(parentNode(target));
      } else if (!this.#replacedText(record)) {
        const { addedNodes, removedNodes } = record;
        for (let i = 0; i < removedNodes.length; i++) {
          const node = removedNodes[i] as Node;
          const id = this.ids.get(node);
          if (id && this.ids.delete(node)) removedIds.push(id);
          removed.push(node);
        }
        if (removedNodes.length > 0 && this.#resumeAt.has(target)) this.#resumeAt.set(target, null);
        for (let i = 0; i < addedNodes.length; i++) {
          const node = addedNodes[i] as Node;
          this.#added.add(node);
          if (this.#roots.has(target as Root) && isDocument(target) && isElement(node)) reopened.add(target);
        }
        this.#contentChanged(target);
      }
    }
    // Only now: a subtree may have gained a node whose own removal came in a later record.
    for (const node of removed) this.#forget(node);
    if (removedIds.length > 0) this.#context.emit([Op.Remove, removedIds]);
    // document.open() drops all listeners and may change the mode, and a new root element gives it away.
    for (const document of reopened) {
      const root = this.#roots.get(document);
      if (root) this.addDocument(document, root.frame);
    }
  }

  /** Setting `textContent` swaps one text node for another; the new one takes over the id. */
  #replacedText({ addedNodes, removedNodes }: MutationRecord): boolean {
    if (addedNodes.length !== 1 || removedNodes.length !== 1) return false;
    const before = removedNodes[0] as Node;
    const after = addedNodes[0];
    const id = this.ids.get(before);
    if (!id || !isText(before) || !isText(after) || this.ids.has(after)) return false;
    this.ids.delete(before);
    this.ids.set(after, id);
    this.#texts.add(after);
    return true;
  }

  #contentChanged(parent: Node | null): void {
    if (parent && isElement(parent) && this.#context.idOf(parent)) this.#listener.changed(parent);
  }

  #forget(top: Node): void {
    const tops = [top];
    const visit = (node: Node) => {
      this.ids.delete(node);
      if (!isElement(node)) return;
      this.#context.privacy.covered.delete(node);
      this.#listener.forget(node);
      const root = this.inner.get(node);
      if (root && this.inner.delete(node)) tops.push(root);
    };
    for (let node = tops.pop(); node; node = tops.pop()) {
      this.#roots.get(node as Root)?.stop.abort();
      this.#roots.delete(node as Root);
      walk(node, visit);
    }
  }

  /** Any change can make a selector match or stop matching, anywhere. */
  #reviewCovers(): void {
    const { privacy } = this.#context;
    if (!privacy.selector) return;
    const suspects = [...privacy.covered.keys()];
    for (const root of this.#roots.keys()) {
      for (const element of root.querySelectorAll(privacy.selector)) suspects.push(element);
    }
    for (const element of suspects) {
      if (privacy.coverOf(element) !== privacy.covered.get(element)) this.resend(element);
    }
  }

  #flushEdits(): void {
    const context = this.#context;
    for (const text of this.#texts) {
      const id = this.ids.get(text);
      if (id) context.emit([Op.Text, id, textOf(text, context.privacy.isMasked(text))]);
    }
    this.#texts.clear();
    for (const [element, names] of this.#attributes) {
      const id = context.idOf(element);
      if (!id) continue;
      const tag = localName(element);
      const masked = context.privacy.isMasked(element);
      for (const name of names) {
        // A stand-in's source attribute never changes, and resetting it would blank the picture.
        if (tag === "img" && name === "src" && element.hasAttribute(name)) continue;
        context.emit([Op.Attribute, id, name, attributeValue(context, element, tag, name, masked)]);
      }
      this.#listener.changed(element);
    }
    this.#attributes.clear();
  }

  /** Sends the run of unsent siblings around `start`, and returns the node after it. */
  #addRun(parent: Node, start: Node): Node | null {
    const context = this.#context;
    const { privacy } = context;
    let node: Node | null = start;
    let after = 0;
    for (let before = previousSibling(start); before && !after; before = previousSibling(before)) {
      after = this.ids.get(before) ?? 0;
      if (!after) node = before;
    }
    const firstId = this.#nextId;
    const tokens: Token[] = [];
    const open: Node[] = [];
    const sent: Parameters<TreeListener["element"]>[] = [];
    /** Nodes at this depth or below are masked. */
    let maskedFrom = privacy.isMasked(parent) ? -1 : Number.POSITIVE_INFINITY;

    while (open.length > 0 || (node && !this.ids.has(node))) {
      if (!node) {
        tokens.push(CLOSE);
        node = nextSibling(open.pop() as Node);
        continue;
      }
      if (this.#budget <= 0) {
        for (const [i, ancestor] of [parent, ...open].entries()) {
          const child = open[i];
          this.#postpone(ancestor, child ?? node);
        }
        break;
      }
      if (open.length <= maskedFrom) maskedFrom = Number.POSITIVE_INFINITY;
      const type = nodeType(node);
      if (type === Node.ELEMENT_NODE && node !== context.host.own) {
        const element = node as Element;
        const cover = privacy.coverOf(element);
        const tag = localName(element);
        const id = this.#nextId++;
        this.ids.set(node, id);
        this.#budget--;
        if (cover) privacy.covered.set(element, cover);
        if (cover === "block") {
          tokens.push(["div", "style", blockedStyle(element)], CLOSE);
        } else {
          if (cover) maskedFrom = Math.min(maskedFrom, open.length);
          const token = this.#elementToken(element, tag, maskedFrom <= open.length);
          tokens.push(token);
          sent.push([element, tag, id, !token[0]?.includes(" ")]);
          open.push(node);
          node = OPAQUE.has(tag) ? null : firstChild(node);
          continue;
        }
      } else if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) {
        const text = textOf(node as Text, maskedFrom <= open.length);
        this.ids.set(node, this.#nextId++);
        this.#budget -= 1 + text.length / CHARS_PER_NODE;
        tokens.push(text);
      }
      node = nextSibling(node);
    }
    if (tokens.length > 0) context.emit([Op.Add, this.ids.get(parent) ?? 0, after, firstId, tokens]);
    for (const one of sent) this.#listener.element(...one);
    return open.length > 0 ? null : node;
  }

  #elementToken(element: Element, tag: string, masked: boolean): string[] {
    const token = [wireName(element, tag)];
    if (token[0] !== tag && PLUGINS.has(tag)) token.push("frameborder", "0");
    for (const name of element.getAttributeNames()) {
      const value = attributeValue(this.#context, element, tag, name, masked);
      if (value === null) continue;
      token.push(name, value);
      this.#budget -= value.length / CHARS_PER_NODE;
    }
    return token;
  }
}

function textOf(text: Text, masked: boolean): string {
  const data = text.data.slice(0, MAX_TEXT_CHARS);
  return masked ? maskText(data) : data;
}

/** A record names an attribute without its prefix. */
function qualifiedName(element: Element, { attributeName, attributeNamespace }: MutationRecord): string {
  const name = attributeName ?? "";
  if (!attributeNamespace) return name;
  const prefix = attributeNamespace.endsWith("xlink") ? "xlink" : "xml";
  return element.getAttributeNodeNS(attributeNamespace, name)?.name ?? `${prefix}:${name}`;
}
