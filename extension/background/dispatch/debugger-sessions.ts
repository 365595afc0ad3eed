// Keeps the debugger on the tabs that agents work in, and a list of each one's requests.
import { effect } from "@preact/signals-core";
import { redactUrl } from "../../shared/redact";
import { Debuggee } from "../platform/debuggee";
import type { Agents } from "./agents";

/** Chrome shows a bar while the debugger is attached, so a tab is let go after this long unused. */
const IDLE_MS = 300_000;
const MAX_REQUESTS = 500;
const MAX_URL_CHARS = 500;

export interface NetworkRequest {
  method: string;
  url: string;
  type: string;
  at: number;
  status?: number;
  error?: string;
  /** Absent while it is under way. */
  ms?: number;
}

export class DebuggerSession {
  readonly debuggee: Debuggee;
  readonly requests = new Map<string, NetworkRequest>();
  /** The frames that their parents know, as `parent's document id, frame id`. */
  readonly linkedFrames = new Set<string>();
  readonly life = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(tabId: number, onCancelled: () => void) {
    this.debuggee = new Debuggee(tabId, { onCancelled }, this.life.signal);
    type Event = { requestId: string; type: string; errorText?: string };
    const { requests, debuggee } = this;
    debuggee.on<Event & { request: NetworkRequest }>(
      "Network.requestWillBeSent",
      ({ requestId, type, request: { method, url } }) => {
        if (!/^(http|ws)/.test(url)) return;
        requests.set(requestId, {
          method,
          url: redactUrl(url).slice(0, MAX_URL_CHARS),
          type,
          at: Date.now(),
        });
        if (requests.size > MAX_REQUESTS) requests.delete(requests.keys().next().value as string);
      },
    );
    debuggee.on<Event & { response: NetworkRequest }>(
      "Network.responseReceived",
      ({ requestId, response: { status } }) => {
        const request = requests.get(requestId);
        // Its body may be a stream, or never be read.
        if (request) Object.assign(request, { status, ms: Date.now() - request.at });
      },
    );
    debuggee.on<Event>("Network.loadingFailed", ({ requestId, errorText: error }) => {
      const request = requests.get(requestId);
      if (request && !request.status) Object.assign(request, { error, ms: Date.now() - request.at });
    });
  }

  /** Puts off the detaching of an idle tab. */
  keepAlive(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.life.abort(), IDLE_MS);
  }

  /** Attaches the debugger and starts listing requests. False if Chrome refuses. */
  async attach(): Promise<boolean> {
    this.keepAlive();
    const isAttached = await this.debuggee.attach();
    this.debuggee.call("Network.enable", { maxTotalBufferSize: 1_000_000 }).catch(() => undefined);
    this.debuggee.keepRendering();
    return isAttached;
  }

  /** Whether a script's request that began after `since` is still unanswered. */
  isFetching(since: number): boolean {
    return [...this.requests.values()].some(
      ({ at, ms, type }) => at >= since && ms === undefined && /XHR|Fetch|Script/.test(type),
    );
  }
}

export class DebuggerSessions {
  readonly #held = new Map<number, DebuggerSession>();
  /** Called when the owner presses Cancel in Chrome's debugging bar. */
  onCancelled: () => void = () => undefined;

  constructor(agents: Agents) {
    effect(() => {
      const owned = agents.list.value.flatMap(({ tabs }) => tabs);
      for (const [tabId, grip] of this.#held) if (!owned.includes(tabId)) grip.life.abort();
    });
  }

  get(tabId: number): DebuggerSession {
    const held = this.#held.get(tabId);
    if (held) return held;
    const grip = new DebuggerSession(tabId, () => this.onCancelled());
    this.#held.set(tabId, grip);
    grip.life.signal.addEventListener("abort", () => this.#held.delete(tabId));
    return grip;
  }
}
