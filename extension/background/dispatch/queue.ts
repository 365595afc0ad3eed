// One write at a time, in the order they came, whoever sent them.
import { type Signal, signal } from "@preact/signals-core";
import { ToolError } from "../../shared/errors";
import { until } from "../platform/scoped";

const MAX_WAITING = 64;
/** Long enough for a person who has taken over to finish. */
const MAX_WAIT_MS = 600_000;

export class Queue {
  /** While it is set, nothing gets a turn. */
  readonly paused: Signal<boolean> = signal(false);
  readonly #line = signal<symbol[]>([]);

  async run<T>(cancel: AbortSignal, work: () => Promise<T>): Promise<T> {
    if (this.#line.peek().length > MAX_WAITING)
      throw new ToolError("QUEUE_FULL", `${MAX_WAITING} actions are already waiting.`);
    const ticket = Symbol();
    this.#line.value = [...this.#line.peek(), ticket];
    try {
      const isTurn = () => this.#line.value[0] === ticket && !this.paused.value;
      if (!isTurn() && !(await until(isTurn, AbortSignal.any([cancel, AbortSignal.timeout(MAX_WAIT_MS)]))))
        throw this.paused.peek()
          ? new ToolError("AGENT_PAUSED", "A person has paused the agents in this browser.")
          : new ToolError("QUEUE_FULL", "The action did not get its turn.");
      cancel.throwIfAborted();
      return await work();
    } finally {
      this.#line.value = this.#line.peek().filter((one) => one !== ticket);
    }
  }
}
