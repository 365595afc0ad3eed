// Tells which elements take their size from a secret, so that no box that is sent gives its length away.
import { firstChild, localName, nextSibling, nodeType } from "../dom";
import { isWithheld, mayRepeat, readText } from "./secret-echoes";
import { filledSecrets, isField, secretState } from "./secret-fields";
import { hideSecretsByShape } from "./secret-urls";

/** A longer text is not searched: its width is never sent, and its box says next to nothing of one word. */
const MAX_TEXT_CHARS = 5000;

function holdsSecret(text: Text): boolean {
  const { data } = text;
  if (data.length > MAX_TEXT_CHARS || !data.trim()) return false;
  if (filledSecrets.hide(data) !== data || hideSecretsByShape(data) !== data) return true;
  const typed = secretState.typed.list;
  if (secretState.echoes.get(text)?.data === data) return true;
  return typed.length > 0 && mayRepeat(data, typed) && readText(text, typed, false) !== data;
}

/** Whether an element is a secret field that grows with its value, or has a secret in its own text. */
export function hasSecretSize(element: Element): boolean {
  if (isField(localName(element)))
    return getComputedStyle(element).getPropertyValue("field-sizing") === "content" && isWithheld(element);
  for (let node = firstChild(element); node; node = nextSibling(node)) {
    if (nodeType(node) === Node.TEXT_NODE && holdsSecret(node as Text)) return true;
  }
  return isWithheld(element);
}
