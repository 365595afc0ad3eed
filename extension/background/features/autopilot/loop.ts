// The agent loop of one run: it reads the page, asks the model, runs its calls, and checks the limits.

import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { abortable, sleep } from "../../../../web/util/async";
import { hashJson } from "../../../shared/canonical-json";
import { ToolError } from "../../../shared/errors";
import { redactUrl } from "../../../shared/redact";
import type { Settings } from "../../../shared/settings";
import type { Approvals } from "../../dispatch/approvals";
import type { Dispatcher } from "../../dispatch/dispatcher";
import { failureResult } from "../../dispatch/failure";
import type { CallOptions, Result, Tool, ToolRegistry } from "../../dispatch/tool";
import type { WriteQueue } from "../../dispatch/write-queue";
import { waitUntil, whileSet } from "../../platform/scoped";
import { withSiteUrl } from "../../platform/site-url";
import {
  addObservation,
  addReply,
  MAX_IMAGE_CHARS,
  messagesOf,
  removeNewImages,
  shrinkBudget,
} from "./conversation";
import { backoffMs, isContextOverflow, toProviderError } from "./errors";
import { SiteKnowledge } from "./knowledge";
import type { ModelConfig, ModelReply, ModelRequest, RequestUsage } from "./model";
import { FILLER_REPLY } from "./model-request";
import { costOfReply } from "./prices";
import { offeredTools, SYSTEM_PROMPT, toolDefinitions, wrapUntrusted } from "./prompt";
import { describePage, describeResult, outcomeOf, toJpeg } from "./results";
import { approvalOptions } from "./risky-steps";
import type { EndStatus, Run, RunCall, RunStep, RunView, Turn } from "./run";
import { detectStuck, traceTurn } from "./stuck";

const MAX_TRIES = 5;
/** A provider that asks for a longer wait ends the run. */
const MAX_BACKOFF_MS = 120_000;
/** How many replies in a row may be cut off by their length. */
const MAX_CUT_OFFS = 3;
const MAX_OUTPUT_CHARS = 50_000;
/** A call gets this much of its result, however much the turn's earlier calls took. */
const MIN_OUTPUT_CHARS = 1000;
const MAX_CALLS_PER_TURN = 20;
const MAX_STEP_NAME_CHARS = 200;
const MAX_URLS = 100;

export interface LoopDependencies {
  approvals: Approvals;
  dispatcher: Dispatcher;
  queue: WriteQueue;
  settings: ReadonlySignal<Settings>;
  tools: ToolRegistry;
}

export type RunEnd = Pick<RunView, "result" | "reason" | "blocker" | "nextStep"> & { status: EndStatus };

const failed = (reason: string, result: string): RunEnd => ({ status: "failed", reason, result });

