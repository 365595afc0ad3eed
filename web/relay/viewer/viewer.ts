// The viewer's client of the relay: applies the source's frames to a mirror, sends commands, reports status.
import type { Batch } from "../../mirror/protocol/ops";
import { AssetCache } from "../../mirror/viewer/asset-cache";
import { LoadPolicy } from "../../mirror/viewer/load-policy";
import { Mirror } from "../../mirror/viewer/mirror";
import { Stage } from "../../mirror/viewer/stage";
import { WorkQueue } from "../../mirror/viewer/work-queue";
import { openEnvelope } from "../compat/envelope";
import { StockSource } from "../compat/stock-source";
import { StockTasks } from "../compat/tasks";
import type { KeyStore } from "../encryption/keys";
import { isFinal, type LinkStatus, RelayLink } from "../link";
import { Control, type ControlInit, type Refusal, Reply } from "../protocol/control";
import { Flag, type Frame, Kind, ProtocolError, parseJson, Reassembler, unpack } from "../protocol/frame";
import type { HelpStatus } from "../protocol/help";
import { type Dialect, type Notice, type Request, SourceState } from "../protocol/messages";
import { isPictureFile } from "../protocol/picture";
import type { PushStatus } from "../protocol/push";
import { NO_AGENTS, type Supervision } from "../protocol/supervision";
import type { TaskBoard } from "../protocol/tasks";
import { isPageEncrypted, MAX_MESSAGE_BYTES, ViewerChannel } from "./channel";
import { ControlResumer } from "./control-resumer";
import { FileReceiver } from "./file-receiver";
import { PictureMode } from "./picture-mode";
import { Prober } from "./prober";
import { INITIAL_INPUTS, type StatusInputs, type ViewerStatus, viewerStatus } from "./status";

/** How long to wait before asking for a new keyframe, which also limits how often that happens. */
const RESYNC_DELAY_MS = 2000;
/** The time that a source has to send a keyframe, before a viewer that is skipping joins again to read it. */
const SKIP_REDIAL_DELAY_MS = 2000;
/** Counted for each queued frame, so that a flood of empty ones also fills the queue. */
const FRAME_OVERHEAD_BYTES = 256;

export interface ViewerOptions {
  server: string;
  token: string;
  /** The grant's keys. Without them, the viewer is plain. */
  keys?: KeyStore;
  onChange(status: ViewerStatus): void;
  onSupervision?(supervision: Supervision): void;
  /** Receives the tasks. It is called only with a `control` grant and a source that runs tasks. */
  onTasks?(board: TaskBoard): void;
  /** Receives what the source tells the holder of a help link. */
  onHelp?(status: HelpStatus): void;
  /** Receives the state of this device's push subscription, or undefined when the source goes. */
  onPush?(status: PushStatus | undefined): void;
}

export class Viewer {
  readonly link: RelayLink;
  readonly stage: Stage;
  readonly pictures: PictureMode;
  mirror: Mirror | undefined;
  /** The sequence number of the keyframe that the mirror's node ids belong to. */
  keyframeId = 0;
  readonly #channel: ViewerChannel;
  readonly #assets: AssetCache;
  readonly #workQueue: WorkQueue;
  readonly #pageParts = new Reassembler();
  readonly #files = new FileReceiver();
  readonly #prober: Prober;
  readonly #resumer = new ControlResumer();
  readonly #statusInputs = { ...INITIAL_INPUTS };
  /** The sequence number of the last frame received; undefined while waiting for a keyframe. */
  #sequence: number | undefined;
  #resyncTimer: ReturnType<typeof setTimeout> | undefined;
  /** Present only while the source speaks the stock dialect. */
  #stock: { source: StockSource; controller: AbortController } | undefined;
  #supervision = NO_AGENTS;
  #taskBoard: TaskBoard = { readiness: "ready", latest: null, earlier: [] };
  readonly #stockTasks = new StockTasks();
  #lastStatusJson = "";

