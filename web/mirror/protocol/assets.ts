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
