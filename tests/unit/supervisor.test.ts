// Who may pause and resume agents, which tab viewers follow, and what viewers are sent.
import { signal } from "@preact/signals-core";
import { expect, test, vi } from "vitest";
import { lifecycleTools } from "../../extension/background/features/browser-tools/lifecycle";
import { Supervisor } from "../../extension/background/supervision/supervisor";
import { MAX_QUESTION_CHARS, MAX_STEP_CHARS } from "../../web/relay/protocol/supervision";
import { createDispatch, LOCAL, REMOTE, settle } from "./support/dispatch";

const viewer = (peer, scope) => ({
  peer,
  scope,
  name: `Phone ${peer}`,
  grantId: `grant ${peer}`,
  dialect: "native",
});
const [FIRST, SECOND, ONLOOKER] = [viewer(1, "control"), viewer(2, "control"), viewer(3, "view")];

async function supervise() {
  const world = await createDispatch();
  const [sent, watchers, controller, followed] = [[], signal([FIRST, SECOND, ONLOOKER]), signal(), signal()];
  const target = signal({ kind: "shareable", tabId: 1 });
  const link = { send: (_, body, peer) => sent.push({ ...body, peer }) };
  const remote = { controller, release: () => Object.assign(controller, { value: undefined }) };
  const supervisor = await Supervisor.start({
    ...world,
    remote,
    connection: { watchers, nameOf: ({ name }) => name, publisher: signal({ link }) },
    autopilot: { current: signal(), isRunning: signal(false) },
    tabs: {
      rules: world.rules,
      target,
      pin: (tabId) => Object.assign(target, { value: { kind: "shareable", tabId } }),
      describe: () => undefined,
      setAgentTab: (value) => Object.assign(followed, { value }),
    },
  });
  return {
    ...world,
    supervisor,
    watchers,
    controller,
    followed,
    remote,
    pause: (sender, paused) => remote.onSupervise(sender, { type: "pause-agents", paused }),
    decide: (sender, id, answer) => remote.onSupervise(sender, { type: "decide", id, answer }),
    /** The latest message of a type that went to `peer`, or to everyone. */
    latest: (type, peer) => sent.findLast((message) => message.type === type && message.peer === peer),
  };
}

test("an agent that has been released is no longer working", async () => {
  const { agents, openTab, run, supervisor } = await supervise();
  openTab(LOCAL, "https://shop.test/");
  await run(LOCAL, { target: "tab", run: () => ({}) });
  expect(supervisor.working.value).toBe(LOCAL.name);
  agents.release(LOCAL.id);
  expect(supervisor.working.value).toBeNull();
});

test("a viewer pauses and resumes agents, but cannot undo the owner's pause", async () => {
  const { pause, queue, supervisor } = await supervise();
  await pause(FIRST, true);
  expect([queue.paused.value, supervisor.pause.value]).toEqual([true, { name: "Phone 1", byOwner: false }]);
  await pause(SECOND, false);
  expect(queue.paused.value).toBe(false);
  await supervisor.setPaused(true);
  expect([await pause(FIRST, false), queue.paused.value]).toEqual(["owner-paused", true]);
});

test("taking control pauses agents until the controller or the owner ends it", async () => {
  const { controller, pause, queue, supervisor } = await supervise();
  controller.value = FIRST;
  expect([await pause(SECOND, false), queue.paused.value]).toEqual(["busy", true]);
  controller.value = undefined;
  expect(queue.paused.value).toBe(false);
  controller.value = FIRST;
  await supervisor.setPaused(false);
  expect([controller.value, queue.paused.value]).toEqual([undefined, false]);
});

test("a viewer's pause survives a reconnection, but not 5 s away", async () => {
  const { pause, queue, watchers } = await supervise();
  await pause(FIRST, true);
  watchers.value = [];
  await settle(4999);
  watchers.value = [{ ...FIRST, peer: 9 }];
  await settle(60_000);
  expect(queue.paused.value).toBe(true);
  watchers.value = [];
  await settle(5000);
  expect(queue.paused.value).toBe(false);
});

test.each(["paused", "controlBlocked"])(
  "the owner's `%s` lifts a viewer's pause and hides questions",
  async (name) => {
    const { approvals, latest, pause, preferences, queue } = await supervise();
    void approvals.ask({ title: "Order?", detail: "", ownerOnly: false });
    await pause(FIRST, true);
    preferences[name].value = true;
    expect([queue.paused.value, latest("questions", 1).questions]).toEqual([false, []]);
  },
);

