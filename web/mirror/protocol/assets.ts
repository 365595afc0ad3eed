// The images and fonts that a mirror loads by content hash.

/** A larger image, font or sheet is not mirrored. */
export const MAX_ASSET_BYTES = 16 * 1024 * 1024;
/** In hex digits. */
export const HASH_LENGTH = 32;

export interface Asset {
  hash: string;
  type: string;
  bytes: Uint8Array;
  /** Where it came from, for stock viewers, which load what is not sent to them. */
  url?: string;
}
