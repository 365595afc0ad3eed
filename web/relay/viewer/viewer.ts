// Watches one room: takes the relay's frames to a mirror, and knows whether that mirror is live.

import type { Batch, PageDialog } from "../../mirror/protocol/ops";
import { AssetCache } from "../../mirror/viewer/asset-cache";
import { Inbox } from "../../mirror/viewer/inbox";
import { Mirror } from "../../mirror/viewer/mirror";
import { Policy } from "../../mirror/viewer/policy";
import { Stage } from "../../mirror/viewer/stage";
import { openEnvelope } from "../compat/envelope";
import { StockSource } from "../compat/stock-source";
import { StockTasks } from "../compat/tasks";
import { type LinkStatus, RelayLink } from "../link";
import { Control, type ControlInit, Reply, type TabList } from "../protocol/control";
import { type Frame, Kind, ProtocolError, parseJson, Reassembler, unpack } from "../protocol/frame";
import { type Dialect, type Notice, type Request, SourceState, type Welcome } from "../protocol/messages";
import { NO_AGENTS, type Supervision } from "../protocol/supervision";
import type { TaskBoard } from "../protocol/tasks";

/** A broken stream is asked to start over no more often than this. */
const RESYNC_GAP_MS = 2000;
const CLOCK_CHECK_MS = 30_000;
const MAX_STATE_BYTES = 4 * 1024 * 1024;
const MAX_LABEL_CHARS = 2048;

export interface ViewerStatus {
  state: "connecting" | "live" | "stale" | "offline" | "revoked";
  /** Why it is not live. */
  reason: Exclude<SourceState["status"], "live"> | "reconnecting" | "syncing" | "expired" | null;
  title: string;
  url: string;
  /** Something is drawn, though it may be out of date. */
  hasContent: boolean;
  viewport: { width: number; height: number } | null;
  dialog: PageDialog | null;
  welcome: Welcome | null;
  /** Audio or video is playing, silently unless `setMuted(false)` was called. */
  playing: boolean;
  /** `unavailable` without a `control` grant, or with a source that cannot be controlled. */
  control: "unavailable" | "free" | "mine" | "taken";
  /** The name of whoever has taken it. */
  controller: string;
  /** Known only while in control. */
  tabs: TabList | null;
  /** The last command that was refused, numbered so that a repeat shows. */
  refusal: { reason: string; count: number } | null;
}

export interface ViewerOptions {
  server: string;
  token: string;
  onChange(status: ViewerStatus): void;
  onSupervision?(supervision: Supervision): void;
  /** Called only with a `control` grant and a source that runs tasks. */
  onTasks?(board: TaskBoard): void;
}

export class Viewer {
  readonly link: RelayLink;
  readonly stage: Stage;
  readonly #container: HTMLElement;
  readonly #options: ViewerOptions;
  readonly #signal: AbortSignal;
  readonly #assets: AssetCache;
  readonly #inbox: Inbox;
  readonly #channels = { log: new Reassembler(), asset: new Reassembler() };
  #mirror: Mirror | undefined;
  #linkStatus: LinkStatus = "connecting";
  #welcome: Welcome | null = null;
  /** Undefined until the relay has said. */
  #online: boolean | undefined;
  #source: SourceState | undefined;
  #dialog: PageDialog | null = null;
  /** The sequence of the last frame taken; undefined while waiting for a keyframe. */
  #sequence: number | undefined;
  /** The mirror holds a whole page and everything since. */
  #synced = false;
  #resync: ReturnType<typeof setTimeout> | undefined;
  #clock = { offset: 0, checkedAt: 0 };
  #picture = 0;
  #stock: { follower: StockSource; stop: AbortController } | undefined;
  #tabs: TabList | null = null;
  #refusal: ViewerStatus["refusal"] = null;
  #supervision = NO_AGENTS;
  #board: TaskBoard = { readiness: "ready", latest: null, earlier: [] };
  readonly #stockTasks = new StockTasks();
  #reported = "";

