// The user's providers: what is saved for each, its models, and whether it answers.
import * as z from "zod/mini";
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import { parseAddress } from "../../../shared/sites";
import { loadSecret, saveSecret } from "../../platform/key-store";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { explain } from "./errors";
import type { Access } from "./model";
import {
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

const Id = z.enum(PROVIDER_IDS);
const Cost = z.tuple([z.number().check(z.gte(0)), z.number().check(z.gte(0))]);
const line = z.string().check(z.trim(), z.maxLength(2000));

/** An empty endpoint or model means the provider's own. `price` is the user's, and `quoted` the provider's. */
const Choice = z.object({
  endpoint: line,
  model: line,
  price: z.optional(Cost),
  quoted: z.optional(Cost),
  hasKey: z._default(z.boolean(), false),
});
export type Choice = z.infer<typeof Choice>;
const Saved = z.object({ provider: Id, choices: z.partialRecord(Id, Choice) });
type Saved = z.infer<typeof Saved>;

/** A form's content. Without `key`, the saved one stays; an empty one deletes it. */
const Draft = z.object({
  provider: Id,
  endpoint: line,
  model: line,
  key: z.optional(line),
  price: z.optional(Cost),
});
export type Draft = z.infer<typeof Draft>;

const Listed = z.object({
  id: z.optional(z.string()),
  name: z.optional(z.string()),
  supportedGenerationMethods: z.optional(z.array(z.string())),
  pricing: z.catch(
    z.optional(z.object({ prompt: z.coerce.number(), completion: z.coerce.number() })),
    undefined,
  ),
});
const Listing = z.object({ data: z.optional(z.array(Listed)), models: z.optional(z.array(Listed)) });

/** The base of an API, from that or from the address of its chat route. */
export function parseEndpoint(typed: string): string {
  const url = parseAddress(typed);
  if (!url || !/^https?:$/.test(url.protocol) || url.username)
    throw new ToolError(
      "PROVIDER_NOT_SET",
      `“${typed}” is not an endpoint such as http://localhost:8080/v1.`,
    );
  return (
    url.origin +
    (url.pathname.replace(/(\/(chat\/completions|messages))?\/*$/, "") ||
      (url.pathname.length > 1 ? "" : "/v1"))
  );
}

export class Providers {
  readonly saved: Stored<Saved>;
  /** Prices from the last list that was read. */
  #quotes = new Map<string, Price>();

  static async load(): Promise<Providers> {
    return new Providers(
      await loadStored("local", "providers", withDefault(Saved, { provider: "xai", choices: {} })),
    );
  }

  private constructor(saved: Stored<Saved>) {
    this.saved = saved;
  }

  /** For the options page. It never holds a key. */
  async state(): Promise<Saved & { isReady: boolean }> {
    return {
      ...this.saved.value,
      isReady: await this.access().then(
        () => true,
        () => false,
      ),
    };
  }

  /** The provider and model in use. */
  names(): { provider: ProviderId; model: string } {
    const { provider, choices } = this.saved.peek();
    return { provider, model: choices[provider]?.model || PROVIDERS[provider].models[0] || "" };
  }

  async save(form: Draft): Promise<void> {
    const { provider, endpoint, model, key, price } = Draft.parse(form);
    if (endpoint) parseEndpoint(endpoint);
    const former = this.saved.peek().choices[provider];
    if (key !== undefined) await saveSecret(provider, cleanKey(key));
    const quoted = this.#quotes.get(model) ?? (former?.model === model ? former.quoted : undefined);
    const choice = {
      endpoint,
      model,
      price,
      quoted,
      hasKey: key === undefined ? former?.hasKey === true : key !== "",
    };
    await this.saved.save({ provider, choices: { ...this.saved.peek().choices, [provider]: choice } });
    notifyUi();
  }

  /** The live list, or else the bundled one and why. It changes nothing that is saved. */
  async models(form: Draft): Promise<{ models: string[]; isLive: boolean; error?: string }> {
    const { format, keeps, models: bundled }: Provider = PROVIDERS[Id.parse(form.provider)];
    try {
      const { endpoint, key } = await this.access({ ...form, model: "any" });
      const headers: Record<string, string> =
        format === "gemini"
          ? { "x-goog-api-key": key }
          : format === "anthropic"
            ? {
                "x-api-key": key,
                "anthropic-version": "2023-06-01",
                "anthropic-dangerous-direct-browser-access": "true",
              }
            : key
              ? { Authorization: `Bearer ${key}` }
              : {};
      const query = { gemini: "?pageSize=1000", anthropic: "?limit=1000" }[format as string] ?? "";
      const reply = await fetch(`${endpoint}/models${query}`, {
        headers,
        credentials: "omit",
        signal: AbortSignal.timeout(DISCOVERY_TIMEOUT_MS),
      });
      if (!reply.ok)
        throw new Error(
          `The provider answered ${reply.status}${/^40[13]$/.test(String(reply.status)) ? ": check the API key" : ""}.`,
        );
      const { data, models: named } = Listing.parse(await reply.json());
      const chats = (data ?? named ?? []).flatMap((one) => {
        const id = one.id ?? one.name?.replace(/^models\//, "") ?? "";
        const canChat =
          !NOT_CHAT.test(id) && one.supportedGenerationMethods?.includes("generateContent") !== false;
        return id && canChat && (form.endpoint || keeps?.test(id) !== false)
          ? { id, pricing: one.pricing }
          : [];
      });
      if (chats.length === 0) throw new Error("The provider lists no chat model.");
      this.#quotes = new Map(
        chats.flatMap(({ id, pricing }) =>
          pricing && pricing.prompt >= 0 ? [[id, [pricing.prompt * 1e6, pricing.completion * 1e6]]] : [],
        ),
      );
      return { models: chats.map(({ id }) => id).slice(0, MAX_MODELS), isLive: true };
    } catch (error) {
      return {
        models: bundled,
        isLive: false,
        error: error instanceof TypeError ? "The provider could not be reached." : errorMessage(error),
      };
    }
  }

  /** Sends one short message. Throws what went wrong. */
  async test(form: Draft): Promise<{ ms: number; reply: string }> {
    const [access, start] = [await this.access(form), Date.now()];
    const request = {
      messages: [{ role: "user" as const, content: "Reply with the word OK." }],
      maxOutputTokens: 256,
    };
    const { askModel } = await import("./model");
    const { text } = await askModel(access, request, AbortSignal.timeout(TEST_TIMEOUT_MS)).catch(
      (error: unknown) => Promise.reject(explain(error, access)),
    );
    return { ms: Date.now() - start, reply: text.trim().slice(0, 200) };
  }

  /** What a request needs, from a form or else from what is saved. For the worker alone. */
  async access(form?: Draft): Promise<Access> {
    const provider = form?.provider ?? this.saved.peek().provider;
    const [known, saved]: [Provider, Partial<Choice>] = [
      PROVIDERS[provider],
      this.saved.peek().choices[provider] ?? {},
    ];
    const { endpoint: typed = "", model: named = "", price: own } = form ?? saved;
    const [address, model] = [typed.trim() || known.endpoint, named.trim() || known.models[0]];
    const key = form?.key === undefined ? await loadSecret(provider) : cleanKey(form.key);
    const missing = !address ? "endpoint" : known.needsKey && !key ? "API key" : !model ? "model" : undefined;
    if (missing || !model)
      throw new ToolError("PROVIDER_NOT_SET", `${known.label} has no ${missing} yet.`, {
        next: "Set up a provider on the extension's options page.",
      });
    const endpoint = parseEndpoint(address);
    const isLocal = provider === "lmstudio" || (!key && PRIVATE_HOST.test(new URL(endpoint).hostname));
    return {
      provider,
      endpoint,
      model,
      key,
      price: own ?? saved.quoted ?? listPrice(model) ?? (isLocal ? [0, 0] : undefined),
    };
  }
}

/** As pasted: perhaps with quotes, or the header's own first word. */
function cleanKey(typed: string): string {
  const key = typed.replace(/^[\s"']*(bearer\s+)?|[\s"']*$|\p{Cf}/giu, "");
  if (/[^!-~]/.test(key))
    throw new ToolError("PROVIDER_NOT_SET", "The API key holds a space or a character that no key has.");
  return key;
}
