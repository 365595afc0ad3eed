// Two browsers in one account.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { SiteMap } from "../../web/api/site-map";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";
import { call, done, scriptModel, TOKENS } from "./harness/model";

const go = (panel: Page, section: string) => panel.getByRole("link", { name: section, exact: true }).click();
/** Calls one of the worker's services from a page that is already open. */
const ask = (panel: Page, service: string, method: string, ...args: unknown[]) =>
  panel.evaluate(async (call) => (await chrome.runtime.sendMessage(call)).value, { service, method, args });

const settings = async (who) =>
  (await who.worker()).evaluate(async () => (await chrome.storage.local.get("settings")).settings);
const synced = (panel: Page, who) => async () => {
  await panel.getByRole("button", { name: "Sync now" }).click();
  return settings(who);
};

/** Opens both browsers' Sync screens, and joins the second to the first one's account. */
async function joined(first, second): Promise<[Page, Page]> {
  const [a, b] = [await first.options("sync"), await second.options("sync")];
  await ask(b, "sync", "join", (await ask(a, "sync", "invite")).code);
  return [a, b];
}

async function exportEverything(panel: Page): Promise<string> {
  const download = panel.waitForEvent("download");
  await panel.getByRole("button", { name: "Export everything" }).click();
  return readFileSync(await (await download).path(), "utf8");
}

/** Has the autopilot click a button on `host`, in two requests to its model. Gives the session's id. */
async function runTask({ agent, owner, site }, task: string, host: string): Promise<string> {
  await scriptModel(owner, site, [call("click", { text: "Go" }), done("It went.")]);
  await agent.call("navigate", {
    url: site.page("/", "<button onclick=\"this.after('Gone')\">Go</button>", host),
  });
  return (await agent.call("run_task", { task })).sessionId;
}

test("a browser joins by code, merges its settings once it syncs them, and can be removed", async ({
  owner,
  newOwner,
}) => {
  const second = await newOwner();
  await owner.configure({ "Never share these sites": "bank.example" });
  await second.configure({
    "Never share these sites": "clinic.example",
    "Browser name": "<b>Second</b>",
    "Days to keep": " 7 ",
  });
  const [a, b] = [await owner.options("sync"), await second.options("sync")];
  await a.getByRole("checkbox", { name: /^Settings/ }).check();
  await a.getByRole("button", { name: "Add a browser" }).click();
  await b
    .getByLabel("Code from your other browser")
    .fill((await a.getByTestId("join-code").textContent()).toLowerCase());
  await b.keyboard.press("Enter");
  await expect(b.getByRole("list", { name: "Your browsers" }).getByRole("listitem")).toHaveCount(2);
  await expect(b.getByText("now share one account")).toBeVisible();
  expect((await settings(second)).neverShare).toEqual(["clinic.example"]);

  await b.getByRole("checkbox", { name: /^Settings/ }).check();
  await expect
    .poll(synced(a, owner))
    .toMatchObject({ neverShare: ["bank.example", "clinic.example"], recordingDays: 7, browserName: "" });

  await expect(a.getByTestId("join-code")).toBeHidden();

  // A form that is open while the other browser's change arrives does not undo it.
  const form = await owner.options();
  const sites = form.getByLabel("Never share these sites");
  await sites.fill("bank.example\nmine.example");
  await second.change({ neverShare: ["bank.example", "clinic.example", "theirs.example"] });
  await ask(b, "sync", "now");
  await ask(a, "sync", "now");
  await expect(form.getByText("This list has changed elsewhere")).toBeVisible();
  await form.getByRole("button", { name: "Save" }).click();
  await expect(sites).toHaveValue("bank.example\ntheirs.example\nmine.example");
  await form.close();
  await ask(a, "sync", "now");
  await expect
    .poll(synced(b, second))
    .toMatchObject({ neverShare: ["bank.example", "clinic.example", "theirs.example", "mine.example"] });
  const popup = await second.popup();
  await expect(popup.getByText("Sync asks to remove 1 line")).toBeVisible();
  await popup.close();
  await confirm(b.getByRole("button", { name: "Remove here too" }));
  await expect
    .poll(() => settings(second))
    .toMatchObject({ neverShare: ["bank.example", "theirs.example", "mine.example"] });

  await b.goto("about:blank");
  const row = a.getByRole("listitem").filter({ hasText: "<b>Second</b>" });
  await confirm(row.getByRole("button", { name: "Remove" }));
  await expect(a.getByRole("list", { name: "Your browsers" }).getByRole("listitem")).toHaveCount(1);
  await second.service("sync", "now");
  expect((await second.service("sync", "state")).kinds).toEqual([]);
  const removed = await second.options("sync");
  await expect(removed.getByRole("alert")).toContainText("Another browser removed this one");
  await expect(removed.getByText("Synced just now")).toBeHidden();
  await expect(a.getByRole("alert")).toBeHidden();
  await removed.getByRole("button", { name: "Dismiss" }).click();
  await expect(removed.getByRole("alert")).toBeHidden();
});

