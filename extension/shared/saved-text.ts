// Turns a file that a user imports into text.

/** Windows saves "Unicode" text with a byte order mark. */
const BY_FIRST_BYTE: Record<number, string> = { 255: "utf-16le", 254: "utf-16be" };

/** Throws if the bytes are neither UTF-8 nor UTF-16. */
export const decodeSaved = (bytes: Uint8Array): string =>
  new TextDecoder(BY_FIRST_BYTE[bytes[0] ?? 0] ?? "utf-8", { fatal: true }).decode(bytes);
