// Decides whether using a control may pay, send or delete: by its words first, and then by the page around it.
import { wordsOf } from "../../../../web/mirror/capture/secret-names";
import { matches } from "../../../../web/mirror/dom";
import {
  isAgreementLabel,
  isBrowsingLabel,
  isNextStepLabel,
  isReplyLabel,
  pricesIn,
  type Risk,
  riskOfButton,
  riskOfMessage,
  riskOfWords,
} from "../../../shared/risk-words";
import { isVisible, nameOf } from "../elements/describe-element";
import { queryDeep } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import {
  amountFields,
  asksForCard,
  BUTTONS,
  closestDeep,
  containersOf,
  formOf,
  isMessageField,
  isSearchField,
  LIKELY_DIALOGS,
  MAX_CONTAINER_CHARS,
  selfAndAllAncestors,
  TEXT_AREAS,
  textOf,
} from "./surroundings";

/** Longer text in a link or a clickable box is a headline or a paragraph, not a command. */
export const MAX_COMMAND_CHARS = 60;
const MAX_ICON_PARTS = 5;
/** Controls that only show, hide or choose something. */
const SWITCHES =
  "summary,[type=reset],[aria-expanded],[aria-pressed],[aria-checked],[aria-haspopup]:not([aria-haspopup=false]),[role=tab],[role=option],[data-toggle],[data-bs-toggle],[data-dismiss],[data-bs-dismiss]";
const COLUMN_HEADERS = "thead,[role=columnheader],[aria-sort]";

/** A control's words. Masking hides them from people and models, but must not hide a risk. */
function unmaskedLabel(control: Element): string {
  const isMasked = privacyModeOf(control) !== undefined || /^[*\s]+$/.test(nameOf(control));
  if (!isMasked) return nameOf(control) || textOf(control);
  const value = matches(control, BUTTONS) && control.getAttribute("value");
  return control.getAttribute("aria-label") || textOf(control) || value || "";
}

/** The ids and classes of a control and its icon, as words. */
const markupOf = (control: Element): string =>
  [control, ...[...control.querySelectorAll("*")].slice(0, MAX_ICON_PARTS)]
    .flatMap((part) => ["id", "class"].map((name) => wordsOf(part.getAttribute(name) ?? "")))
    .join(" ");

