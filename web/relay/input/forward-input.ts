// Forwards a viewer's mouse, touch and keyboard input to the shared tab.
import { isElement } from "../../mirror/dom";
import { asPickerInput, isTextField } from "../../mirror/field-kinds";
import type { ElementRef } from "../../mirror/protocol/node-ref";
import type { Viewer } from "../viewer/viewer";
import { watchGestures } from "./gestures";
import { watchKeyboard } from "./keyboard";
import { controlOf, keyboardHints } from "./keyboard-hints";
import { sendPaste } from "./paste";
import { asDropDown, openPicker } from "./select-picker";
import { openValuePicker } from "./value-picker";

export interface ForwardedInput {
  /** Takes the keyboard focus, which on a phone opens the keyboard. */
  focus(): void;
  /** Suits a phone's keyboard to the field that the page has focused. */
  followField(node: ElementRef): void;
  /** Pastes the text on the viewer's clipboard. */
  paste(): Promise<void>;
}

/** Forwards input until `signal` aborts. `onLeave` runs on Shift+Escape. */
export function forwardInput(viewer: Viewer, onLeave: () => void, signal: AbortSignal): ForwardedInput {
  const { field, setHints, finishWord } = watchKeyboard(viewer, onLeave, signal);
  const focus = () => field.focus({ preventScroll: true });
  // A stock source has no way to choose an option.
  const dropDownOf = (element: Element) =>
    viewer.mirror?.policy.byReference ? undefined : asDropDown(element);
  const pickerInputOf = (element: Element) =>
    viewer.supports("set-value") ? asPickerInput(controlOf(element)) : undefined;

  /** Opens or closes a phone's keyboard. An iPhone opens it only within the tap, so the mirror decides. */
  function onTap(element: Element): void {
    const control = controlOf(element);
    // Code editors draw their own text, and keep their field out of sight.
    const takesText = isTextField(control) || getComputedStyle(element).cursor === "text";
    // An iPhone changes its keyboard only for a new focus.
    if (!takesText || setHints(keyboardHints(control))) field.blur();
    if (takesText) focus();
  }

  function onPress({ pointerType, clientX, clientY }: PointerEvent): void {
    finishWord();
    // An input method shows its candidates at the field.
    if (pointerType === "mouse") Object.assign(field.style, { left: `${clientX}px`, top: `${clientY}px` });
  }

  // It captures, so that the word is finished before the press is sent.
  viewer.stage.page.addEventListener("pointerdown", onPress, { capture: true, signal });
  watchGestures(
    viewer,
    {
      intercepts: (element) => (dropDownOf(element) ?? pickerInputOf(element)) !== undefined,
      onClick(element, isTouch) {
        const select = element && dropDownOf(element);
        const input = element && pickerInputOf(element);
        if (select) openPicker(viewer, select, isTouch, () => isTouch || focus());
        else if (input) openValuePicker(viewer, input, focus, signal);
        else if (!isTouch) focus();
        else if (element) onTap(element);
      },
    },
    signal,
  );
  const onPageHide = () => viewer.supports("leave") && viewer.sendCommand({ type: "leave" });
  addEventListener("pagehide", onPageHide, { signal });

  return {
    focus,
    followField(ref) {
      const node = ref.picture === viewer.keyframeId ? viewer.mirror?.nodeOf(ref) : undefined;
      // With a real keyboard, a password field would only turn off input methods and copying.
      if (node && isElement(node) && matchMedia("(pointer: coarse)").matches) setHints(keyboardHints(node));
    },
    async paste() {
      const text = await navigator.clipboard.readText().catch(() => undefined);
      finishWord();
      if (text === undefined) viewer.showRefusal("no-clipboard");
      else sendPaste(viewer, text);
    },
  };
}
