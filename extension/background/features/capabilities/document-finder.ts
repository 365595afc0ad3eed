// Looks for the API documents that an origin publishes, with a bounded number of GETs to that origin alone.
import * as z from "zod/mini";
import { abortable } from "../../../../web/util/async";
import { readBounded, readText } from "../../../../web/util/bytes";
import { errorMessage } from "../../../../web/util/errors";
import type { ApiClues } from "../../../content/automation/sites/api-clues";
import type { PageRequest, PageResponse } from "../../../shared/page-request";
import { documentIn } from "../../dispatch/approval-binding";
import type { TabHandle } from "../../dispatch/tab-handle";
import { callContentScript } from "../../platform/content-rpc";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import {
  API_CATALOG_PATH,
  appPrefixes,
  basePathOf,
  pathsInCatalog,
  pathsInLinkHeader,
  USUAL_PATHS,
} from "./api-links";
import { parseText } from "./file";
import { OpenApi } from "./openapi";
import type { Recipe } from "./recipe";
import { asObject, sanitizeText } from "./schema";

export const SEARCH_TIMEOUT_MS = 15_000;
const REQUEST_TIMEOUT_MS = 10_000;
const PARALLEL_REQUESTS = 4;
const MAX_DOCUMENTS = 3;
const MAX_LINKED_REQUESTS = 16;
/** Each path that is fetched is remembered in session storage, which all features share. */
const MAX_PATH_CHARS = 1000;
const MAX_DOCUMENT_MIB = 16;
/** Reading YAML holds up the worker for about a second a megabyte. */
const MAX_YAML_MIB = 2;
const MAX_TOTAL_CHARS = 48 * 2 ** 20;
/** For this long an origin's answers are remembered, and its requests counted. */
const PERIOD_MS = 10 * 60_000;
const MAX_REQUESTS_PER_PERIOD = 200;
const MAX_ORIGINS = 30;
/** With these, a site says that it cannot answer now. */
const BUSY_STATUSES = [429, 502, 503, 504];
const ACCEPT = "application/vnd.oai.openapi+json, application/json, application/linkset+json, */*;q=0.5";
/** Marks an answer that a login would not change. */
const FOR_ANY_PAGE = "";
/** Stands in place of a page's id in a search that sends no login. */
const NO_LOGIN = "no login";

const OriginHistory = z.object({
  origin: z.string(),
  expiresAt: z.number(),
  requests: z.number(),
  /** Each path that was fetched, with the id of the only page for which its answer holds, or `FOR_ANY_PAGE`. */
  paths: z.record(z.string(), z.string()),
  /** In the same way, the prefixes of the apps whose usual paths need no more requests. */
  apps: z.record(z.string(), z.string()),
  /** Why the last document that was found is of no use. */
  problem: z.optional(z.string()),
});
type OriginHistory = z.infer<typeof OriginHistory>;

export interface FoundDocument {
  api: OpenApi;
  /** Its path on the origin. */
  path: string;
  recipes: Recipe[];
}

