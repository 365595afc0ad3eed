// Forwards a viewer's mouse, touch and keyboard input to the shared tab.
import { matches } from "../../mirror/dom";
import type { Viewer } from "../viewer/viewer";
import { watchGestures } from "./gestures";
import { watchKeyboard } from "./keyboard";
import { asDropDown, openPicker } from "./select-picker";

/**
 * Forwards input until `signal` aborts. `onLeave` runs on Shift+Escape. Returns a function that takes the
 * keyboard focus, which on a phone opens the keyboard.
 */
export function forwardInput(viewer: Viewer, onLeave: () => void, signal: AbortSignal): () => void {
  const field = watchKeyboard(viewer, onLeave, signal);
  const focus = () => field.focus({ preventScroll: true });
  // A stock source has no way to choose an option.
  const dropDownOf = (element: Element) =>
    viewer.mirror?.policy.byReference ? undefined : asDropDown(element);
  watchGestures(
    viewer,
    {
      intercepts: (element) => dropDownOf(element) !== undefined,
      onClick(element, isTouch) {
        const select = element && dropDownOf(element);
        if (select) openPicker(viewer, select, isTouch, () => isTouch || focus());
        else if (!isTouch || (element && matches(element, ":read-write"))) focus();
        else if (element) field.blur();
      },
    },
    signal,
  );
  return focus;
}
