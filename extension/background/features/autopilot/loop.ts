// The agent loop of one run: it reads the page, asks the model, runs its calls, and checks the limits.
import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { UserContent } from "ai";
import { abortable, sleep } from "../../../../web/util/async";
import { truncate } from "../../../../web/util/text";
import { ToolError } from "../../../shared/errors";
import { redactUrl } from "../../../shared/redact";
import type { Settings } from "../../../shared/settings";
import type { Approvals } from "../../dispatch/approvals";
import type { Dispatcher } from "../../dispatch/dispatcher";
import { failureResult } from "../../dispatch/failure";
import type { CallOptions, Result, Tool, ToolRegistry } from "../../dispatch/tool";
import type { WriteQueue } from "../../dispatch/write-queue";
import { waitUntil, whileSet } from "../../platform/scoped";
import { backoffMs, isContextOverflow, toProviderError } from "./errors";
import { SiteKnowledge } from "./knowledge";
import type { ModelConfig, ModelReply } from "./model";
import { costOfReply } from "./prices";
import {
  buildMessages,
  compactHistory,
  MAX_OUTPUT_CHARS,
  offeredTools,
  systemPrompt,
  toolDefinitions,
  wrapUntrusted,
} from "./prompt";
import type { EndStatus, Run, RunStep, RunView, Turn } from "./run";
import { detectStuck, traceTurn } from "./stuck";

const MAX_TRIES = 5;
/** A provider that asks for a longer wait ends the run. */
const MAX_BACKOFF_MS = 120_000;
const MIN_BUDGET_CHARS = 6000;
const MAX_CALLS_PER_TURN = 20;
const MAX_STEP_NAME_CHARS = 200;
const MAX_URLS = 100;
const APPROVAL_TIMEOUT_MS = 300_000;

export interface LoopDependencies {
  approvals: Approvals;
  dispatcher: Dispatcher;
  queue: WriteQueue;
  settings: ReadonlySignal<Settings>;
  tools: ToolRegistry;
}

export type RunEnd = Pick<RunView, "result" | "reason" | "blocker" | "nextStep"> & { status: EndStatus };

const failed = (reason: string, result: string): RunEnd => ({ status: "failed", reason, result });

/** Sums up a tool's result in a word or two. */
function outcomeOf({ errorCode, hadEffect }: Result): string {
  if (errorCode !== undefined) return String(errorCode);
  if (hadEffect === false) return "no effect";
  return hadEffect ? "worked" : "done";
}

export class AgentLoop {
  readonly #tools: Tool[];
  #knowledge: SiteKnowledge;
  #screenshot: string | undefined;
  #phase: RunView["phase"] = "thinking";
  #waitingSince: number | undefined;
  /** How many takeovers there had been when the page was last read for the model. */
  #plannedAt = 0;

  constructor(
    private readonly deps: LoopDependencies,
    readonly run: Run,
    readonly config: ModelConfig,
    readonly signal: AbortSignal,
    /** Publishes the run as it is now, and resolves once it is stored. */
    readonly save: () => Promise<void>,
  ) {
    this.#knowledge = this.#newKnowledge();
    this.#tools = offeredTools(deps.tools, deps.settings.peek().fewerTools);
  }

