// Lets a client bound its wait for a call. Past the bound the call goes on in the background, and the client
// can wait for it again or cancel it.
import { effect, type Signal, signal, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import type { Caller } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import { hideVaultSecrets } from "../../shared/redact";
import { keepWorkerAlive } from "../platform/alarms";
import { waitUntil } from "../platform/scoped";
import { coerce } from "./arguments";
import type { DispatchParts } from "./dispatcher";
import { failureResult } from "./failure";
import { type CallOptions, number, type Result } from "./tool";

/** The argument that bounds the wait. A client may pass it to any tool. */
export const WAIT_ARGUMENT = "max_wait_ms";
/** Well within the minute after which desktop clients cancel a call. */
export const RECOMMENDED_WAIT_MS = 45_000;
export const MAX_WAIT_MS = 600_000;
export const maxWait = number(0, MAX_WAIT_MS);
/** Calls that are running, or whose result has not been read. */
const MAX_CALLS_PER_AGENT = 16;
const RESULT_RETENTION_MS = 600_000;
/** A timer that is longer than this fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

type Waiter = Pick<CallOptions, "signal" | "progress">;

interface BackgroundCall {
  id: string;
  callerId: string;
  tool: string;
  startedAt: number;
  /** The site rules under which it started. */
  rules: string;
  /** Cancels it. */
  stop: AbortController;
  /** Aborts when it can no longer be asked for. */
  forgotten: AbortController;
  waiters: Set<Waiter>;
  /** The tool's latest report of its progress. */
  progress?: Result;
  result: Signal<Result | undefined>;
  wasRead: boolean;
}

export class BackgroundCalls {
  readonly #calls = new Map<string, BackgroundCall>();

