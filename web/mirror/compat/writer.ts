// Writes one keyframe and its deltas as a stream for stock viewers, and decides what to send when.

import type { Asset } from "../protocol/assets";
import { type Batch, Op } from "../protocol/ops";
import { AppearanceConverter } from "./appearance";
import { Differ } from "./differ";
import { Model, type ModelNode } from "./model";
import { Printer } from "./printer";
import type { Identity, Mutation } from "./wire";

const FLUSH_MS = 30;
/** The pause after a snapshot or a frame, because a stock viewer loses what arrives while one loads. */
const LOAD_PAUSE_MS = 700;
const LOAD_CHARS_PER_MS = 1500;
const MIN_SNAPSHOT_INTERVAL_MS = 1000;
const MIN_RESTYLE_INTERVAL_MS = 250;
/** How often playback is reported, since a stock viewer corrects it only when it gets a position. */
const MEDIA_SYNC_MS = 1000;
/** Sizes in characters, tried until the snapshot fits a frame. The rest follows as mutations. */
const SNAPSHOT_BUDGETS = [5_000_000, 2_000_000, 600_000, 100_000];

interface WriterHost {
  /** Sends a message to stock viewers. Returns false if it is too large to send. */
  send(type: string, payload: object): boolean;
  state(): { url: string; title: string } | undefined;
  assetOf(hash: string): Asset | undefined;
}

