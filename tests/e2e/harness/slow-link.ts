// Watching through throttled links, and pages that load them, for the tests and benchmarks of slow links.
import { randomBytes } from "node:crypto";
import type { Page } from "@playwright/test";
import { PNG } from "pngjs";
import { test as base, enterCode, expectState, type Owner, type Site } from "./index";
import type { TcpProxy } from "./proxy";

export const SLOW = { bitsPerSecond: 1_000_000, roundTripMs: 150 };

interface Links {
  owner: Owner;
  /** Between the owner's browser and the server. */
  uplink: TcpProxy;
  /** Between the viewer, `page`, and the server. */
  downlink: TcpProxy;
}

/** Gives a test an owner whose tab shows "Start", and `page` watching it. Neither link is throttled yet. */
export const test = base.extend<{ links: Links & { tab: Page } }>({
  links: async ({ newProxy, newOwner, site, page }, use) => {
    const [uplink, downlink] = [await newProxy(), await newProxy()];
    const owner = await newOwner({ serverUrl: uplink.url });
    const code = await owner.pair();
    const tab = await owner.open(site.page("/start", "<h1>Start</h1>"));
    await enterCode(page, downlink, code);
    await expectState(page, "live");
    await use({ owner, tab, uplink, downlink });
  },
});

/** Serves a PNG of noise, which no encoder can shrink at its own size. It has about 3 bytes a pixel. */
export function serveNoise(site: Site, path: string, width: number, height: number): string {
  const png = Object.assign(new PNG({ width, height }), { data: randomBytes(width * height * 3) });
  const body = PNG.sync.write(png, { colorType: 2, inputColorType: 2, deflateLevel: 0, filterType: 0 });
  return site.route(path, (_, response) =>
    response.writeHead(200, { "Cache-Control": "max-age=600" }).end(body),
  );
}

/** Markup for an element `#clock` that holds the time, renewed ten times a second. */
export const CLOCK = `<p id="clock"></p><script>setInterval(() => clock.textContent = Date.now(), 100)</script>`;

/** Markup for 370 KB of random text a second, which replaces the last text or is added to it. */
export const textFlood = (
  how: "replaceChildren" | "append",
) => `<div id="flood" style="height:200px;contain:strict"></div>
  <script>
    const random = () => btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(27750))));
    const flooding = setInterval(() => flood.${how}(Object.assign(document.createElement("p"), { hidden: true, textContent: random() })), 100);
  </script>`;

/** How many of the mirror's images have their content. */
export const loadedImages = (viewer: Page): Promise<number> =>
  viewer.evaluate(() => {
    const { images } = document.querySelector("[data-testid=mirror] iframe").contentDocument;
    return [...images].filter(
      (image) => image.src.startsWith("blob:") && image.complete && image.naturalWidth,
    ).length;
  });
