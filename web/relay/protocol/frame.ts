// Encodes and decodes the native binary frame: its header, and how a body is deflated and fragmented.
import { deflateSync, Inflate, inflateSync } from "fflate";

/** What a frame carries. Kinds below 16 go from the source to viewers, and the others go back. */
export const Kind = {
  Keyframe: 1,
  Delta: 2,
  State: 3,
  Reply: 4,
  Asset: 5,
  Request: 16,
  Control: 17,
  Resync: 18,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

/**
 * Bits of the header's `flags`. `More` means that a later frame continues this body. In an Asset frame,
 * `Scaled` marks a smaller copy of an image, and `Aborted` ends a file that will not be finished.
 * `Handshake` marks the encryption protocol's own messages.
 */
export const Flag = { Deflated: 1, More: 2, Encrypted: 4, Scaled: 8, Aborted: 16, Handshake: 32 } as const;

const VERSION = 1;
const HEADER_BYTES = 12;
/** A quarter of the relay's limit on a frame, so that a large body never holds a socket for long. */
const FRAGMENT_BYTES = 256 * 1024;
/** The largest body, before or after inflating. */
export const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** Below this, deflate's own overhead outweighs what it saves. */
const MIN_DEFLATE_BYTES = 64;
/** Input inflated per step. Deflate expands up to 1,000 times, so a step may overshoot a limit by 4 MiB. */
const INFLATE_STEP_BYTES = 4096;

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Frame {
  kind: number;
  flags: number;
  /** Numbers keyframes and deltas, so that a viewer notices a gap. The chunks of a file share one. */
  sequence: number;
  /**
   * The viewer that a frame is for or from, or 0 for every viewer. A Keyframe or State is for every
   * viewer, and names the one holder of a help link who may see it too.
   */
  peer: number;
  body: Uint8Array;
}

export class ProtocolError extends Error {}

export function encodeFrame({ kind, flags, sequence, peer, body }: Frame): Bytes {
  const bytes = new Uint8Array(HEADER_BYTES + body.length);
  const header = new DataView(bytes.buffer);
  header.setUint8(0, VERSION);
  header.setUint8(1, kind);
  header.setUint16(2, flags);
  header.setUint32(4, sequence);
  header.setUint32(8, peer);
  bytes.set(body, HEADER_BYTES);
  return bytes;
}

export const encodeHeader = (frame: Frame): Bytes => encodeFrame({ ...frame, body: new Uint8Array() });

export function decodeFrame(bytes: Uint8Array): Frame {
  if (bytes.length < HEADER_BYTES) throw new ProtocolError("the frame is shorter than its header");
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  if (header.getUint8(0) !== VERSION) throw new ProtocolError(`unknown frame version ${header.getUint8(0)}`);
  return {
    kind: header.getUint8(1),
    flags: header.getUint16(2),
    sequence: header.getUint32(4),
    peer: header.getUint32(8),
    body: bytes.subarray(HEADER_BYTES),
  };
}

export type Fragment = Pick<Frame, "flags" | "body">;

/** Splits a body into the fragments that successive frames carry. Text is deflated when that helps. */
export function fragments(content: string | Uint8Array, maxBytes: number = FRAGMENT_BYTES): Fragment[] {
  let body = typeof content === "string" ? new TextEncoder().encode(content) : content;
  let flags = 0;
  if (typeof content === "string" && body.length >= MIN_DEFLATE_BYTES) {
    const deflated = deflateSync(body);
    if (deflated.length < body.length) [body, flags] = [deflated, Flag.Deflated];
  }
  const parts: Fragment[] = [];
  for (let at = 0; at === 0 || at < body.length; at += maxBytes) {
    const more = at + maxBytes < body.length ? Flag.More : 0;
    parts.push({ flags: flags | more, body: body.subarray(at, at + maxBytes) });
  }
  return parts;
}

/** The fragments of a JSON or binary body. */
export const bodyFragments = (body: object): Fragment[] =>
  fragments(body instanceof Uint8Array ? body : JSON.stringify(body));

/** A small JSON body, as it is. */
export const jsonFragment = (body: unknown, flags = 0): Fragment => ({
  flags,
  body: new TextEncoder().encode(JSON.stringify(body)),
});

function concat(parts: Uint8Array[]): Bytes {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Builds the body of an Asset frame: the hash as text, then the content. The hash alone means "not found". */
export function encodeAssetBody(hash: string, content: Uint8Array = new Uint8Array()): Bytes {
  return concat([new TextEncoder().encode(hash), content]);
}

/** Inflates raw deflate, and gives up as soon as the output passes `limit`. */
export function inflateBounded(deflated: Uint8Array, limit: number = MAX_BODY_BYTES): Bytes {
  const parts: Uint8Array[] = [];
  let size = 0;
  const collect = (part: Uint8Array) => {
    size += part.length;
    if (size > limit) throw new ProtocolError(`a frame inflates to more than ${limit} bytes`);
    parts.push(part);
  };
  // A streaming inflater's buffers cost more than a small body does.
  if (deflated.length <= INFLATE_STEP_BYTES) collect(inflateSync(deflated));
  else {
    const inflater = new Inflate(collect);
    for (let at = 0; at < deflated.length; at += INFLATE_STEP_BYTES) {
      const end = at + INFLATE_STEP_BYTES;
      inflater.push(deflated.subarray(at, end), end >= deflated.length);
    }
  }
  return concat(parts);
}

/** Returns the content of an unfragmented body, inflated if need be. Throws if it exceeds `limit` bytes. */
export function unpack({ flags, body }: Fragment, limit: number = MAX_BODY_BYTES): Uint8Array {
  if (flags & Flag.Encrypted) throw new ProtocolError("the frame is encrypted");
  if (body.length > limit) throw new ProtocolError(`a body is larger than ${limit} bytes`);
  return flags & Flag.Deflated ? inflateBounded(body, limit) : body;
}

/** Joins the fragments of one ordered channel. */
export class Reassembler {
  #parts: Uint8Array[] = [];
  #size = 0;

  /** Adds a fragment. Returns the whole body if it was the last, and otherwise undefined. */
  push({ flags, body }: Fragment): Uint8Array | undefined {
    this.#parts.push(body);
    // An empty fragment still costs memory.
    this.#size += body.length + HEADER_BYTES;
    if (flags & Flag.More && this.#size <= MAX_BODY_BYTES) return undefined;
    const [parts, size] = [this.#parts, this.#size];
    this.reset();
    if (size > MAX_BODY_BYTES) throw new ProtocolError(`a body is larger than ${MAX_BODY_BYTES} bytes`);
    return unpack({ flags, body: parts.length === 1 ? body : concat(parts) });
  }

  reset(): void {
    this.#parts = [];
    this.#size = 0;
  }
}

export const parseJson = (body: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(body));
