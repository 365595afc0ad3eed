// Keeps a mirror's documents and elements scrolled to the content that the source shows.
import { attempt } from "../../util/attempt";
import { isDocument, isElement } from "../dom";
import { type OpArguments, SCROLL_END, type ScrollAnchor } from "../protocol/ops";
import {
  AXES,
  type Axis,
  anchorPosition,
  type Scroller,
  scrollPosition,
  scrollRange,
} from "../scroll-position";
import type { Replica } from "./replica";

/** Positions are set again at these intervals after a change, as fonts and images shift the layout late. */
const RESTORE_AGAIN_MS = [200, 800];
/** Scrolling reveals content that `content-visibility` skipped, which moves the anchor. This many frames follow it. */
const MAX_FOLLOWING_FRAMES = 10;

interface Target {
  replica: Replica;
  /** The source's position. */
  position: [x: number, y: number];
  anchors: (ScrollAnchor | undefined)[];
  /** How much further the same content lies in the mirror. */
  shifts: number[];
  /** The stream's count of changes when the anchors came. After a later change they may be out of date. */
  changeCount: number;
  isMeasured: boolean;
}

/** Returns how much further an anchor lies than at the source, or NaN if that cannot be told. */
function measureShift(scroller: Scroller, axis: Axis, index: number, target: Target): number {
  const [scroll, anchor] = [target.position[index] as number, target.anchors[index]];
  if (!anchor || !scroll) return 0;
  if (anchor === SCROLL_END) return Math.sign(scroll) * (scrollRange(scroller, axis) + 1) - scroll;
  const [id, fraction, position] = anchor;
  const node = target.replica.nodeOf(id);
  const shift = node ? anchorPosition(scroller, axis, scroll < 0, node, fraction) - position : Number.NaN;
  // The DOM gives positions in whole pixels, so one pixel may be only rounding.
  return Math.abs(shift) <= 1.1 ? 0 : shift;
}

export class Scrolling {
  readonly #targets = new Map<Scroller, Target>();
  readonly #changeCounts = new WeakMap<Replica, number>();
  #frameRequest: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `onRestored` is called each time that the positions have been set. */
  constructor(private readonly onRestored: () => void) {}

  set(replica: Replica, ...[id, x, y, ...anchors]: OpArguments["Scroll"]): void {
    const scroller = replica.nodeOf(id) as Scroller | undefined;
    if (!scroller) throw new Error(`no node ${id}`);
    const shifts = this.#targets.get(scroller)?.shifts ?? [0, 0];
    const changeCount = this.#changeCounts.get(replica) ?? 0;
    const position: Target["position"] = [Number(x) || 0, Number(y) || 0];
    this.#targets.set(scroller, { replica, position, anchors, shifts, changeCount, isMeasured: false });
  }

  /** Notes a change to a stream's content. Its shifts then stay as they are, until the source renews its anchors. */
  contentChanged(replica: Replica): void {
    this.#changeCounts.set(replica, (this.#changeCounts.get(replica) ?? 0) + 1);
  }

  clear(): void {
    this.#targets.clear();
  }

  stop(): void {
    if (this.#frameRequest !== undefined) cancelAnimationFrame(this.#frameRequest);
    clearTimeout(this.#timer);
  }

  /** Sets all positions before the next frame, and again later: one may be out of reach until more has come. */
  restoreSoon(framesLeft: number = MAX_FOLLOWING_FRAMES): void {
    this.#frameRequest ??= requestAnimationFrame(() => {
      this.#frameRequest = undefined;
      if (this.restore() && framesLeft > 0) this.restoreSoon(framesLeft - 1);
      this.#restoreAfter(RESTORE_AGAIN_MS);
    });
  }

  /** Sets all positions now. Returns whether any of them changed. */
  restore(): boolean {
    let hasMoved = false;
    for (const [scroller, target] of this.#targets) {
      const view = isDocument(scroller)
        ? scroller.defaultView
        : isElement(scroller) && scroller.isConnected && scroller;
      if (view) {
        const before = scrollPosition(scroller).join();
        const [left, top] = this.#positionOf(scroller, target);
        attempt(() => view.scrollTo({ left, top, behavior: "instant" }));
        hasMoved ||= scrollPosition(scroller).join() !== before;
      }
      if (!view || !target.position.some(Boolean)) this.#targets.delete(scroller);
    }
    this.onRestored();
    return hasMoved;
  }

  #positionOf(scroller: Scroller, target: Target): number[] {
    if (!target.isMeasured || target.changeCount === (this.#changeCounts.get(target.replica) ?? 0)) {
      target.isMeasured = true;
      target.shifts = AXES.map((axis, i) => {
        const shift = attempt(() => measureShift(scroller, axis, i, target));
        return (Number.isFinite(shift) ? shift : target.shifts[i]) ?? 0;
      });
    }
    return target.position.map((scroll, i) => scroll + (target.shifts[i] ?? 0));
  }

  #restoreAfter([wait, ...later]: number[]): void {
    clearTimeout(this.#timer);
    if (wait === undefined) return;
    this.#timer = setTimeout(() => {
      this.restore();
      this.#restoreAfter(later);
    }, wait);
  }
}
