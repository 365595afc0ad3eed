// The fixtures of every end-to-end test. Playwright's own `page` is the viewer, in a browser of its own.
//
//   test("a heading is mirrored", async ({ owner, site, page, watch }) => {
//     await owner.open(site.page("/", "<h1>Hello</h1>"));
//     await watch();
//     await expect(mirror(page).locator("h1")).toHaveText("Hello");
//   });
import { resolve } from "node:path";
import { type Browser, test as base, expect, type FrameLocator, type Page } from "@playwright/test";
import { Agent } from "./agent";
import { CHROMIUM_ARGS, viewerPath } from "./chromium";
import { Owner, type OwnerOptions } from "./owner";
import { Peer } from "./peer";
import { TcpProxy } from "./proxy";
import { Server } from "./server";
import { Site } from "./site";
import { expectTrafficDecrypted } from "./traffic";

export { recordTraffic } from "./traffic";
export { Agent, expect, Owner, Server, Site };

interface WorkerFixtures {
  /** Shared by a worker's tests. A test may stop or restart it. */
  server: Server;
  sharedOwner: Owner;
  otherFontsBrowser: Browser;
}

interface TestFixtures {
  site: Site;
  /** A browser with a freshly installed extension and one blank tab. */
  owner: Owner;
  /** Starts a further server, for a test that needs its own configuration. */
  newServer(env?: Record<string, string>): Promise<Server>;
  /** Starts a proxy in front of `server`, to give the extension as its server URL. */
  newProxy(): Promise<TcpProxy>;
  /** Starts a further browser with the extension. */
  newOwner(options?: OwnerOptions): Promise<Owner>;
  /** Joins the relay as a scripted peer. */
  newPeer(query: string, token?: string): Promise<Peer>;
  /** A page of another device: it shares no storage with `page`. */
  newViewer(): Promise<Page>;
  /** A page of a device with other fonts than the owner's, in which text wraps differently. */
  otherFontsViewer: Page;
  /** Pairs `viewer` (by default `page`) with `owner` by typed code, and waits until the mirror is live. */
  watch(viewer?: Page): Promise<void>;
  /** Starts `fsb mcp` on the bridge port of `owner`, or of another browser, with a client. */
  newAgent(name?: string, browser?: Owner): Promise<Agent>;
  agent: Agent;
  /** Starts the shared server again if the last test stopped it. */
  serverIsRunning: undefined;
  /** Fails a test that read recorded traffic while some of it was still sealed. */
  trafficIsDecrypted: undefined;
}

/** Gives a test a function that starts resources, and closes them all afterwards. */
async function closedAfterTest<Args extends unknown[], Resource extends { close(): Promise<void> }>(
  use: (start: (...args: Args) => Promise<Resource>) => Promise<void>,
  start: (...args: Args) => Promise<Resource>,
): Promise<void> {
  const resources: Resource[] = [];
  await use(async (...args) => {
    const resource = await start(...args);
    resources.push(resource);
    return resource;
  });
  await Promise.all(resources.map((resource) => resource.close()));
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  server: [
    async ({ browserName: _ }, use) => {
      const server = await new Server().start();
      await use(server);
      await server.close();
    },
    { scope: "worker" },
  ],
  sharedOwner: [
    async ({ server }, use) => {
      const owner = await new Owner(server).start();
      await use(owner);
      await owner.close();
    },
    { scope: "worker" },
  ],
  otherFontsBrowser: [
    async ({ playwright }, use) => {
      const env = { ...process.env, FONTCONFIG_FILE: resolve("tests/e2e/harness/other-fonts.conf") };
      const browser = await playwright.chromium.launch({
        executablePath: viewerPath(),
        args: CHROMIUM_ARGS,
        env,
      });
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],
  otherFontsViewer: async ({ otherFontsBrowser }, use) => {
    const viewer = await otherFontsBrowser.newPage();
    await use(viewer);
    await viewer.close();
  },
  serverIsRunning: [
    async ({ server }, use) => {
      await server.start();
      await use(undefined);
    },
    { auto: true },
  ],
  trafficIsDecrypted: [
    async ({ browserName: _ }, use) => {
      await use(undefined);
      expectTrafficDecrypted();
    },
    { auto: true },
  ],
  site: async ({ browserName: _ }, use) => {
    const site = await new Site().start();
    await use(site);
    await site.close();
  },
  owner: async ({ sharedOwner }, use) => {
    await use(sharedOwner);
    await sharedOwner.reset();
  },
  newServer: ({ browserName: _ }, use) => closedAfterTest(use, (env) => new Server(env).start()),
  newProxy: ({ server }, use) => closedAfterTest(use, () => new TcpProxy(server).start()),
  newOwner: ({ server }, use) => closedAfterTest(use, (options) => new Owner(server, options).start()),
  newPeer: ({ server }, use) =>
    closedAfterTest(use, (query, token) => new Peer(server, query, token).start()),
  newViewer: ({ browser }, use) => closedAfterTest(use, () => browser.newPage()),
  newAgent: ({ owner }, use) =>
    closedAfterTest(use, (name, browser = owner) => Agent.overStdio(browser, name)),
  agent: async ({ newAgent }, use) => use(await newAgent()),
  watch: ({ owner, server, page }, use) =>
    use(async (viewer = page) => {
      await enterCode(viewer, server, await owner.pair());
      await expectState(viewer, "live");
    }),
});

/** Opens the dashboard and types a pairing code into it. */
export async function enterCode(viewer: Page, server: { url: string }, code: string): Promise<void> {
  await viewer.goto(`${server.url}/dashboard`);
  await viewer.getByLabel("Pairing code").fill(code);
  await viewer.getByLabel("Pairing code").press("Enter");
}

/** The mirrored document on a dashboard or an embed. */
export function mirror(viewer: Page): FrameLocator {
  return viewer.getByTestId("mirror").frameLocator("iframe");
}

export async function expectState(
  viewer: Page,
  state: "connecting" | "live" | "stale" | "offline" | "revoked",
): Promise<void> {
  await expect(viewer.getByTestId("mirror")).toHaveAttribute("data-state", state);
}
