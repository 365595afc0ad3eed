// Sends one request to a model, in its provider's wire format. Load this file with `import()`: the SDK takes
// longer to start than all the rest of the worker.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { type AssistantModelMessage, generateText, type JSONValue, type LanguageModel, streamText } from "ai";
import { type Dialect, defaultDialect, dialectAfter } from "./dialect";
import { IMAGE_CHARS, type ModelConfig, type ModelRequest } from "./model-request";
import { ANTHROPIC_HEADERS, type ProviderId } from "./provider-list";
import { readUsage, type TokenUsage, usageInEvent } from "./usage";
import { toWireRequest } from "./wire-request";

/** A model on a slow machine may read a long prompt for minutes before its first word. */
const IDLE_TIMEOUT_MS = 180_000;

export type { ModelConfig, ModelRequest };

export interface ToolCall {
  id: string;
  name: string;
  /** Undefined if the model wrote something that is not a JSON object. */
  args: Record<string, unknown> | undefined;
}

/** What a request used. */
export interface RequestUsage {
  /** The model that the provider says answered, else the one that was asked for. */
  model: string;
  usage: TokenUsage;
  /** All input, cached or not. */
  inputTokens: number;
  /** All output, with reasoning. */
  outputTokens: number;
}

export interface ModelReply extends RequestUsage {
  text: string;
  calls: ToolCall[];
  /** To send back as it is, since some providers sign their turns. */
  message: AssistantModelMessage | undefined;
  /** The reply reached the limit on output, so its text or its last call is incomplete. */
  isCutOff: boolean;
  /** The model declined, or the provider's content filter stopped it. The text is no answer. */
  isRefused: boolean;
}

const toRequestUsage = (model: string, usage: TokenUsage): RequestUsage => ({
  model,
  usage,
  inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
  outputTokens: usage.output + usage.reasoning,
});

/** Estimates tokens from the length of JSON. An image counts as a fixed length, whatever its data's. */
function estimateTokens(value: unknown): number {
  const sizeImage = (_: string, part: { mediaType?: string } | null) =>
    part?.mediaType ? " ".repeat(IMAGE_CHARS) : part;
  return Math.ceil(JSON.stringify(value, sizeImage).length / 4);
}

