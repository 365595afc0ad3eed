// Opt-in sync: decides which kinds of item sync and when, holds their conflicts, and manages the tenant.
import { computed, effect, type ReadonlySignal } from "@preact/signals-core";
import { createStore, get, set } from "idb-keyval";
import * as z from "zod/mini";
import { SYNC_KINDS, SyncApi, type SyncChange, type SyncKind } from "../../../../web/api/sync";
import { putAccountExport } from "../../../shared/account-export";
import type { Settings } from "../../../shared/settings";
import { scheduleRepeating } from "../../platform/alarms";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import { type Account, isKeyRefusal } from "../../sharing/account";
import { Conflicts } from "./conflicts";
import { describeFailure } from "./failure";
import type { HeldChange, HeldChanges } from "./held-changes";
import { type LedgerStorage, Ledgers } from "./ledger";
import { Membership } from "./membership";
import type { MergeTarget } from "./merge";
import { isBusy, synchronise } from "./replica";

const INTERVAL_MINUTES = 1;
/** A sync starts once local changes have paused for this long. */
const DEBOUNCE_MS = 500;
/** The longest wait that a busy server can ask for. */
const MAX_RETRY_AFTER_SECONDS = 600;

/** The kinds that are on, by server, so that a new Server URL gets nothing until the owner says so. */
const EnabledKinds = z.record(z.string(), z.array(z.enum(SYNC_KINDS)));

/** What a feature gives sync for its kind of item. */
export interface SyncSource extends Pick<MergeTarget, "store" | "merge"> {
  /** Changes whenever the store does. */
  changes: ReadonlySignal<unknown>;
  /** For a kind with changes that need the owner's consent. */
  held?: HeldChanges;
  /** Runs before a change is sent, and may add to it or hold it back. `isNew` if the server has no value. */
  prepare?(change: SyncChange, api: SyncApi, isNew: boolean): Promise<SyncChange | undefined>;
}

/** Ends a sync that has found this browser removed from its tenant. */
class Removed extends Error {}

/** Reads or changes the tenant one task at a time, so that a late reply is not taken for a move back. */
const withTenantLock = async <T>(task: () => Promise<T>): Promise<T> =>
  await navigator.locks.request("tenant", task);

function ledgerStorage(): LedgerStorage {
  const store = createStore("ledgers", "ledgers");
  return { get: (key) => get(key, store), set: (key, value) => set(key, value, store) };
}