test("a fresh profile gets an account back with its recovery code", async ({ owner, newOwner }) => {
  const map = { domain: "recovered.test", pages: { "/": { title: "Home" } } };
  const handle = `kim${Date.now()}`;
  await owner.service("maps", "publish", SiteMap.parse(map), handle);
  const a = await owner.options("sync");
  const takeCode = async () => {
    const code = await a.getByLabel("Your recovery code").inputValue();
    const download = a.waitForEvent("download");
    await a.getByRole("button", { name: "Download" }).click();
    expect(readFileSync(await (await download).path(), "utf8")).toContain(code);
    await a.getByRole("button", { name: "Done" }).click();
    return code;
  };
  await a.getByRole("button", { name: "Make a recovery code" }).dblclick();
  const replaced = await takeCode();
  await confirm(a.getByRole("button", { name: "Replace it" }));
  const code = await takeCode();

  const b = await (await newOwner()).options("sync");
  const recover = async (typed: string) => {
    await b.getByLabel("Recovery code of a lost account").fill(typed);
    await b.keyboard.press("Enter");
  };
  await recover(replaced);
  await expect(b.getByRole("alert")).toContainText("code");
  await recover(` ${code.toLowerCase()} `);
  await expect(b.getByText("This browser is now in that account")).toBeVisible();
  await expect(b.getByRole("list", { name: "Your browsers" }).getByRole("listitem")).toContainText([
    /Registered \w+ \d+, 20\d\d/,
    /This browser.*Registered/,
  ]);
  await expect(b.getByRole("alert")).toBeHidden();
  await expectAccessible(b);
  expect(await ask(b, "maps", "author")).toMatchObject({ handle, maps: [{ domain: map.domain }] });
  await ask(b, "maps", "withdraw", map.domain);
  expect((await ask(b, "maps", "author")).maps).toEqual([]);
});

