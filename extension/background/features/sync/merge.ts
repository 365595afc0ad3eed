// Merges what the server has, or no longer has, into this browser's items and their ledger.
//
// A local edit is whatever differs from the ledger. When both sides changed, the server's value wins and
// ours is handed over as a conflict. Leaving a difference between item and ledger makes it be pushed.
import type { PullResponse, SyncItem } from "../../../../web/api/sync";
import { hashJson } from "../../../shared/canonical-json";
import { ABSENT, type LedgerEntry, record, type SyncLedger } from "./ledger";

/** This browser's items of one kind, by id. */
export interface SyncStore {
  all(): Promise<Map<string, unknown>>;
  get(id: string): Promise<unknown>;
  /** Stores a value from the server, or deletes on null. Returns what is now stored: an unusable value is ignored. */
  accept(id: string, value: unknown): Promise<unknown>;
}

export interface MergeTarget {
  store: SyncStore;
  /** Called with a local value just before the server's replaces it. Null is a deletion. */
  onConflict(id: string, local: unknown): Promise<void>;
}

export const hashItem = (value: unknown): string =>
  value === null || value === undefined ? ABSENT : hashJson(value);

/** Whether the server's item came before the version that a restore may have lost. */
function isOutdated({ version, value }: SyncItem, hash: string, lost: LedgerEntry): boolean {
  if (lost.lostAfter === undefined || lost.remoteHash !== undefined) return false;
  if (version <= lost.lostAfter && version < lost.version) return true;
  // A browser that was further behind has put it back. A number or a flag may well have been set anew.
  return typeof value === "object" && (lost.earlier ?? []).includes(hash);
}

/** Merges one item of a page. */
export async function mergeItem(
  { store, onConflict }: MergeTarget,
  ledger: SyncLedger,
  item: SyncItem,
  { browser, receipt }: PullResponse,
): Promise<void> {
  const { id, version, writer, value } = item;
  const base = ledger.known.get(id) ?? { version: 0, hash: ABSENT };
  const remoteHash = hashItem(value);
  const agree = (hash: string) => record(ledger, id, { version, hash, remoteHash, receipt });
  const mayBeLost = base.lostAfter !== undefined || version < base.version;
  ledger.unlisted?.delete(id);
  if (!mayBeLost && version === base.version)
    return base.receipt === undefined ? agree(base.hash) : undefined;

  const local = await store.get(id);
  const localHash = hashItem(local);
  if (remoteHash === localHash) return agree(localHash);
  if (remoteHash === base.hash || remoteHash === base.remoteHash) return agree(base.hash);
  // Our own write comes back too if its answer was lost, and then what we hold is newer.
  if (writer === browser || isOutdated(item, remoteHash, base)) return agree(remoteHash);
  const wasNeverHere = base.hash === ABSENT && base.earlier?.length === 0;
  if (localHash !== base.hash || (mayBeLost && !wasNeverHere)) await onConflict(id, local ?? null);
  agree(hashItem(await store.accept(id, value)));
}

/** Ends a listing: an item that did not appear was either deleted and purged, or lost in a restore. */
export async function mergeUnlisted({ store, onConflict }: MergeTarget, ledger: SyncLedger): Promise<void> {
  for (const id of ledger.unlisted ?? []) {
    const base = ledger.known.get(id);
    if (!base) continue;
    const isSure = base.receipt !== undefined && base.lostAfter === undefined;
    if (base.hash === ABSENT && (isSure || base.remoteHash !== undefined)) ledger.known.delete(id);
    else if (isSure && base.version <= (ledger.purged ?? 0)) {
      const local = await store.get(id);
      if (hashItem(local) !== ABSENT) {
        if (hashItem(local) !== base.hash) await onConflict(id, local);
        await store.accept(id, null);
      }
      ledger.known.delete(id);
    } else {
      // The entry stays even for a deleted item, as another browser may yet put that item back.
      record(ledger, id, { version: 0, hash: ABSENT, lostAfter: base.lostAfter ?? 0 });
    }
  }
  ledger.unlisted = undefined;
}
