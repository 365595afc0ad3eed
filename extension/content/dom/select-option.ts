// Picks an entry of a native select, whose open list no sent click can reach.

export function announceChange(field: Element): void {
  for (const type of ["input", "change"])
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** With `byKey`, the caller presses the returned key, so that the page gets trusted events. */
export function chooseOption(select: HTMLSelectElement, index: number, byKey: boolean): "done" | "ArrowDown" {
  select.focus();
  if (select.selectedIndex === index) return "done";
  select.selectedIndex = byKey ? index - 1 : index;
  if (byKey) return "ArrowDown";
  announceChange(select);
  return "done";
}
