// Stores the user's settings for each model provider, lists its models, and tests that it answers.
import * as z from "zod/mini";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import { parseAddress } from "../../../shared/sites";
import { loadSecret, saveSecret } from "../../platform/key-store";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { toProviderError } from "./errors";
import type { ModelConfig } from "./model";
import {
  ANTHROPIC_HEADERS,
  listPrice,
  PROVIDER_IDS,
  PROVIDERS,
  type Price,
  type Provider,
  type ProviderId,
} from "./provider-list";

const DISCOVERY_TIMEOUT_MS = 5000;
const TEST_TIMEOUT_MS = 60_000;
const MAX_MODELS = 1000;
const NOT_CHAT = /embed|audio|realtime|image|imagine|tts|whisper|transcribe|moderation|rerank/i;
const PRIVATE_HOST =
  /^(localhost|.+\.(localhost|local)|(127|10)(\.\d+){3}|(192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}|\[::1\])$/;

const ProviderIdSchema = z.enum(PROVIDER_IDS);
const PriceSchema = z.tuple([z.number().check(z.gte(0)), z.number().check(z.gte(0))]);
const textField = z.string().check(z.trim(), z.maxLength(2000));

/** What the user chooses for a provider. An empty endpoint or model means its default. */
const CHOICES = { endpoint: textField, model: textField, price: z.optional(PriceSchema) };
/** What is saved for one provider. `price` is the user's, and `quoted` the provider's. */
const ProviderSettings = z.object({
  ...CHOICES,
  quoted: z.optional(PriceSchema),
  hasKey: z._default(z.boolean(), false),
});
type ProviderSettings = z.infer<typeof ProviderSettings>;
const SavedProviders = z.object({
  provider: ProviderIdSchema,
  choices: z.partialRecord(ProviderIdSchema, ProviderSettings),
});
type SavedProviders = z.infer<typeof SavedProviders>;

/** The content of the settings form. Without `key`, the saved one stays; an empty one deletes it. */
const ProviderDraft = z.object({ provider: ProviderIdSchema, ...CHOICES, key: z.optional(textField) });
export type ProviderDraft = z.infer<typeof ProviderDraft>;

const Pricing = z.object({ prompt: z.coerce.number(), completion: z.coerce.number() });
const ListedModel = z.object({
  id: z.optional(z.string()),
  name: z.optional(z.string()),
  supportedGenerationMethods: z.optional(z.array(z.string())),
  pricing: z.catch(z.optional(Pricing), undefined),
});
const ModelList = z.object({
  data: z.optional(z.array(ListedModel)),
  models: z.optional(z.array(ListedModel)),
});

const notSet = (message: string, details?: { next: string }) =>
  new ToolError("PROVIDER_NOT_SET", message, details);

