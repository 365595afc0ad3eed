// Turns the model's changes since one snapshot into stock mutations, which can address elements only.
import { STATE_ATTRIBUTE } from "../state-selectors";
import type { Looks } from "./looks";
import { DOCUMENT, type ModelNode, SHADOW, TEXT } from "./model";
import { BLOCKS, isForeign, TABLE_PARTS } from "./nesting";
import { isOmitted, type Printer, textOf } from "./printer";
import { HOLDS_HTML, type Mutation, type Nid } from "./wire";

/** The markup in one mutation, in characters. */
const MUTATION_BUDGET = 250_000;

const isBlank = (node: ModelNode): boolean => node.name === TEXT && !node.data.trim();
const isBlock = (node: ModelNode | undefined): boolean =>
  node !== undefined && (BLOCKS.has(node.name) || TABLE_PARTS.has(node.name));

export class Differ {
  /** Set once a change cannot be said at all, so that only a new snapshot will do. */
  isStale = false;
  readonly #printer: Printer;
  readonly #looks: Looks;
  readonly #added = new Set<ModelNode>();
  readonly #edited = new Set<ModelNode>();
  /** Parents whose children must all be sent again. */
  readonly #refills = new Set<ModelNode>();
  #out: Mutation[] = [];

  constructor(printer: Printer, looks: Looks) {
    this.#printer = printer;
    this.#looks = looks;
  }

  added(node: ModelNode): void {
    this.#added.add(node);
  }

  edited(node: ModelNode): void {
    this.#edited.add(node);
  }

  rooted(holder: ModelNode): void {
    if (holder.inner) this.#refills.add(holder.inner);
  }

