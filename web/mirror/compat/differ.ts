// Turns the model's changes since one snapshot into stock mutations, which can address elements only.
import { STATE_ATTRIBUTE } from "../state-selectors";
import type { AppearanceConverter } from "./appearance";
import { DOCUMENT, type ModelNode, SHADOW, TEXT } from "./model";
import { BLOCKS, isForeign, TABLE_PARTS } from "./nesting";
import { isOmitted, type Printer, textOf } from "./printer";
import { HTML_INTEGRATION_POINTS, type Mutation, type Nid } from "./wire";

/** The most markup in one mutation, in characters. */
const MAX_MUTATION_CHARS = 250_000;

const isBlank = (node: ModelNode): boolean => node.name === TEXT && !node.data.trim();
const isBlock = (node: ModelNode | undefined): boolean =>
  node !== undefined && (BLOCKS.has(node.name) || TABLE_PARTS.has(node.name));

export class Differ {
  /** Set when a change cannot be expressed as mutations, so that a new snapshot is needed. */
  isStale = false;
  readonly #added = new Set<ModelNode>();
  readonly #edited = new Set<ModelNode>();
  /** Parents whose children must all be sent again. */
  readonly #resendChildrenOf = new Set<ModelNode>();
  readonly #out: Mutation[] = [];

  constructor(
    private readonly printer: Printer,
    private readonly appearance: AppearanceConverter,
  ) {}

  added(node: ModelNode): void {
    this.#added.add(node);
  }

  edited(node: ModelNode): void {
    this.#edited.add(node);
  }

  innerRootChanged(owner: ModelNode): void {
    if (owner.inner) this.#resendChildrenOf.add(owner.inner);
  }

