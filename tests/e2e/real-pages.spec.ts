// Real pages and apps, used as a person would, with the mirror compared to the tab after each step.
import { writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectState, test } from "./harness";
import { CHROMIUM_ARGS, chromiumPath } from "./harness/chromium";
import { differingPercent } from "./harness/pixels";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";

// The headless shell draws text differently from the browser that these pictures are compared with.
test.use({ launchOptions: { executablePath: chromiumPath(), args: CHROMIUM_ARGS } });

const STEPS: Record<keyof typeof REAL_PAGES, ((tab: Page) => Promise<unknown>)[]> = {
  vec: [
    (tab) => tab.locator("[id='method.retain']").scrollIntoViewIfNeeded(),
    (tab) => tab.evaluate(() => scrollTo(0, document.body.scrollHeight)),
  ],
  admin: [(tab) => tab.click("#alertsDropdown"), (tab) => tab.click("[data-target='#collapseTwo']")],
  table: [
    (tab) => tab.fill("#dataTable_filter input", "London"),
    (tab) => tab.click("#dataTable th >> nth=3"),
  ],
  editor: [
    (tab) => tab.click("button.jsoneditor-expand-all"),
    async (tab) => {
      await tab.click("button.jsoneditor-modes");
      await tab.click("button.jsoneditor-type-modes:has-text('Code')");
    },
  ],
  slides: [(tab) => tab.keyboard.press("ArrowRight"), (tab) => tab.keyboard.press("Escape")],
};

for (const [name, path] of Object.entries(REAL_PAGES)) {
  test(`the real page "${name}" is mirrored whole and looks the same @long`, async ({
    owner,
    site,
    page,
  }) => {
    serveRealPages(site);
    const link = await owner.makeLink();
    const tab = await owner.open(site.url(path));
    await page.goto(link);
    await expectState(page, "live");

    const percents: string[] = [];
    for (const step of [async () => {}, ...STEPS[name]]) {
      await step(tab);
      const compare = async () => {
        const shots = [await tab.screenshot({ caret: "initial" }), await page.screenshot()] as const;
        for (const [i, end] of ["tab", "mirror"].entries()) {
          writeFileSync(test.info().outputPath(`${percents.length}-${end}.png`), shots[i]);
        }
        return differingPercent(...shots);
      };
      let percent = 100;
      await expect.poll(async () => (percent = await compare())).toBeLessThanOrEqual(0.5);
      percents.push(percent.toFixed(2));
    }

    const count = (one: Page) =>
      one.evaluate(() => {
        const root = document.querySelector("[data-testid=mirror] iframe")?.contentDocument ?? document;
        return root.querySelectorAll(":not(noscript *, canvas *)").length;
      });
    await expect.poll(async () => (await count(page)) - (await count(tab))).toBe(0);
    console.log(`${name}: ${await count(page)} elements, differing pixels ${percents.join("%, ")}%`);
  });
}
