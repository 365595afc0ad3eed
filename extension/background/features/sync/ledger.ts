// What this browser and a server last agreed on: a ledger for each kind of item, and the server's receipts.
//
// The server gives a rising receipt with each reply that teaches a ledger something. It notices that it has
// gone back to a backup when it is sent a receipt above the last that it gave.
import { type Restored, SYNC_KINDS, type SyncKind } from "../../../../web/api/sync";

/** The hash of an item that does not exist. */
export const ABSENT = "";
/** Past these bounds the oldest is forgotten, which at worst turns a merge after a restore into a conflict. */
const MAX_RECEIPTS = 10_000;
const MAX_EARLIER_HASHES = 8;

/** An item's last common version. */
export interface LedgerEntry {
  version: number;
  /** The hash of the value that this browser held for that version. */
  hash: string;
  /** That value, for a kind whose items merge. The first release kept none. */
  value?: unknown;
  /** The hash of the server's value, if this browser stored another or ignored it. */
  remoteHash?: string;
  /** The hashes of the values that this browser held before, oldest first. */
  earlier?: string[];
  /** The receipt under which it was learnt. The first release of the extension or the server had none. */
  receipt?: number;
  /** Set if a restore may have lost this version. The server's items up to this number predate the loss. */
  lostAfter?: number;
}

export interface SyncLedger {
  tenant: string;
  /** How far the server's changes have been pulled. */
  cursor: number;
  known: Map<string, LedgerEntry>;
  /** The highest purged version that has been allowed for. */
  purged?: number;
  /** While the kind is listed again from the start: the known ids that have not appeared yet. */
  unlisted?: Set<string>;
}

export const emptyLedger = (tenant = ""): SyncLedger => ({
  tenant,
  cursor: 0,
  known: new Map(),
  purged: 0,
  unlisted: undefined,
});

/** Replaces an item's entry, and remembers the value that it had. */
export function record(ledger: SyncLedger, id: string, entry: LedgerEntry): void {
  const { hash = ABSENT, earlier = [] } = ledger.known.get(id) ?? {};
  const held = [...new Set([...earlier, hash])].filter((one) => one !== ABSENT && one !== entry.hash);
  const remoteHash = entry.remoteHash === entry.hash ? undefined : entry.remoteHash;
  ledger.known.set(id, { ...entry, remoteHash, earlier: held.slice(-MAX_EARLIER_HASHES) });
}

/** Makes the next pulls list the whole kind, to find out which items the server no longer has. */
export function startListing(ledger: SyncLedger): void {
  ledger.cursor = 0;
  ledger.unlisted = new Set(ledger.known.keys());
}

/** Marks what a restore may have lost. By default that is everything. */
export function markRestored(
  ledger: SyncLedger,
  { receipt, head }: Restored = { receipt: 0, head: 0 },
): void {
  for (const entry of ledger.known.values()) {
    const isSure = entry.lostAfter === undefined && entry.receipt !== undefined && entry.receipt <= receipt;
    if (!isSure) entry.lostAfter = Math.min(entry.lostAfter ?? head, head);
  }
  startListing(ledger);
}

/** Forgets deletions whose tombstones are purged. One that a restore lost is kept until a later one is purged. */
export function forgetPurged({ known, purged = 0 }: SyncLedger): void {
  for (const [id, { version, hash, remoteHash, lostAfter }] of known) {
    const isPurged = lostAfter === undefined ? version <= purged : lostAfter < purged;
    if (isPurged && hash === ABSENT && remoteHash === undefined) known.delete(id);
  }
}

/** Durable storage by key. */
export interface LedgerStorage {
  get<T>(key: string): Promise<T | undefined>;
  set(key: string, value: unknown): Promise<void>;
}

/** The stored ledgers and receipts for one server. Only one sync may use them at a time. */
export class Ledgers {
  constructor(
    private readonly storage: LedgerStorage,
    private readonly server: string,
  ) {}

  async load(kind: SyncKind): Promise<SyncLedger> {
    return (await this.storage.get<SyncLedger>(`${kind} ${this.server}`)) ?? emptyLedger();
  }

  save(kind: SyncKind, ledger: SyncLedger): Promise<void> {
    return this.storage.set(`${kind} ${this.server}`, ledger);
  }

  /** Returns the receipt to send. */
  async receipt(): Promise<number> {
    return (await this.#receipts()).at(-1) ?? 0;
  }

  /** Saves a reply's receipt. Call it before using the rest of the reply. */
  async keepReceipt(receipt = 0): Promise<void> {
    const receipts = await this.#receipts();
    if (receipt > (receipts.at(-1) ?? 0)) await this.#saveReceipts([...receipts, receipt]);
  }

  /** Marks every kind's ledger, whether or not it is on, and only then goes back to the server's receipt. */
  async adopt({ receipt, head }: Restored): Promise<void> {
    const receipts = await this.#receipts();
    // Any other receipt may be from a history that an earlier restore replaced. Its items, however old,
    // are then not ones that this browser's values were made from.
    const isOwnPast = receipts.includes(receipt);
    for (const kind of SYNC_KINDS) {
      const ledger = await this.load(kind);
      markRestored(ledger, { receipt, head: isOwnPast ? head : 0 });
      await this.save(kind, ledger);
    }
    await this.#saveReceipts([...receipts.filter((one) => one < receipt), receipt]);
  }

  /** Returns the receipts that led to the present ledgers, oldest first. */
  async #receipts(): Promise<number[]> {
    return (await this.storage.get<number[]>(`receipts ${this.server}`)) ?? [];
  }

  #saveReceipts(receipts: number[]): Promise<void> {
    return this.storage.set(`receipts ${this.server}`, receipts.slice(-MAX_RECEIPTS));
  }
}
