// Turns the current run and the history into the tasks that people are shown.

import type { StockTask } from "../../../web/relay/compat/tasks";
import { MAX_STEPS } from "../../../web/relay/protocol/supervision";
import {
  BLANK_TASK,
  fitResult,
  MAX_EARLIER_TASKS,
  MAX_TASK_CHARS,
  type Task,
} from "../../../web/relay/protocol/tasks";
import { jsonBytes } from "../../../web/util/bytes";
import { truncate } from "../../../web/util/text";
import { DAY_MS } from "../../../web/util/time";
import { mapStrings, redactText } from "../../shared/redact";
import type { SharingRules } from "../../shared/tab-policy";
import { hideTypedSecrets } from "../../shared/typed-secrets";
import type { ChatRun } from "../features/autopilot/chat";
import { OUTCOME_UNKNOWN, type RunView, type Usage } from "../features/autopilot/run";
import { MAX_ORIGINS, type SessionSummary } from "../features/history/session";
import { involvesPrivateSite, shorten } from "./viewer-privacy";

/** A reply is one frame, of 256 KiB at most. */
const MAX_EARLIER_BYTES = 200_000;

/** A task with the addresses that decide who may see it. */
export interface TaskRecord extends StockTask {
  isFromDashboard: boolean;
  urls: string[];
  /** It was on more sites than its record lists. */
  hasMoreSites: boolean;
  /** The owner steered it. */
  hasOwnerMessages?: boolean;
  /** Its model was told of a task that viewers may not see. */
  hasHiddenContext?: boolean;
  /** The words of the earlier tasks that its model was told of. */
  contextTexts?: string[];
}

/** Lists the words of a task that viewers would be sent. */
export const textsOf = ({ text, result, steps, messages = [] }: TaskRecord): string[] => [
  text,
  result,
  ...steps.map(({ name }) => name),
  ...messages.map((message) => message.text),
];

const usageOf = (usage: Usage | undefined) => ({
  tokens: usage ? usage.inputTokens + usage.outputTokens : null,
  costUsd: usage?.costUsd ?? null,
});

const sitesOf = ({ urls = [], origins = [], context }: Partial<SessionSummary>, more: string[] = []) => ({
  urls: [...more, ...urls, ...origins, ...(context?.origins ?? [])],
  hasMoreSites: Math.max(origins.length, context?.origins.length ?? 0) >= MAX_ORIGINS,
  hasHiddenContext: context?.isHidden,
});

function fromRun(run: RunView | ChatRun, recorded: SessionSummary | undefined): TaskRecord {
  const { id, status, phase, startedAt, iteration, maxIterations, steps, blocker, nextStep } = run;
  const result = [run.result, blocker && `Blocked by: ${blocker}`, nextStep && `Next: ${nextStep}`];
  return {
    ...{ id, status, phase, startedAt, iteration, maxIterations, blocker, nextStep, ...usageOf(run.usage) },
    isHidden: false,
    text: run.task,
    endedAt: run.endedAt ?? null,
    steps: steps.slice(-MAX_STEPS).map(({ name, state, isBlocked, isRefused, error }) => ({
      name,
      state,
      isBlocked,
      isRefused,
      isOutcomeUnknown: error === OUTCOME_UNKNOWN || undefined,
    })),
    stepCount: "stepCount" in run ? run.stepCount : steps.length,
    messages: run.messages?.map(({ text, isRead = false, afterSteps }) => ({ text, isRead, afterSteps })),
    hasOwnerMessages: run.messages?.some(({ isFromDashboard }) => !isFromDashboard),
    result: result.filter(Boolean).join("\n\n"),
    model: run.model,
    finalUrl: run.urls.at(-1) ?? "",
    isFromDashboard: run.entry === "dashboard",
    // The record also has the pages that the run passed through between two looks.
    ...sitesOf({ ...recorded, context: run.context }, run.urls),
  };
}

function fromSession(session: SessionSummary): TaskRecord {
  const { id, task: text, status, stepCount, result, model = "", urls } = session;
  return {
    ...{ ...BLANK_TASK, id, text, stepCount, result, model, ...sitesOf(session), ...usageOf(session.usage) },
    // Only the current run is running, though the record of the one before may lag.
    status: status === "running" || status === "idle" ? "interrupted" : status,
    startedAt: session.startTime,
    endedAt: session.endTime ?? session.startTime,
    iteration: 0,
    maxIterations: 0,
    finalUrl: urls.at(-1) ?? "",
    isFromDashboard: session.entry === "dashboard",
    messages: session.messages,
    // A session does not say who sent them.
    hasOwnerMessages: Boolean(session.messages?.length),
  };
}

