// Hooks that tie listeners and other work to a component's lifetime.
import { useLayoutEffect } from "preact/hooks";

/** Calls `start` on mounting and when a dependency changes. Its signal aborts when that run is over. */
export function useWhileMounted(start: (signal: AbortSignal) => void, dependencies: unknown[] = []): void {
  useLayoutEffect(() => {
    const controller = new AbortController();
    start(controller.signal);
    return () => controller.abort();
  }, dependencies);
}

/** Listens for an event while the component is mounted, with the listener of its first render. */
export function useListener(target: EventTarget, type: string, listener: () => void): void {
  useWhileMounted((signal) => target.addEventListener(type, listener, { signal }));
}
