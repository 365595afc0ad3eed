// What sync says and does when the server refuses it. The server's answers are scripted.
import { signal } from "@preact/signals-core";
import { expect, test, vi } from "vitest";
import { Sync } from "../../extension/background/features/sync/sync";
import { onAlarm } from "../../extension/background/platform/alarms";
import { defaultSettings } from "../../extension/shared/settings";
import { Api } from "../../web/api/client";
import { settle, stubChrome } from "./support/dispatch";
import { stubLocks } from "./support/locks";

vi.mock("idb-keyval", () => ({
  createStore: () => new Map(),
  get: async (key, store) => structuredClone(store.get(key)),
  set: async (key, value, store) => void store.set(key, structuredClone(value)),
  entries: async (store) => [...store],
}));

const SERVER = "http://fsb.test";
const EMPTY_PAGE = { tenant: "t", browser: "b", items: [], cursor: 0, hasMore: false, head: 0 };

/** Syncs two kinds that have an item each. The first push gets the refusal, and later ones are applied. */
async function refusedOnce(status: number, code: string, headers = {}) {
  stubChrome();
  stubLocks();
  chrome.alarms = { get: async () => ({}), clear: async () => true };
  await chrome.storage.local.set({ sync: { [SERVER]: ["maps", "memory"] } });
  const pushes = [];
  vi.stubGlobal("fetch", async (request: Request) => {
    if (request.method === "GET") return Response.json(EMPTY_PAGE);
    const isFirst = pushes.push((await request.json()).changes[0].kind) === 1;
    if (isFirst) return Response.json({ error: "The server’s words.", code }, { status, headers });
    return Response.json({ results: [{ status: "applied", version: 1 }] });
  });
  const account = { credentials: async () => [new Api(SERVER), "key"], checkKey: vi.fn() };
  const source = { changes: signal(0), store: { all: async () => new Map([["a", 1]]) } };
  const sync = await Sync.start(signal(defaultSettings(SERVER)), account, { maps: source, memory: source });
  await sync.now();
  return { pushes, account, error: async () => (await sync.state()).last.error };
}

test.each([429, 503])("after a %i nothing is sent until Retry-After has passed", async (status) => {
  const { pushes, error } = await refusedOnce(status, "busy", { "Retry-After": "10" });
  expect(await error()).toMatch(/busy or unavailable.*will try again/);
  await settle(9999);
  await onAlarm("sync");
  expect(pushes).toEqual(["maps"]);
  await settle(5001);
  await navigator.locks.request("sync", () => undefined);
  expect([pushes, await error()]).toEqual([["maps", "maps", "memory"], undefined]);
});

test.each([
  [507, "storage_full", /server is out of space.*kept in this browser/],
  [409, "over_quota", /The server’s words/],
  [403, "suspended", /The server’s words/],
])("a %i %s is explained, and tried again at the next sync", async (status, code, words) => {
  const { pushes, account, error } = await refusedOnce(status, code);
  expect(await error()).toMatch(words);
  expect(account.checkKey).toHaveBeenCalledTimes(code === "suspended" ? 1 : 0);
  await onAlarm("sync");
  expect([pushes, await error()]).toEqual([["maps", "memory", "maps"], undefined]);
});