test("Cancel in Chrome's debugging bar pauses agents as the owner", async () => {
  const { sessions, supervisor } = await supervise();
  sessions.onCancelled();
  expect(supervisor.pause.value).toMatchObject({ byOwner: true });
});

test("viewers follow an agent's tab for a minute after its call, or for as long as they pause it", async () => {
  const { followed, openTab, pause, run } = await supervise();
  const tabId = openTab(LOCAL);
  await run(LOCAL, { target: "tab", run: () => ({}) });
  await pause(FIRST, true);
  await settle(120_000);
  expect(followed.value).toBe(tabId);
  await pause(FIRST, false);
  expect(followed.value).toBeUndefined();
});

test("viewers get no details of a private step, and no step from while sharing was stopped", async () => {
  const { latest, openTab, preferences, run } = await supervise();
  const workOn = async (url) => {
    await run(LOCAL, { target: "tab", run: () => ({}) }, { tab_id: openTab(LOCAL, url) });
    await settle(50);
  };
  await workOn("https://shop.test/");
  await workOn("https://bank.test/");
  expect(latest("activity").steps).toMatchObject([
    { detail: { url: "https://shop.test/" } },
    { detail: null },
  ]);
  preferences.paused.value = true;
  await workOn("https://news.test/");
  preferences.paused.value = false;
  await workOn("https://maps.test/");
  expect(latest("activity").steps).toMatchObject([{ detail: { url: "https://maps.test/" } }]);
});

test("only viewers with control get questions, and only those that they may answer", async () => {
  const { approvals, decide, latest } = await supervise();
  const hidden = [{ ownerOnly: true }, { detail: "On https://bank.test/" }, { detail: "x".repeat(900_000) }];
  const [answer] = [{}, ...hidden].map((more) =>
    approvals.ask({ title: "Order?", detail: "", ownerOnly: false, ...more }),
  );
  const [open, ...others] = approvals.pending.value;
  expect(latest("questions", FIRST.peer).questions).toMatchObject([{ id: open.id }]);
  expect(latest("questions", ONLOOKER.peer)).toBeUndefined();
  for (const { id } of others) expect(await decide(FIRST, id, true)).toBe("not-asked");
  expect(await decide(FIRST, open.id, "text")).toBe("invalid");
  expect([await decide(FIRST, open.id, true), await answer]).toEqual([undefined, true]);
  expect(await decide(SECOND, open.id, false)).toBe("not-asked");
});

test("finishing a turn hands control back", async () => {
  const { approvals, controller, decide, queue } = await supervise();
  void approvals.ask({ kind: "turn", title: "Your turn", detail: "", ownerOnly: false });
  controller.value = FIRST;
  await decide(FIRST, approvals.pending.value[0].id, true);
  expect([controller.value, queue.paused.value]).toEqual([undefined, false]);
});

const TURN = { kind: "turn", title: "Your turn", detail: "", ownerOnly: false };

test("handing back finishes the hand-over of each tab that was controlled, and leaving does not", async () => {
  const { approvals, controller, remote } = await supervise();
  const [first] = [1, 2].map((tabId) => approvals.ask({ ...TURN, tabId }));
  controller.value = FIRST;
  controller.value = undefined;
  expect(approvals.pending.value).toHaveLength(2);
  controller.value = FIRST;
  remote.onHandBack(FIRST);
  expect([await first, approvals.pending.value]).toMatchObject([true, [{ tabId: 2 }]]);
});

test("viewers stay on a request's tab while other agents work, and may choose another request's", async () => {
  const { approvals, followed, openTab, remote, run } = await supervise();
  const [first, second, busy] = [openTab(REMOTE), openTab(REMOTE), openTab(LOCAL)];
  for (const tabId of [first, second]) void approvals.ask({ ...TURN, tabId });
  await run(LOCAL, { target: "tab", run: () => ({}) });
  expect(followed.value).toBe(first);
  await remote.onSupervise(FIRST, { type: "show-question", id: approvals.pending.value[1].id });
  expect(followed.value).toBe(second);
  for (const { id } of approvals.pending.value) await approvals.answer(id, true);
  expect(followed.value).toBe(busy);
});

