// Sends a sample of the elements on screen when the page has settled, for viewers to check their layout against.
import { localName } from "../dom";
import { pointIn } from "../geometry";
import {
  animatedElements,
  drawnParent,
  elementOver,
  isInside,
  isShown,
  measureElement,
  pointOn,
  runningAnimations,
} from "../layout-sample";
import { type LayoutSample, MAX_LAYOUT_SAMPLES } from "../protocol/layout-check";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { hasSecretSize } from "./drawn-secrets";
import { isFileDocument } from "./file-documents";
import type { ScrollTracker } from "./scrolling";
import type { Tree } from "./tree";
import { type VisibleElement, visibleElements } from "./visible-nodes";

/** A page has settled once nothing has changed for this long. */
const SETTLE_MS = 300;
/** Checks come this far apart on average, and this often on a page that never settles. */
const CHECK_INTERVAL_MS = 3000;
/** After a quiet time, this many checks may follow each other sooner. */
const MAX_BURST = 3;
const [COLUMNS, ROWS] = [5, 5];
/** A smaller element is not sampled. */
const MIN_SIZE_PX = 8;
/** Hit tests are slow on a large page, so no more are made after this long. */
const MAX_HIT_TEST_MS = 4;

const area = ({ box }: VisibleElement): number => box.width * box.height;

/** Chooses the largest innermost element in each cell of a grid, and then the largest of the rest. */
function spreadOver(view: Window, elements: VisibleElement[]): Element[] {
  const bySize = elements.toSorted((a, b) => area(b) - area(a));
  const cells = new Map<string, Element>();
  for (const { node, box } of bySize.filter(({ isLeaf }) => isLeaf)) {
    const [x, y] = pointIn(view.document, node.ownerDocument, [
      box.x + box.width / 2,
      box.y + box.height / 2,
    ]);
    const cell = [(x / view.innerWidth) * COLUMNS, (y / view.innerHeight) * ROWS].map(Math.floor).join();
    if (!cells.has(cell) && cells.size < COLUMNS * ROWS) cells.set(cell, node);
  }
  return [...new Set([...cells.values(), ...bySize.map(({ node }) => node)])].slice(0, MAX_LAYOUT_SAMPLES);
}

export function trackLayoutSamples(context: Context, tree: Tree, scrolling: ScrollTracker): Feature {
  const view = context.window;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isReady = false;
  let isDue = false;
  /** The counts of changes when the last flush ended, and at the last check. */
  let [seenCount, checkedCount] = [0, -1];
  let [changedAt, uncheckedSince] = [0, 0];
  /** Each check moves this time on by one interval. The next one waits until it is near enough. */
  let busyUntil = 0;
  let sampled: Element[] = [];
  let sampledBoxes = "";

  const changeCount = () => context.changeCount + scrolling.sentCount();
  const boxesNow = () =>
    sampled
      .map((element) => isShown(element) && Object.values(element.getBoundingClientRect().toJSON()))
      .join();

  function schedule(): void {
    const now = performance.now();
    const settledAt = Math.min(changedAt + SETTLE_MS, uncheckedSince + CHECK_INTERVAL_MS);
    const wait = Math.max(settledAt, busyUntil - (MAX_BURST - 1) * CHECK_INTERVAL_MS) - now;
    if (wait > 0) timer = setTimeout(schedule, wait);
    else context.afterLayout(markDue);
  }
  function markDue(): void {
    timer = undefined;
    isDue = true;
  }
  context.signal.addEventListener("abort", () => clearTimeout(timer));

  function onChange(): void {
    changedAt = performance.now();
    if (timer !== undefined || isDue) return;
    uncheckedSince = changedAt;
    schedule();
  }

  function isAnimated(element: Element, animated: Set<Element>): boolean {
    for (let at: Element | null = element; at && animated.size > 0; at = drawnParent(at))
      if (animated.has(at)) return true;
    return false;
  }

  /** Whether `content-visibility` has yet to lay out an element's content, as in a hidden tab. */
  const isSkipped = (element: Element) =>
    isShown(element) && !Element.prototype.checkVisibility.call(element, { contentVisibilityAuto: true });

  function takeSamples(visible: VisibleElement[], animated: Set<Element>): LayoutSample[] {
    sampled = [];
    // What stands beside or around a secret would tell its length too.
    if (visible.some(({ node }) => hasSecretSize(node) || isSkipped(node))) return [];
    const candidates = visible.filter(
      ({ node, box }) =>
        Math.min(box.width, box.height) >= MIN_SIZE_PX &&
        context.idOf(node) &&
        !/^(object|embed)$/.test(localName(node)) &&
        !isFileDocument(node.ownerDocument) &&
        isShown(node) &&
        !isAnimated(node, animated),
    );
    sampled = spreadOver(view, candidates);
    const samples = sampled.map((element): LayoutSample | undefined => {
      const measured = measureElement(element, animated, context.host.ignoredElement);
      return measured && { id: context.idOf(element), ...measured };
    });
    let deadline = Number.POSITIVE_INFINITY;
    for (const [i, element] of sampled.entries()) {
      const [sample, point] = [samples[i], performance.now() < deadline && pointOn(element)];
      const over = point && elementOver(element, point);
      // The first one is not timed, as it also does work that the next frame would have done.
      deadline = Math.min(deadline, performance.now() + MAX_HIT_TEST_MS);
      if (sample && over && isInside(over, element)) sample.isOnTop = true;
    }
    return samples.filter((sample) => sample !== undefined);
  }

  function check(): void {
    const now = performance.now();
    const animations = runningAnimations(tree.roots);
    const endsSoon = ({ effect }: Animation) => {
      const { endTime, localTime } = effect?.getComputedTiming() ?? {};
      return Number(endTime) - Number(localTime) < CHECK_INTERVAL_MS;
    };
    const isMoving = now < uncheckedSince + CHECK_INTERVAL_MS && animations.some(endsSoon);
    if (isMoving || context.fetchingSheets > 0) {
      timer = setTimeout(schedule, SETTLE_MS);
      return;
    }
    const visible = visibleElements(tree, view.document, (element) => context.idOf(element) !== 0);
    scrolling.catchUp(visible.map(({ node }) => node));
    context.emit([Op.LayoutCheck, takeSamples(visible, animatedElements(animations))]);
    sampledBoxes = boxesNow();
    checkedCount = seenCount = changeCount();
    busyUntil = Math.max(now, busyUntil) + CHECK_INTERVAL_MS;
  }

  return {
    ready() {
      isReady = true;
      onChange();
    },
    flush() {
      if (!isReady) return;
      if (isDue && tree.isCaughtUp) {
        isDue = false;
        check();
      } else if (seenCount !== changeCount()) {
        seenCount = changeCount();
        onChange();
      }
    },
    poll() {
      // What the recorder does not see causes no op, but may move or hide what was sampled.
      const isIdle = isReady && timer === undefined && !isDue && checkedCount === changeCount();
      if (isIdle && boxesNow() !== sampledBoxes) onChange();
    },
  };
}
