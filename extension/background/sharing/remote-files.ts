// Takes over the file choosers that a controller's input opens, and gives them the controller's files.
// The files are built in the page's memory, and never written to the owner's disk.
import { signal } from "@preact/signals-core";
import type { Protocol } from "devtools-protocol";
import {
  type FileChooser,
  type FileCommand,
  type FileInfo,
  MAX_ACCEPT_CHARS,
  MAX_UPLOAD_BYTES,
} from "../../../web/relay/protocol/files";
import { serialQueue } from "../../../web/util/async";
import { Debuggee } from "../platform/debuggee";
import { listen } from "../platform/scoped";
import { withTimeout } from "../platform/timeout";
import type { Outcome } from "./input-injector";

/** Chrome lets a page open a chooser for 5 s after input. Later ones are the owner's own. */
const INTERCEPT_MS = 6000;
const FIND_FRAMES_TIMEOUT_MS = 500;
const COMMAND_TIMEOUT_MS = 10_000;
/** Parts past this many unhandled ones are refused. */
const MAX_QUEUED_PARTS = 32;
const AUTO_ATTACH = {
  autoAttach: true,
  waitForDebuggerOnStart: false,
  flatten: true,
  filter: [{ type: "iframe" }],
};

/** The object in the page that collects an upload. */
interface Upload {
  input: HTMLInputElement;
  parts: Uint8Array<ArrayBuffer>[];
}

// These four run in the page, so they can use nothing from this module.
function createUpload(this: HTMLInputElement): Upload {
  return { input: this, parts: [] };
}

function describeInput(this: Upload): { accept: string; multiple: boolean; isFolder: boolean } {
  return { accept: this.input.accept, multiple: this.input.multiple, isFolder: this.input.webkitdirectory };
}

function appendPart(this: Upload, base64: string, isFirst: boolean): void {
  if (isFirst) this.parts = [];
  const binary = atob(base64);
  this.parts.push(new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index)));
}

function finishUpload(this: Upload, files: FileInfo[]): void {
  const [content, transfer] = [new Blob(this.parts.splice(0)), new DataTransfer()];
  let offset = 0;
  for (const { name, type, size } of files) {
    transfer.items.add(new File([content.slice(offset, offset + size)], name, { type }));
    offset += size;
  }
  if (files.length > 0) this.input.files = transfer.files;
  // After a delay, since a listener that opens a dialog would hold up the answer.
  setTimeout(() => {
    for (const type of files.length > 0 ? ["input", "change"] : ["cancel"])
      this.input.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  });
}

/** A chooser, with the debugger session of its frame and the id of its `Upload` there. */
interface OpenChooser {
  chooser: FileChooser;
  frameId: string;
  sessionId: string | undefined;
  objectId: string | undefined;
}

export class RemoteFiles {
  readonly open = signal<OpenChooser | undefined>();
  /** The debugger sessions of the tab's cross-site frames. */
  readonly #frameSessions = new Set<string>();
  readonly #inOrder = serialQueue();
  #queued = 0;
  /** Set while choosers are intercepted. */
  #interceptTimer: ReturnType<typeof setTimeout> | undefined;

  /** Serves a tab until `ended` aborts. `onUnsupported` is called for a chooser that cannot be given files. */
  constructor(
    private readonly tabId: number,
    private readonly onUnsupported: () => void,
    ended: AbortSignal,
  ) {
    // Added before the debugger's own listener, which detaches.
    ended.addEventListener("abort", () => {
      this.#stopIntercepting();
      // An agent may keep the attachment, and frames that stayed attached would not be announced again.
      const stop = { autoAttach: false, waitForDebuggerOnStart: false };
      this.#send(undefined, "Target.setAutoAttach", stop).catch(() => undefined);
    });
    // An open chooser lasts only as long as the attachment.
    new Debuggee(tabId, { onCancelled: () => undefined }, ended);
    listen(
      chrome.debugger.onEvent,
      (source, method, params) => source.tabId === tabId && this.#onEvent(source.sessionId, method, params),
      ended,
    );
    const onDetach = (source: chrome.debugger.Debuggee) => {
      if (source.tabId !== tabId) return;
      this.#frameSessions.clear();
      this.#stopIntercepting();
      this.open.value = undefined;
    };
    listen(chrome.debugger.onDetach, onDetach, ended);
  }

