// Opens the viewer's own picker for a date, time or colour input, since the page's would open on the owner's screen.
import { t } from "../../i18n/messages";
import { pointIn } from "../../mirror/geometry";
import { attempt } from "../../util/attempt";
import type { Viewer } from "../viewer/viewer";
import { targetOf } from "./pointer-position";

/**
 * Lays a copy of `input` over the mirror, and sends each value that it takes. The copy stays until it loses
 * the focus, as an iPhone changes the value while its picker is still open. `onClose` runs on Enter or Escape.
 */
export function openValuePicker(
  viewer: Viewer,
  input: HTMLInputElement,
  onClose: () => void,
  signal: AbortSignal,
): void {
  const target = targetOf(viewer, input);
  if (!target || !viewer.mirror) return;
  const { page, inputLayer } = viewer.stage;
  const { type, min, max, step, value } = input;
  const picker = Object.assign(document.createElement("input"), { type, min, max, step, value });
  picker.ariaLabel = t("remote-value");
  const { left, top, width, height } = input.getBoundingClientRect();
  const [x, y] = pointIn(viewer.mirror.document, input.ownerDocument, [left, top]);
  // An iPhone zooms in on a field with smaller text.
  picker.style.cssText = `position:absolute;box-sizing:border-box;left:${x}px;top:${y}px;min-width:${width}px;height:${height}px;font-size:16px`;
  page.append(picker);

  const closed = new AbortController();
  const options = { signal: closed.signal };
  const close = () => {
    closed.abort();
    picker.remove();
  };
  const onChange = () => {
    // A date that is half typed has no value yet.
    if (!picker.validity.badInput)
      viewer.sendCommand({ type: "set-value", input: target, value: picker.value });
  };
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === "Enter" || key === "Escape") onClose();
  };
  picker.addEventListener("change", onChange, options);
  picker.addEventListener("keydown", onKeyDown, options);
  // The window loses the focus to a system's picker, and the copy must outlast that.
  picker.addEventListener("blur", () => document.activeElement === picker || close(), options);
  inputLayer.addEventListener("pointerdown", close, options);
  signal.addEventListener("abort", close, options);
  picker.focus({ preventScroll: true });
  // Where a script may not open it, the focus does, or the copy is there to be tapped.
  attempt(() => picker.showPicker());
}
