// The history of agents' sessions and model usage: what the tools, the options page and other features call.

import { effect, untracked } from "@preact/signals-core";
import { toLine } from "../../../../web/util/text";
import type { DispatchParts } from "../../dispatch/dispatcher";
import { scheduleRepeating } from "../../platform/alarms";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { Autopilot } from "../autopilot/autopilot";
import type { Usage } from "../autopilot/run";
import type { SyncSource } from "../sync/sync";
import { sessionInvolves } from "./access";
import { type DescribedStep, describeStep } from "./describe-step";
import { Journal, withHistoryLock } from "./journal";
import { buildManifest, type Manifest } from "./manifest";
import { type ReplayDependencies, Replays } from "./replays";
import { redactEndedSession } from "./sanitize";
import { type LogLine, logsOf, MAX_LOGS, type Session, type SessionSummary, summarise } from "./session";
import { SessionStore } from "./store";
import type { TypedSecretTracker } from "./typed-secret-tracker";
import { addUsage, NO_USAGE, recentDays, type Tokens, type UsageDay, UsageLog, usageSince } from "./usage";

interface HistoryDependencies extends ReplayDependencies, DispatchParts<"settings" | "stepLog"> {
  autopilot: Autopilot;
  secretTracker: TypedSecretTracker;
}

type SessionFilter = (session: Session) => boolean;

export class History {
  readonly syncSource: SyncSource;
  readonly replays: Replays;
  /** Called with each session that ends in this browser, never with one that comes by sync. */
  readonly endListeners: Set<(session: Session) => void>;
  /** Called with the id of each session that is deleted: by the user, by sync, or to make room. */
  readonly deleteListeners: Set<(id: string) => void>;

  static async load(deps: HistoryDependencies): Promise<History> {
    const store = new SessionStore((session) => !sessionInvolves(session, deps.settings.peek().neverShare));
    const journal = await Journal.load(deps.stepLog, store);
    const usageLog = await loadStored("local", "usage", withDefault(UsageLog, NO_USAGE));
    return new History(deps, store, journal, usageLog);
  }

  private constructor(
    private readonly deps: HistoryDependencies,
    private readonly store: SessionStore,
    private readonly journal: Journal,
    private readonly usageLog: Stored<UsageLog>,
  ) {
    this.syncSource = store.syncSource;
    this.endListeners = journal.endListeners;
    this.deleteListeners = store.deleteListeners;
    this.replays = new Replays(deps, journal, (id) => this.manifest(id));
    this.#startRecording();
  }

