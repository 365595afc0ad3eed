// Chooses an option of a native select, whose open list no injected click can reach.

/** Fires the events that follow a user's edit of a field. */
export function dispatchChange(field: Element): void {
  for (const type of ["input", "change"])
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** The choice that a key is about to complete. */
let pending: { select: HTMLSelectElement; index: number } | undefined;

const forgetPending = (): void => {
  pending = undefined;
};

/** Completes the last choice without a key, if the page has cancelled that. */
export function completeChoice(): void {
  if (pending && pending.select.selectedIndex === pending.index - 1)
    chooseOption(pending.select, pending.index, false);
  forgetPending();
}

/**
 * Selects an option. With `byKey` it selects the one before and returns the key for the caller to press, so
 * that the page gets trusted events.
 */
export function chooseOption(select: HTMLSelectElement, index: number, byKey: boolean): "done" | "ArrowDown" {
  select.focus();
  if (select.selectedIndex === index) return "done";
  select.selectedIndex = byKey ? index - 1 : index;
  if (!byKey) {
    dispatchChange(select);
    return "done";
  }
  pending = { select, index };
  select.addEventListener("input", forgetPending, { capture: true, once: true });
  return "ArrowDown";
}
