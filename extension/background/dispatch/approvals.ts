// The list of questions and requests for approval that wait for a person. Tools ask through `context.approve`.
import { signal } from "@preact/signals-core";
import type { Question } from "../../../web/relay/protocol/supervision";
import { ToolError } from "../../shared/errors";
import { keepWorkerAlive } from "../platform/alarms";
import { notifyUi } from "../platform/ui-revision";

const MAX_PENDING = 20;
export const APPROVAL_TIMEOUT_MS = 120_000;

export interface PendingQuestion extends Question {
  /** The autopilot's run that it holds up. */
  runId?: string;
  /** Only the extension's own pages may show and answer it. */
  ownerOnly: boolean;
}

export type QuestionRequest = Pick<PendingQuestion, "title" | "detail"> &
  Partial<Pick<PendingQuestion, "kind" | "ownerOnly" | "runId">> & { timeoutMs?: number };

/** Opens the approval window, unless a side panel is open, which shows the same list. */
async function openApprovalWindow(): Promise<void> {
  const open = await chrome.runtime.getContexts({});
  if (open.some(({ documentUrl }) => documentUrl?.endsWith("/panel.html"))) return;
  await chrome.windows.create({ url: "approve.html", type: "popup", width: 440, height: 480 });
}

export class Approvals {
  readonly pending = signal<PendingQuestion[]>([]);
  readonly #resolvers = new Map<string, (answer: boolean | string) => void>();

  async list(): Promise<PendingQuestion[]> {
    return this.pending.value;
  }

  async answer(id: string, answer: boolean | string): Promise<void> {
    this.#resolvers.get(id)?.(answer);
  }

  /** Waits for the answer. Gives false if it is refused, its time runs out, or `cancel` aborts. */
  ask(
    { timeoutMs = APPROVAL_TIMEOUT_MS, kind = "approve", ownerOnly = true, ...text }: QuestionRequest,
    cancel?: AbortSignal,
  ): Promise<boolean | string> {
    if (cancel?.aborted || this.#resolvers.size >= MAX_PENDING) return Promise.resolve(false);
    const [id, waiting] = [crypto.randomUUID(), new AbortController()];
    keepWorkerAlive(waiting.signal);
    return new Promise((resolve) => {
      const settle = (answer: boolean | string) => {
        waiting.abort();
        clearTimeout(timer);
        this.#resolvers.delete(id);
        this.#setPending(this.pending.peek().filter((one) => one.id !== id));
        resolve(kind === "question" ? answer : answer === true);
      };
      const timer = setTimeout(settle, timeoutMs, false);
      cancel?.addEventListener("abort", () => settle(false), { signal: waiting.signal });
      this.#resolvers.set(id, settle);
      const question = { ...text, id, kind, ownerOnly, expiresAt: Date.now() + timeoutMs };
      this.#setPending([...this.pending.peek(), question]);
      if (this.#resolvers.size === 1) openApprovalWindow().catch(console.warn);
    });
  }

  /** Waits for the answer, and throws unless it is a yes. */
  async require(request: QuestionRequest, cancel?: AbortSignal): Promise<void> {
    if (await this.ask(request, cancel)) return;
    cancel?.throwIfAborted();
    throw new ToolError("APPROVAL_DENIED", "The browser's owner did not approve this.");
  }

  #setPending(pending: PendingQuestion[]): void {
    this.pending.value = pending;
    notifyUi();
  }
}
