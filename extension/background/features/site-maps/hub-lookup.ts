// Fetches the hub's best map of a domain or an app, for agents. It sends no key, and keeps answers only in memory.
import { Api } from "../../../../web/api/client";
import { HubApi, type MapFilter } from "../../../../web/api/hub";
import { SiteMap } from "../../../../web/api/site-map";
import { abortable } from "../../../../web/util/async";
import { jsonBytes } from "../../../../web/util/bytes";
import type { StoredMap } from "./site-maps";

/** How long a caller waits. A later answer is still kept for the next one. */
const WAIT_MS = 3000;
const CACHE_MS = 15 * 60_000;
/** After a failure or a wait in vain, the server is left alone for this long. */
const PAUSE_MS = 60_000;
const MAX_LOOKUPS_A_MINUTE = 30;
/** Past either bound, the oldest answers are dropped. */
const MAX_ANSWERS = 100;
const MAX_CACHE_BYTES = 8 << 20;

/** `unavailable` means that the hub gave no answer, so it may well have a map. */
export type HubAnswer = StoredMap | "none" | "unavailable";

async function fetchBest(hub: HubApi, filter: MapFilter): Promise<StoredMap | "none"> {
  const { maps } = await hub.listMaps(filter);
  // An older server ignores `mark`, and lists every map.
  const best = maps.find(
    ({ stale, domain, app }) =>
      !stale && ("mark" in filter ? app?.mark === filter.mark : !app && domain === filter.domain),
  );
  if (!best) return "none";
  const { hub: _, revision, ...map } = await hub.getMap(best.domain, best.id);
  return { map: SiteMap.parse(map), hub: { id: best.id, revision, author: best.author } };
}

export class HubLookup {
  /** By filter, oldest first. */
  readonly #answers = new Map<string, { at: number; bytes: number; answer: HubAnswer }>();
  readonly #pending = new Map<string, Promise<HubAnswer>>();
  #lookupTimes: number[] = [];
  #pausedUntil = 0;

  constructor(
    readonly server: string,
    private readonly now: () => number = Date.now,
  ) {}

  /** Gives the best map that is not stale. It never throws. */
  async best(filter: MapFilter): Promise<HubAnswer> {
    const [key, now] = [JSON.stringify(filter), this.now()];
    const cached = this.#answers.get(key);
    if (cached && now - cached.at < CACHE_MS) return cached.answer;
    this.#lookupTimes = this.#lookupTimes.filter((at) => now - at < 60_000);
    if (now < this.#pausedUntil || this.#lookupTimes.length >= MAX_LOOKUPS_A_MINUTE) return "unavailable";
    const lookup = this.#pending.get(key) ?? this.#start(key, filter);
    return abortable(AbortSignal.timeout(WAIT_MS), lookup).catch((error: unknown) => {
      console.info("The hub gave no answer:", error);
      this.#pausedUntil = this.now() + PAUSE_MS;
      return "unavailable";
    });
  }

  #start(key: string, filter: MapFilter): Promise<HubAnswer> {
    this.#lookupTimes.push(this.now());
    const lookup = fetchBest(new HubApi(new Api(this.server)), filter)
      .then((answer) => this.#keep(key, answer))
      .finally(() => this.#pending.delete(key));
    this.#pending.set(key, lookup);
    return lookup;
  }

  #keep(key: string, answer: HubAnswer): HubAnswer {
    this.#answers.delete(key);
    this.#answers.set(key, { at: this.now(), bytes: jsonBytes(answer), answer });
    let total = [...this.#answers.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    for (const [oldest, { bytes }] of this.#answers) {
      if (this.#answers.size <= MAX_ANSWERS && total <= MAX_CACHE_BYTES) break;
      this.#answers.delete(oldest);
      total -= bytes;
    }
    return answer;
  }
}
