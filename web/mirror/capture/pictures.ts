// Encodes what an element draws, for things that have no URL to read again.

/** Small pictures stay lossless, since they tend to be charts and text. */
const LOSSLESS_PIXELS = 400_000;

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
