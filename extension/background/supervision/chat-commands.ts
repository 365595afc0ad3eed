// Turns what people type in the chat into a follow-up or a steering message, and keeps the chat in step with history.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import { MAX_ACCEPTED_IDS, MAX_MESSAGES, MAX_TASK_CHARS } from "../../../web/relay/protocol/tasks";
import { ToolError } from "../../shared/errors";
import { type Autopilot, parseTask } from "../features/autopilot/autopilot";
import type { RunEntryPoint, RunView } from "../features/autopilot/run";
import type { History } from "../features/history/history";
import { MAX_SESSIONS, type SessionSummary } from "../features/history/session";
import { notifyUi } from "../platform/ui-revision";
import {
  canDashboardSteer,
  followUpContext,
  hasRoomFor,
  hiddenTasksOf,
  joinMessages,
  originsNamedIn,
} from "./chat-context";
import { type TaskRecord, type TaskSharingState, taskRecords } from "./task-board";

export interface ChatMessage {
  /** Chosen by the sender. A message that is sent twice counts once. */
  id: string;
  text: string;
  entry: Exclude<RunEntryPoint, "mcp">;
  /** The tab that the sender sees, if it need not be the active one. */
  tabId?: number;
}

const withChatLock = <T>(task: () => Promise<T>): Promise<T> =>
  navigator.locks.request("chat", task) as Promise<T>;

/** Gives the messages that came too late for a run, as a follow-up. After a stop or a failure they stay unread. */
export function unreadFollowUp({ id, status, entry, messages = [] }: RunView): ChatMessage | undefined {
  const unread = messages.filter(({ isRead }) => !isRead);
  const fromDashboard = unread.filter(({ isFromDashboard }) => isFromDashboard).length;
  if (unread.length === 0 || (status !== "completed" && status !== "partial")) return undefined;
  // One task cannot keep to both the owner's and a dashboard's rules.
  if (fromDashboard > 0 && fromDashboard < unread.length) return undefined;
  const ownerEntry = entry === "popup" ? entry : "panel";
  return { id, text: joinMessages(unread), entry: fromDashboard > 0 ? "dashboard" : ownerEntry };
}

export class ChatCommands {
  readonly #acceptedIds = signal<string[]>([]);
  /** The ids of the latest messages that were taken, by which their senders know to clear them. */
  readonly acceptedIds: ReadonlySignal<string[]> = this.#acceptedIds;

  constructor(
    private readonly autopilot: Autopilot,
    private readonly history: History,
    private readonly sharing: () => TaskSharingState,
  ) {
    history.deleteListeners.add((id) => void withChatLock(() => this.#forget(id)).catch(console.warn));
  }

  /** Gives this browser's tasks, newest first, and the sessions that they were read from. */
  async read(): Promise<{ tasks: TaskRecord[]; sessions: SessionSummary[] }> {
    // The run is read first, so that the record is at least as new.
    const [run, { runs }] = [this.autopilot.current.peek(), this.autopilot.chat.state.peek()];
    const sessions = await this.history.list();
    return { tasks: taskRecords(run, sessions, runs), sessions };
  }

  /** Steers the running task, or else starts a follow-up and returns its id. */
  send(message: ChatMessage): Promise<string | undefined> {
    return withChatLock(async () => {
      if (this.#acceptedIds.peek().includes(message.id)) return undefined;
      const text = parseTask(message.text);
      const isSteered = await this.#steer(text, message.entry === "dashboard");
      const runId = isSteered ? undefined : await this.#followUp(message);
      this.#acceptedIds.value = [...this.#acceptedIds.peek(), message.id].slice(-MAX_ACCEPTED_IDS);
      notifyUi();
      return runId;
    });
  }

  /** Starts a dashboard's task that is no part of the chat, and returns its id. */
  async startAlone(text: string, tabId: number | undefined): Promise<string> {
    const hiddenTasks = hiddenTasksOf((await this.read()).tasks, this.sharing());
    return this.autopilot.start(text, "dashboard", tabId, undefined, { hiddenTasks });
  }

  /** Starts a chat with no earlier tasks. */
  clear(): Promise<void> {
    return withChatLock(async () => {
      if (this.autopilot.isRunning.peek()) throw new ToolError("TASK_RUNNING", "Stop the task first.");
      await this.autopilot.chat.clear();
    });
  }

  /** Adds a message to the running task. Returns false if none is running. */
  async #steer(text: string, isFromDashboard: boolean): Promise<boolean> {
    const [task] = (await this.read()).tasks;
    const run = this.autopilot.current.peek();
    if (run?.status !== "running") return false;
    const sharing = this.sharing();
    if (task?.id !== run.id || !task.isInChat || (isFromDashboard && !canDashboardSteer(task, sharing)))
      throw new ToolError("TASK_RUNNING", "Another task is running. Wait for it, or stop it.");
    if (!hasRoomFor(run, text))
      throw new ToolError(
        "TASK_RUNNING",
        `A running task takes ${MAX_MESSAGES} messages, with ${MAX_TASK_CHARS} characters in all. Wait for it, or stop it.`,
      );
    await this.autopilot.steer({ text, isFromDashboard }, originsNamedIn([text], sharing.rules.neverShare));
    return true;
  }

  async #followUp({ text, entry, tabId }: ChatMessage): Promise<string> {
    const { tasks } = await this.read();
    const [isFromDashboard, sharing] = [entry === "dashboard", this.sharing()];
    return this.autopilot.start(text, entry, tabId, undefined, {
      ...followUpContext(tasks, isFromDashboard, sharing),
      hiddenTasks: isFromDashboard ? hiddenTasksOf(tasks, sharing) : undefined,
    });
  }

  /** Removes a run whose session has been deleted. */
  async #forget(id: string): Promise<void> {
    const { autopilot, history } = this;
    await autopilot.forget(id);
    if (!autopilot.chat.state.peek().runs.some((run) => run.id === id)) return;
    // A history that is still full has dropped the session by itself.
    const ended = (await history.list()).filter(({ status }) => status !== "running");
    await autopilot.chat.remove(id, ended.length < MAX_SESSIONS);
  }
}
