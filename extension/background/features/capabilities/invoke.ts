// One call of a recipe: its gates, the owner's word, the request, and the audit entry.

import * as z from "zod/mini";
import { abortable } from "../../../../web/util/async";
import { isRemote } from "../../../shared/caller";
import { codeOf, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import type { Outgoing } from "../../../shared/page-request";
import { redactText } from "../../../shared/redact";
import { APPROVAL_TIMEOUT_MS } from "../../dispatch/approvals";
import type { AuditEntry, AuditLog } from "../../dispatch/audit";
import type { TabAccess } from "../../dispatch/tab-access";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Context, Result } from "../../dispatch/tool";
import { callContentScript } from "../../platform/content-rpc";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { Catalogue, Entry } from "./catalogue";
import { mustAsk, standingOf } from "./origins";
import { isSignedBy } from "./pack";
import { classOf, digest } from "./recipe";
import { buildRequest, readAnswer } from "./request";
import { type Fields, prose } from "./schema";
import type { Trust } from "./trust";

export const REQUEST_TIMEOUT_MS = 25_000;
/** A stock server stops waiting after 30 s, except for a run, and a write must not follow its giving up. */
const STOCK_APPROVAL_TIMEOUT_MS = 25_000;
const MAX_SHOWN_CHARS = 2000;
const MAX_WRITES = 300;
/** After these it is known that nothing was sent. */
const UNSENT_CODES: ErrorCode[] = ["RECIPE_ORIGIN_MISMATCH", "RECIPE_LOGGED_OUT", "PAGE_NOT_LOADED"];

/** A write that was sent and not answered. `key` is a digest of the request. */
const Write = z.object({
  key: z.string(),
  state: z.enum(["sent", "lost", "told"]),
  entry: z.custom<Omit<AuditEntry, "ts" | "outcome">>(),
});
type Write = z.infer<typeof Write>;

interface Call {
  slug: string;
  params: Fields;
  tab_id?: number;
}

export async function originOfTab(tabId: number | undefined): Promise<string | undefined> {
  const tab = tabId === undefined ? undefined : await chrome.tabs.get(tabId).catch(() => undefined);
  return tab?.url?.startsWith("http") ? new URL(tab.url).origin : undefined;
}

const originMismatch = (origin: string): ToolError =>
  new ToolError("RECIPE_ORIGIN_MISMATCH", `This recipe runs in a tab of yours on ${origin}.`, {
    origin,
    next: "Call open_tab or navigate with that origin, then call again.",
  });

/** The tab that was asked for, or else any of the caller's that is on `origin`. */
async function openOn(
  origin: string,
  wanted: number | undefined,
  { agents, caller, open }: Context,
): Promise<TabHandle> {
  const { tabs = [], selected } = agents.get(caller.id) ?? {};
  const own = tabs.toSorted((a, b) => Number(b === selected) - Number(a === selected));
  for (const tabId of wanted === undefined ? own : [agents.resolveTab(caller.id, wanted)])
    if ((await originOfTab(tabId)) === origin) return open("page", tabId);
  throw originMismatch(origin);
}

function shown({ method, origin, path, headers, body = "" }: Outgoing): string {
  const own = Object.entries(headers).filter(([name]) => !/^(accept|content-type)$/.test(name));
  const lines = [`${method} ${origin}${path}`, ...own.map((header) => header.join(": ")), body];
  const text = redactText(lines.join("\n").trim());
  const rest = text.length - MAX_SHOWN_CHARS;
  return rest > 0 ? `${text.slice(0, MAX_SHOWN_CHARS)}… and ${rest} more characters` : text;
}

export interface InvokerDependencies {
  audit: AuditLog;
  tabAccess: TabAccess;
}

export class Invoker {
  static async load(deps: InvokerDependencies, catalogue: Catalogue, trust: Trust): Promise<Invoker> {
    const writes = await loadStored("session", "capabilityWrites", withDefault(z.array(Write), []));
    const invoker = new Invoker(deps, catalogue, trust, writes);
    invoker.#recover().catch(console.warn);
    return invoker;
  }

  private constructor(
    private readonly deps: InvokerDependencies,
    private readonly catalogue: Catalogue,
    private readonly trust: Trust,
    private readonly writes: Stored<Write[]>,
  ) {}

