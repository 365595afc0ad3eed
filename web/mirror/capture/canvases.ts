// Tracks canvases, and sends each as an image when it is drawn on, at a bounded rate. A canvas whose drawing
// no hook reports, such as a worker's, is polled. One that cannot be read is taken from a screenshot.
import { sleep } from "../../util/async";
import { isDocument } from "../dom";
import { Op } from "../protocol/ops";
import { canvasSurroundings } from "./canvas-visibility";
import type { Context, Feature } from "./context";
import { canvasThumbnail, encodeImage } from "./encode-image";
import { CANVAS_EVENT, HookEvent } from "./hook-events";

const MIN_INTERVAL_MS = 100;
/** All canvases together are paced to about 1 MB a second. */
const BYTES_PER_MS = 1000;
const MAX_CANVASES_PER_POLL = 4;
/** After each refused screenshot the next waits one more poll, up to this many. */
const MAX_POLLS_TO_SKIP = 6;
const MAX_PIXELS = 4096 * 4096;

interface TrackedCanvas {
  resource: number;
  size: string;
  /** How many times it has been read. */
  version: number;
  /** A copy of the latest WebGL frame, taken as it is drawn: the buffer is cleared once shown. */
  copy?: Promise<ImageBitmap | undefined>;
  /** The image that was last sent. A WebGL canvas cannot be read a second time. */
  image?: Blob;
  /** Whether a hook has reported drawing on it. Until then it is polled. */
  isHooked?: boolean;
  /** Its thumbnail when it was last sent, to compare with when polling. */
  thumbnail?: string;
  /** Set for a canvas that cannot be read: the fraction of it that the latest screenshot shows. */
  screenshotFraction?: number;
  /** What lay over and under it in that screenshot. */
  overlaps?: string;
  /** How many polls to let pass before the next screenshot, and how many have been refused in a row. */
  pollsToSkip?: number;
  refusals?: number;
}

