// Turns the current run and the history into the tasks that people are shown.

import type { StockTask } from "../../../web/relay/compat/tasks";
import { MAX_STEPS } from "../../../web/relay/protocol/supervision";
import {
  BLANK_TASK,
  MAX_EARLIER_TASKS,
  MAX_RESULT_CHARS,
  MAX_TASK_CHARS,
  type Task,
} from "../../../web/relay/protocol/tasks";
import { jsonBytes } from "../../../web/util/bytes";
import { truncate } from "../../../web/util/text";
import { DAY_MS } from "../../../web/util/time";
import { mapStrings, redactText } from "../../shared/redact";
import type { SharingRules } from "../../shared/tab-policy";
import type { RunView, Usage } from "../features/autopilot/run";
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
}

const usageOf = (usage: Usage | undefined) => ({
  tokens: usage ? usage.inputTokens + usage.outputTokens : null,
  costUsd: usage?.costUsd ?? null,
});

const sitesOf = ({ urls = [], origins = [] }: Partial<SessionSummary> = {}, more: string[] = []) => ({
  urls: [...more, ...urls, ...origins],
  hasMoreSites: origins.length >= MAX_ORIGINS,
});

function fromRun(run: RunView, recorded: SessionSummary | undefined): TaskRecord {
  const { id, status, phase, startedAt, iteration, maxIterations, steps, blocker, nextStep } = run;
  const result = [run.result, blocker && `Blocked by: ${blocker}`, nextStep && `Next: ${nextStep}`];
  return {
    ...{ id, status, phase, startedAt, iteration, maxIterations, blocker, nextStep, ...usageOf(run.usage) },
    isHidden: false,
    text: run.task,
    endedAt: run.endedAt ?? null,
    steps: steps.slice(-MAX_STEPS).map(({ name, state, isBlocked }) => ({ name, state, isBlocked })),
    stepCount: steps.length,
    result: result.filter(Boolean).join("\n\n"),
    model: run.model,
    finalUrl: run.urls.at(-1) ?? "",
    isFromDashboard: run.entry === "dashboard",
    // The record also has the pages that the run passed through between two looks.
    ...sitesOf(recorded, run.urls),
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
  };
}

/** This browser's tasks, newest first. */
export function taskRecords(run: RunView | undefined, sessions: SessionSummary[]): TaskRecord[] {
  const past = sessions.filter(
    ({ source, isSynced, id }) => source === "autopilot" && !isSynced && id !== run?.id,
  );
  const recorded = sessions.find(({ id }) => id === run?.id);
  return [...(run ? [fromRun(run, recorded)] : []), ...past.map(fromSession)];
}

/** Gives a task with its status and times, and none of its words or addresses. */
export function withoutText(task: TaskRecord): TaskRecord {
  const texts = { text: "", result: "", model: "", finalUrl: "", blocker: undefined, nextStep: undefined };
  return { ...task, ...texts, isHidden: true, steps: [], urls: [] };
}

export interface TaskSharingState {
  rules: SharingRules;
  isLocked: boolean;
  /** When the owner last resumed sharing. */
  resumedAt: number;
}

/** Gives a task as a viewer with control may see it. */
export function taskForViewers(
  task: TaskRecord,
  { rules, isLocked, resumedAt }: TaskSharingState,
): TaskRecord {
  const texts = [task.text, task.result, ...task.steps.map(({ name }) => name)];
  if (involvesPrivateSite(task.urls, texts, rules)) return withoutText(task);
  if (task.isFromDashboard) return task;
  // Unlike a dashboard's, this task may yet go to a never-shared site, and what was sent cannot be taken back.
  const mayTurnPrivate = (task.status === "running" || task.hasMoreSites) && rules.neverShare.length > 0;
  return mayTurnPrivate || isLocked || task.startedAt < resumedAt
    ? withoutText(task)
    : mapStrings(task, redactText);
}

/** Converts a task to the relay's message, within that message's bounds. */
export function toWireTask(task: TaskRecord): Task {
  const { id, isHidden, status, phase, startedAt, endedAt, stepCount, tokens, costUsd } = task;
  return {
    ...{ id, isHidden, status, phase, startedAt, endedAt, stepCount, tokens, costUsd },
    text: truncate(task.text, MAX_TASK_CHARS),
    result: truncate(task.result, MAX_RESULT_CHARS),
    model: shorten(task.model),
    steps: task.steps.map(({ name, state, isBlocked }) => ({ name: shorten(name), state, isBlocked })),
  };
}

export const latestTask = ([latest]: TaskRecord[]): Task | null => (latest ? toWireTask(latest) : null);

/** Gives the tasks before the latest, as many as fit in one frame. */
export function earlierTasks(tasks: TaskRecord[]): Task[] {
  const earlier = tasks.slice(1, 1 + MAX_EARLIER_TASKS).map(toWireTask);
  while (jsonBytes(earlier) > MAX_EARLIER_BYTES) earlier.pop();
  return earlier;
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
