// Detects a run that repeats itself or makes no progress. Pure functions.
import { hashJson } from "../../../shared/canonical-json";
import type { Result } from "../../dispatch/tool";
import type { Turn, TurnTrace } from "./run";

/** For each sign of being stuck, the counts at which the model is warned and the run is stopped. */
const LIMITS = {
  stuck_action_repetition: { warn: 3, stop: 5 },
  stuck_dom_hash: { warn: 3, stop: 8 },
  stuck_no_goal_progress: { warn: 8, stop: 16 },
};

interface StuckVerdict {
  reason: keyof typeof LIMITS;
  /** The run must stop. Otherwise the model is only warned. */
  isFinal: boolean;
  advice: string;
}

/** The turns in which repeats are counted, so that a cycle of two or three steps is seen too. */
const REPEAT_WINDOW = 15;

const hash = (value: unknown): string => hashJson(value).slice(0, 16);

/** Reduces a turn, and the page snapshot that followed it, to a trace. */
export function traceTurn({ calls }: Turn, page: Result): TurnTrace {
  const actions = calls.filter(({ outcome }) => outcome !== "done");
  // Refs differ after each reload.
  const text = String(page.snapshot ?? page.errorCode).replace(/\be\d+\b/g, "");
  return {
    calls: hash(calls.map(({ name, args }) => [name, { ...args, visual_reason: undefined }])),
    page: hash(text),
    url: hash(page.url ?? ""),
    hadEffect: actions.length ? actions.some(({ outcome }) => outcome === "worked") : undefined,
  };
}

/** Counts the traces at the end that all satisfy `predicate`. */
function countTrailing(traces: TurnTrace[], predicate: (trace: TurnTrace, index: number) => boolean): number {
  return traces.length - 1 - traces.findLastIndex((trace, index) => !predicate(trace, index));
}

/** Returns the most serious sign that the run is stuck, if there is any. */
export function detectStuck(traces: TurnTrace[]): StuckVerdict | undefined {
  const last = traces.at(-1);
  // Paging through results repeats a call too, but leads to a new page each time.
  const repeats = traces
    .slice(-REPEAT_WINDOW)
    .filter(({ calls, page }) => calls === last?.calls && page === last.page).length;
  const actions = traces.filter(({ hadEffect }) => hadEffect !== undefined);
  const noEffect = last?.hadEffect === false ? countTrailing(actions, ({ hadEffect }) => !hadEffect) : 0;
  const noProgress = countTrailing(traces, (trace, index) => {
    const before = traces.slice(0, index);
    return before.some(({ calls }) => calls === trace.calls) && before.some(({ url }) => url === trace.url);
  });
  const signs = [
    ["stuck_action_repetition", repeats, `The same step has led to the same page ${repeats} times.`],
    ["stuck_dom_hash", noEffect, `The last ${noEffect} actions failed or changed nothing.`],
    ["stuck_no_goal_progress", noProgress, `The last ${noProgress} steps only repeated earlier ones.`],
  ] as const;
  const found = signs
    .filter(([reason, count]) => count >= LIMITS[reason].warn)
    .map(([reason, count, advice]) => ({ reason, advice, isFinal: count >= LIMITS[reason].stop }));
  return found.find(({ isFinal }) => isFinal) ?? found[0];
}
