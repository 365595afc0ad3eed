// One running tool call: its cancellation, its time limit, its turn among the writes, its tabs and its approvals.
import type { ReadonlySignal } from "@preact/signals-core";
import { abortable } from "../../../web/util/async";
import { toLine } from "../../../web/util/text";
import { type Caller, isRemote } from "../../shared/caller";
import { hasCode, ToolError } from "../../shared/errors";
import { redactUrl } from "../../shared/redact";
import type { Settings } from "../../shared/settings";
import { originOf } from "../../shared/sites";
import { keepWorkerAlive } from "../platform/alarms";
import type { Agents } from "./agents";
import { type BoundElement, documentIn, requireUnchanged, type TabDocument } from "./approval-binding";
import type { Approvals } from "./approvals";
import type { Downloads } from "./downloads";
import { questionSubject } from "./question-subject";
import type { Step, StepLog } from "./step-log";
import type { TabAccess } from "./tab-access";
import type { TabHandle, TabHooks } from "./tab-handle";
import {
  type ApprovalRequest,
  type CallOptions,
  type Context,
  DEFAULT_TIMEOUT_MS,
  type Result,
  type Target,
  type Tool,
} from "./tool";
import type { WriteQueue } from "./write-queue";

export const MAX_LABEL_CHARS = 200;
const HEARTBEAT_MS = 5000;
/** A tool that was told to stop gets this long to let go of buttons and keys. */
const GRACE_MS = 1000;

export interface CallDependencies {
  agents: Agents;
  approvals: Approvals;
  downloads: Downloads;
  queue: WriteQueue;
  settings: ReadonlySignal<Settings>;
  stepLog: StepLog;
  tabAccess: TabAccess;
}

export class ToolCall {
  args: Result = {};
  readonly step: Step;
  /** The tabs that it has opened, in order. */
  readonly pages: TabHandle[] = [];
  /** Aborts when the caller cancels, or the time limit is reached. */
  readonly #cancelled = new AbortController();
  readonly #ended = new AbortController();
  readonly #heartbeat: ReturnType<typeof setInterval>;
  /** The questions that were approved during this call, each with what it is bound to. */
  readonly #approved = new Set<string>();
  /** What the approvals since the last input are bound to. They hold for every handle that the call opens. */
  #bindings: { approved: TabDocument; element?: BoundElement }[] = [];
  readonly #plannedAt: number;
  #timeLimit: ReturnType<typeof setTimeout> | undefined;
  #releaseTurn: (() => void) | undefined;

