// What to do when a request to a model fails, and what to tell the user.
import type { APICallError } from "ai";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import type { Access } from "./model";
import { PROVIDERS } from "./provider-list";

const FIRST_BACKOFF_MS = 1000;
const MAX_ERROR_CHARS = 300;

const replyOf = (error: unknown): Partial<APICallError> => (error instanceof Error ? error : {});

function statusOf(error: unknown): number | undefined {
  const { statusCode = 0 } = replyOf(error);
  return statusCode >= 400 ? statusCode : undefined;
}

/** Whether the provider says that the conversation is too long for the model. */
export const isOverflow = (error: unknown): boolean =>
  /^(400|413)$/.test(String(statusOf(error))) &&
  /context|too (long|large)|too many tokens|token count/i.test(errorMessage(error));

/** How long to wait before try number `tries + 1`, or undefined if trying again cannot help. */
export function backoffMs(error: unknown, tries: number, now: number): number | undefined {
  const status = statusOf(error);
  if (status !== undefined && status < 500 && ![408, 409, 429].includes(status)) return undefined;
  const { "retry-after-ms": ms, "retry-after": after = "" } = replyOf(error).responseHeaders ?? {};
  const asked = ms ? Number(ms) : /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;
  return Number.isNaN(asked) ? FIRST_BACKOFF_MS * 2 ** (tries - 1) : Math.max(0, asked);
}

/** In words for the user, and without the key, which providers like to quote. */
export function explain(error: unknown, { provider, endpoint, key }: Access): ToolError {
  const [status, { label }] = [statusOf(error), PROVIDERS[provider]];
  const message = error instanceof Error ? error.message : JSON.stringify(error);
  const said = (key ? message.replaceAll(key, "[key]") : message).slice(0, MAX_ERROR_CHARS);
  if (status === 401 || status === 403)
    return new ToolError("PROVIDER_AUTH", `${label} refused the API key (${status}): ${said}`);
  if (status === 429)
    return new ToolError("PROVIDER_RATE_LIMIT", `${label} is limiting requests (429): ${said}`);
  if (status) return new ToolError("PROVIDER_ERROR", `${label} answered ${status}: ${said}`);
  return new ToolError(
    "PROVIDER_ERROR",
    /failed to fetch/i.test(said)
      ? `${new URL(endpoint).host} could not be reached.`
      : `${label} failed: ${said}`,
  );
}
