// Merges what the server has, or no longer has, into this browser's items and their ledger.
//
// A local edit is whatever differs from the ledger. Where both sides changed the same thing, the server's
// value wins and ours is handed over as a conflict. Leaving a difference between item and ledger makes it be pushed.
import type { PullResponse, SyncItem } from "../../../../web/api/sync";
import { hashJson } from "../../../shared/canonical-json";
import type { Winner } from "../../../shared/merge-values";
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
  /** Merges two edits of the value `base`. Without it, any two edits of one item conflict. */
  merge?(base: unknown, mine: unknown, theirs: unknown, winner: Winner): unknown;
  /** Called with a local value just before another replaces it, which is `merged` after a merge. Null is a deletion. */
  onConflict(id: string, local: unknown, merged?: unknown): Promise<void>;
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

/** Stores the merge of two edits of an item. Returns false if they cannot be merged. */
async function mergeEdits(
  { store, merge, onConflict }: MergeTarget,
  id: string,
  [base, local, remote]: unknown[],
): Promise<boolean> {
  if (!merge || !base || !local || !remote) return false;
  const [mine, merged] = [merge(base, local, remote, "mine"), merge(base, local, remote, "theirs")];
  if (hashItem(mine) !== hashItem(merged)) await onConflict(id, mine, merged);
  const storedHash = hashItem(await store.accept(id, merged));
  // Otherwise the store has ignored it as unusable.
  return storedHash === hashItem(merged) || storedHash !== hashItem(local);
}

/** Merges one item of a page. */
export async function mergeItem(
  target: MergeTarget,
  ledger: SyncLedger,
  item: SyncItem,
  { browser, receipt }: PullResponse,
): Promise<void> {
  const { store, merge, onConflict } = target;
  const { id, version, writer, value } = item;
  const base: LedgerEntry = ledger.known.get(id) ?? { version: 0, hash: ABSENT };
  const remoteHash = hashItem(value);
  const agree = (hash: string, held: unknown) =>
    record(ledger, id, { version, hash, value: merge && held, remoteHash, receipt });
  const mayBeLost = base.lostAfter !== undefined || version < base.version;
  ledger.unlisted?.delete(id);
  if (!mayBeLost && version === base.version)
    return base.receipt === undefined ? agree(base.hash, base.value) : undefined;

  const local = await store.get(id);
  const localHash = hashItem(local);
  if (remoteHash === localHash) return agree(localHash, local);
  if (remoteHash === base.hash || remoteHash === base.remoteHash) return agree(base.hash, base.value);
  // Our own write comes back too if its answer was lost, and then what we hold is newer.
  if (writer === browser || isOutdated(item, remoteHash, base)) return agree(remoteHash, value);
  // After a restore, the server's value may not have been made from the ledger's.
  const areBothEdits = localHash !== base.hash && !mayBeLost;
  if (areBothEdits && (await mergeEdits(target, id, [base.value, local, value])))
    return agree(remoteHash, value);
  const wasNeverHere = base.hash === ABSENT && base.earlier?.length === 0;
  if (localHash !== base.hash || (mayBeLost && !wasNeverHere)) await onConflict(id, local ?? null);
  const stored = await store.accept(id, value);
  agree(hashItem(stored), stored);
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
