// Makes one call of a recipe: the checks, the owner's approval, the request, and the audit entry.
import { abortable } from "../../../../web/util/async";
import { isRemote } from "../../../shared/caller";
import { hashJson } from "../../../shared/canonical-json";
import { codeOf, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import type { PageRequest, PageResponse } from "../../../shared/page-request";
import { redactBody, redactText } from "../../../shared/redact";
import { originOf } from "../../../shared/sites";
import { APPROVAL_TIMEOUT_MS } from "../../dispatch/approvals";
import type { AuditLog } from "../../dispatch/audit";
import { adviceFor } from "../../dispatch/failure";
import type { TabAccess } from "../../dispatch/tab-access";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Context, Result } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";
import type { Catalogue, CatalogueEntry } from "./catalogue";
import { needsApproval, sensitivityOf } from "./origins";
import { isSignedBy } from "./pack";
import { sideEffectOf } from "./recipe";
import { buildRequest, readResponse } from "./request";
import { type JsonObject, sanitizeText } from "./schema";
import type { Trust } from "./trust";
import type { UnansweredWrite, WriteJournal } from "./write-journal";

export const REQUEST_TIMEOUT_MS = 25_000;
/** A stock server stops waiting after 30 s, except for a run, and a write must not follow its giving up. */
const STOCK_APPROVAL_TIMEOUT_MS = 25_000;
/** Lets the page report its own timeout before the worker stops waiting for it. */
const REPLY_MARGIN_MS = 2000;
/** After these it is known that nothing was sent. */
const UNSENT_CODES: ErrorCode[] = ["RECIPE_ORIGIN_MISMATCH", "RECIPE_LOGGED_OUT", "PAGE_NOT_LOADED"];
const EFFECT_WORDS = { read: "read from", write: "change something on", destructive: "delete something on" };

interface RecipeCall {
  slug: string;
  params?: JsonObject;
  tab_id?: number;
}

export async function originOfTab(tabId: number | undefined): Promise<string | undefined> {
  const tab = tabId === undefined ? undefined : await chrome.tabs.get(tabId).catch(() => undefined);
  return tab?.url?.startsWith("http") ? originOf(tab.url) : undefined;
}

const originMismatch = (origin: string): ToolError =>
  new ToolError("RECIPE_ORIGIN_MISMATCH", `This recipe runs in a tab of yours on ${origin}.`, {
    origin,
    next: "Call open_tab or navigate with that origin, then call again.",
  });

/** Opens the requested tab, or else any of the caller's. Throws unless it is on `origin`. */
async function openTabOnOrigin(origin: string, requested: number | undefined, context: Context) {
  const { agents, caller, open } = context;
  const { tabs = [], selected } = agents.get(caller.id) ?? {};
  const candidates =
    requested === undefined
      ? tabs.toSorted((a, b) => Number(b === selected) - Number(a === selected))
      : [agents.resolveTab(caller.id, requested)];
  for (const tabId of candidates) if ((await originOfTab(tabId)) === origin) return open("page", tabId);
  throw originMismatch(origin);
}

/** Formats a request for the owner's approval, without secrets. */
function describeRequest({ method, origin, path, headers, body = "" }: PageRequest): string {
  const customHeaders = Object.entries(headers).filter(([name]) => !/^(accept|content-type)$/.test(name));
  const lines = [`${method} ${origin}${path}`, ...customHeaders.map((header) => header.join(": "))];
  return [...lines.map(redactText), redactBody(body)].join("\n").trim();
}

export interface InvokerDependencies {
  audit: AuditLog;
  tabAccess: TabAccess;
}

export class Invoker {
  constructor(
    private readonly deps: InvokerDependencies,
    private readonly catalogue: Catalogue,
    private readonly trust: Trust,
    private readonly journal: WriteJournal,
  ) {}

