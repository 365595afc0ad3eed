// The capabilities feature (calls of sites' own APIs) as its tools and the options page use it.
import type { ReadonlySignal } from "@preact/signals-core";
import { Api, ApiError } from "../../../../web/api/client";
import { HubApi, PackSummary } from "../../../../web/api/hub";
import type { Settings } from "../../../shared/settings";
import { withWorkerAlive } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import type { Account } from "../../sharing/account";
import { Catalogue, type CatalogueEntry, loginWarning } from "./catalogue";
import { Discovery, type DiscoveryDependencies } from "./discovery";
import { DocumentFinder } from "./document-finder";
import { Invoker, type InvokerDependencies } from "./invoke";
import { Learner } from "./learner";
import { consentError, sensitivityOf } from "./origins";
import { type Pack, signRecipe, verifyPack } from "./pack";
import { PAGE_TOOL_METHOD, type PageToolEntry, sideEffectOfTool } from "./page-tools";
import { MAX_DESCRIPTION_CHARS, parseRecipes, sideEffectOf } from "./recipe";
import { sanitizeText } from "./schema";
import { Trust } from "./trust";
import { WriteJournal } from "./write-journal";

const MAX_HUB_BYTES = 2 ** 20;

interface CapabilityDependencies extends InvokerDependencies, DiscoveryDependencies {
  account: Account;
  settings: ReadonlySignal<Settings>;
}

export class Capabilities {
  readonly catalogue = new Catalogue();
  readonly trust = new Trust();
  readonly invoker: Invoker;
  readonly discovery: Discovery;
  readonly #published = new Collection("published-packs", PackSummary);

  static async load(deps: CapabilityDependencies): Promise<Capabilities> {
    const parts = await Promise.all([Learner.load(), WriteJournal.load(deps.audit), DocumentFinder.load()]);
    return new Capabilities(deps, ...parts);
  }

  private constructor(
    private readonly deps: CapabilityDependencies,
    readonly learner: Learner,
    journal: WriteJournal,
    private readonly finder: DocumentFinder,
  ) {
    this.invoker = new Invoker(deps, this.catalogue, this.trust, journal);
    this.discovery = new Discovery(deps, finder, this.catalogue, this.trust);
  }

  /** Describes recipes as agents and the owner see them. */
  async describe(entries: CatalogueEntry[]) {
    const ready = await this.catalogue.ready();
    const describe = async (entry: CatalogueEntry) => {
      const { slug, serviceId, recipe } = entry;
      const blockReason = await this.trust.blockReason(entry);
      const readinessStatus = blockReason ? "blocked" : ready.has(slug) ? "ready" : "pending";
      return {
        slug,
        service: serviceId,
        origin: recipe.origin,
        method: recipe.method,
        endpoint: recipe.endpoint,
        sideEffectClass: sideEffectOf(recipe),
        description: sanitizeText(recipe.description, MAX_DESCRIPTION_CHARS),
        readinessStatus,
        invocable: !blockReason,
        blockedBecause: blockReason?.message,
        warning: loginWarning(entry.service),
      } as const;
    };
    return Promise.all(entries.map(describe));
  }

  /** Describes a page's tool in the same terms. */
  async describePageTool({ slug, tool, recipe: { origin, description } }: PageToolEntry) {
    const sideEffectClass = sideEffectOfTool(tool);
    const blockReason = consentError(origin, await this.trust.consentOf(origin), sideEffectClass);
    return {
      ...{ slug, service: "page", origin, method: PAGE_TOOL_METHOD, sideEffectClass, description },
      claimsReadOnly: tool.annotations?.readOnlyHint || undefined,
      readinessStatus: blockReason ? "blocked" : "pending",
      invocable: !blockReason,
      blockedBecause: blockReason?.message,
    };
  }

  async state() {
    const [all, ready] = await Promise.all([this.catalogue.services(), this.catalogue.ready()]);
    const services = [...all].map(([id, { entries, ...service }]) => ({
      id,
      ...service,
      count: entries.length,
      ready: [...ready].filter((slug) => slug.startsWith(`${id}.`)).length,
    }));
    const consent = async (origin: string) => ({
      origin,
      sensitivity: sensitivityOf(origin),
      ...(await this.trust.consentOf(origin)),
    });
    // A site whose only capabilities are its pages' tools has no service, but needs its settings too.
    const pageToolCalls = (await this.deps.audit.list()).filter(({ method }) => method === PAGE_TOOL_METHOD);
    const origins = [...services, ...pageToolCalls].map(({ origin }) => origin);
    return {
      services,
      origins: await Promise.all(
        [...new Set([...origins, ...(await this.trust.configuredOrigins())])].map(consent),
      ),
      offers: await this.discovery.offers(),
      ownKey: (await this.trust.signingKey()).publicKey,
      keys: [...(await this.trust.keys.all())].map(([key, name]) => ({ key, name })),
      published: await this.#published.list(),
      draft: this.learner.draft.value,
      isListening: this.learner.isListening,
    };
  }

