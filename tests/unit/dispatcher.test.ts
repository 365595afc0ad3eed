// The rules that hold for every tool call: arguments, ownership, sites, turns, time limits and the record.
import { expect, test, vi } from "vitest";
import * as z from "zod/mini";
import { ToolError } from "../../extension/shared/errors";
import { createDispatch, LOCAL, REMOTE, settle } from "./support/dispatch";

const succeed = () => ({});
const hang = () => new Promise(() => undefined);
const codeOf = async (call) => (await call).errorCode;

test("a call's result is returned, listed as a step and passed to listeners", async () => {
  const { dispatcher, openTab, run, stepLog } = await createDispatch();
  const [tabId, listener] = [openTab(LOCAL, "https://shop.test/?token=abc"), vi.fn()];
  dispatcher.listeners.add(listener);
  const tool = { target: "tab", input: { count: z.number() }, run: ({ count }) => ({ twice: 2 * count }) };
  expect(await run(LOCAL, tool, { count: "21" })).toEqual({ success: true, twice: 42 });
  expect(stepLog.steps.value).toMatchObject([
    { agent: "Local", state: "done", tabId, url: "https://shop.test/?token=[redacted]" },
  ]);
  expect(listener.mock.calls).toMatchObject([[{ caller: LOCAL, args: { count: 21 } }]]);

  await run(LOCAL, tool, { count: 1 }, { isQuiet: true });
  expect([stepLog.steps.value.length, listener.mock.calls.length]).toEqual([1, 1]);
});

test("a resource read is a step of a remote agent, and not of a local client", async () => {
  const { agents, openTab, run, stepLog } = await createDispatch();
  const read = (caller) =>
    run(caller, { effect: "read", target: "page", run: succeed }, {}, { isResourceRead: true });
  const [, tabId] = [openTab(LOCAL), openTab(REMOTE)];
  await read(LOCAL);
  await read(REMOTE);
  expect(stepLog.steps.value).toMatchObject([
    { agent: "Remote", state: "done", tabId, url: "https://shop.test/" },
  ]);

  await run({ ...REMOTE, id: "new" }, { effect: "read", run: succeed }, {}, { isResourceRead: true });
  expect(agents.get("new")).toBeDefined();
});

test("an unknown tool and bad arguments are refused before the handler", async () => {
  const { dispatcher, run } = await createDispatch();
  const handler = vi.fn(succeed);
  expect(await codeOf(dispatcher.call(LOCAL, "constructor", {}))).toBe("UNKNOWN_TOOL");
  expect(await codeOf(run(LOCAL, { input: { count: z.number() }, run: handler }))).toBe("INVALID_ARGUMENTS");
  expect(handler).not.toHaveBeenCalled();
});

test("a tool works only in a tab that its caller owns", async () => {
  const { openTab, run, tabs } = await createDispatch();
  const tool = { target: "tab", run: (_, { page }) => ({ tabId: page.tabId }) };
  expect(await codeOf(run(LOCAL, tool))).toBe("NO_OWNED_TAB");
  const [own, other] = [openTab(LOCAL), openTab(REMOTE)];
  expect((await run(LOCAL, tool)).tabId).toBe(own);
  expect(await codeOf(run(LOCAL, tool, { tab_id: other }))).toBe("TAB_NOT_OWNED");
  expect(await codeOf(run(LOCAL, tool, { tab_id: 99 }))).toBe("INVALID_TAB_ID");
  tabs.get(own).incognito = true;
  expect(await codeOf(run(LOCAL, tool))).toBe("TAB_INCOGNITO_NOT_SUPPORTED");
});

test.each([
  ["a local agent", LOCAL, "https://bank.test/", undefined],
  ["a remote agent", REMOTE, "https://www.bank.test/", "SITE_NOT_ALLOWED"],
  ["a dashboard's task", { ...LOCAL, actsForRemote: true }, "https://bank.test/", "SITE_NOT_ALLOWED"],
  ["an agent with that site", { ...REMOTE, sites: ["shop.test"] }, "https://shop.test/", undefined],
  [
    "an agent with other sites",
    { ...REMOTE, sites: ["shop.test"] },
    "https://news.test/",
    "SITE_NOT_ALLOWED",
  ],
  ["a local agent", LOCAL, "chrome://settings/", "restricted_active_tab"],
])("a read by %s (%j) on %s gives %s", async (_, caller, url, code) => {
  const { openTab, run } = await createDispatch();
  openTab(caller, url);
  expect(await codeOf(run(caller, { effect: "read", target: "page", run: succeed }))).toBe(code);
});

test("a remote caller gets no result from a call that ends on a never-share site, or after sharing stopped", async () => {
  const { openTab, preferences, run, tabs } = await createDispatch();
  const tabId = openTab(REMOTE);
  const leak = (change) =>
    run(REMOTE, {
      target: "tab",
      run() {
        change();
        return { text: "private" };
      },
    });
  const results = [
    await leak(() => tabs.set(tabId, { url: "https://bank.test/" })),
    await leak(() => Object.assign(preferences.paused, { value: true })),
  ];
  expect(results.map(({ errorCode }) => errorCode)).toEqual(["SITE_NOT_ALLOWED", "SHARING_STOPPED"]);
  expect(JSON.stringify(results)).not.toContain("private");
  expect((await run(LOCAL, { run: succeed })).success).toBe(true);
});

