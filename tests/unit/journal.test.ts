// How sessions are recorded while they are open: appending, restarts, late secrets, approvals and deletion.
import { createStore, set } from "idb-keyval";
import { expect, onTestFinished, test, vi } from "vitest";
import { CUT_NOTICE, logsOf, MAX_RESULT_CHARS } from "../../extension/background/features/history/session";
import { historyTools } from "../../extension/background/features/history/tools";
import { Memory } from "../../extension/background/features/memory/memory";
import { TOOL_DEFINITIONS } from "../../extension/background/tool-catalog";
import { jsonBytes } from "../../web/util/bytes";
import { LOCAL } from "./support/dispatch";
import { createHistory, RUNNER, SHOP, storedHistory } from "./support/history";

const latest = async ({ history }) => (await history.all())[0];
const typed = (text) => ["type_text", { selector: "#note", text }] as const;
const usage = (requests) => ({ requests, inputTokens: requests, outputTokens: requests, costUsd: 0 });

async function detail(world, format?: string) {
  for (const tool of historyTools(world.history)) world.tools.set(tool.name, tool);
  return world.dispatcher.call(LOCAL, "get_session_detail", { sessionId: (await latest(world)).id, format });
}

test("a run of 200 steps writes each step once while it is open, and once as it ends", async () => {
  const world = await createHistory();
  const put = vi.spyOn(IDBObjectStore.prototype, "put");
  onTestFinished(() => put.mockRestore());
  for (let at = 1; at <= 200; at++) {
    await world.setRun({ usage: usage(at) });
    await world.finishCall(...typed(`Note ${at}`), { caller: RUNNER, url: `${SHOP}${at % 20}` });
  }
  await world.setRun({ status: "completed", result: "Done" });
  const session = await latest(world);
  const writes = put.mock.calls.map(([value]) => value);
  expect(session.steps).toHaveLength(200);
  expect(writes.filter((value) => JSON.stringify(value).includes('"Note 1"'))).toHaveLength(2);
  expect(jsonBytes(writes)).toBeLessThan(4 * jsonBytes(session));
  expect((await detail(world)).session.missingSteps).toContain("the last 100 of 200");
  expect((await detail(world, "text")).text).toMatch(/\n101\. .*the last 100 of 200/s);
}, 30_000);

test("an open session goes on after the worker restarts, and ends whole after the browser does", async () => {
  const world = await createHistory();
  for (let at = 0; at < 12; at++) await world.finishCall(...typed(`${at}`), { url: `${SHOP}${at % 5}` });
  const before = await latest(world);
  await world.restart();
  expect(await latest(world)).toEqual(before);
  await world.finishCall(...typed("12"));
  await chrome.storage.session.set({ journal: undefined });
  await world.restart();
  const { status, steps, urls } = await latest(world);
  expect(status).toBe("interrupted");
  expect(steps.map((step) => Number(step.arguments.text))).toEqual([...Array(13).keys()]);
  expect(urls).toEqual([2, 3, 4, 0, 1, ""].map((path) => SHOP + path));
});

test("a run's step that a restart cut off is recorded once, and a replay stops there unless it only read", async () => {
  const world = await createHistory();
  const cutOff = (tool, name) => ({ tool, name, state: "failed", error: "OUTCOME_UNKNOWN" });
  const steps = [cutOff("read_page", "Look"), cutOff("click", "Pay")];
  await world.setRun();
  await world.setRun({ steps: steps.slice(0, 1) });
  await world.restart();
  await world.setRun({ steps });
  await world.finishCall("refresh", {}, { caller: RUNNER });
  await world.setRun({ status: "completed" });
  expect((await latest(world)).steps).toMatchObject([
    { tool: "read_page" },
    { tool: "click", reason: "Pay", url: SHOP, errorCode: "OUTCOME_UNKNOWN", mayHaveExecuted: true },
    { tool: "refresh" },
  ]);
  const manifest = await world.history.manifest("run");
  expect(manifest.steps.map(({ replay }) => replay.availability)).toEqual([
    "unsupported",
    "needs-input",
    "ready",
  ]);
});