  constructor(
    private readonly deps: CallDependencies,
    readonly caller: Caller,
    readonly tool: Tool,
    readonly options: CallOptions,
  ) {
    this.step = {
      id: crypto.randomUUID(),
      agent: toLine(caller.name, MAX_LABEL_CHARS),
      tool: tool.name,
      reason: "",
      tabId: undefined,
      url: "",
      state: "running",
      result: "",
      at: Date.now(),
    };
    this.#plannedAt = options.plannedAt ?? deps.queue.takeoverCount;
    const { signal, progress } = options;
    const cancel = () =>
      this.#cancelled.abort(
        signal?.reason instanceof ToolError
          ? signal.reason
          : new ToolError("CANCELLED", "The call was cancelled."),
      );
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel, { signal: this.#ended.signal });
    keepWorkerAlive(this.#ended.signal);
    this.#heartbeat = setInterval(() => {
      progress?.({ alive: true, message: deps.queue.paused.peek() ? "Paused by a person" : undefined });
      for (const page of this.pages) page.session.keepAlive();
    }, HEARTBEAT_MS);
  }

  /** Whether it is a local client's read of a resource, which makes it no agent and leaves no step. */
  get isAnonymousRead(): boolean {
    return this.options.isResourceRead === true && !isRemote(this.caller);
  }

  /** What the tool's handler is given. */
  get context(): Context {
    const { caller, deps } = this;
    return {
      ...this.options,
      caller,
      signal: this.#cancelled.signal,
      agents: deps.agents,
      downloads: deps.downloads,
      policy: () => deps.tabAccess.policyFor(caller),
      claim: (tabId) => deps.tabAccess.claim(caller, tabId),
      open: (target, tabId) => this.open(target, tabId),
      approve: (request) => this.approve(request),
      takeWriteTurn: () => this.takeWriteTurn(),
    };
  }

  /** Waits for a turn among all callers' writes, and keeps it until the call ends. */
  async takeWriteTurn(): Promise<void> {
    this.#releaseTurn ??= await this.deps.queue.acquire(this.#cancelled.signal);
    // Nothing else would give back a turn that comes after the call's end.
    if (this.#ended.signal.aborted) this.#releaseTurn();
    this.#ended.signal.throwIfAborted();
    this.deps.tabAccess.requireSharing(this.caller);
    this.deps.queue.requireNoTakeover(this.deps.agents.get(this.caller.id)?.tabs ?? [], this.#plannedAt);
  }

  /** Runs `work` within the tool's time limit. Work that ignores a cancellation is abandoned. */
  withTimeLimit(work: () => Promise<Result>): Promise<Result> {
    const [{ signal }, abandoned] = [this.#cancelled, new AbortController()];
    signal.throwIfAborted();
    signal.addEventListener("abort", () => setTimeout(() => abandoned.abort(signal.reason), GRACE_MS));
    this.#startTimeLimit();
    return abortable(abandoned.signal, work());
  }

  /** Opens one of the caller's tabs, and notes it on the step. */
  async open(target: Target, tabId?: number): Promise<TabHandle> {
    const { caller, options } = this;
    const { tabAccess, stepLog } = this.deps;
    const tab = await (options.isResourceRead
      ? tabAccess.resourceTab(caller, tabId)
      : tabAccess.ownedTab(caller, tabId));
    if (target === "page") tabAccess.policyFor(caller).requireReadable(tab);
    const { expectedOrigin, relocate, riskyStepApproval } = options;
    if (expectedOrigin && originOf(tab.url ?? "") !== expectedOrigin)
      throw new ToolError("PAGE_CHANGED", `The tab is not on ${expectedOrigin}.`);
    const hooks: TabHooks = {
      // The autopilot reads the page after each turn, and a replay reads no reply.
      skipsNewPage: /^(autopilot|replay)$/.test(caller.kind) || !this.deps.settings.peek().changeReports,
      relocate,
      checkBeforeInput: async (tabId) => {
        await this.#checkBindings(tabId);
        // An action that has begun is finished, so that no key or button stays down.
        if (!page.hasInput) this.deps.queue.requireNoTakeover([tabId], this.#plannedAt);
      },
      approveRiskyStep:
        riskyStepApproval &&
        (({ facts, ...question }, element) => {
          const { ownerOnly, timeoutMs } = riskyStepApproval;
          const detail = (url: string) => [...facts, riskyStepApproval.detail(url)].join("\n");
          return this.approve({ ...question, detail, ownerOnly, timeoutMs, page, element });
        }),
      isDeclaredRisky: riskyStepApproval?.isDeclared,
    };
    const page = tabAccess.handle(caller, tab.id, this.#cancelled.signal, hooks);
    this.pages.push(page);
    if (this.isAnonymousRead) return page;
    // A resource may be read from a tab that the caller does not own, where the debugger has no business.
    if (!options.isResourceRead) await page.session.attach();
    Object.assign(this.step, { tabId: tab.id, url: redactUrl(tab.url ?? "") });
    stepLog.setActiveTab(tab.id);
    return page;
  }

  /** See `Context.approve`. */
  async approve({ page, element, detail, ...question }: ApprovalRequest): Promise<void> {
    const { caller } = this;
    const { approvals, tabAccess, stepLog } = this.deps;
    const approved = page && (await documentIn(page.tabId));
    const request = { ...question, detail: detail(approved?.url ?? "") };
    const key = JSON.stringify([request, approved, element?.key]);
    const subject = questionSubject(caller, approved, element?.location);
    if (!this.#approved.has(key)) {
      if (page) page.isInputHeld = true;
      await this.#suspend(() => approvals.require({ ...request, ...subject }, this.#cancelled.signal));
    }
    this.#approved.add(key);

    tabAccess.requireSharing(caller);
    if (!approved) return;
    // The element is checked only before the input, since the tool may first have to scroll back to it.
    await this.#requireStillValid(page.tabId, approved);
    stepLog.setActiveTab(page.tabId);
    this.#bindings.push({ approved, element });
  }

  end(): void {
    clearInterval(this.#heartbeat);
    clearTimeout(this.#timeLimit);
    this.#releaseTurn?.();
    this.#ended.abort();
  }

  async #checkBindings(tabId: number): Promise<void> {
    for (const { approved, element } of this.#bindings)
      await this.#requireStillValid(tabId, approved, element);
    this.#bindings = [];
  }

  /** Throws unless what was approved is unchanged, and the caller still owns the tab and may use its site. */
  async #requireStillValid(tabId: number, approved: TabDocument, element?: BoundElement): Promise<void> {
    await requireUnchanged(tabId, approved, element);
    this.deps.agents.resolveTab(this.caller.id, tabId);
    this.deps.tabAccess.policyFor(this.caller).requireUrl(approved.url);
  }

  /** Waits for a person with the time limit stopped, and without holding up other callers' writes. */
  async #suspend(wait: () => Promise<void>): Promise<void> {
    const hadTurn = this.#releaseTurn !== undefined;
    clearTimeout(this.#timeLimit);
    this.#releaseTurn?.();
    this.#releaseTurn = undefined;
    await wait().catch((error: unknown) => {
      this.step.approval = hasCode(error, "APPROVAL_DENIED") ? "refused" : "unanswered";
      this.options.onNotApproved?.();
      throw error;
    });
    this.step.approval = "approved";
    if (hadTurn) await this.takeWriteTurn();
    this.#startTimeLimit();
  }

  #startTimeLimit(): void {
    const { timeoutMs: usual = DEFAULT_TIMEOUT_MS, backgroundTimeoutMs = usual } = this.tool;
    const timeoutMs = this.options.isBackground ? backgroundTimeoutMs : usual;
    const message = `The tool did not finish within ${timeoutMs / 1000} s.`;
    this.#timeLimit = setTimeout(
      () => this.#cancelled.abort(new ToolError("ACTION_RESPONSE_TIMEOUT", message)),
      timeoutMs,
    );
  }
}
