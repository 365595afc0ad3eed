// The providers that the autopilot can use, and what is known of their models without asking.

export interface Provider {
  label: string;
  format: "openai" | "compatible" | "anthropic" | "gemini";
  /** Empty where the user must give one. */
  endpoint: string;
  needsKey: boolean;
  /** Offered when the live list cannot be read. The first is the default. */
  models: string[];
  /** Which listed models can chat. */
  chatModels?: RegExp;
}

export const PROVIDERS = {
  xai: {
    label: "xAI",
    format: "compatible",
    endpoint: "https://api.x.ai/v1",
    needsKey: true,
    models: ["grok-4-1-fast", "grok-4", "grok-3-mini"],
    chatModels: /^grok-/,
  },
  gemini: {
    label: "Gemini",
    format: "gemini",
    endpoint: "https://generativelanguage.googleapis.com/v1beta",
    needsKey: true,
    models: ["gemini-2.5-flash", "gemini-2.5-pro", "gemini-2.5-flash-lite"],
  },
  openai: {
    label: "OpenAI",
    format: "openai",
    endpoint: "https://api.openai.com/v1",
    needsKey: true,
    models: ["gpt-4o", "gpt-4o-mini", "gpt-4.1", "gpt-4.1-mini", "gpt-5", "gpt-5-mini"],
    chatModels: /^(gpt-|chatgpt-|o\d)/,
  },
  anthropic: {
    label: "Anthropic",
    format: "anthropic",
    endpoint: "https://api.anthropic.com/v1",
    needsKey: true,
    models: ["claude-sonnet-4-6", "claude-haiku-4-5", "claude-opus-4-6"],
  },
  openrouter: {
    label: "OpenRouter",
    format: "compatible",
    endpoint: "https://openrouter.ai/api/v1",
    needsKey: true,
    models: ["openai/gpt-4o", "anthropic/claude-sonnet-4.5", "google/gemini-2.5-flash"],
  },
  lmstudio: {
    label: "LM Studio",
    format: "compatible",
    endpoint: "http://localhost:1234/v1",
    needsKey: false,
    models: [],
  },
  custom: {
    label: "OpenAI-compatible endpoint",
    format: "compatible",
    endpoint: "",
    needsKey: false,
    models: [],
  },
} satisfies Record<string, Provider>;
export type ProviderId = keyof typeof PROVIDERS;
export const PROVIDER_IDS = Object.keys(PROVIDERS) as [ProviderId, ...ProviderId[]];

/** Anthropic refuses a browser's request without this header. */
export const ANTHROPIC_HEADERS = { "anthropic-dangerous-direct-browser-access": "true" };

/** US dollars for a million tokens in, and out. */
export type Price = [input: number, output: number];

/** List prices. Cached input is counted at the full price, so a cost is an upper bound. */
const PRICES = new Map<string, Price>(
  Object.entries({
    "grok-4-1-fast": [0.2, 0.5],
    "grok-4": [3, 15],
    "grok-3-mini": [0.3, 0.5],
    "gemini-2.5-flash": [0.3, 2.5],
    "gemini-2.5-flash-lite": [0.1, 0.4],
    "gemini-2.5-pro": [1.25, 10],
    "gpt-4o": [2.5, 10],
    "gpt-4o-mini": [0.15, 0.6],
    "gpt-4.1": [2, 8],
    "gpt-4.1-mini": [0.4, 1.6],
    "gpt-5": [1.25, 10],
    "gpt-5-mini": [0.25, 2],
    "claude-sonnet-4-5": [3, 15],
    "claude-sonnet-4-6": [3, 15],
    "claude-haiku-4-5": [1, 5],
    "claude-opus-4-6": [5, 25],
  } satisfies Record<string, Price>),
);

/** Looks up the list price of a model or its dated copy. A merely similar name may cost 100 times more. */
export function listPrice(model: string): Price | undefined {
  const name = model.toLowerCase().replace(/^\w+\//, "");
  return PRICES.get(name.replace(/-(\d{8}|\d{4}-\d\d-\d\d|latest)$/, ""));
}