test("an open session that was stored as one record takes more steps", async () => {
  const world = await createHistory();
  await world.finishCall(...typed("first"));
  const whole = await latest(world);
  await world.history.clear();
  await set(whole.id, whole, createStore("open-sessions", "open-sessions"));
  await world.restart();
  await world.finishCall(...typed("second"));
  await world.restart();
  expect(await latest(world)).toMatchObject({
    id: whole.id,
    steps: [whole.steps[0], { arguments: { text: "second" } }],
  });
});

test("a session keeps its end if the worker stopped before its open record was deleted", async () => {
  const world = await createHistory();
  await world.setRun();
  const open = await latest(world);
  await world.setRun({ status: "completed", result: "Done" });
  await set(open.id, open, createStore("open-sessions", "open-sessions"));
  await world.restart();
  expect(await world.history.list()).toMatchObject([{ status: "completed", result: "Done" }]);
});

test("a password leaves the stored task, messages and earlier steps once it is typed", async () => {
  const world = await createHistory();
  const secret = "opal-7-tundra";
  await world.setRun({ task: `Use ${secret}`, messages: [{ text: `Try ${secret}`, afterSteps: 0 }] });
  await world.finishCall("search", { query: secret }, { caller: RUNNER });
  expect(await storedHistory()).toContain(secret);
  await world.finishCall(...typed(secret), { caller: RUNNER, receivedSecret: true });
  await world.finishCall("read_page", {}, { caller: RUNNER, url: `${SHOP}?q=${secret}` });
  await world.setRun({ usage: usage(1), messages: [secret, secret].map((text) => ({ text, isRead: true })) });
  expect(await storedHistory()).not.toContain(secret);
  await world.restart();
  expect(await latest(world)).toMatchObject({ task: "Use [redacted]", steps: [{}, {}, {}] });
});

test("a typed password leaves ended sessions, other agents' open ones and memories, and signatures hold", async () => {
  const world = await createHistory();
  const memory = await Memory.load({ ...world, tools: TOOL_DEFINITIONS });
  const everything = async () =>
    [await world.history.all(), await memory.list()].flat().map((one) => JSON.stringify(one));
  const holders = async () => (await everything()).filter((text) => text.includes("opal-7-tundra"));
  world.secretTracker.watch(world, () => undefined);
  await world.finishCall(...typed("opal-7-tundra"));
  await world.finishCall("complete_task", {}, { result: { summary: "Found opal-7-tundra" } });
  await world.setRun({ task: "Use opal-7-tundra" });
  const ended = (await world.history.list()).find(({ status }) => status === "completed");
  expect(await holders()).toHaveLength(4);
  await world.finishCall(...typed("opal-7-tundra"), { receivedSecret: true });
  expect(await holders()).toEqual([]);
  expect((await world.history.manifest(ended.id)).verified).toBe(true);
});

test("a full session counts the steps that it has no room for", async () => {
  const world = await createHistory();
  for (let at = 0; at < 12; at++) await world.finishCall(...typed("word ".repeat(9000)));
  await world.finishCall(...typed("short"));
  await world.restart();
  expect(await latest(world)).toMatchObject({ steps: { length: 11 }, droppedSteps: 2 });
  expect((await detail(world)).session.missingSteps).toContain("2 later steps were not kept");
});

test("the longest answer that a tool takes is kept whole, and any longer text says that it was cut", async () => {
  const world = await createHistory();
  const [summary, blocker, nextStep] = ["梨".repeat(100_000), "b ".repeat(5000), "n ".repeat(5000)];
  await world.finishCall(...typed("word ".repeat(20_000)), { url: SHOP + "a/".repeat(2000) });
  await world.finishCall("partial_task", { summary }, { result: { summary, blocker, nextStep } });
  const { result, actionHistory } = (await detail(world)).session;
  expect(result).toBe(`${summary}\n\nBlocked by: ${blocker}\n\nNext: ${nextStep}`);
  await world.setRun();
  await world.setRun({ status: "completed", result: "word ".repeat(MAX_RESULT_CHARS) });
  for (const text of [
    actionHistory[0].arguments.text,
    actionHistory[0].url,
    (await world.history.get("run")).result,
  ])
    expect(text.slice(-CUT_NOTICE.length)).toBe(CUT_NOTICE);
});

