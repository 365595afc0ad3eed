// Fills login and card fields from the vault, and lists the page's texts so that repeats can be found.
import { filledSecrets, markSecret } from "../../../../web/mirror/capture/secret-fields";
import { ToolError } from "../../../shared/errors";
import type { FormKind, FormPart, FormValues } from "../../../shared/vault-form";
import { dispatchChange } from "../../dom/select-option";
import { nameOf } from "../elements/describe-element";
import { rootsIn } from "../elements/find";
import { frameElement } from "../elements/frames";
import { textsIn } from "../elements/secret-occurrences";
import { cardFields, type Field, loginFields } from "./field-detection";
import { visibilityOf } from "./visibility";

const FINDERS = { login: loginFields, card: cardFields };

/** Whether a person could see a child frame. */
export const isFrameVisible = (frameId: number): boolean => visibilityOf(frameElement(frameId)) !== undefined;

export const findVaultFields = (kind: FormKind): { origin: string; parts: FormPart[] } => ({
  origin: window.origin,
  parts: [...FINDERS[kind]().keys()],
});

function optionFor(select: HTMLSelectElement, part: FormPart, wanted: string): HTMLOptionElement | undefined {
  const options = [...select.options].filter(({ disabled }) => !disabled);
  const normalize = (text: string) =>
    text.toLowerCase().replace(/\W/g, "").replace("americanexpress", "amex");
  const isWanted = (text: string) =>
    part === "brand"
      ? normalize(text) === normalize(wanted)
      : Number.parseInt(text, 10) % 100 === Number(wanted) % 100;
  // Months in words, in any language, are the last twelve entries, whose values may count from 0.
  const hasMonthNames =
    part === "month" && options.length >= 12 && !options.some(({ label }) => /\d/.test(label));
  if (hasMonthNames) return options.at(Number(wanted) - 13);
  return options.find(({ label }) => isWanted(label)) ?? options.find(({ value }) => isWanted(value));
}

/** Formats a date as the field's hint or length asks. `value` is YYYY or MM/YYYY. */
function formatValue(field: HTMLInputElement, part: FormPart, value: string): string {
  const { maxLength, placeholder, type } = field;
  const hint = `${placeholder} | ${nameOf(field)}`;
  if (part === "year") return maxLength === 2 || /\b(yy|aa|jj)\b/i.test(hint) ? value.slice(2) : value;
  if (part !== "expiry") return value;
  const [month, year = ""] = value.split("/");
  if (type === "month") return `${year}-${month}`;
  const [, gap, digits] = /mm( ?[/.-]? ?)(y{2,4}|a{2,4}|j{2,4})/i.exec(hint) ?? [];
  const isLong = digits ? digits.length > 2 : maxLength === 6 || maxLength === 7;
  const formatted = `${month}${gap ?? "/"}${isLong ? year : year.slice(2)}`;
  const fits = (text: string) => maxLength < 0 || text.length <= maxLength;
  return [formatted, formatted.replaceAll(" ", "")].find(fits) ?? formatted.replace(/\D/g, "");
}

/** Sets a field's value and returns success. Typing would go wherever the page moves the focus. */
function setFieldValue(field: Field, part: FormPart, value: string): boolean {
  field.focus();
  if (field instanceof HTMLSelectElement) {
    const option = optionFor(field, part, value);
    if (!option) return false;
    option.selected = true;
  } else {
    // This world's setter bypasses a framework's own, so the framework sees the event as a change.
    field.value = formatValue(field, part, value);
  }
  dispatchChange(field);
  field.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, composed: true }));
  return field.value !== "";
}

/**
 * Fills the form, and returns the parts that were filled. Nothing is awaited between the check of the origin
 * and the last field, so no navigation can come between them.
 */
export function fillVaultFields(
  kind: FormKind,
  origin: string,
  values: FormValues,
  secrets: string[],
): FormPart[] {
  if (window.origin !== origin)
    throw new ToolError("INVALID_ORIGIN", "The page went to another site before it was filled.");
  filledSecrets.add(secrets);
  let fields = FINDERS[kind]();
  return [...fields.keys()].filter((part) => {
    // A page may redraw its form after each field.
    if (fields.get(part)?.some(({ isConnected }) => !isConnected)) fields = FINDERS[kind]();
    const boxes = fields.get(part) ?? [];
    let rest = values[part] ?? "";
    if (!rest || boxes.length === 0) return false;
    for (const box of boxes) {
      const piece = boxes.length > 1 ? rest.slice(0, (box as HTMLInputElement).maxLength) : rest;
      markSecret(box, !secrets.includes(values[part] ?? ""));
      if (piece && !setFieldValue(box, part, piece)) return false;
      rest = rest.slice(piece.length);
    }
    return rest === "";
  });
}

/**
 * Returns the page's texts, for the service worker to search for secrets. That way a document is never told a
 * secret that it does not already hold.
 */
export const listTexts = (): string[] =>
  [...rootsIn(document)].flatMap((root) => [
    ...textsIn(root).map(({ data }) => data),
    ...[...root.querySelectorAll<HTMLInputElement>("input,textarea")].map(({ value }) => value),
    ...[...root.querySelectorAll("a[href]")].map((link) => link.getAttribute("href") ?? ""),
    location.href,
  ]);

/** Adds secrets that this document holds to those that are hidden in its text. */
export const addFilledSecrets = (secrets: string[]): void => filledSecrets.add(secrets);
