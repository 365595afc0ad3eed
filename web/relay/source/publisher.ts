// The source's end of the relay: numbers the stream's frames, serves assets, and says when to capture.

import { StockWriter } from "../../mirror/compat/writer";
import type { NodeRef } from "../../mirror/protocol/node-ref";
import { type Batch, Op, TOP_STREAM } from "../../mirror/protocol/ops";
import { packedFrame } from "../compat/envelope";
import { noPageFrames } from "../compat/status";
import { type LinkStatus, RelayLink } from "../link";
import { concat, type Frame, fragments, Kind, parseJson, unpack } from "../protocol/frame";
import { type Dialect, type Notice, Request, type SourceState, type Watcher } from "../protocol/messages";
import { type AgentCall, AgentCalls } from "./agent-calls";
import { AssetStore } from "./asset-store";
import { CommandReceiver, type ControlHandler, type StockReporter } from "./commands";

/** With this much unsent, capture stops, and starts over from a keyframe once the socket has drained. */
const MAX_BACKLOG_BYTES = 24 * 1024 * 1024;
/** Assets wait while this much is unsent, so that they never hold up the page's changes for long. */
const ASSET_BACKLOG_BYTES = 256 * 1024;
const DRAIN_POLL_MS = 20;
/** Asset requests past this are refused, and the viewer asks again later. */
const MAX_QUEUED_ASSETS = 4096;
const MAX_REQUEST_BYTES = 128 * 1024;

export interface PublisherOptions {
  server: string;
  token: string;
  /** Watchers need a fresh keyframe: stop any capture and start a new one. */
  onStart(): void;
  /** Nobody watches any more, or the link is down: stop capturing. */
  onStop(): void;
  onWatchers(watchers: Watcher[]): void;
  onLinkStatus(status: LinkStatus): void;
  /** Hears only from watchers with the `control` scope. */
  onControl?: ControlHandler;
  /** Gives what stock viewers are told of tasks with each status. */
  getStockReport?: StockReporter;
  /** Hears only from peers with the `agent` scope. */
  onCall?(call: AgentCall): void;
}

/** One capture's way into the stream. It goes dead when the next one opens. */
export interface Feed {
  /** The sequence of its keyframe. */
  readonly keyframeId: number;
  send(batch: Batch): void;
  /** Binds a resource to its content, unless `signal` has aborted by the time that is hashed. */
  addAsset(stream: number, resource: number, content: Blob, signal: AbortSignal, url?: string): Promise<void>;
}

/** Where a capture goes. */
export interface Sink {
  /** Starts a new picture: the feed's first batch is a keyframe. */
  open(onStills?: (node: NodeRef) => void): Feed;
}

export class Publisher implements Sink {
  readonly link: RelayLink;
  readonly #options: PublisherOptions;
  readonly #signal: AbortSignal;
  readonly #assets = new AssetStore();
  #wanted: { peer: number; hash: string }[] = [];
  #watchers: Watcher[] = [];
  #state: SourceState | undefined;
  readonly #commands: CommandReceiver;
  readonly #calls: AgentCalls;
  #feed: Feed | undefined;
  /** Kept only while a stock viewer watches. */
  #stock: { writer: StockWriter; stop: AbortController } | undefined;
  #onStills: ((node: NodeRef) => void) | undefined;
  #sequence = 0;
  #capturing = false;

  constructor(options: PublisherOptions, signal: AbortSignal) {
    this.#options = options;
    this.#signal = signal;
    this.link = new RelayLink(
      {
        server: options.server,
        token: options.token,
        role: "source",
        onFrame: (frame) => this.#onFrame(frame),
        onNotice: (notice) => this.#onNotice(notice),
        onStatus: (status) => {
          if (status !== "open") {
            this.#calls.seat([]);
            this.#setWatchers([]);
          }
          options.onLinkStatus(status);
        },
      },
      signal,
    );
    this.#commands = new CommandReceiver(this.link, options.onControl, options.getStockReport);
    this.#calls = new AgentCalls(this.link, options.onCall, signal);
  }

