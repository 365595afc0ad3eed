// The mirror at 1 Mbit/s and 150 ms, with the viewer's link throttled and then the owner's.
import type { Page } from "@playwright/test";
import { enterCode, expect, expectState, mirror } from "../../tests/e2e/harness";
import { CLOCK, loadedImages, SLOW, serveNoise, test, textFlood } from "../../tests/e2e/harness/slow-link";

const report = (what: string, figures: string) => console.log(`| ${what} | ${figures} |`);
const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;
const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;

/** Reads the mirrored clock's age and the viewer's state, twenty times a second. */
const sampleLag = (viewer: Page, durationMs: number) =>
  viewer.evaluate(async (durationMs) => {
    const samples = [];
    const container = document.querySelector("[data-testid=mirror]");
    for (const end = Date.now() + durationMs; Date.now() < end; ) {
      const shown = Number(
        container.querySelector("iframe").contentDocument.querySelector("#clock")?.textContent,
      );
      if (shown) samples.push({ lag: Date.now() - shown, isLive: container.dataset.state === "live" });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return samples;
  }, durationMs);

function describeLag(samples): string {
  const [all, live] = [samples, samples.filter(({ isLive }) => isLive)].map((some) =>
    some.map(({ lag }) => lag),
  );
  expect.soft(Math.max(0, ...live), "the greatest lag while Live").toBeLessThan(3100);
  return `lag p95 ${seconds(percentile(all, 0.95))}, at most ${seconds(Math.max(...all))}; Live ${Math.round((100 * live.length) / all.length)}% of the time, then at most ${seconds(Math.max(0, ...live))}`;
}

/** Runs `act`, and returns the time until the mirror has `text`. */
async function timeUntil(viewer: Page, text: string, act: () => Promise<unknown>): Promise<number> {
  const startedAt = Date.now();
  await act();
  await viewer.waitForFunction(
    (text) =>
      document.querySelector("[data-testid=mirror] iframe").contentDocument.body?.textContent.includes(text),
    text,
    { polling: 10, timeout: 120_000 },
  );
  return Date.now() - startedAt;
}

/** Makes a JPEG of 6 megapixels and about 2 MB, with detail at every scale as in a photo. */
async function makePhoto(page: Page): Promise<Buffer> {
  const url = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 3000, height: 2000 });
    const context = canvas.getContext("2d");
    for (const [layer, width] of [12, 60, 300, 3000].entries()) {
      const noise = new OffscreenCanvas(width, (width * 2) / 3);
      const pixels = new ImageData(noise.width, noise.height);
      for (let i = 0; i < pixels.data.length; i++) pixels.data[i] = i % 4 === 3 ? 255 : Math.random() * 256;
      noise.getContext("2d").putImageData(pixels, 0, 0);
      context.globalAlpha = layer === 0 ? 1 : 0.25;
      context.drawImage(noise, 0, 0, 3000, 2000);
    }
    const encodings = [0.8, 0.85, 0.9, 0.95].map((quality) => canvas.toDataURL("image/jpeg", quality));
    return encodings.find(({ length }) => length * 0.75 >= 2_000_000);
  });
  return Buffer.from(url.split(",")[1], "base64");
}

const untilLoaded = (viewer: Page, count: number) =>
  expect.poll(() => loadedImages(viewer), { timeout: 120_000, intervals: [50] }).toBe(count);

test("the owner's link goes silent", async ({ links, page }) => {
  links.uplink.throttle(SLOW);
  await page.waitForTimeout(3000);
  const startedAt = Date.now();
  links.uplink.setSilent(true);
  await page.locator("[data-testid=mirror][data-state=stale]").waitFor({ timeout: 90_000 });
  report("The owner's link goes silent", `not Live after ${seconds(Date.now() - startedAt)}`);
});

