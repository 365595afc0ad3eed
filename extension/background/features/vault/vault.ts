// Stores logins and cards encrypted under a passphrase, and locks and unlocks them.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { mergeValues } from "../../../shared/merge-values";
import { scheduleRepeating } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { importKey, newKey, Sealed, seal, unseal, unwrapKey, wrapKey } from "./cipher";
import { IDLE_MINUTES, Passphrase, titleOf, VaultEntry } from "./entries";
import { FilledSecretStore } from "./filled-secrets";

const MAX_ENTRIES = 1000;
const DEFAULT_IDLE_MINUTES = 15;
/** The record that holds the data key. Every other has a random id. */
const KEY_ID = "key";

const IdleMinutes = z.literal(IDLE_MINUTES, `The idle time is one of ${IDLE_MINUTES.join(", ")} minutes.`);
/** The data key and the time of its last use, or null while the vault is locked. */
const Unlocked = z.nullable(z.object({ key: z.string(), usedAt: z.number() }));
type Unlocked = z.infer<typeof Unlocked>;

type SavedEntry = VaultEntry & { id: string };

/** An entry without its secrets. */
export interface VaultEntrySummary {
  id: string;
  kind: VaultEntry["kind"];
  title: string;
  detail: string[];
}

interface VaultState {
  stage: "new" | "locked" | "unlocked";
  idleMinutes: number;
  entries: VaultEntrySummary[];
  /** How many records do not decrypt. */
  damaged: number;
}

function summarise(entry: SavedEntry): VaultEntrySummary {
  const detail =
    entry.kind === "login"
      ? [entry.username || "No user name", entry.allowSubdomains ? "Subdomains too" : ""]
      : [entry.holder, `Expires ${entry.expiry}`, entry.cvv && "Security code kept"];
  return { id: entry.id, kind: entry.kind, title: titleOf(entry), detail };
}

/** Runs one change at a time, so that none works with a key that another has just replaced. */
const withVaultLock = async (change: () => Promise<void>): Promise<void> =>
  navigator.locks.request("vault", change);

export class Vault {
  readonly #records = new Collection("vault", Sealed);

  static async load(): Promise<Vault> {
    const parts = await Promise.all([
      FilledSecretStore.load(),
      loadStored("session", "vault-unlocked", withDefault(Unlocked, null)),
      loadStored("local", "vault-idle-minutes", withDefault<number>(IdleMinutes, DEFAULT_IDLE_MINUTES)),
    ]);
    return new Vault(...parts);
  }

  private constructor(
    readonly filledSecrets: FilledSecretStore,
    /** In session storage, which is held in memory: it outlives the worker, but not the browser. */
    private readonly unlocked: Stored<Unlocked>,
    private readonly idleMinutes: Stored<number>,
  ) {
    scheduleRepeating(
      "vault-lock",
      0.5,
      () => this.unlocked.value !== null,
      () => this.#lockIfIdle(),
    );
  }

