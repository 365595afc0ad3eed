// Finds the nodes that are on screen, at a cost that does not grow with the size of the page.
import { attempt } from "../../util/attempt";
import { documentIn, isElement, localName, matches, nodeType } from "../dom";
import { isFrameLike } from "../geometry";
import { rangeAround } from "../scroll-position";
import type { Tree } from "./tree";

/** Up to this many children are all measured. More are taken to lie in order, and are searched. */
const MAX_UNORDERED_CHILDREN = 48;
const PROBES_PER_STEP = 12;
/** A search among ordered children ends after this many in a row that are outside the area. */
const MAX_MISSES = 8;
/** Measuring a text takes time for each of its lines, so a longer one is passed over. */
const MAX_TEXT_CHARS = 5000;
/** How many nodes one search of the screen may measure. */
const MAX_MEASURED_NODES = 3000;
/** Elements whose content moves by itself, or is drawn differently by each browser. */
const OPAQUE_TAGS = /^(svg|math|marquee|video|audio|object|select|canvas|textarea)$/;

export interface Placed<Kind extends Node = Node> {
  node: Kind;
  box: DOMRect;
}

const isEmpty = (box: DOMRect): boolean => box.width === 0 && box.height === 0;

/** Returns the distance between two boxes, which is 0 if they touch. */
export const distance = (a: DOMRect, b: DOMRect): number =>
  Math.max(0, a.left - b.right, b.left - a.right) + Math.max(0, a.top - b.bottom, b.top - a.bottom);

export function intersection(a: DOMRect, b: DOMRect): DOMRect | undefined {
  const [x, y] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [width, height] = [Math.min(a.right, b.right) - x, Math.min(a.bottom, b.bottom) - y];
  return width > 0 && height > 0 ? new DOMRect(x, y, width, height) : undefined;
}

function union(a: DOMRect, b: DOMRect): DOMRect {
  const [x, y] = [Math.min(a.left, b.left), Math.min(a.top, b.top)];
  return new DOMRect(x, y, Math.max(a.right, b.right) - x, Math.max(a.bottom, b.bottom) - y);
}

/** One search for nodes by their place. It finds no more once it has measured `budget` nodes. */
export class BoxSearch {
  constructor(
    private readonly tree: Tree,
    private budget: number,
  ) {}

  /** Returns the drawn children of `parent` that are in `area`, and some of those nearest to it. */
  childrenNear(parent: Element, area: DOMRect): Placed[] {
    const nodes = this.#drawnChildren(parent);
    if (nodes.length <= MAX_UNORDERED_CHILDREN) return [...nodes].flatMap((node) => this.#place(node) ?? []);
    const nearest = this.#nearestIndex(nodes, area);
    const found: Placed[] = [];
    for (const step of [-1, 1]) {
      let misses = 0;
      for (let i = step > 0 ? nearest : nearest - 1; nodes[i] && this.budget > 0; i += step) {
        const placed = this.#place(nodes[i] as Node);
        if (!placed) continue;
        found.push(placed);
        misses = distance(placed.box, area) > 0 ? misses + 1 : 0;
        if (misses >= MAX_MISSES) break;
      }
    }
    return found;
  }

  /** Returns the nodes that are drawn in an element: its shadow tree, a slot's nodes, or its children. */
  #drawnChildren(parent: Element): ArrayLike<Node> & Iterable<Node> {
    const assigned = localName(parent) === "slot" ? (parent as HTMLSlotElement).assignedNodes?.() : undefined;
    if (assigned?.length) return assigned;
    return Reflect.get(Node.prototype, "childNodes", this.tree.inner.get(parent) ?? parent);
  }

