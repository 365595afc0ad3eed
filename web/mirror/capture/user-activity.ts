// Tracks what the user is doing: the pointer, the text selection and any open dialog.
import { attempt } from "../../util/attempt";
import { documentIn, isDocument, localName } from "../dom";
import { focusedIn } from "../geometry";
import { Op, type OpArguments, type PageDialog, sanitizeDialog } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { boundaryOf } from "./highlights";
import { DIALOG_EVENT } from "./hook-events";
import { pointInElement } from "./pointer-target";
import { isWithheld } from "./secret-echoes";

/** Returns a field's selection. An email or number field tells only its text, which must then occur once. */
function selectionInField({
  selectionStart,
  selectionEnd,
  value,
  ownerDocument,
}: HTMLInputElement): [number, number] {
  if (selectionStart !== null) return [selectionStart, selectionEnd ?? selectionStart];
  const text = String(ownerDocument.getSelection());
  const start = value.indexOf(text);
  return text && start >= 0 && start === value.lastIndexOf(text) ? [start, start + text.length] : [0, 0];
}

export function trackUserActivity(context: Context, flushNow: () => void): Feature {
  const { shadowRootOf = (host: Element) => host.shadowRoot } = context.host;
  let pointer: OpArguments["Pointer"] | undefined;
  let pointerTarget: Element | undefined;
  let selectionDocument: Document | undefined;
  let sentSelection = "0,0,0,0";

  function selectionIn(document: Document): OpArguments["Selection"] {
    const focused = focusedIn(document, shadowRootOf);
    if (focused && /^(input|textarea)$/.test(localName(focused))) {
      const [start, end] = selectionInField(focused as HTMLInputElement);
      // A caret's position would tell a secret's length.
      const id = start === end || isWithheld(focused) ? 0 : context.idOf(focused);
      return id ? [id, start, id, end] : [0, 0, 0, 0];
    }
    const selection = document.getSelection();
    if (!selection || selection.isCollapsed) return [0, 0, 0, 0];
    return [
      ...boundaryOf(context, selection.anchorNode, selection.anchorOffset),
      ...boundaryOf(context, selection.focusNode, selection.focusOffset),
    ];
  }

  function onDialog(event: Event): void {
    const dialog = attempt(() => JSON.parse((event as CustomEvent<string>).detail) as PageDialog | null);
    context.emit([Op.Dialog, dialog ? sanitizeDialog(dialog) : null]);
    flushNow();
  }

  return {
    root(root, signal) {
      if (!isDocument(root)) return;
      const options = { capture: true, passive: true, signal };
      const onPointer = (event: PointerEvent) => {
        const { clientX, clientY, buttons, isTrusted } = event;
        if (!isTrusted) return;
        pointerTarget = event.composedPath()[0] as Element;
        pointer = [context.idOf(root), Math.round(clientX), Math.round(clientY), buttons !== 0];
        context.requestFlush();
      };
      const onSelection = () => {
        selectionDocument = root;
        context.requestFlush();
      };
      for (const type of ["pointermove", "pointerdown", "pointerup"] as const) {
        root.addEventListener(type, onPointer, options);
      }
      // A field's selection is drawn only while it has the focus.
      for (const type of ["focusin", "focusout"]) root.addEventListener(type, onSelection, options);
      root.addEventListener(DIALOG_EVENT, onDialog, options);
    },
    // In a shadow root, a field's selection events do not reach the document.
    events: {
      selectionchange(target) {
        selectionDocument = target.ownerDocument ?? target;
        context.requestFlush();
      },
    },
    ready() {
      const { document } = context.window;
      const focused = focusedIn(document, shadowRootOf);
      selectionDocument = (focused && (documentIn(focused) ?? focused.ownerDocument)) ?? document;
      this.flush?.();
    },
    flush() {
      const over = pointer && pointInElement(context, pointerTarget, [pointer[1], pointer[2]]);
      if (pointer && over) pointer[4] = over;
      if (pointer) context.emit([Op.Pointer, ...pointer]);
      const selection = selectionDocument && selectionIn(selectionDocument);
      if (selection && selection.join() !== sentSelection) {
        sentSelection = selection.join();
        context.emit([Op.Selection, ...selection]);
      }
      pointer = pointerTarget = selectionDocument = undefined;
    },
  };
}
