// Kept apart from the store, so that a content script can check a size without bundling a hash.

/** A larger image, font or sheet is not mirrored. */
export const MAX_ASSET_BYTES = 16 * 1024 * 1024;
