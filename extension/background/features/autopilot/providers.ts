// Stores the user's settings and key for each model provider, and resolves them for a request.
import { errorMessage } from "../../../../web/util/errors";
import { ToolError } from "../../../shared/errors";
import { originOf } from "../../../shared/sites";
import type { Tool } from "../../dispatch/tool";
import { loadSecret, saveSecret } from "../../platform/key-store";
import { loadStored, type Stored } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { type TestResult, testConnection } from "./connection-test";
import type { ModelConfig } from "./model";
import { type Connection, listModels, proposeModel } from "./model-list";
import { priceOf } from "./prices";
import { PROVIDERS, type Price, type ProviderId } from "./provider-list";
import {
  baseUrlOf,
  enteredPrice,
  isKeyWithheld,
  ProviderDraft,
  parseEndpoint,
  parseSavedProviders,
  type SavedProviders,
} from "./provider-settings";

const MAX_ENTERED_PRICES = 200;

const notSet = (message: string) =>
  new ToolError("PROVIDER_NOT_SET", message, { next: "Set up a provider on the extension's options page." });

const keyWithheldMessage = (endpoint: string): string =>
  `The stored API key is for another endpoint, so it is not sent to ${originOf(endpoint)}. Enter the key for this one in the settings.`;

export class Providers {
  /** The prices in the last list that was read. */
  #quoted = { endpoint: "", prices: new Map<string, Price | undefined>() };

  static async load(): Promise<Providers> {
    return new Providers(await loadStored("local", "providers", parseSavedProviders));
  }

  private constructor(readonly saved: Stored<SavedProviders>) {}

  /** Returns the saved settings, for the options page. They never hold a key. */
  async state(): Promise<SavedProviders & { isReady: boolean }> {
    const isReady = await this.#connection(this.#savedForm()).then(Boolean, () => false);
    return { ...this.saved.value, isReady };
  }

  /** The provider and model in use. The model is empty until one is chosen. */
  names(): { provider: ProviderId; model: string } {
    const { provider, model } = this.#savedForm();
    return { provider, model };
  }

