// Decides what may be shown of a field's value, and of the text that repeats one elsewhere in the page.
import { firstChild, isElement, localName, matches, nextSibling, nodeType, parentNode } from "../dom";
import { boxesAround, textsBefore } from "./field-labels";
import { cardNumbersIn, isCardNumber } from "./secret-cards";
import {
  isEditable,
  isField,
  isFocused,
  isNamedOrdinary,
  isSecret,
  markSecret,
  secretState,
  textIn,
} from "./secret-fields";
import { isSecretFieldName } from "./secret-names";
import { SECRET_PLACEHOLDER } from "./secret-text";
import { tokensInUrl } from "./secret-urls";
import { compact, countsAlone, hideTypedSecrets, type TypedSecret } from "./typed-secrets";

/** A field without the focus counts as being typed in for this long after it changed. */
const TYPING_PAUSE_MS = 2000;
/** Two fields that change within this time were changed by one edit. */
const SAME_EDIT_MS = 250;
/** How far above a text node, and through how many nodes, the rest of a split value is looked for. */
const MAX_ANCESTORS = 5;
const MAX_NODES = 200;
const MAX_CARD_BOXES = 5;
/** Input types whose value nobody typed. */
const UNTYPED = /^(hidden|select-.*|checkbox|radio|submit|button|reset|image|range|color|file)$/;
/** Where a short text that equals a secret is likelier to be other data, unless a label says otherwise. */
const DATA_ELEMENTS = "td,th,li,option,a,button,time";
const PREVIEW_NAME = /card|preview|review|summary|code|reveal/i;

const { typed, values, echoes } = secretState;

/** Notes a field's value, and returns when it last changed. That is 0 for the value that it was found with. */
function changedAt(field: Element, value: string): number {
  const last = values.get(field);
  if (last?.value !== value) values.set(field, { value, since: last ? Date.now() : 0 });
  return values.get(field)?.since ?? 0;
}

const isBeingTyped = (field: Element): boolean =>
  Date.now() - changedAt(field, textIn(field)) < TYPING_PAUSE_MS || isFocused(field);

/** Returns the boxes of a row that a card number could be split over, if `field` is one of them. */
function cardBoxes(field: Element, row: HTMLInputElement[]): HTMLInputElement[] {
  const start = row.findIndex(({ value }) => /^\d{4}$/.test(value));
  const boxes = start < 0 ? [] : row.slice(start, start + MAX_CARD_BOXES);
  return boxes.some((box) => box === field) ? boxes : [];
}

/** Returns the possible card numbers in the parts of a value that is not known to be secret. */
function possibleCards(parts: Element[]): string[] {
  const numbers = cardNumbersIn(parts.map(textIn).join(" "), parts.some(isBeingTyped));
  return numbers.length > 0 && parts[0] && isNamedOrdinary(parts[0]) ? [] : numbers;
}

/** Remembers a field's value if it is secret or may be, and returns what may be shown of it. */
export function readField(field: Element): string {
  const value = textIn(field);
  const since = changedAt(field, value);
  if (!value) return "";
  if (UNTYPED.test((field as HTMLInputElement).type ?? ""))
    return isSecret(field) ? SECRET_PLACEHOLDER : value;
  // One element may ask for the user name, and then for the password.
  if (secretState.repeatable.has(field) && (field as HTMLInputElement).type !== "password")
    return SECRET_PLACEHOLDER;
  const boxes = boxesAround(field);
  if (isSecret(field)) {
    const isRow = boxes.length >= 4 && boxes.every((box) => !box.value || isSecret(box));
    const row = isRow ? boxes : [field];
    typed.add(row[0], row.map(textIn).join(""), true);
    return SECRET_PLACEHOLDER;
  }
  const split = cardBoxes(field, boxes);
  const parts = split.length > 0 ? split : [field];
  const numbers = /\d/.test(value) ? possibleCards(parts) : [];
  for (const number of numbers) typed.add(parts[0], number, false);
  if (numbers.length > 0 && split.length > 0) return SECRET_PLACEHOLDER;
  if (numbers.length === 0) typed.retract(parts[0], parts.map(textIn).join(""));
  const rest = numbers.reduce((text, number) => text.replace(number, SECRET_PLACEHOLDER), value);

  const others = typed.list.filter(({ owner }) => owner !== field && owner !== parts[0]);
  // A copy gets its value with the secret or after it. A person may type the same short number in another field.
  const copied = others.find(
    (one) =>
      one.compact === compact(value) &&
      countsAlone(one) &&
      (one.isDistinct ||
        (since === 0 ? !isNamedOrdinary(field) : Math.abs(since - one.typedAt) < SAME_EDIT_MS)),
  );
  if (!copied) return hideTypedSecrets(rest, others);
  if (copied.isCertain && copied.compact.length > 2) markSecret(field);
  return SECRET_PLACEHOLDER;
}

let lastAddress = "";

/** Remembers the tokens in the page's address, which the page may repeat. */
export function readAddress(address: string): void {
  if (address === lastAddress) return;
  lastAddress = address;
  for (const token of tokensInUrl(address)) typed.add(token, token, true);
}

