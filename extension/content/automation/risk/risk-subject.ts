// Says what a risky control acts on: the item, the price, the recipient and the message, as a person may see them.
import { hideSecretsByShape } from "../../../../web/mirror/capture/secret-urls";
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { redactText } from "../../../shared/redact";
import { pricesIn, type Risk } from "../../../shared/risk-words";
import { fieldValue, isVisible, nameOf } from "../elements/describe-element";
import { queryDeep } from "../elements/find";
import { hidePrivateText, privacyModeOf, safeTruncate } from "../elements/privacy";
import {
  amountFields,
  BUTTONS,
  closestDeep,
  containersOf,
  formOf,
  isMessageField,
  LIKELY_DIALOGS,
  MAX_READ_CHARS,
  ROWS,
  recipientFields,
  selfAndAllAncestors,
  TEXT_AREAS,
  textOf,
  titleFields,
} from "./surroundings";

const MAX_FACT_CHARS = 240;
const MAX_LISTED = 4;
const MAX_LISTED_CHARS = 80;
const HEADINGS = "h1,h2,h3,h4,h5,h6,legend,[role=heading]";
const MENUS = "[role=menu],[role=toolbar],.dropdown-menu";
const NOT_CONTENT = `${BUTTONS},${MENUS},${TEXT_AREAS},nav,.btn,.button`;
const TOTAL =
  /(?<!\p{L}|sub.)(total|amount due|to pay|a pagar|gesamt\p{L}*|summe|итого)(?!\p{L})|合计|总计|合計|합계/iu;

/** Each is one line of the page's text, or "" if the page does not say. */
export interface Subject {
  item: string;
  nearby: string;
  selected: string;
  price: string;
  recipient: string;
  message: string;
  /** What was written in a field that the page does not call a message, such as a file's content. */
  text: string;
  files: string;
}

/** Puts page text on one short line. Secrets go first, since half of one would not be recognised. */
export function toShownLine(text: string, maxChars = MAX_FACT_CHARS): string {
  // A card number may be drawn as a box for each group of digits.
  const safe = redactText(hidePrivateText(text.replace(/(?<=\d{4})\s+(?=\d{4})/g, " ")));
  const lines = hideSecretsByShape(safe)
    .split("\n")
    .map((line) => toLine(line.replace(/\p{Cf}/gu, "")));
  return safeTruncate(lines.filter(Boolean).join(" · "), maxChars);
}

/** Lists the first few, and says how many more there are. */
function listOf(texts: string[]): string {
  const more = texts.length > MAX_LISTED ? ` and ${texts.length - MAX_LISTED} more` : "";
  const shown = texts.slice(0, MAX_LISTED).map((text) => toShownLine(text, MAX_LISTED_CHARS));
  return shown.join("; ") + more;
}

const shownText = (box: Element, except = NOT_CONTENT): string =>
  textOf(box, { isShown: true, except, skipsCollapsed: true });

const valuesOf = (fields: Element[]): string[] =>
  fields.flatMap((field) => (privacyModeOf(field) !== "block" && fieldValue(field)) || []);

/** The headings that stand directly above a box or one of its ancestors, such as a page's title and subtitle. */
function headingsAbove(box: Element): string {
  for (const one of selfAndAllAncestors(box)) {
    const siblings = [...(one.parentElement?.children ?? [])];
    const above = siblings.slice(0, siblings.indexOf(one)).filter((other) => matches(other, HEADINGS));
    const shown = above.filter(isVisible);
    if (shown.length > 0)
      return shown.length > 2 ? "" : shown.map((heading) => shownText(heading)).join("\n");
  }
  return "";
}

/** The last heading before a control, in the nearest container that has one. One of several sections does not count. */
function headingOf(control: Element): string {
  const isBefore = (one: Element) => one.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING;
  for (const box of containersOf(control)) {
    const headings = [...box.querySelectorAll(HEADINGS)].filter((one) => isBefore(one) && isVisible(one));
    const isOfSection = (one: Element) =>
      one.closest("fieldset,section,details")?.contains(control) === false;
    const isSectioned = headings.filter(isOfSection).length > 1;
    const own = isSectioned ? headings.filter((one) => !isOfSection(one)) : headings;
    if (isSectioned && own.length === 0) return headingsAbove(box);
    const names = own.slice(-MAX_LISTED).map((one) => shownText(one));
    const name = names.findLast((text) => text && pricesIn(text).length === 0);
    if (name) return name;
  }
  return "";
}

