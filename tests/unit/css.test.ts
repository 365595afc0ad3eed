import fc from "fast-check";
import { expect, test } from "vitest";
import { parseImport, replaceUrls, splitRules } from "../../web/mirror/css";

const seeded = { seed: 1, numRuns: 300 };
const tricky = fc.string({ unit: fc.constantFrom(..."ab{};()'\"\\/* ", "url(", "é", "\n", "\t") });

function urlsIn(css) {
  const found = [];
  replaceUrls(css, (url) => void found.push(url));
  return found;
}

test("URLs are found in every spelling, and not in strings or comments", () => {
  const css = `a{b:URL( x.png );c:url('y\\'.png');d:url("\\7a .png");e:"url(no)"}/* url(no) */`;
  expect(urlsIn(css)).toEqual(["x.png", "y'.png", "z.png"]);
});

test("a URL may go on over several lines", () => {
  expect(urlsIn("a{--b:url('x\\\ny\\\r\nz')}")).toEqual(["xyz"]);
});

test("any replacement reads back as that one URL", () => {
  const property = fc.property(tricky, (url) => {
    expect(urlsIn(replaceUrls("a{b:url(x)}", () => url))).toEqual([url]);
  });
  fc.assert(property, seeded);
});

test("a sheet splits into the rules that it was joined from", () => {
  const text = tricky.map((one) => JSON.stringify(one));
  const rule = fc.oneof(
    text.map((one) => `a{content:${one}}`),
    text.map((one) => `@import url(${one});`),
    text.map((one) => `@media print{a[b=${one}]{c:d;}}`),
  );
  const property = fc.property(fc.array(rule), fc.constantFrom("", "\r\n", "/*};*/"), (rules, gap) => {
    expect(splitRules(rules.join(gap))).toEqual(rules);
  });
  fc.assert(property, seeded);
});

test("a rule left open is closed, as a browser would", () => {
  expect(splitRules("a{b:c}@media print{d{e:f")).toEqual(["a{b:c}", "@media print{d{e:f}}"]);
});

test("an import keeps its layer and conditions", () => {
  const parsed = parseImport('@import "a.css" layer(base) supports((display: grid)) screen;');
  expect(parsed.url).toBe("a.css");
  expect(parsed.wrap("x{}")).toBe("@supports ((display: grid)){@media screen{@layer base{x{}}}}");
});
