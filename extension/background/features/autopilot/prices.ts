// Works out what a model's reply cost. List prices come from the data bundled with `@pydantic/genai-prices`,
// which is loaded at its first use, since it is large.
import type { PriceCalculation, Usage } from "@pydantic/genai-prices";
import { isPrivateHost } from "../../../../web/mirror/hosts";
import type { ModelConfig, ModelReply } from "./model";
import type { Price } from "./provider-list";

/** Makers whose models only they serve, so that a gateway to one is charged the maker's price. */
const SOLE_HOSTS = ["openai", "anthropic", "google", "x-ai"];
/** Their models that anyone may serve, at any price. */
const OPEN_WEIGHTS = /gpt-oss|gemma/i;
const DATE_SUFFIX = /-(\d{8}|\d{4}-\d\d-\d\d)$/;
/** Far below the size at which any model's higher tier starts. */
const SAMPLE_TOKENS = 1000;

/** Whether a host is the user's own: LM Studio, or one on a private network that takes no key. */
export const isFreeHost = ({ provider, endpoint, key }: Omit<ModelConfig, "model" | "price">): boolean =>
  provider === "lmstudio" || (!key && isPrivateHost(new URL(endpoint)));

/** Finds whose price list applies: that of the endpoint's provider or, at an unknown host, the model's maker. */
async function findListing(config: ModelConfig): Promise<{ providerId: string; name: string } | undefined> {
  const { provider, endpoint, model } = config;
  if (provider === "lmstudio") return undefined;
  const { findProvider } = await import("@pydantic/genai-prices");
  const host = findProvider({ providerApiUrl: endpoint });
  if (host) return { providerId: host.id, name: model.replace(/^models\//, "") };
  const name = model.replace(/^[\w-]+\//, "");
  const maker = findProvider({ modelId: name });
  return maker && SOLE_HOSTS.includes(maker.id) && !OPEN_WEIGHTS.test(name)
    ? { providerId: maker.id, name }
    : undefined;
}

/** Prices one request at the list price. A dated copy that is not listed costs what its model costs. */
async function lookUp(config: ModelConfig, usage: Usage): Promise<PriceCalculation | undefined> {
  const listing = await findListing(config);
  if (!listing) return undefined;
  const { providerId, name } = listing;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found =
    calcPrice(usage, name, { providerId }) ?? calcPrice(usage, name.replace(DATE_SUFFIX, ""), { providerId });
  // The package counts an entry without token prices as free.
  return found?.model_price.input_mtok === undefined ? undefined : found;
}

/** What one request costs at the user's or the provider's price, else the list price. */
async function costOfUsage(config: ModelConfig, usage: Usage): Promise<number | undefined> {
  const { input_tokens = 0, output_tokens = 0 } = usage;
  if (config.price) return (input_tokens * config.price[0] + output_tokens * config.price[1]) / 1e6;
  if (isFreeHost(config) && !(await findListing(config))) return 0;
  return (await lookUp(config, usage))?.total_price;
}

/**
 * What a reply cost in US dollars, or null if that is not known. The provider's own figure comes first. A list
 * price is that of the model that answered, which an alias or a retired name may not be.
 */
export async function costOfReply(
  config: ModelConfig,
  { usage, model }: Pick<ModelReply, "usage" | "model">,
): Promise<number | null> {
  if (usage.costUsd !== undefined) return usage.costUsd;
  const tokens = {
    input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
    cache_read_tokens: usage.cacheRead,
    cache_write_tokens: usage.cacheWrite,
    output_tokens: usage.output + usage.reasoning,
  };
  return (await costOfUsage({ ...config, model: model || config.model }, tokens)) ?? null;
}

/** A model's price for a short, uncached request, or undefined if it is not known. */
export async function priceOf(config: ModelConfig): Promise<Price | undefined> {
  const input = await costOfUsage(config, { input_tokens: SAMPLE_TOKENS });
  const output = await costOfUsage(config, { output_tokens: SAMPLE_TOKENS });
  const perMillion = (cost: number) => Number(((cost * 1e6) / SAMPLE_TOKENS).toPrecision(6));
  return input === undefined || output === undefined ? undefined : [perMillion(input), perMillion(output)];
}

/** Whether the price data marks a model as deprecated. */
export const isRetired = async (config: ModelConfig): Promise<boolean> =>
  (await lookUp(config, {}))?.model.deprecated === true;
