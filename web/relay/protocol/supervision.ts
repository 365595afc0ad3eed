// What viewers are told of the agents that work in a browser.
import * as z from "zod/mini";

export const MAX_STEPS = 50;
export const MAX_QUESTIONS = 20;
/** A source cuts a step's texts to this. */
export const MAX_STEP_CHARS = 300;
export const MAX_QUESTION_CHARS = 4000;

export const ShortText = z.string().check(z.maxLength(MAX_STEP_CHARS));
export const EpochMs = z.number().check(z.gte(0), z.lte(8.64e15));

/** Where the owner does not share the page, a step has no reason, address or result. */
export const AgentStep = z.object({
  id: ShortText,
  agent: ShortText,
  tool: ShortText,
  state: z.enum(["running", "done", "failed"]),
  at: EpochMs,
  detail: z.nullable(z.object({ reason: ShortText, url: ShortText, result: ShortText })),
});
export type AgentStep = z.infer<typeof AgentStep>;

/** Something that an agent waits for a person to approve or answer. */
export const Question = z.object({
  id: ShortText,
  /** In a `turn`, the person does something in the page. */
  kind: z.enum(["approve", "question", "turn"]),
  title: ShortText,
  detail: z.string().check(z.maxLength(MAX_QUESTION_CHARS)),
  expiresAt: EpochMs,
});
export type Question = z.infer<typeof Question>;

/** Who holds agents back. Only the owner lifts the owner's pause. */
export const Pause = z.object({ name: ShortText, byOwner: z.boolean() });
export type Pause = z.infer<typeof Pause>;

/** To every native viewer. */
export const Activity = z.object({
  type: z.literal("activity"),
  /** The name of the agent that is at work. */
  working: z.nullable(ShortText),
  pause: z.nullable(Pause),
  /** Oldest first. */
  steps: z.array(AgentStep).check(z.maxLength(MAX_STEPS)),
});
export type Activity = z.infer<typeof Activity>;

/** To viewers with `control` only. */
export const Questions = z.object({
  type: z.literal("questions"),
  questions: z.array(Question).check(z.maxLength(MAX_QUESTIONS)),
});
export type Questions = z.infer<typeof Questions>;

export type Supervision = Omit<Activity & Record<"questions", Question[]>, "type">;
export const NO_AGENTS: Supervision = { working: null, pause: null, steps: [], questions: [] };
