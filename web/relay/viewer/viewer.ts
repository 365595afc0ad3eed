// The viewer's client of the relay: applies the source's frames to a mirror, sends commands, and reports its
// status.

import type { Batch, PageDialog } from "../../mirror/protocol/ops";
import { AssetCache } from "../../mirror/viewer/asset-cache";
import { LoadPolicy } from "../../mirror/viewer/load-policy";
import { Mirror } from "../../mirror/viewer/mirror";
import { Stage } from "../../mirror/viewer/stage";
import { WorkQueue } from "../../mirror/viewer/work-queue";
import { openEnvelope } from "../compat/envelope";
import { StockSource } from "../compat/stock-source";
import { StockTasks } from "../compat/tasks";
import { isFinal, type LinkStatus, RelayLink } from "../link";
import { Control, type ControlInit, Reply, type TabList } from "../protocol/control";
import { type Frame, Kind, ProtocolError, parseJson, Reassembler, unpack } from "../protocol/frame";
import { type Dialect, type Notice, type Request, SourceState, type Welcome } from "../protocol/messages";
import { NO_AGENTS, type Supervision } from "../protocol/supervision";
import type { TaskBoard } from "../protocol/tasks";
import { type ViewerStatus, viewerStatus } from "./status";

/** How long to wait before asking for a new keyframe, which also limits how often that happens. */
const RESYNC_DELAY_MS = 2000;
const CLOCK_CHECK_INTERVAL_MS = 30_000;
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
/** Counted for each queued frame, so that a flood of empty ones also fills the queue. */
const FRAME_OVERHEAD_BYTES = 256;

export interface ViewerOptions {
  server: string;
  token: string;
  onChange(status: ViewerStatus): void;
  onSupervision?(supervision: Supervision): void;
  /** Receives the tasks. It is called only with a `control` grant and a source that runs tasks. */
  onTasks?(board: TaskBoard): void;
}

export class Viewer {
  readonly link: RelayLink;
  readonly stage: Stage;
  readonly #container: HTMLElement;
  readonly #options: ViewerOptions;
  readonly #signal: AbortSignal;
  readonly #assets: AssetCache;
  readonly #workQueue: WorkQueue;
  readonly #reassemblers = { page: new Reassembler(), asset: new Reassembler() };
  #mirror: Mirror | undefined;
  #linkStatus: LinkStatus = "connecting";
  #welcome: Welcome | null = null;
  /** Undefined until the relay has said. */
  #isSourceOnline: boolean | undefined;
  #source: SourceState | undefined;
  #dialog: PageDialog | null = null;
  /** The sequence number of the last frame received; undefined while waiting for a keyframe. */
  #sequence: number | undefined;
  /** Whether the mirror holds a whole page and every change since. */
  #isSynced = false;
  #resyncTimer: ReturnType<typeof setTimeout> | undefined;
  #clock = { offset: 0, checkedAt: 0 };
  #keyframeId = 0;
  /** Present only while the source speaks the stock dialect. */
  #stock: { source: StockSource; controller: AbortController } | undefined;
  #tabs: TabList | null = null;
  #refusal: ViewerStatus["refusal"] = null;
  #supervision = NO_AGENTS;
  #taskBoard: TaskBoard = { readiness: "ready", latest: null, earlier: [] };
  readonly #stockTasks = new StockTasks();
  #lastStatusJson = "";

  constructor(container: HTMLElement, options: ViewerOptions, signal: AbortSignal) {
    this.#container = container;
    this.#options = options;
    this.#signal = signal;
    container.dataset.testid = "mirror";
    container.dataset.state = "connecting";
    this.stage = new Stage(container, signal);
    this.#assets = new AssetCache((hashes) => this.#request({ type: "assets", hashes }), signal);
    this.#workQueue = new WorkQueue((error) => this.#requestResync(error), signal);
    this.link = new RelayLink(
      {
        server: options.server,
        token: options.token,
        role: "viewer",
        onStatus: (status) => this.#onLinkStatus(status),
        onNotice: (notice) => this.#onNotice(notice),
        onFrame: (frame) => this.#onFrame(frame),
        onStockFrame: (frame, size) => this.#onStockFrame(frame, size),
      },
      signal,
    );
    signal.addEventListener("abort", () => {
      clearTimeout(this.#resyncTimer);
      this.#mirror?.remove();
    });
  }

  get mirror(): Mirror | undefined {
    return this.#mirror;
  }

  get scale(): number {
    return this.stage.scale;
  }

  /** The sequence number of the keyframe that the mirror's node ids belong to. */
  get keyframeId(): number {
    return this.#keyframeId;
  }

  /** Sends a remote-control command in the dialect that the source speaks. */
  sendCommand(command: ControlInit): void {
    if (this.#stock) this.#stock.source.sendCommand(Control.parse(command));
    else this.link.send(Kind.Control, command);
  }

  /** Sets the scale. "fit" never goes above 1:1. The container scrolls when the mirror is larger. */
  setZoom(zoom: "fit" | number): void {
    this.stage.setZoom(zoom);
  }

  setMuted(muted: boolean): void {
    this.#mirror?.playback.setMuted(muted);
  }

  #request(request: Request): void {
    this.link.send(Kind.Request, request);
  }

  /** Drops queued frames, and ignores deltas until the next keyframe. */
  #awaitKeyframe(): void {
    this.#sequence = undefined;
    this.#isSynced = false;
    this.#workQueue.clear();
  }

