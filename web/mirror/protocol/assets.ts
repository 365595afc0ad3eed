// The images and fonts that a mirror loads by content hash.

/** A larger image, font or sheet is not mirrored. */
export const MAX_ASSET_BYTES = 16 * 1024 * 1024;
/** The length of an asset's hash, in hex digits. */
export const HASH_LENGTH = 32;

export interface Asset {
  hash: string;
  type: string;
  bytes: Uint8Array;
  /** Its original URL. A stock viewer loads from there what is not sent to it inline. */
  url?: string;
}

/** A smaller image is always sent as it is. */
export const MIN_SCALED_BYTES = 24 * 1024;
/** A scaled image is asked for again once it is drawn this many times larger. */
export const SHARPEN_RATIO = 1.25;

/**
 * How large a viewer draws an image, in device pixels. The image must cover `width` by `height`, and be at
 * least `scale` times its natural size.
 */
export type DrawnSize = readonly [width: number, height: number, scale: number];

/** The size that asks for the original. */
export const WHOLE_IMAGE: DrawnSize = [0, 0, 2];
