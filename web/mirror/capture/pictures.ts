// Encodes what an element draws, for things that have no URL to read again.
import { attempt } from "../../util/attempt";

/** Small pictures stay lossless, since they tend to be charts and text. */
const LOSSLESS_PIXELS = 400_000;

const GLANCE_PX = 16;

/** A thumbnail as text, to tell whether a canvas has changed; "" if it is cleared or cannot be read. */
export function glance(canvas: HTMLCanvasElement): string {
  const pixels = attempt(() => {
    const pen = new OffscreenCanvas(GLANCE_PX, GLANCE_PX).getContext(
      "2d",
    ) as OffscreenCanvasRenderingContext2D;
    pen.imageSmoothingQuality = "medium";
    pen.drawImage(canvas, 0, 0, GLANCE_PX, GLANCE_PX);
    return new Uint32Array(pen.getImageData(0, 0, GLANCE_PX, GLANCE_PX).data.buffer);
  });
  // Without an alpha channel, cleared is opaque black.
  const isCleared = pixels?.every((pixel) => pixel === pixels[0] && (pixel === 0 || pixel === 0xff000000));
  return !pixels || isCleared ? "" : pixels.join();
}

/** Resolves to nothing if the source is tainted by another origin or cannot be drawn. */
export async function encodePicture(
  source: CanvasImageSource,
  width: number,
  height: number,
  lossless: boolean = width * height <= LOSSLESS_PIXELS,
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