  #onLinkStatus(status: LinkStatus): void {
    this.#linkStatus = status;
    this.#isSourceOnline = undefined;
    this.#onSourceChanged(undefined);
    this.#awaitKeyframe();
    this.#reassemblers.asset.reset();
    if (isFinal(status)) {
      this.#mirror?.remove();
      this.#mirror = this.#source = undefined;
    }
    this.#reportStatus();
  }

  #onNotice(notice: Notice): void {
    if (notice.type === "relay:welcome") this.#welcome = notice.payload;
    if (notice.type === "ext:status") {
      this.#isSourceOnline = notice.payload.online;
      if (!this.#isSourceOnline) this.#awaitKeyframe();
      this.#onSourceChanged(notice.payload.dialect);
    }
    this.#reportStatus();
  }

  /** Resets control and supervision when a source comes or goes. `dialect` is undefined if there is none. */
  #onSourceChanged(dialect: Dialect | undefined): void {
    this.#stock?.controller.abort();
    this.#stock = undefined;
    this.#source &&= { ...this.#source, control: undefined };
    this.#updateSupervision(NO_AGENTS);
    if (dialect !== "stock") return;
    this.#awaitKeyframe();
    const controller = new AbortController();
    const host = {
      peer: this.#welcome?.peer ?? 0,
      mirror: () => this.#mirrorFor("stock"),
      tasks: this.#stockTasks,
      send: (frame: string) => this.link.sendText(frame),
      onReply: (reply: Reply) => this.#onReply(reply),
      onState: (state: SourceState) => {
        this.#source = state;
        this.#reportStatus();
      },
    };
    this.#stock = {
      source: new StockSource(host, AbortSignal.any([this.#signal, controller.signal])),
      controller,
    };
  }

  #onStockFrame(frame: unknown, size: number): void {
    const source = this.#stock?.source;
    if (source) this.#workQueue.push(() => source.receive(openEnvelope(frame)), size);
  }

  #updateSupervision(change: Partial<Supervision>): void {
    this.#supervision = { ...this.#supervision, ...change };
    if (!this.#signal.aborted) this.#options.onSupervision?.(this.#supervision);
  }

  #onReply(reply: Reply): void {
    if (reply.type === "clock") this.#clock.offset = reply.now - (reply.sent + Date.now()) / 2;
    else if (reply.type === "tabs") this.#tabs = reply;
    else if (reply.type === "activity" || reply.type === "questions") this.#updateSupervision(reply);
    else if (reply.type === "task" || reply.type === "earlier-tasks") {
      this.#taskBoard = { ...this.#taskBoard, ...reply };
      if (this.#welcome?.scope === "control" && !this.#signal.aborted)
        this.#options.onTasks?.(this.#taskBoard);
    } else this.#refusal = { reason: reply.reason, count: (this.#refusal?.count ?? 0) + 1 };
    this.#reportStatus();
  }

  #onFrame(frame: Frame): void {
    if (frame.kind === Kind.Keyframe || frame.kind === Kind.Delta) this.#onPageFrame(frame);
    else if (frame.kind === Kind.State) {
      this.#source = SourceState.parse(parseJson(unpack(frame, MAX_MESSAGE_BYTES)));
      this.#reportStatus();
    } else if (frame.kind === Kind.Asset) {
      const body = this.#reassemblers.asset.push(frame);
      if (body) this.#assets.receive(body);
    } else if (frame.kind === Kind.Reply) {
      const { data } = Reply.safeParse(parseJson(unpack(frame, MAX_MESSAGE_BYTES)));
      if (data) this.#onReply(data);
    }
  }

  /** Queues a keyframe or delta, after checking that no frame before it is missing. */
  #onPageFrame(frame: Frame): void {
    const isKeyframe = frame.kind === Kind.Keyframe;
    if (isKeyframe) {
      this.#awaitKeyframe();
      this.#reassemblers.page.reset();
    } else if (this.#sequence === undefined) {
      return;
    } else if (frame.sequence !== (this.#sequence + 1) >>> 0) {
      this.#requestResync(new ProtocolError("a frame is missing"));
      return;
    }
    this.#sequence = frame.sequence;
    this.#workQueue.push(() => this.#applyFrame(frame, isKeyframe), frame.body.length + FRAME_OVERHEAD_BYTES);
  }

  /** Applies a frame to the mirror, and yields after each op so that the queue can pause. */
  *#applyFrame(frame: Frame, isKeyframe: boolean): Iterator<unknown> {
    const mirror = this.#mirrorFor("native");
    if (isKeyframe) {
      mirror.reset();
      this.#keyframeId = frame.sequence;
    }
    const body = this.#reassemblers.page.push(frame);
    if (!body) return;
    const [stream, ...ops] = parseJson(body) as Batch;
    for (const op of ops) yield mirror.apply(stream, op);
    if (isKeyframe) this.#reportStatus();
  }

  /**
   * Returns the mirror for a dialect, replacing one made for the other: a document's CSP cannot be loosened.
   */
  #mirrorFor(dialect: Dialect): Mirror {
    if (this.#mirror?.policy.byReference === (dialect === "stock")) return this.#mirror;
    this.#mirror?.remove();
    const mirror = new Mirror(this.stage.page, {
      policy: new LoadPolicy(dialect === "stock", this.#welcome?.mediaOrigins ?? []),
      assets: this.#assets,
      sourceNow: () => (dialect === "stock" ? Date.now() : this.#sourceNow()),
      requestVideoSnapshots: (node) => this.#request({ type: "stills", node }),
      onViewport: (viewport) => {
        this.stage.setViewport(viewport);
        this.stage.fitMirror(mirror);
      },
      onPointer: (x, y, pressed) => this.stage.showPointer(x, y, pressed),
      onDialog: (dialog) => {
        this.#dialog = dialog;
        this.#reportStatus();
      },
      onOverlay: (...overlay) => this.stage.showOverlay(...overlay),
      onReady: () => {
        this.#isSynced = true;
        this.#reportStatus();
      },
      onLayoutChange: () => {
        this.stage.fitMirror(mirror);
        this.#reportStatus();
      },
    });
    this.#mirror = mirror;
    return mirror;
  }

  /**
   * Estimates the time on the source's clock. The offset is measured only on use, so a still page causes no
   * traffic.
   */
  #sourceNow(): number {
    const sent = Date.now();
    if (sent - this.#clock.checkedAt > CLOCK_CHECK_INTERVAL_MS) {
      this.#clock.checkedAt = sent;
      this.#request({ type: "clock", sent });
    }
    return sent + this.#clock.offset;
  }

  /** Gives up on a broken stream, and asks for a keyframe unless one arrives first. */
  #requestResync(error: unknown): void {
    console.warn("FSB is asking for the page again:", error);
    this.#awaitKeyframe();
    this.#reportStatus();
    this.#resyncTimer ??= setTimeout(() => {
      this.#resyncTimer = undefined;
      if (this.#sequence === undefined) this.link.send(Kind.Resync, {});
    }, RESYNC_DELAY_MS);
  }

  /** Calls `onChange` if the status has changed. */
  #reportStatus(): void {
    if (this.#signal.aborted) return;
    const status = viewerStatus({
      link: this.#linkStatus,
      welcome: this.#welcome,
      isSourceOnline: this.#isSourceOnline,
      source: this.#source,
      isSynced: this.#isSynced,
      hasContent: this.#mirror?.isEmpty === false,
      viewport: this.stage.viewport,
      dialog: this.#dialog,
      playing: this.#mirror?.playback.playing ?? false,
      tabs: this.#stock ? null : this.#tabs,
      refusal: this.#refusal,
    });
    const json = JSON.stringify(status);
    if (json === this.#lastStatusJson) return;
    this.#lastStatusJson = json;
    this.#container.dataset.state = status.state;
    this.stage.page.style.visibility = status.hasContent ? "" : "hidden";
    this.#options.onChange(status);
  }
}
