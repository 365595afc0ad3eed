// The places in a call's arguments that name an element.
import { mapStrings } from "../redact";
import type { Result } from "../tools/tool";

export const isSelectorName = (name: string): boolean => /^(s|sourceS|targetS)elector$/.test(name);

/** Gives the arguments with each selector replaced. */
export function mapSelectors(args: Result, change: (selector: string, index: number) => string): Result {
  let index = 0;
  return mapStrings(args, (text, name) => (isSelectorName(name) ? change(text, index++) : text));
}

export function selectorsOf(args: Result): string[] {
  const found: string[] = [];
  mapSelectors(args, (selector) => String(found.push(selector)));
  return found;
}
