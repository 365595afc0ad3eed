// The record of sessions: what agents and the options page show of it, and to whom.
import { expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";
import { call, done, scriptModel } from "./harness/model";
import { test } from "./harness/remote-agent";
import { answer, approvalForm, ended, record, tamper } from "./harness/sessions";

/** Records a session with a click, a failed step and a script. */
async function buyPears(agent, site): Promise<string> {
  const rows = ["Apples", "Pears"].map(
    (name, at) => `<div><b>${name}</b> <button id="add${at}">Add</button></div>`,
  );
  await agent.call("navigate", { url: site.page("/", rows.join("")), visual_reason: "Buy <b>pears</b>" });
  await agent.call("click", { selector: "#add1" });
  await agent.fail("get_text", { selector: "#absent" });
  return record(agent, [["execute_js", { code: "return 1" }]]);
}

const sessionRows = (options) => options.getByRole("list", { name: "Sessions" }).getByRole("listitem");

test("a session in progress is listed, and cannot be replayed", async ({ agent, site }) => {
  await agent.call("navigate", { url: site.page("/", "Hello") });
  const [{ id }] = (await agent.call("list_sessions")).sessions;
  expect(await agent.call("get_session_detail", { sessionId: id })).toMatchObject({
    inFlight: true,
    session: { final: false },
  });
  expect(await agent.fail("replay_session", { sessionId: id })).toContain("has not ended");
});

test("an agent reads an ended session's steps, log and manifest", async ({ agent, site }) => {
  const id = await buyPears(agent, site);
  expect((await agent.call("list_sessions")).sessions).toMatchObject([
    { task: "Buy <b>pears</b>", status: "completed", outcome: "success", totalCost: 0 },
  ]);
  expect((await agent.call("get_session_detail", { sessionId: ` ${id} `, format: "TEXT" })).text).toContain(
    "2. click button “Add” near “Pears”",
  );
  expect((await agent.call("get_logs", { sessionId: id })).logs).toContainEqual(
    expect.objectContaining({ level: "warn", message: expect.stringContaining("ELEMENT_NOT_FOUND") }),
  );
  expect(await agent.call("get_logs", { count: 2 })).toMatchObject({ count: 2 });
  expect(await agent.fail("get_session_detail", { sessionId: "other" })).toContain("no such session");
  const { replay: manifest } = await agent.call("get_session_replay", { sessionId: id });
  expect(manifest).toMatchObject({ kind: "fsb-browser-replay-manifest", verified: true });
});

test("a run's record has its approval, its refusal and its whole answer", async ({ agent, owner, site }) => {
  const button = (name) => `<button onclick="this.after('!')">${name}</button>`;
  const summary = `${"A line of the answer. ".repeat(600)}The end.`;
  await scriptModel(owner, site, [
    call("click", { text: "Buy now" }),
    call("click", { text: "Delete list" }),
    done(summary),
  ]);
  await agent.call("navigate", { url: site.page("/", button("Buy now") + button("Delete list")) });
  const running = agent.call("run_task", { task: "Shop" });
  for (const [label, isApproved] of [
    ["Buy now", true],
    ["Delete list", false],
  ]) {
    const questions = () => owner.service("approvals", "list");
    await expect.poll(async () => (await questions())[0]?.title).toContain(label);
    await owner.service("approvals", "answer", (await questions())[0].id, isApproved);
  }
  const { sessionId } = await running;
  expect(await ended(agent, sessionId)).toMatchObject({ status: "completed", result: summary });
  const memories = JSON.stringify(await agent.call("search_memory", { query: "", topN: 25 }));
  expect(memories).toContain("1. click button “Buy now”");
  expect(memories).not.toMatch(/Failed|Delete list/);

  const options = await owner.options("history");
  await options.locator(`#${sessionId}`).click();
  await expect(options.getByRole("list", { name: "Steps" }).getByRole("listitem")).toHaveText([
    /Buy now.*approved$/,
    /Delete list.*refused$/,
    /complete_task/,
  ]);
  await expectAccessible(options);
});

test("a session that falls silent ends as idle", async ({ agent, owner, site }) => {
  const options = await owner.options("history");
  const latest = async () => (await owner.service("history", "list"))[0];
  await agent.call("navigate", { url: site.page("/", "Hello") });
  expect(await latest()).toMatchObject({ status: "running", stepCount: 1 });
  await options.evaluate(async () => {
    const { journal } = await chrome.storage.session.get("journal");
    await chrome.storage.session.set({ journal: [{ ...journal[0], lastAt: Date.now() - 61_000 }] });
  });
  await owner.evictWorker();
  expect(await latest()).toMatchObject({ status: "idle", stepCount: 1 });
});

test("the options page lists, searches, opens and deletes sessions", async ({ agent, owner, site }) => {
  await record(agent, [["navigate", { url: site.page("/other", "Hello") }]]);
  const { requestId } = await agent.call("replay_session", { sessionId: await buyPears(agent, site) });
  await answer(await approvalForm(owner, /replay these steps/), "Deny");
  await ended(agent, requestId);

  const options = await owner.options("history");
  const rows = sessionRows(options);
  await expect(rows).toHaveCount(3);
  await expect(options.getByRole("list", { name: "Log" })).toContainText("ELEMENT_NOT_FOUND");
  await expectAccessible(options);
  await options.getByLabel("Search sessions").fill(" TEST AGENT ");
  await rows.getByRole("button", { name: "Buy <b>pears</b>" }).press("Enter");
  await expect(options.getByRole("heading", { name: "Buy <b>pears</b>" })).toBeFocused();
  await expectAccessible(options);
  for (const goBack of [() => options.goBack(), () => options.getByText("All sessions").click()]) {
    await goBack();
    await expect(options.getByLabel("Search sessions")).toHaveValue(" TEST AGENT ");
    await expect(rows.getByRole("button", { name: "Buy <b>pears</b>" })).toBeFocused();
    await options.keyboard.press("Enter");
    await options.getByText("All sessions").waitFor();
  }
  await confirm(options.getByRole("button", { name: "Delete" }));
  await expect(rows).toHaveCount(2);
  await confirm(options.getByRole("button", { name: "Delete all" }));
  await expect(options.getByText("No sessions yet")).toBeVisible();
  await expectAccessible(options);
});

test("the options page shows the steps to replay, and refuses them once they change", async ({
  agent,
  owner,
  site,
}) => {
  const id = await buyPears(agent, site);
  const options = await owner.options("history");
  await sessionRows(options).getByRole("button", { name: "Buy <b>pears</b>" }).click();
  await options.getByRole("button", { name: "Replay…" }).click();
  await expect(options.getByRole("list", { name: "Steps to replay" })).toContainText("Asks first");
  await expectAccessible(options);
  await tamper(options, id);
  await options.getByRole("button", { name: "Approve and replay" }).click();
  await expect(options.getByRole("alert")).toContainText("have changed since they were shown");
  expect(await agent.fail("replay_session", { sessionId: id })).toContain("not those that this browser");
  await options.getByRole("button", { name: "Cancel" }).click();
  await expect(options.getByRole("button", { name: "Delete" })).toBeVisible();
});

test("remote agents read and replay only sessions on sites that are open to them", async ({
  newRemoteAgent,
  agent,
  owner,
  site,
}) => {
  const visit = (...hosts: string[]) =>
    record(
      agent,
      hosts.map((host) => ["navigate", { url: site.page("/", "Hello", host) }]),
    );
  const [shop, mixed, bank] = [
    await visit("shop.test"),
    await visit("shop.test", "news.test"),
    await visit("my.bank.test", "shop.test"),
  ];
  await owner.change({ neverShare: ["bank.test"] });
  const [{ agent: limited }, { agent: free }] = [
    await newRemoteAgent("Limited", "shop.test"),
    await newRemoteAgent("Free"),
  ];
  for (const [caller, open] of [
    [agent, [bank, mixed, shop]],
    [free, [mixed, shop]],
    [limited, [shop]],
  ]) {
    expect((await caller.call("list_sessions")).sessions.map(({ id }) => id)).toEqual(open);
    const { logs } = await caller.call("get_logs");
    expect(new Set(logs.map(({ sessionId }) => sessionId))).toEqual(new Set(open));
    for (const sessionId of [shop, mixed, bank].filter((id) => !open.includes(id)))
      for (const tool of ["get_session_detail", "get_session_replay", "get_logs", "replay_session"])
        expect(await caller.fail(tool, { sessionId })).toContain("no such session");
  }
});

test("a remote agent's replay keeps to that agent's sites", async ({
  newRemoteAgent,
  agent,
  owner,
  site,
}) => {
  const shop = await record(agent, [["navigate", { url: site.page("/", "Hello", "shop.test") }]]);
  const { agent: limited } = await newRemoteAgent("Limited", "shop.test");
  site.route("/", (_, response) =>
    response.writeHead(302, { Location: site.page("/away", "Away", "news.test") }).end(),
  );
  const { requestId } = await limited.call("replay_session", { sessionId: shop });
  await answer(await approvalForm(owner, "Let Limited replay these steps?"), "Approve");
  expect((await ended(agent, requestId)).result).toContain("SITE_NOT_ALLOWED");
});
