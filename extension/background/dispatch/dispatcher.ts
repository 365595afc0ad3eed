// Every tool call passes here, whoever makes it: arguments, ownership, site rules, the queue, the
// overlay, the change report, and the list of steps.
import { type Signal, signal } from "@preact/signals-core";
import { abortable } from "../../../web/util/async";
import { hasCode, ToolError } from "../../shared/errors";
import { redactUrl } from "../../shared/redact";
import { parseAddress } from "../../shared/sites";
import type { App } from "../app";
import { stayAwake } from "../platform/alarms";
import { ask } from "../platform/content-rpc";
import { RESOURCES } from "../resources";
import { TOOLS } from "../tool-registry";
import type { Agents } from "./agents";
import { parseArguments } from "./arguments";
import { observe } from "./change-report";
import { DebuggerSessions } from "./debugger-sessions";
import { failure } from "./failure";
import { Queue } from "./queue";
import { isRemote, SitePolicy } from "./site-policy";
import { TabHandle } from "./tab-handle";
import {
  type Caller,
  type CallOptions,
  type Context,
  DEFAULT_TIMEOUT_MS,
  type Result,
  type Target,
  type Tool,
} from "./tool";

const MAX_STEPS = 50;
const MAX_CALLS = 256;
const MAX_LABEL_CHARS = 200;
const FOCUS_MS = 60_000;
const HEARTBEAT_MS = 5000;
/** A tool that was told to stop gets this long to let go of buttons and keys. */
const GRACE_MS = 1000;

export interface Step {
  id: string;
  agent: string;
  tool: string;
  reason: string;
  tabId: number | undefined;
  url: string;
  /** Where the call is headed, then where it ended. */
  to?: string;
  state: "running" | "done" | "failed";
  result: string;
  at: number;
}

/** A call that has ended. Its arguments and result may hold secrets. */
export interface Call {
  caller: Caller;
  tool: Tool;
  args: Result;
  result: Result;
  /** With the tab's address from before the call. */
  step: Step;
  page: Pick<TabHandle, "aimed" | "described" | "tookSecret"> | undefined;
}

const label = (text: unknown): string =>
  typeof text === "string" ? text.replace(/\s+/g, " ").trim().slice(0, MAX_LABEL_CHARS) : "";

function summary({ errorCode, hadEffect, status }: Result): string {
  if (errorCode ?? status)
    return typeof (errorCode ?? status) === "object" ? "done" : String(errorCode ?? status);
  return hadEffect === undefined ? "done" : hadEffect ? "the page changed" : "nothing changed";
}

