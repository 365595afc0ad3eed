// The source's client of the relay: sends a capture as numbered frames, and says when to start and stop one.
import { StockWriter } from "../../mirror/compat/writer";
import type { NodeRef } from "../../mirror/protocol/node-ref";
import { type Batch, Op, TOP_STREAM } from "../../mirror/protocol/ops";
import { packedFrame } from "../compat/envelope";
import { noPageFrames } from "../compat/status";
import { type LinkStatus, RelayLink } from "../link";
import { encodeAssetBody, Flag, type Frame, fragments, Kind, parseJson, unpack } from "../protocol/frame";
import {
  type Dialect,
  hasPage,
  MAX_LABEL_CHARS,
  type Notice,
  Request,
  type SourceState,
  type Watcher,
} from "../protocol/messages";
import { PICTURE_FILE } from "../protocol/picture";
import type { GrantRecords, Peer } from "./admission";
import { type AgentCall, AgentCalls } from "./agent-calls";
import { encodeAsset } from "./asset-encoding";
import { AssetStore } from "./asset-store";
import { SourceChannel } from "./channel";
import { CommandReceiver, type ControlHandler, type StockReporter } from "./commands";
import { FileSender } from "./file-sender";
import { FlowControl, type Hold } from "./flow-control";
import { PictureSender, type PictureSource } from "./picture-sender";

/** With this much unsent, capture stops, and starts over from a keyframe once the socket has drained. */
const MAX_BUFFERED_BYTES = 24 * 1024 * 1024;
/** Batches are cut this small, so that both ends keep hearing from a slow link. */
const BATCH_FRAGMENT_BYTES = 32 * 1024;
const MAX_REQUEST_BYTES = 128 * 1024;

const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export interface PublisherOptions {
  server: string;
  token: string;
  /** Whom to admit, and with which keys. */
  grants: GrantRecords;
  /** Asks for a new capture in place of any current one, because watchers need a keyframe. */
  onStart(): void;
  /** Asks to stop capturing, because nobody is watching or the link is down or too far behind. */
  onStop(): void;
  /** Gets the watchers that are admitted. */
  onWatchers(watchers: Watcher[]): void;
  onLinkStatus(status: LinkStatus): void;
  /** Carries out commands from watchers with the `control` or `help` scope. It must limit the latter. */
  onControl?: ControlHandler;
  getStockReport?: StockReporter;
  /** Handles tool calls from peers with the `agent` scope. */
  onCall?(call: AgentCall): void;
}

/** Takes the output of one capture. It ignores everything once the next feed has been opened. */
export interface Feed {
  /** The sequence number of the capture's keyframe. Viewers send it with node ids, which keyframes reuse. */
  readonly keyframeId: number;
  /** Sends a batch. If the link is then full, it holds the batch's recorder until there is room. */
  send(batch: Batch, hold?: Hold): void;
  /** Notes since when a stream's recorder has had changes that it has not sent, or undefined for none. */
  setBacklog?(stream: number, since: number | undefined): void;
  /** Stores an image or font and sends its hash, unless `signal` aborts while it is being hashed. */
  addAsset(stream: number, resource: number, content: Blob, signal: AbortSignal, url?: string): Promise<void>;
}

/** A destination for captures: the relay, or a recording. */
export interface Sink {
  /**
   * Starts a feed, whose first batch is a keyframe. The callback takes requests for a video's stills.
   * `linkHolder` is the peer with a help link who may see it.
   */
  open(onStillsRequest?: (node: NodeRef) => void, linkHolder?: number): Feed;
}

