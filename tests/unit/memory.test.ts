// What is learned from a session, what is kept, and what is found again.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { consolidate } from "../../extension/background/features/memory/consolidate";
import {
  MAX_MEMORIES,
  MAX_MEMORY_CHARS,
  memoryInvolves,
  StoredMemory,
} from "../../extension/background/features/memory/entry";
import { extractMemories } from "../../extension/background/features/memory/extract";
import { fromFile, parseExport, toFile } from "../../extension/background/features/memory/file";
import { buildGuide, generalGuides } from "../../extension/background/features/memory/guide";
import { recall } from "../../extension/background/features/memory/recall";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";
import { SiteMap } from "../../web/api/site-map";
import { DAY_MS } from "../../web/util/time";

const NOW = 1000 * DAY_MS;
let ids = 0;
const withId = (memory) => ({ ...memory, id: `m${ids++}` });
const entry = (text, more = {}) =>
  withId(StoredMemory.parse({ type: "semantic", text, updatedAt: NOW, ...more }));
const ADD = { tag: "button", role: "button", text: "Add", selector: "#add" };
const step = (more = {}) => ({
  tool: "click",
  arguments: { selector: "e7" },
  success: true,
  hadEffect: true,
  url: "https://www.shop.example/socks?size=9",
  elements: [ADD],
  ...more,
});
const missed = (selector) =>
  step({ arguments: { selector }, success: false, errorCode: "ELEMENT_NOT_FOUND", elements: undefined });
const session = (more = {}) => ({
  id: "s",
  source: "autopilot",
  task: "Buy socks",
  status: "completed",
  result: "Bought.",
  origins: ["https://www.shop.example"],
  steps: [step()],
  ...more,
});
const learn = (entries, more, at = NOW) =>
  consolidate([...entries, ...extractMemories(session(more), at, TOOL_DEFINITIONS).map(withId)], at);
const texts = (entries) => entries.map(({ text }) => text);

test.each(["#ag-275-input", "#id-558f6d31-5c0b>button", "#\\:r1\\:"])("%s is not remembered", (selector) => {
  const learned = texts(learn([], { steps: [step({ elements: [{ ...ADD, selector }] })] }));
  expect(learned.join()).toContain("click button “Add”");
  expect(learned.join()).not.toContain(selector);
});

test("a run leaves its task, its steps and its selectors, filed under the site it worked on", () => {
  const steps = [
    step({
      tool: "navigate",
      arguments: { url: "shop.example" },
      url: "https://news.example/",
      elements: [],
    }),
    missed(".buy"),
    step({ tool: "read_page", arguments: {}, elements: [] }),
    step(),
  ];
  const learned = learn([], {
    steps,
    origins: ["news", "www.shop", "pay"].map((name) => `https://${name}.example`),
  });
  expect(texts(learned)).toEqual([
    "Buy socks\nEnded as completed: Bought.\nFailed with ELEMENT_NOT_FOUND: click",
    "Buy socks\nStart at https://news.example/\n1. navigate url: shop.example\n2. click button “Add” (#add)",
    "The button “Add” on /socks\nSelector: #add",
  ]);
  expect(learned.map(({ domain }) => domain)).toEqual(Array(3).fill("shop.example"));
  expect(recall(learned, { query: "socks", site: "news.example" }, NOW)).toHaveLength(2);
  expect(learned.map((one) => memoryInvolves(one, ["pay.example"]))).toEqual([true, true, false]);
});

test.each([
  { source: "replay" },
  { source: "mcp", status: "idle" },
  { status: "failed", steps: [] },
  { origins: [] },
])("nothing is learned from %j", (more) =>
  expect(extractMemories(session(more), NOW, TOOL_DEFINITIONS)).toEqual([]),
);

