// A value in chrome.storage that the worker reads as a signal. The worker is its only writer.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import type * as z from "zod/mini";

export interface Stored<T> extends ReadonlySignal<T> {
  /** Takes effect at once, and resolves when it is saved. */
  save(value: T): Promise<void>;
}

export async function loadStored<T>(
  area: "local" | "session",
  name: string,
  parse: (saved: unknown) => T,
): Promise<Stored<T>> {
  const cell = signal(parse((await chrome.storage[area].get(name))[name]));
  return Object.assign(cell, {
    save(value: T) {
      const saving = chrome.storage[area].set({ [name]: value });
      cell.value = value;
      return saving;
    },
  });
}

/** A parser that gives `fallback` for anything missing or malformed. */
export function withDefault<T>(shape: z.ZodMiniType<T>, fallback: T): (saved: unknown) => T {
  return (saved) => shape.safeParse(saved).data ?? fallback;
}
