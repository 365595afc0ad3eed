// Keeps remote control's debugger attached beside other extensions' frames, such as a password manager's menu.
// Chrome detaches from a tab that holds such a frame, and refuses to attach while it is there.
import { sleep } from "../../../web/util/async";
import { errorMessage } from "../../../web/util/errors";
import { type Command, type CommandParams, Debuggee } from "../platform/debuggee";
import { withTimeout } from "../platform/timeout";

const MAX_ATTEMPTS = 4;
const RETRY_MS = 50;
const SCRIPT_TIMEOUT_MS = 1000;
const OTHER_EXTENSION = /chrome-extension:\/\/ URL of different extension/;

/** Runs in each frame of the page, so it can use nothing from this module. */
function removeExtensionFrames(): void {
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const url = element instanceof HTMLIFrameElement ? element.src : "";
      if (url.startsWith("chrome-extension:") && !url.startsWith(chrome.runtime.getURL(""))) element.remove();
      const shadowRoot = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      if (shadowRoot) roots.push(shadowRoot);
    }
  }
}

export class ControlDebuggee extends Debuggee {
  #attaching: Promise<boolean> | undefined;

  /** Whether Chrome's last refusal to attach was because of another extension's frame. */
  get isBlockedByExtension(): boolean {
    return OTHER_EXTENSION.test(this.attachError ?? "");
  }

  /** Attaches, removing other extensions' frames if they are in the way. */
  override attach(): Promise<boolean> {
    this.#attaching ??= this.#attachWithRetries().finally(() => {
      this.#attaching = undefined;
    });
    return this.#attaching;
  }

  /** Sends a command. Input that Chrome turned away because such a frame had just appeared is sent again. */
  override async send<Method extends Command>(
    method: Method,
    params: CommandParams<Method>,
    timeoutMs?: number,
  ): Promise<void> {
    try {
      await super.send(method, params, timeoutMs);
    } catch (error) {
      const message = errorMessage(error);
      if (!method.startsWith("Input.")) throw error;
      // The page has this event, which may be what brought the frame up.
      if (/^Detached while/.test(message)) return;
      if (OTHER_EXTENSION.test(message)) await this.#removeFrames();
      else if (!/not attached/.test(message)) throw error;
      if (!(await this.attach())) throw error;
      await super.send(method, params, timeoutMs);
    }
  }

  async #attachWithRetries(): Promise<boolean> {
    for (let attempt = 1; !(await super.attach()); attempt++) {
      if (!this.isBlockedByExtension || attempt === MAX_ATTEMPTS) return false;
      await this.#removeFrames();
    }
    return true;
  }

  async #removeFrames(): Promise<void> {
    const target = { tabId: this.tabId, allFrames: true };
    const removal = chrome.scripting.executeScript({
      target,
      func: removeExtensionFrames,
      injectImmediately: true,
    });
    // The next attempt to attach shows whether it worked.
    await withTimeout(SCRIPT_TIMEOUT_MS, removal).catch(() => undefined);
    await sleep(RETRY_MS);
  }
}
