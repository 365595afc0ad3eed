// Reads and writes a recording's file: a signature, then entries that each hold a time, a length and a native
// frame. The first frame is a Reply that describes the recording, and the rest are what a viewer would get.
import * as z from "zod/mini";
import {
  type Bytes,
  decodeFrame,
  encodeFrame,
  type Fragment,
  type Frame,
  Kind,
  parseJson,
  unpack,
} from "../relay/protocol/frame";

export const FILE_EXTENSION = ".fsbrec";
/** Recording stops by itself at this size, or at the duration below. */
export const MAX_RECORDING_BYTES = 64 * 1024 * 1024;
export const MAX_DURATION_MS = 4 * 60 * 60 * 1000;
/** The largest file that opens. It leaves room for what the last page adds before the recorder stops. */
const MAX_FILE_BYTES = 2 * MAX_RECORDING_BYTES;
const SIGNATURE = "FSBREC";
const VERSION = 1;
const ENTRY_HEADER_BYTES = 8;

const RecordingHeader = z.object({
  title: z.string(),
  url: z.string(),
  startedAt: z.number().check(z.gte(0), z.lte(8e15)),
});
type RecordingHeader = z.infer<typeof RecordingHeader>;

/** What a list shows of a recording. `parts` is how many pieces the server stores it in. */
export const RecordingInfo = z.extend(RecordingHeader, {
  durationMs: z.number(),
  bytes: z.number(),
  parts: z.int(),
  expiresAt: z.number().check(z.gte(0), z.lte(8e15)),
});
export type RecordingInfo = z.infer<typeof RecordingInfo>;

export interface TimedFrame {
  /** Milliseconds from the start. */
  at: number;
  frame: Frame;
}

export interface Recording extends RecordingHeader {
  entries: TimedFrame[];
  durationMs: number;
  /** Whether the file ends, or is damaged, in the middle of an entry. */
  isTruncated: boolean;
}

/** Encodes one frame with its time, in milliseconds from the start. */
export function encodeEntry(at: number, kind: Kind, part: Fragment): Bytes {
  const frame = encodeFrame({ kind, sequence: 0, peer: 0, ...part });
  const bytes = new Uint8Array(ENTRY_HEADER_BYTES + frame.length);
  const header = new DataView(bytes.buffer);
  header.setUint32(0, at);
  header.setUint32(4, frame.length);
  bytes.set(frame, ENTRY_HEADER_BYTES);
  return bytes;
}

/** Encodes a file's signature and first entry. */
export function encodeStart(header: RecordingHeader): Bytes[] {
  const encoder = new TextEncoder();
  const body = encoder.encode(JSON.stringify(header));
  const signature = new Uint8Array([...encoder.encode(SIGNATURE), VERSION]);
  return [signature, encodeEntry(0, Kind.Reply, { flags: 0, body })];
}

/** Parses a file, up to its first damaged entry. If nothing can be played, throws an error for the user. */
export async function readRecording(file: Blob): Promise<Recording> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`This file is larger than any recording: ${MAX_FILE_BYTES >> 20} MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (new TextDecoder().decode(bytes.subarray(0, SIGNATURE.length)) !== SIGNATURE)
    throw new Error(`This is not a recording. Choose a ${FILE_EXTENSION} file.`);
  if ((bytes[SIGNATURE.length] ?? 0) > VERSION)
    throw new Error("This recording comes from a newer version of FSB.");
  const [view, entries] = [new DataView(bytes.buffer), [] as TimedFrame[]];
  let [offset, at] = [SIGNATURE.length + 1, 0];
  let header: RecordingHeader | undefined;
  try {
    while (offset < bytes.length) {
      const end = offset + ENTRY_HEADER_BYTES + view.getUint32(offset + 4);
      if (end > bytes.length) break;
      const frame = decodeFrame(bytes.subarray(offset + ENTRY_HEADER_BYTES, end));
      at = Math.min(MAX_DURATION_MS, Math.max(at, view.getUint32(offset)));
      if (header) entries.push({ at, frame });
      else header = RecordingHeader.parse(parseJson(unpack(frame)));
      offset = end;
    }
  } catch (error) {
    console.info("FSB stopped reading a damaged recording:", error);
  }
  if (!header || !entries.some(({ frame }) => frame.kind === Kind.Keyframe))
    throw new Error("This recording is damaged, or ends before its first picture.");
  return { ...header, entries, durationMs: at, isTruncated: offset < bytes.length };
}