  /** Searches the recipes. Without a query it lists all of them, with the ready ones first. */
  async list(query: string, limit: number) {
    const ready = await this.catalogue.ready();
    const entries = query.trim()
      ? (await this.catalogue.search(query)).filter((hit) => "service" in hit)
      : [...(await this.catalogue.entries()).values()].sort(
          (a, b) => Number(ready.has(b.slug)) - Number(ready.has(a.slug)),
        );
    return { total: entries.length, recipes: await this.describe(entries.slice(0, limit)) };
  }

  /** Stores recipes that the owner imported, and returns their service's id. */
  async add(name: string, description: string, values: unknown[]): Promise<string> {
    const entries = parseRecipes(values).map((recipe) => ({ recipe }));
    const origin = entries[0]?.recipe.origin ?? "";
    return this.catalogue.add({ name, description, origin, source: "import", entries });
  }

  /** Removes a service by its id, or one recipe by its slug. A discovered service can then be offered again. */
  async remove(name: string): Promise<void> {
    const service = await this.catalogue.remove(name);
    if (service) await this.finder.forget(service.origin);
  }

  /** Keeps the drafts with these ids, and drops the rest. */
  async keepLearned(ids: string[]): Promise<void> {
    const { origin = "", recipes = [] } = this.learner.draft.value ?? {};
    const entries = recipes.filter(({ id }) => ids.includes(id)).map((recipe) => ({ recipe }));
    if (entries.length > 0) {
      const name = new URL(origin).hostname;
      await this.catalogue.add({ name, description: "", origin, source: "learned", entries });
    }
    await this.learner.discard();
  }

  /** Exports a service as a pack. Others' recipes keep their signatures, and this browser signs the rest. */
  async pack(id: string, isReadyOnly: boolean): Promise<Pack> {
    const service = (await this.catalogue.services()).get(id);
    const ready = await this.catalogue.ready();
    if (!service) throw new Error("That service is no longer in this browser.");
    const entries = service.entries.filter(({ recipe }) => !isReadyOnly || ready.has(`${id}.${recipe.id}`));
    if (entries.length === 0) throw new Error("None of its recipes has worked yet.");
    const signingKey = await this.trust.signingKey();
    const now = new Date().toISOString();
    const { origin, name, description, publicKey = signingKey.publicKey } = service;
    const signing = entries.map((entry) =>
      "signature" in entry ? entry : signRecipe(entry.recipe, now, signingKey.secret),
    );
    // A large pack takes longer to sign or verify than an idle worker lives.
    const recipes = await withWorkerAlive(Promise.all(signing));
    return { schemaVersion: 1, origin, name, description, publicKey, recipes };
  }

  /** Parses and verifies a pack, for the owner to review before installing it. */
  inspect(value: unknown): Promise<Pack> {
    return withWorkerAlive(verifyPack(value));
  }

  async install(value: unknown): Promise<string> {
    const { recipes: entries, name, description, origin, publicKey } = await this.inspect(value);
    if (!(await this.trust.isTrusted(publicKey)))
      throw new Error("You do not trust the key that signed this pack.");
    return this.catalogue.add({ name, description, origin, publicKey, source: "pack", entries });
  }

  searchHub(query: string, page: number): Promise<{ packs: PackSummary[]; hasMore: boolean }> {
    return this.#hub.searchPacks(query, page);
  }

  async fetchPack(id: string): Promise<Pack> {
    return this.inspect(await this.#hub.getPack(id));
  }

  async publish(id: string, isReadyOnly: boolean): Promise<void> {
    const body = new Blob([JSON.stringify(await this.pack(id, isReadyOnly))]);
    if (body.size > MAX_HUB_BYTES)
      throw new Error(
        `The pack is ${Number((body.size / 2 ** 20).toFixed(1))} MiB, and the hub takes 1 MiB. Publish only the ready recipes, or share it as a file.`,
      );
    const summary = await (await this.#authenticatedHub()).publishPack(body);
    await this.#published.put(summary.id, summary);
  }

  async withdraw(id: string): Promise<void> {
    await (await this.#authenticatedHub()).withdrawPack(id).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    await this.#published.put(id, null);
  }

  get #hub(): HubApi {
    return new HubApi(new Api(this.deps.settings.value.serverUrl));
  }

  async #authenticatedHub(): Promise<HubApi> {
    const { account } = this.deps;
    await account.ensureRegistered();
    return new HubApi(...(await account.credentials()));
  }
}
