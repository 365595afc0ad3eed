// What runs leave behind, who gets to read it, and the Memory section.
import { readFileSync } from "node:fs";
import { expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";
import { call, done, refIn, scriptModel } from "./harness/model";
import { test } from "./harness/remote-agent";

const SHOP = `<title>Shop</title><input id=q aria-label=Item><input type=password aria-label=Key>
  <button id=add onclick="out.textContent++">Add</button><p id=out>0</p>`;
const MAP = {
  ...{ domain: "shop.test", category: "shopping", tips: ["Sizes run small."], workflows: [] },
  ...{
    pages: { "/": { title: "Shop" }, "/cart": { title: "Cart" } },
    navigation: [],
    pageLinks: [],
    forms: [],
  },
  keySelectors: { "/cart": [{ selector: "#till" }] },
};
const note = (owner, text, domain = "") =>
  owner.service("memory", "save", { type: "semantic", text, domain });
const found = async (agent, args) =>
  (await agent.call("search_memory", args)).results.map(({ text }) => text);
const untrusted = ({ text }, source) =>
  text.match(new RegExp(`<untrusted-(\\w+) source="${source}">(.*?)</untrusted-\\1>`, "s"))?.[2];

test("a second run on a site is told the first one's memories, the map and the guide, as untrusted", async ({
  agent,
  owner,
  site,
}) => {
  const script = [
    (request) => call("type_text", { selector: refIn(request, 'textbox "Item"'), text: "靴下" }),
    call("type_text", { selector: "[type=password]", text: "opal-7-tundra" }),
    (request) => call("click", { selector: refIn(request, 'button "Add"') }),
    done("One pair is in the basket, with opal-7-tundra."),
  ];
  const model = await scriptModel(owner, site, script);
  const run = async (task, host = "shop.test") => {
    await agent.call("navigate", { url: site.page("/", SHOP, host) });
    await agent.call("run_task", { task });
    return model.requests[0];
  };
  expect(untrusted(await run("赤い靴下を買う"), "memory")).toBeUndefined();
  const { stats } = await agent.call("get_memory_stats");
  expect(stats).toMatchObject({ total: 5, byType: { task: 1, procedural: 1, semantic: 3 } });
  expect(
    await found(agent, { query: "靴下", type: "episodic", domain: site.url("/", "www.shop.test") }),
  ).toEqual(["赤い靴下を買う\nEnded as completed: One pair is in the basket, with [redacted]."]);
  expect(await found(agent, { query: "umbrella" })).toEqual([]);
  expect(await agent.fail("search_memory", { query: "", domain: "my shop" })).toContain("expected a host");
  const all = (await agent.client.readResource({ uri: "fsb://memory" })).contents[0].text;
  expect(all).toContain("3. click button “Add” (#add)");
  expect(all).not.toMatch(/opal-7|\be\d+\b/);

  await owner.service("maps", "keep", MAP);
  model.play(script);
  const second = await run("赤い靴下を買う");
  expect(untrusted(second, "memory")).toMatch(
    /One pair is in the basket.*#add|#add.*One pair is in the basket/,
  );
  expect(untrusted(second, "site guide and map")).toMatch(/Sponsored results.*Sizes run small.*#till/);
  expect((await agent.call("search_memory", { query: "靴下", type: "procedural" })).results).toMatchObject([
    { metadata: { domain: "shop.test", totalRuns: 2, successRate: 1 } },
  ]);

  await owner.service("memory", "enable", false);
  model.play([done("Nothing to do.")]);
  await note(owner, "Always ship to 12 Elm Street");
  const third = await run("Count umbrellas");
  expect(untrusted(third, "memory")).toContain("#add");
  expect(third.text.replace(/<untrusted-(\w+) source.*?<\/untrusted-\1>/gs, "")).toContain("12 Elm Street");
  model.play([done("Nothing to do.")]);
  expect((await run("赤い靴下を買う", "other.test")).text).not.toMatch(/#add|#till/);
  expect((await agent.call("get_memory_stats")).stats.total).toBe(6);
});

test("a remote agent reads nothing of the sites that are closed to it", async ({
  newRemoteAgent,
  agent,
  owner,
  site,
}) => {
  await agent.call("navigate", { url: site.page("/", SHOP, "bank.test") });
  await agent.call("navigate", { url: site.url("/", "shop.test") });
  await agent.call("read_page");
  await agent.call("complete_task", { summary: "Note: compared with my balance" });
  await note(owner, "Note of the shop", "shop.test");
  await note(owner, "Note of the blog", "blog.test");
  await note(owner, "Note of the bank", "my.bank.test");
  await note(owner, "Note that names bank.test");
  await note(owner, "Note for everywhere");
  for (const domain of ["shop.test", "bank.test"]) await owner.service("maps", "keep", { ...MAP, domain });
  await owner.change({ neverShare: ["bank.test"] });
  const [free, limited] = [
    (await newRemoteAgent("Free")).agent,
    (await newRemoteAgent("Limited", "shop.test")).agent,
  ];

  const query = { query: "note", topN: 25 };
  expect(await found(agent, query)).toHaveLength(7);
  expect((await found(free, query)).sort()).toEqual([
    "Note for everywhere",
    "Note of the blog",
    "Note of the shop",
  ]);
  expect(await found(limited, query)).toEqual(["Note of the shop"]);
  expect((await limited.call("get_memory_stats")).stats.total).toBe(1);
  const guide = async (who, domain) => (await who.call("get_site_guide", { domain })).guide;
  expect((await guide(agent, "bank.test")).map.tips).toEqual(MAP.tips);
  expect((await guide(limited, "shop.test")).map.tips).toEqual(MAP.tips);
  expect(await guide(free, "bank.test")).toBeNull();
  expect(await guide(limited, "https://www.GitHub.com/a")).toMatchObject({ category: "coding" });
  await expect(free.client.readResource({ uri: "fsb://memory" })).rejects.toThrow(/owner's machine/);
});

test("memories are added, found, edited, drawn, exported, deleted and imported", async ({ owner }) => {
  await owner.service("maps", "keep", MAP);
  const panel = await owner.options("memory");
  const press = (name, within = panel) => within.getByRole("button", { name, exact: true }).click();
  const rows = panel.getByRole("list", { name: "Memories" }).getByRole("listitem");
  await expect(panel.getByText("Nothing is remembered yet")).toBeVisible();
  await press("Add a memory");
  await panel.keyboard.type("<b>Café</b> orders\nAsk for oat milk.");
  await panel.getByLabel("Site", { exact: true }).fill("my shop");
  await press("Save");
  await expect(panel.getByRole("alert")).toContainText("“my shop” is not a site");
  await expectAccessible(panel);
  await panel.getByLabel("Site", { exact: true }).fill(" https://WWW.Shop.test/cart ");
  await panel.keyboard.press("Enter");
  await note(owner, "Купить билет на поезд", "rail.test");
  await expect(rows).toHaveCount(2);

  await panel.getByRole("searchbox").fill("CAFE");
  await expect(rows).toHaveText([/<b>Café<\/b> orders.*shop\.test/]);
  await press("Edit", rows);
  await panel.getByLabel("What to remember").fill("Café orders\nAsk for soy milk.");
  // Another tab changes its type while the form is open.
  const cafe = (await owner.service("memory", "state")).entries.find(({ domain }) => domain === "shop.test");
  await owner.service("memory", "save", { ...cafe, type: "procedural" });
  await expect(rows.getByLabel("Type")).toHaveValue("procedural");
  await owner.service("memory", "remove", cafe.id);
  await expect(panel.getByText("deleted while you were editing it")).toBeVisible();
  await press("Save");
  await expect(rows).toHaveText([/Procedure · shop\.test/]);
  await press("View", rows);
  await expect(rows.locator("pre")).toHaveText("Ask for soy milk.");
  await panel.getByLabel("Show site").selectOption("shop.test");
  await expect(panel.getByRole("img", { name: "Café orders: Ask for soy milk." })).toBeVisible();
  await expect(panel.getByRole("img", { name: "/cart: Cart" })).toBeVisible();
  await expectAccessible(panel);

  const download = panel.waitForEvent("download");
  await press("Export");
  const buffer = readFileSync(await (await download).path());
  await confirm(rows.getByRole("button", { name: "Delete" }));
  await expect(panel.getByText("No memory matches.")).toBeVisible();
  const load = (buffer) =>
    panel.locator("[type=file]").setInputFiles({ name: "m.json", mimeType: "application/json", buffer });
  await load(buffer.subarray(0, 99));
  await expect(panel.getByRole("alert")).toContainText("Nothing was imported");
  await load(buffer);
  await expect(panel.getByText("Imported 1 of 2.")).toBeVisible();
  await expect(rows).toHaveText([/Café orders/]);
  await expect(rows).not.toContainText("Instruction");
  await press("Edit", rows);
  await panel.getByRole("checkbox", { name: /^Follow as my instruction/ }).check();
  await press("Save");
  await expect(rows).toContainText("Yours · Instruction");
  await confirm(panel.getByRole("button", { name: "Delete all" }));
  await expect(panel.getByText("Nothing is remembered yet")).toBeVisible();
});
