// The recording under way, which outlives the worker, and the finished ones until they expire.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import { PART_BYTES, SyncApi } from "../../../../web/api/sync";
import {
  encodeStart,
  MAX_DURATION_MS,
  MAX_RECORDING_BYTES,
  RecordingInfo,
} from "../../../../web/recording/format";
import { RecordingWriter } from "../../../../web/recording/writer";
import type { Bytes } from "../../../../web/relay/protocol/frame";
import { deleteFile, readFile, writePiece } from "../../../shared/recording-files";
import { hideVaultSecretsInUrl, vaultSecrets } from "../../../shared/redact";
import { keepWorkerAlive, scheduleRepeating } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { whileSet } from "../../platform/scoped";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { Account } from "../../sharing/account";
import type { Preferences } from "../../sharing/preferences";
import type { Source } from "../sync/sync";

const DAY_MS = 86_400_000;
/** At most this much is lost if the browser crashes. */
const SAVE_EVERY_MS = 2000;
const MAX_LABEL_CHARS = 300;

const Current = z.nullable(
  z.extend(z.omit(RecordingInfo, { parts: true, expiresAt: true }), { id: z.string() }),
);
type Current = z.infer<typeof Current>;

export class Recorder {
  /** The tab that is being recorded, and where its capture goes. */
  readonly running = signal<{ tabId: number; writer: RecordingWriter } | undefined>();
  readonly source: Source;
  readonly #finished = new Collection("recordings", RecordingInfo);
  readonly #account: Account;
  readonly #current: Stored<Current>;
  /** Unlike the recording itself, this is gone after the browser restarts. */
  readonly #tab: Stored<number | null>;
  readonly #days: ReadonlySignal<number>;
  readonly #hasAny = signal(false);
  #pending: Bytes[] = [];

  static async start(preferences: Preferences, account: Account): Promise<Recorder> {
    const current = await loadStored("local", "recording", withDefault(Current, null));
    return new Recorder(
      preferences,
      account,
      current,
      await loadStored("session", "recordedTab", withDefault(z.nullable(z.number()), null)),
    );
  }

  private constructor(
    { settings }: Preferences,
    account: Account,
    current: Stored<Current>,
    tab: Stored<number | null>,
  ) {
    [this.#account, this.#current, this.#tab] = [account, current, tab];
    this.#days = computed(() => settings.value.recordingDays);
    const finished = this.#finished;
    this.source = {
      changes: finished.changes,
      shelf: {
        all: () => finished.all(),
        get: (id) => finished.get(id),
        accept: (id, value) => (value === null ? this.remove(id) : finished.accept(id, value)),
      },
      async prepare(change, api) {
        if (change.value !== null && change.base === 0)
          await api.upload(change.id, await readFile(change.id));
        return { ...change, expiresAt: RecordingInfo.safeParse(change.value).data?.expiresAt };
      },
    };
    whileSet(tab, (tabId, life) => {
      const append = (entry: Bytes) => void (life.aborted || this.#pending.push(entry));
      this.running.value = { tabId, writer: new RecordingWriter(current.value?.startedAt ?? 0, append) };
      const saver = setInterval(() => this.#save(), SAVE_EVERY_MS);
      keepWorkerAlive(life);
      life.addEventListener("abort", () => {
        clearInterval(saver);
        this.running.value = undefined;
      });
    });
    if (tab.value === null) void this.stop();
    scheduleRepeating(
      "recording",
      0.5,
      () => tab.value !== null,
      () => this.#save(),
    );
    scheduleRepeating(
      "retention",
      60,
      () => this.#hasAny.value,
      () => this.#expire(),
    );
    effect(() => void [finished.changes.value, this.#expire()]);
  }

  async list() {
    await this.#expire();
    return this.#finished.list();
  }

  async record(tabId: number): Promise<void> {
    await this.stop();
    const { title = "", url = "" } = await chrome.tabs.get(tabId);
    const heading = {
      title: vaultSecrets.hide(title).slice(0, MAX_LABEL_CHARS),
      url: hideVaultSecretsInUrl(url)
        .replace(/[?#].*/s, "")
        .slice(0, MAX_LABEL_CHARS),
      startedAt: Date.now(),
    };
    this.#pending = encodeStart(heading);
    await this.#current.save({ ...heading, id: crypto.randomUUID(), bytes: 0, durationMs: 0 });
    await this.#tab.save(tabId);
  }

  async stop(): Promise<void> {
    if (!this.#current.peek()) return;
    this.running.peek()?.writer.end();
    await this.#tab.save(null);
    await this.#save();
    await navigator.locks.request("recording", async () => {
      const current = this.#current.value;
      if (!current) return;
      const { id, ...info } = current;
      await this.#finished.put(id, {
        ...info,
        parts: Math.ceil(info.bytes / PART_BYTES),
        expiresAt: this.#expiryOf(info),
      });
      await this.#current.save(null);
    });
  }

  /** Gets a recording that another browser made. */
  async fetch(id: string): Promise<void> {
    const info = await this.#finished.get(id);
    if (!info || (await readFile(id)).size > 0) return;
    await writePiece(
      id,
      0,
      await new SyncApi(...(await this.#account.credentials())).download(id, info.parts),
    );
  }

  async remove(id: string): Promise<void> {
    await this.#finished.put(id, null);
    await deleteFile(id);
  }

  /** Gives every recording the retention that the settings now have. */
  async restamp(): Promise<void> {
    for (const [id, info] of await this.#finished.all())
      await this.#finished.put(id, { ...info, expiresAt: this.#expiryOf(info) });
  }

  #expiryOf({ startedAt }: { startedAt: number }): number {
    return startedAt + this.#days.peek() * DAY_MS;
  }

  async #expire(): Promise<void> {
    const all = await this.#finished.all();
    this.#hasAny.value = all.size > 0;
    for (const [id, { expiresAt }] of all) if (expiresAt <= Date.now()) await this.remove(id);
  }

  async #save(): Promise<void> {
    await navigator.locks.request("recording", async () => {
      const [current, piece] = [this.#current.value, new Blob(this.#pending.splice(0))];
      if (!current || piece.size === 0) return;
      await writePiece(current.id, current.bytes, piece);
      await this.#current.save({
        ...current,
        bytes: current.bytes + piece.size,
        durationMs: Date.now() - current.startedAt,
      });
    });
    const { bytes = 0, startedAt = Date.now() } = this.#current.value ?? {};
    if (this.running.value && (bytes > MAX_RECORDING_BYTES || Date.now() - startedAt > MAX_DURATION_MS))
      await this.stop();
  }
}
