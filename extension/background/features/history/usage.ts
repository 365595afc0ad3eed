// What models have been asked and what it cost, by day. It is kept apart from the sessions.
import * as z from "zod/mini";
import type { Usage } from "../autopilot/run";

const KEEP_DAYS = 365;

const UsageDay = z.object({
  /** YYYY-MM-DD, in the browser's time zone. */
  day: z.string(),
  provider: z.string(),
  model: z.string(),
  requests: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** Of the tokens whose price is known. */
  costUsd: z.number(),
  unpricedTokens: z.number(),
});
export type UsageDay = z.infer<typeof UsageDay>;

export const Tokens = z.object({ inputTokens: z.number(), outputTokens: z.number() });
export type Tokens = z.infer<typeof Tokens>;
export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0 };

/** `total` never falls. */
export const Ledger = z.object({ days: z.array(UsageDay), total: Tokens });
export type Ledger = z.infer<typeof Ledger>;

const dayOf = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

export const recent = (days: UsageDay[], now: number): UsageDay[] =>
  days.filter(({ day }) => day > dayOf(now - KEEP_DAYS * 86_400_000));

export const plus = (a: Tokens | undefined, b: Tokens): Tokens => ({
  inputTokens: (a?.inputTokens ?? 0) + b.inputTokens,
  outputTokens: (a?.outputTokens ?? 0) + b.outputTokens,
});

export function spent(ledger: Ledger, provider: string, model: string, usage: Usage, now: number): Ledger {
  const day = dayOf(now);
  const old = ledger.days.find((row) => row.day === day && row.provider === provider && row.model === model);
  const row = {
    ...{ day, provider, model, ...plus(old, usage) },
    requests: (old?.requests ?? 0) + usage.requests,
    costUsd: (old?.costUsd ?? 0) + (usage.costUsd ?? 0),
    unpricedTokens:
      (old?.unpricedTokens ?? 0) + (usage.costUsd === null ? usage.inputTokens + usage.outputTokens : 0),
  };
  const days = [...recent(ledger.days, now).filter((one) => one !== old), row];
  return { days, total: plus(ledger.total, usage) };
}

/** What a run has used since `before`. */
export const since = (now: Usage, before: Usage | undefined): Usage => ({
  requests: now.requests - (before?.requests ?? 0),
  inputTokens: now.inputTokens - (before?.inputTokens ?? 0),
  outputTokens: now.outputTokens - (before?.outputTokens ?? 0),
  costUsd: now.costUsd === null ? null : now.costUsd - (before?.costUsd ?? 0),
});