/** Parses an API's base URL, which may also be given as the address of its chat route. */
export function parseEndpoint(input: string): string {
  const url = parseAddress(input);
  if (!url || !/^https?:$/.test(url.protocol) || url.username)
    throw notSet(`“${input}” is not an endpoint such as http://localhost:8080/v1.`);
  if (url.pathname.length <= 1) return `${url.origin}/v1`;
  return url.origin + url.pathname.replace(/(\/(chat\/completions|messages))?\/*$/, "");
}

function authHeaders(format: Provider["format"], key: string): Record<string, string> {
  if (format === "gemini") return { "x-goog-api-key": key };
  if (format === "anthropic")
    return { "x-api-key": key, "anthropic-version": "2023-06-01", ...ANTHROPIC_HEADERS };
  return key ? { Authorization: `Bearer ${key}` } : {};
}

export class Providers {
  /** Prices from the last list that was read. */
  #quotedPrices = new Map<string, Price>();

  static async load(): Promise<Providers> {
    const parse = withDefault(SavedProviders, { provider: "xai", choices: {} });
    return new Providers(await loadStored("local", "providers", parse));
  }

  private constructor(readonly saved: Stored<SavedProviders>) {}

  /** Returns the saved settings, for the options page. They never hold a key. */
  async state(): Promise<SavedProviders & { isReady: boolean }> {
    return { ...this.saved.value, isReady: await this.modelConfig().then(Boolean, () => false) };
  }

  /** The provider and model in use. */
  names(): { provider: ProviderId; model: string } {
    const { provider, choices } = this.saved.peek();
    return { provider, model: choices[provider]?.model || PROVIDERS[provider].models[0] || "" };
  }

  async save(form: ProviderDraft): Promise<void> {
    const { provider, endpoint, model, key, price } = ProviderDraft.parse(form);
    if (endpoint) parseEndpoint(endpoint);
    const previous = this.saved.peek().choices[provider];
    if (key !== undefined) await saveSecret(provider, cleanKey(key));
    const quoted = this.#quotedPrices.get(model) ?? (previous?.model === model ? previous.quoted : undefined);
    const hasKey = key === undefined ? previous?.hasKey === true : key !== "";
    const settings = { endpoint, model, price, quoted, hasKey };
    await this.saved.save({ provider, choices: { ...this.saved.peek().choices, [provider]: settings } });
    notifyUi();
  }

  /** Lists a provider's chat models, or else the bundled ones and the error. It saves nothing. */
  async models(form: ProviderDraft): Promise<{ models: string[]; isLive: boolean; error?: string }> {
    const {
      format,
      chatModels,
      models: bundled,
    }: Provider = PROVIDERS[ProviderIdSchema.parse(form.provider)];
    try {
      const { endpoint, key } = await this.modelConfig({ ...form, model: "any" });
      const query = { gemini: "?pageSize=1000", anthropic: "?limit=1000" }[format as string] ?? "";
      const reply = await fetch(`${endpoint}/models${query}`, {
        headers: authHeaders(format, key),
        credentials: "omit",
        signal: AbortSignal.timeout(DISCOVERY_TIMEOUT_MS),
      });
      const hint = [401, 403].includes(reply.status) ? ": check the API key" : "";
      if (!reply.ok) throw new Error(`The provider answered ${reply.status}${hint}.`);
      const { data, models: named } = ModelList.parse(await reply.json());
      const usable = (data ?? named ?? []).flatMap((listed) => {
        const id = listed.id ?? listed.name?.replace(/^models\//, "") ?? "";
        const canChat =
          !NOT_CHAT.test(id) && listed.supportedGenerationMethods?.includes("generateContent") !== false;
        const isOffered = form.endpoint || chatModels?.test(id) !== false;
        return id && canChat && isOffered ? { id, pricing: listed.pricing } : [];
      });
      if (usable.length === 0) throw new Error("The provider lists no chat model.");
      this.#quotedPrices = new Map(
        usable.flatMap(({ id, pricing }) =>
          pricing && pricing.prompt >= 0 ? [[id, [pricing.prompt * 1e6, pricing.completion * 1e6]]] : [],
        ),
      );
      return { models: usable.map(({ id }) => id).slice(0, MAX_MODELS), isLive: true };
    } catch (error) {
      const message = error instanceof TypeError ? "The provider could not be reached." : errorMessage(error);
      return { models: bundled, isLive: false, error: message };
    }
  }

  /** Sends one short message, to test a form's settings. Throws if it fails. */
  async test(form: ProviderDraft): Promise<{ ms: number; reply: string }> {
    const config = await this.modelConfig(form);
    const start = Date.now();
    const request = {
      messages: [{ role: "user" as const, content: "Reply with the word OK." }],
      maxOutputTokens: 256,
    };
    const { callModel } = await import("./model");
    const { text } = await callModel(config, request, AbortSignal.timeout(TEST_TIMEOUT_MS)).catch(
      (error: unknown) => Promise.reject(toProviderError(error, config)),
    );
    return { ms: Date.now() - start, reply: text.trim().slice(0, 200) };
  }

  /** Resolves a form, or else the saved settings, for a request. It holds the key: keep it in the worker. */
  async modelConfig(form?: ProviderDraft): Promise<ModelConfig> {
    const provider = form?.provider ?? this.saved.peek().provider;
    const defaults: Provider = PROVIDERS[provider];
    const saved: Partial<ProviderSettings> = this.saved.peek().choices[provider] ?? {};
    const { endpoint: givenEndpoint = "", model: givenModel = "", price: userPrice } = form ?? saved;
    const address = givenEndpoint.trim() || defaults.endpoint;
    const model = givenModel.trim() || defaults.models[0];
    const key = form?.key === undefined ? await loadSecret(provider) : cleanKey(form.key);
    const missing = (what: string) =>
      notSet(`${defaults.label} has no ${what} yet.`, {
        next: "Set up a provider on the extension's options page.",
      });
    if (!address) throw missing("endpoint");
    if (defaults.needsKey && !key) throw missing("API key");
    if (!model) throw missing("model");
    const endpoint = parseEndpoint(address);
    const isLocal = provider === "lmstudio" || (!key && PRIVATE_HOST.test(new URL(endpoint).hostname));
    const price = userPrice ?? saved.quoted ?? listPrice(model) ?? (isLocal ? [0, 0] : undefined);
    return { provider, endpoint, model, key, price };
  }
}

/** Strips what is often pasted with an API key: quotes, spaces and the word Bearer. */
function cleanKey(input: string): string {
  const key = input.replace(/^[\s"']*(bearer\s+)?|[\s"']*$|\p{Cf}/giu, "");
  if (/[^!-~]/.test(key)) throw notSet("The API key holds a space or a character that no key has.");
  return key;
}
