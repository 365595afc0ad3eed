// The chat's bounds, what a follow-up's model is told, and who may see and steer a run.
import { signal } from "@preact/signals-core";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { SitePolicy } from "../../extension/background/dispatch/site-policy";
import { EMPTY_CHAT, withRun } from "../../extension/background/features/autopilot/chat";
import { canRead } from "../../extension/background/features/history/access";
import { memoryTools } from "../../extension/background/features/memory/tools";
import { ChatCommands, unreadFollowUp } from "../../extension/background/supervision/chat-commands";
import { followUpContext, hiddenTasksOf } from "../../extension/background/supervision/chat-context";
import {
  earlierTasks,
  taskForViewers,
  taskRecords,
  toWireTask,
} from "../../extension/background/supervision/task-board";
import { isRunHidden } from "../../extension/background/supervision/viewer-privacy";
import { typedSecrets } from "../../extension/shared/typed-secrets";
import { Reply } from "../../web/relay/protocol/control";
import { fragments } from "../../web/relay/protocol/frame";
import {
  MAX_CHAT_CHARS,
  MAX_CHAT_TASKS,
  MAX_MESSAGES,
  MAX_RESULT_CHARS,
} from "../../web/relay/protocol/tasks";
import { stubLocks } from "./support/locks";

const sharing = (neverShare = ["bank.test"], more = {}) => ({
  rules: { neverShare, serverOrigins: [], extensionOrigin: "chrome-extension://x", files: false },
  ...{ isLocked: false, resumedAt: 0, ...more },
});
const run = (at, more = {}) => ({
  ...{
    id: `${at}`,
    task: `Task ${at}`,
    result: `Answer ${at}`,
    entry: "panel",
    status: "completed",
    model: "m",
  },
  ...{ phase: "thinking", startedAt: at, endedAt: at, steps: [], urls: [] },
  ...{ context: { runIds: [], origins: [], isHidden: false }, ...more },
});
const chatOf = (runs) => runs.reduce((chat, one) => withRun(chat, one), EMPTY_CHAT);
const records = (...runs) => taskRecords(undefined, [], chatOf(runs).runs);
const asSession = ({ id, task, result, entry, startedAt, context }) => ({
  ...{ id, task, result, entry, context, startTime: startedAt },
  ...{ source: "autopilot", status: "completed", urls: [], origins: ["https://shop.test"], stepCount: 0 },
});

test("a chat keeps its latest tasks within its bounds, and counts the rest", () => {
  const holds = (lengths) => {
    const { runs, dropped } = chatOf(
      lengths.map((length, at) => run(at, { task: "", result: "x".repeat(length) })),
    );
    expect(runs.map(({ id }) => id)).toEqual(lengths.map((_, at) => `${at}`).slice(dropped));
    const chars = (from) => lengths.slice(from).reduce((a, b) => a + b);
    const fits = (from) => lengths.length - from <= MAX_CHAT_TASKS && chars(from) <= MAX_CHAT_CHARS;
    expect(dropped).toBe(lengths.findIndex((_, at) => fits(at) || at === lengths.length - 1));
  };
  const length = fc.constantFrom(1, 1, 1, 1, 1, 1, 500, 500, 25_000, 70_000);
  fc.assert(fc.property(fc.array(length, { minLength: 1, maxLength: 40, size: "max" }), holds), { seed: 7 });
});

const HIDDEN = [
  ["was on a never-share site", { urls: ["https://my.bank.test/a"] }, {}],
  ["names one in its answer", { result: "See bank.test" }, {}],
  ["names one in a step", { steps: [{ name: "Open bank.test", state: "done" }] }, {}],
  ["names one in a message", { messages: [{ text: "Try bank.test", isRead: true }] }, {}],
  ["came before sharing was resumed", {}, { resumedAt: 2 }],
];

test.each(HIDDEN)("a dashboard's model is not told of a task that %s", (_, more, state) => {
  const tasks = records(run(1, more), run(3));
  const { earlier, context } = followUpContext(tasks, true, sharing(undefined, state));
  expect(earlier).toEqual([{ task: "Task 3", messages: [], status: "completed", result: "Answer 3" }]);
  expect(context).toEqual({ runIds: ["3"], origins: [], isHidden: false });
});

test.each(HIDDEN)(
  "the owner's follow-ups to a task that %s are hidden, also from history",
  (_, more, state) => {
    const now = sharing(undefined, state);
    const { earlier, context } = followUpContext(records(run(1, more)), false, now);
    expect(earlier).toMatchObject([{ task: "Task 1" }]);
    const next = run(4, { context: followUpContext(records(run(3, { context })), false, now).context });
    for (const [task] of [records(next), taskRecords(undefined, [asSession(next)])])
      expect(JSON.stringify(taskForViewers(task, now))).not.toMatch(/Task|Answer|bank/);
    expect(isRunHidden(next, now.rules)).toBe(true);
  },
);

test.each(HIDDEN.slice(0, 4))(
  "a follow-up to a task that %s is hidden once the site is listed",
  (_, more) => {
    const first = run(1, more);
    const { context } = followUpContext(records(first), true, sharing([]));
    const [followUp] = records(first, run(2, { entry: "dashboard", context }));
    expect([[], ["bank.test"]].map((sites) => taskForViewers(followUp, sharing(sites)).isHidden)).toEqual([
      false,
      true,
    ]);
  },
);

test("a dashboard's task is untrusted only in the owner's follow-up", () => {
  const tasks = records(run(1), run(2, { entry: "dashboard" }));
  const untrusted = (isFromDashboard) =>
    followUpContext(tasks, isFromDashboard, sharing()).earlier.filter(({ isUntrusted }) => isUntrusted);
  expect([untrusted(false), untrusted(true)]).toMatchObject([[{ task: "Task 2" }], []]);
});

