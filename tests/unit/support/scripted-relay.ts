// An in-memory relay between the real Publisher and real Viewers. It is honest until a test sets one of its hooks.
// The page is a list of lines, and only the classes that draw it are stand-ins, since Node has no DOM.
import { onTestFinished, vi } from "vitest";
import {
  keysOfLink,
  newLink,
  newLinkSecret,
  newPairingKeys,
  newPairingRecord,
} from "../../../web/relay/encryption/keys";
import {
  decodeFrame,
  encodeFrame,
  Flag,
  type Frame,
  jsonFragment,
  Kind,
  unpack,
} from "../../../web/relay/protocol/frame";
import { Publisher } from "../../../web/relay/source/publisher";
import { Viewer } from "../../../web/relay/viewer/viewer";

vi.mock("../../../web/mirror/compat/reader", () => ({ StockReader: class {} }));
vi.mock("../../../web/mirror/viewer/stage", () => ({
  Stage: class {
    page = { style: {} };
  },
}));
vi.mock("../../../web/relay/viewer/picture-mode", () => ({
  PictureMode: class {
    update = () => ({ mode: "dom", cause: null, hasPictures: false });
    pageArrived() {}
  },
}));
vi.mock("../../../web/mirror/viewer/mirror", () => ({
  Mirror: class {
    lines = [];
    playback = {};
    policy;
    constructor(
      private page,
      private host,
    ) {
      this.policy = host.policy;
    }
    get isEmpty() {
      return this.lines.length === 0;
    }
    apply(_stream, [line]) {
      this.page.drawn = [...(this.page.drawn ?? []), line];
      if (this.lines.push(line) === 1) this.host.onReady();
    }
    reset() {
      this.lines = [];
    }
    remove() {}
  },
}));

// Each viewer costs a real handshake.
vi.setConfig({ testTimeout: 60_000 });

const DAY_MS = 86_400_000;
export const STATE = { status: "live", url: "https://bank.example/", title: "secret title" } as const;

/** Lets messages arrive, and this much time pass. */
export const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
export const isStream = ({ kind }: Frame) => kind === Kind.Keyframe || kind === Kind.Delta;
export const batchOf = (line: string) => new TextEncoder().encode(JSON.stringify([0, [line]]));
export const frameOf = (kind, peer, body, flags = 0) => ({
  kind,
  peer,
  sequence: 0,
  ...jsonFragment(body, flags),
});
export const handshake = (kind, peer, body) => frameOf(kind, peer, body, Flag.Handshake);
export const falsePage = { kind: Kind.Keyframe, flags: 0, sequence: 1, peer: 0, body: batchOf("forged") };

/** The JSON in a frame that is not sealed, or undefined. */
export function jsonOf(frame: Frame) {
  try {
    return JSON.parse(new TextDecoder().decode(unpack(frame)));
  } catch {
    return undefined;
  }
}

export class Room {
  /** The source's record of its grants, and its setting. */
  records = new Map();
  isStrict = false;
  /** What the source shows, the commands that it ran, whom it admits, and how often it captured the page. */
  lines = ["secret 0"];
  commands = [];
  admitted = [];
  captures = 0;
  publisher: Publisher;
  onCall = { value: undefined };
  /** The peer with a help link whom the next capture names. */
  linkHolder = 0;

  /** What the relay passes on in place of a frame, and what it lists in place of a watcher. */
  toViewer = (frame: Frame, _peer: number): Frame[] => [frame];
  toSource = (frame: Frame): Frame[] => [frame];
  listAs = (watcher) => watcher;
  /** Watchers that it lists, and that have no socket. */
  invented = [];
  agents = [];
  nextPeer = 1;
  /** How long it holds a keyframe request back. The real relay sends at most one a second. */
  keyframeRequestDelayMs = 0;
  /** Every frame and text that it got, but pings. */
  frames: Frame[] = [];
  texts: string[] = [];

  #source;
  #viewers = new Map();
  #log: Frame[] = [];
  #isOnline = false;
  #feed;
  #worker = new AbortController();
  #closed = new AbortController();