/** The text of the row that a control is in. A menu's entry or a list of buttons is no row. */
function rowText(control: Element): string | undefined {
  const start = closestDeep(control, MENUS) ?? control;
  for (const row of selfAndAllAncestors(start).filter((box) => matches(box, `${ROWS},${LIKELY_DIALOGS}`))) {
    const values = valuesOf(queryDeep(row, "input[type=text],input:not([type])").filter(isVisible));
    const text = [shownText(row), ...values].join("\n").trim();
    if (text && text !== shownText(control)) return text;
  }
  return undefined;
}

/** Whether a box has words of its own, besides links, labels and prices. */
const hasWords = (box: Element): boolean =>
  /\p{L}{2}|\*/u.test(shownText(box, `${NOT_CONTENT},label,select,a`));

/**
 * What a control is for: its row or dialog, or the text and heading of its nearest container. Text further off
 * is only `nearby`, since it may be about something else. A menu outside any row could be about anything.
 */
function itemOf(control: Element, risk: Risk | undefined): { item?: string; nearby?: string } {
  const row = rowText(control);
  if (row || closestDeep(control, "[role=menu]")) return { item: row };
  const [containers, except] = [containersOf(control), risk === "pay" ? NOT_CONTENT : `${NOT_CONTENT},label`];
  const box = containers.find(hasWords);
  // An item's name may be a link. In a larger box, links are navigation.
  const linked = containers.slice(0, 2).find((one) => one.querySelector("a[href]") && shownText(one));
  const nearest = linked && (!box || box.contains(linked)) ? linked : box;
  const [heading, text] = [headingOf(control), nearest ? shownText(nearest, except) : ""];
  if (heading || text) return { item: text.includes(heading) ? text : `${heading}\n${text}` };
  const wider = selfAndAllAncestors(control).slice(1).find(hasWords);
  return { nearby: wider && shownText(wider, except) };
}

/** The rows that are ticked in the list that a bulk action works on. */
function selectedRows(control: Element): string[] {
  if (closestDeep(control, `tr,[role=row],${LIKELY_DIALOGS}`)) return [];
  const ticked = `:is(${ROWS}):is([aria-selected=true]:not([role=tab]),:has(input[type=checkbox]:checked)):not(thead *)`;
  const scope = formOf(control) ?? control.ownerDocument.documentElement;
  const rows = queryDeep(scope, ticked).filter(isVisible);
  const ownList = closestDeep(control, ROWS)?.parentElement;
  const actsOnOwnRow = rows.some((row) => row.contains(control) || row.parentElement === ownList);
  return actsOnOwnRow ? [] : rows.map((row) => shownText(row)).filter(Boolean);
}

/** The last line with a word for "total", and the price on it or on the next. A long line gives only its prices. */
function totalIn(text: string): string | undefined {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  return lines
    .flatMap((line, at) => {
      if (!TOTAL.test(line)) return [];
      const whole = pricesIn(line).length > 0 ? line : `${line} ${pricesIn(lines[at + 1] ?? "")[0] ?? ""}`;
      const prices = pricesIn(whole);
      if (prices.length === 0) return [];
      return whole.length > MAX_LISTED_CHARS ? prices.join("; ") : whole;
    })
    .at(-1);
}

/** The total in a control's containers, and any prices nearer than it. Outside its containers only a total counts. */
function priceOf(control: Element): string {
  // The page still shows the price of the choice that is about to be replaced.
  if (matches(control, "option,[type=radio],[type=checkbox]")) return listOf(pricesIn(nameOf(control)));
  const containers = containersOf(control);
  const amounts = valuesOf(amountFields(formOf(control) ?? containers[0] ?? control).filter(isVisible));
  const texts = [control, ...containers].map((box) => textOf(box, { isShown: true }));
  const nearest = texts.find((text) => pricesIn(text).length > 0);
  if (nearest === undefined) {
    const page = textOf(control.ownerDocument.body, { isShown: true });
    const total = page.length <= MAX_READ_CHARS ? totalIn(page) : undefined;
    return listOf(total ? [...amounts, total] : amounts);
  }
  const prices = [...new Set(pricesIn(nearest).map((price) => price.replace(/\s*\n\s*/, "")))];
  const total = texts.map(totalIn).find(Boolean);
  if (!total) return listOf([...amounts, ...prices]);
  // The prices of a nearer box may be the item's, or only a fee or an offer.
  const others = totalIn(nearest) ? [] : prices.filter((price) => !pricesIn(total).includes(price));
  return listOf([...amounts, total, ...others]);
}

