// Keeps the debugger attached to the tabs that agents work in, and lists each tab's network requests.
import { effect, signal } from "@preact/signals-core";
import { redactUrl } from "../../shared/redact";
import { Debuggee } from "../platform/debuggee";
import { type ChooserInput, INTERCEPT_MS } from "../platform/file-choosers";
import { isMirrorRequest } from "../platform/mirror-requests";
import type { Agents } from "./agents";

/** Chrome shows a bar while the debugger is attached, so it is detached from a tab that is idle for this long. */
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

/** A file chooser that an agent's input opened. It has no input if it cannot be given files. */
interface OpenChooser {
  input: Promise<ChooserInput | undefined>;
  /** Whether a result has told the agent of it. */
  isReported: boolean;
}

export class DebuggerSession {
  readonly debuggee: Debuggee;
  readonly requests = new Map<string, NetworkRequest>();
  /** The frames whose elements their parents have identified, as `parent's document id, frame id`. */
  readonly linkedFrames = new Set<string>();
  readonly chooser = signal<OpenChooser | undefined>();
  #inputAt = 0;
  readonly controller = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(tabId: number, onCancelled: () => void) {
    this.debuggee = new Debuggee(tabId, { onCancelled }, this.controller.signal);
    const { requests, debuggee } = this;
    debuggee.choosers.onOpened((opened) => {
      const input = opened.catch(() => undefined);
      // A later one was opened by a person with remote control.
      if (Date.now() - this.#inputAt <= INTERCEPT_MS) this.chooser.value = { input, isReported: false };
    }, this.controller.signal);
    debuggee.on("Page.frameNavigated", ({ frame }) => {
      if (!frame.parentId) this.chooser.value = undefined;
    });
    debuggee.on("Network.requestWillBeSent", (event) => {
      const { requestId, type = "Other", request } = event;
      const { method, url } = request;
      if (!/^(http|ws)/.test(url) || isMirrorRequest(event)) return;
      const shownUrl = redactUrl(url).slice(0, MAX_URL_CHARS);
      requests.set(requestId, { method, url: shownUrl, type, at: Date.now() });
      if (requests.size > MAX_REQUESTS) requests.delete(requests.keys().next().value as string);
    });
    debuggee.on("Network.responseReceived", ({ requestId, response: { status } }) => {
      const request = requests.get(requestId);
      // Its body may be a stream, or never be read.
      if (request) Object.assign(request, { status, ms: Date.now() - request.at });
    });
    debuggee.on("Network.loadingFailed", ({ requestId, errorText: error }) => {
      const request = requests.get(requestId);
      if (request && !request.status) Object.assign(request, { error, ms: Date.now() - request.at });
    });
  }

  /** Keeps a file chooser that the next input opens off the owner's screen, and puts it in `chooser`. */
  async interceptChoosers(): Promise<void> {
    this.#inputAt = Date.now();
    const intercepting = this.debuggee.choosers.intercept();
    // A page that shows a dialog answers nothing.
    if (!this.debuggee.hasDialog) await intercepting;
  }

  /** Puts off the detaching of an idle tab. */
  keepAlive(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.controller.abort(), IDLE_MS);
  }

  /** Attaches the debugger and starts listing requests. False if Chrome refuses. */
  async attach(): Promise<boolean> {
    this.keepAlive();
    const isAttached = await this.debuggee.attach();
    this.debuggee.call("Network.enable", { maxTotalBufferSize: 1_000_000 }).catch(() => undefined);
    this.debuggee.keepRendering();
    return isAttached;
  }

  /** Whether a script's request that began after `since` is still unanswered, or was at `time`. */
  isFetching(since: number, time = Number.POSITIVE_INFINITY): boolean {
    return [...this.requests.values()].some(
      ({ at, ms, type }) =>
        at >= since && (ms === undefined || at + ms > time) && /XHR|Fetch|Script/.test(type),
    );
  }
}

export class DebuggerSessions {
  readonly #sessions = new Map<number, DebuggerSession>();
  /** Called when the owner presses Cancel in Chrome's debugging bar. */
  onCancelled: () => void = () => undefined;

  constructor(agents: Agents) {
    effect(() => {
      const owned = agents.list.value.flatMap(({ tabs }) => tabs);
      for (const [tabId, session] of this.#sessions) if (!owned.includes(tabId)) session.controller.abort();
    });
  }

  get(tabId: number): DebuggerSession {
    const existing = this.#sessions.get(tabId);
    if (existing) return existing;
    const session = new DebuggerSession(tabId, () => this.onCancelled());
    this.#sessions.set(tabId, session);
    session.controller.signal.addEventListener("abort", () => this.#sessions.delete(tabId));
    return session;
  }
}
