// Model usage and its cost, by day. It is stored apart from the sessions, so deleting those does not change it.
import * as z from "zod/mini";
import { DAY_MS } from "../../../../web/util/time";
import type { Usage } from "../autopilot/run";

const MAX_DAYS = 365;

const UsageDay = z.object({
  /** YYYY-MM-DD, in the browser's time zone. */
  day: z.string(),
  provider: z.string(),
  model: z.string(),
  requests: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** The cost of the tokens whose price is known. */
  costUsd: z.number(),
  unpricedTokens: z.number(),
});
export type UsageDay = z.infer<typeof UsageDay>;

export const Tokens = z.object({ inputTokens: z.number(), outputTokens: z.number() });
export type Tokens = z.infer<typeof Tokens>;
export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0 };

/** The recent days, and a total that also counts the days that were dropped. */
export const UsageLog = z.object({ days: z.array(UsageDay), total: Tokens });
export type UsageLog = z.infer<typeof UsageLog>;
export const NO_USAGE: UsageLog = { days: [], total: NO_TOKENS };

const localDayOf = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

export const recentDays = (days: UsageDay[], now: number): UsageDay[] =>
  days.filter(({ day }) => day > localDayOf(now - MAX_DAYS * DAY_MS));

export const addTokens = (a: Tokens | undefined, b: Tokens): Tokens => ({
  inputTokens: (a?.inputTokens ?? 0) + b.inputTokens,
  outputTokens: (a?.outputTokens ?? 0) + b.outputTokens,
});

/** Returns the log with `usage` added to today's row for the model. */
export function addUsage(
  log: UsageLog,
  provider: string,
  model: string,
  usage: Usage,
  now: number,
): UsageLog {
  const day = localDayOf(now);
  const old = log.days.find((row) => row.day === day && row.provider === provider && row.model === model);
  const row = {
    day,
    provider,
    model,
    ...addTokens(old, usage),
    requests: (old?.requests ?? 0) + usage.requests,
    costUsd: (old?.costUsd ?? 0) + (usage.costUsd ?? 0),
    unpricedTokens:
      (old?.unpricedTokens ?? 0) + (usage.costUsd === null ? usage.inputTokens + usage.outputTokens : 0),
  };
  const days = [...recentDays(log.days, now).filter((one) => one !== old), row];
  return { days, total: addTokens(log.total, usage) };
}

/** Returns what a run has used since `before`. */
export const usageSince = (now: Usage, before: Usage | undefined): Usage => ({
  requests: now.requests - (before?.requests ?? 0),
  inputTokens: now.inputTokens - (before?.inputTokens ?? 0),
  outputTokens: now.outputTokens - (before?.outputTokens ?? 0),
  costUsd: now.costUsd === null ? null : now.costUsd - (before?.costUsd ?? 0),
});
