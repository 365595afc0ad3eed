// Trusted mouse and keyboard input for a tool's page.
import type { Point } from "../../../../web/mirror/geometry";
import { Modifier } from "../../../../web/relay/protocol/control";
import { abortable, sleep } from "../../../../web/util/async";
import type { Info } from "../../../content/automation/describe-element";
import { hasCode, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";

import { approveClick } from "./risk";

/** Longer text, or text with line breaks, goes in at once, as a paste would. */
const MAX_KEYED_CHARS = 200;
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

export interface Held {
  shift?: boolean;
  ctrl?: boolean;
  alt?: boolean;
  meta?: boolean;
}

const bitsOf = ({ shift, ctrl, alt, meta }: Held): number =>
  (shift ? Modifier.Shift : 0) |
  (ctrl ? Modifier.Ctrl : 0) |
  (alt ? Modifier.Alt : 0) |
  (meta ? Modifier.Meta : 0);

/** Moves the pointer onto an element, once that is ready, and makes sure that it is still there. */
export async function reach(
  page: TabHandle,
  target: string | ElementHandle,
  mayBeDisabled = false,
): Promise<ElementHandle & { point: Point; info: Info }> {
  await page.requireDebugger();
  return page.retry(async (tries) => {
    const { aim, ...found } = await page.findInputPoint(target, tries, mayBeDisabled);
    await page.input.mouseMove(found.point);
    await page.ask(found.frameId, "confirmAim", aim).catch((error: unknown) => {
      throw hasCode(error, "STALE_REF") && typeof target === "string"
        ? new ToolError("ELEMENT_MOVING", "The page keeps replacing the element.")
        : error;
    });
    page.targetInfo ??= aim.info;
    return { ...found, info: aim.info };
  });
}

export interface Click extends Held {
  button?: "left" | "right";
  count?: number;
  holdMs?: number;
}

export async function clickAt(
  page: TabHandle,
  point: Point,
  { button = "left", count = 1, holdMs, ...held }: Click = {},
): Promise<void> {
  for (let clickCount = 1; clickCount <= count; clickCount++) {
    const event = { button, clickCount, modifiers: bitsOf(held) };
    await page.input.mouseDown(point, event);
    try {
      if (holdMs) await abortable(page.signal, sleep(holdMs));
    } finally {
      await page.input.mouseUp(point, event);
    }
  }
}

export async function click(
  page: TabHandle,
  target: string | ElementHandle,
  how?: Click,
): Promise<ElementHandle & { info: Info }> {
  let reached = await reach(page, target);
  // The user may have scrolled, or moved the mouse, before answering.
  if (await approveClick(page, () => reached.point)) reached = await reach(page, reached);
  await page.beforeInput(reached.frameId);
  await clickAt(page, reached.point, how);
  return reached;
}

/** Readies the page for input at a point that the caller chose. */
export async function pointAt(page: TabHandle, point: Point): Promise<void> {
  await page.requireDebugger();
  const { width, height } = (await page.ask(0, "pageFacts")).viewport;
  if (point[0] >= width || point[1] >= height)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `${point.join(", ")} is outside the viewport of ${width} by ${height}.`,
    );
  await page.beforeInput();
  await page.input.mouseMove(point);
}

export interface Drag extends Held {
  steps: number;
  holdMs?: number;
  /** The wait after a step, by how far along it is. */
  delayMs(along: number): number;
}

