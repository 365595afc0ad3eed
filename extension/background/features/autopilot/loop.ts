// One run, from its first look at the page to its end: look, ask the model, act, check.
import { computed, type ReadonlySignal } from "@preact/signals-core";
import type { UserContent } from "ai";
import { abortable, sleep } from "../../../../web/util/async";
import { hashJson } from "../../../shared/canonical-json";
import { ToolError } from "../../../shared/errors";
import { redactUrl } from "../../../shared/redact";
import type { Settings } from "../../../shared/settings";
import { siteOf } from "../../../shared/sites";
import type { Approvals } from "../../dispatch/approvals";
import type { Dispatcher } from "../../dispatch/dispatcher";
import { failureResult } from "../../dispatch/failure";
import type { CallOptions, Result, Tool, ToolRegistry } from "../../dispatch/tool";
import type { WriteQueue } from "../../dispatch/write-queue";
import { waitUntil, whileSet } from "../../platform/scoped";
import { backoffMs, explain, isOverflow } from "./errors";
import type { Access, Reply } from "./model";
import { compact, compose, MAX_OUTPUT_CHARS, rules, toolSet, untrusted } from "./prompt";
import type { Ending, Run, RunStep, RunView, Turn } from "./run";
import { judge } from "./stuck";

const MAX_TRIES = 5;
/** A provider that asks for a longer wait ends the run. */
const MAX_BACKOFF_MS = 120_000;
const MIN_BUDGET_CHARS = 6000;
const MAX_CALLS_PER_TURN = 20;
const MAX_KNOWLEDGE_CHARS = 6000;
const MAX_URLS = 100;
const CONFIRM_TIMEOUT_MS = 300_000;

export interface LoopDependencies {
  approvals: Approvals;
  dispatcher: Dispatcher;
  queue: WriteQueue;
  settings: ReadonlySignal<Settings>;
  tools: ToolRegistry;
}

export type End = Pick<RunView, "result" | "reason" | "blocker" | "nextStep"> & { status: Ending };

const hash = (value: unknown): string => hashJson(value).slice(0, 16);

export class Loop {
  readonly #tools: Tool[];
  #known: { site: string; text: string } | undefined;
  #picture: string | undefined;
  #phase: RunView["phase"] = "thinking";
  #waitingSince: number | undefined;