  /** The time that counts against the limit, which leaves out waiting for a person. */
  get elapsedMs(): number {
    return (this.#waitingSince ?? Date.now()) - this.run.view.startedAt - this.run.waitedMs;
  }

  /** Runs turns until the task ends or a limit is reached. Throws if it is stopped or the provider fails. */
  async execute(): Promise<RunEnd> {
    const { queue, approvals } = this.deps;
    const isWaiting = computed(
      () => queue.paused.value || approvals.pending.value.some(({ runId }) => runId === this.run.view.id),
    );
    const stopWatching = whileSet(isWaiting, (_, signal) => this.#pauseClock(signal));
    return await this.#runTurns().finally(stopWatching);
  }

  async #runTurns(): Promise<RunEnd> {
    const { run, deps } = this;
    const { view } = run;
    for (;;) {
      await waitUntil(() => !deps.queue.paused.value, this.signal);
      this.signal.throwIfAborted();
      const page = await this.#readPage();
      const last = run.turns.at(-1);
      if (last && run.traces.length < view.iteration) run.traces.push(traceTurn(last, page));
      const verdict = detectStuck(run.traces);
      if (verdict?.isFinal) return failed(verdict.reason, `The run is stuck. ${verdict.advice}`);
      const { maxCostUsd } = deps.settings.peek();
      if (view.iteration >= view.maxIterations)
        return failed("step_limit", `The run reached its limit of ${view.maxIterations} turns.`);
      if ((view.usage.costUsd ?? 0) >= maxCostUsd)
        return failed("cost_limit", `The run reached its cost limit of $${maxCostUsd}.`);

      const warning = verdict && `${verdict.advice} Try another way, or end the task.`;
      const { text, calls, message } = await this.#askModel(page, warning);
      view.iteration++;
      if (!message || calls.length === 0)
        return text.trim()
          ? { status: "completed", result: text.trim() }
          : failed("empty_reply", "The model gave an empty reply.");
      const turn: Turn = { message, calls };
      run.turns.push(turn);
      const end = await this.#runCalls(turn);
      if (end) return end;
    }
  }

  #call(name: string, args: unknown, options: CallOptions = {}): Promise<Result> {
    const { deps, run, signal } = this;
    return abortable(signal, deps.dispatcher.call(run.caller, name, args, { ...options, signal }));
  }

