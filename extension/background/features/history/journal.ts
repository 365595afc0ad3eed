// The sessions that are still open: starts them, adds calls to them, and closes them.

import * as z from "zod/mini";
import { type Caller, isRemote } from "../../../shared/caller";
import { isSameValue } from "../../../shared/merge-values";
import { originOf } from "../../../shared/sites";
import type { FinishedCall } from "../../dispatch/dispatcher";
import type { StepLog } from "../../dispatch/step-log";
import type { Result } from "../../dispatch/tool";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { OUTCOME_UNKNOWN, type RunView } from "../autopilot/run";
import { applyChange, OpenSessions, type SessionChange } from "./open-sessions";
import { redactSession, sanitizeText, sanitizeUrl, toCutOffStep, toStep } from "./sanitize";
import {
  CUT_NOTICE,
  hasRoomFor,
  MAX_MESSAGES_CHARS,
  MAX_RESULT_CHARS,
  type Session,
  type SessionStep,
  trimToLimits,
} from "./session";
import type { SessionStore } from "./store";

/** An MCP client's session ends after this long without a call. */
const MAX_IDLE_MS = 60_000;
const MAX_SECRETS = 100;
const MAX_POPUPS = 100;

/** What an open session needs besides its record. It is never on disk, and goes when the browser closes. */
const SessionState = z.object({
  id: z.string(),
  /** The id of the autopilot's run, or else of the caller. */
  owner: z.string(),
  /** The tabs that it used, in order of first use. */
  tabs: z.array(z.number()),
  /** The tabs that its pages opened. */
  popups: z.array(z.number()),
  /** What it typed into secret fields, to be redacted from its other steps too. */
  secrets: z.array(z.string()),
  /** The time of its latest call. */
  lastAt: z.number(),
  /** How many steps it has recorded that a restart of the worker cut off. */
  cutOffSteps: z.optional(z.number()),
});
type SessionState = z.infer<typeof SessionState>;
export type SessionOutcome = Pick<Session, "status" | "result">;

/** The change that adds a step to a session, or counts it as dropped if the session is full. */
const changeForStep = (session: Session, step: SessionStep): SessionChange =>
  hasRoomFor(session, step)
    ? { steps: [step] }
    : { steps: [], fields: { droppedSteps: (session.droppedSteps ?? 0) + 1 } };

const IDLE: SessionOutcome = { status: "idle", result: "" };

/** Runs one task on the history at a time. Reads wait too, so that each sees every call that ended before it. */
export const withHistoryLock = <T>(task: () => Promise<T>): Promise<T> =>
  navigator.locks.request("history", task) as Promise<T>;

/** Returns the change that records work in these pages and frames. */
const visitsTo = (pageUrls: string[], frameOrigins: string[] = []): SessionChange => ({
  urls: pageUrls.filter((url) => /^https?:/.test(url)).map((url) => sanitizeUrl(url)),
  origins: [...pageUrls, ...frameOrigins].map(originOf).filter(Boolean),
});

const resultText = ({ summary, blocker, reason, nextStep }: Result): string =>
  [summary ?? reason, blocker && `Blocked by: ${blocker}`, nextStep && `Next: ${nextStep}`]
    .filter(Boolean)
    .join("\n\n");

/** Returns a run's steering messages as its session keeps them. One that is new gets the present time. */
function messagesOf(run: RunView, { messages: recorded }: Session): Session["messages"] {
  let charsLeft = MAX_MESSAGES_CHARS;
  return run.messages?.map(({ text, isRead = false }, index) => {
    const maxChars = Math.max(charsLeft, CUT_NOTICE.length);
    charsLeft -= text.length;
    return { ...(recorded?.[index] ?? { text: sanitizeText(text, maxChars), at: Date.now() }), isRead };
  });
}

const ownerOf = (caller: Caller): string => caller.runId ?? caller.id;

/** Records open sessions. Its async methods must run inside `withHistoryLock`. */
export class Journal {
  readonly endListeners = new Set<(session: Session) => void>();
  /** Tabs that agents' pages opened. They wait here because a click is recorded only after its tab opens. */
  #popups: { id: number; at: number }[] = [];

  static async load(stepLog: StepLog, ended: SessionStore): Promise<Journal> {
    const states = await loadStored("session", "journal", withDefault(z.array(SessionState), []));
    return new Journal(stepLog, ended, await OpenSessions.load(), states);
  }

  private constructor(
    private readonly stepLog: StepLog,
    private readonly ended: SessionStore,
    readonly sessions: OpenSessions,
    readonly states: Stored<SessionState[]>,
  ) {}

  /** Closes the sessions that cannot go on in a new worker: replays, and all from before the browser restarted. */
  async closeInterrupted(): Promise<void> {
    for (const session of this.sessions.list()) {
      const hasState = this.#stateOf(session.id) !== undefined;
      const result = hasState
        ? "Chrome stopped the extension. A step that was under way may have run, and none was repeated."
        : "The browser or the extension was restarted.";
      // The worker may have stopped in the middle of `close`.
      if (await this.ended.get(session.id)) await this.#forget(session.id);
      else if (!hasState || session.source === "replay")
        await this.close(session, { status: "interrupted", result }, session.steps.at(-1)?.at);
    }
  }

