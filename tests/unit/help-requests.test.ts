// The life of a request for help, through the tools that open it and wait for it.
import { expect, test } from "vitest";
import { Approvals } from "../../extension/background/dispatch/approvals";
import { HelpRequests } from "../../extension/background/dispatch/help-requests";
import { helpTools } from "../../extension/background/features/help/tools";
import { createDispatch, LOCAL, REMOTE, settle } from "./support/dispatch";

const MINUTE = 60_000;
const TURN = { reason: "Log in" };

async function setUp() {
  const world = await createDispatch();
  const closeListeners = [];
  chrome.tabs.onRemoved = { addListener: (listener) => closeListeners.push(listener) };
  const deps = {
    approvals: world.approvals,
    helpRequests: await HelpRequests.load(world.approvals, world.agents),
    helpLinks: { linkTo: async () => ({}) },
  };
  for (const tool of helpTools(deps)) world.tools.set(tool.name, tool);
  const call = (name, args, caller = REMOTE) => world.dispatcher.call(caller, name, args);
  const tabId = world.openTab(REMOTE);
  return {
    ...world,
    deps,
    call,
    tabId,
    wait: ({ requestId }, caller = REMOTE) => call("wait_for_user", { requestId }, caller),
    closeTab() {
      world.tabs.delete(tabId);
      for (const listener of closeListeners) listener(tabId);
    },
    /** Builds the parts again from storage, as a restarted worker does. */
    async restart() {
      deps.approvals = new Approvals();
      deps.helpRequests = await HelpRequests.load(deps.approvals, world.agents);
    },
  };
}

test.each([
  ["hand_over", TURN, true, { status: "done" }],
  ["hand_over", TURN, false, { status: "skipped" }],
  ["ask_user", { question: "Size?", choices: ["S", "M"] }, "M", { status: "answered", answer: "M" }],
  ["ask_user", { question: "Size?" }, false, { status: "skipped" }],
])("%s %j that is answered %j gives %j, and does so for a day", async (name, args, answer, outcome) => {
  const { approvals, call, tabId, tabs, wait } = await setUp();
  const request = await call(name, args);
  expect(request.status).toBe("waiting");
  const waiting = wait(request);
  Object.assign(tabs.get(tabId), { url: "https://shop.test/home?token=abc", title: "Home" });
  await approvals.answer(request.requestId, answer);
  const tab = { id: tabId, url: "https://shop.test/home?token=[redacted]", title: "Home" };
  expect(await waiting).toMatchObject({ ...outcome, tab });
  await settle(24 * 60 * MINUTE - 1);
  expect(await wait(request)).toMatchObject(outcome);
  await settle(1);
  expect((await wait(request)).errorCode).toBe("REQUEST_NOT_FOUND");
});

test("a wait lasts 45 s and a request 15 minutes, during which its agent keeps its tab", async () => {
  const { agents, approvals, call, tabId, wait } = await setUp();
  const request = await call("hand_over", TURN);
  const waiting = wait(request);
  await settle(45_000);
  expect((await waiting).status).toBe("waiting");
  await settle(15 * MINUTE - 45_001);
  agents.register(LOCAL);
  expect(() => agents.claim(LOCAL.id, tabId)).toThrow("belongs to Remote");
  await settle(1);
  expect([(await wait(request)).status, approvals.pending.value]).toEqual(["expired", []]);
});

test("no other agent can read a request, open or ended", async () => {
  const { approvals, call, wait } = await setUp();
  const request = await call("ask_user", { question: "Your birthday?" });
  expect((await wait(request, LOCAL)).errorCode).toBe("REQUEST_NOT_FOUND");
  await approvals.answer(request.requestId, "1 May");
  await settle();
  expect((await wait(request, LOCAL)).errorCode).toBe("REQUEST_NOT_FOUND");
});

test.each([
  ["The tab was closed.", ({ closeTab }) => closeTab()],
  ["The agent was disconnected.", ({ agents }) => agents.release(REMOTE.id)],
])("a request expires with the reason: %s", async (reason, end) => {
  const world = await setUp();
  const request = await world.call("hand_over", TURN);
  end(world);
  expect(world.approvals.pending.value).toEqual([]);
  expect(await world.wait(request)).toMatchObject({ status: "expired", reason });
});

test("open and ended requests survive a restart of the worker, with their deadlines", async () => {
  const { call, deps, restart, wait } = await setUp();
  const [answered, open] = [await call("ask_user", { question: "Size?" }), await call("hand_over", TURN)];
  await deps.approvals.answer(answered.requestId, "M");
  await settle(10 * MINUTE);
  await restart();
  expect((await wait(answered)).answer).toBe("M");
  expect(deps.approvals.pending.value).toMatchObject([{ id: open.requestId, detail: "Log in" }]);
  await settle(5 * MINUTE);
  expect((await wait(open)).status).toBe("expired");
});

test("an agent learns nothing of a site that it may not use, and cannot hand one over", async () => {
  const { approvals, call, tabId, tabs, wait } = await setUp();
  const request = await call("hand_over", TURN);
  Object.assign(tabs.get(tabId), { url: "https://bank.test/", title: "Savings" });
  await approvals.answer(request.requestId, true);
  expect((await wait(request)).tab).toEqual({ id: tabId, siteNotAllowed: true });
  expect((await call("hand_over", TURN)).errorCode).toBe("SITE_NOT_ALLOWED");
  expect(approvals.pending.value).toEqual([]);
});

test("a repeated request is the same one, and an agent's sixth is refused", async () => {
  const { call } = await setUp();
  const ask = (index) => call("ask_user", { question: `Question ${index}` });
  const requests = await Promise.all([1, 2, 3, 4, 5].map(ask));
  expect((await ask(1)).requestId).toBe(requests[0].requestId);
  expect((await ask(6)).errorCode).toBe("QUEUE_FULL");
  expect((await call("ask_user", { question: "No tab needed?" }, LOCAL)).status).toBe("waiting");
});

test.each([
  ["hand_over", TURN, true, { resumed: true }],
  ["hand_over", TURN, false, { errorCode: "APPROVAL_DENIED" }],
  ["hand_over", TURN, undefined, { errorCode: "NO_ANSWER" }],
  ["ask_user", { question: "Size?" }, "M", { answer: "M" }],
  ["ask_user", { question: "Size?" }, undefined, { errorCode: "NO_ANSWER" }],
])("the autopilot's %s %j waits for the answer %j, and gives %j", async (name, args, answer, result) => {
  const { approvals, call } = await setUp();
  const calling = call(name, args, { ...REMOTE, runId: "run" });
  await settle(9 * MINUTE);
  if (answer === undefined) await settle(MINUTE);
  else await approvals.answer(approvals.pending.value[0].id, answer);
  expect(await calling).toMatchObject(result);
});