  /** Calls a recipe in one of the caller's tabs. Every call of a recipe that exists is audited. */
  async invoke(call: RecipeCall, context: Context): Promise<Result> {
    const { caller, signal } = context;
    const entry = await this.#find(call.slug);
    const { recipe, slug } = entry;
    const { origin, method } = recipe;
    const sideEffectClass = sideEffectOf(recipe);
    const auditEntry = { origin, slug, method, sideEffectClass, consentDecision: "none" };
    let isSent = false;
    try {
      await this.#requireAllowed(entry, context);
      const request = buildRequest(recipe, call.params ?? {});
      const page = await openTabOnOrigin(origin, call.tab_id, context);
      const key = hashJson(request);
      const isRepeat = await this.journal.checkRepeat(key);
      const consent = await this.trust.consentOf(origin);
      if (isRepeat || needsApproval(origin, consent, sideEffectClass, isRemote(caller))) {
        const isRoutine = consent.mode === "auto" && sensitivityOf(origin) === "ordinary";
        auditEntry.consentDecision = "refused";
        await this.#requireApproval(entry, request, page, context, { isRoutine, isRepeat });
        auditEntry.consentDecision = "approved";
      } else auditEntry.consentDecision = "auto";

      const write: UnansweredWrite | undefined =
        method === "GET" ? undefined : { key, state: "sent", entry: auditEntry };
      // A write takes its turn only now, so that no agent waits for a person's answer to another.
      if (write) await context.takeWriteTurn();
      // The owner may have withdrawn consent or trust while the call waited.
      await this.#requireAllowed(await this.#find(slug), context);
      page.requireNoDialog();
      signal.throwIfAborted();
      if (write) {
        await page.beforeInput();
        await this.journal.set(write);
      }
      isSent = true;
      const result = readResponse(recipe, await this.#send(page, request, write));
      await this.catalogue.recordOutcome(entry, true);
      await this.deps.audit.record({ ...auditEntry, outcome: "ok" });
      return { slug, sideEffectClass, ...result };
    } catch (cause) {
      const error = codeOf(cause);
      if (error === "RECIPE_EXPIRED") await this.catalogue.recordOutcome(entry, false);
      await this.deps.audit.record({ ...auditEntry, outcome: isSent ? "error" : "blocked", error });
      throw cause;
    }
  }

  /** Has the page send a request. A write stays in the journal, as lost, if its outcome is not known. */
  async #send(page: TabHandle, request: PageRequest, write?: UnansweredWrite): Promise<PageResponse> {
    const frame = { tabId: page.tabId, frameId: 0, timeoutMs: REQUEST_TIMEOUT_MS + REPLY_MARGIN_MS };
    let isLost = false;
    try {
      const sending = callContentScript(frame, "sendRequest", request, REQUEST_TIMEOUT_MS);
      const response = await abortable(page.signal, sending);
      // After a redirect, the refusal may be of the page that follows a write which worked.
      if (response.status >= 400 && response.status < 500 && !response.isRedirected) page.hasInput = false;
      return response;
    } catch (error) {
      if (hasCode(error, ...UNSENT_CODES)) page.hasInput = false;
      // Unless the page itself reports the failure, its request may still be under way.
      else isLost = !codeOf(error).startsWith("RECIPE_");
      throw error;
    } finally {
      if (write)
        await (isLost ? this.journal.set({ ...write, state: "lost" }) : this.journal.delete(write.key));
    }
  }

  async #find(slug: string): Promise<CatalogueEntry> {
    const entries = await this.catalogue.entries();
    const entry = entries.get(slug) ?? entries.get(slug.toLowerCase());
    if (entry) return entry;
    throw new ToolError("RECIPE_NOT_FOUND", `There is no capability “${sanitizeText(slug, 160)}”.`, {
      next: "Use a slug from search_capabilities.",
    });
  }

  /** Throws unless the site rules, the owner's consent and a pack's signature all allow the recipe. */
  async #requireAllowed(entry: CatalogueEntry, { policy }: Context): Promise<void> {
    const { recipe, service, signed } = entry;
    policy().requireUrl(recipe.origin);
    const blockReason = await this.trust.blockReason(entry);
    if (blockReason) throw blockReason;
    if (service.source === "pack" && !(signed && (await isSignedBy(signed, service.publicKey ?? ""))))
      throw new ToolError("RECIPE_SIGNATURE_INVALID", "This recipe is not what its author signed.", {
        next: "The owner can install its pack again.",
      });
  }

  async #requireApproval(
    { recipe }: CatalogueEntry,
    request: PageRequest,
    page: TabHandle,
    { approve, caller }: Context,
    { isRoutine, isRepeat }: { isRoutine: boolean; isRepeat: boolean },
  ): Promise<void> {
    const effect = sideEffectOf(recipe);
    const warning = isRepeat ? "The same request was cut off earlier, and may have run.\n" : "";
    const isShared = this.deps.tabAccess.policyFor({ ...caller, actsForRemote: true }).allows(recipe.origin);
    const question = {
      // The request itself is shown, since a recipe's own words could say anything.
      title: `Let ${sanitizeText(caller.name, 60)} ${EFFECT_WORDS[effect]} ${new URL(recipe.origin).host}?`,
      detail: () => warning + describeRequest(request),
      page,
      ownerOnly: !(isRoutine && caller.runId && isShared),
      timeoutMs: caller.kind === "stock" && !caller.runId ? STOCK_APPROVAL_TIMEOUT_MS : APPROVAL_TIMEOUT_MS,
    };
    await approve(question).catch((error: unknown) => {
      if (hasCode(error, "INVALID_ORIGIN")) throw originMismatch(recipe.origin);
      if (!hasCode(error, "APPROVAL_DENIED", "NO_ANSWER")) throw error;
      throw new ToolError(
        effect === "read" ? "RECIPE_CONSENT_REQUIRED" : "RECIPE_CONSENT_MUTATING_REQUIRED",
        error.message,
        { next: adviceFor(error.code) },
      );
    });
  }
}
