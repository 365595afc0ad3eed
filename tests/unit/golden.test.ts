// Checks the wire format against the samples that server/relay/protocol/golden_tests.rs also uses.
import { expect, test } from "vitest";
import { decodeFrame, encodeFrame, Flag, Kind, ProtocolError } from "../../web/relay/protocol/frame";
import { Message, Notice } from "../../web/relay/protocol/messages";
import headers from "../fixtures/golden/frame-headers.json";
import notices from "../fixtures/golden/notices.json";

const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
const UNKNOWN_KIND = 99;
/** The relay sends these only to stock clients. */
const STOCK_TYPES = ["dash:dom-stream-start", "pong"];
const ours = notices.filter(({ type }) => !STOCK_TYPES.includes(type));

test.each(headers.valid)("a $fields.kind frame encodes to its sample and back", ({ fields, hex }) => {
  const frame = {
    kind: Kind[fields.kind] ?? UNKNOWN_KIND,
    flags: (fields.deflated ? Flag.Deflated : 0) | (fields.more ? Flag.More : 0),
    sequence: fields.sequence,
    peer: fields.peer,
    body: bytesOf(fields.body),
  };
  expect(encodeFrame(frame)).toEqual(bytesOf(hex));
  expect(decodeFrame(bytesOf(hex))).toEqual(frame);
});

test.each(headers.invalid)("an invalid header is refused: $reason", ({ hex }) => {
  expect(() => decodeFrame(bytesOf(hex))).toThrow(ProtocolError);
});

test("every kind of frame has a sample", () => {
  const sampled = new Set(headers.valid.map(({ fields }) => fields.kind));
  expect(sampled).toEqual(new Set([...Object.keys(Kind), "Unknown"]));
});

test.each(ours)("$type parses with no field lost", (sample) => {
  expect(Notice.parse(sample)).toStrictEqual(sample);
});

test("every notice has a sample", () => {
  const declared = Notice.def.options.flatMap((option) => option.def.shape.type.def.values);
  expect(new Set(ours.map(({ type }) => type))).toEqual(new Set(declared));
});

test.each(STOCK_TYPES)("%s is a message, but not a notice", (type) => {
  const sample = notices.find((notice) => notice.type === type);
  expect(Message.parse(sample).type).toBe(type);
  expect(Notice.safeParse(sample).success).toBe(false);
});
