// The dashboard's memory of paired browsers, over good, damaged and blocked storage.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BrowserStore, inPairingOrder, type PairedBrowser } from "../../web/dashboard/paired-browsers";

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

test("the order is that of first pairing, whatever is watched, renamed or paired again", () => {
  const store = new BrowserStore(fakeStorage());
  const on = (day, id, token) => ({ ...browser(id, token), pairedAt: `2026-01-0${day}T00:00:00.000Z` });
  for (const each of [on(1, "z"), on(2, "a"), on(3, "m"), on(4, "z", "second"), on(5, "z", "third")])
    store.add(each);
  store.remember(store.list()[2]);
  store.update(new Map([["third", { state: "online", name: "Renamed" }]]));
  expect(inPairingOrder(store.list()).map(({ name }) => name)).toEqual(["Renamed", "a", "m"]);
});

test("a used link finds its browser, also after pairing again, and only its digest is stored", () => {
  const storage = fakeStorage();
  const store = new BrowserStore(storage);
  store.add(browser("a"), "link-token");
  store.add(browser("a", "newer"));
  expect([store.findByLink("link-token")?.token, store.findByLink("other")]).toEqual(["newer", undefined]);
  expect(storage().getItem()).not.toContain("link-token");
});

test("a demo is forgotten only once the server says that it has ended, and no other browser is", () => {
  const store = new BrowserStore(fakeStorage());
  const named = (id) => ({ ...browser(id, id), name: "Demo" });
  for (const each of [named("demo"), named("real"), named("unheard"), browser("old", "old")]) store.add(each);
  const heard = (isDemo) => ({ state: "offline", name: "Demo", isDemo });
  expect(store.update(new Map(Object.entries({ demo: heard(true), real: heard(false) })))).toEqual([]);
  store.update(new Map(store.list().map(({ token }) => [token, { state: "expired" }])));
  expect(store.list().map(({ id }) => id)).toEqual(["old", "real"]);
});

test("a released dashboard's list opens whole, and stays whole through a rename", () => {
  const file = readFileSync("tests/fixtures/released/v1/dashboard-storage.json", "utf8");
  const text = JSON.parse(file)["fsb.browsers.v1"];
  const [store, [first, ...rest]] = [new BrowserStore(fakeStorage(text)), JSON.parse(text)];
  expect(store.list()).toEqual([first, ...rest]);
  store.update(new Map([[first.token, { state: "online", name: "Renamed" }]]));
  expect(store.list()).toEqual([{ ...first, name: "Renamed" }, ...rest]);
});
