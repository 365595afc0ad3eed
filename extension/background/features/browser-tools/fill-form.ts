// Fills a form's fields in order, and checks that the page still holds each text once its field has been left.
import { abortable, sleep } from "../../../../web/util/async";
import { ELEMENT_CODES, hasCode, ignoreIfGone, ToolError } from "../../../shared/errors";
import { MAX_REPORTED_CHARS } from "../../../shared/text-comparison";
import type { TabHandle } from "../../dispatch/tab-handle";
import { type Field, inspectAgain, inspectField, needsConfirming, setChecked, setText } from "./fill";
import { pressKey } from "./key-input";
import { click } from "./mouse-input";
import { chooseSuggestion, selectOptions } from "./select";

/** The codes with which one field of a form fails. */
const FIELD_CODES = [
  ...ELEMENT_CODES,
  "INVALID_ARGUMENTS",
  "DIALOG_OPEN",
  "STATE_MISMATCH",
  "TEXT_MISMATCH",
] as const;
/** How long a page gets to correct or drop the text of a field that has been left. */
const LEAVE_MS = 200;
const UNCHOSEN_NOTE = "No suggestion has just this text, so the page may drop it.";
const CHANGED_NOTE = "The page changed the text when the field was left: see value.";

interface Filled {
  selector: string;
  value?: string | boolean | undefined;
  note?: string | undefined;
}

/** A field's result. `typedIn` is the field as it was before, if the result is typed text. */
interface Entry {
  filled: Filled;
  typedIn?: Field;
  /** The field's whole value once it had been typed in. The result has only its start. */
  typed?: string | undefined;
  /** The text was confirmed in a picker, which took the focus out of its field. */
  isConfirmed?: boolean;
}

/** Makes a picker take the text that was typed. Enter would do that too, but may also submit the form. */
async function confirmPicker(page: TabHandle, { frameId }: Field): Promise<void> {
  const handle = await page.ask(frameId, "findPickerButton");
  if (handle) await click(page, { frameId, handle });
  else await pressKey(page, "Tab");
}

const takesSuggestion = ({ hasSuggestions, isFilter }: Field, text: string): boolean =>
  hasSuggestions && !isFilter && text.trim() !== "";

async function fillField(page: TabHandle, selector: string, value: string): Promise<Entry> {
  const field = await inspectField(page, selector);
  if (field.kind === "select" || field.isList) {
    const { selected, note } = await selectOptions(page, field, [value]);
    return { filled: { selector, value: selected, note } };
  }
  if (field.kind === "toggle") {
    const match = /^(?:(true|on|yes|checked|1)|false|off|no|unchecked|0|)$/i.exec(value.trim());
    if (!match) throw new ToolError("INVALID_ARGUMENTS", "A checkbox or radio button takes true or false.");
    return { filled: { selector, value: await setChecked(page, field, match[1] !== undefined) } };
  }
  const { value: written, note } = await setText(page, field, value);
  const filled = { selector, value: written, note };
  const entry = { filled, typedIn: field, typed: (await inspectAgain(page, field))?.value };
  if (needsConfirming(field, value)) {
    await confirmPicker(page, field);
    return { ...entry, isConfirmed: true };
  }
  const chosen = takesSuggestion(field, value) && (await chooseSuggestion(page, field, value));
  return chosen ? { filled: { ...filled, value: chosen } } : entry;
}

/** Reads a typed text again, and corrects its result. Returns whether the page has dropped it. */
async function isDropped(page: TabHandle, { filled, typedIn, typed }: Entry): Promise<boolean> {
  if (!typedIn || typed === undefined) return false;
  const value = (await inspectAgain(page, typedIn))?.value;
  if (value === undefined || value === typed) return false;
  if (!value && (await page.ask(typedIn.frameId, "isShownBeside", typedIn.handle, typed))) return false;
  Object.assign(filled, { value: value.slice(0, MAX_REPORTED_CHARS), note: CHANGED_NOTE });
  return typed !== "" && (value === "" || value === typedIn.value);
}

/** Checks the typed fields that have been left, and returns the results whose text the page has dropped. */
async function findDropped(page: TabHandle, entries: Entry[]): Promise<Filled[]> {
  const last = entries.at(-1);
  // A field that was filled twice has the later text.
  const byField = new Map(entries.flatMap((entry) => (entry.typedIn ? [[entry.typedIn.handle, entry]] : [])));
  const left = [...byField.values()].filter((entry) => entry !== last || entry.isConfirmed);
  if (left.length > 0) await abortable(page.signal, sleep(LEAVE_MS));
  const dropped: Filled[] = [];
  for (const entry of left) if (await isDropped(page, entry)) dropped.push(entry.filled);
  if (!last?.typedIn) return dropped;
  // Enter may follow, and has to reach the last field.
  if (last.isConfirmed)
    await page.mutate(last.typedIn.frameId, "focus", last.typedIn.handle).catch(ignoreIfGone);
  else if (takesSuggestion(last.typedIn, last.typed ?? "")) last.filled.note ??= UNCHOSEN_NOTE;
  return dropped;
}

/** Returns the error for a field that failed after `entries` were filled. */
function partialFailure(
  page: TabHandle,
  error: ToolError,
  selector: string,
  entries: Entry[],
  total: number,
) {
  // After input, DIALOG_OPEN would be reported as a success.
  if (!entries.length && !(error.code === "DIALOG_OPEN" && page.hasInput)) {
    const message = `“${selector}” failed, so no later field was filled: ${error.message}`;
    return new ToolError(error.code, message, error.details);
  }
  const next = [error.details.next, "Fill the remaining fields."].filter(Boolean).join(" ");
  const details = { ...error.details, filled: entries.map(({ filled }) => filled), cause: error.code, next };
  const message = `Filled ${entries.length} of ${total} fields, then “${selector}” failed: ${error.message}`;
  return new ToolError("FORM_INCOMPLETE", message, details);
}

export async function fillForm(
  page: TabHandle,
  fields: { selector: string; value: string }[],
): Promise<Filled[]> {
  const entries: Entry[] = [];
  for (const { selector, value } of fields) {
    const entry = await fillField(page, selector, value).catch((error: unknown) => {
      if (fields.length === 1 || !hasCode(error, ...FIELD_CODES)) throw error;
      throw partialFailure(page, error, selector, entries, fields.length);
    });
    entries.push(entry);
  }
  const dropped = await findDropped(page, entries);
  const filled = entries.map((entry) => entry.filled).filter((one) => !dropped.includes(one));
  if (dropped.length === 0) return filled;
  const names = dropped.map(({ selector }) => `“${selector}”`).join(", ");
  throw new ToolError("FORM_INCOMPLETE", `The page dropped the text of ${names} when the field was left.`, {
    filled,
    cause: "TEXT_MISMATCH",
    mayHaveExecuted: true,
    next: "Check the text's format, or choose the value with select_option or in the field's popup.",
  });
}
