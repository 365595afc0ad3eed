// A line that sync removes from a privacy list stays in force until the owner decides. The server is the real one.
import { signal } from "@preact/signals-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { loadSettingsSource } from "../../extension/background/features/sync/settings-store";
import { Sync } from "../../extension/background/features/sync/sync";
import { defaultSettings } from "../../extension/shared/settings";
import { Api } from "../../web/api/client";
import { SyncApi } from "../../web/api/sync";
import { Server } from "../e2e/harness/server";
import { stubLocks } from "./support/locks";

vi.mock("idb-keyval", () => ({
  createStore: () => new Map(),
  get: async (key, store) => structuredClone(store.get(key)),
  set: async (key, value, store) => void store.set(key, structuredClone(value)),
  entries: async (store) => [...store],
}));
// Only `now` syncs here: a sync after each change would race with the steps of a test.
vi.mock("@preact/signals-core", async (original) => {
  const signals = await original();
  return { ...signals, effect: (run) => signals.effect(() => void run()?.()) };
});
vi.setConfig({ testTimeout: 30_000 });

const server = new Server();
beforeAll(() => server.start());
afterAll(() => server.close());

async function browser(lists = {}) {
  const saved = { sync: { [server.url]: ["settings"] } };
  const local = { get: async () => saved, set: async (more) => void Object.assign(saved, more) };
  const chrome = { storage: { local }, alarms: { get: async () => ({}), clear: async () => true } };
  vi.stubGlobal("chrome", chrome);
  onTestFinished(() => void vi.unstubAllGlobals());
  const settings = Object.assign(signal({ ...defaultSettings(server.url), ...lists }), {
    async save(value) {
      settings.value = value;
    },
  });
  const api = new Api(server.url);
  const key = await api.register();
  const account = { credentials: async () => [api, key] };
  const sync = await Sync.start(settings, account, { settings: await loadSettingsSource(settings) });
  const held = async () => (await sync.state()).held;
  return {
    settings,
    sync,
    held,
    api: new SyncApi(api, key),
    edit: (change) => settings.save({ ...settings.value, ...change }),
    resolve: async (isAccepted) => sync.resolveHeld("settings", await held(), isAccepted),
  };
}

async function syncInTurn(...browsers) {
  for (const { sync } of browsers) {
    await sync.now();
    expect((await sync.state()).last.error).toBeUndefined();
  }
}

/** Two browsers that shared a line, which the first has removed. */
async function afterRemoval(list = "neverShare") {
  stubLocks();
  const [a, b] = [await browser({ [list]: ["bank.example"] }), await browser()];
  await b.api.join((await a.api.invite()).code);
  await syncInTurn(a, b);
  await a.edit({ [list]: ["new.example"] });
  await syncInTurn(a, b);
  return { a, b, lists: () => [a, b].map(({ settings }) => settings.value[list].toSorted().join(" ")) };
}

test.each(["neverShare", "maskSelectors", "blockSelectors"])(
  "a removal from %s waits for the owner, also after a restart, and nothing is sent meanwhile",
  async (list) => {
    const { a, b, lists } = await afterRemoval(list);
    const { head } = await a.api.pull("settings", 0);
    await syncInTurn(a, b, a, b);
    expect(lists()).toEqual(["new.example", "bank.example new.example"]);
    expect([await a.held(), await b.held()]).toMatchObject([[], [{ place: list, text: "bank.example" }]]);
    expect(await (await loadSettingsSource(b.settings)).held.list()).toEqual(await b.held());

    await b.resolve(true);
    await syncInTurn(b, a);
    expect([lists(), await b.held()]).toEqual([["new.example", "new.example"], []]);
    expect((await a.api.pull("settings", 0)).head).toBe(head);
  },
);

test.each([
  ["kept", ({ b }) => b.resolve(false)],
  ["listed again elsewhere", ({ a }) => a.edit({ neverShare: ["bank.example", "new.example"] })],
  [
    "deleted and typed again",
    async ({ b }) => {
      await b.edit({ neverShare: ["new.example"] });
      await b.edit({ neverShare: ["bank.example", "new.example"] });
    },
  ],
])("a held line that is %s is in both browsers", async (_, act) => {
  const { a, b, lists } = await afterRemoval();
  const shown = await b.held();
  await act({ a, b });
  await syncInTurn(a, b, a);
  // A page that still shows the question cannot remove it.
  await b.sync.resolveHeld("settings", shown, true);
  expect([lists(), await b.held()]).toEqual([Array(2).fill("bank.example new.example"), []]);
});

test("a removal that comes with a restore is held, and is no conflict", async () => {
  const { a, b } = await afterRemoval();
  await a.edit({ neverShare: [] });
  await syncInTurn(a);
  // The server answers the next pull as it does after going back to a backup.
  const { pull } = SyncApi.prototype;
  const spy = vi.spyOn(SyncApi.prototype, "pull").mockImplementationOnce(async function (...args) {
    return { ...(await pull.apply(this, args)), items: [], restored: { receipt: 0, head: 0 } };
  });
  onTestFinished(() => spy.mockRestore());
  await syncInTurn(b);
  expect(b.settings.value.neverShare).toEqual(["bank.example", "new.example"]);
  expect(await b.sync.state()).toMatchObject({
    held: [{ text: "bank.example" }, { text: "new.example" }],
    conflicts: [],
  });
});

test("a browser that joins an account brings back a line that was removed there", async () => {
  const { a } = await afterRemoval();
  const c = await browser({ neverShare: ["bank.example"] });
  await c.api.join((await a.api.invite()).code);
  await syncInTurn(c, a, c);
  for (const { settings } of [a, c]) expect(settings.value.neverShare).toContain("bank.example");
});
