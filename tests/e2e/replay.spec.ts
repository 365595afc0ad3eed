// Replays of recorded sessions: approval, pages that have changed, and when a replay stops.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, refIn, scriptModel, TOKENS } from "./harness/model";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { answer, approvalForm, DID, ended, pageActions, record, replay, tamper } from "./harness/sessions";

/** Serves a shop. Another version `v` has other ids and classes, and its parts in reverse. */
function serveShop(site, fruit: string[], wrap: (html: string) => string, v: string): string {
  const help = site.page("/help", `${DID}<button onclick="did('helped')">Helpful</button>`, "help.test");
  const frame = site.page("/frame", `${DID}<button onclick="did('framed')">Rate</button>`, "frame.test");
  const row = (name, at) =>
    `<div class="row-${v}">${wrap(`<b>${name}</b>`)} <i>${v.length} min ago</i> ${wrap(`<button id="add${at}" onclick="did('add ${name}')">Add</button>`)}</div>`;
  const parts = [
    `<div>${fruit.map(row).join("")}</div>`,
    wrap(`<label>Note <input id="note-${v}" onchange="did('note ' + value)"></label>`),
    wrap(`<p>Size <select id="size-${v}" onchange="did('size ' + value)"><option>S<option>L</select></p>`),
    `<p><button class="icon-star" onclick="did('star')"></button><button class="icon-bin" onclick="did('bin')"></button></p>`,
    `<div><template shadowrootmode="closed"><button class="${v}" onclick="did('shadow')">Gift wrap</button></template></div>`,
    wrap(`<a class="${v}" target="_blank" href="${help}">Help</a>`),
    `<iframe src="${frame}"></iframe>`,
  ];
  return site.page("/", DID + (v === "a" ? parts : parts.reverse()).join(""), "shop.test");
}

const recordVisit = (agent, site) => record(agent, [["navigate", { url: site.page("/", "Hello") }]]);

test("a session across tabs is replayed, once approved, on a page that has changed", async ({
  agent,
  owner,
  site,
}) => {
  const did = pageActions(site);
  const url = serveShop(site, ["Apples", "Pears", "Plums"], (html) => html, "a");
  const { tabId } = await agent.call("navigate", { url, visual_reason: "Buy <b>pears</b>" });
  await agent.call("click", { selector: "#add1" });
  await agent.call("fill_form", {
    fields: [
      { selector: await agent.ref('textbox "Note"'), value: "ripe" },
      { selector: "#size-a", value: "L" },
    ],
  });
  await agent.fail("get_text", { selector: "#absent" });
  const { newTabId } = await agent.call("click", { text: "Help" });
  await agent.call("wait_for", { text: "Helpful", tab_id: newTabId });
  const id = await record(agent, [
    ["click", { selector: "button", tab_id: newTabId }],
    ["switch_tab", { tabId }],
    ["click", { selector: ".icon-bin" }],
    ["click", { text: "Gift wrap" }],
    ["click", { text: "Rate" }],
    ["execute_js", { code: "await did('script')" }],
  ]);
  const expected = ["add Pears", "note ripe", "size L", "helped", "bin", "shadow", "framed", "script"];
  expect(did.splice(0).sort()).toEqual(expected.toSorted());
  const { replay: manifest } = await agent.call("get_session_replay", { sessionId: id });
  expect(manifest).toMatchObject({ kind: "fsb-browser-replay-manifest", verified: true });

  const wrap = (html) => `<section><span>${html}</span></section>`;
  serveShop(site, ["Pears", "Figs", "Apples", "Dried Pears"], wrap, "bb");
  const { requestId } = await agent.call("replay_session", { sessionId: id });
  const card = await approvalForm(owner, /replay these steps/);
  await expect(card).toContainText(manifest.manifestHash.slice(0, 12));
  await expect(card).toContainText('textbox “Note”, value: "ripe"');
  await expectAccessible(card.page());
  expect(did).toEqual([]);
  await answer(card, "Approve");
  const again = await approvalForm(owner, /Replay step/);
  expect(did).not.toContain("script");
  await answer(again, "Approve");
  expect(await ended(agent, requestId)).toMatchObject({ status: "completed", source: "replay" });
  expect(did.sort()).toEqual(expected.toSorted());
});

test("one replay waits for approval at a time, and a denied one does nothing", async ({
  agent,
  owner,
  site,
}) => {
  const id = await recordVisit(agent, site);
  const denied = await agent.call("replay_session", { sessionId: id });
  expect(denied.status).toBe("approval_required");
  expect(await agent.fail("replay_session", { sessionId: id })).toContain("Another replay");
  await answer(await approvalForm(owner, /replay these steps/), "Deny");
  expect(await ended(agent, denied.requestId)).toMatchObject({ status: "stopped", actionCount: 0 });
});

test("a session that changes while its replay waits for approval is not replayed", async ({
  agent,
  owner,
  site,
}) => {
  const { id } = await replay(owner, agent, await recordVisit(agent, site));
  const options = await owner.options("history");
  const late = await agent.call("replay_session", { sessionId: id });
  const waiting = await approvalForm(owner, /replay these steps/);
  await tamper(options, id);
  await answer(waiting, "Approve");
  expect(await ended(agent, late.requestId)).toMatchObject({ status: "failed", actionCount: 0 });
});