  /** Saves a form, and makes its provider the one in use. A key is bound to the endpoint that it comes with. */
  async save(draft: ProviderDraft): Promise<void> {
    const form = ProviderDraft.parse(draft);
    await navigator.locks.request("providers", () => this.#write(form));
  }

  /** Lists the models at a form's endpoint and proposes one, or says why it cannot. It saves nothing. */
  async models(draft: ProviderDraft): Promise<{ models: string[]; proposed?: string; error?: string }> {
    try {
      return await this.#list(await this.#connection(ProviderDraft.parse(draft)));
    } catch (error) {
      return { models: [], error: errorMessage(error) };
    }
  }

  /** The price that applies to a form's model if the user enters none. It sends no request. */
  async listPrice(draft: ProviderDraft): Promise<Price | undefined> {
    const form = ProviderDraft.parse(draft);
    const connection = await this.#connection(form).catch(() => undefined);
    const endpoint = baseUrlOf(form.provider, form.endpoint);
    if (!endpoint || !form.model) return undefined;
    return priceOf({ ...form, endpoint, key: connection?.key ?? "", price: this.#quotedPrice(form) });
  }

  /** Tests a form's settings with a two-turn tool call that offers `tools`. Throws if it fails. */
  async test(draft: ProviderDraft, tools: Tool[]): Promise<TestResult> {
    const form = ProviderDraft.parse(draft);
    const config = await this.#resolve(form);
    return testConnection(config, tools).catch((error: unknown) => {
      const isRefused = error instanceof ToolError && error.code === "PROVIDER_AUTH";
      const isWithheld = isKeyWithheld(this.saved.peek().choices[form.provider], config.endpoint);
      throw isRefused && isWithheld && form.key === undefined
        ? notSet(keyWithheldMessage(config.endpoint))
        : error;
    });
  }

  /**
   * Resolves the saved settings for a run. If no model is chosen, it saves the proposed one. The result holds
   * the key: keep it in the worker.
   */
  async modelConfig(): Promise<ModelConfig> {
    const before = this.saved.peek();
    const form = this.#savedForm();
    const config = await this.#resolve(form);
    if (form.model) return config;
    await navigator.locks.request("providers", async () => {
      if (this.saved.peek() !== before) return;
      const price = enteredPrice(before.choices[form.provider], config.endpoint, config.model);
      await this.#write({ ...form, model: config.model, price });
    });
    // The user may have saved a choice meanwhile.
    return this.modelConfig();
  }

  #savedForm(): ProviderDraft {
    const { provider, choices } = this.saved.peek();
    const { endpoint = "", model = "" } = choices[provider] ?? {};
    const price = model ? enteredPrice(choices[provider], baseUrlOf(provider, endpoint), model) : undefined;
    return { provider, endpoint, model, price };
  }

  async #write(form: ProviderDraft): Promise<void> {
    const { provider, endpoint, model, price } = form;
    const baseUrl = endpoint ? parseEndpoint(endpoint) : baseUrlOf(provider, "");
    const key = form.key === undefined ? undefined : cleanKey(form.key);
    const { choices } = this.saved.peek();
    const previous = choices[provider];
    const prices = (previous?.prices ?? []).filter((old) => old.endpoint !== baseUrl || old.model !== model);
    if (price && !model) throw notSet("A price belongs to a model. Choose the model first.");
    if (price && prices.push({ endpoint: baseUrl, model, price }) > MAX_ENTERED_PRICES)
      throw notSet(`A provider holds at most ${MAX_ENTERED_PRICES} prices. Empty another model's first.`);
    const hasKey = key === undefined ? previous?.hasKey === true : key !== "";
    const keyOrigin = key === undefined ? previous?.keyOrigin : originOf(baseUrl);
    const settings = { endpoint, model, prices, quoted: this.#quotedPrice(form), hasKey, keyOrigin };
    // In this order, neither key is ever stored beside the other's origin, even if the worker stops midway.
    if (key !== undefined) await saveSecret(provider, "");
    await this.saved.save({ provider, choices: { ...choices, [provider]: settings } });
    if (key) await saveSecret(provider, key);
    notifyUi();
  }

  /** Resolves a form's endpoint and key. This is the only place that reads a stored key. */
  async #connection({ provider, endpoint: typed, key: typedKey }: ProviderDraft): Promise<Connection> {
    const { label, needsKey, endpoint: usualEndpoint } = PROVIDERS[provider];
    if (!typed && !usualEndpoint) throw notSet(`${label} has no endpoint yet.`);
    const endpoint = parseEndpoint(typed || usualEndpoint);
    const key = await navigator.locks.request("providers", async () => {
      if (typedKey !== undefined) return cleanKey(typedKey);
      const saved = this.saved.peek().choices[provider];
      if (!isKeyWithheld(saved, endpoint)) return saved?.hasKey ? loadSecret(provider) : "";
      if (needsKey) throw notSet(keyWithheldMessage(endpoint));
      return "";
    });
    if (needsKey && !key) throw notSet(`${label} has no API key yet.`);
    return { provider, endpoint, key };
  }

  async #list(connection: Connection): Promise<{ models: string[]; proposed?: string }> {
    const listed = await listModels(connection);
    const prices = new Map(listed.map(({ id, quoted }) => [id, quoted]));
    this.#quoted = { endpoint: connection.endpoint, prices };
    return { models: [...prices.keys()], proposed: await proposeModel(connection, listed) };
  }

  /** The price of a form's model in its provider's own list, as last read or as saved. */
  #quotedPrice({ provider, endpoint, model }: ProviderDraft): Price | undefined {
    const baseUrl = baseUrlOf(provider, endpoint);
    const saved = this.saved.peek().choices[provider];
    const isSaved = saved?.model === model && baseUrlOf(provider, saved.endpoint) === baseUrl;
    const listed = this.#quoted.endpoint === baseUrl ? this.#quoted.prices.get(model) : undefined;
    return listed ?? (isSaved ? saved.quoted : undefined);
  }

  /** Resolves a form for a request, with the proposed model if it names none. */
  async #resolve(form: ProviderDraft): Promise<ModelConfig> {
    const connection = await this.#connection(form);
    const noModel = (why: string) =>
      notSet(`${PROVIDERS[form.provider].label} has no model yet. ${why} Choose a model in the settings.`);
    const propose = () =>
      this.#list(connection).catch((error) => Promise.reject(noModel(errorMessage(error))));
    const model = form.model || (await propose()).proposed;
    if (!model) throw noModel("None that it lists has a known, moderate price.");
    return { ...connection, model, price: form.price ?? this.#quotedPrice({ ...form, model }) };
  }
}

/** Strips what is often pasted with an API key: quotes, spaces and the word Bearer. */
function cleanKey(input: string): string {
  const key = input.replace(/^[\s"']*(bearer\s+)?|[\s"']*$|\p{Cf}/giu, "");
  if (/[^!-~]/.test(key)) throw notSet("The API key holds a space or a character that no key has.");
  return key;
}
