// Numbers the images and fonts that a page names, and finds out which of them it has loaded, and from where.
import { attempt } from "../../util/attempt";
import { resourceUrl } from "../protocol/ops";
import type { StyleText } from "./host";
import { loadedImage } from "./loaded-images";
import { type ResourceContext, ResourceReader, type ResourceSource } from "./resource-reader";

/** Smaller data URLs travel inline; larger ones become assets, which a viewer fetches once. */
const MAX_INLINE_DATA_CHARS = 4096;
/** How many URLs keep their number. Past this the oldest is dropped, and gets a new number if it returns. */
const MAX_URLS = 10_000;
/** Time that one poll may spend on checking whether CSS URLs are in use. */
const POLL_BUDGET_MS = 3;
/** A URL that stays unused is checked ever less often, down to once in this many polls. */
const MAX_POLL_BACKOFF = 16;
/** A URL that many rules name is checked only through this many of them. */
const MAX_USES = 8;
/** How many polls an image gets to finish loading, before its content is looked for without a sign of that. */
const POLLS_BEFORE_GUESS = 2;

/** A place in a page that names a URL. */
export interface UrlUse extends Omit<ResourceSource, "url"> {
  /** Returns the absolute URLs that are in effect there, or undefined if that cannot be told. */
  urlsInEffect?(): string[] | undefined;
}

interface Entry {
  resource: number;
  source: ResourceSource;
  /** Set once the URL's content may differ from what was sent. */
  isStale?: boolean;
}

/** A URL that the page names, and is not yet known to have loaded. */
interface PendingUrl extends Entry {
  /** What the URL ends with, whatever its base is. */
  suffix: string;
  uses: UrlUse[];
  polls: number;
  /** The URL that was last read for it without a sign that it is the right one. */
  guess?: string;
}

const withoutHash = (url: string): string => url.split("#", 1)[0] ?? "";
/** Returns a URL's last segment, with its query. */
const fileName = (url: string): string => url.slice(url.lastIndexOf("/", url.search(/\?|$/)) + 1);
const isScripted = ({ initiatorType }: PerformanceResourceTiming) =>
  /^(fetch|xmlhttprequest|beacon)$/.test(initiatorType);

/** Returns the end of a URL that no base changes: all of an absolute one. */
function suffixOf(written: string, absolute: string): string {
  if (/^([a-z][\w+.-]*:|\/\/|\?)/i.test(written)) return absolute;
  const { pathname, search } = new URL(written, "http://base.invalid/");
  return pathname + search;
}

export class Resources {
  readonly reader: ResourceReader;
  readonly #entries = new Map<string, Entry>();
  readonly #pending = new Map<string, PendingUrl>();
  /** The latest load of each URL that resource timing has reported. */
  readonly #loads = new Map<string, PerformanceResourceTiming>();
  /** The URLs that the browser has loaded by itself and not for a script, by file name. */
  readonly #loadedByName = new Map<string, string[]>();
  readonly #observers = new Set<PerformanceObserver>();
  #next = 1;

  constructor(private readonly context: ResourceContext) {
    this.reader = new ResourceReader(context);
  }

