// A page with no tab or window, in which a test can call `chrome.*` for far less than a new tab costs.
import { EventEmitter, once } from "node:events";
import type { Browser, CDPSession } from "@playwright/test";

export class HiddenPage {
  readonly #replies = new EventEmitter();
  #lastId = 0;

  private constructor(
    private readonly browser: CDPSession,
    private readonly sessionId: string,
  ) {
    browser.on("Target.receivedMessageFromTarget", ({ message }) => {
      const reply = JSON.parse(message);
      this.#replies.emit(String(reply.id), reply);
    });
  }

  /** Playwright lists no such page, so its messages go through the browser's own session. */
  static async open(browser: Browser, url: string): Promise<HiddenPage> {
    const session = await browser.newBrowserCDPSession();
    const { targetId } = await session.send("Target.createTarget", {
      url: "about:blank",
      hidden: true,
      background: true,
    });
    const { sessionId } = await session.send("Target.attachToTarget", { targetId, flatten: false });
    const page = new HiddenPage(session, sessionId);
    await page.#send("Page.navigate", { url });
    return page;
  }

  /** Runs a function in the page. Its argument and result travel as JSON. */
  async evaluate(run: (argument) => unknown, argument?: unknown) {
    const expression = `(${run})(${JSON.stringify(argument)})`;
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.#send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  }

  async #send(method: string, params: object) {
    const id = ++this.#lastId;
    const message = JSON.stringify({ id, method, params });
    const [[{ result, error }]] = await Promise.all([
      once(this.#replies, String(id)),
      this.browser.send("Target.sendMessageToTarget", { sessionId: this.sessionId, message }),
    ]);
    if (error) throw new Error(error.message);
    return result;
  }
}
