// Runs one write at a time, in the order in which they came, whoever sent them. It also remembers takeovers,
// which outdate the writes that were planned before them.
import { type Signal, signal } from "@preact/signals-core";
import { ToolError } from "../../shared/errors";
import { waitUntil } from "../platform/scoped";

const MAX_WAITING = 64;
const MAX_TAKEN_TABS = 1000;
/** Long enough for a person who has taken over to finish. */
const MAX_WAIT_MS = 600_000;

export class WriteQueue {
  /** While it is set, no write gets a turn. */
  readonly paused: Signal<boolean> = signal(false);
  readonly #tickets = signal<symbol[]>([]);
  /** For each tab that a person has had, `takeoverCount` as of the last time. The latest come last. */
  readonly #takenOver = new Map<number, number>();
  /** Goes up whenever a person takes a tab over or hands it back. */
  takeoverCount = 0;

  noteTakeover(tabId: number): void {
    this.#takenOver.delete(tabId);
    this.#takenOver.set(tabId, ++this.takeoverCount);
    for (const old of [...this.#takenOver.keys()].slice(0, -MAX_TAKEN_TABS)) this.#takenOver.delete(old);
  }

  /** Throws if a person has had one of these tabs since `takeoverCount` was `plannedAt`. */
  requireNoTakeover(tabIds: number[], plannedAt: number): void {
    if (tabIds.some((id) => (this.#takenOver.get(id) ?? 0) > plannedAt))
      throw new ToolError(
        "TAKEN_OVER",
        "A person took over after this action was planned, so it was not run. Read the page again.",
      );
  }

  /** Waits for a turn, and returns the function that ends it. */
  async acquire(cancel: AbortSignal): Promise<() => void> {
    if (this.#tickets.peek().length > MAX_WAITING)
      throw new ToolError("QUEUE_FULL", `${MAX_WAITING} actions are already waiting.`);
    const ticket = Symbol();
    this.#tickets.value = [...this.#tickets.peek(), ticket];
    const release = () => {
      this.#tickets.value = this.#tickets.peek().filter((one) => one !== ticket);
    };
    const isTurn = () => this.#tickets.value[0] === ticket && !this.paused.value;
    const hasTurn =
      isTurn() || (await waitUntil(isTurn, AbortSignal.any([cancel, AbortSignal.timeout(MAX_WAIT_MS)])));
    if (hasTurn && !cancel.aborted) return release;
    release();
    if (hasTurn) throw cancel.reason;
    throw this.paused.peek()
      ? new ToolError("AGENT_PAUSED", "A person has paused the agents in this browser.")
      : new ToolError("QUEUE_FULL", "The action did not get its turn.");
  }

  async run<T>(cancel: AbortSignal, write: () => Promise<T>): Promise<T> {
    const release = await this.acquire(cancel);
    return write().finally(release);
  }
}
