// The review of a site map: what it lists and removes, and what it keeps from one review to the next.
import { signal } from "@preact/signals-core";
import { expect, test, vi } from "vitest";
import { applyReview, cutByTyping, keep, remove } from "../../extension/background/features/site-maps/draft";
import { Drafts } from "../../extension/background/features/site-maps/drafts";
import {
  listStrings,
  mentionsAny,
  withoutStrings,
} from "../../extension/background/features/site-maps/map-strings";
import { SiteMaps } from "../../extension/background/features/site-maps/site-maps";
import { SiteMap } from "../../web/api/site-map";

vi.mock("idb-keyval", () => ({
  createStore: () => new Map(),
  get: async (key, store) => structuredClone(store.get(key)),
  set: async (key, value, store) => void store.set(key, structuredClone(value)),
  del: async (key, store) => void store.delete(key),
  entries: async (store) => structuredClone([...store]),
}));

const mapWith = (fields = {}) =>
  SiteMap.parse({ domain: "a.example", pages: { "/": { title: "Home" } }, ...fields });
/** Each string starts with `§`, so that a search of the JSON finds them all. */
const FULL = mapWith({
  ...{ description: "§1", category: "§2", tips: ["§3"], workflows: ["§4"], navigationStrategy: "§5" },
  pages: { "§/": { title: "§6" }, "§/b": { title: "§7" } },
  navigation: [{ label: "§8", path: "§/b" }],
  pageLinks: [{ from: "§/", to: "§/b", label: "§9" }],
  forms: [{ page: "§/", action: "§/b", fields: ["§10"] }],
  keySelectors: { "§/b": [{ selector: "§11", purpose: "§12" }] },
  pageElements: { "§/": [{ text: "§13", id: "§14" }] },
  selectorPreferences: { "§15": "§16" },
  app: { name: "§17", mark: "§18" },
  addedLater: [{ steps: [{ note: "§19", "§20": 1 }] }],
});
const stringsInJson = (map) => [...new Set(JSON.stringify(map).match(/§[^"]*/g))].sort();

test("every string is listed, in fields of any name, and each can be removed", () => {
  expect([...listStrings(FULL).keys()].sort()).toEqual(stringsInJson(FULL));
  expect(withoutStrings(FULL, new Set())).toEqual(FULL);
  for (const text of stringsInJson(FULL))
    expect(stringsInJson(withoutStrings(FULL, new Set([text])))).not.toContain(text);
});

test("a page goes with its links and selectors, and a form that posts to it stays", () =>
  expect(withoutStrings(FULL, new Set(["§/b"]))).toEqual({
    ...FULL,
    ...{ pages: { "§/": { title: "§6" } }, navigation: [], pageLinks: [], keySelectors: {} },
    forms: [{ page: "§/", action: "", fields: ["§10"] }],
  }));

test.each([
  [
    "Ana Ruiz",
    ["Menu for ANA  RUÍZ", "/u/ana-ruiz", "#anaRuiz", "/anaruiz", "?n=Ana%20Ruiz"],
    ["Diana Ruiz", "Ana"],
  ],
  ["4471", ["#acct4471", "••4471"], ["44710"]],
  ["山田", ["山田さんのページ"], ["山口"]],
  [
    "/docs",
    ["/docs", "Open /docs.", "https://a.example/docs?x"],
    ["Docs", "/docs/a", "/api/docs", "/docs.html"],
  ],
  ["/", ["/"], ["/a", "a / b"]],
  ["(*)", ["a (*)"], ["a"]],
])("%s is found however it is written", (term, mentions, others) =>
  expect([...mentions, ...others].filter(mentionsAny([term]))).toEqual(mentions),
);

test("choices and notes hold for the next crawl, saved or not, and new private text is left out", async () => {
  const drafts = new Drafts();
  const target = "own:a.example";
  const crawl = async (titles, base?) => {
    const pages = Object.fromEntries(titles.map((title, index) => [`/p${index}`, { title }]));
    await drafts.open({
      source: "crawl",
      target,
      base,
      map: mapWith({ pages }),
      signedInOnly: ["Pay", "Elm Row"],
    });
    const [draft, ...others] = await drafts.list();
    expect(others).toEqual([]);
    return draft;
  };
  const first = await crawl(["Pay", "Ana Ruiz", "Old"]);
  const choices = keep(remove(remove(first.edits, "ana ruiz"), "/p2"), ["Pay"]);
  await drafts.edit(first.id, { ...choices, description: "A bank", tips: "One\nTwo" });

  const second = await crawl(["Pay", "Ana Ruiz", "Old"]);
  const saved = await drafts.result(second.id, second.edits, undefined);
  await drafts.finish(second.id, second.edits);

  const third = await crawl(["Pay", "Cards of Ana Ruiz", "Old", "Elm Row", "New"], saved);
  const { pages, description, tips } = await drafts.result(third.id, third.edits, saved);
  expect(pages).toEqual({
    "/p0": { title: "Pay" },
    "/p1": { title: "" },
    "/p3": { title: "" },
    "/p4": { title: "New" },
  });
  expect([description, tips]).toEqual(["A bank", ["One", "Two"]]);
});

async function siteMaps() {
  vi.stubGlobal("chrome", { tabs: { query: async () => [] } });
  const maps = await SiteMaps.load(signal({}), {}, signal({ serverOrigins: [] }));
  const newest = async () => {
    const { id } = (await maps.state()).drafts[0];
    return { id, ...(await maps.draft(id)) };
  };
  return { maps, newest };
}

test("an upload's emails, sessions and greetings are left out until ticked", async () => {
  const { maps, newest } = await siteMaps();
  const personal = ["Hello, Ana", "/pay;jsessionid=ABC", "ana@a.example"];
  const forms = [{ page: "/", action: personal[1] }];
  const pageElements = { "/": [{ text: personal[2] }, { text: "Hello World" }] };
  await maps.review(mapWith({ pages: { "/": { title: personal[0] } }, forms, pageElements }));
  const draft = await newest();
  const leftOut = (edits) =>
    applyReview(draft, edits).strings.flatMap(({ text, isInResult }) => (isInResult ? [] : text));
  expect(leftOut(draft.edits)).toEqual(personal);
  expect(leftOut(keep(draft.edits, personal))).toEqual([]);
  await expect(maps.keepDraft(draft.id, remove(draft.edits, "/"))).rejects.toThrow("needs a page");
});

test("editing an installed map leaves one's own alone, and another review's work waits", async () => {
  const { maps, newest } = await siteMaps();
  await maps.keep(mapWith({ tips: ["Mine"] }));
  await maps.syncSource.store.accept("hub:x", {
    map: mapWith(),
    hub: { id: "x", revision: 1, author: null },
  });
  await maps.edit("own:a.example");
  await maps.editDraft((await newest()).id, { category: "unsaved" });

  await maps.edit("hub:x");
  const { id, edits } = await newest();
  await expect(maps.publishDraft(id, edits)).rejects.toThrow("You have your own map");
  await maps.keepDraft(id, { ...edits, tips: "Theirs" });
  expect([(await maps.read("own:a.example")).tips, (await maps.read("hub:x")).tips]).toEqual([
    ["Mine"],
    ["Theirs"],
  ]);
  await expect(maps.install({ id: "x", domain: "a.example" })).rejects.toThrow("You have edited your copy");

  await maps.edit("own:a.example");
  expect((await newest()).edits.category).toBe("unsaved");
});

test("a description that both sides changed is quoted, and the choice to erase stays", async () => {
  const { maps, newest } = await siteMaps();
  await maps.keep(mapWith({ description: "Old" }));
  await maps.edit("own:a.example");
  const { id, edits } = await newest();
  await maps.keep(mapWith({ description: "Theirs" }));
  await expect(maps.keepDraft(id, { ...edits, description: "Mine", erasesEarlier: true })).rejects.toThrow(
    "Its description is now “Theirs”, which yours would replace",
  );
  expect(await newest()).toMatchObject({ map: { description: "Mine" }, edits: { erasesEarlier: true } });
});

test("a change that arrives during a review is merged, and shown before it is saved", async () => {
  const { maps, newest } = await siteMaps();
  await maps.keep(mapWith({ tips: ["Old", "Dropped"] }));
  await maps.edit("own:a.example");
  const stale = await newest();
  await maps.keep(mapWith({ tips: ["Old", "Synced"], category: "bank" }));
  const edits = { ...stale.edits, description: "Mine", tips: "Old\nDropped\nTyped" };
  await expect(maps.keepDraft(stale.id, edits)).rejects.toThrow("changed while you were reviewing");
  const merged = await newest();
  await maps.keepDraft(merged.id, merged.edits);
  expect(await maps.read("own:a.example")).toEqual(
    mapWith({ description: "Mine", category: "bank", tips: ["Old", "Typed", "Synced"] }),
  );
});

test("a note counts as left out once a word of it is deleted, and not when it only grows or moves", () => {
  const map = mapWith({ description: "Ana Ruiz's bank", tips: ["Log in first", "Ask Bo"] });
  const cutBy = (typed) =>
    [...listStrings(map).keys()].filter(cutByTyping(map, { removed: [], kept: [], ...typed }));
  expect(cutBy({})).toEqual([]);
  expect(cutBy({ description: "A bank" })).toEqual(["Ana Ruiz's bank"]);
  expect(cutBy({ tips: "Log in first" })).toEqual(["Ask Bo"]);
  expect(cutBy({ description: "Ana Ruiz's old bank", tips: "Ask Bo\nLog in first, then wait" })).toEqual([]);
});
