// The list of open questions, and what `context.approve` binds an approval to.
import { expect, test, vi } from "vitest";
import * as z from "zod/mini";
import { Approvals } from "../../extension/background/dispatch/approvals";
import { createDispatch, LOCAL, REMOTE, settle, stubChrome } from "./support/dispatch";

const QUESTION = { title: "Buy?", detail: "" };

test.each([
  ["approve", true, true],
  ["approve", "yes", false],
  ["approve", false, false],
  ["question", "M", "M"],
])("a request of kind %s that is answered %j gives %j, once", async (kind, answer, expected) => {
  stubChrome();
  const approvals = new Approvals();
  const asking = approvals.ask({ ...QUESTION, kind });
  const [{ id, ownerOnly }] = approvals.pending.value;
  await approvals.answer(id, answer);
  await approvals.answer(id, true);
  expect([await asking, ownerOnly, approvals.pending.value]).toEqual([expected, true, []]);
});

test("a question has no answer when its time runs out, when it is cancelled, and past 20 open ones", async () => {
  stubChrome();
  const [approvals, cancel] = [new Approvals(), new AbortController()];
  const cancelled = approvals.ask(QUESTION, cancel.signal);
  const ignored = Array.from({ length: 19 }, () => approvals.ask(QUESTION));
  expect(await approvals.ask(QUESTION)).toBeUndefined();
  cancel.abort();
  expect(await cancelled).toBeUndefined();
  await settle(119_999);
  expect(approvals.pending.value).toHaveLength(19);
  await settle(1);
  expect(await Promise.all(ignored)).not.toContain(true);
  expect(chrome.windows.create).toHaveBeenCalledOnce();
});

/** Starts a remote call that asks to click an element, and waits until the question is open. */
async function askToClick({ afterApproval = async () => undefined, options = {} } = {}) {
  const world = await createDispatch();
  const [tabId, click, element] = [world.openTab(REMOTE), vi.fn(), { key: "Buy now" }];
  const tool = {
    target: "tab",
    async run(_, { approve, page }) {
      const bound = { key: "Buy now", currentKey: async () => element.key };
      const request = { title: "Buy?", detail: (url) => `On ${url}`, page, element: bound };
      await approve(request);
      await afterApproval({ ...scene, page, approveAgain: () => approve(request) });
      await page.beforeInput();
      click();
    },
  };
  const result = world.run(REMOTE, tool, {}, options);
  await settle();
  const answer = async (isApproved) => {
    await world.approvals.answer(world.approvals.pending.value[0].id, isApproved);
    await settle();
  };
  const scene = { ...world, tabId, tab: world.tabs.get(tabId), element, click, result, answer };
  return scene;
}

test("the question names the tab's address, and the step runs only on a yes", async () => {
  for (const isApproved of [true, false]) {
    const { approvals, answer, click, result } = await askToClick();
    expect(approvals.pending.value).toMatchObject([{ title: "Buy?", detail: "On https://shop.test/" }]);
    expect(click).not.toHaveBeenCalled();
    await answer(isApproved);
    expect((await result).errorCode).toBe(isApproved ? undefined : "APPROVAL_DENIED");
    expect(click).toHaveBeenCalledTimes(Number(isApproved));
  }
});

test("a step that nobody answers fails with its own code", async () => {
  const { click, result } = await askToClick();
  await settle(120_000);
  expect(await result).toMatchObject({ errorCode: "NO_ANSWER", mayHaveExecuted: false });
  expect(click).not.toHaveBeenCalled();
});

const PAGE_CHANGES = [
  ["another origin", "INVALID_ORIGIN", ({ tab }) => Object.assign(tab, { url: "https://other.test/" })],
  ["another port", "INVALID_ORIGIN", ({ tab }) => Object.assign(tab, { url: "https://shop.test:8443/" })],
  [
    "another route",
    "APPROVAL_OUTDATED",
    ({ tab }) => Object.assign(tab, { url: "https://shop.test/#yacht" }),
  ],
  ["another document", "APPROVAL_OUTDATED", ({ tab }) => Object.assign(tab, { documentId: "reloaded" })],
  ["another element", "APPROVAL_OUTDATED", ({ element }) => Object.assign(element, { key: "Buy now 2" })],
  ["a closed tab", "INVALID_TAB_ID", ({ tabs }) => tabs.clear()],
];

test.each([
  ...PAGE_CHANGES,
  ["a released tab", "TAB_NOT_OWNED", ({ agents }) => agents.release(REMOTE.id)],
  [
    "stopped sharing",
    "SHARING_STOPPED",
    ({ preferences }) => Object.assign(preferences.paused, { value: true }),
  ],
  [
    "a newly listed site",
    "SITE_NOT_ALLOWED",
    ({ rules }) => Object.assign(rules, { value: { ...rules.value, neverShare: ["shop.test"] } }),
  ],
])("%s while the question is open gives %s", async (_, errorCode, change) => {
  const scene = await askToClick();
  change(scene);
  await scene.answer(true);
  expect(await scene.result).toMatchObject({ errorCode, mayHaveExecuted: false });
  expect(scene.click).not.toHaveBeenCalled();
});

