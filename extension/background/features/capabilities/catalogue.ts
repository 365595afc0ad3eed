// Stores this browser's recipes, grouped into services, and remembers which of them have worked.
import * as z from "zod/mini";
import { hashJson } from "../../../shared/canonical-json";
import type { ApiToken } from "../../../shared/page-request";
import { Collection } from "../../platform/collection";
import { loadSecret, saveSecret } from "../../platform/key-store";
import type { SignedRecipe } from "./pack";
import type { PageToolEntry } from "./page-tools";
import { kebabCase, RESERVED_HEADER, type Recipe, uniqueName } from "./recipe";
import { sanitizeText } from "./schema";
import { RecipeIndex } from "./search";

const MAX_SERVICES = 200;
const MAX_TOTAL_RECIPES = 20_000;
const MAX_TOKEN_CHARS = 8000;
const WRITE_LOCK = "capability-catalogue";

/** The recipes that came from one place. Their slugs start with its id. */
export interface Service {
  name: string;
  description: string;
  origin: string;
  source: "import" | "learned" | "pack" | "discovered";
  /**
   * If it was discovered: where the site publishes its document, the hash of the recipes as approved, and how
   * many operations gave no recipe.
   */
  document?: { path: string; hash: string; asksForToken: boolean; leftOut: number };
  /** The owner has given an API token, which is in the key store. */
  hasApiToken?: boolean;
  /** The key that signed it, if it came from a pack. */
  publicKey?: string;
  entries: (SignedRecipe | { recipe: Recipe })[];
}

/** A recipe with its service. Its slug is the service's id, a dot, and the recipe's id. */
export interface CatalogueEntry {
  slug: string;
  serviceId: string;
  service: Service;
  recipe: Recipe;
  signed?: SignedRecipe;
}

/** What two copies of one service have in common, so that the newer replaces the older. */
const serviceIdentity = ({ source, origin, publicKey, document, name }: Service): string =>
  `${source} ${origin} ${publicKey ?? document?.path ?? name}`;

const tokenName = (serviceId: string): string => `capability-token ${serviceId}`;

/** Tells an agent that a service's answers may be those that a visitor gets, if its document suggests so. */
export const loginWarning = ({ document, hasApiToken }: Service): string | undefined =>
  document?.asksForToken && !hasApiToken
    ? "This API asks for a token, and the owner has given none. It may ignore the browser's login, and show only what is public."
    : undefined;

function idFor({ name, origin }: Service): string {
  const words = kebabCase(name.toLowerCase()).split("-");
  const distinctive = words.filter((word) => !/^(.?|the|www|official|(open)?api|rest|spec|v\d+)$/.test(word));
  return kebabCase((distinctive.slice(0, 3).join(" ") || new URL(origin).hostname).slice(0, 30)) || "site";
}

export class Catalogue {
  readonly #services = new Collection("capability-services", z.custom<Service>());
  /** By slug, the hash of the recipe as it was when it worked. */
  readonly #workingHashes = new Collection("capability-proofs", z.string());
  #entries: Promise<Map<string, CatalogueEntry>> | undefined;
  #index: Promise<RecipeIndex<CatalogueEntry | PageToolEntry>> | undefined;

