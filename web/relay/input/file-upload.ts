// Sends the files that a controller has picked to the page's file chooser, in parts.
import { t } from "../../i18n/messages";
import { sleep } from "../../util/async";
import { toBase64 } from "../../util/bytes";
import type { ControlInit } from "../protocol/control";
import {
  FILE_PART_BYTES,
  MAX_FILE_LABEL_CHARS,
  MAX_UPLOAD_BYTES,
  MAX_UPLOAD_FILES,
  MAX_UPLOAD_MIB,
} from "../protocol/files";

/** A part goes at most this often, which keeps an upload under the relay's rate limit for a viewer. */
const PART_INTERVAL_MS = 45;
/** No more than this may be sent and not yet received, so that input does not wait long behind it. */
const WINDOW_BYTES = 8 * FILE_PART_BYTES;

interface UploadHost {
  send(command: ControlInit): void;
  /** How many bytes the chooser last said that it has. */
  received(): number;
}

export const totalSize = (files: File[]): number => files.reduce((sum, { size }) => sum + size, 0);

/** Says why these files cannot be sent, or returns undefined if they can. */
export function uploadProblem(files: File[]): string | undefined {
  if (files.length > MAX_UPLOAD_FILES) return t("upload-too-many", { max: MAX_UPLOAD_FILES });
  if (totalSize(files) > MAX_UPLOAD_BYTES) return t("upload-too-large", { max: MAX_UPLOAD_MIB });
  if (files.some(({ name, type }) => Math.max(name.length, type.length) > MAX_FILE_LABEL_CHARS))
    return t("upload-name-too-long", { max: MAX_FILE_LABEL_CHARS });
  return undefined;
}

/** Sends the files from their start, unless `signal` aborts first. Rejects if one cannot be read. */
export async function uploadFiles(
  chooser: string,
  files: File[],
  host: UploadHost,
  signal: AbortSignal,
): Promise<void> {
  const content = new Blob(files);
  for (let offset = 0; offset < content.size; offset += FILE_PART_BYTES) {
    const part = await content.slice(offset, offset + FILE_PART_BYTES).arrayBuffer();
    if (signal.aborted) return;
    host.send({ type: "file-part", chooser, offset, data: toBase64(new Uint8Array(part)) });
    do await sleep(PART_INTERVAL_MS);
    while (!signal.aborted && offset - host.received() >= WINDOW_BYTES);
  }
  if (!signal.aborted)
    host.send({
      type: "file-done",
      chooser,
      files: files.map(({ name, type, size }) => ({ name, type, size })),
    });
}
