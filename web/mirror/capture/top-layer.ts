// Tracks the order of the top layer, and the element that opened each popover, which is its implicit anchor.
// The DOM shows neither, so for what was open before capture began they are inferred from the layout.
import type { State } from "../protocol/ops";
import type { Context, Root } from "./context";

const INVOKERS = "[popovertarget],[commandfor],[interestfor]";
const CONTROLS = "button,a,input,summary,[tabindex],[role=button]";
/** How far from a popover a control that does not name it may be, and still pass for its anchor. */
const MAX_ANCHOR_GAP_PX = 32;
/** How many elements are measured in the search for one anchor. */
const MAX_CANDIDATES = 5000;

/** Up to this many elements are ordered by `canAnchor`, which costs a layout for each pair. */
const MAX_PROBED = 10;
const NO_ANCHOR = "-54321px";

interface Entry {
  order: number;
  /** Undefined if it was opened unobserved. */
  anchor?: Element | null;
  /** Whether its order was observed or has been inferred. */
  isPlaced: boolean;
}
type Invoker = Element & Partial<Record<`${"popoverTarget" | "commandFor" | "interestFor"}Element`, Element>>;

export class TopLayer {
  readonly #entries = new WeakMap<Element, Entry>();
  #lastOrder = 0;
  #needsOrder = false;

  constructor(private readonly context: Context) {}

  /** Notes that an element is entering the top layer. */
  opened(element: Element, anchor: Element | null | undefined): void {
    this.#entries.set(element, { order: ++this.#lastOrder, anchor, isPlaced: true });
  }

  closed(element: Element): void {
    this.#entries.delete(element);
  }

  /** Returns the states that place an element which is in the top layer. */
  statesOf(element: Element, isPopover: boolean): State[] {
    const entry = this.#entries.get(element) ?? { order: ++this.#lastOrder, isPlaced: false };
    this.#entries.set(element, entry);
    this.#needsOrder ||= !entry.isPlaced;
    if (isPopover && entry.anchor === undefined) entry.anchor = inferAnchor(element);
    const anchor = this.context.idOf(entry.anchor);
    return anchor ? [`layer:${entry.order}`, `anchor:${anchor}`] : [`layer:${entry.order}`];
  }

  /** Whether an element has entered unobserved since the order was last inferred. */
  get needsOrder(): boolean {
    return this.#needsOrder;
  }

  /** Places those of the elements that were opened unobserved, by which covers which. */
  inferOrder(elements: Iterable<Element>): void {
    this.#needsOrder = false;
    const entryOf = (element: Element) => this.#entries.get(element) as Entry;
    const open = [...elements].filter((one) => this.#entries.has(one));
    open.sort((a, b) => entryOf(a).order - entryOf(b).order);
    const orders = open.map((one) => entryOf(one).order);
    const mayProbe = open.length <= MAX_PROBED;
    const isAbove = (upper: Element, lower: Element) =>
      (mayProbe && canAnchor(upper, lower)) ||
      (!(mayProbe && canAnchor(lower, upper)) && covers(upper, lower));
    const stack = open.filter((one) => entryOf(one).isPlaced);
    for (const element of open.filter((one) => !entryOf(one).isPlaced)) {
      const above = stack.findIndex((other) => isAbove(other, element));
      stack.splice(above < 0 ? stack.length : above, 0, element);
    }
    for (const [i, element] of stack.entries())
      Object.assign(entryOf(element), { order: orders[i], isPlaced: true });
  }
}

/**
 * Whether `upper` can be anchored to `lower`, which CSS allows only if it is higher in the top layer. Unlike a
 * hit test, this works for inert elements. The styles are set by animations, which no observer sees.
 */
function canAnchor(upper: Element, lower: Element): boolean {
  const hold = (element: Element, style: Keyframe) => element.animate([style, style], { fill: "both" });
  const before = getComputedStyle(upper).left;
  const probes = [
    hold(lower, { anchorName: "--fsb-probe" }),
    // An odd share of the anchor's width gives a position that the element does not have already.
    hold(upper, { left: `anchor(--fsb-probe 137%, ${NO_ANCHOR})` }),
  ];
  const { left } = getComputedStyle(upper);
  for (const probe of probes) probe.cancel();
  // It is unchanged if the probe had no effect, as under an important rule.
  return left !== before && left !== NO_ANCHOR;
}

/** Whether a hit test in the middle of the overlap, or else of `lower`, finds `upper` or its backdrop first. */
function covers(upper: Element, lower: Element): boolean {
  if (upper.ownerDocument !== lower.ownerDocument) return false;
  // What is under a modal dialog is inert, and no hit test finds it.
  if (lower.contains(upper)) return true;
  const [a, b] = [upper.getBoundingClientRect(), lower.getBoundingClientRect()];
  const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
  const [top, bottom] = [Math.max(a.top, b.top), Math.min(a.bottom, b.bottom)];
  const [x, y] =
    left < right && top < bottom
      ? [(left + right) / 2, (top + bottom) / 2]
      : [b.left + b.width / 2, b.top + b.height / 2];
  const hits = (upper.getRootNode() as Root).elementsFromPoint(x, y);
  return hits.find((hit) => hit === upper || hit === lower) === upper;
}

/** Returns the nearest element that names the popover, or else the one that it is placed against. */
function inferAnchor(popover: Element): Element | null {
  const root = popover.getRootNode() as Root;
  const box = marginBox(popover);
  /** The distance from the popover. It is negative for a box that overlaps it. */
  const gapTo = ({ left, right, top, bottom }: DOMRect) =>
    Math.round(Math.max(left - box.right, box.left - right, top - box.bottom, box.top - bottom));
  /** How far the best-aligned edges or centre lines are from the popover's. */
  const misalignment = ({ x, y, width, height }: DOMRect) =>
    Math.min(...[0, 0.5, 1].map((at) => Math.abs(x + at * width - box.x - at * box.width))) +
    Math.min(...[0, 0.5, 1].map((at) => Math.abs(y + at * height - box.y - at * box.height)));
  const nearest = (elements: Element[], minGap: number, maxGap: number) =>
    elements
      .slice(0, MAX_CANDIDATES)
      .map((element) => ({ element, rect: element.getBoundingClientRect() }))
      .map((one) => ({ ...one, gap: gapTo(one.rect) }))
      .filter(({ rect, gap }) => rect.width > 0 && gap >= minGap && gap <= maxGap)
      .filter(({ element }) => !popover.contains(element))
      .sort((a, b) => Math.abs(a.gap) - Math.abs(b.gap) || misalignment(a.rect) - misalignment(b.rect))[0]
      ?.element;

  const invokers = [...root.querySelectorAll<Invoker>(INVOKERS)].filter((one) =>
    [one.popoverTargetElement, one.commandForElement, one.interestForElement].includes(popover),
  );
  const controls = [...root.querySelectorAll(CONTROLS)];
  return (
    nearest(invokers, Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY) ??
    nearest(controls, 0, 0) ??
    nearest([...root.querySelectorAll("*")], 0, 0) ??
    nearest(controls, -MAX_ANCHOR_GAP_PX, MAX_ANCHOR_GAP_PX) ??
    null
  );
}

function marginBox(element: Element): DOMRect {
  const { x, y, width, height } = element.getBoundingClientRect();
  const { marginTop, marginRight, marginBottom, marginLeft } = getComputedStyle(element);
  const [top = 0, right = 0, bottom = 0, left = 0] = [marginTop, marginRight, marginBottom, marginLeft].map(
    (margin) => Number.parseFloat(margin) || 0,
  );
  return new DOMRect(x - left, y - top, width + left + right, height + top + bottom);
}
