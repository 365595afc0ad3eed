// Changes that sync has brought, and that take effect only once the owner accepts them in this browser.
import type { SyncKind } from "../../../../web/api/sync";

export interface HeldChange {
  kind: SyncKind;
  /** The item's id. */
  id: string;
  /** The name of a privacy list, or a note's site. */
  place: string;
  /** The line that was removed from that list, or the note. */
  text: string;
}

/** The held changes of one kind. */
export interface HeldChanges {
  list(): Promise<HeldChange[]>;
  /** Accepts or declines changes as they were listed. One that is no longer held in that form is skipped. */
  resolve(changes: HeldChange[], isAccepted: boolean): Promise<void>;
  /** Whether replacing this local value is held, so that it needs no conflict. */
  protects?(id: string, local: unknown): boolean;
}
