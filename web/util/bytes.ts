// Reads response bodies within a bound, and turns bytes into text.
import { attempt } from "./attempt";

/** Reads a body up to `maxBytes`, and cancels the rest. The blob has the response's content type. */
export async function readBounded(
  response: Response,
  maxBytes: number,
): Promise<{ blob: Blob; isTruncated: boolean }> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      output.enqueue(chunk.subarray(0, maxBytes - size));
      size += chunk.length;
      if (size > maxBytes) output.terminate();
    },
  });
  const blob = await new Response(response.body?.pipeThrough(bounded), { headers: response.headers }).blob();
  return { blob, isTruncated: size > maxBytes };
}

function withReader(start: (reader: FileReader) => void): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    start(reader);
  });
}

/** Decodes by the byte order mark, else by `charset`, else as UTF-8. Chrome ignores the blob's own type. */
export const readText = (blob: Blob, charset?: string): Promise<string> =>
  withReader((reader) => reader.readAsText(blob, charset));

/** Reads a file that a user imports. Rejects one in an unknown encoding, whose text would be corrupted. */
export async function readTextFile(file: Blob): Promise<string> {
  const text = await readText(file);
  // U+FFFD stands for bytes that could not be decoded, unless the file really holds that character.
  if (text.includes("\ufffd") && !isUtf8(await file.arrayBuffer()))
    throw new Error("The file is not text in UTF-8 or UTF-16. Save it as UTF-8.");
  return text;
}

const isUtf8 = (bytes: ArrayBuffer): boolean =>
  attempt(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes)) !== undefined;

export const readDataUrl = (blob: Blob): Promise<string> =>
  withReader((reader) => reader.readAsDataURL(blob));

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  // In slices, since a call takes a limited number of arguments.
  for (let at = 0; at < bytes.length; at += 8192)
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

/** Throws if the text is not base64. */
export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

export const toBase64Url = (bytes: Uint8Array): string =>
  toBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

export const fromBase64Url = (text: string): Uint8Array<ArrayBuffer> =>
  fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));

/** The size of a value as JSON in UTF-8. */
export const jsonBytes = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;