export class Dispatcher {
  readonly steps = signal<Step[]>([]);
  /** The tab that an agent is working in. */
  readonly focus = signal<number | undefined>();
  readonly paused: Signal<boolean>;
  readonly grips: DebuggerSessions;
  readonly listeners = new Set<(call: Call) => void>();
  /** Each may rewrite any result before anyone sees it. */
  readonly censors = new Set<(result: Result) => Result>();
  readonly #app: () => App;
  readonly queue = new Queue();
  #running = 0;
  #focusTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    app: () => App,
    readonly agents: Agents,
  ) {
    this.#app = app;
    this.paused = this.queue.paused;
    this.grips = new DebuggerSessions(agents, () => {
      void this.#app().services.supervisor.setPaused(true);
    });
  }

  policyFor(caller: Caller): SitePolicy {
    return new SitePolicy(caller, this.#app().tabs.rules.peek());
  }

  async resource(caller: Caller, uri: string): Promise<Result> {
    const resource = RESOURCES.find((one) => one.uri === uri);
    if (!resource) return failure(new ToolError("INVALID_ARGUMENTS", `There is no resource ${label(uri)}.`));
    if ("tool" in resource) return this.call(caller, resource.tool, {}, { isResourceRead: true });
    if (isRemote(caller))
      return failure(
        new ToolError("SITE_NOT_ALLOWED", "That resource is for clients on the owner's machine."),
      );
    return resource.read(this.#app()).then((result) => ({ success: true, ...result }), failure);
  }

  /** Never rejects: a failure is a result with an `errorCode`. */
  async call(caller: Caller, name: string, raw: unknown, options: CallOptions = {}): Promise<Result> {
    const tool = TOOLS.find((one) => one.name === name && (!one.isInternal || caller.runId));
    if (!tool) return failure(new ToolError("UNKNOWN_TOOL", `There is no tool “${label(name)}”.`));
    if (this.#running >= MAX_CALLS)
      return failure(new ToolError("QUEUE_FULL", `${MAX_CALLS} calls are already running.`));
    const [stop, over] = [new AbortController(), new AbortController()];
    const cancel = () =>
      stop.abort(
        options.signal?.reason instanceof ToolError
          ? options.signal.reason
          : new ToolError("CANCELLED", "The call was cancelled."),
      );
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener("abort", cancel, { signal: over.signal });
    stayAwake(over.signal);
    const heartbeat = setInterval(
      () =>
        options.progress?.({ alive: true, message: this.paused.peek() ? "Paused by a person" : undefined }),
      HEARTBEAT_MS,
    );
    this.#running++;

    const call: Call = {
      ...{ caller, tool, args: {}, result: {}, page: undefined },
      step: {
        id: crypto.randomUUID(),
        agent: label(caller.name),
        tool: name,
        reason: "",
        tabId: undefined,
        url: "",
        state: "running",
        result: "",
        at: Date.now(),
      },
    };
    const pages: TabHandle[] = [];
    const open = async (target: Target, tabId?: number) => {
      const page = await this.#open(call, target, tabId, stop.signal, options.isResourceRead);
      page.confirmed = options.confirmed;
      page.refind = options.refind;
      pages.push(page);
      return page;
    };
    try {
      call.args = parseArguments(tool, raw);
      call.step.reason = label(call.args.visual_reason);
      if (typeof call.args.url === "string")
        call.step.to = redactUrl(parseAddress(call.args.url)?.href ?? "");
      if (!options.isResourceRead) this.agents.admit(caller);
      const context: Context = { ...options, app: this.#app(), caller, signal: stop.signal, open };
      this.#requireSharing(caller);
      if (tool.approval && isRemote(caller)) {
        const { url } = tool.target
          ? await this.#tab(this.agents.choose(caller.id, call.args.tab_id as number | undefined))
          : { url: "" };
        context.approvedOrigin = URL.canParse(url ?? "") ? new URL(url ?? "").origin : "";
        const where = context.approvedOrigin && `\nOn ${context.approvedOrigin}`;
        await context.app.approvals.require(
          {
            title: `Let ${label(caller.name)} use ${name}?`,
            detail: tool.approval(call.args) + where,
            runId: caller.runId,
          },
          stop.signal,
        );
      }
      const run = () => this.#run(call, context, stop, pages);
      call.result = {
        success: true,
        ...(await (tool.effect === "write" ? this.queue.run(stop.signal, run) : run())),
      };
    } catch (error) {
      const isKnown = hasCode(
        error,
        /^(NAVIGATION_FAILED|SCRIPT_ERROR|FORM_INCOMPLETE|ELEMENT_NOT_EDITABLE)$/,
      );
      call.result = failure(error, !isKnown && pages.some(({ isTouched }) => isTouched));
    }
    clearInterval(heartbeat);
    over.abort();
    this.#running--;
    for (const censor of this.censors) call.result = censor(call.result);
    if (options.isResourceRead || options.isQuiet) return call.result;
    call.page = pages[0];
    this.#note(
      Object.assign(call.step, {
        state: call.result.success ? "done" : "failed",
        result: summary(call.result),
      }),
    );
    for (const listener of this.listeners) listener(call);
    return call.result;
  }

  async #run(
    { tool, args, caller, step }: Call,
    context: Context,
    stop: AbortController,
    pages: TabHandle[],
  ): Promise<Result> {
    const timeoutMs = tool.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const timer = setTimeout(
      () =>
        stop.abort(
          new ToolError("ACTION_RESPONSE_TIMEOUT", `The tool did not finish within ${timeoutMs / 1000} s.`),
        ),
      timeoutMs,
    );
    const giveUp = new AbortController();
    stop.signal.addEventListener("abort", () => setTimeout(() => giveUp.abort(stop.signal.reason), GRACE_MS));
    const isShown = tool.group === "manual";
    const caption = {
      client: label(args.client) || step.agent,
      reason: step.reason || tool.name.replaceAll("_", " "),
    };
    const show = ({ tabId }: TabHandle, isOn: boolean) =>
      ask({ tabId, frameId: 0 }, "showOverlay", isOn ? caption : undefined, Date.now()).catch(
        () => undefined,
      );
    const work = async () => {
      this.#requireSharing(caller);
      const page = tool.target && (await context.open(tool.target, args.tab_id as number | undefined));
      if (!context.isResourceRead && !context.isQuiet) this.#note(step);
      const act = async () => tool.run(args, { ...context, page });
      if (!page || tool.target !== "page") return act();
      if (isShown) void show(page, true);
      if (tool.effect === "write") return tool.isUnreported ? act() : observe(page, act);
      return tool.effect === "read"
        ? act().catch((error: unknown) => (hasCode(error, /PAGE_CHANGED/) ? act() : Promise.reject(error)))
        : act();
    };
    try {
      const result = await abortable(giveUp.signal, work());
      this.#requireSharing(caller);
      for (const page of pages) {
        const tab = await chrome.tabs.get(page.tabId).catch(() => undefined);
        if (tab?.url?.startsWith("http")) step.to = redactUrl(tab.url);
        // The call may have led somewhere that the caller must learn nothing of.
        if (tab?.url?.startsWith("http")) page.policy.requireUrl(tab.url);
        if (isShown && tab && page.policy.isReadable({ ...tab, id: page.tabId }))
          void show(page, !args.is_final);
      }
      if (this.#app().choices.settings.peek().changeReports) return result;
      return { ...result, change_report: undefined, change_report_hint: undefined };
    } finally {
      clearTimeout(timer);
    }
  }

  #requireSharing(caller: Caller): void {
    if (isRemote(caller) && this.#app().choices.paused.peek())
      throw new ToolError("SHARING_STOPPED", "The browser's owner has stopped sharing.");
  }

  async #tab(tabId: number): Promise<chrome.tabs.Tab & { id: number }> {
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    if (!tab) throw new ToolError("INVALID_TAB_ID", `There is no tab ${tabId}.`);
    if (tab.incognito)
      throw new ToolError("TAB_INCOGNITO_NOT_SUPPORTED", "Tools do not work in incognito tabs.");
    return { ...tab, id: tabId };
  }

  /** Makes a tab the caller's own, if it is free and the caller may use it. */
  async claim(caller: Caller, tabId: number): Promise<void> {
    const { url = "" } = await this.#tab(tabId);
    if (this.agents.ownerOf(tabId)?.id !== caller.id && (isRemote(caller) || !url.startsWith("chrome")))
      this.policyFor(caller).requireUrl(url);
    this.agents.claim(caller.id, tabId);
  }

  async #open(
    { caller, step }: Call,
    target: Target,
    wanted: number | undefined,
    signal: AbortSignal,
    isPeek = false,
  ): Promise<TabHandle> {
    const isTabless = isPeek && !this.agents.get(caller.id)?.tabs.length;
    const [front] = isTabless ? await chrome.tabs.query({ active: true, lastFocusedWindow: true }) : [];
    if (wanted !== undefined) await this.#tab(wanted);
    const tab = await this.#tab(front?.id ?? this.agents.choose(caller.id, wanted));
    const gate = this.policyFor(caller);
    if (target === "page") gate.requireReadable(tab);
    const { maskSelectors, blockSelectors } = this.#app().choices.settings.peek();
    const page = new TabHandle(
      tab.id,
      this.grips.of(tab.id),
      gate,
      { maskSelectors, blockSelectors },
      signal,
    );
    if (isPeek) return page;
    await page.session.hold();
    Object.assign(step, { tabId: tab.id, url: redactUrl(tab.url ?? "") });
    this.focus.value = tab.id;
    clearTimeout(this.#focusTimer);
    this.#focusTimer = setTimeout(() => {
      this.focus.value = undefined;
    }, FOCUS_MS);
    return page;
  }

  #note(step: Step): void {
    const steps = this.steps.peek();
    const isListed = steps.some(({ id }) => id === step.id);
    this.steps.value = isListed
      ? steps.map((one) => (one.id === step.id ? { ...step } : one))
      : [...steps, { ...step }].slice(-MAX_STEPS);
  }
}
