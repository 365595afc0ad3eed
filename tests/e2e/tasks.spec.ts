// Tasks from each place that a person types one, and what is shown of them.
import { readFileSync } from "node:fs";
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, refIn, scriptModel } from "./harness/model";
import { newRoom, post } from "./harness/peer";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";

const never = () => new Promise(() => {});
const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const box = (page) => page.getByRole("textbox", { name: "Task", exact: true });
const latest = (page) => page.getByRole("article", { name: "Latest task" });
const fence = (kind, code) => `\n\n\`\`\`${kind}\n${code}\n\`\`\`\n\n`;

async function run(page, task) {
  await box(page).fill(task);
  await expect(button(page, "Run task")).toBeEnabled();
  await box(page).press("Enter");
}

/** Looks someone up in the admin app. `between` comes before the search, and may answer with the name. */
const salary = (name, ...between) => [
  (request) => call("click", { selector: refIn(request, 'link "Tables"'), visual_reason: "Open the table" }),
  ...between,
  (request) =>
    call("type_text", {
      selector: refIn(request, 'searchbox "Search:"'),
      text: name ?? request.text.match(/"answer":"(\w+)"/)[1],
      visual_reason: "Search by name",
    }),
  ({ text }) => done(`The salary is **${text.match(/\| (\$[\d,]+)/)[1]}**.`),
];

const RICH = [
  "# Pay\n\n| Name | Salary |\n|---|--:|\n| Tiger | 320,800 |\n\n[Source](https://source.test/a)",
  fence("mermaid", "flowchart LR\n  A[Search] --> B[Read salary]"),
  fence(
    "chart",
    '{"type":"bar","data":{"labels":["Tiger","Airi"],"datasets":[{"label":"Pay","data":[320,162]}]}}',
  ),
].join("");

async function expectDrawn(scope) {
  await expect(scope.getByRole("cell", { name: "320,800" })).toBeVisible();
  const diagram = scope.getByRole("img", { name: "Diagram: flowchart" }).first();
  await expect.poll(() => diagram.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  expect(decodeURIComponent(await diagram.getAttribute("src"))).toContain("Read salary");
  await expect.poll(() => barPixels(scope.getByRole("img", { name: "Chart: bar" }))).toBeGreaterThan(3000);
}

/** How many pixels have the first series' colour. */
const barPixels = (canvas) =>
  canvas.evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff2c62e8).length;
  });

