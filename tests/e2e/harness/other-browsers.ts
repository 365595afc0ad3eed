// Starts WebKit and Firefox as viewers. Playwright drives only its own builds of them, so these are the
// system's: WebKitGTK through WebDriver, and Firefox through WebDriver BiDi.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import WebSocket from "ws";
import { nextFrame } from "./control";
import { freePort } from "./server";

/** The commands that both protocols have. */
interface Driver {
  goto(url: string): Promise<unknown>;
  /** Resolves with the value of a JavaScript expression, which must be a string or a promise of one. */
  run(expression: string): Promise<string>;
  /** Performs WebDriver input actions. */
  perform(actions: object[]): Promise<unknown>;
  /** Returns a PNG of the viewport, in Base64. */
  screenshot(): Promise<string>;
  resize(width: number, height: number): Promise<unknown>;
}

/** With no name resolving, Firefox can reach only addresses that a test gives it. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.update.disabledForTesting": true,
  "app.normandy.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "toolkit.telemetry.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "browser.newtabpage.enabled": false,
  "dom.ipc.processPrelaunch.enabled": false,
};

/** WebDriver's codes for keys that type no character. */
export const KEYS = { Enter: "\uE007", Backspace: "\uE003" };

export class OtherBrowser {
  readonly #home = mkdtempSync(join(tmpdir(), "fsb-viewer-"));
  readonly #children: ChildProcess[] = [];
  #driver!: Driver;

  constructor(readonly name: "WebKit" | "Firefox") {}

  async start(): Promise<this> {
    this.#driver = await (this.name === "WebKit" ? this.#startWebKit() : this.#startFirefox());
    return this;
  }

  async goto(url: string): Promise<void> {
    await this.#driver.goto(url);
  }

  /** Calls `script` in the page. Its arguments and its result must be JSON. */
  async evaluate(script: string | ((...args) => unknown), ...args: unknown[]) {
    const call = `(async () => JSON.stringify([await (${script})(...${JSON.stringify(args)})]))()`;
    return JSON.parse(await this.#driver.run(call))[0];
  }

  async click([x, y]: number[]): Promise<void> {
    const move = { type: "pointerMove", x: Math.round(x), y: Math.round(y) };
    const actions = [move, { type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }];
    await this.#driver.perform([{ type: "pointer", id: "mouse", actions }]);
  }

  async wheel([x, y]: number[], deltaY: number): Promise<void> {
    const actions = [{ type: "scroll", x: Math.round(x), y: Math.round(y), deltaX: 0, deltaY }];
    await this.#driver.perform([{ type: "wheel", id: "wheel", actions }]);
  }

  async type(text: string): Promise<void> {
    const actions = [...text].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    await this.#driver.perform([{ type: "key", id: "keyboard", actions }]);
  }

  async screenshot(): Promise<Buffer> {
    // WebKit gives the last frame that it drew.
    await this.evaluate(nextFrame);
    return Buffer.from(await this.#driver.screenshot(), "base64");
  }

  async setViewportSize({ width, height }: { width: number; height: number }): Promise<void> {
    await this.#driver.resize(width, height);
  }

  /** Ends the processes that it started. WebKit's own end with their display. */
  async close(): Promise<void> {
    for (const child of this.#children.reverse()) {
      if (!child.pid || child.exitCode !== null || child.signalCode) continue;
      child.kill();
      await once(child, "exit");
    }
    await rm(this.#home, { recursive: true, force: true, maxRetries: 10 });
  }

  async #spawn(program: string, args: string[], env = {}, stdio: SpawnOptions["stdio"] = "ignore") {
    const options = { env: { PATH: process.env.PATH, HOME: this.#home, ...env }, stdio };
    const child = spawn(program, args, options);
    this.#children.push(child);
    await once(child, "spawn").catch((cause) => {
      throw new Error(`Cannot run ${program}: use tests/run e2e, which installs it`, { cause });
    });
    return child;
  }

  async #startWebKit(): Promise<Driver> {
    const screen = ["-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp"];
    const xvfb = await this.#spawn("Xvfb", screen, {}, ["ignore", "pipe", "ignore"]);
    const display = String((await once(xvfb.stdout, "data"))[0]).trim();
    const port = await freePort();
    await this.#spawn("WebKitWebDriver", [`--port=${port}`], {
      DISPLAY: `:${display}`,
      // It needs no session bus and no screen reader.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
    });
    let base = `http://127.0.0.1:${port}`;
    const send = async (path: string, body?: object) => {
      const response = await fetch(base + path, body && { method: "POST", body: JSON.stringify(body) });
      const { value } = await response.json();
      if (!response.ok) throw new Error(`WebKit: ${path}: ${value.error}: ${value.message}`);
      return value;
    };
    await expect(() => send("/status")).toPass({ intervals: [50] });
    base += `/session/${(await send("/session", { capabilities: {} })).sessionId}`;
    const run = (expression: string) => send("/execute/sync", { script: `return ${expression}`, args: [] });
    return {
      goto: (url) => send("/url", { url }),
      run,
      perform: (actions) => send("/actions", { actions }),
      screenshot: () => send("/screenshot"),
      async resize(width, height) {
        const [across, down] = await run("[outerWidth - innerWidth, outerHeight - innerHeight]");
        await send("/window/rect", { width: width + across, height: height + down });
      },
    };
  }

  async #startFirefox(): Promise<Driver> {
    const lines = Object.entries(FIREFOX_PREFERENCES).map(
      ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
    );
    writeFileSync(join(this.#home, "user.js"), lines.join(""));
    const port = await freePort();
    const args = ["--headless", "--no-remote", "--profile", this.#home, `--remote-debugging-port=${port}`];
    const env = { MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" };
    await this.#spawn(process.env.FIREFOX ?? "firefox-esr", args, env);
    let socket: WebSocket;
    await expect(async () => {
      socket = new WebSocket(`ws://127.0.0.1:${port}/session`);
      await once(socket, "open");
    }).toPass({ intervals: [100] });
    // Killing Firefox resets the connection.
    socket.on("error", () => socket.terminate());
    socket.on("message", (data) => {
      const reply = JSON.parse(String(data));
      socket.emit(`reply ${reply.id}`, reply);
    });
    let lastId = 0;
    const send = async (method: string, params: object) => {
      socket.send(JSON.stringify({ id: ++lastId, method, params }));
      const [{ result, error, message }] = await once(socket, `reply ${lastId}`);
      const failure = error ? `${error}: ${message}` : result.exceptionDetails?.text;
      if (failure) throw new Error(`Firefox: ${method}: ${failure}`);
      return result;
    };
    await send("session.new", { capabilities: {} });
    const { context } = await send("browsingContext.create", { type: "tab" });
    return {
      goto: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
      run: async (expression) =>
        (await send("script.evaluate", { expression, target: { context }, awaitPromise: true })).result.value,
      perform: (actions) => send("input.performActions", { context, actions }),
      screenshot: async () => (await send("browsingContext.captureScreenshot", { context })).data,
      resize: (width, height) =>
        send("browsingContext.setViewport", { context, viewport: { width, height } }),
    };
  }
}
