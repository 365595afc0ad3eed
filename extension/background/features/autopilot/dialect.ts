// Chooses the API that a model is called through and the rules that its requests follow.
import { isContextOverflow, messageOf, statusOf } from "./errors";
import type { ModelConfig } from "./model-request";
import { PROVIDERS } from "./provider-list";

export interface Dialect {
  /** `chat` is OpenAI's own chat completions, and `compatible` the subset that other servers have. */
  api: "responses" | "chat" | "compatible" | "anthropic" | "gemini";
  /** Mistral's rules for the order of messages and the ids of calls apply. */
  isMistral: boolean;
  /** The model's earlier reasoning is not sent back. */
  omitsReasoning: boolean;
}

const MISTRAL_MODEL = /stral|xtral/i;
const MISTRAL_REFUSAL = /after role 'tool'|roles must alternate|tool call id.*\b9\b/i;
const REASONING_REFUSAL =
  /block_binding|thinking-binding|bound to a different conversation|reasoning_content.*(unsupported|not permitted)/is;
const ASKS_FOR_RESPONSES = /v1\/responses/;
/** What servers and gateways answer to a route that they lack. Some say 200, with an error as the body. */
const MISSING_ROUTE_STATUSES = [200, 400, 403, 404, 405, 422, 501];

/** The dialect that the provider and the model's name suggest. */
export function defaultDialect({ provider, model }: ModelConfig): Dialect {
  const { format } = PROVIDERS[provider];
  const isMistral = MISTRAL_MODEL.test(model);
  return { api: format === "openai" ? "responses" : format, isMistral, omitsReasoning: isMistral };
}

/** The dialect that a refusal calls for, if any. */
export function dialectAfter(error: unknown, tried: Dialect, config: ModelConfig): Dialect | undefined {
  const message = messageOf(error);
  if (!tried.isMistral && MISTRAL_REFUSAL.test(message))
    return { ...tried, isMistral: true, omitsReasoning: true };
  if (!tried.omitsReasoning && REASONING_REFUSAL.test(message)) return { ...tried, omitsReasoning: true };
  if (/^(chat|compatible)$/.test(tried.api) && ASKS_FOR_RESPONSES.test(message))
    return { ...tried, api: "responses" };
  const mayLackResponses =
    tried.api === "responses" &&
    config.provider === "openai" &&
    config.endpoint !== PROVIDERS.openai.endpoint &&
    MISSING_ROUTE_STATUSES.includes(statusOf(error) ?? 0) &&
    !isContextOverflow(error);
  return mayLackResponses ? { ...tried, api: "chat" } : undefined;
}
