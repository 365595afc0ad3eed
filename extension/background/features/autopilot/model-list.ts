// Reads a provider's live list of models, and picks the one to propose to a user who has chosen none.
import * as z from "zod/mini";
import type { ModelConfig } from "./model";
import { isFreeHost, isRetired, priceOf } from "./prices";
import { ANTHROPIC_HEADERS, PROVIDERS, type Price, type Provider } from "./provider-list";

const TIMEOUT_MS = 5000;
const MAX_MODELS = 1000;
const NOT_CHAT = /embed|audio|realtime|image|imagine|tts|whisper|transcribe|moderation|rerank/i;
/** Words that mark a trial, a moving alias, or a model that is made for one job. */
const NOT_GENERAL =
  /\b(preview|exp|beta|latest|free|live|voice|search|research|codex?|build|multi-agent|computer-use|\w*guard)\b/i;
/** On a router's list, the makers whose own APIs are supported. Ids without a maker also match. */
const MAIN_MAKERS = /^((anthropic|openai|google|x-ai)\/|[^/]+$)/;
/** A dearer model is never proposed. */
const MAX_PRICE: Price = [3, 15];
/** A model with cheaper input is a provider's smallest, and is proposed only if there is no other. */
const MIN_INPUT_PRICE = 0.5;

const lenient = <T>(schema: z.ZodMiniType<T>) => z.catch(z.optional(schema), undefined);
const ListEntry = z.object({
  id: lenient(z.string()),
  name: lenient(z.string()),
  created: lenient(z.number()),
  created_at: lenient(z.string()),
  expiration_date: lenient(z.string()),
  supportedGenerationMethods: lenient(z.array(z.string())),
  supported_parameters: lenient(z.array(z.string())),
  capabilities: lenient(z.object({ function_calling: z.boolean() })),
  pricing: lenient(z.object({ prompt: z.coerce.number(), completion: z.coerce.number() })),
});
const ModelList = z.object({ data: lenient(z.array(ListEntry)), models: lenient(z.array(ListEntry)) });

export interface ListedModel {
  id: string;
  /** In milliseconds, or 0 if the list has no dates. */
  releasedAt: number;
  /** The provider has set a date to withdraw it. */
  isExpiring: boolean;
  quoted: Price | undefined;
}

export type Connection = Pick<ModelConfig, "provider" | "endpoint" | "key">;

function authHeaders(format: Provider["format"], key: string): Record<string, string> {
  if (format === "gemini") return { "x-goog-api-key": key };
  if (format === "anthropic")
    return { "x-api-key": key, "anthropic-version": "2023-06-01", ...ANTHROPIC_HEADERS };
  return key ? { Authorization: `Bearer ${key}` } : {};
}

const perMillion = (perToken: number): number => Number((perToken * 1e6).toPrecision(12));

/** Lists the chat models at an endpoint, without those that it says take no tools. Throws if there is none. */
export async function listModels({ provider, endpoint, key }: Connection): Promise<ListedModel[]> {
  const { format, chatModels, endpoint: usualEndpoint }: Provider = PROVIDERS[provider];
  const query = { gemini: "?pageSize=1000", anthropic: "?limit=1000" }[format as string] ?? "";
  const reply = await fetch(`${endpoint}/models${query}`, {
    headers: authHeaders(format, key),
    credentials: "omit",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject(new Error("The provider could not be reached.")));
  // Gemini and xAI answer 400 to a wrong key.
  const hint = [400, 401, 403].includes(reply.status) ? ": check the API key" : "";
  if (!reply.ok) throw new Error(`The provider answered ${reply.status}${hint}.`);
  const list = ModelList.safeParse(await reply.json().catch(() => undefined)).data;
  if (!list) throw new Error("The endpoint's answer is not a list of models.");
  const models = (list.data ?? list.models ?? []).flatMap((entry): ListedModel[] => {
    const id = entry.id ?? entry.name?.replace(/^models\//, "") ?? "";
    const canChat =
      !NOT_CHAT.test(id) &&
      entry.supportedGenerationMethods?.includes("generateContent") !== false &&
      (endpoint !== usualEndpoint || chatModels?.test(id) !== false);
    const takesTools =
      entry.supported_parameters?.includes("tools") !== false &&
      entry.capabilities?.function_calling !== false;
    if (!id || !canChat || !takesTools) return [];
    const { prompt = -1, completion = -1 } = entry.pricing ?? {};
    return [
      {
        id,
        releasedAt: (entry.created ?? 0) * 1000 || Date.parse(entry.created_at ?? "") || 0,
        isExpiring: Boolean(entry.expiration_date),
        quoted: prompt >= 0 && completion >= 0 ? [perMillion(prompt), perMillion(completion)] : undefined,
      },
    ];
  });
  if (models.length === 0) throw new Error("The provider lists no chat model that takes tools.");
  return models.slice(0, MAX_MODELS);
}

const versionOf = (id: string): number => Number(/\d+(\.\d+)?/.exec(id)?.[0] ?? 0);

/** Picks the newest general model with a known, moderate price. On a free host, it picks the first listed. */
export async function proposeModel(
  connection: Connection,
  models: ListedModel[],
): Promise<string | undefined> {
  if (models.length === 1 && isFreeHost(connection)) return models[0]?.id;
  const candidates = [];
  for (const { id, releasedAt, isExpiring, quoted } of models) {
    const config = { ...connection, model: id, price: quoted };
    // Ollama lists a model that was pulled without a tag as `name:latest`.
    if (isExpiring || NOT_GENERAL.test(id.replace(/:latest$/, "")) || (await isRetired(config))) continue;
    const price = await priceOf(config);
    if (!price || price[0] > MAX_PRICE[0] || price[1] > MAX_PRICE[1]) continue;
    const rank = (price[0] >= MIN_INPUT_PRICE ? 2 : 0) + (MAIN_MAKERS.test(id) ? 1 : 0);
    candidates.push({ id, rank, releasedAt });
  }
  if (!isFreeHost(connection))
    candidates.sort(
      (a, b) =>
        b.rank - a.rank ||
        b.releasedAt - a.releasedAt ||
        versionOf(b.id) - versionOf(a.id) ||
        a.id.length - b.id.length,
    );
  return candidates[0]?.id;
}
