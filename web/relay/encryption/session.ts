// Seals and opens the frames between the source and one viewer.
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64Url } from "../../util/bytes";
import { encodeHeader, Flag, type Frame, ProtocolError } from "../protocol/frame";
import type { Ciphers, Preshared } from "./noise";

/** The inputs of a handshake, which tie it to one grant and one peer number. */
export const presharedFor = (peer: number, sharedKey: string, sourceKey: string): Preshared => ({
  prologue: utf8ToBytes(`fsb 1 peer ${peer}`),
  sharedKey: fromBase64Url(sharedKey),
  initiatorKey: fromBase64Url(sourceKey),
});

export function sealFrame({ sending }: Ciphers, frame: Frame): Frame {
  const sealed = { ...frame, flags: frame.flags | Flag.Encrypted };
  return { ...sealed, body: sending.seal(encodeHeader(sealed), frame.body) };
}

/** Throws unless this is the next frame that the other end sealed. The session is then of no more use. */
export function openFrame({ receiving }: Ciphers, frame: Frame): Frame {
  if (!(frame.flags & Flag.Encrypted)) throw new ProtocolError("a frame is not encrypted");
  const body = receiving.open(encodeHeader(frame), frame.body);
  return { ...frame, flags: frame.flags & ~Flag.Encrypted, body };
}