export class Publisher implements Sink {
  /** Sends to watchers, sealed for those that have a key. */
  readonly link: SourceChannel;
  /** The socket itself, for what the relay is meant to read. */
  readonly relay: RelayLink;
  readonly #assets = new AssetStore();
  readonly #flow: FlowControl;
  readonly #files: FileSender;
  /** Takes pictures of the page that is being captured, if the source can. */
  pictureSource: PictureSource | undefined;
  readonly #pictures = new PictureSender({
    source: () =>
      this.pictureSource?.keyframeId === this.#feed?.keyframeId ? this.pictureSource : undefined,
    send: (peer, content) => this.sendFile(peer, PICTURE_FILE, content),
  });
  /** When each stream that is behind fell behind. */
  readonly #backlogs = new Map<number, number>();
  #watchers: Watcher[] = [];
  /** The watchers as the relay last listed them, admitted or not. */
  #listed: Watcher[] = [];
  /** The dialects that the relay has newly listed, until it asks for their keyframe, which can take a second. */
  readonly #expectedRequests = new Set<Dialect>();
  #state: SourceState | undefined;
  /** The holder of a help link who may see the state, and the one who may see the feed. */
  #stateHolder: Peer | undefined;
  #feedHolder: Peer | undefined;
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
    this.relay = new RelayLink(
      {
        server: options.server,
        token: options.token,
        role: "source",
        onFrame: (frame) => this.#onFrame(frame),
        onNotice: (notice) => this.#onNotice(notice),
        onSent: (bytes) => this.#flow.countUplink(bytes),
        isIdle: () => this.#listed.length === 0 && !this.#calls.hasPeers,
        onStatus: (status) => {
          if (status !== "open") {
            this.#calls.setPeers([]);
            this.#setListed([]);
            this.#flow.reset();
          }
          options.onLinkStatus(status);
        },
      },
      signal,
    );
    this.link = new SourceChannel(
      this.relay,
      options.grants,
      {
        onWatchers: (watchers) => this.#setWatchers(watchers),
        onStreamEnd: () => this.#isCapturing && this.#startCapture(),
        onPlainPageLeft: (dialect) => this.#emptyLog(dialect),
      },
      signal,
    );
    this.#flow = new FlowControl(this.link, () => this.#files.sendChunks());
    this.#files = new FileSender(this.link, this.#flow);
    this.#commands = new CommandReceiver(this.link, options.onControl, options.getStockReport);
    this.#calls = new AgentCalls(this.relay, options.onCall, signal);
  }

  /** Sends what the source shows, now and with each new capture. A state without a page blanks the mirror. */
  setState(state: SourceState, linkHolder = 0): void {
    const holder = this.link.peerOf(linkHolder);
    const isSame = isSameJson(state, this.#state) && holder === this.#stateHolder;
    [this.#state, this.#stateHolder] = [state, holder];
    this.#commands.setState(state, this.#watchers);
    if (this.#isCapturing && !isSame) this.#sendState();
  }

  /** Sends stock viewers the status without waiting for them to ask. */
  sendStockStatus(): void {
    this.#commands.sendStockStatus().catch(console.warn);
  }

  /** Sends a file to one viewer, behind the page's changes. `name` takes the place of an asset's hash. */
  sendFile(peer: number, name: string, content: Uint8Array): void {
    if (!this.#maySeeFeed(peer)) return;
    this.#files.add(peer, name, async () => ({ flags: 0, body: encodeAssetBody(name, content) }));
  }

  open(onStillsRequest?: (node: NodeRef) => void, linkHolder = 0): Feed {
    let kind: Kind = Kind.Keyframe;
    const feed: Feed = {
      keyframeId: (this.#sequence + 1) >>> 0,
      send: (batch, hold) => {
        if (this.#feed !== feed) return;
        this.#stock?.writer.apply(batch);
        if (this.#hasWatcher("native")) {
          this.#sendBatch(kind, batch);
          kind = Kind.Delta;
        }
        if (this.#flow.uplinkBytes > MAX_BUFFERED_BYTES) this.#restartWhenDrained();
        else if (hold) this.#flow.holdIfCongested(hold);
      },
      setBacklog: (stream, since) => {
        if (this.#feed !== feed) return;
        if (since === undefined) this.#backlogs.delete(stream);
        else this.#backlogs.set(stream, since);
      },
      addAsset: async (stream, resource, content, signal, url) => {
        const asset = await this.#assets.add(content, `${stream} ${resource}`, url);
        if (asset && !signal.aborted)
          feed.send([stream, [Op.Asset, resource, asset.hash, asset.type, asset.bytes.length]]);
      },
    };
    this.#dropAssets();
    this.#backlogs.clear();
    [this.#feed, this.#feedHolder] = [feed, this.link.peerOf(linkHolder)];
    this.#updateAudience();
    this.#onStillsRequest = onStillsRequest;
    this.#closeStockWriter();
    if (this.#hasWatcher("stock")) this.#openStockWriter();
    return feed;
  }

  #sendBatch(firstKind: Kind, batch: Batch): void {
    let kind = firstKind;
    for (const part of fragments(JSON.stringify(batch), BATCH_FRAGMENT_BYTES)) {
      this.#sequence = (this.#sequence + 1) >>> 0;
      this.link.sendToStream(kind, part, this.#sequence, this.#feedHolder);
      this.#flow.countViewer(0, part.body.length);
      kind = Kind.Delta;
    }
  }

  /** Puts an empty page in the relay's log of a dialect that has no admitted watcher. */
  #emptyLog(dialect: Dialect): void {
    if (dialect === "native") this.#sendBatch(Kind.Keyframe, [TOP_STREAM]);
    else
      for (const frame of noPageFrames({ status: "paused", url: "", title: "" })) this.relay.sendText(frame);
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

  #maySeeFeed(peer: number): boolean {
    return this.link.audience(this.#feedHolder).some(({ watcher }) => watcher.peer === peer);
  }

  #hasWatcher(dialect: Dialect): boolean {
    return this.#watchers.some((watcher) => watcher.dialect === dialect);
  }

  #sendState(): void {
    const state = this.#state;
    if (!state) return;
    // A state must fit in one frame, and Chrome allows an address of 2 MiB.
    const [url, title] = [state.url.slice(0, MAX_LABEL_CHARS), state.title.slice(0, MAX_LABEL_CHARS)];
    this.link.sendState({ ...state, url, title }, this.#stateHolder);
    if (hasPage(state)) return;
    // An empty keyframe also takes the last page out of the relay's log.
    this.open().send([TOP_STREAM]);
    this.#feed = undefined;
    if (this.#stock) for (const frame of noPageFrames(state)) this.link.sendText(frame);
    this.#closeStockWriter();
  }

  #onNotice(notice: Notice): void {
    if (notice.type === "relay:watchers") {
      this.#calls.setPeers(notice.payload.agents ?? []);
      this.#setListed(notice.payload.watchers);
    }
    if (notice.type === "relay:error")
      console.warn(`FSB: the relay refused a frame: ${notice.payload.message}`);
    if (
      notice.type === "relay:command" &&
      !this.link.hold(notice.payload.peer, () => this.#onNotice(notice))
    ) {
      const sender = this.#watchers.find(({ peer }) => peer === notice.payload.peer);
      if (sender && this.link.isPlain(sender.peer))
        void this.#commands.receiveStock(sender, notice.payload.message);
    }
    if (notice.type === "relay:keyframe") {
      this.#expectedRequests.delete(notice.payload.dialect);
      this.#sendKeyframe(notice.payload.dialect);
    }
  }

  #sendKeyframe(dialect: Dialect): void {
    if (!this.#hasWatcher(dialect)) return;
    if (dialect === "stock" && this.#stock) this.#stock.writer.snapshot();
    else this.#startCapture();
  }

  #startCapture(): void {
    this.#isCapturing = true;
    const state = this.#state;
    this.options.onStart();
    // If starting changed the state, setState has already sent it.
    if (isSameJson(this.#state, state)) this.#sendState();
  }

  #setListed(watchers: Watcher[]): void {
    for (const { dialect } of watchers)
      if (!this.#listed.some((one) => one.dialect === dialect)) this.#expectedRequests.add(dialect);
    this.#listed = watchers;
    this.link.setListed(watchers);
  }

  #setWatchers(watchers: Watcher[]): void {
    // A dialect's first admitted watcher needs a keyframe, and the relay may have asked for it too early.
    const awaiting = new Set(
      watchers
        .map(({ dialect }) => dialect)
        .filter((one) => !this.#hasWatcher(one) && !this.#expectedRequests.has(one)),
    );
    this.#watchers = watchers;
    this.#updateAudience();
    if (!this.#hasWatcher("stock")) this.#closeStockWriter();
    this.options.onWatchers(watchers);
    for (const dialect of awaiting) this.#sendKeyframe(dialect);
    if (watchers.length > 0 || !this.#isCapturing) return;
    this.#isCapturing = false;
    this.#stopCapture();
  }

  /** Sends to, and keeps pace with, only the watchers that may see the feed. */
  #updateAudience(): void {
    const peers = this.link.audience(this.#feedHolder).map(({ watcher }) => watcher.peer);
    this.#files.setViewers(peers);
    this.#flow.setViewers(peers);
    this.#pictures.setViewers(peers);
  }

  #stopCapture(): void {
    this.#feed = undefined;
    this.#closeStockWriter();
    this.#dropAssets();
    this.options.onStop();
  }

  /** Forgets the capture's assets, and stops sending them. */
  #dropAssets(): void {
    this.#files.cancel((name) => /^[\da-f]+$/.test(name));
    this.#assets.clear();
  }

  /** Stops a capture that the network cannot keep up with, and starts a new one when it has caught up. */
  #restartWhenDrained(): void {
    this.#backlogs.set(TOP_STREAM, this.#backlogs.get(TOP_STREAM) ?? Date.now());
    this.#stopCapture();
    this.link.ping(() => this.#isCapturing && !this.#feed && this.options.onStart());
  }

  #onFrame(frame: Frame): void {
    if (this.#calls.receive(frame)) return;
    const isPlain = !(frame.flags & (Flag.Encrypted | Flag.Handshake));
    if (isPlain && this.link.hold(frame.peer, () => this.#onFrame(frame))) return;
    const opened = this.link.receive(frame);
    if (!opened) return;
    const { kind, peer } = opened;
    const content = parseJson(unpack(opened, MAX_REQUEST_BYTES));
    const sender = this.#watchers.find((watcher) => watcher.peer === peer);
    if (kind === Kind.Control && sender) void this.#commands.receiveNative(sender, content);
    if (kind === Kind.Request && sender) this.#onRequest(peer, Request.parse(content));
  }

  #onRequest(peer: number, request: Request): void {
    if (!this.#maySeeFeed(peer)) return;
    if (request.type === "clock") {
      if (request.acks) this.#flow.heardFrom(peer);
      const now = Date.now();
      const backlog = now - Math.min(now, ...this.#backlogs.values());
      this.link.send(
        Kind.Reply,
        { type: "clock", sent: request.sent, now, sequence: this.#sequence, backlog },
        peer,
      );
    } else if (request.type === "ack") {
      this.#flow.heardFrom(peer, request.position);
    } else if (request.type === "picture") {
      this.#pictures.request(peer, request);
    } else if (request.type === "stills") {
      this.#onStillsRequest?.(request.node);
    } else {
      for (const [index, hash] of request.hashes.entries()) {
        const asset = this.#assets.get(hash);
        if (asset) this.#files.add(peer, hash, () => encodeAsset(asset, request.sizes?.[index]));
        else this.sendFile(peer, hash, new Uint8Array());
      }
    }
  }
}
