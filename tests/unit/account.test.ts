// The device key outlasts suspension, restores, outages and a change of server. The server is the real one.
import { signal } from "@preact/signals-core";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Account } from "../../extension/background/sharing/account";
import { defaultSettings } from "../../extension/shared/settings";
import { Api } from "../../web/api/client";
import { Server } from "../e2e/harness/server";
import { stubLocks } from "./support/locks";

const stored = vi.hoisted(() => new Map());
vi.mock("idb-keyval", () => ({
  get: async (key) => structuredClone(stored.get(key)),
  set: async (key, value) => void stored.set(key, structuredClone(value)),
  del: async (key) => void stored.delete(key),
}));
vi.setConfig({ testTimeout: 30_000 });

const server = new Server();
let empty: string;
beforeAll(async () => {
  await server.start();
  empty = server.backup();
});
afterAll(() => server.close());
beforeEach(async () => {
  stored.clear();
  stubLocks();
  await server.restore(empty);
});

/** A registered browser with one link, named `first`. */
async function sharing() {
  const settings = signal(defaultSettings(server.url));
  const account = new Account(settings);
  await account.createLink({ ttlSeconds: 3600, name: "first" });
  const state = () => account.registration.value;
  return { account, settings, state, key: state().key, links: () => state().grants.map(({ name }) => name) };
}
const tenants = () => server.run("admin", "list").match(/^[\da-f]{32}/gm) ?? [];

/** Replaces the server's answers to one path. */
function answer(path: string, reply: () => Response) {
  const realFetch = fetch;
  const spy = vi.spyOn(globalThis, "fetch");
  spy.mockImplementation(async (request: Request) =>
    request.url.endsWith(path) ? reply() : realFetch(request),
  );
  onTestFinished(() => spy.mockRestore());
}

test.each(["this server", "the released server"])(
  "pairing while suspended on %s keeps the key",
  async (which) => {
    const { account, state, key, links } = await sharing();
    if (which === "the released server")
      answer("/api/auth/validate", () => Response.json({ valid: false, createdAt: null }));
    const [tenant] = tenants();
    server.run("admin", "suspend", tenant);
    await expect(account.pair("view")).rejects.toThrow("has suspended this account");
    await expect(account.ensureRegistered()).rejects.toThrow("has suspended this account");
    await expect(account.rotateKey()).rejects.toThrow("has suspended this account");
    expect(state()).toMatchObject({ key, suspended: true, refused: false });

    server.run("admin", "resume", tenant);
    await account.refreshed();
    expect(state()).toMatchObject({ key, suspended: false });
    expect([links(), tenants()]).toEqual([["first"], [tenant]]);
  },
);

test("the devices come back when a server that had lost the key is put right", async () => {
  const { account, state, key, links } = await sharing();
  const right = server.backup();
  await server.restore(empty);
  await account.refreshed();
  expect([state().refused, links()]).toEqual([true, []]);
  await server.restore(right);
  await account.refreshed();
  expect([state().refused, state().key, links()]).toEqual([false, key, ["first"]]);
});

test.each(["refreshed", "ensureRegistered"])(
  "registering again keeps each key, which %s finds",
  async (method) => {
    const { account, links } = await sharing();
    const first = server.backup();
    await server.restore(empty);
    await account.createLink({ ttlSeconds: 3600, name: "second" });
    const second = server.backup();
    for (const [backup, name] of [
      [first, "first"],
      [second, "second"],
      [first, "first"],
    ]) {
      await server.restore(backup);
      await account[method]();
      expect([links(), tenants().length]).toEqual([[name], 1]);
    }
  },
);

test("a server that has both accounts lets the owner switch, and back", async () => {
  const { account, links } = await sharing();
  await account.rotateKey();
  const first = server.backup();
  await server.restore(empty);
  await account.createLink({ ttlSeconds: 3600, name: "second" });
  expect(await account.hasOtherAccount()).toBe(false);
  server.run("import", first);
  for (const name of ["first", "second"]) {
    expect(await account.hasOtherAccount()).toBe(true);
    await account.switchAccount();
    expect(links()).toEqual([name]);
  }
});

test("a restore that brings back a rotated key keeps the account, and ends that key again", async () => {
  const { account, state, key, links } = await sharing();
  const before = server.backup();
  await account.rotateKey();
  await server.restore(before);
  await account.refreshed();
  const api = new Api(server.url);
  expect([await api.keyState(key), await api.keyState(state().key)]).toEqual(["unknown", "known"]);
  expect(links()).toEqual(["first"]);
});

test("a deletion meant for one account does not fall on an earlier one", async () => {
  const { account, links } = await sharing();
  const first = server.backup();
  await server.restore(empty);
  await account.ensureRegistered();
  await server.restore(first);
  await expect(account.deleteTenant()).rejects.toThrow("back on an earlier key");
  expect(links()).toEqual(["first"]);
});

test("deleting an account forgets its keys, so that a restore does not let its devices back in", async () => {
  const { account, state, links } = await sharing();
  const [before, [{ id }]] = [server.backup(), state().grants];
  await account.rotateKey();
  expect(account.issued.get(server.url, id)).toBeDefined();
  await account.deleteTenant();
  expect(account.issued.get(server.url, id)).toBeUndefined();
  await server.restore(before);
  await account.ensureRegistered();
  expect(links()).toEqual([]);
});

test.each([
  ["a 503", () => new Response("", { status: 503 })],
  ["a proxy's 401", () => new Response("", { status: 401 })],
  ["another site", () => new Response("<h1>A blog</h1>")],
  ["an answer with no verdict", () => Response.json({})],
  ["no connection", () => Promise.reject(new TypeError("fetch failed"))],
])("%s changes nothing", async (_, reply) => {
  const { account } = await sharing();
  const before = structuredClone(stored);
  answer("/api/auth/validate", reply);
  await expect(account.pair("view")).rejects.toThrow(server.url);
  expect([stored, tenants().length]).toEqual([before, 1]);
});

test("another server gets a key of its own, and going back finds the first", async () => {
  const { account, settings, state, key, links } = await sharing();
  const other = await new Server().start();
  onTestFinished(() => other.close());
  for (const serverUrl of [other.url, server.url]) {
    settings.value = { ...settings.value, serverUrl };
    await account.load();
    await account.pair("view");
    expect(state().key === key).toBe(serverUrl === server.url);
  }
  expect(links()).toEqual(["first"]);
});

test("the key survives a record that cannot otherwise be read", async () => {
  const { account, state, key, links } = await sharing();
  stored.get(server.url).grants[0].scope = "from a later version";
  await account.load();
  await account.pair("view");
  expect([state().key, links()]).toEqual([key, ["first"]]);
});
