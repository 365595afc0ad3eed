// This browser's site maps: crawls, reviews and stores them, and shares them through the server's hub.
import type { ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import { Api, type Schemas } from "../../../../web/api/client";
import { HubApi, type MapSummary } from "../../../../web/api/hub";
import { SiteMap } from "../../../../web/api/site-map";
import { errorMessage } from "../../../../web/util/errors";
import { canonicalJson } from "../../../shared/canonical-json";
import type { Settings } from "../../../shared/settings";
import { isListed, siteOf } from "../../../shared/sites";
import type { SharingRules } from "../../../shared/tab-policy";
import { keepWorkerAlive } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { notifyUi } from "../../platform/ui-revision";
import type { Account } from "../../sharing/account";
import type { SyncSource } from "../sync/sync";
import type { CrawlOptions } from "./background-tab";
import { checkMap, parseCheckAddress, suggestAddress } from "./check";
import { crawl } from "./crawl";
import type { Draft, Edits } from "./draft";
import { Drafts } from "./drafts";
import { listStrings } from "./map-strings";
import { mergeMaps } from "./merge-maps";

/** A map and its latest check. Its id is `own:DOMAIN`, or `hub:ID` for one that was installed from the hub. */
const StoredMap = z.object({
  map: SiteMap,
  hub: z.optional(z.object({ id: z.string(), revision: z.number(), author: z.nullable(z.string()) })),
  /** Whether an installed map has been changed in this browser, and so is no longer the hub's. */
  isEdited: z.optional(z.boolean()),
  /** Whether the owner's own map began as one on the hub, and so has a stranger's text in it. */
  hasHubText: z.optional(z.boolean()),
  check: z.optional(
    z.object({
      matched: z.number(),
      total: z.number(),
      at: z.number(),
      origin: z.optional(z.string()),
      missedPages: z.optional(z.number()),
    }),
  ),
});
export type StoredMap = z.infer<typeof StoredMap>;

const hasSameSelectors = (a: SiteMap, b: SiteMap): boolean =>
  canonicalJson(a.keySelectors) === canonicalJson(b.keySelectors);

/** Lists the addresses of the open tabs, the most recently used first. */
async function openTabUrls(): Promise<string[]> {
  const tabs = (await chrome.tabs.query({})).filter(({ incognito }) => !incognito);
  return tabs.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0)).map(({ url = "" }) => url);
}

