// The requests for help that agents make without waiting, and how each ended. They survive a restart of the worker.
import { effect, untracked } from "@preact/signals-core";
import { ToolError } from "../../shared/errors";
import { waitUntil } from "../platform/scoped";
import { loadStored, type Stored } from "../platform/stored";
import type { Agents } from "./agents";
import {
  type Answer,
  type Approvals,
  createQuestion,
  type PendingQuestion,
  type QuestionRequest,
} from "./approvals";

export const REQUEST_LIFETIME_MS = 15 * 60_000;
const MAX_OPEN_PER_AGENT = 5;
/** It leaves half of the list of questions to approvals. */
const MAX_OPEN = 10;
/** How long, and for how many ended requests, the outcome can still be read. */
const KEEP_OUTCOME_MS = 24 * 3_600_000;
const MAX_OUTCOMES = 100;

export type Outcome =
  | { status: "waiting" | "done" | "skipped" }
  | { status: "answered"; answer: string }
  | { status: "expired"; reason: string };

interface EndedRequest {
  id: string;
  agentId: string | undefined;
  tabId: number | undefined;
  endedAt: number;
  outcome: Outcome;
}

interface Requests {
  open: PendingQuestion[];
  /** Oldest first. */
  ended: EndedRequest[];
}

function outcomeOf({ kind }: PendingQuestion, answer: Answer): Outcome {
  if (answer === undefined) return { status: "expired", reason: "Nobody answered in time." };
  if (typeof answer === "string") return { status: "answered", answer };
  return { status: answer && kind === "turn" ? "done" : "skipped" };
}

const contentOf = ({ caller, kind, tabId, title, detail, choices, element }: PendingQuestion): string =>
  JSON.stringify([caller?.id, kind, tabId, title, detail, choices, element?.frameId, element?.handle]);

export class HelpRequests {
  static async load(approvals: Approvals, agents: Agents): Promise<HelpRequests> {
    // Chrome clears session storage when the extension is updated, so only this code has written it.
    const parse = (saved: unknown) => (saved as Requests | undefined) ?? { open: [], ended: [] };
    return new HelpRequests(approvals, agents, await loadStored("session", "helpRequests", parse));
  }

  private constructor(
    private readonly approvals: Approvals,
    agents: Agents,
    private readonly requests: Stored<Requests>,
  ) {
    const endInTab = (closedId: number) => {
      for (const question of requests.peek().open.filter(({ tabId }) => tabId === closedId))
        this.#end(question, { status: "expired", reason: "The tab was closed." });
    };
    chrome.tabs.onRemoved.addListener(endInTab);
    for (const question of requests.peek().open) {
      const { tabId, expiresAt } = question;
      if (expiresAt <= Date.now()) this.#end(question, outcomeOf(question, undefined));
      else this.#list(question);
      // Its tab may have closed while the worker was stopped.
      if (tabId !== undefined) chrome.tabs.get(tabId).catch(() => endInTab(tabId));
    }
    agents.busyChecks.add((id) => requests.peek().open.some(({ caller }) => caller?.id === id));
    // An agent leaves the list when it disconnects, the owner releases it, or its access ends.
    effect(() => {
      const ids = new Set<string | undefined>(agents.list.value.map(({ id }) => id));
      const orphans = requests.peek().open.filter(({ caller }) => !ids.has(caller?.id));
      untracked(() => {
        for (const question of orphans)
          this.#end(question, { status: "expired", reason: "The agent was disconnected." });
      });
    });
  }

  /** Opens a request, and resolves once it is stored. An agent that repeats an open request gets that one. */
  async open(request: QuestionRequest): Promise<PendingQuestion> {
    const question = createQuestion({ ...request, timeoutMs: REQUEST_LIFETIME_MS });
    const { open, ended } = this.requests.peek();
    const same = open.find((one) => contentOf(one) === contentOf(question));
    if (same) return same;
    const own = open.filter(({ caller }) => caller?.id === request.caller?.id);
    if (own.length >= MAX_OPEN_PER_AGENT || open.length >= MAX_OPEN || this.approvals.isFull)
      throw new ToolError(
        "QUEUE_FULL",
        `Too many requests are open. An agent may have ${MAX_OPEN_PER_AGENT}, and a browser ${MAX_OPEN}.`,
        { requestIds: own.map(({ id }) => id), next: "Call wait_for_user until one has ended." },
      );
    const saving = this.requests.save({ open: [...open, question], ended });
    this.#list(question);
    this.approvals.showWindow();
    await saving;
    return question;
  }

  /** Waits until an agent's own request has ended or `until` aborts, and says how it stands. */
  async wait(agentId: string, id: string, until: AbortSignal): Promise<{ outcome: Outcome; tabId?: number }> {
    const findEnded = () =>
      this.requests.value.ended.find(
        (one) => one.id === id && one.agentId === agentId && Date.now() - one.endedAt < KEEP_OUTCOME_MS,
      );
    const open = this.requests.peek().open.find((one) => one.id === id && one.caller?.id === agentId);
    if (!open && !findEnded())
      throw new ToolError("REQUEST_NOT_FOUND", "This agent has no request with that id.", {
        next: "Use the requestId that hand_over or ask_user gave you, or ask again.",
      });
    return (await waitUntil(findEnded, until)) ?? { outcome: { status: "waiting" }, tabId: open?.tabId };
  }

  #list(question: PendingQuestion): void {
    void this.approvals.add(question).then((answer) => this.#end(question, outcomeOf(question, answer)));
  }

  /** Records the first outcome of a request, and takes it off the list of questions. */
  #end({ id, caller, tabId }: PendingQuestion, outcome: Outcome): void {
    const { open, ended } = this.requests.peek();
    if (!open.some((one) => one.id === id)) return;
    const record = { id, agentId: caller?.id, tabId, endedAt: Date.now(), outcome };
    void this.requests.save({
      open: open.filter((one) => one.id !== id),
      ended: [...ended, record].slice(-MAX_OUTCOMES),
    });
    this.approvals.withdraw(id);
  }
}
