// One tab under chrome.debugger, from attaching until `signal` aborts.
import type { PageDialog } from "../../web/mirror/protocol/ops";
import { listen } from "../worker/scoped";

/** A page that takes longer over one event is hung, or is showing a dialog. */
const COMMAND_TIMEOUT_MS = 3000;
const LEAVING: PageDialog = {
  type: "confirm",
  message: "Leave this page? Changes that you made may not be saved.",
  defaultValue: "",
};

export interface DebuggeeHost {
  /** The owner pressed Cancel in Chrome's own bar. */
  onCancelled(): void;
  /** The one dialog that a page's own world cannot announce. */
  onLeaveDialog(dialog: PageDialog | null): void;
}

/** Attaching waits for the detaching before it, which may be of the same tab. */
let turn: Promise<unknown> = Promise.resolve();

export class Debuggee {
  /** Set by the page when a press turns into a native drag. */
  dragData: object | undefined;
  #dialog: string | undefined;
  readonly #target: { tabId: number };
  readonly #signal: AbortSignal;
  readonly #blocked = new Set<() => void>();
  #attached: Promise<boolean> | undefined;

  constructor(tabId: number, host: DebuggeeHost, signal: AbortSignal) {
    this.#target = { tabId };
    this.#signal = signal;
    const onEvent = (source: chrome.debugger.Debuggee, method: string, details?: object) => {
      const { data, type } = (details ?? {}) as { data?: object; type?: string };
      if (source.tabId !== tabId) return;
      if (method === "Input.dragIntercepted") this.dragData = data;
      if (!method.startsWith("Page.javascriptDialog")) return;
      if ((type ?? this.#dialog) === "beforeunload") host.onLeaveDialog(type ? LEAVING : null);
      this.#dialog = type;
      for (const release of this.#blocked) release();
    };
    const onDetach = (source: chrome.debugger.Debuggee, reason: string) => {
      if (source.tabId !== tabId) return;
      this.#attached = undefined;
      if (reason === "canceled_by_user") host.onCancelled();
    };
    listen(chrome.debugger.onEvent, onEvent, signal);
    listen(chrome.debugger.onDetach, onDetach, signal);
    signal.addEventListener("abort", () => {
      turn = turn.then(() => chrome.debugger.detach(this.#target)).catch(() => undefined);
    });
  }

  get hasDialog(): boolean {
    return this.#dialog !== undefined;
  }

  /** False if Chrome refuses. It tries again at the next call, as it does after Chrome has detached. */
  async attach(): Promise<boolean> {
    this.#attached ??= this.#attachInTurn();
    const isAttached = await this.#attached;
    if (!isAttached) this.#attached = undefined;
    return isAttached;
  }

  /** Resolves once the page has handled it, or has opened a dialog in doing so. */
  send(method: string, parameters: Record<string, unknown> = {}): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#signal.throwIfAborted();
      const timer = setTimeout(() => finish(new Error(`${method} timed out`)), COMMAND_TIMEOUT_MS);
      const finish = (error?: unknown) => {
        clearTimeout(timer);
        this.#blocked.delete(finish);
        if (error) reject(error);
        else resolve();
      };
      this.#blocked.add(finish);
      chrome.debugger.sendCommand(this.#target, method, parameters).then(() => finish(), finish);
    });
  }

  #attachInTurn(): Promise<boolean> {
    const attaching = turn.then(async () => {
      this.#signal.throwIfAborted();
      // A worker that Chrome stopped leaves its attachment behind.
      await chrome.debugger.detach(this.#target).catch(() => undefined);
      await chrome.debugger.attach(this.#target, "1.3");
      // Not awaited, since a page that shows a dialog answers nothing. With the focus emulated, a
      // tab in the background takes input and draws as if it were in front.
      this.send("Page.enable").catch(() => undefined);
      this.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(() => undefined);
      return true;
    });
    const settled = attaching.catch(() => false);
    turn = settled;
    return settled;
  }
}
