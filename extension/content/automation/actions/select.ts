// The page's side of select_option: sets a native select, and tells the worker what to click in a drawn list.
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { ToolError } from "../../../shared/errors";
import { chooseOption, dispatchChange } from "../../dom/select-option";
import { focusedElement } from "../../dom/shadow-roots";
import { fieldValue, isDisabled, isVisible, MENU_BUTTONS, renderedText } from "../elements/describe-element";
import { find, queryDeep } from "../elements/find";
import { hidePrivateText } from "../elements/privacy";
import { handleOf } from "../elements/refs";
import { nextFrame } from "./actionability";
import {
  antClass,
  chipsOf,
  hasLabelPart,
  isChosen,
  listsOf,
  markedOptionsOf,
  matchOption,
  normalizeLabel,
  optionLabel,
  optionsOf,
  popupsOf,
  searchBoxOf,
  shownChoice,
  visibleOptionsIn,
} from "./choices";
import { TEXT_FIELDS } from "./editors";
import { inspectField } from "./fields";

const MAX_CHOICES = 50;

/** The options and fields that were visible before the list was opened, and so are not its popup's. */
let earlier: ReadonlySet<Element> = new Set();
/** What the search box held before it was typed in. It stays here, since it may be private. */
let earlierSearch: string | undefined;
/** Where the options were last scrolled to. */
let scrolledTo = 0;

function nativeOption(select: HTMLSelectElement, wanted: string): HTMLOptionElement | undefined {
  const options = [...select.options];
  const whole =
    options.find(({ value }) => value === wanted) ??
    options.find(({ label }) => toLine(label) === wanted) ??
    options.find(({ label, value }) => [label, value].map(normalizeLabel).includes(normalizeLabel(wanted)));
  const partial = whole ? [] : options.filter(({ label }) => hasLabelPart(label, wanted));
  return whole ?? (partial.length === 1 ? partial[0] : undefined);
}

/** Returns handles for a field's native select and drawn list, and whether the select has all of `wanted`. */
export function inspectList(selector: string, wanted: string[]) {
  const element = find(selector);
  const own = listsOf(element instanceof HTMLLabelElement ? (element.control ?? element) : element);
  const { native, drawn } = own.native || own.drawn ? own : listsOf(find(inspectField(selector).handle));
  earlier = new Set([...visibleOptionsIn(document), ...queryDeep(document, TEXT_FIELDS).filter(isVisible)]);
  earlierSearch = undefined;
  return {
    native: native && handleOf(native),
    drawn: drawn && handleOf(drawn),
    isInNative: native !== undefined && wanted.every((one) => nativeOption(native, one)),
  };
}

/** Returns a handle for the list of a field that has been typed in. Only a popup that it names counts as its own. */
export function inspectSuggestions(selector: string): string | undefined {
  const { drawn } = listsOf(find(selector));
  earlier = new Set(visibleOptionsIn(document));
  return drawn && handleOf(drawn);
}

/** Chooses options of a native select by value or label. Returns "done", or the key that completes the choice. */
export function pickOptions(
  selector: string,
  wanted: string[],
  { replaces, byKey }: { replaces: boolean; byKey: boolean },
) {
  const select = find(selector) as HTMLSelectElement;
  const options = wanted.map((one) => {
    const option = nativeOption(select, one);
    const choices = [...select.options]
      .slice(0, MAX_CHOICES)
      .map(({ label }) => hidePrivateText(label, select));
    if (!option) throw new ToolError("OPTION_NOT_FOUND", `The list has no “${one}”.`, { choices });
    if (isDisabled(option)) throw new ToolError("ELEMENT_DISABLED", `“${one}” is disabled.`);
    return option;
  });
  if (isDisabled(select)) throw new ToolError("ELEMENT_DISABLED", "The list is disabled.");
  if (select.multiple) {
    for (const option of select.options)
      option.selected = options.includes(option) || (option.selected && !replaces);
    dispatchChange(select);
    return "done";
  }
  const [option] = options;
  if (!option || options.length > 1)
    throw new ToolError("INVALID_ARGUMENTS", "The list takes exactly one value.");
  const canUseKey =
    byKey &&
    select.size <= 1 &&
    isVisible(select) &&
    !matches(select, "[aria-hidden=true]") &&
    getComputedStyle(option).display !== "none" &&
    getComputedStyle(select).appearance !== "base-select";
  return chooseOption(select, option.index, canUseKey);
}

