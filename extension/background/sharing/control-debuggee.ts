// Keeps remote control's debugger attached beside other extensions' frames, such as a password manager's menu.
// While a tab holds such a frame, Chrome detaches from it or refuses its commands.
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

/** Whether Chrome gave this error because of another extension's frame. */
export const isOtherExtensionError = (error: unknown): boolean => OTHER_EXTENSION.test(errorMessage(error));

export class ControlDebuggee extends Debuggee {
  #attaching: Promise<boolean> | undefined;
  /** Set while the way is being cleared for commands that Chrome turned away. */
  #recovering: Promise<boolean> | undefined;
  /** Resolves once every command so far has been answered. */
  #allAnswered: Promise<unknown> = Promise.resolve();

  /** Attaches, removing other extensions' frames if they are in the way. */
  override attach(): Promise<boolean> {
    this.#attaching ??= this.#attachWithRetries().finally(() => {
      this.#attaching = undefined;
    });
    return this.#attaching;
  }

  /** Sends a command, and again if Chrome turned it away because such a frame had just appeared. */
  override send<Method extends Command>(
    method: Method,
    params: CommandParams<Method>,
    timeoutMs?: number,
  ): Promise<void> {
    const send = () => this.#sendWithRetry(() => super.send(method, params, timeoutMs), method);
    // A key must not overtake one that is waiting to be sent again.
    const answered = this.#recovering ? this.#allAnswered.then(send) : send();
    this.#allAnswered = Promise.allSettled([this.#allAnswered, answered]).then(() => undefined);
    return answered;
  }

  async #sendWithRetry(send: () => Promise<void>, method: Command): Promise<void> {
    try {
      await send();
    } catch (error) {
      const inputError = method.startsWith("Input.") ? errorMessage(error) : "";
      // The page has this event, which may be what brought the frame up.
      if (inputError.startsWith("Detached while")) return;
      if (!isOtherExtensionError(error) && !inputError.includes("not attached")) throw error;
      this.#recovering ??= this.#removeFrames()
        .then(() => this.attach())
        .finally(() => {
          this.#recovering = undefined;
        });
      if (!(await this.#recovering)) throw new Error(this.attachError);
      await send();
    }
  }

  async #attachWithRetries(): Promise<boolean> {
    for (let attempt = 1; !(await super.attach()); attempt++) {
      if (!isOtherExtensionError(this.attachError) || attempt === MAX_ATTEMPTS) return false;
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