/** Whether it is a link that loads another page, as opposed to one that runs a script. */
const isPageLink = (control: Element): boolean =>
  matches(control, "a[href]:not([onclick],[data-method],[data-turbo-method])") &&
  !/^(#!?$|javascript:|$)/i.test(control.getAttribute("href") ?? "");

const isSubmit = (control: Element): boolean =>
  /^(submit|image)$/.test((control as HTMLButtonElement).type) && formOf(control) !== undefined;

function isSearchForm(form: Element): boolean {
  const fields = queryDeep(form, "input:not([type=hidden],[type=submit],[type=image]),select").filter(
    isVisible,
  );
  return fields.length > 0 && fields.every(isSearchField);
}

/** The risk of what an "OK" agrees to: its dialog's text, the action chosen beside it, or its form's address. */
function agreedRisk(control: Element): Risk | undefined {
  const dialog = closestDeep(control, LIKELY_DIALOGS);
  if (dialog) return riskOfMessage(textOf(dialog, { except: BUTTONS }));
  const texts = containersOf(control).map((box) => textOf(box, { except: `${BUTTONS},a` }));
  const action = formOf(control)?.getAttribute("action")?.split("?")[0] ?? "";
  return riskOfWords(texts.find(Boolean) ?? "") ?? riskOfWords(wordsOf(action));
}

/** The risk that the page gives to a control whose own words name none. */
function riskFromPage(control: Element, label: string): Risk | undefined {
  const [form, containers] = [formOf(control), containersOf(control)];
  // The only way to submit a card pays, even if it says "Download".
  const isOnlySubmit =
    form && isSubmit(control) && queryDeep(form, "button,input").filter(isSubmit).length === 1;
  if (isOnlySubmit && asksForCard(form)) return "pay";
  if (form && isSearchForm(form)) return undefined;
  if (isBrowsingLabel(label)) return /^apply\P{L}*$/iu.test(label) ? chosenRisk(containers) : undefined;
  // A nameless icon or a "+" beside a price changes a quantity or a view.
  const isNamed = /\p{L}{2}/u.test(label) || pricesIn(label).length > 0;
  if (!isNamed && matches(control, BUTTONS) && !isSubmit(control)) return undefined;
  const outermost = containers.filter((box) => !containers.some((one) => one !== box && one.contains(box)));
  if (outermost.some(asksForCard)) return "pay";
  if (isNextStepLabel(label)) return undefined;
  const agreed = isAgreementLabel(label) ? agreedRisk(control) : undefined;
  if (agreed) return agreed;
  const hasPrice = [control, ...containers].some((box) => pricesIn(textOf(box)).length > 0);
  if ((isNamed || form) && (hasPrice || (form && amountFields(form).length > 0))) return "pay";
  const texts = (form ? [form] : containers).flatMap((box) => queryDeep(box, TEXT_AREAS));
  if (isReplyLabel(label) && (isSubmit(control) || texts.some(isVisible))) return "send";
  return isSubmit(control) && texts.some((text) => isVisible(text) && isMessageField(text))
    ? "send"
    : undefined;
}

/** The risk of the bulk action that is chosen in a list beside the control. */
function chosenRisk(containers: Element[]): Risk | undefined {
  const [list] = containers.flatMap((box) => queryDeep(box, "select"));
  return list && riskOfWords(textOf(list));
}

/** Whether the text nearest to a control, besides buttons and links, speaks of deleting. */
function confirmsDeletion(control: Element): boolean {
  const read = (box: Element) => textOf(box, { except: `${BUTTONS},a`, maxChars: MAX_CONTAINER_CHARS });
  const box = selfAndAllAncestors(control).slice(1).find(read);
  return box !== undefined && riskOfMessage(read(box)) === "delete";
}

/** The risk of clicking a button, a link or a clickable box. */
export function riskOfControl(control: Element): Risk | undefined {
  const risk = statedRisk(control);
  return risk === "confirm" && confirmsDeletion(control) ? "delete" : risk;
}

/** The risk that a control's words give it, or else the page around it. */
function statedRisk(control: Element): Risk | undefined {
  const label = unmaskedLabel(control).replace(/\s+/g, " ");
  const isButton = matches(control, BUTTONS);
  const words = isButton ? label : label.slice(0, MAX_COMMAND_CHARS);
  // An accessible name may differ from what is written on the button.
  const named = riskOfWords(words) ?? (isButton ? riskOfWords(textOf(control)) : undefined);
  const drawn = /\p{L}/u.test(label) ? undefined : riskOfWords(markupOf(control));
  if (named ?? drawn) return named ?? drawn;
  if (matches(control, SWITCHES) || closestDeep(control, COLUMN_HEADERS)) return undefined;
  if (!isButton && (label.length > MAX_COMMAND_CHARS || control.querySelector("img,h1,h2,h3,h4,h5,h6")))
    return undefined;
  const looksLikeButton = isButton || /\b(btn|button)\b/i.test(control.getAttribute("class") ?? "");
  if (isPageLink(control)) return looksLikeButton ? riskOfButton(words) : undefined;
  return (
    riskOfButton(words) ??
    (looksLikeButton || isAgreementLabel(label) ? riskFromPage(control, label) : undefined)
  );
}

/** The risk of a field that submits without a button: on Enter, or when it changes. */
export function riskOfField(field: Element): Risk | undefined {
  if (isSearchField(field)) return undefined;
  return isMessageField(field) ? "send" : riskFromPage(field, unmaskedLabel(field));
}
