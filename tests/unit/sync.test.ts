// Several browsers sync through the real server, while requests and answers get lost.
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { emptyLedger, synchronise } from "../../extension/background/features/sync/replica";
import { Api } from "../../web/api/client";
import { SyncApi } from "../../web/api/sync";
import { Server } from "../e2e/harness/server";

const server = new Server();
beforeAll(() => server.start());
afterAll(() => server.close());

/** A browser with the real server behind it, whose nth call can lose its request or its answer. */
function browser(api: SyncApi) {
  const [items, conflicts] = [new Map(), []];
  let fault = { after: -1, losesAnswer: false };
  const unreliable = (call) => async (argument) => {
    const fails = fault.after-- === 0;
    const answer = fails && !fault.losesAnswer ? undefined : await call(argument);
    if (fails) throw new Error("offline");
    return answer;
  };
  let saved = emptyLedger();
  const sync = (next = { after: -1, losesAnswer: false }) => {
    fault = { ...next };
    const ledger = structuredClone(saved);
    return synchronise({
      ledger,
      saveLedger: async () => {
        saved = structuredClone(ledger);
      },
      store: {
        all: async () => new Map(items),
        get: async (id) => items.get(id),
        accept: async (id, value) => (value === null ? void items.delete(id) : items.set(id, value).get(id)),
      },
      remote: {
        pull: unreliable((cursor) => api.pull("maps", cursor)),
        push: unreliable((changes) => api.push("maps", changes)),
      },
      onConflict: async (_, mine) => void conflicts.push(mine),
    });
  };
  return { items, conflicts, sync };
}

const step = fc.record({
  who: fc.nat(2),
  id: fc.constantFrom("a", "b"),
  does: fc.constantFrom("edit", "edit", "delete", "sync", "sync"),
  after: fc.integer({ min: -1, max: 2 }),
  losesAnswer: fc.boolean(),
});

test("offline edits converge, and an edit is lost only to someone who had seen it", async () => {
  let conflictsSeen = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
    const api = new Api(server.url);
    const apis = await Promise.all([0, 1, 2].map(async () => new SyncApi(api, await api.register())));
    for (const other of apis.slice(1)) await other.join((await apis[0].invite()).code);
    const browsers = apis.map(browser);
    const unseenEdits = new Set();
    for (const [number, { who, id, does, ...fault }] of steps.entries()) {
      const { items, sync } = browsers[who];
      if (does === "sync") await sync(fault).catch((error) => expect(error.message).toBe("offline"));
      else unseenEdits.delete(items.get(id));
      if (does === "delete") items.delete(id);
      if (does === "edit") unseenEdits.add(items.set(id, `edit ${number}`).get(id));
    }
    for (const { sync } of [...browsers, ...browsers]) await sync();

    for (const { items } of browsers) expect(items).toEqual(browsers[0].items);
    const kept = [...browsers[0].items.values(), ...browsers.flatMap(({ conflicts }) => conflicts)];
    expect(kept).toEqual(expect.arrayContaining([...unseenEdits]));
    conflictsSeen += browsers.flatMap(({ conflicts }) => conflicts).length;
  });
  await fc.assert(property, { seed: 5, numRuns: 30 });
  expect(conflictsSeen).toBeGreaterThan(10);
}, 120_000);