  /** Watches the window's resource timing, to learn which URLs it loads. */
  observe(view: Window, signal: AbortSignal): void {
    this.#onLoads(view.performance.getEntriesByType("resource"));
    const { PerformanceObserver } = view as typeof window;
    const observer = new PerformanceObserver((list) => this.#onLoads(list.getEntries()));
    observer.observe({ type: "resource" });
    this.#observers.add(observer);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#observers.delete(observer);
    });
  }

  /** What the page is known to have loaded. */
  loads(): PerformanceResourceTiming[] {
    this.#takeLoads();
    return [...this.#loads.values()];
  }

  /** Returns a new resource number with no URL, for content that the recorder supplies itself. */
  reserve(): number {
    return this.#next++;
  }

  /** Returns the number of what the page has loaded, and sends its content. A URL loaded anew gets a new one. */
  number(source: ResourceSource): number {
    this.#takeLoads();
    const url = source.url.startsWith("data:") ? source.url : withoutHash(source.url);
    const known = this.#entries.get(url);
    if (known && !known.isStale && !this.#pending.has(url)) return known.resource;
    const entry = this.#pending.get(url) ?? this.#add({ resource: this.#next++, source: { ...source, url } });
    entry.source = { ...source, url };
    this.#read(entry);
    return entry.resource;
  }

  /**
   * Returns the URL to use in the mirror, or undefined to keep `written`. The content is sent once the page has
   * loaded it. `base` is only the likely base: Chrome tells no script which one it used, and it is another after
   * a redirect, a `pushState` or a change of `<base>`, in a constructed sheet, and through a custom property.
   */
  rewrite(written: string, base: string, use: UrlUse): string | undefined {
    if (written === "" || written.startsWith("#")) return undefined;
    if (/^data:/i.test(written)) {
      if (written.length <= MAX_INLINE_DATA_CHARS) return undefined;
      return resourceUrl(this.number({ ...use, url: `data:${written.slice("data:".length)}` }));
    }
    const parsed = attempt(() => new URL(written, base));
    if (!parsed || !/^(https?|blob|file):$/.test(parsed.protocol)) return resourceUrl(0);
    const { hash } = parsed;
    let url = withoutHash(parsed.href);
    if (hash && url === withoutHash(use.document.URL)) return hash;
    if (use.kind === "svg" && !this.reader.isSameOrigin(url)) return resourceUrl(0);
    const suffix = suffixOf(written, url);
    const loaded = this.#loadedWith(suffix);
    if (loaded.some((one) => one !== url)) url = urlInEffect([use], suffix) || url;

    let entry = this.#entries.get(url);
    if (!entry) {
      const source = { ...use, url };
      const pending = { resource: this.#next++, source, suffix, uses: [], polls: 0 };
      entry = this.#add(pending);
      if (loaded.includes(url) || url.startsWith("blob:")) this.#read(entry);
      else this.#pending.set(url, pending);
    }
    const uses = this.#pending.get(url)?.uses;
    if (uses && uses.length < MAX_USES) uses.push(use);
    return resourceUrl(entry.resource) + hash;
  }

  /**
   * Checks whether pending URLs have been loaded. Resource timing misses some loads, such as those after its
   * buffer is full or from a cross-origin sheet.
   */
  poll(): void {
    this.#takeLoads();
    const deadline = performance.now() + POLL_BUDGET_MS;
    for (const [url, entry] of [...this.#pending]) {
      const count = entry.polls++;
      if (count % MAX_POLL_BACKOFF !== 0 && (count > MAX_POLL_BACKOFF || count & (count - 1))) continue;
      this.#check(entry);
      if (this.#pending.delete(url)) this.#pending.set(url, entry);
      if (performance.now() > deadline) return;
    }
  }

  /** Reads the text of a sheet that the page links or imports. */
  async styleText(url: string): Promise<StyleText | undefined> {
    const { host } = this.context;
    const response =
      this.reader.isSameOrigin(url) || !host.fetchStyle ? await this.reader.fetch(url) : undefined;
    return response ? { text: await response.text(), url: response.url || url } : host.fetchStyle?.(url);
  }

  #check(entry: PendingUrl): void {
    const { source, suffix, uses } = entry;
    const inEffect = urlInEffect(uses, suffix);
    const url = inEffect || source.url;
    const isLoaded =
      this.#loadedWith(suffix).includes(url) ||
      (source.kind === "image" && loadedImage(source.document, url, source.crossOrigin?.()));
    if (isLoaded) {
      if (url !== source.url) {
        // What names this URL from now on may mean it.
        this.#entries.delete(source.url);
        this.#pending.delete(source.url);
        this.reader.read(entry.resource, { ...source, url }, () => undefined);
      } else this.#read(entry);
    } else if (inEffect !== false && (source.kind !== "image" || entry.polls > POLLS_BEFORE_GUESS)) {
      // It stays pending, so a wrong guess is replaced when the right URL loads.
      const guess = inEffect ?? this.#loadedWith(suffix).at(-1) ?? url;
      if (guess === entry.guess) return;
      entry.guess = guess;
      this.reader.read(entry.resource, { ...source, url: guess }, () => undefined);
    }
  }

  #loadedWith(suffix: string): string[] {
    return this.#loadedByName.get(fileName(suffix))?.filter((url) => url.endsWith(suffix)) ?? [];
  }

  #add(entry: Entry): Entry {
    if (this.#entries.size >= MAX_URLS) {
      const [oldest = ""] = this.#entries.keys();
      this.#entries.delete(oldest);
      this.#pending.delete(oldest);
    }
    this.#entries.set(entry.source.url, entry);
    return entry;
  }

  #read(entry: Entry): void {
    this.#pending.delete(entry.source.url);
    entry.isStale = false;
    this.reader.read(entry.resource, entry.source, () => {
      entry.isStale = true;
    });
    // An entry outlives its element.
    entry.source = { ...entry.source, element: undefined };
  }

  /** Handles the loads that the observers have not reported yet. */
  #takeLoads(): void {
    for (const observer of this.#observers) this.#onLoads(observer.takeRecords());
  }

  #onLoads(loads: PerformanceEntry[]): void {
    for (const load of loads as (PerformanceResourceTiming & { deliveryType?: string })[]) {
      const url = withoutHash(load.name);
      const entry = this.#entries.get(url);
      if (entry && load.deliveryType !== "cache") entry.isStale = true;
      if (this.#loads.size < MAX_URLS) this.#loads.set(url, load);
      if (isScripted(load)) continue;
      const name = fileName(url);
      const sameName = this.#loadedByName.get(name) ?? [];
      if (this.#loads.size < MAX_URLS && !sameName.includes(url))
        this.#loadedByName.set(name, [...sameName, url]);
      // An `img` asks for a new number when it loads, so that others keep the content that they show.
      if (entry && (this.#pending.has(url) || (entry.isStale && load.initiatorType !== "img")))
        this.#read(entry);
    }
  }
}

/** Returns the URL in effect that ends with `suffix`, false if there is none, or undefined if that is unknown. */
function urlInEffect(uses: UrlUse[], suffix: string): string | false | undefined {
  const lists = uses.map((use) => attempt(() => use.urlsInEffect?.()));
  const found = lists.flatMap((urls) => urls ?? []).find((url) => withoutHash(url).endsWith(suffix));
  return found ? withoutHash(found) : lists.includes(undefined) ? undefined : false;
}
