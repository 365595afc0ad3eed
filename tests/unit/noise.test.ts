// The handshake gives the same bytes as an independent implementation: noiseprotocol 0.3.1, from PyPI.
import { x25519 } from "@noble/curves/ed25519.js";
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { initiate, respond } from "../../web/relay/encryption/noise";

const filled = (byte: number) => new Uint8Array(32).fill(byte);
const [STATIC_KEY, HEADER] = [filled(1), utf8ToBytes("header")];
const PRESHARED = {
  prologue: utf8ToBytes("fsb 1 peer 7"),
  sharedKey: filled(2),
  initiatorKey: x25519.getPublicKey(STATIC_KEY),
};
/** With the ephemeral keys `filled(3)` and `filled(4)`. Each end then seals "first" and "second". */
const VECTOR = {
  offer: "5dfedd3b6bd47f6fa28ee15d969d5bb0ea53774d488bdaf9df1c6e0124b3ef2240f48dcf33d63371dbc7a9f5b1921cee",
  accept: "ac01b2209e86354fb853237b5de0f4fab13c7fcbf433a61c019369617fecf10b756e734b06453f627ad77f6ed9cfdf27",
  initiator: ["fd3d02243a54e452cbd74951494585f9b8c99e9458", "af9c25f56ef12abe82018db06d4c8fba8c607f652f6c"],
  responder: ["d2e55bcdd00d13bfbda60ed58be4baf5b442ed37d5", "9a37305b41b4bfdbc670558cfa69aa601d1090e5a716"],
};

test("both ends write and read the reference's bytes", () => {
  const random = vi.spyOn(crypto, "getRandomValues");
  onTestFinished(() => random.mockRestore());
  random.mockImplementationOnce(() => filled(3));
  const offer = initiate(PRESHARED, STATIC_KEY);
  random.mockImplementationOnce(() => filled(4));
  const responder = respond(PRESHARED, hexToBytes(VECTOR.offer));
  const initiator = offer.finish(hexToBytes(VECTOR.accept));
  const texts = ["first", "second"].map(utf8ToBytes);
  const sealedBy = ({ sending }) => texts.map((text) => bytesToHex(sending.seal(HEADER, text)));
  expect({
    offer: bytesToHex(offer.message),
    accept: bytesToHex(responder.message),
    initiator: sealedBy(initiator),
    responder: sealedBy(responder),
  }).toEqual(VECTOR);
  expect(VECTOR.initiator.map((hex) => responder.receiving.open(HEADER, hexToBytes(hex)))).toEqual(texts);
  expect(VECTOR.responder.map((hex) => initiator.receiving.open(HEADER, hexToBytes(hex)))).toEqual(texts);
});

test.each(["prologue", "sharedKey", "initiatorKey"])("an offer with another %s is refused", (name) => {
  expect(() => respond({ ...PRESHARED, [name]: filled(9) }, hexToBytes(VECTOR.offer))).toThrow("invalid tag");
});

test("the shared key is not enough to pose as the initiator", () => {
  const impostor = initiate(PRESHARED, filled(9));
  const { message } = respond(PRESHARED, impostor.message);
  expect(() => impostor.finish(message)).toThrow("invalid tag");
});
