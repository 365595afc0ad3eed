// Recognises open menus, lists, popovers and dialogs, and what they keep a person from reaching.
import { matches } from "../../../../web/mirror/dom";
import { isWithin } from "../../dom/shadow-roots";
import { areaOf, boxInView, elementAt, pointIn, selfAndAncestors, viewportBox } from "./boxes";

export const MENUS = "[role=menu],[role=listbox],:popover-open";
export const ARIA_DIALOGS = "[role=dialog],[role=alertdialog],[aria-modal=true]";
export const DIALOGS = `dialog[open],${ARIA_DIALOGS}`;
/** Class names by which pages mark a pop-up that has no role. */
const POPUP_WORDS = ["menu", "dropdown", "popup", "popover", "modal", "dialog", "autocomplete", "suggest"];
const POPUP_CLASS = new RegExp(POPUP_WORDS.join("|"), "i");
const ANY_POPUP = `${MENUS},${DIALOGS},:is(${POPUP_WORDS.map((word) => `[class*=${word} i]`)}):not(html,body)`;
/** A narrower element with such a class is the button that opens the pop-up. */
const MIN_POPUP_WIDTH_PX = 60;

/** Kinds of pop-up, in the order in which they lie on top of each other. */
export enum Popup {
  None,
  /** A menu or list in the page's flow, which may be open for good. */
  Inline,
  Dialog,
  Menu,
}

export const isFixed = (element: Element): boolean => getComputedStyle(element).position === "fixed";

/** Whether an element is laid over the page, and not a pane that an app has positioned. */
function floats(element: Element): boolean {
  const { position, zIndex } = getComputedStyle(element);
  return position === "fixed" || (position === "absolute" && (Number(zIndex) > 0 || matches(element, MENUS)));
}

/** A quick test by markup alone, for choosing among very many elements. */
export const mayBeInPopup = (element: Element): boolean => element.closest(ANY_POPUP) !== null;

/** Returns the kind of the innermost pop-up that an element is in. */
export function popupOf(element: Element): Popup {
  const chain = selfAndAncestors(element).filter((one) => !matches(one, "html,body"));
  for (const [index, one] of chain.entries()) {
    if (matches(one, DIALOGS)) return Popup.Dialog;
    if (matches(one, MENUS)) {
      // A menu is often positioned by a wrapper.
      if (chain.slice(index, index + 4).some(floats)) return Popup.Menu;
      return chain.some((outer) => matches(outer, DIALOGS)) ? Popup.Dialog : Popup.Inline;
    }
    const name = POPUP_CLASS.exec(one.getAttribute("class") ?? "")?.[0];
    if (name && floats(one) && one.getBoundingClientRect().width >= MIN_POPUP_WIDTH_PX) {
      if (/modal|dialog/i.test(name)) return Popup.Dialog;
      // A fixed bar with such a class is the site's navigation.
      if (!isFixed(one) || !/^menu$/i.test(name)) return Popup.Menu;
    }
  }
  return Popup.None;
}

export const elementInMiddle = (): Element | undefined => elementAt(pointIn(viewportBox()));

/** Whether an element is inert, or lies under a pop-up or its backdrop. `middle` is from `elementInMiddle`. */
export function isBehindPopup(element: Element, middle: Element | undefined): boolean {
  const chain = selfAndAncestors(element);
  if (chain.some((one) => matches(one, "[inert]")) && !chain.some((one) => matches(one, ":modal")))
    return true;
  const box = boxInView(element);
  const hit = box ? elementAt(pointIn(box)) : middle;
  if (!hit || isWithin(hit, element)) return false;
  const covers = selfAndAncestors(hit).filter((one) => !chain.includes(one));
  const isBackdrop = (one: Element) =>
    matches(one, ":modal,[aria-modal=true]") ||
    (isFixed(one) && areaOf(one.getBoundingClientRect()) > 0.9 * areaOf(viewportBox()));
  if (!box) return popupOf(element) < Popup.Dialog && covers.some(isBackdrop);
  const isUnderMenu = popupOf(hit) === Popup.Menu && popupOf(element) !== Popup.Menu;
  return isUnderMenu || covers.some((one) => isBackdrop(one) || matches(one, DIALOGS));
}
