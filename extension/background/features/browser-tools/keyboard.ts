// Tools that type, press keys and fill in forms.
import * as z from "zod/mini";
import { sleep } from "../../../../web/util/async";
import { isRemote } from "../../../shared/caller";
import { ELEMENT_CODES, hasCode, ToolError } from "../../../shared/errors";
import { REDACTED } from "../../../shared/redact";
import type { TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, MAX_TEXT_CHARS, number, selector, text } from "../../dispatch/tool";
import { fillField, inspectField, selectOption, setChecked, setText } from "./fill";
import { parseKey, pressKey } from "./key-input";
import { click } from "./mouse-input";
import { approveKey } from "./risk";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const FIELD_ACTION = { ...ACTION, replay: { ignoresLabel: true } };
const MAX_FORM_FIELDS = 100;
/** How long Enter gets to do something, before the form's button is clicked in its place. */
const ENTER_WAIT_MS = 300;

async function focus(page: TabHandle, target: string): Promise<{ frameId: number; isFocused: boolean }> {
  const { frameId, handle } = await page.waitForElement(target);
  page.targetInfo ??= await page.ask(frameId, "describeElement", handle);
  return { frameId, isFocused: await page.mutate(frameId, "focus", handle) };
}

/** Finds the frame that has the focus, and throws if the caller may not use it. */
async function focusedFrame(page: TabHandle): Promise<number> {
  const frames = await page.frames();
  let frameId = 0;
  for (;;) {
    const { inner, isSecret, isBlocked } = await page.ask(frameId, "describeFocus");
    page.receivedSecret ||= isSecret;
    if (isBlocked || (inner !== undefined && !frames.some((frame) => frame.frameId === inner)))
      throw new ToolError(
        "SITE_NOT_ALLOWED",
        "The focus is in a part of the page that this agent may not use.",
      );
    if (inner === undefined) return frameId;
    frameId = inner;
  }
}

/** Makes the checks that come before keyboard input, and returns the frame that has the focus. */
async function prepareForKeys(page: TabHandle, key?: string): Promise<number> {
  await page.requireDebugger();
  const frameId = await focusedFrame(page);
  // A focus that was only moved has done nothing yet.
  page.hasInput = false;
  if (key === "Enter" || key === " ") await approveKey(page, key, () => focusedFrame(page));
  await page.beforeInput(frameId);
  return frameId;
}