  /** Remembered and resent after a reconnect. Any status but live and loading also blanks the mirror. */
  setState(state: SourceState): void {
    const former = this.#state;
    this.#state = state;
    this.#commands.noteState(state, this.#watchers);
    if (!this.#capturing || JSON.stringify(state) === JSON.stringify(former)) return;
    this.#sendState();
  }

  /** Sends stock viewers the status unasked. */
  sendStockStatus(): void {
    this.#commands.tellStatus().catch(console.warn);
  }

  open(onStills?: (node: NodeRef) => void): Feed {
    let kind: Kind = Kind.Keyframe;
    const feed: Feed = {
      keyframeId: (this.#sequence + 1) >>> 0,
      send: (batch) => {
        if (this.#feed !== feed) return;
        this.#stock?.writer.take(batch);
        for (const part of this.#isWatchedIn("native") ? fragments(JSON.stringify(batch)) : []) {
          this.#sequence = (this.#sequence + 1) >>> 0;
          this.link.sendFragment(kind, part, this.#sequence);
          kind = Kind.Delta;
        }
        if (this.link.backlog > MAX_BACKLOG_BYTES) void this.#restartWhenDrained();
      },
      addAsset: async (stream, resource, content, signal, url) => {
        const asset = await this.#assets.add(content, `${stream} ${resource}`, url);
        if (!asset || signal.aborted) return;
        feed.send([stream, [Op.Asset, resource, asset.hash, asset.type]]);
      },
    };
    this.#assets.clear();
    this.#feed = feed;
    this.#onStills = onStills;
    this.#stock?.stop.abort();
    this.#stock = this.#isWatchedIn("stock") ? this.#openStock() : undefined;
    return feed;
  }

  #openStock(): { writer: StockWriter; stop: AbortController } {
    const stop = new AbortController();
    const host = {
      send: (type: string, payload: object) => {
        const frame = packedFrame(type, payload);
        if (frame) this.link.sendText(frame);
        return frame !== undefined;
      },
      state: () => this.#state,
      assetOf: (hash: string) => this.#assets.get(hash),
    };
    return { writer: new StockWriter(host, AbortSignal.any([this.#signal, stop.signal])), stop };
  }

  #closeStock(): void {
    this.#stock?.stop.abort();
    this.#stock = undefined;
  }

  #isWatchedIn(dialect: Dialect): boolean {
    return this.#watchers.some((watcher) => watcher.dialect === dialect);
  }

  #sendState(): void {
    const state = this.#state;
    if (!state) return;
    this.link.send(Kind.State, state);
    if (state.status === "live" || state.status === "loading") return;
    // An empty keyframe also takes the last page out of the relay's log.
    this.open().send([TOP_STREAM]);
    this.#feed = undefined;
    if (this.#stock) for (const frame of noPageFrames(state)) this.link.sendText(frame);
    this.#closeStock();
  }

  #onNotice(notice: Notice): void {
    if (notice.type === "relay:watchers") {
      const { watchers, agents = [] } = notice.payload;
      const isOnlyCalls =
        this.#calls.seat(agents) && JSON.stringify(watchers) === JSON.stringify(this.#watchers);
      if (!isOnlyCalls) this.#setWatchers(watchers);
    }
    if (notice.type === "relay:error")
      console.warn(`FSB: the relay refused a frame: ${notice.payload.message}`);
    if (notice.type === "relay:command") {
      const sender = this.#watchers.find(({ peer }) => peer === notice.payload.peer);
      if (sender) void this.#commands.stock(sender, notice.payload.message);
    }
    if (notice.type !== "relay:keyframe" || this.#watchers.length === 0) return;
    if (notice.payload.dialect === "stock" && this.#stock) this.#stock.writer.snapshot();
    else {
      this.#capturing = true;
      const state = this.#state;
      this.#options.onStart();
      if (this.#state === state || JSON.stringify(this.#state) === JSON.stringify(state)) this.#sendState();
    }
  }

  #setWatchers(watchers: Watcher[]): void {
    this.#watchers = watchers;
    if (!this.#isWatchedIn("stock")) this.#closeStock();
    this.#options.onWatchers(watchers);
    if (watchers.length > 0 || !this.#capturing) return;
    this.#capturing = false;
    this.#stop();
  }

  #stop(): void {
    this.#feed = undefined;
    this.#closeStock();
    this.#wanted = [];
    this.#assets.clear();
    this.#options.onStop();
  }

  async #drainTo(bytes: number): Promise<void> {
    while (this.link.backlog > bytes && !this.#signal.aborted && this.#capturing) {
      await new Promise((resolve) => setTimeout(resolve, DRAIN_POLL_MS));
    }
  }

  async #restartWhenDrained(): Promise<void> {
    this.#stop();
    await this.#drainTo(ASSET_BACKLOG_BYTES);
    if (this.#capturing && !this.#feed && !this.#signal.aborted) this.#options.onStart();
  }

  #onFrame(frame: Frame): void {
    if (this.#calls.take(frame)) return;
    const { kind, flags, peer, body } = frame;
    const content = parseJson(unpack({ flags, body }, MAX_REQUEST_BYTES));
    const sender = this.#watchers.find((watcher) => watcher.peer === peer);
    if (kind === Kind.Control && sender) void this.#commands.native(sender, content);
    if (kind !== Kind.Request) return;
    const request = Request.parse(content);
    if (request.type === "clock") this.link.send(Kind.Reply, { ...request, now: Date.now() }, peer);
    if (request.type === "stills") this.#onStills?.(request.node);
    if (request.type === "assets" && this.#wanted.length < MAX_QUEUED_ASSETS) {
      const idle = this.#wanted.length === 0;
      this.#wanted.push(...request.hashes.map((hash) => ({ peer, hash })));
      if (idle) void this.#serveAssets();
    }
  }

  /** An asset that is gone is answered with its hash alone. */
  async #serveAssets(): Promise<void> {
    const queue = this.#wanted;
    for (let next = queue[0]; next && queue === this.#wanted; next = queue[0]) {
      const bytes = this.#assets.get(next.hash)?.bytes ?? new Uint8Array();
      this.link.send(Kind.Asset, concat([new TextEncoder().encode(next.hash), bytes]), next.peer);
      if (this.link.backlog > ASSET_BACKLOG_BYTES) await this.#drainTo(ASSET_BACKLOG_BYTES);
      queue.shift();
    }
  }
}
