// Reads what stands around a control: its containers, their visible text, and their payment and message fields.

import { maskText } from "../../../../web/mirror/capture/privacy";
import { readText } from "../../../../web/mirror/capture/secret-echoes";
import { isSecret, secretState } from "../../../../web/mirror/capture/secret-fields";
import { wordsOf } from "../../../../web/mirror/capture/secret-names";
import { isElement, matches } from "../../../../web/mirror/dom";
import { isInjectedUi } from "../../dom/injected-ui";
import { shadowRootOf } from "../../dom/shadow-roots";
import { selfAndAncestors } from "../elements/boxes";
import { isVisible, nameOf } from "../elements/describe-element";
import { queryDeep } from "../elements/find";
import { ARIA_DIALOGS } from "../elements/popups";
import { privacyModeOf } from "../elements/privacy";
import { safeTextOf } from "../elements/secret-occurrences";
import { cardFields } from "../vault/field-detection";

export const BUTTONS =
  "button,input[type=submit],input[type=button],input[type=image],[role=button],[role=menuitem]";
/** A class name is enough here, where a mistake can only add a question. */
export const LIKELY_DIALOGS = `dialog,${ARIA_DIALOGS},.modal`;
export const ROWS = "tr,li,article,[role=row],[role=listitem]";
export const TEXT_AREAS = "textarea,[contenteditable]:not([contenteditable=false])";
/** A box with more text than this is a part of the page, and no longer about one control. */
export const MAX_CONTAINER_CHARS = 600;
export const MAX_READ_CHARS = 20_000;
const MAX_READ_NODES = 20_000;
const PAYMENT_FRAME =
  /stripe|braintree|adyen|paypal|squareup|klarna|mollie|recurly|chargebee|paddle|redsys|mercadopago|checkout|payment|\bcard\b|tarjeta/i;
const AMOUNT_NAME = /\b(amount|donation|bid|importe|monto|betrag|montant|сумма)\b/;
const RECIPIENT_NAME =
  /(^|\| )(to|cc|bcc|para|an|à|кому)( (email|address|field))? ?:?( \||$)|recipient|payee|beneficiar|destinat|empfänger|получател|收件人|宛先|받는/;
const TITLE_NAME = /\b(title|subject|título|asunto|titel|betreff|titre|objet)\b/;
const MESSAGE_NAME = /message|reply|comment|chat|mensaje|respuesta|comentario|nachricht|kommentar|сообщени/;

const readings = new Map<Element, Map<string, unknown>>();

/** Reads a box once for the current task, in which the page cannot change. Many controls share one form. */
function readOnce<T>(box: Element, key: string, read: () => T): T {
  if (readings.size === 0) queueMicrotask(() => readings.clear());
  const known = readings.get(box) ?? new Map<string, unknown>();
  readings.set(box, known);
  if (!known.has(key)) known.set(key, read());
  return known.get(key) as T;
}

/** Returns the element, then the ancestors that it is drawn in, also those around a same-origin frame. */
export const selfAndAllAncestors = (element: Element): Element[] => selfAndAncestors(element, null);

/** Like `closest`, but it follows slots, and leaves shadow roots and same-origin frames. */
export const closestDeep = (element: Element, selector: string): Element | undefined =>
  selfAndAllAncestors(element).find((one) => matches(one, selector));

export const formOf = (control: Element): Element | undefined =>
  (control as HTMLButtonElement).form ?? closestDeep(control, "form");

function childrenOf(element: Element): Iterable<Node> {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].flatMap((one) => [...one.childNodes]);
  return assigned.length > 0 ? assigned : (shadowRootOf(element) ?? element).childNodes;
}

/** Whether an element names a choice that was not taken, such as another plan. */
const isUnchosen = (element: Element): boolean =>
  element instanceof HTMLLabelElement &&
  element.control !== null &&
  matches(element.control, "[type=radio]:not(:checked)");

/** A text node without the vault's secrets, and without what was typed into a secret field. */
const shownTextOf = (text: Text): string =>
  safeTextOf(text) === text.data ? readText(text, secretState.typed.list, true) : safeTextOf(text);

interface TextOptions {
  /** Set for text that a person will see. Without it the text is unmasked, and must stay in the page. */
  isShown?: boolean;
  /** A selector for elements to leave out. */
  except?: string;
  /** Set to read only the summary of a closed `details`. */
  skipsCollapsed?: boolean;
  /** Reading stops once the text is longer than this. */
  maxChars?: number;
}

/** Returns a box's visible text, a line for each block. Struck-out text and choices not taken are left out. */
export const textOf = (box: Element, options: TextOptions = {}): string =>
  readOnce(box, JSON.stringify(options), () => collectText(box, options));