  constructor(
    private readonly deps: DispatchParts<
      "agents" | "approvals" | "dispatcher" | "queue" | "tabAccess" | "tools"
    >,
  ) {
    const { agents } = deps;
    agents.busyChecks.add((id) => this.#callsOf(id).some(({ result }) => !result.peek()));
    // An agent that has left, or lost its access, leaves nothing running.
    effect(() => {
      const present = new Set(agents.list.value.map(({ id }) => id));
      untracked(() => {
        for (const call of this.#calls.values()) if (!present.has(call.callerId)) this.#forget(call);
      });
    });
  }

  /**
   * Runs a client's call. With `max_wait_ms` it answers within that time, and if need be with the call's status.
   * Cancelling until then stops the call, and so does reaching `accessEndsAt`, when the caller's access expires.
   */
  async call(
    caller: Caller,
    name: string,
    args: unknown,
    { accessEndsAt = Infinity, ...options }: CallOptions & { accessEndsAt?: number },
  ): Promise<Result> {
    const { dispatcher, tools } = this.deps;
    const given = (args as Result | null | undefined)?.[WAIT_ARGUMENT] ?? undefined;
    const tool = tools.get(name);
    if (given === undefined || !tool || WAIT_ARGUMENT in tool.input.shape)
      return dispatcher.call(caller, name, args, options);
    const waitMs = z.safeParse(maxWait, coerce(given, { type: "number" })).data;
    if (waitMs === undefined)
      return failureResult(
        new ToolError("INVALID_ARGUMENTS", `${WAIT_ARGUMENT}: expected a number from 0 to ${MAX_WAIT_MS}.`),
      );
    if (this.#callsOf(caller.id).filter(({ wasRead }) => !wasRead).length >= MAX_CALLS_PER_AGENT)
      return failureResult(
        new ToolError("QUEUE_FULL", `${MAX_CALLS_PER_AGENT} of this agent's calls are running or unread.`, {
          next: "Call wait_for_call or cancel_call on them.",
          callIds: this.#callsOf(caller.id).map(({ id }) => id),
        }),
      );

    const call = this.#add(caller, name, accessEndsAt);
    const callOptions: CallOptions = {
      ...options,
      isBackground: true,
      signal: call.stop.signal,
      progress: (report) => reportProgress(call, report),
    };
    const finished = dispatcher.call(caller, name, args, callOptions).then((result) => {
      call.result.value = result;
      this.#forgetAfter(call, RESULT_RETENTION_MS);
      return result;
    });
    await waitForResult(call, waitMs, options);
    if (options.signal?.aborted) call.stop.abort(options.signal.reason);
    else if (!call.result.peek()) return hideVaultSecrets({ success: true, ...this.#status(call) });
    this.#forget(call);
    return finished;
  }

  /** Gives a background call's result if it ends within `waitMs`, and else its status. Giving up leaves it running. */
  async wait(caller: Caller, id: string, waitMs: number, waiter: Waiter): Promise<Result> {
    const call = this.#require(caller, id);
    await waitForResult(call, waitMs, waiter);
    waiter.signal?.throwIfAborted();
    this.#requireSameRules(caller, call);
    const result = call.result.peek();
    if (result) call.wasRead = true;
    return result ?? this.#status(call);
  }

  /** Stops a background call, unless it has ended. */
  cancel(caller: Caller, id: string): void {
    this.#require(caller, id).stop.abort();
  }

  #add(caller: Caller, tool: string, accessEndsAt: number): BackgroundCall {
    const earlier = this.#callsOf(caller.id);
    const spare = earlier.length >= MAX_CALLS_PER_AGENT && earlier.find(({ wasRead }) => wasRead);
    if (spare) this.#forget(spare);
    const call: BackgroundCall = {
      id: `call_${crypto.randomUUID().slice(0, 8)}`,
      callerId: caller.id,
      tool,
      startedAt: Date.now(),
      rules: this.#rulesOf(caller),
      stop: new AbortController(),
      forgotten: new AbortController(),
      waiters: new Set(),
      result: signal(undefined),
      wasRead: false,
    };
    this.#calls.set(call.id, call);
    // Its result is only in memory.
    keepWorkerAlive(call.forgotten.signal);
    this.#forgetAfter(call, Math.min(accessEndsAt - Date.now(), MAX_TIMER_MS));
    return call;
  }

  #require(caller: Caller, id: string): BackgroundCall {
    const call = this.#calls.get(id);
    if (call?.callerId !== caller.id)
      throw new ToolError(
        "CALL_NOT_FOUND",
        `This agent has no call with that id. A result is kept for ${RESULT_RETENTION_MS / 60_000} minutes, and not if the extension restarts.`,
        { next: "Do not repeat the call yet. Use get_task_status or list_triggers, or read the page." },
      );
    this.#requireSameRules(caller, call);
    return call;
  }

  /** Ends a call whose result may tell of a site that the caller can no longer use. */
  #requireSameRules(caller: Caller, call: BackgroundCall): void {
    if (call.rules === this.#rulesOf(caller)) return;
    this.#forget(call);
    throw new ToolError(
      "SITE_NOT_ALLOWED",
      "The sites that this agent may use changed during the call, so it was ended and its result is withheld.",
      { outcome: "unknown", mayHaveExecuted: true, next: "Read the page to see whether it took effect." },
    );
  }

  #rulesOf(caller: Caller): string {
    return this.deps.tabAccess.policyFor(caller).fingerprint;
  }

  #status({ id, callerId, tool, startedAt, progress }: BackgroundCall): Result {
    const { approvals, queue } = this.deps;
    const isAsking = approvals.pending.peek().some(({ caller }) => caller?.id === callerId);
    return {
      status: "running",
      callId: id,
      tool,
      elapsed_ms: Date.now() - startedAt,
      progress,
      awaitsUser: isAsking || undefined,
      agentsPaused: queue.paused.peek() || undefined,
      next: "It has not finished. Call wait_for_call, and do not repeat it.",
    };
  }

  #callsOf(callerId: string): BackgroundCall[] {
    return [...this.#calls.values()].filter((call) => call.callerId === callerId);
  }

  #forgetAfter(call: BackgroundCall, delayMs: number): void {
    if (call.forgotten.signal.aborted) return;
    const timer = setTimeout(() => this.#forget(call), delayMs);
    call.forgotten.signal.addEventListener("abort", () => clearTimeout(timer));
  }

  #forget(call: BackgroundCall): void {
    this.#calls.delete(call.id);
    call.stop.abort();
    call.forgotten.abort();
  }
}

/** Passes a report on to whoever waits, and keeps it unless it is only the dispatcher's heartbeat. */
function reportProgress(call: BackgroundCall, report: Result): void {
  const { alive: _, ...details } = report;
  if (Object.keys(details).some((key) => key !== "message")) call.progress = details;
  for (const { progress } of call.waiters) progress?.(report);
}

/** Waits until the call has ended, `waitMs` has passed, or the waiter gives up. */
async function waitForResult(call: BackgroundCall, waitMs: number, waiter: Waiter): Promise<void> {
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), waitMs);
  call.waiters.add(waiter);
  await waitUntil(() => call.result.value, AbortSignal.any([timeUp.signal, waiter.signal ?? timeUp.signal]));
  call.waiters.delete(waiter);
  clearTimeout(timer);
}
