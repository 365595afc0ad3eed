// Logins and cards under a passphrase: their storage, and the lock.
import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { scheduleRepeating } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { importKey, newKey, Sealed, seal, unseal, unwrapKey, wrapKey } from "./cipher";
import { Entry, IDLE_MINUTES, Passphrase, titleOf } from "./entries";
import { FilledSecretStore } from "./filled-secrets";

const MAX_ENTRIES = 1000;
const DEFAULT_IDLE_MINUTES = 15;
/** The record that holds the data key. Every other has a random id. */
const KEY_ID = "key";

const IdleMinutes = z.literal(IDLE_MINUTES, `The idle time is one of ${IDLE_MINUTES.join(", ")} minutes.`);
const Unlocked = z.nullable(z.object({ key: z.string(), usedAt: z.number() }));
type Unlocked = z.infer<typeof Unlocked>;

/** An entry without its secrets. */
export interface Summary {
  id: string;
  kind: Entry["kind"];
  title: string;
  detail: string[];
}

export interface VaultState {
  stage: "new" | "locked" | "unlocked";
  idleMinutes: number;
  entries: Summary[];
  /** How many records do not decrypt. */
  damaged: number;
}

function summarise(entry: Entry & { id: string }): Summary {
  const detail =
    entry.kind === "login"
      ? [entry.username || "No user name", entry.allowSubdomains ? "Subdomains too" : ""]
      : [entry.holder, `Expires ${entry.expiry}`, entry.cvv && "Security code kept"];
  return { id: entry.id, kind: entry.kind, title: titleOf(entry), detail };
}

/** Changes run one at a time, so none works with a key that another has just replaced. */
const inTurn = async (change: () => Promise<void>): Promise<void> => navigator.locks.request("vault", change);

export class Vault {
  readonly #records = new Collection("vault", Sealed);
  /** Session storage is held in memory: it outlives the worker, but not the browser. */
  readonly #unlocked: Stored<Unlocked>;
  readonly #idleMinutes: Stored<number>;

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
    unlocked: Stored<Unlocked>,
    idleMinutes: Stored<number>,
  ) {
    this.#unlocked = unlocked;
    this.#idleMinutes = idleMinutes;
    scheduleRepeating(
      "vault-lock",
      0.5,
      () => this.#unlocked.value !== null,
      () => this.#lockIfIdle(),
    );
  }

  async state(): Promise<VaultState> {
    await this.#lockIfIdle();
    const [unlocked, idleMinutes] = [this.#unlocked.peek(), this.#idleMinutes.peek()];
    if (!unlocked)
      return {
        stage: (await this.#records.get(KEY_ID)) ? "locked" : "new",
        idleMinutes,
        entries: [],
        damaged: 0,
      };
    const { entries, damaged } = await this.#read(await importKey(unlocked.key));
    return { stage: "unlocked", idleMinutes, entries: entries.map(summarise), damaged };
  }

  setUp(passphrase: string): Promise<void> {
    return inTurn(async () => {
      if (await this.#records.get(KEY_ID)) throw new Error("There already is a vault.");
      const key = newKey();
      await this.#records.put(KEY_ID, await wrapKey(key, Passphrase.parse(passphrase)));
      await this.#hold(key);
    });
  }

  unlock(passphrase: string): Promise<void> {
    return inTurn(async () => this.#hold(await this.#unwrap(passphrase)));
  }

  async lock(): Promise<void> {
    await this.#unlocked.save(null);
    notifyUi();
  }

  /** One write, so exactly one of the two passphrases works whenever it is interrupted. */
  changePassphrase(current: string, next: string): Promise<void> {
    return inTurn(async () =>
      this.#records.put(KEY_ID, await wrapKey(await this.#unwrap(current), Passphrase.parse(next))),
    );
  }

  async setIdleMinutes(minutes: number): Promise<void> {
    await this.#use();
    await this.#idleMinutes.save(IdleMinutes.parse(minutes));
    notifyUi();
  }

  /** Needs no passphrase. The key goes last, so that a new vault never meets the old one's records. */
  erase(): Promise<void> {
    return inTurn(async () => {
      await this.lock();
      for (const id of (await this.#records.all()).keys())
        if (id !== KEY_ID) await this.#records.put(id, null);
      await this.#records.put(KEY_ID, null);
    });
  }

  /** Adds an entry as it was typed, or replaces the one with `id`. */
  save(typed: unknown, id?: string): Promise<void> {
    return inTurn(async () => {
      const [entry, key] = [Entry.parse(typed), await this.#use()];
      const { entries } = await this.#read(key);
      const others = entries.filter((one) => one.id !== id);
      const identity = (one: Entry) => (one.kind === "login" ? `${one.site} ${one.username}` : one.number);
      if (others.some((one) => identity(one) === identity(entry)))
        throw new Error(`That ${entry.kind} is already saved. Edit it instead.`);
      if (others.length >= MAX_ENTRIES)
        throw new Error(`The vault is full: it holds ${MAX_ENTRIES} entries.`);
      const name = entries.find((one) => one.id === id)?.id ?? crypto.randomUUID();
      await this.#records.put(name, await seal(key, name, entry));
    });
  }

  async remove(id: string): Promise<void> {
    await this.reveal(id);
    await this.#records.put(id, null);
  }

  async reveal(id: string): Promise<Entry> {
    const entry = (await this.entries()).find((one) => one.id === id);
    if (!entry) throw new Error("That entry is no longer in the vault.");
    return entry;
  }

  /** With their secrets. Counts as a use. */
  async entries(): Promise<(Entry & { id: string })[]> {
    return (await this.#read(await this.#use())).entries;
  }

  async #read(key: CryptoKey): Promise<{ entries: (Entry & { id: string })[]; damaged: number }> {
    const records = (await this.#records.list()).filter(({ id }) => id !== KEY_ID);
    const opened = await Promise.all(
      records.map(async ({ id, ...sealed }) => {
        const entry = await unseal<Entry>(key, id, sealed);
        return entry ? [{ ...entry, id }] : [];
      }),
    );
    const order = (entry: Entry) =>
      entry.kind === "login" ? `${new URL(entry.site).host} ${entry.username}` : titleOf(entry);
    const entries = opened.flat().sort((a, b) => order(a).localeCompare(order(b)));
    return { entries, damaged: records.length - entries.length };
  }

  async #unwrap(passphrase: string): Promise<string> {
    const wrapped = await this.#records.get(KEY_ID);
    if (!wrapped) throw new Error("There is no vault yet.");
    const key = await unwrapKey(wrapped, passphrase);
    if (!key) throw new Error("That is not the vault's passphrase.");
    return key;
  }

  async #hold(key: string): Promise<void> {
    await this.#unlocked.save({ key, usedAt: Date.now() });
    notifyUi();
  }

  /** An alarm comes late after the computer has slept, so every use checks too. */
  async #lockIfIdle(): Promise<void> {
    const unlocked = this.#unlocked.peek();
    // A clock that was set back must not keep it open.
    if (unlocked && Math.abs(Date.now() - unlocked.usedAt) >= this.#idleMinutes.peek() * 60_000)
      await this.lock();
  }

  async #use(): Promise<CryptoKey> {
    await this.#lockIfIdle();
    const unlocked = this.#unlocked.peek();
    if (unlocked) {
      await this.#unlocked.save({ ...unlocked, usedAt: Date.now() });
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