test("the popup and the side panel run tasks in a real app, and the Overview counts them", async ({
  owner,
  site,
}) => {
  serveRealPages(site);
  const [options, tab] = [await owner.options("overview"), await owner.open(site.url(REAL_PAGES.admin))];
  await expect(options.getByText("0 of 4 done")).toBeVisible();
  await expect(options.getByText("No model was used")).toBeVisible();
  const popup = await owner.popup();
  await expect(popup.getByText("Tasks need a model")).toBeVisible();
  await expectAccessible(popup);
  const model = await scriptModel(owner, site, salary("Tiger"), { price: [2, 10] });

  await box(popup).fill("x".repeat(10_001));
  await expect(popup.getByRole("alert")).toContainText("10,001 characters");
  await run(popup, "What does <b>Tiger</b> earn?");
  await expect(latest(popup).locator("strong")).toHaveText("$320,800");
  await expect(latest(popup)).toContainText(/Completed.*<b>Tiger<\/b>.*3 steps.*3,150 tokens · \$0.0075/s);
  await expect(tab.locator("#dataTable tbody tr")).toHaveCount(1);
  await expect(box(popup)).toHaveValue("");
  await expect(popup.getByText("is working in this browser")).toBeHidden();
  await expectAccessible(popup);

  await tab.goto(site.url(REAL_PAGES.admin));
  await owner.service("providers", "save", { provider: "custom", endpoint: model.endpoint, model: "other" });
  model.play(salary(undefined, call("ask_user", { question: "Whose salary?" })));
  const panel = await owner.panel();
  await run(panel, "Look up a salary");
  await panel.getByRole("form", { name: "Whose salary?" }).getByLabel("Your answer").fill("Airi");
  await expect(latest(panel).getByRole("listitem")).toHaveText(["Done: Open the table", "Running: Ask user"]);
  await expectAccessible(panel);
  await button(panel, "Answer").click();
  await expect(latest(panel)).toContainText(/\$162,700.*4,200 tokens · Cost unknown/s);

  model.play([never]);
  await button(latest(panel), "Use again").click();
  await box(panel).press("Enter");
  await button(popup, "Stop").click();
  await expect(latest(panel)).toContainText("Stopped");
  const earlier = panel.getByRole("region", { name: "Earlier tasks" });
  await earlier.getByText("What does <b>Tiger</b> earn?").click();
  await expect(earlier.locator("strong")).toHaveText("$320,800");
  await expectAccessible(panel);

  await panel.close();
  await button(popup, "Open side panel").click();
  await expect
    .poll(() => popup.evaluate(() => chrome.runtime.getContexts({ contextTypes: ["SIDE_PANEL"] })))
    .toHaveLength(1);
  await popup.evaluate(() =>
    chrome.extension
      .getViews()
      .find(({ location }) => /panel/.test(location))
      ?.close(),
  );

  await options.bringToFront();
  await expect(options.getByRole("listitem")).toContainText([/^Done/, /^To do/, /^To do/, /^Done/]);
  await expect(options.getByRole("definition")).toHaveText([/^[\d,]+$/, "At least $0.0075", /^\d+$/]);
  await expect
    .poll(() => barPixels(options.getByRole("img", { name: "Chart: Tokens a day" })))
    .toBeGreaterThan(300);
  await options.getByText("Show as a table").click();
  await expect(options.getByRole("row", { name: /other \(custom\)/ })).toContainText("Unknown");
  await expectAccessible(options);
  await owner.change({ neverShare: ["bank.test"], inviteCode: "let-me-in", browserName: "Ada's laptop" });
  const [download] = await Promise.all([
    options.waitForEvent("download"),
    button(options, "Export diagnostics").click(),
  ]);
  const report = readFileSync(await download.path(), "utf8");
  expect(JSON.parse(report)).toMatchObject({
    settings: { neverShare: { entries: 1 }, maxIterations: 100 },
    sessions: [{ status: "stopped" }, { entry: "panel" }, { entry: "popup" }],
  });
  expect(report).not.toMatch(/sk-scripted|let-me-in|bank\.test|Ada|Tiger|salary|127\.0\.0\.1/);

  await options.goto(options.url().split("#")[0]);
  await expect(options.getByText("the checklist: 2 of 4 done")).toBeVisible();
  for (const label of ["Server URL", "Provider", "Endpoint URL", "Model", "API key"])
    await expect(options.getByLabel(label)).toBeVisible();
  await expect(options.getByRole("button", { name: "Save" })).toBeVisible();
});

test("a reply draws its diagrams and charts, and runs and fetches nothing", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const leak = site.url("/leak");
  const hostile = [
    `<img src="${leak}" onerror="document.title='run'"><script>document.title='run'</script>`,
    `<style>body{display:none}</style><form action="${leak}"><input name=a></form>`,
    `![pixel](${leak}) [script](javascript:alert(1)) [ours](options.html) [far](//far.test) [quote](<x" onclick="y>)`,
    fence(
      "mermaid",
      `flowchart LR\n  A["<img src='${leak}'>"] --> B@{ img: "${leak}" }\n  click A "javascript:alert(1)"`,
    ),
    fence("mermaid", "flowchart LR\n  A -->"),
    fence("chart", '{"type":"gauge","data":{}}'),
    fence("chart", "{type: bar}"),
  ].join("\n\n");
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const model = await scriptModel(owner, site, [done(RICH + hostile)]);
  await watch();
  await run(page, "Report");
  for (const viewer of [page, await owner.panel()]) {
    const reply = latest(viewer);
    await expectDrawn(reply);
    await expect(reply.getByText("cannot be drawn")).toHaveText([
      /diagram.*line 2/,
      /chart.*type must be one of bar, line/,
      /chart.*JSON/,
    ]);
    await expect(reply.getByText("{type: bar}")).toBeVisible();
    await expect(reply).toContainText("<script>document.title='run'</script>");
    await expect(reply.locator("script, style, form, input, [onerror], [onclick], .prose img")).toHaveCount(
      0,
    );
    expect(
      await reply.getByRole("link").evaluateAll((all) => all.map((a) => [a.href, a.target, a.rel])),
    ).toEqual(["https://source.test/a", leak].map((href) => [href, "_blank", "noopener noreferrer"]));
    await expectAccessible(viewer);
  }
  expect(site.requests).not.toContain("/leak");

  model.play([done(`${">".repeat(9000)} Too deep`)]);
  await run(page, "Nest");
  await expect(latest(page)).toContainText(/The reply cannot be drawn.*Too deep/s);
});

