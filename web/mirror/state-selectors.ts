// Rewrites state selectors such as `:hover` into attribute selectors. A mirror is never really hovered or
// focused, so it sets the attribute in place of the state.
import { STRING } from "./css";
import { STATES } from "./protocol/ops";

export const STATE_ATTRIBUTE = "data-fsb-state";
/** The name of the CSS highlight that draws the source's text selection. */
export const SELECTION_HIGHLIGHT = "fsb-selection";

/** Text that looks like a state selector and must not be rewritten. */
const EXEMPT = [
  String.raw`${STRING}|\\.`,
  String.raw`hover\s*:\s*hover\s*\)`,
  // No attribute test may follow a pseudo-element.
  String.raw`::(?!slotted|selection)[\w-]+(?:\([^()]*\))?(?::[\w-]+)*`,
].join("|");
const STATE_SELECTOR = new RegExp(
  String.raw`${EXEMPT}|:(?:-webkit-)?(${STATES.join("|")}|defined|:selection)(?![\w-])|:state\(([\w-]+)\)`,
  "gis",
);

export const hasState = (state: string): string => `[${STATE_ATTRIBUTE}~="${state}"]`;

export function rewriteSelectors(css: string): string {
  return css.replace(STATE_SELECTOR, (original, state: string | undefined, custom: string | undefined) => {
    if (custom) return hasState(`--${custom}`);
    const name = state?.toLowerCase();
    if (name === ":selection") return `::highlight(${SELECTION_HIGHLIGHT})`;
    if (name === "defined") return `:not(${hasState("undefined")})`;
    return name ? hasState(name) : original;
  });
}