/** The values of the nearest "To" fields. An empty one may stand beside the addresses that it has taken. */
function recipientsOf(control: Element): string[] {
  const fields =
    containersOf(control)
      .map(recipientFields)
      .find((found) => found.length > 0) ?? [];
  return fields.flatMap((field) => {
    const beside = field.parentElement && shownText(field.parentElement, `label,select,${TEXT_AREAS}`);
    const addresses = field.parentElement?.contains(control)
      ? []
      : (beside?.match(/[^\s@]{1,64}@\S+/g) ?? []);
    return [...addresses, ...valuesOf([field])];
  });
}

/** The filled text areas and message fields that are nearest to a control. */
function writtenFields(control: Element): Element[] {
  const isWritten = (field: Element) =>
    valuesOf([field]).length > 0 && isVisible(field) && (matches(field, TEXT_AREAS) || isMessageField(field));
  const fields = containersOf(control).map((box) => queryDeep(box, `input,${TEXT_AREAS}`).filter(isWritten));
  return fields.find((found) => found.length > 0) ?? [];
}

/** The names of the files that are chosen in a control's form or containers. */
function chosenFiles(control: Element): string[] {
  const fields = containersOf(control).flatMap((box) => queryDeep<HTMLInputElement>(box, "input[type=file]"));
  return [...new Set(fields)]
    .filter((field) => privacyModeOf(field) !== "block")
    .flatMap((field) => [...(field.files ?? [])].map(({ name }) => hidePrivateText(name, field)));
}

/** What a form for writing is about: its title field, or else its heading. Its other text is an editor's labels. */
function topicOf(control: Element, isWritten: boolean): string | undefined {
  const form = formOf(control);
  const hasEditor = form && !rowText(control) && queryDeep(form, TEXT_AREAS).some(isVisible);
  if (!isWritten && !hasEditor) return undefined;
  return valuesOf(form ? titleFields(form).filter(isVisible) : []).join("\n") || headingOf(control);
}

/** Without a `risk`, as when only the model calls the step risky, it gives whatever the page says. */
export function subjectOf(control: Element, risk: Risk | undefined): Subject {
  const may = (...kinds: Risk[]) => !risk || kinds.includes(risk);
  const recipient = (may("send", "pay") ? recipientsOf(control) : [])
    .map((one) => toShownLine(one, MAX_READ_CHARS))
    .join(", ");
  const written = may("send") ? writtenFields(control) : [];
  const messages = written.filter((field) => recipient || isMessageField(field));
  const lineOf = (fields: Element[]) => toShownLine(valuesOf(fields).join("\n"));
  const topic = risk === "send" ? topicOf(control, written.length > 0) : undefined;
  const { item, nearby } = topic === undefined ? itemOf(control, risk) : { item: topic, nearby: "" };
  const ownText = shownText(control);
  const withoutLabel = (text = "") =>
    toShownLine(
      text
        .split("\n")
        .filter((line) => line.trim() !== ownText)
        .join("\n"),
    );
  const selected = may("delete", "confirm") ? selectedRows(control) : [];
  // Text around a bulk action would name rows that it leaves alone. Its heading stays, as the ticks may be unrelated.
  const isBulk = selected.length > 0 && !closestDeep(control, ROWS);
  return {
    item: isBulk ? "" : withoutLabel(item),
    nearby: withoutLabel(isBulk ? headingsAbove(control) : nearby),
    selected: listOf(selected),
    price: may("pay") ? priceOf(control) : "",
    recipient: safeTruncate(recipient, 4 * MAX_FACT_CHARS),
    message: lineOf(messages),
    text: lineOf(written.filter((field) => !messages.includes(field))),
    files: may("send") ? listOf(chosenFiles(control)) : "",
  };
}
