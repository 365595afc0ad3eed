// Makes one call of a capability: the checks, the owner's approval, the call itself, and the audit entry.
import { abortable } from "../../../../web/util/async";
import { isRemote } from "../../../shared/caller";
import { codeOf, type ErrorCode, hasCode, ToolError } from "../../../shared/errors";
import { APPROVAL_TIMEOUT_MS } from "../../dispatch/approvals";
import type { AuditLog } from "../../dispatch/audit";
import { adviceFor } from "../../dispatch/failure";
import type { TabAccess } from "../../dispatch/tab-access";
import type { TabHandle } from "../../dispatch/tab-handle";
import type { Context, Result } from "../../dispatch/tool";
import {
  type Callable,
  type CapabilityCall,
  findCallable,
  originMismatch,
  type PreparedCall,
} from "./callable";
import type { Catalogue } from "./catalogue";
import { needsApproval, sensitivityOf } from "./origins";
import { sanitizeText } from "./schema";
import type { Trust } from "./trust";
import type { UnansweredWrite, WriteJournal } from "./write-journal";

/** A stock server stops waiting after 30 s, except for a run, and a write must not follow its giving up. */
const STOCK_APPROVAL_TIMEOUT_MS = 25_000;
/** After these it is known that nothing was sent. */
const UNSENT_CODES: ErrorCode[] = [
  "RECIPE_ORIGIN_MISMATCH",
  "RECIPE_LOGGED_OUT",
  "RECIPE_NOT_FOUND",
  "PAGE_NOT_LOADED",
];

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

  /** Calls a recipe or a page's tool in one of the caller's tabs. Every call of one that exists is audited. */
  async invoke(call: CapabilityCall, context: Context): Promise<Result> {
    const { caller, signal } = context;
    const callable = await findCallable(call, context, this.catalogue, this.trust);
    const { origin, slug, method, sideEffectClass, worstEffect } = callable;
    const auditEntry = { origin, slug, method, sideEffectClass, consentDecision: "none" };
    let isSent = false;
    try {
      await callable.requireAllowed();
      const prepared = await callable.prepare();
      const { page, key } = prepared;
      const isRepeat = await this.journal.checkRepeat(key);
      const consent = await this.trust.consentOf(origin);
      if (isRepeat || needsApproval(origin, consent, worstEffect, isRemote(caller))) {
        const isRoutine = consent.mode === "auto" && sensitivityOf(origin) === "ordinary";
        auditEntry.consentDecision = "refused";
        await this.#requireApproval(callable, prepared, context, { isRoutine, isRepeat });
        auditEntry.consentDecision = "approved";
      } else auditEntry.consentDecision = "auto";

      const write: UnansweredWrite | undefined =
        sideEffectClass === "read" ? undefined : { key, state: "sent", entry: auditEntry };
      // A write takes its turn only now, so that no agent waits for a person's answer to another.
      if (write) await context.takeWriteTurn();
      // The owner may have withdrawn consent or trust while the call waited.
      await callable.requireAllowed();
      page.requireNoDialog();
      signal.throwIfAborted();
      if (write) {
        await page.beforeInput();
        await this.journal.set(write);
      }
      isSent = true;
      const readAnswer = await this.#awaitAnswer(page, prepared.send(), write);
      const result = await readAnswer();
      await this.deps.audit.record({ ...auditEntry, outcome: "ok" });
      return { slug, sideEffectClass, ...result };
    } catch (cause) {
      const error = codeOf(cause);
      await this.deps.audit.record({ ...auditEntry, outcome: isSent ? "error" : "blocked", error });
      throw cause;
    }
  }

  /** Waits for the page's answer. A write stays in the journal, as lost, if its outcome is not known. */
  async #awaitAnswer<T>(page: TabHandle, sending: Promise<T>, write?: UnansweredWrite): Promise<T> {
    let isLost = false;
    try {
      return await abortable(page.signal, sending);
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

  async #requireApproval(
    { origin, sideEffectClass, action }: Callable,
    { page, describe }: PreparedCall,
    { approve, caller }: Context,
    { isRoutine, isRepeat }: { isRoutine: boolean; isRepeat: boolean },
  ): Promise<void> {
    const warning = isRepeat ? "The same request was cut off earlier, and may have run.\n" : "";
    const isShared = this.deps.tabAccess.policyFor({ ...caller, actsForRemote: true }).allows(origin);
    const question = {
      // The request itself is shown, since a capability's own words could say anything.
      title: `Let ${sanitizeText(caller.name, 60)} ${action} ${new URL(origin).host}?`,
      detail: () => warning + describe(),
      page,
      ownerOnly: !(isRoutine && caller.runId && isShared),
      timeoutMs: caller.kind === "stock" && !caller.runId ? STOCK_APPROVAL_TIMEOUT_MS : APPROVAL_TIMEOUT_MS,
    };
    await approve(question).catch((error: unknown) => {
      if (hasCode(error, "INVALID_ORIGIN")) throw originMismatch(origin);
      if (!hasCode(error, "APPROVAL_DENIED", "NO_ANSWER")) throw error;
      throw new ToolError(
        sideEffectClass === "read" ? "RECIPE_CONSENT_REQUIRED" : "RECIPE_CONSENT_MUTATING_REQUIRED",
        error.message,
        { next: adviceFor(error.code) },
      );
    });
  }
}
