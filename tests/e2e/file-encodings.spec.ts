// Importing files in each encoding. These need a browser, since Node has no FileReader.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "UTF-16LE": utf16,
  "UTF-16BE": (text) => utf16(text).swap16(),
};
const NOT_TEXT = "The file is not text in UTF-8 or UTF-16. Save it as UTF-8.";

const choose = (page, buffer) =>
  page
    .locator("input[type=file]")
    .setInputFiles({ name: "saved.json", mimeType: "application/json", buffer });

test("an API document opens in UTF-8 and UTF-16, and any other file is refused", async ({ owner }) => {
  const options = await owner.options("capabilities");
  const json = (title) =>
    JSON.stringify({ openapi: "3.0.0", info: { title }, paths: { "/a": { get: {} } } }, null, 2);
  const yaml = (title) => `openapi: 3.0.0\ninfo:\n  title: ${title}\npaths:\n  /a:\n    get: {}\n`;
  for (const [name, encode] of Object.entries(ENCODINGS)) {
    for (const format of [json, yaml]) {
      await choose(options, encode(format(`Menü 机票 in ${name}`)));
      await expect(options.getByLabel("Name", { exact: true })).toHaveValue(`Menü 机票 in ${name}`);
      await options.getByRole("button", { name: "Cancel" }).click();
    }
  }
  for (const buffer of [Buffer.from(json("Menü"), "latin1"), readFileSync("extension/static/icons/16.png")]) {
    await options.reload();
    await choose(options, buffer);
    await expect(options.getByRole("alert")).toHaveText(NOT_TEXT);
  }
});

test("an export of memories opens in UTF-8 and UTF-16, with its text unchanged", async ({ owner }) => {
  await owner.service("memory", "save", { type: "semantic", text: "Placeholder", domain: "" });
  const options = await owner.options("memory");
  const download = options.waitForEvent("download");
  await options.getByRole("button", { name: "Export" }).click();
  const exported = readFileSync(await (await download).path(), "utf8");
  const rows = options.getByRole("list", { name: "Memories" }).locator("strong");
  const expectImported = async (text, encode) => {
    await owner.service("memory", "clear");
    await choose(options, encode(exported.replace("Placeholder", text)));
    await expect(rows).toHaveText([text]);
  };

  for (const [name, encode] of Object.entries(ENCODINGS))
    await expectImported(`Café 机票 🛫 in ${name}`, encode);
  await expectImported("A page showed \ufffd here", ENCODINGS["UTF-8"]);

  await choose(options, Buffer.from(exported.replace("Placeholder", "Café"), "latin1"));
  await expect(options.getByRole("alert")).toHaveText(`Nothing was imported. ${NOT_TEXT}`);
});
