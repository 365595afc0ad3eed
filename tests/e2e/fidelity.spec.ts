// The fidelity pages, through the real extension, relay and /embed, scored as their README says.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { listPages, serve } from "../fixtures/pages/serve.mjs";
import { expect, expectState, recordTraffic, test } from "./harness";
import { expectLayout, recordMismatches } from "./harness/layout";
import { differingPercent, visibleText } from "./harness/pixels";
import { shareLink } from "./harness/shared-link";

const FOLDER = "tests/fixtures/pages";
const SIZE = { width: 800, height: 600 };
test.use({ viewport: SIZE });
const link = shareLink(test);

let pages: Awaited<ReturnType<typeof serve>>;
test.beforeAll(async () => {
  pages = await serve({ dir: FOLDER });
});
test.afterAll(() => pages.close());

async function load(tab: Page, name: string) {
  await tab.setViewportSize(SIZE);
  await tab.goto(`${pages.origin}/${name}/`);
  await tab.evaluate(() => document.fonts.ready);
}

async function drive(tab: Page, { focus, hover }) {
  await tab.evaluate(() => window.act?.());
  if (focus) await tab.focus(focus);
  if (hover) await tab.hover(hover);
}

for (const name of await listPages(FOLDER)) {
  const sample = JSON.parse(readFileSync(`${FOLDER}/${name}/case.json`, "utf8"));

  test(`${name} is mirrored faithfully`, async ({ sharedOwner: owner, page, newViewer }) => {
    const plain = await newViewer();
    await load(plain, name);
    await drive(plain, sample);
    const expected = await plain.screenshot();
    const masks = sample.mask
      ? await Promise.all((await plain.locator(sample.mask).all()).map((one) => one.boundingBox()))
      : [];

    const tab = await owner.open("about:blank");
    await load(tab, name);
    const traffic = recordTraffic(page);
    const mismatches = recordMismatches(page);
    await page.goto(link.url);
    await expectState(page, "live");
    await drive(tab, sample);

    let percent = 100;
    await expect
      .poll(async () => (percent = differingPercent(expected, await page.screenshot(), masks)))
      .toBeLessThanOrEqual(0.5);
    test.info().annotations.push({ type: "differing pixels", description: `${percent.toFixed(2)}%` });
    for (const text of sample.texts) await expect.poll(() => visibleText(page)).toContain(text);
    await expect(page.getByTestId("mirror")).toHaveAttribute("data-mode", sample.mode ?? "dom");
    if (!sample.mode) {
      await expectLayout(page, /^(match|skipped)$/);
      expect(mismatches).toEqual([]);
    }
    for (const secret of sample.secrets) expect(traffic.text).not.toContain(secret);
    expect(traffic.keyframes).toBe(1);
  });
}
