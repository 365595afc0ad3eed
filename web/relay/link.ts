// One native socket to the relay, kept open: heartbeats, backoff, and knowing when to give up.
import { decodeFrame, encodeFrame, type Fragment, type Frame, fragments, type Kind } from "./protocol/frame";
import { CloseCode, Notice } from "./protocol/messages";

/** The last three are final: the link does not dial again. */
export type LinkStatus = "connecting" | "open" | "revoked" | "expired" | "replaced";

export interface LinkOptions {
  /** The server's base URL, http or https. */
  server: string;
  token: string;
  role: "source" | "viewer";
  onStatus(status: LinkStatus): void;
  onFrame(frame: Frame): void;
  onNotice(notice: Notice): void;
  /** A text frame that is not the relay's own, parsed but still in its envelope. */
  onStock?(frame: unknown, size: number): void;
}

/** Often enough to keep an extension's worker alive and to notice a dead network soon. */
const PING_MS = 5000;
/** Pings with nothing heard in between, after which the socket counts as dead. */
const MAX_SILENT_PINGS = 2;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
/** Backoff resets only after a socket has lasted this long, so accept-then-close cannot loop. */
const STABLE_MS = 5000;
const VALIDATE_TIMEOUT_MS = 5000;

const FINAL: Record<number, LinkStatus> = {
  [CloseCode.Revoked]: "revoked",
  [CloseCode.Expired]: "expired",
  [CloseCode.Replaced]: "replaced",
};

export class RelayLink {
  readonly #options: LinkOptions;
  readonly #signal: AbortSignal;
  #socket: WebSocket | undefined;
  #retryMs = FIRST_RETRY_MS;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(options: LinkOptions, signal: AbortSignal) {
    this.#options = options;
    this.#signal = signal;
    signal.addEventListener("abort", () => clearTimeout(this.#retry));
    this.#dial();
  }

  /** Bytes handed to the socket that the network has not yet taken. */
  get backlog(): number {
    return this.#socket?.bufferedAmount ?? 0;
  }

  /** Sends a JSON or binary body outside the log. Without an open socket it is dropped. */
  send(kind: Kind, body: object, peer = 0): void {
    for (const part of fragments(body instanceof Uint8Array ? body : JSON.stringify(body))) {
      this.sendFragment(kind, part, 0, peer);
    }
  }

  sendFragment(kind: Kind, part: Fragment, sequence: number, peer = 0): void {
    if (this.#socket?.readyState === WebSocket.OPEN) {
      this.#socket.send(encodeFrame({ kind, sequence, peer, ...part }));
    }
  }

  sendText(text: string): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  #dial(): void {
    const { server, role, token, onStatus } = this.#options;
    const url = `${server.replace(/^http/, "ws")}/ws?role=${role}`;
    // A token with other characters cannot be a subprotocol, and none that we issue has them.
    if (!/^[\w.-]+$/.test(token)) {
      queueMicrotask(() => onStatus("revoked"));
      return;
    }
    const socket = new WebSocket(url, ["fsb.v1", `fsb.token.${token}`]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    let openedAt: number | undefined;
    let silentPings = 0;

    const release = () => {
      clearInterval(heartbeat);
      this.#signal.removeEventListener("abort", release);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    };
    const lost = (code?: number) => {
      release();
      if (openedAt !== undefined && Date.now() - openedAt > STABLE_MS) this.#retryMs = FIRST_RETRY_MS;
      const final = FINAL[code ?? 0];
      onStatus(final ?? "connecting");
      if (!final) void this.#redial(openedAt === undefined);
    };
    const heartbeat = setInterval(() => {
      if (silentPings++ >= MAX_SILENT_PINGS) lost();
      else this.sendText(JSON.stringify({ type: "ping", ts: Date.now() }));
    }, PING_MS);

    this.#signal.addEventListener("abort", release);
    socket.onopen = () => {
      openedAt = Date.now();
      onStatus("open");
    };
    socket.onclose = (event) => lost(event.code);
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      silentPings = 0;
      try {
        this.#receive(data);
      } catch (error) {
        console.warn("FSB dropped a frame:", error);
      }
    };
  }

  #receive(data: string | ArrayBuffer): void {
    if (typeof data !== "string") {
      this.#options.onFrame(decodeFrame(new Uint8Array(data)));
      return;
    }
    const frame: unknown = JSON.parse(data);
    const notice = Notice.safeParse(frame);
    // The relay lets a source's page frames through by their first type, and a second must not count.
    if (notice.success && data.startsWith(`{"type":"${notice.data.type}"`))
      this.#options.onNotice(notice.data);
    else this.#options.onStock?.(frame, data.length);
  }

  async #redial(neverOpened: boolean): Promise<void> {
    // A browser hides why an upgrade failed, so ask whether the token was the reason.
    const refused = neverOpened && (await this.#tokenRefused());
    if (this.#signal.aborted) return;
    if (refused) {
      this.#options.onStatus("revoked");
      return;
    }
    this.#retry = setTimeout(() => this.#dial(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  async #tokenRefused(): Promise<boolean> {
    const { server, token } = this.#options;
    return fetch(`${server}/api/auth/validate`, {
      headers: { "X-FSB-Hash-Key": token },
      signal: AbortSignal.timeout(VALIDATE_TIMEOUT_MS),
    })
      .then(async (reply) => reply.ok && ((await reply.json()) as { valid?: unknown }).valid === false)
      .catch(() => false);
  }
}
