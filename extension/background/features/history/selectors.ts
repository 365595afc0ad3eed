// Finds the arguments of a call that name an element.
import { mapStrings } from "../../../shared/redact";
import type { Result, Tool } from "../../dispatch/tool";

/** Every tool gives its selectors one of these names, at any depth. */
export const isSelectorArgument = (name: string): boolean =>
  ["selector", "sourceSelector", "targetSelector"].includes(name);

/** Lists a call's selectors as the page receives them. With `tool`, a target named by its text counts too. */
export function selectorsOf(args: Result, tool?: Tool): string[] {
  const selectors: string[] = [];
  mapStrings(args, (text, name) => {
    if (isSelectorArgument(name) && text.trim()) selectors.push(text.trim());
    return text;
  });
  const textTarget = tool?.textTargetArgument;
  return textTarget && selectors.length === 0 ? [`text=${args[textTarget]}`] : selectors;
}
