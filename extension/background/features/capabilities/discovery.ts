// Offers the API documents that a site publishes to the owner, and keeps the offers and the refusals.
import { signal } from "@preact/signals-core";
import * as z from "zod/mini";
import { errorMessage } from "../../../../web/util/errors";
import { hashJson } from "../../../shared/canonical-json";
import { redactUrl } from "../../../shared/redact";
import type { Approvals } from "../../dispatch/approvals";
import { questionSubject } from "../../dispatch/question-subject";
import type { TabAccess } from "../../dispatch/tab-access";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Context } from "../../dispatch/tool";
import { Collection } from "../../platform/collection";
import { waitUntil } from "../../platform/scoped";
import type { Catalogue, Service } from "./catalogue";
import type { DocumentFinder, FoundDocument } from "./document-finder";
import { consentError } from "./origins";
import { PLACEHOLDER, type Recipe, sideEffectOf } from "./recipe";
import { sanitizeText } from "./schema";
import type { Trust } from "./trust";

const MAX_OFFERS = 20;
const MAX_REFUSALS = 1000;
/** It leaves the list of questions to the approvals that hold up a call. */
const MAX_OPEN_QUESTIONS = 3;
const QUESTION_TIMEOUT_MS = 10 * 60_000;
const CACHE_PARAMETERS = ["v", "ver", "t", "ts", "_", "hash"];

/** The documents of one origin that wait for the owner's answer, as the services that they would become. */
interface Offer {
  /** An answer names it, so that it cannot apply to a later offer. */
  hash: string;
  foundAt: number;
  services: Service[];
}

/** What a search tells its caller about the site's own API. */
export interface DiscoveryReport {
  status: "available" | "offered" | "refused" | "none" | "unusable" | "incomplete" | "skipped";
  detail?: string;
}

export interface DiscoveryDependencies {
  approvals: Approvals;
  tabAccess: TabAccess;
}

const routeOf = ({ method, endpoint }: Recipe): string => `${method} ${endpoint.replace(PLACEHOLDER, "{}")}`;
const recipesOf = (services: Service[]): Recipe[] =>
  services.flatMap(({ entries }) => entries.map(({ recipe }) => recipe));

/** Gives the path that names a document. Its query may choose among several, but a version or a secret is no part of it. */
function documentPath(origin: string, path: string): string {
  const url = new URL(redactUrl(origin + path));
  for (const name of CACHE_PARAMETERS) url.searchParams.delete(name);
  return url.pathname + url.search;
}

function toService(origin: string, { api, path, recipes }: FoundDocument): Service {
  const { name, description, asksForToken } = api;
  const leftOut = api.operations.length - recipes.length;
  const document = { path: documentPath(origin, path), hash: hashJson(recipes), asksForToken, leftOut };
  const entries = recipes.map((recipe) => ({ recipe }));
  return { name, description, origin, source: "discovered", document, entries };
}

/** Words an offered service for the owner's approval. Only the counts and the address are shown, not the site's words. */
function describeOffered(service: Service, approved: Service[]): string {
  const { origin, document } = service;
  const recipes = recipesOf([service]);
  const count = (effect: string) => recipes.filter((one) => sideEffectOf(one) === effect).length;
  const counts = `reads: ${count("read")}, writes: ${count("write")}, deletions: ${count("destructive")}`;
  const leftOut = document?.leftOut ? `, not supported: ${document.leftOut}` : "";
  const before = approved.filter((one) => one.document?.path === document?.path);
  const known = new Set(recipesOf(before).map(hashJson));
  const changed = recipes.filter((one) => !known.has(hashJson(one))).length;
  const change =
    before.length > 0 ? `\nIt has changed since you approved it (new or altered: ${changed}).` : "";
  return `${origin}${document?.path} (${counts}${leftOut})${change}`;
}

export class Discovery {
  /** By origin. */
  readonly #offers = new Collection("capability-offers", z.custom<Offer>());
  /** By origin, when the owner refused its offer. */
  readonly #refusals = new Collection("capability-refusals", z.number());
  /** By origin, what withdraws the open question about its offer. */
  readonly #questions = signal(new Map<string, AbortController>());

  constructor(
    private readonly deps: DiscoveryDependencies,
    private readonly finder: DocumentFinder,
    private readonly catalogue: Catalogue,
    private readonly trust: Trust,
  ) {}

