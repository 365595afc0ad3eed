// The sessions that are still open: it adds calls to them, and closes them.

import * as z from "zod/mini";
import type { Caller } from "../../../shared/caller";
import { isRemote } from "../../../shared/caller";
import { hideVaultSecrets } from "../../../shared/redact";
import { originOf } from "../../../shared/sites";
import type { FinishedCall } from "../../dispatch/dispatcher";
import type { StepLog } from "../../dispatch/step-log";
import type { Result } from "../../dispatch/tool";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { RunView } from "../autopilot/run";
import { cleanText, cleanUrl, stepOf, without } from "./scrub";
import { bounded, MAX_ORIGINS, Session } from "./session";

const IDLE_MS = 60_000;
const MAX_SECRETS = 100;
const MAX_POPUPS = 100;

/** What an open session needs besides its record. It is never on disk, and goes when the browser closes. */
const Live = z.object({
  id: z.string(),
  /** The run's id, or else the caller's. */
  owner: z.string(),
  tabs: z.array(z.number()),
  /** The tabs that its pages opened. */
  popups: z.array(z.number()),
  secrets: z.array(z.string()),
  lastAt: z.number(),
});
type Live = z.infer<typeof Live>;
export type Ending = Pick<Session, "status" | "result">;

/** Reads wait here too, so that each sees every call that ended before it. */
export const inTurn = <T>(task: () => Promise<T>): Promise<T> =>
  navigator.locks.request("history", task) as Promise<T>;

function visit(
  { urls, origins }: Session,
  pages: string[],
  frames: string[] = [],
): Pick<Session, "urls" | "origins"> {
  const all = [...urls, ...pages.filter((url) => /^https?:/.test(url)).map(cleanUrl)];
  const touched = [...pages, ...frames].map(originOf).filter(Boolean);
  return {
    urls: [...new Set(all.reverse())].reverse(),
    origins: [...new Set([...origins, ...touched])].slice(0, MAX_ORIGINS),
  };
}

export const resultOf = ({ summary, blocker, reason }: Result): string =>
  [summary ?? reason, blocker && `Blocked by: ${blocker}`].filter(Boolean).join("\n\n");

/** Its methods must be called `inTurn`. */
export class Journal {
  /** Tabs that an agent's pages opened, until a session uses them. A click is noted only after its tab opens. */
  #popups: { id: number; at: number }[] = [];
  readonly open = new Collection("open-sessions", Session);

  static async load(stepLog: StepLog, keep: (session: Session) => Promise<void>): Promise<Journal> {
    return new Journal(stepLog, keep, await loadStored("session", "journal", withDefault(z.array(Live), [])));
  }

  private constructor(
    private readonly stepLog: StepLog,
    readonly keep: (session: Session) => Promise<void>,
    readonly live: Stored<Live[]>,
  ) {}

  /** Ends what cannot go on in a new worker. */
  async recover(): Promise<void> {
    for (const session of await this.open.list()) {
      const isLive = this.live.peek().some(({ id }) => id === session.id);
      const result = isLive
        ? "Chrome stopped the extension. A step that was under way may have run, and none was repeated."
        : "The browser or the extension was restarted.";
      if (!isLive || session.source === "replay")
        await this.close(session, { status: "interrupted", result }, session.steps.at(-1)?.at);
    }
    const open = await this.open.all();
    await this.live.save(this.live.peek().filter(({ id }) => open.has(id)));
  }

  /** Closes the sessions of clients that have gone quiet. */
  async sweep(): Promise<void> {
    const busy = this.stepLog.steps.peek().filter(({ state }) => state === "running");
    for (const { id, lastAt } of this.live.peek()) {
      const session = Date.now() - lastAt > IDLE_MS ? await this.open.get(id) : undefined;
      if (session?.source === "mcp" && !busy.some(({ agent }) => agent === session.agent))
        await this.close(session, { status: "idle", result: "" }, lastAt);
    }
  }