test("an agent cannot read a follow-up to a task on a site that it may not use", () => {
  const { context } = followUpContext(records(run(1, { urls: ["https://mail.test/a"] })), false, sharing());
  const reads = (caller, neverShare) =>
    canRead(
      new SitePolicy({ kind: "remote", ...caller }, sharing(neverShare).rules),
      asSession(run(2, { context })),
    );
  expect([reads({}, []), reads({}, ["mail.test"]), reads({ sites: ["shop.test"] }, [])]).toEqual([
    true,
    false,
    false,
  ]);
});

test("a typed password leaves all of a chat's text, for a dashboard and for its model", () => {
  typedSecrets.value = [{ value: "Tr0ub4dor&3" }];
  onTestFinished(() => void Object.assign(typedSecrets, { value: [] }));
  const text = "Use Tr0ub4dor&3";
  const texts = { task: text, result: text, steps: [{ name: text }], messages: [{ text, isRead: true }] };
  const tasks = records(run(1, texts), run(2, { ...texts, entry: "dashboard" }));
  const told = [
    tasks.map((task) => taskForViewers(task, sharing())),
    followUpContext(tasks, true, sharing()),
  ];
  expect(JSON.stringify(told).match(/Use [^"]*/g)).toEqual(Array(14).fill("Use [redacted]"));
  expect(followUpContext(tasks, false, sharing()).earlier[0].task).toBe(text);
});

test("a dashboard's model recalls no hidden task from memory", async () => {
  const memories = [1, 3, 4].map((at) => ({
    ...{ id: `${at}`, type: "task", text: "Salary", domain: "", sites: [], runs: 1, successes: 1 },
    ...{ sourceSessionId: `${at}`, createdAt: at, updatedAt: at },
  }));
  const memory = { list: async () => memories, markUsed() {} };
  const search = memoryTools({ memory }).find(({ name }) => name === "search_memory");
  const now = sharing(undefined, { resumedAt: 2 });
  const tasks = records(run(3, { context: { runIds: [], origins: [], isHidden: true } }), run(4));
  const caller = { kind: "autopilot", actsForRemote: true, hiddenTasks: hiddenTasksOf(tasks, now) };
  const { results } = await search.run(
    { query: "salary" },
    { caller, policy: () => new SitePolicy(caller, now.rules) },
  );
  expect(results.map(({ id }) => id)).toEqual(["4"]);
});

/** The chat's commands, beside a run that only collects its messages. */
function whileRunning(more, neverShare = []) {
  stubLocks();
  const view = run(1, { status: "running", messages: [], ...more });
  const steer = async (message) => view.messages.push(message);
  const autopilot = { current: signal(view), chat: { state: signal(EMPTY_CHAT) }, steer };
  const history = { list: async () => [], deleteListeners: new Set() };
  const commands = new ChatCommands(autopilot, history, () => sharing(neverShare));
  return { view, send: (entry, id = "a", text = "Faster") => commands.send({ id, text, entry }) };
}

test.each([
  ["the owner's run", {}],
  ["a run that the owner has steered", { entry: "dashboard", messages: [{ text: "My code is 1" }] }],
  ["a hidden run", { entry: "dashboard", task: "Search for bank.test" }, ["bank.test"]],
  ["a run outside the chat", { entry: "dashboard", context: undefined }],
])("a dashboard cannot steer %s", async (_, more, neverShare) => {
  await expect(whileRunning(more, neverShare).send("dashboard")).rejects.toThrow("Another task is running");
});

test("a run takes a repeated message once, and refuses more than its bounds", async () => {
  const { view, send } = whileRunning({ entry: "dashboard" });
  await Promise.all([send("dashboard"), send("dashboard")]);
  expect(view.messages).toEqual([{ text: "Faster", isFromDashboard: true }]);
  await expect(send("panel", "long", "x".repeat(9999))).rejects.toThrow("10000 characters in all");
  for (let at = 1; at < MAX_MESSAGES; at++) await send("panel", `${at}`);
  await expect(send("panel", "more")).rejects.toThrow("takes 20 messages");
});

test("messages that came too late become a follow-up, under their sender's rules", () => {
  const [read, late, phone] = [
    { text: "A", isRead: true },
    { text: "B" },
    { text: "C", isFromDashboard: true },
  ];
  const after = (status, ...messages) => unreadFollowUp(run(1, { entry: "dashboard", status, messages }));
  expect(after("completed", read, late, late)).toMatchObject({ text: "B\n\nB", entry: "panel" });
  expect(after("partial", phone)).toMatchObject({ text: "C", entry: "dashboard" });
  for (const none of [after("completed", read), after("stopped", late), after("completed", late, phone)])
    expect(none).toBeUndefined();
});

test("an answer that is cut for a dashboard says so", () => {
  const cut = (length) => toWireTask(records(run(1, { result: "x".repeat(length) }))[0]).isResultCut;
  expect([cut(MAX_RESULT_CHARS), cut(MAX_RESULT_CHARS + 1)]).toEqual([undefined, true]);
});

test("a full chat fits one frame, ahead of newer tasks from outside it", () => {
  const steps = Array(60).fill({ name: "字".repeat(200), state: "done" });
  const runs = Array.from({ length: MAX_CHAT_TASKS }, (_, at) =>
    run(at, { result: "字".repeat(1700), steps }),
  );
  const others = Array.from({ length: 10 }, (_, at) => asSession(run(100 + at)));
  const earlier = earlierTasks(taskRecords(undefined, others, chatOf(runs).runs));
  expect(earlier.map(({ id }) => id)).toEqual(runs.map(({ id }) => id).reverse());
  expect(fragments(JSON.stringify(Reply.parse({ type: "earlier-tasks", earlier })))).toHaveLength(1);
});
