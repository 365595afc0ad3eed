// What becomes of remote input that is queued while a tab's capture restarts.
import { expect, test } from "vitest";
import { InputInjector } from "../../extension/background/sharing/input-injector";

test.each([
  ["of the same document gets it", true, ["a", "b", "later"]],
  ["of another document gets none of it", false, ["later"]],
])("a new capture %s", async (_, isSameDocument, expected) => {
  const values = [];
  const next = { feed: { keyframeId: 1 }, ask: async (...args) => values.push(args.at(-1)) };
  let capture: typeof next | undefined;
  const injector = new InputInjector(
    { attach: async () => true },
    {
      capture: () => capture,
      async restartedCapture() {
        await Promise.resolve();
        capture = next;
        return isSameDocument ? next : undefined;
      },
    },
  );
  const set = (value: string) =>
    injector.perform({ type: "set-value", input: { stream: 0, id: 1, picture: 1 }, value });
  await Promise.all([set("a"), set("b")]);
  await set("later");
  expect(values).toEqual(expected);
});
