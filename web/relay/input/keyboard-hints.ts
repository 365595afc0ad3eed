// Works out from a mirrored element which control a tap reaches, and which keyboard a phone should show for it.
import { localName } from "../../mirror/dom";

/** The attributes by which a phone chooses its keyboard. */
export type KeyboardHints = Record<"type" | "inputmode" | "autocomplete" | "enterkeyhint", string>;

const INPUT_MODES: Record<string, string> = {
  number: "decimal",
  tel: "tel",
  email: "email",
  url: "url",
  search: "search",
};
/** A label does not pass on a click that lands in one of these. */
const INTERACTIVE = "label, a[href], button, input, select, textarea";

/** Returns the control of the label that an element is in, or else the element. */
export function controlOf(element: Element): Element {
  const nearest = Element.prototype.closest.call(element, INTERACTIVE);
  return (nearest && localName(nearest) === "label" && (nearest as HTMLLabelElement).control) || element;
}

/** Returns the hints for a text field, or the plain keyboard's without one. */
export function keyboardHints(field?: Element): KeyboardHints {
  const attribute = (name: string) => field?.getAttribute(name)?.trim().toLowerCase() ?? "";
  const type = field && localName(field) === "input" ? (field as HTMLInputElement).type : "";
  const isDigitPattern = /^(\[0-9\]|\\d)(\*|\+|\{[\d,]+\})?$/.test(attribute("pattern"));
  // With `none` the page draws its own keys, but the controller may still want to type.
  const ownMode = /^(text|decimal|numeric|tel|search|email|url)$/.exec(attribute("inputmode"))?.[0];
  const inputmode = ownMode ?? (isDigitPattern ? "numeric" : (INPUT_MODES[type] ?? "text"));
  const mayBeCode =
    attribute("autocomplete").includes("one-time-code") ||
    inputmode === "numeric" ||
    attribute("maxlength") === "1";
  return {
    // A keyboard neither suggests nor learns what is typed into a password field.
    type: type === "password" ? type : "text",
    inputmode,
    autocomplete: mayBeCode ? "one-time-code" : "off",
    // With `next` or `previous`, Android moves its own focus and sends no Enter.
    enterkeyhint: /^(done|go|search|send)$/.exec(attribute("enterkeyhint"))?.[0] ?? (type ? "go" : "enter"),
  };
}