  constructor(container: HTMLElement, options: ViewerOptions, signal: AbortSignal) {
    this.#container = container;
    this.#options = options;
    this.#signal = signal;
    container.dataset.testid = "mirror";
    container.dataset.state = "connecting";
    this.stage = new Stage(container, signal);
    this.#assets = new AssetCache((hashes) => this.#request({ type: "assets", hashes }), signal);
    this.#inbox = new Inbox((error) => this.#broken(error), signal);
    this.link = new RelayLink(
      {
        server: options.server,
        token: options.token,
        role: "viewer",
        onStatus: (status) => this.#onLink(status),
        onNotice: (notice) => this.#onNotice(notice),
        onFrame: (frame) => this.#onFrame(frame),
        onStock: (frame, size) => this.#onStock(frame, size),
      },
      signal,
    );
    signal.addEventListener("abort", () => {
      clearTimeout(this.#resync);
      this.#mirror?.remove();
    });
  }

  get mirror(): Mirror | undefined {
    return this.#mirror;
  }

  get scale(): number {
    return this.stage.scale;
  }

  /** Names the keyframe that the mirror's ids belong to. */
  get keyframeId(): number {
    return this.#picture;
  }

  sendCommand(command: ControlInit): void {
    if (this.#stock) this.#stock.follower.control(Control.parse(command));
    else this.link.send(Kind.Control, command);
  }

  /** "fit" never goes above 1:1. The container scrolls when the mirror is larger. */
  setZoom(zoom: "fit" | number): void {
    this.stage.setZoom(zoom);
  }

  setMuted(muted: boolean): void {
    this.#mirror?.playback.setMuted(muted);
  }

  #request(request: Request): void {
    this.link.send(Kind.Request, request);
  }

  #desync(): void {
    this.#sequence = undefined;
    this.#synced = false;
    this.#inbox.clear();
  }

