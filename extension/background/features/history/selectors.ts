// The places in a call's arguments that name an element.
import { mapStrings } from "../../../shared/redact";
import type { Result } from "../../dispatch/tool";

export const isSelectorName = (name: string): boolean => /^(s|sourceS|targetS)elector$/.test(name);

/** Each as the page is asked for it. With `tool`, also the one that a click makes of its text. */
export function selectorsOf(args: Result, tool?: string): string[] {
  const found: string[] = [];
  mapStrings(args, (text, name) => {
    if (isSelectorName(name) && text.trim()) found.push(text.trim());
    return text;
  });
  return tool === "click" && found.length === 0 ? [`text=${args.text}`] : found;
}
