// Numbers the images and fonts that a page names, and gives the host the content of those that it loaded.
import { attempt } from "../../util/attempt";
import { resourceUrl } from "../protocol/ops";
import type { RecorderHost, StyleText } from "./host";

/** Smaller data URLs travel inline; larger ones become assets, which a viewer fetches once. */
const MAX_INLINE_DATA_CHARS = 4096;
/** How many URLs keep their number. Past this the oldest is dropped, and gets a new number if it returns. */
const MAX_URLS = 10_000;
const MAX_PARALLEL_FETCHES = 6;
const FETCH_TIMEOUT_MS = 30_000;
/** Time that one poll may spend on checking whether CSS URLs are in use. */
const POLL_BUDGET_MS = 3;

interface PendingUrl {
  resource: number;
  usageChecks: (() => boolean)[];
  /** How many polls have found it unused. */
  polls: number;
}
/** A URL that stays unused is checked ever less often, down to once in this many polls. */
const MAX_POLL_BACKOFF = 16;
/** A URL that many rules name is checked only through this many of them. */
const MAX_USAGE_CHECKS = 8;

/** The part of a recorder's context that loading resources needs. */
export interface ResourceContext {
  host: RecorderHost;
  window: Window;
  /** Aborts when recording stops. */
  signal: AbortSignal;
  /** Runs `action` once the ops emitted so far have gone to the host. */
  afterSend(action: () => void): void;
}

export class Resources {
  readonly #numbers = new Map<string, number>();
  /** URLs named by CSS and not yet seen in use. A browser loads one only when its rule applies. */
  readonly #pending = new Map<string, PendingUrl>();
  readonly #loadedUrls = new Set<string>();
  readonly #queue: (() => Promise<void>)[] = [];
  #fetching = 0;
  #next = 1;

  constructor(private readonly context: ResourceContext) {}

  /** Watches the window's resource timing, to learn which URLs it loads. */
  observe(view: Window, signal: AbortSignal): void {
    const onEntries = (entries: PerformanceEntry[]) => {
      for (const { name, initiatorType } of entries as PerformanceResourceTiming[]) {
        if (initiatorType === "fetch" || initiatorType === "xmlhttprequest") continue;
        if (this.#loadedUrls.size < MAX_URLS) this.#loadedUrls.add(name);
        this.#loadIfPending(name);
      }
    };
    onEntries(view.performance.getEntriesByType("resource"));
    const observer = new (view as typeof window).PerformanceObserver((list) => onEntries(list.getEntries()));
    observer.observe({ type: "resource" });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** Returns a new resource number with no URL, for images that the recorder makes itself. */
  reserve(): number {
    return this.#next++;
  }

  /**
   * Returns the number of a URL that the page has loaded, and sends its content the first time. `fallback` is
   * tried if the URL cannot be fetched again.
   */
  number(url: string, fallback?: () => Promise<Blob | undefined>): number {
    const known = this.#numbers.get(url);
    if (known) {
      this.#loadIfPending(url);
      return known;
    }
    const resource = this.#assign(url);
    this.#load(resource, url, fallback);
    return resource;
  }

  /**
   * Returns the URL to use in the mirror, or undefined to keep `url`. With `isInUse`, the content is sent
   * only once the URL is seen in use.
   */
  rewrite(url: string, base: string, isInUse?: () => boolean): string | undefined {
    if (url === "" || url.startsWith("#")) return undefined;
    if (url.startsWith("data:")) {
      return url.length <= MAX_INLINE_DATA_CHARS ? undefined : resourceUrl(this.number(url));
    }
    const parsed = attempt(() => new URL(url, base));
    if (!parsed || !/^(https?|blob|file):$/.test(parsed.protocol)) return resourceUrl(0);
    const { hash, href: withHash } = parsed;
    parsed.hash = "";
    const { href } = parsed;
    if (hash && href === this.context.window.location.href.split("#")[0]) return hash;
    if (!isInUse || this.#loadedUrls.has(href) || this.#loadedUrls.has(withHash)) {
      return resourceUrl(this.number(href)) + hash;
    }
    let resource = this.#numbers.get(href);
    if (!resource) {
      resource = this.#assign(href);
      this.#pending.set(href, { resource, usageChecks: [], polls: 0 });
    }
    const usageChecks = this.#pending.get(href)?.usageChecks;
    if (usageChecks && usageChecks.length < MAX_USAGE_CHECKS) usageChecks.push(isInUse);
    return resourceUrl(resource) + hash;
  }

  /**
   * Checks whether pending URLs are now in use. Resource timing misses some loads, such as those after its
   * buffer is full or from a cross-origin sheet.
   */
  poll(): void {
    const deadline = performance.now() + POLL_BUDGET_MS;
    for (const [url, entry] of [...this.#pending]) {
      const count = entry.polls++;
      if (count % MAX_POLL_BACKOFF !== 0 && (count > MAX_POLL_BACKOFF || count & (count - 1))) continue;
      if (entry.usageChecks.some((isInUse) => attempt(isInUse))) this.#loadIfPending(url);
      else if (this.#pending.delete(url)) this.#pending.set(url, entry);
      if (performance.now() > deadline) return;
    }
  }

  /** Fetches the text of a sheet that the page links or imports. */
  async styleText(url: string): Promise<StyleText | undefined> {
    const { host } = this.context;
    const response = await this.#fetchAsPage(url, !host.fetchStyle);
    return response ? { text: await response.text(), url: response.url || url } : host.fetchStyle?.(url);
  }

  #assign(url: string): number {
    if (this.#numbers.size >= MAX_URLS) {
      const [oldest = ""] = this.#numbers.keys();
      this.#numbers.delete(oldest);
      this.#pending.delete(oldest);
    }
    this.#numbers.set(url, this.#next);
    return this.#next++;
  }

  #loadIfPending(loadedUrl: string): void {
    const [url = ""] = loadedUrl.split("#");
    const entry = this.#pending.get(url);
    if (entry && this.#pending.delete(url)) this.#load(entry.resource, url);
  }

  #load(resource: number, url: string, fallback?: () => Promise<Blob | undefined>): void {
    const { host, signal, afterSend } = this.context;
    this.#queue.push(async () => {
      const response = await this.#fetchAsPage(url, false);
      const blob = await response?.blob().catch(() => undefined);
      const content = blob ?? (this.#isSameOrigin(url) ? await fallback?.() : undefined) ?? url;
      if (!signal.aborted) host.supply(resource, content, url.startsWith("data:") ? undefined : url);
    });
    afterSend(() => this.#runQueue());
  }

  #runQueue(): void {
    while (this.#fetching < MAX_PARALLEL_FETCHES && !this.context.signal.aborted) {
      const job = this.#queue.shift();
      if (!job) return;
      this.#fetching++;
      void job().finally(() => {
        this.#fetching--;
        this.#runQueue();
      });
    }
  }

  #isSameOrigin(url: string): boolean {
    return /^(blob|data):/.test(url) || url.startsWith(`${this.context.window.origin}/`);
  }

  /**
   * Fetches as the page, with its cache, cookies and service worker. That reads only its own origin, unless
   * `tryCors` is set and the server allows it.
   */
  async #fetchAsPage(url: string, tryCors: boolean): Promise<Response | undefined> {
    if (!tryCors && !this.#isSameOrigin(url)) return undefined;
    const signal = AbortSignal.any([this.context.signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)]);
    const response = await fetch(url, { cache: "force-cache", signal }).catch(() => undefined);
    return response?.ok ? response : undefined;
  }
}
