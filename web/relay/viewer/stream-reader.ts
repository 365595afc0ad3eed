// Holds the keyframes and deltas that reach an encrypted viewer until its session has proved them.
import type { Checkpoint, StreamInfo } from "../encryption/messages";
import { StreamOpener, sizeOf } from "../encryption/stream";
import { type Frame, Kind, MAX_BODY_BYTES, ProtocolError } from "../protocol/frame";

/** Room for a relay's whole log, or for the largest batch. */
const MAX_WAITING_BYTES = 2 * MAX_BODY_BYTES;

/** Its methods return the frames that are now proved, and throw if a frame is not the source's. */
export class StreamReader {
  /** The key that signs frames, once the source has sent one. */
  signer: string | undefined;
  #opener: StreamOpener | undefined;
  /** Whether the announced stream's keyframe has come. */
  #isReading = false;
  /** The last keyframe and the deltas since, while no stream with that keyframe has been announced. */
  #waiting: Frame[] = [];
  #waitingBytes = 0;

  /** The last proved sequence number, or undefined if no stream has been announced. */
  get sequence(): number | undefined {
    return this.#opener?.provedSequence;
  }

  /** Whether a stream that had begun was announced, and its keyframe is not here. */
  get lacksKeyframe(): boolean {
    return this.#opener?.info.checkpoint !== undefined && !this.#isReading;
  }

  /** Forgets the announced stream. Frames that wait may yet be proved by the next session. */
  stop(): void {
    [this.#opener, this.#isReading] = [undefined, false];
  }

  start(info: StreamInfo): Frame[] {
    const waiting = info.checkpoint ? this.#waiting : [];
    [this.#opener, this.#isReading, this.#waiting, this.#waitingBytes] = [
      new StreamOpener(info),
      false,
      [],
      0,
    ];
    return waiting.flatMap((frame) => this.push(frame));
  }

  prove(checkpoint: Checkpoint): Frame[] {
    return this.#opener?.prove(checkpoint) ?? [];
  }

  push(frame: Frame): Frame[] {
    const [opener, isKeyframe] = [this.#opener, frame.kind === Kind.Keyframe];
    if (isKeyframe && this.#isReading) throw new ProtocolError("a keyframe was not announced");
    if (isKeyframe) [this.#waiting, this.#waitingBytes] = [[], 0];
    this.#isReading ||= isKeyframe && frame.sequence === opener?.info.keyframe;
    if (opener && this.#isReading) {
      if (opener.unprovedBytes > MAX_WAITING_BYTES) throw new ProtocolError("too many frames are unproved");
      return opener.push(frame, this.signer);
    }
    this.#waitingBytes += sizeOf(frame);
    if (this.#waitingBytes > MAX_WAITING_BYTES) this.#waiting = [];
    else if (isKeyframe || this.#waiting.length > 0) this.#waiting.push(frame);
    return [];
  }
}
