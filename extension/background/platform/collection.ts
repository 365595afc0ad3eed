// Records by id in IndexedDB, which content scripts cannot open.
import { signal } from "@preact/signals-core";
import { createStore, del, entries, get, set, type UseStore } from "idb-keyval";
import type * as z from "zod/mini";
import { notifyUi } from "./ui-revision";

export class Collection<T> {
  readonly changes = signal(0);
  readonly #store: UseStore;
  readonly #shape: z.ZodMiniType<T>;

  constructor(name: string, shape: z.ZodMiniType<T>) {
    this.#store = createStore(name, name);
    this.#shape = shape;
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

  /** Null deletes. Returns what is now held: a value of the wrong shape changes nothing. */
  async accept(id: string, value: unknown): Promise<T | undefined> {
    const parsed = value === null ? null : this.#shape.safeParse(value).data;
    if (parsed === undefined) return this.get(id);
    await this.put(id, parsed);
    return parsed ?? undefined;
  }

  async put(id: string, value: T | null): Promise<void> {
    await (value === null ? del(id, this.#store) : set(id, value, this.#store));
    this.changes.value = this.changes.peek() + 1;
    notifyUi();
  }
}