  #setPhase(phase: RunView["phase"]): void {
    this.#phase = phase;
    this.run.view.phase = this.#waitingSince === undefined ? phase : "waiting";
  }

  /** Stops the clock, and shows the run as waiting for a person, until `signal` aborts. */
  #pauseClock(signal: AbortSignal): void {
    const since = Date.now();
    const show = (waitingSince?: number) => {
      this.#waitingSince = waitingSince;
      this.#setPhase(this.#phase);
      this.save().catch(console.warn);
    };
    show(since);
    signal.addEventListener("abort", () => {
      this.run.waitedMs += Date.now() - since;
      show();
    });
  }

  /** Takes a snapshot of the page, or returns the failure. A CAPTCHA is handed to the user first. */
  async #readPage(): Promise<Result> {
    const { run } = this;
    const max_chars = Math.max(1000, Math.min(12_000, Math.round(run.budget / 4)));
    this.#plannedAt = this.deps.queue.takeoverCount;
    const page = await this.#call("get_page_snapshot", { max_chars }, { isQuiet: true });
    if (page.errorCode === "SHARING_STOPPED")
      throw new ToolError("SHARING_STOPPED", "The browser's owner stopped sharing.");
    if (typeof page.url !== "string") return page;
    const url = redactUrl(page.url);
    run.view.urls = [...run.view.urls.filter((other) => other !== url), url].slice(-MAX_URLS);
    if (!page.captchaPresent || run.handedOver.includes(url)) return page;
    run.handedOver.push(url);
    await this.#call("hand_over", { reason: "The page shows a CAPTCHA." });
    return this.#readPage();
  }

  #newKnowledge(): SiteKnowledge {
    return new SiteKnowledge(this.run, (name, args) => this.#call(name, args, { isQuiet: true }));
  }

  /** Describes the page as it is now to the model, with what is known of its site and any warning. */
  async #observation(page: Result, warning: string | undefined): Promise<string> {
    const { nonce } = this.run;
    const hint =
      page.loginForm &&
      "The page has a login form. If the task needs it, try fill_credential, or else hand_over.";
    const content = page.success
      ? wrapUntrusted(nonce, "page", String(page.snapshot))
      : wrapUntrusted(nonce, "tool", `${page.error} ${page.next} ${JSON.stringify(page.dialog ?? "")}`);
    const knowledge = await this.#knowledge.sectionsFor(page.url);
    return [...knowledge, "The page now:", content, hint, warning].filter(Boolean).join("\n");
  }

  /** Gets the model's next reply. It retries after a wait, with a shorter prompt or with no screenshot. */
  async #askModel(page: Result, warning: string | undefined): Promise<ModelReply> {
    const { run, config, signal } = this;
    let latestPage = page;
    for (let tries = 1; ; tries++) {
      this.#setPhase("thinking");
      const text = await this.#observation(latestPage, warning);
      compactHistory(run, text.length);
      await this.save();
      const content: UserContent = this.#screenshot
        ? [
            { type: "image", image: this.#screenshot, mediaType: "image/png" },
            { type: "text", text },
          ]
        : text;
      const messages = buildMessages(run, content);
      const { callModel } = await import("./model");
      try {
        const request = { system: systemPrompt(run.nonce), messages, tools: toolDefinitions(this.#tools) };
        const reply = await callModel(config, request, signal);
        this.#screenshot = undefined;
        await this.#addUsage(reply);
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const waitMs = backoffMs(error, tries, Date.now());
        if (isContextOverflow(error) && run.budget > MIN_BUDGET_CHARS) {
          run.budget = Math.max(MIN_BUDGET_CHARS, Math.min(run.budget, JSON.stringify(messages).length) / 2);
          latestPage = await this.#readPage();
          this.#knowledge = this.#newKnowledge();
        } else if (waitMs === undefined && this.#screenshot) this.#screenshot = undefined;
        else if (waitMs === undefined || waitMs > MAX_BACKOFF_MS || tries >= MAX_TRIES)
          throw toProviderError(error, config);
        else {
          this.#setPhase("retrying");
          await this.save();
          await abortable(signal, sleep(waitMs));
        }
      }
    }
  }

  async #addUsage(reply: ModelReply): Promise<void> {
    const { usage } = this.run.view;
    const cost = await costOfReply(this.config, reply);
    const before = usage.requests === 0 ? 0 : usage.costUsd;
    usage.requests++;
    usage.inputTokens += reply.inputTokens;
    usage.outputTokens += reply.outputTokens;
    usage.costUsd = before === null || cost === null ? null : before + cost;
  }

  /** Runs a turn's calls in order. Returns how the run ended, if one of them ended it. */
  async #runCalls({ calls }: Turn): Promise<RunEnd | undefined> {
    const { view, nonce } = this.run;
    let hasFailed = false;
    for (const [index, call] of calls.entries()) {
      // The later calls were planned for a page on which the earlier ones had worked.
      if (hasFailed || index >= MAX_CALLS_PER_TURN) {
        call.output = "Not run, since an earlier call failed or there were too many.";
        call.outcome = "not run";
        continue;
      }
      const reason = call.args?.visual_reason;
      const name = typeof reason === "string" && reason.trim() ? reason : call.name.replaceAll("_", " ");
      const step: RunStep = {
        tool: call.name.slice(0, 60),
        name: name.slice(0, MAX_STEP_NAME_CHARS),
        state: "running",
      };
      view.steps.push(step);
      this.#setPhase("acting");
      call.isSent = true;
      await this.save();
      const { image_data, ...result } = await this.#runCall(call.name, call.args);
      if (typeof image_data === "string") this.#screenshot = image_data;
      hasFailed = result.errorCode !== undefined;
      Object.assign(step, { state: hasFailed ? "failed" : "done", error: result.errorCode });
      if (result.errorCode === "APPROVAL_DENIED") step.isRefused = true;
      call.outcome = outcomeOf(result);
      const output = JSON.stringify(result).slice(0, Math.min(MAX_OUTPUT_CHARS, this.run.budget / 3));
      const tool = this.deps.tools.get(call.name);
      call.isUserInput = tool?.returnsUserInput;
      call.output = call.isUserInput ? output : wrapUntrusted(nonce, "tool", output);
      const status = hasFailed ? undefined : tool?.endsTask;
      if (status) {
        if (status === "partial") step.isBlocked = true;
        const { summary, reason, blocker, nextStep } = result as Record<string, string | undefined>;
        return { status, result: summary ?? reason ?? "", blocker, nextStep };
      }
      await this.save();
    }
    return undefined;
  }

  async #runCall(name: string, args: Result | undefined): Promise<Result> {
    if (!this.#tools.some((tool) => tool.name === name))
      return failureResult(new ToolError("UNKNOWN_TOOL", `There is no tool “${name}”.`));
    if (!args)
      return failureResult(new ToolError("INVALID_ARGUMENTS", "The arguments are not a JSON object."));
    const riskyStepApproval = {
      detail: (url: string) => `On ${redactUrl(url)}\nTask: ${truncate(this.run.view.task, 500)}`,
      ownerOnly: false,
      timeoutMs: APPROVAL_TIMEOUT_MS,
    };
    const { confirmRisky } = this.deps.settings.peek();
    return this.#call(name, args, { plannedAt: this.#plannedAt, ...(confirmRisky && { riskyStepApproval }) });
  }
}
