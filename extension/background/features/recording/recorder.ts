// Records a tab, across restarts of the worker, and keeps finished recordings until they expire.
import { effect, type ReadonlySignal, signal } from "@preact/signals-core";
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
import { DAY_MS } from "../../../../web/util/time";
import { deleteFile, readFile, writePiece } from "../../../shared/recording-files";
import { redactTitle, redactUrl } from "../../../shared/redact";
import type { Settings } from "../../../shared/settings";
import { keepWorkerAlive, scheduleRepeating } from "../../platform/alarms";
import { Collection } from "../../platform/collection";
import { whileSet } from "../../platform/scoped";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import type { Account } from "../../sharing/account";
import type { SyncSource } from "../sync/sync";

/** How often the recording is written out. At most this much is lost if the browser crashes. */
const FLUSH_INTERVAL_MS = 2000;
const MAX_LABEL_CHARS = 300;

const ActiveRecording = z.nullable(
  z.extend(z.omit(RecordingInfo, { parts: true, expiresAt: true }), { id: z.string() }),
);
type ActiveRecording = z.infer<typeof ActiveRecording>;

export class Recorder {
  /** The tab that is being recorded, and where its capture goes. */
  readonly running = signal<{ tabId: number; writer: RecordingWriter } | undefined>();
  readonly syncSource: SyncSource;
  readonly #finished = new Collection("recordings", RecordingInfo);
  readonly #hasFinished = signal(false);
  /** What the writer has produced since the last flush. */
  #pending: Bytes[] = [];

  static async start(settings: ReadonlySignal<Settings>, account: Account): Promise<Recorder> {
    const [active, tabId] = await Promise.all([
      loadStored("local", "recording", withDefault(ActiveRecording, null)),
      loadStored("session", "recordedTab", withDefault(z.nullable(z.number()), null)),
    ]);
    return new Recorder(settings, account, active, tabId);
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    private readonly account: Account,
    private readonly active: Stored<ActiveRecording>,
    /** The tab that is being recorded. Unlike `active`, it is gone after the browser restarts. */
    private readonly recordedTab: Stored<number | null>,
  ) {
    const finished = this.#finished;
    this.syncSource = {
      changes: finished.changes,
      store: {
        all: () => finished.all(),
        get: (id) => finished.get(id),
        accept: (id, value) => (value === null ? this.remove(id) : finished.accept(id, value)),
      },
      // A recording that the server lacks is sent with its content, so only by a browser that has that.
      async prepare(change, api, isNew) {
        if (change.value !== null && isNew) {
          const content = await readFile(change.id);
          if (content.size === 0) return undefined;
          await api.upload(change.id, content);
        }
        return { ...change, expiresAt: RecordingInfo.safeParse(change.value).data?.expiresAt };
      },
    };
    whileSet(recordedTab, (tabId, stopped) => {
      const append = (entry: Bytes) => void (stopped.aborted || this.#pending.push(entry));
      this.running.value = { tabId, writer: new RecordingWriter(active.value?.startedAt ?? 0, append) };
      const timer = setInterval(() => this.#flush(), FLUSH_INTERVAL_MS);
      keepWorkerAlive(stopped);
      stopped.addEventListener("abort", () => {
        clearInterval(timer);
        this.running.value = undefined;
      });
    });
    // This finishes a recording that the browser's restart cut off.
    if (recordedTab.value === null) void this.stop();
    scheduleRepeating(
      "recording",
      0.5,
      () => recordedTab.value !== null,
      () => this.#flush(),
    );
    scheduleRepeating(
      "retention",
      60,
      () => this.#hasFinished.value,
      () => this.#deleteExpired(),
    );
    // Reading `changes` makes this run again after each one.
    effect(() => void [finished.changes.value, this.#deleteExpired()]);
  }

  /** Lists the finished recordings. */
  async list() {
    await this.#deleteExpired();
    return this.#finished.list();
  }

  /** Starts recording a tab, after finishing any recording that is running. */
  async record(tabId: number): Promise<void> {
    await this.stop();
    const { title = "", url = "" } = await chrome.tabs.get(tabId);
    const header = {
      title: redactTitle(title, url).slice(0, MAX_LABEL_CHARS),
      url: redactUrl(url)
        .replace(/[?#].*/s, "")
        .slice(0, MAX_LABEL_CHARS),
      startedAt: Date.now(),
    };
    this.#pending = encodeStart(header);
    await this.active.save({ ...header, id: crypto.randomUUID(), bytes: 0, durationMs: 0 });
    await this.recordedTab.save(tabId);
  }

  /** Finishes the recording that is running, if any. */
  async stop(): Promise<void> {
    if (!this.active.peek()) return;
    this.running.peek()?.writer.end();
    await this.recordedTab.save(null);
    await this.#flush();
    await navigator.locks.request("recording", async () => {
      const recording = this.active.value;
      if (!recording) return;
      const { id, ...info } = recording;
      const parts = Math.ceil(info.bytes / PART_BYTES);
      await this.#finished.put(id, { ...info, parts, expiresAt: this.#expiryOf(info) });
      await this.active.save(null);
    });
  }

  /** Downloads the content of a recording that another browser made, unless it is here already. */
  async download(id: string): Promise<void> {
    const info = await this.#finished.get(id);
    if (!info || (await readFile(id)).size > 0) return;
    const api = new SyncApi(...(await this.account.credentials()));
    await writePiece(id, 0, await api.download(id, info.parts));
  }

  async remove(id: string): Promise<void> {
    await this.#finished.put(id, null);
    await deleteFile(id);
  }

  /** Sets every recording's expiry from the retention that the settings now have. */
  async applyRetention(): Promise<void> {
    for (const [id, info] of await this.#finished.all())
      await this.#finished.put(id, { ...info, expiresAt: this.#expiryOf(info) });
  }

  #expiryOf({ startedAt }: { startedAt: number }): number {
    return startedAt + this.settings.peek().recordingDays * DAY_MS;
  }

  async #deleteExpired(): Promise<void> {
    const all = await this.#finished.all();
    this.#hasFinished.value = all.size > 0;
    for (const [id, { expiresAt }] of all) if (expiresAt <= Date.now()) await this.remove(id);
  }

  /** Appends the pending bytes to the file, and stops a recording that has reached its size or time limit. */
  async #flush(): Promise<void> {
    await navigator.locks.request("recording", async () => {
      const recording = this.active.value;
      const piece = new Blob(this.#pending.splice(0));
      if (!recording || piece.size === 0) return;
      await writePiece(recording.id, recording.bytes, piece);
      const bytes = recording.bytes + piece.size;
      await this.active.save({ ...recording, bytes, durationMs: Date.now() - recording.startedAt });
    });
    const { bytes = 0, startedAt = Date.now() } = this.active.value ?? {};
    if (this.running.value && (bytes > MAX_RECORDING_BYTES || Date.now() - startedAt > MAX_DURATION_MS))
      await this.stop();
  }
}
