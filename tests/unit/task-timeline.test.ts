// The order of a task's steps and messages in the chat.
import { expect, test } from "vitest";
import { timelineOf } from "../../web/tasks/timeline";

test.each([
  ["no message", 3, [], ["abc of 3"]],
  ["a message before any step", 3, [0], ["message", "abc of 3"]],
  ["messages between steps", 3, [1, 1, 3], ["a of 1", "message", "message", "bc of 2", "message"]],
  ["a source that gives no position", 3, [undefined], ["abc of 3", "message"]],
  ["early steps that are not listed", 10, [5, 8], ["message", "a of 8", "message", "bc of 2"]],
])("a task with %s", (_, stepCount, positions, expected) => {
  const steps = [..."abc"].map((name) => ({ name }));
  const messages = positions.map((afterSteps) => ({ text: "message", afterSteps }));
  const shown = timelineOf({ steps, stepCount, messages }).map(
    (item) => item.text ?? `${item.steps.map(({ name }) => name).join("")} of ${item.stepCount}`,
  );
  expect(shown).toEqual(expected);
});
