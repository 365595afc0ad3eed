// The same session on real apps through the mirror and through Chrome's screencast. See docs/performance.md.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { enterCode, expect, expectState, Owner, type Server, test } from "../../tests/e2e/harness";
import { takeControl } from "../../tests/e2e/harness/control";
import { TcpProxy } from "../../tests/e2e/harness/proxy";
import { type App, type AppName, startApp } from "./apps";
import { serveScreencast } from "./screencast-viewer";
import { SESSIONS, type Step } from "./sessions";
import { median } from "./trace";
import { Change, ViewerScreen } from "./viewer-screen";

const ROUND_TRIP_MS = 150;
/** For each rate in Mbit/s, how long the user looks at a step's result. */
const PAUSE_MS = { 1: 2000, 10: 1200 };
const SHOWN_TIMEOUT_MS = 20_000;
/** Room for the dashboard's bars around a tab of 1280 by 720. */
const VIEWER_SIZE = { width: 1280, height: 820 };

interface Parts {
  server: Server;
  owner: Owner;
  tab: Page;
  viewer: Page;
  /** What to close afterwards. */
  resources: { close(): Promise<void> }[];
}

/** Each shows the tab in the viewer, ready for input. It returns the viewer's link, and what holds the picture. */
const TRANSPORTS = {
  async mirror({ server, owner, tab, viewer, resources }: Parts) {
    const link = await new TcpProxy(server).start();
    resources.push(link);
    const code = await owner.pair();
    await tab.bringToFront();
    await enterCode(viewer, link, code);
    await expectState(viewer, "live");
    await takeControl(viewer);
    // A screencast draws no pointer.
    await viewer.getByTestId("pointer").evaluate((pointer) => pointer.remove());
    return { link, picture: viewer.getByTestId("mirror").locator("iframe") };
  },
  async screencast({ tab, viewer, resources }: Parts) {
    const screencast = await serveScreencast(tab);
    const link = await new TcpProxy(screencast).start();
    resources.push(screencast, link);
    await viewer.goto(link.url);
    return { link, picture: viewer.locator("canvas[data-drawn]") };
  },
};

/** Plays the steps with the viewer's mouse and keyboard. Returns the bytes sent to it, and each step's time. */
async function play(parts: Parts, transport: keyof typeof TRANSPORTS, steps: Step[], megabits: number) {
  const { tab, viewer } = parts;
  await viewer.setViewportSize(VIEWER_SIZE);
  const { link, picture } = await TRANSPORTS[transport](parts);
  const box = await picture.boundingBox();
  expect(box, "the picture is at its real size").toMatchObject(tab.viewportSize());
  const origin = { x: Math.round(box.x), y: Math.round(box.y) };
  const screen = await new ViewerScreen(viewer, origin).start();
  // Playwright's own screenshots change the page, to hide the caret.
  const session = await tab.context().newCDPSession(tab);
  const screenshot = async () =>
    (await session.send("Page.captureScreenshot", { optimizeForSpeed: true })).data;
  const pointAt = async (selector: string): Promise<[number, number]> => {
    const { x, y, width, height } = await tab.locator(selector).first().boundingBox();
    const [top, bottom] = [Math.max(0, y), Math.min(box.height, y + height)];
    return [origin.x + x + width / 2, origin.y + (top + bottom) / 2];
  };

  await sleep(PAUSE_MS[10]);
  link.throttle({ bitsPerSecond: megabits * 1e6, roundTripMs: ROUND_TRIP_MS });
  await sleep(PAUSE_MS[10]);
  const firstLoad = link.bytesDown;
  const times: number[] = [];
  for (const step of steps) {
    if (step.focus) {
      await viewer.mouse.click(...(await pointAt(step.focus)));
      await sleep(PAUSE_MS[megabits]);
    }
    const point = "click" in step || "scroll" in step ? await pointAt(step.click ?? step.scroll) : undefined;
    const before = await screenshot();
    const startedAt = Date.now();
    if (point) await viewer.mouse.move(...point);
    if ("click" in step) await viewer.mouse.click(...point);
    else if ("scroll" in step) await viewer.mouse.wheel(0, step.by);
    else if ("type" in step) await viewer.keyboard.type(step.type);
    else await viewer.keyboard.press(step.press);
    if (step.until) await tab.locator(step.until).first().waitFor();
    await sleep(PAUSE_MS[megabits]);
    const after = await screenshot();
    await test.step(`${transport}: ${JSON.stringify(step)}`, async () => {
      const change = new Change(before, after);
      await expect(() => times.push(screen.shownSince(change) - startedAt)).toPass({
        timeout: SHOWN_TIMEOUT_MS,
      });
    });
    expect(times.at(-1), "the viewer shows a change only after its cause").toBeGreaterThan(0);
  }
  return { firstLoad, bytes: link.bytesDown - firstLoad, times };
}

/** Opens the app in a new browser, so that no session finds another's caches, and runs `use`. */
async function withParts<T>(
  app: App,
  server: Server,
  viewer: Page,
  use: (parts: Parts) => Promise<T>,
): Promise<T> {
  const owner = await new Owner(server).start();
  const resources = [owner];
  try {
    const tab = await owner.open("about:blank");
    await app.enter(tab);
    return await use({ server, owner, tab, viewer, resources });
  } finally {
    await viewer.close();
    for (const resource of resources.reverse()) await resource.close();
  }
}

function report(what: string, mirror: number, screencast: number): void {
  const ratio = (mirror / screencast).toFixed(2);
  console.log(
    `  ${what}: mirror ${Math.round(mirror)}, screencast ${Math.round(screencast)}, ratio ${ratio}`,
  );
}

for (const [name, steps] of Object.entries(SESSIONS)) {
  for (const megabits of Object.keys(PAUSE_MS).map(Number)) {
    test(`${name} at ${megabits} Mbit/s`, async ({ server, newViewer }) => {
      const app = await startApp(name as AppName);
      const results = [];
      try {
        for (const transport of ["mirror", "screencast"] as const)
          results.push(
            await withParts(app, server, await newViewer(), (parts) =>
              play(parts, transport, steps, megabits),
            ),
          );
      } finally {
        await app.close();
      }
      const [mirror, screencast] = results;
      console.log(`${name} at ${megabits} Mbit/s`);
      report("kB until the first step", mirror.firstLoad / 1000, screencast.firstLoad / 1000);
      report("kB after the first load", mirror.bytes / 1000, screencast.bytes / 1000);
      report("median ms to the picture", median(mirror.times), median(screencast.times));
      report("most ms to the picture", Math.max(...mirror.times), Math.max(...screencast.times));
      for (const [i, { focus: _, until: __, ...input }] of steps.entries())
        report(`  ms for ${Object.entries(input).flat().join(" ")}`, mirror.times[i], screencast.times[i]);
    });
  }
}
