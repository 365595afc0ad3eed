// The latest steps of all agents, and the tab in which one is working, for the owner and for viewers.
import { signal } from "@preact/signals-core";

const MAX_STEPS = 50;
/** A tab counts as worked in for this long after a call opened it. */
const ACTIVE_TAB_MS = 60_000;

/** How a request for the user's approval can end. */
export const APPROVAL_OUTCOMES = ["approved", "refused", "unanswered"] as const;

/** A tool call as people are shown it. Its addresses hold no secrets. */
export interface Step {
  id: string;
  agent: string;
  tool: string;
  reason: string;
  tabId: number | undefined;
  /** The tab's address before the call. */
  url: string;
  /** Where the call is headed, then where it ended. */
  to?: string;
  state: "running" | "done" | "failed";
  result: string;
  /** It ended a task as partly done, and `result` is the blocker. */
  isBlocked?: boolean;
  /** How the call's latest request for approval ended, if it made one. */
  approval?: (typeof APPROVAL_OUTCOMES)[number];
  at: number;
}

export class StepLog {
  /** Oldest first. */
  readonly steps = signal<Step[]>([]);
  readonly activeTab = signal<number | undefined>();
  #activeTabTimer: ReturnType<typeof setTimeout> | undefined;

  /** Adds a step, or replaces the one with its id. */
  put(step: Step): void {
    const steps = this.steps.peek();
    this.steps.value = steps.some(({ id }) => id === step.id)
      ? steps.map((one) => (one.id === step.id ? { ...step } : one))
      : [...steps, { ...step }].slice(-MAX_STEPS);
  }

  /** Removes the steps that have ended and match. */
  remove(matches: (step: Step) => boolean): void {
    this.steps.value = this.steps.peek().filter((step) => step.state === "running" || !matches(step));
  }

  setActiveTab(tabId: number): void {
    this.activeTab.value = tabId;
    clearTimeout(this.#activeTabTimer);
    this.#activeTabTimer = setTimeout(() => {
      this.activeTab.value = undefined;
    }, ACTIVE_TAB_MS);
  }
}
