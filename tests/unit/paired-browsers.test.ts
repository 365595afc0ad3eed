// The dashboard's memory of paired browsers, over good, damaged and blocked storage.
import fc from "fast-check";
import { expect, test } from "vitest";
import { BrowserStore, type PairedBrowser } from "../../web/dashboard/paired-browsers";

const browser = (id: string, token = `grant-${id}`): PairedBrowser => ({
  id,
  name: id,
  token,
  scope: "view",
  pairedAt: "2026-01-02T03:04:05.678Z",
});

function fakeStorage(text: string | null = null) {
  const storage = {
    getItem: () => text,
    setItem(_: string, value: string) {
      text = value;
    },
  };
  return () => storage;
}
const throwBlocked = (): never => {
  throw new Error("blocked");
};

test("a new pairing with a known browser replaces the old one and comes first", () => {
  const store = new BrowserStore(fakeStorage());
  for (const each of [browser("a"), browser("b"), browser("a", "newer")]) store.remember(each);
  expect(store.list()).toEqual([browser("a", "newer"), browser("b")]);
});

test("two tabs keep each other's changes", () => {
  const shared = fakeStorage();
  const [one, two] = [new BrowserStore(shared), new BrowserStore(shared)];
  one.remember(browser("a"));
  two.remember(browser("b"));
  one.forget(browser("a"));
  expect(two.list()).toEqual([browser("b")]);
});

test("damaged entries do not cost the readable ones", () => {
  const text = JSON.stringify([null, { id: 1 }, { ...browser("a"), pairedAt: "never" }, browser("b")]);
  expect(new BrowserStore(fakeStorage(text)).list()).toEqual([browser("b")]);
});

test("whatever was stored, a new pairing is kept", () => {
  const keeps = fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
    const storage = fakeStorage(text);
    new BrowserStore(storage).remember(browser("a"));
    expect(new BrowserStore(storage).list()).toEqual([browser("a")]);
  });
  fc.assert(keeps, { seed: 1 });
});

test.each([
  ["blocked", throwBlocked],
  ["full", () => ({ getItem: () => null, setItem: throwBlocked })],
])("with %s storage, pairings last as long as the page", (_, storage) => {
  const store = new BrowserStore(storage);
  store.remember(browser("a"));
  expect(store.list()).toEqual([browser("a")]);
  expect(store.persistent).toBe(false);
});