test("an autopilot's run in a real app is replayed without its model @long", async ({
  agent,
  owner,
  site,
}) => {
  serveRealPages(site);
  const tab = await owner.open(site.url(REAL_PAGES.admin));
  const model = await scriptModel(owner, site, [
    (request) => call("click", { selector: refIn(request, 'link "Tables"') }),
    (request) => call("select_option", { selector: refIn(request, 'combobox "Show'), value: "25" }),
    (request) => call("type_text", { selector: refIn(request, 'searchbox "Search:"'), text: "Tiger" }),
    done("Found."),
  ]);
  const { sessionId } = await agent.call("run_task", { task: "Find Tiger. My password is hunter22" });
  expect(await ended(agent, sessionId)).toMatchObject({
    task: "Find Tiger. My password is [redacted]",
    source: "autopilot",
    usage: { requests: 4, inputTokens: 4 * TOKENS.input },
    totalCost: null,
  });
  await tab.close();
  model.requests.length = 0;
  expect(await replay(owner, agent, sessionId)).toMatchObject({ status: "completed" });
  const again = owner.context.pages().find((page) => page.url().endsWith("tables.html"));
  await expect(again.locator("#dataTable tbody tr")).toHaveText([/Tiger Nixon/]);
  await expect(again.locator("select")).toHaveValue("25");
  expect(model.requests).toEqual([]);
});

test("a replay stops rather than guess at an element, and fails if its click does nothing", async ({
  agent,
  owner,
  site,
}) => {
  const did = pageActions(site);
  const list = (...names: string[]) =>
    site.page(
      "/",
      `${DID}<ul>${names.map((name, at) => `<li>${name} <button id="b${at}${names.length}" onclick="did('${name}')">Remove</button>`).join("")}</ul>`,
    );
  const id = await record(agent, [
    ["navigate", { url: list("Milk", "Eggs") }],
    ["click", { selector: "#b02" }],
  ]);
  list("Milk", "Eggs", "Milk");
  expect(await replay(owner, agent, id)).toMatchObject({
    status: "failed",
    result: expect.stringMatching(/step 2 of 3, click button “Remove” near “Milk”.*2 elements/),
  });
  site.page("/", `${DID}<ul><li>Milk<li>Oat Milk <button id="b02" onclick="did('oat')">Remove</button></ul>`);
  expect((await replay(owner, agent, id)).result).toContain("No element on the page fits");
  expect(did.splice(0)).toEqual(["Milk"]);

  site.page("/", "<ul><li>Milk <button>Remove</button><li>Eggs <button>Remove</button></ul>");
  expect(await replay(owner, agent, id)).toMatchObject({
    status: "failed",
    result: expect.stringMatching(/Nothing changed.\nStep 2, click button “Remove”.*had no effect/),
  });
});

test("a secret is not kept: a replay stops at it, and the export lacks it", async ({
  agent,
  owner,
  site,
}) => {
  const did = pageActions(site);
  const form = `<input aria-label="User" oninput="did('user')"><input id="x" type="password" oninput="did('secret')"><button onclick="did('in')">Enter</button>`;
  const secret = "correct horse";
  const login = await record(agent, [
    ["navigate", { url: site.page("/login", DID + form), visual_reason: `Log in with ${secret}` }],
    ["type_text", { selector: "input", text: "a" }],
    ["type_text", { selector: "#x", text: secret }],
    ["click", { text: "Enter" }],
    ["navigate", { url: site.url("/login?token=opensesame") }],
  ]);
  did.length = 0;
  expect(await replay(owner, agent, login)).toMatchObject({
    status: "partial",
    result: expect.stringMatching(/step 3 of 6.*was not kept/),
  });
  expect(did.splice(0)).toEqual(["user"]);
  const options = await owner.options("history");
  const download = options.waitForEvent("download");
  await options.getByRole("button", { name: "Export all" }).click();
  const file = readFileSync(await (await download).path(), "utf8");
  expect(JSON.parse(file).sessions).toHaveLength(2);
  expect(file).toContain("Log in with [redacted]");
  expect(file).not.toMatch(/horse|opensesame/);
});

for (const [cause, status, stop] of [
  ["is stopped", "Stopped", ({ options }) => options.getByRole("button", { name: "Stop" }).click()],
  ["loses the worker", "Interrupted", ({ owner }) => owner.evictWorker()],
] as const)
  test(`a replay that ${cause} never resumes`, async ({ agent, owner, site }) => {
    const did = pageActions(site);
    const pay = (more: string) =>
      site.page("/pay", `${DID}<button onclick="did('paid')">Pay</button>${more}`);
    const slow = await record(agent, [
      ["navigate", { url: pay("Thanks") }],
      ["click", { text: "Pay" }],
      ["wait_for", { text: "Thanks", timeout_ms: 30_000 }],
      ["click", { text: "Pay" }],
    ]);
    pay("");
    did.length = 0;
    const options = await owner.options("history");
    await options.locator(`#${slow}`).click();
    await options.getByRole("button", { name: "Replay…" }).click();
    await options.getByRole("button", { name: "Approve and replay" }).click();
    await expect(options.getByRole("list", { name: "Steps", exact: true })).toContainText("“Pay”");
    await stop({ options, owner });
    await expect(options.getByRole("main").getByRole("status")).toHaveText(status);
    expect(did).toEqual(["paid"]);
    await options.getByRole("button", { name: "All sessions" }).click();
    const agents = await options.evaluate(async () => (await chrome.storage.session.get("agents")).agents);
    expect(agents.map(({ kind }) => kind)).not.toContain("replay");
  });
