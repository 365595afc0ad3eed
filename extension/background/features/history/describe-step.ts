// Steps as people read them.

import type { ElementFingerprint } from "../../../shared/element-fingerprint";
import type { Result } from "../../dispatch/tool";
import { isSelectorName } from "./selectors";

export const SYNCED_WARNING =
  "This session came by sync, so this browser cannot vouch for it. Read every step before you approve.";

/** So that no text can pass for a step of its own. */
export const oneLine = (text: string): string => text.replace(/[\n\r\v\f\x85\u2028\u2029]+/g, " ");

function nameOf({ role, tag, text, near, look }: ElementFingerprint): string {
  const place = near.length > 0 ? ` near “${near.slice(0, 3).join(", ")}”` : "";
  return `${role || tag}${text ? ` “${text}”` : look.length > 0 && look[0] !== "text" ? ` (${look.slice(0, 3).join(" ")})` : ""}${place}`;
}

/** Every argument in full and on one line, with what each selector meant in its place. */
export function argumentsInWords(
  tool: string,
  args: Result,
  elements: (ElementFingerprint | null)[] = [],
): string {
  let next = 0;
  const say = (value: unknown, name: string): string => {
    const isTarget = isSelectorName(name) || (tool === "click" && !args.selector);
    const marks = isTarget && value ? elements[next++] : undefined;
    if (marks) return nameOf(marks);
    if (name === "fields" && Array.isArray(value)) return value.map(all).join("; ");
    return name === "url" && /^\S+$/.test(String(value))
      ? String(value)
      : `${name}: ${JSON.stringify(value)}`;
  };
  const all = (fields: Result) =>
    Object.entries(fields ?? {})
      .filter(([name, value]) => name !== "tabId" && !(value === false && /active$/.test(name)))
      .map(([name, value]) => say(value, name))
      .join(", ");
  return oneLine(all(args));
}

export const stepInWords = (tool: string, args: Result, elements?: (ElementFingerprint | null)[]): string =>
  `${tool} ${argumentsInWords(tool, args, elements)}`.trim();