  removing(node: ModelNode): void {
    const held = this.#printer.held.get(node);
    const parent = node.parent as ModelNode;
    if (!held) return;
    if (isShell(node)) this.#refills.add(node.root);
    else if (held.nid) this.#out.push({ op: "rm", nid: held.nid });
    else if (!this.#isIdle(node)) this.#refills.add(parent);
  }

  /** With `restyle`, sheets are compared too. */
  take(restyle: boolean): Mutation[] {
    this.#drainDeferred();
    for (const node of this.#edited) if (!node.isGone) this.#edit(node);
    for (const node of this.#added) if (!node.isGone && !this.#printer.held.has(node)) this.#add(node);
    for (const parent of this.#refills) if (!parent.isGone) this.#refill(parent);
    for (const changes of [this.#edited, this.#added, this.#refills]) changes.clear();
    if (restyle) for (const root of this.#printer.roots) this.#restyle(root);
    const out = this.#out;
    this.#out = [];
    return out;
  }

  #nidOf(node: ModelNode | undefined): Nid | undefined {
    return node && this.#printer.held.get(node)?.nid;
  }

  /** White space that draws nothing, and so need not be kept exact. */
  #isIdle(node: ModelNode): boolean {
    return (
      isBlank(node) && (node.parent === this.#printer.body || isBlock(node.previous) || isBlock(node.next))
    );
  }

  #edit(node: ModelNode): void {
    const held = this.#printer.held.get(node);
    if (node.name === TEXT) {
      if (held?.nid) this.#out.push({ op: "text", nid: held.nid, text: textOf(node) });
      else if (held) this.#refills.add(node.parent as ModelNode);
      else this.#added.add(node);
      return;
    }
    if (!held?.attributes) return;
    const [before, now] = [held.attributes, this.#looks.attributesOf(node)];
    held.attributes = now;
    for (const attr of new Set([...before.keys(), ...now.keys()])) {
      const val = now.get(attr) ?? null;
      if (val === (before.get(attr) ?? null)) continue;
      if (held.nid) this.#out.push({ op: "attr", nid: held.nid, attr, val });
      else if (attr !== STATE_ATTRIBUTE) this.isStale = true;
    }
  }

  #send(node: ModelNode, parentNid: Nid, beforeNid: Nid | undefined): void {
    const { html, nodeIds, shadowRoots, frames } = this.#printer.node(node, MUTATION_BUDGET);
    this.#out.push({
      op: "add",
      parentNid,
      beforeNid: beforeNid ?? null,
      html,
      nodeIds,
      shadowRoots,
      frames,
    });
    Object.assign(this.#printer.held.get(node) ?? {}, { isInTail: parentNid === this.#printer.tail });
  }

  #drainDeferred(): void {
    const { deferred, tail } = this.#printer;
    for (let i = 0; i < deferred.length; i++) {
      const { node, marker } = deferred[i] as (typeof deferred)[number];
      const parentNid = marker ? this.#nidOf(node.parent) : tail;
      if (parentNid && !node.isGone) this.#send(node, parentNid, marker);
      if (marker && !node.parent?.isGone) this.#out.push({ op: "rm", nid: marker });
    }
    deferred.length = 0;
  }

  /** Sends the run of unsent siblings that starts at `first`. */
  #add(first: ModelNode): void {
    const { held, body, tail } = this.#printer;
    const parent = first.parent as ModelNode;
    if (isShell(first)) this.#refills.add(first.root);
    if (!held.has(parent) || isShell(first) || (parent.name === "html" && isShell(parent))) return;
    const run: ModelNode[] = [];
    let before: ModelNode | undefined = first;
    for (; before; before = before.next) {
      if (isOmitted(before) || this.#isIdle(before)) continue;
      if (held.has(before)) break;
      run.push(before);
    }
    if (run.length === 0 || this.#refills.has(parent)) return;
    const anchor = before && held.get(before);
    const parentNid = parent === body ? tail : this.#nidOf(parent);
    const isPlaced = !anchor || (parent === body ? anchor.isInTail : anchor.nid);
    const isPlainText = parent !== body && parent.first === first && !first.next && first.name === TEXT;
    if (!parentNid || !isPlaced || isPlainText || takesForeign(parent)) this.#refills.add(parent);
    else {
      for (const node of run) this.#send(node, parentNid, anchor?.nid);
      this.#drainDeferred();
    }
  }

  #refill(parent: ModelNode): void {
    const { held } = this.#printer;
    const nid = this.#nidOf(parent);
    if (parent.name === SHADOW || parent.name === DOCUMENT) this.#resendInner(parent);
    else if (!nid) this.isStale ||= held.has(parent);
    else {
      const children = parent.children.filter((child) => !isOmitted(child));
      const firstElement = children.findIndex(({ name }) => name !== TEXT);
      if (firstElement >= 0 && takesForeign(parent)) {
        this.#replaceDrawing(parent);
        return;
      }
      // A `text` op empties the parent. Text after that needs wrappers, which later edits can address.
      const leading = children.splice(0, firstElement < 0 ? children.length : firstElement);
      for (const text of leading) held.set(text, {});
      this.#out.push({ op: "text", nid, text: leading.map(textOf).join("") });
      for (const child of children) this.#send(child, nid, undefined);
    }
    this.#drainDeferred();
  }

  /** Stock would make HTML elements of a drawing's new parts, so the whole drawing is sent. */
  #replaceDrawing(part: ModelNode): void {
    let drawing = part;
    while (drawing.parent && takesForeign(drawing.parent)) drawing = drawing.parent;
    const { nid, isInTail } = this.#printer.held.get(drawing) ?? {};
    const parentNid = isInTail ? this.#printer.tail : this.#nidOf(drawing.parent);
    if (!parentNid || !nid) this.#refills.add(drawing.parent as ModelNode);
    else {
      this.#send(drawing, parentNid, nid);
      this.#out.push({ op: "rm", nid });
      drawing.walk((node) => this.#refills.delete(node));
      this.#drainDeferred();
    }
  }

  #resendInner(root: ModelNode): void {
    if (!root.parent) {
      this.isStale = true;
      return;
    }
    const { shadowRoots, frames } = this.#printer.inner(root.parent, MUTATION_BUDGET);
    for (const shadow of shadowRoots) this.#out.push({ op: "shadow-root", ...shadow });
    for (const frame of frames) this.#out.push({ op: "frame", frameNid: frame.frameNid, frame });
  }

  /** Stock appends a replaced sheet, so all after a changed one are sent too, to keep their order. */
  #restyle(root: ModelNode): void {
    const held = this.#printer.held.get(root);
    if (root.isGone || !held?.sources) {
      this.#printer.roots.delete(root);
      return;
    }
    const [before, now] = [held.sources, this.#looks.sourcesOf(root)];
    held.sources = now;
    let order = 0;
    while (order < now.length && before[order] === now[order]) order++;
    for (; order < Math.max(before.length, now.length); order++) {
      const source = this.#printer.source(root, now[order] ?? "", order);
      const change = order < now.length ? { action: "replace", source } : { action: "remove" };
      this.#out.push({ op: "style-source", sourceId: source.sourceId, scope: source.scope, ...change });
    }
  }
}

/** A document's root element or its body, which stock sends as fields. */
function isShell({ name, parent }: ModelNode): boolean {
  return parent?.name === DOCUMENT || (/^(body|frameset)$/.test(name) && parent?.parent?.name === DOCUMENT);
}

const takesForeign = ({ name }: ModelNode): boolean => isForeign(name) && !HOLDS_HTML.test(name);
