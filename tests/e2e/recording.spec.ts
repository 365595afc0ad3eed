// Recording a tab, and playing it in the extension and on the dashboard.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, mirror, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";

const replay = (page: Page) => page.getByTestId("replay").frameLocator("iframe");

test("a tab is recorded, watched or not, and played with its assets", async ({
  owner,
  site,
  page,
  watch,
}) => {
  site.route("/logo.png", (_, response) => response.end(readFileSync("extension/static/icons/48.png")));
  const tab = await owner.open(
    site.page(
      "/",
      "<title>&lt;i>Shop</title><h1>First</h1><img src=/logo.png><input type=password value=Hunter2>",
    ),
  );
  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Record this tab" }).click();
  await expect.poll(() => owner.badge()).toBe("REC");
  const saved = async () =>
    (await owner.worker()).evaluate(
      async () => (await chrome.storage.local.get("recording")).recording.bytes,
    );
  await expect.poll(saved).toBeGreaterThan(1000);
  await watch();
  await tab.goto(site.page("/next", "<title>Next</title><h1>Second</h1>"));
  await expect(mirror(page).locator("h1")).toHaveText("Second");
  await tab.evaluate(() => document.querySelector("h1").append(" and last"));
  await expect(mirror(page).locator("h1")).toHaveText("Second and last");
  await expectAccessible(popup);
  await tab.close();
  await expect(popup.getByRole("button", { name: "Stop recording" })).toBeHidden();

  const panel = await owner.options("recordings");
  await panel.getByRole("button", { name: "Play" }).click();
  await expect(replay(panel).locator("img")).toHaveJSProperty("naturalWidth", 48);
  await expectAccessible(panel);
  await panel.goto(panel.url().replace("recordings", "sync"));
  await panel.getByRole("checkbox", { name: /^Recordings/ }).check();
  await expect(panel.getByText("Synced just now")).toBeVisible();

  await page.getByRole("button", { name: "Recordings" }).click();
  await expect(page.getByText("let this device read synced data")).toBeVisible();
  await page.keyboard.press("Escape");
  await panel.getByRole("checkbox", { name: /Chrome on/ }).check();
  await expect(async () => {
    await page.reload();
    await page.getByRole("button", { name: "Recordings" }).click();
    await expect(page.getByRole("list", { name: "Recordings" })).toContainText("<i>Shop", { timeout: 1000 });
  }).toPass();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByLabel("Speed").selectOption("8");
  await page.getByRole("button", { name: "Skip idle" }).click();
  await expect(replay(page).locator("h1")).toHaveText("Second and last");
  await expect(
    page
      .getByRole("dialog", { name: "Recording", exact: true })
      .getByRole("button", { name: "Play", exact: true }),
  ).toBeVisible();
  await page.getByLabel("Position").fill("1500");
  await expect(replay(page).locator("img")).toHaveJSProperty("naturalWidth", 48);
  await expect(replay(page).locator("input")).toHaveValue("••••••••");
  await page.keyboard.press("Escape");

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  const file = await (await download).path();
  await page.getByRole("button", { name: "Delete" }).dblclick();
  await expect(page.getByText("No recordings.")).toBeVisible();
  await page.locator("[type=file]").setInputFiles("package.json");
  await expect(page.getByRole("alert")).toContainText("not a recording");
  await page.locator("[type=file]").setInputFiles(file);
  await expect(replay(page).locator("h1")).toHaveText("First");

  await panel.getByRole("button", { name: "Sync now" }).click();
  await panel.getByRole("link", { name: "Recordings" }).click();
  await expect(panel.getByText("No recordings yet")).toBeVisible();
});
