// The accessibility check that every page of ours must pass.
import { expect, type Page } from "@playwright/test";
import axe from "axe-core";

/** Fails on what axe rates serious or critical. A mirror holds someone else's page, so it is left out. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  const found = await page.evaluate(async () => {
    const { violations } = await window.axe.run(
      { exclude: ["iframe"] },
      { resultTypes: ["violations"], preload: false },
    );
    const serious = violations.filter(({ impact }) => /serious|critical/.test(impact));
    return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  });
  expect(found, page.url()).toEqual([]);
  if (process.env.SHOTS) await saveScreenshots(page);
}

let screenshotCount = 0;

/** With `SHOTS=folder`, each audited page is also saved, wide and light, then narrow and dark. */
async function saveScreenshots(page: Page): Promise<void> {
  const [size, name] = [
    page.viewportSize(),
    `${process.pid}-${screenshotCount++}${page
      .url()
      .replace(/.*?\/\/[^/]*|\W+/g, "-")
      .slice(0, 30)}`,
  ];
  for (const [width, colorScheme] of [
    [1280, "light"],
    [390, "dark"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SHOTS}/${name}-${colorScheme}.png`, fullPage: true });
  }
  await page.emulateMedia({ colorScheme: null });
  await page.setViewportSize(size);
}
