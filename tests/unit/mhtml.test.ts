import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMhtml } from "../../extension/background/sharing/mhtml";

const BOUNDARY = "----MultipartBoundary--x----";
const part = (type, encoding, url, body) =>
  `\r\n--${BOUNDARY}\r\nContent-Type: ${type}\r\nContent-Transfer-Encoding: ${encoding}\r\nContent-Location: ${url}\r\n\r\n${body}`;
const archive = (...parts) =>
  `Content-Type: multipart/related;\r\n\tboundary="${BOUNDARY}"\r\n\r\n${parts.join("")}\r\n--${BOUNDARY}--\r\n`;

test("any bytes read back from either encoding", async () => {
  const property = fc.asyncProperty(fc.uint8Array({ size: "medium" }), async (bytes) => {
    const base64 = Buffer.from(bytes).toString("base64").replace(/.{76}/g, "$&\r\n");
    const quote = (byte) =>
      byte > 61 && byte < 127
        ? String.fromCharCode(byte)
        : `=${byte.toString(16).padStart(2, "0").toUpperCase()}`;
    const quoted = [...bytes].map((byte, at) => quote(byte) + (at % 20 === 19 ? "=\r\n" : "")).join("");
    const files = parseMhtml(
      archive(
        part("image/png", "base64", "http://a/1", base64),
        part("text/css", "quoted-printable", "http://a/2#x", quoted),
      ),
    );
    for (const url of ["http://a/1", "http://a/2"])
      expect(new Uint8Array(await files.get(url)().arrayBuffer())).toEqual(bytes);
  });
  await fc.assert(property, { seed: 1 });
});

test("a page's own markup cannot be read from an archive", () => {
  const files = parseMhtml(
    archive(
      part("image/png", "base64", "http://a/1", ""),
      part("text/html", "quoted-printable", "http://a/2", "x"),
    ),
  );
  expect([...files.keys()]).toEqual(["http://a/1"]);
});

test("text that is no archive is an error", () => {
  expect(() => parseMhtml("<html>")).toThrow("no MIME boundary");
});
