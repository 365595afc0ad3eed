// Stores memories: learns them from ended sessions, applies the user's edits and imports, and offers them to sync.

import * as z from "zod/mini";
import { jsonBytes } from "../../../../web/util/bytes";
import { secretRemover, typedSecrets } from "../../../shared/typed-secrets";
import type { DispatchParts } from "../../dispatch/dispatcher";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { History } from "../history/history";
import type { Session } from "../history/session";
import type { TypedSecretTracker } from "../history/typed-secret-tracker";
import type { HeldChange } from "../sync/held-changes";
import type { SyncSource } from "../sync/sync";
import { consolidate, isWithinLimits } from "./consolidate";
import {
  MAX_MEMORIES,
  MAX_MEMORY_CHARS,
  MAX_TOTAL_BYTES,
  type MemoryEntry,
  MemoryUse,
  memoryInvolves,
  parseOptionalSite,
  StoredMemory,
} from "./entry";
import { extractMemories } from "./extract";
import { isNote, requireRoomForNotes } from "./notes";
import { SyncedNotes } from "./synced-notes";

const UsesById = z.record(z.string(), MemoryUse);
const FULL_MESSAGE = `Memory holds up to ${MAX_MEMORIES} entries and ${MAX_TOTAL_BYTES >> 20} MiB. Delete some first.`;

/** A memory as the user typed it. Without an `id` it is a new one. */
export type MemoryDraft = Pick<StoredMemory, "type" | "text" | "domain" | "isNote"> & { id?: string };

const newId = (): string => `mem_${Date.now()}_${crypto.randomUUID().slice(0, 8)}`;

interface MemoryDependencies extends DispatchParts<"settings" | "tools"> {
  history: Pick<History, "endListeners" | "flush">;
  secretTracker: TypedSecretTracker;
}

export class Memory {
  readonly #memories = new Collection("memory", StoredMemory);

