// Reads what a request used from the figures that its provider reports.
import type { LanguageModelUsage } from "ai";
import * as z from "zod/mini";

/** The tokens of one request. Each token is in exactly one count. */
export interface TokenUsage {
  /** Input that was neither read from a cache nor written to one. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** Output other than reasoning. */
  output: number;
  /** Billed at the price of output. */
  reasoning: number;
  /** What the provider says that it charged, if it says. */
  costUsd?: number;
}

const XAI_TICKS_PER_USD = 1e10;

const figure = z.catch(z.optional(z.number().check(z.gte(0))), undefined);
const group = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.catch(z.optional(z.object(shape)), undefined);

/** The figures of OpenAI-compatible servers that the SDK does not read. */
const ExtraFigures = group({
  total_tokens: figure,
  prompt_tokens_details: group({ cache_write_tokens: figure }),
  cost: figure,
  is_byok: z.catch(z.boolean(), false),
  cost_details: group({ upstream_inference_cost: figure }),
  cost_in_usd_ticks: figure,
});

/** The figures that come before a stream's end: in Anthropic's first event, and in any of Gemini's. */
const EarlyFigures = group({
  message: group({
    usage: group({
      input_tokens: figure,
      cache_read_input_tokens: figure,
      cache_creation_input_tokens: figure,
    }),
  }),
  usageMetadata: group({
    promptTokenCount: figure,
    cachedContentTokenCount: figure,
    candidatesTokenCount: figure,
    thoughtsTokenCount: figure,
  }),
});

/** Reads what a request has used so far from an event of its stream, if the event says. */
export function usageInEvent(event: unknown): TokenUsage | undefined {
  const { message, usageMetadata: gemini } = EarlyFigures.parse(event) ?? {};
  if (message?.usage?.input_tokens !== undefined) {
    const { input_tokens, cache_read_input_tokens = 0, cache_creation_input_tokens = 0 } = message.usage;
    const input = { input: input_tokens, cacheRead: cache_read_input_tokens };
    return { ...input, cacheWrite: cache_creation_input_tokens, output: 0, reasoning: 0 };
  }
  if (!gemini?.promptTokenCount) return undefined;
  const cacheRead = gemini.cachedContentTokenCount ?? 0;
  return {
    input: Math.max(0, gemini.promptTokenCount - cacheRead),
    cacheRead,
    cacheWrite: 0,
    output: gemini.candidatesTokenCount ?? 0,
    reasoning: gemini.thoughtsTokenCount ?? 0,
  };
}

function reportedCost(provider: string, extra: z.infer<typeof ExtraFigures> = undefined): number | undefined {
  if (provider === "xai" && extra?.cost_in_usd_ticks) return extra.cost_in_usd_ticks / XAI_TICKS_PER_USD;
  if (provider !== "openrouter" || extra?.cost === undefined) return undefined;
  // With the user's own key at the upstream provider, `cost` is only OpenRouter's fee.
  return extra.cost + (extra.is_byok ? (extra.cost_details?.upstream_inference_cost ?? 0) : 0);
}

/** Splits reported usage into its kinds. `estimate` stands in for a total that the provider leaves out. */
export function readUsage(
  provider: string,
  reported: LanguageModelUsage,
  estimate: () => { input: number; output: number },
): TokenUsage {
  const extra = ExtraFigures.parse(reported.raw);
  const allInput = reported.inputTokens || estimate().input;
  const cacheRead = reported.inputTokenDetails.cacheReadTokens ?? 0;
  const cacheWrite =
    reported.inputTokenDetails.cacheWriteTokens ?? extra?.prompt_tokens_details?.cache_write_tokens ?? 0;
  const reasoning = reported.outputTokenDetails.reasoningTokens ?? 0;
  // xAI leaves reasoning out of `completion_tokens`, but has it in `total_tokens`.
  const afterInput = reported.inputTokens ? (extra?.total_tokens ?? 0) - allInput : 0;
  const allOutput = Math.max(reported.outputTokens ?? 0, afterInput) || estimate().output;
  const costUsd = reportedCost(provider, extra);
  return {
    input: Math.max(0, allInput - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    output: Math.max(0, allOutput - reasoning),
    reasoning,
    ...(costUsd !== undefined && { costUsd }),
  };
}
