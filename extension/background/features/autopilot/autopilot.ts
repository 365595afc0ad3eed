// Starts, stops and resumes the autopilot's runs, one at a time, and reports the state of the latest.

import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { MAX_TASK_CHARS } from "../../../../web/relay/protocol/tasks";
import { errorMessage } from "../../../../web/util/errors";
import type { Caller } from "../../../shared/caller";
import { ToolError } from "../../../shared/errors";
import { isUrlShareable, type SharingRules } from "../../../shared/tab-policy";
import type { Agents } from "../../dispatch/agents";
import { hideOverlays } from "../../dispatch/overlay";
import type { TabAccess } from "../../dispatch/tab-access";
import { scheduleRepeating, withWorkerAlive } from "../../platform/alarms";
import { waitUntil } from "../../platform/scoped";
import { findTab } from "../../platform/site-url";
import { notifyUi } from "../../platform/ui-revision";
import { Chat, type RunTabs } from "./chat";
import { AgentLoop, type LoopDependencies, type RunEnd } from "./loop";
import { priceOf } from "./prices";
import { INITIAL_BUDGET_CHARS } from "./prompt";
import type { Providers } from "./providers";
import {
  type EarlierTask,
  OUTCOME_UNKNOWN,
  type Run,
  type RunContext,
  type RunEntryPoint,
  type RunView,
  type SteeringMessage,
} from "./run";

/** A run fails once Chrome has stopped the worker more often than this during it. */
const MAX_RESUMES = 3;
const TIME_CHECK_MS = 500;
const OUTCOME_UNKNOWN_MESSAGE =
  "The extension restarted during this call, so it may or may not have run. Do not repeat it unless the page shows that it did not happen.";

interface AutopilotDependencies extends LoopDependencies {
  agents: Agents;
  providers: Providers;
  rules: ReadonlySignal<SharingRules>;
  tabAccess: TabAccess;
}

/** What a run knows of earlier tasks, and what it must not learn of them. */
export interface RunBackground extends Pick<Caller, "hiddenTasks"> {
  earlier?: EarlierTask[];
  context?: RunContext;
}

function failRunningSteps({ steps }: RunView, error: string): void {
  for (const step of steps) if (step.state === "running") Object.assign(step, { state: "failed", error });
}

/** Trims a task or a message. Throws if it is empty or too long. */
export function parseTask(input: string): string {
  const task = input.trim();
  if (!task || task.length > MAX_TASK_CHARS)
    throw new ToolError("INVALID_ARGUMENTS", `A task has from 1 to ${MAX_TASK_CHARS} characters.`);
  return task;
}

