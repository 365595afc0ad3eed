// Parses keys as callers write them, presses them, and types text, with trusted events.
import { Modifier } from "../../../../web/relay/protocol/control";
import { ignoreIfGone, ToolError } from "../../../shared/errors";
import type { TabHandle } from "../../dispatch/tab-handle";

/** Longer text, or text with line breaks, goes in at once, as a paste would. */
const MAX_TYPED_CHARS = 200;
const KEY_NAMES =
  "Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight Shift Control Alt Meta ContextMenu CapsLock".split(
    " ",
  );
const KEY_ALIASES: Record<string, string> = {
  esc: "Escape",
  return: "Enter",
  del: "Delete",
  space: " ",
  spacebar: " ",
  ctrl: "Control",
  cmd: "Meta",
  command: "Meta",
  option: "Alt",
  plus: "+",
};
const PUNCTUATION = {
  Semicolon: ";:",
  Equal: "=+",
  Comma: ",<",
  Minus: "-_",
  Period: ".>",
  Slash: "/?",
  Backquote: "`~",
  BracketLeft: "[{",
  Backslash: "\\|",
  BracketRight: "]}",
  Quote: "'\"",
  Space: " ",
};

export interface ModifierKeys {
  shift?: boolean;
  ctrl?: boolean;
  alt?: boolean;
  meta?: boolean;
}

export const modifierBits = ({ shift, ctrl, alt, meta }: ModifierKeys): number =>
  (shift ? Modifier.Shift : 0) |
  (ctrl ? Modifier.Ctrl : 0) |
  (alt ? Modifier.Alt : 0) |
  (meta ? Modifier.Meta : 0);

/** The `code` of the key that types `key` on a US keyboard. */
function keyCodeName(key: string): string {
  if (/^[a-z]$/i.test(key)) return `Key${key.toUpperCase()}`;
  if (key.length > 1) return key;
  const digit = /\d/.test(key) ? Number(key) : ")!@#$%^&*(".indexOf(key);
  if (digit >= 0) return `Digit${digit}`;
  return Object.entries(PUNCTUATION).find(([, keys]) => keys.includes(key))?.[0] ?? "";
}

/** Parses a key as people write it: `Enter`, `esc`, `down`, `a` or `Ctrl+Shift+K`. */
export function parseKey(input: string, modifierKeys: ModifierKeys): { key: string; held: ModifierKeys } {
  const keyName = (word: string) => {
    const normalized = word.toLowerCase().replace(/[\s_]/g, "");
    if ([...word].length === 1) return word;
    const name =
      KEY_ALIASES[normalized] ??
      KEY_NAMES.find((known) => [normalized, `arrow${normalized}`].includes(known.toLowerCase()));
    if (name || /^f([1-9]|1\d|2[0-4])$/.test(normalized)) return name ?? normalized.toUpperCase();
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `“${word}” is not a key. Use one character, or a name such as Enter, Tab or ArrowDown.`,
    );
  };
  const names = (input.trim() || input).split(/ *\+ *(?=.)/).map(keyName);
  const key = names.pop() ?? "";
  if (names.some((name) => !/^(Shift|Control|Alt|Meta)$/.test(name)))
    throw new ToolError("INVALID_ARGUMENTS", "Only Ctrl, Shift, Alt and Meta can be held with a key.");
  const shift = modifierKeys.shift || names.includes("Shift");
  const ctrl = modifierKeys.ctrl || names.includes("Control");
  const alt = modifierKeys.alt || names.includes("Alt");
  const meta = modifierKeys.meta || names.includes("Meta");
  const isLetter = /^[a-z]$/i.test(key);
  return {
    key: isLetter && shift ? key.toUpperCase() : isLetter && (ctrl || meta) ? key.toLowerCase() : key,
    held: { shift, ctrl, alt, meta },
  };
}

/** Presses and releases a key. Throws for a paste, unless `mayPaste`. */
export async function pressKey(
  page: TabHandle,
  key: string,
  modifierKeys: ModifierKeys = {},
  mayPaste = false,
): Promise<void> {
  // Prompts say Ctrl wherever a Mac's shortcut has Meta.
  const apple = modifierKeys.meta === true;
  const event = { key, code: keyCodeName(key), modifiers: modifierBits(modifierKeys), apple };
  for (const action of ["down", "up"] as const) {
    if (!(await page.input.key({ ...event, type: "key", action }, mayPaste)))
      throw new ToolError("PASTE_REFUSED", "The owner's clipboard cannot be pasted remotely.", {
        next: "Use insert_text.",
      });
  }
}

export const isTypedByKeys = (text: string): boolean =>
  text.length <= MAX_TYPED_CHARS && !/[\r\n\t]/.test(text);

/** Types at the caret, key by key where a page may be listening for keys. */
export async function typeText(page: TabHandle, text: string): Promise<void> {
  if (!isTypedByKeys(text)) return page.input.insertText(text.replace(/\r\n?/g, "\n"));
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    page.signal.throwIfAborted();
    if (/^[ -~]$/.test(segment)) await pressKey(page, segment, { shift: /[A-Z]/.test(segment) });
    else await page.input.insertText(segment);
  }
}

/** Presses the key that completes a choice in a native select. If the page cancels it, the choice is made without. */
export async function pressChoiceKey(page: TabHandle, frameId: number, key: string): Promise<void> {
  await pressKey(page, key);
  await page.ask(frameId, "completeChoice").catch(ignoreIfGone);
}