test("a dashboard with control runs a task and answers it, and nothing private reaches the wrong viewer", async ({
  owner,
  site,
  server,
  page,
  watch,
  newViewer,
  newAgent,
}) => {
  serveRealPages(site);
  await owner.change({ neverShare: ["bank.test"] });
  await owner.open(site.url(REAL_PAGES.admin));
  const onlooker = await newViewer();
  const [traffic, onlookerTraffic] = [recordTraffic(page), recordTraffic(onlooker)];
  await watch();
  await enterCode(onlooker, server, await owner.pair("view"));
  await expectState(onlooker, "live");
  await button(page, "Tasks").click();
  await expect(page.getByText("The browser has no model yet")).toBeVisible();

  const model = await scriptModel(
    owner,
    site,
    salary(undefined, call("hand_over", { reason: "Log in" }), call("ask_user", { question: "Whose pay?" })),
  );
  await button(page, "Take control").click();
  await run(page, "Look up a wage");
  await page.getByRole("form", { name: "Your turn" }).waitFor();
  await button(page, "Take over").click();
  await button(page, "Hand back").waitFor();
  await button(page, "Done").click();
  await page.getByRole("form", { name: "Whose pay?" }).getByLabel("Your answer").fill("Tiger");
  await expect(latest(page).getByRole("listitem").first()).toHaveText("Done: Open the table");
  await expectAccessible(page);
  await button(page, "Answer").click();
  await expect(latest(page)).toContainText(/Completed.*\$320,800.*5,250 tokens · Cost unknown/s);
  await expect(mirror(page).locator("#dataTable tbody tr")).toHaveCount(1);
  await expect(onlooker.getByText("complete_task")).toBeVisible();
  await expect(box(onlooker)).toHaveCount(0);
  expect(onlookerTraffic.text).not.toMatch(/a wage|Whose pay|salary is/);

  model.play([
    call("navigate", { url: site.page("/mine", "<h1>Account</h1>", "bank.test") }),
    call("ask_user", { question: "Which savings?" }),
    call("navigate", { url: site.page("/", "<h1>Work</h1>") }),
    done("Your savings are low"),
  ]);
  const panel = await owner.panel();
  await run(panel, "Check my savings");
  await panel.getByLabel("Your answer").fill("All");
  await expect(latest(page)).toContainText(/Waiting.*does not share/);
  await expect(page.getByText("Waiting for the owner")).toBeVisible();
  await button(panel, "Answer").click();
  await expect(latest(panel)).toContainText("Your savings are low");
  await expect(latest(page)).toContainText(/Completed.*does not share/);
  await page.reload();
  await expect(page.getByRole("region", { name: "Earlier tasks" })).toContainText("Look up a wage");
  await expectAccessible(page);
  expect(traffic.text + onlookerTraffic.text).not.toMatch(/savings|bank\.test/);

  await newAgent();
  const options = await owner.options("overview");
  await expect(options.getByText("4 of 4 done")).toBeVisible();
  await options.getByRole("navigation").getByText("Settings").click();
  await options.getByLabel("Provider").waitFor();
  await expect(options.getByText("New here?")).toBeHidden();
});

test("a dashboard learns how its task ended, whatever ends it", async ({ newOwner, site, server, page }) => {
  const owner = await newOwner();
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const model = await scriptModel(owner, site, [never]);
  await enterCode(page, server, await owner.pair());
  const begin = async (task, script = [never]) => {
    model.play(script);
    await run(page, task);
    await expect(latest(page)).toContainText(new RegExp(`Thinking.*${task}`));
    await expect.poll(() => model.requests).toHaveLength(1);
  };

  await begin("Be stopped");
  await button(page, "Stop").click();
  await expect(latest(page)).toContainText("Stopped");

  await begin("Outlast the worker", [never, done("Went on")]);
  await owner.evictWorker();
  await owner.wake();
  await expect(latest(page)).toContainText(/Completed.*Went on/s);

  await begin("Meet a restart");
  await owner.restart();
  await expect(latest(page)).toContainText(/Interrupted.*Meet a restart.*restarted/s);

  const popup = await owner.popup();
  await begin("Lose sharing");
  await button(popup, "Stop sharing").click();
  await expect(latest(page)).toContainText(/Stopped.*does not share/);
  await expect(page.getByText("Tasks are off until")).toBeVisible();
  await button(popup, "Resume sharing").click();
  await owner.open(site.url("/"));
  await begin("Meet a lock");
  await button(popup, "Lock to this tab").click();
  await expect(latest(page)).toContainText(/Stopped.*Meet a lock/);
  await button(popup, "Unlock tab").click();

  await begin("Lose access");
  await popup.getByRole("button", { name: "Revoke" }).click();
  await expect(latest(popup)).toContainText(/Stopped.*Lose access/);
});

