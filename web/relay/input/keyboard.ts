// Turns keys, pasted text, input methods and phone keyboards into commands, through one invisible text field.
import { t } from "../../i18n/messages";
import type { ControlInit } from "../protocol/control";
import type { Viewer } from "../viewer/viewer";
import { type KeyboardHints, keyboardHints } from "./keyboard-hints";
import { sendPaste } from "./paste";
import { modifiersOf } from "./pointer-position";
import { insertText, isKeyText, keyPress, TypedText, typeText } from "./typed-text";

/** What the field starts with. A phone reports Backspace only when there is something to delete. */
const FILLER = "  ";
/** The field keeps what was typed, for a keyboard to correct, until it is this long. */
const MAX_KEPT_CHARS = 1000;
const UNNAMED_KEY = /^(Dead|Process|Unidentified|)$/;
const EDITING_KEYS: Record<string, string> = {
  deleteContentForward: t("delete"),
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

export interface Keyboard {
  field: HTMLInputElement;
  /** Chooses which keyboard a phone shows. Returns whether that changed. */
  setHints(hints: KeyboardHints): boolean;
  /** Ends the word that is being composed, where it is. Call it before the page's caret moves. */
  finishWord(): void;
}

/** Adds the invisible field. Shift+Escape is not sent: it calls `onLeave`. */
export function watchKeyboard(viewer: Viewer, onLeave: () => void, signal: AbortSignal): Keyboard {
  const field = viewer.container.appendChild(document.createElement("input"));
  // A browser scrolls to the caret with each letter, and a fixed field needs no scrolling.
  field.style.cssText =
    "position:fixed;left:0;top:0;width:1px;height:1px;padding:0;border:0;opacity:0;font-size:16px;pointer-events:none";
  Object.assign(field, { value: FILLER, autocapitalize: "off", spellcheck: false });
  field.setAttribute("autocorrect", "off");
  field.ariaLabel = t("remote-keyboard");
  const pressed = new Map<string, string>();
  const typed = new TypedText();
  /** The text that the viewer's input method is composing, if it is. */
  let composition: string | undefined;

  function send(commands: ControlInit[]): void {
    for (const command of commands) viewer.sendCommand(command);
  }
  function reset(): void {
    composition = undefined;
    send(typed.finish());
    if (field.value !== FILLER) field.value = FILLER;
    field.setSelectionRange(FILLER.length, FILLER.length);
  }
  function finishWord(): void {
    // Only a loss of focus makes every input method let go of its word.
    if (composition !== undefined && document.activeElement === field) {
      field.blur();
      field.focus({ preventScroll: true });
    }
    reset();
  }
  function setHints(hints: KeyboardHints): boolean {
    const changes = Object.entries(hints).filter(([name, value]) => field.getAttribute(name) !== value);
    for (const [name, value] of changes) field.setAttribute(name, value);
    if (changes.length > 0) reset();
    return changes.length > 0;
  }

  /** Sends whatever has changed in the field. */
  function sendChanges(): void {
    // Autofill replaces the filler, and Backspace shortens it.
    const text = field.value.replace(/^ {1,2}/, "");
    // A phone composes even plain words and codes, which the page should get as keys.
    const isKeys = isKeyText(composition ?? "") && matchMedia("(pointer: coarse)").matches;
    const composing = composition && !isKeys && text.endsWith(composition) ? composition : "";
    send(typed.update(text.slice(0, text.length - composing.length), composing));
    if (composition === undefined && (!field.value.startsWith(FILLER) || text.length > MAX_KEPT_CHARS))
      reset();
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
    if (key !== "Shift") reset();
    // Left to its default, the key fires a `copy` or `cut` event, but in Safari only with a selection.
    if (isShortcut && /^[cx]$/.test(key)) field.select();
    else event.preventDefault();
    if (shiftKey && key === "Escape") onLeave();
    else if (direction) viewer.sendCommand({ type: "history", direction });
    else if (isAltGraph && [...key].length === 1) send(insertText(key));
    else {
      pressed.set(code, key);
      viewer.sendCommand({ type: "key", action: "down", key, code, modifiers: modifiersOf(event), apple });
    }
  }

  function onBeforeInput(event: InputEvent): void {
    const { inputType, data } = event;
    if (event.isComposing || inputType === "insertCompositionText") return;
    const key = EDITING_KEYS[inputType];
    if (inputType === "deleteContentBackward") send(typed.backspace());
    else if (key || inputType.startsWith("history")) {
      event.preventDefault();
      reset();
      if (key) send(keyPress(key));
    } else if (inputType === "insertText" && data && (field.type === "password" || data.includes("\n"))) {
      // The field would drop a line break, and the browser would offer to save a password that it held.
      event.preventDefault();
      reset();
      send(typeText(data));
    }
  }

  function onCopy(event: ClipboardEvent): void {
    event.preventDefault();
    const text = viewer.mirror?.selectedText;
    if (text) event.clipboardData?.setData("text/plain", text);
    reset();
  }

  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ) => field.addEventListener(type, listener, { signal });
  on("keydown", onKeyDown);
  on("keyup", (event) => sendKeyUp(event.code, modifiersOf(event)));
  on("beforeinput", onBeforeInput);
  on("input", sendChanges);
  on("copy", onCopy);
  on("cut", onCopy);
  on("paste", (event) => {
    event.preventDefault();
    reset();
    sendPaste(viewer, event.clipboardData?.getData("text/plain") ?? "");
  });
  on("compositionupdate", ({ data }) => {
    composition = data;
  });
  on("compositionend", () => {
    composition = undefined;
    sendChanges();
  });
  on("blur", () => {
    reset();
    for (const code of pressed.keys()) sendKeyUp(code);
  });
  signal.addEventListener("abort", () => field.remove());
  setHints(keyboardHints());
  return { field, setHints, finishWord };
}
