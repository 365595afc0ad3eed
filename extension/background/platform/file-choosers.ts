// Keeps a tab's file choosers off the owner's screen, and gives files to the inputs that opened them.
// The files are built in the page's memory, and never written to the owner's disk.
import type { Protocol } from "devtools-protocol";
import type { FileInfo } from "../../../web/relay/protocol/files";
import { listen } from "./scoped";
import { withTimeout } from "./timeout";

/** Chrome lets a page open a chooser for 5 s after input. Later ones are the owner's own. */
export const INTERCEPT_MS = 6000;
const FIND_FRAMES_TIMEOUT_MS = 500;
const COMMAND_TIMEOUT_MS = 10_000;
const AUTO_ATTACH = {
  autoAttach: true,
  waitForDebuggerOnStart: false,
  flatten: true,
  filter: [{ type: "iframe" }],
};

/** A tab's debugger session, or with a `sessionId` that of one of its cross-site frames. */
type Session = chrome.debugger.DebuggerSession;

const send = (session: Session, method: string, params: Record<string, unknown> = {}): Promise<unknown> =>
  withTimeout(COMMAND_TIMEOUT_MS, chrome.debugger.sendCommand(session, method, params));

/** The address of a frame of a session, by the debugger's id for it. Undefined if the frame has gone. */
export async function frameUrl(session: Session, frameId: string): Promise<string | undefined> {
  const { frameTree } = (await send(session, "Page.getFrameTree")) as Protocol.Page.GetFrameTreeResponse;
  const trees = [frameTree];
  for (const { childFrames = [] } of trees) trees.push(...childFrames);
  return trees.find(({ frame }) => frame.id === frameId)?.frame.url;
}

/** The object in the page that collects an upload. */
interface Upload {
  input: HTMLInputElement;
  parts: Uint8Array<ArrayBuffer>[];
}

// These five run in the page, so they can use nothing from this module.
function createUpload(this: HTMLInputElement): Upload {
  return { input: this, parts: [] };
}

function describeInput(this: Upload): { accept: string; multiple: boolean; isFolder: boolean } {
  return { accept: this.input.accept, multiple: this.input.multiple, isFolder: this.input.webkitdirectory };
}

