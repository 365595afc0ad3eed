// The record of agents' sessions, as the rest of the extension sees it.

import { computed, effect, type ReadonlySignal, untracked } from "@preact/signals-core";
import type { Settings } from "../../../shared/settings";
import type { StepLog } from "../../dispatch/step-log";
import { scheduleRepeating } from "../../platform/alarms";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { Autopilot } from "../autopilot/autopilot";
import type { Usage } from "../autopilot/run";
import type { Source } from "../sync/sync";
import { touches } from "./access";
import { inTurn, Journal } from "./journal";
import { type Manifest, manifestOf } from "./manifest";
import { type ReplayDependencies, Replays } from "./replays";
import { type Log, logsOf, MAX_LOGS, type Session, type Summary, summarise } from "./session";
import { Store } from "./store";
import { Ledger, NO_TOKENS, recent, since, spent, type Tokens, type UsageDay } from "./usage";

interface HistoryDependencies extends ReplayDependencies {
  autopilot: Autopilot;
  settings: ReadonlySignal<Settings>;
  stepLog: StepLog;
}

export class History {
  /** Changes whenever a session does. */
  readonly changes: ReadonlySignal<number>;
  /** The ended sessions, for sync. */
  readonly source: Source;
  readonly replays: Replays;
  readonly #store: Store;
  readonly #journal: Journal;
  readonly #ledger: Stored<Ledger>;

  static async load(deps: HistoryDependencies): Promise<History> {
    const store = new Store((session) => !touches(session, deps.settings.peek().neverShare));
    const onEnd = new Set<(session: Session) => void>();
    const journal = await Journal.load(deps.stepLog, async (session) => {
      await store.add(session);
      for (const listener of onEnd) queueMicrotask(() => listener(session));
    });
    const ledger = await loadStored("local", "usage", withDefault(Ledger, { days: [], total: NO_TOKENS }));
    return new History(deps, store, journal, ledger, onEnd);
  }

  private constructor(
    private readonly deps: HistoryDependencies,
    store: Store,
    journal: Journal,
    ledger: Stored<Ledger>,
    /** Told of each session that ends in this browser, never of one that comes by sync. */
    readonly onEnd: Set<(session: Session) => void>,
  ) {
    [this.#store, this.#journal, this.#ledger] = [store, journal, ledger];
    this.source = store.source;
    this.replays = new Replays(deps, journal, (id) => this.manifest(id));
    this.changes = computed(() => Number(store.source.changes.value) + journal.open.changes.value);
    this.#recordWork();
  }

  /** Feeds the journal with tool calls, the autopilot's runs and the tabs that pages open. */
  #recordWork(): void {
    const [{ agents, autopilot, dispatcher }, journal] = [this.deps, this.#journal];
    const later = (task: () => Promise<void>) => void inTurn(task).catch(console.warn);
    later(() => journal.recover());
    chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
      if (agents.ownerOf(sourceTabId)) journal.opened(tabId);
    });
    dispatcher.listeners.add((call) => later(() => journal.note(call)));
    effect(() => {
      const [run, caller] = [autopilot.current.value, untracked(() => autopilot.caller)];
      if (!run || !caller) return;
      later(async () => {
        const before = await journal.follow(run, caller);
        if (before) await this.spend(run.provider, run.model, since(run.usage, before.usage));
      });
    });
    scheduleRepeating(
      "history",
      0.5,
      () => journal.live.value.length > 0,
      () => inTurn(() => journal.sweep()),
    );
  }

  /** Newest first. */
  list(): Promise<Summary[]> {
    return inTurn(async () => {
      await this.#journal.sweep();
      const open = (await this.#journal.open.list()).map(summarise);
      const ended = (await this.#store.list()).filter(({ id }) => !open.some((one) => one.id === id));
      return [...open, ...ended].sort((a, b) => b.startTime - a.startTime);
    });
  }

  get(id: string): Promise<Session | undefined> {
    return inTurn(async () => (await this.#journal.open.get(id)) ?? this.#store.get(id));
  }

  /** Every session with its steps, newest first. */
  async all(): Promise<Session[]> {
    const sessions = await Promise.all((await this.list()).map(({ id }) => this.get(id)));
    return sessions.filter((session) => session !== undefined);
  }

  /** The latest lines, oldest first. */
  async logs(
    { sessionId, count = 50 }: { sessionId?: string; count?: number } = {},
    isShown: (session: Session) => boolean = () => true,
  ): Promise<Log[]> {
    const sessions = sessionId ? [await this.get(sessionId)] : await this.all();
    const logs = sessions
      .flatMap((session) => (session && isShown(session) ? logsOf(session) : []))
      .sort((a, b) => a.timestamp - b.timestamp);
    return logs.slice(Math.max(0, logs.length - Math.min(Math.floor(count), MAX_LOGS)));
  }

  async manifest(
    id: string,
    isShown: (session: Session) => boolean = () => true,
  ): Promise<Manifest | undefined> {
    const session = await this.get(id);
    return session && isShown(session)
      ? manifestOf(session, await this.#store.verify(session), this.deps.tools)
      : undefined;
  }

  /** The owner has read the manifest with this hash, and approves. Returns the id of the replay's session. */
  replay(id: string, manifestHash: string): Promise<string> {
    return this.replays.start(id, manifestHash);
  }

  async stopReplay(): Promise<void> {
    this.replays.stop();
  }

  /** Only a session that has ended can be deleted. */
  remove(id: string): Promise<void> {
    return inTurn(() => this.#store.remove(id));
  }

  clear(): Promise<void> {
    return inTurn(async () => {
      for (const { id } of await this.#store.list()) await this.#store.remove(id);
    });
  }

  /** By day and model, oldest first. */
  usage(): Promise<UsageDay[]> {
    return inTurn(async () => recent(this.#ledger.peek().days, Date.now()));
  }

  /** Since the extension was installed. */
  get tokens(): Tokens {
    return this.#ledger.peek().total;
  }

  /** Counts requests to a model. The autopilot's are counted without this being called. */
  async spend(provider: string, model: string, usage: Usage): Promise<void> {
    if (usage.requests <= 0) return;
    await this.#ledger.save(spent(this.#ledger.peek(), provider, model, usage, Date.now()));
    notifyUi();
  }
}
