// Finding Chromium, and the two ways to start it with an extension.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { type BrowserContext, type ConnectOverCDPTransport, chromium } from "@playwright/test";
import WebSocket from "ws";

/** Every name under `.test` is loopback and no other name resolves, so a test cannot leave the machine. */
export const CHROMIUM_ARGS = [
  "--no-sandbox",
  "--disable-background-networking",
  "--no-proxy-server",
  // With no GPU, drawing in software is quicker than emulating one.
  "--disable-gpu-compositing",
  // Each window would otherwise load the address bar's pop-ups, which takes a third of a test's time.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,AimEnabled,HttpsUpgrades,PaintHolding,OptimizationHints,MediaRouter,SpareRendererForSitePerProcess",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

const onPath = (...names: string[]) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

/** `CHROMIUM`, else the one on the PATH, else Playwright's own. Branded Chrome ignores --load-extension. */
export const chromiumPath = (): string =>
  process.env.CHROMIUM ?? onPath("chromium", "chromium-browser") ?? chromium.executablePath();

/** A viewer needs no extension, and Chromium's shell opens a context in far less time. */
export const viewerPath = (): string =>
  process.env.CHROMIUM ?? onPath("chromium-headless-shell") ?? chromiumPath();

export interface Launched {
  context: BrowserContext;
  close(): Promise<void>;
}

const withExtension = (folder: string, reachable?: string) => [
  ...CHROMIUM_ARGS.map((one) =>
    reachable && one.startsWith("--host-resolver") ? `${one}, EXCLUDE ${reachable}` : one,
  ),
  // The scripted push service signs its own certificate. A real host's is checked.
  ...(reachable ? [] : ["--ignore-certificate-errors"]),
  `--disable-extensions-except=${folder}`,
  `--load-extension=${folder}`,
];

/** As Playwright likes it: a 1280 by 720 viewport, and every tab visible and focused. */
export async function launchAutomated(
  profile: string,
  extension: string,
  reachable?: string,
  args: string[] = [],
): Promise<Launched> {
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: chromiumPath(),
    args: [...withExtension(extension, reachable), ...args],
    // Otherwise a test's options for its viewer would apply here too.
    viewport: { width: 1280, height: 720 },
    isMobile: false,
    hasTouch: false,
  });
  return { context, close: () => context.close() };
}

/** Playwright makes every page act focused and visible, and has no option against it. */
async function withRealFocus(endpoint: string): Promise<ConnectOverCDPTransport> {
  const socket = new WebSocket(endpoint);
  await once(socket, "open");
  const transport: ConnectOverCDPTransport = {
    send(message: { method?: string }) {
      const isFocusEmulation = message.method === "Emulation.setFocusEmulationEnabled";
      socket.send(JSON.stringify(isFocusEmulation ? { ...message, params: { enabled: false } } : message));
    },
    close: () => socket.close(),
  };
  socket.on("message", (data) => transport.onmessage?.(JSON.parse(String(data))));
  socket.on("close", () => transport.onclose?.());
  return transport;
}

/** Has a new profile save downloads inside itself, and not in the developer's own folder. */
function keepDownloadsIn(profile: string): void {
  const file = join(profile, "Default", "Preferences");
  if (existsSync(file)) return;
  mkdirSync(join(profile, "Default"), { recursive: true });
  writeFileSync(file, JSON.stringify({ download: { default_directory: join(profile, "downloads") } }));
}

/** As people run it: background tabs are hidden and throttled, and the back/forward cache is on. */
export async function launchNatural(profile: string, extension: string): Promise<Launched> {
  keepDownloadsIn(profile);
  const args = ["--headless", "--no-first-run", "--remote-debugging-port=0", `--user-data-dir=${profile}`];
  const child = spawn(chromiumPath(), [...args, ...withExtension(extension), "about:blank"], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  for await (const line of createInterface(child.stderr)) {
    const endpoint = line.match(/ws:\/\/\S+/)?.[0];
    if (!endpoint) continue;
    const browser = await chromium.connectOverCDP(await withRealFocus(endpoint), { noDefaults: true });
    child.stderr.resume();
    const close = async () => {
      child.kill();
      await exited;
    };
    return { context: browser.contexts()[0] as BrowserContext, close };
  }
  throw new Error("Chromium exited before it could be attached to");
}
