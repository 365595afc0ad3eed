// Decides when the source may send, from one window for its own uplink and one for each viewer's link.
// Files fill a window and no more, so the page's changes, which may fill it twice, go ahead of them.
import type { FrameSender } from "../link";
import { Kind } from "../protocol/frame";
import { FlowWindow, MAX_WINDOW_BYTES } from "./flow-window";

/** How many windows of bytes may be in flight before the page's changes are held back. */
const WINDOWS_FOR_CHANGES = 2;
/** A viewer that is silent for this long, such as a locked phone, no longer holds changes back. */
const MAX_VIEWER_SILENCE_MS = 5000;
const CHUNKS_PER_WINDOW = 4;
const MAX_CHUNK_BYTES = 128 * 1024;

/** Tells a recorder to keep its changes and merge them, or to send them again. */
export type Hold = (isHeld: boolean) => void;

export class FlowControl {
  #uplink: FlowWindow;
  /** Each watcher's link. A stock or released viewer acknowledges nothing, and so has no window. */
  #viewers = new Map<number, { window: FlowWindow; heardAt: number } | undefined>();
  readonly #holds = new Set<Hold>();
  #silenceTimer: ReturnType<typeof setTimeout> | undefined;

  /** `onRoom` is called when more may have become possible to send. */
  constructor(
    private readonly link: FrameSender,
    private readonly onRoom: () => void,
  ) {
    this.#uplink = this.#newUplink();
  }

  /** The bytes that the relay has not yet confirmed. */
  get uplinkBytes(): number {
    return this.#uplink.inFlight;
  }

  /** Starts over, for a new socket. */
  reset(): void {
    this.#uplink = this.#newUplink();
    this.setViewers([]);
  }

  setViewers(peers: number[]): void {
    this.#viewers = new Map(peers.map((peer) => [peer, this.#viewers.get(peer)]));
    this.#update();
  }

  /** Notes a message from a viewer that acknowledges marks, with the mark that it names, if any. */
  heardFrom(peer: number, mark?: number): void {
    if (!this.#viewers.has(peer)) return;
    const sendMark = (position: number) => this.link.send(Kind.Reply, { type: "mark", position }, peer);
    const window = this.#viewers.get(peer)?.window ?? new FlowWindow(sendMark);
    this.#viewers.set(peer, { window, heardAt: performance.now() });
    if (mark !== undefined) window.acknowledge(mark, performance.now());
    this.#update();
  }

  /** Whether a viewer acknowledges marks. Such a viewer also reads interleaved, scaled and aborted files. */
  acknowledges(peer: number): boolean {
    return this.#viewers.get(peer) !== undefined;
  }

  /** Counts bytes that were written to the socket. */
  countUplink(bytes: number): void {
    this.#uplink.add(bytes, performance.now());
  }

  /** Counts bytes that were sent to one viewer, or to all for peer 0. */
  countViewer(peer: number, bytes: number): void {
    for (const viewer of peer ? [this.#viewers.get(peer)] : this.#viewers.values())
      viewer?.window.add(bytes, performance.now());
  }

  /** How many bytes of a file may go to a viewer now, which is 0 while a window on the way is full. */
  chunkBytes(peer: number): number {
    const windows = [this.#uplink, this.#viewers.get(peer)?.window ?? []].flat();
    if (windows.some(({ inFlight, size }) => inFlight >= size)) return 0;
    const smallest = Math.min(MAX_WINDOW_BYTES, ...windows.map(({ size }) => size));
    return Math.min(MAX_CHUNK_BYTES, Math.ceil(smallest / CHUNKS_PER_WINDOW));
  }

  /** Holds a recorder for as long as the uplink, or even the fastest viewer's link, is full. */
  holdIfCongested(hold: Hold): void {
    if (this.#holds.has(hold) || !this.#isCongested()) return;
    this.#holds.add(hold);
    hold(true);
    this.#update();
  }

  #isCongested(): boolean {
    const isFull = ({ inFlight, size }: FlowWindow) => inFlight >= size * WINDOWS_FOR_CHANGES;
    const heardSince = performance.now() - MAX_VIEWER_SILENCE_MS;
    const present = [...this.#viewers.values()].filter((viewer) => !viewer || viewer.heardAt > heardSince);
    return isFull(this.#uplink) || (present.length > 0 && present.every((one) => one && isFull(one.window)));
  }

  #newUplink(): FlowWindow {
    const window: FlowWindow = new FlowWindow((position) =>
      this.link.ping(() => {
        window.acknowledge(position, performance.now());
        this.#update();
      }),
    );
    return window;
  }

  #update(): void {
    clearTimeout(this.#silenceTimer);
    const released = this.#isCongested() ? [] : [...this.#holds];
    for (const hold of released) if (this.#holds.delete(hold)) hold(false);
    if (this.#holds.size > 0) this.#silenceTimer = setTimeout(() => this.#update(), MAX_VIEWER_SILENCE_MS);
    this.onRoom();
  }
}