for (const side of ["downlink", "uplink"]) {
  test(`30 images and a clock, on the ${side}`, async ({ links, site, page }) => {
    // Drawn at twice their size, so that the originals are sent.
    const images = Array.from(
      { length: 30 },
      (_, i) => `<img src="${serveNoise(site, `/${i}.png`, 290, 290)}" width=580>`,
    );
    const button = `<button style="width:300px;height:60px" onclick="this.textContent='Pressed '+(this.n=(this.n||0)+1)">Press</button>`;
    await page.getByRole("button", { name: "Take control" }).click();
    links[side].throttle(SLOW);
    await links.tab.goto(site.page("/images", button + CLOCK + images.join("")));
    await mirror(page).locator("#clock").waitFor();
    const samples = await sampleLag(page, 20_000);
    const box = await mirror(page).locator("button").boundingBox();
    const clicks = [];
    for (let n = 1; n <= 5; n++)
      clicks.push(await timeUntil(page, `Pressed ${n}`, () => page.mouse.click(box.x + 20, box.y + 10)));
    const loaded = await loadedImages(page);
    const navigation = await timeUntil(page, "Next page", () =>
      links.tab.goto(site.page("/next", "<h1>Next page</h1>")),
    );
    report(
      `30 images of 250 KB, ${side}`,
      `${describeLag(samples)}; slowest of 5 clicks ${seconds(Math.max(...clicks))}; navigation ${seconds(navigation)}; ${loaded} images had come`,
    );
  });

  for (const how of ["replaceChildren", "append"]) {
    test(`370 KB of text a second by ${how}, on the ${side}`, async ({ links, site, page }) => {
      links[side].throttle(SLOW);
      await links.tab.goto(site.page("/flood", CLOCK + textFlood(how)));
      await mirror(page).locator("#clock").waitFor();
      report(`370 KB a second, ${how}, ${side}`, describeLag(await sampleLag(page, 20_000)));
    });
  }

  test(`twenty photos drawn small, on the ${side}`, async ({ links, site, page }) => {
    const photo = await makePhoto(page);
    const images = Array.from({ length: 20 }, (_, i) => {
      // A last byte of its own makes each a different asset.
      const body = Buffer.concat([photo, Buffer.of(i)]);
      const url = site.route(`/${i}.jpg`, (_, response) =>
        response.writeHead(200, { "Cache-Control": "max-age=600" }).end(body),
      );
      return `<img src="${url}" width=100>`;
    });
    links[side].throttle(SLOW);
    const [startedAt, before] = [Date.now(), links.downlink.bytesDown];
    await links.tab.goto(site.page("/photos", images.join("")), { waitUntil: "commit" });
    await untilLoaded(page, 20);
    report(
      `Twenty photos of ${photo.length} bytes, ${side}`,
      `${seconds(Date.now() - startedAt)}, ${links.downlink.bytesDown - before} bytes`,
    );
  });
}

test("one large image on the uplink", async ({ links, site, page }) => {
  const image = `<img src="${serveNoise(site, "/large.png", 1033, 1033)}" width=2000 style="max-width:none">`;
  links.uplink.throttle(SLOW);
  const [startedAt, dials] = [Date.now(), links.uplink.relayDials];
  await links.tab.goto(site.page("/large", CLOCK + image));
  const [samples] = await Promise.all([sampleLag(page, 20_000), untilLoaded(page, 1)]);
  report(
    "One 3.2 MB image, unscaled",
    `${seconds(Date.now() - startedAt)}, ${links.uplink.relayDials - dials} redials; ${describeLag(samples)}`,
  );
});

test("a slow viewer beside a fast one", async ({ links, site, server, page, newViewer }) => {
  const fast = await newViewer();
  await enterCode(fast, server, await links.owner.pair());
  await links.tab.bringToFront();
  await expectState(fast, "live");
  links.downlink.throttle(SLOW);
  await links.tab.goto(site.page("/flood", CLOCK + textFlood("replaceChildren")));
  await mirror(page).locator("#clock").waitFor();
  const [slowLag, fastLag] = await Promise.all([page, fast].map((viewer) => sampleLag(viewer, 40_000)));
  report("370 KB a second, the fast viewer", describeLag(fastLag));
  report("370 KB a second, the slow viewer beside it", describeLag(slowLag));
});
