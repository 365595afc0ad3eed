// Opens a copy of a `select` for the viewer, since the native list is outside the page and is not mirrored.
import { t } from "../../i18n/messages";
import { localName } from "../../mirror/dom";
import { pointIn } from "../../mirror/geometry";
import { attempt } from "../../util/attempt";
import type { Viewer } from "../viewer/viewer";
import { targetOf } from "./pointer-position";

const MAX_OPTIONS = 10_000;
const MAX_LIST_ROWS = 12;

/** Returns the element if it is an enabled `select` that opens a native drop-down list. */
export function asDropDown(element: Element): HTMLSelectElement | undefined {
  const select = element as HTMLSelectElement;
  const isNative = localName(element) === "select" && getComputedStyle(element).appearance !== "base-select";
  const hasList = !select.multiple && select.size <= 1;
  return isNative && hasList && !select.matches(":disabled") ? select : undefined;
}

/** Opens a copy of `select` over the mirror, and sends the choice to the source. */
export function openPicker(
  viewer: Viewer,
  select: HTMLSelectElement,
  isTouch: boolean,
  onClose: () => void,
): void {
  const target = targetOf(viewer, select);
  if (!target || !viewer.mirror) return;
  const picker = document.createElement("select");
  picker.ariaLabel = t("remote-choices");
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
  // An iPhone zooms in on a field with smaller text.
  picker.style.cssText = `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px;font-size:16px`;
  viewer.stage.page.append(picker);
  const firstIndex = picker.selectedIndex;
  const close = () => {
    picker.blur();
    onClose();
  };
  const choose = () => {
    if (picker.selectedIndex !== firstIndex)
      viewer.sendCommand({ type: "choose", select: target, index: picker.selectedIndex });
    close();
  };
  picker.onblur = () => queueMicrotask(() => picker.remove());
  // Safari has no `showPicker` for a select. On a touch screen the focus opens its list.
  if (isTouch || "showPicker" in HTMLSelectElement.prototype) picker.onchange = choose;
  else showAsListBox(picker, viewer.stage.page, choose, close);
  picker.focus({ preventScroll: true });
  // Where a script may not open it, the copy is there to be tapped.
  attempt(() => picker.showPicker());
}

/** Shows a select's options as an open list inside `page`. A click or Enter chooses, and Escape closes it. */
function showAsListBox(
  picker: HTMLSelectElement,
  page: HTMLElement,
  choose: () => void,
  close: () => void,
): void {
  picker.size = Math.max(2, Math.min(MAX_LIST_ROWS, picker.querySelectorAll("option, optgroup").length));
  const { style } = picker;
  Object.assign(style, { minWidth: style.width, maxWidth: "100%", width: "auto", height: "auto" });
  style.left = `${Math.max(0, Math.min(picker.offsetLeft, page.offsetWidth - picker.offsetWidth))}px`;
  style.top = `${Math.max(0, Math.min(picker.offsetTop, page.offsetHeight - picker.offsetHeight))}px`;
  picker.onclick = ({ target }) => {
    if (target instanceof HTMLOptionElement && !target.disabled) choose();
  };
  picker.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    (event.key === "Enter" ? choose : close)();
  };
}
