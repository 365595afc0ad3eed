// What is stored for each model provider, and which endpoint and model its key and prices belong to.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { originOf, parseAddress } from "../../../shared/sites";
import { PROVIDER_IDS, PROVIDERS, type Price, type ProviderId } from "./provider-list";

const ProviderIdSchema = z.enum(PROVIDER_IDS);
const PriceSchema = z.tuple([z.number().check(z.gte(0)), z.number().check(z.gte(0))]);
const textField = z.string().check(z.trim(), z.maxLength(2000));

/** An empty endpoint means the provider's usual one, and an empty model that none is chosen yet. */
const CHOICES = { endpoint: textField, model: textField };

/** The content of the settings form. Without `key`, the saved one stays; an empty one deletes it. */
export const ProviderDraft = z.object({
  provider: ProviderIdSchema,
  ...CHOICES,
  price: z.optional(PriceSchema),
  key: z.optional(textField),
});
export type ProviderDraft = z.infer<typeof ProviderDraft>;

const ProviderSettings = z.object({
  ...CHOICES,
  /** The prices that the user entered, oldest first. `endpoint` is a base URL. */
  prices: z._default(z.array(z.object({ ...CHOICES, price: PriceSchema })), []),
  /** The price of `model` in the provider's own list. */
  quoted: z.optional(PriceSchema),
  hasKey: z._default(z.boolean(), false),
  /** The only origin that the stored key is sent to. Empty if it was saved without an endpoint. */
  keyOrigin: z.optional(z.string()),
});
export type ProviderSettings = z.infer<typeof ProviderSettings>;

export interface SavedProviders {
  provider: ProviderId;
  choices: Partial<Record<ProviderId, ProviderSettings>>;
}

/** Also reads the first stored form, which has one `price` for a provider and no `keyOrigin`. */
const StoredProviders = z.object({
  provider: ProviderIdSchema,
  choices: z.partialRecord(ProviderIdSchema, z.extend(ProviderSettings, { price: z.optional(PriceSchema) })),
});

/** What an empty model meant in the first stored form, and so which model its price is for. */
const IMPLIED_MODELS: Partial<Record<ProviderId, string>> = {
  xai: "grok-4-1-fast",
  gemini: "gemini-2.5-flash",
  openai: "gpt-4o",
  anthropic: "claude-sonnet-4-6",
  openrouter: "openai/gpt-4o",
};

/** Reads the stored settings of all providers, in either stored form. */
export function parseSavedProviders(stored: unknown): SavedProviders {
  const { data } = StoredProviders.safeParse(stored);
  const saved: SavedProviders = { provider: data?.provider ?? "xai", choices: {} };
  for (const provider of PROVIDER_IDS) {
    const choice = data?.choices[provider];
    if (!choice) continue;
    const { price, ...settings } = choice;
    const endpoint = baseUrlOf(provider, settings.endpoint);
    const model = settings.model || IMPLIED_MODELS[provider] || "";
    if (price) settings.prices = [{ endpoint, model, price }];
    if (settings.hasKey) settings.keyOrigin ??= originOf(endpoint);
    saved.choices[provider] = settings;
  }
  return saved;
}

function toBaseUrl(input: string): string {
  const url = parseAddress(input);
  if (!url || !/^https?:$/.test(url.protocol) || url.username) return "";
  if (url.pathname.length <= 1) return `${url.origin}/v1`;
  return url.origin + url.pathname.replace(/(\/(chat\/completions|messages|responses))?\/*$/, "");
}

/** Parses an API's base URL, which may also be given as the address of its chat route. */
export function parseEndpoint(input: string): string {
  const url = toBaseUrl(input);
  if (url) return url;
  throw new ToolError("PROVIDER_NOT_SET", `“${input}” is not an endpoint such as http://localhost:8080/v1.`);
}

/** The base URL that the text of the endpoint field stands for, or "" if it stands for none. */
export const baseUrlOf = (provider: ProviderId, typed: string): string =>
  toBaseUrl(typed.trim() || PROVIDERS[provider].endpoint);

/** Whether a key is stored that may not be sent to `baseUrl`. */
export const isKeyWithheld = (settings: ProviderSettings | undefined, baseUrl: string): boolean =>
  settings?.hasKey === true && settings.keyOrigin !== originOf(baseUrl);

/** The price that the user entered for a model at an endpoint. */
export const enteredPrice = (
  settings: ProviderSettings | undefined,
  baseUrl: string,
  model: string,
): Price | undefined =>
  settings?.prices.find((entry) => entry.endpoint === baseUrl && entry.model === model)?.price;
