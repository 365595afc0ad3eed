// Describes recorded steps for people to read.
import type { ElementFingerprint } from "../../../shared/element-fingerprint";
import type { Result, ToolRegistry } from "../../dispatch/tool";
import { isSelectorArgument } from "./selectors";
import type { SessionStep } from "./session";

export const SYNCED_WARNING =
  "This session came by sync, so this browser cannot vouch for it. Read every step before you approve.";

export type DescribedStep = Pick<SessionStep, "tool" | "arguments" | "elements">;

/** Joins lines, so that no text can pose as a step of its own. Unlike `toLine`, it keeps an argument's spaces. */
export const withoutLineBreaks = (text: string): string => text.replace(/[\n\r\v\f\x85\u2028\u2029]+/g, " ");

function describeElement({ role, tag, text, near, look }: ElementFingerprint): string {
  const markup = look.length > 0 && look[0] !== "text" ? ` (${look.slice(0, 3).join(" ")})` : "";
  const place = near.length > 0 ? ` near “${near.slice(0, 3).join(", ")}”` : "";
  return `${role || tag}${text ? ` “${text}”` : markup}${place}`;
}

/** Lists every argument in full and on one line. A selector is replaced by the element that it matched. */
export function describeArguments(
  { arguments: args, elements = [] }: DescribedStep,
  textTargetArgument: string | undefined,
): string {
  let nextElement = 0;
  const describe = (name: string, value: unknown): string => {
    const isTarget = isSelectorArgument(name) || (name === textTargetArgument && !args.selector);
    const element = isTarget && value ? elements[nextElement++] : undefined;
    if (element) return describeElement(element);
    if (name === "fields" && Array.isArray(value)) return value.map(describeAll).join("; ");
    return name === "url" && /^\S+$/.test(String(value))
      ? String(value)
      : `${name}: ${JSON.stringify(value)}`;
  };
  const describeAll = (fields: Result) =>
    Object.entries(fields ?? {})
      .filter(([name, value]) => name !== "tabId" && !(value === false && /active$/.test(name)))
      .map(([name, value]) => describe(name, value))
      .join(", ");
  return withoutLineBreaks(describeAll(args));
}

/** Gives a step's tool and then its arguments. */
export const describeStep = (step: DescribedStep, tools: ToolRegistry): string =>
  `${step.tool} ${describeArguments(step, tools.get(step.tool)?.textTargetArgument)}`.trim();
