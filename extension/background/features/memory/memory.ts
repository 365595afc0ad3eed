// The store of memories: every change to it, and what of it is synced.

import type { ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { Settings } from "../../../shared/settings";
import type { ToolRegistry } from "../../dispatch/tool";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { History } from "../history/history";
import type { Source } from "../sync/sync";
import { consolidate, fits } from "./consolidate";
import { extract } from "./extract";
import {
  bytesOf,
  type Entry,
  MAX_BYTES,
  MAX_MEMORIES,
  MAX_MEMORY_CHARS,
  Memo,
  readSite,
  tellsOf,
  Use,
} from "./record";

const Uses = z.record(z.string(), Use);
const FULL = `Memory holds up to ${MAX_MEMORIES} entries and ${MAX_BYTES >> 20} MiB. Delete some first.`;

export type Draft = Pick<Memo, "type" | "text" | "domain"> & { id?: string };

const newId = (): string => `mem_${Date.now()}_${crypto.randomUUID().slice(0, 8)}`;

interface MemoryDependencies {
  history: History;
  settings: ReadonlySignal<Settings>;
  tools: ToolRegistry;
}

export class Memory {
  readonly #kept = new Collection("memory", Memo);
  readonly #isOn: Stored<boolean>;
  /** Apart from the memories, so that reading one syncs nothing. */
  readonly #uses: Stored<z.infer<typeof Uses>>;

  /** To sync, a memory of a never-share site does not exist. */
  readonly source: Source = {
    changes: this.#kept.changes,
    shelf: {
      all: async () => new Map([...(await this.#kept.all())].filter(([, memo]) => this.#shared(memo))),
      get: async (id) => this.#shared(await this.#kept.get(id)),
      accept: async (id, value) =>
        this.#shared(await navigator.locks.request("memory", () => this.#kept.accept(id, value))),
    },
  };

  static async load(deps: MemoryDependencies): Promise<Memory> {
    const [isOn, uses] = await Promise.all([
      loadStored("local", "remembers", withDefault(z.boolean(), true)),
      loadStored("local", "memoryUses", withDefault(Uses, {})),
    ]);
    return new Memory(deps, isOn, uses);
  }

  private constructor(
    private readonly deps: MemoryDependencies,
    isOn: Stored<boolean>,
    uses: Stored<z.infer<typeof Uses>>,
  ) {
    [this.#isOn, this.#uses] = [isOn, uses];
    deps.history.onEnd.add((session) => {
      const now = Date.now();
      const learned = this.#isOn.value
        ? extract(session, now, deps.tools).map((memo) => ({ ...memo, id: newId() }))
        : [];
      if (learned.length > 0)
        this.#change((entries) => consolidate([...entries, ...learned], now)).catch(console.warn);
    });
  }

  /** Waits for changes that are under way, so that a run finds what the one before it learned. */
  async list(): Promise<Entry[]> {
    // History answers any read only after it has closed the sessions that have ended.
    await this.deps.history.get("");
    return navigator.locks.request("memory", () => this.#read());
  }

  async state() {
    const entries = (await this.list()).sort((a, b) => b.updatedAt - a.updatedAt);
    return { isOn: this.#isOn.value, entries, bytes: bytesOf(entries) };
  }

  async enable(isOn: boolean): Promise<void> {
    await this.#isOn.save(isOn);
    notifyUi();
  }

  async markUsed(ids: string[]): Promise<void> {
    const uses = { ...this.#uses.value };
    for (const id of ids) uses[id] = { count: (uses[id]?.count ?? 0) + 1, at: Date.now() };
    await this.#uses.save(uses);
  }

  /** Adds or edits one, which is then the user's own. */
  async save({ id = newId(), type, text: typed, domain }: Draft): Promise<void> {
    const text = typed.toWellFormed();
    if (!text.trim()) throw new Error("Write what to remember.");
    if (text.trim().length > MAX_MEMORY_CHARS)
      throw new Error(`A memory holds up to ${MAX_MEMORY_CHARS} characters.`);
    const now = Date.now();
    await this.#change((entries) => {
      const former = entries.find((entry) => entry.id === id);
      const memo = { createdAt: now, ...former, type, text, domain: readSite(domain) };
      const saved = { ...Memo.parse({ ...memo, isOwn: true, updatedAt: now }), id };
      const next = consolidate([...entries.filter((entry) => entry !== former), saved], now);
      if (!former && !fits(next)) throw new Error(FULL);
      return next;
    });
  }

  async remove(id: string): Promise<void> {
    await this.#change((entries) => entries.filter((entry) => entry.id !== id));
  }

  async clear(): Promise<void> {
    await this.#change(() => []);
  }

  /** Takes all or none. Of two with one id the newer stays. Returns how many it took. */
  async import(incoming: Entry[]): Promise<number> {
    const taken = new Set<string>();
    await this.#change((entries) => {
      const byId = new Map(entries.map((entry) => [entry.id, entry]));
      for (const entry of incoming) {
        if (entry.updatedAt <= (byId.get(entry.id)?.updatedAt ?? -1)) continue;
        byId.set(entry.id, entry);
        taken.add(entry.id);
      }
      if (!fits([...byId.values()])) throw new Error(`Nothing was imported. ${FULL}`);
      return [...byId.values()];
    });
    // An old file's memories would otherwise age out at the next run.
    await this.markUsed([...taken]);
    return taken.size;
  }

  #shared(memo: Memo | undefined): Memo | undefined {
    return memo && !tellsOf(memo, this.deps.settings.peek().neverShare) ? memo : undefined;
  }

  async #read(): Promise<Entry[]> {
    const uses = new Map(Object.entries(this.#uses.value));
    return (await this.#kept.list()).map((entry) => ({ ...entry, use: uses.get(entry.id) }));
  }

  /** Writes before it deletes, so that being cut off loses nothing. */
  async #change(decide: (entries: Entry[]) => Entry[]): Promise<void> {
    await navigator.locks.request("memory", async () => {
      const before = await this.#read();
      const after = decide(before);
      const ids = new Set(after.map(({ id }) => id));
      for (const entry of after)
        if (!before.includes(entry)) await this.#kept.put(entry.id, Memo.parse(entry));
      await Promise.all(before.filter(({ id }) => !ids.has(id)).map(({ id }) => this.#kept.put(id, null)));
      await this.#uses.save(
        Object.fromEntries(Object.entries(this.#uses.value).filter(([id]) => ids.has(id))),
      );
    });
  }
}
