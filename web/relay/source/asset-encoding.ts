// Encodes an asset for one viewer: a large image at the size at which the viewer draws it, and text deflated.
import {
  type Asset,
  type DrawnSize,
  MIN_SCALED_BYTES,
  SHARPEN_RATIO,
  WHOLE_IMAGE,
} from "../../mirror/protocol/assets";
import { readDataUrl } from "../../util/bytes";
import { type Bytes, encodeAssetBody, Flag, type Fragment } from "../protocol/frame";

const QUALITY = 0.85;
/** A copy is sent only if it is smaller than this share of the original. */
const MAX_COPY_SHARE = 0.6;
const SCALABLE_TYPE = /^image\/(png|jpeg|webp|avif|bmp)$/;
const UNCOMPRESSED_TYPE = /^(image\/(svg\+xml|bmp|x-icon)|font\/[to]tf)$/;
/** What marks an animated PNG, WebP or AVIF. A copy would show only the first frame. */
const ANIMATION_MARK = /acTL|^RIFF.{26}ANIM|^.{4}ftypavis/s;
const ANIMATION_MARK_WITHIN_BYTES = 16 * 1024;

/** The last encoding of each asset, which viewers with the same screen share. */
const encodings = new WeakMap<Asset, { size: string; encoded: Promise<Fragment> }>();

/** Makes the body of an Asset frame. Without a `size`, the content is the original. */
export function encodeAsset(asset: Asset, size: DrawnSize = WHOLE_IMAGE): Promise<Fragment> {
  const last = encodings.get(asset);
  if (last?.size === size.join()) return last.encoded;
  const encoded = encode(asset, size);
  // An original is not kept, as its body would hold the content a second time.
  encodings.set(asset, { size: size.join(), encoded });
  void encoded.then(({ flags }) => flags & Flag.Scaled || encodings.delete(asset));
  return encoded;
}

async function encode(asset: Asset, size: DrawnSize): Promise<Fragment> {
  // An image that cannot be decoded here may still be drawn by the viewer.
  const copy = size !== WHOLE_IMAGE && (await scaledCopy(asset, size).catch(() => undefined));
  const body = encodeAssetBody(asset.hash, copy ? new TextEncoder().encode(copy) : asset.bytes);
  if (!copy && !UNCOMPRESSED_TYPE.test(asset.type)) return { flags: 0, body };
  return { flags: Flag.Deflated | (copy ? Flag.Scaled : 0), body: await deflate(body) };
}

/**
 * Returns a smaller copy of an image, or undefined if the original is better. The copy is an SVG that holds
 * the pixels and has the original's natural size, so that the page's layout does not depend on the scale.
 */
async function scaledCopy({ bytes, type }: Asset, size: DrawnSize): Promise<string | undefined> {
  if (bytes.length < MIN_SCALED_BYTES || !SCALABLE_TYPE.test(type)) return undefined;
  const start = new TextDecoder("latin1").decode(bytes.subarray(0, ANIMATION_MARK_WITHIN_BYTES));
  if (ANIMATION_MARK.test(start)) return undefined;
  const image = await createImageBitmap(new Blob([bytes as Bytes], { type }));
  try {
    const { width, height } = image;
    const scale = Math.max(size[0] / width, size[1] / height, size[2]);
    if (scale > SHARPEN_RATIO) return undefined;
    const scaled = (length: number) => Math.max(1, Math.round(length * Math.min(1, scale)));
    const canvas = new OffscreenCanvas(scaled(width), scaled(height));
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const pixels = await canvas.convertToBlob({ type: "image/webp", quality: QUALITY });
    if (pixels.size > bytes.length * MAX_COPY_SHARE) return undefined;
    const box = `width="${width}" height="${height}" preserveAspectRatio="none"`;
    return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" ${box}><image ${box} href="${await readDataUrl(pixels)}"/></svg>`;
  } finally {
    image.close();
  }
}

async function deflate(bytes: Bytes): Promise<Bytes> {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