/** Whether a native select has all of `wanted` chosen. */
export function holdsOptions(selector: string, wanted: string[]): boolean {
  const select = find(selector) as HTMLSelectElement;
  return wanted.every((one) => nativeOption(select, one)?.selected);
}

function takesSeveral(list: Element, options: Element[], hasChips: boolean): boolean {
  const selector = `[aria-multiselectable=true],[role=menuitemcheckbox],[data-selection-mode=multiple] *,select[multiple],.ui.dropdown.multiple,.select2-selection--multiple,${antClass("select-multiple")} *,.el-select-dropdown.is-multiple *`;
  const listbox = options[0]?.closest("[role=listbox]");
  const parts = [list, ...popupsOf(list), ...(listbox ? [listbox] : [])];
  return (
    listsOf(list).native?.multiple ||
    parts.some((one) => matches(one, selector) || one.querySelector(selector)) ||
    hasChips ||
    options.filter((one) => one.role === "option" && isChosen(one)).length > 1
  );
}

/** Returns the label that a list draws for `wanted`, which may be the value of an option in its native select. */
function drawnLabel(list: Element, wanted: string): string {
  const { native } = listsOf(list);
  return toLine((native && nativeOption(native, wanted)?.label) || wanted);
}

/** The labels of the choices in a drawn list's hidden select. Undefined if it has none, or one that holds only values. */
function storedLabels(list: Element): string[] | undefined {
  const { native } = listsOf(list);
  const options = [...(native?.selectedOptions ?? [])];
  const hasLabels = native && options.every(({ label, value }) => label || !value);
  return hasLabels ? options.map(({ label }) => normalizeLabel(label)) : undefined;
}

/** Some lists mark the option that is only highlighted, so a hidden select has to agree. */
const isChosenIn = (list: Element, option: Element): boolean =>
  isChosen(option) &&
  (storedLabels(list)?.some((label) => label && normalizeLabel(optionLabel(option)).includes(label)) ?? true);

/** How many choices a multiple list's hidden select has, if `kept` does not name them all. Otherwise 0. */
export function countChoicesToDrop(selector: string, kept: string[]): number {
  const list = find(selector);
  const keptLabels = kept.map((one) => normalizeLabel(drawnLabel(list, one)));
  const labels = (listsOf(list).native?.multiple && storedLabels(list)) || [];
  return labels.every((label) => keptLabels.includes(label)) ? 0 : labels.length;
}

/** Whether a list shows the choices of its hidden select, once the page has drawn it. */
export async function drawsChoice(selector: string): Promise<boolean> {
  await nextFrame();
  const list = find(selector);
  const shown = normalizeLabel(`${shownChoice(list)} ${renderedText(list)}`);
  return storedLabels(list)?.every((label) => shown.includes(label)) ?? true;
}

/** Returns an element, or the box around an input that is kept far outside it while the list shows a choice. */
function reachableBoxOf(element: Element): Element {
  const box = element.parentElement;
  if (!box || !matches(element, "input")) return element;
  return element.getBoundingClientRect().right < box.getBoundingClientRect().left ? box : element;
}

/** Reads a drawn list as it is now, and looks for `wanted` among its visible options. */
export function readList(selector: string, wanted: string) {
  const list = find(selector);
  const options = optionsOf(list, earlier);
  const label = drawnLabel(list, wanted);
  const match = matchOption(options, label);
  const searchBox = searchBoxOf(list, earlier);
  const isUsable = (option: Element) => !isDisabled(option) && !matches(option, ".disabled");
  const chips = chipsOf(list);
  const chip = chips.find((one) => normalizeLabel(one.label) === normalizeLabel(label));
  const isMultiple = takesSeveral(list, options, chips.length > 0);
  return {
    isOpen:
      options.length > 0 ||
      (list.checkVisibility() && matches(list, "[aria-expanded=true],:has([aria-expanded=true])")),
    /** It has no popup: its options are always there. */
    isStatic: matches(list, "[role=listbox]:not([aria-expanded])"),
    isMultiple,
    isBusy: [list, ...popupsOf(list)].some((one) => matches(one, "[aria-busy=true],.loading")),
    hasChips: chips.length > 0,
    /** The label of the chip that shows `wanted` as chosen already. */
    chip: chip && hidePrivateText(chip.label, chip.button),
    choices: options
      .filter(isUsable)
      .slice(0, MAX_CHOICES)
      .map((option) => hidePrivateText(optionLabel(option), option)),
    searchText: label,
    /** What to click to open it. The middle of a multiple list may be the button that removes a chip. */
    opener: handleOf(reachableBoxOf((isMultiple && searchBox) || list)),
    searchBox: searchBox && handleOf(searchBox),
    match: match && {
      handle: handleOf(match),
      label: hidePrivateText(optionLabel(match), match),
      isWhole: normalizeLabel(optionLabel(match)) === normalizeLabel(label),
      isDisabled: !isUsable(match),
      isChosen: isChosenIn(list, match),
    },
  };
}

