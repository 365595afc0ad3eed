// Effects, listeners and waits that end when an AbortSignal aborts.
import { effect, type ReadonlySignal, untracked } from "@preact/signals-core";

/**
 * Calls `start` whenever `source` takes a value other than null, false or undefined, with a signal that
 * aborts when the value changes. Returns a function that stops watching.
 */
export function whileSet<T>(
  source: ReadonlySignal<T | null | false | undefined>,
  start: (value: T, signal: AbortSignal) => void,
): () => void {
  return effect(() => {
    const value = source.value;
    if (value === null || value === false || value === undefined) return undefined;
    const controller = new AbortController();
    untracked(() => start(value, controller.signal));
    return () => controller.abort();
  });
}

/** Listens to a `chrome.*` event until `signal` aborts. */
export function listen<Listener>(
  event: { addListener(listener: Listener): void; removeListener(listener: Listener): void },
  listener: NoInfer<Listener>,
  signal: AbortSignal,
): void {
  event.addListener(listener);
  signal.addEventListener("abort", () => event.removeListener(listener), { once: true });
}

/** Resolves to the first truthy value of `read`, which reads signals, or undefined once `signal` aborts. */
export function waitUntil<T>(read: () => T, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve) => {
    const finish = (value?: T) => {
      resolve(value);
      queueMicrotask(() => stop());
    };
    const stop = effect(() => {
      const value = read();
      if (value || signal.aborted) finish(value || undefined);
    });
    signal.addEventListener("abort", () => finish(), { once: true });
  });
}
