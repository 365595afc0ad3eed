// Encodes and decodes the stock dialect's text frames, which may come in a compressed envelope.
import { deflateSync } from "fflate";
import lz from "lz-string";
import { toBase64 } from "../../util/bytes";
import { inflateBounded, ProtocolError, parseJson } from "../protocol/frame";
import { Message } from "../protocol/messages";

/** The relay's limits on a text frame, as sent and once decompressed. */
const MAX_FRAME_BYTES = 1024 * 1024;
const MAX_PLAIN_BYTES = 8 * 1024 * 1024;
/** A smaller message is not worth compressing. */
const MIN_PACKED_BYTES = 1024;

/** Returns the message in a parsed text frame, decompressed if need be. */
export function openEnvelope(frame: unknown): Message {
  const { _lz, _ps, d } = frame as { _lz?: unknown; _ps?: unknown; d?: unknown };
  // The relay has checked the size of this one, which lz-string cannot.
  if (_lz) return Message.parse(JSON.parse(lz.decompressFromBase64(String(d))));
  if (_ps === undefined) return Message.parse(frame);
  if (_ps !== "deflate-raw") throw new ProtocolError("unknown envelope");
  const deflated = Uint8Array.from(atob(String(d)), (char) => char.charCodeAt(0));
  return Message.parse(parseJson(inflateBounded(deflated, MAX_PLAIN_BYTES)));
}

/** Encodes a message as an uncompressed text frame. */
export function plainFrame(type: string, payload: object = {}): string {
  return JSON.stringify({ type, payload, ts: Date.now() });
}

/** Encodes a message, compressed if large (the relay can undo that). Undefined if over the relay's limits. */
export function packedFrame(type: string, payload: object): string | undefined {
  const plain = plainFrame(type, payload);
  if (plain.length < MIN_PACKED_BYTES) return plain;
  const bytes = new TextEncoder().encode(plain);
  if (bytes.length > MAX_PLAIN_BYTES) return undefined;
  const packed = JSON.stringify({ _ps: "deflate-raw", d: toBase64(deflateSync(bytes)) });
  return packed.length <= MAX_FRAME_BYTES ? packed : undefined;
}
