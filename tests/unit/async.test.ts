import { expect, test } from "vitest";
import { serialQueue } from "../../web/util/async";

test("a serial queue starts a task only when the one before it has ended, even in failure", async () => {
  const inOrder = serialQueue();
  const events = [];
  let fail: (error: Error) => void;
  const slow = inOrder(() => new Promise((_, reject) => (fail = reject)));
  const quick = inOrder(async () => events.push("quick"));
  await new Promise(setImmediate);
  events.push("slow");
  fail(new Error("unreadable"));

  await expect(slow).rejects.toThrow("unreadable");
  await quick;
  expect(events).toEqual(["slow", "quick"]);
});