function isInputWithin(this: Upload, selectors: string[]): boolean {
  for (let at: Element | undefined = this.input; at; at = (at.getRootNode() as ShadowRoot).host)
    if (selectors.some((selector) => at?.closest(selector))) return true;
  return false;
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

async function callInPage(
  session: Session,
  objectId: string | undefined,
  method: (...args: never[]) => unknown,
  args: unknown[] = [],
): Promise<Protocol.Runtime.RemoteObject> {
  const { result, exceptionDetails } = (await send(session, "Runtime.callFunctionOn", {
    objectId,
    functionDeclaration: String(method),
    arguments: args.map((value) => ({ value })),
    returnByValue: method !== createUpload,
  })) as Protocol.Runtime.CallFunctionOnResponse;
  if (exceptionDetails) throw new Error(exceptionDetails.text);
  return result;
}

/** The file input whose chooser was intercepted. It need not be in the document. */
export interface ChooserInput {
  /** The debugger's id for its frame. */
  frameId: string;
  accept: string;
  multiple: boolean;
  frameUrl(): Promise<string | undefined>;
  /** Whether it is, or is inside, an element that matches one of `selectors`. */
  isWithin(selectors: string[]): Promise<boolean>;
  /** Adds bytes to the upload. `isFirst` discards earlier ones. */
  append(base64: string, isFirst: boolean): Promise<unknown>;
  /** Splits the bytes into `files`, and puts them on the input. No files cancel the chooser. */
  finish(files: FileInfo[]): Promise<unknown>;
}

/** Rejects for a chooser that asks for a folder, or that has no input, as `showOpenFilePicker` opens. */
async function resolveInput(
  session: Session,
  { backendNodeId, frameId }: Protocol.Page.FileChooserOpenedEvent,
): Promise<ChooserInput> {
  const node = (await send(session, "DOM.resolveNode", {
    backendNodeId,
  })) as Protocol.DOM.ResolveNodeResponse;
  const { objectId } = await callInPage(session, node.object.objectId, createUpload);
  const { accept, multiple, isFolder } = (await callInPage(session, objectId, describeInput)).value;
  if (isFolder) throw new TypeError("the chooser asks for a folder");
  return {
    frameId,
    accept: String(accept),
    multiple: multiple === true,
    frameUrl: () => frameUrl(session, frameId),
    isWithin: async (selectors) => (await callInPage(session, objectId, isInputWithin, [selectors])).value,
    append: (base64, isFirst) => callInPage(session, objectId, appendPart, [base64, isFirst]),
    finish: (files) => callInPage(session, objectId, finishUpload, [files]),
  };
}

/** Intercepts the choosers of one tab, for all who share its debugger attachment. */
export class FileChoosers {
  /** The debugger sessions of the tab's cross-site frames. */
  readonly #frameSessions = new Set<string>();
  /** Set while choosers are intercepted. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly tabId: number,
    ended: AbortSignal,
  ) {
    ended.addEventListener("abort", () => clearTimeout(this.#timer));
    const onEvent = (source: Session, method: string, params?: object) => {
      if (source.tabId !== tabId) return;
      if (method === "Target.attachedToTarget")
        this.#addFrame(params as Protocol.Target.AttachedToTargetEvent);
      if (method === "Target.detachedFromTarget")
        this.#frameSessions.delete((params as Protocol.Target.DetachedFromTargetEvent).sessionId);
    };
    listen(chrome.debugger.onEvent, onEvent, ended);
    const onDetach = (source: chrome.debugger.Debuggee) => {
      if (source.tabId !== tabId) return;
      this.#frameSessions.clear();
      this.stop();
    };
    listen(chrome.debugger.onDetach, onDetach, ended);
  }

  /** Calls `listener` for each intercepted chooser. Its promise rejects if the chooser cannot be given files. */
  onOpened(listener: (input: Promise<ChooserInput>) => void, signal: AbortSignal): void {
    const onEvent = (source: Session, method: string, params?: object) => {
      if (source.tabId !== this.tabId || method !== "Page.fileChooserOpened") return;
      const session = { tabId: this.tabId, sessionId: source.sessionId };
      listener(resolveInput(session, params as Protocol.Page.FileChooserOpenedEvent));
    };
    listen(chrome.debugger.onEvent, onEvent, signal);
  }

  /** Intercepts choosers for a while. Call it before input that may open one. */
  async intercept(): Promise<void> {
    const isIntercepting = this.#timer !== undefined;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.stop(), INTERCEPT_MS);
    if (isIntercepting) return;
    const enabling = [undefined, ...this.#frameSessions].map((id) => this.#setIntercepting(id, true));
    // One hung frame must not hold up input.
    await withTimeout(FIND_FRAMES_TIMEOUT_MS, Promise.all([...enabling, this.#findFrames()])).catch(
      () => undefined,
    );
  }

  /** Lets choosers open on the owner's screen again. */
  stop(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const sessionId of [undefined, ...this.#frameSessions]) void this.#setIntercepting(sessionId, false);
  }

  /** Attaches to the cross-site frames. Chrome announces a session's frames before it answers. */
  async #findFrames(): Promise<void> {
    const { tabId } = this;
    await send({ tabId }, "Target.setAutoAttach", AUTO_ATTACH);
    // The loop also visits the sessions that are added while it runs.
    for (const sessionId of this.#frameSessions)
      await send({ tabId, sessionId }, "Target.setAutoAttach", AUTO_ATTACH);
  }

  #addFrame({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    // Such as Chrome's own PDF viewer.
    if (targetInfo.url.startsWith("chrome-extension:")) return;
    this.#frameSessions.add(sessionId);
    const session = { tabId: this.tabId, sessionId };
    // A frame may go at any time. With `Page` enabled, it also announces its downloads.
    send(session, "Page.enable").catch(() => undefined);
    if (this.#timer) void this.#setIntercepting(sessionId, true);
    send(session, "Target.setAutoAttach", AUTO_ATTACH).catch(() => undefined);
  }

  async #setIntercepting(sessionId: string | undefined, enabled: boolean): Promise<void> {
    await send({ tabId: this.tabId, sessionId }, "Page.setInterceptFileChooserDialog", { enabled }).catch(
      () => {
        // Chrome refuses while another extension has a frame in the tab. The next input tries again.
        if (enabled && !sessionId) this.stop();
      },
    );
  }
}
