// The source's side of remote agents' calls. The relay seats a peer for each, which cancels it by leaving.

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
  readonly #link: RelayLink;
  readonly #handler: ((call: AgentCall) => void) | undefined;
  readonly #seats = new Map<number, { agent: Watcher; life: AbortController }>();

  constructor(link: RelayLink, handler: ((call: AgentCall) => void) | undefined, signal: AbortSignal) {
    this.#link = link;
    this.#handler = handler;
    signal.addEventListener("abort", () => this.seat([]));
  }

  /** True if that changes who is seated. */
  seat(agents: Watcher[]): boolean {
    const gone = [...this.#seats].filter(([peer]) => !agents.some((agent) => agent.peer === peer));
    const come = agents.filter(({ peer }) => !this.#seats.has(peer));
    for (const [peer, { life }] of gone) {
      this.#seats.delete(peer);
      life.abort();
    }
    for (const agent of come) this.#seats.set(agent.peer, { agent, life: new AbortController() });
    return gone.length + come.length > 0;
  }

  /** False unless the frame is from a peer with the `agent` scope. */
  take(frame: Frame): boolean {
    const { agent, life } = this.#seats.get(frame.peer) ?? {};
    if (agent?.scope !== "agent" || agent.grantId === null || !life || frame.kind !== Kind.Control)
      return false;
    this.#handler?.({
      grantId: agent.grantId,
      name: agent.name,
      body: parseJson(unpack(frame, MAX_CALL_BYTES)),
      // Another socket may give the same number to someone else.
      reply: (body) => life.signal.aborted || this.#link.send(Kind.Reply, body, agent.peer),
      signal: life.signal,
    });
    return true;
  }
}
