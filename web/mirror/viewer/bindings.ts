// One stream's resources: which asset each stands for, and what to draw again when one arrives.
import type { AssetCache } from "./asset-cache";
import type { Policy } from "./policy";

const RESOURCE_URL = /^fsb:(\d+)(#.*)?$/s;
/** Resources that a stream may name. Later ones are not shown. */
const MAX_RESOURCES = 200_000;
/** Arrivals within this time are drawn together: a sheet is parsed again for each round. */
const REDRAW_MS = 15;

/** Gives the URL to use in the mirror, or nothing while the resource has not arrived. */
export type Resolve = (url: string) => string | undefined;

interface Resource {
  wanted?: { hash: string; type: string };
  shown?: { hash: string; url: string };
  loading: boolean;
  users: Set<Binding>;
}
interface Binding {
  draw(resolve: Resolve): void;
  uses: Set<Resource>;
}

export class Bindings {
  readonly #cache: AssetCache;
  readonly #policy: Policy;
  readonly #onDrawn: () => void;
  readonly #resources = new Map<number, Resource>();
  readonly #owners = new Map<object, Map<string, Binding>>();
  readonly #due = new Set<Binding>();
  #closed = false;

  constructor(cache: AssetCache, policy: Policy, onDrawn: () => void) {
    this.#cache = cache;
    this.#policy = policy;
    this.#onDrawn = onDrawn;
  }

  /** Runs `draw` now, and again whenever a resource that it resolved changes. */
  bind(owner: object, key: string, draw: (resolve: Resolve) => void): void {
    this.release(owner, key);
    const binding = { draw, uses: new Set<Resource>() };
    draw(this.#resolver(binding));
    if (binding.uses.size > 0)
      this.#owners.set(owner, (this.#owners.get(owner) ?? new Map()).set(key, binding));
  }

  release(owner: object, only?: string): void {
    const bindings = this.#owners.get(owner);
    if (!bindings) return;
    for (const [key, binding] of bindings) {
      if (only !== undefined && key !== only) continue;
      for (const resource of binding.uses) resource.users.delete(binding);
      this.#due.delete(binding);
      bindings.delete(key);
      for (const resource of binding.uses) this.#dropIfUnused(resource);
    }
    if (bindings.size === 0) this.#owners.delete(owner);
  }

  setAsset(number: number, hash: string, type: string): void {
    const resource = this.#resource(number);
    resource.wanted = { hash, type };
    this.#load(resource);
  }

  close(): void {
    this.#closed = true;
    this.#due.clear();
    for (const { shown } of this.#resources.values()) if (shown) this.#cache.release(shown.hash);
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
      if (!match) return this.#policy.gate(url);
      const resource = this.#resource(Number(match[1]));
      resource.users.add(binding);
      binding.uses.add(resource);
      this.#load(resource);
      return resource.shown && resource.shown.url + (match[2] ?? "");
    };
  }

  /** The cache keeps the asset while it has room, so a resource that comes back is shown at once. */
  #dropIfUnused(resource: Resource): void {
    if (resource.users.size > 0 || !resource.shown) return;
    this.#cache.release(resource.shown.hash);
    resource.shown = undefined;
  }

  /** One asset at a time: a canvas that changes faster than we can fetch shows every few frames. */
  #load(resource: Resource): void {
    const { wanted } = resource;
    if (!wanted || resource.loading || resource.users.size === 0 || wanted.hash === resource.shown?.hash)
      return;
    resource.loading = true;
    const show = (url: string | undefined) => {
      resource.loading = false;
      if (url && (this.#closed || resource.users.size === 0)) this.#cache.release(wanted.hash);
      else if (url) {
        if (resource.shown) this.#cache.release(resource.shown.hash);
        resource.shown = { hash: wanted.hash, url };
        this.#redraw(resource);
      }
      if (resource.wanted !== wanted && !this.#closed) this.#load(resource);
    };
    const arrived = (url: string | undefined) => {
      if (!url || !resource.shown) return show(url);
      // Swapping in an image that is not decoded yet would flash.
      const image = Object.assign(new Image(), { src: url });
      image.onload = image.onerror = () => show(url);
    };
    this.#cache.acquire(wanted.hash, wanted.type, arrived, () => !this.#closed && resource.wanted === wanted);
  }

  #redraw(resource: Resource): void {
    if (this.#due.size === 0) {
      setTimeout(() => {
        const due = [...this.#due];
        this.#due.clear();
        for (const binding of due) binding.draw(this.#resolver(binding));
        this.#onDrawn();
      }, REDRAW_MS);
    }
    for (const binding of resource.users) this.#due.add(binding);
  }
}
