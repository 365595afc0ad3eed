// The list of questions and requests for approval that wait for a person. Tools ask through `context.approve`.
import { signal } from "@preact/signals-core";
import { MAX_STEP_CHARS, type Question } from "../../../web/relay/protocol/supervision";
import type { Caller } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import { keepWorkerAlive } from "../platform/alarms";
import { notifyUi } from "../platform/ui-revision";
import type { ElementHandle } from "./tab-handle";

const MAX_PENDING = 20;
export const APPROVAL_TIMEOUT_MS = 120_000;

export interface PendingQuestion extends Question {
  /** The autopilot's run that it holds up. */
  runId?: string;
  /** Only the extension's own pages may show and answer it. */
  ownerOnly: boolean;
  /** The agent that asks. */
  caller?: Caller;
  /** The tab that it is about. */
  tabId?: number;
  /** The control in that tab that it is about. */
  element?: ElementHandle;
}

export type QuestionRequest = Pick<PendingQuestion, "title" | "detail"> &
  Partial<Omit<PendingQuestion, "id" | "expiresAt">> & {
    timeoutMs?: number;
    /** Text to show whole and apart, after the detail. */
    quote?: string;
  };

/** True for yes, false for no, a question's text, or undefined if nobody answered. */
export type Answer = boolean | string | undefined;

/** Makes a question. A title that is too long for a heading becomes the start of the detail. */
export function createQuestion({
  title,
  detail,
  quote,
  timeoutMs = APPROVAL_TIMEOUT_MS,
  kind = "approve",
  ownerOnly = true,
  ...rest
}: QuestionRequest): PendingQuestion {
  const heading = kind === "question" ? "A question for you" : "Approve this step?";
  const text =
    title.length > MAX_STEP_CHARS
      ? { title: heading, detail: `${title}\n${detail}`.trim() }
      : { title, detail };
  const quoted = quote && { detail: `${text.detail}\n${quote}`, quoteLine: text.detail.split("\n").length };
  return {
    ...rest,
    ...text,
    ...quoted,
    id: crypto.randomUUID(),
    kind,
    ownerOnly,
    expiresAt: Date.now() + timeoutMs,
  };
}

/** Opens the approval window, unless one of these pages, which show the same list, is open. */
async function openApprovalWindow(pages: string[]): Promise<void> {
  const open = await chrome.runtime.getContexts({});
  if (open.some(({ documentUrl }) => pages.some((page) => documentUrl?.endsWith(page)))) return;
  await chrome.windows.create({ url: "approve.html", type: "popup", width: 440, height: 480 });
}

export class Approvals {
  readonly pending = signal<PendingQuestion[]>([]);
  readonly #resolvers = new Map<string, (answer: Answer) => void>();
  #openingWindow: Promise<void> | undefined;

  async list(): Promise<PendingQuestion[]> {
    return this.pending.value;
  }

  async answer(id: string, answer: boolean | string): Promise<void> {
    this.#resolvers.get(id)?.(answer);
  }

  /** Ends a question without an answer. */
  withdraw(id: string): void {
    this.#resolvers.get(id)?.(undefined);
  }

  get isFull(): boolean {
    return this.#resolvers.size >= MAX_PENDING;
  }

  /** Asks, and waits for the answer. There is none if the list is full, time runs out, or `cancel` aborts. */
  ask(request: QuestionRequest, cancel?: AbortSignal): Promise<Answer> {
    if (cancel?.aborted || this.isFull) return Promise.resolve(undefined);
    const answer = this.add(createQuestion(request), cancel);
    this.showWindow();
    return answer;
  }

  /** Lists a question until it is answered, it expires, or `cancel` aborts. */
  add(question: PendingQuestion, cancel?: AbortSignal): Promise<Answer> {
    const [{ id, kind, expiresAt }, waiting] = [question, new AbortController()];
    keepWorkerAlive(waiting.signal);
    return new Promise((resolve) => {
      const settle = (answer?: Answer) => {
        waiting.abort();
        clearTimeout(timer);
        this.#resolvers.delete(id);
        this.#setPending(this.pending.peek().filter((one) => one.id !== id));
        resolve(kind === "question" || answer === undefined ? answer : answer === true);
      };
      const timer = setTimeout(() => settle(), expiresAt - Date.now());
      cancel?.addEventListener("abort", () => settle(), { signal: waiting.signal });
      this.#resolvers.set(id, settle);
      this.#setPending([...this.pending.peek(), question]);
    });
  }

  /** Shows the list on the owner's screen, after a question was added. */
  showWindow(): void {
    // Before the first question the list was empty, so a window that is still there is closing.
    const pages = this.#resolvers.size === 1 ? ["/panel.html"] : ["/panel.html", "/approve.html"];
    this.#openingWindow ??= openApprovalWindow(pages)
      .catch(console.warn)
      .finally(() => {
        this.#openingWindow = undefined;
      });
  }

  /** Waits for the answer, and throws unless it is a yes. */
  async require(request: QuestionRequest, cancel?: AbortSignal): Promise<void> {
    if (this.isFull)
      throw new ToolError("NO_ANSWER", `Nobody was asked, since ${MAX_PENDING} questions are already open.`);
    const answer = await this.ask(request, cancel);
    if (answer) return;
    cancel?.throwIfAborted();
    throw answer === false
      ? new ToolError("APPROVAL_DENIED", "The browser's owner did not approve this.")
      : new ToolError("NO_ANSWER", "Nobody answered in time, so this was neither approved nor refused.");
  }

  #setPending(pending: PendingQuestion[]): void {
    this.pending.value = pending;
    notifyUi();
  }
}
