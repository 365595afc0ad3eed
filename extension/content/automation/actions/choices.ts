// Finds the lists that a page draws itself, such as ARIA comboboxes and listboxes, and reads their state.
import { isElement, matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { focusedElement, isWithin } from "../../dom/shadow-roots";
import { slottedIn } from "../elements/boxes";
import { fieldValue, isVisible, renderedText } from "../elements/describe-element";
import { queryDeep } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import { TEXT_FIELDS } from "./editors";

/** Fomantic's dropdowns have no ARIA unless an app adds it. */
const FOMANTIC = ".ui.dropdown";
/** Before version 4, select2 has no combobox role on the box that it draws. */
const OLD_SELECT2 = ".select2-container:has(>.select2-choice,>.select2-choices)";
const TRIGGERS = `${FOMANTIC},${OLD_SELECT2},[role=combobox],[aria-haspopup]:not([aria-haspopup=false]),[aria-autocomplete=list],[aria-autocomplete=both]`;
const LISTS = `${TRIGGERS},[role=listbox]`;
/** Selects a class of Ant Design under any prefix, since an app may replace `ant` with its own. */
export const antClass = (name: string): string => `:is([class$="-${name}"],[class*="-${name} "])`;
/** Ant Design draws its options without roles. Those with roles are a few stand-ins in a listbox of no size. */
const ANT_OPTION = antClass("select-item-option");
/** Choices.js gives the role to the labels of its choices too. */
const OPTIONS = `[role=option]:not(.choices__inner *),[role^=menuitem],[role=treeitem],${FOMANTIC} .menu .item,${ANT_OPTION}`;
const CHOSEN = `[aria-selected=true],[aria-checked=true],${FOMANTIC} .item:is(.active,.checked),${antClass("select-item-option-selected")}`;
const REMOVE_BUTTONS = `:is([aria-label^=remove i],[title^=remove i]):not([aria-label^='remove all' i],[title^='remove all' i],.select2-selection__clear),.select2-selection__choice__remove,.ui.label>.delete,${antClass("select-selection-item-remove")},.el-tag__close,.select2-search-choice>.select2-search-choice-close`;
/** How many ancestors of a combobox may hold its chips, and of a popup its search box. */
export const MAX_WRAPPERS = 3;

export const normalizeLabel = (text: string): string => toLine(text.normalize("NFKC")).toLowerCase();

const isShown = (element: Element): boolean => isVisible(element) && privacyModeOf(element) !== "block";

/** Whether a native select is only the store behind a list that the page draws. */
function isHiddenSelect(select: Element): boolean {
  const { width, height } = select.getBoundingClientRect();
  return !isVisible(select) || Math.min(width, height) <= 2 || matches(select, "[hidden],[aria-hidden=true]");
}

/** Returns the one list that an element is, is part of, or wraps. */
function listAt(element: Element): Element | undefined {
  const outer =
    element.closest(`${FOMANTIC},${OLD_SELECT2}`) ??
    element.closest("[role=combobox]") ??
    element.closest(LISTS);
  if (outer && !matches(outer, "select")) return outer;
  const inner = queryDeep(element, LISTS).filter((one) => isVisible(one) && !matches(one, "select"));
  const triggers = inner.filter((one) => matches(one, TRIGGERS));
  const [first, ...others] = triggers.length > 0 ? triggers : inner;
  return others.every((other) => first?.contains(other)) ? first : undefined;
}

/** Returns the native select and the drawn list that a field stands for. It may have either or both. */
export function listsOf(field: Element): { native?: HTMLSelectElement; drawn?: Element } {
  if (field instanceof HTMLSelectElement) {
    if (!isHiddenSelect(field)) return { native: field };
    const { previousElementSibling: previous, nextElementSibling: next, parentElement: parent } = field;
    if (previous && matches(previous, OLD_SELECT2)) return { native: field, drawn: previous };
    const isOwnWrapper = parent && !matches(parent, "body,form") && parent.children.length <= MAX_WRAPPERS;
    const drawn = field.closest(LISTS) ?? (next && listAt(next)) ?? (isOwnWrapper ? listAt(parent) : null);
    return { native: field, drawn: drawn && drawn !== field && isVisible(drawn) ? drawn : undefined };
  }
  const drawn = listAt(field);
  const around = [drawn, drawn?.parentElement, drawn?.parentElement?.parentElement];
  const selects = around.flatMap((one) => [
    one?.querySelector("select"),
    one?.previousElementSibling,
    one?.nextElementSibling,
  ]);
  const native = selects
    .filter((one) => one instanceof HTMLSelectElement)
    .find((one) => listsOf(one).drawn === drawn);
  return { drawn, native };
}

/** Whether a list's text field takes no typing, or only searches its options for a hidden field. */
export const takesOnlyOptions = (list: Element): boolean =>
  matches(
    list,
    `${FOMANTIC},${OLD_SELECT2},input[role=combobox]:is([readonly],[inputmode=none]):not([aria-haspopup=dialog])`,
  ) || listsOf(list).native !== undefined;

/** Returns the options in a list's own markup that it marks as chosen, also while it is closed. */
export const markedOptionsOf = (list: Element): Element[] =>
  queryDeep(list, OPTIONS).filter((option) => isChosen(option) && privacyModeOf(option) !== "block");

export function visibleOptionsIn(root: Document | Element): Element[] {
  const slotted = isElement(root) ? slottedIn(root).filter(isElement) : [];
  const given = slotted.flatMap((one) => (matches(one, OPTIONS) ? one : queryDeep(one, OPTIONS)));
  return [...queryDeep(root, OPTIONS), ...given].filter(
    (option) => isShown(option) && isVisible(option.closest("[role=listbox]") ?? option),
  );
}

/** Returns the popups that a list, or a control in it, names as its own. */
export function popupsOf(list: Element): Element[] {
  const root = list.getRootNode() as Document;
  return [list, ...list.querySelectorAll("[aria-controls],[aria-owns]")]
    .flatMap((one) => `${one.getAttribute("aria-controls")} ${one.getAttribute("aria-owns")}`.split(/\s+/))
    .flatMap((id) => root.getElementById(id) ?? [])
    .map((popup) => popup.closest(antClass("select-dropdown")) ?? popup);
}

/** Returns a list's visible options. If it names no popup, they are those that `earlier` does not have. */
export function optionsOf(list: Element, earlier: ReadonlySet<Element>): Element[] {
  const popups = popupsOf(list);
  const own = [...new Set([list, ...popups].flatMap(visibleOptionsIn))];
  if (own.length > 0 || popups.some(isVisible) || matches(list, FOMANTIC)) return own;
  return visibleOptionsIn(document).filter((option) => !earlier.has(option));
}

export const optionLabel = (option: Element): string =>
  toLine(renderedText(option)) || toLine(option.getAttribute("aria-label") ?? "");

/** In Gitea's sidebar menus, which have a selection mode, `.active` only marks the last click. */
export const isChosen = (option: Element): boolean =>
  matches(option, option.closest("[data-selection-mode]") ? ".checked" : CHOSEN);

/** Whether `wanted` is one part of a label such as "Shop | order | Can view order" or "France (FR)". */
export const hasLabelPart = (label: string, wanted: string): boolean =>
  wanted.trim() !== "" &&
  normalizeLabel(label)
    .split(/ [|/>›»·–—-] |: |[()]/)
    .some((part) => part.trim() === normalizeLabel(wanted));

/** Finds an option by its label or value, or else by a part that only it has, such as a name above a description. */
export function matchOption(options: Element[], wanted: string): Element | undefined {
  const isWanted = (text: string | null) => text !== null && normalizeLabel(text) === normalizeLabel(wanted);
  const hasPart = (option: Element) =>
    hasLabelPart(optionLabel(option), wanted) ||
    [...option.childNodes, ...option.querySelectorAll("*")].some(({ textContent }) => isWanted(textContent));
  const whole =
    options.find((option) => optionLabel(option) === wanted) ??
    options.find((option) => isWanted(optionLabel(option))) ??
    options.find((one) =>
      ["aria-label", "data-value", "value"].map((name) => one.getAttribute(name)).some(isWanted),
    );
  const [partial, ...others] = whole || !wanted.trim() ? [] : options.filter(hasPart);
  return whole ?? (others.length === 0 ? partial : undefined);
}

/** Returns the field that filters a list: in the list itself, or one that came with its popup. */
export function searchBoxOf(list: Element, earlier: ReadonlySet<Element>): Element | undefined {
  const isBox = (one: Element) =>
    matches(one, TEXT_FIELDS) && !matches(one, ":read-only,[inputmode=none]") && isShown(one);
  const own = [list, ...queryDeep(list, TEXT_FIELDS)].find(isBox);
  const added = queryDeep(document, TEXT_FIELDS).filter((one) => !earlier.has(one) && isBox(one));
  return own ?? added.find((one) => one === focusedElement()) ?? added[0];
}

/** Returns the largest element around a list that holds no other field. */
function wrapperOf(list: Element): Element {
  let wrapper = list;
  for (let depth = 0; depth < MAX_WRAPPERS && !matches(wrapper, `${FOMANTIC},.select2`); depth++) {
    const parent = wrapper.parentElement;
    const isOther = (field: Element) => !isWithin(field, list) && isVisible(field);
    if (
      !parent ||
      matches(parent, "body,form,tr,li") ||
      queryDeep(parent, `${TEXT_FIELDS},select,${TRIGGERS}`).some(isOther)
    )
      break;
    wrapper = parent;
  }
  return wrapper;
}

/** Returns the chips that show a multiple choice, each with its label and the button that removes it. */
export function chipsOf(list: Element): { label: string; button: Element }[] {
  return queryDeep(wrapperOf(list), REMOVE_BUTTONS).flatMap((button) => {
    const chip = button.parentElement;
    if (!chip || chip.contains(list) || chip.querySelectorAll(REMOVE_BUTTONS).length > 1 || !isShown(button))
      return [];
    const parts = [...chip.childNodes].filter(
      (node) => node !== button && !(node instanceof HTMLButtonElement),
    );
    const label = toLine(parts.map(({ textContent }) => textContent).join(""));
    return label ? { label, button } : [];
  });
}

/** Returns the box in which an empty input stands beside its choice. The input may have a wrapper of its own. */
function boxWithChoice(input: Element): Element | null {
  const [parent, wrapper] = [input.parentElement, wrapperOf(input)];
  return (
    [parent, parent?.parentElement].find((box) => box && wrapper.contains(box) && renderedText(box).trim()) ??
    parent
  );
}

/** Returns the text that a closed list shows as its choice, with private text still in it. */
export function shownChoice(list: Element): string {
  const input = [list, ...list.querySelectorAll("input")].find(
    (one) => matches(one, "input") && isVisible(one),
  );
  const text = list.querySelector(":scope>.text") ?? (matches(list, "input") ? boxWithChoice(list) : list);
  return (input && fieldValue(input)) || toLine(renderedText(text ?? list));
}