  /** Intercepts choosers for a while. Call it before input that may open one. */
  async intercept(): Promise<void> {
    const isIntercepting = this.#interceptTimer !== undefined;
    clearTimeout(this.#interceptTimer);
    this.#interceptTimer = setTimeout(() => this.#stopIntercepting(), INTERCEPT_MS);
    if (isIntercepting) return;
    // One hung frame must not hold up input.
    await withTimeout(FIND_FRAMES_TIMEOUT_MS, this.#findFrames()).catch(() => undefined);
    for (const sessionId of [undefined, ...this.#frameSessions]) this.#setIntercepting(sessionId, true);
  }

  /** Attaches to the cross-site frames. Chrome announces a session's frames before it answers. */
  async #findFrames(): Promise<void> {
    await this.#send(undefined, "Target.setAutoAttach", AUTO_ATTACH);
    // The loop also visits the sessions that are added while it runs.
    for (const sessionId of this.#frameSessions)
      await this.#send(sessionId, "Target.setAutoAttach", AUTO_ATTACH);
  }

  async perform(command: FileCommand): Promise<Outcome> {
    if (this.#queued >= MAX_QUEUED_PARTS) return "flooded";
    this.#queued++;
    const outcome = await this.#inOrder(() => this.#perform(command));
    this.#queued--;
    return outcome;
  }

  async #perform(command: FileCommand): Promise<Outcome> {
    const open = this.open.peek();
    if (open?.chooser.id !== command.chooser) return "no-chooser";
    const next = await this.#apply(open, command).catch(() => "file-failed" as const);
    if (this.open.peek() === open) this.open.value = typeof next === "object" ? next : undefined;
    return typeof next === "string" ? next : undefined;
  }

  /** Returns the chooser as it is after the command, or undefined if it is done. Throws if bytes are missing. */
  async #apply(open: OpenChooser, command: FileCommand): Promise<OpenChooser | undefined> {
    const { chooser } = open;
    if (command.type === "file-part") {
      const received = command.offset + atob(command.data).length;
      if (![0, chooser.received].includes(command.offset) || received > MAX_UPLOAD_BYTES)
        throw new RangeError("the part does not fit");
      await this.#callInPage(open, appendPart, [command.data, command.offset === 0]);
      return { ...open, chooser: { ...chooser, received } };
    }
    const { files } = command;
    const total = files.reduce((sum, { size }) => sum + size, 0);
    if ((total > 0 && total !== chooser.received) || (files.length > 1 && !chooser.multiple))
      throw new RangeError("the files do not fit");
    await this.#callInPage(open, finishUpload, [files]);
    return undefined;
  }

  #onEvent(sessionId: string | undefined, method: string, params: unknown): void {
    if (method === "Target.attachedToTarget") {
      const frameSession = (params as Protocol.Target.AttachedToTargetEvent).sessionId;
      this.#frameSessions.add(frameSession);
      if (this.#interceptTimer) this.#setIntercepting(frameSession, true);
    } else if (method === "Target.detachedFromTarget") {
      this.#frameSessions.delete((params as Protocol.Target.DetachedFromTargetEvent).sessionId);
    } else if (method === "Page.frameNavigated") {
      const { frame } = params as Protocol.Page.FrameNavigatedEvent;
      if (!frame.parentId || frame.id === this.open.peek()?.frameId) this.open.value = undefined;
    } else if (method === "Page.fileChooserOpened") {
      this.#onOpened(sessionId, params as Protocol.Page.FileChooserOpenedEvent).catch(this.onUnsupported);
    }
  }

  /** Offers a chooser to the controller. Rejects for one without an input, as `showOpenFilePicker` opens. */
  async #onOpened(
    sessionId: string | undefined,
    { backendNodeId, frameId }: Protocol.Page.FileChooserOpenedEvent,
  ): Promise<void> {
    const node = await this.#send(sessionId, "DOM.resolveNode", { backendNodeId });
    const input = { sessionId, objectId: (node as Protocol.DOM.ResolveNodeResponse).object.objectId };
    const upload = { sessionId, objectId: (await this.#callInPage(input, createUpload)).objectId };
    const { accept, multiple, isFolder } = (await this.#callInPage(upload, describeInput, [], true)).value;
    if (isFolder) throw new TypeError("the chooser asks for a folder");
    const chooser = {
      id: crypto.randomUUID(),
      accept: String(accept).length > MAX_ACCEPT_CHARS ? "" : String(accept),
      multiple: multiple === true,
      received: 0,
    };
    this.open.value = { ...upload, frameId, chooser };
  }

  async #callInPage(
    { sessionId, objectId }: Pick<OpenChooser, "sessionId" | "objectId">,
    method: (...args: never[]) => unknown,
    args: unknown[] = [],
    returnByValue = false,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const { result, exceptionDetails } = (await this.#send(sessionId, "Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: String(method),
      arguments: args.map((value) => ({ value })),
      returnByValue,
    })) as Protocol.Runtime.CallFunctionOnResponse;
    if (exceptionDetails) throw new Error(exceptionDetails.text);
    return result;
  }

  #stopIntercepting(): void {
    if (this.#interceptTimer === undefined) return;
    clearTimeout(this.#interceptTimer);
    this.#interceptTimer = undefined;
    for (const sessionId of [undefined, ...this.#frameSessions]) this.#setIntercepting(sessionId, false);
  }

  #setIntercepting(sessionId: string | undefined, enabled: boolean): void {
    // A frame may go at any time.
    if (sessionId && enabled) this.#send(sessionId, "Page.enable", {}).catch(() => undefined);
    this.#send(sessionId, "Page.setInterceptFileChooserDialog", { enabled }).catch(() => {
      // Chrome refuses while another extension has a frame in the tab. The next input tries again.
      if (enabled && !sessionId) this.#stopIntercepting();
    });
  }

  #send(sessionId: string | undefined, method: string, params: Record<string, unknown>): Promise<unknown> {
    const target = { tabId: this.tabId, sessionId };
    return withTimeout(COMMAND_TIMEOUT_MS, chrome.debugger.sendCommand(target, method, params));
  }
}
