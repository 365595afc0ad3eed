// The messages by which a controller's files reach a file chooser of the page.
import * as z from "zod/mini";

/** The limits on what one chooser is given. */
export const MAX_UPLOAD_MIB = 50;
export const MAX_UPLOAD_BYTES = MAX_UPLOAD_MIB * 2 ** 20;
export const MAX_UPLOAD_FILES = 100;
export const FILE_PART_BYTES = 48 * 1024;
export const MAX_FILE_LABEL_CHARS = 255;
export const MAX_ACCEPT_CHARS = 4096;

const size = z.int().check(z.gte(0), z.lte(MAX_UPLOAD_BYTES));
const label = z.string().check(z.maxLength(MAX_FILE_LABEL_CHARS));

/** A chooser that the page has opened. `received` counts the bytes that have reached it. */
export const FileChooser = z.object({
  id: z.string(),
  accept: z.string().check(z.maxLength(MAX_ACCEPT_CHARS)),
  multiple: z.boolean(),
  received: size,
});
export type FileChooser = z.infer<typeof FileChooser>;

const FileInfo = z.object({ name: label, type: label, size });
export type FileInfo = z.infer<typeof FileInfo>;

export const FILE_COMMANDS = [
  /** A part of the files' bytes, which are sent end to end. An `offset` of 0 starts over. */
  z.object({
    type: z.literal("file-part"),
    chooser: label,
    offset: size,
    data: z.base64().check(z.maxLength((FILE_PART_BYTES / 3) * 4)),
  }),
  /** Divides the bytes into files, and gives them to the page. With no files, it cancels the chooser. */
  z.object({
    type: z.literal("file-done"),
    chooser: label,
    files: z.array(FileInfo).check(z.maxLength(MAX_UPLOAD_FILES)),
  }),
] as const;
export type FileCommand = z.infer<(typeof FILE_COMMANDS)[number]>;
