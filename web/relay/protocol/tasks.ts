// The messages that show viewers the autopilot's tasks. Only viewers with the `control` scope get them.
import * as z from "zod/mini";
import { truncate } from "../../util/text";
import { EpochMs, MAX_STEPS, ShortText, StepState } from "./supervision";

export const MAX_TASK_CHARS = 10_000;
/** The limit on a task's result. With the other bounds, it keeps a task within one frame. */
export const MAX_RESULT_CHARS = 30_000;
export const MAX_EARLIER_TASKS = 20;
/** A chat keeps its latest ended tasks, up to this many and this much text, which fits in a prompt. */
export const MAX_CHAT_TASKS = 20;
export const MAX_CHAT_CHARS = 35_000;
/** How many messages one running task takes. Together they are no longer than a task. */
export const MAX_MESSAGES = 20;
export const MAX_ACCEPTED_IDS = 10;

const count = z.number().check(z.gte(0));

export const Task = z.object({
  id: ShortText,
  /** True if the owner does not share the task. All its texts are then empty. */
  isHidden: z.boolean(),
  text: z.string().check(z.maxLength(MAX_TASK_CHARS)),
  /** An `interrupted` task ended without a result, as when the browser closed. */
  status: z.enum(["running", "completed", "partial", "failed", "stopped", "interrupted"]),
  /** What a running task is doing. `waiting` is for a person, and `retrying` for the provider. */
  phase: z.enum(["thinking", "acting", "waiting", "retrying"]),
  startedAt: EpochMs,
  endedAt: z.nullable(EpochMs),
  /** The most recent of its `stepCount` steps, oldest first. Only the latest task and the chat's have them. */
  steps: z
    .array(
      z.object({
        name: ShortText,
        state: StepState,
        isBlocked: z.optional(z.boolean()),
        isRefused: z.optional(z.boolean()),
        /** It was cut off, and may have run. Its state is `failed`, since older viewers know no other. */
        isOutcomeUnknown: z.optional(z.boolean()),
      }),
    )
    .check(z.maxLength(MAX_STEPS)),
  stepCount: count,
  /** Markdown. */
  result: z.string().check(z.maxLength(MAX_RESULT_CHARS)),
  /** Set if `result` is only the start of the answer. */
  isResultCut: z.optional(z.boolean()),
  /** Set if follow-ups in the current chat are told of it. */
  isInChat: z.optional(z.boolean()),
  /** What people typed while it ran, after how many steps, and whether the model has been sent it. */
  messages: z.optional(
    z
      .array(
        z.object({
          text: z.string().check(z.maxLength(MAX_TASK_CHARS)),
          isRead: z.boolean(),
          afterSteps: z.optional(count),
        }),
      )
      .check(z.maxLength(MAX_MESSAGES)),
  ),
  model: ShortText,
  /** Tokens and cost are null when they are not known. */
  tokens: z.nullable(count),
  costUsd: z.nullable(count),
});
export type Task = z.infer<typeof Task>;

/** Cuts a result to its bound, and marks it if it was cut. */
export const fitResult = (result: string): Pick<Task, "result" | "isResultCut"> => ({
  result: truncate(result, MAX_RESULT_CHARS),
  isResultCut: result.length > MAX_RESULT_CHARS || undefined,
});

/** Whether a task may be started, or why not. */
export const Readiness = z.enum(["ready", "no-provider", "paused", "barred", "locked"]);
export type Readiness = z.infer<typeof Readiness>;

export const ChatInfo = z.object({
  /** When someone last asked for a new chat, or 0. */
  startedAt: EpochMs,
  /** How many tasks it has, and how many older ones have dropped out of it. */
  size: count,
  dropped: count,
  /** Whether this viewer's message would reach the running task. */
  canSteer: z.boolean(),
  /** The ids of the latest messages that the source took. */
  acceptedIds: z.array(ShortText).check(z.maxLength(MAX_ACCEPTED_IDS)),
});
export type ChatInfo = z.infer<typeof ChatInfo>;

/** The running or most recent task. */
export const LatestTask = z.object({
  type: z.literal("task"),
  readiness: Readiness,
  latest: z.nullable(Task),
  /** A source without it runs each task on its own, and takes neither `chat-message` nor `new-chat`. */
  chat: z.optional(ChatInfo),
});

/** The tasks before the latest, newest first. */
export const EarlierTasks = z.object({
  type: z.literal("earlier-tasks"),
  earlier: z.array(Task).check(z.maxLength(MAX_EARLIER_TASKS)),
});

/** All that a viewer knows about tasks: the latest of the two messages above. */
export type TaskBoard = Omit<z.infer<typeof LatestTask>, "type"> & { earlier: Task[] };

/** Default values for the fields of a task that are not known. */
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
