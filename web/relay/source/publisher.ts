// The source's client of the relay: sends a capture as numbered frames, and says when to start and stop one.
import { StockWriter } from "../../mirror/compat/writer";
import type { NodeRef } from "../../mirror/protocol/node-ref";
import { type Batch, Op, TOP_STREAM } from "../../mirror/protocol/ops";
import { sleep } from "../../util/async";
import { packedFrame } from "../compat/envelope";
import { noPageFrames } from "../compat/status";
import { type LinkStatus, RelayLink } from "../link";
import { type Frame, fragments, Kind, parseJson, unpack } from "../protocol/frame";
import {
  type Dialect,
  hasPage,
  type Notice,
  Request,
  type SourceState,
  type Watcher,
} from "../protocol/messages";
import { type AgentCall, AgentCalls } from "./agent-calls";
import { AssetSender, LOW_WATER_BYTES } from "./asset-sender";
import { AssetStore } from "./asset-store";
import { CommandReceiver, type ControlHandler, type StockReporter } from "./commands";

/** With this much unsent, capture stops, and starts over from a keyframe once the socket has drained. */
const MAX_BUFFERED_BYTES = 24 * 1024 * 1024;
const DRAIN_POLL_MS = 20;
const MAX_REQUEST_BYTES = 128 * 1024;

const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export interface PublisherOptions {
  server: string;
  token: string;
  /** Asks for a new capture in place of any current one, because watchers need a keyframe. */
  onStart(): void;
  /** Asks to stop capturing, because nobody is watching or the link is down or too far behind. */
  onStop(): void;
  onWatchers(watchers: Watcher[]): void;
  onLinkStatus(status: LinkStatus): void;
  /** Carries out commands from watchers with the `control` scope. */
  onControl?: ControlHandler;
  getStockReport?: StockReporter;
  /** Handles tool calls from peers with the `agent` scope. */
  onCall?(call: AgentCall): void;
}

/** Takes the output of one capture. It ignores everything once the next feed has been opened. */
export interface Feed {
  /** The sequence number of the capture's keyframe. Viewers send it with node ids, which keyframes reuse. */
  readonly keyframeId: number;
  send(batch: Batch): void;
  /** Stores an image or font and sends its hash, unless `signal` aborts while it is being hashed. */
  addAsset(stream: number, resource: number, content: Blob, signal: AbortSignal, url?: string): Promise<void>;
}

/** A destination for captures: the relay, or a recording. */
export interface Sink {
  /** Starts a feed, whose first batch is a keyframe. The callback takes requests for a video's stills. */
  open(onStillsRequest?: (node: NodeRef) => void): Feed;
}

export class Publisher implements Sink {
  readonly link: RelayLink;
  readonly #assets = new AssetStore();
  readonly #assetSender: AssetSender;
  #watchers: Watcher[] = [];
  #state: SourceState | undefined;
  readonly #commands: CommandReceiver;
  readonly #calls: AgentCalls;
  #feed: Feed | undefined;
  /** Translates the capture for stock viewers. It exists only while one is watching. */
  #stock: { writer: StockWriter; controller: AbortController } | undefined;
  #onStillsRequest: ((node: NodeRef) => void) | undefined;
  #sequence = 0;
  #isCapturing = false;

  constructor(
    private readonly options: PublisherOptions,
    private readonly signal: AbortSignal,
  ) {
    this.link = new RelayLink(
      {
        server: options.server,
        token: options.token,
        role: "source",
        onFrame: (frame) => this.#onFrame(frame),
        onNotice: (notice) => this.#onNotice(notice),
        onStatus: (status) => {
          if (status !== "open") {
            this.#calls.setPeers([]);
            this.#setWatchers([]);
          }
          options.onLinkStatus(status);
        },
      },
      signal,
    );
    this.#assetSender = new AssetSender(this.link, this.#assets, () => this.#drain());
    this.#commands = new CommandReceiver(this.link, options.onControl, options.getStockReport);
    this.#calls = new AgentCalls(this.link, options.onCall, signal);
  }

