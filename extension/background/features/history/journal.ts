// The sessions that are still open: starts them, adds calls to them, and closes them.

import * as z from "zod/mini";
import { type Caller, isRemote } from "../../../shared/caller";
import { originOf } from "../../../shared/sites";
import type { FinishedCall } from "../../dispatch/dispatcher";
import type { StepLog } from "../../dispatch/step-log";
import type { Result } from "../../dispatch/tool";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { RunView } from "../autopilot/run";
import { redactSession, sanitizeText, sanitizeUrl, toStep } from "./sanitize";
import { MAX_ORIGINS, MAX_RESULT_CHARS, Session, trimToLimits } from "./session";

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
});
type SessionState = z.infer<typeof SessionState>;
export type SessionOutcome = Pick<Session, "status" | "result">;

const IDLE: SessionOutcome = { status: "idle", result: "" };

/** Runs one task on the history at a time. Reads wait too, so that each sees every call that ended before it. */
export const withHistoryLock = <T>(task: () => Promise<T>): Promise<T> =>
  navigator.locks.request("history", task) as Promise<T>;

/** Returns a session's `urls` and `origins` after it has worked in these pages and frames. */
function addVisits(
  { urls, origins }: Session,
  pageUrls: string[],
  frameOrigins: string[] = [],
): Pick<Session, "urls" | "origins"> {
  const allUrls = [...urls, ...pageUrls.filter((url) => /^https?:/.test(url)).map(sanitizeUrl)];
  const newOrigins = [...pageUrls, ...frameOrigins].map(originOf).filter(Boolean);
  return {
    urls: [...new Set(allUrls.reverse())].reverse(),
    origins: [...new Set([...origins, ...newOrigins])].slice(0, MAX_ORIGINS),
  };
}

const resultText = ({ summary, blocker, reason }: Result): string =>
  [summary ?? reason, blocker && `Blocked by: ${blocker}`].filter(Boolean).join("\n\n");

const ownerOf = (caller: Caller): string => caller.runId ?? caller.id;

/** Records open sessions. Its async methods must run inside `withHistoryLock`. */
export class Journal {
  readonly sessions = new Collection("open-sessions", Session);
  /** Tabs that agents' pages opened. They wait here because a click is recorded only after its tab opens. */
  #popups: { id: number; at: number }[] = [];

  static async load(stepLog: StepLog, onClose: (session: Session) => Promise<void>): Promise<Journal> {
    const states = await loadStored("session", "journal", withDefault(z.array(SessionState), []));
    return new Journal(stepLog, onClose, states);
  }

  private constructor(
    private readonly stepLog: StepLog,
    private readonly onClose: (session: Session) => Promise<void>,
    readonly states: Stored<SessionState[]>,
  ) {}

  /** Closes the sessions that cannot go on in a new worker: replays, and all from before the browser restarted. */
  async closeInterrupted(): Promise<void> {
    for (const session of await this.sessions.list()) {
      const hasState = this.#stateOf(session.id) !== undefined;
      const result = hasState
        ? "Chrome stopped the extension. A step that was under way may have run, and none was repeated."
        : "The browser or the extension was restarted.";
      if (!hasState || session.source === "replay")
        await this.close(session, { status: "interrupted", result }, session.steps.at(-1)?.at);
    }
    const open = await this.sessions.all();
    await this.states.save(this.states.peek().filter(({ id }) => open.has(id)));
  }

  /** Closes the sessions of MCP clients that have stopped calling. */
  async closeIdle(): Promise<void> {
    const running = this.stepLog.steps.peek().filter(({ state }) => state === "running");
    for (const { id, lastAt } of this.states.peek()) {
      const session = Date.now() - lastAt > MAX_IDLE_MS ? await this.sessions.get(id) : undefined;
      if (session?.source === "mcp" && !running.some(({ agent }) => agent === session.agent))
        await this.close(session, IDLE, lastAt);
    }
  }

  async start(
    caller: Caller,
    fields: Pick<Session, "id" | "task" | "source" | "startTime"> & { origins?: string[] },
  ): Promise<Session> {
    const { id } = fields;
    const state = { id, owner: ownerOf(caller), tabs: [], popups: [], secrets: [], lastAt: Date.now() };
    await this.states.save([...this.states.peek(), state]);
    return this.#save({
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
    await this.states.save(this.states.peek().map((one) => (one === state ? next : one)));

    step.isPopup = next.popups.includes(tabId ?? -1) || undefined;
    // A later step that happens to fit must not hide the gap before it.
    if (session.droppedSteps) session.droppedSteps++;
    else session.steps.push(step);
    const frameOrigins = step.elements?.map((element) => element?.origin ?? "");
    Object.assign(session, addVisits(session, [url, to], frameOrigins));
    if (session.source === "mcp" && tool.group === "visual" && typeof args.task === "string")
      session.task = sanitizeText(args.task);

    const status = result.errorCode ? undefined : tool.endsTask;
    if (session.source === "mcp" && status)
      return this.close(session, { status, result: resultText(result) });
    // A read reveals no secret that the earlier steps could hold, and redacting them all would slow the next call.
    await this.#save(session, tool.effect === "read" && secrets.length === 0 ? -1 : 0);
  }

  /** Starts, updates or closes the session of an autopilot run. Returns the session as it was before. */
  async recordRun(run: RunView, caller: Caller): Promise<Session | undefined> {
    const { id, task, startedAt: startTime, entry, provider, model, usage, status, result, blocker } = run;
    let before = await this.sessions.get(id);
    if (status === "running")
      before ??= await this.start(caller, { id, task, startTime, source: "autopilot" });
    if (!before) return undefined;
    const session = { ...before, entry, provider, model, usage, ...addVisits(before, run.urls) };
    if (status !== "running")
      await this.close(session, { status, result: resultText({ summary: result, blocker }) }, run.endedAt);
    else if (usage.requests !== before.usage?.requests) await this.#save(session);
    return before;
  }

  /** Ends a session and passes it to `onClose`. */
  async close(session: Session, { status, result }: SessionOutcome, endTime = Date.now()): Promise<void> {
    await this.onClose(
      this.#sanitize({ ...session, status, result: sanitizeText(result, MAX_RESULT_CHARS), endTime }),
    );
    await this.sessions.put(session.id, null);
    await this.states.save(this.states.peek().filter(({ id }) => id !== session.id));
  }

  #stateOf(sessionId: string): SessionState | undefined {
    return this.states.peek().find(({ id }) => id === sessionId);
  }

  /** Finds the session that a call belongs to. An MCP client that has none, or an idle one, gets a new one. */
  async #sessionFor({ caller, tool, step }: FinishedCall): Promise<Session | undefined> {
    const state = this.states.peek().find(({ owner }) => owner === ownerOf(caller));
    const session = state && (await this.sessions.get(state.id));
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

  /** Redacts a session and trims it to its limits. Only `steps.slice(fromStep)` are redacted. */
  #sanitize(session: Session, fromStep = 0): Session {
    const secrets = this.#stateOf(session.id)?.secrets ?? [];
    const redacted = redactSession({ ...session, steps: session.steps.slice(fromStep) }, secrets);
    return trimToLimits({ ...redacted, steps: [...session.steps.slice(0, fromStep), ...redacted.steps] });
  }

  async #save(session: Session, fromStep = 0): Promise<Session> {
    const sanitized = this.#sanitize(session, fromStep);
    await this.sessions.put(sanitized.id, sanitized);
    return sanitized;
  }
}
