// Tasks in stock FSB's messages: ours as a stock dashboard reads them, and a stock source's as ours.
import * as z from "zod/mini";
import { REFUSALS, type Refusal, type Reply } from "../protocol/control";
import { EpochMs, MAX_STEP_CHARS, MAX_STEPS } from "../protocol/supervision";
import {
  BLANK_TASK,
  MAX_EARLIER_TASKS,
  MAX_RESULT_CHARS,
  MAX_TASK_CHARS,
  type Task,
} from "../protocol/tasks";
import { plainFrame } from "./envelope";

/** A stock dashboard gives up on a task after this long, so an older end is no news to it. */
const NEWS_MS = 600_000;
const STATUSES: Record<Task["status"], string> = {
  running: "running",
  completed: "success",
  partial: "partial",
  failed: "failed",
  stopped: "stopped",
  interrupted: "failed",
};
const ERROR_CODES: Partial<Record<Refusal, string>> = {
  "invalid-task": "missing",
  "task-running": "already_running",
  "no-tab": "no_usable_tab",
};

/** What stock's messages hold beyond a `Task`. */
export interface StockTask extends Task {
  iteration: number;
  maxIterations: number;
  finalUrl: string;
  blocker?: string;
  nextStep?: string;
}

export interface StockReport {
  task?: StockTask;
  /** The payload of `ext:metrics`. */
  metrics?: object;
}

function fieldsOf(task: StockTask): object {
  const { id, text, status, phase, startedAt, endedAt, steps, result, iteration, maxIterations } = task;
  const action = steps.at(-1)?.name ?? "";
  const isGood = status === "completed" || status === "partial";
  return {
    taskRunId: id,
    taskStatus: STATUSES[status],
    taskSource: "live",
    task: text,
    progress:
      status === "completed" ? 100 : Math.min(99, Math.round((100 * iteration) / (maxIterations || 1))),
    phase: phase === "acting" ? "acting" : "thinking",
    eta: null,
    elapsed: (endedAt ?? Date.now()) - startedAt,
    action,
    lastAction: action,
    summary: isGood ? result : "",
    error: isGood ? "" : result,
    stopped: status === "stopped",
  };
}

/** The task's part of `ext:snapshot`. */
export function snapshotFields(task: StockTask | undefined): object {
  const now = Date.now();
  if (!task || now - (task.endedAt ?? now) > NEWS_MS)
    return { taskRunId: "", taskStatus: "idle", taskRunning: false };
  // An interrupted task ends at its last step, and a dashboard drops what is older than its last progress.
  const taskUpdatedAt = task.status === "interrupted" ? now : (task.endedAt ?? now);
  return { ...fieldsOf(task), taskRunning: task.status === "running", taskUpdatedAt };
}

export function taskFrame(task: StockTask): string {
  const { status, iteration, maxIterations, stepCount, costUsd, finalUrl, blocker, nextStep } = task;
  const fields = { ...fieldsOf(task), updatedAt: Date.now() };
  if (status === "running") return plainFrame("ext:task-progress", { ...fields, iteration, maxIterations });
  return plainFrame("ext:task-complete", {
    ...fields,
    success: status === "completed" || status === "partial",
    actionCount: stepCount,
    totalCost: costUsd ?? undefined,
    finalUrl,
    blocker,
    nextStep,
  });
}

/** The answer to a start or a stop that did nothing. */
export function refusedTaskFrame(reason: Refusal): string {
  const stopped = reason === "no-task";
  return plainFrame("ext:task-complete", {
    success: false,
    stopped,
    taskStatus: stopped ? "stopped" : "failed",
    taskRunId: "",
    taskSource: "live",
    elapsed: 0,
    updatedAt: Date.now(),
    lastAction: "",
    error: REFUSALS[reason],
    errorCode: stopped ? undefined : `dashboard_task_${ERROR_CODES[reason] ?? "start_failed"}`,
  });
}