test("a change made offline conflicts with a later one, and can be restored", async ({
  owner,
  newOwner,
  newProxy,
}) => {
  const proxy = await newProxy();
  const second = await newOwner({ serverUrl: proxy.url });
  await owner.configure({ "Never share these sites": "bank.example\nclinic.example", "Days to keep": "7" });
  const [a, b] = await joined(owner, second);
  await a.getByRole("checkbox", { name: /^Settings/ }).check();
  await expect(a.getByText("Synced just now")).toBeVisible();
  await b.getByRole("checkbox", { name: /^Settings/ }).check();
  await expect
    .poll(synced(b, second))
    .toMatchObject({ neverShare: ["bank.example", "clinic.example"], recordingDays: 7 });

  await ask(a, "maps", "keep", SiteMap.parse({ domain: "shop.test", pages: { "/": { title: "Home" } } }));
  const note = { id: "pears", type: "semantic", text: "Pears", domain: "" };
  await ask(a, "memory", "save", note);
  for (const panel of [a, b]) {
    for (const kind of ["maps", "memory"]) await ask(panel, "sync", "enable", kind, true);
    await ask(panel, "sync", "now");
  }
  const editMap = async (panel: Page, change: object) =>
    ask(panel, "maps", "keep", { ...(await ask(panel, "maps", "read", "own:shop.test")), ...change });

  proxy.goOffline();
  await editMap(a, { description: "Fruit", tips: ["Ask for ripe ones"] });
  await editMap(b, { description: "<b>Pears</b>", category: "food" });
  await ask(a, "memory", "save", { ...note, text: "Ripe pears" });
  await ask(b, "memory", "save", { ...note, domain: "shop.test" });
  await second.configure({ "Days to keep": "9" });
  await expect(b.getByRole("alert").first()).toContainText("Cannot reach");
  await owner.configure({ "Days to keep": "8", "Never share these sites": "bank.example" });
  await synced(a, owner)();
  await expect(a.getByRole("button", { name: "Sync now" })).toBeEnabled();
  proxy.goOnline();
  await expect
    .poll(synced(b, second))
    .toMatchObject({ neverShare: ["bank.example", "clinic.example"], recordingDays: 8 });
  await ask(b, "sync", "now");
  const notes = b.getByRole("list", { name: "New instructions for the autopilot" });
  await expect(notes).toContainText(/Ripe pears.*shop\.test/);
  await expectAccessible(b);
  await confirm(notes.getByRole("button", { name: /^Follow/ }));
  await expect(notes).toBeHidden();
  await go(b, "Memory");
  await expect(b.getByRole("list", { name: "Memories" })).toContainText(/Ripe pears.*shop\.test/);
  await expect(b.getByText("Sync has set aside 2 edits")).toBeVisible();
  await go(b, "Compare and choose");
  const conflict = (title: string) =>
    b.getByRole("list", { name: "Conflicts" }).getByRole("listitem").filter({ hasText: title });
  await expect(conflict("Days to keep recordings").getByRole("cell")).toHaveText(["8", "9"]);
  await expect(conflict("shop.test").locator("tbody :is(th, td)")).toHaveText([
    "Description",
    "Fruit",
    "<b>Pears</b>",
  ]);
  await expectAccessible(b);
  await conflict("Days to keep recordings").getByRole("button", { name: "Use mine" }).click();
  await expect.poll(synced(a, owner)).toMatchObject({ recordingDays: 9 });

  // Restoring one field does not undo a later edit of another.
  await editMap(b, { workflows: ["Later"] });
  await conflict("shop.test").getByRole("button", { name: "Use mine" }).click();
  await expect(b.getByRole("heading", { name: "Conflicts" })).toBeHidden();
  for (const panel of [b, a]) await ask(panel, "sync", "now");
  expect(await ask(a, "maps", "read", "own:shop.test")).toMatchObject({
    description: "<b>Pears</b>",
    category: "food",
    tips: ["Ask for ripe ones"],
    workflows: ["Later"],
  });
});

test("an account is exported and deleted, and the browser keeps its settings", async ({ owner }) => {
  await owner.configure({ "Never share these sites": "bank.example", "Days to keep": "9" });
  const a = await owner.options("sync");
  await a.getByRole("checkbox", { name: /^Settings/ }).check();
  await expect(a.getByText("Synced just now")).toBeVisible();
  expect(JSON.parse(await exportEverything(a)).items).toContainEqual(
    expect.objectContaining({ id: "recordingDays", body: 9 }),
  );
  await confirm(a.getByRole("button", { name: "Delete account" }));
  await expect(a.getByRole("checkbox", { name: /^Settings/ })).not.toBeChecked();
  await expect(a.getByRole("heading", { name: "Your account" })).toBeHidden();
  await go(a, "Settings");
  await expect(a.getByLabel("Never share these sites")).toHaveValue("bank.example");
  await expectAccessible(a);
});

test("telemetry counts the tokens that are used after it is turned on, once", async ({
  agent,
  owner,
  server,
  site,
}) => {
  await runTask({ agent, owner, site }, "Check my savings", "bank.test");
  const a = await owner.options("sync");
  await a.getByLabel("Count this install").check();
  await expect.poll(() => ask(a, "telemetry", "state")).toMatchObject({ isOn: true });
  await runTask({ agent, owner, site }, "Go shopping", "shop.test");

  const tokens = async () => (await (await fetch(`${server.url}/api/public-stats/global`)).json()).tokens_24h;
  const next = async () => (await ask(a, "telemetry", "state")).next[0];
  expect(await next()).toMatchObject({ tokens_in: 2 * TOKENS.input, tokens_out: 2 * TOKENS.output });
  const before = await tokens();
  await a.evaluate(() => chrome.alarms.create("telemetry", { when: Date.now() }));
  await expect.poll(tokens).toBe(before + 2 * (TOKENS.input + TOKENS.output));
  await expect.poll(next).toMatchObject({ tokens_in: 0, tokens_out: 0 });
});

