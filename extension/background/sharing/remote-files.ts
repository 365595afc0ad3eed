// Takes over the file choosers that a controller's input opens, and gives them the controller's files.
import { signal } from "@preact/signals-core";
import type { Protocol } from "devtools-protocol";
import {
  type FileChooser,
  type FileCommand,
  MAX_ACCEPT_CHARS,
  MAX_UPLOAD_BYTES,
} from "../../../web/relay/protocol/files";
import { serialQueue } from "../../../web/util/async";
import { Debuggee } from "../platform/debuggee";
import type { ChooserInput } from "../platform/file-choosers";
import { listen } from "../platform/scoped";
import type { Outcome } from "./input-injector";

/** Parts past this many unhandled ones are refused. */
const MAX_QUEUED_PARTS = 32;

/** A chooser as the controller is told of it, with its input in the page. */
interface OpenChooser {
  chooser: FileChooser;
  input: ChooserInput;
}

export class RemoteFiles {
  readonly open = signal<OpenChooser | undefined>();
  readonly #debuggee: Debuggee;
  readonly #inOrder = serialQueue();
  #queued = 0;

  /** Serves a tab until `ended` aborts. `onUnsupported` is called for a chooser that cannot be given files. */
  constructor(tabId: number, onUnsupported: () => void, ended: AbortSignal) {
    // Added before the debugger's own listener, which detaches.
    ended.addEventListener("abort", () => this.#debuggee.choosers.stop());
    // An open chooser lasts only as long as the attachment.
    this.#debuggee = new Debuggee(tabId, { onCancelled: () => undefined }, ended);
    this.#debuggee.choosers.onOpened((input) => input.then((one) => this.#offer(one), onUnsupported), ended);
    const onEvent = (source: chrome.debugger.Debuggee, method: string, params?: object) => {
      if (source.tabId !== tabId || method !== "Page.frameNavigated") return;
      const { frame } = params as Protocol.Page.FrameNavigatedEvent;
      if (!frame.parentId || frame.id === this.open.peek()?.input.frameId) this.open.value = undefined;
    };
    listen(chrome.debugger.onEvent, onEvent, ended);
    const onDetach = (source: chrome.debugger.Debuggee) => {
      if (source.tabId === tabId) this.open.value = undefined;
    };
    listen(chrome.debugger.onDetach, onDetach, ended);
  }

  /** Intercepts choosers for a while. Call it before input that may open one. */
  intercept(): Promise<void> {
    return this.#debuggee.choosers.intercept();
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
  async #apply({ chooser, input }: OpenChooser, command: FileCommand): Promise<OpenChooser | undefined> {
    if (command.type === "file-part") {
      const received = command.offset + atob(command.data).length;
      if (![0, chooser.received].includes(command.offset) || received > MAX_UPLOAD_BYTES)
        throw new RangeError("the part does not fit");
      await input.append(command.data, command.offset === 0);
      return { input, chooser: { ...chooser, received } };
    }
    const { files } = command;
    const total = files.reduce((sum, { size }) => sum + size, 0);
    if ((total > 0 && total !== chooser.received) || (files.length > 1 && !chooser.multiple))
      throw new RangeError("the files do not fit");
    await input.finish(files);
    return undefined;
  }

  #offer(input: ChooserInput): void {
    const accept = input.accept.length > MAX_ACCEPT_CHARS ? "" : input.accept;
    const chooser = { id: crypto.randomUUID(), accept, multiple: input.multiple, received: 0 };
    this.open.value = { input, chooser };
  }
}
