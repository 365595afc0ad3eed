// A trigger's condition, and when it fires. Values in, a decision out.
import { en } from "zod/locales";
import * as z from "zod/mini";
import { attempt } from "../../../../web/util/attempt";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import { type NumberStyle, parseNumber } from "./numbers";
import { MAX_PATTERN_CHARS, matchesPattern } from "./pattern";

const MAX_CONDITIONS = 10;
const MAX_VALUE_CHARS = 10_000;

const numberOf = (typed: unknown): unknown =>
  typeof typed === "string" ? (parseNumber(typed) ?? typed) : typed;
const amount = z.pipe(z.transform(numberOf), z.number());
const margin = z.pipe(amount, z.number().check(z.gte(0)));
const value = z.union([z.string().check(z.maxLength(MAX_VALUE_CHARS)), z.number()]);
const flag = z.optional(z.union([z.boolean(), z.stringbool()]));

export const NUMBER_STYLE = {
  locale: z.optional(
    z.string().check(
      z.overwrite((tag) => tag.trim().replaceAll("_", "-")),
      z.refine((tag) => attempt(() => new Intl.Locale(tag)), "not a language tag such as de-DE"),
    ),
  ),
  decimal_separator: z.optional(z.string().check(z.trim(), z.length(1))),
};

const Simple = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("changed") }),
  z.object({
    kind: z.literal("threshold"),
    operator: z.enum([">", ">=", "<", "<="]),
    target: amount,
    hysteresis: z.optional(margin),
    ...NUMBER_STYLE,
  }),
  z.object({
    kind: z.enum(["percent_change", "delta_percent"]),
    percent: z.pipe(amount, z.transform(Math.abs)).check(z.refine((size) => size > 0, "must not be 0")),
    hysteresis: z.optional(margin),
    ...NUMBER_STYLE,
  }),
  z.object({
    kind: z.literal("equals"),
    value,
    numeric: flag,
    tolerance: z.optional(margin),
    ...NUMBER_STYLE,
  }),
  z.object({ kind: z.literal("contains"), value, case_sensitive: flag }),
  z.object({ kind: z.literal("regex"), pattern: z.string().check(z.maxLength(MAX_PATTERN_CHARS)) }),
]);
type Simple = z.infer<typeof Simple>;
const Compound = z.object({
  combinator: z.enum(["AND", "OR"]),
  conditions: z.array(Simple).check(z.minLength(1), z.maxLength(MAX_CONDITIONS)),
});
export const Condition = z.union([Simple, Compound]);
export type Condition = z.infer<typeof Condition>;

const partsOf = (condition: Condition): Simple[] =>
  "conditions" in condition ? condition.conditions : [condition];

function tidy(key: string, field: unknown): unknown {
  if (typeof field !== "string") return field ?? undefined;
  if (key === "combinator") return field.trim().toUpperCase();
  return /^(kind|operator)$/.test(key) ? field.trim().toLowerCase() : field;
}

/** Takes an object or its JSON. */
export function parseCondition(typed: unknown, style: NumberStyle = {}): Condition {
  const invalid = (why: string) =>
    new ToolError("TRIGGER_CONDITION_INVALID", `${why}.`, { next: "Correct the condition and call again." });
  const raw = attempt(() => JSON.parse(typeof typed === "string" ? typed : JSON.stringify(typed), tidy));
  const { data, error } = (raw?.combinator || raw?.conditions ? Compound : Simple).safeParse(raw, {
    error: en().localeError,
  });
  if (!data) {
    const [{ path = [], message = "" } = {}] = error.issues;
    throw invalid(`${["condition", ...path].join(".")}: ${message}`);
  }
  for (const part of partsOf(data)) {
    if (part.kind === "equals" && isNumeric(part) && wantedBy(part, style) === undefined)
      throw invalid(`“${part.value}” is not a number`);
    try {
      if (part.kind === "regex") matchesPattern(part.pattern, "");
    } catch (cause) {
      throw invalid(`The pattern cannot be used: ${errorMessage(cause)}`);
    }
  }
  return data;
}

type Equals = Extract<Simple, { kind: "equals" }>;
const isNumeric = ({ numeric, tolerance, value }: Equals): boolean =>
  numeric ?? (tolerance !== undefined || typeof value === "number");
const wantedBy = (part: Equals, style: NumberStyle): number | undefined =>
  typeof part.value === "number" ? part.value : parseNumber(part.value, { ...style, ...part });

/** Drops the noise of binary fractions, so that 1.10 is exactly 10% above 1.00. */
const exact = (number: number): number => Number(number.toPrecision(12));

export const Edge = z.object({
  baseline: z.string(),
  /** What `changed` compares with: the baseline, and then the value at the last firing. */
  reference: z.string(),
  /** The condition held when it was last known, so it cannot fire until it has stopped holding. */
  isLatched: z.boolean(),
});
export type Edge = z.infer<typeof Edge>;

export const edgeAt = (baseline: string): Edge => ({ baseline, reference: baseline, isLatched: false });

/** Undefined if it needs a number and there is none. */
function holds(part: Simple, text: string, edge: Edge, style: NumberStyle): boolean | undefined {
  if (part.kind === "changed") return text.trim() !== edge.reference.trim();
  if (part.kind === "regex") return matchesPattern(part.pattern, text);
  if (part.kind === "contains") {
    const fold = (words: string) => (part.case_sensitive ? words : words.toLowerCase()).replace(/\s+/g, " ");
    return fold(text).includes(fold(String(part.value)));
  }
  if (part.kind === "equals" && !isNumeric(part)) return text.trim() === String(part.value).trim();
  const [now, first] = [text, edge.baseline].map((one) => parseNumber(one, { ...style, ...part }));
  if (now === undefined) return undefined;
  if (part.kind === "equals") {
    const [wanted = Number.NaN, tolerance = 0] = [wantedBy(part, style), part.tolerance];
    return (
      now === wanted ||
      (tolerance > 0 && now >= exact(wanted - tolerance) && now <= exact(wanted + tolerance))
    );
  }
  const slack = edge.isLatched ? (part.hysteresis ?? 0) : 0;
  if (part.kind === "threshold") {
    const direction = part.operator.startsWith(">") ? 1 : -1;
    const limit = slack ? exact(part.target - direction * slack) : part.target;
    return now === limit ? part.operator.endsWith("=") && !slack : (now - limit) * direction > 0;
  }
  if (first === undefined) return undefined;
  const moved = now === first ? 0 : exact(Math.abs((now - first) / first) * 100);
  return slack ? moved > Math.max(0, exact(part.percent - slack)) : moved >= part.percent;
}

function judge(condition: Condition, text: string, edge: Edge, style: NumberStyle): boolean | undefined {
  const answers = partsOf(condition).map((part) => holds(part, text, edge, style));
  const deciding = "combinator" in condition && condition.combinator === "OR";
  return answers.includes(deciding) ? deciding : answers.includes(undefined) ? undefined : !deciding;
}

/** Takes in a value that was read. One that cannot be judged neither fires nor rearms. */
export function advance(
  condition: Condition,
  edge: Edge,
  text: string,
  style: NumberStyle = {},
): { fires: boolean; edge: Edge } {
  const isTrue = judge(condition, text, edge, style);
  if (!isTrue || edge.isLatched)
    return { fires: false, edge: { ...edge, isLatched: isTrue ?? edge.isLatched } };
  const fired = { ...edge, reference: text, isLatched: true };
  return { fires: true, edge: { ...fired, isLatched: judge(condition, text, fired, style) !== false } };
}