  #nearestIndex(nodes: ArrayLike<Node>, area: DOMRect): number {
    let [from, to] = [0, nodes.length - 1];
    for (;;) {
      const step = Math.ceil((to - from + 1) / PROBES_PER_STEP);
      let [nearest, least] = [from, Number.POSITIVE_INFINITY];
      for (let probe = from; probe <= to; probe += step) {
        // White space and hidden elements have no box, so a probe takes the next node that has one.
        for (let i = probe; i < probe + Math.min(step, MAX_MISSES) && i <= to; i++) {
          const placed = this.#place(nodes[i] as Node);
          if (!placed) continue;
          const away = distance(placed.box, area);
          if (away < least) [nearest, least] = [i, away];
          break;
        }
      }
      if (step === 1 || least === 0 || this.budget <= 0) return nearest;
      [from, to] = [Math.max(from, nearest - step), Math.min(to, nearest + step)];
    }
  }

  #place(node: Node): Placed | undefined {
    if (this.budget-- <= 0 || !this.tree.ids.has(node)) return undefined;
    const box = isElement(node) ? this.#elementBox(node) : textBox(node);
    return box && { node, box };
  }

  #elementBox(element: Element): DOMRect | undefined {
    const box = Element.prototype.getBoundingClientRect.call(element);
    if (!isEmpty(box) || box.x || box.y || Element.prototype.checkVisibility.call(element)) return box;
    if (getComputedStyle(element).display !== "contents") return undefined;
    const nodes = [...this.#drawnChildren(element)];
    nodes.splice(MAX_MISSES, Math.max(0, nodes.length - 2 * MAX_MISSES));
    const boxes = nodes.flatMap((node) => this.#place(node)?.box ?? []);
    return boxes.length > 0 ? boxes.reduce(union) : undefined;
  }
}

function textBox(node: Node): DOMRect | undefined {
  const text = node as Text;
  if (nodeType(node) !== Node.TEXT_NODE || text.length > MAX_TEXT_CHARS || !text.data.trim())
    return undefined;
  const box = rangeAround(text).getBoundingClientRect();
  return isEmpty(box) ? undefined : box;
}

/** An element on screen. Its `box` is the part that no ancestor clips, in its own document's viewport. */
export interface VisibleElement extends Placed<Element> {
  /** Whether none of its children is on screen. */
  isLeaf: boolean;
}

const viewportOf = ({ defaultView: view }: Document): DOMRect =>
  new DOMRect(0, 0, view?.innerWidth, view?.innerHeight);

/**
 * Returns the mirrored elements on screen, through shadow roots and same-origin frames, outer ones first. The
 * content of an element is left out if `shouldEnter` refuses it.
 */
export function visibleElements(
  tree: Tree,
  document: Document,
  shouldEnter: (element: Element) => boolean,
): VisibleElement[] {
  const search = new BoxSearch(tree, MAX_MEASURED_NODES);
  const found: VisibleElement[] = [];
  const seen = new Set<Node>();
  const queue: { node: Element; box: DOMRect; area: DOMRect; parent?: VisibleElement }[] = [];

  function addDocument(inner: Document): void {
    const area = viewportOf(inner);
    // What is in the top layer is on screen even if its parent is not.
    for (const node of [inner.documentElement, ...inner.querySelectorAll(":modal,:popover-open")]) {
      if (tree.ids.has(node)) queue.push({ node, box: node.getBoundingClientRect(), area });
    }
  }

  function visit({ node, box, area: inherited, parent }: (typeof queue)[number]): void {
    const { ownerDocument: owner } = node;
    const isRoot = node === owner.documentElement || node === owner.body;
    const isNear = distance(box, viewportOf(owner)) === 0;
    // Content may overflow a box that is itself off screen.
    if (!isNear && !isRoot && box.height > 0 && box.bottom > 0) return;
    const style = getComputedStyle(node);
    const area = style.position === "fixed" ? viewportOf(owner) : inherited;
    const shown = intersection(box, area);
    const entry = shown && { node, box: shown, isLeaf: true };
    if (entry) found.push(entry);
    if (entry && parent) parent.isLeaf = false;
    if (style.contentVisibility !== "visible" && (!shown || style.contentVisibility === "hidden")) return;
    if (!isNear && !isRoot && box.height > 0 && box.top + node.scrollHeight <= 0) return;
    if (!shouldEnter(node)) return;
    if (isFrameLike(node)) {
      const inner = shown && documentIn(node);
      if (inner && tree.ids.has(inner)) addDocument(inner);
      return;
    }
    const tag = localName(node);
    if (OPAQUE_TAGS.test(tag) && !(tag === "select" && attempt(() => matches(node, ":open")))) return;
    const clips = !isRoot && style.overflow !== "visible" && style.display !== "contents";
    const inside = clips ? shown : area;
    if (!inside) return;
    for (const child of search.childrenNear(node, inside)) {
      if (isElement(child.node))
        queue.push({ node: child.node, box: child.box, area: inside, parent: entry ?? parent });
    }
  }

  addDocument(document);
  for (const item of queue) {
    // A form's named fields can shadow what is read from it.
    if (!seen.has(item.node)) attempt(() => visit(item));
    seen.add(item.node);
  }
  return found;
}