  /** Returns what the options page shows. It does not count as a use, so the vault still locks when idle. */
  async state(): Promise<VaultState> {
    await this.#lockIfIdle();
    const unlocked = this.unlocked.peek();
    const idleMinutes = this.idleMinutes.peek();
    if (!unlocked) {
      const stage = (await this.#records.get(KEY_ID)) ? "locked" : "new";
      return { stage, idleMinutes, entries: [], damaged: 0 };
    }
    const { entries, damaged } = await this.#decryptAll(await importKey(unlocked.key));
    return { stage: "unlocked", idleMinutes, entries: entries.map(summarise), damaged };
  }

  /** Creates the vault, and leaves it unlocked. */
  setUp(passphrase: string): Promise<void> {
    return withVaultLock(async () => {
      if (await this.#records.get(KEY_ID)) throw new Error("There already is a vault.");
      const key = newKey();
      await this.#records.put(KEY_ID, await wrapKey(key, Passphrase.parse(passphrase)));
      await this.#unlockWith(key);
    });
  }

  unlock(passphrase: string): Promise<void> {
    return withVaultLock(async () => this.#unlockWith(await this.#unwrapKey(passphrase)));
  }

  async lock(): Promise<void> {
    await this.unlocked.save(null);
    notifyUi();
  }

  /** Changes the passphrase in one write, so exactly one of the two works whenever it is interrupted. */
  changePassphrase(current: string, next: string): Promise<void> {
    return withVaultLock(async () =>
      this.#records.put(KEY_ID, await wrapKey(await this.#unwrapKey(current), Passphrase.parse(next))),
    );
  }

  async setIdleMinutes(minutes: number): Promise<void> {
    await this.#useKey();
    await this.idleMinutes.save(IdleMinutes.parse(minutes));
    notifyUi();
  }

  /** Deletes the vault without its passphrase. The key goes last, so that a new vault never meets old records. */
  erase(): Promise<void> {
    return withVaultLock(async () => {
      await this.lock();
      for (const id of (await this.#records.all()).keys())
        if (id !== KEY_ID) await this.#records.put(id, null);
      await this.#records.put(KEY_ID, null);
    });
  }

  /** Adds an entry as it was typed, or replaces the one with `id`. */
  save(typed: unknown, id?: string): Promise<void> {
    return withVaultLock(async () => {
      const entry = VaultEntry.parse(typed);
      const key = await this.#useKey();
      const { entries } = await this.#decryptAll(key);
      const others = entries.filter((one) => one.id !== id);
      const identity = (one: VaultEntry) =>
        one.kind === "login" ? `${one.site} ${one.username}` : one.number;
      if (others.some((one) => identity(one) === identity(entry)))
        throw new Error(`That ${entry.kind} is already saved. Edit it instead.`);
      if (others.length >= MAX_ENTRIES)
        throw new Error(`The vault is full: it holds ${MAX_ENTRIES} entries.`);
      const recordId = entries.find((one) => one.id === id)?.id ?? crypto.randomUUID();
      await this.#records.put(recordId, await seal(key, recordId, entry));
    });
  }

  /** Makes the changes from `base` to `edited` in an entry. Its other fields stay as they now are. */
  async update(id: string, edited: VaultEntry, base: VaultEntry): Promise<void> {
    await this.save(mergeValues(base, edited, await this.reveal(id), "mine"), id);
  }

  async remove(id: string): Promise<void> {
    await this.reveal(id);
    await this.#records.put(id, null);
  }

  /** Returns one entry with its secrets. */
  async reveal(id: string): Promise<VaultEntry> {
    const entry = (await this.entries()).find((one) => one.id === id);
    if (!entry) throw new Error("That entry is no longer in the vault.");
    return entry;
  }

  /** Returns every entry with its secrets. It counts as a use. */
  async entries(): Promise<SavedEntry[]> {
    return (await this.#decryptAll(await this.#useKey())).entries;
  }

  /** Does the same without putting off the idle lock, for a caller who has yet to be approved. */
  async peekEntries(): Promise<SavedEntry[]> {
    return (await this.#decryptAll(await this.#useKey({ countsAsUse: false }))).entries;
  }

  async #decryptAll(key: CryptoKey): Promise<{ entries: SavedEntry[]; damaged: number }> {
    const records = (await this.#records.list()).filter(({ id }) => id !== KEY_ID);
    const decrypted = await Promise.all(
      records.map(async ({ id, ...sealed }) => {
        const entry = await unseal<VaultEntry>(key, id, sealed);
        return entry ? [{ ...entry, id }] : [];
      }),
    );
    const sortKey = (entry: VaultEntry) =>
      entry.kind === "login" ? `${new URL(entry.site).host} ${entry.username}` : titleOf(entry);
    const entries = decrypted.flat().sort((a, b) => sortKey(a).localeCompare(sortKey(b)));
    return { entries, damaged: records.length - entries.length };
  }

  async #unwrapKey(passphrase: string): Promise<string> {
    const wrapped = await this.#records.get(KEY_ID);
    if (!wrapped) throw new Error("There is no vault yet.");
    const key = await unwrapKey(wrapped, passphrase);
    if (!key) throw new Error("That is not the vault's passphrase.");
    return key;
  }

  async #unlockWith(key: string): Promise<void> {
    await this.unlocked.save({ key, usedAt: Date.now() });
    notifyUi();
  }

  /** Locks the vault if it has been idle too long. Every use checks, since an alarm is late after sleep. */
  async #lockIfIdle(): Promise<void> {
    const unlocked = this.unlocked.peek();
    // A clock that was set back must not keep it open.
    if (unlocked && Math.abs(Date.now() - unlocked.usedAt) >= this.idleMinutes.peek() * 60_000)
      await this.lock();
  }

  /** Returns the data key and restarts the idle time, or throws if the vault is locked. */
  async #useKey({ countsAsUse = true } = {}): Promise<CryptoKey> {
    await this.#lockIfIdle();
    const unlocked = this.unlocked.peek();
    if (unlocked) {
      if (countsAsUse) await this.unlocked.save({ ...unlocked, usedAt: Date.now() });
      return importKey(unlocked.key);
    }
    const [code, message, verb] = (await this.#records.get(KEY_ID))
      ? (["VAULT_LOCKED", "The vault is locked.", "unlock it"] as const)
      : (["VAULT_NOT_SET_UP", "There is no vault yet.", "set it up"] as const);
    throw new ToolError(code, message, {
      next: `Ask the user to ${verb} under Vault in the extension's options. Never ask for the passphrase.`,
    });
  }
}
