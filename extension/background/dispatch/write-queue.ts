// Runs one write at a time, in the order in which they came, whoever sent them.
import { type Signal, signal } from "@preact/signals-core";
import { ToolError } from "../../shared/errors";
import { waitUntil } from "../platform/scoped";

const MAX_WAITING = 64;
/** Long enough for a person who has taken over to finish. */
const MAX_WAIT_MS = 600_000;

export class WriteQueue {
  /** While it is set, no write gets a turn. */
  readonly paused: Signal<boolean> = signal(false);
  readonly #tickets = signal<symbol[]>([]);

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