const words = (most: number) =>
  z.pipe(
    z.catch(z.string(), ""),
    z.transform((text) => text.slice(0, most)),
  );
const amount = z.catch(z.optional(EpochMs), undefined);

const Heard = z.object({
  taskRunId: words(MAX_STEP_CHARS),
  taskStatus: words(MAX_STEP_CHARS),
  task: words(MAX_TASK_CHARS),
  phase: words(MAX_STEP_CHARS),
  action: words(MAX_STEP_CHARS),
  summary: words(MAX_RESULT_CHARS),
  error: words(MAX_RESULT_CHARS),
  errorCode: words(MAX_STEP_CHARS),
  elapsed: amount,
  actionCount: amount,
  totalCost: amount,
});
type Heard = z.infer<typeof Heard>;

/** A stock source's tasks, for as long as the page is open: stock tells of none but the last. */
export class StockTasks {
  /** Stock does not repeat a task that it refuses. */
  submitted = "";
  /** Newest first. */
  #tasks: Task[] = [];

  /** What a native source would have sent in this message's place. */
  receive(type: string, payload: unknown): Reply[] {
    const heard = /^ext:(snapshot|task-(progress|complete))$/.test(type) && Heard.safeParse(payload).data;
    if (!heard) return [];
    if (heard.errorCode.endsWith("already_running")) return [{ type: "refused", reason: "task-running" }];
    const named = (Object.keys(STATUSES) as Task["status"][]).find(
      (one) => STATUSES[one] === heard.taskStatus,
    );
    const status = type === "ext:task-progress" ? "running" : named;
    const running = this.#tasks.find((task) => task.status === "running");
    if (heard.errorCode && !heard.taskRunId)
      this.#note(`refused-${Date.now()}`, "failed", { ...heard, task: this.submitted });
    else if (status && (heard.taskRunId || running))
      this.#note(heard.taskRunId || running?.id || "", status, heard);
    else if (running && heard.taskStatus === "idle") this.#tasks = this.#tasks.map(lost);
    const [latest = null, ...earlier] = this.#tasks;
    return [
      { type: "task", readiness: "ready", latest },
      { type: "earlier-tasks", earlier },
    ];
  }

  #note(id: string, status: Task["status"], heard: Heard): void {
    const { action, elapsed = 0 } = heard;
    const known = this.#tasks.find((task) => task.id === id);
    if (known && known.status !== "running" && status === "running") return;
    const old = known ?? { ...BLANK_TASK, id, startedAt: Math.max(0, Date.now() - elapsed) };
    const isNewStep = status === "running" && action !== "" && action !== old.steps.at(-1)?.name;
    const names = [...old.steps.map(({ name }) => name), ...(isNewStep ? [action] : [])].slice(-MAX_STEPS);
    const task: Task = {
      ...old,
      status,
      text: heard.task || old.text,
      phase: heard.phase === "acting" ? "acting" : "thinking",
      endedAt: status === "running" ? null : (old.endedAt ?? Date.now()),
      steps: names.map((name, at) => ({
        name,
        state: status === "running" && at === names.length - 1 ? "running" : "done",
      })),
      stepCount: Math.max(old.stepCount + Number(isNewStep), heard.actionCount ?? 0),
      result: heard.summary || heard.error || old.result,
      costUsd: heard.totalCost ?? old.costUsd,
    };
    this.#tasks = known
      ? this.#tasks.map((one) => (one === known ? task : one))
      : [task, ...this.#tasks.slice(0, MAX_EARLIER_TASKS).map(lost)];
  }
}

/** Stock may never say how a task ended. */
function lost(task: Task): Task {
  if (task.status !== "running") return task;
  return {
    ...task,
    status: "interrupted",
    endedAt: Date.now(),
    steps: task.steps.map(({ name }) => ({ name, state: "done" })),
    result: "The task is over, and the browser did not say how it ended.",
  };
}