  /** Returns every recipe by its slug. */
  entries(): Promise<Map<string, CatalogueEntry>> {
    this.#entries ??= this.#services.all().then((all) => {
      const entries = [...all].flatMap(([serviceId, service]) =>
        service.entries.map((one) => ({
          slug: `${serviceId}.${one.recipe.id}`,
          serviceId,
          service,
          recipe: one.recipe,
          signed: "signature" in one ? one : undefined,
        })),
      );
      return new Map(entries.map((entry) => [entry.slug, entry]));
    });
    return this.#entries;
  }

  async services(): Promise<Map<string, Service>> {
    const entries = await this.entries();
    return new Map([...entries.values()].map(({ serviceId, service }) => [serviceId, service]));
  }

  /** Searches the recipes together with a page's tools. */
  async search(
    query: string,
    origin?: string,
    pageTools: PageToolEntry[] = [],
  ): Promise<((CatalogueEntry | PageToolEntry) & { score: number })[]> {
    this.#index ??= this.entries().then(
      (entries) => new RecipeIndex<CatalogueEntry | PageToolEntry>([...entries.values()]),
    );
    return (await this.#index).find(query, origin, pageTools);
  }

  /** Returns the slugs of the recipes that have worked, and have not changed since. */
  async ready(): Promise<Set<string>> {
    const [entries, hashes] = await Promise.all([this.entries(), this.#workingHashes.all()]);
    const isCurrent = ([slug, hash]: [string, string]) =>
      hash === hashJson(entries.get(slug)?.recipe ?? null);
    return new Set([...hashes].filter(isCurrent).map(([slug]) => slug));
  }

  async recordOutcome({ slug, recipe }: CatalogueEntry, hasWorked: boolean): Promise<void> {
    await this.#workingHashes.put(slug, hasWorked ? hashJson(recipe) : null);
  }

  /** Adds or replaces a service, and returns its id. Learned recipes join those learned before. */
  async add(input: Service): Promise<string> {
    return await navigator.locks.request(WRITE_LOCK, async () => {
      const name = sanitizeText(input.name, 100) || new URL(input.origin).host.slice(0, 100);
      const service = { ...input, name, description: sanitizeText(input.description, 500) };
      const all = await this.services();
      const [id = uniqueName(idFor(service), all), existing] =
        [...all].find(([, one]) => serviceIdentity(one) === serviceIdentity(service)) ?? [];
      if (existing?.source === "learned") {
        const combined = [...existing.entries, ...service.entries];
        service.entries = [...new Map(combined.map((one) => [one.recipe.id, one])).values()];
      }
      if (existing?.hasApiToken) service.hasApiToken = true;
      all.set(id, service);
      const total = [...all.values()].reduce((sum, { entries }) => sum + entries.length, 0);
      if (all.size > MAX_SERVICES || total > MAX_TOTAL_RECIPES)
        throw new Error(
          `There is room for ${MAX_SERVICES} services and ${MAX_TOTAL_RECIPES} recipes. Remove some.`,
        );
      await this.#put(id, service);
      return id;
    });
  }

  /** Removes a service by its id, or one recipe by its slug. Returns the service if none of it is left. */
  async remove(name: string): Promise<Service | undefined> {
    return await navigator.locks.request(WRITE_LOCK, async () => {
      const entry = (await this.entries()).get(name);
      const id = entry?.serviceId ?? name;
      const service = (await this.services()).get(id);
      const entries = entry?.service.entries.filter(({ recipe }) => recipe !== entry.recipe) ?? [];
      const rest = service && entries.length > 0 ? { ...service, entries } : null;
      await this.#put(id, rest);
      return rest ? undefined : service;
    });
  }

  async apiToken(serviceId: string): Promise<ApiToken | undefined> {
    const saved = await loadSecret(tokenName(serviceId));
    return saved ? JSON.parse(saved) : undefined;
  }

  /** Stores the token that a service's requests carry, or removes it if it is empty. */
  async setApiToken(serviceId: string, headerName: string, input: string): Promise<void> {
    const [header, token] = [headerName.trim(), input.trim()];
    const isAuthorization = /^authorization$/i.test(header);
    if (token && !isAuthorization && (!/^[\w-]{1,100}$/.test(header) || RESERVED_HEADER.test(header)))
      throw new Error("Give the name of a header that takes a token, such as Authorization or X-API-Key.");
    if (!/^[ -~]*$/.test(token) || token.length > MAX_TOKEN_CHARS)
      throw new Error(`A token is one line of at most ${MAX_TOKEN_CHARS} ASCII characters. Copy it again.`);
    const value = isAuthorization && !token.includes(" ") ? `Bearer ${token}` : token;
    await navigator.locks.request(WRITE_LOCK, async () => {
      const service = (await this.services()).get(serviceId);
      if (!service) throw new Error("That service is no longer in this browser.");
      await saveSecret(tokenName(serviceId), token && JSON.stringify({ header, value }));
      await this.#put(serviceId, { ...service, hasApiToken: token !== "" });
    });
  }

  async #put(id: string, service: Service | null): Promise<void> {
    if (!service) await saveSecret(tokenName(id), "");
    await this.#services.put(id, service);
    this.#entries = this.#index = undefined;
    const entries = await this.entries();
    for (const slug of (await this.#workingHashes.all()).keys())
      if (!entries.has(slug)) await this.#workingHashes.put(slug, null);
  }
}
