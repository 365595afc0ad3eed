// The real history over an in-memory IndexedDB, fed by the real dispatcher and a run that the test sets.
import "fake-indexeddb/auto";
import { signal } from "@preact/signals-core";
import { IDBFactory } from "fake-indexeddb";
import { createStore, entries } from "idb-keyval";
import { vi } from "vitest";
import { History } from "../../../extension/background/features/history/history";
import { TypedSecretTracker } from "../../../extension/background/features/history/typed-secret-tracker";
import { TOOL_DEFINITIONS } from "../../../extension/background/tool-catalog";
import { createDispatch, LOCAL } from "./dispatch";
import { stubLocks } from "./locks";

export const SHOP = "https://shop.test/";
export const RUNNER = { id: "run", name: "Autopilot", kind: "autopilot", runId: "run" };

/** Everything that the history has in IndexedDB, as JSON. */
export const storedHistory = async () =>
  JSON.stringify(
    await Promise.all(["open-sessions", "history"].map((name) => entries(createStore(name, name)))),
  );

export async function createHistory() {
  const parts = { ...(await createDispatch()), secretTracker: await TypedSecretTracker.load() };
  vi.useRealTimers();
  stubLocks();
  vi.stubGlobal("indexedDB", new IDBFactory());
  chrome.alarms = { get: async () => undefined, create() {}, clear() {} };
  const world = {
    ...parts,
    history: undefined,
    autopilot: undefined,
    /** Starts the history anew on what is stored, as a new worker does. */
    async restart() {
      await world.history?.flush();
      parts.dispatcher.listeners.clear();
      parts.secretTracker.listeners.clear();
      world.autopilot = { current: signal(world.autopilot?.current.peek()), caller: RUNNER };
      world.history = await History.load({ ...parts, tools: TOOL_DEFINITIONS, autopilot: world.autopilot });
    },
    /** Reports a call that has ended in the shop's tab. */
    finishCall(name, args = {}, { caller = LOCAL, result = {}, url = SHOP, receivedSecret = false } = {}) {
      const step = { agent: caller.name, reason: "", tabId: 1, url, at: Date.now() };
      const page = { fingerprints: new Map(), receivedSecret };
      const tool = TOOL_DEFINITIONS.get(name);
      for (const listener of parts.dispatcher.listeners)
        listener({ caller, tool, args, result: { success: true, ...result }, step, page });
      return world.history.flush();
    },
    /** Starts or changes the autopilot's run. */
    setRun(changes = {}) {
      world.autopilot.current.value = {
        ...{ id: "run", task: "Buy pears", entry: "panel", status: "running", startedAt: Date.now() },
        ...{ result: "", provider: "p", model: "m", urls: [SHOP], steps: [] },
        usage: { requests: 0, inputTokens: 0, outputTokens: 0, costUsd: 0 },
        ...world.autopilot.current.peek(),
        ...changes,
      };
      return world.history.flush();
    },
  };
  await world.restart();
  return world;
}
