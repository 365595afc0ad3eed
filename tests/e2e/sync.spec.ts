// Two browsers in one account.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, scriptModel, TOKENS } from "./harness/model";

const go = (panel: Page, section: string) => panel.getByRole("link", { name: section, exact: true }).click();
/** Calls one of the worker's services from a page that is already open. */
const ask = (panel: Page, service: string, method: string, ...args: unknown[]) =>
  panel.evaluate(async (call) => (await chrome.runtime.sendMessage(call)).value, { service, method, args });

test("two browsers sync, settle a conflict, part, and the account is exported and deleted", async ({
  owner,
  newOwner,
  newProxy,
}) => {
  const proxy = await newProxy();
  const second = await newOwner({ serverUrl: proxy.url });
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
  const settings = async (who) =>
    (await who.worker()).evaluate(async () => (await chrome.storage.local.get("settings")).settings);
  expect((await settings(second)).neverShare).toEqual(["clinic.example"]);

  const synced = (panel: Page, who) => async () => {
    await panel.getByRole("button", { name: "Sync now" }).click();
    return settings(who);
  };
  await b.getByRole("checkbox", { name: /^Settings/ }).check();
  await expect
    .poll(synced(a, owner))
    .toMatchObject({ neverShare: ["bank.example", "clinic.example"], recordingDays: 7, browserName: "" });

  proxy.goOffline();
  await second.configure({ "Days to keep": "9" });
  await expect(b.getByRole("alert").first()).toContainText("Cannot reach");
  await owner.configure({ "Days to keep": "8", "Never share these sites": "bank.example" });
  await synced(a, owner)();
  await expect(a.getByRole("button", { name: "Sync now" })).toBeEnabled();
  proxy.goOnline();
  await expect.poll(synced(b, second)).toMatchObject({ neverShare: ["bank.example"], recordingDays: 8 });
  await expect(b.getByRole("list", { name: "Conflicts" })).toContainText("yours: 9");
  await expectAccessible(b);
  await b.getByRole("button", { name: "Use mine" }).click();
  await expect.poll(synced(a, owner)).toMatchObject({ recordingDays: 9 });

  await a
    .getByRole("listitem")
    .filter({ hasText: "<b>Second</b>" })
    .getByRole("button", { name: "Remove" })
    .click();
  await expect(a.getByRole("list", { name: "Your browsers" }).getByRole("listitem")).toHaveCount(1);
  const download = a.waitForEvent("download");
  await a.getByRole("button", { name: "Export everything" }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), "utf8")).items).toContainEqual(
    expect.objectContaining({ id: "recordingDays", body: 9 }),
  );
  await a.getByRole("button", { name: "Delete account" }).dblclick();
  await expect(a.getByRole("checkbox", { name: /^Settings/ })).not.toBeChecked();
  await expect(a.getByRole("heading", { name: "Your account" })).toBeHidden();
  await go(a, "Settings");
  await expect(a.getByLabel("Never share these sites")).toHaveValue("bank.example");
  await expectAccessible(a);
});

test("task history and memory reach a second browser once turned on, and provider keys never do", async ({
  agent,
  owner,
  newOwner,
  server,
  site,
}) => {
  const second = await newOwner();
  const model = await scriptModel(owner, site, []);
  const run = async (task: string, host: string) => {
    model.play([call("click", { text: "Go" }), done("It went.")]);
    await agent.call("navigate", { url: site.page("/", "<button>Go</button>", host) });
    return (await agent.call("run_task", { task })).sessionId;
  };
  await owner.change({ neverShare: ["bank.test"] });
  await run("Check my savings", "bank.test");
  const [a, b] = [await owner.options("sync"), await second.options("sync")];
  await a.getByLabel("Count this install").check();
  await expect.poll(() => ask(a, "telemetry", "state")).toMatchObject({ isOn: true });
  const id = await run("Go shopping", "shop.test");
  await ask(a, "memory", "save", { type: "semantic", text: "Pears are cheap", domain: "shop.test" });

  const tokens = async () => (await (await fetch(`${server.url}/api/public-stats/global`)).json()).tokens_24h;
  const next = async () => (await ask(a, "telemetry", "state")).next[0];
  expect(await next()).toMatchObject({ tokens_in: 2 * TOKENS.input, tokens_out: 2 * TOKENS.output });
  const before = await tokens();
  await a.evaluate(() => chrome.alarms.create("telemetry", { when: Date.now() }));
  await expect.poll(tokens).toBe(before + 2 * (TOKENS.input + TOKENS.output));
  await expect.poll(next).toMatchObject({ tokens_in: 0, tokens_out: 0 });

  await ask(b, "sync", "join", (await ask(a, "sync", "invite")).code);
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

  const download = a.waitForEvent("download");
  await a.getByRole("button", { name: "Export everything" }).click();
  const onServer = readFileSync(await (await download).path(), "utf8");
  expect(onServer).toContain("Go shopping");
  expect(onServer).not.toMatch(/sk-scripted|savings/);
  expect(await ask(b, "providers", "state")).toMatchObject({ isReady: false });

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
