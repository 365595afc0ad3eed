// Sites, server addresses and lists, as people type them into the extension's settings.
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings, errorsByField, MAX_LIST_LINES, Settings } from "../../extension/shared/settings";
import { isListed, isMirrorPage, parseServerUrl, parseSite } from "../../extension/shared/sites";

const SEEDED = { seed: 1, numRuns: 300 };
const defaults = defaultSettings("http://127.0.0.1:3847");

test.each([
  ["bank.example", "bank.example"],
  ["\uFEFF  Bank.EXAMPLE\r", "bank.example"],
  ["HTTPS://www.bank.example:8443/login?next=/#top", "bank.example"],
  ["*.bank.example", "bank.example"],
  ["*://*.bank.example/*", "bank.example"],
  [".bank.example.", "bank.example"],
  ["ｂａｎｋ．example", "bank.example"],
  ["Bücher.example", "xn--bcher-kva.example"],
  ["www.com", "www.com"],
  ["localhost:3000", "localhost"],
  ["192.168.1.1/admin", "192.168.1.1"],
  ["[::1]:8080", "[::1]"],
])("the site in %j is %s", (typed, site) => expect(parseSite(typed)).toBe(site));

test.each(["", "*", "bank.*", "my bank", "a.example, b.example", "https://", "a..example"])(
  "%j is not a site",
  (typed) => expect(parseSite(typed)).toBeUndefined(),
);

test.each([
  ["https://bank.example/", true],
  ["http://login.eu.BANK.example.:8080/x", true],
  ["blob:https://bank.example/1234", true],
  ["view-source:https://bank.example/", true],
  ["https://bücher.example/", true],
  ["https://notbank.example/", false],
  ["https://bank.example.org/", false],
  ["https://bank.example@other.example/", false],
  ["about:srcdoc", false],
])("%s is listed: %s", (url, listed) => {
  expect(isListed(url, ["bank.example", "xn--bcher-kva.example"])).toBe(listed);
});

test("listing any page's address covers that page", () => {
  const covers = (url: string) => isListed(url, [parseSite(url) ?? ""]);
  fc.assert(fc.property(fc.webUrl({ withQueryParameters: true, withFragments: true }), covers), SEEDED);
});

test("saving what was saved changes nothing", () => {
  const line = fc.oneof(fc.domain(), fc.webUrl(), fc.string({ unit: "grapheme" }));
  const isStable = fc.property(fc.array(line, { maxLength: 2 }), (neverShare) => {
    const once = Settings.safeParse({ ...defaults, neverShare }).data;
    if (once) expect(Settings.parse(once)).toEqual(once);
  });
  fc.assert(isStable, SEEDED);
});

test.each([
  [" HTTPS://FSB.Example.com/dashboard#pair=1 ", "https://fsb.example.com"],
  ["fsb.example.com", "https://fsb.example.com"],
  ["localhost:3847", "http://localhost:3847"],
  ["192.168.1.20:3847/", "http://192.168.1.20:3847"],
  ["nas.local:3847", "http://nas.local:3847"],
  ["[::1]:3847", "http://[::1]:3847"],
  ["", undefined],
  ["ftp://fsb.example.com", undefined],
  ["javascript:alert(1)", undefined],
  ["https://user:secret@fsb.example.com", undefined],
  ["my server", undefined],
])("the server in %j is %s", (typed, origin) => expect(parseServerUrl(typed)).toBe(origin));

test.each([
  ["http://localhost:3847/dashboard#pair=1", true],
  ["http://[::1]:3847/embed", true],
  ["https://fsb.example.com/try/sample", true],
  ["http://127.0.0.1:3847/", false],
  ["http://127.0.0.1:3000/dashboard", false],
  ["https://fsb.example.com/trying", false],
  ["https://shop.example.com/dashboard", false],
])("%s shows a mirror: %s", (url, shows) => {
  expect(isMirrorPage(url, ["http://127.0.0.1:3847", "https://fsb.example.com"])).toBe(shows);
});

test("a list drops blank lines and repeats", () => {
  const neverShare = ["A.example\r", " ", "https://a.example/", "b.example", ""];
  expect(Settings.parse({ ...defaults, neverShare }).neverShare).toEqual(["a.example", "b.example"]);
});

test("each field's first problem is named, with its line", () => {
  const { error } = Settings.safeParse({
    ...defaults,
    neverShare: ["a.example", "", "my bank", "*"],
    maskSelectors: Array(MAX_LIST_LINES + 1).fill("p"),
  });
  expect(error && errorsByField(error)).toEqual({
    neverShare: "Line 3: “my bank” is not one site, such as bank.example.",
    maskSelectors: "The list is longer than 1000 lines.",
  });
});
