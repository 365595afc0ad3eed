// Chooses an option of a native select, whose open list no injected click can reach.

/** Fires the events that follow a user's edit of a field. */
export function dispatchChange(field: Element): void {
  for (const type of ["input", "change"])
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/**
 * Selects an option. With `byKey` it selects the one before and returns the key for the caller to press, so
 * that the page gets trusted events.
 */
export function chooseOption(select: HTMLSelectElement, index: number, byKey: boolean): "done" | "ArrowDown" {
  select.focus();
  if (select.selectedIndex === index) return "done";
  select.selectedIndex = byKey ? index - 1 : index;
  if (byKey) return "ArrowDown";
  dispatchChange(select);
  return "done";
}