export function trackCanvases(context: Context): Feature {
  const entries = new Map<HTMLCanvasElement, TrackedCanvas>();
  const dirty = new Set<HTMLCanvasElement>();
  /** The documents whose drawing is not hooked yet. All are at once, as a canvas can move between them. */
  const unhooked = new Set<Document>();
  let isSending = false;
  let isTakingScreenshot = false;

  function installHooks(): void {
    for (const document of unhooked) document.dispatchEvent(new Event(CANVAS_EVENT));
    unhooked.clear();
  }

  function markDirty(canvas: Node): void {
    if (!entries.has(canvas as HTMLCanvasElement)) return;
    dirty.add(canvas as HTMLCanvasElement);
    if (!isSending) context.requestFlush();
  }

  /** Sends the canvas as an image, and returns the image's size in bytes. */
  async function sendImage(canvas: HTMLCanvasElement, entry: TrackedCanvas): Promise<number> {
    const { width, height } = canvas;
    const { copy } = entry;
    entry.copy = undefined;
    entry.image = undefined;
    entry.overlaps = undefined;
    entry.version++;
    // Text drawn on a canvas cannot be masked, so the canvas stays blank.
    if (width * height > MAX_PIXELS || context.privacy.isMasked(canvas)) return 0;
    const bitmap = await copy;
    const image = await encodeImage(bitmap ?? canvas, width, height);
    bitmap?.close();
    // WebGL that was drawn before the hooks were installed reads as blank.
    if (!entry.isHooked) entry.thumbnail = canvasThumbnail(canvas);
    entry.screenshotFraction = !image || (!entry.isHooked && entry.thumbnail === "") ? 0 : undefined;
    entry.image = image;
    if (image && !context.signal.aborted) context.host.supply(entry.resource, image);
    return image?.size ?? 0;
  }

  function onDraw(canvas: Node): void {
    const entry = entries.get(canvas as HTMLCanvasElement);
    if (entry) entry.isHooked = true;
    markDirty(canvas);
  }

  /** Looks for unreported changes, and takes a screenshot of an unreadable canvas if that would show more or differ. */
  async function pollCanvas(canvas: HTMLCanvasElement, entry: TrackedCanvas): Promise<void> {
    if (!entry.isHooked && entry.thumbnail !== undefined && entry.thumbnail !== canvasThumbnail(canvas))
      markDirty(canvas);
    if (entry.screenshotFraction === undefined || isTakingScreenshot || !context.host.screenshotCanvas)
      return;
    const { visibleFraction = 0, overlaps } = canvasSurroundings(canvas, context) ?? {};
    const isOutdated = !!entry.overlaps && overlaps !== undefined && overlaps !== entry.overlaps;
    if (visibleFraction <= entry.screenshotFraction && !isOutdated) return;
    if (entry.pollsToSkip && entry.pollsToSkip-- > 0) return;
    isTakingScreenshot = true;
    const version = entry.version;
    const isTaken = await context.host.screenshotCanvas(context.idOf(canvas), entry.resource);
    isTakingScreenshot = false;
    entry.refusals = isTaken ? 0 : (entry.refusals ?? 0) + 1;
    entry.pollsToSkip = Math.min(entry.refusals, MAX_POLLS_TO_SKIP);
    if (isTaken && version === entry.version)
      Object.assign(entry, { screenshotFraction: visibleFraction, overlaps });
    // The screenshot may have replaced the image of a canvas that was drawn on meanwhile.
    else if (isTaken && entry.screenshotFraction === undefined && entry.image)
      context.host.supply(entry.resource, entry.image);
    // Reading it again clears a screenshot that shows what is now gone.
    else if (!isTaken && isOutdated) markDirty(canvas);
  }

  async function sendDirty(): Promise<void> {
    const batch = [...dirty];
    dirty.clear();
    let bytes = 0;
    for (const canvas of batch) {
      const entry = entries.get(canvas);
      if (entry) bytes += await sendImage(canvas, entry);
    }
    await sleep(Math.max(MIN_INTERVAL_MS, bytes / BYTES_PER_MS));
    isSending = false;
    if (dirty.size > 0) context.requestFlush();
  }

  return {
    tags: ["canvas"],
    element(canvas: HTMLCanvasElement) {
      entries.set(canvas, { resource: context.resources.reserve(), size: "", version: 0 });
      installHooks();
      markDirty(canvas);
    },
    root(root, signal) {
      if (!isDocument(root)) return;
      unhooked.add(root);
      signal.addEventListener("abort", () => unhooked.delete(root));
      if (entries.size > 0) installHooks();
    },
    removed: (canvas) => entries.delete(canvas as HTMLCanvasElement),
    hookEvents: {
      [HookEvent.Canvas]: onDraw,
      [HookEvent.WebGl](canvas) {
        const entry = entries.get(canvas as HTMLCanvasElement);
        if (!entry) return;
        void entry.copy?.then((previous) => previous?.close());
        entry.copy = createImageBitmap(canvas as HTMLCanvasElement).catch(() => undefined);
        onDraw(canvas);
      },
    },
    changed(canvas: HTMLCanvasElement) {
      if (entries.get(canvas)?.size !== `${canvas.width} ${canvas.height}`) markDirty(canvas);
    },
    poll() {
      const polled = [...entries].filter(
        ([, entry]) => !entry.isHooked || entry.screenshotFraction !== undefined,
      );
      for (const [canvas, entry] of polled.slice(0, MAX_CANVASES_PER_POLL)) {
        entries.delete(canvas);
        entries.set(canvas, entry);
        void pollCanvas(canvas, entry);
      }
    },
    flush() {
      for (const canvas of dirty) {
        const entry = entries.get(canvas);
        const size = `${canvas.width} ${canvas.height}`;
        if (!entry || entry.size === size) continue;
        entry.size = size;
        context.emit([Op.Paint, context.idOf(canvas), entry.resource, canvas.width, canvas.height]);
      }
      if (isSending || dirty.size === 0) return;
      isSending = true;
      context.afterSend(() => void sendDirty());
    },
  };
}