  constructor(
    private readonly deps: LoopDependencies,
    readonly run: Run,
    readonly access: Access,
    readonly signal: AbortSignal,
    /** Shows the run as it is now, and resolves once that would survive the worker. */
    readonly save: () => Promise<void>,
  ) {
    const { fewerTools } = deps.settings.peek();
    this.#tools = [...deps.tools.values()].filter(
      ({ audience, slim, endsTask }) =>
        audience === "autopilot" || (!audience && (slim || endsTask || !fewerTools)),
    );
  }

  /** The time that counts against the limit. */
  get elapsedMs(): number {
    return (this.#waitingSince ?? Date.now()) - this.run.view.startedAt - this.run.waitedMs;
  }

  async go(): Promise<End> {
    const { queue, approvals } = this.deps;
    const isHeld = computed(
      () => queue.paused.value || approvals.pending.value.some(({ runId }) => runId === this.run.view.id),
    );
    const stopWatching = whileSet(isHeld, (_, life) => this.#hold(life));
    return await this.#steps().finally(stopWatching);
  }

  async #steps(): Promise<End> {
    const { run, deps } = this;
    const { view } = run;
    for (;;) {
      await waitUntil(() => !deps.queue.paused.value, this.signal);
      this.signal.throwIfAborted();
      const page = await this.#look();
      const last = run.turns.at(-1);
      if (last && run.traces.length < view.iteration) run.traces.push(this.#trace(last, page));
      const verdict = judge(run.traces);
      if (verdict?.isFinal)
        return { status: "failed", reason: verdict.reason, result: `The run is stuck. ${verdict.advice}` };
      const { maxCostUsd } = deps.settings.peek();
      if (view.iteration >= view.maxIterations)
        return {
          status: "failed",
          reason: "step_limit",
          result: `The run reached its limit of ${view.maxIterations} turns.`,
        };
      if ((view.usage.costUsd ?? 0) >= maxCostUsd)
        return {
          status: "failed",
          reason: "cost_limit",
          result: `The run reached its cost limit of $${maxCostUsd}.`,
        };

      const { text, calls, message } = await this.#think(
        page,
        verdict && `${verdict.advice} Try another way, or end the task.`,
      );
      view.iteration++;
      if (!message || calls.length === 0)
        return text.trim()
          ? { status: "completed", result: text.trim() }
          : { status: "failed", reason: "empty_reply", result: "The model gave an empty reply." };
      const turn: Turn = { message, calls };
      run.turns.push(turn);
      const end = await this.#act(turn);
      if (end) return end;
    }
  }

  #call(name: string, args: unknown, options: CallOptions = {}): Promise<Result> {
    return abortable(
      this.signal,
      this.deps.dispatcher.call(this.run.caller, name, args, { ...options, signal: this.signal }),
    );
  }

  #enter(phase: RunView["phase"]): void {
    this.#phase = phase;
    this.run.view.phase = this.#waitingSince === undefined ? phase : "waiting";
  }

  /** Stops the clock until `life` aborts. */
  #hold(life: AbortSignal): void {
    const since = Date.now();
    const show = (waitingSince?: number) => {
      this.#waitingSince = waitingSince;
      this.#enter(this.#phase);
      this.save().catch(console.warn);
    };
    show(since);
    life.addEventListener("abort", () => {
      this.run.waitedMs += Date.now() - since;
      show();
    });
  }

  /** The page's snapshot, or why there is none. A CAPTCHA goes to the user first. */
  async #look(): Promise<Result> {
    const { run } = this;
    const max_chars = Math.max(1000, Math.min(12_000, Math.round(run.budget / 4)));
    const page = await this.#call("get_page_snapshot", { max_chars }, { isQuiet: true });
    if (page.errorCode === "SHARING_STOPPED")
      throw new ToolError("SHARING_STOPPED", "The browser's owner stopped sharing.");
    if (typeof page.url !== "string") return page;
    const url = redactUrl(page.url);
    run.view.urls = [...run.view.urls.filter((one) => one !== url), url].slice(-MAX_URLS);
    if (!page.captchaPresent || run.handedOver.includes(url)) return page;
    run.handedOver.push(url);
    await this.#call("hand_over", { reason: "The page shows a CAPTCHA." });
    return this.#look();
  }

  /** The site's map and guide, and what is remembered of it and of the task. */
  async #knowledge(url: unknown): Promise<string> {
    const { nonce, view } = this.run;
    const site = (typeof url === "string" && siteOf(url)) || "";
    if (this.#known?.site === site) return this.#known.text;
    const [{ guide }, ...searches] = await Promise.all([
      this.#call("get_site_guide", { domain: site, task: view.task }, { isQuiet: true }),
      this.#call("search_memory", { query: view.task, domain: site || undefined }, { isQuiet: true }),
      // What was learned of a site helps a task that shares no word with it.
      site ? this.#call("search_memory", { query: "", domain: site }, { isQuiet: true }) : undefined,
    ]);
    const found = searches.flatMap((one) => (one?.results ?? []) as Result[]);
    const results = [...new Map(found.map(({ id, ...memory }) => [id, memory])).values()];
    const most = Math.min(MAX_KNOWLEDGE_CHARS, this.run.budget / 10);
    const part = (source: string, value: unknown) =>
      value ? `${untrusted(nonce, source, JSON.stringify(value).slice(0, most))}\n` : "";
    this.#known = {
      site,
      text: part("site guide and map", guide) + part("memory", results.length > 0 && results),
    };
    return this.#known.text;
  }

  async #think(page: Result, warning: string | undefined): Promise<Reply> {
    const { run, access, signal } = this;
    const { nonce } = run;
    let seen = page;
    for (let tries = 1; ; tries++) {
      this.#enter("thinking");
      const hint = seen.loginForm
        ? "The page has a login form. If the task needs it, try fill_credential, or else hand_over."
        : "";
      const now = seen.success
        ? untrusted(nonce, "page", String(seen.snapshot))
        : untrusted(nonce, "tool", `${seen.error} ${seen.next} ${JSON.stringify(seen.dialog ?? "")}`);
      const text = [await this.#knowledge(seen.url), "The page now:", now, hint, warning]
        .filter(Boolean)
        .join("\n");
      compact(run, text.length);
      await this.save();
      const content: UserContent = this.#picture
        ? [
            { type: "image", image: this.#picture, mediaType: "image/png" },
            { type: "text", text },
          ]
        : text;
      const messages = compose(run, content);
      const { askModel } = await import("./model");
      try {
        const reply = await askModel(
          access,
          { system: rules(nonce), messages, tools: toolSet(this.#tools) },
          signal,
        );
        this.#picture = undefined;
        this.#count(reply);
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const wait = backoffMs(error, tries, Date.now());
        if (isOverflow(error) && run.budget > MIN_BUDGET_CHARS) {
          run.budget = Math.max(MIN_BUDGET_CHARS, Math.min(run.budget, JSON.stringify(messages).length) / 2);
          [seen, this.#known] = [await this.#look(), undefined];
        } else if (wait === undefined && this.#picture) this.#picture = undefined;
        else if (wait === undefined || wait > MAX_BACKOFF_MS || tries >= MAX_TRIES)
          throw explain(error, access);
        else {
          this.#enter("retrying");
          await this.save();
          await abortable(signal, sleep(wait));
        }
      }
    }
  }

  #count({ inputTokens, outputTokens }: Reply): void {
    const [{ usage }, { price }] = [this.run.view, this.access];
    usage.requests++;
    usage.inputTokens += inputTokens;
    usage.outputTokens += outputTokens;
    usage.costUsd = price ? (usage.inputTokens * price[0] + usage.outputTokens * price[1]) / 1e6 : null;
  }

  async #act({ calls }: Turn): Promise<End | undefined> {
    const { view, nonce } = this.run;
    let hasFailed = false;
    for (const [index, call] of calls.entries()) {
      // The later calls were planned for a page on which the earlier ones had worked.
      if (hasFailed || index >= MAX_CALLS_PER_TURN) {
        Object.assign(call, {
          output: "Not run, since an earlier call failed or there were too many.",
          outcome: "not run",
        });
        continue;
      }
      const reason = call.args?.visual_reason;
      const step: RunStep = {
        tool: call.name.slice(0, 60),
        name: (typeof reason === "string" && reason.trim() ? reason : call.name.replaceAll("_", " ")).slice(
          0,
          200,
        ),
        state: "running",
      };
      view.steps.push(step);
      this.#enter("acting");
      call.isSent = true;
      await this.save();
      const { image_data, ...result } = await this.#perform(call.name, call.args);
      if (typeof image_data === "string") this.#picture = image_data;
      hasFailed = result.errorCode !== undefined;
      Object.assign(step, { state: hasFailed ? "failed" : "done", error: result.errorCode });
      call.outcome = hasFailed
        ? String(result.errorCode)
        : result.hadEffect === false
          ? "no effect"
          : result.hadEffect
            ? "worked"
            : "done";
      const output = JSON.stringify(result).slice(0, Math.min(MAX_OUTPUT_CHARS, this.run.budget / 3));
      call.output = call.name === "ask_user" ? output : untrusted(nonce, "tool", output);
      const status = hasFailed ? undefined : this.deps.tools.get(call.name)?.endsTask;
      const { summary, reason: why, blocker, nextStep } = result as Record<string, string | undefined>;
      if (status) return { status, result: summary ?? why ?? "", blocker, nextStep };
      await this.save();
    }
    return undefined;
  }

  async #perform(name: string, args: Result | undefined): Promise<Result> {
    if (!this.#tools.some((tool) => tool.name === name))
      return failureResult(new ToolError("UNKNOWN_TOOL", `There is no tool “${name}”.`));
    if (!args)
      return failureResult(new ToolError("INVALID_ARGUMENTS", "The arguments are not a JSON object."));
    const riskyStepApproval = {
      detail: (url: string) => `On ${redactUrl(url)}\nTask: ${this.run.view.task.slice(0, 500)}`,
      ownerOnly: false,
      timeoutMs: CONFIRM_TIMEOUT_MS,
    };
    return this.#call(name, args, this.deps.settings.peek().confirmRisky ? { riskyStepApproval } : {});
  }

  #trace({ calls }: Turn, page: Result): Run["traces"][number] {
    const acted = calls.filter(({ outcome }) => outcome !== "done");
    // Refs differ after each reload.
    const text = String(page.snapshot ?? page.errorCode).replace(/\be\d+\b/g, "");
    return {
      calls: hash(calls.map(({ name, args }) => [name, { ...args, visual_reason: undefined }])),
      page: hash(text),
      url: hash(page.url ?? ""),
      hadEffect: acted.length ? acted.some(({ outcome }) => outcome === "worked") : undefined,
    };
  }
}
