// Opt-in sync: decides which kinds of item sync and when, holds their conflicts, and manages the tenant.
import { computed, effect, type ReadonlySignal } from "@preact/signals-core";
import { createStore, get, set } from "idb-keyval";
import * as z from "zod/mini";
import { SYNC_KINDS, SyncApi, type SyncChange, type SyncKind } from "../../../../web/api/sync";
import { putAccountExport } from "../../../shared/account-export";
import type { Settings } from "../../../shared/settings";
import { scheduleRepeating } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { type Account, isKeyRefusal } from "../../sharing/account";
import { describeFailure } from "./failure";
import { type LedgerStorage, Ledgers } from "./ledger";
import type { SyncStore } from "./merge";
import { isBusy, synchronise } from "./replica";

const INTERVAL_MINUTES = 1;
/** A sync starts once local changes have paused for this long. */
const DEBOUNCE_MS = 500;
/** The longest wait that a busy server can ask for. */
const MAX_RETRY_AFTER_SECONDS = 600;

const Kind = z.enum(SYNC_KINDS);
/** A local edit that the server's value replaced. `item` is its id, and `mine` its value. */
const Conflict = z.object({ kind: Kind, item: z.string(), mine: z.unknown(), at: z.number() });
/** The kinds that are on, by server, so that a new Server URL gets nothing until the owner says so. */
const EnabledKinds = z.record(z.string(), z.array(Kind));

/** What a feature gives sync for its kind of item. */
export interface SyncSource {
  store: SyncStore;
  /** Changes whenever the store does. */
  changes: ReadonlySignal<unknown>;
  /** Runs before a change is sent, and may add to it or hold it back. `isNew` if the server has no value. */
  prepare?(change: SyncChange, api: SyncApi, isNew: boolean): Promise<SyncChange | undefined>;
}

function ledgerStorage(): LedgerStorage {
  const store = createStore("ledgers", "ledgers");
  return { get: (key) => get(key, store), set: (key, value) => set(key, value, store) };
}

export class Sync {
  readonly #serverUrl = computed(() => this.settings.value.serverUrl);
  readonly #kinds = computed((): SyncKind[] => this.enabled.value[this.#serverUrl.value] ?? []);
  readonly #conflicts = new Collection("conflicts", Conflict);
  readonly #ledgerStorage = ledgerStorage();
  /** Set while waiting for as long as a busy server asked. */
  #retryTimer: ReturnType<typeof setTimeout> | undefined;
  #lastRun: { at: number; error?: string } | undefined;

  static async start(
    settings: ReadonlySignal<Settings>,
    account: Account,
    sources: Record<SyncKind, SyncSource>,
  ): Promise<Sync> {
    const enabled = await loadStored("local", "sync", withDefault(EnabledKinds, {}));
    return new Sync(settings, account, sources, enabled);
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    private readonly account: Account,
    private readonly sources: Record<SyncKind, SyncSource>,
    private readonly enabled: Stored<z.infer<typeof EnabledKinds>>,
  ) {
    scheduleRepeating(
      "sync",
      INTERVAL_MINUTES,
      () => this.#kinds.value.length > 0,
      () => this.#unlessWaiting(),
    );
    effect(() => {
      // Reading `changes` makes this effect run again after each one.
      const changes = this.#kinds.value.map((kind) => sources[kind].changes.value);
      const timer = changes.length > 0 ? setTimeout(() => this.#unlessWaiting(), DEBOUNCE_MS) : undefined;
      return () => clearTimeout(timer);
    });
  }

  /** Returns what the options page shows. */
  async state() {
    return { kinds: this.#kinds.value, last: this.#lastRun, conflicts: await this.#conflicts.list() };
  }

  /** Turns syncing of one kind with the current server on or off. */
  async enable(kind: SyncKind, isOn: boolean): Promise<void> {
    const server = this.#serverUrl.value;
    if (isOn) await this.account.ensureRegistered();
    const others = (this.enabled.value[server] ?? []).filter((one) => one !== kind);
    await this.enabled.save({ ...this.enabled.value, [server]: isOn ? [...others, kind] : others });
    notifyUi();
  }

  /** Syncs every kind that is on. Errors show in `state()`. */
  async now(): Promise<void> {
    await navigator.locks.request("sync", async () => {
      clearTimeout(this.#retryTimer);
      this.#retryTimer = undefined;
      const errors: unknown[] = [];
      for (const kind of this.#kinds.value)
        if (!errors.some(isBusy)) await this.#syncKind(kind).catch((error: unknown) => errors.push(error));
      const seconds = Math.min(errors.find(isBusy)?.retryAfterSeconds ?? 0, MAX_RETRY_AFTER_SECONDS);
      // The jitter keeps browsers that were refused together from coming back together.
      if (seconds > 0)
        this.#retryTimer = setTimeout(() => this.now(), seconds * (1000 + Math.random() * 500));
      if (errors.some(isKeyRefusal)) this.account.checkKey();
      const messages = new Set(errors.map(describeFailure));
      this.#lastRun = { at: Date.now(), error: [...messages].join(" ") || undefined };
      notifyUi();
    });
  }

  /** Resolves a conflict, by restoring this browser's value or by dropping it. */
  async resolveConflict(id: string, keepsMine: boolean): Promise<void> {
    const conflict = await this.#conflicts.get(id);
    if (conflict && keepsMine) await this.sources[conflict.kind].store.accept(conflict.item, conflict.mine);
    await this.#conflicts.put(id, null);
  }

  /** Returns the tenant and its browsers, or undefined until this browser has registered. */
  async tenant() {
    return this.account.isRegistered.value ? (await this.#api()).tenant() : undefined;
  }

  /** Makes a code with which another browser can join the tenant. */
  async invite() {
    await this.account.ensureRegistered();
    return (await this.#api()).invite();
  }

  /** Moves this browser to the tenant that made the code. */
  async join(code: string): Promise<void> {
    await this.account.ensureRegistered();
    await this.#changeTenant((api) => api.join(code));
  }

  removeBrowser(id: string): Promise<void> {
    return this.#changeTenant((api) => api.removeBrowser(id));
  }

  /** Downloads the tenant's data into IndexedDB, where the options page takes it: a message cannot carry a Blob. */
  async export(): Promise<void> {
    await putAccountExport(await (await this.#api()).export());
  }

  /** Deletes the tenant from the server, and turns sync off. What is in this browser stays. */
  async deleteTenant(): Promise<void> {
    await navigator.locks.request("sync", async () => {
      await this.account.deleteTenant();
      await this.enabled.save({ ...this.enabled.value, [this.#serverUrl.value]: [] });
    });
    notifyUi();
  }

  async #unlessWaiting(): Promise<void> {
    if (this.#retryTimer === undefined) await this.now();
  }

  async #changeTenant(change: (api: SyncApi) => Promise<unknown>): Promise<void> {
    await navigator.locks.request("sync", async () => change(await this.#api()));
    this.account.refresh();
    await this.now();
  }

  async #api(): Promise<SyncApi> {
    return new SyncApi(...(await this.account.credentials()));
  }

  async #syncKind(kind: SyncKind): Promise<void> {
    const { store, prepare } = this.sources[kind];
    const api = await this.#api();
    if (!this.enabled.value[api.api.server]?.includes(kind)) return;
    await synchronise({
      kind,
      api,
      store,
      ledgers: new Ledgers(this.#ledgerStorage, api.api.server),
      prepare: prepare && ((change, isNew) => prepare(change, api, isNew)),
      onConflict: (item, mine) =>
        this.#conflicts.put(crypto.randomUUID(), { kind, item, mine, at: Date.now() }),
    });
  }
}