export class SiteMaps {
  /** The maps under review. They are neither saved nor synced until the owner says so. */
  readonly #drafts = new Drafts();
  readonly #maps = new Collection("maps", StoredMap);
  readonly syncSource: SyncSource = { store: this.#maps, changes: this.#maps.changes, merge: mergeMaps };
  /** The progress of the crawl or check that is running. */
  #job: { title: string; done: number; total: number; path: string } | undefined;
  #controller: AbortController | undefined;
  /** Why the latest crawl or check failed. */
  #error: string | undefined;

  static async load(
    settings: ReadonlySignal<Settings>,
    account: Account,
    rules: ReadonlySignal<SharingRules>,
  ): Promise<SiteMaps> {
    return new SiteMaps(settings, account, rules);
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    private readonly account: Account,
    private readonly rules: ReadonlySignal<SharingRules>,
  ) {}

  /** Returns what the options page shows. */
  async state() {
    const tabUrls = await openTabUrls();
    const saved = (await this.#maps.list()).map(async ({ map, ...rest }) => ({
      ...rest,
      address: await this.#addressOf({ map, ...rest }, tabUrls),
      domain: map.domain,
      app: map.app,
      pages: Object.keys(map.pages).length,
    }));
    const drafts = (await this.#drafts.list()).map(({ id, map, openedAt }) => ({
      id,
      domain: map.domain,
      app: map.app,
      openedAt,
    }));
    return { job: this.#job, error: this.#error, drafts, saved: await Promise.all(saved) };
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

  /** Finds the map of the app with `mark`, or of any app. The owner's own comes before an installed one. */
  async findForApp(mark?: string): Promise<StoredMap | undefined> {
    const matching = (await this.#maps.list()).filter(
      ({ map }) => map.app && (!mark || map.app.mark === mark),
    );
    return matching.find(({ hub }) => !hub) ?? matching[0];
  }

  /** Starts mapping a site, and returns without waiting. The result opens a review. For an `app`, `url` is its root. */
  async crawl(url: string, app?: SiteMap["app"]): Promise<void> {
    const { maskSelectors, blockSelectors } = this.settings.value;
    await this.#drafts.requireRoom();
    void this.#runJob(`Mapping ${siteOf(url)}`, url, async (options) => {
      const start = new URL(url);
      const found = await crawl(start, { maskSelectors, blockSelectors }, options, app);
      await this.#drafts.open({
        source: "crawl",
        origin: app ? url.slice(0, -1) : start.origin,
        ...found,
        ...(await this.#ownOf(found.map)),
      });
    });
  }

  /** Tests a map's selectors at an address. For an installed map that is unchanged, the result goes to the hub too. */
  async check(id: string, address?: string): Promise<void> {
    const stored = await this.#require(id);
    const { map, hub, isEdited } = stored;
    const origin = parseCheckAddress(map, address ?? (await this.#addressOf(stored, await openTabUrls())));
    await this.#runJob(`Checking ${origin}`, origin, async (options) => {
      const { matched, total, missedPages } = await checkMap(map, origin, options);
      const latest = await this.#maps.get(id);
      if (!latest) return;
      if (!hasSameSelectors(latest.map, map))
        throw new Error(
          "The map’s selectors changed during the check, so nothing was recorded. Check again.",
        );
      await this.#maps.put(id, { ...latest, check: { matched, total, missedPages, origin, at: Date.now() } });
      if (hub && !isEdited)
        await (await this.#authorApi()).submitCheck(map.domain, hub.id, hub.revision, { matched, total });
    });
  }

  async cancel(): Promise<void> {
    this.#controller?.abort();
  }

  /**
   * Opens a review of a map that would become the owner's own, such as an uploaded one. Its `unchecked` strings
   * are left out unless they are kept.
   */
  async review(map: SiteMap, unchecked: string[] = [], hasHubText = false): Promise<void> {
    await this.#drafts.open({ source: "other", unchecked, map, ...(await this.#ownOf(map)), hasHubText });
  }

  /** Opens a review of a stored map. */
  async edit(id: string): Promise<void> {
    const { map, hub, hasHubText = Boolean(hub) } = await this.#require(id);
    await this.#drafts.open({ source: hub ? "installed" : "own", map, target: id, base: map, hasHubText });
  }

  draft(id: string): Promise<Draft> {
    return this.#drafts.get(id);
  }

  editDraft(id: string, changes: Partial<Edits>): Promise<void> {
    return this.#drafts.edit(id, changes);
  }

  discardDraft(id: string): Promise<void> {
    return this.#drafts.discard(id);
  }

  /** Saves a review's result, with the `edits` that its page shows. An installed map stays an installed one. */
  async keepDraft(id: string, edits: Edits): Promise<void> {
    const { source, target, hasHubText } = await this.#drafts.get(id);
    const stored = await this.#maps.get(target);
    if (source === "installed" && !stored)
      throw new Error("That map has been removed from this browser. Install it again, and then save.");
    await this.#save(target, await this.#drafts.result(id, edits, stored?.map), hasHubText);
    await this.#drafts.finish(id, edits);
  }

  /** Publishes a review's result, and saves it as the owner's own. */
  async publishDraft(id: string, edits: Edits): Promise<void> {
    const { source, target, map: drafted, hasHubText } = await this.#drafts.get(id);
    if (source === "installed" && (await this.#ownOf(drafted)).base)
      throw new Error(`You have your own map of ${drafted.domain}, which publishing this one would replace.`);
    const map = await this.#drafts.result(id, edits, (await this.#maps.get(target))?.map);
    await this.#send(map, edits.handle ?? "");
    if (edits.erasesEarlier)
      await this.eraseRevisions(map.domain).catch((error: unknown) => {
        throw new Error(
          `The map is published, but its earlier revisions are still public: ${errorMessage(error)}`,
        );
      });
    await this.#save(`own:${map.domain}`, map, hasHubText);
    await this.#drafts.finish(id, edits);
  }

  /** Publishes a map that needs no review, and saves it. */
  async publish(map: SiteMap, handle: string): Promise<void> {
    await this.#send(map, handle);
    await this.keep(map);
  }

  /** Saves a map as the owner's own. */
  keep(map: SiteMap): Promise<void> {
    return this.#save(`own:${map.domain}`, map);
  }

  /** Returns what the hub shows of the owner's map of a domain, or null if there is none. */
  async published(domain: string) {
    const summary = (await this.author()).maps.find((map) => map.domain === domain);
    if (!summary) return null;
    if (summary.hidden) return { summary, revisions: 0, strings: [] };
    const [{ hub: _, ...map }, { revisions }] = await Promise.all([
      this.#publicApi.getMap(domain, summary.id),
      this.#publicApi.mapHistory(domain, summary.id),
    ]);
    return { summary, revisions: revisions.length, strings: [...listStrings(SiteMap.parse(map)).keys()] };
  }

  /** Erases all revisions of the owner's published map but the newest. */
  async eraseRevisions(domain: string): Promise<void> {
    await (await this.#authorApi()).eraseRevisions(domain);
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
    if ((await this.#maps.get(`hub:${id}`))?.isEdited)
      throw new Error("You have edited your copy of this map. Remove it first, to install the hub’s again.");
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

  /** Puts a map on the hub. A `handle` that is not blank becomes the author's name. */
  async #send(map: SiteMap, handle: string): Promise<void> {
    const hub = await this.#authorApi();
    if (handle.trim()) await hub.setHandle(handle);
    await hub.publishMap(map);
  }

  async #addressOf({ map, check }: StoredMap, tabUrls: string[]): Promise<string> {
    const known = check?.origin ?? (await this.#drafts.crawledOrigin(map.domain));
    return suggestAddress(map, known, tabUrls, this.rules.value.serverOrigins);
  }

  /** Returns where the owner's own map of the same site is stored, and that map if there is one. */
  async #ownOf({ domain }: SiteMap): Promise<Pick<Draft, "target" | "base" | "hasHubText">> {
    const target = `own:${domain}`;
    const { map: base, hasHubText } = (await this.#maps.get(target)) ?? {};
    return { target, base, hasHubText };
  }

  /** Replaces a stored map. Its check stays for as long as its selectors do. */
  async #save(id: string, map: SiteMap, hasHubText = false): Promise<void> {
    const { map: before, hub, isEdited, check } = (await this.#maps.get(id)) ?? {};
    await this.#maps.put(id, {
      map,
      ...(hub && { hub, isEdited: isEdited || canonicalJson(map) !== canonicalJson(before) }),
      ...(hasHubText && !hub && { hasHubText }),
      ...(check && before && hasSameSelectors(before, map) && { check }),
    });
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
