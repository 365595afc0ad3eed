// A value in chrome.storage that the worker reads as a signal. The worker is its only writer.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import type * as z from "zod/mini";

export interface Stored<T> extends ReadonlySignal<T> {
  /** Sets the value at once, and resolves when it is saved. */
  save(value: T): Promise<void>;
}

/** Reads a key of chrome.storage into a signal. `parse` also gets undefined, if nothing is saved. */
export async function loadStored<T>(
  area: "local" | "session",
  key: string,
  parse: (saved: unknown) => T,
): Promise<Stored<T>> {
  const state = signal(parse((await chrome.storage[area].get(key))[key]));
  return Object.assign(state, {
    save(value: T) {
      const saving = chrome.storage[area].set({ [key]: value });
      state.value = value;
      return saving;
    },
  });
}

/** Makes a parser for `loadStored` that returns `fallback` for anything missing or malformed. */
export function withDefault<T>(schema: z.ZodMiniType<T>, fallback: T): (saved: unknown) => T {
  return (saved) => schema.safeParse(saved).data ?? fallback;
}