  removing(node: ModelNode): void {
    const sent = this.printer.sent.get(node);
    const parent = node.parent as ModelNode;
    if (!sent) return;
    if (isRootOrBody(node)) this.#resendChildrenOf.add(node.root);
    else if (sent.nid) this.#out.push({ op: "rm", nid: sent.nid });
    else if (!this.#isInsignificantSpace(node)) this.#resendChildrenOf.add(parent);
  }

  /** Returns and clears the pending changes as mutations. With `restyle`, sheets are compared too. */
  takeMutations(restyle: boolean): Mutation[] {
    this.#drainDeferred();
    for (const node of this.#edited) if (!node.isRemoved) this.#edit(node);
    for (const node of this.#added) if (!node.isRemoved && !this.printer.sent.has(node)) this.#add(node);
    for (const parent of this.#resendChildrenOf) if (!parent.isRemoved) this.#resendChildren(parent);
    for (const changes of [this.#edited, this.#added, this.#resendChildrenOf]) changes.clear();
    if (restyle) for (const root of this.printer.roots) this.#restyle(root);
    return this.#out.splice(0);
  }

  #nidOf(node: ModelNode | undefined): Nid | undefined {
    return node && this.printer.sent.get(node)?.nid;
  }

  /** Whether a node is white space that draws nothing, and so need not be kept exact. */
  #isInsignificantSpace(node: ModelNode): boolean {
    return (
      isBlank(node) && (node.parent === this.printer.body || isBlock(node.previous) || isBlock(node.next))
    );
  }

  #edit(node: ModelNode): void {
    const sent = this.printer.sent.get(node);
    if (node.name === TEXT) {
      if (sent?.nid) this.#out.push({ op: "text", nid: sent.nid, text: textOf(node) });
      else if (sent) this.#resendChildrenOf.add(node.parent as ModelNode);
      else this.#added.add(node);
      return;
    }
    if (!sent?.attributes) return;
    const [before, now] = [sent.attributes, this.appearance.attributesOf(node)];
    sent.attributes = now;
    for (const attr of new Set([...before.keys(), ...now.keys()])) {
      const val = now.get(attr) ?? null;
      if (val === (before.get(attr) ?? null)) continue;
      if (sent.nid) this.#out.push({ op: "attr", nid: sent.nid, attr, val });
      else if (attr !== STATE_ATTRIBUTE) this.isStale = true;
    }
  }

  #send(node: ModelNode, parentNid: Nid, beforeNid: Nid | null = null): void {
    const { html, nodeIds, shadowRoots, frames } = this.printer.node(node, MAX_MUTATION_CHARS);
    this.#out.push({ op: "add", parentNid, beforeNid, html, nodeIds, shadowRoots, frames });
    Object.assign(this.printer.sent.get(node) ?? {}, { isInTail: parentNid === this.printer.tail });
  }

  #drainDeferred(): void {
    const { deferred, tail } = this.printer;
    // Sending a node may defer more, which this loop then reaches.
    for (const { node, marker } of deferred) {
      const parentNid = marker ? this.#nidOf(node.parent) : tail;
      if (parentNid && !node.isRemoved) this.#send(node, parentNid, marker);
      if (marker && !node.parent?.isRemoved) this.#out.push({ op: "rm", nid: marker });
    }
    deferred.length = 0;
  }

  /** Sends the run of unsent siblings that starts at `first`. */
  #add(first: ModelNode): void {
    const { sent, body, tail } = this.printer;
    const parent = first.parent as ModelNode;
    if (isRootOrBody(first)) this.#resendChildrenOf.add(first.root);
    if (!sent.has(parent) || isRootOrBody(first) || (parent.name === "html" && isRootOrBody(parent))) return;
    const run: ModelNode[] = [];
    let before: ModelNode | undefined = first;
    for (; before; before = before.next) {
      if (isOmitted(before) || this.#isInsignificantSpace(before)) continue;
      if (sent.has(before)) break;
      run.push(before);
    }
    if (run.length === 0 || this.#resendChildrenOf.has(parent)) return;
    const anchor = before && sent.get(before);
    const parentNid = parent === body ? tail : this.#nidOf(parent);
    const isPlaced = !anchor || (parent === body ? anchor.isInTail : anchor.nid);
    const isPlainText = parent !== body && parent.first === first && !first.next && first.name === TEXT;
    if (!parentNid || !isPlaced || isPlainText || hasForeignChildren(parent))
      this.#resendChildrenOf.add(parent);
    else {
      for (const node of run) this.#send(node, parentNid, anchor?.nid);
      this.#drainDeferred();
    }
  }

  #resendChildren(parent: ModelNode): void {
    const { sent } = this.printer;
    const nid = this.#nidOf(parent);
    if (parent.name === SHADOW || parent.name === DOCUMENT) this.#resendInner(parent);
    else if (!nid) this.isStale ||= sent.has(parent);
    else {
      const children = parent.children.filter((child) => !isOmitted(child));
      const firstElement = children.findIndex(({ name }) => name !== TEXT);
      if (firstElement >= 0 && hasForeignChildren(parent)) {
        this.#resendForeignTree(parent);
        return;
      }
      // A `text` op empties the parent. Text after that needs wrappers, which later edits can address.
      const leading = children.splice(0, firstElement < 0 ? children.length : firstElement);
      for (const text of leading) sent.set(text, {});
      this.#out.push({ op: "text", nid, text: leading.map(textOf).join("") });
      for (const child of children) this.#send(child, nid);
    }
    this.#drainDeferred();
  }

  /** Resends a whole SVG or MathML tree, since a stock viewer would create its new parts as HTML elements. */
  #resendForeignTree(part: ModelNode): void {
    let foreignRoot = part;
    while (foreignRoot.parent && hasForeignChildren(foreignRoot.parent)) foreignRoot = foreignRoot.parent;
    const { nid, isInTail } = this.printer.sent.get(foreignRoot) ?? {};
    const parentNid = isInTail ? this.printer.tail : this.#nidOf(foreignRoot.parent);
    if (!parentNid || !nid) this.#resendChildrenOf.add(foreignRoot.parent as ModelNode);
    else {
      this.#send(foreignRoot, parentNid, nid);
      this.#out.push({ op: "rm", nid });
      foreignRoot.walk((node) => this.#resendChildrenOf.delete(node));
      this.#drainDeferred();
    }
  }

  #resendInner(root: ModelNode): void {
    if (!root.parent) {
      this.isStale = true;
      return;
    }
    const { shadowRoots, frames } = this.printer.inner(root.parent, MAX_MUTATION_CHARS);
    for (const shadow of shadowRoots) this.#out.push({ op: "shadow-root", ...shadow });
    for (const frame of frames) this.#out.push({ op: "frame", frameNid: frame.frameNid, frame });
  }

  /** Sends a root's changed sheet and all after it, since a stock viewer appends a replaced sheet. */
  #restyle(root: ModelNode): void {
    const sent = this.printer.sent.get(root);
    if (root.isRemoved || !sent?.sources) {
      this.printer.roots.delete(root);
      return;
    }
    const [before, now] = [sent.sources, this.appearance.sourcesOf(root)];
    sent.sources = now;
    let order = 0;
    while (order < now.length && before[order] === now[order]) order++;
    for (; order < Math.max(before.length, now.length); order++) {
      const source = this.printer.source(root, now[order] ?? "", order);
      const change = order < now.length ? { action: "replace", source } : { action: "remove" };
      this.#out.push({ op: "style-source", sourceId: source.sourceId, scope: source.scope, ...change });
    }
  }
}

/** Whether a node is a document's root element or body, which a snapshot carries as fields, not as markup. */
function isRootOrBody({ name, parent }: ModelNode): boolean {
  return parent?.name === DOCUMENT || (/^(body|frameset)$/.test(name) && parent?.parent?.name === DOCUMENT);
}

const hasForeignChildren = ({ name }: ModelNode): boolean =>
  isForeign(name) && !HTML_INTEGRATION_POINTS.test(name);
