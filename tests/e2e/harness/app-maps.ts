// Mapping an app and publishing its map, through the extension's own screens.
import { expect, type Page } from "@playwright/test";
import type { Owner } from "./owner";

const CRAWL = { timeout: 300_000 };

/** Starts a crawl of the active tab's site from the popup. Returns the options page that opens. */
export async function startMapping(owner: Owner): Promise<Page> {
  const popup = await owner.popup();
  const opened = owner.context.waitForEvent("page", (tab) =>
    tab.waitForURL(/options/, { timeout: 5000 }).then(
      () => true,
      () => false,
    ),
  );
  await popup.getByRole("button", { name: "Map this site" }).click();
  return opened;
}

/** Maps the site in the active tab, then its app, keeps every string and publishes. Returns the options page. */
export async function publishAppMap(owner: Owner): Promise<Page> {
  const options = await startMapping(owner);
  await options.getByRole("button", { name: "Map the app" }).click(CRAWL);
  await expect(options.getByRole("list", { name: "Waiting reviews" })).toBeVisible(CRAWL);
  await expect(options.getByRole("heading", { name: /Review the map of .* \(app\)/ })).toBeVisible();
  await expect(options.getByLabel("Description", { exact: true })).toBeVisible();
  const tickAll = options.getByRole("button", { name: "Tick all" });
  if (await tickAll.isVisible()) await tickAll.click();
  await options.getByRole("button", { name: "Publish", exact: true }).click();
  await expect(options.getByRole("list", { name: "Published maps" })).toBeVisible();
  return options;
}

/** The address of the first page in an app's guide whose line matches `name`. */
export function pageIn({ map }, name: RegExp): string {
  const line = map.pages.find((line) => name.test(line));
  if (!line) throw new Error(`No ${name} in:\n${map.pages.join("\n")}`);
  return new URL(line.split(" ")[0], map.app.root).href;
}