test("task history and memory reach a second browser once turned on, and provider keys never do", async ({
  agent,
  owner,
  newOwner,
  site,
}) => {
  await owner.change({ neverShare: ["bank.test"] });
  await runTask({ agent, owner, site }, "Check my savings", "bank.test");
  await runTask({ agent, owner, site }, "Go shopping", "shop.test");
  const [a, b] = await joined(owner, await newOwner());
  await ask(a, "memory", "save", { type: "semantic", text: "Pears are cheap", domain: "shop.test" });
  const arrived = async () => {
    for (const panel of [a, b]) await ask(panel, "sync", "now");
    const [sessions, memories] = [await ask(b, "history", "list"), (await ask(b, "memory", "state")).entries];
    return [...sessions.map(({ task }) => task), ...memories.map(({ text }) => text)];
  };
  for (const kind of [/^Settings/, /^Task history/, /^Memory/])
    await b.getByRole("checkbox", { name: kind }).check();
  await a.getByRole("checkbox", { name: /^Settings/ }).check();
  expect(await arrived()).toEqual([]);
  await a.getByRole("checkbox", { name: /^Task history/ }).check();
  await expect.poll(arrived).toEqual(["Go shopping"]);
  await a.getByRole("checkbox", { name: /^Memory/ }).check();
  await expect.poll(arrived).toContain("Pears are cheap");
  await expectAccessible(a);

  const onServer = await exportEverything(a);
  expect(onServer).toContain("Go shopping");
  expect(onServer).not.toMatch(/sk-scripted|savings/);
  expect(await ask(b, "providers", "state")).toMatchObject({ isReady: false });
});

test("another browser's session is replayed with a warning, and its deletion travels back", async ({
  agent,
  owner,
  newOwner,
  site,
}) => {
  await owner.change({ neverShare: ["bank.test"] });
  await runTask({ agent, owner, site }, "Check my savings", "bank.test");
  const id = await runTask({ agent, owner, site }, "Go shopping", "shop.test");
  const [a, b] = await joined(owner, await newOwner());
  for (const panel of [a, b]) {
    await ask(panel, "sync", "enable", "history", true);
    await ask(panel, "sync", "now");
  }

  await go(b, "History");
  await b.getByRole("button", { name: "Go shopping" }).click();
  await b.getByRole("button", { name: "Replay…" }).click();
  await expect(b.getByText("cannot vouch for it")).toBeVisible();
  await b.getByRole("button", { name: "Approve and replay" }).click();
  await expect(b.getByRole("main").getByRole("status")).toHaveText("Completed");
  await ask(b, "history", "remove", id);
  await ask(b, "sync", "now");
  await ask(a, "sync", "now");
  expect(await ask(a, "history", "list")).toMatchObject([
    { task: "Go shopping", source: "replay" },
    { task: "Check my savings" },
    { source: "mcp" },
  ]);
});

test("a review publishes nothing that another tab or browser has just removed", async ({
  owner,
  newOwner,
  server,
}) => {
  const [a, b] = await joined(owner, await newOwner());
  const pages = {
    "/": { title: "Home" },
    "/gifts": { title: "Gifts for Tobias" },
    "/cure": { title: "Clinic" },
  };
  await ask(a, "maps", "keep", SiteMap.parse({ domain: "stale.test", pages }));
  for (const panel of [a, b]) {
    await ask(panel, "sync", "enable", "maps", true);
    await ask(panel, "sync", "now");
  }
  await go(b, "Site maps");
  await ask(b, "maps", "edit", "own:stale.test");
  await b.getByLabel("Your handle").fill("stale-copy");
  await ask(
    a,
    "maps",
    "keep",
    SiteMap.parse({ domain: "stale.test", pages: { "/": pages["/"], "/cure": pages["/cure"] } }),
  );
  await ask(a, "sync", "now");
  const publish = () => b.getByRole("button", { name: "Publish", exact: true }).click();
  await publish();
  await expect(b.getByRole("alert")).toContainText("This map changed while you were reviewing it");
  await expect(b.getByRole("checkbox", { name: "Gifts for Tobias" })).toHaveCount(0);
  await expect(b.getByRole("checkbox", { name: "Clinic" })).toBeChecked();

  const [{ id }] = (await ask(b, "maps", "state")).drafts;
  await ask(b, "maps", "editDraft", id, { removed: ["Clinic"] });
  await publish();
  await expect(b.getByRole("alert")).toContainText("edited in another tab");
  await publish();
  await expect(b.getByRole("list", { name: "Published maps" })).toContainText("stale.test");
  const published = await (await fetch(`${server.url}/api/hub/maps/stale.test`)).text();
  expect(published).toContain("Home");
  expect(published).not.toMatch(/Tobias|Clinic/);
});