test("a question of any length is sent whole, in a form that a released dashboard accepts", async () => {
  const { approvals, latest } = await supervise();
  const titles = [300, 301, 4000, 4001, 100_000].map((length) => "x".repeat(length));
  for (const title of titles) void approvals.ask({ title, detail: "", ownerOnly: false });
  const { questions, longQuestions } = latest("questions", FIRST.peer);
  expect([...questions, ...longQuestions].map(({ title, detail }) => detail || title)).toEqual(titles);
  const fits = ({ title, detail }) => title.length <= MAX_STEP_CHARS && detail.length <= MAX_QUESTION_CHARS;
  expect(questions.map(fits)).toEqual([true, true, true]);
});

test("viewers are told who may answer, and not what the owner is asked", async () => {
  const { approvals, latest } = await supervise();
  const waitingFor = () => settle(50).then(() => latest("activity").waitingFor);
  expect(await waitingFor()).toBeNull();
  void approvals.ask(TURN);
  expect(await waitingFor()).toBe("controller");
  void approvals.ask({ ...TURN, page: "https://bank.test/login" });
  expect(await waitingFor()).toBe("owner");
  expect(latest("questions", FIRST.peer).questions).toHaveLength(1);
});

test("a takeover fails the writes planned before its end, but no later one and no other agent's", async () => {
  const { controller, openTab, queue, run } = await supervise();
  const [write, plannedAt] = [vi.fn(() => ({})), queue.takeoverCount];
  openTab(LOCAL);
  openTab(REMOTE);
  controller.value = FIRST;
  const [queued, elsewhere] = [run(LOCAL, { run: write }), run(REMOTE, { run: () => ({}) })];
  await settle();
  controller.value = undefined;
  const failure = { errorCode: "TAKEN_OVER", mayHaveExecuted: false, retryable: false };
  expect(await queued).toMatchObject({ ...failure, next: expect.stringContaining("Read the page again") });
  expect(await run(LOCAL, { run: write }, {}, { plannedAt })).toMatchObject(failure);
  expect(write).not.toHaveBeenCalled();
  expect([(await elsewhere).success, (await run(LOCAL, { run: write })).success]).toEqual([true, true]);
});

test.each([
  ["takes control", ({ controller }) => Object.assign(controller, { value: FIRST })],
  ["finishes a hand-over", ({ approvals }) => approvals.answer(approvals.pending.value[0].id, true)],
])("a write that is still looking for its element fails if a person %s", async (_, takeOver) => {
  const world = await supervise();
  void world.approvals.ask({ ...TURN, tabId: world.openTab(LOCAL) });
  async function run(_, { page }) {
    await takeOver(world);
    await page.beforeInput();
  }
  expect((await world.run(LOCAL, { target: "tab", run })).errorCode).toBe("TAKEN_OVER");
});

test("a partly done task shows its blocker, unless its agent was on a private site", async () => {
  const { dispatcher, latest, openTab, run, tools } = await supervise();
  chrome.tabs.sendMessage = async () => ({});
  for (const tool of lifecycleTools) tools.set(tool.name, tool);
  async function blockedOn(url) {
    await run(LOCAL, { target: "tab", run: () => ({}) }, { tab_id: openTab(LOCAL, url) });
    await dispatcher.call(LOCAL, "partial_task", { summary: "", blocker: "Too little money" });
    await settle(50);
    return latest("activity").steps.at(-1);
  }
  expect(await blockedOn("https://shop.test/")).toMatchObject({
    isBlocked: true,
    detail: { result: "Too little money" },
  });
  expect(await blockedOn("https://bank.test/")).toMatchObject({ isBlocked: true, detail: null });
});

test("viewers are told that a step was refused, and not so of one that failed after its approval", async () => {
  const { approvals, latest, run } = await supervise();
  async function stepAfter(isApproved) {
    const running = run(LOCAL, {
      async run(_, { approve }) {
        await approve({ title: "Buy?", detail: () => "" });
        throw new Error("Sold out");
      },
    });
    await settle(50);
    approvals.answer(approvals.pending.value[0].id, isApproved);
    await running;
    await settle(50);
    return latest("activity").steps.at(-1);
  }
  expect(await stepAfter(false)).toMatchObject({ state: "failed", isRefused: true });
  const { state, isRefused } = await stepAfter(true);
  expect([state, isRefused]).toEqual(["failed", undefined]);
});
