// The browser that is shared, as its owner uses it: Chromium with the extension, driven through its own pages.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContext, Page, Worker } from "@playwright/test";
import { type Launched, launchAutomated, launchNatural } from "./chromium";
import { HiddenPage } from "./hidden-page";
import { freePort, type Server } from "./server";

export interface OwnerOptions {
  /** Keep Chromium's throttling, real tab visibility and back/forward cache. */
  natural?: boolean;
  /** The server that the extension points at, if not the one that writes it. */
  serverUrl?: string;
  /** By default a free one, so that no test meets a real MCP server. */
  bridgePort?: number;
  /** The one outside host that it may reach: a model's, when a user scores it. */
  reachable?: string;
  /** The folder of a second extension to load. It must have no service worker. */
  otherExtension?: string;
  /** The version in its manifest, if not the server's. */
  version?: string;
  /** Further switches for Chromium, unless it is `natural`. */
  args?: string[];
}

export class Owner {
  bridgePort: number | undefined;
  readonly #folder = mkdtempSync(join(tmpdir(), "fsb-owner-"));
  readonly #launch: typeof launchAutomated;
  #browser!: Launched;
  #hiddenPage!: HiddenPage;
  #origin = "";

  constructor(
    server: Server,
    { natural, serverUrl, bridgePort, reachable, otherExtension, version, args }: OwnerOptions = {},
  ) {
    this.bridgePort = bridgePort;
    this.#launch = natural
      ? launchNatural
      : (profile, ours) =>
          launchAutomated(profile, otherExtension ? `${ours},${otherExtension}` : ours, reachable, args);
    server.writeExtension(join(this.#folder, "extension"), serverUrl);
    const manifest = join(this.#folder, "extension", "manifest.json");
    if (version)
      writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, "utf8")), version }));
  }

  get context(): BrowserContext {
    return this.#browser.context;
  }

  async start(): Promise<this> {
    this.bridgePort ??= await freePort();
    const config = join(this.#folder, "extension", "config.json");
    writeFileSync(
      config,
      JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), bridgePort: this.bridgePort }),
    );
    this.#browser = await this.#launch(join(this.#folder, "profile"), join(this.#folder, "extension"));
    this.#origin = `chrome-extension://${new URL((await this.worker()).url()).host}`;
    this.#hiddenPage = await HiddenPage.open(this.context.browser(), `${this.#origin}/manifest.json`);
    return this;
  }

  /** Quits Chromium and starts it again with the same profile. */
  async restart(): Promise<void> {
    await this.#browser.close();
    await this.start();
  }

  /** The extension's service worker, where `evaluate` can call `chrome.*`. */
  async worker(): Promise<Worker> {
    const ours = (worker: Worker) => worker.url().startsWith("chrome-extension:");
    return this.context.serviceWorkers().find(ours) ?? this.context.waitForEvent("serviceworker", ours);
  }

  /** Opens `url` in a new tab, which becomes the active one. */
  async open(url: string): Promise<Page> {
    const tab = await this.context.newPage();
    await tab.goto(url);
    return tab;
  }

  popup(): Promise<Page> {
    return this.open(`${this.#origin}/popup.html`);
  }

  panel(): Promise<Page> {
    return this.open(`${this.#origin}/panel.html`);
  }

  options(section = "settings"): Promise<Page> {
    return this.open(`${this.#origin}/options.html#${section}`);
  }

  /** Makes a pairing code, as the popup's button does. */
  async pair(scope: "view" | "control" = "control"): Promise<string> {
    await this.service("sharing", "pair", scope);
    return (await this.status()).pairing.code;
  }

  /** Makes a view-only link, as the popup's button does, and returns its URL. */
  async makeLink(): Promise<string> {
    return (await this.service("account", "createLink", 3600, "", false)).url;
  }

  /** Gets the URL of a view-only link that is not encrypted, as stock and scripted viewers need. */
  async makePlainLink(): Promise<string> {
    return (await this.service("account", "createLink", 3600, "Stock viewer", true)).url;
  }

  /** Fills fields of the options page by label, and saves. */
  async configure(fields: Record<string, string>): Promise<void> {
    const options = await this.options();
    for (const [label, value] of Object.entries(fields)) await options.getByLabel(label).fill(value);
    await options.getByRole("button", { name: "Save" }).click();
    await options.getByText("Saved").waitFor();
    await options.close();
  }

  /** Starts the worker if Chrome has stopped it, as its alarm would within 30 s. */
  async wake(): Promise<void> {
    await this.#send({});
  }

  /** Calls one of the worker's services, as the extension's pages do. */
  async service(service: string, method: string, ...args: unknown[]) {
    const { value, error } = await this.#send({ service, method, args });
    if (error) throw new Error(error);
    return value;
  }

  /** What the worker tells the extension's pages. */
  status() {
    return this.#hiddenPage.evaluate(async () => {
      const port = chrome.runtime.connect({ name: "status" });
      const status = await new Promise((resolve) => port.onMessage.addListener(resolve));
      port.disconnect();
      return status;
    });
  }

  /** Saves settings by name, without the form. */
  async change(changes: object): Promise<void> {
    await this.service("settings", "save", { ...(await this.status()).settings, ...changes });
  }

  #send(message: object) {
    return this.#hiddenPage.evaluate((message) => chrome.runtime.sendMessage(message), message);
  }

  /** The worker's alarms, but for the one that looks for `fsb mcp` on this machine. */
  async serverAlarms(): Promise<string[]> {
    const alarms = await (await this.worker()).evaluate(() => chrome.alarms.getAll());
    return alarms.map(({ name }) => name).filter((name) => name !== "bridge");
  }

  async badge(): Promise<string> {
    return (await this.worker()).evaluate(() => chrome.action.getBadgeText({}));
  }

  /** Stops the service worker, as Chrome may at any time. The next event starts it again. */
  async evictWorker(): Promise<void> {
    const session = await this.context.newCDPSession(this.context.pages()[0] as Page);
    await session.send("ServiceWorker.enable");
    await session.send("ServiceWorker.stopAllWorkers");
    await session.detach();
  }

  /** Back to a fresh install with one blank tab, which is much quicker than a new browser. */
  async reset(): Promise<void> {
    const [first, ...others] = this.context.pages() as [Page, ...Page[]];
    await Promise.all(others.map((tab) => tab.close()));
    if (first.url() !== "about:blank") await first.goto("about:blank");
    // The worker first takes the events of those tabs, which would otherwise start it again.
    await this.wake();
    await this.evictWorker();
    await this.#hiddenPage.evaluate(async () => {
      for (const { name } of await indexedDB.databases()) {
        await new Promise((done) =>
          indexedDB.deleteDatabase(name as string).addEventListener("success", done),
        );
      }
      await Promise.all([chrome.storage.local.clear(), chrome.storage.session.clear()]);
    });
    await Promise.all([this.wake(), this.context.clearCookies()]);
  }

  async close(): Promise<void> {
    await this.#browser.close();
    // Chromium's helpers may still be writing.
    await rm(this.#folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
