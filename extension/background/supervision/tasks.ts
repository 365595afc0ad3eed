// Lists the autopilot's tasks for the task boxes, and lets dashboards start, steer, stop and follow them.

import { computed, effect, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import { plainFrame } from "../../../web/relay/compat/envelope";
import { type StockReport, taskFrame } from "../../../web/relay/compat/tasks";
import type { Refusal, TaskCommand } from "../../../web/relay/protocol/control";
import { Kind } from "../../../web/relay/protocol/frame";
import type { Watcher } from "../../../web/relay/protocol/messages";
import type { ChatInfo, Readiness, Task, TaskBoard } from "../../../web/relay/protocol/tasks";
import { coalesce } from "../../../web/util/async";
import { codeOf, type ErrorCode } from "../../shared/errors";
import { allTypedSecrets } from "../../shared/typed-secrets";
import type { Providers } from "../features/autopilot/providers";
import type { History } from "../features/history/history";
import { whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "../sharing/account";
import { ChatCommands, type ChatMessage, unreadFollowUp } from "./chat-commands";
import { canDashboardSteer } from "./chat-context";
import type { SupervisorDependencies } from "./supervisor";
import {
  earlierTasks,
  latestTask,
  metricsOf,
  type TaskRecord,
  type TaskSharingState,
  taskForViewers,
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
  readonly #chat: ChatCommands;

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
    const { autopilot, history, remote, connection, preferences } = this.deps;
    this.#chat = new ChatCommands(autopilot, history, () => this.#sharing());
    remote.onTask = (sender, command) => this.#handleCommand(sender, command);
    connection.onReport.value = async () => this.#stockReport(await this.#read());
    whileSet(preferences.paused, (_, ended) =>
      ended.addEventListener("abort", () => void this.resumedAt.save(Date.now())),
    );
    this.#stopWhenAccessEnds();
    this.#followUpOnUnread();
    this.#sendChanges();
  }

  /** Gives the tasks for the extension's own pages, which see all of them. */
  async board(): Promise<TaskBoard> {
    const { readiness, tasks } = await this.#read();
    const chat = this.#chatInfo(tasks, () => true);
    // These pages are not bound by a frame's size.
    const whole = (task: Task): Task => {
      const { result = "" } = tasks.find(({ id }) => id === task.id) ?? {};
      return { ...task, result, isResultCut: undefined };
    };
    const latest = latestTask(tasks);
    return { readiness, latest: latest && whole(latest), earlier: earlierTasks(tasks).map(whole), chat };
  }

  /** Sends the owner's message, which steers the running task or else starts a follow-up. */
  async send(id: string, text: string, entry: "popup" | "panel"): Promise<void> {
    await this.#chat.send({ id, text, entry });
  }

  newChat(): Promise<void> {
    return this.#chat.clear();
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
    const { providers } = this.deps;
    const [{ tasks, sessions }, { isReady }] = await Promise.all([this.#chat.read(), providers.state()]);
    const metrics = metricsOf(tasks, sessions, Date.now());
    return { readiness: isReady ? "ready" : "no-provider", tasks, metrics };
  }

  #chatInfo(tasks: TaskRecord[], maySteer: (task: TaskRecord) => boolean): ChatInfo {
    const { startedAt, dropped } = this.deps.autopilot.chat.state.peek();
    const inChat = tasks.filter(({ isInChat }) => isInChat);
    const canSteer = inChat.some((task) => task.status === "running" && maySteer(task));
    return { startedAt, dropped, size: inChat.length, canSteer, acceptedIds: this.#chat.acceptedIds.peek() };
  }

  #sharing(): TaskSharingState {
    const { tabs, preferences } = this.deps;
    return {
      rules: tabs.rules.peek(),
      isLocked: preferences.locked.peek(),
      resumedAt: this.resumedAt.peek(),
    };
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
    const tabId =
      tabs.target.value?.kind === "shareable" ? (tabs.target.value.tabId ?? undefined) : undefined;
    try {
      if (command.type === "new-chat") return void (await this.#chat.clear());
      const runId = await (command.type === "start-task"
        ? this.#chat.startAlone(command.task, tabId)
        : this.#chat.send({ id: command.id, text: command.text, entry: "dashboard", tabId }));
      if (!runId) return undefined;
      // The task would wait for as long as its sender kept control.
      remote.release();
      await this.#noteStarter(runId, sender.grantId);
      return undefined;
    } catch (error) {
      console.info("FSB did not start a dashboard's task:", error);
      return REFUSALS[codeOf(error)] ?? "task-failed";
    }
  }

  #noteStarter(runId: string, grantId: string | null): Promise<void> {
    this.#unreportedTask = runId;
    return this.starter.save({ runId, grantId });
  }

  /** Starts a follow-up with the messages that came as a run was ending. */
  #followUpOnUnread(): void {
    const { autopilot } = this.deps;
    const send = async (message: ChatMessage) => {
      const isFromDashboard = message.entry === "dashboard";
      if (isFromDashboard && this.#blocker.peek()) return;
      const grantId = this.starter.peek()?.grantId ?? null;
      const runId = await this.#chat.send(message);
      if (runId && isFromDashboard) await this.#noteStarter(runId, grantId);
    };
    // A run that ended under an earlier worker keeps its messages as unread, rather than act on them late.
    whileSet(autopilot.isRunning, (_, ended) =>
      ended.addEventListener("abort", () => {
        const run = autopilot.current.peek();
        const message = run && unreadFollowUp(run);
        if (message) send(message).catch(console.warn);
      }),
    );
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
    const sharing = this.#sharing();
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
      autopilot.chat.state,
      this.#chat.acceptedIds,
      history.syncSource.changes,
      providers.saved,
      tabs.rules,
      allTypedSecrets,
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
    const blocker = this.#blocker.peek();
    const chat = {
      ...this.#chatInfo(read.tasks, (task) => !blocker && canDashboardSteer(task, this.#sharing())),
      size: tasks.filter(({ isInChat }) => isInChat).length,
    };
    const replies = [
      { type: "task", readiness: blocker ?? read.readiness, latest: latestTask(tasks), chat },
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
