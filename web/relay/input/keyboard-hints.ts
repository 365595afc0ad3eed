// Works out from a mirrored element which control a tap reaches, and which keyboard a phone should show for it.
import { localName } from "../../mirror/dom";
import { keyboardValue } from "../../mirror/field-kinds";

/** The attributes by which a phone chooses its keyboard. */
export type KeyboardHints = Record<"type" | "inputmode" | "autocomplete" | "enterkeyhint", string>;

const INPUT_MODES: Record<string, string> = {
  number: "decimal",
  tel: "tel",
  email: "email",
  url: "url",
  search: "search",
};
/** Names of a field for a one-time code, on sites that do not mark it as one. */
const CODE_NAME = /(?<![a-z])(t?otp|2fa|mfa)|one.?time|(verification|sms|auth).?code/i;
/** A label does not pass on a click that lands in one of these. */
const INTERACTIVE = "label, a[href], button, input, select, textarea";

/** Returns the control of the label that an element is in, or else the element. */
export function controlOf(element: Element): Element {
  const nearest = Element.prototype.closest.call(element, INTERACTIVE);
  return (nearest && localName(nearest) === "label" && (nearest as HTMLLabelElement).control) || element;
}

/** Returns the hints for a text field, or the plain keyboard's without one. */
export function keyboardHints(field?: Element): KeyboardHints {
  const attribute = (name: string) => field?.getAttribute(name) ?? "";
  const hint = (name: string) => keyboardValue(name, attribute(name));
  const type = field && localName(field) === "input" ? (field as HTMLInputElement).type : "";
  const inputmode = hint("inputmode") ?? (hint("pattern") ? "numeric" : (INPUT_MODES[type] ?? "text"));
  const mayBeCode =
    hint("autocomplete") ||
    hint("maxlength") ||
    inputmode === "numeric" ||
    CODE_NAME.test(`${attribute("name")} ${attribute("id")}`);
  return {
    // A keyboard neither suggests nor learns what is typed into a password field.
    type: type === "password" ? type : "text",
    inputmode,
    autocomplete: mayBeCode ? "one-time-code" : "off",
    enterkeyhint: hint("enterkeyhint") ?? (type ? "go" : "enter"),
  };
}
