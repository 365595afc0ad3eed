// Gives a field a value, whatever kind of field it is.
import { hasCode, ToolError } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import type { ContentResult } from "../../platform/content-rpc";
import { isMac } from "../../platform/key-events";
import { click, press, type } from "./input";

type Field = ElementHandle & ContentResult<"inspectField">;

export async function inspect(page: TabHandle, target: string | ElementHandle): Promise<Field> {
  const { frameId, handle } = await page.waitForElement(target);
  return { ...(await page.ask(frameId, "inspectField", handle)), frameId };
}

/** What the field holds now, unless the page has taken it away or is asking something. */
const reread = (page: TabHandle, field: ElementHandle): Promise<Field | undefined> =>
  inspect(page, field).catch((error: unknown) => {
    if (hasCode(error, "STALE_REF", "PAGE_CHANGED", "DIALOG_OPEN")) return undefined;
    throw error;
  });

/** Replaces a field's content. Returns it as a reader of the page would be told it. */
export async function write(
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
    if (text) await type(page, text);
    else if (!selected.isEmpty) await press(page, "Backspace");
  }
  const after = await reread(page, { frameId, handle });
  page.receivedSecret ||= after?.isSecret === true;
  return { value: after?.value?.slice(0, 200), method: field.kind === "valued" ? "value" : "keyboard" };
}

export async function choose(page: TabHandle, field: Field, value: string): Promise<string | undefined> {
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
  if (step !== "done") await press(page, step);
  return (await reread(page, field))?.value;
}

/** Without `checked`, toggles. */
export async function toggle(page: TabHandle, field: Field, checked?: boolean): Promise<boolean | undefined> {
  if (checked !== field.checked) await click(page, field);
  return (await reread(page, field))?.checked;
}

export async function fill(
  page: TabHandle,
  target: string | ElementHandle,
  value: string,
): Promise<string | boolean | undefined> {
  const field = await inspect(page, target);
  if (field.kind === "select") return choose(page, field, value);
  if (field.kind !== "toggle") return (await write(page, field, value)).value;
  const word = /^(?:(true|on|yes|checked|1)|false|off|no|unchecked|0|)$/i.exec(value.trim());
  if (!word) throw new ToolError("INVALID_ARGUMENTS", "A checkbox or radio button takes true or false.");
  return toggle(page, field, word[1] !== undefined);
}
