// Several browsers sync through the real server, across cut-offs, restores and purges.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Api } from "../../web/api/client";
import { SYNC_KINDS, SyncApi } from "../../web/api/sync";
import { Server } from "../e2e/harness/server";
import { CutOff, syncBrowser } from "./support/sync-browser";

vi.setConfig({ testTimeout: 30_000 });

const server = new Server({ FSB_RATE_LIMITS: "on", FSB_SYNC_QUOTA_MIB: "1" });
beforeAll(() => server.start());
afterAll(() => server.close());

/** Registers browsers in one tenant, and returns their clients. */
async function clients(count: number): Promise<SyncApi[]> {
  const api = new Api(server.url);
  const apis = await Promise.all(
    Array.from({ length: count }, async () => new SyncApi(api, await api.register())),
  );
  for (const other of apis.slice(1)) await other.join((await apis[0].invite()).code);
  return apis;
}
const browsers = async (count: number) => (await clients(count)).map((api) => syncBrowser(api));
const ids = (items: Map<string, unknown>) => [...items.keys()].sort().join(" ");

async function syncInTurn(...order): Promise<void> {
  for (const { sync } of order) await sync(["history", "memory"]);
}

/** Has the server purge the older half of a tenant's tombstones, by taking one byte more than is free. */
async function purge({ api }): Promise<void> {
  const fill = async (length: number) => {
    const base = (await api.pull("settings", 0)).items[0]?.version ?? 0;
    await api.push("settings", [{ id: "filler", base, value: "x".repeat(length) }]);
  };
  await fill(0);
  const { usedBytes, quotaBytes } = await api.tenant();
  await fill(quotaBytes - usedBytes + 1).catch((error) => expect(error.code).toBe("over_quota"));
  await fill(0);
}

/** A client as the released server answers it: without receipts or purges. */
const onReleasedServer = (api: SyncApi) => ({
  pull: async (kind, cursor) => ({
    ...(await api.pull(kind, cursor)),
    receipt: undefined,
    purged: undefined,
  }),
  push: async (kind, changes) => ({ results: (await api.push(kind, changes)).results }),
});

describe("offline edits of one map", () => {
  const MAP = { description: "A shop", category: "", tips: ["first"] };
  const edit = ({ maps }, change) => maps.set("m", { map: { ...maps.get("m").map, ...change } });
  const syncMaps = async (...order) => {
    for (const { sync } of order) await sync(["maps"]);
  };
  async function sharingMap() {
    const [a, b] = await browsers(2);
    a.maps.set("m", { map: MAP });
    await syncMaps(a, b);
    return [a, b];
  }

  test("merge if they are to different fields, wherever the merging sync is cut off", async () => {
    for (let cutOffAt = 0, wasCutOff = true; wasCutOff; cutOffAt++) {
      const [a, b] = await sharingMap();
      edit(a, { description: "Fruit", tips: ["first", "a"] });
      edit(b, { category: "food", tips: ["b"] });
      await syncMaps(a);
      wasCutOff = await b.sync(["maps"], cutOffAt).then(() => false, isCutOff);
      await syncMaps(b, a);
      for (const { maps, conflicts } of [a, b])
        expect([maps.get("m").map, conflicts], `step ${cutOffAt}`).toEqual([
          { description: "Fruit", category: "food", tips: ["a", "b"] },
          [],
        ]);
    }
  });

  test("conflict only in the field that both changed", async () => {
    const [a, b] = await sharingMap();
    edit(a, { description: "Fruit", tips: [] });
    edit(b, { description: "Pears", category: "food" });
    await syncMaps(a, b, a);
    const merged = { description: "Fruit", category: "food", tips: [] };
    expect([a.maps.get("m").map, b.maps.get("m").map]).toEqual([merged, merged]);
    expect(b.conflicts).toEqual([
      { kind: "maps", id: "m", mine: { map: { ...merged, description: "Pears" } } },
    ]);
  });

  test("conflict with a deletion", async () => {
    const [a, b] = await sharingMap();
    a.maps.delete("m");
    edit(b, { category: "food" });
    await syncMaps(a, b);
    expect([b.maps.size, b.conflicts]).toMatchObject([0, [{ mine: { map: { category: "food" } } }]]);
  });

  test("are not merged with a map that a restore brought back", async () => {
    const [a, b] = await sharingMap();
    const backup = server.backup();
    edit(a, { tips: ["first", "lost"] });
    await syncMaps(a);
    edit(a, { category: "food" });
    await server.restore(backup);
    edit(b, { description: "Fruit" });
    await syncMaps(b, a);
    expect(a.conflicts).toMatchObject([{ mine: { map: { category: "food", tips: ["first", "lost"] } } }]);
  });
});

