// Lists the autopilot's tasks for the task boxes, and lets dashboards start, stop and follow them.

import { computed, effect, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import { plainFrame } from "../../../web/relay/compat/envelope";
import { type StockReport, taskFrame } from "../../../web/relay/compat/tasks";
import type { Refusal, TaskCommand } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { Readiness, TaskBoard } from "../../../web/relay/protocol/tasks";
import { coalesce } from "../../../web/util/async";
import { codeOf, type ErrorCode } from "../../shared/errors";
import type { Providers } from "../features/autopilot/providers";
import type { History } from "../features/history/history";
import { whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "../sharing/account";
import type { SupervisorDependencies } from "./supervisor";
import {
  earlierTasks,
  latestTask,
  metricsOf,
  type TaskRecord,
  taskForViewers,
  taskRecords,
  withoutText,
} from "./task-board";

/** Changes within this time reach viewers as one message. */
const SEND_DELAY_MS = 50;
const REFUSALS: Partial<Record<ErrorCode, Refusal>> = {
  INVALID_ARGUMENTS: "invalid-task",
  TASK_RUNNING: "task-running",
  PROVIDER_NOT_SET: "no-provider",
};

/** Which grant started the running task. A null grant is the device key itself, which stock dashboards may hold. */
const Starter = z.nullable(z.object({ runId: z.string(), grantId: z.nullable(z.string()) }));
type Starter = z.infer<typeof Starter>;

const latestFromDashboard = (tasks: TaskRecord[]): TaskRecord[] =>
  tasks.filter(({ isFromDashboard }) => isFromDashboard).slice(0, 1);

interface TaskDependencies
  extends Pick<SupervisorDependencies, "autopilot" | "connection" | "preferences" | "remote" | "tabs"> {
  account: Account;
  history: History;
  providers: Providers;
}

export class Tasks {
  /** Why no dashboard may have a task. A lock counts, since a task could read the other tabs. */
  readonly #blocker = computed((): Readiness | undefined => {
    const { paused, controlBlocked, locked } = this.deps.preferences;
    return paused.value ? "paused" : controlBlocked.value ? "barred" : locked.value ? "locked" : undefined;
  });
  /** The last body of each type that the present viewers were sent. */
  readonly #lastSent = new Map<string, string>();
  /** The dashboard's task whose end stock viewers have yet to hear. */
  #unreportedTask: string | undefined;

  static async load(deps: TaskDependencies): Promise<Tasks> {
    return new Tasks(
      deps,
      await loadStored("session", "taskStarter", withDefault(Starter, null)),
      await loadStored("local", "sharingResumedAt", withDefault(z.number(), 0)),
    );
  }

  private constructor(
    private readonly deps: TaskDependencies,
    private readonly starter: Stored<Starter>,
    private readonly resumedAt: Stored<number>,
  ) {
    const { remote, connection, preferences } = this.deps;
    remote.onTask = (sender, command) => this.#handleCommand(sender, command);
    connection.onReport.value = async () => this.#stockReport(await this.#read());
    whileSet(preferences.paused, (_, ended) =>
      ended.addEventListener("abort", () => void this.resumedAt.save(Date.now())),
    );
    this.#stopWhenAccessEnds();
    this.#sendChanges();
  }

  /** Gives the tasks for the extension's own pages, which see all of them. */
  async board(): Promise<TaskBoard> {
    const { readiness, tasks } = await this.#read();
    return { readiness, latest: latestTask(tasks), earlier: earlierTasks(tasks) };
  }

  /** Finds one of the autopilot's tasks, with nothing hidden. */
  async find(id: string): Promise<TaskRecord | undefined> {
    return (await this.#read()).tasks.find((task) => task.id === id);
  }

  /** Gives a task as viewers with control may see it, or undefined while the owner shares nothing with them. */
  forNotification(task: TaskRecord): TaskRecord | undefined {
    const blocker = this.#blocker.peek();
    return blocker === "paused" || blocker === "barred" ? undefined : this.#forViewers([task])[0];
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

  async #handleCommand(sender: Watcher, command: TaskCommand): Promise<Refusal | undefined> {
    const { autopilot, remote, tabs } = this.deps;
    if (command.type === "stop-task") {
      // A stock dashboard is told of no other tasks.
      const isKnown = sender.dialect === "native" || autopilot.current.value?.entry === "dashboard";
      return isKnown && (await autopilot.stop()) ? undefined : "no-task";
    }
    if (this.#blocker.value) return "locked";
    if ((remote.controller.value ?? sender).peer !== sender.peer) return "busy";
    const { kind, tabId } = tabs.target.value ?? {};
    const sharedTabId = kind === "shareable" ? tabId : undefined;
    try {
      const runId = await autopilot.start(command.task, "dashboard", sharedTabId);
      this.#unreportedTask = runId;
      // The task would wait for as long as its sender kept control.
      remote.release();
      await this.starter.save({ runId, grantId: sender.grantId });
      return undefined;
    } catch (error) {
      console.info("FSB did not start a dashboard's task:", error);
      return REFUSALS[codeOf(error)] ?? "task-failed";
    }
  }

  #stopWhenAccessEnds(): void {
    const { autopilot, account, connection } = this.deps;
    effect(() => {
      const [run, starter] = [autopilot.current.value, this.starter.value];
      if (run?.status !== "running" || run.entry !== "dashboard") return;
      const grantId = starter?.runId === run.id ? starter.grantId : null;
      // A device that has just paired is in the room before it is in the list of grants.
      const hasAccess =
        grantId === null
          ? account.isRegistered.value
          : account.registration.value?.grants.some(({ id }) => id === grantId) ||
            connection.watchers.value.some((watcher) => watcher.grantId === grantId);
      if (this.#blocker.value || !hasAccess) untracked(() => void autopilot.stop());
    });
  }

  /** Gives the tasks as viewers may see them. While the owner shares nothing, a dashboard still learns that its task is over. */
  #forViewers(tasks: TaskRecord[]): TaskRecord[] {
    const blocker = this.#blocker.peek();
    if (blocker === "paused" || blocker === "barred") return latestFromDashboard(tasks).map(withoutText);
    const rules = this.deps.tabs.rules.peek();
    const sharing = { rules, isLocked: blocker === "locked", resumedAt: this.resumedAt.peek() };
    return tasks.map((task) => taskForViewers(task, sharing));
  }

  /** Builds the status for stock viewers. A frame reaches them all, so it has no text if any may only watch. */
  #stockReport({ tasks, metrics }: { tasks: TaskRecord[]; metrics: object }): StockReport {
    const stock = this.deps.connection.watchers.peek().filter(({ dialect }) => dialect === "stock");
    if (!stock.some(({ scope }) => scope === "control")) return {};
    const [task] = this.#forViewers(latestFromDashboard(tasks));
    if (stock.every(({ scope }) => scope === "control") && !this.#blocker.peek()) return { task, metrics };
    return { task: task && { ...withoutText(task), costUsd: null } };
  }

  #sendChanges(): void {
    const { autopilot, history, providers, connection, tabs } = this.deps;
    const controllers = computed(() =>
      JSON.stringify(connection.watchers.value.filter(({ scope }) => scope === "control")),
    );
    const schedule = coalesce(
      () => navigator.locks.request("tasks", () => this.#send()).catch(console.warn),
      SEND_DELAY_MS,
    );
    // Nothing is assumed of what reached anyone before a viewer came or the link was lost.
    whileSet(controllers, () => this.#lastSent.clear());
    const causes = [
      autopilot.current,
      history.syncSource.changes,
      providers.saved,
      tabs.rules,
      this.#blocker,
    ];
    effect(() => {
      if (controllers.value === "[]") return;
      for (const cause of causes) void cause.value;
      schedule();
    });
  }

  async #send(): Promise<void> {
    const { connection } = this.deps;
    const read = await this.#read();
    const publisher = connection.publisher.peek();
    const controllers = connection.watchers.peek().filter(({ scope }) => scope === "control");
    const hasChanged = (name: string, value: unknown) => {
      const [before, now] = [this.#lastSent.get(name), JSON.stringify(value)];
      this.#lastSent.set(name, now);
      return before !== now;
    };

    const tasks = this.#forViewers(read.tasks);
    const replies = [
      { type: "task", readiness: this.#blocker.peek() ?? read.readiness, latest: latestTask(tasks) },
      { type: "earlier-tasks", earlier: earlierTasks(tasks) },
    ];
    for (const reply of replies.filter((reply) => hasChanged(reply.type, reply)))
      for (const { peer, dialect } of controllers)
        if (dialect === "native") publisher?.link.send(Kind.Reply, reply, peer);

    if (!controllers.some(({ dialect }) => dialect === "stock")) return;
    const { task, metrics } = this.#stockReport(read);
    if (hasChanged("status", true)) publisher?.sendStockStatus();
    // An end is sent once, since it freezes a stock dashboard's preview. Late viewers find it in the status.
    const isReportable = task?.status === "running" || task?.id === this.#unreportedTask;
    if (task && hasChanged("stock-task", task) && isReportable) {
      this.#unreportedTask = task.status === "running" ? task.id : undefined;
      publisher?.link.sendText(taskFrame(task));
    }
    if (metrics && hasChanged("metrics", metrics))
      publisher?.link.sendText(plainFrame("ext:metrics", metrics));
  }
}
