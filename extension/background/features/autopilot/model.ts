// Sends one request to a model, in its provider's wire format. Load this file with `import()`: the SDK takes
// longer to start than all the rest of the worker.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  type AssistantModelMessage,
  generateText,
  type JSONSchema7,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  streamText,
} from "ai";
import { ANTHROPIC_HEADERS, PROVIDERS, type Price, type ProviderId } from "./provider-list";
import { readUsage, type TokenUsage } from "./usage";

/** A model on a slow machine may read a long prompt for minutes before its first word. */
const IDLE_TIMEOUT_MS = 180_000;
const MAX_OUTPUT_TOKENS = 8192;

/** Everything that is needed to call a model, its API key included. */
export interface ModelConfig {
  provider: ProviderId;
  endpoint: string;
  model: string;
  key: string;
  /** The user's price, else the one in the provider's list of models. */
  price: Price | undefined;
}

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  tools?: Record<string, { description: string; schema: JSONSchema7 }>;
  maxOutputTokens?: number;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Undefined if the model wrote something that is not a JSON object. */
  args: Record<string, unknown> | undefined;
}

export interface ModelReply {
  text: string;
  calls: ToolCall[];
  /** To send back as it is, since some providers sign their turns. */
  message: AssistantModelMessage | undefined;
  /** The reply reached the limit on output, so its text or its last call is incomplete. */
  isCutOff: boolean;
  /** The model declined, or the provider's content filter stopped it. The text is no answer. */
  isRefused: boolean;
  /** The model that the provider says answered, else the one that was asked for. */
  model: string;
  usage: TokenUsage;
  /** All input, cached or not. */
  inputTokens: number;
  /** All output, with reasoning. */
  outputTokens: number;
}

function createModel(config: ModelConfig, fetch: typeof globalThis.fetch): LanguageModel {
  const { provider, model } = config;
  const settings = { baseURL: config.endpoint, apiKey: config.key, fetch };
  switch (PROVIDERS[provider].format) {
    case "openai":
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

/** Sends a request once and reads the whole reply. Throws if it breaks off or the provider goes silent. */
export async function callModel(
  config: ModelConfig,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<ModelReply> {
  const idle = new AbortController();
  const abortAsIdle = () => idle.abort(new Error(`It sent nothing for ${IDLE_TIMEOUT_MS / 1000} s`));
  let timer = setTimeout(abortAsIdle, IDLE_TIMEOUT_MS);
  const tools = Object.entries(request.tools ?? {}).map(
    ([name, { description, schema }]) => [name, { description, inputSchema: jsonSchema(schema) }] as const,
  );
  const options = {
    maxOutputTokens: MAX_OUTPUT_TOKENS,
    ...request,
    tools: request.tools && Object.fromEntries(tools),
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
  const read = async () => {
    const model = createModel(config, streamingFetch);
    const stream = streamText({ ...options, model, onError: () => undefined });
    let failure: unknown;
    for await (const part of stream.fullStream) {
      clearTimeout(timer);
      timer = setTimeout(abortAsIdle, IDLE_TIMEOUT_MS);
      if (part.type === "error") failure ??= part.error;
    }
    options.abortSignal.throwIfAborted();
    if (unstreamed)
      return (
        await generateText({ ...options, model: createModel(config, async () => unstreamed as Response) })
      ).steps[0];
    if (failure) throw failure;
    const [step] = await stream.steps;
    // Without its last event, a reply may lack half of a sentence or of a call.
    return step?.rawFinishReason ? step : undefined;
  };
  const step = await read().finally(() => clearTimeout(timer));
  if (!step) throw new Error("Its reply broke off");
  if (step.rawFinishReason === "MALFORMED_FUNCTION_CALL")
    throw new Error("It wrote a tool call that cannot be read");

  const message = step.response.messages.find((one) => one.role === "assistant");
  const content = Array.isArray(message?.content)
    ? message.content.map((part) =>
        part.type === "tool-call" && !isObject(part.input) ? { ...part, input: {} } : part,
      )
    : [];
  const calls = step.toolCalls.map(({ toolCallId, toolName, input }) => ({
    id: toolCallId,
    name: toolName,
    args: isObject(input) ? input : undefined,
  }));
  // A server that reports no usage must not slip under the cost limit.
  const estimateTokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  const usage = readUsage(config.provider, step.usage, () => ({
    input: estimateTokens(request),
    output: estimateTokens(content),
  }));
  return {
    text: step.text,
    calls,
    message: content.length ? { role: "assistant", content } : undefined,
    isCutOff: step.finishReason === "length",
    isRefused: step.finishReason === "content-filter",
    model: step.response.modelId,
    usage,
    inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
    outputTokens: usage.output + usage.reasoning,
  };
}
