// A loopback TCP proxy in front of a server: it records what passes, and can be slow, silent or offline.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

interface Throttle {
  bitsPerSecond: number;
  roundTripMs: number;
}

/** The most that is delivered at once, about as a network would. */
const SEGMENT_BYTES = 4096;

/** One direction of a link, which all connections share. Its queue has no bound, like a bloated buffer. */
class Direction {
  /** The bytes delivered so far. */
  bytes = 0;
  throttle: Throttle | undefined;
  #isSilent = false;
  #freeAt = 0;
  #timer: NodeJS.Timeout | undefined;
  /** A missing `data` stands for the end of the connection. */
  #queue: { to: Socket; data?: Buffer; queuedAt: number }[] = [];

  forward(from: Socket, to: Socket): void {
    const send = (data?: Buffer) => this.#queue.push({ to, data, queuedAt: performance.now() });
    from.on("data", (chunk: Buffer) => {
      const step = this.throttle ? SEGMENT_BYTES : chunk.length;
      for (let at = 0; at < chunk.length; at += step) send(chunk.subarray(at, at + step));
      this.#deliverDue();
    });
    from.on("close", () => {
      send();
      this.#deliverDue();
    });
  }

  setSilent(isSilent: boolean): void {
    this.#isSilent = isSilent;
    this.#freeAt = performance.now();
    this.#deliverDue();
  }

  #deliverDue(): void {
    clearTimeout(this.#timer);
    const { bitsPerSecond = Infinity, roundTripMs = 0 } = this.throttle ?? {};
    while (this.#queue[0] && !this.#isSilent) {
      const { to, data, queuedAt } = this.#queue[0];
      // What waits for a closed socket takes none of the link's time.
      const bytes = to.writable ? (data?.length ?? 0) : 0;
      const dueAt = Math.max(this.#freeAt, queuedAt + roundTripMs / 2) + (bytes * 8000) / bitsPerSecond;
      if (dueAt > performance.now()) {
        this.#timer = setTimeout(() => this.#deliverDue(), dueAt - performance.now());
        return;
      }
      this.#queue.shift();
      this.#freeAt = dueAt;
      this.bytes += bytes;
      if (!data) to.end();
      else if (bytes > 0) to.write(data);
    }
  }
}

export class TcpProxy {
  url = "";
  /** How many sockets to the relay have been opened. */
  relayDials = 0;
  readonly #up = new Direction();
  readonly #down = new Direction();
  /** The request line and headers of each HTTP request that came, WebSocket upgrades included. */
  readonly requests: string[] = [];
  readonly #relaySockets = new Set<Socket>();
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer((socket) => this.#accept(socket));
  readonly #port: number;
  #isOffline = false;

  constructor(server: { url: string }) {
    this.#port = Number(new URL(server.url).port);
  }

  async start(): Promise<this> {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#listener.address() as AddressInfo).port}`;
    return this;
  }

  /** How many sockets to the relay are open. */
  get relaySockets(): number {
    return this.#relaySockets.size;
  }

  /** The bytes delivered from the server to clients. */
  get bytesDown(): number {
    return this.#down.bytes;
  }

  get bytesUp(): number {
    return this.#up.bytes;
  }

  /** Limits both directions, or lifts the limit. */
  throttle(throttle?: Throttle): void {
    this.#up.throttle = this.#down.throttle = throttle;
  }

  /** While silent, nothing passes and nothing is closed, as when a laptop loses its network. */
  setSilent(isSilent: boolean): void {
    for (const direction of [this.#up, this.#down]) direction.setSilent(isSilent);
  }

  /** Drops every connection, and each new one until `goOnline`. */
  goOffline(): void {
    this.#isOffline = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  goOnline(): void {
    this.#isOffline = false;
  }

  async close(): Promise<void> {
    this.goOffline();
    this.throttle();
    this.setSilent(false);
    await once(this.#listener.close(), "close");
  }

  #accept(client: Socket): void {
    if (this.#isOffline) {
      client.destroy();
      return;
    }
    const upstream = connect(this.#port, "127.0.0.1");
    this.#sockets.add(client);
    client.on("data", (chunk) => {
      const head = chunk.toString("latin1").match(/^[A-Z]+ \/\S* HTTP\/1.1\r\n.*?\r\n\r\n/s)?.[0];
      if (head) this.requests.push(head);
      if (!head?.startsWith("GET /ws")) return;
      this.#relaySockets.add(client);
      this.relayDials++;
    });
    client.on("close", () => {
      this.#sockets.delete(client);
      this.#relaySockets.delete(client);
      if (this.#isOffline) upstream.destroy();
    });
    client.on("error", () => upstream.destroy());
    upstream.on("error", () => client.destroy());
    this.#up.forward(client, upstream);
    this.#down.forward(upstream, client);
  }
}
