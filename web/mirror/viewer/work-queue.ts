// A queue that runs incoming work in order and in time slices, so that no stream can freeze the page.

/** A slice's length. It grows to match what drawing the last slice cost, and then the page gets a turn. */
const [MIN_SLICE_MS, MAX_SLICE_MS] = [50, 300];
/** With more than this waiting, the queue is dropped and an error is reported. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;

/** A job runs in steps: each `yield` is a point at which it may be paused. */
type Job = () => Iterator<unknown>;

export class WorkQueue {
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
    this.#channel.port1.onmessage = () => this.#runSlice();
    signal.addEventListener("abort", () => this.#channel.port1.close());
  }

  push(job: Job, bytes: number): void {
    this.#bytes += bytes;
    this.#jobs.push({ job, bytes });
    if (this.#bytes > MAX_BACKLOG_BYTES)
      this.#fail(new Error("the stream arrives faster than it can be drawn"));
    else this.#schedule();
  }

  /** Drops all waiting jobs, as when a keyframe makes them obsolete. */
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

  #runSlice(): void {
    this.#scheduled = false;
    const now = performance.now();
    const deadline = now + Math.min(MAX_SLICE_MS, Math.max(MIN_SLICE_MS, now - (this.#pausedAt ?? now)));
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
