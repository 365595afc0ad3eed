// This browser's site maps: crawls, reviews and stores them, and shares them through the server's hub.
import type { ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import { Api, type Schemas } from "../../../../web/api/client";
import { HubApi, type MapSummary } from "../../../../web/api/hub";
import { SiteMap } from "../../../../web/api/site-map";
import { errorMessage } from "../../../../web/util/errors";
import type { Settings } from "../../../shared/settings";
import { isListed, siteOf } from "../../../shared/sites";
import { keepWorkerAlive } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { Account } from "../../sharing/account";
import type { SyncSource } from "../sync/sync";
import { type CrawlOptions, checkMap, crawl } from "./crawl";

/** A map and its latest check. Its id is `own:DOMAIN`, or `hub:ID` for one that was installed from the hub. */
const StoredMap = z.object({
  map: SiteMap,
  hub: z.optional(z.object({ id: z.string(), revision: z.number(), author: z.nullable(z.string()) })),
  check: z.optional(z.object({ matched: z.number(), total: z.number(), at: z.number() })),
});
export type StoredMap = z.infer<typeof StoredMap>;

export class SiteMaps {
  readonly #maps = new Collection("maps", StoredMap);
  readonly syncSource: SyncSource = { store: this.#maps, changes: this.#maps.changes };
  /** The progress of the crawl or check that is running. */
  #job: { title: string; done: number; total: number; path: string } | undefined;
  #controller: AbortController | undefined;
  /** Why the latest crawl or check failed. */
  #error: string | undefined;

  static async load(settings: ReadonlySignal<Settings>, account: Account): Promise<SiteMaps> {
    const draft = await loadStored("session", "draftMap", withDefault(z.nullable(SiteMap), null));
    return new SiteMaps(settings, account, draft);
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    private readonly account: Account,
    /** The map under review. It is neither saved nor synced until the owner says so. */
    private readonly draft: Stored<SiteMap | null>,
  ) {}

  /** Returns what the options page shows. */
  async state() {
    const saved = (await this.#maps.list()).map(({ id, map, hub, check }) => ({
      id,
      hub,
      check,
      domain: map.domain,
      pages: Object.keys(map.pages).length,
    }));
    return { job: this.#job, error: this.#error, draft: this.draft.value, saved };
  }

  async read(id: string): Promise<SiteMap> {
    return (await this.#require(id)).map;
  }

  /** Finds the map for a page: that of the longest matching domain, and the owner's own before an installed one. */
  async findFor(url: string): Promise<StoredMap | undefined> {
    const matching = (await this.#maps.list()).filter(({ map }) => isListed(url, [map.domain]));
    return matching.sort(
      (a, b) => b.map.domain.length - a.map.domain.length || Number(!b.hub) - Number(!a.hub),
    )[0];
  }

  /** Starts mapping a site, and returns without waiting. The result becomes the draft. */
  async crawl(url: string): Promise<void> {
    const { maskSelectors, blockSelectors } = this.settings.value;
    void this.#runJob(`Mapping ${siteOf(url)}`, url, async (options) =>
      this.review(await crawl(new URL(url), { maskSelectors, blockSelectors }, options)),
    );
  }

  /** Tests a map's selectors on its site. For an installed map, the result goes to the hub too. */
  async check(id: string): Promise<void> {
    const stored = await this.#require(id);
    const { domain } = stored.map;
    // An open tab knows the scheme and port, which a map does not.
    const openTab = (await chrome.tabs.query({})).find(
      ({ url = "" }) => url.startsWith("http") && siteOf(url) === domain,
    );
    const { origin } = new URL(openTab?.url ?? `https://${domain}`);
    await this.#runJob(`Checking ${domain}`, origin, async (options) => {
      const result = await checkMap(stored.map, origin, options);
      if (await this.#maps.get(id))
        await this.#maps.put(id, { ...stored, check: { ...result, at: Date.now() } });
      if (stored.hub)
        await (await this.#authorApi()).submitCheck(domain, stored.hub.id, stored.hub.revision, result);
    });
  }

  async cancel(): Promise<void> {
    this.#controller?.abort();
  }

  /** Makes a map the draft under review. Null discards the draft. */
  async review(map: SiteMap | null): Promise<void> {
    await this.draft.save(map);
    notifyUi();
  }

  /** Saves a reviewed map as the owner's own. */
  async keep(map: SiteMap): Promise<void> {
    await this.#maps.put(`own:${map.domain}`, { map });
    await this.review(null);
  }

  /** Publishes a reviewed map on the hub, and saves it. A `handle` that is not blank becomes the author's name. */
  async publish(map: SiteMap, handle: string): Promise<void> {
    const hub = await this.#authorApi();
    if (handle.trim()) await hub.setHandle(handle);
    await hub.publishMap(map);
    await this.keep(map);
  }

  async remove(id: string): Promise<void> {
    await this.#maps.put(id, null);
  }

  /** Returns the owner's name and maps on the hub. */
  async author(): Promise<Schemas["Author"]> {
    if (!this.account.isRegistered.value) return { handle: null, maps: [] };
    return new HubApi(...(await this.account.credentials())).author();
  }

  search(query: string, page: number): Promise<Schemas["MapSearchResults"]> {
    return this.#publicApi.searchMaps(query, page);
  }

  async install({ id, domain }: MapSummary): Promise<void> {
    const { hub, revision, ...map } = await this.#publicApi.getMap(domain, id);
    await this.#maps.put(`hub:${id}`, { map: SiteMap.parse(map), hub: { id, revision, author: hub.author } });
  }

  /** Takes the owner's map of a domain off the hub. */
  async withdraw(domain: string): Promise<void> {
    await (await this.#authorApi()).withdrawMap(domain);
    notifyUi();
  }

  async report({ id, domain }: MapSummary, reason: string): Promise<void> {
    await (await this.#authorApi()).reportMap(domain, id, reason);
  }

  get #publicApi(): HubApi {
    return new HubApi(new Api(this.settings.value.serverUrl));
  }

  async #authorApi(): Promise<HubApi> {
    await this.account.ensureRegistered();
    return new HubApi(...(await this.account.credentials()));
  }

  async #require(id: string): Promise<StoredMap> {
    const stored = await this.#maps.get(id);
    if (!stored) throw new Error("That map is no longer in this browser.");
    return stored;
  }

  /** Runs a crawl or check, one at a time. If `work` fails, the error shows in `state()`. */
  #runJob(title: string, url: string, work: (options: CrawlOptions) => Promise<void>): Promise<void> {
    if (this.#job) throw new Error(`${this.#job.title} is still under way. Cancel it first.`);
    if (isListed(url, this.settings.value.neverShare))
      throw new Error("That site is on your never-share list.");
    const controller = new AbortController();
    const onProgress = (done: number, total: number, path: string) => {
      this.#job = { title, done, total, path };
      notifyUi();
    };
    this.#controller = controller;
    this.#error = undefined;
    keepWorkerAlive(controller.signal);
    onProgress(0, 1, "");
    return work({ signal: controller.signal, onProgress })
      .catch((error: unknown) => {
        if (!controller.signal.aborted) this.#error = errorMessage(error);
      })
      .finally(() => {
        controller.abort();
        this.#job = undefined;
        notifyUi();
      });
  }
}
