// Turns keys, pasted text, input methods and phone keyboards into commands, through one invisible text field.
import { splitText } from "../../util/text";
import { MAX_TEXT_CHARS } from "../protocol/control";
import type { Viewer } from "../viewer/viewer";
import { modifiersOf } from "./pointer-position";

/** The field's resting value. A phone reports Backspace only when there is something to delete. */
const FILLER = "  ";
const MAX_PASTE_CHARS = 1_000_000;
const UNNAMED_KEY = /^(Dead|Process|Unidentified|)$/;
const EDITING_KEYS: Record<string, string> = {
  deleteContentBackward: "Backspace",
  deleteContentForward: "Delete",
  insertLineBreak: "Enter",
  insertParagraph: "Enter",
};
const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** Recognises the browser's own shortcuts for back, forward and reload, which a page never receives. */
function historyShortcut(event: KeyboardEvent): "back" | "forward" | "reload" | undefined {
  const { key, altKey, ctrlKey, metaKey } = event;
  if (key === "F5" || ((ctrlKey || metaKey) && key === "r")) return "reload";
  if (apple ? metaKey && key === "[" : altKey && key === "ArrowLeft") return "back";
  return (apple ? metaKey && key === "]" : altKey && key === "ArrowRight") ? "forward" : undefined;
}

/** Adds the invisible field, and returns it. Shift+Escape is not sent: it calls `onLeave`. */
export function watchKeyboard(viewer: Viewer, onLeave: () => void, signal: AbortSignal): HTMLTextAreaElement {
  const field = viewer.stage.page.appendChild(document.createElement("textarea"));
  field.style.cssText =
    "position:absolute;left:0;top:0;width:1px;height:1px;opacity:0;font-size:16px;pointer-events:none";
  Object.assign(field, { value: FILLER, autocapitalize: "off", autocomplete: "off", spellcheck: false });
  field.ariaLabel = "Keyboard for the shared tab. Shift+Escape leaves it.";
  const pressed = new Map<string, string>();

  function sendText(text: string): void {
    for (const piece of splitText(text.slice(0, MAX_PASTE_CHARS), MAX_TEXT_CHARS))
      viewer.sendCommand({ type: "text", text: piece });
  }
  function sendKeyUp(code: string, modifiers = 0): void {
    const key = pressed.get(code);
    if (key && pressed.delete(code))
      viewer.sendCommand({ type: "key", action: "up", key, code, modifiers, apple });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, code, shiftKey } = event;
    const isShortcut = apple ? event.metaKey : event.ctrlKey && !event.altKey;
    const isPaste =
      (isShortcut && (code === "KeyV" || key.toLowerCase() === "v")) || (shiftKey && key === "Insert");
    // Safari names the key that ends a composition, and marks it only by this code.
    if (event.isComposing || event.keyCode === 229 || UNNAMED_KEY.test(key) || isPaste) return;
    const direction = historyShortcut(event);
    // With AltGr, or Option on a Mac, the modifiers only choose the character.
    const isAltGraph = event.getModifierState("AltGraph") || (apple && event.altKey && !isShortcut);
    if (isShortcut && /^[cx]$/.test(key)) {
      // Left to its default, the key copies this to the viewer's own clipboard.
      field.value = viewer.mirror?.selectedText ?? "";
      field.select();
    } else event.preventDefault();
    if (shiftKey && key === "Escape") onLeave();
    else if (direction) viewer.sendCommand({ type: "history", direction });
    else if (isAltGraph && [...key].length === 1) sendText(key);
    else {
      pressed.set(code, key);
      viewer.sendCommand({ type: "key", action: "down", key, code, modifiers: modifiersOf(event), apple });
    }
  }

  function onBeforeInput(event: InputEvent): void {
    if (event.isComposing || event.inputType === "insertCompositionText") return;
    event.preventDefault();
    const key = EDITING_KEYS[event.inputType];
    if (key)
      for (const action of ["down", "up"] as const)
        viewer.sendCommand({ type: "key", action, key, code: key });
    else if (event.inputType === "insertText") sendText(event.data ?? "");
  }

  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ) => field.addEventListener(type, listener, { signal });
  on("keydown", onKeyDown);
  on("keyup", (event) => {
    sendKeyUp(event.code, modifiersOf(event));
    if (!event.isComposing && field.selectionStart !== field.selectionEnd) field.value = FILLER;
  });
  on("beforeinput", onBeforeInput);
  on("paste", (event) => {
    event.preventDefault();
    sendText(event.clipboardData?.getData("text/plain") ?? "");
  });
  on("compositionupdate", ({ data }) =>
    viewer.sendCommand({ type: "compose", text: data.slice(0, MAX_TEXT_CHARS) }),
  );
  on("compositionend", ({ data }) => {
    if (data) sendText(data);
    else viewer.sendCommand({ type: "compose", text: "" });
    field.value = FILLER;
  });
  on("blur", () => {
    for (const code of pressed.keys()) sendKeyUp(code);
  });
  signal.addEventListener("abort", () => field.remove());
  return field;
}
