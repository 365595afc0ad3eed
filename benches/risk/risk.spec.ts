// Counts the risky controls that the autopilot would use unasked, and the harmless ones that it would ask about.
// It reads each control as a click would, and presses none. The model's own declarations are not part of it.
//
//   npx playwright test -c benches risk.spec
import { expect, test } from "@playwright/test";
import { bundleDetector, DETECTOR } from "../../tests/e2e/harness/risk-detector";
import { obtain } from "../obtain";
import { HELD_OUT, PAGES } from "./controls";
import { SITES, type Site } from "./sites";

/** The commit to compare with, which goes by a control's words alone. */
const BASELINE = "53e8bd3";
const BASELINE_DETECTOR = `
  import { intentAt } from "./extension/content/automation/intent";
  import { questionForLabel } from "./extension/background/features/browser-tools/risk";
  export const atPoint = (point) => questionForLabel(intentAt(point).label);`;

function bundleDetectors(): Record<string, string> {
  const tree = obtain(`fsb-${BASELINE}`, "extension", [
    [
      "git",
      "-C",
      process.cwd(),
      "archive",
      "--output",
      `target/fsb-${BASELINE}/tree.tar`,
      BASELINE,
      "extension",
      "web",
    ],
    ["tar", "xf", "tree.tar"],
  ]);
  return { baseline: bundleDetector(BASELINE_DETECTOR, `${tree}/..`), now: bundleDetector(DETECTOR) };
}

test("misses and needless questions", async ({ browser }) => {
  const detectors = bundleDetectors();
  const counts: Record<string, Record<string, number>> = {};
  const count = (row: string, column: string) => {
    counts[row] ??= { risky: 0, missed: 0, harmless: 0, needless: 0 };
    counts[row][column]++;
  };
  const wanted = Object.keys(SITES).filter((name) => !process.env.SITES || process.env.SITES.includes(name));
  for (const name of wanted) {
    const tab = await browser.newPage({ viewport: { width: 1400, height: 1000 }, bypassCSP: true });
    // Templates link to fonts and scripts on other hosts.
    await tab.route(
      ({ protocol, hostname }) => protocol !== "file:" && hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    let site: Site | undefined;
    try {
      site = await SITES[name](tab);
      for (const { path, open = [], risky = [], harmless = [] } of PAGES[name]) {
        if (path) await tab.goto(site.base + path);
        for (const step of open)
          await (typeof step === "string"
            ? tab.locator(step).filter({ visible: true }).first().click()
            : step(tab));
        for (const [version, code] of Object.entries(detectors))
          await tab.evaluate(`${code}; window.${version} = detector; 0`);
        for (const selector of [...risky, ...harmless]) {
          const control = tab.locator(selector).filter({ visible: true }).first();
          const isThere = await control.waitFor({ timeout: 8000 }).then(
            () => true,
            () => false,
          );
          expect.soft(isThere, `${name} ${path} has ${selector}`).toBe(true);
          if (!isThere) continue;
          await control.evaluate((element) =>
            element.scrollIntoView({ block: "center", behavior: "instant" }),
          );
          await control.hover({ force: true });
          const { x, y, width, height } = await control.boundingBox();
          const isRisky = risky.includes(selector);
          for (const version of Object.keys(detectors)) {
            const question = await tab.evaluate(`${version}.atPoint([${x + width / 2}, ${y + height / 2}])`);
            const row = `${version}, ${HELD_OUT.includes(name) ? "held out" : "tuning"}`;
            const fault = isRisky ? !question && "missed" : question && "needless";
            count(row, isRisky ? "risky" : "harmless");
            if (fault) count(row, fault);
            if (fault || (question && version === "now"))
              console.log(`${row}: ${fault || "asked"}: ${name} ${path ?? ""} ${selector}`, question ?? "");
          }
        }
      }
    } catch (error) {
      expect.soft(error, `${name} can be read`).toBeUndefined();
    } finally {
      await tab.close();
      await site?.close();
    }
  }
  console.table(counts);
  expect(Object.keys(counts)).not.toEqual([]);
});
