// Schedules work that must happen even after Chrome has stopped the worker, and keeps the worker running.
import { effect } from "@preact/signals-core";

const handlers = new Map<string, () => unknown>();
/** Chrome stops a worker after 30 s without an event or a call. */
const KEEP_ALIVE_MS = 20_000;

/** Runs `task` every so many minutes, at least 0.5, while the signals in `isEnabled` make it true. */
export function scheduleRepeating(
  name: string,
  periodInMinutes: number,
  isEnabled: () => boolean,
  task: () => unknown,
): void {
  handlers.set(name, task);
  let enabled = false;
  effect(() => {
    enabled = isEnabled();
    // Creating it again would restart its period, and the worker may restart more often than that.
    void chrome.alarms.get(name).then(async (alarm) => {
      if (enabled && !alarm) await chrome.alarms.create(name, { periodInMinutes });
      if (!enabled) await chrome.alarms.clear(name);
    });
  });
}

/** Runs the task that was scheduled under an alarm's name. */
export async function onAlarm(name: string): Promise<void> {
  await handlers.get(name)?.();
}

/** Keeps Chrome from stopping the worker until `signal` aborts. */
export function keepWorkerAlive(signal: AbortSignal): void {
  const timer = setInterval(() => chrome.runtime.getPlatformInfo(), KEEP_ALIVE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** Keeps Chrome from stopping the worker until `work` has settled. */
export function withWorkerAlive<T>(work: Promise<T>): Promise<T> {
  const controller = new AbortController();
  keepWorkerAlive(controller.signal);
  return work.finally(() => controller.abort());
}
