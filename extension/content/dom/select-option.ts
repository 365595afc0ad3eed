// Chooses an option of a native select, whose open list no injected click can reach.

/** How long the key that completes a choice is expected. A later one is the user's own. */
const KEY_WAIT_MS = 10_000;

/** Fires the events that follow a user's edit of a field. */
export function dispatchChange(field: Element): void {
  for (const type of ["input", "change"])
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** The choice that a key is about to complete. */
let pending: { select: HTMLSelectElement; index: number; listening: AbortController } | undefined;

function forgetPending(): void {
  pending?.listening.abort();
  pending = undefined;
}

/** Completes the last choice without a key, if the page has cancelled that. */
export function completeChoice(): void {
  if (pending) chooseOption(pending.select, pending.index, false);
}

/**
 * Selects an option. With `byKey` it selects the one before and returns the key for the caller to press, so
 * that the page gets trusted events.
 */
export function chooseOption(select: HTMLSelectElement, index: number, byKey: boolean): "done" | "ArrowDown" {
  forgetPending();
  select.focus();
  if (select.selectedIndex === index) return "done";
  if (!byKey) {
    select.selectedIndex = index;
    dispatchChange(select);
    return "done";
  }
  const selectPrevious = () => {
    select.selectedIndex = index - 1;
  };
  selectPrevious();
  pending = { select, index, listening: new AbortController() };
  const signal = AbortSignal.any([pending.listening.signal, AbortSignal.timeout(KEY_WAIT_MS)]);
  // React puts the old option back whenever it renders, as it may on the focus or on the key itself.
  for (const target of [select, select.ownerDocument.defaultView])
    target?.addEventListener("keydown", selectPrevious, { signal });
  select.addEventListener("input", forgetPending, { capture: true, signal: pending.listening.signal });
  return "ArrowDown";
}
