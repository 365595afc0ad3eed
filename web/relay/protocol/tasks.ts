// The autopilot's tasks, as people are shown them.
import * as z from "zod/mini";
import { EpochMs, MAX_STEPS, ShortText } from "./supervision";

export const MAX_TASK_CHARS = 10_000;
/** With the other bounds, this keeps a task within one frame. */
export const MAX_RESULT_CHARS = 30_000;
export const MAX_EARLIER_TASKS = 20;

const count = z.number().check(z.gte(0));

export const Task = z.object({
  id: ShortText,
  /** The owner does not share it, so all its texts are empty. */
  isHidden: z.boolean(),
  text: z.string().check(z.maxLength(MAX_TASK_CHARS)),
  /** `interrupted` ended without a result, as when the browser closed. */
  status: z.enum(["running", "completed", "partial", "failed", "stopped", "interrupted"]),
  /** `waiting` is for a person, and `retrying` for the provider. */
  phase: z.enum(["thinking", "acting", "waiting", "retrying"]),
  startedAt: EpochMs,
  endedAt: z.nullable(EpochMs),
  /** The last of `stepCount`, oldest first. Only the latest task has them. */
  steps: z
    .array(z.object({ name: ShortText, state: z.enum(["running", "done", "failed"]) }))
    .check(z.maxLength(MAX_STEPS)),
  stepCount: count,
  /** Markdown. */
  result: z.string().check(z.maxLength(MAX_RESULT_CHARS)),
  model: ShortText,
  /** Each is null when it is not known. */
  tokens: z.nullable(count),
  costUsd: z.nullable(count),
});
export type Task = z.infer<typeof Task>;

/** Whether a task may be started, or why not. */
export const Readiness = z.enum(["ready", "no-provider", "paused", "barred", "locked"]);
export type Readiness = z.infer<typeof Readiness>;

/** To viewers with `control` only, as is the next. */
export const LatestTask = z.object({
  type: z.literal("task"),
  readiness: Readiness,
  latest: z.nullable(Task),
});

/** Newest first. */
export const EarlierTasks = z.object({
  type: z.literal("earlier-tasks"),
  earlier: z.array(Task).check(z.maxLength(MAX_EARLIER_TASKS)),
});

export interface TaskBoard {
  readiness: Readiness;
  latest: Task | null;
  earlier: Task[];
}

/** What a task has where nothing is known of it. */
export const BLANK_TASK: Omit<Task, "id" | "status" | "startedAt"> = {
  isHidden: false,
  text: "",
  phase: "thinking",
  endedAt: null,
  steps: [],
  stepCount: 0,
  result: "",
  model: "",
  tokens: null,
  costUsd: null,
};