test("whatever a page or a task says, every memory is within bounds and can be synced", () => {
  const text = fc.string({ unit: "binary", maxLength: 400, size: "max" });
  fc.assert(
    fc.property(text, text, fc.integer({ min: 1, max: 60 }), (task, name, count) => {
      const steps = Array(count).fill(
        step({ arguments: { text: name }, elements: [{ ...ADD, text: name }] }),
      );
      const learned = extractMemories(
        session({ task: `Do ${task}`, result: name, steps }),
        NOW,
        TOOL_DEFINITIONS,
      );
      expect(learned.map(({ type }) => type)).toEqual(["task", "procedural", "semantic"]);
      for (const { text } of learned)
        expect(text.isWellFormed() && text.length <= MAX_MEMORY_CHARS).toBe(true);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("repeats merge, and a failure counts against what worked without replacing it", () => {
  const first = learn([], {});
  const second = learn(first, { task: "buy SOCKS!" }, NOW + 1);
  const third = learn(second, { status: "failed", steps: [step({ elements: [] }), missed("#add")] }, NOW + 2);
  const byType = Object.fromEntries(third.map((one) => [one.type, one]));
  expect(third.map(({ id }) => id).sort()).toEqual(first.map(({ id }) => id).sort());
  expect(byType.task).toMatchObject({ runs: 3, successes: 2, outcome: "failed" });
  expect(byType.procedural).toMatchObject({ runs: 3, successes: 2, text: expect.stringContaining("#add") });
  expect(byType.semantic).toMatchObject({ runs: 3, successes: 2, outcome: "not found", text: first[2].text });
  expect(learn([], { status: "failed", steps: [missed("#add")] }).map(({ type }) => type)).toEqual(["task"]);
});

test.each([
  { errorCode: "APPROVAL_DENIED" },
  { errorCode: "NO_ANSWER" },
  { errorCode: "RECIPE_CONSENT_MUTATING_REQUIRED", approval: "refused" },
  { errorCode: "APPROVAL_OUTDATED", approval: "approved" },
  { errorCode: "TAKEN_OVER" },
])("a step that ends with %j is learned neither as broken nor as a step", (more) => {
  const pay = step({ success: false, elements: [{ ...ADD, text: "Pay", selector: "#pay" }], ...more });
  const learned = texts(learn([], { steps: [step({ approval: "approved" }), pay] }));
  const notice = /\nA step that the user did not approve is left out.*/;
  expect(learned.map((text) => text.replace(notice, ""))).toEqual(texts(learn([], {})));
  expect(notice.test(learned.join())).toBe(!/APPROVAL_OUTDATED|TAKEN_OVER/.test(more.errorCode));
});

test("a run that fails after a refusal does not count against its procedure", () => {
  const steps = [step(), step({ success: false, errorCode: "APPROVAL_DENIED" })];
  const learned = learn(learn([], {}), { status: "failed", steps }, NOW + 1);
  expect(learned.find(({ type }) => type === "procedural")).toMatchObject({ runs: 1, successes: 1 });
});

test("a steered run is remembered with the messages that the model read, however long its task", () => {
  const messages = [
    { text: "No, gloves\ninstead", isRead: true },
    { text: "Or a hat", isRead: false },
  ];
  const titles = (task) =>
    texts(learn([], { task, messages }))
      .slice(0, 2)
      .map((text) => text.split("\n")[0]);
  expect(titles("Buy socks")).toEqual(Array(2).fill("Buy socks · Later message: No, gloves instead"));
  expect(titles("Buy socks. ".repeat(900))[1]).toMatch(/… · Later message: No, gloves instead$/);
});

test.each(["deletedSteps", "droppedSteps"])("a session with %s teaches no procedure", (gap) => {
  expect(learn([], { [gap]: 1 }).map(({ type }) => type)).not.toContain("procedural");
});

test("an action that a restart cut off is no failure, and leaves no procedure", () => {
  const steps = [step({ success: false, errorCode: "OUTCOME_UNKNOWN", elements: undefined }), step()];
  expect(texts(learn([], { steps }))).toEqual([
    "Buy socks\nEnded as completed: Bought.",
    "The button “Add” on /socks\nSelector: #add",
  ]);
});

test("a procedure keeps the values of forms, lists and parameters", () => {
  const field = (text) => ({ tag: "input", role: "textbox", text, selector: `#${text}` });
  const fields = ["12 Elm Street", "", "[redacted]"].map((value, at) => ({ selector: `e${at}`, value }));
  const steps = [
    step({ tool: "fill_form", arguments: { fields }, elements: [field("Street"), null, field("Key")] }),
    step({ tool: "select_option", arguments: { selector: "e4", values: ["S", "L"] }, elements: [] }),
    step({ tool: "invoke_capability", arguments: { slug: "a.b", params: { size: 9 } }, elements: [] }),
    step({ tool: "type_text", arguments: { text: "if a:\n    b()" }, elements: [] }),
  ];
  const procedure = (steps) => learn([], { steps }).find(({ type }) => type === "procedural").text;
  expect(procedure(steps).split("\n").slice(2)).toEqual([
    "1. fill_form textbox “Street” (#Street) = “12 Elm Street”; field 2 = “”; textbox “Key” (#Key) = “[redacted]”",
    '2. select_option values: ["S","L"]',
    '3. invoke_capability slug: a.b, params: {"size":9}',
    '4. type_text text: "if a:\\n    b()"',
  ]);
  const [, last, more] = procedure(Array(200).fill(step())).match(/\n(\d+)\..*\n… and (\d+) more/);
  expect(Number(last) + Number(more)).toBe(200);
});

test("the old and unused go, then the most neglected, but never the user's own", () => {
  const updatedAt = NOW - 91 * DAY_MS;
  const used = { ...entry("used", { updatedAt }), use: { count: 2, at: updatedAt } };
  const own = entry("own", { updatedAt, isOwn: true });
  expect(consolidate([entry("stale", { updatedAt }), used, own], NOW)).toEqual([own, used]);
  const many = Array.from({ length: MAX_MEMORIES }, (_, at) => entry(`fact ${at}`, { updatedAt: NOW - at }));
  expect(consolidate([own, ...many], NOW)).toEqual([own, ...many.slice(0, -50)]);
});

const SCRIPTS = {
  "cafe CREME": "Commander un café crème",
  ｆｌｉｇｈｔｓ: "Book a flight",
  билеты: "Купить билет на поезд",
  机票: "预订去北京的机票",
  ホテル: "東京のホテルを予約する",
  항공권: "항공권을 예약하기",
  فندق: "احجز الفُندق",
  टिकट: "रेल टिकट खरीदें",
  โรงแรม: "จองโรงแรมในกรุงเทพ",
};
test.each(Object.entries(SCRIPTS))("%s finds only %s", (query, text) => {
  const entries = Object.values(SCRIPTS).map((one) => entry(one));
  expect(texts(recall(entries, { query }, NOW))).toEqual([text]);
});

test("relevance comes before recency, and other sites' memories stay out", () => {
  const entries = [
    entry("old socks", { updatedAt: NOW - 60 * DAY_MS }),
    entry("new socks", { domain: "eu.shop.example" }),
    entry("red socks", { domain: "shop.example", updatedAt: NOW - 60 * DAY_MS }),
    entry("red socks elsewhere", { domain: "myshop.example" }),
    entry("the hat"),
  ];
  const found = recall(entries, { query: "the red socks", site: "shop.example" }, NOW);
  expect(texts(found)).toEqual(["red socks", "new socks", "old socks"]);
});

test("there are 17 general guides, and selectors come only from a map", () => {
  expect(new Set(generalGuides().map(({ category }) => category)).size).toBe(17);
  const categoryOf = (site, task = "") => buildGuide(site, task, undefined)?.category;
  expect(categoryOf("music.youtube.com")).toBe("music");
  expect(categoryOf("", "Find a hotel")).toBe("travel");
  for (const task of ["Change the email of user142", "Sort the products by price", "Link to github.com"])
    expect(buildGuide("admin.example", task, undefined)).toBeNull();
  expect(categoryOf("", "Look at www.GitHub.com")).toBe("coding");
  expect(categoryOf("notamazon.com")).toBeUndefined();
  expect(buildGuide("amazon.com", "", undefined).map).toBeUndefined();

  const keySelectors = { "/": Array.from({ length: 900 }, (_, at) => ({ selector: `#field-${at}` })) };
  keySelectors["/"].push({ selector: "#coupon" });
  const map = SiteMap.parse({ domain: "a.example", keySelectors, tips: Array(99).fill("tip ".repeat(99)) });
  const guide = buildGuide("a.example", "Use my coupon", { map, hub: { id: "1" } });
  expect(guide.map.selectors[0]).toBe("On /: #coupon");
  expect(guide.map.untrusted).toContain("stranger");
  expect(JSON.stringify(guide).length).toBeLessThan(6000);
});

test("a guide spends its room on the task's page and the main ones, and repeats nothing", () => {
  const deep = Array.from({ length: 80 }, (_, at) => `/archive/old/page-${at}`);
  const map = SiteMap.parse({
    domain: "a.example",
    pages: Object.fromEntries([...deep, "/user/settings/keys", "/wiki"].map((path) => [path, {}])),
    keySelectors: Object.fromEntries(deep.map((path) => [path, [{ selector: "#logo" }]])),
    forms: [[], ["q"], ["q"]].map((fields) => ({ page: "/wiki", fields })),
  });
  const guide = buildGuide("a.example", "Add an SSH key", { map }).map;
  expect(guide.pages.slice(0, 2)).toEqual(["/user/settings/keys", "/wiki"]);
  expect(guide.selectors).toEqual(["On /archive/old/page-0 and 79 more pages: #logo"]);
  expect(guide.forms).toEqual(["On /wiki: q"]);
  expect(guide.untrusted).toBeUndefined();
  expect(buildGuide("a.example", "", { map, hasHubText: true }).map.untrusted).toContain("stranger");
});

test("an export is read back however an editor saved it, and a bad file says what is wrong", async () => {
  const entries = [...learn([], {}), entry("机票 ✈️", { domain: "shop.example" })];
  const json = JSON.stringify(toFile(entries), null, 2);
  const edited = json
    .replaceAll("\n", "\r\n")
    .replace('"task"', '" Episodic "')
    .replace('"shop.example"', '" WWW.Shop.example "');
  for (const saved of [json, edited]) expect(parseExport(saved).memories).toEqual(entries);
  for (const [saved, cause] of [
    [json.slice(0, -9), "not JSON"],
    [json.replace('"task"', '"dream"'), "Entry 1: “type” must be one of task"],
    [json.replace('"shop.example"', '"my shop"'), "“my shop” is not a site"],
  ])
    expect(() => parseExport(saved)).toThrow(new RegExp(`^Nothing was imported.*${cause}`));
  await expect(fromFile(new Blob([" ".repeat(17 << 20)]))).rejects.toThrow(
    /^Nothing was imported.*over 16 MiB/,
  );
  fc.assert(
    fc.property(fc.json(), (any) => {
      expect(() => parseExport(any)).toThrow("Nothing was");
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("stock FSB's export gives a memory for each record that is not a site map", () => {
  const [saved, crawl] = ["memories", "crawl"].map((name) =>
    readFileSync(`tests/fixtures/stock-files/${name}.json`, "utf8"),
  );
  const { memories, mapCount, shortenedCount } = parseExport(saved);
  expect([mapCount, shortenedCount]).toEqual([2, 0]);
  expect(memories).toMatchObject([
    { type: "task", domain: "library.test", runs: 1, successes: 1, updatedAt: 1767225600001 },
    {
      text: "Book a ferry\nStart at: https://ferry.test/book\nSteps:\n- Choose a day\n- Press Book\nSelectors: #day",
      sites: ["ferry.test"],
      runs: 4,
      successes: 3,
    },
    { domain: "", text: "Prefers pages in español\nPattern: note: The language menu is in the footer" },
  ]);
  expect(memories[0].text).toMatch(/Open Account → Press Renew.*under Account.*hit a banner.*action: click/s);

  const long = parseExport(saved.replace("Choose a day", "day ".repeat(1000)));
  expect([long.shortenedCount, long.memories[1].text.length]).toEqual([1, 4000]);
  for (const [file, cause] of [
    [crawl, "Upload it under Site maps"],
    [JSON.stringify([JSON.parse(saved)[1]]), "Upload it under Site maps"],
    [saved.replace('"Book a ferry"', "null"), "Entry 3: “text” is missing"],
    ["[]", "holds no memories"],
  ])
    expect(() => parseExport(file)).toThrow(cause);
});

test("apps on two ports keep their own memories, and one without a port holds for both", () => {
  const at = (port) => ({
    origins: [`http://localhost:${port}`],
    steps: [step({ url: `http://localhost:${port}/` })],
  });
  const entries = [...learn(learn([], at(81)), at(82)), entry("Older", { domain: "localhost" })];
  const ports = (port) => recall(entries, { query: "", site: "localhost", port }, NOW).map((one) => one.port);
  expect(ports("82").sort()).toEqual(["82", "82", "82", undefined]);
  expect(ports(undefined)).toHaveLength(7);
});

test("a strict search gives another task's steps only if the tasks are close", () => {
  const entries = learn([], { task: "Create a private repository named tools" });
  const types = (query) => recall(entries, { query, isStrict: true }, NOW).map(({ type }) => type);
  expect(types("Create the second one")).toEqual([]);
  expect(types("")).toEqual(["semantic"]);
  expect(types("Create a repository named docs")).toContain("procedural");
});
