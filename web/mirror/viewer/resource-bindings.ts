// Binds one stream's resource numbers to assets, and redraws whatever uses a resource when its asset arrives.
import { coalesce } from "../../util/async";
import { localName } from "../dom";
import { MIN_SCALED_BYTES } from "../protocol/assets";
import { RESOURCE_URL, resourceUrl } from "../protocol/ops";
import type { AssetCache, AssetUser } from "./asset-cache";
import { type Demand, greatestDemand } from "./demand";
import type { ImageMeasurer } from "./image-measurer";
import { BLOCKED_URL, type LoadPolicy } from "./load-policy";

/** How many resources a stream may name. Later ones are not shown. */
const MAX_RESOURCES = 200_000;
/** Assets that arrive within this time are drawn together, since each redraw parses a sheet again. */
const REDRAW_MS = 15;
/** How many of an image's users are measured. With more, it counts as in view at its natural size. */
const MAX_MEASURED_USERS = 64;

/** Returns the URL to use in the mirror, or undefined while the resource has not arrived. */
export type Resolve = (url: string) => string | undefined;

/** Returns the URL that CSS has for a resource until it arrives. It loads nothing, and names the resource. */
export const pendingUrl = (url: string): string =>
  BLOCKED_URL + resourceUrl(Number(RESOURCE_URL.exec(url)?.[1] ?? 0));

interface Resource {
  number: number;
  /** The latest asset that the source has bound it to. `bytes` is NaN if the source did not say. */
  latest?: { hash: string; type: string; bytes: number };
  /** The asset that is on screen. */
  current?: { hash: string; url: string; user: AssetUser };
  /** The elements that were last found to have it as a background from a style sheet. */
  backgroundOf?: Element[];
  loading: boolean;
  users: Set<Binding>;
}
interface Binding {
  /** The element or sheet that uses the resource, and the attribute in which it does. */
  owner: object;
  key: string;
  draw(resolve: Resolve): void;
  uses: Set<Resource>;
}

export class ResourceBindings {
  readonly #resources = new Map<number, Resource>();
  readonly #owners = new Map<object, Map<string, Binding>>();
  readonly #dirty = new Set<Binding>();
  readonly #redrawSoon = coalesce(() => this.#redraw(), REDRAW_MS);
  #closed = false;

  constructor(
    private readonly cache: AssetCache,
    private readonly policy: LoadPolicy,
    private readonly measurer: ImageMeasurer,
    private readonly onDrawn: () => void,
  ) {}