export class Sync {
  readonly #serverUrl = computed(() => this.settings.value.serverUrl);
  readonly #kinds = computed((): SyncKind[] => this.enabled.value[this.#serverUrl.value] ?? []);
  readonly #conflicts: Conflicts;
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
    return new Sync(settings, account, sources, enabled, await Membership.load());
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    private readonly account: Account,
    private readonly sources: Record<SyncKind, SyncSource>,
    private readonly enabled: Stored<z.infer<typeof EnabledKinds>>,
    private readonly membership: Membership,
  ) {
    this.#conflicts = new Conflicts(sources);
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
    const [conflicts, held] = await Promise.all([this.#conflicts.list(), this.#listHeld()]);
    return { kinds: this.#kinds.value, last: this.#lastRun, conflicts, held };
  }

  /** Counts the removed lines and the notes that wait for the owner. */
  async countHeld(): Promise<{ lines: number; notes: number }> {
    const held = await this.#listHeld();
    const lines = held.filter(({ kind }) => kind === "settings").length;
    return { lines, notes: held.length - lines };
  }

  async resolveHeld(kind: SyncKind, changes: HeldChange[], isAccepted: boolean): Promise<void> {
    await this.sources[kind].held?.resolve(changes, isAccepted);
    notifyUi();
  }

  countConflicts(): Promise<number> {
    return this.#conflicts.count();
  }

  /** When this browser found that another had removed it, unless the owner has dealt with that. */
  removedAt(): number | undefined {
    return this.membership.removedAt(this.#serverUrl.value);
  }

  async dismissRemoval(): Promise<void> {
    await this.membership.dismissRemoval(this.#serverUrl.value);
    notifyUi();
  }

  /** Turns syncing of one kind with the current server on or off. */
  async enable(kind: SyncKind, isOn: boolean): Promise<void> {
    const server = this.#serverUrl.value;
    if (isOn) await this.account.ensureRegistered();
    const others = (this.enabled.value[server] ?? []).filter((one) => one !== kind);
    await this.enabled.save({ ...this.enabled.value, [server]: isOn ? [...others, kind] : others });
    if (isOn) await this.membership.dismissRemoval(server);
    notifyUi();
  }

  /** Syncs every kind that is on. Errors show in `state()`. */
  async now(): Promise<void> {
    await navigator.locks.request("sync", async () => {
      clearTimeout(this.#retryTimer);
      this.#retryTimer = undefined;
      if (this.#kinds.value.length === 0) return notifyUi();
      const errors: unknown[] = [];
      for (const kind of this.#kinds.value)
        if (!errors.some(isBusy)) await this.#syncKind(kind).catch((error: unknown) => errors.push(error));
      const seconds = Math.min(errors.find(isBusy)?.retryAfterSeconds ?? 0, MAX_RETRY_AFTER_SECONDS);
      // The jitter keeps browsers that were refused together from coming back together.
      if (seconds > 0)
        this.#retryTimer = setTimeout(() => this.now(), seconds * (1000 + Math.random() * 500));
      if (errors.some(isKeyRefusal)) this.account.checkKey();
      const messages = new Set(errors.map(describeFailure));
      const isRemoved = errors.some((error) => error instanceof Removed);
      this.#lastRun = isRemoved ? undefined : { at: Date.now(), error: [...messages].join(" ") || undefined };
      notifyUi();
    });
  }

  /** Resolves a conflict, by restoring this browser's value or by dropping it. */
  resolveConflict(id: string, keepsMine: boolean): Promise<void> {
    return this.#conflicts.resolve(id, keepsMine);
  }

  /** Returns the tenant and its browsers, or undefined until this browser has registered. */
  async tenant() {
    if (!this.account.isRegistered.value) return undefined;
    return withTenantLock(async () => this.#readTenant(await this.#api()));
  }

  /** Makes a code with which another browser can join the tenant. */
  async invite() {
    await this.account.ensureRegistered();
    // The browser that joins can remove this one, which shows only if the tenant is known by then.
    await this.tenant();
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

  /** Makes a code that leads back into the tenant, and ends the earlier one. It is not stored here. */
  async createRecoveryCode(): Promise<string> {
    await this.account.ensureRegistered();
    await this.tenant();
    const code = await (await this.#api()).createRecoveryCode();
    notifyUi();
    return code;
  }

  /** Moves this browser to the tenant whose recovery code this is. */
  async recover(code: string): Promise<void> {
    await this.account.ensureRegistered();
    await this.#changeTenant((api) => api.recover(code));
  }

  /** Downloads the tenant's data into IndexedDB, where the options page takes it: a message cannot carry a Blob. */
  async export(): Promise<void> {
    await putAccountExport(await (await this.#api()).export());
  }

  /** Deletes the tenant from the server, and turns sync off. What is in this browser stays. */
  async deleteTenant(): Promise<void> {
    await navigator.locks.request("sync", async () => {
      await this.account.deleteTenant();
      await this.#turnOff(this.#serverUrl.value);
      await this.membership.dismissRemoval(this.#serverUrl.value);
    });
    notifyUi();
  }

  async #listHeld(): Promise<HeldChange[]> {
    return (await Promise.all(Object.values(this.sources).map(({ held }) => held?.list() ?? []))).flat();
  }

  async #unlessWaiting(): Promise<void> {
    if (this.#retryTimer === undefined) await this.now();
  }

  async #changeTenant(change: (api: SyncApi) => Promise<unknown>): Promise<void> {
    const move = async () => {
      const api = await this.#api();
      await this.#readTenant(api);
      await this.membership.expectMove(api.api.server);
      // If the tenant cannot be read now, the next sync sees it.
      await change(api).finally(() => this.#readTenant(api).catch(console.info));
    };
    await navigator.locks.request("sync", () => withTenantLock(move));
    this.account.refresh();
    await this.now();
  }

  async #readTenant(api: SyncApi) {
    const tenant = await api.tenant();
    const browser = tenant.browsers.find(({ isThis }) => isThis);
    if (browser) await this.#stopIfRemoved(api.api.server, browser.id, tenant.id);
    return tenant;
  }

  /** Turns sync off after a removal, since it would go on with an empty tenant and reach no other browser. */
  async #stopIfRemoved(server: string, browser: string, tenant: string): Promise<void> {
    if (!(await this.membership.observe(server, browser, tenant))) return;
    await this.#turnOff(server);
    notifyUi();
  }

  #turnOff(server: string): Promise<void> {
    this.#lastRun = undefined;
    return this.enabled.save({ ...this.enabled.value, [server]: [] });
  }

  async #api(): Promise<SyncApi> {
    return new SyncApi(...(await this.account.credentials()));
  }

  async #syncKind(kind: SyncKind): Promise<void> {
    const { store, merge, prepare, held } = this.sources[kind];
    const api = await this.#api();
    const { server } = api.api;
    const isOn = () => this.enabled.value[server]?.includes(kind);
    if (!isOn()) return;
    const pull: SyncApi["pull"] = (...args) =>
      withTenantLock(async () => {
        const page = await api.pull(...args);
        await this.#stopIfRemoved(server, page.browser, page.tenant);
        if (this.membership.removedAt(server) !== undefined && !isOn()) throw new Removed();
        return page;
      });
    await synchronise({
      kind,
      api: { pull, push: (...args) => api.push(...args) },
      store,
      merge,
      ledgers: new Ledgers(this.#ledgerStorage, server),
      prepare: prepare && ((change, isNew) => prepare(change, api, isNew)),
      onConflict: async (item, mine, theirs) => {
        if (!held?.protects?.(item, mine)) await this.#conflicts.add({ kind, item, mine, theirs });
      },
    });
  }
}
