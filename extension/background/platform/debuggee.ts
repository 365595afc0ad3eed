// A typed DevTools protocol connection to one tab, through chrome.debugger. Chrome allows an extension one
// attachment to a tab, so every `Debuggee` of a tab shares it, and the last to end detaches.
import { type Signal, signal } from "@preact/signals-core";
import type { Protocol } from "devtools-protocol";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping";
import type { PageDialog } from "../../../web/mirror/protocol/ops";
import { serialQueue } from "../../../web/util/async";
import { errorMessage } from "../../../web/util/errors";
import { ToolError } from "../../shared/errors";
import { FileChoosers } from "./file-choosers";
import { listen, waitUntil } from "./scoped";
import { withTimeout } from "./timeout";

/** A page that takes longer over one command is hung. */
const COMMAND_TIMEOUT_MS = 3000;
const KEEP_RENDERING_MS = 15_000;
const BEFORE_UNLOAD_DIALOG: PageDialog = {
  type: "confirm",
  message: "Leave this page? Changes that you made may not be saved.",
  defaultValue: "",
};

export type Command = keyof ProtocolMapping.Commands;
export type CommandParams<Method extends Command> = ProtocolMapping.Commands[Method]["paramsType"][0];
type CommandResult<Method extends Command> = ProtocolMapping.Commands[Method]["returnType"];
/** The commands that need no parameters. */
type BareCommand = { [Method in Command]: undefined extends CommandParams<Method> ? Method : never }[Command];
type EventName = keyof ProtocolMapping.Events;
type EventParams<Name extends EventName> = ProtocolMapping.Events[Name][0];

interface DebuggeeHooks {
  /** Called when the owner presses Cancel in Chrome's debugging bar. */
  onCancelled(): void;
  /** Called when a `beforeunload` dialog opens, and with null when it closes. No script can report it. */
  onLeaveDialog?(dialog: PageDialog | null): void;
}

type OpenDialog = Pick<Protocol.Page.JavascriptDialogOpeningEvent, "type" | "message" | "defaultPrompt">;

/** The state that all `Debuggee`s of one tab share. */
interface Attachment {
  refCount: number;
  attached?: Promise<boolean>;
  attachError?: string;
  renderTimer?: ReturnType<typeof setTimeout>;
  dialog: Signal<OpenDialog | undefined>;
  choosers: FileChoosers;
  /** Aborts when the last `Debuggee` has ended. */
  released: AbortController;
}

function createAttachment(tabId: number): Attachment {
  const released = new AbortController();
  return { refCount: 0, dialog: signal(), choosers: new FileChoosers(tabId, released.signal), released };
}

const attachments = new Map<number, Attachment>();
/** Runs attaches and detaches one at a time, so that a pending detach cannot undo a later attach to its tab. */
const inOrder = serialQueue();

/** Whether remote control or an agent has the debugger attached to a tab. */
export const isDebuggerAttached = async (tabId: number): Promise<boolean> =>
  (await attachments.get(tabId)?.attached) === true;

/** Keeps a tab attached while its dialog is open. A later attachment could neither see nor answer that dialog. */
function holdUntilDialogCloses(tabId: number): void {
  const hold = new AbortController();
  const debuggee = new Debuggee(tabId, { onCancelled: () => undefined }, hold.signal);
  void waitUntil(() => !debuggee.dialog, hold.signal).then(() => hold.abort());
}

export class Debuggee {
  /** Set when the page turns a press into a native drag. */
  dragData: Protocol.Input.DragData | undefined;
  readonly #target: { tabId: number };
  readonly #signal: AbortSignal;
  readonly #shared: Attachment;

