// Detects the fields whose values must never leave the page: passwords, card details and one-time codes.
import { attempt } from "../../util/attempt";
import { localName } from "../dom";
import { secretNamePattern } from "./secret-names";
import { passesLuhn, SecretRedactor } from "./secret-text";

const SECRET_AUTOCOMPLETE = /\b(cc-(?!type)|one-time-code|(current|new)-password)/i;
/** Names of secret fields, for pages that set no autocomplete. Tested after a name is split into words. */
const SECRET_NAME = new RegExp(`\\b${secretNamePattern("field")}\\b`, "i");
const NEVER_SECRET_TYPE = /^(checkbox|radio|submit|button|reset|image|range|color)$/;

interface SharedState {
  /** Fields found to be secret. They stay so for good: "show password" only changes a field's type. */
  fields: WeakSet<Element>;
  filled: SecretRedactor;
}

/**
 * Returns the state that all same-origin frames share. Each bundle in each frame has its own copy of this
 * module, so the state lives on the outermost such window. The key is a symbol because an element's id can
 * pose as a global.
 */
function sharedState(): SharedState {
  let view = globalThis as unknown as Window & Record<symbol, SharedState | undefined>;
  while (attempt(() => view.frameElement)) view = view.parent as typeof view;
  const key = Symbol.for("fsb.secrets");
  view[key] ??= { fields: new WeakSet(), filled: new SecretRedactor() };
  return view[key];
}

const { fields: secretFields, filled } = sharedState();
/** The secrets that the vault has filled in, as far as this document holds them. */
export const filledSecrets: SecretRedactor = filled;

export function markSecret(field: Element): void {
  secretFields.add(field);
}

function isCardNumber(value: string): boolean {
  if (value.length > 25) return false;
  const digits = value.replace(/[ -]/g, "");
  return /^[2-6]\d{13,18}$/.test(digits) && passesLuhn(digits);
}

function looksSecret(field: HTMLInputElement): boolean {
  if (field.type === "password" || field.type === "hidden") return true;
  if (NEVER_SECRET_TYPE.test(field.type)) return false;
  if (SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "")) return true;
  const words = `${field.name} | ${field.id}`.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.[\]]/g, " ");
  if (SECRET_NAME.test(words)) return true;
  if (!field.value) return false;
  if (filledSecrets.hide(field.value) !== field.value) return true;
  return isCardNumber(field.value) || /^(disc|circle|square)$/.test(textSecurity(field));
}

const textSecurity = (field: Element) => getComputedStyle(field).getPropertyValue("-webkit-text-security");

export const isField = (name: string): boolean =>
  name === "input" || name === "textarea" || name === "select";

/** Whether an element is a field that holds a password, a card detail or a one-time code. */
export function isSecret(element: Element): boolean {
  if (secretFields.has(element)) return true;
  if (!isField(localName(element)) || !looksSecret(element as HTMLInputElement)) return false;
  secretFields.add(element);
  return true;
}
