// Work that must happen even after Chrome has stopped the worker.
import { effect } from "@preact/signals-core";

const handlers = new Map<string, () => unknown>();
/** Chrome stops a worker after 30 s without an event or a call. */
const KEEP_ALIVE_MS = 20_000;

/** Runs `task` every so many minutes, at least 0.5, for as long as `isWanted` gives true. */
export function scheduleRepeating(
  name: string,
  periodInMinutes: number,
  isWanted: () => boolean,
  task: () => unknown,
): void {
  handlers.set(name, task);
  let latest = false;
  effect(() => {
    latest = isWanted();
    // Making it again would start its period again, and the worker may restart more often than that.
    void chrome.alarms.get(name).then(async (alarm) => {
      if (latest && !alarm) await chrome.alarms.create(name, { periodInMinutes });
      if (!latest) await chrome.alarms.clear(name);
    });
  });
}

export async function onAlarm(name: string): Promise<void> {
  await handlers.get(name)?.();
}

export function keepWorkerAlive(signal: AbortSignal): void {
  const timer = setInterval(() => chrome.runtime.getPlatformInfo(), KEEP_ALIVE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}
