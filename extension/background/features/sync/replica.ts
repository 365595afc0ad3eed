// Syncs one kind of item with the server. It can be cut off anywhere and run again.
//
// The ledger holds each item's last common version and hash, so a local edit is whatever differs
// from that. When both sides changed, the server's value wins and ours is handed over as a conflict.
import type { PullResponse, PushOutcome, SyncChange } from "../../../../web/api/sync";
import { hashJson } from "../../../shared/canonical-json";

const MAX_BATCH_CHANGES = 200;
const MAX_BATCH_CHARS = 250_000;

/** This browser's items of one kind, by id. */
export interface SyncStore {
  all(): Promise<Map<string, unknown>>;
  get(id: string): Promise<unknown>;
  /** Stores a value from the server, or deletes on null. Returns what is now stored: an unusable value is ignored. */
  accept(id: string, value: unknown): Promise<unknown>;
}

/** What this browser and the server last agreed on. */
export interface SyncLedger {
  tenant: string;
  /** How far the server's changes have been pulled. */
  cursor: number;
  /** Each item's last common version, by id. */
  known: Map<string, { version: number; hash: string }>;
}

/** Everything that syncing one kind of item needs. */
interface Replica {
  store: SyncStore;
  remote: {
    pull(cursor: number): Promise<PullResponse>;
    push(changes: SyncChange[]): Promise<PushOutcome[]>;
  };
  ledger: SyncLedger;
  saveLedger(): Promise<void>;
  /** Called with a local edit just before the server's value replaces it. Null is a deletion. */
  onConflict(id: string, local: unknown): Promise<void>;
}

export const emptyLedger = (tenant = ""): SyncLedger => ({ tenant, cursor: 0, known: new Map() });

/** The hash of an item that does not exist. */
const ABSENT = "";
const hashItem = (value: unknown): string =>
  value === null || value === undefined ? ABSENT : hashJson(value);

/** Applies the server's changes since the ledger's cursor. */
async function pull({ store, remote, ledger, saveLedger, onConflict }: Replica): Promise<void> {
  for (let hasMore = true; hasMore; ) {
    const page = await remote.pull(ledger.cursor);
    // The browser has joined another tenant, or the server has gone back to a backup.
    const isLedgerStale = page.tenant !== ledger.tenant || page.head < ledger.cursor;
    const mustRestart = isLedgerStale && ledger.cursor > 0;
    if (isLedgerStale) Object.assign(ledger, emptyLedger(page.tenant));
    if (mustRestart) continue;
    for (const { id, version, writer, value } of page.items) {
      const base = ledger.known.get(id) ?? { version: 0, hash: ABSENT };
      if (version === base.version) continue;
      const local = await store.get(id);
      const localHash = hashItem(local);
      let hash = hashItem(value);
      // Our own write comes back too if its answer was lost, and then what we hold is newer.
      if (hash !== base.hash && hash !== localHash && writer !== page.browser) {
        if (localHash !== base.hash) await onConflict(id, local ?? null);
        hash = hashItem(await store.accept(id, value));
      }
      ledger.known.set(id, { version, hash });
    }
    ledger.cursor = page.cursor;
    hasMore = page.hasMore;
    await saveLedger();
  }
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

/** Sends the local edits, and returns whether the server had newer versions. A batch that fails holds up no other. */
async function push({ store, remote, ledger, saveLedger }: Replica): Promise<boolean> {
  const items = await store.all();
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
    const outcomes = await remote.push(batch).catch((error: unknown) => void failures.push(error));
    for (const [index, { id, value, base }] of batch.entries()) {
      const { status, version = 0 } = outcomes?.[index] ?? {};
      if (status === "applied") ledger.known.set(id, { version, hash: hashItem(value) });
      // The server has gone back to a backup.
      if (status === "conflict" && version < base) Object.assign(ledger, emptyLedger(ledger.tenant));
      isBehind ||= status === "conflict";
    }
    await saveLedger();
  }
  if (failures.length > 0) throw failures[0];
  return isBehind;
}

/** Pulls and then pushes. If another browser wrote in between, it does both once more. */
export async function synchronise(replica: Replica): Promise<void> {
  await pull(replica);
  const isBehind = await push(replica);
  if (!isBehind) return;
  await pull(replica);
  await push(replica);
}
