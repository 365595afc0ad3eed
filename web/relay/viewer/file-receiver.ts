// Joins the chunks of the files that a source sends side by side.
import { Flag, type Frame, MAX_BODY_BYTES, ProtocolError, Reassembler } from "../protocol/frame";

/** More than a source has on their way to one viewer. */
const MAX_OPEN_FILES = 512;
const MAX_OPEN_BYTES = 4 * MAX_BODY_BYTES;

export class FileReceiver {
  /** The unfinished files, by the `sequence` that their chunks share. */
  readonly #files = new Map<number, { parts: Reassembler; bytes: number }>();
  #bytes = 0;

  /** Adds an Asset frame. Returns the file's whole body if this was its last chunk. */
  push(frame: Frame): Uint8Array | undefined {
    const file = this.#files.get(frame.sequence) ?? { parts: new Reassembler(), bytes: 0 };
    if (frame.flags & Flag.More) {
      this.#files.set(frame.sequence, file);
      file.bytes += frame.body.length;
      this.#bytes += frame.body.length;
    } else if (this.#files.delete(frame.sequence)) this.#bytes -= file.bytes;
    if (this.#files.size > MAX_OPEN_FILES || this.#bytes > MAX_OPEN_BYTES) {
      this.reset();
      throw new ProtocolError("too many files are unfinished");
    }
    return frame.flags & Flag.Aborted ? undefined : file.parts.push(frame);
  }

  reset(): void {
    this.#files.clear();
    this.#bytes = 0;
  }
}
