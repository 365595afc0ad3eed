// A scripted peer on the relay, in any dialect.
import { once } from "node:events";
import WebSocket from "ws";
import { encodeFrame, fragments, Kind } from "../../../web/relay/protocol/frame";
import type { Server } from "./server";

export async function post(server: Server, path: string, body = {}, key = "") {
  const headers = { "X-FSB-Hash-Key": key };
  return (await fetch(server.url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** A browser with no extension behind it: its key, a view-only link and a pairing link. */
export async function newRoom(server: Server) {
  const { hashKey: key } = await post(server, "/api/auth/register");
  const embed = (await post(server, "/api/grants", { ttlSeconds: 600 }, key)).url;
  return { key, embed, dashboard: (await post(server, "/api/pair/generate", {}, key)).url };
}

export class Peer {
  /** The text messages received so far. */
  readonly messages = [];
  readonly socket: WebSocket;
  #sequence = 0;

  /** `query` chooses a stock dialect, unless a native `token` is given. */
  constructor(server: Server, query: string, token?: string) {
    const protocols = token ? ["fsb.v1", `fsb.token.${token}`] : [];
    this.socket = new WebSocket(`${server.url.replace("http", "ws")}/ws?${query}`, protocols);
    this.socket.on("message", (data, isBinary) => isBinary || this.messages.push(JSON.parse(String(data))));
  }

  async start(): Promise<this> {
    await once(this.socket, "open");
    return this;
  }

  payloads(type: string) {
    return this.messages.filter((message) => message.type === type).map(({ payload }) => payload);
  }

  send(type: string, payload = {}): void {
    this.socket.send(JSON.stringify({ type, payload, ts: Date.now() }));
  }

  /** Sends a native body, given as a value or as ready-made fragments. */
  publish(kind: number, body: unknown, parts = fragments(JSON.stringify(body))): void {
    for (const [i, part] of parts.entries()) {
      const isLogged = kind === Kind.Keyframe || kind === Kind.Delta;
      const header = {
        kind: isLogged && i > 0 ? Kind.Delta : kind,
        sequence: isLogged ? ++this.#sequence : 0,
        peer: 0,
      };
      this.socket.send(encodeFrame({ ...header, ...part }));
    }
  }

  async close(): Promise<void> {
    this.socket.terminate();
  }
}