describe("after a restore", () => {
  test("three memories and five sessions reach the server and the other browser", async () => {
    const [a, b, fresh] = await browsers(3);
    await syncInTurn(a, b);
    const backup = server.backup();
    for (const id of "123") a.memory.set(id, { text: `memory ${id}` });
    for (const id of "12345") a.history.set(id, { task: `session ${id}` });
    await a.sync(["memory", "history"]);
    await a.sync(["memory", "history"]);
    await server.restore(backup);
    // The sessions go first, and take the server's head past the memories' cursor.
    await syncInTurn(a, b, fresh);
    for (const { memory, history, conflicts } of [a, b, fresh])
      expect([ids(memory), ids(history), conflicts]).toEqual(["1 2 3", "1 2 3 4 5", []]);
  });

  test.each(["writer", "reader"])(
    "lost changes return without a conflict if the %s syncs first",
    async (first) => {
      const [writer, reader, fresh] = await browsers(3);
      for (const id of ["edited", "deleted", "kept"]) reader.memory.set(id, 1);
      await syncInTurn(reader, writer);
      const backup = server.backup();
      writer.memory.set("edited", 2).set("added", 2).set("fleeting", { at: 2 }).delete("deleted");
      await syncInTurn(writer, reader);
      writer.memory.delete("fleeting");
      await syncInTurn(writer);
      await server.restore(backup);
      await syncInTurn(...(first === "writer" ? [writer] : []), reader, writer, reader, fresh);
      for (const { memory, conflicts } of [writer, reader, fresh])
        expect([Object.fromEntries(memory), conflicts]).toEqual([{ edited: 2, added: 2, kept: 1 }, []]);
    },
  );

  test("a lost write that meets a later one becomes a conflict, and other items do not", async () => {
    const [a, b] = await browsers(2);
    a.memory.set("x", "old").set("y", "old");
    await syncInTurn(a, b);
    const backup = server.backup();
    a.memory.set("x", "lost");
    await syncInTurn(a);
    await server.restore(backup);
    b.memory.set("x", "later").set("y", "later");
    await syncInTurn(b, a);
    expect(Object.fromEntries(a.memory)).toEqual({ x: "later", y: "later" });
    expect(a.conflicts).toEqual([{ kind: "memory", id: "x", mine: "lost" }]);
  });

  test("a write that only a replaced history has is not taken for an outdated one", async () => {
    const [a, b] = await browsers(2);
    const early = server.backup();
    b.memory.set("x", "only in the late backup");
    a.history.set("session", 1);
    await b.sync();
    await a.sync(["history"]);
    const late = server.backup();
    await server.restore(early);
    a.memory.set("x", "made meanwhile");
    await syncInTurn(a);
    await server.restore(late);
    await syncInTurn(a, b);
    expect(b.memory.get("x")).toBe("only in the late backup");
    expect(a.conflicts).toMatchObject([{ mine: "made meanwhile" }]);
  });

  test("a kind that is off is repaired later, wherever the sync that noticed was cut off", async () => {
    const apis = await clients(1);
    const backup = server.backup();
    const before = syncBrowser(apis[0]);
    before.memory.set("x", 1);
    await before.sync();
    for (let cutOffAt = 0, wasCutOff = true; wasCutOff; cutOffAt++) {
      await server.restore(backup);
      const a = syncBrowser(apis[0], structuredClone(before.storage));
      a.memory.set("x", 1);
      a.history.set("1", 1).set("2", 2);
      wasCutOff = await a.sync(["history"], cutOffAt).then(() => false, isCutOff);
      await syncInTurn(a);
      expect((await apis[0].pull("memory", 0)).items, `step ${cutOffAt}`).toMatchObject([
        { id: "x", value: 1 },
      ]);
    }
  });

  test("a push that the restore overtook is sent again", async () => {
    const [api] = await clients(1);
    const backup = server.backup();
    const push = vi.fn((...args) => api.push(...args));
    const a = syncBrowser({ pull: (...args) => api.pull(...args), push });
    a.memory.set("x", 1);
    await a.sync();
    a.memory.set("y", 1);
    push.mockImplementationOnce((...args) => server.restore(backup).then(() => api.push(...args)));
    await a.sync();
    expect((await api.pull("memory", 0)).items).toMatchObject([{ id: "x" }, { id: "y" }]);
  });

  test("a server without receipts is found out by its head", async () => {
    const [api] = await clients(1);
    const a = syncBrowser(onReleasedServer(api));
    const backup = server.backup();
    a.memory.set("x", 1);
    await syncInTurn(a, a);
    await server.restore(backup);
    await syncInTurn(a);
    expect((await api.pull("memory", 0)).items).toMatchObject([{ id: "x", value: 1 }]);
  });
});

