// Records all that crosses a relay or its Redis, and searches it as its operator could.
import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { constants, inflateRawSync } from "node:zlib";
import LZString from "lz-string";
import { Receiver } from "ws";
import { decodeFrame, Flag, Kind } from "../../../web/relay/protocol/frame";
import { attempt } from "../../../web/util/attempt";

const HEADER_BYTES = 12;

/** An HTTP and WebSocket proxy that keeps each head, body and message, in both directions. */
export class Wiretap {
  url = "";
  /** The binary WebSocket messages. */
  readonly frames: Buffer[] = [];
  readonly #records: Buffer[][] = [];
  readonly #sockets: Socket[] = [];
  readonly #listener = createServer();

  constructor(server: { url: string }) {
    const forward = (incoming: IncomingMessage) => {
      // Without these, the server compresses neither its responses nor its sockets.
      const { "accept-encoding": _, "sec-websocket-extensions": __, ...headers } = incoming.headers;
      const outgoing = request(server.url + incoming.url, { method: incoming.method, headers, agent: false });
      return this.#recordHttp(incoming).pipe(outgoing.on("error", () => incoming.socket.destroy()));
    };
    this.#listener.on("connection", (socket) => this.#sockets.push(socket));
    this.#listener.on("request", (incoming, response) =>
      forward(incoming).on("response", (reply) =>
        this.#recordHttp(reply).pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
    this.#listener.on("upgrade", (incoming, client: Socket) => {
      client.on("error", () => client.destroy());
      forward(incoming)
        .on("response", (refusal) => this.#recordHttp(refusal).on("end", () => client.destroy()))
        .on("upgrade", (reply, upstream, early) => {
          this.#recordHttp(reply);
          const headers = Object.entries(reply.headers).map(([name, value]) => `${name}: ${value}\r\n`);
          client.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
          upstream.unshift(early);
          this.#recordSocket(client, upstream, true);
          this.#recordSocket(upstream, client, false);
        });
    });
  }

  async start(): Promise<this> {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#listener.address() as AddressInfo).port}`;
    return this;
  }

  /** All that has passed. A fragmented body is there both in its frames and joined. */
  get messages(): Buffer[] {
    return this.#records.map((parts) => Buffer.concat(parts));
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await once(this.#listener.close(), "close");
  }

  #recordHttp(message: IncomingMessage): IncomingMessage {
    const body = [];
    this.#records.push([Buffer.from([message.url, ...message.rawHeaders].join("\n"))], body);
    return message.on("data", (chunk) => body.push(chunk));
  }

  #recordSocket(from: Socket, to: Socket, isMasked: boolean): void {
    const receiver = new Receiver({ isServer: isMasked });
    const unfinished = new Map<string, Buffer[]>();
    for (const event of ["ping", "pong", "conclude"])
      receiver.on(event, (...args) => this.#records.push([args.at(-1)]));
    receiver.on("message", (data: Buffer, isBinary) => {
      this.#records.push([data]);
      if (!isBinary) return;
      this.frames.push(data);
      const { kind, flags, sequence, peer, body } = decodeFrame(data);
      const channel = kind <= Kind.Delta ? "log" : [kind, peer, sequence].join();
      const parts = unfinished.get(channel) ?? [];
      parts.push(Buffer.from(body));
      if (parts.length === 2) this.#records.push(parts);
      if (flags & Flag.More) unfinished.set(channel, parts);
      else unfinished.delete(channel);
    });
    // A copy, since the receiver unmasks in place.
    from.on("data", (chunk) => receiver.write(Buffer.from(chunk)));
    from.on("error", () => to.destroy()).pipe(to);
  }
}

const REDIS_ESCAPES = { n: "\n", r: "\r", t: "\t", a: "\x07", b: "\b" };

/** Gives a list that grows by each command that Redis runs, until Redis stops. */
export async function monitorRedis(socketPath: string): Promise<Buffer[]> {
  const commands: Buffer[] = [];
  const socket = connect(socketPath);
  socket.write("MONITOR\r\n");
  const lines = createInterface(socket);
  await once(lines, "line");
  lines.on("line", (line) => {
    const bytes = line.replace(/\\(?:x(..)|(.))/g, (_, hex, char) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (REDIS_ESCAPES[char] ?? char),
    );
    commands.push(Buffer.from(bytes, "latin1"));
  });
  return commands;
}

/** Inflates as much as there is, or gives nothing. */
const inflate = (bytes: Buffer): Buffer[] =>
  attempt(() => [inflateRawSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH })]) ?? [];

/** A message, and all that it gives when inflated, read as frames, or decoded from lz or base64, in any order. */
function decodings(bytes: Buffer, seen: Set<string>): Buffer[] {
  const text = bytes.toString("latin1");
  if (!text || seen.has(text)) return [];
  seen.add(text);
  const inner = inflate(bytes);
  // Redis carries frames inside other messages, so any version byte before a kind may start one.
  for (let at = bytes.indexOf(1); at >= 0; at = bytes.indexOf(1, at + 1))
    if (Object.values(Kind).includes(bytes[at + 1]))
      inner.push(...inflate(bytes.subarray(at + HEADER_BYTES)));
  for (const [, packed] of text.matchAll(/"d":"([\w+/=]+)"/g))
    inner.push(Buffer.from(attempt(() => LZString.decompressFromBase64(packed)) ?? ""));
  for (const [run] of text.matchAll(/[\w+/-]{22,}/g))
    inner.push(...[0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), "base64")));
  return [bytes, ...inner.filter((one) => one.length > 0).flatMap((one) => decodings(one, seen))];
}

/** The names of the secrets that can be read from `messages`. */
export function findSecrets(messages: Buffer[], secrets: Record<string, string | Buffer | RegExp>): string[] {
  const seen = new Set<string>();
  const all = Buffer.concat(messages.flatMap((message) => decodings(message, seen)));
  const isFound = (secret) =>
    secret instanceof RegExp ? secret.test(all.toString("latin1")) : all.includes(secret);
  return Object.keys(secrets).filter((name) => isFound(secrets[name]));
}
