// Sets the value of a form field of any kind: text, list, checkbox or radio button.
import { hasCode, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import type { ContentResult } from "../../platform/content-rpc";
import { isMac } from "../../platform/key-events";
import { pressKey, typeText } from "./key-input";
import { click } from "./mouse-input";

type Field = ElementHandle & ContentResult<"inspectField">;

/** Waits for a field, and reads its kind and value. */
export async function inspectField(page: TabHandle, target: string | ElementHandle): Promise<Field> {
  const { frameId, handle } = await page.waitForElement(target);
  return { ...(await page.ask(frameId, "inspectField", handle)), frameId };
}

/** Reads a field after input. Returns undefined if the page has removed it or is showing a dialog. */
const inspectAgain = (page: TabHandle, field: ElementHandle): Promise<Field | undefined> =>
  inspectField(page, field).catch((error: unknown) => {
    if (hasCode(error, "STALE_REF", "PAGE_CHANGED", "DIALOG_OPEN")) return undefined;
    throw error;
  });

/** Replaces a field's text. Returns the new value as any read of the page shows it, so never a secret. */
export async function setText(
  page: TabHandle,
  field: Field,
  text: string,
): Promise<Pick<Partial<Field>, "value"> & { method: string }> {
  if (field.isReadOnly || /select|toggle/.test(field.kind))
    throw new ToolError(
      "ELEMENT_NOT_EDITABLE",
      field.isReadOnly ? "The field is read-only." : `The element is a ${field.kind}, which takes no text.`,
    );
  const { frameId } = field;
  page.receivedSecret ||= field.isSecret;
  let { handle } = field;
  if (field.kind === "valued") {
    page.targetInfo ??= (await page.retry((tries) => page.findInputPoint(field, tries))).aim.info;
    await page.mutate(frameId, "setValue", handle, text.trim());
  } else {
    await click(page, field);
    const selected = await page.ask(frameId, "selectAll", handle);
    handle = selected.handle;
    if (text) await typeText(page, text);
    else if (!selected.isEmpty) await pressKey(page, "Backspace");
  }
  const after = await inspectAgain(page, { frameId, handle });
  page.receivedSecret ||= after?.isSecret === true;
  return { value: after?.value?.slice(0, 200), method: field.kind === "valued" ? "value" : "keyboard" };
}

/** Picks an option of a native list by its value or label, and returns what is then selected. */
export async function selectOption(page: TabHandle, field: Field, value: string): Promise<Field["value"]> {
  if (field.kind !== "select")
    throw new ToolError("ELEMENT_NOT_EDITABLE", "The element is not a native list.", {
      next: "Click it, then click the entry.",
    });
  await page.requireDebugger();
  page.targetInfo ??= await page.ask(field.frameId, "describeElement", field.handle);
  // On a Mac an arrow key opens the list.
  const step = await page.retry(() =>
    page.mutate(field.frameId, "pickOption", field.handle, value, !isMac()),
  );
  if (step !== "done") await pressKey(page, step);
  return (await inspectAgain(page, field))?.value;
}

/** Checks or unchecks a control, or toggles it without `checked`. Returns its new state. */
export async function setChecked(
  page: TabHandle,
  field: Field,
  checked?: boolean,
): Promise<boolean | undefined> {
  if (checked !== field.checked) await click(page, field);
  return (await inspectAgain(page, field))?.checked;
}

/** Fills a field of any kind from text, and returns its new value. */
export async function fillField(
  page: TabHandle,
  target: string | ElementHandle,
  value: string,
): Promise<string | boolean | undefined> {
  const field = await inspectField(page, target);
  if (field.kind === "select") return selectOption(page, field, value);
  if (field.kind !== "toggle") return (await setText(page, field, value)).value;
  const match = /^(?:(true|on|yes|checked|1)|false|off|no|unchecked|0|)$/i.exec(value.trim());
  if (!match) throw new ToolError("INVALID_ARGUMENTS", "A checkbox or radio button takes true or false.");
  return setChecked(page, field, match[1] !== undefined);
}
