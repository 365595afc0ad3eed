// Films a viewer's screen, and finds when it came to show a change of the tab. It looks only at pixels, so it
// treats a mirror and a screencast alike.
import type { Page } from "@playwright/test";
import { PNG } from "pngjs";

/** A pixel has changed if its channels differ by this much in sum. */
const MIN_DIFFERENCE = 48;
/** A change is shown once this share of its pixels is nearer to the new colour than to the old. */
const SHOWN_SHARE = 0.9;
/** A smaller change could be just the caret. */
const MIN_CHANGED_PIXELS = 100;

interface Frame {
  /** When it was drawn, in epoch milliseconds. */
  at: number;
  data: string;
  png?: PNG;
}

const decode = (base64: string): PNG => PNG.sync.read(Buffer.from(base64, "base64"));

const distance = ({ data: a }: PNG, i: number, { data: b }: PNG, j: number): number =>
  Math.abs(a[i] - b[j]) + Math.abs(a[i + 1] - b[j + 1]) + Math.abs(a[i + 2] - b[j + 2]);

/** The pixels of the tab that differ between two screenshots, given as PNGs in Base64. */
export class Change {
  readonly #before: PNG;
  readonly #after: PNG;
  readonly #pixels: number[] = [];

  constructor(before: string, after: string) {
    [this.#before, this.#after] = [decode(before), decode(after)];
    for (let i = 0; i < this.#after.data.length; i += 4)
      if (distance(this.#before, i, this.#after, i) >= MIN_DIFFERENCE) this.#pixels.push(i / 4);
    if (this.#pixels.length < MIN_CHANGED_PIXELS)
      throw new Error(`Only ${this.#pixels.length} pixels of the tab changed`);
  }

  /** The share of the change that `screen` shows, with the tab's corner at `origin`. */
  shareIn(screen: PNG, origin: { x: number; y: number }): number {
    const { width } = this.#after;
    const shown = this.#pixels.filter((pixel) => {
      const at = ((origin.y + Math.floor(pixel / width)) * screen.width + origin.x + (pixel % width)) * 4;
      return distance(screen, at, this.#after, pixel * 4) < distance(screen, at, this.#before, pixel * 4);
    });
    return shown.length / this.#pixels.length;
  }
}

export class ViewerScreen {
  #frames: Frame[] = [];

  /** `origin` is where the viewer draws the tab's top left corner, at its real size. */
  constructor(
    private readonly viewer: Page,
    private readonly origin: { x: number; y: number },
  ) {}

  async start(): Promise<this> {
    const session = await this.viewer.context().newCDPSession(this.viewer);
    session.on("Page.screencastFrame", ({ data, metadata, sessionId }) => {
      this.#frames.push({ at: metadata.timestamp * 1000, data });
      // The page may have closed since.
      session.send("Page.screencastFrameAck", { sessionId }).catch(() => undefined);
    });
    await session.send("Page.startScreencast", { format: "png", sendLastFrame: true });
    return this;
  }

  /** Returns the time from which the screen has shown `change` without a break. Throws if it does not yet. */
  shownSince(change: Change): number {
    const shareIn = (frame: Frame) => {
      frame.png ??= decode(frame.data);
      return change.shareIn(frame.png, this.origin);
    };
    const frames = this.#frames.toSorted((a, b) => a.at - b.at);
    const first = frames[frames.findLastIndex((frame) => shareIn(frame) < SHOWN_SHARE) + 1];
    if (!first)
      throw new Error(`The viewer shows ${Math.round(100 * shareIn(frames.at(-1)))}% of the change`);
    this.#frames = frames.slice(-1);
    return first.at;
  }
}