/** Returns whether the page made it a native drag. `to` is asked once the button is down. */
export async function drag(
  page: TabHandle,
  from: Point,
  to: (begin: () => Promise<void>) => Promise<Point>,
  { steps, holdMs = 0, delayMs, ...held }: Drag,
): Promise<boolean> {
  const { input } = page;
  const modifiers = bitsOf(held);
  const leftButton = { button: "left", clickCount: 1, modifiers } as const;
  let at = from;
  const move = (point: Point) => {
    at = point;
    return input.isNativeDrag
      ? input.dragOver(at, modifiers)
      : input.mouseMove(at, { held: "left", modifiers });
  };
  input.clearDrag();
  await input.interceptDrags(true);
  await input.mouseDown(from, leftButton);
  try {
    await abortable(page.signal, sleep(holdMs));
    const end = await to(async () => {
      for (const nudge of [4, 8]) await move([from[0] + nudge, from[1]]);
    });
    for (let step = 1; step <= steps; step++) {
      const along = step / steps;
      await move([from[0] + (end[0] - from[0]) * along, from[1] + (end[1] - from[1]) * along]);
      await abortable(page.signal, sleep(delayMs(along)));
    }
    await move(end);
    await input.endDrag("drop", at, modifiers);
    return input.isNativeDrag;
  } catch (error) {
    await input.endDrag("dragCancel", at, modifiers);
    throw error;
  } finally {
    await input.mouseUp(at, leftButton);
    await input.interceptDrags(false);
    input.clearDrag();
  }
}

function codeOf(key: string): string {
  if (/^[a-z]$/i.test(key)) return `Key${key.toUpperCase()}`;
  if (key.length > 1) return key;
  const digit = /\d/.test(key) ? Number(key) : ")!@#$%^&*(".indexOf(key);
  return digit >= 0
    ? `Digit${digit}`
    : (Object.entries(PUNCTUATION).find(([, keys]) => keys.includes(key))?.[0] ?? "");
}

/** A key as people write it: `Enter`, `esc`, `down`, `a` or `Ctrl+Shift+K`. */
export function parseKey(typed: string, held: Held): { key: string; held: Held } {
  const nameOf = (word: string) => {
    const plain = word.toLowerCase().replace(/[\s_]/g, "");
    if ([...word].length === 1) return word;
    const name =
      KEY_ALIASES[plain] ?? KEY_NAMES.find((one) => [plain, `arrow${plain}`].includes(one.toLowerCase()));
    if (name || /^f([1-9]|1\d|2[0-4])$/.test(plain)) return name ?? plain.toUpperCase();
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `“${word}” is not a key. Use one character, or a name such as Enter, Tab or ArrowDown.`,
    );
  };
  const names = (typed.trim() || typed).split(/ *\+ *(?=.)/).map(nameOf);
  const key = names.pop() ?? "";
  if (names.some((name) => !/^(Shift|Control|Alt|Meta)$/.test(name)))
    throw new ToolError("INVALID_ARGUMENTS", "Only Ctrl, Shift, Alt and Meta can be held with a key.");
  const [shift, ctrl, alt, meta] = [held.shift, held.ctrl, held.alt, held.meta].map(
    (is, index) => is || names.includes(["Shift", "Control", "Alt", "Meta"][index] as string),
  );
  const isLetter = /^[a-z]$/i.test(key);
  return {
    key: isLetter && shift ? key.toUpperCase() : isLetter && (ctrl || meta) ? key.toLowerCase() : key,
    held: { shift, ctrl, alt, meta },
  };
}

export async function press(page: TabHandle, key: string, held: Held = {}, mayPaste = false): Promise<void> {
  // Prompts say Ctrl wherever a Mac's shortcut has Meta.
  const draft = {
    type: "key",
    key,
    code: codeOf(key),
    modifiers: bitsOf(held),
    apple: held.meta === true,
  } as const;
  for (const action of ["down", "up"] as const) {
    if (!(await page.input.key({ ...draft, action }, mayPaste)))
      throw new ToolError("PASTE_REFUSED", "The owner's clipboard cannot be pasted remotely.", {
        next: "Use insert_text.",
      });
  }
}

/** Types at the caret, key by key where a page may be listening for keys. */
export async function type(page: TabHandle, text: string): Promise<void> {
  if (text.length > MAX_KEYED_CHARS || /[\r\n\t]/.test(text))
    return page.input.insertText(text.replace(/\r\n?/g, "\n"));
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    page.signal.throwIfAborted();
    if (/^[ -~]$/.test(segment)) await press(page, segment, { shift: /[A-Z]/.test(segment) });
    else await page.input.insertText(segment);
  }
}
