// Tasks typed in the popup and the side panel, their replies, and what the Overview makes of them.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, scriptModel } from "./harness/model";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { barPixels, button, findSalary, latestTask, never, runTask, taskBox } from "./harness/tasks";

const fence = (kind, code) => `\n\n\`\`\`${kind}\n${code}\n\`\`\`\n\n`;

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

/** Runs a task with a known price from the popup, another from the side panel, and stops a third. */
async function runThreeTasks(owner, site) {
  await owner.open(site.page("/", "<h1>Work</h1>"));
  const script = [call("read_page"), call("read_page"), done("The salary is **$320,800**.")];
  const model = await scriptModel(owner, site, script, { price: [2, 10] });
  const [popup, panel] = [await owner.popup(), await owner.panel()];
  await runTask(popup, "What does <b>Tiger</b> earn?");
  await expect(latestTask(popup)).toContainText("Completed");

  await owner.service("providers", "save", { provider: "custom", endpoint: model.endpoint, model: "other" });
  model.play([done("Looked up")]);
  await runTask(panel, "Look up a salary");
  await expect(latestTask(panel)).toContainText("Looked up");

  model.play([never]);
  await button(latestTask(panel), "Use again").click();
  await taskBox(panel).press("Enter");
  await button(popup, "Stop").click();
  await expect(latestTask(panel)).toContainText("Stopped");
  return panel;
}

test("the popup runs a task in a real app, once there is a model", async ({ owner, site }) => {
  serveRealPages(site);
  const tab = await owner.open(site.url(REAL_PAGES.admin));
  const popup = await owner.popup();
  await expect(popup.getByText("Tasks need a model")).toBeVisible();
  await expectAccessible(popup);
  await scriptModel(owner, site, findSalary("Tiger"), { price: [2, 10] });

  await taskBox(popup).fill("x".repeat(10_001));
  await expect(popup.getByRole("alert")).toContainText("10,001 characters");
  await runTask(popup, "What does <b>Tiger</b> earn?");
  await expect(latestTask(popup).locator("strong")).toHaveText("$320,800");
  await expect(latestTask(popup)).toContainText(
    /<b>Tiger<\/b>.*3 steps.*Completed.*3,150 tokens · \$0.0075/s,
  );
  await expect(tab.locator("#dataTable tbody tr")).toHaveCount(1);
  await expect(taskBox(popup)).toHaveValue("");
  await expect(popup.getByText("is working in this browser")).toBeHidden();
  await expectAccessible(popup);
});

test("the side panel runs a task in a real app, and answers its question", async ({ owner, site }) => {
  serveRealPages(site);
  await owner.open(site.url(REAL_PAGES.admin));
  await scriptModel(owner, site, findSalary(undefined, call("ask_user", { question: "Whose salary?" })));
  const panel = await owner.panel();
  await runTask(panel, "Look up a salary");
  await panel.getByRole("form", { name: "Whose salary?" }).getByLabel("Your answer").fill("Airi");
  await expect(latestTask(panel).getByRole("listitem")).toHaveText([
    "Done: Open the table",
    "Running: Ask user",
  ]);
  await expectAccessible(panel);
  await button(panel, "Answer").click();
  await expect(latestTask(panel)).toContainText(/\$162,700.*4,200 tokens · Cost unknown/s);
});

test("a task is used again and stopped, and earlier ones can be read", async ({ owner, site }) => {
  const panel = await runThreeTasks(owner, site);
  await expect(panel.getByRole("article")).toHaveCount(3);
  await button(panel, "New chat").click();
  await expect(panel.getByRole("article")).toHaveCount(0);
  const earlier = panel.getByRole("region", { name: "Earlier tasks" });
  await earlier.getByText("Earlier tasks").click();
  await earlier.getByText("What does <b>Tiger</b> earn?").click();
  await expect(earlier.locator("strong")).toHaveText("$320,800");
  await expectAccessible(panel);
});

test("the popup opens the side panel", async ({ owner }) => {
  const popup = await owner.popup();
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
});

test("the Overview counts tasks, tokens and the steps of its checklist @long", async ({ owner, site }) => {
  const options = await owner.options("overview");
  await expect(options.getByText("0 of 4 done")).toBeVisible();
  await expect(options.getByText("No model was used")).toBeVisible();
  await (await runThreeTasks(owner, site)).close();

  await options.bringToFront();
  await expect(options.getByRole("listitem")).toContainText([/^Done/, /^To do/, /^To do/, /^Done/]);
  await expect(options.getByRole("definition")).toHaveText([/^[\d,]+$/, "At least $0.0075", /^\d+$/]);
  await expect
    .poll(() => barPixels(options.getByRole("img", { name: "Chart: Tokens a day" })))
    .toBeGreaterThan(300);
  await options.getByText("Show as a table").click();
  await expect(options.getByRole("row", { name: /other \(custom\)/ })).toContainText("Unknown");
  await expectAccessible(options);

  await options.goto(options.url().split("#")[0]);
  await expect(options.getByText("the checklist: 2 of 4 done")).toBeVisible();
  for (const label of ["Server URL", "Provider", "Endpoint URL", "Model", "API key"])
    await expect(options.getByLabel(label)).toBeVisible();
  await expect(options.getByRole("button", { name: "Save" })).toBeVisible();
});

test("exported diagnostics hold counts and settings, and nothing private", async ({ owner, site }) => {
  await runThreeTasks(owner, site);
  const options = await owner.options("overview");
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
  await runTask(page, "Report");
  for (const viewer of [page, await owner.panel()]) {
    const reply = latestTask(viewer);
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
  await runTask(page, "Nest");
  await expect(latestTask(page)).toContainText(/The reply cannot be drawn.*Too deep/s);
});