  constructor() {
    const room = this;
    vi.useFakeTimers();
    vi.spyOn(console, "warn").mockImplementation(() => undefined);
    vi.stubGlobal("document", { addEventListener() {} });
    vi.stubGlobal(
      "MessageChannel",
      class {
        port1 = { onmessage() {}, close() {} };
        port2 = { postMessage: () => queueMicrotask(() => this.port1.onmessage()) };
      },
    );
    vi.stubGlobal(
      "WebSocket",
      class {
        static OPEN = 1;
        readyState = 0;
        constructor(url, protocols) {
          queueMicrotask(() => room.#join(this, url.endsWith("source"), protocols));
        }
        send(data) {
          queueMicrotask(() => room.#receive(this, data));
        }
        close() {
          this.readyState = 3;
          queueMicrotask(() => room.#leave(this));
        }
      },
    );
    onTestFinished(() => this.close());
    this.restartWorker();
  }

  close() {
    this.#worker.abort();
    this.#closed.abort();
  }

  /** Starts a source that has only the record. It takes the room before the last one's socket is missed. */
  restartWorker() {
    this.#source = this.#feed = undefined;
    this.#worker.abort();
    this.#worker = new AbortController();
    const grants = {
      get: (id) => this.records.get(id),
      endPairing: async (id, record) => {
        await Promise.resolve();
        if (this.records.get(id)?.kind === "pairing") this.records.set(id, record);
      },
      refresh: () => this.refresh(),
      isStrict: () => this.isStrict,
    };
    const options = {
      server: "http://relay.invalid",
      token: "key",
      grants,
      onStart: () => this.capture(),
      onStop: () => {
        this.#feed = undefined;
      },
      onWatchers: (watchers) => {
        this.admitted = watchers;
      },
      onLinkStatus() {},
      onCall: (call) => this.onCall.value?.(call),
      onControl: async (_sender, command) => void this.commands.push(command.text ?? command.type),
    };
    this.publisher = new Publisher(options, this.#worker.signal);
    this.publisher.setState(STATE);
  }

  /** Asks the server for its grants. */
  refresh = async () => undefined;

  capture() {
    this.captures++;
    this.publisher.setState(STATE, this.linkHolder);
    this.#feed = this.publisher.open(undefined, this.linkHolder);
    this.#feed.send([0, ...this.lines.map((line) => [line])]);
  }

  /** Adds a line to the page. */
  change(line = `secret ${this.lines.length}`) {
    this.lines.push(line);
    this.#feed?.send([0, [line]]);
  }

  /** Records a grant, and returns the device that holds it. */
  grant(kind: "link" | "code" | "qr" | "plain", scope = "control", ttlMs = DAY_MS) {
    const [id, terms] = [crypto.randomUUID(), { scope, expiresAt: Date.now() + ttlMs }];
    const device = { id, scope, keys: undefined };
    if (kind === "link") {
      const { record, key } = newLink(terms);
      this.records.set(id, record);
      device.keys = keysOfLink(key);
    } else if (kind === "plain") this.records.set(id, { kind, ...terms });
    else {
      const secret = newLinkSecret();
      this.records.set(id, newPairingRecord(terms, secret));
      device.keys = newPairingKeys(kind === "qr" ? secret : undefined);
    }
    return device;
  }

  revoke({ id }) {
    this.records.delete(id);
    this.publisher.link.review();
  }

  setStrict(isStrict: boolean) {
    this.isStrict = isStrict;
    this.publisher.link.review();
  }

  /** Opens the dashboard in a tab of a device. */
  open(device) {
    const [controller, container] = [new AbortController(), { dataset: {} }];
    const statuses = [];
    const save = (keys) => {
      device.keys = keys;
    };
    const options = {
      server: "http://relay.invalid",
      token: `${device.id}.${device.scope}.${crypto.randomUUID()}`,
      keys: device.keys && { load: () => device.keys, save },
      onChange: (status) => statuses.push(status),
    };
    const viewer = new Viewer(container, options, AbortSignal.any([controller.signal, this.#closed.signal]));
    const peerOf = () => [...this.#viewers].find(([, { token }]) => token === options.token)?.[0];
    return {
      viewer,
      statuses,
      dataset: container.dataset,
      close: () => controller.abort(),
      type: (text: string) => viewer.sendCommand({ type: "text", text }),
      get peer() {
        return peerOf();
      },
      get status() {
        return statuses.at(-1);
      },
      /** The lines that it shows as Live, or else why it is not Live. */
      get shown() {
        return this.status.state === "live" ? viewer.mirror.lines : (this.status.reason ?? this.status.state);
      },
      /** Every line that it ever drew. */
      get drawn() {
        return viewer.stage.page.drawn ?? [];
      },
      /** Every problem that it ever showed. */
      get problems() {
        return [...new Set(statuses.flatMap(({ encryption }) => encryption.problem ?? []))];
      },
    };
  }

  async watch(device = this.grant("link")) {
    const tab = this.open(device);
    await pass();
    return tab;
  }

  /** Gives a viewer a frame or a notice. */
  tell(peer: number, message) {
    deliver(this.#viewers.get(peer)?.socket, message);
  }

  tellSource(message) {
    deliver(this.#source, message);
  }

  announce() {
    const watchers = [...this.#viewers.values()].map(({ watcher }) => this.listAs(watcher));
    this.tellSource({
      type: "relay:watchers",
      payload: { watchers: [...watchers, ...this.invented], agents: this.agents },
    });
  }

  /** Ends the source's socket, as a network would. */
  dropSource() {
    this.#source.onclose({ code: 1006 });
  }

  #join(socket, isSource: boolean, protocols: string[]) {
    if (socket.readyState !== 0) return;
    socket.readyState = 1;
    socket.onopen();
    if (isSource) this.#setSource(socket);
    else {
      const token = protocols[1].replace("fsb.token.", "");
      const [[grantId, scope], peer] = [token.split("."), this.nextPeer++];
      const encrypts = protocols.includes("fsb.encrypts");
      const watcher = { peer, grantId, name: "Phone", scope, dialect: "native", encrypts };
      this.#viewers.set(peer, { socket, token, watcher });
      const browser = { id: "browser", name: "Chrome" };
      this.tell(peer, { type: "relay:welcome", payload: { peer, scope, browser, mediaOrigins: [] } });
      this.tell(peer, this.#status());
      for (const frame of this.#log) this.#pass(frame, peer);
    }
    this.announce();
    if (this.#log.length === 0 && this.#viewers.size > 0) this.#askForKeyframe();
  }

  #leave(socket) {
    if (socket === this.#source) this.#setSource(undefined);
    else if (this.#viewers.delete(this.#peerOf(socket))) this.announce();
    if (this.#viewers.size === 0) this.#log = [];
  }

  #setSource(socket) {
    const wasOnline = this.#isOnline;
    [this.#source, this.#isOnline, this.#log] = [socket, socket !== undefined, []];
    if (wasOnline !== this.#isOnline)
      for (const peer of this.#viewers.keys()) this.tell(peer, this.#status());
  }

  #status() {
    return {
      type: "ext:status",
      payload: this.#isOnline ? { online: true, dialect: "native" } : { online: false },
    };
  }

  #askForKeyframe() {
    const ask = () => this.tellSource({ type: "relay:keyframe", payload: { dialect: "native" } });
    if (this.keyframeRequestDelayMs) setTimeout(ask, this.keyframeRequestDelayMs);
    else ask();
  }

  #peerOf(socket) {
    return [...this.#viewers].find(([, viewer]) => viewer.socket === socket)?.[0];
  }

  #receive(socket, data) {
    if (typeof data === "string") {
      if (data.startsWith('{"type":"ping"')) deliver(socket, { type: "pong" });
      else this.texts.push(data);
      return;
    }
    const [frame, sender] = [decodeFrame(data), this.#peerOf(socket)];
    this.frames.push(frame);
    if (socket === this.#source) {
      if (frame.kind === Kind.Keyframe) this.#log = [];
      if (isStream(frame)) this.#log.push(frame);
      const isForAll = isStream(frame) || frame.kind === Kind.State || frame.peer === 0;
      for (const peer of isForAll ? this.#viewers.keys() : [frame.peer]) this.#pass(frame, peer);
    } else if (frame.kind === Kind.Resync) this.#askForKeyframe();
    else if (sender) for (const one of this.toSource({ ...frame, peer: sender })) this.tellSource(one);
  }

  /** Unlike the real relay, it gives a help link, and a revoked grant, the whole stream. */
  #pass(frame: Frame, peer: number) {
    for (const one of this.toViewer(frame, peer)) this.tell(peer, one);
  }
}

function deliver(socket, message) {
  const data = "kind" in message ? encodeFrame(message).buffer : JSON.stringify(message);
  queueMicrotask(() => socket?.onmessage?.({ data }));
}
