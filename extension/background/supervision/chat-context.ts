// Decides what a follow-up's model is told of the chat, and who may steer a run.
import { MAX_MESSAGES, MAX_TASK_CHARS } from "../../../web/relay/protocol/tasks";
import type { Caller } from "../../shared/caller";
import { mentionsSite, originOf } from "../../shared/sites";
import type { EarlierTask, EndStatus, RunContext, RunView } from "../features/autopilot/run";
import { MAX_ORIGINS } from "../features/history/session";
import { type TaskRecord, type TaskSharingState, taskForViewers, textsOf } from "./task-board";

/** Gives an origin for each of `sites` that the texts name. */
export const originsNamedIn = (texts: string[], sites: readonly string[]): string[] =>
  sites.filter((site) => texts.some((text) => mentionsSite(text, [site]))).map((site) => `https://${site}`);

/**
 * Builds a follow-up's context from `tasks`, which are newest first. For a dashboard, the model gets only what
 * dashboards are sent, since it could read out anything that it is given.
 */
export function followUpContext(
  tasks: TaskRecord[],
  isFromDashboard: boolean,
  sharing: TaskSharingState,
): { earlier: EarlierTask[]; context: RunContext } {
  // A lock hides the owner's tasks only while it lasts, and then it hides the follow-up too.
  const lasting = { ...sharing, isLocked: isFromDashboard && sharing.isLocked };
  const given = tasks
    .filter(({ isInChat, status }) => isInChat && status !== "running")
    .toReversed()
    .map((task) => ({ task, shared: taskForViewers(task, lasting) }))
    .filter(({ shared }) => !(isFromDashboard && shared.isHidden));
  const earlier = given.map(({ task, shared }) => {
    const { text, messages = [], status, result } = isFromDashboard ? shared : task;
    const read = messages.filter(({ isRead }) => isRead).map((message) => message.text);
    const trust = task.isFromDashboard && !isFromDashboard && { isUntrusted: true };
    return { task: text, messages: read, status: status as EndStatus, result, ...trust };
  });
  const named = originsNamedIn(
    given.flatMap(({ task }) => [...task.urls, ...textsOf(task)]),
    sharing.rules.neverShare,
  );
  const visited = given.flatMap(({ task }) => task.urls.map(originOf)).filter(Boolean);
  const context = {
    runIds: given.map(({ task }) => task.id),
    origins: [...new Set([...named, ...visited])].slice(0, MAX_ORIGINS),
    isHidden: given.some(({ shared }) => shared.isHidden),
  };
  return { earlier, context };
}

/** Names the tasks whose memories a dashboard's run must not be given. */
export const hiddenTasksOf = (tasks: TaskRecord[], sharing: TaskSharingState): Caller["hiddenTasks"] => ({
  ids: tasks.filter((task) => taskForViewers(task, sharing).isHidden).map(({ id }) => id),
  before: sharing.resumedAt,
});

/**
 * Whether a dashboard may steer a task. The owner's run is free of the dashboard's site rules, and a run with the
 * owner's words in it holds them with their secrets.
 */
export function canDashboardSteer(task: TaskRecord, sharing: TaskSharingState): boolean {
  return task.isFromDashboard && !task.hasOwnerMessages && !taskForViewers(task, sharing).isHidden;
}

/** Joins messages into the text of one task. */
export const joinMessages = (messages: { text: string }[]): string =>
  messages.map(({ text }) => text).join("\n\n");

/** Whether a run can take one more message. Together they fit in a task, which unread ones may become. */
export const hasRoomFor = ({ messages = [] }: RunView, text: string): boolean =>
  messages.length < MAX_MESSAGES && joinMessages([...messages, { text }]).length <= MAX_TASK_CHARS;
