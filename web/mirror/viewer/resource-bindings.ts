// Binds one stream's resource numbers to assets, and redraws whatever uses a resource when its asset arrives.
import { coalesce } from "../../util/async";
import { RESOURCE_URL } from "../protocol/ops";
import type { AssetCache } from "./asset-cache";
import type { LoadPolicy } from "./load-policy";

/** How many resources a stream may name. Later ones are not shown. */
const MAX_RESOURCES = 200_000;
/** Assets that arrive within this time are drawn together, since each redraw parses a sheet again. */
const REDRAW_MS = 15;

/** Returns the URL to use in the mirror, or undefined while the resource has not arrived. */
export type Resolve = (url: string) => string | undefined;

interface Resource {
  /** The latest asset that the source has bound it to. */
  latest?: { hash: string; type: string };
  /** The asset that is on screen. */
  current?: { hash: string; url: string };
  loading: boolean;
  users: Set<Binding>;
}
interface Binding {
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
    private readonly onDrawn: () => void,
  ) {}

  /** Runs `draw` now, and again whenever a resource that it resolved changes. */
  bind(owner: object, key: string, draw: (resolve: Resolve) => void): void {
    this.release(owner, key);
    const binding = { draw, uses: new Set<Resource>() };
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

  setAsset(number: number, hash: string, type: string): void {
    const resource = this.#resource(number);
    resource.latest = { hash, type };
    this.#load(resource);
  }

  close(): void {
    this.#closed = true;
    this.#dirty.clear();
    for (const { current } of this.#resources.values()) if (current) this.cache.release(current.hash);
    this.#resources.clear();
  }

  #resource(number: number): Resource {
    const resource = this.#resources.get(number) ?? { loading: false, users: new Set() };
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
    this.cache.release(resource.current.hash);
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
      if (url && (this.#closed || resource.users.size === 0)) this.cache.release(latest.hash);
      else if (url) {
        if (resource.current) this.cache.release(resource.current.hash);
        resource.current = { hash: latest.hash, url };
        for (const binding of resource.users) this.#dirty.add(binding);
        this.#redrawSoon();
      }
      if (resource.latest !== latest && !this.#closed) this.#load(resource);
    };
    const onLoaded = (url: string | undefined) => {
      if (!url || !resource.current) return show(url);
      // Swapping in an image that is not decoded yet would flash.
      const image = Object.assign(new Image(), { src: url });
      image.onload = image.onerror = () => show(url);
    };
    const isNeeded = () => !this.#closed && resource.latest === latest;
    this.cache.acquire(latest.hash, latest.type, onLoaded, isNeeded);
  }

  #redraw(): void {
    const dirty = [...this.#dirty];
    this.#dirty.clear();
    for (const binding of dirty) binding.draw(this.#resolver(binding));
    this.onDrawn();
  }
}