export class Autopilot {
  readonly #view = signal<RunView | undefined>();
  /** The run that is going, or else the last one since the browser started. */
  readonly current: ReadonlySignal<RunView | undefined> = this.#view;
  readonly isRunning = computed(() => this.#view.value?.status === "running");
  #stopController: AbortController | undefined;

  static async load(deps: AutopilotDependencies): Promise<Autopilot> {
    const { run } = await chrome.storage.session.get<{ run?: Run }>("run");
    return new Autopilot(deps, run, await Chat.load());
  }

  private constructor(
    private readonly deps: AutopilotDependencies,
    private run: Run | undefined,
    readonly chat: Chat,
  ) {
    this.#view.value = structuredClone(run?.view);
    // Waking the worker is enough: it resumes the run when it starts.
    const wake = () => undefined;
    scheduleRepeating("autopilot", 0.5, () => this.isRunning.value, wake);
  }

  /** Resumes a run that was cut off when Chrome stopped the worker. The tools must be registered first. */
  resume(): void {
    const { run } = this;
    if (run?.view.status !== "running") return;
    for (const call of run.turns.at(-1)?.calls.filter(({ output }) => output === undefined) ?? []) {
      call.output = call.isSent ? OUTCOME_UNKNOWN_MESSAGE : "Not run.";
      call.outcome = call.isSent ? "outcome unknown" : "not run";
    }
    failRunningSteps(run.view, OUTCOME_UNKNOWN);
    run.resumes++;
    void withWorkerAlive(this.#execute(run));
  }

  /** Who started the current run. */
  get caller(): Caller | undefined {
    return this.run?.caller;
  }

  /**
   * Starts a run and returns its id. It works in `tabId`, else the client's tab, else a free active tab. With
   * a `context` it is part of the chat, and goes on in the chat's tab unless the user has turned to another since.
   */
  async start(
    input: string,
    entry: RunEntryPoint,
    tabId?: number | null,
    client?: Caller,
    { earlier, context, hiddenTasks }: RunBackground = {},
  ): Promise<string> {
    const { agents, providers, settings } = this.deps;
    const task = parseTask(input);
    return await navigator.locks.request("autopilot", async () => {
      if (this.isRunning.peek())
        throw new ToolError("TASK_RUNNING", "Another task is running.", { next: "Wait for it, or stop it." });
      const config = await providers.modelConfig();
      const { provider, model } = config;
      const price = await priceOf(config);
      const id = `session_${crypto.randomUUID()}`;
      const actsForRemote = entry === "dashboard";
      const ownCaller: Caller = { id, name: "Autopilot", kind: "autopilot", actsForRemote, hiddenTasks };
      const caller = { ...(client ?? ownCaller), runId: id };
      agents.register(caller);
      const previous = this.chat.state.peek().runs.find((one) => one.id === context?.runIds.at(-1));
      const frontTabId = tabId ?? (await this.#frontTab())?.id;
      if (typeof tabId === "number" || !agents.get(caller.id)?.tabs.length)
        await this.#claimFirstTab(caller, frontTabId, previous);
      const view: RunView = {
        id,
        task,
        entry,
        status: "running",
        phase: "thinking",
        startedAt: Date.now(),
        iteration: 0,
        maxIterations: settings.peek().maxIterations,
        steps: [],
        result: "",
        provider,
        model,
        usage: { requests: 0, inputTokens: 0, outputTokens: 0, costUsd: price ? 0 : null },
        urls: [],
        context,
      };
      this.run = {
        view,
        caller,
        earlier,
        frontTabId,
        nonce: crypto.randomUUID().slice(0, 8),
        turns: [],
        digest: [],
        traces: [],
        budget: INITIAL_BUDGET_CHARS,
        waitedMs: 0,
        resumes: 0,
        handedOver: [],
      };
      void withWorkerAlive(this.#execute(this.run));
      return id;
    });
  }

  /** Stops the run, and waits for it to end. Returns false if nothing was running. */
  async stop(): Promise<boolean> {
    if (!this.isRunning.peek()) return false;
    this.#stopController?.abort(new ToolError("stopped", "The run was stopped."));
    await waitUntil(() => !this.isRunning.value, AbortSignal.timeout(5000));
    return true;
  }

  /** Adds a message for the running task's model. `origins` are the never-share sites that it names. */
  async steer(message: Omit<SteeringMessage, "afterSteps">, origins: string[]): Promise<void> {
    const { run } = this;
    const context = run?.view.status === "running" && run.view.context;
    if (!run || !context) throw new ToolError("session_not_found", "No task of the chat is running.");
    run.view.messages ??= [];
    run.view.messages.push({ ...message, afterSteps: run.view.steps.length });
    context.origins = [...new Set([...origins, ...context.origins])];
    await this.#save(run);
  }

  /** Forgets the last run, if it has ended and has this id. */
  async forget(id: string): Promise<void> {
    if (this.run?.view.id !== id || this.isRunning.peek()) return;
    this.run = undefined;
    this.#view.value = undefined;
    notifyUi();
    await chrome.storage.session.remove("run");
  }

  #save(run: Run): Promise<void> {
    this.#view.value = structuredClone(run.view);
    notifyUi();
    return chrome.storage.session.set({ run });
  }

  /** Gives the active tab, or the last one used if the task box or the dashboard is itself in front. */
  async #frontTab(): Promise<chrome.tabs.Tab | undefined> {
    const [activeTab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    const isOwnPage = (url = "") => !isUrlShareable(url, { ...this.deps.rules.peek(), neverShare: [] });
    if (activeTab && !isOwnPage(activeTab.url)) return activeTab;
    return (await chrome.tabs.query({}))
      .filter(({ url }) => !isOwnPage(url))
      .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))[0];
  }

  /** Gives the caller the tab that its run starts in. Without one, the model opens one. */
  async #claimFirstTab(
    caller: Caller,
    frontTabId: number | undefined,
    previous: RunTabs = {},
  ): Promise<void> {
    const hasTurnedAway = frontTabId !== undefined && !previous.frontTabIds?.includes(frontTabId);
    if (hasTurnedAway || !(await this.#claimTab(caller, previous.tabId)))
      await this.#claimTab(caller, frontTabId);
  }

  /** Returns false if the tab is gone, is another agent's, or is one that the caller may not read. */
  async #claimTab(caller: Caller, tabId: number | undefined): Promise<boolean> {
    const { tabAccess } = this.deps;
    if (tabId === undefined) return false;
    const tab = await findTab(tabId);
    if (!tab || !tabAccess.policyFor(caller).isReadable({ ...tab, id: tabId })) return false;
    return tabAccess.claim(caller, tabId).then(
      () => true,
      () => false,
    );
  }

  /** Runs the loop under the time limit, then cleans up and records how the run ended. */
  async #execute(run: Run): Promise<void> {
    const { agents, providers, settings } = this.deps;
    const stop = new AbortController();
    this.#stopController = stop;
    const save = () => this.#save(run);
    const runLoop = async (): Promise<RunEnd> => {
      await save();
      if (run.resumes > MAX_RESUMES)
        throw new ToolError(
          "interrupted",
          `Chrome stopped the extension ${run.resumes} times during the run.`,
        );
      const loop = new AgentLoop(this.deps, run, await providers.modelConfig(), stop.signal, save);
      const clock = setInterval(() => {
        const { maxMinutes } = settings.peek();
        if (loop.elapsedMs >= maxMinutes * 60_000)
          stop.abort(new ToolError("time_limit", `The run reached its limit of ${maxMinutes} minutes.`));
      }, TIME_CHECK_MS);
      // Each save publishes the view, so a message that is added to it reaches the loop at once.
      const stopSteering = this.#view.subscribe(() => loop.steer());
      return loop.execute().finally(() => {
        clearInterval(clock);
        stopSteering();
      });
    };
    const end = await runLoop().catch((error: unknown): RunEnd => {
      const reason = error instanceof ToolError ? error.code : "error";
      return { status: reason === "stopped" ? "stopped" : "failed", reason, result: errorMessage(error) };
    });
    failRunningSteps(run.view, "CANCELLED");
    hideOverlays(agents.get(run.caller.id)?.tabs);
    const tabId = agents.selectedTab(run.caller.id);
    const frontTab = await this.#frontTab().catch(() => undefined);
    const frontTabIds = [run.frontTabId ?? [], frontTab?.id ?? []].flat();
    if (run.caller.kind === "autopilot") agents.release(run.caller.id);
    Object.assign(run, { conversation: undefined, answers: undefined });
    Object.assign(run, { turns: [], digest: [], view: { ...run.view, ...end, endedAt: Date.now() } });
    run.earlier = undefined;
    const adding = run.view.context && this.chat.add(run.view, { tabId, frontTabIds });
    await Promise.all([adding, save()]).catch(console.warn);
  }
}
