// The HTTP routes of the hub, where people publish site maps and packs of recipes.
import * as z from "zod/mini";
import { type Api, type ApiRequest, rawBody, type Schemas } from "./client";
import { SiteMap } from "./site-map";

export type MapSummary = Schemas["MapSummary"];
export type MapFilter = { domain: string } | { mark: string };
type MapCheckRequest = Schemas["MapCheckRequest"];

/** The extension stores one for each pack that it has published. */
export const PackSummary = z.object({
  id: z.string(),
  origin: z.string(),
  name: z.string(),
  description: z.string(),
  author: z.nullable(z.string()),
  publicKey: z.string(),
  recipeCount: z.number(),
  revision: z.number(),
}) satisfies z.ZodMiniType<PackSummary>;
export type PackSummary = Omit<Schemas["PackSummary"], "updatedAt">;

export class HubApi {
  /** Searching, reading and validating need no `key`. */
  constructor(
    readonly api: Api,
    readonly key?: string,
  ) {}

  /** Returns the caller's public handle and published maps. */
  author(): Promise<Schemas["Author"]> {
    return this.#call((http) => http.GET("/api/hub/author"));
  }

  async setHandle(handle: string): Promise<void> {
    await this.#call((http) => http.PUT("/api/hub/author", { body: { handle } }));
  }

  searchMaps(q: string, page: number): Promise<Schemas["MapSearchResults"]> {
    return this.#call((http) => http.GET("/api/hub/maps", { params: { query: { q, page } } }));
  }

  /** Lists the best maps of a domain, or of the app with a mark. */
  listMaps(query: MapFilter): Promise<Schemas["MapSearchResults"]> {
    return this.#call((http) => http.GET("/api/hub/maps", { params: { query } }));
  }

  getMap(domain: string, id: string): Promise<Schemas["PublishedMap"]> {
    const params = { path: { domain }, query: { id } };
    return this.#call((http) => http.GET("/api/hub/maps/{domain}", { params }));
  }

  /** Has the server decode and check a user's file, and returns the map in it. */
  async validateMap(file: Blob): Promise<SiteMap> {
    return this.api.parse(SiteMap, await this.#call((http) => http.POST("/api/hub/validate", rawBody(file))));
  }

  async publishMap(body: SiteMap): Promise<void> {
    await this.#call((http) => http.POST("/api/hub/maps", { body }));
  }

  async withdrawMap(domain: string): Promise<void> {
    await this.#call((http) => http.DELETE("/api/hub/maps/{domain}", { params: { path: { domain } } }));
  }

  mapHistory(domain: string, id: string): Promise<Schemas["MapHistory"]> {
    const params = { path: { domain }, query: { id } };
    return this.#call((http) => http.GET("/api/hub/maps/{domain}/revisions", { params }));
  }

  /** Erases every revision of the caller's map but the newest. */
  async eraseRevisions(domain: string): Promise<void> {
    const params = { path: { domain } };
    await this.#call((http) => http.DELETE("/api/hub/maps/{domain}/revisions", { params }));
  }

  /** Reports how many of a map's selectors still match the site. */
  async submitCheck(domain: string, id: string, revision: number, body: MapCheckRequest): Promise<void> {
    const params = { path: { domain }, query: { id, revision } };
    await this.#call((http) => http.POST("/api/hub/maps/{domain}/checks", { params, body }));
  }

  /** Reports a map as wrong or abusive. */
  async reportMap(domain: string, id: string, reason: string): Promise<void> {
    const params = { path: { domain }, query: { id } };
    await this.#call((http) => http.POST("/api/hub/maps/{domain}/reports", { params, body: { reason } }));
  }

  searchPacks(q: string, page: number): Promise<{ packs: PackSummary[]; hasMore: boolean }> {
    return this.#call((http) => http.GET("/api/hub/packs", { params: { query: { q, page } } }));
  }

  /** Downloads a pack. The caller must verify its signatures. */
  getPack(id: string): Promise<unknown> {
    return this.#call((http) => http.GET("/api/hub/packs/{id}", { params: { path: { id } } }));
  }

  /** Publishes a pack, given as its JSON file. */
  async publishPack(file: Blob): Promise<PackSummary> {
    const summary = await this.#call((http) => http.POST("/api/hub/packs", rawBody(file)));
    return this.api.parse(PackSummary, summary);
  }

  async withdrawPack(id: string): Promise<void> {
    await this.#call((http) => http.DELETE("/api/hub/packs/{id}", { params: { path: { id } } }));
  }

  #call<T>(request: ApiRequest<T>): Promise<T> {
    return this.api.call(request, { key: this.key });
  }
}
