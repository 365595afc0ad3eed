// Takes the home page's and the README's pictures: an MCP client at work in the owner's tab, and who watches it.
// To write them to web/static/ and docs/images/: npx playwright test -c benches pictures/
import { readFileSync } from "node:fs";
import { expect, mirror, test } from "../../tests/e2e/harness";
import { PHONE } from "../../tests/e2e/harness/phone";

const BOOKING = readFileSync(new URL("booking.html", import.meta.url), "utf8");
const FIELDS = [
  ["#day", "Friday", "Choose the day"],
  ["#guests", "4", "Ask for a table for four"],
  ["#note", "By the window", "Ask for a table by the window"],
];

const LAPTOP = { viewport: { width: 1200, height: 600 }, isMobile: false, hasTouch: false };

test.use({ ...PHONE, deviceScaleFactor: 1.5 });

test("the pictures", async ({ browser, owner, site, page, watch, newAgent }) => {
  const agent = await newAgent("Assistant");
  await owner.open(site.page("/", "<h1>Start</h1>"));
  const laptop = await browser.newPage(LAPTOP);
  for (const viewer of [page, laptop]) {
    await watch(viewer);
    const popup = await owner.popup();
    await popup.getByRole("button", { name: "Numbers match" }).click();
    await expect(viewer.getByTestId("encryption-lock")).toHaveAccessibleName("End-to-end encrypted");
    await popup.close();
  }
  const opening = owner.context.waitForEvent("page");
  await agent.call("open_tab", { url: site.page("/book", BOOKING, "bistro.test"), active: true });
  const tab = await opening;
  await tab.setViewportSize({ width: 880, height: 550 });
  for (const [selector, text, visual_reason] of FIELDS)
    await agent.call("type_text", { selector, text, visual_reason });
  await agent.call("ask_user", {
    question: "19:30 is taken. Which time shall I book?",
    choices: ["18:30", "20:15"],
  });

  await expect(mirror(page).locator("#note-summary")).toHaveText("By the window");
  await expect(page.getByRole("button", { name: "20:15" })).toBeVisible();
  await page.getByRole("button", { name: "Fit" }).click();
  await tab.screenshot({ path: "web/static/home-browser.png" });
  await page.screenshot({ path: "web/static/home-phone.png", animations: "disabled" });
  await expect(mirror(laptop).locator("#note-summary")).toHaveText("By the window");
  await laptop.screenshot({ path: "docs/images/dashboard.png", animations: "disabled", scale: "css" });
  await laptop.close();
});
