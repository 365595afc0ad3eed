// Brings one kind of item in step with the server. It can be cut off anywhere and run again.
//
// The ledger holds each item's last common version and content, so a local edit is whatever differs
// from that. When both sides changed, the server's value wins and ours is handed over as a conflict.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { PullResponse, PushOutcome, SyncChange } from "../../../../web/api/sync";
import { canonicalJson } from "../../../shared/canonical-json";

const BATCH = { changes: 200, chars: 250_000 };

export interface Shelf {
  all(): Promise<Map<string, unknown>>;
  get(id: string): Promise<unknown>;
  /** Null deletes. Returns what is now held, which differs if the value was unusable. */
  accept(id: string, value: unknown): Promise<unknown>;
}

export interface Remote {
  pull(cursor: number): Promise<PullResponse>;
  push(changes: SyncChange[]): Promise<PushOutcome[]>;
}

export interface Ledger {
  tenant: string;
  cursor: number;
  known: Map<string, { version: number; hash: string }>;
}

export interface Replica {
  shelf: Shelf;
  remote: Remote;
  ledger: Ledger;
  save(): Promise<void>;
  /** `mine` is about to be replaced. Null is a deletion. */
  onConflict(id: string, mine: unknown): Promise<void>;
}

export const emptyLedger = (tenant = ""): Ledger => ({ tenant, cursor: 0, known: new Map() });

const ABSENT = "";
const hashOf = (value: unknown): string =>
  value === null || value === undefined
    ? ABSENT
    : bytesToHex(sha256(new TextEncoder().encode(canonicalJson(value))));

async function pull({ shelf, remote, ledger, save, onConflict }: Replica): Promise<void> {
  for (let hasMore = true; hasMore; ) {
    const page = await remote.pull(ledger.cursor);
    const isAdrift = page.tenant !== ledger.tenant || page.head < ledger.cursor;
    const mustRestart = isAdrift && ledger.cursor > 0;
    if (isAdrift) Object.assign(ledger, emptyLedger(page.tenant));
    if (mustRestart) continue;
    for (const { id, version, writer, value } of page.items) {
      const base = ledger.known.get(id) ?? { version: 0, hash: ABSENT };
      if (version === base.version) continue;
      const mine = await shelf.get(id);
      let hash = hashOf(value);
      // Our own write comes back like this when its answer was lost, and what we hold is newer.
      const isNews = hash !== base.hash && hash !== hashOf(mine) && writer !== page.browser;
      if (isNews && hashOf(mine) !== base.hash) await onConflict(id, mine ?? null);
      if (isNews) hash = hashOf(await shelf.accept(id, value));
      ledger.known.set(id, { version, hash });
    }
    [ledger.cursor, hasMore] = [page.cursor, page.hasMore];
    await save();
  }
}

/** A batch that fails holds up no other. Returns whether the server had moved on. */
async function push({ shelf, remote, ledger, save }: Replica): Promise<boolean> {
  const held = await shelf.all();
  const changes = [...new Set([...ledger.known.keys(), ...held.keys()])].flatMap((id) => {
    const [value, known] = [held.get(id) ?? null, ledger.known.get(id)];
    return hashOf(value) === (known?.hash ?? ABSENT) ? [] : { id, base: known?.version ?? 0, value };
  });
  // Deletions go first and apart, as they may be what makes room.
  const batches: SyncChange[][] = [];
  for (const group of [
    changes.filter(({ value }) => value === null),
    changes.filter(({ value }) => value !== null),
  ]) {
    let room = 0;
    for (const change of group) {
      const size = Math.max(JSON.stringify(change).length, BATCH.chars / BATCH.changes);
      if (size > room) room = batches.push([]) && BATCH.chars;
      room -= size;
      batches.at(-1)?.push(change);
    }
  }
  const failures: unknown[] = [];
  let isBehind = false;
  for (const batch of batches) {
    const outcomes = await remote.push(batch).catch((error: unknown) => void failures.push(error));
    for (const [index, { id, value, base }] of batch.entries()) {
      const { status, version = 0 } = outcomes?.[index] ?? {};
      if (status === "applied") ledger.known.set(id, { version, hash: hashOf(value) });
      // The server has gone back to a backup.
      if (status === "conflict" && version < base) Object.assign(ledger, emptyLedger(ledger.tenant));
      isBehind ||= status === "conflict";
    }
    await save();
  }
  if (failures.length > 0) throw failures[0];
  return isBehind;
}

export async function synchronise(replica: Replica): Promise<void> {
  await pull(replica);
  if (!(await push(replica))) return;
  await pull(replica);
  await push(replica);
}
