// The record of sessions, and replays of it.
import { readFileSync } from "node:fs";
import { text as readText } from "node:stream/consumers";
import { expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, refIn, scriptModel, TOKENS } from "./harness/model";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { test } from "./harness/remote-agent";

/** Pages report what was done to them with `did`. */
const DID = `<script>did = (what) => fetch("/did", { method: "POST", body: what })</script>`;

function deeds(site): string[] {
  const all = [];
  site.route("/did", async (request, response) => {
    all.push(await readText(request));
    response.end();
  });
  return all;
}

async function record(agent, steps: [string, object?][]): Promise<string> {
  for (const [name, args] of steps) await agent.call(name, args);
  await agent.call("complete_task", { summary: "Done." });
  return (await agent.call("list_sessions", { limit: 1 })).sessions[0].id;
}

async function ended(agent, sessionId: string) {
  const detail = async () => (await agent.call("get_session_detail", { sessionId })).session;
  await expect.poll(detail, { intervals: [100], timeout: 30_000 }).toMatchObject({ final: true });
  return detail();
}

async function replay(owner, agent, id: string) {
  const { replay } = await agent.call("get_session_replay", { sessionId: id });
  return ended(agent, await owner.service("history", "replay", id, replay.manifestHash));
}

/** The form of the approval that is waiting, in the window that shows it. */
async function question(owner, name: string | RegExp) {
  const shown = async () => {
    for (const page of owner.context.pages().filter((page) => page.url().endsWith("/approve.html")))
      if (
        await page
          .getByRole("form", { name })
          .count()
          .catch(() => 0)
      )
        return page.getByRole("form", { name });
  };
  await expect.poll(shown, { intervals: [100] }).toBeTruthy();
  return shown();
}

/** The window closes as the button is clicked. */
const answer = (form, name: string) =>
  form.getByRole("button", { name }).evaluate((button) => void setTimeout(() => button.click()));

/** Stands for anything that changes the stored record. */
function tamper(page, id: string) {
  return page.evaluate(async (id) => {
    const wait = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await wait(indexedDB.open("history"));
    const store = database.transaction("history", "readwrite").objectStore("history");
    const kept = await wait(store.get(id));
    kept.session.steps[0].arguments.url += "?changed";
    await wait(store.put(kept, id));
    database.close();
  }, id);
}

