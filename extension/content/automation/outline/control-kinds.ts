// Decides which elements of a page are controls, and so get a ref.
import type { Box } from "../../../../web/mirror/box";
import { isElement, localName, matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { slottedIn } from "../elements/boxes";
import { isEditor, renderedText } from "../elements/describe-element";
import { CODE_INPUTS } from "../elements/editor-text";
import { privacyModeOf } from "../elements/privacy";
import { Clip } from "./clipping";
import { INTERACTIVE_CURSOR } from "./cursors";

/** A control with more text than this is followed by its content, in place of a name. */
const MAX_LEAF_CHARS = 60;

const ROLES =
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox listbox textbox searchbox slider spinbutton progressbar meter";
const CONTROLS = `a[href],area[href],button,input,select,textarea,summary,canvas,video,audio,progress,meter,[role=separator][aria-valuenow],${ROLES.split(" ").map((role) => `[role=${role}]`)}`;
const CLICKABLE =
  "a[title],[onclick],[draggable=true],[tabindex]:not([tabindex^='-']),[tabindex][aria-label]:not([role],dialog,main,nav,section,form,aside)";
/** In a list that the arrow keys move through, only the current item is in the tab order. */
const ROVING_ITEM =
  "li [tabindex='-1']:not([role],[aria-hidden=true],h1,h2,h3,h4,h5,h6),li[tabindex='-1']:not([role])";
/** An empty element that only catches the Tab key has no size, or is marked as presentation. */
const FOCUS_GUARD =
  "[tabindex]:empty:not([aria-label],[title],[onclick],[role]:not([role=presentation],[role=none]))";
/** Fields that pages hide behind a drawing of their own, and that tools can still set. */
const RESTYLED_FIELDS = `input:is([type=checkbox],[type=radio],[type=file],[type=range]),select,${CODE_INPUTS}`;
/** A row needs a ref of its own, beside those of its cells, only to show such a state. */
const ROW_WITH_STATE = "[aria-selected=true],[aria-expanded],[aria-level],[aria-disabled=true]";

/** What decides an element's kind, beside its markup. */
export interface Candidate {
  element: Element;
  clip: Clip;
  cursor: string;
  isInControl: boolean;
  /** Set for a list that is clickable as a whole. Its items get the refs. */
  isMenu?: boolean;
  /** The nearest control around the element, or the element itself once it is one. */
  control?: { element: Element; kind: string; clip: Clip };
}

const areaOf = ([left, top, right, bottom]: Box): number => (right - left) * (bottom - top);

/** Whether `inner` takes up most of `outer`, so that a click on one is a click on the other. */
export const fills = (inner: Box, outer: Box): boolean =>
  areaOf(inner) > 0.6 * areaOf(outer) && areaOf(inner) <= 1.1 * areaOf(outer);

/** Whether a hidden field stands behind a drawing that is shown. It may have a one-pixel wrapper of its own. */
export function isRestyledField({ element, parent }: Clip): boolean {
  if (!parent || !matches(element, RESTYLED_FIELDS)) return false;
  const [left, top, right, bottom] = parent.box;
  const isWrapper = parent.element.childElementCount === 1 && Math.max(right - left, bottom - top) <= 1;
  return parent.isShown || (isWrapper && !!parent.parent?.isShown);
}

/** Whether a label's field has a ref of its own. */
export function hasListedField({ control }: HTMLLabelElement): boolean {
  if (!control?.checkVisibility({ visibilityProperty: true }) || privacyModeOf(control) === "block")
    return false;
  const clip = Clip.of(control);
  return clip.isShown || isRestyledField(clip);
}

/** Whether an element without a role adds nothing to the control around it. */
function isRedundant({ element, clip }: Candidate, kind: string, outer: Candidate): boolean {
  const { control } = outer;
  if (!control) return false;
  if (control.kind === "cell") return isResizerOrTitle(control.element, element);
  const isOutlineOfGroup = element instanceof SVGElement && control.kind === kind;
  return isOutlineOfGroup && !element.textContent.trim() && fills(clip.box, control.clip.box);
}

function isRovingItem(element: Element): boolean {
  if (!element.hasAttribute("tabindex") || !matches(element, ROVING_ITEM)) return false;
  const { length } = toLine(element.textContent);
  return length > 0 && length <= MAX_LEAF_CHARS && !element.querySelector(CONTROLS);
}

/** Returns what kind of control an element is, if any. `outer` is its parent. */
export function kindOf(own: Candidate, outer: Candidate, hasOwnCursor: boolean): string | undefined {
  const { element, cursor, clip } = own;
  if (matches(element, CONTROLS) || (matches(element, "[contenteditable],html") && isEditor(element)))
    return "control";
  if (/^(html|body)$/.test(localName(element))) return undefined;
  if (/auto|scroll/.test(clip.overflow) && element.scrollHeight > element.clientHeight + 4)
    return "scrollable";
  if (outer.isInControl) return undefined;
  if (element instanceof HTMLLabelElement && element.control)
    return hasListedField(element) ? undefined : (element.control.getAttribute("type") ?? "clickable");
  const isActive = INTERACTIVE_CURSOR.test(cursor);
  const hasCursor = hasOwnCursor || (isActive && cursor !== outer.cursor);
  // A script's drag handle has to stop touch from scrolling the page, which identifies it.
  const isHandle = hasCursor
    ? isActive && cursor !== "pointer"
    : clip.overflow !== "" && clip.style.touchAction === "none";
  const isDraggable = isHandle || matches(element, "[draggable=true]");
  if (!isDraggable && !hasCursor && !outer.isMenu && !matches(element, CLICKABLE) && !isRovingItem(element))
    return undefined;
  if (!isDraggable && !hasCursor && matches(element, FOCUS_GUARD) && (areaOf(clip.box) <= 1 || element.role))
    return undefined;
  const kind = isDraggable ? "draggable" : "clickable";
  const takesNoPointer = element instanceof SVGElement && clip.style.pointerEvents === "none";
  const isDivider = matches(element, "hr,[role=separator],[data-type=separator]") && !isDraggable;
  return takesNoPointer || isDivider || isRedundant(own, kind, outer) ? undefined : kind;
}

/** Returns the kind of a row or a cell of an ARIA grid. A cell that holds only controls needs no ref. */
export function gridKindOf(element: Element, part: "row" | "cell"): string | undefined {
  if (part === "row") return matches(element, ROW_WITH_STATE) ? "row" : undefined;
  return element.textContent.trim() || !element.querySelector(CONTROLS) ? "cell" : undefined;
}

/** Whether a control holds long text or other controls. */
export function isContainer(
  element: Element,
  kind: string,
  hasOwnCursor: (one: Element) => boolean,
): boolean {
  if (/^(scrollable|row|grid)$/.test(kind)) return true;
  const isLong = (text: string) => text.length > MAX_LEAF_CHARS && toLine(text).length > MAX_LEAF_CHARS;
  if (isLong(element.textContent) && isLong(renderedText(element))) return true;
  const slotted = slottedIn(element);
  // Slotted text names a control, but is not among the text of a plain box.
  if (kind !== "control" && slotted.some(({ textContent }) => textContent?.trim())) return true;
  if (!element.firstElementChild) return false;
  const isInner = (one: Element) =>
    matches(one, CONTROLS) || (hasOwnCursor(one) && !(kind === "cell" && isResizerOrTitle(element, one)));
  const query = (root: Element) => [...root.querySelectorAll(kind === "control" ? CONTROLS : "*")];
  const given = slotted.filter(isElement).flatMap((one) => [one, ...query(one)]);
  const inner = [...query(element), ...given.filter((one) => matches(one, CONTROLS))];
  return inner.some((one) => isInner(one) && one.checkVisibility());
}

/** Whether an element in a column's header is its title, or the handle that sets its width. */
function isResizerOrTitle(cell: Element, inner: Element): boolean {
  if (!matches(cell, "[role=columnheader],th")) return false;
  return inner.textContent.trim() !== "" || getComputedStyle(inner).cursor.endsWith("-resize");
}