test("a change of a grant's sites reaches its running call, and a caller that was made before it", async () => {
  const { grantSites, openTab, run } = await createDispatch();
  const caller = { ...REMOTE, sites: [], grantId: "grant" };
  openTab(caller, "https://shop.test/");
  const read = (meanwhile = succeed) => run(caller, { effect: "read", target: "page", run: meanwhile });
  const narrow = () => grantSites.set("grant", ["news.test"]) && {};
  expect([await codeOf(read()), await codeOf(read(narrow)), await codeOf(read())]).toEqual([
    undefined,
    "SITE_NOT_ALLOWED",
    "SITE_NOT_ALLOWED",
  ]);
  grantSites.set("grant", ["shop.test"]);
  expect(await codeOf(read())).toBeUndefined();
});

test("writes of all callers run one at a time, and reads and controls do not wait", async () => {
  const { run } = await createDispatch();
  const [second, abort] = [vi.fn(succeed), new AbortController()];
  const first = run(LOCAL, { run: hang }, {}, { signal: abort.signal });
  void run(REMOTE, { run: second });
  for (const effect of ["read", "control"])
    expect((await run(REMOTE, { effect, run: succeed })).success).toBe(true);
  await settle();
  expect(second).not.toHaveBeenCalled();
  abort.abort();
  await settle(1000);
  expect(await codeOf(first)).toBe("CANCELLED");
  expect(second).toHaveBeenCalledOnce();
});

test("a write that waited for its turn does not run if sharing stopped meanwhile", async () => {
  const { preferences, queue, run } = await createDispatch();
  queue.paused.value = true;
  const handler = vi.fn(succeed);
  const call = run(REMOTE, { run: handler });
  preferences.paused.value = true;
  queue.paused.value = false;
  expect(await codeOf(call)).toBe("SHARING_STOPPED");
  expect(handler).not.toHaveBeenCalled();
});

test("the time limit starts with the turn, and a paused call keeps its client informed", async () => {
  const { queue, run } = await createDispatch();
  const [progress, ended] = [vi.fn(), vi.fn()];
  queue.paused.value = true;
  void run(LOCAL, { timeoutMs: 2000, run: hang }, {}, { progress }).then(ended);
  await settle(60_000);
  expect(progress).toHaveBeenLastCalledWith({ alive: true, message: "Paused by a person" });
  queue.paused.value = false;
  await settle(1999);
  expect(ended).not.toHaveBeenCalled();
  await settle(1001);
  expect(ended.mock.calls).toMatchObject([[{ errorCode: "ACTION_RESPONSE_TIMEOUT" }]]);
});

test("a failure says that the action may have run only if input was sent", async () => {
  const { openTab, run } = await createDispatch();
  openTab(LOCAL);
  const fail = (sendsInput) =>
    run(LOCAL, {
      target: "tab",
      async run(_, { page }) {
        if (sendsInput) await page.beforeInput();
        throw new ToolError("PAGE_UNRESPONSIVE", "No answer.");
      },
    });
  expect(await fail(false)).toMatchObject({ outcome: "failed", mayHaveExecuted: false, retryable: true });
  expect(await fail(true)).toMatchObject({ outcome: "unknown", mayHaveExecuted: true, retryable: false });
});

test("a read is tried once more if the page was replaced under it", async () => {
  const { openTab, run } = await createDispatch();
  openTab(LOCAL);
  const handler = vi.fn().mockRejectedValue(new ToolError("PAGE_CHANGED", "Replaced."));
  expect(await codeOf(run(LOCAL, { effect: "read", target: "page", run: handler }))).toBe("PAGE_CHANGED");
  expect(handler).toHaveBeenCalledTimes(2);
});

test("the number of agents and of running calls is bounded", async () => {
  const { agents, run, settings } = await createDispatch();
  settings.value = { ...settings.value, maxAgents: 1 };
  const read = (caller, handler = succeed) => codeOf(run(caller, { effect: "read", run: handler }));
  expect([await read(LOCAL), await read(REMOTE)]).toEqual([undefined, "AGENT_CAP_REACHED"]);
  agents.finish(LOCAL.id);
  expect(await read(REMOTE)).toBeUndefined();
  for (let count = 0; count < 256; count++) void read(REMOTE, hang);
  expect(await read(REMOTE)).toBe("QUEUE_FULL");
});

test("a write that waited for its turn does not run if its tab has left the expected origin", async () => {
  const { openTab, queue, run, tabs } = await createDispatch();
  const [tabId, handler] = [openTab(LOCAL), vi.fn(succeed)];
  const write = () =>
    run(LOCAL, { target: "tab", run: handler }, {}, { expectedOrigin: "https://shop.test" });
  expect((await write()).success).toBe(true);
  queue.paused.value = true;
  const call = write();
  tabs.get(tabId).url = "https://other.test/";
  queue.paused.value = false;
  expect(await codeOf(call)).toBe("PAGE_CHANGED");
  expect(handler).toHaveBeenCalledOnce();
});

test.each(["read", "write", "control"])("a %s that was cancelled beforehand does not run", async (effect) => {
  const { run } = await createDispatch();
  const handler = vi.fn(succeed);
  const call = run(LOCAL, { effect, run: handler }, {}, { signal: AbortSignal.abort() });
  expect(await codeOf(call)).toBe("CANCELLED");
  expect(handler).not.toHaveBeenCalled();
});

test("a turn that comes after its call has ended is given back", async () => {
  const { queue, run } = await createDispatch();
  const [refused, next] = [vi.fn(), vi.fn(succeed)];
  queue.paused.value = true;
  await run(LOCAL, { effect: "control", run: (_, { takeWriteTurn }) => void takeWriteTurn().catch(refused) });
  queue.paused.value = false;
  void run(LOCAL, { run: next });
  await settle();
  expect(next).toHaveBeenCalledOnce();
  expect(refused).toHaveBeenCalledOnce();
});
