// Detects a run that repeats itself or makes no progress. Pure functions.

import { hashJson } from "../../../shared/canonical-json";
import type { Result } from "../../dispatch/tool";
import type { Turn, TurnTrace } from "./run";

interface StuckVerdict {
  reason: "stuck_action_repetition" | "stuck_no_goal_progress" | "stuck_dom_hash";
  /** The run must stop. Otherwise the model is only warned. */
  isFinal: boolean;
  advice: string;
}

const REPEAT_LIMITS = { warn: 3, stop: 5 };
const NO_EFFECT_LIMITS = { warn: 3, stop: 8 };
const NO_PROGRESS_LIMITS = { warn: 8, stop: 16 };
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
function countTrailing(
  traces: TurnTrace[],
  predicate: (trace: TurnTrace, before: TurnTrace[]) => boolean,
): number {
  return (
    traces.length - 1 - traces.findLastIndex((trace, index) => !predicate(trace, traces.slice(0, index)))
  );
}

/** Returns the most serious sign that the run is stuck, if there is any. */
export function detectStuck(traces: TurnTrace[]): StuckVerdict | undefined {
  const last = traces.at(-1);
  // Paging through results repeats a call too, but leads to a new page each time.
  const repeats = traces
    .slice(-REPEAT_WINDOW)
    .filter(({ calls, page }) => calls === last?.calls && page === last.page).length;
  const withoutEffect = countTrailing(
    traces.filter(({ hadEffect }) => hadEffect !== undefined),
    ({ hadEffect }) => !hadEffect,
  );
  const withoutProgress = countTrailing(
    traces,
    (trace, before) =>
      before.some(({ calls }) => calls === trace.calls) && before.some(({ url }) => url === trace.url),
  );
  const verdicts = [
    [
      "stuck_action_repetition",
      repeats,
      REPEAT_LIMITS,
      `The same step has led to the same page ${repeats} times.`,
    ],
    [
      "stuck_dom_hash",
      last?.hadEffect === false ? withoutEffect : 0,
      NO_EFFECT_LIMITS,
      `The last ${withoutEffect} actions failed or changed nothing.`,
    ],
    [
      "stuck_no_goal_progress",
      withoutProgress,
      NO_PROGRESS_LIMITS,
      `The last ${withoutProgress} steps only repeated earlier ones.`,
    ],
  ] as const;
  const found = verdicts
    .filter(([, count, { warn }]) => count >= warn)
    .map(([reason, count, { stop }, advice]) => ({ reason, advice, isFinal: count >= stop }));
  return found.find(({ isFinal }) => isFinal) ?? found[0];
}
