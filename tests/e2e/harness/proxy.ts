// A loopback TCP proxy in front of a server: it records what passes, and can go offline.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export class TcpProxy {
  url = "";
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
      if (head?.startsWith("GET /ws")) this.#relaySockets.add(client);
    });
    client.on("close", () => {
      this.#sockets.delete(client);
      this.#relaySockets.delete(client);
      upstream.destroy();
    });
    client.on("error", () => upstream.destroy());
    upstream.on("error", () => client.destroy());
    client.pipe(upstream).pipe(client);
  }
}