  /** Closes the sessions of MCP clients that have stopped calling. */
  async closeIdle(): Promise<void> {
    const running = this.stepLog.steps.peek().filter(({ state }) => state === "running");
    for (const { id, lastAt } of this.states.peek()) {
      if (Date.now() - lastAt <= MAX_IDLE_MS) continue;
      const session = this.sessions.get(id);
      if (!session) await this.#forget(id);
      else if (session.source === "mcp" && !running.some(({ agent }) => agent === session.agent))
        await this.close(session, IDLE, lastAt);
    }
  }

  async start(
    caller: Caller,
    fields: Pick<Session, "id" | "task" | "source" | "startTime"> & { origins?: string[] },
  ): Promise<Session> {
    const [{ id }, owner] = [fields, ownerOf(caller)];
    // A state outlives a deleted session, since the client's next steps may repeat its secrets.
    const earlier = this.states.peek().find((one) => one.owner === owner);
    const state = { id, owner, tabs: [], popups: [], secrets: earlier?.secrets ?? [], lastAt: Date.now() };
    await this.states.save([...this.states.peek().filter((one) => one !== earlier), state]);
    const session = this.#redact({
      origins: [],
      ...fields,
      task: sanitizeText(fields.task),
      agent: caller.name.slice(0, 200),
      isDistant: isRemote(caller),
      status: "running",
      result: "",
      urls: [],
      steps: [],
    });
    await this.sessions.replace(id, session);
    return session;
  }

  /**
   * Deletes an open session. An MCP client's next call starts a new one. A run or a replay only loses its
   * steps so far: it is still going, and its record is where it is followed and its answer arrives.
   */
  async remove(id: string): Promise<void> {
    const session = this.sessions.get(id);
    if (!session) return;
    const { source, steps, droppedSteps = 0, deletedSteps = 0 } = session;
    const counts = {
      droppedSteps: undefined,
      deletedSteps: deletedSteps + steps.length + droppedSteps || undefined,
    };
    await this.sessions.replace(id, source === "mcp" ? null : { ...session, ...counts, steps: [], urls: [] });
  }

  recordPopup(tabId: number): void {
    this.#popups = [...this.#popups, { id: tabId, at: Date.now() }].slice(-MAX_POPUPS);
  }

  /** Adds a call to its caller's session as a step. An MCP client's call may also start or end the session. */
  async recordCall(call: FinishedCall): Promise<void> {
    const { caller, tool, result, args } = call;
    if (tool.skipsHistory || (tool.group === "observability" && !caller.runId)) return;
    const session = await this.#sessionFor(call);
    const state = session && this.#stateOf(session.id);
    if (!session || !state) return;

    const { tabId, url, to = "" } = call.step;
    const tabs = tabId === undefined ? state.tabs : [...new Set(state.tabs).add(tabId)];
    const { step, secrets } = toStep(call, tabId === undefined ? "" : `tab-${tabs.indexOf(tabId) + 1}`);
    const newPopups = this.#popups.flatMap(({ id, at }) => (at >= session.startTime ? id : []));
    const next = {
      ...state,
      tabs,
      popups: [...new Set([...state.popups, ...newPopups])].slice(-MAX_POPUPS),
      secrets: [...new Set([...state.secrets, ...secrets])].slice(-MAX_SECRETS),
      lastAt: Date.now(),
    };
    await this.#replaceState(state, next);

    step.isPopup = next.popups.includes(tabId ?? -1) || undefined;
    step.approval = call.step.approval;
    const frameOrigins = step.elements?.map((element) => element?.origin ?? "");
    const { steps, fields } = changeForStep(session, step);
    const isRenamed = session.source === "mcp" && tool.group === "visual" && typeof args.task === "string";
    // A read reveals no secret that the earlier steps could hold, and redacting them all would slow the next call.
    if (tool.effect !== "read" || secrets.length > 0) await this.#redactStored(session);
    await this.#append(session.id, {
      fields: {
        ...fields,
        ...(isRenamed && { task: sanitizeText(String(args.task)) }),
      },
      steps,
      ...visitsTo([url, to], frameOrigins),
    });

    const status = result.errorCode ? undefined : tool.endsTask;
    if (session.source === "mcp" && status)
      await this.close(this.sessions.get(session.id) ?? session, { status, result: resultText(result) });
  }

  /** Starts, updates or closes the session of an autopilot run. Returns the session as it was before. */
  async recordRun(run: RunView, caller: Caller): Promise<Session | undefined> {
    const { id, task, startedAt: startTime, entry, provider, model, usage, status } = run;
    await this.#recordCutOffSteps(run);
    let before = this.sessions.get(id);
    if (status === "running")
      before ??= await this.start(caller, { id, task, startTime, source: "autopilot" });
    if (!before) return undefined;
    const fields = { entry, provider, model, usage, context: run.context, messages: messagesOf(run, before) };
    const change = { fields, ...visitsTo(run.urls) };
    if (status === "running") await this.#append(id, change);
    else {
      const result = resultText({ summary: run.result, blocker: run.blocker, nextStep: run.nextStep });
      await this.close(applyChange(before, change), { status, result }, run.endedAt);
    }
    return before;
  }

  /** Adds the steps that a restart of the worker cut off. Their calls never end, so `recordCall` misses them. */
  async #recordCutOffSteps({ id, steps, urls }: RunView): Promise<void> {
    const state = this.#stateOf(id);
    const cutOff = steps.filter(({ error }) => error === OUTCOME_UNKNOWN);
    const unrecorded = cutOff.slice(state?.cutOffSteps);
    if (!state || unrecorded.length === 0) return;
    const next = { ...state, cutOffSteps: cutOff.length };
    await this.#replaceState(state, next);
    for (const { tool, name } of unrecorded) {
      const session = this.sessions.get(id);
      if (!session) return;
      await this.#append(id, changeForStep(session, toCutOffStep(tool, name, urls.at(-1) ?? "")));
    }
  }

  async #replaceState(state: SessionState, next: SessionState): Promise<void> {
    await this.states.save(this.states.peek().map((one) => (one === state ? next : one)));
  }

  /** Removes the secrets that are known by now from every open session, whichever agent typed them. */
  async redactAll(): Promise<void> {
    for (const session of this.sessions.list()) await this.#redactStored(session);
  }

  /** Ends a session: moves it to the store, and tells `endListeners`. */
  async close(session: Session, { status, result }: SessionOutcome, endTime = Date.now()): Promise<void> {
    const outcome = { status, result: sanitizeText(result, MAX_RESULT_CHARS), endTime };
    const ended = trimToLimits(this.#redact({ ...session, ...outcome }));
    await this.ended.add(ended);
    for (const listener of this.endListeners) queueMicrotask(() => listener(ended));
    await this.#forget(session.id);
  }

  async #forget(sessionId: string): Promise<void> {
    await this.sessions.replace(sessionId, null);
    await this.states.save(this.states.peek().filter(({ id }) => id !== sessionId));
  }

  #stateOf(sessionId: string): SessionState | undefined {
    return this.states.peek().find(({ id }) => id === sessionId);
  }

  /** Finds the session that a call belongs to. An MCP client that has none, or an idle one, gets a new one. */
  async #sessionFor({ caller, tool, step }: FinishedCall): Promise<Session | undefined> {
    const state = this.states.peek().find(({ owner }) => owner === ownerOf(caller));
    const session = state && this.sessions.get(state.id);
    if (caller.runId || caller.kind === "replay") return session;
    if (session && step.at - state.lastAt <= MAX_IDLE_MS) return session;
    if (session) await this.close(session, IDLE, state.lastAt);
    if (tool.endsTask) return undefined;
    return this.start(caller, {
      id: `session_${crypto.randomUUID()}`,
      task: step.reason || `Work by ${step.agent}`,
      source: "mcp",
      startTime: step.at,
    });
  }

  /** Removes the secrets that are known by now from a session. */
  #redact(session: Session): Session {
    return redactSession(session, this.#stateOf(session.id)?.secrets ?? []);
  }

  /** Rewrites a stored session if it holds a secret that became known after it was written. */
  async #redactStored(session: Session): Promise<void> {
    const redacted = this.#redact(session);
    if (!isSameValue(redacted, session)) await this.sessions.replace(session.id, redacted);
  }

  /** Redacts a change, and appends the parts of it that the session does not have yet. */
  async #append(
    id: string,
    { fields = {}, steps = [], urls = [], origins = [] }: SessionChange,
  ): Promise<void> {
    const session = this.sessions.get(id);
    if (!session) return;
    const redacted = this.#redact({ ...session, ...fields, steps, urls });
    const changed = (Object.keys(fields) as (keyof Session)[]).filter(
      (name) => !isSameValue(redacted[name], session[name]),
    );
    // The latest address must come last, even if the session has been there before.
    const isNewUrl = (url: string) =>
      url === redacted.urls.at(-1) ? url !== session.urls.at(-1) : !session.urls.includes(url);
    const change = {
      fields: Object.fromEntries(changed.map((name) => [name, redacted[name]])),
      steps: redacted.steps,
      urls: redacted.urls.filter(isNewUrl),
      origins: [...new Set(origins)].filter((origin) => !session.origins.includes(origin)),
    };
    const parts = Object.entries(change).filter(([, part]) => Object.keys(part).length > 0);
    if (parts.length > 0) await this.sessions.append(id, Object.fromEntries(parts));
  }
}
