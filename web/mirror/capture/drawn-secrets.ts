// Tells which nodes draw something that the mirror withholds. No image may show those, and no box that is sent
// may give their length away.
import { firstChild, localName, matches, nextSibling, nodeType } from "../dom";
import { isCardGroup, isWithheld, mayRepeat, readAttribute, readText } from "./secret-echoes";
import { filledSecrets, isEditable, isField, isSecret, secretState, textIn } from "./secret-fields";
import { hideSecretsByShape, hideTokensInText } from "./secret-urls";
import type { TypedSecret } from "./typed-secrets";

/** A longer text's width is never sent, and its box says next to nothing of one word. */
const MAX_SIZED_CHARS = 5000;
/** The attributes whose text the browser draws. */
export const DRAWN_ATTRIBUTES = ["placeholder", "alt", "label"];

/** The last answer for each text node. A page is searched again on each frame while its picture is taken. */
const shapes = new WeakMap<Text, { data: string; isSecret: boolean }>();

function hasSecretShape(text: Text): boolean {
  const { data } = text;
  if (shapes.get(text)?.data !== data)
    shapes.set(text, { data, isSecret: hideSecretsByShape(data) !== data });
  return shapes.get(text)?.isSecret === true;
}

/** Whether a text node holds a secret. One that counts as new is more readily taken for the copy of a short one. */
export function textDrawsSecret(text: Text, typed: TypedSecret[], isNew: boolean): boolean {
  const { data } = text;
  if (!data.trim()) return false;
  if (hasSecretShape(text) || isCardGroup(text, data) || filledSecrets.hide(data) !== data) return true;
  if (secretState.echoes.get(text)?.data === data) return true;
  return typed.length > 0 && mayRepeat(data, typed) && readText(text, typed, isNew) !== data;
}

function valueDrawsSecret(field: Element, typed: TypedSecret[]): boolean {
  const value = textIn(field);
  if (!value || matches(field, "[type=hidden],[type=checkbox],[type=radio]")) return false;
  if (localName(field) === "select") return isSecret(field);
  if (matches(field, "[type=button],[type=submit],[type=reset]"))
    return hideSecretsByShape(readAttribute(value, typed, true)) !== value;
  return isWithheld(field) || hideTokensInText(value) !== value;
}

/** Whether an element draws a secret as its value, from an attribute, or through `content: attr()`. */
export function elementDrawsSecret(element: Element, typed: TypedSecret[]): boolean {
  if ((isField(localName(element)) || isEditable(element)) && valueDrawsSecret(element, typed)) return true;
  if (typed.length === 0) return false;
  const generates = (value: string) =>
    ["::before", "::after"].some((pseudo) =>
      getComputedStyle(element, pseudo).content.replace(/\\(.)/g, "$1").includes(value),
    );
  return Element.prototype.getAttributeNames.call(element).some((name) => {
    const isDrawn = DRAWN_ATTRIBUTES.includes(name);
    const value = (isDrawn || /^(data|aria)-|^title$/.test(name)) && element.getAttribute(name);
    return value && readAttribute(value, typed, true) !== value && (isDrawn || generates(value));
  });
}

/** Whether an element is a secret field that grows with its value, or has a secret in its own text. */
export function hasSecretSize(element: Element): boolean {
  if (isField(localName(element)))
    return getComputedStyle(element).getPropertyValue("field-sizing") === "content" && isWithheld(element);
  for (let node = firstChild(element); node; node = nextSibling(node)) {
    if (nodeType(node) !== Node.TEXT_NODE || (node as Text).length > MAX_SIZED_CHARS) continue;
    if (textDrawsSecret(node as Text, secretState.typed.list, false)) return true;
  }
  return isWithheld(element);
}