test.each(["completed", "partial", "failed", "stopped"])(
  "a run that ends as %s is recorded so",
  async (status) => {
    const world = await createHistory();
    await world.setRun();
    await world.finishCall("complete_task", { summary: "Done" }, { caller: RUNNER });
    await world.setRun({ status, result: "Why" });
    expect(await world.history.list()).toMatchObject([{ status, result: "Why" }]);
  },
);

test("steering messages are recorded between the steps, with whether the model read them", async () => {
  const world = await createHistory();
  vi.useFakeTimers({ toFake: ["Date"] });
  const first = { text: "Green ones", afterSteps: 1 };
  for (const act of [
    () => world.setRun(),
    () => world.finishCall("refresh", {}, { caller: RUNNER }),
    () => world.setRun({ messages: [first] }),
    () => world.finishCall("back", {}, { caller: RUNNER }),
    () => world.setRun({ status: "stopped", messages: [{ ...first, isRead: true }, { text: "And\nfigs" }] }),
  ]) {
    await act();
    vi.advanceTimersByTime(1);
  }
  expect((await detail(world, "text")).text.split("\n").slice(2)).toEqual([
    "1. refresh: done",
    "The user wrote: Green ones",
    "2. back: done",
    "The user wrote (not read by the model): And figs",
  ]);
});

test.each([
  [true, "approved", "approved, done"],
  [false, "refused", "refused by the user"],
  [undefined, "unanswered", "not answered by the user"],
])("a step whose approval gets %s is one step, marked as %s", async (answer, approval, logged) => {
  const world = await createHistory();
  const run = (_, { approve }) =>
    approve({ title: "Pay?", detail: () => "", timeoutMs: answer === undefined ? 1 : 60_000 });
  const calling = world.run(LOCAL, { run });
  if (answer !== undefined) {
    const { id } = await vi.waitUntil(() => world.approvals.pending.value[0], { interval: 1 });
    await world.approvals.answer(id, answer);
  }
  await calling;
  const session = await latest(world);
  expect(session.steps).toMatchObject([{ approval, success: answer === true }]);
  expect(logsOf(session)[1].message).toBe(`tool_0: ${logged}`);
});

test("deleting an MCP client's open session leaves nothing, and its secrets stay out of the next", async () => {
  const world = await createHistory();
  const deleted = [];
  world.history.deleteListeners.add((id) => deleted.push(id));
  await world.finishCall(...typed("pears"));
  await world.finishCall(...typed("opal-7-tundra"), { receivedSecret: true });
  await world.run(LOCAL, { run: () => ({}) });
  const { id } = await latest(world);
  expect(world.stepLog.steps.value).toHaveLength(1);
  await world.history.remove(id);
  expect(world.stepLog.steps.value).toEqual([]);
  expect([await storedHistory(), deleted]).toEqual(["[[],[]]", [id]]);
  await world.finishCall("search", { query: "opal-7-tundra" });
  expect((await world.history.all()).map(({ steps }) => steps)).toMatchObject([
    [{ arguments: { query: "[redacted]" } }],
  ]);
});

test("Delete all takes the steps of a run that is going, which still records its answer and usage", async () => {
  const world = await createHistory();
  await world.finishCall(...typed("plums"));
  await world.finishCall("complete_task", {}, { result: { summary: "Got plums" } });
  await world.setRun({ usage: usage(1) });
  await world.finishCall(...typed("plums"), { caller: RUNNER });
  await world.history.clear();
  expect(await storedHistory()).not.toContain("plums");
  await world.finishCall(...typed("figs"), { caller: RUNNER });
  await world.setRun({ status: "completed", result: "Done", usage: usage(2) });
  expect(await world.history.all()).toMatchObject([{ result: "Done", deletedSteps: 1, steps: [{}] }]);
  expect(await world.history.usage()).toMatchObject([{ requests: 2 }]);
  expect((await world.history.manifest("run")).isRunnable).toBe(false);
});
