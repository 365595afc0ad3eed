// Decides whether a failed request to a model is tried again, and explains the failure to the user.
import { attempt } from "../../../../web/util/attempt";
import { ToolError } from "../../../shared/errors";
import type { ModelConfig } from "./model-request";
import { PROVIDERS } from "./provider-list";

const FIRST_BACKOFF_MS = 1000;
const MAX_ERROR_CHARS = 300;

const OVERFLOW =
  /context[ _](length|size|window|limit)|maximum prompt length|(prompt|input) is too long|too many tokens|input token count|request too large|length of the messages|(range of|allowed) input length|model token limit/i;
/** xAI and Gemini refuse a key with 400. */
const BAD_KEY = /incorrect api key|api key (not valid|expired)/i;
/** xAI says so with 403 or 429. */
const NO_CREDIT = /used all available credits|have any credits/i;
/** llama.cpp and Ollama refuse an image with 500. */
const NO_IMAGES = /image input/i;

/** What the SDK throws, what a server sends as an error, or a part of either. */
interface Failure {
  statusCode?: unknown;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  /** An event of a stream that the SDK could not read. */
  value?: Failure;
  error?: Failure | string;
  code?: unknown;
  message?: unknown;
  detail?: unknown;
  details?: { retryDelay?: string }[];
  /** OpenRouter quotes the provider behind it here. */
  metadata?: { raw?: unknown };
}

const asFailure = (error: unknown): Failure => (error && typeof error === "object" ? error : {});

/** The provider's own account of a failure, from the body of a response or from an event in its stream. */
function reportOf(error: unknown): Failure {
  const { responseBody = "", value } = asFailure(error);
  const body = asFailure(
    [attempt(() => JSON.parse(responseBody))].flat()[0] ?? (value?.error ? value : error),
  );
  return typeof body.error === "string" ? { message: body.error } : (body.error ?? body);
}

export function messageOf(error: unknown): string {
  const { message, detail, metadata } = reportOf(error);
  const parts = [message ?? detail ?? asFailure(error).message ?? error, metadata?.raw].filter(Boolean);
  return parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join(": ");
}

/** The status of the response, or the one that an error inside a stream names. */
export function statusOf(error: unknown): number | undefined {
  const statuses = [asFailure(error).statusCode, reportOf(error).code].map(Number);
  return statuses.find((status) => status >= 400 && status < 600) ?? statuses.find((one) => one === 200);
}

/** Whether the provider says that the conversation is too long for the model. */
export function isContextOverflow(error: unknown): boolean {
  const [status, message] = [statusOf(error), messageOf(error)];
  // Waiting mends a rate limit, unless one request alone is over it.
  if (status === 429) return /request too large/i.test(message);
  return status === 413 || OVERFLOW.test(message) || reportOf(error).code === "context_length_exceeded";
}

/** The wait that the provider asks for, or NaN. Gemini has it in the body, as `RetryInfo`. */
function requestedWaitMs(error: unknown, now: number): number {
  const { "retry-after-ms": ms, "retry-after": after } = asFailure(error).responseHeaders ?? {};
  if (ms) return Number(ms);
  if (after) return /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;
  const delay = [reportOf(error).details].flat().find((one) => one?.retryDelay)?.retryDelay;
  return Number.parseFloat(delay ?? "") * 1000;
}

const isOutOfCredit = (error: unknown): boolean =>
  reportOf(error).code === "insufficient_quota" || NO_CREDIT.test(messageOf(error));

/** How long to wait before try number `tries + 1`, or undefined if trying again cannot help. */
export function backoffMs(error: unknown, tries: number, now: number): number | undefined {
  const status = statusOf(error) ?? 200;
  const isRefusal =
    (status >= 400 && status < 500 && ![408, 409, 429].includes(status)) || NO_IMAGES.test(messageOf(error));
  if (isRefusal || isContextOverflow(error) || isOutOfCredit(error)) return undefined;
  const requestedMs = requestedWaitMs(error, now);
  return Number.isNaN(requestedMs) ? FIRST_BACKOFF_MS * 2 ** (tries - 1) : Math.max(0, requestedMs);
}

/** Turns a failure into an error for the user. It removes the API key, which providers like to quote. */
export function toProviderError(error: unknown, { provider, endpoint, key }: ModelConfig): ToolError {
  const status = statusOf(error) ?? 200;
  const { label, endpoint: defaultEndpoint } = PROVIDERS[provider];
  const { host } = new URL(endpoint);
  const message = messageOf(error);
  const detail = (key ? message.replaceAll(key, "[key]") : message).slice(0, MAX_ERROR_CHARS);
  const failed = (text: string) => new ToolError("PROVIDER_ERROR", text);
  // Ollama refuses an origin that it does not know with an empty 403, and checks no key.
  if (status === 403 && endpoint !== defaultEndpoint && !asFailure(error).responseBody)
    return failed(
      `${host} refused the extension (403). If it is Ollama, restart it with OLLAMA_ORIGINS=chrome-extension://*`,
    );
  if (isOutOfCredit(error)) return failed(`The account at ${label} has no credit: ${detail}`);
  if (status === 401 || status === 403 || BAD_KEY.test(message))
    return new ToolError("PROVIDER_AUTH", `${label} refused the API key (${status}): ${detail}`);
  if (isContextOverflow(error))
    return failed(
      `The request is too long for the model. Use a larger context, or turn on “Offer fewer tools”. ${label} said: ${detail}`,
    );
  if (status === 429)
    return new ToolError("PROVIDER_RATE_LIMIT", `${label} is limiting requests (429): ${detail}`);
  if (status >= 400) return failed(`${label} answered ${status}: ${detail}`);
  if (/failed to fetch/i.test(detail)) return failed(`${host} could not be reached.`);
  return failed(`${label} failed: ${detail}`);
}
