// Parses a trigger's condition, and decides when it fires. Pure functions.
import { en } from "zod/locales";
import * as z from "zod/mini";
import { attempt } from "../../../../web/util/attempt";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import { type NumberStyle, parseNumber } from "./numbers";
import { MAX_PATTERN_CHARS, matchesPattern } from "./pattern";

const MAX_CONDITIONS = 10;
const MAX_VALUE_CHARS = 10_000;

const coerceNumber = (input: unknown): unknown =>
  typeof input === "string" ? (parseNumber(input) ?? input) : input;
const amount = z.pipe(z.transform(coerceNumber), z.number());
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

const SimpleCondition = z.discriminatedUnion("kind", [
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
type SimpleCondition = z.infer<typeof SimpleCondition>;
const CompoundCondition = z.object({
  combinator: z.enum(["AND", "OR"]),
  conditions: z.array(SimpleCondition).check(z.minLength(1), z.maxLength(MAX_CONDITIONS)),
});
export const Condition = z.union([SimpleCondition, CompoundCondition]);
export type Condition = z.infer<typeof Condition>;

const partsOf = (condition: Condition): SimpleCondition[] =>
  "conditions" in condition ? condition.conditions : [condition];

function normalizeField(key: string, field: unknown): unknown {
  if (typeof field !== "string") return field ?? undefined;
  if (key === "combinator") return field.trim().toUpperCase();
  return /^(kind|operator)$/.test(key) ? field.trim().toLowerCase() : field;
}

/** Parses a condition, given as an object or as JSON. Throws `TRIGGER_CONDITION_INVALID` with the cause. */
export function parseCondition(input: unknown, style: NumberStyle = {}): Condition {
  const invalid = (problem: string) =>
    new ToolError("TRIGGER_CONDITION_INVALID", `${problem}.`, {
      next: "Correct the condition and call again.",
    });
  const raw = attempt(() =>
    JSON.parse(typeof input === "string" ? input : JSON.stringify(input), normalizeField),
  );
  const schema = raw?.combinator || raw?.conditions ? CompoundCondition : SimpleCondition;
  const { data, error } = schema.safeParse(raw, { error: en().localeError });
  if (!data) {
    const [{ path = [], message = "" } = {}] = error.issues;
    throw invalid(`${["condition", ...path].join(".")}: ${message}`);
  }
  for (const part of partsOf(data)) {
    if (part.kind === "equals" && isNumeric(part) && expectedNumber(part, style) === undefined)
      throw invalid(`“${part.value}” is not a number`);
    try {
      if (part.kind === "regex") matchesPattern(part.pattern, "");
    } catch (cause) {
      throw invalid(`The pattern cannot be used: ${errorMessage(cause)}`);
    }
  }
  return data;
}

type EqualsCondition = Extract<SimpleCondition, { kind: "equals" }>;
const isNumeric = ({ numeric, tolerance, value }: EqualsCondition): boolean =>
  numeric ?? (tolerance !== undefined || typeof value === "number");
const expectedNumber = (part: EqualsCondition, style: NumberStyle): number | undefined =>
  typeof part.value === "number" ? part.value : parseNumber(part.value, { ...style, ...part });

/** Whether a condition needs a number that `text` does not have. */
export const lacksNumber = (condition: Condition, text: string, style: NumberStyle = {}): boolean =>
  partsOf(condition).some(
    (part) => part.kind !== "regex" && evaluatePart(part, text, initialState(text), style) === undefined,
  );

export const measuresChange = (condition: Condition): boolean =>
  partsOf(condition).some((part) => "percent" in part);

/** Drops the noise of binary fractions, so that 1.10 is exactly 10% above 1.00. */
const roundOff = (number: number): number => Number(number.toPrecision(12));

/** What a condition remembers from one value to the next. */
export const ConditionState = z.object({
  baseline: z.string(),
  /** What `changed` compares with: the baseline, and then the value at the last firing. */
  reference: z.string(),
  /** The condition held when it was last known, so it cannot fire until it has stopped holding. */
  isLatched: z.boolean(),
});
export type ConditionState = z.infer<typeof ConditionState>;

export const initialState = (baseline: string): ConditionState => ({
  baseline,
  reference: baseline,
  isLatched: false,
});

/** Whether one simple condition holds. Undefined if it needs a number and there is none. */
function evaluatePart(
  part: SimpleCondition,
  text: string,
  state: ConditionState,
  style: NumberStyle,
): boolean | undefined {
  if (part.kind === "changed") return text.trim() !== state.reference.trim();
  if (part.kind === "regex") return matchesPattern(part.pattern, text);
  if (part.kind === "contains") {
    const normalize = (raw: string) => (part.case_sensitive ? raw : raw.toLowerCase()).replace(/\s+/g, " ");
    return normalize(text).includes(normalize(String(part.value)));
  }
  if (part.kind === "equals" && !isNumeric(part)) return text.trim() === String(part.value).trim();
  const current = parseNumber(text, { ...style, ...part });
  if (current === undefined) return undefined;
  if (part.kind === "equals") {
    const expected = expectedNumber(part, style) ?? Number.NaN;
    const { tolerance = 0 } = part;
    if (current === expected) return true;
    return (
      tolerance > 0 && current >= roundOff(expected - tolerance) && current <= roundOff(expected + tolerance)
    );
  }
  const hysteresis = state.isLatched ? (part.hysteresis ?? 0) : 0;
  if (part.kind === "threshold") {
    const direction = part.operator.startsWith(">") ? 1 : -1;
    const limit = hysteresis ? roundOff(part.target - direction * hysteresis) : part.target;
    return current === limit ? part.operator.endsWith("=") && !hysteresis : (current - limit) * direction > 0;
  }
  const baseline = parseNumber(state.baseline, { ...style, ...part });
  if (baseline === undefined) return undefined;
  const percentChange = current === baseline ? 0 : roundOff(Math.abs((current - baseline) / baseline) * 100);
  return hysteresis
    ? percentChange > Math.max(0, roundOff(part.percent - hysteresis))
    : percentChange >= part.percent;
}

/** Decides whether a value fires the trigger, and gives the next state. An unreadable one changes nothing. */
export function applyValue(
  condition: Condition,
  state: ConditionState,
  text: string,
  style: NumberStyle = {},
): { fires: boolean; state: ConditionState } {
  const evaluate = (state: ConditionState): boolean | undefined => {
    const results = partsOf(condition).map((part) => evaluatePart(part, text, state, style));
    const decisive = "combinator" in condition && condition.combinator === "OR";
    if (results.includes(decisive)) return decisive;
    return results.includes(undefined) ? undefined : !decisive;
  };
  const isTrue = evaluate(state);
  if (!isTrue || state.isLatched)
    return { fires: false, state: { ...state, isLatched: isTrue ?? state.isLatched } };
  const fired = { ...state, reference: text, isLatched: true };
  return { fires: true, state: { ...fired, isLatched: evaluate(fired) !== false } };
}