describe("after a purge", () => {
  test("a browser that missed deletions makes them, keeps an edit as a conflict, and lists only once", async () => {
    const [a, b] = await browsers(2);
    for (const id of ["kept", "deleted", "edited"]) a.memory.set(id, 1);
    await syncInTurn(a, b);
    for (const id of ["deleted", "edited"]) a.memory.delete(id);
    b.memory.set("edited", 2).set("new", 2);
    await syncInTurn(a);
    await purge(a);
    await purge(a);
    await syncInTurn(b, a);
    expect([ids(a.memory), ids(b.memory)]).toEqual(["kept new", "kept new"]);
    expect(b.conflicts).toEqual([{ kind: "memory", id: "edited", mine: 2 }]);
    for (const { ledgers } of [a, b]) expect(ids((await ledgers.load("memory")).known)).toBe("kept new");
    b.pulls.length = 0;
    await b.sync();
    expect(b.pulls).not.toContain(0);
  });

  test("a listing that is cut off deletes nothing, and goes on where it was", async () => {
    const [a, b] = await browsers(2);
    for (let id = 0; id < 502; id++) a.memory.set(String(id), id);
    await syncInTurn(a, b);
    a.memory.delete("0");
    await syncInTurn(a);
    await purge(a);
    // The pull that shows the purge takes three steps, and the first page four.
    await expect(b.sync(["memory"], 7)).rejects.toThrow(CutOff);
    expect([b.memory.size, b.pulls.at(-1)]).toEqual([502, 0]);
    b.pulls.length = 0;
    await b.sync();
    expect(b.memory).toEqual(a.memory);
    expect(b.pulls).not.toContain(0);
  });

  test("an item that is edited while the last page is read is not taken for a purged one", async () => {
    const [a, other] = await browsers(2);
    let duringRead = async (page) => page;
    const pull = (...args) => other.api.pull(...args).then((page) => duringRead(page));
    const b = syncBrowser({ pull, push: (...args) => other.api.push(...args) });
    a.memory.set("edited", 1).set("deleted", 1);
    await syncInTurn(a, b);
    a.memory.delete("deleted");
    await syncInTurn(a);
    await purge(a);
    // The server measures a page before it reads it, and an item that moves in between is left out.
    duringRead = async (page) => {
      if (page.items.length === 0) return page;
      duringRead = async (next) => next;
      a.memory.set("edited", 2);
      await a.sync();
      return { ...page, items: [], cursor: 0, head: (await a.api.pull("memory", 0)).head };
    };
    await b.sync();
    expect([...b.memory]).toEqual([["edited", 2]]);
  });

  test("an item that a restore lost is not taken for a purged one", async () => {
    const [a, b] = await browsers(2);
    const backup = server.backup();
    a.memory.set("lost", 1);
    await syncInTurn(a);
    await server.restore(backup);
    b.memory.set("other", 1);
    await syncInTurn(b);
    b.memory.clear();
    await syncInTurn(b);
    await purge(a);
    await syncInTurn(a, b);
    expect([ids(a.memory), ids(b.memory)]).toEqual(["lost", "lost"]);
  });
});

