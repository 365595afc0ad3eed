// Images and fonts: numbers them, and hands over the content of those that the page really loaded.
import { attempt } from "../../util/attempt";
import { resourceUrl } from "../protocol/ops";
import type { Context, StyleText } from "./context";

/** Smaller data URLs travel inline; larger ones become assets, which a viewer fetches once. */
const INLINE_DATA_CHARS = 4096;
/** URLs that keep their number. Past this the oldest is forgotten, and numbered anew if it returns. */
const MAX_URLS = 10_000;
const MAX_PARALLEL_FETCHES = 6;
const FETCH_TIMEOUT_MS = 30_000;
/** Time that one pass may spend on asking whether CSS URLs are in use. */
const PROOF_BUDGET_MS = 3;

interface Unproven {
  resource: number;
  proofs: (() => boolean)[];
  /** How many passes have found it unused. */
  passes: number;
}
/** A URL that stays unused is tested in ever fewer passes, down to one in this many. */
const SLOWEST_PROOF = 16;
/** A URL that many rules name is tested through the first few. */
const MAX_PROOFS = 8;

export class Resources {
  readonly #context: Pick<Context, "host" | "window" | "signal" | "afterSend">;
  readonly #numbers = new Map<string, number>();
  /** URLs named by CSS, which a browser loads only when a rule applies. */
  readonly #unproven = new Map<string, Unproven>();
  readonly #timed = new Set<string>();
  readonly #waiting: (() => Promise<void>)[] = [];
  #fetching = 0;
  #next = 1;

  constructor(context: Pick<Context, "host" | "window" | "signal" | "afterSend">) {
    this.#context = context;
  }

  /** Learns from the window's resource timing which URLs it loads. */
  observe(view: Window, signal: AbortSignal): void {
    const note = (entries: PerformanceEntry[]) => {
      for (const { name, initiatorType } of entries as PerformanceResourceTiming[]) {
        if (initiatorType === "fetch" || initiatorType === "xmlhttprequest") continue;
        if (this.#timed.size < MAX_URLS) this.#timed.add(name);
        this.#prove(name);
      }
    };
    note(view.performance.getEntriesByType("resource"));
    const observer = new (view as typeof window).PerformanceObserver((list) => note(list.getEntries()));
    observer.observe({ type: "resource" });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** A number with no URL, for pictures that the recorder makes itself. */
  reserve(): number {
    return this.#next++;
  }

  /** The number of a URL that the page has loaded. `fallback` is tried if it cannot be read again. */
  number(url: string, fallback?: () => Promise<Blob | undefined>): number {
    const known = this.#numbers.get(url);
    if (known) {
      this.#prove(url);
      return known;
    }
    const resource = this.#assign(url);
    this.#load(resource, url, fallback);
    return resource;
  }

  /** What stands for `url` in the mirror. With `proof`, content follows only once it is seen in use. */
  rewrite(url: string, base: string, proof?: () => boolean): string | undefined {
    if (url === "" || url.startsWith("#")) return undefined;
    if (url.startsWith("data:")) {
      return url.length <= INLINE_DATA_CHARS ? undefined : resourceUrl(this.number(url));
    }
    const parsed = attempt(() => new URL(url, base));
    if (!parsed || !/^(https?|blob|file):$/.test(parsed.protocol)) return resourceUrl(0);
    const { hash, href: withHash } = parsed;
    parsed.hash = "";
    const { href } = parsed;
    if (hash && href === this.#context.window.location.href.split("#")[0]) return hash;
    if (!proof || this.#timed.has(href) || this.#timed.has(withHash)) {
      return resourceUrl(this.number(href)) + hash;
    }
    let resource = this.#numbers.get(href);
    if (!resource) {
      resource = this.#assign(href);
      this.#unproven.set(href, { resource, proofs: [], passes: 0 });
    }
    const proofs = this.#unproven.get(href)?.proofs;
    if (proofs && proofs.length < MAX_PROOFS) proofs.push(proof);
    return resourceUrl(resource) + hash;
  }

  /** Resource timing misses some loads (a full buffer, a foreign sheet), so the rest are tested in turn. */
  audit(): void {
    const deadline = performance.now() + PROOF_BUDGET_MS;
    for (const [url, entry] of [...this.#unproven]) {
      const pass = entry.passes++;
      if (pass % SLOWEST_PROOF !== 0 && (pass > SLOWEST_PROOF || pass & (pass - 1))) continue;
      if (entry.proofs.some((proof) => attempt(proof))) this.#prove(url);
      else if (this.#unproven.delete(url)) this.#unproven.set(url, entry);
      if (performance.now() > deadline) return;
    }
  }

  /** The text of a sheet that the page links or imports. */
  async styleText(url: string): Promise<StyleText | undefined> {
    const { host } = this.#context;
    const response = await this.#fetchOwn(url, !host.fetchStyle);
    return response ? { text: await response.text(), url: response.url || url } : host.fetchStyle?.(url);
  }

  #assign(url: string): number {
    if (this.#numbers.size >= MAX_URLS) {
      const [oldest = ""] = this.#numbers.keys();
      this.#numbers.delete(oldest);
      this.#unproven.delete(oldest);
    }
    this.#numbers.set(url, this.#next);
    return this.#next++;
  }

  #prove(timedUrl: string): void {
    const [url = ""] = timedUrl.split("#");
    const entry = this.#unproven.get(url);
    if (entry && this.#unproven.delete(url)) this.#load(entry.resource, url);
  }

  #load(resource: number, url: string, fallback?: () => Promise<Blob | undefined>): void {
    const { host, signal, afterSend } = this.#context;
    this.#waiting.push(async () => {
      const response = await this.#fetchOwn(url, false);
      const blob = await response?.blob().catch(() => undefined);
      const content = blob ?? (this.#isOwn(url) ? await fallback?.() : undefined) ?? url;
      if (!signal.aborted) host.supply(resource, content, url.startsWith("data:") ? undefined : url);
    });
    afterSend(() => this.#pump());
  }

  #pump(): void {
    while (this.#fetching < MAX_PARALLEL_FETCHES && !this.#context.signal.aborted) {
      const job = this.#waiting.shift();
      if (!job) return;
      this.#fetching++;
      void job().finally(() => {
        this.#fetching--;
        this.#pump();
      });
    }
  }

  #isOwn(url: string): boolean {
    return /^(blob|data):/.test(url) || url.startsWith(`${this.#context.window.origin}/`);
  }

  /** The page's own fetch has its cache, cookies and service worker, but reads only its own origin. */
  async #fetchOwn(url: string, tryCors: boolean): Promise<Response | undefined> {
    if (!tryCors && !this.#isOwn(url)) return undefined;
    const signal = AbortSignal.any([this.#context.signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)]);
    const response = await fetch(url, { cache: "force-cache", signal }).catch(() => undefined);
    return response?.ok ? response : undefined;
  }
}
