// Tasks for people: what the task boxes show, and the tasks that dashboards start, stop and are told of.

import { computed, effect, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import { plainFrame } from "../../../web/relay/compat/envelope";
import { type StockReport, taskFrame } from "../../../web/relay/compat/tasks";
import type { Refusal, TaskCommand } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { Readiness, TaskBoard } from "../../../web/relay/protocol/tasks";
import { codeOf, type ErrorCode } from "../../shared/errors";
import type { Autopilot } from "../features/autopilot/autopilot";
import type { Providers } from "../features/autopilot/providers";
import type { History } from "../features/history/history";
import { whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "../sharing/account";
import type { Connection } from "../sharing/connection";
import type { Preferences } from "../sharing/preferences";
import type { RemoteControl } from "../sharing/remote-control";
import type { Tabs } from "../sharing/tabs";
import {
  earlierTasks,
  metricsOf,
  type TaskRecord,
  taskForViewers,
  taskRecords,
  toWireTask,
  withoutText,
} from "./task-board";

/** Changes within this time reach viewers as one message. */
const TELL_GAP_MS = 50;
const REFUSED: Partial<Record<ErrorCode, Refusal>> = {
  INVALID_ARGUMENTS: "invalid-task",
  TASK_RUNNING: "task-running",
  PROVIDER_NOT_SET: "no-provider",
};

/** A null grant is the device key itself, which stock dashboards may hold. */
const Starter = z.nullable(z.object({ runId: z.string(), grantId: z.nullable(z.string()) }));
type Starter = z.infer<typeof Starter>;

interface TaskDependencies {
  account: Account;
  autopilot: Autopilot;
  preferences: Preferences;
  connection: Connection;
  history: History;
  providers: Providers;
  remote: RemoteControl;
  tabs: Tabs;
}

export class Tasks {
  readonly #starter: Stored<Starter>;
  readonly #resumedAt: Stored<number>;
  /** Why no dashboard may have a task. A lock counts, since a task could read the other tabs. */
  readonly #bar = computed((): Readiness | undefined => {
    const { paused, controlBlocked, locked } = this.deps.preferences;
    return paused.value ? "paused" : controlBlocked.value ? "barred" : locked.value ? "locked" : undefined;
  });
  /** The last body of each type that the present audience was sent. */
  readonly #told = new Map<string, string>();
  /** The dashboard's task whose end stock viewers have yet to hear. */
  #awaited: string | undefined;

  static async load(deps: TaskDependencies): Promise<Tasks> {
    return new Tasks(
      deps,
      await loadStored("session", "taskStarter", withDefault(Starter, null)),
      await loadStored("local", "sharingResumedAt", withDefault(z.number(), 0)),
    );
  }

  private constructor(
    private readonly deps: TaskDependencies,
    starter: Stored<Starter>,
    resumedAt: Stored<number>,
  ) {
    [this.#starter, this.#resumedAt] = [starter, resumedAt];
    const { remote, connection, preferences } = this.deps;
    remote.onTask = (sender, command) => this.#run(sender, command);
    connection.onReport.value = async () => this.#report(await this.#read());
    whileSet(preferences.paused, (_, life) =>
      life.addEventListener("abort", () => void this.#resumedAt.save(Date.now())),
    );
    this.#endWithAccess();
    this.#keepTelling();
  }

  /** For the extension's own pages. */
  async board(): Promise<TaskBoard> {
    const { readiness, tasks } = await this.#read();
    return { readiness, latest: tasks[0] ? toWireTask(tasks[0]) : null, earlier: earlierTasks(tasks) };
  }

  async #read(): Promise<{ readiness: Readiness; tasks: TaskRecord[]; metrics: object }> {
    const { autopilot, history, providers } = this.deps;
    // The run is read first, so that the record is at least as new.
    const run = autopilot.current.peek();
    const [sessions, { isReady }] = await Promise.all([history.list(), providers.state()]);
    const tasks = taskRecords(run, sessions);
    const metrics = metricsOf(tasks, sessions, Date.now());
    return { readiness: isReady ? "ready" : "no-provider", tasks, metrics };
  }

  async #run(sender: Watcher, command: TaskCommand): Promise<Refusal | undefined> {
    const { autopilot, remote, tabs } = this.deps;
    if (command.type === "stop-task") {
      // A stock dashboard is told of no other tasks.
      const isKnown = sender.dialect === "native" || autopilot.current.value?.entry === "dashboard";
      return isKnown && (await autopilot.stop()) ? undefined : "no-task";
    }
    if (this.#bar.value) return "locked";
    if ((remote.controller.value ?? sender).peer !== sender.peer) return "busy";
    const { kind, tabId } = tabs.target.value ?? {};
    try {
      const runId = await autopilot.start(
        command.task,
        "dashboard",
        kind === "shareable" ? tabId : undefined,
      );
      this.#awaited = runId;
      // The task would wait for as long as its sender kept control.
      remote.release();
      await this.#starter.save({ runId, grantId: sender.grantId });
      return undefined;
    } catch (error) {
      console.info("FSB did not start a dashboard's task:", error);
      return REFUSED[codeOf(error)] ?? "task-failed";
    }
  }

  #endWithAccess(): void {
    const { autopilot, account, connection } = this.deps;
    effect(() => {
      const [run, starter] = [autopilot.current.value, this.#starter.value];
      if (run?.status !== "running" || run.entry !== "dashboard") return;
      const grantId = starter?.runId === run.id ? starter.grantId : null;
      // A device that has just paired is in the room before it is in the list of grants.
      const hasAccess =
        grantId === null
          ? account.isRegistered.value
          : account.registration.value?.grants.some(({ id }) => id === grantId) ||
            connection.watchers.value.some((watcher) => watcher.grantId === grantId);
      if (this.#bar.value || !hasAccess) untracked(() => void autopilot.stop());
    });
  }

  /** While the owner shares nothing, a dashboard still learns that its task is over. */
  #seen(tasks: TaskRecord[]): TaskRecord[] {
    const bar = this.#bar.peek();
    if (bar === "paused" || bar === "barred")
      return tasks
        .filter((task) => task.isFromDashboard)
        .slice(0, 1)
        .map(withoutText);
    const rules = this.deps.tabs.rules.peek();
    const sharing = { rules, isLocked: bar === "locked", resumedAt: this.#resumedAt.peek() };
    return tasks.map((task) => taskForViewers(task, sharing));
  }

  /** A stock frame reaches every stock viewer, so one that may only watch leaves all without the words. */
  #report({ tasks, metrics }: { tasks: TaskRecord[]; metrics: object }): StockReport {
    const stock = this.deps.connection.watchers.peek().filter(({ dialect }) => dialect === "stock");
    if (!stock.some(({ scope }) => scope === "control")) return {};
    const [task] = this.#seen(tasks.filter(({ isFromDashboard }) => isFromDashboard).slice(0, 1));
    if (stock.every(({ scope }) => scope === "control") && !this.#bar.peek()) return { task, metrics };
    return { task: task && { ...withoutText(task), costUsd: null } };
  }

  #keepTelling(): void {
    const { autopilot, history, providers, connection, tabs } = this.deps;
    const audience = computed(() =>
      JSON.stringify(connection.watchers.value.filter(({ scope }) => scope === "control")),
    );
    let isDue = false;
    const tell = async () => {
      isDue = false;
      await this.#tell();
    };
    const schedule = () => {
      if (!isDue) setTimeout(() => navigator.locks.request("tasks", tell).catch(console.warn), TELL_GAP_MS);
      isDue = true;
    };
    // Nothing is assumed of what reached anyone before a viewer came or the link was lost.
    whileSet(audience, () => this.#told.clear());
    effect(() => {
      if (audience.value === "[]") return;
      for (const cause of [autopilot.current, history.source.changes, providers.saved, tabs.rules, this.#bar])
        void cause.value;
      schedule();
    });
  }

  async #tell(): Promise<void> {
    const { connection } = this.deps;
    const read = await this.#read();
    const publisher = connection.publisher.peek();
    const audience = connection.watchers.peek().filter(({ scope }) => scope === "control");
    const isNews = (name: string, value: unknown) => {
      const [before, now] = [this.#told.get(name), JSON.stringify(value)];
      this.#told.set(name, now);
      return before !== now;
    };

    const tasks = this.#seen(read.tasks);
    const replies = [
      {
        type: "task",
        readiness: this.#bar.peek() ?? read.readiness,
        latest: tasks[0] ? toWireTask(tasks[0]) : null,
      },
      { type: "earlier-tasks", earlier: earlierTasks(tasks) },
    ];
    for (const reply of replies.filter((reply) => isNews(reply.type, reply)))
      for (const { peer, dialect } of audience)
        if (dialect === "native") publisher?.link.send(Kind.Reply, reply, peer);

    if (!audience.some(({ dialect }) => dialect === "stock")) return;
    const { task, metrics } = this.#report(read);
    if (isNews("status", true)) publisher?.sendStockStatus();
    // An end is sent once, since it freezes a stock dashboard's preview. Late viewers find it in the status.
    if (task && isNews("stock-task", task) && (task.status === "running" || task.id === this.#awaited)) {
      this.#awaited = task.status === "running" ? task.id : undefined;
      publisher?.link.sendText(taskFrame(task));
    }
    if (metrics && isNews("metrics", metrics)) publisher?.link.sendText(plainFrame("ext:metrics", metrics));
  }
}
