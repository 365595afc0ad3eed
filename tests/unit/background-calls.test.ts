// Calls with `max_wait_ms`, through the real dispatcher.
import { expect, test } from "vitest";
import { BackgroundCalls } from "../../extension/background/dispatch/background-calls";
import { defineTool } from "../../extension/background/dispatch/tool";
import { longCallTools } from "../../extension/background/features/long-calls/tools";
import { createDispatch, LOCAL, REMOTE, settle } from "./support/dispatch";

/** Adds the tool `slow`, which reports progress, and ends after 100 s unless it is cancelled. */
async function setUp(traits = {}) {
  const parts = await createDispatch();
  const calls = new BackgroundCalls(parts);
  const signals = [];
  const run = (_, { signal, progress }) =>
    new Promise((resolve, reject) => {
      signals.push(signal);
      progress?.({ phase: "working" });
      setTimeout(() => resolve({ answer: 42 }), 100_000);
      signal.addEventListener("abort", () => reject(signal.reason));
    });
  const definition = { name: "slow", group: "read", effect: "control", input: {}, timeoutMs: 200_000 };
  const tool = defineTool({ ...definition, ...traits, run });
  for (const one of [tool, ...longCallTools(calls)]) parts.tools.set(one.name, one);
  /** Makes a call, and gives its answer after moving the clock on by `ms`. */
  const call = async (caller, name, args, ms = 0, options = {}) => {
    const answer = calls.call(caller, name, args, options);
    await settle(ms);
    return answer;
  };
  const start = async (caller, options = {}) =>
    (await call(caller, "slow", { max_wait_ms: 0 }, 0, options)).callId;
  return { ...parts, calls, call, start, signals };
}

test("a call reports at its bound, goes on, and gives its result to a later wait", async () => {
  const { call } = await setUp({ timeoutMs: 60_000, backgroundTimeoutMs: 200_000 });
  const status = await call(LOCAL, "slow", { max_wait_ms: "45000" }, 45_000);
  expect(status).toMatchObject({ status: "running", elapsed_ms: 45_000, progress: { phase: "working" } });
  const { callId } = status;
  expect(await call(LOCAL, "wait_for_call", { callId }, 45_000)).toMatchObject({ status: "running", callId });
  expect(await call(REMOTE, "wait_for_call", { callId })).toMatchObject({ errorCode: "CALL_NOT_FOUND" });
  for (const ms of [10_000, 0])
    expect(await call(LOCAL, "wait_for_call", { callId }, ms)).toEqual({ success: true, answer: 42 });
  await settle(600_000);
  expect(await call(LOCAL, "wait_for_call", { callId })).toMatchObject({ errorCode: "CALL_NOT_FOUND" });

  expect(await call(LOCAL, "slow", { max_wait_ms: 120_000 }, 100_000)).toEqual({ success: true, answer: 42 });
  expect(await call(LOCAL, "slow", { max_wait_ms: null }, 60_000)).toMatchObject({
    errorCode: "ACTION_RESPONSE_TIMEOUT",
  });
  for (const max_wait_ms of [-1, "soon", 600_001])
    expect((await call(LOCAL, "slow", { max_wait_ms })).error).toMatch(/^INVALID_ARGUMENTS: max_wait_ms/);
});

test("cancelling the call stops it, cancelling a later wait does not, and cancel_call does", async () => {
  const { call, start, signals } = await setUp();
  const cancelSoon = () => {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 10);
    return { signal: stop.signal };
  };
  const cancelled = { errorCode: "CANCELLED" };
  expect(await call(LOCAL, "slow", { max_wait_ms: 1000 }, 10, cancelSoon())).toMatchObject(cancelled);
  const callId = await start(LOCAL, cancelSoon());
  expect(await call(LOCAL, "wait_for_call", { callId }, 20, cancelSoon())).toMatchObject(cancelled);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
  expect(await call(LOCAL, "cancel_call", { callId })).toMatchObject({ success: true, result: cancelled });
  expect(await call(LOCAL, "wait_for_call", { callId })).toMatchObject(cancelled);
});

test("a write that waits for a paused queue says so, and runs once", async () => {
  const { call, queue, signals } = await setUp({ effect: "write" });
  queue.paused.value = true;
  const { callId, agentsPaused } = await call(LOCAL, "slow", { max_wait_ms: 10 }, 10);
  expect([agentsPaused, signals.length]).toEqual([true, 0]);
  queue.paused.value = false;
  await settle(100_000);
  expect([(await call(LOCAL, "wait_for_call", { callId })).answer, signals.length]).toEqual([42, 1]);
});

test("a call ends with its agent, its access or a change of its sites", async () => {
  const { agents, call, rules, start, signals } = await setUp();
  await start(LOCAL);
  await start(REMOTE, { accessEndsAt: Date.now() + 1000 });
  const [narrowed, hidden] = [await start(REMOTE), await start(REMOTE)];
  const stopped = () => signals.map(({ aborted }) => aborted);
  agents.release(LOCAL.id);
  expect(stopped()).toEqual([true, false, false, false]);
  await settle(1000);
  expect(stopped()).toEqual([true, true, false, false]);
  const withheld = { errorCode: "SITE_NOT_ALLOWED", mayHaveExecuted: true };
  const limited = { ...REMOTE, sites: ["shop.test"] };
  expect(await call(limited, "wait_for_call", { callId: narrowed })).toMatchObject(withheld);
  rules.value = { ...rules.value, neverShare: ["shop.test"] };
  expect(await call(REMOTE, "wait_for_call", { callId: hidden })).toMatchObject(withheld);
  expect(stopped()).toEqual([true, true, true, true]);
});

test("an agent has at most 16 calls that are running or unread", async () => {
  const { call, start, signals } = await setUp();
  const callIds = [];
  while (callIds.length < 16) callIds.push(await start(LOCAL));
  await settle(100_000);
  expect(await call(LOCAL, "slow", { max_wait_ms: 0 })).toMatchObject({ errorCode: "QUEUE_FULL", callIds });
  expect(signals).toHaveLength(16);
  await call(LOCAL, "wait_for_call", { callId: callIds[3] });
  expect(await start(LOCAL)).toMatch(/^call_/);
  expect(await call(LOCAL, "wait_for_call", { callId: callIds[0] })).toMatchObject({ answer: 42 });
});
