// Opens a copy of a `select` for the viewer, since the native list is outside the page and is not mirrored.
import { localName } from "../../mirror/dom";
import { pointIn } from "../../mirror/geometry";
import { attempt } from "../../util/attempt";
import type { Viewer } from "../viewer/viewer";
import { targetOf } from "./pointer-position";

const MAX_OPTIONS = 10_000;

/** Returns the element if it is an enabled `select` that opens a native drop-down list. */
export function asDropDown(element: Element): HTMLSelectElement | undefined {
  const select = element as HTMLSelectElement;
  const isNative = localName(element) === "select" && getComputedStyle(element).appearance !== "base-select";
  const hasList = !select.multiple && select.size <= 1;
  return isNative && hasList && !select.matches(":disabled") ? select : undefined;
}

/** Opens a copy of `select` over the mirror, and sends the choice to the source. */
export function openPicker(viewer: Viewer, select: HTMLSelectElement, onClose: () => void): void {
  const target = targetOf(viewer, select);
  if (!target || !viewer.mirror) return;
  const picker = document.createElement("select");
  picker.ariaLabel = "Choices in the shared tab";
  let group: { from: Element | null; copy: HTMLElement } = { from: select, copy: picker };
  for (const option of [...select.options].slice(0, MAX_OPTIONS)) {
    const from = option.closest("optgroup, select");
    if (from !== group.from) {
      const copy = document.createElement("optgroup");
      copy.label = from?.getAttribute("label") ?? "";
      group = { from, copy: from === select ? picker : picker.appendChild(copy) };
    }
    const item = group.copy.appendChild(new Option(option.label, "", false, option.selected));
    item.disabled = option.matches(":disabled");
    item.hidden = option.hidden;
  }
  const { left, top, width, height } = select.getBoundingClientRect();
  const [x, y] = pointIn(viewer.mirror.document, select.ownerDocument, [left, top]);
  picker.style.cssText = `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  viewer.stage.page.append(picker);
  picker.onblur = () => queueMicrotask(() => picker.remove());
  picker.onchange = () => {
    viewer.sendCommand({ type: "choose", select: target, index: picker.selectedIndex });
    picker.blur();
    onClose();
  };
  picker.focus({ preventScroll: true });
  // Where a script may not open it, the copy is there to be tapped.
  attempt(() => picker.showPicker());
}
