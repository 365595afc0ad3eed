// Decides whether a viewer can trust its DOM, and when to ask for the page again. It does no I/O and has no clock.
import type { Unmirrored } from "../../mirror/protocol/ops";

/** A mismatch within this time of a resync is not answered by another, since every viewer pays for one. */
const MIN_RESYNC_INTERVAL_MS = 60_000;

/** Why the DOM does not show what the tab does. */
export type PictureCause = Unmirrored | "layout";

export class ModePolicy {
  #layout: "unknown" | "resyncing" | "resynced" | "mismatch" = "unknown";
  #resyncedAt = Number.NEGATIVE_INFINITY;
  #load: number | undefined;

  get isMismatched(): boolean {
    return this.#layout === "mismatch";
  }

  /** Whether the DOM on screen is wrong, and a new one has been asked for. */
  get isResyncing(): boolean {
    return this.#layout === "resyncing";
  }

  /** Takes the result of a layout check. Returns whether to ask for the page again. */
  layoutChecked(isMatch: boolean, now: number): boolean {
    if (this.isResyncing) return false;
    if (isMatch) this.#layout = "unknown";
    else if (this.#layout !== "unknown" || now - this.#resyncedAt < MIN_RESYNC_INTERVAL_MS)
      this.#layout = "mismatch";
    else [this.#layout, this.#resyncedAt] = ["resyncing", now];
    return this.isResyncing;
  }

  /** Notes that a whole page has arrived. `load` tells its document from others, if the source says. */
  pageArrived(load: number | undefined): void {
    if (load !== this.#load) [this.#layout, this.#resyncedAt] = ["unknown", Number.NEGATIVE_INFINITY];
    else if (this.isResyncing) this.#layout = "resynced";
    this.#load = load;
  }
}
