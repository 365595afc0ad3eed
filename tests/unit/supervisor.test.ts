// Who may pause and resume agents, which tab viewers follow, and what viewers are sent.
import { signal } from "@preact/signals-core";
import { expect, test } from "vitest";
import { Supervisor } from "../../extension/background/supervision/supervisor";
import { createDispatch, LOCAL, settle } from "./support/dispatch";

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
  const link = { send: (_, body, peer) => sent.push({ ...body, peer }) };
  const remote = { controller, release: () => Object.assign(controller, { value: undefined }) };
  const supervisor = await Supervisor.start({
    ...world,
    remote,
    connection: { watchers, nameOf: ({ name }) => name, publisher: signal({ link }) },
    autopilot: { current: signal(), isRunning: signal(false) },
    tabs: {
      rules: world.rules,
      target: signal({ kind: "shareable" }),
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
    pause: (sender, paused) => remote.onSupervise(sender, { type: "pause-agents", paused }),
    decide: (sender, id, answer) => remote.onSupervise(sender, { type: "decide", id, answer }),
    /** The latest message of a type that went to `peer`, or to everyone. */
    latest: (type, peer) => sent.findLast((message) => message.type === type && message.peer === peer),
  };
}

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
