// The page's side of setting a slider.
import { matches } from "../../../../web/mirror/dom";
import { ToolError } from "../../../shared/errors";
import { isDisabled } from "../elements/describe-element";
import { find } from "../elements/find";
import { nextFrame } from "./actionability";

/** A difference below this comes from adding fractions. */
const ROUNDING = 1e-9;

const ariaNumber = (slider: Element, name: string): number =>
  Number(slider.getAttribute(`aria-value${name}`) || Number.NaN);

/** Focuses a slider that the page draws. Throws if keys cannot take it to `value`. */
export function focusSlider(selector: string, value: string): void {
  const slider = find(selector);
  const focusable = "[tabindex],button";
  const thumb = matches(slider, focusable) ? slider : slider.querySelector(focusable);
  if (isDisabled(slider)) throw new ToolError("ELEMENT_DISABLED", "The slider is disabled.");
  if (!thumb || Number.isNaN(ariaNumber(slider, "now")))
    throw new ToolError("ELEMENT_NOT_EDITABLE", "The slider has no single value that keys can set.", {
      next: "Drag its handle, or click it and press arrow keys.",
    });
  const wanted = Number(value || Number.NaN);
  if (Number.isNaN(wanted) || wanted < ariaNumber(slider, "min") || wanted > ariaNumber(slider, "max"))
    throw new ToolError("INVALID_ARGUMENTS", "A slider takes a number in its range.");
  (thumb as HTMLElement).focus();
}

/** Returns how far a slider of either kind still has to rise to `value`, once the page has drawn it. */
export async function sliderDistance(selector: string, value: string): Promise<number> {
  await nextFrame();
  const slider = find(selector);
  const now = slider instanceof HTMLInputElement ? slider.valueAsNumber : ariaNumber(slider, "now");
  const distance = Number(value) - now;
  return Math.abs(distance) < ROUNDING ? 0 : distance;
}
