// Syncs one kind of item with the server, one request at a time. It can be cut off anywhere and run again.
import { ApiError } from "../../../../web/api/client";
import type { PullResponse, SyncApi, SyncChange, SyncKind } from "../../../../web/api/sync";
import {
  ABSENT,
  emptyLedger,
  forgetPurged,
  type Ledgers,
  markRestored,
  record,
  type SyncLedger,
  startListing,
} from "./ledger";
import { hashItem, type MergeTarget, mergeItem, mergeUnlisted } from "./merge";

const MAX_BATCH_CHANGES = 200;
const MAX_BATCH_CHARS = 250_000;
/** How often one pull may go back to the start, or check its end again. The next sync goes on from there. */
const MAX_REPEATS = 8;

/** Everything that syncing one kind of item needs. */
interface Replica extends MergeTarget {
  kind: SyncKind;
  api: Pick<SyncApi, "pull" | "push">;
  ledgers: Ledgers;
  /** Runs before a change is sent, and may add to it or hold it back. `isNew` if the server has no value. */
  prepare?(change: SyncChange, isNew: boolean): Promise<SyncChange | undefined>;
}

/** Whether the server has asked for fewer requests. */
export const isBusy = (error: unknown): error is ApiError =>
  error instanceof ApiError && (error.status === 429 || error.status === 503);

/** Sets the ledger back to the start if a page shows that the changes after its cursor are not enough. */
function rewindIfNeeded(ledger: SyncLedger, { tenant, head, receipt, purged = 0 }: PullResponse): void {
  if (tenant !== ledger.tenant) Object.assign(ledger, emptyLedger(tenant));
  // The only sign of a restore where there were no receipts.
  if (head < ledger.cursor) markRestored(ledger);
  const mayHaveMissedDeletions = purged !== (ledger.purged ?? 0) && ledger.cursor < purged;
  const lacksReceipts =
    receipt !== undefined &&
    !ledger.unlisted &&
    [...ledger.known.values()].some((entry) => entry.receipt === undefined && entry.lostAfter === undefined);
  if (mayHaveMissedDeletions || lacksReceipts) startListing(ledger);
  ledger.purged = purged;
}

/** Applies the server's changes since the ledger's cursor, and returns the ledger. */
async function pull(replica: Replica): Promise<SyncLedger> {
  const { kind, api, ledgers } = replica;
  let ledger = await ledgers.load(kind);
  let lastHead: number | undefined;
  for (let repeats = 0; repeats <= MAX_REPEATS; ) {
    const { cursor } = ledger;
    const page = await api.pull(kind, cursor, await ledgers.receipt());
    if (page.restored) {
      await ledgers.adopt(page.restored);
      ledger = await ledgers.load(kind);
      repeats++;
      continue;
    }
    await ledgers.keepReceipt(page.receipt);
    rewindIfNeeded(ledger, page);
    if (ledger.cursor !== cursor) {
      await ledgers.save(kind, ledger);
      repeats++;
      continue;
    }
    for (const item of page.items) await mergeItem(replica, ledger, item, page);
    ledger.cursor = page.cursor;
    // An item that changes while the last page is read can miss it, so absence needs a page with no write meanwhile.
    const isDone = !page.hasMore && (!ledger.unlisted?.size || page.head === lastHead);
    lastHead = page.head;
    if (isDone) {
      await mergeUnlisted(replica, ledger);
      forgetPurged(ledger);
    }
    await ledgers.save(kind, ledger);
    if (isDone) return ledger;
    if (!page.hasMore) repeats++;
  }
  throw new Error("The server’s data kept changing while it was read.");
}

/** Splits changes into batches that each fit in one request. A larger change gets a batch of its own. */
function toBatches(changes: SyncChange[]): SyncChange[][] {
  const batches: SyncChange[][] = [];
  let charsLeft = 0;
  for (const change of changes) {
    // Counting a small change as this large bounds a batch's length too.
    const size = Math.max(JSON.stringify(change).length, MAX_BATCH_CHARS / MAX_BATCH_CHANGES);
    if (size > charsLeft) {
      batches.push([]);
      charsLeft = MAX_BATCH_CHARS;
    }
    charsLeft -= size;
    batches.at(-1)?.push(change);
  }
  return batches;
}

/** Sends one batch, and returns whether the server had other versions. */
async function pushBatch(replica: Replica, ledger: SyncLedger, batch: SyncChange[]): Promise<boolean> {
  const { kind, api, ledgers, prepare = async (change) => change } = replica;
  const changes: SyncChange[] = [];
  for (const change of batch) {
    const { hash = ABSENT, remoteHash = hash } = ledger.known.get(change.id) ?? {};
    const prepared = await prepare(change, remoteHash === ABSENT);
    if (prepared) changes.push(prepared);
  }
  if (changes.length === 0) return false;
  const { results, receipt } = await api.push(kind, changes, await ledgers.receipt());
  await ledgers.keepReceipt(receipt);
  for (const [index, { id, value, base }] of changes.entries()) {
    const { status, version = 0 } = results[index] ?? {};
    if (status === "applied")
      record(ledger, id, { version, hash: hashItem(value), value: replica.merge && value, receipt });
    if (status !== "conflict") continue;
    // The server has gone back to a backup, or still has a tombstone that the ledger has forgotten.
    if (version < base && receipt === undefined) markRestored(ledger);
    else if (version <= ledger.cursor) startListing(ledger);
  }
  await ledgers.save(kind, ledger);
  return results.some(({ status }) => status === "conflict");
}

/** Adds the values that a ledger of the first release lacks, for the items that have not been edited since. */
async function fillInValues({ kind, ledgers }: Replica, ledger: SyncLedger, items: Map<string, unknown>) {
  const lacking = [...ledger.known].filter(
    ([id, { hash, value }]) => value === undefined && hash !== ABSENT && hash === hashItem(items.get(id)),
  );
  for (const [id, entry] of lacking) entry.value = items.get(id);
  if (lacking.length > 0) await ledgers.save(kind, ledger);
}

/** Sends the local edits, and returns whether a pull is needed. A batch that is refused holds up no other. */
async function push(replica: Replica, ledger: SyncLedger): Promise<boolean> {
  const items = await replica.store.all();
  if (replica.merge) await fillInValues(replica, ledger, items);
  const changes = [...new Set([...ledger.known.keys(), ...items.keys()])].flatMap((id) => {
    const value = items.get(id) ?? null;
    const known = ledger.known.get(id);
    return hashItem(value) === (known?.hash ?? ABSENT) ? [] : { id, base: known?.version ?? 0, value };
  });
  // Deletions go first and apart, as they may be what makes room.
  const deletions = changes.filter(({ value }) => value === null);
  const writes = changes.filter(({ value }) => value !== null);
  const failures: unknown[] = [];
  let isBehind = false;
  for (const batch of [...toBatches(deletions), ...toBatches(writes)]) {
    try {
      if (await pushBatch(replica, ledger, batch)) isBehind = true;
    } catch (error) {
      if (error instanceof ApiError && error.code === "restored") return true;
      if (isBusy(error)) throw error;
      failures.push(error);
    }
    // The remaining changes' bases are in doubt.
    if (ledger.unlisted) break;
  }
  if (failures.length > 0) throw failures[0];
  return isBehind;
}

/** Pulls and then pushes. If the server changed in between, it does both once more. */
export async function synchronise(replica: Replica): Promise<void> {
  const isBehind = await push(replica, await pull(replica));
  if (isBehind) await push(replica, await pull(replica));
}
