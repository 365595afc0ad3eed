// Runs the source's layout checks against a mirror: it decides when to compare, and when a mismatch is certain.
import { attempt } from "../../util/attempt";
import { animatedElements, isShown, runningAnimations } from "../layout-sample";
import { type LayoutSample, MAX_LAYOUT_SAMPLES } from "../protocol/layout-check";
import { compareLayout, type LayoutComparison } from "./compare-layout";
import { measureMirror } from "./measure-mirror";
import type { Replica } from "./replica";

/** A check that does not match is repeated at this interval, while its stream does not change. */
const RETRY_MS = 400;
/** A mismatch is certain after this many comparisons in a row, of one check or of several. */
const MISMATCHES_NEEDED = 4;
/** Comparing between two ops forces a layout, so it is done at most this often for a stream. */
const MIN_FORCED_INTERVAL_MS = 1000;
/** Another site's frame is checked only if it is on screen, and at least this wide and high. */
const MIN_FRAME_PX = 100;

/** The frame's `data-layout`. `skipped` means that the last check had nothing to compare. */
type LayoutStatus = "unchecked" | "skipped" | "match" | "mismatch";

interface CheckerHost {
  /** Sets the mirror's scroll positions at once. */
  restoreScrolling(): void;
  onResult(isMatch: boolean): void;
}

interface StreamChecks {
  /** The samples that describe the mirror as it is now, until they have a verdict. */
  samples?: LayoutSample[];
  mismatches: number;
  comparedAt: number;
}

/** Whether a frame is large enough, and in sight through all the frames around it up to the mirror's own. */
function isInSight(frame: Element): boolean {
  const view = frame.ownerDocument.defaultView;
  if (view === window) return frame.clientWidth > 0;
  const { left, top, right, bottom } = frame.getBoundingClientRect();
  if (!view?.frameElement || !isShown(frame)) return false;
  const width = Math.min(right, view.innerWidth) - Math.max(left, 0);
  const height = Math.min(bottom, view.innerHeight) - Math.max(top, 0);
  return Math.min(width, height) >= MIN_FRAME_PX && isInSight(view.frameElement);
}

/** Compares a stream's samples. Returns undefined if there is nothing to compare. */
function compareSamples(replica: Replica, samples: LayoutSample[]): LayoutComparison | undefined {
  const animations = runningAnimations(replica.roots);
  const pairs = measureMirror(samples, (id) => replica.nodeOf(id), animatedElements(animations));
  const { clientWidth, clientHeight } = replica.frame;
  return pairs.length > 0
    ? compareLayout(pairs, [clientWidth, clientHeight], animations.length > 0)
    : undefined;
}

export class LayoutChecker {
  readonly #streams = new Map<Replica, StreamChecks>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #status: LayoutStatus | undefined;

  /** `frame` is the iframe of the top stream. */
  constructor(
    private readonly frame: HTMLIFrameElement,
    private readonly host: CheckerHost,
  ) {}

  receive(replica: Replica, samples: LayoutSample[]): void {
    const checks = this.#streams.get(replica) ?? { mismatches: 0, comparedAt: -MIN_FORCED_INTERVAL_MS };
    this.#streams.set(replica, { ...checks, samples: samples.slice(0, MAX_LAYOUT_SAMPLES) });
    if (this.#timer === undefined) this.#compareAfter(0);
  }

  /** Call it before an op that may change a stream's layout: the last moment at which its samples hold. */
  beforeChange(replica: Replica): void {
    const checks = this.#streams.get(replica);
    if (checks?.samples) {
      if (performance.now() - checks.comparedAt >= MIN_FORCED_INTERVAL_MS) this.#compare(replica, checks);
      checks.samples = undefined;
    }
    if (replica.frame === this.frame) this.#setStatus("unchecked");
  }

  /** Forgets a stream that has ended. */
  drop(replica: Replica): void {
    this.#streams.delete(replica);
  }

  clear(): void {
    this.#streams.clear();
    this.#setStatus("unchecked");
  }

  #setStatus(status: LayoutStatus): void {
    if (status !== this.#status) this.frame.dataset.layout = status;
    this.#status = status;
  }

  #compareAfter(wait: number): void {
    this.#timer = setTimeout(() => {
      for (const [replica, checks] of this.#streams) if (checks.samples) this.#compare(replica, checks);
      this.#timer = undefined;
      if ([...this.#streams.values()].some(({ samples }) => samples)) this.#compareAfter(RETRY_MS);
    }, wait);
  }

  #compare(replica: Replica, checks: StreamChecks): void {
    // A hidden page does not lay out skipped content, and a mirror that is not displayed has no layout.
    if (document.hidden || !isInSight(replica.frame)) return;
    const isTop = replica.frame === this.frame;
    checks.comparedAt = performance.now();
    this.host.restoreScrolling();
    const result = attempt(() => compareSamples(replica, checks.samples ?? []));
    if (!result) {
      checks.samples = undefined;
      if (isTop) this.#setStatus("skipped");
      return;
    }
    if (result.isMatch) checks.mismatches = 0;
    else if (replica.isLoading || ++checks.mismatches < MISMATCHES_NEEDED) return;
    else console.warn("FSB's mirror differs from the page:", result.differences.join(", "));
    checks.samples = undefined;
    const isMatch = [...this.#streams].every(
      ([{ frame }, { mismatches }]) => mismatches < MISMATCHES_NEEDED || !isInSight(frame),
    );
    if (isTop || !isMatch) this.#setStatus(isMatch ? "match" : "mismatch");
    this.host.onResult(isMatch);
  }
}
