// How the dashboard polls for its browsers' states.
import { afterEach, expect, test, vi } from "vitest";
import { describeBrowser } from "../../web/dashboard/describe-browser";
import { pollOverview } from "../../web/dashboard/use-overview";

afterEach(() => vi.useRealTimers());

test("at most 32 browsers are asked about in 5 s, and a failed request makes its own unknown", async () => {
  vi.useFakeTimers();
  const tokens = Array.from({ length: 40 }, (_, index) => `grant-${index}`);
  const overview = vi.fn(async (batch) => batch.map((name) => ({ state: "online", name })));
  const [known, polling] = [new Map(), new AbortController()];
  const merge = (batch) => {
    for (const [token, summary] of batch) known.set(token, summary?.name);
  };
  void pollOverview({ overview }, tokens, merge, polling.signal);
  await vi.advanceTimersByTimeAsync(5000);
  expect([...known.values()]).toEqual(tokens);

  overview.mockRejectedValueOnce(new Error("unreachable"));
  await vi.advanceTimersByTimeAsync(5000);
  expect([...known.values()].filter(Boolean)).toEqual(tokens.slice(32));
  polling.abort();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(overview.mock.calls.map(([batch]) => batch.length)).toEqual([32, 8, 32]);
});

test.each([
  [undefined, "Unknown", false],
  [{ state: "online" }, "Online", false],
  [{ state: "online", waiting: 0 }, "Online", false],
  [{ state: "online", waiting: 2 }, "2 requests wait", true],
  [{ state: "expired" }, "Pairing expired", true],
])("%o reads as %s", (summary, label, needsAttention) => {
  expect(describeBrowser(summary)).toMatchObject({ label, needsAttention });
});
