// Translates tasks both ways: ours for a stock dashboard, and a stock source's for our viewer.
import * as z from "zod/mini";
import { REFUSALS, type Refusal, type Reply } from "../protocol/control";
import { EpochMs, MAX_STEP_CHARS, MAX_STEPS } from "../protocol/supervision";
import {
  BLANK_TASK,
  fitResult,
  MAX_EARLIER_TASKS,
  MAX_RESULT_CHARS,
  MAX_TASK_CHARS,
  type Task,
} from "../protocol/tasks";
import { plainFrame } from "./envelope";

/** A stock dashboard gives up on a task after this long, so one that ended earlier is reported as idle. */
const MAX_ENDED_TASK_AGE_MS = 600_000;
const STOCK_STATUSES: Record<Task["status"], string> = {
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

/** A task, with the further fields that stock's messages carry. */
export interface StockTask extends Task {
  iteration: number;
  maxIterations: number;
  finalUrl: string;
  blocker?: string;
  nextStep?: string;
}

/** What goes to stock viewers with each status. */
export interface StockReport {
  task?: StockTask;
  /** The payload of `ext:metrics`. */
  metrics?: object;
}

function commonFields(task: StockTask): object {
  const { id, text, status, phase, startedAt, endedAt, steps, result, iteration, maxIterations } = task;
  const action = steps.at(-1)?.name ?? "";
  const isSuccess = status === "completed" || status === "partial";
  return {
    taskRunId: id,
    taskStatus: STOCK_STATUSES[status],
    taskSource: "live",
    task: text,
    progress:
      status === "completed" ? 100 : Math.min(99, Math.round((100 * iteration) / (maxIterations || 1))),
    phase: phase === "acting" ? "acting" : "thinking",
    eta: null,
    elapsed: (endedAt ?? Date.now()) - startedAt,
    action,
    lastAction: action,
    summary: isSuccess ? result : "",
    error: isSuccess ? "" : result,
    stopped: status === "stopped",
  };
}

/** Builds the task's part of `ext:snapshot`. */
export function snapshotFields(task: StockTask | undefined): object {
  const now = Date.now();
  if (!task || now - (task.endedAt ?? now) > MAX_ENDED_TASK_AGE_MS)
    return { taskRunId: "", taskStatus: "idle", taskRunning: false };
  // An interrupted task ends at its last step, and a dashboard drops what is older than its last progress.
  const taskUpdatedAt = task.status === "interrupted" ? now : (task.endedAt ?? now);
  return { ...commonFields(task), taskRunning: task.status === "running", taskUpdatedAt };
}

/** Builds the progress frame for a running task, or the completion frame for one that has ended. */
export function taskFrame(task: StockTask): string {
  const { status, iteration, maxIterations, stepCount, costUsd, finalUrl, blocker, nextStep } = task;
  const fields = { ...commonFields(task), updatedAt: Date.now() };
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

/** Builds the answer to a start or a stop that was refused. */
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

const lenientText = (maxLength: number) =>
  z.pipe(
    z.catch(z.string(), ""),
    z.transform((text) => text.slice(0, maxLength)),
  );
const lenientNumber = z.catch(z.optional(EpochMs), undefined);

/** The task fields of a stock source's messages. A malformed field counts as empty. */
const TaskPayload = z.object({
  taskRunId: lenientText(MAX_STEP_CHARS),
  taskStatus: lenientText(MAX_STEP_CHARS),
  task: lenientText(MAX_TASK_CHARS),
  phase: lenientText(MAX_STEP_CHARS),
  action: lenientText(MAX_STEP_CHARS),
  // One more than fits, which shows that the result is cut.
  summary: lenientText(MAX_RESULT_CHARS + 1),
  error: lenientText(MAX_RESULT_CHARS + 1),
  errorCode: lenientText(MAX_STEP_CHARS),
  elapsed: lenientNumber,
  actionCount: lenientNumber,
  totalCost: lenientNumber,
});
type TaskPayload = z.infer<typeof TaskPayload>;

/** Collects a stock source's tasks for as long as the page is open, since stock reports only the last one. */
export class StockTasks {
  /** The task that this viewer last submitted. Stock's refusal does not repeat it. */
  submittedText = "";
  /** Newest first. */
  #tasks: Task[] = [];

  /** Takes in a stock message, and returns the replies that a native source would have sent instead. */
  receive(type: string, payload: unknown): Reply[] {
    const fields =
      /^ext:(snapshot|task-(progress|complete))$/.test(type) && TaskPayload.safeParse(payload).data;
    if (!fields) return [];
    if (fields.errorCode.endsWith("already_running")) return [{ type: "refused", reason: "task-running" }];
    const reportedStatus = (Object.keys(STOCK_STATUSES) as Task["status"][]).find(
      (one) => STOCK_STATUSES[one] === fields.taskStatus,
    );
    const status = type === "ext:task-progress" ? "running" : reportedStatus;
    const running = this.#tasks.find((task) => task.status === "running");
    if (fields.errorCode && !fields.taskRunId)
      this.#upsert(`refused-${Date.now()}`, "failed", { ...fields, task: this.submittedText });
    else if (status && (fields.taskRunId || running))
      this.#upsert(fields.taskRunId || running?.id || "", status, fields);
    else if (running && fields.taskStatus === "idle") this.#tasks = this.#tasks.map(interrupt);
    const [latest = null, ...earlier] = this.#tasks;
    return [
      { type: "task", readiness: "ready", latest },
      { type: "earlier-tasks", earlier },
    ];
  }

  /** Updates the task with this id, or adds it as the latest and interrupts any that was running. */
  #upsert(id: string, status: Task["status"], fields: TaskPayload): void {
    const { action, elapsed = 0 } = fields;
    const existing = this.#tasks.find((task) => task.id === id);
    if (existing && existing.status !== "running" && status === "running") return;
    const old = existing ?? { ...BLANK_TASK, id, startedAt: Math.max(0, Date.now() - elapsed) };
    const isNewStep = status === "running" && action !== "" && action !== old.steps.at(-1)?.name;
    const names = [...old.steps.map(({ name }) => name), ...(isNewStep ? [action] : [])].slice(-MAX_STEPS);
    const result = fields.summary || fields.error;
    const task: Task = {
      ...old,
      status,
      text: fields.task || old.text,
      phase: fields.phase === "acting" ? "acting" : "thinking",
      endedAt: status === "running" ? null : (old.endedAt ?? Date.now()),
      steps: names.map((name, at) => ({
        name,
        state: status === "running" && at === names.length - 1 ? "running" : "done",
      })),
      stepCount: Math.max(old.stepCount + Number(isNewStep), fields.actionCount ?? 0),
      ...(result && fitResult(result)),
      costUsd: fields.totalCost ?? old.costUsd,
    };
    this.#tasks = existing
      ? this.#tasks.map((one) => (one === existing ? task : one))
      : [task, ...this.#tasks.slice(0, MAX_EARLIER_TASKS).map(interrupt)];
  }
}

/** Marks a running task as interrupted, since stock may never say how it ended. */
function interrupt(task: Task): Task {
  if (task.status !== "running") return task;
  return {
    ...task,
    status: "interrupted",
    endedAt: Date.now(),
    steps: task.steps.map(({ name }) => ({ name, state: "done" })),
    result: "The task is over, and the browser did not say how it ended.",
  };
}