  /** Holds the tab until `lifetime` aborts. Call `attach` before the first command. */
  constructor(
    readonly tabId: number,
    hooks: DebuggeeHooks,
    lifetime: AbortSignal,
  ) {
    this.#target = { tabId };
    this.#signal = lifetime;
    const shared = attachments.get(tabId) ?? createAttachment(tabId);
    attachments.set(tabId, shared);
    shared.refCount++;
    this.#shared = shared;

    this.on("Input.dragIntercepted", ({ data }) => {
      this.dragData = data;
    });
    let isBeforeUnload = false;
    this.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }) => {
      isBeforeUnload = type === "beforeunload";
      if (isBeforeUnload) hooks.onLeaveDialog?.(BEFORE_UNLOAD_DIALOG);
      shared.dialog.value = { type, message, defaultPrompt: defaultPrompt || undefined };
    });
    this.on("Page.javascriptDialogClosed", () => {
      if (isBeforeUnload) hooks.onLeaveDialog?.(null);
      shared.dialog.value = undefined;
    });
    const onDetach = (source: chrome.debugger.Debuggee, reason: string) => {
      if (source.tabId !== tabId) return;
      clearTimeout(shared.renderTimer);
      shared.attached = shared.renderTimer = undefined;
      shared.dialog.value = undefined;
      if (reason === "canceled_by_user") hooks.onCancelled();
    };
    listen(chrome.debugger.onDetach, onDetach, lifetime);
    lifetime.addEventListener("abort", () => {
      if (shared.refCount === 1 && this.hasDialog) holdUntilDialogCloses(tabId);
      if (--shared.refCount > 0) return;
      attachments.delete(tabId);
      shared.released.abort();
      inOrder(() => chrome.debugger.detach(this.#target)).catch(() => undefined);
    });
  }

  /** The dialog that the page is showing. An effect that reads it runs again when it changes. */
  get dialog(): OpenDialog | undefined {
    return this.#shared.dialog.value;
  }

  get hasDialog(): boolean {
    return this.#shared.dialog.peek() !== undefined;
  }

  get choosers(): FileChoosers {
    return this.#shared.choosers;
  }

  /** Why Chrome last refused to attach. */
  get attachError(): string | undefined {
    return this.#shared.attachError;
  }

  /** Listens to a protocol event until `signal` aborts, by default for as long as the tab is held. */
  on<Name extends EventName>(
    name: Name,
    listener: (params: EventParams<Name>) => void,
    signal: AbortSignal = this.#signal,
  ): void {
    const onEvent = (source: chrome.debugger.DebuggerSession, method: string, params?: object) => {
      // Events with a session come from a cross-site frame.
      if (source.sessionId) return;
      if (source.tabId === this.#target.tabId && method === name) listener(params as EventParams<Name>);
    };
    listen(chrome.debugger.onEvent, onEvent, signal);
  }

  /** Attaches the debugger if need be. Returns false if Chrome refuses; the next call tries again. */
  async attach(): Promise<boolean> {
    this.#shared.attached ??= this.#enqueueAttach();
    const isAttached = await this.#shared.attached;
    if (!isAttached) this.#shared.attached = undefined;
    return isAttached;
  }

  /**
   * Keeps a background tab rendering for a while, with a tiny screencast that nobody reads. Otherwise Chrome
   * gives it one frame a second, and each mouse move waits for a frame.
   */
  keepRendering(): void {
    const shared = this.#shared;
    const screencast = { format: "jpeg", maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 } as const;
    if (!shared.renderTimer) this.call("Page.startScreencast", screencast).catch(() => undefined);
    clearTimeout(shared.renderTimer);
    shared.renderTimer = setTimeout(() => {
      shared.renderTimer = undefined;
      this.call("Page.stopScreencast").catch(() => undefined);
    }, KEEP_RENDERING_MS);
  }

  /** Sends a command and returns its result. */
  call<Method extends BareCommand>(method: Method): Promise<CommandResult<Method>>;
  call<Method extends Command>(
    method: Method,
    params: CommandParams<Method>,
    timeoutMs?: number,
  ): Promise<CommandResult<Method>>;
  async call(method: Command, params?: object, timeoutMs: number = COMMAND_TIMEOUT_MS): Promise<unknown> {
    if (this.#signal.aborted)
      throw new ToolError("CANCELLED", "The debugger session for this tab has ended.");
    return await withTimeout(timeoutMs, chrome.debugger.sendCommand(this.#target, method, { ...params }));
  }

  /** Like `call`, but gives no result, and also resolves if a dialog opens, which would block the answer. */
  async send<Method extends Command>(
    method: Method,
    params: CommandParams<Method>,
    timeoutMs?: number,
  ): Promise<void> {
    if (method === "Input.dispatchMouseEvent") this.keepRendering();
    await this.unlessDialogOpens(this.call(method, params, timeoutMs));
  }

  /** Settles as `work` does, or resolves to undefined once a dialog opens and so blocks the page. */
  async unlessDialogOpens<T>(work: Promise<T>): Promise<T | undefined> {
    const controller = new AbortController();
    const before = this.#shared.dialog.peek();
    const opened = waitUntil(() => this.dialog && this.dialog !== before, controller.signal);
    return await Promise.race([work, opened.then(() => undefined)]).finally(() => controller.abort());
  }

  #enqueueAttach(): Promise<boolean> {
    return inOrder(async () => {
      this.#signal.throwIfAborted();
      // A worker that Chrome stopped leaves its attachment behind.
      await chrome.debugger.detach(this.#target).catch(() => undefined);
      await chrome.debugger.attach(this.#target, "1.3");
      // Not awaited, since a page that shows a dialog answers nothing. With the focus emulated, a
      // tab in the background takes input and draws as if it were in front.
      this.send("Page.enable", {}).catch(() => undefined);
      this.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(() => undefined);
      return true;
    }).catch((error: unknown) => {
      this.#shared.attachError = errorMessage(error);
      return false;
    });
  }
}
