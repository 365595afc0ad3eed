// Gives nodes their ids, and turns DOM mutations into ops.
//
// A node is mirrored exactly while it has an id. Removal takes the ids of a whole subtree at once, and
// whatever is added, moved or not, is read again at the next flush. Mirrored siblings are therefore always in
// the page's order, and a large tree can be sent in slices while it keeps changing.
import {
  ALL_MUTATIONS,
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
import { TAG_ATTRIBUTE } from "../state-selectors";
import { attributeValue } from "./attributes";
import type { Context, Root } from "./context";
import { documentMode } from "./document-modes";
import { imageHolders } from "./loaded-images";
import { PLUGIN_TAGS, pluginTag } from "./plugins";
import { blockedStyle, maskText } from "./privacy";
import { isCardGroup } from "./secret-echoes";
import { markSecret } from "./secret-fields";

/** The work limit of one flush, so that the page stays responsive. Text counts by `CHARS_PER_NODE`. */
const MAX_NODES_PER_FLUSH = 3000;
const CHARS_PER_NODE = 256;
/** A longer text node is cut. */
const MAX_TEXT_CHARS = 4_000_000;
/** Tags whose children are not mirrored: their content is code, or reaches the mirror by another op. */
const LEAF_TAGS = new Set("script noscript style iframe noembed noframes canvas textarea".split(" "));

interface TreeListener {
  element(element: Element, tag: string, id: number, isHtml: boolean): void;
  changed(element: Element): void;
  removed(element: Element): void;
  root(root: Root, signal: AbortSignal): void;
}

const isText = (node: Node | null | undefined): node is Text =>
  !!node && (nodeType(node) === Node.TEXT_NODE || nodeType(node) === Node.CDATA_SECTION_NODE);

function wireName(element: Element, tag: string): string {
  const namespace = element.namespaceURI;
  if (namespace === HTML) return PLUGIN_TAGS.has(tag) ? pluginTag(element, tag) : tag;
  if (namespace === NAMESPACES.svg) return `svg ${tag}`;
  if (namespace === NAMESPACES.math) return `math ${tag}`;
  return `${namespace ? `=${encodeURI(namespace.toWellFormed())}` : "other"} ${tag}`;
}

export class Tree {
  readonly ids = new Map<Node, number>();
  /** The shadow root or document that each mirrored element holds. */
  readonly inner = new Map<Node, Root>();
  readonly #roots = new Map<Root, { frame: Element | null; controller: AbortController }>();
  readonly #context: Context;
  readonly #listener: TreeListener;
  readonly #observer: MutationObserver;
  readonly #added = new Set<Node>();
  readonly #texts = new Set<Text>();
  readonly #attributes = new Map<Element, Set<string>>();
  /** Parents with children still to send, the most urgent last, and the child to resume at if known. */
  readonly #unfinished: Node[] = [];
  readonly #resumeAt = new Map<Node, Node | null>();
  /** Mutations are queued until the flush, because one pass over many costs less than many passes. */
  readonly #records: MutationRecord[][] = [];
  #nextId = 1;
  #budget = 0;

  constructor(context: Context, listener: TreeListener) {
    this.#context = context;
    this.#listener = listener;
    this.#observer = new MutationObserver((records) => {
      this.#records.push(records);
      context.requestFlush();
    });
    context.signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      for (const { controller } of this.#roots.values()) controller.abort();
    });
  }

  newId(): number {
    return this.#nextId++;
  }

  /** Whether the last flush left no node unsent. */
  get isCaughtUp(): boolean {
    return this.#unfinished.length === 0 && this.#added.size === 0;
  }

  get roots(): Iterable<Root> {
    return this.#roots.keys();
  }

  /** Starts mirroring a document: the stream's own, or the new content of `frame`. */
  addDocument(document: Document, frame: Element | null): void {
    this.#processMutations();
    if (frame && !this.ids.has(frame)) return;
    this.dropInner(frame ?? document);
    if (this.ids.has(document)) this.#untrack(document);
    const id = this.newId();
    const quirks = document.compatMode === "BackCompat";
    this.#context.emit([
      Op.Document,
      id,
      (frame && this.ids.get(frame)) ?? 0,
      quirks,
      ...documentMode(document),
    ]);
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

  /** Stops mirroring the shadow root or document that an element holds. */
  dropInner(element: Node): void {
    const root = this.inner.get(element);
    if (this.inner.delete(element) && root) this.#untrack(root);
  }

  /** Takes a node out of the mirror and sends it again. */
  resend(node: Node): void {
    const id = this.ids.get(node);
    if (!id) return;
    this.#context.emit([Op.Remove, [id]]);
    this.#untrack(node);
    this.#added.add(node);
  }

  /** Queues an attribute to be sent at the next flush. */
  markAttributeDirty(element: Element, attribute: string): void {
    const names = this.#attributes.get(element);
    if (names) names.add(attribute);
    else this.#attributes.set(element, new Set([attribute]));
  }

  /** Emits one slice of the pending changes. Returns whether the mirror has now caught up. */
  flush(): boolean {
    this.#processMutations();
    this.#recheckPrivacy();
    this.#flushEdits();
    this.#budget = MAX_NODES_PER_FLUSH;
    for (const node of this.#added) {
      if (this.#budget <= 0) return false;
      this.#added.delete(node);
      const parent = parentNode(node);
      if (parent && !this.ids.has(node) && this.#hasMirroredChildren(parent)) this.#addSiblings(parent, node);
    }
    while (this.#budget > 0) {
      const parent = this.#unfinished.pop();
      if (!parent) break;
      let child = this.#resumeAt.get(parent) ?? firstChild(parent);
      if (!this.#resumeAt.delete(parent) || !this.ids.has(parent)) continue;
      while (child && !this.#resumeAt.has(parent)) {
        child = this.ids.has(child) ? nextSibling(child) : this.#addSiblings(parent, child);
      }
    }
    return this.isCaughtUp;
  }

  #addRoot(root: Root, id: number, owner: Element | null): void {
    const controller = new AbortController();
    this.ids.set(root, id);
    this.#roots.set(root, { frame: owner, controller });
    if (owner) this.inner.set(owner, root);
    this.#observer.observe(root, { ...ALL_MUTATIONS, attributeOldValue: true });
    this.#postpone(root, null);
    this.#listener.root(root, controller.signal);
    this.#context.requestFlush();
  }

  #postpone(parent: Node, resumeAt: Node | null): void {
    this.#resumeAt.set(parent, this.#resumeAt.has(parent) ? null : resumeAt);
    this.#unfinished.push(parent);
  }

  #hasMirroredChildren(parent: Node): boolean {
    return this.#context.idOf(parent) !== 0 && !(isElement(parent) && LEAF_TAGS.has(localName(parent)));
  }

  #processMutations(): void {
    const batches = [...this.#records.splice(0), this.#observer.takeRecords()];
    const removed: Node[] = [];
    const removedIds: number[] = [];
    const reopened = new Set<Document>();
    const process = (record: MutationRecord) => {
      const { target, type } = record;
      if (type === "attributes") {
        const name = record.attributeName ?? "";
        // A former password is secret, even if its type changed before it was first read.
        if (name === "type" && record.oldValue?.toLowerCase() === "password") markSecret(target as Element);
        if (this.ids.has(target))
          this.markAttributeDirty(target as Element, qualifiedName(target as Element, record));
      } else if (type === "characterData") {
        if (this.ids.has(target)) this.#texts.add(target as Text);
        else this.#contentChanged(parentNode(target));
      } else {
        const { addedNodes, removedNodes } = record;
        if (this.#replacedText(addedNodes, removedNodes)) return;
        for (let i = 0; i < removedNodes.length; i++) {
          const node = removedNodes.item(i) as Node;
          const id = this.ids.get(node);
          if (id && this.ids.delete(node)) removedIds.push(id);
          removed.push(node);
        }
        if (removedNodes.length > 0 && this.#resumeAt.has(target)) this.#resumeAt.set(target, null);
        for (let i = 0; i < addedNodes.length; i++) {
          const node = addedNodes.item(i) as Node;
          this.#added.add(node);
          if (this.#roots.has(target as Root) && isDocument(target) && isElement(node)) reopened.add(target);
        }
        this.#contentChanged(target);
      }
    };
    for (const records of batches) for (const record of records) process(record);
    // This waits for all records, as a subtree may have gained a node whose own removal came in a later one.
    for (const node of removed) this.#untrack(node);
    if (removedIds.length > 0) this.#context.emit([Op.Remove, removedIds]);
    // document.open() drops all listeners and may change the mode. A new root element is the sign of it.
    for (const document of reopened) {
      const root = this.#roots.get(document);
      if (root) this.addDocument(document, root.frame);
    }
  }

  /**
   * Handles a record that swaps one text node for another, as setting `textContent` does. The new node takes
   * over the id. Returns whether the record was of that kind.
   */
  #replacedText(addedNodes: NodeList, removedNodes: NodeList): boolean {
    if (addedNodes.length !== 1 || removedNodes.length !== 1) return false;
    const before = removedNodes.item(0) as Node;
    const after = addedNodes.item(0);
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

  #untrack(top: Node): void {
    const tops = [top];
    const visit = (node: Node) => {
      this.ids.delete(node);
      if (!isElement(node)) return;
      this.#context.privacy.matched.delete(node);
      this.#listener.removed(node);
      const root = this.inner.get(node);
      if (root && this.inner.delete(node)) tops.push(root);
    };
    for (let node = tops.pop(); node; node = tops.pop()) {
      this.#roots.get(node as Root)?.controller.abort();
      this.#roots.delete(node as Root);
      walk(node, visit);
    }
  }

  /** Resends elements whose privacy mode changed. Any change can make a selector match or stop matching. */
  #recheckPrivacy(): void {
    const { privacy } = this.#context;
    if (!privacy.selector) return;
    const candidates = [...privacy.matched.keys()];
    for (const root of this.#roots.keys()) {
      for (const element of root.querySelectorAll(privacy.selector)) candidates.push(element);
    }
    for (const element of candidates) {
      if (privacy.privacyModeOf(element) !== privacy.matched.get(element)) this.resend(element);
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
        // A mirrored image's `src` is a fixed placeholder, and setting it again would blank the image.
        if (tag === "img" && name === "src" && element.hasAttribute(name)) continue;
        context.emit([Op.Attribute, id, name, attributeValue(context, element, tag, name, masked)]);
      }
      this.#listener.changed(element);
    }
    this.#attributes.clear();
  }

  /** Sends the run of unsent siblings around `start`, and returns the node after it. */
  #addSiblings(parent: Node, start: Node): Node | null {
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
        for (const [i, ancestor] of [parent, ...open].entries()) this.#postpone(ancestor, open[i] ?? node);
        break;
      }
      if (open.length <= maskedFrom) maskedFrom = Number.POSITIVE_INFINITY;
      const type = nodeType(node);
      if (type === Node.ELEMENT_NODE && node !== context.host.ignoredElement && !imageHolders.has(node)) {
        const element = node as Element;
        const mode = privacy.privacyModeOf(element);
        const tag = localName(element);
        const id = this.#nextId++;
        this.ids.set(node, id);
        this.#budget--;
        if (mode) privacy.matched.set(element, mode);
        if (mode === "block") {
          tokens.push(["div", "style", blockedStyle(element)], CLOSE);
        } else {
          if (mode) maskedFrom = Math.min(maskedFrom, open.length);
          const token = this.#elementToken(element, tag, maskedFrom <= open.length);
          tokens.push(token);
          sent.push([element, tag, id, !token[0]?.includes(" ")]);
          open.push(node);
          node = LEAF_TAGS.has(tag) ? null : firstChild(node);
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
    if (token[0] !== tag && PLUGIN_TAGS.has(tag)) token.push("frameborder", "0", TAG_ATTRIBUTE, tag);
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
  return masked || isCardGroup(text, data) ? maskText(data) : data;
}

/** Returns the changed attribute's name with its prefix, which a mutation record leaves out. */
function qualifiedName(element: Element, { attributeName, attributeNamespace }: MutationRecord): string {
  const name = attributeName ?? "";
  if (!attributeNamespace) return name;
  const prefix = attributeNamespace.endsWith("xlink") ? "xlink" : "xml";
  return element.getAttributeNodeNS(attributeNamespace, name)?.name ?? `${prefix}:${name}`;
}
