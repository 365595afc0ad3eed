// Measures the bytes in flight to one receiver, and how many may be without building a queue on the way.
//
// Sockets, proxies and the relay buffer megabytes, so a socket's own `bufferedAmount` says little. The sender
// puts marks in its stream, and the receiver acknowledges each as it arrives.

/** The window at the start and after a pause: a quarter of a second at 1 Mbit/s. */
export const MIN_WINDOW_BYTES = 32 * 1024;
export const MAX_WINDOW_BYTES = 2 * 1024 * 1024;
/** How long bytes may wait in queues, beyond the link's own round trip. */
const TARGET_DELAY_MS = 150;
/** After this long with nothing to acknowledge, the window starts over, as the link may have changed. */
const IDLE_MS = 2000;
const MARKS_PER_WINDOW = 4;
/** A trickle is marked after this much, which measures the round trip with no queue in it. */
const MIN_MARKED_BYTES = 1024;
const MAX_OPEN_MARKS = 512;

interface Mark {
  /** The bytes sent before it, which is also its name on the wire. */
  position: number;
  inFlight: number;
  sentAt: number;
}

export class FlowWindow {
  /** How many bytes may be in flight. */
  size = MIN_WINDOW_BYTES;
  #sent = 0;
  #acknowledged = 0;
  #acknowledgedAt = Number.NEGATIVE_INFINITY;
  #marks: Mark[] = [];
  #minRoundTripMs = Number.POSITIVE_INFINITY;

  constructor(private readonly sendMark: (position: number) => void) {}

  get inFlight(): number {
    return this.#sent - this.#acknowledged;
  }

  /** Counts bytes that have just been sent. */
  add(bytes: number, now: number): void {
    if (this.#isIdle(now)) this.size = MIN_WINDOW_BYTES;
    this.#sent += bytes;
    this.#markIfDue(now);
  }

  /** Takes the receiver's word that all before a mark has arrived, and resizes the window by how long that took. */
  acknowledge(position: number, now: number): void {
    const index = this.#marks.findIndex((mark) => mark.position === position);
    const mark = this.#marks.splice(0, index + 1).at(-1);
    if (!mark) return;
    [this.#acknowledged, this.#acknowledgedAt] = [position, now];
    const roundTripMs = Math.max(1, now - mark.sentAt);
    this.#minRoundTripMs = Math.min(this.#minRoundTripMs, roundTripMs);
    const headroom = (this.#minRoundTripMs + TARGET_DELAY_MS) / roundTripMs;
    const fitting = mark.inFlight * Math.min(2, headroom);
    // A quick answer to little traffic does not show that the window is too large.
    const size = headroom < 1 ? fitting : Math.max(this.size, fitting);
    this.size = Math.min(MAX_WINDOW_BYTES, Math.max(MIN_WINDOW_BYTES, size));
    this.#markIfDue(now);
  }

  #isIdle(now: number): boolean {
    return this.#marks.length === 0 && now - this.#acknowledgedAt > IDLE_MS;
  }

  #markIfDue(now: number): void {
    const unmarked = this.#sent - (this.#marks.at(-1)?.position ?? this.#acknowledged);
    const due = this.#isIdle(now) ? MIN_MARKED_BYTES : this.size / MARKS_PER_WINDOW;
    if (unmarked < due || this.#marks.length >= MAX_OPEN_MARKS) return;
    this.#marks.push({ position: this.#sent, inFlight: this.inFlight, sentAt: now });
    this.sendMark(this.#sent);
  }
}