  async start(
    caller: Caller,
    facts: Pick<Session, "id" | "task" | "source" | "startTime"> & { origins?: string[] },
  ): Promise<Session> {
    const live = {
      id: facts.id,
      owner: caller.runId ?? caller.id,
      tabs: [],
      popups: [],
      secrets: [],
      lastAt: Date.now(),
    };
    await this.live.save([...this.live.peek(), live]);
    return this.#save({
      origins: [],
      ...facts,
      task: cleanText(facts.task),
      agent: caller.name.slice(0, 200),
      isDistant: isRemote(caller),
      ...{ status: "running", result: "", urls: [], steps: [] },
    });
  }

  opened(tabId: number): void {
    this.#popups = [...this.#popups, { id: tabId, at: Date.now() }].slice(-MAX_POPUPS);
  }

  async note(call: FinishedCall): Promise<void> {
    const { caller, tool, result, args } = call;
    if (tool.skipsHistory || (tool.group === "observability" && !caller.runId)) return;
    const session = await this.#sessionFor(call);
    const live = this.live.peek().find(({ id }) => id === session?.id);
    if (!session || !live) return;
    const { tabId, url, to = "" } = call.step;
    const tabs = tabId === undefined ? live.tabs : [...new Set(live.tabs).add(tabId)];
    const { step, secrets } = stepOf(call, tabId === undefined ? "" : `tab-${tabs.indexOf(tabId) + 1}`);
    const known = [...new Set([...live.secrets, ...secrets])].slice(-MAX_SECRETS);
    const fresh = this.#popups.flatMap(({ id, at }) => (at >= session.startTime ? id : []));
    const popups = [...new Set([...live.popups, ...fresh])].slice(-MAX_POPUPS);
    step.isPopup = popups.includes(tabId ?? -1) || undefined;
    const next = { ...live, tabs, popups, secrets: known, lastAt: Date.now() };
    await this.live.save(this.live.peek().map((one) => (one === live ? next : one)));
    // A later step that happens to fit must not hide the gap before it.
    if (session.droppedSteps) session.droppedSteps++;
    else session.steps.push(step);
    Object.assign(
      session,
      visit(
        session,
        [url, to],
        step.elements?.map((marks) => marks?.origin ?? ""),
      ),
    );
    if (session.source === "mcp" && tool.group === "visual" && typeof args.task === "string")
      session.task = cleanText(args.task);
    const status = result.errorCode ? undefined : tool.endsTask;
    if (session.source === "mcp" && status) await this.close(session, { status, result: resultOf(result) });
    // A read reveals no secret that the earlier steps could hold, and scrubbing them all would slow the next call.
    else await this.#save(session, tool.effect === "read" && secrets.length === 0 ? -1 : 0);
  }

  /** Brings a run's session up to date. Returns the session as it was. */
  async follow(run: RunView, caller: Caller): Promise<Session | undefined> {
    const { id, task, startedAt: startTime, entry, provider, model, usage, status, result } = run;
    const before =
      (await this.open.get(id)) ??
      (status === "running"
        ? await this.start(caller, { id, task, startTime, source: "autopilot" })
        : undefined);
    if (!before) return undefined;
    const session = { ...before, entry, provider, model, usage, ...visit(before, run.urls) };
    if (status !== "running")
      await this.close(
        session,
        { status, result: resultOf({ summary: result, blocker: run.blocker }) },
        run.endedAt,
      );
    else if (usage.requests !== before.usage?.requests) await this.#save(session);
    return before;
  }

  async close(session: Session, { status, result }: Ending, endTime = Date.now()): Promise<void> {
    await this.keep(this.#clean({ ...session, status, result: cleanText(result), endTime }));
    await this.forget(session.id);
  }

  async forget(id: string): Promise<void> {
    await this.open.put(id, null);
    await this.live.save(this.live.peek().filter((one) => one.id !== id));
  }

  async #sessionFor({ caller, tool, step }: FinishedCall): Promise<Session | undefined> {
    const live = this.live.peek().find(({ owner }) => owner === (caller.runId ?? caller.id));
    const session = live && (await this.open.get(live.id));
    if (caller.runId || caller.kind === "replay") return session;
    if (session && step.at - live.lastAt <= IDLE_MS) return session;
    if (session) await this.close(session, { status: "idle", result: "" }, live.lastAt);
    if (tool.endsTask) return undefined;
    const [id, task] = [`session_${crypto.randomUUID()}`, step.reason || `Work by ${step.agent}`];
    return this.start(caller, { id, task, source: "mcp", startTime: step.at });
  }

  /** Steps before `from` are taken as clean. */
  #clean(session: Session, from = 0): Session {
    const { secrets = [] } = this.live.peek().find(({ id }) => id === session.id) ?? {};
    const rest = { ...session, steps: session.steps.slice(from) };
    const clean = without(secrets, hideVaultSecrets, rest);
    return bounded({ ...clean, steps: [...session.steps.slice(0, from), ...clean.steps] });
  }

  async #save(session: Session, from = 0): Promise<Session> {
    const clean = this.#clean(session, from);
    await this.open.put(clean.id, clean);
    return clean;
  }
}
