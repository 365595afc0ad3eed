// A stand-in for `navigator.locks`, which Node 20 lacks.
import { vi } from "vitest";

export function stubLocks(): void {
  const queues = new Map<string, Promise<unknown>>();
  const request = (name: string, task: () => unknown) => {
    const result = (queues.get(name) ?? Promise.resolve()).then(task);
    queues.set(name, Promise.allSettled([result]));
    return result;
  };
  vi.stubGlobal("navigator", { userAgent: "Linux", locks: { request } });
}
