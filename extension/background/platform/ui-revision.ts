// Tells the extension's open pages that something they may be showing has changed.
import { signal } from "@preact/signals-core";

/** A counter that `notifyUi` raises. Open pages read their data again when it changes. */
export const uiRevision = signal(0);

export function notifyUi(): void {
  uiRevision.value = uiRevision.peek() + 1;
}