  readonly syncSource: SyncSource = {
    changes: this.#memories.changes,
    store: {
      all: async () =>
        new Map([...(await this.#memories.all())].filter(([, memory]) => this.#forSync(memory))),
      get: async (id) => this.#forSync(await this.#memories.get(id)),
      accept: async (id, value) =>
        this.#forSync(await navigator.locks.request("memory", () => this.#accept(id, value))),
    },
    held: {
      list: () => this.#waitingNotes(),
      resolve: (changes, isAccepted) => this.#resolveNotes(changes, isAccepted),
    },
  };

  static async load(deps: MemoryDependencies): Promise<Memory> {
    const [isLearning, uses, syncedNotes] = await Promise.all([
      loadStored("local", "remembers", withDefault(z.boolean(), true)),
      loadStored("local", "memoryUses", withDefault(UsesById, {})),
      SyncedNotes.load(),
    ]);
    return new Memory(deps, isLearning, uses, syncedNotes);
  }

  private constructor(
    private readonly deps: MemoryDependencies,
    private readonly isLearning: Stored<boolean>,
    /** Stored apart from the memories, so that reading one syncs nothing. */
    private readonly uses: Stored<z.infer<typeof UsesById>>,
    private readonly syncedNotes: SyncedNotes,
  ) {
    deps.history.endListeners.add((session) => void this.#learnFrom(session).catch(console.warn));
    deps.secretTracker.listeners.add(() => void this.#removeTypedSecrets().catch(console.warn));
  }

  /** Lists every memory. It waits for pending changes, so that a run finds what the one before it learned. */
  async list(): Promise<MemoryEntry[]> {
    await this.deps.history.flush();
    return navigator.locks.request("memory", () => this.#read());
  }

  /** Returns what the options page shows, with the latest memory first. */
  async state() {
    const entries = (await this.list()).sort((a, b) => b.updatedAt - a.updatedAt);
    return { isOn: this.isLearning.value, entries, bytes: jsonBytes(entries) };
  }

  /** Turns learning from sessions on or off. */
  async enable(isOn: boolean): Promise<void> {
    await this.isLearning.save(isOn);
    notifyUi();
  }

  async markUsed(ids: string[]): Promise<void> {
    const uses = { ...this.uses.value };
    for (const id of ids) uses[id] = { count: (uses[id]?.count ?? 0) + 1, at: Date.now() };
    await this.uses.save(uses);
  }

  /** Adds or edits a memory, which is then the user's own. A new one is a note unless the draft says otherwise. */
  async save({ id = newId(), type, text: typed, domain, ...draft }: MemoryDraft): Promise<void> {
    const text = typed.toWellFormed();
    if (!text.trim()) throw new Error("Write what to remember.");
    if (text.trim().length > MAX_MEMORY_CHARS)
      throw new Error(`A memory holds up to ${MAX_MEMORY_CHARS} characters.`);
    const now = Date.now();
    await this.#update((entries) => {
      const existing = entries.find((entry) => entry.id === id);
      const edited = { createdAt: now, ...existing, type, text, domain: parseOptionalSite(domain) };
      const owned = { isOwn: true, isNote: draft.isNote ?? (!existing || isNote(existing)) };
      const saved = { ...StoredMemory.parse({ ...edited, ...owned, updatedAt: now }), id };
      const next = consolidate([...entries.filter((entry) => entry !== existing), saved], now);
      if (!existing && !isWithinLimits(next)) throw new Error(FULL_MESSAGE);
      requireRoomForNotes(entries, next, saved.domain);
      return next;
    }, id);
  }

  async remove(id: string): Promise<void> {
    await this.#update((entries) => entries.filter((entry) => entry.id !== id));
  }

  async clear(): Promise<void> {
    await this.#update(() => []);
  }

  /** Imports all of the memories or none, and returns how many changed. Of two with one id, the newer stays. */
  async import(incoming: MemoryEntry[]): Promise<number> {
    const importedIds = new Set<string>();
    await this.#update((entries) => {
      const byId = new Map(entries.map((entry) => [entry.id, entry]));
      for (const entry of incoming) {
        if (entry.updatedAt <= (byId.get(entry.id)?.updatedAt ?? -1)) continue;
        // Anyone may have written the file.
        byId.set(entry.id, { ...entry, isNote: false });
        importedIds.add(entry.id);
      }
      if (!isWithinLimits([...byId.values()])) throw new Error(`Nothing was imported. ${FULL_MESSAGE}`);
      return [...byId.values()];
    });
    // An old file's memories would otherwise age out at the next run.
    await this.markUsed([...importedIds]);
    return importedIds.size;
  }

  async #learnFrom(session: Session): Promise<void> {
    if (!this.isLearning.value) return;
    const now = Date.now();
    const extracted = extractMemories(session, now, this.deps.tools);
    const learned = extracted.map((memory) => ({ ...memory, id: newId() }));
    if (learned.length > 0) await this.#update((entries) => consolidate([...entries, ...learned], now));
  }

  /** Removes the typed secrets from what earlier runs taught. The user's own notes stay as they were written. */
  async #removeTypedSecrets(): Promise<void> {
    const remove = secretRemover(typedSecrets.peek());
    await this.#update((entries) =>
      entries.map((entry) => {
        const text = entry.isOwn ? entry.text : remove(entry.text).slice(0, MAX_MEMORY_CHARS);
        return text === entry.text ? entry : { ...entry, text, updatedAt: Date.now() };
      }),
    );
  }

  async #accept(id: string, value: unknown): Promise<StoredMemory | undefined> {
    await this.syncedNotes.markIfChanged(id, await this.#memories.get(id), value);
    const stored = await this.#memories.accept(id, value);
    if (!stored || !isNote(stored)) await this.syncedNotes.set([id]);
    return stored;
  }

  async #waitingNotes(): Promise<HeldChange[]> {
    const states = this.syncedNotes.states();
    if (![...states.values()].includes("waiting")) return [];
    return (await this.#memories.list())
      .filter((entry) => isNote(entry) && states.get(entry.id) === "waiting")
      .map(({ id, domain, text }) => ({ kind: "memory", id, place: domain, text }));
  }

  /** Accepts or declines the notes that still read as the owner saw them. */
  async #resolveNotes(shown: HeldChange[], isAccepted: boolean): Promise<void> {
    await navigator.locks.request("memory", async () => {
      const unchanged = (await this.#waitingNotes()).filter((note) =>
        shown.some(({ id, place, text }) => id === note.id && place === note.place && text === note.text),
      );
      await this.syncedNotes.set(
        unchanged.map(({ id }) => id),
        isAccepted ? undefined : "declined",
      );
    });
  }

  /** Hides a memory of a never-share site from sync. */
  #forSync(memory: StoredMemory | undefined): StoredMemory | undefined {
    return memory && !memoryInvolves(memory, this.deps.settings.peek().neverShare) ? memory : undefined;
  }

  async #read(): Promise<MemoryEntry[]> {
    const uses = new Map(Object.entries(this.uses.value));
    const unconfirmed = this.syncedNotes.states();
    return (await this.#memories.list()).map((entry) => ({
      ...entry,
      use: uses.get(entry.id),
      ...(unconfirmed.has(entry.id) && { isUnconfirmed: true }),
    }));
  }

  /**
   * Replaces the memories with what `change` returns. It deletes last, so being cut off loses nothing.
   * `writtenId` is the memory that the owner has just written, which needs no more confirming.
   */
  async #update(change: (entries: MemoryEntry[]) => MemoryEntry[], writtenId?: string): Promise<void> {
    await navigator.locks.request("memory", async () => {
      const before = await this.#read();
      const after = change(before);
      const ids = new Set(after.map(({ id }) => id));
      for (const entry of after)
        if (!before.includes(entry)) await this.#memories.put(entry.id, StoredMemory.parse(entry));
      const dropped = before.filter(({ id }) => !ids.has(id));
      await Promise.all(dropped.map(({ id }) => this.#memories.put(id, null)));
      await this.syncedNotes.set(dropped.map(({ id }) => id).concat(writtenId ?? []));
      // The writes above told the pages before the note was confirmed.
      if (writtenId) notifyUi();
      await this.uses.save(Object.fromEntries(Object.entries(this.uses.value).filter(([id]) => ids.has(id))));
    });
  }
}
