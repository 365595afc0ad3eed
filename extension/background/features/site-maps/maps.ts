// This browser's site maps: making one, its review, and the hub.
import * as z from "zod/mini";
import { Api, type Schemas } from "../../../../web/api/client";
import { HubApi, type MapSummary } from "../../../../web/api/hub";
import { SiteMap } from "../../../../web/api/site-map";
import { errorMessage } from "../../../../web/util/errors";
import { isListed, siteOf } from "../../../shared/sites";
import { keepWorkerAlive } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { Account } from "../../sharing/account";
import type { Preferences } from "../../sharing/preferences";
import { check, crawl, type Trip } from "./crawl";

/** Kept under `own:DOMAIN`, or under `hub:ID` with `hub` set. */
const Kept = z.object({
  map: SiteMap,
  hub: z.optional(z.object({ id: z.string(), revision: z.number(), author: z.nullable(z.string()) })),
  check: z.optional(z.object({ matched: z.number(), total: z.number(), at: z.number() })),
});
export type Kept = z.infer<typeof Kept>;

export class Maps {
  readonly kept = new Collection("maps", Kept);
  readonly #preferences: Preferences;
  readonly #account: Account;
  /** The map under review. It is neither kept nor synced until the owner says so. */
  readonly #draft: Stored<SiteMap | null>;
  #trip: { what: string; done: number; total: number; path: string } | undefined;
  #stop: AbortController | undefined;
  #error: string | undefined;

  static async start(preferences: Preferences, account: Account): Promise<Maps> {
    return new Maps(
      preferences,
      account,
      await loadStored("session", "draftMap", withDefault(z.nullable(SiteMap), null)),
    );
  }

  private constructor(preferences: Preferences, account: Account, draft: Stored<SiteMap | null>) {
    [this.#preferences, this.#account, this.#draft] = [preferences, account, draft];
  }

  async state() {
    const brief = ({ id, map, hub, check }: Kept & { id: string }) => ({
      id,
      hub,
      check,
      domain: map.domain,
      pages: Object.keys(map.pages).length,
    });
    return {
      trip: this.#trip,
      error: this.#error,
      draft: this.#draft.value,
      kept: (await this.kept.list()).map(brief),
    };
  }

  async read(id: string): Promise<SiteMap> {
    return (await this.#find(id)).map;
  }

  /** The owner's own map of a site or of its parent domain, else an installed one. */
  async of(url: string): Promise<Kept | undefined> {
    const fitting = (await this.kept.list()).filter(({ map }) => isListed(url, [map.domain]));
    return fitting.sort(
      (a, b) => b.map.domain.length - a.map.domain.length || Number(!b.hub) - Number(!a.hub),
    )[0];
  }

  /** Returns once the crawl has begun. */
  async crawl(url: string): Promise<void> {
    const { maskSelectors, blockSelectors } = this.#preferences.settings.value;
    void this.#travel(`Mapping ${siteOf(url)}`, url, async (trip) =>
      this.review(await crawl(new URL(url), { maskSelectors, blockSelectors }, trip)),
    );
  }

  async check(id: string): Promise<void> {
    const kept = await this.#find(id);
    const { domain } = kept.map;
    // An open tab knows the scheme and port, which a map does not.
    const open = (await chrome.tabs.query({})).find(
      ({ url = "" }) => url.startsWith("http") && siteOf(url) === domain,
    );
    const { origin } = new URL(open?.url ?? `https://${domain}`);
    await this.#travel(`Checking ${domain}`, origin, async (trip) => {
      const result = await check(kept.map, origin, trip);
      if (await this.kept.get(id)) await this.kept.put(id, { ...kept, check: { ...result, at: Date.now() } });
      if (kept.hub)
        await (await this.#asAuthor()).submitCheck(domain, kept.hub.id, kept.hub.revision, result);
    });
  }

  async cancel(): Promise<void> {
    this.#stop?.abort();
  }

  /** Null discards the draft. */
  async review(map: SiteMap | null): Promise<void> {
    await this.#draft.save(map);
    notifyUi();
  }

  async keep(map: SiteMap): Promise<void> {
    await this.kept.put(`own:${map.domain}`, { map });
    await this.review(null);
  }

  async publish(map: SiteMap, handle: string): Promise<void> {
    const hub = await this.#asAuthor();
    if (handle.trim()) await hub.setHandle(handle);
    await hub.publishMap(map);
    await this.keep(map);
  }

  async remove(id: string): Promise<void> {
    await this.kept.put(id, null);
  }

  async author(): Promise<Schemas["Author"]> {
    if (!this.#account.isRegistered.value) return { handle: null, maps: [] };
    return new HubApi(...(await this.#account.credentials())).author();
  }

  search(q: string, page: number): Promise<Schemas["MapSearchResults"]> {
    return this.#hub.searchMaps(q, page);
  }

  async install({ id, domain }: MapSummary): Promise<void> {
    const { hub, revision, ...map } = await this.#hub.getMap(domain, id);
    await this.kept.put(`hub:${id}`, { map: SiteMap.parse(map), hub: { id, revision, author: hub.author } });
  }

  async withdraw(domain: string): Promise<void> {
    await (await this.#asAuthor()).withdrawMap(domain);
    notifyUi();
  }

  async report({ id, domain }: MapSummary, reason: string): Promise<void> {
    await (await this.#asAuthor()).reportMap(domain, id, reason);
  }

  get #hub(): HubApi {
    return new HubApi(new Api(this.#preferences.settings.value.serverUrl));
  }

  async #asAuthor(): Promise<HubApi> {
    await this.#account.ensureRegistered();
    return new HubApi(...(await this.#account.credentials()));
  }

  async #find(id: string): Promise<Kept> {
    const kept = await this.kept.get(id);
    if (!kept) throw new Error("That map is no longer in this browser.");
    return kept;
  }

  /** Its failure shows in the state. */
  #travel(what: string, url: string, work: (trip: Trip) => Promise<void>): Promise<void> {
    if (this.#trip) throw new Error(`${this.#trip.what} is still under way. Cancel it first.`);
    if (isListed(url, this.#preferences.settings.value.neverShare))
      throw new Error("That site is on your never-share list.");
    const stop = new AbortController();
    const onProgress = (done: number, total: number, path: string) => {
      this.#trip = { what, done, total, path };
      notifyUi();
    };
    [this.#stop, this.#error] = [stop, undefined];
    keepWorkerAlive(stop.signal);
    onProgress(0, 1, "");
    return work({ signal: stop.signal, onProgress })
      .catch((error: unknown) => {
        if (!stop.signal.aborted) this.#error = errorMessage(error);
      })
      .finally(() => {
        stop.abort();
        this.#trip = undefined;
        notifyUi();
      });
  }
}
