// The latest steps of all agents, and the tab in which one is working, for the owner and for viewers.
import { signal } from "@preact/signals-core";

const MAX_STEPS = 50;
/** A tab counts as worked in for this long after a call opened it. */
const ACTIVE_TAB_MS = 60_000;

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

  setActiveTab(tabId: number): void {
    this.activeTab.value = tabId;
    clearTimeout(this.#activeTabTimer);
    this.#activeTabTimer = setTimeout(() => {
      this.activeTab.value = undefined;
    }, ACTIVE_TAB_MS);
  }
}