function createModel(config: ModelConfig, { api }: Dialect, fetch: typeof globalThis.fetch): LanguageModel {
  const { provider, model } = config;
  const settings = { baseURL: config.endpoint, apiKey: config.key, fetch };
  switch (api) {
    case "responses":
      return createOpenAI(settings).responses(model);
    case "chat":
      return createOpenAI(settings).chat(model);
    case "anthropic":
      return createAnthropic({ ...settings, headers: ANTHROPIC_HEADERS })(model);
    case "gemini":
      return createGoogleGenerativeAI(settings)(model);
    case "compatible":
      return createOpenAICompatible({ ...settings, name: provider, includeUsage: true })(model);
  }
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The signed reasoning in an event from OpenRouter, which Gemini needs back and the SDK does not read. */
function signedReasoningIn(event: unknown): JSONValue[] {
  type Event = { choices?: { delta?: { reasoning_details?: { type?: string; format?: string }[] } }[] };
  const details = (event as Event | undefined)?.choices?.[0]?.delta?.reasoning_details ?? [];
  return details.filter(({ type, format }) => type === "reasoning.encrypted" && format?.includes("gemini"));
}

/** Puts a reply in the form in which it can be sent back. */
function toHistory(
  { content }: AssistantModelMessage,
  provider: ProviderId,
  reasoningDetails: JSONValue[],
): AssistantModelMessage | undefined {
  if (typeof content === "string" || content.length === 0) return undefined;
  const parts = content.map((part) => {
    if (part.type !== "tool-call") return part;
    // From a compatible endpoint, the SDK files Gemini's signature under one name and looks under another.
    const thoughtSignature = part.providerOptions?.[provider]?.thoughtSignature;
    return {
      ...part,
      input: isObject(part.input) ? part.input : {},
      ...(thoughtSignature && { providerOptions: { google: { thoughtSignature } } }),
    };
  });
  const providerOptions = { openaiCompatible: { reasoning_details: reasoningDetails } };
  return { role: "assistant", content: parts, ...(reasoningDetails.length > 0 && { providerOptions }) };
}

/** The dialect in which the model that was called last has answered. */
let lastAccepted: { target: string; dialect: Dialect } | undefined;

/**
 * Sends a request and reads the whole reply. It is sent again only if a refusal calls for another dialect.
 * Throws if the reply breaks off or the provider goes silent. `onUsage` is told what the provider reports
 * on the way, which is billed even if no reply comes of it.
 */
export async function callModel(
  config: ModelConfig,
  request: ModelRequest,
  signal: AbortSignal,
  onUsage?: (soFar: RequestUsage) => void,
): Promise<ModelReply> {
  const target = JSON.stringify([config.provider, config.endpoint, config.model]);
  const failures = new Map<string, unknown>();
  let dialect = lastAccepted?.target === target ? lastAccepted.dialect : defaultDialect(config);
  for (;;) {
    try {
      const reply = await send(config, dialect, request, signal, onUsage);
      lastAccepted = { target, dialect };
      return reply;
    } catch (error) {
      failures.set(JSON.stringify(dialect), error);
      const next = dialectAfter(error, dialect, config);
      if (!next) throw error;
      // This refusal points back to a dialect that was tried, whose own failure is the cause.
      if (failures.has(JSON.stringify(next))) throw failures.get(JSON.stringify(next));
      dialect = next;
    }
  }
}

async function send(
  config: ModelConfig,
  dialect: Dialect,
  request: ModelRequest,
  signal: AbortSignal,
  onUsage?: (soFar: RequestUsage) => void,
): Promise<ModelReply> {
  const idle = new AbortController();
  const abortAsIdle = () => idle.abort(new Error(`It sent nothing for ${IDLE_TIMEOUT_MS / 1000} s`));
  let timer = setTimeout(abortAsIdle, IDLE_TIMEOUT_MS);
  const options = {
    ...toWireRequest(config, request, dialect),
    maxRetries: 0,
    abortSignal: AbortSignal.any([signal, idle.signal]),
  };
  // Some servers answer in one piece although they were asked to stream.
  let unstreamed: Response | undefined;
  const streamingFetch: typeof fetch = async (url, init) => {
    const response = await fetch(url, { ...init, credentials: "omit" });
    if (response.ok && response.headers.get("content-type")?.includes("json")) unstreamed = response.clone();
    return response;
  };
  const reasoningDetails: JSONValue[] = [];
  // The model behind an alias. The SDK does not read Gemini's, and gives Anthropic's only at the end.
  let answeredBy: string | undefined;
  const read = async () => {
    const model = createModel(config, dialect, streamingFetch);
    const stream = streamText({ ...options, model, includeRawChunks: true, onError: () => undefined });
    let failure: unknown;
    for await (const part of stream.fullStream) {
      clearTimeout(timer);
      timer = setTimeout(abortAsIdle, IDLE_TIMEOUT_MS);
      if (part.type === "error") failure ??= part.error;
      if (part.type !== "raw" || !isObject(part.rawValue)) continue;
      const event = part.rawValue;
      reasoningDetails.push(...signedReasoningIn(event));
      const name = isObject(event.message) ? event.message.model : event.modelVersion;
      if (typeof name === "string") answeredBy ??= name;
      const soFar = usageInEvent(event);
      if (soFar) onUsage?.(toRequestUsage(answeredBy ?? config.model, soFar));
    }
    options.abortSignal.throwIfAborted();
    if (unstreamed)
      return (
        await generateText({
          ...options,
          model: createModel(config, dialect, async () => unstreamed as Response),
        })
      ).steps[0];
    if (failure) throw failure;
    const [step] = await stream.steps;
    // Without its last event, a reply may lack half of a sentence or of a call.
    return step?.rawFinishReason || step?.finishReason !== "other" ? step : undefined;
  };
  const step = await read().finally(() => clearTimeout(timer));
  if (!step) throw new Error("Its reply broke off");
  if (step.rawFinishReason === "MALFORMED_FUNCTION_CALL")
    throw new Error("It wrote a tool call that cannot be read");
  if (step.finishReason === "error" || step.rawFinishReason === "error")
    throw new Error("Its reply ended with an error");

  const message = step.response.messages.find((one) => one.role === "assistant");
  const calls = step.toolCalls.map(({ toolCallId, toolName, input }) => ({
    id: toolCallId,
    name: toolName,
    args: isObject(input) ? input : undefined,
  }));
  // A server that reports no usage must not slip under the cost limit.
  const usage = readUsage(config.provider, step.usage, () => ({
    input: estimateTokens(request),
    output: estimateTokens(message?.content ?? []),
  }));
  return {
    text: step.text,
    calls,
    message: message && toHistory(message, config.provider, reasoningDetails),
    isCutOff: step.finishReason === "length",
    isRefused: step.finishReason === "content-filter",
    ...toRequestUsage(answeredBy ?? step.response.modelId, usage),
  };
}
