// Asks for control back when a connection that dropped while this viewer had it is up again.
import type { ControlInit } from "../protocol/control";
import type { SourceState } from "../protocol/messages";

export class ControlResumer {
  /** This viewer's peer number when it last had control. */
  #heldAs: number | undefined;
  #isInterrupted = false;

  /** Notes that the link or the source has come or gone. */
  interrupt(): void {
    this.#isInterrupted = true;
  }

  /** Takes each state of the source, and returns the command to send, if any. The source decides. */
  onState({ control, commands }: SourceState, ownPeer: number | undefined): ControlInit | undefined {
    const peer = this.#isInterrupted && commands?.includes("resume") ? this.#heldAs : undefined;
    this.#isInterrupted = false;
    if (control?.holder && control.holder.peer === ownPeer) this.#heldAs = ownPeer;
    return peer === undefined ? undefined : { type: "resume", peer };
  }
}
