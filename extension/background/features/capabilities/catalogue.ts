// The recipes in this browser, grouped into services, and which of them have worked.
import * as z from "zod/mini";
import { Collection } from "../../platform/collection";
import type { Envelope } from "./pack";
import { dashed, digest, type Recipe, unique } from "./recipe";
import { prose } from "./schema";
import { Index } from "./search";

const MAX_SERVICES = 200;
const MAX_TOTAL_RECIPES = 20_000;

/** The recipes that came from one place. Their slugs start with its id. */
export interface Service {
  name: string;
  description: string;
  origin: string;
  source: "import" | "learned" | "pack";
  /** A pack's. */
  publicKey?: string;
  entries: (Envelope | { recipe: Recipe })[];
}

export interface Entry {
  slug: string;
  serviceId: string;
  service: Service;
  recipe: Recipe;
  envelope?: Envelope;
}

/** A newer copy of the same thing replaces the older, and nothing else does. */
const identity = ({ source, origin, publicKey, name }: Service): string =>
  `${source} ${origin} ${publicKey ?? name}`;

function idFor({ name, origin }: Service): string {
  const words = dashed(name.toLowerCase()).split("-");
  const telling = words.filter((word) => !/^(.?|the|www|official|(open)?api|rest|spec|v\d+)$/.test(word));
  return dashed((telling.slice(0, 3).join(" ") || new URL(origin).hostname).slice(0, 30)) || "site";
}

export class Catalogue {
  readonly #services = new Collection("capability-services", z.custom<Service>());
  /** By slug, the digest of the recipe that worked. */
  readonly #proofs = new Collection("capability-proofs", z.string());
  #entries: Promise<Map<string, Entry>> | undefined;
  #index: Promise<Index> | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  /** By slug. */
  entries(): Promise<Map<string, Entry>> {
    this.#entries ??= this.#services.all().then((all) => {
      const entries = [...all].flatMap(([serviceId, service]) =>
        service.entries.map((one) => ({
          ...{ slug: `${serviceId}.${one.recipe.id}`, serviceId, service, recipe: one.recipe },
          envelope: "signature" in one ? one : undefined,
        })),
      );
      return new Map(entries.map((entry) => [entry.slug, entry]));
    });
    return this.#entries;
  }

  async services(): Promise<Map<string, Service>> {
    return new Map(
      [...(await this.entries()).values()].map(({ serviceId, service }) => [serviceId, service]),
    );
  }

  async search(query: string, origin?: string): Promise<(Entry & { score: number })[]> {
    const loading = this.entries();
    this.#index ??= loading.then((entries) => new Index([...entries.values()]));
    const [entries, index] = await Promise.all([loading, this.#index]);
    return index.find(query, origin).map(({ slug, score }) => ({ ...(entries.get(slug) as Entry), score }));
  }

  /** The slugs of the recipes that have worked, exactly as they are now. */
  async ready(): Promise<Set<string>> {
    const [entries, proofs] = await Promise.all([this.entries(), this.#proofs.all()]);
    const holds = ([slug, proof]: [string, string]) => proof === digest(entries.get(slug)?.recipe ?? null);
    return new Set([...proofs].filter(holds).map(([slug]) => slug));
  }

  async noteOutcome({ slug, recipe }: Entry, hasWorked: boolean): Promise<void> {
    await this.#proofs.put(slug, hasWorked ? digest(recipe) : null);
  }

  /** Returns its id. Learned recipes join those learned before. */
  add(given: Service): Promise<string> {
    return this.#inTurn(async () => {
      const name = prose(given.name, 100) || new URL(given.origin).host.slice(0, 100);
      const service = { ...given, name, description: prose(given.description, 500) };
      const all = await this.services();
      const [id = unique(idFor(service), all), former] =
        [...all].find(([, one]) => identity(one) === identity(service)) ?? [];
      if (former?.source === "learned") {
        const both = [...former.entries, ...service.entries];
        service.entries = [...new Map(both.map((one) => [one.recipe.id, one])).values()];
      }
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

  /** Takes a service's id, or one recipe's slug. */
  remove(name: string): Promise<void> {
    return this.#inTurn(async () => {
      const entry = (await this.entries()).get(name);
      const entries = entry?.service.entries.filter(({ recipe }) => recipe !== entry.recipe) ?? [];
      await this.#put(
        entry?.serviceId ?? name,
        entry && entries.length > 0 ? { ...entry.service, entries } : null,
      );
    });
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(change);
    this.#turn = done.catch(() => undefined);
    return done;
  }

  async #put(id: string, service: Service | null): Promise<void> {
    await this.#services.put(id, service);
    this.#entries = this.#index = undefined;
    const entries = await this.entries();
    for (const slug of (await this.#proofs.all()).keys())
      if (!entries.has(slug)) await this.#proofs.put(slug, null);
  }
}
