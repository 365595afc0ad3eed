// How a file's text is cut into pages, and how a PDF's copy is checked against the one on show.
import fc from "fast-check";
import { expect, test } from "vitest";
import { textPage } from "../../extension/background/features/browser-tools/paging";
import { matchesText } from "../../extension/background/features/browser-tools/pdf-file";

test("following nextPage gives the whole text, and never half of a character", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "\n", "😀"), maxLength: 40 });
  const check = (text, maxChars) => {
    const parts = [];
    for (let page = 1; page; page = textPage(text, page, maxChars).nextPage)
      parts.push(textPage(text, page, maxChars).text);
    expect(parts.join("")).toBe(text);
    expect(parts.filter((part) => !part.isWellFormed())).toEqual([]);
    expect(() => textPage(text, parts.length + 1, maxChars)).toThrow(`The last one is ${parts.length}`);
  };
  fc.assert(fc.property(texts, fc.integer({ min: 2, max: 9 }), check), { seed: 1 });
});

test.each([
  ["Total 12", 1, "12\nTotal", true],
  ["Total 12", 1, "Total 13", false],
  ["Total 12", 1, "Total 12 Paid", false],
  ["Total 12", 2, "Total 12 Paid", true],
  ["Total 12", 2, "Total 13 Paid", false],
])("the page %j of %i, against the viewer's %j: %s", (text, pageCount, shown, isSame) => {
  expect(matchesText({ pages: [{ text, fields: [] }], pageCount }, shown)).toBe(isSame);
});