  #onLink(status: LinkStatus): void {
    this.#linkStatus = status;
    this.#online = undefined;
    this.#follow(undefined);
    this.#desync();
    this.#channels.asset.reset();
    if (status !== "open" && status !== "connecting") {
      this.#mirror?.remove();
      this.#mirror = this.#source = undefined;
    }
    this.#report();
  }

  #onNotice(notice: Notice): void {
    if (notice.type === "relay:welcome") this.#welcome = notice.payload;
    if (notice.type === "ext:status") {
      this.#online = notice.payload.online;
      if (!this.#online) this.#desync();
      this.#follow(notice.payload.dialect);
    }
    this.#report();
  }

  /** A source has come or gone, and nobody controls the new one. */
  #follow(dialect: Dialect | undefined): void {
    this.#stock?.stop.abort();
    this.#stock = undefined;
    this.#source &&= { ...this.#source, control: undefined };
    this.#supervise(NO_AGENTS);
    if (dialect !== "stock") return;
    this.#desync();
    const stop = new AbortController();
    const host = {
      peer: this.#welcome?.peer ?? 0,
      mirror: () => this.#mirrorFor("stock"),
      tasks: this.#stockTasks,
      send: (frame: string) => this.link.sendText(frame),
      onReply: (reply: Reply) => this.#onReply(reply),
      onState: (state: SourceState) => {
        this.#source = state;
        this.#report();
      },
    };
    this.#stock = { follower: new StockSource(host, AbortSignal.any([this.#signal, stop.signal])), stop };
  }

  #onStock(frame: unknown, size: number): void {
    const follower = this.#stock?.follower;
    if (follower) this.#inbox.push(() => follower.take(openEnvelope(frame)), size);
  }

  #supervise(change: Partial<Supervision>): void {
    this.#supervision = { ...this.#supervision, ...change };
    if (!this.#signal.aborted) this.#options.onSupervision?.(this.#supervision);
  }

  #onReply(reply: Reply): void {
    if (reply.type === "clock") this.#clock.offset = reply.now - (reply.sent + Date.now()) / 2;
    else if (reply.type === "tabs") this.#tabs = reply;
    else if (reply.type === "activity" || reply.type === "questions") this.#supervise(reply);
    else if (reply.type === "task" || reply.type === "earlier-tasks") {
      this.#board = { ...this.#board, ...reply };
      if (this.#welcome?.scope === "control" && !this.#signal.aborted) this.#options.onTasks?.(this.#board);
    } else this.#refusal = { reason: reply.reason, count: (this.#refusal?.count ?? 0) + 1 };
    this.#report();
  }

  #onFrame(frame: Frame): void {
    if (frame.kind === Kind.Keyframe || frame.kind === Kind.Delta) this.#onLogFrame(frame);
    else if (frame.kind === Kind.State) {
      this.#source = SourceState.parse(parseJson(unpack(frame, MAX_STATE_BYTES)));
      this.#report();
    } else if (frame.kind === Kind.Asset) {
      const body = this.#channels.asset.push(frame);
      if (body) this.#assets.receive(body);
    } else if (frame.kind === Kind.Reply) {
      const { data } = Reply.safeParse(parseJson(unpack(frame, MAX_STATE_BYTES)));
      if (data) this.#onReply(data);
    }
  }

  #onLogFrame(frame: Frame): void {
    const keyframe = frame.kind === Kind.Keyframe;
    if (keyframe) {
      this.#desync();
      this.#channels.log.reset();
    } else if (this.#sequence === undefined) {
      return;
    } else if (frame.sequence !== (this.#sequence + 1) >>> 0) {
      this.#broken(new ProtocolError("a frame is missing"));
      return;
    }
    this.#sequence = frame.sequence;
    this.#inbox.push(() => this.#take(frame, keyframe), frame.body.length + 256);
  }

  *#take(frame: Frame, keyframe: boolean): Iterator<unknown> {
    const mirror = this.#mirrorFor("native");
    if (keyframe) {
      mirror.reset();
      this.#picture = frame.sequence;
    }
    const body = this.#channels.log.push(frame);
    if (!body) return;
    const [stream, ...ops] = parseJson(body) as Batch;
    for (const op of ops) yield mirror.apply(stream, op);
    if (keyframe) this.#report();
  }

  /** A document's CSP cannot be loosened, so each dialect needs an iframe of its own. */
  #mirrorFor(dialect: Dialect): Mirror {
    if (this.#mirror?.policy.byReference === (dialect === "stock")) return this.#mirror;
    this.#mirror?.remove();
    const mirror = new Mirror(this.stage.page, {
      policy: new Policy(dialect === "stock", this.#welcome?.mediaOrigins ?? []),
      assets: this.#assets,
      sourceNow: () => (dialect === "stock" ? Date.now() : this.#sourceNow()),
      wantStills: (node) => this.#request({ type: "stills", node }),
      onViewport: (viewport) => {
        this.stage.setViewport(viewport);
        this.stage.dress(mirror);
      },
      onPointer: (x, y, pressed) => this.stage.showPointer(x, y, pressed),
      onDialog: (dialog) => {
        this.#dialog = dialog;
        this.#report();
      },
      onOverlay: (...overlay) => this.stage.showOverlay(...overlay),
      onReady: () => {
        this.#synced = true;
        this.#report();
      },
      onSettled: () => {
        this.stage.dress(mirror);
        this.#report();
      },
    });
    this.#mirror = mirror;
    return mirror;
  }

  /** Checked only while something needs it, so that a still page causes no traffic. */
  #sourceNow(): number {
    const sent = Date.now();
    if (sent - this.#clock.checkedAt > CLOCK_CHECK_MS) {
      this.#clock.checkedAt = sent;
      this.#request({ type: "clock", sent });
    }
    return sent + this.#clock.offset;
  }

  #broken(error: unknown): void {
    console.warn("FSB is asking for the page again:", error);
    this.#desync();
    this.#report();
    this.#resync ??= setTimeout(() => {
      this.#resync = undefined;
      if (this.#sequence === undefined) this.link.send(Kind.Resync, {});
    }, RESYNC_GAP_MS);
  }

  #condition(hasPicture: boolean): Pick<ViewerStatus, "state" | "reason"> {
    const waiting = hasPicture ? "stale" : "connecting";
    const link = this.#linkStatus;
    if (link === "expired") return { state: "revoked", reason: "expired" };
    if (link === "revoked" || link === "replaced") return { state: "revoked", reason: null };
    if (link !== "open" || this.#online === undefined) {
      return { state: waiting, reason: this.#welcome ? "reconnecting" : null };
    }
    if (!this.#online) return { state: "offline", reason: null };
    const status = this.#source?.status ?? "live";
    if (status !== "live") return { state: status === "loading" ? waiting : "stale", reason: status };
    return this.#synced ? { state: "live", reason: null } : { state: waiting, reason: "syncing" };
  }

  #control(): Pick<ViewerStatus, "control" | "controller" | "tabs"> {
    const holder = this.#source?.control?.holder;
    const isMine = holder?.peer === this.#welcome?.peer;
    const isOffered = holder !== undefined && this.#welcome?.scope === "control";
    const control = !isOffered ? "unavailable" : !holder ? "free" : isMine ? "mine" : "taken";
    const tabs = control === "mine" && !this.#stock ? this.#tabs : null;
    return { control, controller: holder?.name.slice(0, MAX_LABEL_CHARS) ?? "", tabs };
  }

  #report(): void {
    if (this.#signal.aborted) return;
    const hasPicture = this.#mirror?.isEmpty === false;
    const { viewport } = this.stage;
    const status: ViewerStatus = {
      ...this.#condition(hasPicture),
      title: this.#source?.title.slice(0, MAX_LABEL_CHARS) ?? "",
      url: this.#source?.url.slice(0, MAX_LABEL_CHARS) ?? "",
      hasContent: hasPicture,
      viewport: viewport ? { width: viewport.width, height: viewport.height } : null,
      dialog: this.#dialog,
      welcome: this.#welcome,
      playing: this.#mirror?.playback.playing ?? false,
      ...this.#control(),
      refusal: this.#refusal,
    };
    const text = JSON.stringify(status);
    if (text === this.#reported) return;
    this.#reported = text;
    this.#container.dataset.state = status.state;
    this.stage.page.style.visibility = hasPicture ? "" : "hidden";
    this.#options.onChange(status);
  }
}
