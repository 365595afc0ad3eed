import fc from "fast-check";
import { expect, test } from "vitest";
import {
  earlierTasks,
  taskForViewers,
  taskRecords,
  toWireTask,
} from "../../extension/background/supervision/task-board";
import { StockTasks, snapshotFields } from "../../web/relay/compat/tasks";
import { Reply } from "../../web/relay/protocol/control";
import { fragments } from "../../web/relay/protocol/frame";
import { parseChart } from "../../web/tasks/chart-spec";

const SEEDED = { seed: 7, numRuns: 200 };
const rules = {
  neverShare: ["bank.test"],
  serverOrigins: [],
  extensionOrigin: "chrome-extension://x",
  files: false,
};
const session = (more = {}) => ({
  ...{ id: "s", task: "Plan", result: "Done", source: "autopilot", entry: "popup", status: "completed" },
  ...{ startTime: 100, endTime: 200, stepCount: 1, urls: [], origins: [], ...more },
});
const seen = (more, sharing = {}) =>
  taskForViewers(taskRecords(undefined, [session(more)])[0], {
    rules,
    isLocked: false,
    resumedAt: 0,
    ...sharing,
  });

test.each([
  [{ origins: ["https://my.bank.test"] }, {}],
  [{ urls: ["https://search.test/?q=bank.test"] }, {}],
  [{ result: "See BANK.test", entry: "dashboard" }, {}],
  [{ origins: Array.from({ length: 1000 }, (_, at) => `https://${at}.test`) }, {}],
  [{}, { isLocked: true }],
  [{}, { resumedAt: 150 }],
])("case %#: a private task has no words", (more, sharing) => {
  expect(toWireTask(seen(more, sharing))).toMatchObject({
    isHidden: true,
    text: "",
    result: "",
    status: "completed",
  });
});

test("an owner's task is shared without its secrets, and another browser's not at all", () => {
  expect(seen({ task: "Log in, password: hunter22" }).text).toBe("Log in, password: [redacted]");
  expect(taskRecords(undefined, [session({ isSynced: true }), session({ source: "mcp" })])).toEqual([]);
});

test("the longest tasks still fit one frame each", () => {
  const [noise] = fc.sample(fc.uint16Array({ minLength: 40_000, maxLength: 40_000 }), {
    seed: 7,
    numRuns: 1,
  });
  const text = (from) => String.fromCharCode(...noise.map((code) => 0x4e00 + ((code * from) % 0x5000)));
  const sessions = Array.from({ length: 30 }, (_, at) =>
    session({ id: `${at}`, task: text(at + 1), result: text(at + 99) }),
  );
  const tasks = taskRecords(undefined, sessions);
  const replies = [
    { type: "task", readiness: "ready", latest: toWireTask(tasks[0]) },
    { type: "earlier-tasks", earlier: earlierTasks(tasks) },
  ];
  for (const reply of replies) expect(fragments(JSON.stringify(Reply.parse(reply)))).toHaveLength(1);
});

test("a stock dashboard is told that a restart ended its task, later than its last progress", () => {
  const endTime = Date.now() - 60_000;
  const [task] = taskRecords(undefined, [session({ status: "interrupted", result: "Restarted", endTime })]);
  const fields = snapshotFields(task);
  expect(fields).toMatchObject({
    taskRunId: "s",
    taskStatus: "failed",
    taskRunning: false,
    error: "Restarted",
  });
  expect(fields.taskUpdatedAt).toBeGreaterThan(endTime);
  expect(snapshotFields({ ...task, endedAt: 200 })).toMatchObject({ taskStatus: "idle" });
});

test("whatever a stock source says of tasks, at most one runs and the replies are valid", () => {
  const either = (...values) => fc.oneof(fc.constantFrom(...values), fc.jsonValue({ maxDepth: 1 }));
  const payload = fc.record({
    taskRunId: either("", "a", "b"),
    taskStatus: either("idle", "running", "success", "stopped"),
    action: either("Open", "x".repeat(999)),
    errorCode: either("", "", "dashboard_task_missing"),
    elapsed: either(-1, 1e15),
    totalCost: either(0.5),
  });
  const message = fc.tuple(
    fc.constantFrom("ext:snapshot", "ext:task-progress", "ext:task-complete"),
    payload,
  );
  const holds = (messages) => {
    const tasks = new StockTasks();
    for (const reply of messages.flatMap(([type, payload]) => tasks.receive(type, payload)))
      expect(Reply.parse(reply).earlier?.map(({ status }) => status) ?? []).not.toContain("running");
  };
  fc.assert(fc.property(fc.array(message), holds), SEEDED);
});

test("a chart keeps its data and titles, and no other option", () => {
  const options = {
    devicePixelRatio: 999,
    plugins: { title: { text: ["Pay", "2025"] } },
    scales: { y: { ticks: { count: 1e9 } } },
  };
  const chart = parseChart(
    JSON.stringify({ type: "line", data: { labels: [1], datasets: [{ data: ["2.5", null] }] }, options }),
  );
  expect(chart).toEqual({
    type: "line",
    data: { labels: ["1"], datasets: [{ data: [2.5, null] }] },
    options: { plugins: { title: { text: "Pay 2025" } }, scales: { y: {} } },
  });
});

test("a chart's data is read, or the place of the fault is named", () => {
  const holds = (data) => {
    let outcome: string;
    try {
      outcome = `${parseChart(JSON.stringify({ type: "bar", data: { datasets: [{ data }] } })).data.datasets[0].data.length} read`;
    } catch (error) {
      outcome = error.message;
    }
    expect(outcome).toMatch(/^(\d+ read|data\.datasets\.0\.data\S* (needs a list|is not a number))/);
  };
  fc.assert(fc.property(fc.oneof(fc.jsonValue(), fc.array(fc.jsonValue({ maxDepth: 1 }))), holds), SEEDED);
});
