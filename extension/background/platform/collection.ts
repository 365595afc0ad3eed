// Stores records by id in IndexedDB, which content scripts cannot open.
import { signal } from "@preact/signals-core";
import { createStore, del, entries, get, set, type UseStore } from "idb-keyval";
import type * as z from "zod/mini";
import { notifyUi } from "./ui-revision";

export class Collection<T> {
  /** A counter that rises with each write. */
  readonly changes = signal(0);
  readonly #store: UseStore;
  readonly #schema: z.ZodMiniType<T>;

  constructor(name: string, schema: z.ZodMiniType<T>) {
    this.#store = createStore(name, name);
    this.#schema = schema;
  }

  async all(): Promise<Map<string, T>> {
    return new Map(await entries<string, T>(this.#store));
  }

  async list(): Promise<(T & { id: string })[]> {
    return [...(await this.all())].map(([id, value]) => ({ ...value, id }));
  }

  get(id: string): Promise<T | undefined> {
    return get(id, this.#store);
  }

  /** Stores an unchecked value if it is valid, or deletes for null. Returns what is now stored. */
  async accept(id: string, value: unknown): Promise<T | undefined> {
    const parsed = value === null ? null : this.#schema.safeParse(value).data;
    if (parsed === undefined) return this.get(id);
    await this.put(id, parsed);
    return parsed ?? undefined;
  }

  /** Stores a value, or deletes for null. */
  async put(id: string, value: T | null): Promise<void> {
    await (value === null ? del(id, this.#store) : set(id, value, this.#store));
    this.changes.value = this.changes.peek() + 1;
    notifyUi();
  }
}