test("a session across tabs is listed, approved and replayed on a page that has changed", async ({
  agent,
  owner,
  site,
}) => {
  const did = deeds(site);
  const help = site.page("/help", `${DID}<button onclick="did('helped')">Helpful</button>`, "help.test");
  const frame = site.page("/frame", `${DID}<button onclick="did('framed')">Rate</button>`, "frame.test");
  const shop = (fruit: string[], wrap: (html: string) => string, v: string) => {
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
  };
  const url = shop(["Apples", "Pears", "Plums"], (html) => html, "a");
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
  const [{ id }] = (await agent.call("list_sessions")).sessions;
  expect(await agent.call("get_session_detail", { sessionId: id })).toMatchObject({
    inFlight: true,
    session: { final: false },
  });
  expect(await agent.fail("replay_session", { sessionId: id })).toContain("has not ended");
  await record(agent, [
    ["click", { selector: "button", tab_id: newTabId }],
    ["switch_tab", { tabId }],
    ["click", { selector: ".icon-bin" }],
    ["click", { text: "Gift wrap" }],
    ["click", { text: "Rate" }],
    ["execute_js", { code: "await did('script')" }],
  ]);
  const expected = ["add Pears", "note ripe", "size L", "helped", "bin", "shadow", "framed", "script"];
  expect(did.splice(0).sort()).toEqual(expected.toSorted());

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

  const denied = await agent.call("replay_session", { sessionId: id });
  expect(denied.status).toBe("approval_required");
  expect(await agent.fail("replay_session", { sessionId: id })).toContain("Another replay");
  await answer(await question(owner, /replay these steps/), "Deny");
  expect(await ended(agent, denied.requestId)).toMatchObject({ status: "stopped", actionCount: 0 });

  shop(["Pears", "Figs", "Apples", "Dried Pears"], (html) => `<section><span>${html}</span></section>`, "bb");
  const { requestId } = await agent.call("replay_session", { sessionId: id });
  const card = await question(owner, /replay these steps/);
  await expect(card).toContainText(manifest.manifestHash.slice(0, 12));
  await expect(card).toContainText('textbox “Note”, value: "ripe"');
  await expectAccessible(card.page());
  expect(did).toEqual([]);
  await answer(card, "Approve");
  const again = await question(owner, /Replay step/);
  expect(did).not.toContain("script");
  await answer(again, "Approve");
  expect(await ended(agent, requestId)).toMatchObject({ status: "completed", source: "replay" });
  expect(did.sort()).toEqual(expected.toSorted());

  const options = await owner.options("history");
  const rows = options.getByRole("list", { name: "Sessions" }).getByRole("listitem");
  await expect(rows).toHaveCount(3);
  await expect(options.getByRole("list", { name: "Log" })).toContainText("ELEMENT_NOT_FOUND");
  await expectAccessible(options);
  await options.getByLabel("Search sessions").fill(" TEST AGENT ");
  await rows.getByRole("button", { name: "Buy <b>pears</b>" }).press("Enter");
  await expect(options.getByRole("heading", { name: "Buy <b>pears</b>" })).toBeFocused();
  await expectAccessible(options);
  await options.getByRole("button", { name: "Replay…" }).click();
  await expect(options.getByRole("list", { name: "Steps to replay" })).toContainText("Asks first");
  await expectAccessible(options);
  await tamper(options, id);
  await options.getByRole("button", { name: "Approve and replay" }).click();
  await expect(options.getByRole("alert")).toContainText("have changed since they were shown");
  expect(await agent.fail("replay_session", { sessionId: id })).toContain("not those that this browser");
  await options.getByRole("button", { name: "Cancel" }).click();
  await options.getByRole("button", { name: "Delete" }).dblclick();
  await expect(rows).toHaveCount(2);

  const late = await agent.call("replay_session", { sessionId: requestId });
  const waiting = await question(owner, /replay these steps/);
  await tamper(options, requestId);
  await answer(waiting, "Approve");
  expect(await ended(agent, late.requestId)).toMatchObject({ status: "failed", actionCount: 0 });
  await options.getByRole("button", { name: "Delete all" }).dblclick();
  await expect(options.getByText("No sessions yet")).toBeVisible();
  await expectAccessible(options);
});

