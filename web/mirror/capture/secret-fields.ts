// Detects the fields whose values must never leave the page: passwords, card details, codes and keys.
import { attempt } from "../../util/attempt";
import { localName, matches } from "../dom";
import { boxesAround, namesOf, textAfter, textsBefore } from "./field-labels";
import { isCardNumber } from "./secret-cards";
import { CODE_WORD, isOrdinaryFieldName, isSecretFieldName, wordsOf } from "./secret-names";
import { SecretRedactor } from "./secret-text";
import { TypedSecrets } from "./typed-secrets";

const SECRET_AUTOCOMPLETE = /\b(cc-(number|csc|exp)|one-time-code|(current|new)-password)/i;
const ORDINARY_AUTOCOMPLETE =
  /\b(email|username|tel|name|postal-code|street-address|address-\w+|organization)\b/i;
const NEVER_SECRET_TYPE = /^(checkbox|radio|submit|button|reset|image|range|color)$/;
/** The types of input in which a label can ask for a secret. */
const LABELLED_TYPE = /^(text|tel|number|textarea)$/;
/** Labels that ask for a secret only on a field for digits. */
const BARE_LABEL = new RegExp(`^((enter|введите) )?(the |your )?(${CODE_WORD}|card|tan)( eingeben)?$`);
const FOR_DIGITS = '[inputmode=numeric],[type=tel],[type=number],[pattern*="0-9"],[maxlength="6"]';
/** A placeholder that shows the layout of a card number. */
const CARD_LAYOUT = /^([\dXx•*#]{4}[ -]){3}[\dXx•*#]{4}$/;

interface SharedState {
  /** Fields found to be secret. They stay so for good: "show password" only changes a field's type. */
  fields: WeakSet<Element>;
  /** Fields that have held a whole card number. They stay secret unless the number grows too long for one. */
  cards: WeakSet<Element>;
  /** Secret fields whose values a page may repeat, such as the user name and the expiry date that the vault fills. */
  repeatable: WeakSet<Element>;
  filled: SecretRedactor;
  typed: TypedSecrets;
  /** What each field held when it was last read, and since when. */
  values: WeakMap<Element, { value: string; since: number }>;
  /** Text nodes that were found to repeat a secret, with their text then and what is shown in its place. */
  echoes: WeakMap<Text, { data: string; shown: string }>;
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
  view[key] ??= {
    fields: new WeakSet(),
    cards: new WeakSet(),
    repeatable: new WeakSet(),
    filled: new SecretRedactor(),
    typed: new TypedSecrets(),
    values: new WeakMap(),
    echoes: new WeakMap(),
  };
  return view[key];
}

export const secretState: SharedState = sharedState();
const { fields: secretFields, cards, filled } = secretState;
/** The secrets that the vault has filled in, as far as this document holds them. */
export const filledSecrets: SecretRedactor = filled;

export function markSecret(field: Element, isRepeatable = false): void {
  secretFields.add(field);
  if (isRepeatable) secretState.repeatable.add(field);
}

export const isField = (name: string): boolean =>
  name === "input" || name === "textarea" || name === "select";

/** Whether an element is the root of a `contenteditable` region. It reads the attribute, which needs no styles. */
export const isEditable = (element: Element): boolean =>
  /^(|true|plaintext-only)$/i.test(
    Element.prototype.getAttribute.call(element, "contenteditable") ?? "false",
  );

/** Returns the text in a field or an editable region. */
export const textIn = (field: Element): string =>
  isField(localName(field)) ? (field as HTMLInputElement).value : (field.textContent ?? "");

export const isFocused = (field: Element): boolean =>
  (field.getRootNode() as Document).activeElement === field;

const ownNames = (field: Element): string[] => [field.getAttribute("name") ?? "", field.id];

const hasOrdinaryType = (field: Element): boolean =>
  !LABELLED_TYPE.test((field as HTMLInputElement).type ?? "text") ||
  field.getAttribute("role") === "searchbox" ||
  ORDINARY_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "");

/** Returns what a person reads as the field's name: its labels and hints, or else the text beside it. */
function visibleNames(field: Element): string[] {
  const { labels, hints } = namesOf(field);
  const isOrdinary = [...hints, ...ownNames(field)].some(
    (name) => name.includes("@") || isOrdinaryFieldName(name),
  );
  if (labels.length > 0 || isOrdinary) return [...labels, ...hints];
  // What stands before a field with a hint, or before a message box, may be no label at all.
  const maxWords = hints.length > 0 ? 4 : localName(field) === "input" ? Number.POSITIVE_INFINITY : 8;
  const upTo = (words: number, texts: string[]) =>
    texts.filter((text) => text.trim().split(/\s+/).length <= words);
  return [...hints, ...upTo(maxWords, textsBefore(field)), ...upTo(4, [textAfter(field)])];
}

/** Whether something says that a field is for another thing than a card, such as a phone number or a search. */
export function isNamedOrdinary(field: Element): boolean {
  const { labels, hints } = namesOf(field);
  const names = [
    ...labels,
    ...hints,
    ...ownNames(field),
    labels.length > 0 ? "" : (textsBefore(field)[0] ?? ""),
  ];
  // A long text may only mention an order, as in "Pay for your order".
  return (
    hasOrdinaryType(field) || names.some((name) => name.split(" ").length <= 3 && isOrdinaryFieldName(name))
  );
}

function isLabelledSecret(field: Element): boolean {
  if (hasOrdinaryType(field)) return false;
  const isNumeric = matches(field, FOR_DIGITS);
  if (CARD_LAYOUT.test(field.getAttribute("placeholder") ?? "")) return true;
  return visibleNames(field).some(
    (name) => isSecretFieldName(name) || (isNumeric && BARE_LABEL.test(wordsOf(name))),
  );
}

/** Whether a field is a box of a code, which has one character in each, or of a number that its first box names. */
function isSecretBox(field: Element): boolean {
  const boxes = boxesAround(field);
  const [first] = boxes;
  if (!first) return false;
  const takesOne = (box: HTMLInputElement) =>
    box.maxLength === 1 ||
    (boxes.length >= 6 && box.inputMode === "numeric" && box.value.length <= 1 && !box.closest("td"));
  if (boxes.length >= 4 && boxes.every(takesOne)) return true;
  const { labels, hints } = namesOf(field);
  // A box with a name of its own is another field, unless the name only counts the boxes.
  const isUnnamed = [...labels, ...hints].every((name) => /\d|^x+$/i.test(name));
  const isAlike = (field as HTMLInputElement).maxLength > 0 || first.maxLength < 0;
  return first !== field && isUnnamed && isAlike && (secretFields.has(first) || isLabelledSecret(first));
}

function looksSecret(field: HTMLInputElement): boolean {
  if (field.type === "password" || field.type === "hidden") return true;
  if (NEVER_SECRET_TYPE.test(field.type)) return false;
  // A list's search box says "new-password" only to turn the browser's own suggestions off.
  const isListSearch = matches(field, "[role=combobox][autocomplete=new-password]");
  if (!isListSearch && SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "")) return true;
  if (ownNames(field).some((name) => name && isSecretFieldName(name))) return true;
  // The rest costs more, so it waits until there is a value to hide or one is about to be typed.
  const value = textIn(field);
  if (!value && !isFocused(field)) return false;
  if (isField(localName(field)) && filledSecrets.hide(value) !== value) return true;
  return isLabelledSecret(field) || isSecretBox(field) || /^(disc|circle|square)$/.test(textSecurity(field));
}

const textSecurity = (field: Element) => getComputedStyle(field).getPropertyValue("-webkit-text-security");

/** Whether an element is a field or an editable region that holds a password, a card detail, a code or a key. */
export function isSecret(element: Element): boolean {
  if (secretFields.has(element)) return true;
  if (!isField(localName(element)) && !isEditable(element)) return false;
  if (looksSecret(element as HTMLInputElement)) {
    secretFields.add(element);
    return true;
  }
  const value = textIn(element);
  if (isCardNumber(value)) cards.add(element);
  else if (cards.has(element) && /^(\D?\d){20}/.test(value)) cards.delete(element);
  return cards.has(element);
}
