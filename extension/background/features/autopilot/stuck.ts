// Decides from a run's steps so far whether it is going round in circles.

/** One turn of the model. */
export interface Trace {
  /** Its calls with their arguments, hashed. */
  calls: string;
  /** The page after them, hashed. */
  page: string;
  url: string;
  /** Undefined if it only read. */
  hadEffect: boolean | undefined;
}

export interface Verdict {
  reason: "stuck_action_repetition" | "stuck_no_goal_progress" | "stuck_dom_hash";
  isFinal: boolean;
  advice: string;
}

const REPEATS = { warn: 3, stop: 5 };
const FRUITLESS = { warn: 3, stop: 8 };
const NOTHING_NEW = { warn: 8, stop: 16 };
/** The turns in which repeats are counted, so that a cycle of two or three steps is seen too. */
const WINDOW = 15;

function trailing(traces: Trace[], holds: (trace: Trace, before: Trace[]) => boolean): number {
  return traces.length - 1 - traces.findLastIndex((trace, index) => !holds(trace, traces.slice(0, index)));
}

export function judge(traces: Trace[]): Verdict | undefined {
  const last = traces.at(-1);
  // Paging through results repeats a call too, but leads to a new page each time.
  const repeats = traces
    .slice(-WINDOW)
    .filter(({ calls, page }) => calls === last?.calls && page === last.page).length;
  const fruitless = trailing(
    traces.filter(({ hadEffect }) => hadEffect !== undefined),
    ({ hadEffect }) => !hadEffect,
  );
  const familiar = trailing(
    traces,
    (trace, before) =>
      before.some(({ calls }) => calls === trace.calls) && before.some(({ url }) => url === trace.url),
  );
  const verdicts = [
    ["stuck_action_repetition", repeats, REPEATS, `The same step has led to the same page ${repeats} times.`],
    [
      "stuck_dom_hash",
      last?.hadEffect === false ? fruitless : 0,
      FRUITLESS,
      `The last ${fruitless} actions failed or changed nothing.`,
    ],
    [
      "stuck_no_goal_progress",
      familiar,
      NOTHING_NEW,
      `The last ${familiar} steps only repeated earlier ones.`,
    ],
  ] as const;
  const found = verdicts
    .filter(([, count, { warn }]) => count >= warn)
    .map(([reason, count, { stop }, advice]) => ({ reason, advice, isFinal: count >= stop }));
  return found.find(({ isFinal }) => isFinal) ?? found[0];
}
