// The mirror over slow and silent links: its age, what goes first, and the size of images.
import { expect, expectState, mirror } from "./harness";
import { loadedImages, SLOW, serveNoise, test, textFlood } from "./harness/slow-link";

test("a silent link, at either end, says how far behind the mirror is", async ({ links, page }) => {
  for (const side of ["uplink", "downlink"]) {
    links[side].setSilent(true);
    await links.tab.evaluate((text) => document.body.append(text), side);
    await expectState(page, "stale");
    await expect(page.getByRole("status").first()).toHaveText(/^\d+ s behind$/);
    links[side].setSilent(false);
    await expectState(page, "live");
    await expect(mirror(page).locator("body")).toContainText(side);
  }
});

test("changes and a navigation go ahead of an image, which still arrives @long", async ({
  links,
  site,
  page,
}) => {
  const { tab, uplink, downlink } = links;
  // Drawn larger than it is, so that all 3.2 MB are sent. That would take 26 s.
  const image = `<img src="${serveNoise(site, "/large.png", 1033, 1033)}" width=4000>`;
  for (const [i, slow] of [uplink, downlink].entries()) {
    slow.throttle(SLOW);
    const before = downlink.bytesDown;
    await tab.goto(site.page(`/${i}`, `<h1>Page ${i}</h1>${image}`));
    await expect(mirror(page).locator("h1")).toHaveText(`Page ${i}`);
    await expect.poll(() => downlink.bytesDown - before).toBeGreaterThan(100_000);
    await tab.evaluate(() => document.querySelector("h1").append(" changed"));
    await expect(mirror(page).locator("h1")).toContainText("changed");
    expect(await loadedImages(page)).toBe(0);
    if (slow === uplink) await tab.goto(site.url("/start"));
    slow.throttle();
  }
  await expect.poll(() => loadedImages(page)).toBe(1);
  expect([uplink.relayDials, downlink.relayDials]).toEqual([1, 1]);
});

test("changes that a link cannot carry are merged", async ({ links, site, page }) => {
  const { tab, downlink } = links;
  downlink.throttle({ ...SLOW, bitsPerSecond: 500_000 });
  const before = downlink.bytesDown;
  const count = `<script>let count = 0; new MutationObserver(() => ++count === 40 && (clearInterval(flooding), done.append("Done"))).observe(flood, { childList: true })</script>`;
  await tab.goto(site.page("/flood", `<h1 id="done"></h1>${textFlood("replaceChildren")}${count}`));
  await expect(mirror(page).locator("h1")).toHaveText("Done");
  await expect(mirror(page).locator("#flood")).toHaveText(await tab.locator("#flood").textContent());
  // All 40 texts are 1.1 MB, deflated.
  expect(downlink.bytesDown - before).toBeLessThan(800_000);
});

test("images come at the size at which they are drawn, keep their layout, and sharpen @long", async ({
  links,
  site,
  page,
}) => {
  const { tab, downlink } = links;
  const [plain, inline, bySheet] = ["/a", "/b", "/c"].map((path) => serveNoise(site, path, 1000, 667));
  const before = downlink.bytesDown;
  await tab.goto(
    site.page(
      "/photos",
      `<style>div { width: 100px; height: 60px; background-size: cover } .photo { background-image: url(${bySheet}) }</style>
      <img src="${plain}" width=100><div style="background-image:url(${inline})"></div><div class="photo"></div>`,
    ),
  );
  const image = mirror(page).locator("img");
  for (const box of [0, 1])
    await expect(mirror(page).locator("div").nth(box)).toHaveCSS("background-image", /blob:/);
  await expect.poll(() => loadedImages(page)).toBe(1);
  expect(downlink.bytesDown - before).toBeLessThan(50_000);
  const sizes = (one) => [one.naturalWidth, one.naturalHeight, one.getBoundingClientRect().height];
  expect(await image.evaluate(sizes)).toEqual(await tab.locator("img").evaluate(sizes));

  const pixelWidth = async () => {
    const svg = await page.evaluate(
      async (url) => (await fetch(url)).text(),
      await image.getAttribute("src"),
    );
    const source = svg.match(/href="(.*?)"/)[1];
    return page.evaluate(async (src) => {
      const pixels = Object.assign(new Image(), { src });
      await pixels.decode();
      return pixels.naturalWidth;
    }, source);
  };
  expect(await pixelWidth()).toBeLessThanOrEqual(102);
  for (let i = 0; i < 5; i++) await page.getByRole("button", { name: "Zoom in" }).click();
  await page.getByTestId("mirror").evaluate((box) => box.scrollTo(0, 0));
  await expect.poll(pixelWidth).toBeGreaterThan(150);
});
