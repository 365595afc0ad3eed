// Chooses what a scroll position is anchored to, so that a mirror with other fonts shows the same content.
import { isDocument, isElement, outerParent } from "../dom";
import { isFrameLike } from "../geometry";
import { SCROLL_END, type ScrollAnchor } from "../protocol/ops";
import {
  AXES,
  type Axis,
  anchorPosition,
  type Scroller,
  scrollingElement,
  scrollRange,
} from "../scroll-position";
import type { Context } from "./context";
import type { Tree } from "./tree";
import { BoxSearch, distance, intersection, type Placed } from "./visible-nodes";

const MAX_MEASURED_NODES = 800;
/** How many children of one element are tried, the nearest first. */
const MAX_CANDIDATES = 6;
/** An element up to this size is anchor enough, and its content is not searched. */
const SMALL_PX = 100;

/** An anchor with its node, where the wire has an id. */
export type Anchor = { node: Node; fraction: number; position: number } | typeof SCROLL_END | null;

/** Returns the box through which a scroller's content is seen. */
function scrollport(scroller: Scroller): DOMRect {
  const { clientWidth, clientHeight, clientLeft, clientTop } = scrollingElement(scroller);
  if (isDocument(scroller)) return new DOMRect(0, 0, clientWidth, clientHeight);
  const { x, y, width, height } = scroller.getBoundingClientRect();
  return new DOMRect(x + clientLeft, y + clientTop, width - clientLeft, height - clientTop);
}

const isAtEnd = (scroller: Scroller, axis: Axis, scroll: number): boolean =>
  Math.abs(scroll) >= scrollRange(scroller, axis) - 1;

/** Returns the anchor of a scroller that stands at `scroll` along an axis. */
export function chooseAnchor(
  context: Context,
  tree: Tree,
  scroller: Scroller,
  axis: Axis,
  scroll: number,
): Anchor {
  if (scroll === 0) return null;
  if (isAtEnd(scroller, axis, scroll)) return SCROLL_END;
  const port = scrollport(scroller);
  const edge = port[scroll < 0 ? axis.end : axis.start];
  const middleOfEdge =
    axis === AXES[0]
      ? new DOMRect(edge, port.y + port.height / 2)
      : new DOMRect(port.x + port.width / 2, edge);
  const search = new BoxSearch(tree, MAX_MEASURED_NODES);

  function findIn(parent: Element): Placed | undefined {
    const byDistance = (a: Placed, b: Placed) =>
      distance(a.box, middleOfEdge) - distance(b.box, middleOfEdge);
    const children = search.childrenNear(parent, port).sort(byDistance);
    const visible = children.filter(({ box }) => intersection(box, port)).slice(0, MAX_CANDIDATES);
    // A box that is out of sight may have content that overflows into it, as a body of 100% height has.
    const hidden = children.filter(({ box }) => !intersection(box, port)).slice(0, MAX_CANDIDATES);
    const isAbsolute = ({ node }: Placed) =>
      isElement(node) && getComputedStyle(node).position === "absolute";
    const candidates = [...visible, ...hidden];
    for (const child of [...candidates.filter((one) => !isAbsolute(one)), ...candidates.filter(isAbsolute)]) {
      const found = context.idOf(child.node) ? findAt(child, visible.includes(child)) : undefined;
      if (found) return found;
    }
    return undefined;
  }

  function findAt(child: Placed, isVisible: boolean): Placed | undefined {
    const { node, box } = child;
    if (!isElement(node)) {
      const hasParentBox = (outerParent(node) as HTMLElement).offsetHeight > 0;
      return isVisible && hasParentBox ? child : undefined;
    }
    const { position, display, overflow, contentVisibility } = getComputedStyle(node);
    if (position === "fixed" || position === "sticky" || !("offsetTop" in node)) return undefined;
    if (display === "contents") return isVisible ? findIn(node) : undefined;
    // The second test is for the content of a closed `details`, which has boxes but is not drawn.
    if ((!isVisible && contentVisibility !== "visible") || !node.checkVisibility()) return undefined;
    const isBody = node === node.ownerDocument.body;
    const overflows = (overflow === "visible" || isBody) && node[axis.scrollSize] > box[axis.size] + SMALL_PX;
    const isScrolled = node[axis.scroll] !== 0 && node !== scrollingElement(scroller);
    const isLarge = isVisible && box[axis.size] > SMALL_PX && contentVisibility !== "hidden";
    const inner = (overflows || isLarge) && !isScrolled && !isFrameLike(node);
    const own = isVisible && !overflows && (node as HTMLElement)[axis.offsetSize] > 0 ? child : undefined;
    return (inner ? findIn(node) : undefined) ?? own;
  }

  const found = findIn(isDocument(scroller) ? scroller.documentElement : scroller);
  const exact = found
    ? Math.min(1, Math.max(0, (edge - found.box[axis.start]) / found.box[axis.size]))
    : scroll / scrollingElement(scroller)[axis.scrollSize];
  const [node, fraction] = [found?.node ?? scroller, Number(exact.toFixed(6))];
  const position = anchorPosition(scroller, axis, scroll < 0, node, fraction);
  return Number.isFinite(position) ? { node, fraction, position } : null;
}

/** Whether an anchor that was chosen at `scroll` still describes that position. */
export function isAnchorCurrent(anchor: Anchor, scroller: Scroller, axis: Axis, scroll: number): boolean {
  if (anchor === null) return true;
  if (isAtEnd(scroller, axis, scroll) || anchor === SCROLL_END)
    return isAtEnd(scroller, axis, scroll) && anchor === SCROLL_END;
  const position = anchorPosition(scroller, axis, scroll < 0, anchor.node, anchor.fraction);
  return Math.abs(position - anchor.position) < 1;
}

export function serializeAnchor(context: Context, anchor: Anchor): ScrollAnchor {
  if (anchor === null || anchor === SCROLL_END) return anchor;
  return [context.idOf(anchor.node), anchor.fraction, Math.round(anchor.position * 10) / 10];
}