describe("the released extension's ledgers", () => {
  const fixture = (name: string) => `tests/fixtures/released/v1/${name}`;
  const reviver = (_, value) => (value?.$type === "Map" ? new Map(value.value) : value);
  const json = (name: string) => JSON.parse(readFileSync(fixture(name), "utf8"), reviver);

  /** The released laptop and its server. It holds what the released server had. */
  async function releasedLaptop() {
    const released = new Server();
    onTestFinished(() => released.close());
    await released.restore(fixture("fsb.db"));
    const api = new SyncApi(new Api(released.url), json("credentials.json").laptopKey);
    const { stores } = json("laptop-storage.json").databases.find(({ name }) => name === "ledgers");
    const laptop = syncBrowser(api, new Map(stores.ledgers), "http://fsb.test");
    for (const { kind, id, body } of json("tenant-export.json").items)
      if (body !== null) laptop[kind].set(id, body);
    return { api, laptop };
  }

  test("open, and get receipts without a write or a conflict", async () => {
    const { api, laptop } = await releasedLaptop();
    const { head } = await api.pull("memory", 0);
    expect((await laptop.ledgers.load("history")).known.size).toBe(5);
    await laptop.sync([...SYNC_KINDS]);
    expect([(await api.pull("memory", 0)).head, laptop.conflicts]).toEqual([head, []]);
    const entries = [...(await laptop.ledgers.load("history")).known.values()];
    expect(entries.map(({ receipt }) => receipt > 0)).toEqual(Array(5).fill(true));
  });

  test("merge edits of a map, once they have synced", async () => {
    const { api, laptop } = await releasedLaptop();
    await laptop.sync(["maps"]);
    const { id, version, value } = (await api.pull("maps", 0)).items.find((item) => item.value);
    const desktop = new SyncApi(api.api, json("credentials.json").desktopKey);
    await desktop.push("maps", [
      { id, base: version, value: { ...value, map: { ...value.map, tips: ["new"] } } },
    ]);
    laptop.maps.set(id, { ...value, map: { ...value.map, category: "new" } });
    await laptop.sync(["maps"]);
    expect([laptop.maps.get(id).map, laptop.conflicts]).toMatchObject([
      { tips: ["new"], category: "new" },
      [],
    ]);
  });

  test("send again what an unnoticed restore lost, even below the purged version", async () => {
    const [a, b] = await clients(2);
    const backup = server.backup();
    const before = syncBrowser(onReleasedServer(a));
    before.memory.set("lost", 1);
    await before.sync();
    await server.restore(backup);
    const { results } = await b.push("history", [{ id: "other", base: 0, value: 1 }]);
    await b.push("history", [{ id: "other", base: results[0].version, value: null }]);
    await purge({ api: b });
    const upgraded = syncBrowser(a, before.storage);
    upgraded.memory.set("lost", 1);
    await upgraded.sync();
    expect((await b.pull("memory", 0)).items).toMatchObject([{ id: "lost", value: 1 }]);
  });
});

