// Tools that type, press keys and fill in forms.
import * as z from "zod/mini";
import { sleep } from "../../../../web/util/async";
import { isRemote } from "../../../shared/caller";
import { ToolError } from "../../../shared/errors";
import { REDACTED } from "../../../shared/redact";
import { MAX_REPORTED_CHARS } from "../../../shared/text-comparison";
import type { TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, MAX_TEXT_CHARS, number, selector, text } from "../../dispatch/tool";
import { inspectField, needsConfirming, setChecked, setText, waitForFilter } from "./fill";
import { fillForm } from "./fill-form";
import { type ModifierKeys, parseKey, pressKey } from "./key-input";
import { click } from "./mouse-input";
import { approveKey } from "./risk";
import { MAX_VALUES, selectOptions } from "./select";
import { insertText } from "./text-input";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const FIELD_ACTION = { ...ACTION, replay: { ignoresLabel: true } };
const MAX_FORM_FIELDS = 100;
const PICKER_NOTE = "A picker may drop typed text that is not confirmed. Press Enter, or use fill_form.";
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
async function prepareForKeys(page: TabHandle, key?: string, held: ModifierKeys = {}): Promise<number> {
  await page.requireDebugger();
  const frameId = await focusedFrame(page);
  // A focus that was only moved has done nothing yet.
  page.hasInput = false;
  if (key) await approveKey(page, key, held, () => focusedFrame(page));
  await page.beforeInput(frameId);
  return frameId;
}

export const keyboardTools = [
  defineTool({
    ...FIELD_ACTION,
    name: "type_text",
    typedArgument: "text",
    description: "Replace the text of a field or editor. Date fields take 2026-01-31.",
    slim: true,
    input: { selector, text: text(MAX_TEXT_CHARS) },
    async run({ selector, text }, { page }) {
      const field = await inspectField(page, selector);
      const written = await setText(page, field, text);
      await waitForFilter(page, field);
      const note = written.note ?? (needsConfirming(field, text) ? PICKER_NOTE : undefined);
      return { typed: page.receivedSecret ? REDACTED : text.slice(0, MAX_REPORTED_CHARS), ...written, note };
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
    run: async ({ fields }, { page }) => ({ filled: await fillForm(page, fields) }),
  }),
  defineTool({
    ...FIELD_ACTION,
    name: "clear_input",
    description: "Empty a field or editor.",
    input: { selector },
    async run({ selector }, { page }) {
      const field = await inspectField(page, selector);
      const { value, note } = await setText(page, field, "");
      await waitForFilter(page, field);
      return { cleared: !value, note };
    },
  }),
  defineTool({
    ...FIELD_ACTION,
    name: "select_option",
    typedArgument: "value",
    description: "Pick from any list or combobox by label or value. `values` replaces a multiple choice.",
    slim: true,
    timeoutMs: 55_000,
    input: {
      selector,
      value: z.optional(text()),
      values: z.optional(z.array(text()).check(z.maxLength(MAX_VALUES))),
    },
    async run({ selector, value, values }, { page }) {
      if ((value === undefined) === (values === undefined))
        throw new ToolError("INVALID_ARGUMENTS", "Give either value or values.");
      const wanted = values ?? [value ?? ""];
      const list = await page.waitForElement(selector);
      const { selected, note } = await selectOptions(page, list, wanted, values !== undefined);
      return { selected: selected ?? wanted.join(", "), note };
    },
  }),
  defineTool({
    ...ACTION,
    name: "check_box",
    description: "Toggle a checkbox, switch or radio button, or set it to `checked`.",
    input: { selector, checked: flag },
    async run({ selector, checked }, { page }) {
      const { frameId, handle } = await page.waitForElement(selector);
      const toggle = { frameId, handle: await page.ask(frameId, "locateToggle", handle) };
      const field = await inspectField(page, toggle);
      const state = await setChecked(page, field, checked);
      const isUnstated = state === undefined && !field.isCheckable;
      const note = `The element does not say whether it is checked, and was ${page.hasInput ? "" : "not "}clicked. Check the page.`;
      return { checked: state, note: isUnstated ? note : undefined };
    },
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
    asksIfRisky: true,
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
    asksIfRisky: true,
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
      await prepareForKeys(page, key, held);
      await pressKey(page, key, held, !isRemote(caller));
      return { key: page.receivedSecret && key.length === 1 ? REDACTED : key, method: "debugger" };
    },
  }),
  defineTool({
    ...ACTION,
    name: "insert_text",
    typedArgument: "text",
    description: "Insert text at the caret, replacing the selection.",
    input: { text: text(MAX_TEXT_CHARS) },
    async run({ text }, { page }) {
      const { note, value } = await insertText(page, await prepareForKeys(page), text);
      return { inserted: true, ...(note && { note, value }) };
    },
  }),
  defineTool({
    ...ACTION,
    name: "select_text_range",
    description:
      "Select text in an element: its first occurrence, or from startOffset up to, not including, endOffset of its value or textContent.",
    input: {
      selector,
      text: z.optional(text(MAX_TEXT_CHARS)),
      startOffset: z.optional(number(0)),
      endOffset: z.optional(number(0)),
    },
    async run({ selector, text, startOffset: start, endOffset: end }, { page }) {
      const wanted = start === undefined || end === undefined ? text : ([start, end] as [number, number]);
      if (!wanted) throw new ToolError("INVALID_ARGUMENTS", "Give text, or startOffset and endOffset.");
      const { frameId, handle } = await page.waitForElement(selector);
      return page.mutate(frameId, "selectRange", handle, wanted);
    },
  }),
];
