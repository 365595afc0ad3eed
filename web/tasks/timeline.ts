// Puts a task's steps, and the messages that were typed during it, in the order in which they happened.
import type { Task } from "../relay/protocol/tasks";

export type StepGroup = Pick<Task, "steps" | "stepCount">;
export type TaskMessage = NonNullable<Task["messages"]>[number];

/** Splits the steps at each message. The first group also counts the early steps that the task does not list. */
export function timelineOf({ steps, stepCount, messages = [] }: Task): (StepGroup | TaskMessage)[] {
  const unlisted = stepCount - steps.length;
  const timeline: (StepGroup | TaskMessage)[] = [];
  let start = 0;
  const addStepsUpTo = (count: number) => {
    const group = steps.slice(start, Math.max(0, count - unlisted));
    if (group.length > 0) timeline.push({ steps: group, stepCount: group.length + (start ? 0 : unlisted) });
    start += group.length;
  };
  for (const message of messages) {
    addStepsUpTo(message.afterSteps ?? stepCount);
    timeline.push(message);
  }
  addStepsUpTo(stepCount);
  return timeline;
}