function isCutOff(error: unknown): true {
  if (error instanceof CutOff) return true;
  throw error;
}

const KINDS = ["history", "memory"] as const;
const ITEMS = [
  ["memory", "a"],
  ["memory", "b"],
  ["history", "c"],
];
const weighted = (weights: Record<string, number>) =>
  fc.oneof(...Object.entries(weights).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight })));
const step = fc.record({
  does: weighted({ edit: 5, delete: 3, sync: 12, backup: 2, restore: 2, purge: 1 }),
  who: fc.nat(2),
  item: fc.constantFrom(...ITEMS),
  kinds: fc.constantFrom(KINDS, KINDS, ["history"], ["memory"]),
  cutOffAt: fc.oneof(fc.constant(-1), fc.nat(14)),
  backup: fc.nat(),
  isObject: fc.boolean(),
});

test("browsers converge, and a change is lost only to someone who had seen it", async () => {
  const seen = { conflicts: 0, restores: 0, purges: 0, strictRuns: 0 };
  const run = async (steps, cutsOff: boolean) => {
    const [fresh, ...all] = await browsers(4);
    /** The values that were written, as JSON, and whether a browser that held one has replaced or deleted it. */
    const isReplaced = new Map<string, boolean>();
    const write = (browser, [kind, id], value: unknown) => {
      if (browser[kind].has(id)) isReplaced.set(JSON.stringify(browser[kind].get(id)), true);
      if (value === null) return browser[kind].delete(id);
      isReplaced.set(JSON.stringify(value), false);
      browser[kind].set(id, value);
    };
    for (const item of ITEMS) write(all[0], item, `first ${item}`);
    await syncInTurn(...all);
    const backups = [server.backup()];
    for (const [number, { does, who, item, kinds, cutOffAt, backup, isObject }] of steps.entries()) {
      if (does === "edit") write(all[who], item, isObject ? { number } : number);
      if (does === "delete") write(all[who], item, null);
      if (does === "sync") await all[who].sync(kinds, cutsOff ? cutOffAt : -1).catch(isCutOff);
      if (does === "backup") backups.push(server.backup());
      if (does === "restore") await server.restore(backups[backup % backups.length]);
      if (does !== "purge") continue;
      write(all[who], item, null);
      await syncInTurn(all[who]);
      await purge(fresh);
    }
    await syncInTurn(...all, ...all, ...all, fresh);

    for (const { history, memory } of all) expect([history, memory]).toEqual([fresh.history, fresh.memory]);
    const [final, conflicts] = [[...fresh.history, ...fresh.memory], all.flatMap((one) => one.conflicts)];
    const kept = [...final.map(([, value]) => value), ...conflicts.map(({ mine }) => mine)];
    const unreplaced = [...isReplaced].flatMap(([value, replaced]) => (replaced ? [] : [JSON.parse(value)]));
    expect(kept).toEqual(expect.arrayContaining(unreplaced));
    // A deletion can be undone by a sync that was cut off, or by a restore once it is purged.
    const count = (name: string) => steps.filter(({ does }) => does === name).length;
    const mayReturn = cutsOff || (count("purge") > 0 && count("restore") > 0);
    const returned = final.filter(
      ([id, value]) => isReplaced.get(JSON.stringify(value)) && !conflicts.some((one) => one.id === id),
    );
    if (!mayReturn) expect(returned).toEqual([]);
    seen.strictRuns += Number(!mayReturn);
    seen.conflicts += conflicts.length;
    seen.restores += count("restore");
    seen.purges += Number((await fresh.ledgers.load("memory")).purged > 0);
  };
  const steps = fc.array(step, { minLength: 20, maxLength: 30 });
  await fc.assert(fc.asyncProperty(steps, fc.boolean(), run), { seed: 5, numRuns: 20 });
  for (const [name, count] of Object.entries(seen)) expect(count, name).toBeGreaterThan(2);
}, 240_000);
