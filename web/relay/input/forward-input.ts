// Hands a viewer's mouse, fingers and keyboard to the shared tab.
import { matches } from "../../mirror/dom";
import type { Viewer } from "../viewer/viewer";
import { watchGestures } from "./gestures";
import { watchKeyboard } from "./keyboard";
import { dropDownAt, openPicker } from "./select-picker";

/** Returns a function that focuses the keyboard, which on a phone brings it up. */
export function forwardInput(viewer: Viewer, onLeave: () => void, signal: AbortSignal): () => void {
  const field = watchKeyboard(viewer, onLeave, signal);
  const focus = () => field.focus({ preventScroll: true });
  // A stock source has no way to choose an option.
  const listAt = (element: Element) => (viewer.mirror?.policy.byReference ? undefined : dropDownAt(element));
  watchGestures(
    viewer,
    {
      intercepts: (element) => listAt(element) !== undefined,
      onClick(element, isTouch) {
        const list = element && listAt(element);
        if (list) openPicker(viewer, list, () => isTouch || focus());
        else if (!isTouch || (element && matches(element, ":read-write"))) focus();
        else if (element) field.blur();
      },
    },
    signal,
  );
  return focus;
}