  /** Whether a resource in use has an asset that is yet to be drawn for the first time. */
  get isLoading(): boolean {
    return [...this.#resources.values()].some(({ loading, current }) => loading && !current);
  }

  /** Runs `draw` now, and again whenever a resource that it resolved changes. */
  bind(owner: object, key: string, draw: (resolve: Resolve) => void): void {
    this.release(owner, key);
    const binding = { owner, key, draw, uses: new Set<Resource>() };
    draw(this.#resolver(binding));
    if (binding.uses.size > 0)
      this.#owners.set(owner, (this.#owners.get(owner) ?? new Map()).set(key, binding));
  }

  /** Removes an owner's bindings, or only the one with this key. */
  release(owner: object, only?: string): void {
    const bindings = this.#owners.get(owner);
    if (!bindings) return;
    for (const [key, binding] of bindings) {
      if (only !== undefined && key !== only) continue;
      for (const resource of binding.uses) resource.users.delete(binding);
      this.#dirty.delete(binding);
      bindings.delete(key);
      for (const resource of binding.uses) this.#dropIfUnused(resource);
    }
    if (bindings.size === 0) this.#owners.delete(owner);
  }

  setAsset(number: number, hash: string, type: string, bytes: number): void {
    const resource = this.#resource(number);
    resource.latest = { hash, type, bytes };
    this.#load(resource);
  }

  close(): void {
    this.#closed = true;
    this.#dirty.clear();
    for (const { current } of this.#resources.values())
      if (current) this.cache.release(current.hash, current.user);
    this.#resources.clear();
  }

  #resource(number: number): Resource {
    const resource = this.#resources.get(number) ?? { number, loading: false, users: new Set() };
    if (this.#resources.size < MAX_RESOURCES) this.#resources.set(number, resource);
    return resource;
  }

  #resolver(binding: Binding): Resolve {
    return (url) => {
      const match = RESOURCE_URL.exec(url);
      if (!match) return this.policy.filterUrl(url);
      const resource = this.#resource(Number(match[1]));
      resource.users.add(binding);
      binding.uses.add(resource);
      this.#load(resource);
      return resource.current && resource.current.url + (match[2] ?? "");
    };
  }

  /** Releases an unused resource's asset. The cache keeps it while there is room, in case it returns. */
  #dropIfUnused(resource: Resource): void {
    if (resource.users.size > 0 || !resource.current) return;
    this.cache.release(resource.current.hash, resource.current.user);
    resource.current = undefined;
  }

  /** Loads a resource's latest asset, one at a time, so a fast-changing canvas skips frames. */
  #load(resource: Resource): void {
    const { latest } = resource;
    if (!latest || resource.loading || resource.users.size === 0 || latest.hash === resource.current?.hash)
      return;
    resource.loading = true;
    const show = (url: string | undefined) => {
      resource.loading = false;
      if (url && (this.#closed || resource.users.size === 0)) this.cache.release(latest.hash, user);
      else if (url) {
        if (resource.current) this.cache.release(resource.current.hash, resource.current.user);
        this.#draw(resource, { hash: latest.hash, url, user });
      }
      if (resource.latest !== latest && !this.#closed) this.#load(resource);
    };
    const isShown = () => !this.#closed && resource.current?.user === user;
    const user: AssetUser = {
      onLoad: (url) => (url && resource.current ? preload(url, () => show(url)) : show(url)),
      onSharpen: (url) =>
        preload(url, () => isShown() && this.#draw(resource, { hash: latest.hash, url, user })),
      demand: () => (this.#closed || resource.latest !== latest ? undefined : this.#demand(resource)),
    };
    this.cache.acquire(latest.hash, latest.type, user);
  }

  #draw(resource: Resource, current: Resource["current"]): void {
    resource.current = current;
    for (const binding of resource.users) this.#dirty.add(binding);
    this.#redrawSoon();
  }

  /** Measures where a resource is drawn. Returns undefined if nothing uses it. */
  #demand(resource: Resource): Demand | undefined {
    const { measurer } = this;
    if (resource.users.size === 0) return undefined;
    if (resource.users.size > MAX_MEASURED_USERS) return measurer.unknown();
    const demands = [...resource.users].flatMap(({ owner, key }) => {
      if ("ownerDocument" in owner && localName(owner as Element) !== "style")
        return measurer.measure(owner as Element, key !== "style" && key !== "background");
      const users = this.#backgroundUsers(resource);
      const isMeasurable = users.length > 0 && users.length <= MAX_MEASURED_USERS;
      return isMeasurable ? users.map((element) => measurer.measure(element, false)) : measurer.unknown();
    });
    return greatestDemand(demands);
  }

  /** Finds the elements that a sheet gives this background. The search is made only for large images. */
  #backgroundUsers(resource: Resource): Element[] {
    const { number, latest, current } = resource;
    if (!latest?.type.startsWith("image/") || !(latest.bytes >= MIN_SCALED_BYTES)) return [];
    const found = this.measurer.usersOf(current?.url ?? pendingUrl(resourceUrl(number)));
    // A search that is reused does not know a URL that is newer than itself.
    if (found.length > 0) resource.backgroundOf = found;
    return resource.backgroundOf ?? [];
  }

  #redraw(): void {
    const dirty = [...this.#dirty];
    this.#dirty.clear();
    for (const binding of dirty) binding.draw(this.#resolver(binding));
    this.onDrawn();
  }
}

/** Calls back once an image has loaded or failed. Swapping in one that has not would flash. */
function preload(url: string, done: () => unknown): void {
  const image = Object.assign(new Image(), { src: url });
  image.onload = image.onerror = done;
}
