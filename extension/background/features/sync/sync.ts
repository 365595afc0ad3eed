// Opt-in sync: which kinds are on, when they run, their conflicts, and the tenant that they go to.
import { computed, effect, type ReadonlySignal } from "@preact/signals-core";
import { createStore, get, set } from "idb-keyval";
import * as z from "zod/mini";
import { SYNC_KINDS, SyncApi, type SyncChange, type SyncKind } from "../../../../web/api/sync";
import { errorMessage } from "../../../../web/util/errors";
import { scheduleRepeating } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { notifyUi } from "../../platform/ui-revision";
import type { Account } from "../../sharing/account";
import type { Preferences } from "../../sharing/preferences";
import { emptyLedger, type Ledger, type Shelf, synchronise } from "./replica";

const EVERY_MINUTES = 1;
const AFTER_CHANGE_MS = 500;

const Kind = z.enum(SYNC_KINDS);
const Conflict = z.object({ kind: Kind, item: z.string(), mine: z.unknown(), at: z.number() });
/** By server, so that a new Server URL gets nothing until the owner says so. */
const Enabled = z.record(z.string(), z.array(Kind));

export interface Source {
  shelf: Shelf;
  /** Changes whenever the shelf does. */
  changes: ReadonlySignal<unknown>;
  /** Runs before a change is sent, and may add to it. */
  prepare?(change: SyncChange, api: SyncApi): Promise<SyncChange>;
}

export class Sync {
  readonly #account: Account;
  readonly #sources: Record<SyncKind, Source>;
  readonly #enabled: Stored<z.infer<typeof Enabled>>;
  readonly #server: ReadonlySignal<string>;
  readonly #kinds: ReadonlySignal<SyncKind[]>;
  readonly #conflicts = new Collection("conflicts", Conflict);
  readonly #ledgers = createStore("ledgers", "ledgers");
  #last: { at: number; error?: string } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  static async start(
    preferences: Preferences,
    account: Account,
    sources: Record<SyncKind, Source>,
  ): Promise<Sync> {
    return new Sync(
      preferences,
      account,
      sources,
      await loadStored("local", "sync", withDefault(Enabled, {})),
    );
  }

  private constructor(
    { settings }: Preferences,
    account: Account,
    sources: Record<SyncKind, Source>,
    enabled: Stored<z.infer<typeof Enabled>>,
  ) {
    [this.#account, this.#sources, this.#enabled] = [account, sources, enabled];
    this.#server = computed(() => settings.value.serverUrl);
    this.#kinds = computed(() => enabled.value[this.#server.value] ?? []);
    scheduleRepeating(
      "sync",
      EVERY_MINUTES,
      () => this.#kinds.value.length > 0,
      () => this.now(),
    );
    effect(() => {
      clearTimeout(this.#timer);
      const watched = this.#kinds.value.map((kind) => sources[kind].changes.value);
      if (watched.length > 0) this.#timer = setTimeout(() => this.now(), AFTER_CHANGE_MS);
    });
  }

  async state() {
    return { kinds: this.#kinds.value, last: this.#last, conflicts: await this.#conflicts.list() };
  }

  async enable(kind: SyncKind, isOn: boolean): Promise<void> {
    const server = this.#server.value;
    if (isOn) await this.#account.ensureRegistered();
    const others = (this.#enabled.value[server] ?? []).filter((one) => one !== kind);
    await this.#enabled.save({ ...this.#enabled.value, [server]: isOn ? [...others, kind] : others });
    notifyUi();
  }

  async now(): Promise<void> {
    await navigator.locks.request("sync", async () => {
      const errors = new Set<string>();
      for (const kind of this.#kinds.value)
        await this.#run(kind).catch((error: unknown) => errors.add(errorMessage(error)));
      this.#last = { at: Date.now(), error: [...errors].join(" ") || undefined };
      notifyUi();
    });
  }

  /** Ends a conflict, by restoring this browser's side or by letting it go. */
  async settle(id: string, keepsMine: boolean): Promise<void> {
    const conflict = await this.#conflicts.get(id);
    if (conflict && keepsMine) await this.#sources[conflict.kind].shelf.accept(conflict.item, conflict.mine);
    await this.#conflicts.put(id, null);
  }

  /** Undefined until this browser has registered. */
  async tenant() {
    return this.#account.isRegistered.value ? (await this.#api()).tenant() : undefined;
  }

  async invite() {
    await this.#account.ensureRegistered();
    return (await this.#api()).invite();
  }

  async join(code: string): Promise<void> {
    await this.#account.ensureRegistered();
    await navigator.locks.request("sync", async () => (await this.#api()).join(code));
    await this.#moved();
  }

  async removeBrowser(id: string): Promise<void> {
    await navigator.locks.request("sync", async () => (await this.#api()).removeBrowser(id));
    await this.#moved();
  }

  /** A message cannot carry a Blob, so the page takes it from IndexedDB. */
  async export(): Promise<void> {
    await set("handover", await (await this.#api()).export());
  }

  /** What is in this browser stays. */
  async deleteTenant(): Promise<void> {
    await navigator.locks.request("sync", async () => {
      await this.#account.deleteTenant();
      await this.#enabled.save({ ...this.#enabled.value, [this.#server.value]: [] });
    });
    notifyUi();
  }

  async #moved(): Promise<void> {
    this.#account.refresh();
    await this.now();
  }

  async #api(): Promise<SyncApi> {
    return new SyncApi(...(await this.#account.credentials()));
  }

  async #run(kind: SyncKind): Promise<void> {
    const [api, { shelf, prepare }] = [await this.#api(), this.#sources[kind]];
    if (!this.#enabled.value[api.api.server]?.includes(kind)) return;
    const name = `${kind} ${api.api.server}`;
    const ledger = (await get<Ledger>(name, this.#ledgers)) ?? emptyLedger();
    const push = async (changes: SyncChange[]) => {
      const prepared: SyncChange[] = [];
      for (const change of changes) prepared.push((await prepare?.(change, api)) ?? change);
      return api.push(kind, prepared);
    };
    await synchronise({
      shelf,
      ledger,
      remote: { pull: (cursor) => api.pull(kind, cursor), push },
      save: () => set(name, ledger, this.#ledgers),
      onConflict: (item, mine) =>
        this.#conflicts.put(crypto.randomUUID(), { kind, item, mine, at: Date.now() }),
    });
  }
}
