// Decides whether a failed request to a model is tried again, and explains the failure to the user.
import type { APICallError } from "ai";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import type { ModelConfig } from "./model";
import { PROVIDERS } from "./provider-list";

const FIRST_BACKOFF_MS = 1000;
const MAX_ERROR_CHARS = 300;

const asApiError = (error: unknown): Partial<APICallError> => (error instanceof Error ? error : {});

function statusOf(error: unknown): number | undefined {
  const { statusCode = 0 } = asApiError(error);
  return statusCode >= 400 ? statusCode : undefined;
}

/** Whether the provider says that the conversation is too long for the model. */
export const isContextOverflow = (error: unknown): boolean =>
  /^(400|413)$/.test(String(statusOf(error))) &&
  /context|too (long|large)|too many tokens|token count/i.test(errorMessage(error));

/** How long to wait before try number `tries + 1`, or undefined if trying again cannot help. */
export function backoffMs(error: unknown, tries: number, now: number): number | undefined {
  const status = statusOf(error);
  if (status !== undefined && status < 500 && ![408, 409, 429].includes(status)) return undefined;
  const { "retry-after-ms": ms, "retry-after": after = "" } = asApiError(error).responseHeaders ?? {};
  const retryAfterMs = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;
  const requestedMs = ms ? Number(ms) : retryAfterMs;
  return Number.isNaN(requestedMs) ? FIRST_BACKOFF_MS * 2 ** (tries - 1) : Math.max(0, requestedMs);
}

/** Turns a failure into an error for the user. It removes the API key, which providers like to quote. */
export function toProviderError(error: unknown, { provider, endpoint, key }: ModelConfig): ToolError {
  const status = statusOf(error);
  const { label } = PROVIDERS[provider];
  const message = error instanceof Error ? error.message : JSON.stringify(error);
  const detail = (key ? message.replaceAll(key, "[key]") : message).slice(0, MAX_ERROR_CHARS);
  if (status === 401 || status === 403)
    return new ToolError("PROVIDER_AUTH", `${label} refused the API key (${status}): ${detail}`);
  if (status === 429)
    return new ToolError("PROVIDER_RATE_LIMIT", `${label} is limiting requests (429): ${detail}`);
  if (status) return new ToolError("PROVIDER_ERROR", `${label} answered ${status}: ${detail}`);
  if (/failed to fetch/i.test(detail))
    return new ToolError("PROVIDER_ERROR", `${new URL(endpoint).host} could not be reached.`);
  return new ToolError("PROVIDER_ERROR", `${label} failed: ${detail}`);
}
