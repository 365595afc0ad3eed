// The queue that runs one write at a time.
import { expect, test } from "vitest";
import { WriteQueue } from "../../extension/background/dispatch/write-queue";

const never = new AbortController().signal;

test("writes run one at a time in the order in which they came, also after a failure", async () => {
  const [queue, events] = [new WriteQueue(), []];
  const write = (name) =>
    queue.run(never, async () => {
      events.push(`${name} starts`);
      await new Promise(setImmediate);
      events.push(`${name} ends`);
      if (name === "a") throw new Error("failed");
    });
  await Promise.allSettled(["a", "b", "c"].map(write));
  expect(events).toEqual(["a starts", "a ends", "b starts", "b ends", "c starts", "c ends"]);
});

test("a pause holds writes back, and one that is given up meanwhile is told why", async () => {
  const [queue, cancel, ran] = [new WriteQueue(), new AbortController(), []];
  queue.paused.value = true;
  const givenUp = queue.run(cancel.signal, async () => ran.push("first"));
  const patient = queue.run(never, async () => ran.push("second"));
  cancel.abort();
  await expect(givenUp).rejects.toMatchObject({ code: "AGENT_PAUSED" });
  expect(ran).toEqual([]);
  queue.paused.value = false;
  await patient;
  expect(ran).toEqual(["second"]);
});

test("a write that is already cancelled does not run, and leaves the turn free", async () => {
  const queue = new WriteQueue();
  await expect(queue.run(AbortSignal.abort("cancelled"), async () => "ran")).rejects.toBe("cancelled");
  expect(await queue.run(never, async () => "ran")).toBe("ran");
});

test("64 writes may wait, and the next is refused at once", async () => {
  const queue = new WriteQueue();
  const release = await queue.acquire(never);
  const waiting = Array.from({ length: 64 }, (_, index) => queue.run(never, async () => index));
  await expect(queue.acquire(never)).rejects.toMatchObject({ code: "QUEUE_FULL" });
  release();
  expect(await Promise.all(waiting)).toEqual([...waiting.keys()]);
});