test("a stock dashboard submits and stops tasks", async ({ owner, site, server, newPeer }) => {
  const join = async (scope) => {
    const { hashKey } = await post(server, "/api/pair/exchange", { token: await owner.pair(scope) });
    const peer = await newPeer(`key=${hashKey}&role=dashboard`);
    peer.send("dash:request-status");
    await expect.poll(() => peer.payloads("ext:snapshot")).not.toEqual([]);
    return peer;
  };
  const ask = async (peer, type, payload) => {
    const before = peer.payloads("ext:task-complete").length;
    peer.send(type, payload);
    await expect.poll(() => peer.payloads("ext:task-complete").length).toBeGreaterThan(before);
    return peer.payloads("ext:task-complete").at(-1);
  };
  serveRealPages(site);
  await owner.open(site.url(REAL_PAGES.admin));
  const stock = await join("control");
  const submit = (task) => ask(stock, "dash:task-submit", { task });
  expect(stock.payloads("ext:snapshot")[0]).toMatchObject({ taskStatus: "idle", taskRunning: false });
  expect(await submit(" ")).toMatchObject({ taskRunId: "", errorCode: "dashboard_task_missing" });
  expect(await submit("Go")).toMatchObject({ success: false, errorCode: "dashboard_task_start_failed" });

  const model = await scriptModel(owner, site, salary("Tiger"), { price: [2, 10] });
  const end = await submit("What does Tiger earn?");
  expect(end).toMatchObject({
    ...{ success: true, taskStatus: "success", summary: "The salary is **$320,800**.", progress: 100 },
    ...{ actionCount: 3, totalCost: 0.0075, finalUrl: site.url(REAL_PAGES.table) },
  });
  expect(stock.payloads("ext:task-progress")).toContainEqual(
    expect.objectContaining({ taskRunId: end.taskRunId, action: "Open the table", maxIterations: 100 }),
  );
  await expect
    .poll(() => stock.payloads("ext:metrics").at(-1))
    .toMatchObject({ sessions: { completedTasks: 1 }, usage: { totalTokens: 3150, totalRequests: 3 } });
  const late = await join("control");
  expect(late.payloads("ext:snapshot")[0]).toMatchObject({ taskRunId: end.taskRunId, summary: end.summary });
  expect(late.payloads("ext:task-complete")).toEqual([]);

  const onlooker = await join("view");
  model.play([never]);
  onlooker.send("dash:task-submit", { task: "Forbidden" });
  stock.send("dash:task-submit", { task: "Wait for Tiger" });
  await expect.poll(() => model.requests).toHaveLength(1);
  expect(model.requests[0].text).toContain("Wait for Tiger");
  expect(await submit("More")).toMatchObject({ errorCode: "dashboard_task_already_running" });
  expect(await ask(stock, "dash:stop-task")).toMatchObject({ stopped: true, taskStatus: "stopped" });
  const told = onlooker.messages.filter(({ type }) => !type.startsWith("ext:dom-"));
  expect(JSON.stringify(told)).not.toMatch(/Tiger|320,800|totalCost/);
});

test("our dashboard gives a task to a stock source", async ({ server, page, newPeer }) => {
  const room = await newRoom(server);
  const source = await newPeer(`key=${room.key}&role=extension`);
  await page.goto(room.dashboard);
  await expect.poll(() => source.payloads("dash:dom-stream-start")).not.toEqual([]);
  source.send("ext:snapshot", { taskRunId: "", taskStatus: "idle" });
  await run(page, "Find a train");
  await expect.poll(() => source.payloads("dash:task-submit")).toEqual([{ task: "Find a train" }]);
  const progress = { taskRunId: "r1", task: "Find a train", phase: "acting", elapsed: 900 };
  for (const action of ["Open the site", "Search"]) source.send("ext:task-progress", { ...progress, action });
  await expect(latest(page).getByRole("listitem")).toHaveText(["Done: Open the site", "Running: Search"]);
  await button(page, "Stop").click();
  await expect.poll(() => source.payloads("dash:stop-task")).toHaveLength(1);
  source.send("ext:task-complete", {
    ...progress,
    taskStatus: "partial",
    summary: "At *9:15*",
    totalCost: 0.25,
  });
  await expect(latest(page)).toContainText(/Partly done.*At 9:15.*Tokens unknown · \$0.25/s);

  source.send("ext:task-progress", { ...progress, taskRunId: "r2" });
  source.send("ext:snapshot", { taskRunId: "", taskStatus: "idle" });
  await expect(latest(page)).toContainText("did not say how it ended");
});