function collectText(
  box: Element,
  { isShown, except, skipsCollapsed, maxChars = MAX_READ_CHARS }: TextOptions,
): string {
  // Looking at the end of `text` itself would copy all of it for each node.
  let [text, last, nodes] = ["", "", 0];
  const add = (more: string): void => {
    text += more;
    last = more.at(-1) ?? last;
  };
  const read = (node: Node): void => {
    const mode = isShown ? privacyModeOf(node) : undefined;
    if (mode === "block") return;
    if (node instanceof Text) {
      const words = (isShown ? shownTextOf(node) : node.data).replace(/[ \t\r\n]+/g, " ");
      if (words !== " " || last.trim()) add(mode ? maskText(words) : words);
    }
    if (!isElement(node) || isInjectedUi(node) || isUnchosen(node)) return;
    if (isShown && matches(node, `select,${TEXT_AREAS}`) && isSecret(node)) return;
    if (matches(node, "script,style,textarea") || (except && node !== box && matches(node, except))) return;
    const { display, visibility, textDecorationLine } = getComputedStyle(node);
    if (display === "none" || visibility === "hidden" || textDecorationLine.includes("line-through")) return;
    const gap = /^(inline|contents)$/.test(display) && !matches(node, "br,sup") ? "" : "\n";
    if (last !== "\n") add(gap);
    const isCollapsed = skipsCollapsed && matches(node, "details:not([open])");
    for (const child of isCollapsed ? node.querySelectorAll(":scope > summary") : childrenOf(node)) {
      if (text.length > maxChars || nodes++ > MAX_READ_NODES) return;
      read(child);
    }
    if (last !== "\n") add(gap);
  };
  read(box);
  return text.length > maxChars ? text : text.trim();
}

/** Returns the boxes that are about a control, the nearest first: its small ancestors, its form and its dialog. */
export function containersOf(control: Element): Element[] {
  const small: Element[] = [];
  for (const box of selfAndAllAncestors(control).slice(1)) {
    if (textOf(box, { maxChars: MAX_CONTAINER_CHARS }).length > MAX_CONTAINER_CHARS) break;
    small.push(box);
    if (matches(box, `${LIKELY_DIALOGS},tr,[role=row],nav,body`)) break;
  }
  return [...new Set([...small, formOf(control), closestDeep(control, LIKELY_DIALOGS)])].filter(
    (box) => !!box,
  );
}

/** A field's name, id, placeholder and label, in lower-case words. */
const fieldWords = (field: Element): string =>
  [...["name", "id", "placeholder"].map((name) => field.getAttribute(name) ?? ""), nameOf(field)]
    .map((name) => wordsOf(name).toLowerCase().trim())
    .join(" | ");

const fieldsNamed = (box: Element, selector: string, name: RegExp): Element[] =>
  readOnce(box, `${selector} ${name}`, () =>
    queryDeep(box, selector).filter((field) => name.test(fieldWords(field))),
  );

/** Whether a box asks for a card, in its own fields or in a payment provider's frame. */
export const asksForCard = (box: Element): boolean => readOnce(box, "card", () => hasCardFields(box));

function hasCardFields(box: Element): boolean {
  const isPaymentFrame = (frame: Element) =>
    ["src", "title", "name"].some((name) =>
      PAYMENT_FRAME.test(frame.getAttribute(name)?.split("?")[0] ?? ""),
    );
  if (queryDeep(box, "iframe").some((frame) => isVisible(frame) && isPaymentFrame(frame))) return true;
  const fields = queryDeep(box, "input,select");
  if (fields.some((field) => matches(field, "[autocomplete*='cc-' i]") && isVisible(field))) return true;
  const card = fields.length > 0 ? readOnce(document.documentElement, "cardFields", cardFields) : undefined;
  return [...(card?.get("number") ?? []), ...(card?.get("cvv") ?? [])].some((field) =>
    fields.includes(field),
  );
}

export const amountFields = (box: Element): Element[] =>
  fieldsNamed(box, "input:not([type=radio],[type=checkbox],[type=submit],[type=button])", AMOUNT_NAME);

export const titleFields = (box: Element): Element[] =>
  fieldsNamed(box, "input[type=text],input:not([type])", TITLE_NAME);

export const recipientFields = (box: Element): Element[] =>
  fieldsNamed(
    box,
    `input:not([type=hidden],[type=date],[type=number],[type=submit]),select,${TEXT_AREAS}`,
    RECIPIENT_NAME,
  );

export const isMessageField = (field: Element): boolean =>
  MESSAGE_NAME.test(fieldWords(field)) && !isSearchField(field);

export const isSearchField = (field: Element): boolean =>
  matches(field, "[type=search],[role=searchbox],[name=q]") ||
  closestDeep(field, "search,[role=search]") !== undefined ||
  /search|filter|\bsort|buscar|suche|recherche|поиск|搜索|検索|검색/.test(fieldWords(field));
