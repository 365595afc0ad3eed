// The CPU time of a page's main thread, from a Chromium trace.
import type { Page } from "@playwright/test";

export interface Busy {
  /** In milliseconds, leaving out the tasks that draw a frame. */
  total: number;
  longest: number;
}

export async function traceMainThread(tab: Page, during: () => Promise<void>): Promise<Busy> {
  const session = await tab.context().newCDPSession(tab);
  const events = [];
  session.on("Tracing.dataCollected", ({ value }) => events.push(...value));
  const includedCategories = ["disabled-by-default-devtools.timeline", "devtools.timeline"];
  await session.send("Tracing.start", { traceConfig: { includedCategories, excludedCategories: ["*"] } });
  await tab.evaluate(() => console.timeStamp("start"));
  await during();
  await tab.evaluate(() => console.timeStamp("end"));
  await Promise.all([
    new Promise((done) => session.once("Tracing.tracingComplete", done)),
    session.send("Tracing.end"),
  ]);
  await session.detach();

  const [start, end] = ["start", "end"].map((mark) =>
    events.find(({ args }) => args?.data?.message === mark),
  );
  const own = events.filter(
    ({ pid, tid, ts }) => pid === start.pid && tid === start.tid && ts > start.ts && ts < end.ts,
  );
  const frames = own.filter(({ name }) => name === "Commit" || name === "Paint").map(({ ts }) => ts);
  const times = own
    .filter(({ name, ts, dur }) => name === "RunTask" && !frames.some((at) => at >= ts && at <= ts + dur))
    .map(({ tdur = 0 }) => tdur / 1000);
  return { total: times.reduce((sum, time) => sum + time, 0), longest: Math.max(0, ...times) };
}

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values: number[]): number => percentile(values, 0.5);
