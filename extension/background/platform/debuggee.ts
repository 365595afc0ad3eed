// One tab under chrome.debugger, from attaching until `signal` aborts. Chrome allows an extension
// one attachment to a tab, so all who hold the tab share it.
import { type Signal, signal } from "@preact/signals-core";
import type { PageDialog } from "../../../web/mirror/protocol/ops";
import { ToolError } from "../../shared/errors";
import { listen, waitUntil } from "./scoped";
import { withTimeout } from "./timeout";

/** A page that takes longer over one event is hung. */
const COMMAND_TIMEOUT_MS = 3000;
const DRAWN_MS = 15_000;
const LEAVING: PageDialog = {
  type: "confirm",
  message: "Leave this page? Changes that you made may not be saved.",
  defaultValue: "",
};

export interface DebuggeeHooks {
  /** The owner pressed Cancel in Chrome's own bar. */
  onCancelled(): void;
  /** The one dialog that a page's own world cannot announce. */
  onLeaveDialog?(dialog: PageDialog | null): void;
}

export interface OpenDialog {
  type: string;
  message: string;
  defaultPrompt?: string;
}

interface Attachment {
  holders: number;
  attached?: Promise<boolean>;
  drawn?: ReturnType<typeof setTimeout>;
  dialog: Signal<OpenDialog | undefined>;
}

const attachments = new Map<number, Attachment>();
/** Attaching waits for the detaching before it, which may be of the same tab. */
let turn: Promise<unknown> = Promise.resolve();

export class Debuggee {
  /** Set by the page when a press turns into a native drag. */
  dragData: object | undefined;
  readonly #target: { tabId: number };
  readonly #signal: AbortSignal;
  readonly #shared: Attachment;

  constructor(tabId: number, host: DebuggeeHooks, life: AbortSignal) {
    this.#target = { tabId };
    this.#signal = life;
    const shared = attachments.get(tabId) ?? { holders: 0, dialog: signal<OpenDialog | undefined>() };
    attachments.set(tabId, shared);
    shared.holders++;
    this.#shared = shared;

    this.on<{ data: object }>("Input.dragIntercepted", ({ data }) => {
      this.dragData = data;
    });
    let isLeaving = false;
    this.on<OpenDialog>("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }) => {
      isLeaving = type === "beforeunload";
      if (isLeaving) host.onLeaveDialog?.(LEAVING);
      shared.dialog.value = { type, message, defaultPrompt: defaultPrompt || undefined };
    });
    this.on("Page.javascriptDialogClosed", () => {
      if (isLeaving) host.onLeaveDialog?.(null);
      shared.dialog.value = undefined;
    });
    const onDetach = (source: chrome.debugger.Debuggee, reason: string) => {
      if (source.tabId !== tabId) return;
      clearTimeout(shared.drawn);
      shared.attached = shared.drawn = undefined;
      shared.dialog.value = undefined;
      if (reason === "canceled_by_user") host.onCancelled();
    };
    listen(chrome.debugger.onDetach, onDetach, life);
    life.addEventListener("abort", () => {
      if (--shared.holders > 0) return;
      attachments.delete(tabId);
      turn = turn.then(() => chrome.debugger.detach(this.#target)).catch(() => undefined);
    });
  }

  get dialog(): OpenDialog | undefined {
    return this.#shared.dialog.value;
  }

  get hasDialog(): boolean {
    return this.#shared.dialog.peek() !== undefined;
  }

  /** Hears one kind of the protocol's events until `life`, or the hold on the tab, ends. */
  on<Details>(method: string, hear: (details: Details) => void, life: AbortSignal = this.#signal): void {
    const onEvent = (source: chrome.debugger.Debuggee, name: string, details?: object) => {
      if (source.tabId === this.#target.tabId && name === method) hear(details as Details);
    };
    listen(chrome.debugger.onEvent, onEvent, life);
  }

  /** False if Chrome refuses. It tries again at the next call, as it does after Chrome has detached. */
  async attach(): Promise<boolean> {
    this.#shared.attached ??= this.#attachInTurn();
    const isAttached = await this.#shared.attached;
    if (!isAttached) this.#shared.attached = undefined;
    return isAttached;
  }

  /**
   * Chrome gives a tab that nobody draws one frame a second, and each mouse move waits for a frame.
   * A tiny screencast that nobody reads has it drawn for a while.
   */
  keepRendering(): void {
    const shared = this.#shared;
    const tell = (method: string, parameters?: object) =>
      void this.call(method, parameters).catch(() => undefined);
    if (!shared.drawn)
      tell("Page.startScreencast", { format: "jpeg", maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 });
    clearTimeout(shared.drawn);
    shared.drawn = setTimeout(() => {
      shared.drawn = undefined;
      tell("Page.stopScreencast");
    }, DRAWN_MS);
  }

  /** Waits for the command's own answer. */
  async call<T = unknown>(
    method: string,
    parameters: object = {},
    timeoutMs: number = COMMAND_TIMEOUT_MS,
  ): Promise<T> {
    if (this.#signal.aborted) throw new ToolError("CANCELLED", "The tab was let go.");
    return (await withTimeout(
      timeoutMs,
      chrome.debugger.sendCommand(this.#target, method, { ...parameters }),
    )) as T;
  }

  /** Resolves once the page has handled it, or has opened a dialog in doing so. */
  async send(method: string, parameters: object = {}, timeoutMs?: number): Promise<void> {
    if (method === "Input.dispatchMouseEvent") this.keepRendering();
    await this.unlessDialogOpens(this.call(method, parameters, timeoutMs));
  }

  /** A page answers nothing while it shows a dialog, so this gives undefined when one opens. */
  async unlessDialogOpens<T>(work: Promise<T>): Promise<T | undefined> {
    const [over, before] = [new AbortController(), this.#shared.dialog.peek()];
    const opened = waitUntil(() => this.dialog && this.dialog !== before, over.signal).then(() => undefined);
    return await Promise.race([work, opened]).finally(() => over.abort());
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
