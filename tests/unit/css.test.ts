import fc from "fast-check";
import { expect, test } from "vitest";
import { parseImport, replaceUrls, resolveImageSets, splitRules, urlsIn } from "../../web/mirror/css";

const seeded = { seed: 1, numRuns: 300 };
const tricky = fc.string({ unit: fc.constantFrom(..."ab{};()'\"\\/* ", "url(", "é", "\n", "\t") });

test("URLs are found in every spelling, and not in strings or comments", () => {
  const css = `a{b:URL( x.png );c:url('y\\'.png');d:url("\\7a .png");e:"url(no)"}/* url(no) */`;
  expect(urlsIn(css)).toEqual(["x.png", "y'.png", "z.png"]);
});

test.each([
  [
    'a{b:image-set("x" 1x type("image/png"),url(y) 2x);c:"no"}',
    'a{b:image-set(url("X") 1x type("image/png"),url("Y") 2x);c:"no"}',
  ],
  ["a{b:-WEBKIT-image-set('x' 1x)}", 'a{b:-WEBKIT-image-set(url("X") 1x)}'],
  ['a{b:src("x");c:url("y" cross-origin(anonymous))}', 'a{b:src("X");c:url("Y" cross-origin(anonymous))}'],
  [String.raw`a{b:\75 r\6c(\78 y)}`, 'a{b:url("XY")}'],
  [
    '@font-face{src:local("no"),url(x) format("woff")}',
    '@font-face{src:local("no"),url("X") format("woff")}',
  ],
  ["a{b:my-url(no);c:url(x", 'a{b:my-url(no);c:url("X")'],
])("%s has its URLs replaced, and nothing else", (css, expected) => {
  expect(replaceUrls(css, (url) => url.toUpperCase())).toBe(expected);
});

test("keeping every URL changes no text, however broken", () => {
  const css = fc.string({ unit: fc.constantFrom(..."a,;()'\"\\/* \n", "url(", "image-set(", "src(") });
  const property = fc.property(css, (text) => {
    const seen = [];
    expect(replaceUrls(text, (url) => void seen.push(url))).toBe(text);
    expect(seen).toEqual(urlsIn(text));
  });
  fc.assert(property, seeded);
});

test.each([
  [1, '"a,1" 1x'],
  [1.25, "url(3x.png) 192dpi"],
  [4, "linear-gradient(red, blue) 3x"],
])("at a pixel ratio of %s, an image set is reduced to %s", (ratio, option) => {
  const set =
    'image-set("n" type("image/none"), url(3x.png) 192dpi, "a,1" 1x, linear-gradient(red, blue) 3x)';
  expect(resolveImageSets(`a{b:${set},${set}}`, ratio)).toBe(
    `a{b:image-set(${option}),image-set(${option})}`,
  );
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

test("only an import's media query is resolved, although its other parts can look like one", () => {
  const parsed = parseImport('@import "(grid).css" supports(color: red) (color);', () => "all");
  expect(parsed.url).toBe("(grid).css");
  expect(parsed.wrap("x{}")).toBe("@supports (color: red){@media all{x{}}}");
});

test("an import keeps its layer and conditions", () => {
  const parsed = parseImport('@import "a.css" layer(base) supports((display: grid)) screen;');
  expect(parsed.url).toBe("a.css");
  expect(parsed.wrap("x{}")).toBe("@supports ((display: grid)){@media screen{@layer base{x{}}}}");
});
