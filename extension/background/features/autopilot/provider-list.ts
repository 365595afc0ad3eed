// The providers that the autopilot can use, with the address and wire format of each.

export interface Provider {
  label: string;
  format: "openai" | "compatible" | "anthropic" | "gemini";
  /** Empty where the user must give one. */
  endpoint: string;
  needsKey: boolean;
  /** Which listed models can chat. */
  chatModels?: RegExp;
}

export const PROVIDERS = {
  xai: {
    label: "xAI",
    format: "compatible",
    endpoint: "https://api.x.ai/v1",
    needsKey: true,
    chatModels: /^grok-/,
  },
  gemini: {
    label: "Gemini",
    format: "gemini",
    endpoint: "https://generativelanguage.googleapis.com/v1beta",
    needsKey: true,
  },
  openai: {
    label: "OpenAI",
    format: "openai",
    endpoint: "https://api.openai.com/v1",
    needsKey: true,
    chatModels: /^(gpt-|chatgpt-|o\d)/,
  },
  anthropic: {
    label: "Anthropic",
    format: "anthropic",
    endpoint: "https://api.anthropic.com/v1",
    needsKey: true,
  },
  openrouter: {
    label: "OpenRouter",
    format: "compatible",
    endpoint: "https://openrouter.ai/api/v1",
    needsKey: true,
  },
  lmstudio: {
    label: "LM Studio",
    format: "compatible",
    endpoint: "http://localhost:1234/v1",
    needsKey: false,
  },
  custom: {
    label: "OpenAI-compatible endpoint",
    format: "compatible",
    endpoint: "",
    needsKey: false,
  },
} satisfies Record<string, Provider>;
export type ProviderId = keyof typeof PROVIDERS;
export const PROVIDER_IDS = Object.keys(PROVIDERS) as [ProviderId, ...ProviderId[]];

/** Anthropic refuses a browser's request without this header. */
export const ANTHROPIC_HEADERS = { "anthropic-dangerous-direct-browser-access": "true" };

/** US dollars for a million tokens in, and out. */
export type Price = [input: number, output: number];
