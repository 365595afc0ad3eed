// Sets the value of a text field, slider, checkbox or radio button.
import { abortable, sleep } from "../../../../web/util/async";
import { hasCode, ignoreIfGone, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import type { ContentResult } from "../../platform/content-rpc";
import { pressKey } from "./key-input";
import { click } from "./mouse-input";
import { approveChange } from "./risk";
import { moveSlider } from "./slider";
import { replaceText, type Written } from "./text-input";

const POLL_MS = 50;
/** How long a page may put off its answer to input. Filter boxes commonly wait up to 500 ms. */
const LATE_CHANGE_MS = 550;
/** How long a request that a checkbox began is waited for. */
const SAVE_TIMEOUT_MS = 3000;

export type Field = ElementHandle & ContentResult<"inspectField">;

/** Waits for a field, and reads its kind and value. */
export async function inspectField(page: TabHandle, target: string | ElementHandle): Promise<Field> {
  const { frameId, handle } = await page.waitForElement(target);
  return { ...(await page.ask(frameId, "inspectField", handle)), frameId };
}

/** Reads a field after input. Returns undefined if the page has removed it or is showing a dialog. */
export const inspectAgain = (page: TabHandle, field: ElementHandle): Promise<Field | undefined> =>
  inspectField(page, field).catch(ignoreIfGone);

/** Sets a date, time, colour or range input. Returns false if a slider ends at another value. */
async function setValue(page: TabHandle, field: Field, value: string): Promise<boolean> {
  const { frameId, handle } = field;
  const set = (byKey: boolean) => page.retry(() => page.mutate(frameId, "setValue", handle, value, byKey));
  const key = await set(true);
  if (!key) return true;
  await pressKey(page, key);
  const isSet = async () => !(await page.ask(frameId, "sliderDistance", handle, value).catch(ignoreIfGone));
  if (await isSet()) return true;
  // The page gives the key a step of its own, or none.
  await set(false);
  return isSet();
}

/** Replaces a field's text. Returns the new value as any read of the page shows it, so never a secret. */
export async function setText(page: TabHandle, field: Field, text: string): Promise<Written> {
  const { frameId, kind } = field;
  if (kind === "select" || kind === "toggle")
    throw new ToolError("ELEMENT_NOT_EDITABLE", `The element is a ${kind}, which takes no text.`);
  page.receivedSecret ||= field.isSecret;
  if (field.isSecret) page.secretTexts.push(text);
  await approveChange(page, field);
  if (kind === "valued" || kind === "slider") {
    page.targetInfo ??= (await page.retry((tries) => page.findInputPoint(field, tries))).aim.info;
    const isSet = await (kind === "slider" ? moveSlider : setValue)(page, field, text.trim());
    const value = (await inspectAgain(page, field))?.value;
    if (isSet) return { value, method: kind === "slider" ? "keyboard" : "value" };
    throw new ToolError("STATE_MISMATCH", "The slider did not keep the value.", {
      value,
      mayHaveExecuted: true,
    });
  }
  await click(page, { frameId, handle: field.surface });
  return replaceText(page, field, text).catch((error: unknown) => {
    // The click may have done something, as on a button.
    if (hasCode(error, "ELEMENT_NOT_EDITABLE") && !field.takesText)
      throw new ToolError(error.code, `${error.message} It was clicked, in case that opens a field.`, {
        ...error.details,
        mayHaveExecuted: true,
      });
    if (!hasCode(error, "DIALOG_OPEN")) throw error;
    throw new ToolError("TEXT_MISMATCH", "The page opened a dialog before the text was in the field.", {
      ...error.details,
      mayHaveExecuted: true,
      next: "Call handle_dialog, then type again.",
    });
  });
}

/** Reads a clicked control once the page has had time to make the change, or to take it back. */
async function settledState(page: TabHandle, field: Field, wanted: boolean, clickedAt: number) {
  const start = Date.now();
  for (let fetchedAt = 0; ; await abortable(page.signal, sleep(POLL_MS))) {
    const checked = (await inspectAgain(page, field))?.checked;
    const now = Date.now();
    if (checked === undefined) return undefined;
    if (page.session.isFetching(clickedAt) && now - start < SAVE_TIMEOUT_MS) fetchedAt = now;
    const isSettled =
      checked === wanted ? now - fetchedAt > 2 * POLL_MS : now - Math.max(start, fetchedAt) > LATE_CHANGE_MS;
    if (isSettled) return checked;
  }
}

/** Checks or unchecks a control, or toggles it without `checked`. Returns its state if that is known, or throws if it is wrong. */
export async function setChecked(
  page: TabHandle,
  field: Field,
  checked?: boolean,
): Promise<boolean | undefined> {
  let current: Field | undefined = field;
  if (field.isMixed) {
    // Pages differ in which state follows the mixed one.
    await click(page, field);
    current = await inspectAgain(page, field);
    if (!current || checked === undefined) return current?.checked;
  }
  const wanted = checked ?? (field.isRadio || !current.checked);
  // Without markup for its state, only a class that says "checked" is certain.
  const isKnown = field.isCheckable || field.checked;
  if (checked === current.checked && !field.isBelowRating) return isKnown ? checked : undefined;
  if (field.isRadio && !wanted)
    throw new ToolError("INVALID_ARGUMENTS", "A radio button is unchecked by checking another.");
  const clickedAt = Date.now();
  await click(page, field);
  const state = await settledState(page, field, wanted, clickedAt);
  if (!isKnown) return state || undefined;
  if (state === undefined || state === wanted) return state;
  throw new ToolError("STATE_MISMATCH", `It was clicked, but is still ${state ? "checked" : "unchecked"}.`, {
    checked: state,
    mayHaveExecuted: true,
  });
}

/** Whether a text is a date or time in a picker's field, which may take it only once it is confirmed. */
export const needsConfirming = (field: Field, text: string): boolean =>
  field.isPicker && /\d[-/.:]\d|\b\d{4}\b/.test(text);

/** Waits out the pause that a search or filter box makes after the last key, so that the reply has its results. */
export async function waitForFilter(page: TabHandle, field: Field): Promise<void> {
  if (field.isFilter) await abortable(page.signal, sleep(LATE_CHANGE_MS));
}