  /** Feeds the journal with tool calls, the autopilot's runs and the tabs that pages open. */
  #startRecording(): void {
    const { agents, autopilot, dispatcher, secretTracker } = this.deps;
    const { journal } = this;
    const enqueue = (task: () => Promise<void>) => void withHistoryLock(task).catch(console.warn);
    enqueue(() => journal.closeInterrupted());
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      if (agents.ownerOf(sourceTabId)) journal.recordPopup(tabId);
    });
    dispatcher.listeners.add((call) => enqueue(() => journal.recordCall(call)));
    secretTracker.listeners.add(() => {
      enqueue(() => journal.redactAll());
      enqueue(() => this.store.rewrite(redactEndedSession));
    });
    effect(() => {
      const run = autopilot.current.value;
      const caller = untracked(() => autopilot.caller);
      if (!run || !caller) return;
      enqueue(async () => {
        const before = await journal.recordRun(run, caller);
        if (before) await this.#recordUsage(run.provider, run.model, usageSince(run.usage, before.usage));
      });
    });
    scheduleRepeating(
      "history",
      0.5,
      () => journal.states.value.length > 0,
      () => withHistoryLock(() => journal.closeIdle()),
    );
  }

  /** Lists open and ended sessions without their steps, newest first. */
  list(): Promise<SessionSummary[]> {
    return withHistoryLock(async () => {
      await this.journal.closeIdle();
      const open = this.journal.sessions.list().map(summarise);
      const ended = (await this.store.list()).filter(({ id }) => !open.some((one) => one.id === id));
      return [...open, ...ended].sort((a, b) => b.startTime - a.startTime);
    });
  }

  get(id: string): Promise<Session | undefined> {
    return withHistoryLock(async () => this.journal.sessions.get(id) ?? this.store.get(id));
  }

  /** Returns every session with its steps, newest first. */
  async all(): Promise<Session[]> {
    const sessions = await Promise.all((await this.list()).map(({ id }) => this.get(id)));
    return sessions.filter((session) => session !== undefined);
  }

  /** Resolves once everything that happened before the call is recorded, and `endListeners` have been called. */
  async flush(): Promise<void> {
    await withHistoryLock(async () => undefined);
  }

  /** Returns the latest log lines of one session or of all, oldest first. */
  async logs(
    { sessionId, count = 50 }: { sessionId?: string; count?: number } = {},
    isVisible: SessionFilter = () => true,
  ): Promise<LogLine[]> {
    const sessions = sessionId ? [await this.get(sessionId)] : await this.all();
    const logs = sessions
      .flatMap((session) => (session && isVisible(session) ? logsOf(session) : []))
      .sort((a, b) => a.timestamp - b.timestamp);
    return logs.slice(Math.max(0, logs.length - Math.min(Math.floor(count), MAX_LOGS)));
  }

  describeStep(step: DescribedStep): string {
    return describeStep(step, this.deps.tools);
  }

  /** Gives each tool's `textTargetArgument` by its name. The options page needs it to describe steps. */
  async textTargetArguments(): Promise<Record<string, string | undefined>> {
    return Object.fromEntries([...this.deps.tools].map(([name, tool]) => [name, tool.textTargetArgument]));
  }

  /** Returns what a replay of the session would do. */
  async manifest(id: string, isVisible: SessionFilter = () => true): Promise<Manifest | undefined> {
    const session = await this.get(id);
    return session && isVisible(session)
      ? buildManifest(session, await this.store.verify(session), this.deps.tools)
      : undefined;
  }

  /** Starts a replay that the owner approved after reading the manifest with this hash. Returns its session's id. */
  replay(id: string, manifestHash: string): Promise<string> {
    return this.replays.start(id, manifestHash);
  }

  async stopReplay(): Promise<void> {
    this.replays.stop();
  }

  /** Deletes a session. Of a run or a replay that is still going, it deletes the steps so far. */
  remove(id: string): Promise<void> {
    return withHistoryLock(() => this.#remove(id));
  }

  /** Does `remove` for every session. */
  clear(): Promise<void> {
    return withHistoryLock(async () => {
      this.deps.stepLog.remove(() => true);
      for (const { id } of [...this.journal.sessions.list(), ...(await this.store.list())])
        await this.#remove(id);
    });
  }

  async #remove(id: string): Promise<void> {
    const session = this.journal.sessions.get(id) ?? (await this.store.get(id));
    if (!session) return;
    const { agent, startTime, endTime = Date.now() } = session;
    this.deps.stepLog.remove(
      (step) => step.agent === toLine(agent) && step.at >= startTime && step.at <= endTime,
    );
    await this.journal.remove(id);
    if (!this.journal.sessions.get(id)) await this.store.remove(id);
  }

  /** Returns model usage by day and model, oldest first. */
  usage(): Promise<UsageDay[]> {
    return withHistoryLock(async () => recentDays(this.usageLog.peek().days, Date.now()));
  }

  /** The tokens used since the extension was installed. */
  get totalTokens(): Tokens {
    return this.usageLog.peek().total;
  }

  async #recordUsage(provider: string, model: string, usage: Usage): Promise<void> {
    if (usage.requests <= 0) return;
    await this.usageLog.save(addUsage(this.usageLog.peek(), provider, model, usage, Date.now()));
    notifyUi();
  }
}
