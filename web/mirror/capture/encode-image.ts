// Encodes what a canvas, video or image draws, for content that has no URL to fetch.
import { attempt } from "../../util/attempt";

/** Images up to this size are encoded losslessly, since they tend to be charts and text. */
const MAX_LOSSLESS_PIXELS = 400_000;

const THUMBNAIL_PX = 16;

/** Returns a canvas's thumbnail as text, to detect changes. It is "" if the canvas is clear or unreadable. */
export function canvasThumbnail(canvas: HTMLCanvasElement): string {
  const pixels = attempt(() => {
    const thumbnail = new OffscreenCanvas(THUMBNAIL_PX, THUMBNAIL_PX);
    const context = thumbnail.getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = "medium";
    context.drawImage(canvas, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
    return new Uint32Array(context.getImageData(0, 0, THUMBNAIL_PX, THUMBNAIL_PX).data.buffer);
  });
  // Without an alpha channel, cleared is opaque black.
  const isCleared = pixels?.every((pixel) => pixel === pixels[0] && (pixel === 0 || pixel === 0xff000000));
  return !pixels || isCleared ? "" : pixels.join();
}

/** Encodes the source as WebP. Resolves to undefined if it is tainted or cannot be drawn. */
export async function encodeImage(
  source: CanvasImageSource,
  width: number,
  height: number,
  lossless: boolean = width * height <= MAX_LOSSLESS_PIXELS,
): Promise<Blob | undefined> {
  try {
    const copy = new OffscreenCanvas(width, height);
    copy.getContext("2d")?.drawImage(source, 0, 0, width, height);
    // Only WebP is encoded off the main thread; PNG waits for idle time, which a hidden tab lacks.
    return await copy.convertToBlob({ type: "image/webp", quality: lossless ? 1 : 0.85 });
  } catch {
    return undefined;
  }
}