test("an autopilot's run in a real app is replayed without its model", async ({ agent, owner, site }) => {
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

test("a replay stops rather than guess at an element or a secret, and never resumes", async ({
  agent,
  owner,
  site,
}) => {
  const did = deeds(site);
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
  expect(JSON.parse(file).sessions).toHaveLength(5);
  expect(file).toContain("Log in with [redacted]");
  expect(file).not.toMatch(/horse|opensesame/);

  const pay = (more: string) => site.page("/pay", `${DID}<button onclick="did('paid')">Pay</button>${more}`);
  const slow = await record(agent, [
    ["navigate", { url: pay("Thanks") }],
    ["click", { text: "Pay" }],
    ["wait_for", { text: "Thanks", timeout_ms: 30_000 }],
    ["click", { text: "Pay" }],
  ]);
  pay("");
  for (const [stop, status] of [
    [() => options.getByRole("button", { name: "Stop" }).click(), "Stopped"],
    [() => owner.evictWorker(), "Interrupted"],
  ] as const) {
    did.length = 0;
    await options.locator(`#${slow}`).click();
    await options.getByRole("button", { name: "Replay…" }).click();
    await options.getByRole("button", { name: "Approve and replay" }).click();
    await expect(options.getByRole("list", { name: "Steps", exact: true })).toContainText("“Pay”");
    await stop();
    await expect(options.getByRole("main").getByRole("status")).toHaveText(status);
    expect(did).toEqual(["paid"]);
    await options.getByRole("button", { name: "All sessions" }).click();
  }
  const agents = await options.evaluate(async () => (await chrome.storage.session.get("agents")).agents);
  expect(agents.map(({ kind }) => kind)).not.toContain("replay");

  const latest = async () => (await owner.service("history", "list"))[0];
  await agent.call("navigate", { url: site.url("/login") });
  expect(await latest()).toMatchObject({ status: "running", stepCount: 1 });
  await options.evaluate(async () => {
    const { journal } = await chrome.storage.session.get("journal");
    await chrome.storage.session.set({ journal: [{ ...journal[0], lastAt: Date.now() - 61_000 }] });
  });
  await owner.evictWorker();
  expect(await latest()).toMatchObject({ status: "idle", stepCount: 1 });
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

  site.route("/", (_, response) =>
    response.writeHead(302, { Location: site.page("/away", "Away", "news.test") }).end(),
  );
  const { requestId } = await limited.call("replay_session", { sessionId: shop });
  await answer(await question(owner, "Let Limited replay these steps?"), "Approve");
  expect((await ended(agent, requestId)).result).toContain("SITE_NOT_ALLOWED");
});

/** Gives every element new ids and classes, wraps the controls, and reverses every list and table. */
function remodel() {
  for (const element of document.querySelectorAll("body [id]")) {
    const label = element.labels?.[0];
    element.id += "-v2";
    if (label?.htmlFor) label.htmlFor = element.id;
  }
  for (const element of document.querySelectorAll("body [class]")) element.classList.add("v2");
  for (const control of document.querySelectorAll("[data-n]")) {
    const wrapper = Object.assign(document.createElement("span"), { style: "display: contents" });
    control.replaceWith(wrapper);
    wrapper.append(control);
  }
  for (const list of document.querySelectorAll("ul,ol,tbody")) list.append(...[...list.children].reverse());
}

test("the controls of real pages are found again after a remodelling, and none is mistaken for another", async ({
  agent,
  owner,
  site,
}) => {
  serveRealPages(site);
  const admin = ["index", "tables", "register", "buttons"].map((name) =>
    REAL_PAGES.admin.replace("index", name),
  );
  const tally = { controls: 0, found: 0, mistaken: [] };
  for (const path of [...admin, REAL_PAGES.editor]) {
    const { tabId } = await agent.call("navigate", { url: site.url(path) });
    await agent.snapshot();
    const tab = owner.context.pages().find((page) => page.url().endsWith(path));
    const worker = await owner.worker();
    const ask = (method: string, calls: unknown[][]) =>
      worker.evaluate(
        ([tabId, method, calls]) =>
          Promise.all(
            calls.map(async (args) => (await chrome.tabs.sendMessage(tabId, { method, args })).value),
          ),
        [tabId, method, calls],
      );
    // Links to one address are the same control.
    const meanings = await tab.evaluate(() =>
      [...document.querySelectorAll("a,button,input,select,summary")]
        .filter((control) => control.checkVisibility({ visibilityProperty: true }) && control.offsetWidth)
        .map((control, n) => {
          control.dataset.n = n;
          return /^[^#]/.test(control.getAttribute("href") ?? "") ? control.getAttribute("href") : undefined;
        }),
    );
    const marks = (
      await ask(
        "locate",
        meanings.map((_, n) => [`[data-n="${n}"]`]),
      )
    ).map(({ marks }) => marks);
    const look = async (wanted: number[]) => {
      const answers = await ask(
        "refind",
        wanted.map((n) => [marks[n], false]),
      );
      const read = (name) =>
        ask(
          "readAttribute",
          answers.map(({ handle }) => [handle ?? "html", name]),
        );
      const [numbers, links] = [await read("data-n"), await read("href")];
      return wanted.filter((n, at) => {
        const isRight = numbers[at] === String(n) || (meanings[n] && links[at] === meanings[n]);
        if (answers[at].count === 1 && !isRight) tally.mistaken.push(marks[n]);
        return answers[at].count === 1 && isRight;
      });
    };
    const all = [...marks.keys()];
    await tab.evaluate(remodel);
    tally.controls += all.length;
    tally.found += (await look(all)).length;
    await tab.evaluate(() => {
      for (const control of document.querySelectorAll("[data-n]"))
        if (control.dataset.n % 2) control.remove();
    });
    await look(all.filter((n) => n % 2));
  }
  expect(tally.controls).toBeGreaterThan(100);
  expect(tally).toEqual({ controls: tally.found, found: tally.controls, mistaken: [] });
});