/** Returns the text under `root` without fillers, and where `text` starts in it, unless there is too much. */
function compactText(root: Node, text: Text): { all: string; start: number } | undefined {
  let [all, start, count] = ["", 0, 0];
  const visit = (node: Node): boolean => {
    if (node === text) start = all.length;
    if (nodeType(node) === Node.TEXT_NODE)
      all += compact((node as Text).data.slice(0, MAX_NODES)).replace(/^x+$/i, "");
    for (let child = firstChild(node); child; child = nextSibling(child)) if (!visit(child)) return false;
    return ++count <= MAX_NODES;
  };
  return visit(root) ? { all, start } : undefined;
}

/** Whether a text is one group of a card number that is printed with an element for each. Cells are other data. */
export function isCardGroup(text: Text, data: string): boolean {
  if (!/^\s*\d{4,6}\s*$/.test(data)) return false;
  const group = text.parentElement;
  const row = group && !matches(group, "td,th,option,text") && group.parentElement;
  if (!row || row.childElementCount < 3 || row.childElementCount > MAX_CARD_BOXES * 2) return false;
  return isCardNumber(compactText(row, text)?.all ?? "");
}

/** Whether a short value that stands alone in `holder` is a copy of a secret, and not the same by chance. */
function isCopy(text: Text, holder: Node, secret: TypedSecret, isNew: boolean): boolean {
  if (secret.isDistinct) return true;
  const element = isElement(holder) ? holder : holder.parentElement;
  if (!countsAlone(secret) || !element) return false;
  if (textsBefore(holder).some((label) => isSecretFieldName(label) || /\bcode\W*$/i.test(label))) return true;
  const names = [element, element.parentElement]
    .map((one) => `${one?.id} ${one?.getAttribute("class")}`)
    .join(" ");
  if (isSecretFieldName(names)) return true;
  if (text.parentElement?.closest(DATA_ELEMENTS)) return false;
  const field = secret.owner as Partial<Element>;
  const isBeside = [element.parentElement, element].some(
    (one) => one && one === field.parentElement && one !== one.ownerDocument.body,
  );
  return isNew || isBeside || PREVIEW_NAME.test(names);
}

/** Returns the secret that a text node spells, alone or together with the nodes around it. */
function secretSpeltBy(text: Text, secrets: TypedSecret[], isNew: boolean): TypedSecret | undefined {
  const piece = compact(text.data);
  const candidates = piece ? secrets.filter((one) => one.compact.includes(piece)) : [];
  let holder: Node | null = text;
  for (let level = 0; holder && candidates.length > 0 && level <= MAX_ANCESTORS; level++) {
    const around = compactText(holder, text);
    if (!around) break;
    const { all, start } = around;
    const found = candidates.find((one) => {
      if (!one.isDistinct) return all === one.compact && isCopy(text, holder as Node, one, isNew);
      const at = all.lastIndexOf(one.compact, start);
      return at >= 0 && at + one.compact.length >= start + piece.length;
    });
    if (found) return found;
    holder = parentNode(holder);
  }
  return undefined;
}

/** Whether a text could hold a secret or a piece of one. It is a quick test that needs no node. */
export const mayRepeat = (data: string, secrets: TypedSecret[]): boolean => {
  const piece = data.length <= MAX_NODES && compact(data);
  return (
    (!!piece && secrets.some((one) => one.compact.includes(piece))) ||
    hideTypedSecrets(data, secrets) !== data
  );
};

/** Returns what may be shown of a text node. `isNew` says that the page has just written it. */
export function readText(text: Text, secrets: TypedSecret[], isNew: boolean): string {
  const { data } = text;
  const known = echoes.get(text);
  if (known?.data === data) return known.shown;
  const spelt = secretSpeltBy(text, secrets, isNew);
  let shown = hideTypedSecrets(data, secrets);
  if (spelt && shown === data)
    shown =
      compact(data) === spelt.compact && spelt.compact.length > 1
        ? SECRET_PLACEHOLDER
        : data.replace(/\S/g, "•");
  // A certain copy stays hidden after its field has moved on.
  const certain = secrets.filter((one) => one.isCertain && one.compact.length > 2);
  if (spelt ? certain.includes(spelt) : shown !== data && hideTypedSecrets(data, certain) === shown)
    echoes.set(text, { data, shown });
  return shown;
}

/** Returns what may be shown of the value of an attribute that holds data or words. */
export function readAttribute(value: string, secrets: TypedSecret[], isNew: boolean): string {
  const piece = value.length <= MAX_NODES && compact(value);
  const isCopied = secrets.some(
    (one) => one.compact === piece && countsAlone(one) && (isNew || piece.length > 2),
  );
  return isCopied ? SECRET_PLACEHOLDER : hideTypedSecrets(value, secrets);
}

/** Whether any of a field's value is withheld: it is secret, it may become a card number, or it repeats a secret. */
export function isWithheld(element: Element): boolean {
  if (isSecret(element)) return true;
  return (isField(localName(element)) || isEditable(element)) && readField(element) !== textIn(element);
}
