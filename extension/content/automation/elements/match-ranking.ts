// Orders the elements that a selector matches by which one a person would mean.
import { matches } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { compareRanks, type Rank } from "../../../shared/element-rank";
import { selfAndAncestors } from "./boxes";
import { isDisabled } from "./describe-element";
import { elementInMiddle, isBehindPopup, Popup, popupOf } from "./popups";
import { clickablesFor, dropDownOf, isDrawn } from "./stand-ins";
import { CONTROLS, type TextMatch } from "./text-search";

/** A focusable element with this much other text is a pane, and no control. */
const MAX_CONTROL_CHARS = 200;

const textLength = (element: Element): number => toLine(element.textContent).length;

export interface Match {
  element: Element;
  rank: Rank;
  /** Whether it is shown and fits as well as any, so that the caller may have meant it. */
  isPlausible: boolean;
}

/** Returns the control that a click on the element works, or else the element. */
export function controlOf(element: Element): Element {
  const control = selfAndAncestors(element).find((one) => matches(one, CONTROLS));
  const isPane = control && textLength(control) > textLength(element) + MAX_CONTROL_CHARS;
  return !control || isPane ? element : (control instanceof HTMLLabelElement && control.control) || control;
}

/** 0 for a drawn element, 1 for one that is reached through another, 2 for a hidden one. */
const hiddenness = (element: Element): number =>
  isDrawn(element) ? 0 : clickablesFor(element).length ? 1 : 2;
const byRank = (a: Match, b: Match): number => compareRanks(a.rank, b.rank);

/** Orders the matches of CSS or an XPath: visible ones first, and among those the ones in an open pop-up. */
export function rankElements(elements: Element[]): Match[] {
  const middle = elements.length > 1 ? elementInMiddle() : undefined;
  const ranked = elements.map((element) => {
    const hidden = hiddenness(element);
    if (hidden === 2 || elements.length === 1) return { element, rank: [hidden], isPlausible: hidden < 2 };
    const popup = popupOf(element);
    const rank = [hidden, Number(isBehindPopup(element, middle)), popup > Popup.Inline ? -popup : 0];
    return { element, rank, isPlausible: true };
  });
  return ranked.sort(byRank);
}

function rankOfText({ element, fit, isSameCase, isSetApart, isHint }: TextMatch, middle?: Element): Rank {
  if (hiddenness(element) === 2) return [2, Number(fit !== "whole")];
  const [popup, isBehind, control] = [popupOf(element), isBehindPopup(element, middle), controlOf(element)];
  const isControl =
    matches(control, CONTROLS) || popup === Popup.Menu || getComputedStyle(element).cursor === "pointer";
  const tiers = [
    (fit === "whole" || (isSetApart && popup === Popup.Menu)) && !isBehind,
    // “Save” means a dialog's “Save changes” rather than the “Save” behind it.
    fit === "words" && !isBehind && isControl && popup > Popup.Inline,
    fit === "whole",
    fit === "words" && !isBehind,
    !isBehind,
    true,
  ];
  const flaws = [dropDownOf(element) !== undefined, isHint, isDisabled(control), !isSameCase];
  return [0, tiers.indexOf(true), Number(!isControl), -popup, ...flaws.map((flaw) => (flaw ? 1 : 0))];
}

/** Orders the matches of a text: whole ones first, then controls, then those in an open pop-up. */
export function rankTextMatches(found: TextMatch[]): Match[] {
  const middle = elementInMiddle();
  const ranked = found
    .map((match) => ({ ...match, rank: rankOfText(match, middle), isPlausible: true }))
    .sort(byRank);
  const [best] = ranked;
  const controls = new Set<Element>();
  /** Whether a better match is the same thing, such as the label of a field or the host of a button. */
  const isRepeat = (control: Element) => {
    const root = control.getRootNode();
    return controls.has(control) || (root instanceof ShadowRoot && controls.has(root.host));
  };
  return ranked.map(({ element, rank, fit }) => {
    const control = controlOf(element);
    const isPlausible = rank[0] === 0 && (fit === "whole" || best?.fit !== "whole") && !isRepeat(control);
    if (isPlausible) controls.add(control);
    return { element, rank, isPlausible };
  });
}
