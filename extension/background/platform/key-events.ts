// A key as the DevTools protocol wants it: with its virtual key code, its text, and a Mac's editing command.
import { type Key, Modifier } from "../../../web/relay/protocol/control";

const run = (names: string, first: number) =>
  names.split(" ").map((name, i): [string, number] => [name, first + i]);

/** By `key`, or else by `code`. */
const KEY_CODES = new Map([
  ...run("Backspace Tab", 8),
  ...run("Clear Enter", 12),
  ...run("Shift Control Alt Pause CapsLock", 16),
  ...run("Escape", 27),
  ...run("Space PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown", 32),
  ...run("PrintScreen Insert Delete", 44),
  ...run("Meta MetaRight ContextMenu", 91),
  ...run("NumpadMultiply NumpadAdd NumpadComma NumpadSubtract NumpadDecimal NumpadDivide", 106),
  ...run("NumLock ScrollLock", 144),
  ...run("Semicolon Equal Comma Minus Period Slash Backquote", 186),
  ...run("BracketLeft Backslash BracketRight Quote", 219),
  [" ", 32],
]);

/** On a Mac these belong to the menu bar, which sent keys do not reach. */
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
  const plain = /^[a-z\d]$/i.exec(key)?.[0] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return KEY_CODES.get(key) ?? plain?.toUpperCase().charCodeAt(0) ?? KEY_CODES.get(code) ?? 0;
}

/** Undefined for a paste, which would put the owner's clipboard on the viewer's screen. */
export function keyEvent(
  { action, key, code, apple, modifiers: sent }: Key,
  isMac: boolean,
  mayPaste = false,
): Record<string, unknown> | undefined {
  const { Alt, Ctrl, Meta, Shift } = Modifier;
  const [theirs, ours] = isMac ? [Ctrl, Meta] : [Meta, Ctrl];
  const isTranslated = apple !== undefined && apple !== isMac && sent & theirs;
  const modifiers = isTranslated ? (sent & ~theirs) | ours : sent;
  const keyCode = keyCodeOf(key, code);
  const isShortcut = (modifiers & (Ctrl | Meta)) !== 0;
  const isPaste = (isShortcut && keyCode === 86) || (modifiers & Shift && keyCode === 45) || key === "Paste";
  if (isPaste && !mayPaste) return undefined;

  const typed = key === "Enter" ? "\r" : [...key].length === 1 ? key : "";
  const text = action === "down" && !isShortcut && !(modifiers & Alt) ? typed : "";
  const held = (["Meta", "Alt", "Shift"] as const).filter((name) => modifiers & Modifier[name]);
  const command =
    isMac && action === "down" && MAC_COMMANDS[[...held, typed ? key.toLowerCase() : key].join("+")];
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
