// Seals a keyframe and its deltas once for all viewers, and proves to each that they are the source's.
//
// A sealed body is the ciphertext, the proof, and one byte that says what the proof is.
import { equalBytes } from "@noble/ciphers/utils.js";
import { ed25519 } from "@noble/curves/ed25519.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes } from "@noble/hashes/utils.js";
import { fromBase64Url, toBase64Url } from "../../util/bytes";
import { encodeHeader, Flag, type Frame, ProtocolError } from "../protocol/frame";
import { newKey } from "./keys";
import type { Checkpoint, StreamInfo } from "./messages";
import { CipherState } from "./noise";

/** With more viewers than this, one signature is smaller than a tag for each. */
export const MAX_TAGS = 8;
const TAG_BYTES = 8;
const SIGNATURE_BYTES = 64;
/** The last byte of a frame that is signed. Any other value counts its tags. */
const SIGNED = 255;

const nextHash = (hash: Uint8Array, frame: Frame): Uint8Array =>
  sha256.create().update(hash).update(encodeHeader(frame)).update(frame.body).digest();
const tagOf = (tagKey: string, hash: Uint8Array): Uint8Array =>
  hmac(sha256, fromBase64Url(tagKey), hash).subarray(0, TAG_BYTES);

export class StreamSealer {
  readonly #info: Omit<StreamInfo, "tagKey">;
  readonly #cipher: CipherState | undefined;
  #hash: Uint8Array;
  #sequence: number | undefined;

  /** A plain stream's frames stay as they are, and only checkpoints prove them. */
  constructor(
    keyframe: number,
    readonly isPlain: boolean,
  ) {
    const [key, seed] = [isPlain ? null : newKey(), newKey()];
    this.#info = { keyframe, key, seed };
    this.#cipher = key ? new CipherState(fromBase64Url(key)) : undefined;
    this.#hash = fromBase64Url(seed);
  }

  /** Undefined before the keyframe. */
  get checkpoint(): Checkpoint | undefined {
    return this.#sequence === undefined
      ? undefined
      : { sequence: this.#sequence, hash: toBase64Url(this.#hash) };
  }

  infoFor(tagKey: string): StreamInfo {
    return { ...this.#info, tagKey, checkpoint: this.checkpoint };
  }

  /** Seals the next frame, and proves it with a tag under each of `tagKeys`, or with a signature. */
  seal(frame: Frame, prover: { tagKeys: string[] } | { signingKey: Uint8Array }): Frame {
    const sealed = { ...frame, flags: frame.flags | (this.#cipher ? Flag.Encrypted : 0) };
    if (this.#cipher) sealed.body = this.#cipher.seal(encodeHeader(sealed), frame.body);
    [this.#hash, this.#sequence] = [nextHash(this.#hash, sealed), frame.sequence];
    if (!this.#cipher) return frame;
    const proof =
      "tagKeys" in prover
        ? [...prover.tagKeys.map((key) => tagOf(key, this.#hash)), Uint8Array.of(prover.tagKeys.length)]
        : [ed25519.sign(this.#hash, prover.signingKey), Uint8Array.of(SIGNED)];
    return { ...sealed, body: concatBytes(sealed.body, ...proof) };
  }
}

export class StreamOpener {
  /** The sequence number of the last frame that was proved, or the one before the keyframe. */
  provedSequence: number;
  readonly #cipher: CipherState | undefined;
  #hash: Uint8Array;
  #unproved: Frame[] = [];
  /** The size of the frames that wait for their proof. */
  unprovedBytes = 0;
  /** A checkpoint that the frames have not reached. */
  #checkpoint: Checkpoint | undefined;

  constructor(readonly info: StreamInfo) {
    this.provedSequence = (info.keyframe - 1) >>> 0;
    this.#cipher = info.key ? new CipherState(fromBase64Url(info.key)) : undefined;
    this.#hash = fromBase64Url(info.seed);
    this.#checkpoint = info.checkpoint;
  }

  /** Takes the next frame, and returns those that are now proved, opened. Throws if one is not the source's. */
  push(frame: Frame, signer: string | undefined): Frame[] {
    const { body } = frame;
    const count = body.at(-1) ?? 0;
    const proofBytes = count === SIGNED ? SIGNATURE_BYTES : count * TAG_BYTES;
    const end = this.#cipher ? Math.max(0, body.length - 1 - proofBytes) : body.length;
    const sealed = { ...frame, body: body.subarray(0, end) };
    this.#hash = nextHash(this.#hash, sealed);
    this.#unproved.push(sealed);
    this.unprovedBytes += sizeOf(frame);
    if (this.#checkpoint || !this.#cipher) return this.#releaseAtCheckpoint();

    const proof = body.subarray(end, -1);
    const isProved =
      count === SIGNED
        ? signer !== undefined && ed25519.verify(proof, this.#hash, fromBase64Url(signer))
        : hasTag(proof, tagOf(this.info.tagKey, this.#hash));
    if (!isProved) throw new ProtocolError("a frame is not the source's");
    return this.#release();
  }

  /** Takes a checkpoint, and returns the frames that it proves. Throws if they are not the source's. */
  prove(checkpoint: Checkpoint): Frame[] {
    this.#checkpoint = checkpoint;
    return this.#releaseAtCheckpoint();
  }

  #releaseAtCheckpoint(): Frame[] {
    const checkpoint = this.#checkpoint;
    // Counted here, since the sequence number of an unproved frame is the relay's word.
    const ahead = checkpoint ? (checkpoint.sequence - this.provedSequence - this.#unproved.length) | 0 : 1;
    if (ahead > 0) return [];
    if (checkpoint?.hash !== toBase64Url(this.#hash)) throw new ProtocolError("the stream was altered");
    this.#checkpoint = undefined;
    return this.#release();
  }

  #release(): Frame[] {
    const frames = this.#unproved.map((frame) => ({
      ...frame,
      flags: frame.flags & ~Flag.Encrypted,
      body: this.#cipher?.open(encodeHeader(frame), frame.body) ?? frame.body,
    }));
    [this.#unproved, this.unprovedBytes] = [[], 0];
    this.provedSequence = frames.at(-1)?.sequence ?? this.provedSequence;
    return frames;
  }
}

/** The memory that a waiting frame counts as, so that a flood of empty ones also meets a bound. */
export const sizeOf = (frame: Frame): number => frame.body.length + 256;

function hasTag(tags: Uint8Array, own: Uint8Array): boolean {
  const count = Math.min(MAX_TAGS, tags.length / TAG_BYTES);
  return Array.from({ length: count }, (_, at) => tags.subarray(at * TAG_BYTES, (at + 1) * TAG_BYTES)).some(
    (tag) => equalBytes(tag, own),
  );
}