export class StockWriter {
  readonly #host: WriterHost;
  readonly #signal: AbortSignal;
  readonly #appearance: AppearanceConverter;
  readonly #model: Model;
  readonly #playing = new Set<ModelNode>();
  #current: { printer: Printer; differ: Differ; identity: Identity } | undefined;
  #queue: Mutation[] = [];
  #pendingMessages = new Map<string, object>();
  #isReady = false;
  #wantsSnapshot = true;
  #isRestyled = false;
  #times = { pausedUntil: 0, snapshot: 0, restyle: 0, media: 0 };
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(host: WriterHost, signal: AbortSignal) {
    this.#host = host;
    this.#signal = signal;
    this.#appearance = new AppearanceConverter(host.assetOf);
    this.#model = new Model({
      added: (node) => this.#current?.differ.added(node),
      removing: (node) => this.#current?.differ.removing(node),
      edited: (node) => this.#current?.differ.edited(node),
      innerRootChanged: (owner) => this.#current?.differ.innerRootChanged(owner),
      stateChanged: (node) => this.#current?.printer.stateful.add(node),
      stylesChanged: () => {
        this.#isRestyled = true;
      },
      assetChanged: (stream, resource) => {
        for (const user of this.#appearance.takeUsers(stream, resource)) {
          if (user === user.root) this.#isRestyled = true;
          else this.#current?.differ.edited(user);
        }
      },
      documentOp: (op) => this.#onDocumentOp(op),
    });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Applies a batch to the model, and schedules its changes to be sent. */
  apply([stream, ...ops]: Batch): void {
    for (const op of ops) this.#model.apply(stream, op);
    this.#scheduleFlush();
  }

  /** Sends the whole page again, from the model, without a new capture. */
  snapshot(): void {
    this.#wantsSnapshot = true;
    this.#scheduleFlush();
  }

  #onDocumentOp(op: Op): void {
    if (op[0] === Op.Ready) this.#isReady = true;
    else if (op[0] === Op.Scroll)
      this.#pendingMessages.set("ext:dom-scroll", { scrollX: op[2], scrollY: op[3] });
    else if (op[0] === Op.Dialog) {
      const dialog = { type: "alert", ...op[1], state: op[1] ? "open" : "closed" };
      this.#pendingMessages.set("ext:dom-dialog", { dialog });
    } else this.#wantsSnapshot = true;
  }

  #scheduleFlush(wait: number = FLUSH_MS): void {
    if (this.#signal.aborted) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#flush();
    }, wait);
  }

  #flush(): void {
    const [now, times] = [Date.now(), this.#times];
    this.#wantsSnapshot ||= this.#current?.differ.isStale === true;
    if (!this.#isReady) return;
    const snapshotAt = this.#wantsSnapshot ? times.snapshot + MIN_SNAPSHOT_INTERVAL_MS : 0;
    const wait = Math.max(times.pausedUntil, snapshotAt) - now;
    if (wait > 0) this.#scheduleFlush(wait);
    else if (this.#wantsSnapshot && this.#queue.length === 0) this.#sendSnapshot();
    else if (this.#current) {
      const restyle = this.#isRestyled && now - times.restyle >= MIN_RESTYLE_INTERVAL_MS;
      if (this.#queue.length === 0) {
        if (restyle) [this.#isRestyled, times.restyle] = [false, now];
        this.#queue = this.#current.differ.takeMutations(restyle);
      }
      this.#sendQueue();
      if (now >= times.pausedUntil) this.#sendStates(this.#current.printer, now);
      const isDone = now >= times.pausedUntil && !this.#isRestyled && !this.#current.differ.isStale;
      if (!isDone || this.#wantsSnapshot || this.#playing.size > 0) this.#scheduleFlush();
    }
  }

  #post(type: string, payload: object): boolean {
    return this.#host.send(type, { ...payload, ...this.#current?.identity });
  }

  #pauseForLoad(chars: number): void {
    this.#times.pausedUntil = Date.now() + LOAD_PAUSE_MS + chars / LOAD_CHARS_PER_MS;
    // A new root may have come without all of its sheets.
    this.#isRestyled = true;
    this.#scheduleFlush();
  }

  #sendSnapshot(): void {
    const { document, viewport } = this.#model;
    if (!document) return;
    const snapshotId = Date.now();
    const identity = { streamSessionId: `stream_${snapshotId.toString(36)}`, snapshotId };
    const { url = "", title = "" } = this.#host.state() ?? {};
    const size = viewport && {
      viewportWidth: viewport.width - viewport.scrollbar,
      viewportHeight: viewport.height,
    };
    for (const budget of SNAPSHOT_BUDGETS) {
      const printer = new Printer(this.#appearance);
      this.#current = { printer, differ: new Differ(printer, this.#appearance), identity };
      const page = printer.page(document, budget);
      if (!this.#post("ext:dom-snapshot", { ...page, ...size, url, title, truncated: false })) continue;
      // Taken now, while the markers still stand where the model says.
      this.#queue = this.#current.differ.takeMutations(false);
      this.#pauseForLoad(page.html.length);
      break;
    }
    [this.#wantsSnapshot, this.#times.snapshot] = [false, Date.now()];
  }

  /** Sends mutations up to the first that makes the viewer load a frame. */
  #sendQueue(): void {
    const loads = this.#queue.findIndex(
      (one) => one.op === "frame" || (one.op === "add" && one.frames?.length),
    );
    this.#sendMutations(this.#queue.splice(0, loads < 0 ? this.#queue.length : loads + 1));
    if (loads >= 0) this.#pauseForLoad(0);
  }

  /** Sends mutations, in halves if they do not fit. A single one that is too large is dropped. */
  #sendMutations(mutations: Mutation[]): void {
    if (mutations.length === 0 || this.#post("ext:dom-mutations", { mutations }) || mutations.length === 1)
      return;
    this.#sendMutations(mutations.splice(0, mutations.length >> 1));
    this.#sendMutations(mutations);
  }

  #sendStates({ stateful, sent }: Printer, now: number): void {
    if (now - this.#times.media >= MEDIA_SYNC_MS) {
      this.#times.media = now;
      for (const node of this.#playing) stateful.add(node);
    }
    const values: Mutation[] = [];
    for (const node of stateful) {
      const { value, media, states = "" } = node;
      const nid = node.isRemoved ? undefined : sent.get(node)?.nid;
      if (nid && media && !media.paused) this.#playing.add(node);
      else this.#playing.delete(node);
      if (nid && media) {
        const { paused, rate: playbackRate, loop } = media;
        const currentTime = media.time + (paused ? 0 : ((now - media.at) / 1000) * playbackRate);
        // A stock viewer plays after a seek, so a pause has to follow it.
        for (const event of paused ? ["seeked", "pause"] : ["timeupdate"]) {
          this.#post("ext:dom-media", { nid, event, currentTime, paused, playbackRate, loop, sentAt: now });
        }
      } else if (nid && Array.isArray(value)) values.push({ op: "value", nid, selectedIndexes: value });
      else if (nid && (value !== undefined || node.name === "input")) {
        const checked = states.split(" ").includes("checked");
        values.push({ op: "value", nid, value: value as string, checked });
      }
    }
    stateful.clear();
    this.#sendMutations(values);
    for (const [type, payload] of this.#pendingMessages) this.#post(type, payload);
    this.#pendingMessages.clear();
  }
}
