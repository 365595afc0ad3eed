// Builds the DevTools protocol's key events, with their virtual key code, text and Mac editing command.
import type { Protocol } from "devtools-protocol";
import { type Key, Modifier } from "../../../web/relay/protocol/control";

export const isMac = (): boolean => navigator.userAgent.includes("Macintosh");

const consecutiveCodes = (names: string, first: number) =>
  names.split(" ").map((name, i): [string, number] => [name, first + i]);

/** Windows virtual key codes, looked up by `key`, or else by `code`. */
const KEY_CODES = new Map([
  ...consecutiveCodes("Backspace Tab", 8),
  ...consecutiveCodes("Clear Enter", 12),
  ...consecutiveCodes("Shift Control Alt Pause CapsLock", 16),
  ...consecutiveCodes("Escape", 27),
  ...consecutiveCodes("Space PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown", 32),
  ...consecutiveCodes("PrintScreen Insert Delete", 44),
  ...consecutiveCodes("Meta MetaRight ContextMenu", 91),
  ...consecutiveCodes("NumpadMultiply NumpadAdd NumpadComma NumpadSubtract NumpadDecimal NumpadDivide", 106),
  ...consecutiveCodes("NumLock ScrollLock", 144),
  ...consecutiveCodes("Semicolon Equal Comma Minus Period Slash Backquote", 186),
  ...consecutiveCodes("BracketLeft Backslash BracketRight Quote", 219),
  [" ", 32],
]);

/** Editing commands by shortcut. On a Mac these belong to the menu bar, which sent keys do not reach. */
const MAC_COMMANDS: Record<string, string> = {
  "Meta+a": "selectAll",
  "Meta+c": "copy",
  "Meta+v": "paste",
  "Meta+x": "cut",
  "Meta+z": "undo",
  "Meta+Shift+z": "redo",
  "Meta+ArrowLeft": "moveToBeginningOfLine",
  "Meta+ArrowRight": "moveToEndOfLine",
  "Meta+ArrowUp": "moveToBeginningOfDocument",
  "Meta+ArrowDown": "moveToEndOfDocument",
  "Meta+Backspace": "deleteToBeginningOfLine",
  "Alt+ArrowLeft": "moveWordLeft",
  "Alt+ArrowRight": "moveWordRight",
  "Alt+Backspace": "deleteWordBackward",
};

function keyCodeOf(key: string, code: string): number {
  const [, numpad] = /^Numpad(\d)$/.exec(code) ?? [];
  const [, functionKey] = /^F(\d\d?)$/.exec(key) ?? [];
  if (numpad === key) return 96 + Number(numpad);
  if (functionKey) return 111 + Number(functionKey);
  // In a layout with other letters, shortcuts go by the key's place.
  const alphanumeric = /^[a-z\d]$/i.exec(key)?.[0] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return KEY_CODES.get(key) ?? alphanumeric?.toUpperCase().charCodeAt(0) ?? KEY_CODES.get(code) ?? 0;
}

/**
 * Builds the event for a key, and swaps Ctrl and Meta if only one of the two machines is a Mac. Returns
 * undefined for a paste, unless `mayPaste`: it would put the owner's clipboard on the viewer's screen.
 */
export function keyEvent(
  { action, key, code, apple, modifiers: sentModifiers }: Key,
  onMac: boolean,
  mayPaste = false,
): Protocol.Input.DispatchKeyEventRequest | undefined {
  const { Alt, Ctrl, Meta, Shift } = Modifier;
  const [viewerModifier, localModifier] = onMac ? [Ctrl, Meta] : [Meta, Ctrl];
  const isTranslated = apple !== undefined && apple !== onMac && sentModifiers & viewerModifier;
  const modifiers = isTranslated ? (sentModifiers & ~viewerModifier) | localModifier : sentModifiers;
  const keyCode = keyCodeOf(key, code);
  const isShortcut = (modifiers & (Ctrl | Meta)) !== 0;
  const isPaste = (isShortcut && keyCode === 86) || (modifiers & Shift && keyCode === 45) || key === "Paste";
  if (isPaste && !mayPaste) return undefined;

  const typed = key === "Enter" ? "\r" : [...key].length === 1 ? key : "";
  const text = action === "down" && !isShortcut && !(modifiers & Alt) ? typed : "";
  const held = (["Meta", "Alt", "Shift"] as const).filter((name) => modifiers & Modifier[name]);
  const command =
    onMac && action === "down" && MAC_COMMANDS[[...held, typed ? key.toLowerCase() : key].join("+")];
  return {
    type: action === "up" ? "keyUp" : text ? "keyDown" : "rawKeyDown",
    key,
    code,
    text,
    modifiers,
    windowsVirtualKeyCode: keyCode,
    isKeypad: code.startsWith("Numpad"),
    commands: typeof command === "string" ? [command] : [],
  };
}