  /** A write that is still marked as sent when the worker starts was cut off with it. */
  async #recover(): Promise<void> {
    const lost = this.writes.peek().filter(({ state }) => state === "sent");
    await Promise.all(lost.map((write) => this.#mark(write.key, { ...write, state: "lost" })));
    for (const { entry } of lost)
      await this.deps.audit.record({ ...entry, outcome: "error", error: "RECOVERY_AMBIGUOUS" });
  }

  async invoke(call: Call, context: Context): Promise<Result> {
    const { caller, signal } = context;
    const entry = await this.#find(call.slug);
    const { recipe, slug } = entry;
    const { origin, method } = recipe;
    const sideEffectClass = classOf(recipe);
    const note = { origin, slug, method, sideEffectClass, consentDecision: "none" };
    let isSent = false;
    try {
      await this.#admit(entry, context);
      const request = buildRequest(recipe, call.params);
      const page = await openOn(origin, call.tab_id, context);
      const key = digest(request);
      const doubt = this.writes.peek().find((one) => one.key === key && one.state !== "sent");
      if (doubt?.state === "lost") {
        await this.#mark(key, { ...doubt, state: "told" });
        throw new ToolError(
          "RECOVERY_AMBIGUOUS",
          "This write was cut off earlier, and may have run. It was not sent again.",
          {
            ...{ outcome: "unknown", mayHaveExecuted: true },
            next: "Do not repeat it. Read the site to see whether it happened.",
          },
        );
      }
      const consent = await this.trust.consentOf(origin);
      const isAsked = doubt !== undefined || mustAsk(origin, consent, sideEffectClass, isRemote(caller));
      const isRoutine = consent.mode === "auto" && standingOf(origin) === "ordinary";
      note.consentDecision = isAsked ? "refused" : "auto";
      if (isAsked)
        await this.#confirm(entry, request, page, context, { isRoutine, isInDoubt: doubt !== undefined });
      if (isAsked) note.consentDecision = "approved";

      const send = async () => {
        // The owner may have withdrawn consent or trust while the call waited.
        await this.#admit(await this.#find(slug), context);
        page.requireNoDialog();
        signal.throwIfAborted();
        if (method !== "GET") {
          await page.beforeInput();
          await this.#mark(key, { key, state: "sent", entry: note });
        }
        isSent = true;
        const frame = { tabId: page.tabId, frameId: 0, timeoutMs: REQUEST_TIMEOUT_MS + 2000 };
        let isLost = false;
        const answer = await abortable(
          signal,
          callContentScript(frame, "sendRequest", request, REQUEST_TIMEOUT_MS),
        )
          .catch((error: unknown) => {
            if (hasCode(error, ...UNSENT_CODES)) page.hasInput = false;
            // Unless the page itself reports the failure, its request may still be under way.
            else isLost = !codeOf(error).startsWith("RECIPE_");
            throw error;
          })
          .finally(
            () =>
              method !== "GET" && this.#mark(key, isLost ? { key, state: "lost", entry: note } : undefined),
          );
        // After a redirect, the refusal may be of the page that follows a write which worked.
        if (answer.status >= 400 && answer.status < 500 && !answer.isRedirected) page.hasInput = false;
        return readAnswer(recipe, answer);
      };
      // A write takes its turn only now, so that no agent waits for a person's answer to another.
      if (method !== "GET") await context.takeWriteTurn();
      const result = await send();
      await this.catalogue.noteOutcome(entry, true);
      await this.deps.audit.record({ ...note, outcome: "ok" });
      return { slug, sideEffectClass, ...result };
    } catch (cause) {
      const error = codeOf(cause);
      if (error === "RECIPE_EXPIRED") await this.catalogue.noteOutcome(entry, false);
      await this.deps.audit.record({ ...note, outcome: isSent ? "error" : "blocked", error });
      throw cause;
    }
  }

  async #find(slug: string): Promise<Entry> {
    const entries = await this.catalogue.entries();
    const entry = entries.get(slug) ?? entries.get(slug.toLowerCase());
    if (entry) return entry;
    throw new ToolError("RECIPE_NOT_FOUND", `There is no capability “${prose(slug, 160)}”.`, {
      next: "Use a slug from search_capabilities.",
    });
  }

  async #admit(entry: Entry, { policy }: Context): Promise<void> {
    const { recipe, service, envelope } = entry;
    policy().requireUrl(recipe.origin);
    const objection = await this.trust.objection(entry);
    if (objection) throw objection;
    if (service.source === "pack" && !(envelope && (await isSignedBy(envelope, service.publicKey ?? ""))))
      throw new ToolError("RECIPE_SIGNATURE_INVALID", "This recipe is not what its author signed.", {
        next: "The owner can install its pack again.",
      });
  }

  async #confirm(
    { recipe }: Entry,
    request: Outgoing,
    page: TabHandle,
    { approve, caller }: Context,
    { isRoutine, isInDoubt }: { isRoutine: boolean; isInDoubt: boolean },
  ): Promise<void> {
    const effect = classOf(recipe);
    const verb = { read: "read from", write: "change something on", destructive: "delete something on" }[
      effect
    ];
    const warning = isInDoubt ? "The same request was cut off earlier, and may have run.\n" : "";
    const isShared = this.deps.tabAccess.policyFor({ ...caller, actsForRemote: true }).allows(recipe.origin);
    const question = {
      // The request itself is shown, since a recipe's own words could say anything.
      title: `Let ${prose(caller.name, 60)} ${verb} ${new URL(recipe.origin).host}?`,
      detail: () => warning + shown(request),
      page,
      ownerOnly: !(isRoutine && caller.runId && isShared),
      timeoutMs: caller.kind === "stock" && !caller.runId ? STOCK_APPROVAL_TIMEOUT_MS : APPROVAL_TIMEOUT_MS,
    };
    await approve(question).catch((error: unknown) => {
      if (hasCode(error, "INVALID_ORIGIN")) throw originMismatch(recipe.origin);
      if (!hasCode(error, "APPROVAL_DENIED")) throw error;
      throw new ToolError(
        effect === "read" ? "RECIPE_CONSENT_REQUIRED" : "RECIPE_CONSENT_MUTATING_REQUIRED",
        "The browser's owner did not approve this call.",
        { next: "Do not try again unless the browser's owner asks for it." },
      );
    });
  }

  #mark(key: string, write: Write | undefined): Promise<void> {
    const others = this.writes.peek().filter((one) => one.key !== key);
    return this.writes.save((write ? [...others, write] : others).slice(-MAX_WRITES));
  }
}
