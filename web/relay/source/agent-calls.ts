// Receives remote agents' tool calls. The relay adds a peer for each call, and removes it to cancel the call.

import type { RelayLink } from "../link";
import { type Frame, Kind, parseJson, unpack } from "../protocol/frame";
import type { Watcher } from "../protocol/messages";

const MAX_CALL_BYTES = 1 << 20;

export interface AgentCall {
  grantId: string;
  name: string;
  body: unknown;
  reply(body: object): void;
  /** Aborts when nobody waits for the answer any more. */
  signal: AbortSignal;
}

export class AgentCalls {
  readonly #peers = new Map<number, { agent: Watcher; controller: AbortController }>();

  constructor(
    private readonly link: RelayLink,
    private readonly handler: ((call: AgentCall) => void) | undefined,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => this.setPeers([]));
  }

  /** Whether an agent is waiting for an answer. */
  get hasPeers(): boolean {
    return this.#peers.size > 0;
  }

  /** Updates the calling peers, and aborts the calls of those that left. */
  setPeers(agents: Watcher[]): void {
    const left = [...this.#peers].filter(([peer]) => !agents.some((agent) => agent.peer === peer));
    const joined = agents.filter(({ peer }) => !this.#peers.has(peer));
    for (const [peer, { controller }] of left) {
      this.#peers.delete(peer);
      controller.abort();
    }
    for (const agent of joined) this.#peers.set(agent.peer, { agent, controller: new AbortController() });
  }

  /** Passes a call to the handler. Returns false unless it is a Control frame from an `agent` peer. */
  receive(frame: Frame): boolean {
    const { agent, controller } = this.#peers.get(frame.peer) ?? {};
    if (agent?.scope !== "agent" || agent.grantId === null || !controller || frame.kind !== Kind.Control)
      return false;
    this.handler?.({
      grantId: agent.grantId,
      name: agent.name,
      body: parseJson(unpack(frame, MAX_CALL_BYTES)),
      // After a reconnect the same peer number may be someone else's, so an aborted call sends nothing.
      reply: (body) => controller.signal.aborted || this.link.send(Kind.Reply, body, agent.peer),
      signal: controller.signal,
    });
    return true;
  }
}
