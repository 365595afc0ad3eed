// Builds the SDK's options for one request: its tools, caching, reasoning and limit on output.
import { type JSONSchema7, jsonSchema, type ModelMessage, type SystemModelMessage, type ToolSet } from "ai";
import type { Dialect } from "./dialect";
import type { ModelConfig, ModelRequest } from "./model-request";
import { CACHE_BREAKPOINT, toWireMessages } from "./wire-messages";

/** Reasoning counts as output, so this leaves room for both. */
const MAX_OUTPUT_TOKENS = 32_000;
/** OpenRouter refuses a request whose limit costs more than the credit that is left. */
const OPENROUTER_OUTPUT_TOKENS = 16_000;
/** Anthropic's format needs a limit, also for another maker's model. */
const UNKNOWN_MODEL_OUTPUT_TOKENS = 8192;
const OPENAI_REASONING_MODEL = /^(o\d|gpt-[5-9](?!.*chat))/;

export interface WireRequest {
  system: SystemModelMessage | undefined;
  messages: ModelMessage[];
  tools: ToolSet | undefined;
  maxOutputTokens: number | undefined;
  providerOptions: ModelMessage["providerOptions"];
}

/** Undefined leaves it to the server: one with a small context refuses a limit that does not fit in it. */
function outputLimit({ provider, model }: ModelConfig, { api }: Dialect): number | undefined {
  if (api === "anthropic") return /claude/i.test(model) ? MAX_OUTPUT_TOKENS : UNKNOWN_MODEL_OUTPUT_TOKENS;
  if (provider === "openrouter") return OPENROUTER_OUTPUT_TOKENS;
  if (provider === "xai" || api === "gemini") return MAX_OUTPUT_TOKENS;
  return api !== "compatible" && OPENAI_REASONING_MODEL.test(model) ? MAX_OUTPUT_TOKENS : undefined;
}

/** Whether a model binds its thinking to the content before it, as Claude does from version 5.1. */
function bindsThinking(model: string): boolean {
  const [, major, minor = 0] = model.match(/claude-[a-z]+-(\d+)(?:[-.](\d\d?)(?!\d))?/) ?? [];
  return Number(major) * 100 + Number(minor) >= 501;
}

function providerOptions({ provider, model }: ModelConfig, dialect: Dialect): WireRequest["providerOptions"] {
  if (dialect.api === "responses") return { openai: { store: false } };
  // A history that was shortened to fit then loses its thinking, and is not refused.
  if (dialect.api === "anthropic" && bindsThinking(model) && !dialect.omitsReasoning)
    return { anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: "drop_block" } } } };
  if (provider === "openrouter" && model.includes("anthropic/"))
    return { openrouter: { cache_control: { type: "ephemeral" } } };
  return undefined;
}

/**
 * Rewrites each free-form object among a schema's properties. Gemini has no such type, so it gets a string of
 * JSON, which the dispatcher parses. Other models are told that any key is allowed.
 */
function adaptSchema(schema: JSONSchema7, isGemini: boolean): JSONSchema7 {
  const adapt = (inner: JSONSchema7): JSONSchema7 => {
    if (inner.type !== "object" || Object.keys(inner.properties ?? {}).length > 0)
      return adaptSchema(inner, isGemini);
    if (!isGemini) return { additionalProperties: true, ...inner, properties: {} };
    return { type: "string", description: `A JSON object, as text. ${inner.description ?? ""}`.trim() };
  };
  const { properties, items } = schema;
  const adapted = Object.entries(properties ?? {}).map(([name, one]) => [name, adapt(one as JSONSchema7)]);
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(adapted) }),
    ...(items && { items: adapt(items as JSONSchema7) }),
  };
}

export function toWireRequest(config: ModelConfig, request: ModelRequest, dialect: Dialect): WireRequest {
  const { api } = dialect;
  const isGemini = api === "gemini" || /gemini/i.test(config.model);
  const cached = api === "anthropic" ? { providerOptions: CACHE_BREAKPOINT } : {};
  const tools = Object.entries(request.tools ?? {}).map(([name, { description, schema }]) => [
    name,
    {
      description,
      inputSchema: jsonSchema(adaptSchema(schema, isGemini)),
      // The Responses API is strict unless told otherwise, and the model then fills every optional argument.
      ...(api === "responses" && { strict: false }),
    },
  ]);
  return {
    system: request.system ? { role: "system", content: request.system, ...cached } : undefined,
    messages: toWireMessages(request.messages, dialect),
    tools: request.tools && Object.fromEntries(tools),
    maxOutputTokens: outputLimit(config, dialect),
    providerOptions: providerOptions(config, dialect),
  };
}
