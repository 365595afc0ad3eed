// Tells the write queue which tabs a person has had: under remote control, or during a hand-over.
import { computed, effect, type ReadonlySignal } from "@preact/signals-core";
import type { PendingQuestion } from "../dispatch/approvals";
import type { DispatchParts } from "../dispatch/dispatcher";
import { whileSet } from "../platform/scoped";
import type { RemoteControl } from "../sharing/remote-control";

/** Starts tracking. Returns the ids of the tabs that the present controller has been in, which it keeps current. */
export function trackTakeovers(
  { approvals, queue, remote }: DispatchParts<"approvals" | "queue"> & { remote: RemoteControl },
  sharedTabId: ReadonlySignal<number | null | undefined>,
): ReadonlySet<number | undefined> {
  const controlledTabIds = new Set<number>();
  whileSet(remote.controller, (_, ended) => ended.addEventListener("abort", () => controlledTabIds.clear()));
  // A write that comes during a takeover is as outdated as one that came before, so both ends count.
  const controlledTabId = computed(() => remote.controller.value && sharedTabId.value);
  whileSet(controlledTabId, (tabId, ended) => {
    controlledTabIds.add(tabId);
    queue.noteTakeover(tabId);
    ended.addEventListener("abort", () => queue.noteTakeover(tabId));
  });
  // The owner takes a turn at the browser itself, without remote control.
  let before: PendingQuestion[] = [];
  effect(() => {
    const turns = approvals.pending.value.filter(({ kind }) => kind === "turn");
    for (const { tabId } of before.filter((turn) => !turns.includes(turn)))
      if (tabId !== undefined) queue.noteTakeover(tabId);
    before = turns;
  });
  return controlledTabIds;
}
