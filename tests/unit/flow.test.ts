// The rules that keep a mirror current on a slow link: the flow window, the mirror's age, and files in chunks.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { AssetCache } from "../../web/mirror/viewer/asset-cache";
import { FileSender } from "../../web/relay/source/file-sender";
import { FlowControl } from "../../web/relay/source/flow-control";
import { FlowWindow, MIN_WINDOW_BYTES } from "../../web/relay/source/flow-window";
import { FileReceiver } from "../../web/relay/viewer/file-receiver";
import { Freshness } from "../../web/relay/viewer/freshness";

const SEEDED = { seed: 12, numRuns: 40 };

/** Sends all that a window allows over a simulated link, and measures the second half of 20 s. */
function saturate(bytesPerMs, roundTripMs) {
  const acks = [];
  let [freeAt, sent, longestWaitMs] = [0, 0, 0];
  const window = new FlowWindow((position) => acks.push({ position, at: freeAt + roundTripMs }));
  for (let now = 0; now < 20_000; now++) {
    while (acks[0]?.at <= now) window.acknowledge(acks.shift().position, now);
    while (window.inFlight < window.size) {
      const bytes = Math.ceil(window.size / 4);
      freeAt = Math.max(freeAt, now) + bytes / bytesPerMs;
      window.add(bytes, now);
      if (now >= 10_000) [sent, longestWaitMs] = [sent + bytes, Math.max(longestWaitMs, freeAt - now)];
    }
  }
  return { use: sent / 10_000 / bytesPerMs, longestWaitMs };
}

test("a window fills a link of 1 to 20 Mbit/s, and keeps its queue short", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 125, max: 2500 }),
      fc.integer({ min: 5, max: 400 }),
      (rate, roundTripMs) => {
        const { use, longestWaitMs } = saturate(rate, roundTripMs);
        expect(use).toBeGreaterThan(0.9);
        expect(longestWaitMs).toBeLessThan(600);
      },
    ),
    SEEDED,
  );
});

test("changes are held only while every viewer that is heard from has a full link", () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const marks = [];
  const flow = new FlowControl({ send: (_, { position }, peer) => marks.push([peer, position]) }, () => {});
  const hold = vi.fn();
  const isHeldAfterBurst = () => {
    flow.countViewer(0, 20 * MIN_WINDOW_BYTES);
    hold.mockClear();
    flow.holdIfCongested(hold);
    return hold.mock.lastCall?.[0] === true;
  };
  flow.setViewers([1, 2]);
  flow.heardFrom(1);
  // Viewer 2 does not acknowledge, so its link may be fast.
  expect(isHeldAfterBurst()).toBe(false);
  flow.heardFrom(2);
  expect(isHeldAfterBurst()).toBe(true);
  flow.heardFrom(...marks.findLast(([peer]) => peer === 2));
  expect(hold).toHaveBeenLastCalledWith(false);
  expect([flow.chunkBytes(1), flow.chunkBytes(2) > 0]).toEqual([0, true]);

  flow.setViewers([1]);
  expect(isHeldAfterBurst()).toBe(true);
  vi.advanceTimersByTime(5001);
  expect(hold).toHaveBeenLastCalledWith(false);
  vi.useRealTimers();
});

test("the age counts from the last answered probe, and from the source's oldest unsent change", () => {
  const freshness = new Freshness();
  expect(freshness.ageMs(0)).toBeUndefined();
  freshness.relayAnswered(100);
  expect(freshness.ageMs(400)).toBe(300);
  freshness.sourceAnswered(1000, 700);
  // The relay says nothing of a source that has stopped answering.
  freshness.relayAnswered(5000);
  expect(freshness.ageMs(6000)).toBe(5700);
});

test("a viewer skips once changes take 10 s to arrive, and then ever less often", () => {
  const freshness = new Freshness();
  // A backlog at the source is not helped by skipping.
  freshness.sourceAnswered(0, 60_000);
  const seconds = Array.from({ length: 500 }, (_, second) => second);
  expect(seconds.filter((second) => freshness.shouldSkip(second * 1000))).toEqual([
    10, 30, 70, 150, 310, 470,
  ]);
});

test("files that are sent side by side arrive whole, and a cancelled one does not", async () => {
  const file = fc.record({
    bytes: fc.uint8Array({ maxLength: 300, size: "max" }),
    isCancelled: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(file, { maxLength: 8 }), async (files) => {
      const [receiver, received, expected] = [new FileReceiver(), [], []];
      let chunksAllowed = 0;
      const link = {
        sendFragment: (_, part, sequence) => received.push(receiver.push({ ...part, sequence })),
      };
      const flow = {
        acknowledges: () => true,
        chunkBytes: () => (chunksAllowed > 0 ? 50 : 0),
        countViewer: () => chunksAllowed--,
      };
      const sender = new FileSender(link, flow);
      for (const [i, { bytes, isCancelled }] of files.entries()) {
        chunksAllowed = 1;
        sender.add(1, `${i}`, async () => ({ flags: 0, body: bytes }));
        await new Promise(setImmediate);
        if (isCancelled && bytes.length > 50) sender.cancel((name) => name === `${i}`);
        else expected.push(bytes.join());
      }
      chunksAllowed = Number.POSITIVE_INFINITY;
      sender.sendChunks();
      expect(received.flatMap((body) => body?.join() ?? []).sort()).toEqual(expected.sort());
    }),
    SEEDED,
  );
});

test("assets in view are asked for first, and one that is arriving is not asked for twice", () => {
  vi.useFakeTimers();
  const [requests, controller] = [[], new AbortController()];
  const cache = new AssetCache(
    (hashes) => requests.push(hashes.map((hash) => hash[0]).join("")),
    controller.signal,
  );
  const visible = new Set("b");
  for (const name of "abc")
    cache.acquire(name.repeat(32), "image/png", {
      onLoad() {},
      demand: () => ({ isVisible: visible.has(name), size: [0, 0, 1] }),
    });
  for (let second = 0; second < 60; second++) {
    vi.advanceTimersByTime(1000);
    cache.noteProgress();
  }
  expect(requests).toEqual(["b"]);
  visible.add("c");
  vi.advanceTimersByTime(1000);
  for (const name of "bc") cache.receive(new TextEncoder().encode(name.repeat(33)));
  vi.advanceTimersByTime(1000);
  expect(requests).toEqual(["b", "c", "a"]);
  controller.abort();
  vi.useRealTimers();
});
