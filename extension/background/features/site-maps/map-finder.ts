// Chooses the map for a site: one in this browser, or else, if the owner has opted in, the hub's best.
import { effect, type ReadonlySignal } from "@preact/signals-core";
import type { Settings } from "../../../shared/settings";
import { isListed, isLocalHost } from "../../../shared/sites";
import type { Installation } from "./app-marks";
import { HubLookup } from "./hub-lookup";
import type { SiteMaps, StoredMap } from "./site-maps";

/** A map, and for an app's map the installation that its paths are relative to. */
export type FoundMap = StoredMap & { installation?: Installation };

export class MapFinder {
  /** Undefined while the owner has not opted in. */
  #hub: HubLookup | undefined;

  constructor(
    private readonly settings: ReadonlySignal<Settings>,
    private readonly maps: Pick<SiteMaps, "findFor" | "findForApp">,
  ) {
    effect(() => {
      const { fetchHubMaps, serverUrl } = settings.value;
      if (!fetchHubMaps) this.#hub = undefined;
      else if (this.#hub?.server !== serverUrl) this.#hub = new HubLookup(serverUrl);
    });
  }

  /**
   * Looks in this browser and then on the hub, in each for the site's map before its app's. `recognise` gives
   * the site's app, and is called only if that could matter.
   */
  async find(
    site: string,
    recognise: () => Promise<Installation | undefined>,
  ): Promise<{ found?: FoundMap; isHubUnavailable?: true }> {
    const url = `https://${site}/`;
    const ofSite = await this.maps.findFor(url);
    if (ofSite) return { found: ofSite };
    if (!this.#hubFor(url) && !(await this.maps.findForApp())) return {};
    const installation = await recognise();
    const ofApp = installation && (await this.maps.findForApp(installation.mark));
    if (ofApp) return { found: { ...ofApp, installation } };

    // A stranger's `localhost` is another site, so a local name is not asked about.
    const byDomain = isLocalHost(site) ? undefined : await this.#hubFor(url)?.best({ domain: site });
    if (typeof byDomain === "object") return { found: byDomain };
    const byMark = installation && (await this.#hubFor(url)?.best({ mark: installation.mark }));
    if (typeof byMark === "object") return { found: { ...byMark, installation } };
    return [byDomain, byMark].includes("unavailable") ? { isHubUnavailable: true } : {};
  }

  /** The hub, if it may be asked about a page right now. */
  #hubFor(url: string): HubLookup | undefined {
    return isListed(url, this.settings.peek().neverShare) ? undefined : this.#hub;
  }
}
