// Keeps one WebSocket to the relay open, with heartbeats and reconnection, until its token stops working.
import {
  type Bytes,
  bodyFragments,
  decodeFrame,
  encodeFrame,
  type Fragment,
  type Frame,
  type Kind,
} from "./protocol/frame";
import { CloseCode, Notice } from "./protocol/messages";

/** The state of the connection. `replaced` means that another source has taken this one's place. */
export type LinkStatus = "connecting" | "open" | "revoked" | "expired" | "replaced";

/** Whether the link has given up for good. */
export const isFinal = (status: LinkStatus): boolean => status !== "open" && status !== "connecting";

interface LinkOptions {
  /** The server's base URL, http or https. */
  server: string;
  token: string;
  role: "source" | "viewer";
  /** Whether the relay should tell the source that this viewer offers to exchange keys. */
  offersKeys?(): boolean;
  onStatus(status: LinkStatus): void;
  onFrame(frame: Frame): void;
  onNotice(notice: Notice): void;
  /** Receives a stock peer's text frame, parsed but still in its envelope, and its length. */
  onStockFrame?(frame: unknown, size: number): void;
  /** Called with the size of each message that is written to the socket. */
  onSent?(bytes: number): void;
  /** Whether nobody is waiting on this socket, so that it can be pinged less often. */
  isIdle?(): boolean;
}

/** Short enough to notice a dead network soon. */
const PING_INTERVAL_MS = 5000;
/** Chrome stops an extension's worker after 30 s without a message. A multiple of `PING_INTERVAL_MS`. */
const IDLE_PING_INTERVAL_MS = 25_000;
/** After this many pings with no message in between, the socket counts as dead. */
const MAX_UNANSWERED_PINGS = 2;
const MIN_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;
/** Backoff resets only after a socket has lasted this long, so accept-then-close cannot loop. */
const STABLE_MS = 5000;
const VALIDATE_TIMEOUT_MS = 5000;

const FINAL_STATUSES: Record<number, LinkStatus> = {
  [CloseCode.Revoked]: "revoked",
  [CloseCode.Expired]: "expired",
  [CloseCode.Replaced]: "replaced",
};

/** Where a source's frames go: the socket, or the channel that seals them first. */
export type FrameSender = Pick<RelayLink, "ping" | "send" | "sendFragment" | "sendText">;

export class RelayLink {
  #socket: WebSocket | undefined;
  /** What to call for each ping that the relay has yet to answer. It answers in order. */
  #onPongs: (() => void)[] = [];
  #dropSocket = (): void => undefined;
  #retryMs = MIN_RETRY_MS;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly options: LinkOptions,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => clearTimeout(this.#retryTimer));
    this.#connect();
  }

  /** Pings the relay. Its answer comes behind all that is queued on the way there and back. */
  ping(onPong: () => void = () => undefined): void {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#onPongs.push(onPong);
    this.#socket.send(JSON.stringify({ type: "ping", ts: Date.now() }));
  }

  /** Replaces an open socket with a new one, which drops all that is queued for it. */
  redial(): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#dropSocket();
  }

  /** Sends a JSON or binary body, without a sequence number. It is dropped if the socket is not open. */
  send(kind: Kind, body: object, peer = 0): void {
    for (const part of bodyFragments(body)) this.sendFragment(kind, part, 0, peer);
  }

  /** Sends one frame. It is dropped if the socket is not open. */
  sendFragment(kind: Kind, part: Fragment, sequence: number, peer = 0): void {
    this.#write(encodeFrame({ ...part, kind, sequence, peer }));
  }

  /** Sends a text frame. It is dropped if the socket is not open. */
  sendText(text: string): void {
    this.#write(text);
  }

  #write(message: string | Bytes): void {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(message);
    this.options.onSent?.(message.length);
  }

  #connect(): void {
    const { server, role, token, onStatus } = this.options;
    const url = `${server.replace(/^http/, "ws")}/ws?role=${role}`;
    // A token with other characters cannot be a subprotocol, and none that we issue has them.
    if (!/^[\w.-]+$/.test(token)) {
      queueMicrotask(() => onStatus("revoked"));
      return;
    }
    const offers = this.options.offersKeys?.() ? ["fsb.encrypts"] : [];
    const socket = new WebSocket(url, ["fsb.v1", `fsb.token.${token}`, ...offers]);
    socket.binaryType = "arraybuffer";
    [this.#socket, this.#onPongs] = [socket, []];
    let openedAt: number | undefined;
    let unansweredPings = 0;
    let sincePingMs = 0;

    const closeSocket = () => {
      clearInterval(heartbeat);
      this.signal.removeEventListener("abort", closeSocket);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    };
    const onLost = (code?: number) => {
      closeSocket();
      if (openedAt !== undefined && Date.now() - openedAt > STABLE_MS) this.#retryMs = MIN_RETRY_MS;
      const finalStatus = FINAL_STATUSES[code ?? 0];
      onStatus(finalStatus ?? "connecting");
      if (!finalStatus) void this.#reconnect(openedAt === undefined);
    };
    const heartbeat = setInterval(() => {
      sincePingMs += PING_INTERVAL_MS;
      // A socket that has yet to open, or to answer a ping, is checked at the usual pace.
      const mayRest = openedAt !== undefined && unansweredPings === 0 && this.options.isIdle?.();
      if (mayRest && sincePingMs < IDLE_PING_INTERVAL_MS) return;
      sincePingMs = 0;
      if (unansweredPings++ >= MAX_UNANSWERED_PINGS) onLost();
      else this.ping();
    }, PING_INTERVAL_MS);
    this.#dropSocket = onLost;

    this.signal.addEventListener("abort", closeSocket);
    socket.onopen = () => {
      openedAt = Date.now();
      onStatus("open");
    };
    socket.onclose = (event) => onLost(event.code);
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      unansweredPings = 0;
      try {
        this.#receive(data);
      } catch (error) {
        console.warn("FSB dropped a frame:", error);
      }
    };
  }

  #receive(data: string | ArrayBuffer): void {
    if (typeof data !== "string") {
      this.options.onFrame(decodeFrame(new Uint8Array(data)));
      return;
    }
    if (data.startsWith('{"type":"pong"')) {
      this.#onPongs.shift()?.();
      return;
    }
    const frame: unknown = JSON.parse(data);
    const notice = Notice.safeParse(frame);
    // The relay checks a frame's first `type` key, while JSON.parse keeps the last. Without this test of
    // the first, a source could forge a notice by repeating the key.
    if (notice.success && data.startsWith(`{"type":"${notice.data.type}"`))
      this.options.onNotice(notice.data);
    else this.options.onStockFrame?.(frame, data.length);
  }

  /** Connects again after a jittered backoff, unless the token is no longer valid. */
  async #reconnect(neverOpened: boolean): Promise<void> {
    // A browser hides why an upgrade failed, so ask whether the token was the reason.
    const isRefused = neverOpened && (await this.#isTokenRefused());
    if (this.signal.aborted) return;
    if (isRefused) return this.options.onStatus("revoked");
    this.#retryTimer = setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, MAX_RETRY_MS);
  }

  async #isTokenRefused(): Promise<boolean> {
    const { server, token } = this.options;
    return fetch(`${server}/api/auth/validate`, {
      headers: { "X-FSB-Hash-Key": token },
      signal: AbortSignal.timeout(VALIDATE_TIMEOUT_MS),
    })
      .then(async (reply) => reply.ok && ((await reply.json()) as { valid?: unknown }).valid === false)
      .catch(() => false);
  }
}