/** Gives a list the focus if a removed chip or option took it along, so that keys reach the list. */
export function focusList(selector: string): void {
  const [list, focused] = [find(selector), focusedElement()];
  if (!focused || matches(focused, "body")) ((searchBoxOf(list, earlier) ?? list) as HTMLElement).focus();
}

/** Selects the text of a list's search box, to be typed over. */
export function selectSearchText(selector: string): void {
  const box = find(selector) as HTMLInputElement;
  earlierSearch ??= box.value;
  box.focus();
  box.select();
}

/** Puts back what the search box held, so that a search with no match leaves nothing behind. */
export function restoreSearchText(selector: string): void {
  selectSearchText(selector);
  document.execCommand(earlierSearch ? "insertText" : "delete", false, earlierSearch);
}

/** Scrolls a list's options to their start or by a page, for one that draws only those in view. False if it cannot. */
export function scrollOptions(selector: string, toStart: boolean): boolean {
  let box = optionsOf(find(selector), earlier)[0]?.parentElement;
  const scrolls = (one: Element) => {
    const { overflowY } = getComputedStyle(one);
    // A list that draws its own scroll bar hides its overflow, and follows the position that a script sets.
    return (
      /auto|scroll/.test(overflowY) || (overflowY === "hidden" && one.scrollHeight > 1.1 * one.clientHeight)
    );
  };
  while (box && !scrolls(box) && !matches(box, "[role=listbox],[role=menu]")) box = box.parentElement;
  if (box && !scrolls(box)) box = box.parentElement;
  if (!box || !scrolls(box) || matches(box, "html,body")) return false;
  const before = box.scrollTop;
  // A list that has just opened may jump to its choice, past options that have not been seen.
  const hasJumped = before - scrolledTo > box.clientHeight;
  box.scrollTo({ top: toStart || hasJumped ? 0 : before + box.clientHeight, behavior: "instant" });
  scrolledTo = box.scrollTop;
  return box.scrollTop !== before;
}

/** Returns the labels of a multiple list's choices that `kept` does not name, and what to click to drop the first. */
export function findUnwantedChoices(selector: string, kept: string[]): { labels: string; handle?: string } {
  const list = find(selector);
  const options = optionsOf(list, earlier);
  const keptOptions = kept.flatMap((one) => matchOption(options, drawnLabel(list, one)) ?? []);
  const keptLabels = [...kept.map((one) => drawnLabel(list, one)), ...keptOptions.map(optionLabel)].map(
    normalizeLabel,
  );
  const chips = chipsOf(list);
  const unwanted =
    chips.length > 0
      ? chips.filter(({ label }) => !keptLabels.includes(normalizeLabel(label)))
      : options
          .filter((option) => isChosenIn(list, option) && !keptOptions.includes(option))
          .map((option) => ({ label: optionLabel(option), button: option }));
  return {
    labels: unwanted
      .map(({ label, button }) => hidePrivateText(label, button.parentElement ?? button))
      .join(", "),
    handle: unwanted[0] && handleOf(unwanted[0].button),
  };
}

/** Returns what a drawn list shows as chosen, with private text hidden. Undefined for a menu that marks no choice. */
export function readChoice(selector: string): string | undefined {
  const list = find(selector);
  const { native } = listsOf(list);
  if (native && storedLabels(list)) return fieldValue(native) ?? "";
  // A search box in a popup goes when that closes.
  if (!list.checkVisibility()) return undefined;
  const visible = optionsOf(list, earlier);
  const isClosedMenu = visible.length === 0 && matches(list, MENU_BUTTONS);
  const options = isClosedMenu ? markedOptionsOf(list) : visible;
  if (isClosedMenu && options.length === 0) return undefined;
  const chips = chipsOf(list).map(({ label }) => label);
  const labels = chips.length > 0 ? chips : options.filter(isChosen).map(optionLabel);
  const text = labels.length > 0 || options.length > 0 ? labels.join(", ") : shownChoice(list);
  return hidePrivateText(text, list.parentElement ?? list, ...options);
}