  /** Sends what the source shows, now and with each new capture. A state without a page blanks the mirror. */
  setState(state: SourceState): void {
    const previous = this.#state;
    this.#state = state;
    this.#commands.setState(state, this.#watchers);
    if (this.#isCapturing && !isSameJson(state, previous)) this.#sendState();
  }

  /** Sends stock viewers the status without waiting for them to ask. */
  sendStockStatus(): void {
    this.#commands.sendStockStatus().catch(console.warn);
  }

  open(onStillsRequest?: (node: NodeRef) => void): Feed {
    let kind: Kind = Kind.Keyframe;
    const feed: Feed = {
      keyframeId: (this.#sequence + 1) >>> 0,
      send: (batch) => {
        if (this.#feed !== feed) return;
        this.#stock?.writer.apply(batch);
        for (const part of this.#hasWatcher("native") ? fragments(JSON.stringify(batch)) : []) {
          this.#sequence = (this.#sequence + 1) >>> 0;
          this.link.sendFragment(kind, part, this.#sequence);
          kind = Kind.Delta;
        }
        if (this.link.bufferedBytes > MAX_BUFFERED_BYTES) void this.#restartWhenDrained();
      },
      addAsset: async (stream, resource, content, signal, url) => {
        const asset = await this.#assets.add(content, `${stream} ${resource}`, url);
        if (asset && !signal.aborted) feed.send([stream, [Op.Asset, resource, asset.hash, asset.type]]);
      },
    };
    this.#assets.clear();
    this.#feed = feed;
    this.#onStillsRequest = onStillsRequest;
    this.#closeStockWriter();
    if (this.#hasWatcher("stock")) this.#openStockWriter();
    return feed;
  }

  #openStockWriter(): void {
    const controller = new AbortController();
    const host = {
      send: (type: string, payload: object) => {
        const frame = packedFrame(type, payload);
        if (frame) this.link.sendText(frame);
        return frame !== undefined;
      },
      state: () => this.#state,
      assetOf: (hash: string) => this.#assets.get(hash),
    };
    const writer = new StockWriter(host, AbortSignal.any([this.signal, controller.signal]));
    this.#stock = { writer, controller };
  }

  #closeStockWriter(): void {
    this.#stock?.controller.abort();
    this.#stock = undefined;
  }

  #hasWatcher(dialect: Dialect): boolean {
    return this.#watchers.some((watcher) => watcher.dialect === dialect);
  }

  #sendState(): void {
    const state = this.#state;
    if (!state) return;
    this.link.send(Kind.State, state);
    if (hasPage(state)) return;
    // An empty keyframe also takes the last page out of the relay's log.
    this.open().send([TOP_STREAM]);
    this.#feed = undefined;
    if (this.#stock) for (const frame of noPageFrames(state)) this.link.sendText(frame);
    this.#closeStockWriter();
  }

  #onNotice(notice: Notice): void {
    if (notice.type === "relay:watchers") {
      const { watchers, agents = [] } = notice.payload;
      const onlyCallsChanged = this.#calls.setPeers(agents) && isSameJson(watchers, this.#watchers);
      if (!onlyCallsChanged) this.#setWatchers(watchers);
    }
    if (notice.type === "relay:error")
      console.warn(`FSB: the relay refused a frame: ${notice.payload.message}`);
    if (notice.type === "relay:command") {
      const sender = this.#watchers.find(({ peer }) => peer === notice.payload.peer);
      if (sender) void this.#commands.receiveStock(sender, notice.payload.message);
    }
    if (notice.type !== "relay:keyframe" || this.#watchers.length === 0) return;
    if (notice.payload.dialect === "stock" && this.#stock) this.#stock.writer.snapshot();
    else {
      this.#isCapturing = true;
      const state = this.#state;
      this.options.onStart();
      // If starting changed the state, setState has already sent it.
      if (isSameJson(this.#state, state)) this.#sendState();
    }
  }

  #setWatchers(watchers: Watcher[]): void {
    this.#watchers = watchers;
    if (!this.#hasWatcher("stock")) this.#closeStockWriter();
    this.options.onWatchers(watchers);
    if (watchers.length > 0 || !this.#isCapturing) return;
    this.#isCapturing = false;
    this.#stopCapture();
  }

  #stopCapture(): void {
    this.#feed = undefined;
    this.#closeStockWriter();
    this.#assetSender.clear();
    this.#assets.clear();
    this.options.onStop();
  }

  /** Waits until the socket's buffer is nearly empty, or capture has ended. */
  async #drain(): Promise<void> {
    while (this.link.bufferedBytes > LOW_WATER_BYTES && !this.signal.aborted && this.#isCapturing)
      await sleep(DRAIN_POLL_MS);
  }

  /** Stops a capture that the network cannot keep up with, and starts a new one when it has caught up. */
  async #restartWhenDrained(): Promise<void> {
    this.#stopCapture();
    await this.#drain();
    if (this.#isCapturing && !this.#feed && !this.signal.aborted) this.options.onStart();
  }

  #onFrame(frame: Frame): void {
    if (this.#calls.receive(frame)) return;
    const { kind, peer } = frame;
    const content = parseJson(unpack(frame, MAX_REQUEST_BYTES));
    const sender = this.#watchers.find((watcher) => watcher.peer === peer);
    if (kind === Kind.Control && sender) void this.#commands.receiveNative(sender, content);
    if (kind !== Kind.Request) return;
    const request = Request.parse(content);
    if (request.type === "clock") this.link.send(Kind.Reply, { ...request, now: Date.now() }, peer);
    if (request.type === "stills") this.#onStillsRequest?.(request.node);
    if (request.type === "assets") this.#assetSender.request(peer, request.hashes);
  }
}
