// Tasks between our code and stock FSB's, in both directions.
import { expect, test } from "./harness";
import { scriptModel } from "./harness/model";
import { newRoom, post } from "./harness/peer";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { button, findSalary, latestTask, never, runTask } from "./harness/tasks";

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

  const model = await scriptModel(owner, site, findSalary("Tiger"), { price: [2, 10] });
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
  await runTask(page, "Find a train");
  await expect.poll(() => source.payloads("dash:task-submit")).toEqual([{ task: "Find a train" }]);
  const progress = { taskRunId: "r1", task: "Find a train", phase: "acting", elapsed: 900 };
  for (const action of ["Open the site", "Search"]) source.send("ext:task-progress", { ...progress, action });
  await expect(latestTask(page).getByRole("listitem")).toHaveText(["Done: Open the site", "Running: Search"]);
  await button(page, "Stop").click();
  await expect.poll(() => source.payloads("dash:stop-task")).toHaveLength(1);
  source.send("ext:task-complete", {
    ...progress,
    taskStatus: "partial",
    summary: "At *9:15*",
    totalCost: 0.25,
  });
  await expect(latestTask(page)).toContainText(/At 9:15.*Partly done.*Tokens unknown · \$0.25/s);
  await expect(page.getByText("runs each task on its own")).toBeVisible();
  await expect(button(page, "New chat")).toHaveCount(0);

  source.send("ext:task-progress", { ...progress, taskRunId: "r2" });
  source.send("ext:snapshot", { taskRunId: "", taskStatus: "idle" });
  await expect(latestTask(page)).toContainText("did not say how it ended");
});
