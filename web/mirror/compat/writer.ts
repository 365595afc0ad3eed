// One picture as a stream for stock viewers: takes the model's batches, and decides what to send when.

import type { Asset } from "../protocol/assets";
import { type Batch, Op } from "../protocol/ops";
import { Differ } from "./differ";
import { Looks } from "./looks";
import { Model, type ModelNode } from "./model";
import { Printer } from "./printer";
import type { Identity, Mutation } from "./wire";

const FLUSH_MS = 30;
/** A stock viewer loses what arrives while a snapshot or a frame loads, so nothing follows one for a while. */
const HOLD_MS = 700;
const HOLD_CHARS_PER_MS = 1500;
const SNAPSHOT_GAP_MS = 1000;
const RESTYLE_GAP_MS = 250;
/** A stock viewer corrects its playback only when it hears a position. */
const MEDIA_SYNC_MS = 1000;
/** Tried in turn until the snapshot fits a frame, in characters. What is left out follows as mutations. */
const SNAPSHOT_BUDGETS = [5_000_000, 2_000_000, 600_000, 100_000];

export interface WriterHost {
  /** Sends a message to stock viewers. Returns false if it is too large to send. */
  send(type: string, payload: object): boolean;
  state(): { url: string; title: string } | undefined;
  assetOf(hash: string): Asset | undefined;
}

export class StockWriter {
  readonly #host: WriterHost;
  readonly #signal: AbortSignal;
  readonly #looks: Looks;
  readonly #model: Model;
  readonly #playing = new Set<ModelNode>();
  #shown: { printer: Printer; differ: Differ; identity: Identity } | undefined;
  #queue: Mutation[] = [];
  #sideChannels = new Map<string, object>();
  #isReady = false;
  #wantsSnapshot = true;
  #isRestyled = false;
  #times = { heldUntil: 0, snapshot: 0, restyle: 0, media: 0 };
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(host: WriterHost, signal: AbortSignal) {
    this.#host = host;
    this.#signal = signal;
    this.#looks = new Looks(host.assetOf);
    this.#model = new Model({
      added: (node) => this.#shown?.differ.added(node),
      removing: (node) => this.#shown?.differ.removing(node),
      edited: (node) => this.#shown?.differ.edited(node),
      rooted: (holder) => this.#shown?.differ.rooted(holder),
      updated: (node) => this.#shown?.printer.stateful.add(node),
      restyled: () => {
        this.#isRestyled = true;
      },
      assetChanged: (stream, resource) => {
        for (const user of this.#looks.takeUsers(stream, resource)) {
          if (user === user.root) this.#isRestyled = true;
          else this.#shown?.differ.edited(user);
        }
      },
      other: (op) => this.#onOther(op),
    });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  take([stream, ...ops]: Batch): void {
    for (const op of ops) this.#model.apply(stream, op);
    this.#wake();
  }

  /** Sends the whole page again, from the model, without troubling the page. */
  snapshot(): void {
    this.#wantsSnapshot = true;
    this.#wake();
  }

  #onOther(op: Op): void {
    if (op[0] === Op.Ready) this.#isReady = true;
    else if (op[0] === Op.Scroll)
      this.#sideChannels.set("ext:dom-scroll", { scrollX: op[2], scrollY: op[3] });
    else if (op[0] === Op.Dialog) {
      const dialog = { type: "alert", ...op[1], state: op[1] ? "open" : "closed" };
      this.#sideChannels.set("ext:dom-dialog", { dialog });
    } else this.#wantsSnapshot = true;
  }

  #wake(wait: number = FLUSH_MS): void {
    if (this.#signal.aborted) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#flush();
    }, wait);
  }

  #flush(): void {
    const [now, times] = [Date.now(), this.#times];
    this.#wantsSnapshot ||= this.#shown?.differ.isStale === true;
    if (!this.#isReady) return;
    const snapshotAt = this.#wantsSnapshot ? times.snapshot + SNAPSHOT_GAP_MS : 0;
    if (now < Math.max(times.heldUntil, snapshotAt)) this.#wake(Math.max(times.heldUntil, snapshotAt) - now);
    else if (this.#wantsSnapshot && this.#queue.length === 0) this.#sendSnapshot();
    else if (this.#shown) {
      const restyle = this.#isRestyled && now - times.restyle >= RESTYLE_GAP_MS;
      if (this.#queue.length === 0) {
        if (restyle) [this.#isRestyled, times.restyle] = [false, now];
        this.#queue = this.#shown.differ.take(restyle);
      }
      this.#sendQueue();
      if (now >= times.heldUntil) this.#sendStates(this.#shown.printer, now);
      const isDone = now >= times.heldUntil && !this.#isRestyled && !this.#shown.differ.isStale;
      if (!isDone || this.#wantsSnapshot || this.#playing.size > 0) this.#wake();
    }
  }

  #post(type: string, payload: object): boolean {
    return this.#host.send(type, { ...payload, ...this.#shown?.identity });
  }

  #hold(chars: number): void {
    this.#times.heldUntil = Date.now() + HOLD_MS + chars / HOLD_CHARS_PER_MS;
    // A new root may have come without all of its sheets.
    this.#isRestyled = true;
    this.#wake();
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
      const printer = new Printer(this.#looks);
      this.#shown = { printer, differ: new Differ(printer, this.#looks), identity };
      const page = printer.page(document, budget);
      if (!this.#post("ext:dom-snapshot", { ...page, ...size, url, title, truncated: false })) continue;
      // Taken now, while the markers still stand where the model says.
      this.#queue = this.#shown.differ.take(false);
      this.#hold(page.html.length);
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
    if (loads >= 0) this.#hold(0);
  }

  /** Halves what does not fit. One mutation that never can is dropped. */
  #sendMutations(mutations: Mutation[]): void {
    if (mutations.length === 0 || this.#post("ext:dom-mutations", { mutations }) || mutations.length === 1)
      return;
    this.#sendMutations(mutations.splice(0, mutations.length >> 1));
    this.#sendMutations(mutations);
  }

  #sendStates({ stateful, held }: Printer, now: number): void {
    if (now - this.#times.media >= MEDIA_SYNC_MS) {
      this.#times.media = now;
      for (const node of this.#playing) stateful.add(node);
    }
    const values: Mutation[] = [];
    for (const node of stateful) {
      const { value, media, states = "" } = node;
      const nid = node.isGone ? undefined : held.get(node)?.nid;
      if (nid && media && !media.paused) this.#playing.add(node);
      else this.#playing.delete(node);
      if (nid && media) {
        const { paused, rate: playbackRate, loop } = media;
        const currentTime = media.time + (paused ? 0 : ((now - media.at) / 1000) * playbackRate);
        // Stock plays after a seek, so a pause has to follow it.
        for (const event of paused ? ["seeked", "pause"] : ["timeupdate"]) {
          this.#post("ext:dom-media", { nid, event, currentTime, paused, playbackRate, loop, sentAt: now });
        }
      } else if (nid && Array.isArray(value)) values.push({ op: "value", nid, selectedIndexes: value });
      else if (nid && (value !== undefined || node.name === "input")) {
        values.push({
          op: "value",
          nid,
          value: value as string,
          checked: states.split(" ").includes("checked"),
        });
      }
    }
    stateful.clear();
    this.#sendMutations(values);
    for (const [type, payload] of this.#sideChannels) this.#post(type, payload);
    this.#sideChannels.clear();
  }
}
