// Tells the extension's open pages that something they may be showing has changed.
import { signal } from "@preact/signals-core";

/**
 * A counter that `notifyUi` raises. Open pages read their data again when it changes.
 * It starts at the time, so that a restarted worker does not repeat the number that a page saw last.
 */
export const uiRevision = signal(Date.now());

export function notifyUi(): void {
  uiRevision.value = uiRevision.peek() + 1;
}
