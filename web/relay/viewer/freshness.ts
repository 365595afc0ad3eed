// Works out how old a mirror is, and when to skip what is queued for it. It does no I/O and has no clock.
//
// The viewer sends a probe each second. Its answer travels behind every change that was sent before it, so
// once the answer is here, the mirror is at least as new as the probe. The two clocks need not agree.

export const PROBE_INTERVAL_MS = 1000;
/** A mirror that is older than this is not live. */
export const MAX_LIVE_AGE_MS = 3000;
/** When changes take longer than this to arrive, the viewer drops them and starts from a new keyframe. */
const MAX_TRANSIT_MS = 10_000;
/** The wait between skips doubles from the first to the last, since every viewer pays for a keyframe. */
const [FIRST_SKIP_WAIT_MS, LAST_SKIP_WAIT_MS] = [20_000, 160_000];

export class Freshness {
  /** Whether the source answers probes. Until it does, the relay's answers stand in for its own. */
  isSourceAnswering = false;
  /** The time up to which the mirror is known to hold every change. */
  #completeAt: number | undefined;
  /** When the last answered probe was sent, or when the page was last whole if that is later. */
  #arrivedUpTo = 0;
  #skip = { at: Number.NEGATIVE_INFINITY, waitMs: 0 };

  /** Forgets what was known, for a new socket or a new source. */
  reset(): void {
    this.isSourceAnswering = false;
    this.#completeAt = undefined;
  }

  /** Takes the source's answer to a probe. `backlogMs` is the age of the oldest change that it has not sent. */
  sourceAnswered(sentAt: number, backlogMs: number): void {
    this.isSourceAnswering = true;
    this.#completeAt = sentAt - Math.max(0, backlogMs);
    this.pageArrived(sentAt);
  }

  relayAnswered(sentAt: number): void {
    if (this.isSourceAnswering) return;
    this.#completeAt = sentAt;
    this.pageArrived(sentAt);
  }

  /** Notes that all that was sent before `at` is here. The time that a keyframe took is no reason to skip. */
  pageArrived(at: number): void {
    this.#arrivedUpTo = Math.max(this.#arrivedUpTo, at);
  }

  /** The mirror's age at most, or undefined until a probe has been answered. */
  ageMs(now: number): number | undefined {
    return this.#completeAt === undefined ? undefined : now - this.#completeAt;
  }

  /** Whether to skip the changes that are queued behind the one that has just arrived. */
  shouldSkip(now: number): boolean {
    const { at, waitMs } = this.#skip;
    if (now - this.#arrivedUpTo < MAX_TRANSIT_MS || now - at < waitMs) return false;
    const isRepeat = now - at < 2 * LAST_SKIP_WAIT_MS;
    this.#skip = { at: now, waitMs: isRepeat ? Math.min(waitMs * 2, LAST_SKIP_WAIT_MS) : FIRST_SKIP_WAIT_MS };
    return true;
  }
}