  constructor(
    readonly container: HTMLElement,
    private readonly options: ViewerOptions,
    private readonly signal: AbortSignal,
  ) {
    container.dataset.testid = "mirror";
    container.dataset.state = "connecting";
    container.dataset.mode = "dom";
    container.dataset.encrypted = "false";
    this.stage = new Stage(container, signal);
    this.pictures = new PictureMode(
      this.stage,
      {
        request: (request) => this.#request(request),
        resync: () => this.link.send(Kind.Resync, {}),
        onChange: () => this.#reportStatus(),
      },
      signal,
    );
    this.#assets = new AssetCache(
      (hashes, sizes) => this.#request({ type: "assets", hashes, sizes }),
      signal,
    );
    this.#workQueue = new WorkQueue((error) => this.#requestResync(error), signal);
    this.link = new RelayLink(
      {
        server: options.server,
        token: options.token,
        role: "viewer",
        offersKeys: () => options.keys?.load()?.kind === "pairing",
        onStatus: (status) => this.#onLinkStatus(status),
        onNotice: (notice) => this.#onNotice(notice),
        onFrame: (frame) => this.#channel.receive(frame),
        onStockFrame: (frame, size) => this.#onStockFrame(frame, size),
      },
      signal,
    );
    this.#channel = new ViewerChannel(
      this.link,
      options.keys,
      {
        onFrame: (frame) => this.#onFrame(frame),
        onRestart: () => {
          this.#awaitKeyframe();
          this.#onSourceChanged("native");
        },
        onMissingKeyframe: () => this.#requestResync(new ProtocolError("the keyframe has not come")),
        onChange: () => this.#reportStatus(),
      },
      signal,
    );
    const afterQueued = (action: () => void) =>
      this.#workQueue.push(() => [action()].values(), FRAME_OVERHEAD_BYTES);
    this.#prober = new Prober(this.#channel, afterQueued, () => this.#reportStatus(), signal);
    signal.addEventListener("abort", () => {
      clearTimeout(this.#resyncTimer);
      this.mirror?.remove();
    });
  }

  /** Sends a remote-control command in the dialect that the source speaks. */
  sendCommand(command: ControlInit): void {
    if (this.#stock) this.#stock.source.sendCommand(Control.parse(command));
    else this.#channel.send(Kind.Control, command);
  }

  /** Whether the source takes one of the optional commands. */
  supports(type: Control["type"]): boolean {
    return this.#statusInputs.source?.commands?.includes(type) ?? false;
  }

  /** Turns the sound of the mirror's audio and video off or on. Browsers allow sound only after a click. */
  setMuted(muted: boolean): void {
    this.mirror?.playback.setMuted(muted);
    this.#reportStatus();
  }

  /** Shows why something was not sent, as the source's refusals are shown. */
  showRefusal(reason: Refusal): void {
    this.#onReply({ type: "refused", reason });
  }

  #request(request: Request): void {
    this.#channel.send(Kind.Request, request);
  }

  /** Drops queued frames, and ignores deltas until the next keyframe. */
  #awaitKeyframe(): void {
    this.#sequence = undefined;
    this.#statusInputs.isSynced = false;
    this.#workQueue.clear();
  }

  #onLinkStatus(status: LinkStatus): void {
    this.#statusInputs.link = status;
    this.#statusInputs.isSourceOnline = undefined;
    this.#channel.reset();
    this.#onSourceChanged(undefined);
    this.#awaitKeyframe();
    if (isFinal(status)) {
      this.mirror?.remove();
      this.mirror = this.#statusInputs.source = undefined;
    }
    this.#reportStatus();
  }

  #onNotice(notice: Notice): void {
    const channel = this.#channel;
    if (notice.type === "relay:welcome" && !channel.hasSession) {
      this.#statusInputs.welcome = notice.payload;
      channel.peer = notice.payload.peer;
    }
    if (notice.type === "ext:status") {
      const { online, dialect } = notice.payload;
      this.#statusInputs.isSourceOnline = online;
      if (!online || dialect === "stock") channel.reset();
      if (!online) this.#awaitKeyframe();
      if (!channel.hasSession)
        this.#onSourceChanged(online && channel.expectSource(dialect) ? dialect : undefined);
    }
    this.#reportStatus();
  }

  /** Resets control and supervision when a source comes or goes. `dialect` is undefined if there is none. */
  #onSourceChanged(dialect: Dialect | undefined): void {
    this.#stock?.controller.abort();
    this.#stock = undefined;
    this.#files.reset();
    this.#resumer.interrupt();
    this.#statusInputs.field = null;
    this.#prober.setSource(dialect);
    this.#statusInputs.source &&= { ...this.#statusInputs.source, control: undefined };
    this.#updateSupervision(NO_AGENTS);
    this.options.onPush?.(undefined);
    if (dialect !== "stock") return;
    this.#awaitKeyframe();
    const controller = new AbortController();
    const host = {
      peer: this.#statusInputs.welcome?.peer ?? 0,
      mirror: () => this.#mirrorFor("stock"),
      tasks: this.#stockTasks,
      send: (frame: string) => this.link.sendText(frame),
      onReply: (reply: Reply) => this.#onReply(reply),
      onState: (source: SourceState) => this.#reportStatus({ source }),
    };
    const source = new StockSource(host, AbortSignal.any([this.signal, controller.signal]));
    this.#stock = { source, controller };
  }

  #onStockFrame(frame: unknown, size: number): void {
    const source = this.#stock?.source;
    if (source) this.#workQueue.push(() => source.receive(openEnvelope(frame)), size);
  }

  #updateSupervision(change: Partial<Supervision>): void {
    this.#supervision = { ...this.#supervision, ...change };
    if (!this.signal.aborted) this.options.onSupervision?.(this.#supervision);
  }

  #onReply(reply: Reply): void {
    if (reply.type === "clock") this.#prober.receive(reply, this.#sequence ?? this.#channel.sequence);
    else if (reply.type === "mark") this.#request({ type: "ack", position: reply.position });
    else if (reply.type === "help") this.options.onHelp?.(reply);
    else if (reply.type === "push") this.options.onPush?.(reply);
    else if (reply.type === "field") this.#statusInputs.field = reply.field;
    else if (reply.type === "file-chooser") this.#statusInputs.chooser = reply.chooser;
    else if (reply.type === "tabs") this.#statusInputs.tabs = reply;
    else if (reply.type === "activity") this.#updateSupervision(reply);
    else if (reply.type === "questions")
      this.#updateSupervision({ questions: [...reply.questions, ...(reply.longQuestions ?? [])] });
    else if (reply.type === "task" || reply.type === "earlier-tasks") {
      // The source may have been replaced by one without a chat.
      const chat = reply.type === "task" ? reply.chat : this.#taskBoard.chat;
      this.#taskBoard = { ...this.#taskBoard, ...reply, chat };
      if (this.#statusInputs.welcome?.scope === "control" && !this.signal.aborted)
        this.options.onTasks?.(this.#taskBoard);
    } else {
      const count = (this.#statusInputs.refusal?.count ?? 0) + 1;
      this.#statusInputs.refusal = { reason: reply.reason, count };
    }
    this.#reportStatus();
  }

  #onFrame(frame: Frame): void {
    if (frame.kind === Kind.Keyframe || frame.kind === Kind.Delta) this.#onPageFrame(frame);
    else if (frame.kind === Kind.State) {
      const source = SourceState.parse(parseJson(unpack(frame, MAX_MESSAGE_BYTES)));
      this.#reportStatus({ source });
      const resume = this.#resumer.onState(source, this.#statusInputs.welcome?.peer);
      if (resume) this.sendCommand(resume);
    } else if (frame.kind === Kind.Asset) {
      this.#assets.noteProgress();
      const body = this.#files.push(frame);
      if (body && isPictureFile(body)) void this.pictures.receiver.receive(body);
      else if (body) this.#assets.receive(body, (frame.flags & Flag.Scaled) !== 0);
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
      this.#pageParts.reset();
    } else if (this.#sequence === undefined) {
      return;
    } else if (frame.sequence !== (this.#sequence + 1) >>> 0) {
      this.#requestResync(new ProtocolError("a frame is missing"));
      return;
    }
    this.#sequence = frame.sequence;
    this.#workQueue.push(() => this.#applyFrame(frame, isKeyframe), frame.body.length + FRAME_OVERHEAD_BYTES);
    if (this.#statusInputs.isSynced && this.#prober.freshness.shouldSkip(Date.now())) this.#skipAhead();
  }

  /** Drops the changes that are queued on the way here, which only a new socket can do. */
  #skipAhead(): void {
    this.link.send(Kind.Resync, {});
    setTimeout(() => this.link.redial(), SKIP_REDIAL_DELAY_MS);
  }

  /** Applies a frame to the mirror, and yields after each op so that the queue can pause. */
  *#applyFrame(frame: Frame, isKeyframe: boolean): Iterator<unknown> {
    const mirror = this.#mirrorFor("native");
    if (isKeyframe) {
      mirror.reset();
      this.keyframeId = frame.sequence;
    }
    const body = this.#pageParts.push(frame);
    if (!body) return;
    const [stream, ...ops] = parseJson(body) as Batch;
    for (const op of ops) yield mirror.apply(stream, op);
    if (isKeyframe) this.#reportStatus();
  }

  /** Returns a dialect's mirror, replacing one made for the other: a document's CSP cannot be loosened. */
  #mirrorFor(dialect: Dialect): Mirror {
    if (this.mirror?.policy.byReference === (dialect === "stock")) return this.mirror;
    this.mirror?.remove();
    const mirror = new Mirror(this.stage.page, {
      policy: new LoadPolicy(dialect === "stock", this.#statusInputs.welcome?.mediaOrigins ?? []),
      assets: this.#assets,
      sourceNow: () => Date.now() + this.#prober.clockOffsetMs,
      requestVideoSnapshots: (node) => this.#request({ type: "stills", node }),
      onViewport: (viewport) => {
        this.stage.setViewport(viewport);
        this.stage.fitMirror(mirror);
      },
      onPointer: (x, y, pressed) => this.stage.showPointer(x, y, pressed),
      onDialog: (dialog) => this.#reportStatus({ dialog }),
      onOverlay: (...overlay) => this.stage.showOverlay(...overlay),
      onReady: () => {
        this.#prober.freshness.pageArrived(Date.now());
        // The keyframe may have dropped an answer that was waiting to be read.
        this.#prober.probe();
        this.pictures.pageArrived(mirror);
        this.#reportStatus({ isSynced: true });
      },
      onLayoutCheck: (isMatch) => this.pictures.layoutChecked(isMatch),
      onLayoutChange: () => {
        this.stage.fitMirror(mirror);
        this.stage.follower.update(mirror, this.#statusInputs.source?.url);
        this.#reportStatus();
      },
    });
    this.mirror = mirror;
    return mirror;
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

  /** Notes what has changed, and calls `onChange` if the status is now different. */
  #reportStatus(change?: Partial<StatusInputs>): void {
    Object.assign(this.#statusInputs, change);
    if (this.signal.aborted) return;
    const { welcome } = this.#statusInputs;
    if (welcome) welcome.scope = this.#channel.access?.scope ?? welcome.scope;
    const status = viewerStatus({
      ...this.#statusInputs,
      encryption: this.#channel.status,
      ageMs: this.#stock?.source.silentMs ?? this.#prober.freshness.ageMs(Date.now()),
      pictures: this.pictures.update({
        ...this.#statusInputs,
        mirror: this.mirror,
        keyframeId: this.keyframeId,
      }),
      hasContent: this.mirror?.isEmpty === false,
      playing: this.mirror?.playback.playing ?? false,
      muted: this.mirror?.playback.muted ?? true,
      tabs: this.#stock ? null : this.#statusInputs.tabs,
    });
    const json = JSON.stringify(status);
    if (json === this.#lastStatusJson) return;
    this.#lastStatusJson = json;
    this.container.dataset.state = status.state;
    this.container.dataset.mode = status.mode;
    this.container.dataset.encrypted = String(isPageEncrypted(status.encryption));
    this.stage.page.style.visibility = status.hasContent ? "" : "hidden";
    this.options.onChange(status);
  }
}