/** This browser's tasks, newest first. The current run and the chat's have their whole text and their steps. */
export function taskRecords(
  run: RunView | undefined,
  sessions: SessionSummary[],
  chat: ChatRun[] = [],
): TaskRecord[] {
  const runs = [...(run ? [run] : []), ...chat.filter(({ id }) => id !== run?.id)];
  const whole = runs.map((one) => {
    const recorded = sessions.find(({ id }) => id === one.id);
    const isInChat = one.status === "running" ? Boolean(one.context) : chat.some(({ id }) => id === one.id);
    return { ...fromRun(one, recorded), isInChat };
  });
  const withContext = whole.map((task, index) => {
    const given = whole.filter(({ id }) => runs[index]?.context?.runIds.includes(id));
    return { ...task, contextTexts: given.flatMap(textsOf) };
  });
  const past = sessions.filter(
    ({ source, isSynced, id }) => source === "autopilot" && !isSynced && !runs.some((one) => one.id === id),
  );
  const tasks = [...withContext, ...past.map(fromSession)];
  return [...tasks.splice(0, run ? 1 : 0), ...tasks.sort((a, b) => b.startedAt - a.startedAt)];
}

/** Gives a task with its status and times, and none of its words or addresses. */
export function withoutText(task: TaskRecord): TaskRecord {
  const texts = { text: "", result: "", model: "", finalUrl: "", blocker: undefined, nextStep: undefined };
  return {
    ...task,
    ...texts,
    isHidden: true,
    steps: [],
    urls: [],
    messages: undefined,
    contextTexts: undefined,
  };
}

export interface TaskSharingState {
  rules: SharingRules;
  isLocked: boolean;
  /** When the owner last resumed sharing. */
  resumedAt: number;
}

/** Gives a task as a viewer with control may see it. All that a dashboard or its model gets of a task passes here. */
export function taskForViewers(
  { contextTexts = [], ...task }: TaskRecord,
  { rules, isLocked, resumedAt }: TaskSharingState,
): TaskRecord {
  if (task.hasHiddenContext || involvesPrivateSite(task.urls, [...textsOf(task), ...contextTexts], rules))
    return withoutText(task);
  if (task.isFromDashboard && !task.hasOwnerMessages) return hideTypedSecrets(task);
  // Unlike a dashboard's, the owner's task may yet go to a never-shared site, and what was sent cannot be taken back.
  const mayTurnPrivate =
    !task.isFromDashboard && (task.status === "running" || task.hasMoreSites) && rules.neverShare.length > 0;
  return mayTurnPrivate || isLocked || task.startedAt < resumedAt
    ? withoutText(task)
    : mapStrings(hideTypedSecrets(task), redactText);
}

/** Converts a task to the relay's message, within that message's bounds. */
export function toWireTask(task: TaskRecord): Task {
  const { id, isHidden, status, phase, startedAt, endedAt, stepCount, tokens, costUsd } = task;
  return {
    ...{ id, isHidden, status, phase, startedAt, endedAt, stepCount, tokens, costUsd },
    text: truncate(task.text, MAX_TASK_CHARS),
    ...fitResult(task.result),
    isInChat: task.isInChat,
    messages: task.messages?.map(({ text, isRead, afterSteps }) => ({
      text: truncate(text, MAX_TASK_CHARS),
      isRead,
      afterSteps,
    })),
    model: shorten(task.model),
    steps: task.steps.map((step) => ({ ...step, name: shorten(step.name) })),
  };
}

export const latestTask = ([latest]: TaskRecord[]): Task | null => (latest ? toWireTask(latest) : null);

/** Gives the tasks before the latest that fit in one frame. The chat's come before others, and words before steps. */
export function earlierTasks(tasks: TaskRecord[]): Task[] {
  const earlier = tasks
    .slice(1)
    .sort((a, b) => Number(b.isInChat ?? false) - Number(a.isInChat ?? false))
    .slice(0, MAX_EARLIER_TASKS)
    .map(toWireTask);
  while (jsonBytes(earlier) > MAX_EARLIER_BYTES) {
    const withSteps = earlier.at(-1)?.isInChat && earlier.findLast(({ steps }) => steps.length > 0);
    if (withSteps) withSteps.steps = [];
    else earlier.pop();
  }
  return earlier.sort((a, b) => b.startedAt - a.startedAt);
}

/** Sums up the last day's tasks for the stock `ext:metrics` message. Only answered requests are counted, so the rate is of tasks. */
export function metricsOf(tasks: TaskRecord[], sessions: SessionSummary[], now: number): object {
  const recent = tasks.filter(({ startedAt }) => now - startedAt < DAY_MS);
  const sum = (of: (task: TaskRecord) => number | boolean | null | undefined) =>
    recent.reduce((total, task) => total + Number(of(task) ?? 0), 0);
  const [totalCost, totalTokens] = [sum(({ costUsd }) => costUsd), sum(({ tokens }) => tokens)];
  const totalRequests = sum(({ id }) => sessions.find((session) => session.id === id)?.usage?.requests);
  const activeSessions = sum(({ status }) => status === "running");
  const completedTasks = sum(({ status }) => status === "completed");
  const errorCount = sum(({ status }) => status === "failed" || status === "interrupted");
  const successRate = Math.round((100 * completedTasks) / (recent.length - activeSessions || 1));
  return {
    connection: { connected: true },
    sessions: { activeSessions, completedTasks, errorCount },
    cost: { totalCost, totalTokens },
    usage: {
      timeRange: "24h",
      totalTokens,
      totalCost,
      totalRequests,
      successfulRequests: totalRequests,
      successRate,
    },
  };
}
