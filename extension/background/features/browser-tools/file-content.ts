// The arguments with which a caller supplies a file's bytes, and the file that they describe.
import * as z from "zod/mini";
import { attempt } from "../../../../web/util/attempt";
import { fromBase64, toBase64 } from "../../../../web/util/bytes";
import { ToolError } from "../../../shared/errors";
import { toStandardBase64 } from "../../../shared/supplied-file";
import { MAX_TEXT_CHARS, text } from "../../dispatch/tool";

export const fileName = text(255).check(z.trim(), z.minLength(1));
export const mimeType = text(255).check(z.trim());
export const fileBytes = {
  fileContent: z.optional(text(MAX_TEXT_CHARS)),
  fileBase64: z.optional(text(MAX_TEXT_CHARS)),
};

/** Returns the bytes of `fileContent` or `fileBase64`. Base64 may be URL-safe, wrapped, or a `data:` address. */
export function bytesOf({
  fileContent,
  fileBase64,
}: {
  fileContent?: string;
  fileBase64?: string;
}): Uint8Array<ArrayBuffer> {
  if (!fileBase64) return new TextEncoder().encode(fileContent);
  if (fileContent) throw new ToolError("INVALID_ARGUMENTS", "Give fileContent or fileBase64, not both.");
  const bytes = attempt(() => fromBase64(toStandardBase64(fileBase64)));
  if (!bytes) throw new ToolError("INVALID_ARGUMENTS", "fileBase64 is not valid base64.");
  return bytes;
}

export const base64Of = async (file: Blob): Promise<string> =>
  toBase64(new Uint8Array(await file.arrayBuffer()));
