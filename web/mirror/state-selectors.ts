// Selectors for states that only the source has, turned into tests of an attribute that a mirror sets.
import { STRING } from "./css";
import { STATES } from "./protocol/ops";

export const STATE_ATTRIBUTE = "data-fsb-state";
export const SELECTION = "fsb-selection";

const KEPT = [
  String.raw`${STRING}|\\.`,
  String.raw`hover\s*:\s*hover\s*\)`,
  // No attribute test may follow a pseudo-element.
  String.raw`::(?!slotted|selection)[\w-]+(?:\([^()]*\))?(?::[\w-]+)*`,
].join("|");
const STATE_SELECTOR = new RegExp(
  String.raw`${KEPT}|:(?:-webkit-)?(${STATES.join("|")}|defined|:selection)(?![\w-])|:state\(([\w-]+)\)`,
  "gis",
);

export const hasState = (state: string): string => `[${STATE_ATTRIBUTE}~="${state}"]`;

export function rewriteSelectors(css: string): string {
  return css.replace(STATE_SELECTOR, (kept, state: string | undefined, custom: string | undefined) => {
    if (custom) return hasState(`--${custom}`);
    const name = state?.toLowerCase();
    if (name === ":selection") return `::highlight(${SELECTION})`;
    if (name === "defined") return `:not(${hasState("undefined")})`;
    return name ? hasState(name) : kept;
  });
}
