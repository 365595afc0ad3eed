import fc from "fast-check";
import { deflateSync } from "fflate";
import { expect, test } from "vitest";
import {
  decodeFrame,
  encodeFrame,
  Flag,
  fragments,
  inflateBounded,
  MAX_BODY_BYTES,
  ProtocolError,
  Reassembler,
  unpack,
} from "../../web/relay/protocol/frame";

const seeded = { seed: 1, numRuns: 200 };
const u32 = fc.nat(2 ** 32 - 1);

test("a frame reads back as it was written", () => {
  const frame = fc.record(
    { kind: fc.nat(255), flags: fc.nat(65535), sequence: u32, peer: u32, body: fc.uint8Array() },
    { noNullPrototype: true },
  );
  fc.assert(
    fc.property(frame, (one) => void expect(decodeFrame(encodeFrame(one))).toEqual(one)),
    seeded,
  );
});

test("arbitrary bytes decode only with a whole header of version 1", () => {
  const property = fc.property(fc.nat(2), fc.uint8Array({ maxLength: 20 }), (version, rest) => {
    const bytes = Uint8Array.of(version, ...rest);
    if (version === 1 && bytes.length >= 12) expect(encodeFrame(decodeFrame(bytes))).toEqual(bytes);
    else expect(() => decodeFrame(bytes)).toThrow(ProtocolError);
  });
  fc.assert(property, seeded);
});

test("any text survives being cut into fragments", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), fc.nat(50), (text, times) => {
    const reassembler = new Reassembler();
    const bodies = fragments(text.repeat(times)).map((part) => reassembler.push(part));
    expect(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bodies.at(-1))).toBe(text.repeat(times));
  });
  fc.assert(property, seeded);
});

test.each([0, 1, 262_143, 262_144, 262_145, 1_000_000])(
  "%i bytes come whole with the last fragment",
  (size) => {
    const bytes = Uint8Array.from({ length: size }, (_, i) => i * 31);
    const reassembler = new Reassembler();
    const bodies = fragments(bytes).map((part) => reassembler.push(part));
    expect(Buffer.compare(bodies.pop(), bytes)).toBe(0);
    expect(bodies.filter(Boolean)).toEqual([]);
  },
);

test("inflating stops at the limit", () => {
  const bomb = deflateSync(new Uint8Array(5_000_000));
  expect(inflateBounded(bomb, 5_000_000)).toHaveLength(5_000_000);
  expect(() => inflateBounded(bomb, 4_999_999)).toThrow("inflates to more than");
});

test("a body that never ends is refused, and the next one is read", () => {
  const reassembler = new Reassembler();
  const part = { flags: Flag.More, body: new Uint8Array(MAX_BODY_BYTES / 4) };
  for (let i = 0; i < 3; i++) reassembler.push(part);
  expect(() => reassembler.push(part)).toThrow("larger than");
  expect(reassembler.push({ flags: 0, body: Uint8Array.of(7) })).toEqual(Uint8Array.of(7));
});

test("an encrypted body is refused by name", () => {
  expect(() => unpack({ flags: Flag.Encrypted, body: new Uint8Array() })).toThrow("encrypted");
});