test.each(PAGE_CHANGES)("%s between the answer and the input gives %s", async (_, errorCode, change) => {
  const { answer, click, result } = await askToClick({ afterApproval: change });
  await answer(true);
  expect(await result).toMatchObject({ errorCode, mayHaveExecuted: false });
  expect(click).not.toHaveBeenCalled();
});

test.each([
  [false, "APPROVAL_DENIED"],
  [true, "INVALID_TAB_ID"],
])(
  "a step whose tab is closed before the answer %s fails, also after other input",
  async (answer, errorCode) => {
    const { approvals, openTab, run, tabs } = await createDispatch();
    openTab(LOCAL);
    const fillAndAsk = (_, { approve, page }) => {
      page.hasInput = true;
      return approve({ title: "Send?", detail: () => "", page });
    };
    const result = run(LOCAL, { target: "page", run: fillAndAsk });
    await settle();
    tabs.clear();
    await approvals.answer(approvals.pending.value[0].id, answer);
    expect(await result).toMatchObject({ success: false, errorCode });
  },
);

test("a call that waits for an answer holds up no other write, and its time limit is stopped", async () => {
  const { answer, click, queue, result, run } = await askToClick();
  expect((await run(LOCAL, { run: () => ({}) })).success).toBe(true);
  await settle(100_000);
  // It needs a turn again, so a person who has taken over is not clicked under.
  queue.paused.value = true;
  await answer(true);
  expect(click).not.toHaveBeenCalled();
  queue.paused.value = false;
  expect((await result).success).toBe(true);
});

test("the time limit runs again after the answer", async () => {
  const { answer, result } = await askToClick({ afterApproval: () => new Promise(() => undefined) });
  await answer(true);
  await settle(26_000);
  expect((await result).errorCode).toBe("ACTION_RESPONSE_TIMEOUT");
});

test("one call is not asked twice about the same element", async () => {
  const { answer, approvals, result } = await askToClick({
    afterApproval: ({ approveAgain }) => approveAgain(),
  });
  await answer(true);
  expect(approvals.pending.value).toEqual([]);
  expect((await result).success).toBe(true);
});

test("cancelling a call withdraws its question", async () => {
  const cancel = new AbortController();
  const { approvals, result } = await askToClick({ options: { signal: cancel.signal } });
  cancel.abort();
  expect([(await result).errorCode, approvals.pending.value]).toEqual(["CANCELLED", []]);
});

test("a caller's own question comes before the tool, and is bound to the tab too", async () => {
  const approval = { title: "Replay step 1?", detail: () => "" };
  const { answer, approvals, result, tab } = await askToClick({ options: { approval } });
  expect(approvals.pending.value).toMatchObject([{ title: "Replay step 1?" }]);
  tab.url = "https://other.test/";
  await answer(true);
  expect((await result).errorCode).toBe("INVALID_ORIGIN");
});

test.each([
  [
    "the tab goes to another origin",
    "INVALID_ORIGIN",
    ({ tab }) => Object.assign(tab, { url: "https://b.test/" }),
  ],
  ["the tab is released", "TAB_NOT_OWNED", ({ agents }) => agents.release(LOCAL.id)],
  [
    "the tool opens another tab",
    "APPROVAL_OUTDATED",
    (scene) => Object.assign(scene, { tabId: scene.otherId }),
  ],
  ["nothing changes", undefined, () => undefined],
])(
  "an approved tool that opens its own tab and waits for a turn: if %s, it gives %s",
  async (_, code, change) => {
    const world = await createDispatch();
    const [tabId, otherId, send] = [world.openTab(LOCAL), world.openTab(LOCAL), vi.fn()];
    const scene = { ...world, tabId, otherId, tab: world.tabs.get(tabId) };
    const tool = {
      effect: "control",
      input: { tab_id: z.number() },
      async run(_, { open, takeWriteTurn }) {
        const pages = { [tabId]: await open("page", tabId), [otherId]: await open("page", otherId) };
        await takeWriteTurn();
        await pages[scene.tabId].beforeInput();
        send();
      },
    };
    world.queue.paused.value = true;
    const result = world.run(
      LOCAL,
      tool,
      { tab_id: tabId },
      { approval: { title: "Go?", detail: () => "" } },
    );
    await settle();
    await world.approvals.answer(world.approvals.pending.value[0].id, true);
    await settle();
    change(scene);
    world.queue.paused.value = false;
    expect((await result).errorCode).toBe(code);
    expect(send).toHaveBeenCalledTimes(code ? 0 : 1);
  },
);

test("an outdated approval stays outdated for a tool that tries again", async () => {
  const { answer, click, result } = await askToClick({
    async afterApproval({ element, page }) {
      element.key = "Buy now 2";
      await page.beforeInput().catch(() => undefined);
    },
  });
  await answer(true);
  expect((await result).errorCode).toBe("APPROVAL_OUTDATED");
  expect(click).not.toHaveBeenCalled();
});
