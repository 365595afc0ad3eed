// Work that has come off the socket, done in order and in slices, so that no stream can freeze the page.

/** After this long the page gets a turn. A slice grows to match what drawing the last one cost. */
const SLICE_MS = { least: 50, most: 300 };
/** A viewer this far behind gives up on the backlog. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;

/** A job runs in steps: each `yield` is a point at which it may be paused. */
export type Job = () => Iterator<unknown>;

export class Inbox {
  readonly #channel = new MessageChannel();
  readonly #onError: (error: unknown) => void;
  #jobs: { job: Job; bytes: number }[] = [];
  #next = 0;
  #running: Iterator<unknown> | undefined;
  #bytes = 0;
  #scheduled = false;
  #pausedAt: number | undefined;

  constructor(onError: (error: unknown) => void, signal: AbortSignal) {
    this.#onError = onError;
    this.#channel.port1.onmessage = () => this.#work();
    signal.addEventListener("abort", () => this.#channel.port1.close());
  }

  push(job: Job, bytes: number): void {
    this.#bytes += bytes;
    this.#jobs.push({ job, bytes });
    if (this.#bytes > MAX_BACKLOG_BYTES)
      this.#fail(new Error("the stream arrives faster than it can be drawn"));
    else this.#schedule();
  }

  /** Drops what is waiting: a keyframe makes it moot. */
  clear(): void {
    this.#jobs = [];
    this.#next = this.#bytes = 0;
    this.#running = undefined;
  }

  #fail(error: unknown): void {
    this.clear();
    this.#onError(error);
  }

  #schedule(): void {
    if (!this.#scheduled) this.#channel.port2.postMessage(0);
    this.#scheduled = true;
  }

  #work(): void {
    this.#scheduled = false;
    const now = performance.now();
    const deadline = now + Math.min(SLICE_MS.most, Math.max(SLICE_MS.least, now - (this.#pausedAt ?? now)));
    this.#pausedAt = undefined;
    try {
      while (performance.now() < deadline) {
        if (!this.#running) {
          const entry = this.#jobs[this.#next++];
          if (!entry) {
            this.clear();
            return;
          }
          this.#bytes -= entry.bytes;
          this.#running = entry.job();
        }
        if (this.#running.next().done) this.#running = undefined;
      }
      this.#jobs = this.#jobs.slice(this.#next);
      this.#next = 0;
      this.#pausedAt = performance.now();
      this.#schedule();
    } catch (error) {
      this.#fail(error);
    }
  }
}