/** Sends a GET from the page, or without one from the worker, which sends no login and follows no redirect. */
async function get(request: PageRequest, page: TabHandle | undefined): Promise<PageResponse> {
  const maxBytes = MAX_DOCUMENT_MIB * 2 ** 20;
  if (page) {
    const frame = { tabId: page.tabId, frameId: 0, timeoutMs: REQUEST_TIMEOUT_MS };
    return callContentScript(frame, "sendRequest", request, REQUEST_TIMEOUT_MS, maxBytes);
  }
  const url = request.origin + request.path;
  const response = await fetch(url, {
    ...{ headers: request.headers, credentials: "omit", redirect: "manual", cache: "no-store" },
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  const { blob, isTruncated } = await readBounded(response, maxBytes);
  return {
    ...{ status: response.status, type: blob.type, text: await readText(blob), isTruncated, url },
    ...{ link: response.headers.get("link") ?? "", isRedirected: false, isLoginPage: false },
  };
}

/** One search of one origin. It skips what `history` has an answer for, and adds its own answers. */
class Search {
  readonly documents: FoundDocument[] = [];
  /** The paths that the site itself has pointed to, and that have not been fetched. */
  readonly #links: string[];
  readonly #prefixes: string[];
  #linkedRequests = 0;
  #chars = 0;
  #hasUnanswered = false;

  constructor(
    private readonly history: OriginHistory,
    private readonly clues: ApiClues,
    private readonly pageId: string,
    private readonly get: (path: string) => Promise<PageResponse>,
    private readonly signal: AbortSignal,
  ) {
    this.#prefixes = appPrefixes(clues.path, clues.assets);
    this.#links = [...clues.declared];
  }

  /** Tries what the site declares, then the usual paths, and last the page's ordinary links, which anyone may have written. */
  async run(): Promise<void> {
    const { clues, history } = this;
    const prefixes = this.#prefixes;
    const [app = ""] = prefixes;
    await this.#followLinks();
    if (!prefixes.some((one) => (one || one === app) && this.#holds(history.apps[one]))) {
      const starts = [clues.path, `${app}/`, API_CATALOG_PATH, app + API_CATALOG_PATH];
      const usual = prefixes.flatMap((prefix) => USUAL_PATHS.map((path) => prefix + path));
      for (const paths of [starts, usual, clues.linked]) {
        const queue = this.#unfetched(paths);
        while (queue.length > 0 && this.documents.length === 0 && this.#mayGoOn) {
          const count = Math.min(PARALLEL_REQUESTS, MAX_REQUESTS_PER_PERIOD - history.requests);
          await this.#fetchAll(queue.splice(0, count), false);
          await this.#followLinks();
        }
      }
    }
    const [found] = this.documents;
    // A document below a prefix says nothing of the origin's other apps.
    const foundFor = prefixes.findLast((one) => one !== "" && found?.path.startsWith(`${one}/`)) ?? app;
    if (found) history.apps[foundFor] = FOR_ANY_PAGE;
    else if (!this.#mayGoOn || this.#hasUnanswered || this.#unfetched(this.#links).length > 0)
      history.apps[app] = this.pageId;
  }

  /** False if this search, or an earlier one from the same page, was stopped by a bound or lacks an answer. */
  get isComplete(): boolean {
    const { apps, requests } = this.history;
    return apps[this.#prefixes[0] ?? ""] !== this.pageId && requests < MAX_REQUESTS_PER_PERIOD;
  }

  get #mayGoOn(): boolean {
    const hasRoom = this.#chars < MAX_TOTAL_CHARS && this.documents.length < MAX_DOCUMENTS;
    return hasRoom && this.history.requests < MAX_REQUESTS_PER_PERIOD && !this.signal.aborted;
  }

  #holds(answeredFor: string | undefined): boolean {
    return answeredFor === FOR_ANY_PAGE || answeredFor === this.pageId;
  }

  #unfetched(paths: string[]): string[] {
    return [...new Set(paths)].filter(
      (path) => path.length <= MAX_PATH_CHARS && !this.#holds(this.history.paths[path]),
    );
  }

  async #followLinks(): Promise<void> {
    while (this.#links.length > 0 && this.#linkedRequests < MAX_LINKED_REQUESTS && this.#mayGoOn) {
      const paths = this.#unfetched(this.#links.splice(0, 1));
      this.#linkedRequests += paths.length;
      await this.#fetchAll(paths, true);
    }
  }

  async #fetchAll(paths: string[], areDeclared: boolean): Promise<void> {
    const { history } = this;
    history.requests += paths.length;
    const requests = paths.map((path) => abortable(this.signal, this.get(path)).catch(() => undefined));
    for (const [index, path] of paths.entries()) {
      const response = await requests[index];
      const isFinal = response && !response.isRedirected && [200, 404, 410].includes(response.status);
      // A visitor may be shown less than someone who is logged in.
      history.paths[path] = isFinal && this.pageId !== NO_LOGIN ? FOR_ANY_PAGE : this.pageId;
      this.#hasUnanswered ||= !response || BUSY_STATUSES.includes(response.status);
      // Any other file may be an upload, whose author must not choose what is fetched with the owner's login.
      if (response) this.#read(path, response, areDeclared || path.endsWith(API_CATALOG_PATH));
    }
  }

  #read(
    path: string,
    { status, type, text, link, url, isTruncated }: PageResponse,
    mayBeCatalog: boolean,
  ): void {
    this.#chars += text.length;
    this.#links.push(...pathsInLinkHeader(link, url));
    if (status !== 200 || /^\s*<(!|html)/i.test(text)) return;
    if (mayBeCatalog && /^application\/linkset(;|$)/.test(type))
      this.#links.push(...pathsInLinkHeader(text.slice(0, 2 ** 16), url));
    if (!/\b(openapi|swagger|linkset)["']?\s*:/.test(text)) return;
    try {
      if (isTruncated) throw new Error(`It is over ${MAX_DOCUMENT_MIB} MiB.`);
      const fields = asObject(parseText(text, MAX_YAML_MIB));
      if (mayBeCatalog) this.#links.push(...pathsInCatalog(fields, url));
      if (!(fields.openapi ?? fields.swagger) || this.documents.length >= MAX_DOCUMENTS) return;
      const api = new OpenApi(fields);
      const basePath = basePathOf(api, url, this.#prefixes);
      if (basePath === undefined) throw new Error("The API that it describes is on another origin.");
      const { recipes, skipped } = api.recipesAt(this.history.origin, basePath, {
        authStrategy: "same-origin-cookie",
      });
      if (recipes.length === 0) throw new Error(`None of its operations can be called. ${skipped[0]}`);
      this.documents.push({ api, path, recipes });
    } catch (error) {
      this.history.problem = sanitizeText(`${path.split("?")[0]}: ${errorMessage(error)}`, 200);
    }
  }
}

export class DocumentFinder {
  static async load(): Promise<DocumentFinder> {
    return new DocumentFinder(
      await loadStored("session", "capabilitySearches", withDefault(z.array(OriginHistory), [])),
    );
  }

  private constructor(private readonly histories: Stored<OriginHistory[]>) {}

  /** Returns the documents that it had not fetched lately. The page's login is sent only if `usesLogin`. */
  async find(
    origin: string,
    page: TabHandle | undefined,
    usesLogin: boolean,
  ): Promise<{ documents: FoundDocument[]; problem?: string; isComplete: boolean }> {
    const now = Date.now();
    const history = this.histories.peek().find((one) => one.origin === origin && one.expiresAt > now) ?? {
      ...{ origin, expiresAt: now + PERIOD_MS },
      ...{ requests: 0, paths: {}, apps: {} },
    };
    const clues = (await page?.ask(0, "readApiClues")) ?? { path: "/", declared: [], linked: [], assets: [] };
    const pageId = (usesLogin && page && (await documentIn(page.tabId)).documentId) || NO_LOGIN;
    const request = {
      ...{ origin, method: "GET", headers: { accept: ACCEPT }, sendsUsualCsrf: usesLogin },
      authStrategy: usesLogin ? "same-origin-cookie" : "none",
    } as const;
    const signal = AbortSignal.timeout(SEARCH_TIMEOUT_MS);
    const search = new Search(history, clues, pageId, (path) => get({ ...request, path }, page), signal);
    await search.run();
    await this.histories.save([...this.#without(origin), history].slice(-MAX_ORIGINS));
    return { documents: search.documents, problem: history.problem, isComplete: search.isComplete };
  }

  /** Has the next search of an origin start afresh. */
  forget(origin: string): Promise<void> {
    return this.histories.save(this.#without(origin));
  }

  #without(origin: string): OriginHistory[] {
    return this.histories.peek().filter((one) => one.origin !== origin);
  }
}