export const keyboardTools = [
  defineTool({
    ...FIELD_ACTION,
    name: "type_text",
    typedArgument: "text",
    description: "Replace the text of a field or editor, with real keys. Date fields take 2026-01-31.",
    slim: true,
    input: { selector, text: text(MAX_TEXT_CHARS) },
    async run({ selector, text }, { page }) {
      const written = await setText(page, await inspectField(page, selector), text);
      return { typed: page.receivedSecret ? REDACTED : text.slice(0, 200), ...written };
    },
  }),
  defineTool({
    ...FIELD_ACTION,
    name: "fill_form",
    typedArgument: "fields",
    description:
      "Fill several fields in order: text, lists by label or value, and checkboxes or radios by true or false. Does not submit.",
    slim: true,
    timeoutMs: 120_000,
    input: {
      fields: z
        .array(z.object({ selector, value: text(MAX_TEXT_CHARS) }))
        .check(z.minLength(1), z.maxLength(MAX_FORM_FIELDS)),
    },
    async run({ fields }, { page }) {
      const filled: object[] = [];
      for (const { selector, value } of fields) {
        const newValue = await fillField(page, selector, value).catch((error: unknown) => {
          if (!filled.length || !hasCode(error, ...ELEMENT_CODES, "INVALID_ARGUMENTS", "DIALOG_OPEN"))
            throw error;
          const details = { ...error.details, filled, cause: error.code, next: "Fill the remaining fields." };
          const message = `Filled ${filled.length} of ${fields.length} fields, then “${selector}” failed: ${error.message}`;
          throw new ToolError("FORM_INCOMPLETE", message, details);
        });
        filled.push({ selector, value: newValue });
      }
      return { filled };
    },
  }),
  defineTool({
    ...FIELD_ACTION,
    name: "clear_input",
    description: "Empty a field or editor.",
    input: { selector },
    run: async ({ selector }, { page }) => ({
      cleared: !(await setText(page, await inspectField(page, selector), "")).value,
    }),
  }),
  defineTool({
    ...FIELD_ACTION,
    name: "select_option",
    typedArgument: "value",
    description: "Pick an entry of a native list by its value or label.",
    slim: true,
    input: { selector, value: text() },
    run: async ({ selector, value }, { page }) => ({
      selected: (await selectOption(page, await inspectField(page, selector), value)) ?? value,
    }),
  }),
  defineTool({
    ...ACTION,
    name: "check_box",
    description: "Toggle a checkbox, switch or radio button, or set it to `checked`.",
    input: { selector, checked: flag },
    run: async ({ selector, checked }, { page }) => ({
      checked: await setChecked(page, await inspectField(page, selector), checked),
    }),
  }),
  defineTool({
    ...FIELD_ACTION,
    name: "focus",
    description: "Give an element the keyboard focus.",
    input: { selector },
    run: async ({ selector }, { page }) => ({ focused: (await focus(page, selector)).isFocused }),
  }),
  defineTool({
    ...ACTION,
    name: "press_enter",
    description:
      "Press Enter in a field, or where the focus is. If the form ignores it, clicks its submit button.",
    input: { selector: z.optional(selector) },
    async run({ selector }, { page }) {
      if (selector && !(await focus(page, selector)).isFocused)
        throw new ToolError("ELEMENT_NOT_EDITABLE", "The element cannot take the focus.");
      const frameId = await prepareForKeys(page, "Enter");
      const pressedAt = Date.now();
      const handle = await page.ask(frameId, "findSubmitButton");
      await pressKey(page, "Enter");
      if (!handle) return { usedSubmitFallback: false };
      const isIgnored = async () => {
        const hasSent = [...page.session.requests.values()].some(({ at }) => at >= pressedAt);
        return !hasSent && !(await page.ask(frameId, "hasChanged").catch(() => true));
      };
      const usedSubmitFallback = (await isIgnored()) && (await sleep(ENTER_WAIT_MS).then(isIgnored));
      if (usedSubmitFallback) await click(page, { frameId, handle });
      return { usedSubmitFallback };
    },
  }),
  defineTool({
    ...ACTION,
    name: "press_key",
    typedArgument: "key",
    typesKeyName: true,
    description: "Press a key where the focus is.",
    slim: true,
    input: {
      key: described(text(100).check(z.minLength(1)), "Such as Enter, Escape, ArrowDown, a or Ctrl+A"),
      ctrl: flag,
      shift: flag,
      alt: flag,
    },
    async run({ key: input, ...flags }, { page, caller }) {
      const { key, held } = parseKey(input, flags);
      await prepareForKeys(page, key);
      await pressKey(page, key, held, !isRemote(caller));
      return { key: page.receivedSecret && key.length === 1 ? REDACTED : key, method: "debugger" };
    },
  }),
  defineTool({
    ...ACTION,
    name: "insert_text",
    typedArgument: "text",
    description: "Insert text at the caret, replacing the selection. For editors that draw their own text.",
    input: { text: text(MAX_TEXT_CHARS) },
    async run({ text }, { page }) {
      await prepareForKeys(page);
      await page.input.insertText(text);
      return { inserted: true };
    },
  }),
  defineTool({
    ...ACTION,
    name: "select_text_range",
    description: "Select an element's characters from startOffset up to, not including, endOffset.",
    input: { selector, startOffset: number(0, 1e9), endOffset: number(0, 1e9) },
    async run({ selector, startOffset, endOffset }, { page }) {
      const { frameId, handle } = await page.waitForElement(selector);
      return page.mutate(frameId, "selectRange", handle, startOffset, endOffset);
    },
  }),
];
