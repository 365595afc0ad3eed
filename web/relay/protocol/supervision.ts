// The messages that show viewers what a browser's agents are doing, and what they are waiting for.
import * as z from "zod/mini";
import { MAX_TIMESTAMP } from "../../util/time";

export const MAX_STEPS = 50;
export const MAX_QUESTIONS = 20;
/** The limit on each text of a step. The source truncates to it. */
export const MAX_STEP_CHARS = 300;
export const MAX_QUESTION_CHARS = 4000;
export const MAX_CHOICES = 12;
export const MAX_CHOICE_CHARS = 200;

export const ShortText = z.string().check(z.maxLength(MAX_STEP_CHARS));
export const EpochMs = z.number().check(z.gte(0), z.lte(MAX_TIMESTAMP));
export const StepState = z.enum(["running", "done", "failed"]);

/** One tool call by an agent. `detail` is null if the owner does not share the page. */
export const AgentStep = z.object({
  id: ShortText,
  agent: ShortText,
  tool: ShortText,
  state: StepState,
  at: EpochMs,
  /** Set on the step that ends a task as partly done. Its result is then the blocker. */
  isBlocked: z.optional(z.boolean()),
  /** Set on a `failed` step whose approval was refused or not answered. */
  isRefused: z.optional(z.boolean()),
  detail: z.nullable(z.object({ reason: ShortText, url: ShortText, result: ShortText })),
});
export type AgentStep = z.infer<typeof AgentStep>;

/** Something that an agent waits for a person to approve or answer. */
export const Question = z.object({
  id: ShortText,
  /** `turn` asks the person to do something in the page. */
  kind: z.enum(["approve", "question", "turn"]),
  title: ShortText,
  detail: z.string().check(z.maxLength(MAX_QUESTION_CHARS)),
  /** The line of `detail`, counted from 0, from which on it quotes a script or a page's dialog. */
  quoteLine: z.optional(z.int().check(z.gte(0))),
  expiresAt: EpochMs,
  /** The name of the agent that asks. */
  agent: z.optional(ShortText),
  /** The address of the page that it is about, without its query. */
  page: z.optional(ShortText),
  /** Answers to offer as buttons. Any other text is an answer too. */
  choices: z.optional(z.array(ShortText).check(z.maxLength(MAX_CHOICES))),
  /** Whether the mirror shows its page. If this is false, `show-question` asks for that. */
  isShown: z.optional(z.boolean()),
});
export type Question = z.infer<typeof Question>;

/** Who has paused the agents. Only the owner can undo the owner's pause. */
export const Pause = z.object({ name: ShortText, byOwner: z.boolean() });
export type Pause = z.infer<typeof Pause>;

/** The agents' recent steps and pause state, sent to every native viewer. */
export const Activity = z.object({
  type: z.literal("activity"),
  /** The name of the agent that is working, if any. */
  working: z.nullable(ShortText),
  pause: z.nullable(Pause),
  /** Who may answer the open questions. It is `owner` if there is one that no viewer may. */
  waitingFor: z.optional(z.nullable(z.enum(["owner", "controller"]))),
  /** Oldest first. */
  steps: z.array(AgentStep).check(z.maxLength(MAX_STEPS)),
});
export type Activity = z.infer<typeof Activity>;

/** The open questions, sent only to viewers with the `control` scope. */
export const Questions = z.object({
  type: z.literal("questions"),
  questions: z.array(Question).check(z.maxLength(MAX_QUESTIONS)),
  /** Those with a longer detail. They stand apart, since an older viewer would refuse the whole message. */
  longQuestions: z.optional(
    z.array(z.extend(Question, { detail: z.string() })).check(z.maxLength(MAX_QUESTIONS)),
  ),
});
export type Questions = z.infer<typeof Questions>;

/** All that a viewer knows about agents: the latest of the two messages above. */
export type Supervision = Omit<Activity & Record<"questions", Question[]>, "type">;
export const NO_AGENTS: Supervision = {
  working: null,
  pause: null,
  waitingFor: null,
  steps: [],
  questions: [],
};
