// Offers a completed run's steps to its site's map, as a draft for the owner's review.
import type { ReadonlySignal } from "@preact/signals-core";
import { SiteMap } from "../../../../web/api/site-map";
import type { Settings } from "../../../shared/settings";
import { isListed, siteOf } from "../../../shared/sites";
import type { ToolRegistry } from "../../dispatch/tool";
import { sessionInvolves } from "../history/access";
import type { History } from "../history/history";
import { mainSite, refusalOf, type Session } from "../history/session";
import { pathUnder } from "./app-marks";
import type { Installations } from "./installations";
import type { MapFinder } from "./map-finder";
import type { SiteMaps } from "./site-maps";
import { type PathInMap, writeWorkflow } from "./workflow";

interface WorkflowDependencies {
  history: History;
  installations: Installations;
  mapFinder: MapFinder;
  maps: SiteMaps;
  settings: ReadonlySignal<Settings>;
  tools: ToolRegistry;
}

export class WorkflowOffers {
  constructor(private readonly deps: WorkflowDependencies) {}

  /** Gives the site to whose map a session can be offered, or null if it cannot be. */
  async siteFor(sessionId: string): Promise<string | null> {
    return (await this.#offerable(sessionId))?.site ?? null;
  }

  /** Puts the site's map under review with the session's steps added. A site without a map gets a new one. */
  async offer(sessionId: string, name: string): Promise<void> {
    const { installations, mapFinder, maps, tools } = this.deps;
    if (!name.trim()) throw new Error("Say what the steps do.");
    const offerable = await this.#offerable(sessionId);
    if (!offerable) throw new Error("This run is no longer in the history, or cannot be offered.");
    const { site, session } = offerable;
    const lastUrl = session.steps.findLast(({ url }) => siteOf(url) === site)?.url;
    const { found } = await mapFinder.find(site, async () =>
      lastUrl ? installations.at(lastUrl) : undefined,
    );
    const map = found?.map ?? SiteMap.parse({ schemaVersion: 1, domain: site });
    const pathInMap: PathInMap = (url) => {
      if (found?.installation) return pathUnder(found.installation.root, url);
      return isListed(url, [site]) ? new URL(url).pathname : undefined;
    };
    const { line, paths } = writeWorkflow(name, session.steps, tools, pathInMap);
    // A map needs a page. One that exists gains none, since its author may have left these out.
    const pages = found ? map.pages : Object.fromEntries(paths.map((path) => [path, { title: "" }]));
    // The run had the owner's logins, so what it adds is private until they keep it.
    const added = found ? [line] : [line, ...paths.filter((path) => path !== "/")];
    const workflows = [...new Set([...map.workflows, line])];
    await maps.review({ ...map, pages, workflows }, added, Boolean(found?.hub || found?.hasHubText));
  }

  /** A run can be offered if it completed in this browser, has no step missing or refused, and avoided never-share sites. */
  async #offerable(sessionId: string): Promise<{ session: Session; site: string } | undefined> {
    const session = await this.deps.history.get(sessionId);
    if (session?.status !== "completed" || session.isSynced) return undefined;
    if (session.droppedSteps || session.deletedSteps || session.steps.some(refusalOf)) return undefined;
    if (sessionInvolves(session, this.deps.settings.peek().neverShare)) return undefined;
    const site = mainSite(session);
    const hasActed = session.steps.some(
      ({ tool, success }) => success && this.deps.tools.get(tool)?.effect === "write",
    );
    return site && hasActed ? { session, site } : undefined;
  }
}