export class AgentLoop {
  readonly #tools: Tool[];
  #knowledge: SiteKnowledge;
  /** Whether the user has written something that the model has not been sent. */
  readonly #hasUnread = signal(false);
  /** Whether the run waits for a person: for an answer, or for them to hand control back. */
  readonly #isWaiting = computed(() => {
    const { queue, approvals } = this.deps;
    return queue.paused.value || approvals.pending.value.some(({ runId }) => runId === this.run.view.id);
  });
  /** Writes the last call's output again, without what the snapshot that follows it has too. */
  #shortenLastOutput: ((snapshot: string) => void) | undefined;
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
    this.steer();
    const stopWatching = whileSet(this.#isWaiting, (_, signal) => this.#pauseClock(signal));
    return await this.#runTurns().finally(stopWatching);
  }

  /**
   * Call this after adding to `run.view.messages`. An unread message cancels the request to the model, and
   * withdraws the run's open question or approval. An action that is under way is finished.
   */
  steer(): void {
    this.#hasUnread.value = this.run.view.messages?.some(({ isRead }) => !isRead) ?? false;
  }

  async #runTurns(): Promise<RunEnd> {
    const { run, deps, config } = this;
    const request = { system: SYSTEM_PROMPT, tools: toolDefinitions(this.#tools) };
    const setup = hashJson([config.provider, config.endpoint, config.model, request]);
    for (;;) {
      if (deps.queue.paused.peek()) await waitUntil(() => !deps.queue.paused.value, this.signal);
      this.signal.throwIfAborted();
      const limit = await this.#observe(setup);
      if (limit) return limit;
      const reply = await this.#askModel(request);
      if (!reply) continue;
      await this.#addUsage(reply);
      run.view.iteration++;
      const turn = addReply(run, reply);
      run.cutOffs = reply.isCutOff ? (run.cutOffs ?? 0) + 1 : 0;
      const end = turn.calls.length > 0 ? await this.#runCalls(turn) : this.#endOf(reply);
      if (end && !this.#hasUnread.peek()) return end;
    }
  }

  /** Reads the page and brings the conversation up to date. Returns how the run ended, if it is at a limit. */
  async #observe(setup: string): Promise<RunEnd | undefined> {
    const { run } = this;
    const { view } = run;
    const page = await this.#readPage();
    const knowledge = await this.#knowledge.sectionsFor(page.url);
    this.#shortenLastOutput?.(String(page.snapshot ?? ""));
    this.#shortenLastOutput = undefined;
    const last = run.turns.at(-1);
    if (this.#hasUnread.peek()) Object.assign(run, { traces: [], cutOffs: 0 });
    else if (last?.calls.length && !last.isReported) run.traces.push(traceTurn(last, page));
    const verdict = detectStuck(run.traces);
    if (verdict?.isFinal) return failed(verdict.reason, `The run is stuck. ${verdict.advice}`);
    const { maxCostUsd } = this.deps.settings.peek();
    if (view.iteration >= view.maxIterations)
      return failed("step_limit", `The run reached its limit of ${view.maxIterations} turns.`);
    if ((view.usage.costUsd ?? 0) >= maxCostUsd)
      return failed("cost_limit", `The run reached its cost limit of $${maxCostUsd}.`);
    const warning = verdict && `${verdict.advice} Try another way, or end the task.`;
    addObservation(run, { setup, page: describePage(run.nonce, page), knowledge, warning });
    this.#hasUnread.value = false;
    return undefined;
  }

  /** Returns how a reply with no call to run ends the run, or undefined if the model is asked again. */
  #endOf({ text, isCutOff, isRefused }: ModelReply): RunEnd | undefined {
    const answer = text.trim();
    if (isRefused)
      return failed("model_refused", `The model or its provider declined to go on.\n\n${answer}`.trim());
    if (isCutOff) {
      if ((this.run.cutOffs ?? 0) < MAX_CUT_OFFS) return undefined;
      const notice = `The model's reply was cut off at its length limit ${MAX_CUT_OFFS} times in a row.`;
      return failed("reply_cut_off", answer ? `${notice} The last one began:\n\n${answer}` : notice);
    }
    if (answer === FILLER_REPLY) return undefined;
    return answer
      ? { status: "completed", result: answer }
      : failed("empty_reply", "The model gave an empty reply.");
  }

  /** Runs `work` with a signal that aborts when the run stops, or when there is an unread message and `when` holds. */
  async #untilSteered<T>(when: () => boolean, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const [steered, ended] = [new AbortController(), new AbortController()];
    const reason = new ToolError("CANCELLED", "The user wrote a message instead of answering.", {
      next: "Follow their message.",
    });
    void waitUntil(() => this.#hasUnread.value && when(), ended.signal).then(
      (isSteered) => isSteered && steered.abort(reason),
    );
    return await work(AbortSignal.any([this.signal, steered.signal])).finally(() => ended.abort());
  }

  #call(name: string, args: unknown, options: CallOptions = {}): Promise<Result> {
    const { deps, run } = this;
    return this.#untilSteered(
      () => !options.isQuiet && this.#isWaiting.value,
      (signal) =>
        abortable(this.signal, deps.dispatcher.call(run.caller, name, args, { ...options, signal })),
    );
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
    const url = redactUrl((await withSiteUrl({ id: Number(page.tabId), url: page.url })).url);
    run.view.urls = [...run.view.urls.filter((other) => other !== url), url].slice(-MAX_URLS);
    if (!page.captchaPresent || run.handedOver.includes(url)) return page;
    run.handedOver.push(url);
    await this.#call("hand_over", { reason: "The page shows a CAPTCHA." });
    return this.#readPage();
  }

  #newKnowledge(): SiteKnowledge {
    return new SiteKnowledge(this.run, (name, args) => this.#call(name, args, { isQuiet: true }));
  }

  /** Gets the model's reply. Undefined if the user wrote meanwhile, or the conversation must be made shorter. */
  #askModel(request: Omit<ModelRequest, "messages">): Promise<ModelReply | undefined> {
    return this.#untilSteered(
      () => true,
      (signal) =>
        this.#askWithRetries(request, signal).catch((error: unknown) => {
          this.signal.throwIfAborted();
          if (signal.aborted) return undefined;
          throw error;
        }),
    );
  }

  /** Sends the conversation, and sends it again after a wait or without a screenshot that was refused. */
  async #askWithRetries(
    request: Omit<ModelRequest, "messages">,
    signal: AbortSignal,
  ): Promise<ModelReply | undefined> {
    const { run, config } = this;
    for (let tries = 1; ; tries++) {
      this.#setPhase("thinking");
      await this.save();
      const { callModel } = await import("./model");
      let used: RequestUsage | undefined;
      try {
        return await callModel(config, { ...request, messages: messagesOf(run) }, signal, (soFar) => {
          used = soFar;
        });
      } catch (error) {
        if (used) await this.#addUsage(used);
        signal.throwIfAborted();
        if (isContextOverflow(error) && shrinkBudget(run)) {
          this.#knowledge = this.#newKnowledge();
          return undefined;
        }
        const waitMs = backoffMs(error, tries, Date.now());
        if (waitMs === undefined && removeNewImages(run)) continue;
        if (waitMs === undefined || waitMs > MAX_BACKOFF_MS || tries >= MAX_TRIES)
          throw toProviderError(error, config);
        this.#setPhase("retrying");
        await this.save();
        await abortable(signal, sleep(waitMs));
      }
    }
  }

  async #addUsage(used: RequestUsage): Promise<void> {
    const { usage } = this.run.view;
    const cost = await costOfReply(this.config, used);
    const before = usage.requests === 0 ? 0 : usage.costUsd;
    usage.requests++;
    usage.inputTokens += used.inputTokens;
    usage.outputTokens += used.outputTokens;
    usage.costUsd = before === null || cost === null ? null : before + cost;
  }

  /** Runs a turn's calls in order. Returns how the run ended, if one of them ended it. */
  async #runCalls({ calls }: Turn): Promise<RunEnd | undefined> {
    let skipReason: string | undefined;
    let end: RunEnd | undefined;
    for (const [index, call] of calls.entries()) {
      if (this.#hasUnread.peek()) skipReason = "the user has written a message";
      if (index >= MAX_CALLS_PER_TURN) skipReason ??= `a reply may have ${MAX_CALLS_PER_TURN} calls`;
      if (skipReason) {
        Object.assign(call, { output: `Not run, since ${skipReason}.`, outcome: "not run" });
        continue;
      }
      const step = this.#addStep(call);
      await this.save();
      const { image_data, ...result } = await this.#runCall(call, step);
      if (typeof image_data === "string") await this.#attachImage(call, calls, image_data, result);
      this.#setOutput(call, calls, result);
      const { errorCode } = result;
      const tool = this.deps.tools.get(call.name);
      // A message that is typed while a question is open answers it.
      const hasFailed = errorCode !== undefined && !(tool?.returnsUserInput && this.#hasUnread.peek());
      Object.assign(step, hasFailed ? { state: "failed", error: errorCode } : { state: "done" });
      // The later calls were planned for a page on which this one had worked.
      if (hasFailed) skipReason = "an earlier call failed";
      else if (tool?.endsTask) {
        if (tool.endsTask === "partial") step.isBlocked = true;
        const { summary, reason, blocker, nextStep } = result as Record<string, string | undefined>;
        end = { status: tool.endsTask, result: summary ?? reason ?? "", blocker, nextStep };
        skipReason = "an earlier call ended the task";
      }
      await this.save();
    }
    return end;
  }

  /** Shows a call as a running step. */
  #addStep(call: RunCall): RunStep {
    const reason = call.args?.visual_reason;
    const name = typeof reason === "string" && reason.trim() ? reason : call.name.replaceAll("_", " ");
    const step: RunStep = {
      tool: call.name.slice(0, 60),
      name: name.slice(0, MAX_STEP_NAME_CHARS),
      state: "running",
    };
    this.run.view.steps.push(step);
    this.#setPhase("acting");
    call.isSent = true;
    return step;
  }

  /** Keeps a call's screenshot for the model, or says in `result` that the turn's screenshots are too large. */
  async #attachImage(call: RunCall, calls: RunCall[], png: string, result: Result): Promise<void> {
    const image = await toJpeg(png);
    const chars = calls.reduce((total, other) => total + (other.image?.length ?? 0), image.length);
    result.mime_type = undefined;
    if (chars <= MAX_IMAGE_CHARS / 2) call.image = image;
    else result.image = "It is too large to send. Take one screenshot a turn, of a smaller area.";
  }

  /** Sets what the model is told of a result. A turn's calls share a third of the budget. */
  #setOutput(call: RunCall, calls: RunCall[], result: Result): void {
    const { nonce, budget } = this.run;
    const room = calls.reduce((left, { output = "" }) => left - output.length, budget / 3);
    const maxChars = Math.max(MIN_OUTPUT_CHARS, Math.min(MAX_OUTPUT_CHARS, room));
    call.outcome = outcomeOf(result);
    call.isUserInput = result.success === true && this.deps.tools.get(call.name)?.returnsUserInput;
    this.#shortenLastOutput = (snapshot) => {
      call.output = call.isUserInput
        ? JSON.stringify(result)
        : wrapUntrusted(nonce, "tool", describeResult(result, maxChars, snapshot));
    };
    this.#shortenLastOutput("");
  }

  async #runCall({ name, args }: RunCall, step: RunStep): Promise<Result> {
    const tool = this.#tools.find((one) => one.name === name);
    if (!tool) return failureResult(new ToolError("UNKNOWN_TOOL", `There is no tool “${name}”.`));
    if (!args)
      return failureResult(new ToolError("INVALID_ARGUMENTS", "The arguments are not a JSON object."));
    const { confirmRisky } = this.deps.settings.peek();
    return this.#call(name, args, {
      plannedAt: this.#plannedAt,
      onNotApproved: () => {
        step.isRefused = true;
      },
      ...(confirmRisky && approvalOptions(tool, args, this.run.view.task, this.run.view.messages)),
    });
  }
}
