// Questions and requests for approval that wait for a person.
import { signal } from "@preact/signals-core";
import type { Question } from "../../../web/relay/protocol/supervision";
import { ToolError } from "../../shared/errors";
import { stayAwake } from "../platform/alarms";
import { notifyUi } from "../platform/collection";

const MAX_PENDING = 20;
export const APPROVAL_TIMEOUT_MS = 120_000;

export interface Pending {
  id: string;
  title: string;
  detail: string;
  kind: Question["kind"];
  /** The autopilot's run that it holds up. */
  runId?: string;
  /** Only the extension's own pages may show and answer it. */
  ownerOnly: boolean;
  expiresAt: number;
}

export type Request = Pick<Pending, "title" | "detail"> &
  Partial<Pick<Pending, "kind" | "ownerOnly" | "runId">> & { timeoutMs?: number };

export class Approvals {
  readonly pending = signal<Pending[]>([]);
  readonly #waiting = new Map<string, (answer: boolean | string) => void>();

  async list(): Promise<Pending[]> {
    return this.pending.value;
  }

  async answer(id: string, answer: boolean | string): Promise<void> {
    this.#waiting.get(id)?.(answer);
  }

  /** False if it is refused, its time runs out, or `cancel` aborts. */
  ask(
    { timeoutMs = APPROVAL_TIMEOUT_MS, kind = "approve", ownerOnly = true, ...words }: Request,
    cancel?: AbortSignal,
  ): Promise<boolean | string> {
    if (cancel?.aborted || this.#waiting.size >= MAX_PENDING) return Promise.resolve(false);
    const [id, life] = [crypto.randomUUID(), new AbortController()];
    stayAwake(life.signal);
    return new Promise((resolve) => {
      const end = (answer: boolean | string) => {
        life.abort();
        clearTimeout(timer);
        this.#waiting.delete(id);
        this.#show(this.pending.peek().filter((one) => one.id !== id));
        resolve(kind === "question" ? answer : answer === true);
      };
      const timer = setTimeout(end, timeoutMs, false);
      cancel?.addEventListener("abort", () => end(false), { signal: life.signal });
      this.#waiting.set(id, end);
      this.#show([
        ...this.pending.peek(),
        { ...words, id, kind, ownerOnly, expiresAt: Date.now() + timeoutMs },
      ]);
      if (this.#waiting.size === 1) this.#raise().catch(console.warn);
    });
  }

  /** Throws unless it is approved. */
  async require(request: Request, cancel?: AbortSignal): Promise<void> {
    if (await this.ask(request, cancel)) return;
    cancel?.throwIfAborted();
    throw new ToolError("APPROVAL_DENIED", "The browser's owner did not approve this.");
  }

  #show(pending: Pending[]): void {
    this.pending.value = pending;
    notifyUi();
  }

  /** A side panel that is open shows the same list. */
  async #raise(): Promise<void> {
    const open = await chrome.runtime.getContexts({});
    if (open.some(({ documentUrl }) => documentUrl?.endsWith("/panel.html"))) return;
    await chrome.windows.create({ url: "approve.html", type: "popup", width: 440, height: 480 });
  }
}
