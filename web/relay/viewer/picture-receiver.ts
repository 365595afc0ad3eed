// Fetches pictures of the tab and draws them on a canvas. It asks for the next only once it has the last, so
// pictures come as fast as the link carries them and never queue.
import {
  decodePicture,
  MAX_PICTURE_SIDE_PX,
  type PictureFailure,
  type PictureRequest,
} from "../protocol/picture";
import { MAX_LIVE_AGE_MS } from "./freshness";

/** A request is repeated after this long, in case it or its answer was lost. */
const RETRY_MS = 5000;
/** After two pictures in a row that took longer than this to arrive, smaller ones are asked for. */
const SLOW_MS = 900;
const MIN_DETAIL = 0.3;
/** A page counts as still while less than this part of it changes, as with a caret or a spinner. */
const STILL_FRACTION = 0.05;
/** The largest file that is decoded. A source's are far smaller. */
const MAX_IMAGE_BYTES = 16 * 1024 * 1024;

interface ReceiverHost {
  request(request: PictureRequest): void;
  /** The width at which the page is drawn, in device pixels. */
  width(): number;
  onChange(): void;
}

export class PictureReceiver {
  /** The picture on the canvas. It was taken at `takenAt` or later, by this device's clock. */
  shown: { id: number; keyframe: number; takenAt: number } | undefined;
  /** Why the last request got no picture. */
  failure: PictureFailure | undefined;
  #isActive = false;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;
  #expiryTimer: ReturnType<typeof setTimeout> | undefined;
  /** Answers to requests from before this are not wanted. */
  #startedAt = 0;
  #lastSent = 0;
  /** The fraction of the drawn width that is asked for. */
  #detail = 1;
  #wasSlow = false;
  #isDecoding = false;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly host: ReceiverHost,
  ) {}

  /** Starts or stops asking. The last picture stays. */
  setActive(isActive: boolean): void {
    if (isActive === this.#isActive) return;
    this.#isActive = isActive;
    this.failure = undefined;
    this.#startedAt = Date.now();
    this.#requestNext();
  }

  clear(): void {
    if (this.shown) this.canvas.width = 0;
    this.shown = undefined;
  }

  /** Takes a picture file. */
  async receive(content: Uint8Array): Promise<void> {
    if (this.#isDecoding || content.length > MAX_IMAGE_BYTES) return;
    this.#isDecoding = true;
    try {
      await this.#draw(content);
      this.#requestNext();
    } catch (error) {
      console.warn("FSB skipped a damaged picture:", error);
    }
    this.#isDecoding = false;
    this.host.onChange();
  }

  async #draw(content: Uint8Array): Promise<void> {
    const { header, image } = decodePicture(content);
    if ("failure" in header) {
      this.failure = header.failure;
      return;
    }
    const { sent, heldMs, keyframe, base, width, height, x, y } = header;
    const takenAt = Math.min(sent + heldMs, Date.now());
    const bitmap = image.length > 0 ? await createImageBitmap(new Blob([image.slice()])) : undefined;
    const fits = base === 0 ? bitmap : base === this.shown?.id;
    if (fits && this.#isActive && sent >= this.#startedAt) {
      if (base === 0) Object.assign(this.canvas, { width, height });
      if (bitmap) this.canvas.getContext("2d")?.drawImage(bitmap, x, y);
      this.shown = { id: sent, keyframe, takenAt };
      this.failure = undefined;
      clearTimeout(this.#expiryTimer);
      this.#expiryTimer = setTimeout(this.host.onChange, takenAt + MAX_LIVE_AGE_MS + 1 - Date.now());
      const changedArea = bitmap ? bitmap.width * bitmap.height : 0;
      this.#adaptDetail(changedArea > STILL_FRACTION * width * height, Date.now() - takenAt);
    }
    bitmap?.close();
  }

  /** Trades sharpness for speed while the page keeps changing on a slow link, and back once it is still. */
  #adaptDetail(hasChanged: boolean, transitMs: number): void {
    const isSlow = hasChanged && transitMs > SLOW_MS;
    if (!hasChanged) this.#detail = 1;
    else if (isSlow && this.#wasSlow) this.#detail = Math.max(MIN_DETAIL, this.#detail * 0.7);
    this.#wasSlow = isSlow;
  }

  #requestNext(): void {
    clearTimeout(this.#retryTimer);
    if (!this.#isActive) return;
    const width = Math.min(
      MAX_PICTURE_SIDE_PX,
      Math.ceil(this.host.width() * this.#detail) || MAX_PICTURE_SIDE_PX,
    );
    this.#lastSent = Math.max(Date.now(), this.#lastSent + 1);
    this.host.request({ type: "picture", sent: this.#lastSent, width, base: this.shown?.id ?? 0 });
    this.#retryTimer = setTimeout(() => this.#requestNext(), RETRY_MS);
  }
}
