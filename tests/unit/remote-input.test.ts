// Who holds control around a dropped connection, when keys are checked, and the bounds of pastes and uploads.
import { signal } from "@preact/signals-core";
import { afterEach, expect, test, vi } from "vitest";
import { KeyInjector } from "../../extension/background/sharing/key-injector";
import { RemoteControl } from "../../extension/background/sharing/remote-control";
import { uploadFiles, uploadProblem } from "../../web/relay/input/file-upload";
import { FILE_PART_BYTES, MAX_UPLOAD_BYTES } from "../../web/relay/protocol/files";

vi.stubGlobal("navigator", { userAgent: "Linux" });
afterEach(() => vi.useRealTimers());

const viewer = (peer, grantId) => ({ peer, grantId, name: grantId, scope: "control", dialect: "native" });
const [PHONE, PHONE_AGAIN, LAPTOP] = [viewer(1, "phone"), viewer(2, "phone"), viewer(3, "laptop")];

async function controlledByPhone() {
  vi.useFakeTimers();
  const connection = {
    watchers: signal([PHONE, PHONE_AGAIN, LAPTOP]),
    publisher: signal(),
    nameOf: ({ name }) => name,
  };
  const preferences = { paused: signal(false), controlBlocked: signal(false), locked: signal(false) };
  const tabs = {
    target: signal(),
    agentTab: signal(),
    pinned: signal(),
    shareable: signal([]),
    pin: vi.fn(),
  };
  const remote = new RemoteControl(preferences, connection, tabs, signal({ showController: vi.fn() }));
  const send = (sender, type) => connection.onControl(sender, { type, peer: PHONE.peer });
  await send(PHONE, "take");
  const drop = () => Object.assign(connection.watchers, { value: [PHONE_AGAIN, LAPTOP] });
  return { remote, preferences, tabs, send, drop };
}

test("control and its pinned tab are kept for the device that dropped, and no other resumes it", async () => {
  const { remote, tabs, send, drop } = await controlledByPhone();
  drop();
  vi.advanceTimersByTime(119_000);
  await send(LAPTOP, "resume");
  expect([remote.controller.value, remote.isReserved]).toEqual([undefined, true]);
  await send(PHONE_AGAIN, "resume");
  vi.advanceTimersByTime(10_000);
  expect([remote.controller.value, remote.isReserved]).toEqual([PHONE_AGAIN, false]);
  expect(tabs.pin).not.toHaveBeenCalled();
});

test.each([
  ["two minutes pass", () => vi.advanceTimersByTime(120_000)],
  ["another device takes it", ({ send }) => send(LAPTOP, "take")],
  ["the owner resumes agents", ({ remote }) => remote.release()],
  ["the owner ends control", ({ preferences }) => Object.assign(preferences.controlBlocked, { value: true })],
])("a dropped device does not get control back once %s", async (_, happen) => {
  const world = await controlledByPhone();
  world.drop();
  await happen(world);
  await world.send(PHONE_AGAIN, "resume");
  expect(world.remote.controller.value).not.toBe(PHONE_AGAIN);
  expect(world.remote.isReserved).toBe(false);
});

/** Keys that go to a page whose focus is hidden after `visibleChecks` checks. */
function keyboard({ kind = "free", hidesAnything = false, visibleChecks = 99 }) {
  vi.useFakeTimers();
  const [reached, checks] = [[], []];
  const input = { key: async ({ action, key }) => action === "down" && reached.push(key) };
  const capture = {
    async ask(_, question, text) {
      if (question === "paste") return reached.push(text) && "cancelled";
      return checks.push(question) > visibleChecks ? undefined : { signature: "input", field: { kind } };
    },
  };
  const keys = new KeyInjector(input, () => hidesAnything);
  async function press(...names) {
    for (const name of names) await keys.press(capture, name);
  }
  return { reached, checks, press, paste: (part) => keys.perform(capture, { type: "paste", ...part }) };
}

test("a run of characters shares one check of the focus only where nothing can be hidden", async () => {
  const free = keyboard({});
  await free.press(..."abc", "Tab", ..."de");
  expect([free.reached.length, free.checks.length]).toEqual([6, 3]);
  for (const options of [{ hidesAnything: true }, { kind: "box" }, { kind: "part" }]) {
    const { reached, press } = keyboard({ ...options, visibleChecks: 2 });
    await press(..."abcd");
    expect(reached).toEqual(["a", "b"]);
  }
});

test("a paste in parts is one event, and one that lacks a part is refused", async () => {
  const { reached, paste } = keyboard({});
  await paste({ text: "ab", offset: 0, more: true });
  await paste({ text: "c", offset: 2 });
  expect(await paste({ text: "z", offset: 3 })).toBe("invalid");
  expect(reached).toEqual(["abc"]);
});

test("an upload over the limit is named, and one whose parts do not arrive waits", async () => {
  const sized = (size) => ({ name: "a", type: "", size });
  expect(uploadProblem([sized(MAX_UPLOAD_BYTES)])).toBeUndefined();
  expect(uploadProblem([sized(MAX_UPLOAD_BYTES), sized(1)])).toContain("over 50 MiB");

  const [sent, controller] = [[], new AbortController()];
  let polls = 0;
  function received() {
    if (++polls === 12) controller.abort();
    return 0;
  }
  const file = new File([new Uint8Array(20 * FILE_PART_BYTES)], "a");
  await uploadFiles("id", [file], { send: (command) => sent.push(command), received }, controller.signal);
  expect(sent.map(({ type }) => type)).toEqual(Array(9).fill("file-part"));
});