  /** Looks for an origin's documents, and asks the owner about new ones. It waits `waitMs` for the answer. */
  async discover(
    origin: string,
    page: TabHandle | undefined,
    context: Context,
    waitMs: number,
  ): Promise<DiscoveryReport> {
    const consent = await this.trust.consentOf(origin);
    const refusal = consentError(origin, consent, "read");
    if (refusal) return { status: "skipped", detail: refusal.message };
    if (!this.deps.tabAccess.policyFor({ ...context.caller, actsForRemote: true }).allows(origin))
      return { status: "skipped", detail: "A never-share site is not searched for an API." };

    // Searches of one origin take turns, so that each profits from what the last one fetched.
    const lock = `capability-discovery ${origin}`;
    const search = await navigator.locks.request(lock, { signal: context.signal }, async () => {
      if ((await this.#refusals.get(origin)) || (await this.#offers.get(origin))) return undefined;
      // Where each read needs an approval, only what any visitor can see is fetched.
      const found = await this.finder.find(origin, page, consent.mode === "auto");
      await this.#offer(origin, found.documents);
      return found;
    });
    await this.#ask(origin, context);
    const until = AbortSignal.any([context.signal, AbortSignal.timeout(waitMs)]);
    await waitUntil(() => !this.#questions.value.has(origin), until);

    if (await this.#offers.get(origin))
      return {
        status: "offered",
        detail:
          "The site's API document waits for the owner's approval. Use the page meanwhile, or search again with wait_ms.",
      };
    if ((await this.#servicesOf(origin)).some(({ source }) => source !== "learned"))
      return { status: "available" };
    if (await this.#refusals.get(origin))
      return { status: "refused", detail: "The owner has refused this site's API. Use the page." };
    if (search?.problem) return { status: "unusable", detail: search.problem };
    if (search && !search.isComplete)
      return {
        status: "incomplete",
        detail: "The search for an API document reached a limit, or a request got no answer.",
      };
    return { status: "none", detail: page ? undefined : "With a tab on the site, its login is used too." };
  }

  /** The open offers and the refused origins, for the options page. */
  async offers() {
    const offers = [...(await this.#offers.all())].map(async ([origin, { hash, services }]) => {
      const approved = (await this.#servicesOf(origin)).filter(({ source }) => source === "discovered");
      const known = new Set(recipesOf(approved).map(hashJson));
      const requests = recipesOf(services).map((recipe) => {
        const { method, endpoint } = recipe;
        return { method, endpoint, isChanged: approved.length > 0 && !known.has(hashJson(recipe)) };
      });
      const documents = services.map(({ name, document }) => ({ name, path: document?.path }));
      return { origin, hash, documents, requests };
    });
    return { open: await Promise.all(offers), refused: [...(await this.#refusals.all()).keys()] };
  }

  /** Takes the owner's answer to the offer with this hash. After a refusal the origin is not searched again. */
  async answerOffer(origin: string, hash: string, isApproved: boolean): Promise<void> {
    await navigator.locks.request("capability-offers", async () => {
      const offer = await this.#offers.get(origin);
      if (offer?.hash !== hash) return;
      if (isApproved) for (const service of offer.services) await this.catalogue.add(service);
      else await this.#refuse(origin);
      await this.#offers.put(origin, null);
      this.#closeQuestion(origin);
    });
  }

  /** Forgets a refusal and what was fetched, so that the next search looks at the origin afresh. */
  async lookAgain(origin: string): Promise<void> {
    await this.finder.forget(origin);
    await this.#refusals.put(origin, null);
  }

  async #refuse(origin: string): Promise<void> {
    await this.#refusals.put(origin, Date.now());
    const newestFirst = [...(await this.#refusals.all())].sort(([, a], [, b]) => b - a);
    for (const [old] of newestFirst.slice(MAX_REFUSALS)) await this.#refusals.put(old, null);
  }

  async #servicesOf(origin: string): Promise<Service[]> {
    return [...(await this.catalogue.services()).values()].filter((one) => one.origin === origin);
  }

  /** Stores an offer of the documents that have neither been approved as they are, nor been imported by hand. */
  async #offer(origin: string, documents: FoundDocument[]): Promise<void> {
    const existing = await this.#servicesOf(origin);
    const hashes = new Set(existing.map(({ document }) => document?.hash));
    const byHand = existing.filter(({ source }) => source === "import" || source === "pack");
    const imported = new Set(recipesOf(byHand).map(routeOf));
    const services = documents
      .map((found) => toService(origin, found))
      .filter((service) => {
        const isNew = !hashes.has(service.document?.hash);
        hashes.add(service.document?.hash);
        return isNew && recipesOf([service]).some((recipe) => !imported.has(routeOf(recipe)));
      });
    if (services.length === 0) return;
    const hash = hashJson(services.map(({ document }) => document));
    await this.#offers.put(origin, { hash, foundAt: Date.now(), services });
    const newestFirst = (await this.#offers.list()).sort((a, b) => b.foundAt - a.foundAt);
    for (const { id } of newestFirst.slice(MAX_OFFERS)) {
      await this.#offers.put(id, null);
      this.#closeQuestion(id);
      // Otherwise the next search would skip the document, and say that there is none.
      await this.finder.forget(id);
    }
  }

  /** Puts an origin's offer on the list of questions, if it has one. The question outlives the call. */
  async #ask(origin: string, { caller }: Context): Promise<void> {
    const approved = await this.#servicesOf(origin);
    // Nothing is awaited after this, so an offer that has just been answered is not asked about.
    const offer = await this.#offers.get(origin);
    const open = this.#questions.peek();
    if (!offer || open.has(origin) || open.size >= MAX_OPEN_QUESTIONS) return;
    const question = new AbortController();
    this.#questions.value = new Map(open).set(origin, question);
    const request = {
      title: `Let agents use the API of ${sanitizeText(new URL(origin).host, 100)}?`,
      detail: [
        ...offer.services.map((service) => describeOffered(service, approved)),
        "Agents can then call it with your login, under this site's settings. The options page lists every request, under Capabilities.",
      ].join("\n"),
      agent: questionSubject(caller).agent,
      timeoutMs: QUESTION_TIMEOUT_MS,
    };
    this.deps.approvals
      .ask(request, question.signal)
      .then((answer) => (answer === undefined ? undefined : this.answerOffer(origin, offer.hash, !!answer)))
      // The offer stays on the options page, where approving it shows the error.
      .catch((error: unknown) => console.warn(errorMessage(error)))
      .finally(() => this.#questions.peek().get(origin) === question && this.#closeQuestion(origin));
  }

  #closeQuestion(origin: string): void {
    const open = new Map(this.#questions.peek());
    open.get(origin)?.abort();
    open.delete(origin);
    this.#questions.value = open;
  }
}
