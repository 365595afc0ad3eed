// Recording a tab, and playing it in the extension and on the dashboard.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { test as base, expect, mirror } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";

const replay = (page: Page) => page.getByTestId("replay").frameLocator("iframe");

const test = base.extend({
  /** Records a tab over two pages, first unwatched and then watched by `page`, until it closes. */
  recorded: [
    async ({ owner, site, page, watch }, use) => {
      site.route("/logo.png", (_, response) => response.end(readFileSync("extension/static/icons/48.png")));
      const tab = await owner.open(
        site.page(
          "/reset/hush81Lm40",
          "<title>&lt;i>Shop hush81Lm40</title><h1>First</h1><img src=/logo.png><input type=password value=Hunter2>",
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
      await use(undefined);
    },
    { auto: true },
  ],
});

/** Turns on the sync of recordings, and gives the Sync screen. */
async function syncRecordings(owner): Promise<Page> {
  const panel = await owner.options("sync");
  await panel.getByRole("checkbox", { name: /^Recordings/ }).check();
  await expect(panel.getByText("Synced just now")).toBeVisible();
  return panel;
}

/** Lets the dashboard read synced data, and opens its list of recordings. */
async function listOnDashboard(panel: Page, page: Page): Promise<void> {
  await panel.getByRole("checkbox", { name: /Chrome on/ }).check();
  await expect(async () => {
    await page.reload();
    await page.getByRole("button", { name: "Recordings" }).click();
    await expect(page.getByRole("list", { name: "Recordings" })).toContainText("<i>Shop", { timeout: 1000 });
  }).toPass();
}

test("a recording is played in the extension with its assets", async ({ owner }) => {
  const panel = await owner.options("recordings");
  await panel.getByRole("button", { name: "Play" }).click();
  await expect(replay(panel).locator("img")).toHaveJSProperty("naturalWidth", 48);
  await expectAccessible(panel);
});

test("a dashboard that may read synced data plays a recording and seeks in it @long", async ({
  owner,
  page,
}) => {
  const panel = await syncRecordings(owner);
  await page.getByRole("button", { name: "Recordings" }).click();
  await expect(page.getByText("let this device read synced data")).toBeVisible();
  await page.keyboard.press("Escape");
  await listOnDashboard(panel, page);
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
});

test("a dashboard downloads a recording that a restore had lost, deletes it everywhere, and plays the file @long", async ({
  owner,
  newOwner,
  server,
  page,
}) => {
  const second = await newOwner();
  await second.service("sync", "join", (await owner.service("sync", "invite")).code);
  const backup = server.backup();
  const panel = await syncRecordings(owner);
  await second.service("sync", "enable", "recordings", true);
  await second.service("sync", "now");
  expect(await second.service("recorder", "list")).toHaveLength(1);
  await server.restore(backup);
  // The second browser knows of the recording but lacks its content, so it must leave it to the first.
  for (const browser of [second, owner]) await browser.service("sync", "now");

  await listOnDashboard(panel, page);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  const file = await (await download).path();
  expect(readFileSync(file, "latin1")).not.toContain("hush81Lm40");
  await expect(page.getByRole("list", { name: "Recordings" })).toContainText("Shop [redacted]");
  await confirm(page.getByRole("button", { name: "Delete" }));
  await expect(page.getByText("No recordings.")).toBeVisible();
  await page.locator("[type=file]").setInputFiles("package.json");
  await expect(page.getByRole("alert")).toContainText("not a recording");
  await page.locator("[type=file]").setInputFiles(file);
  await expect(replay(page).locator("h1")).toHaveText("First");

  await panel.getByRole("button", { name: "Sync now" }).click();
  await panel.getByRole("link", { name: "Recordings" }).click();
  await expect(panel.getByText("No recordings yet")).toBeVisible();
});
