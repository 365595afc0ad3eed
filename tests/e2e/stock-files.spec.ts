// The files that stock FSB saves, imported as maps and memories, and a large map on the site.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";

/** Chooses a fixture in the page's file picker, saved as Windows does: in UTF-16, with a BOM and CRLF. */
function choose(panel, name: string) {
  const text = readFileSync(`tests/fixtures/stock-files/${name}.json`, "utf8").replaceAll("\n", "\r\n");
  const buffer = Buffer.from(`\ufeff${text}`, "utf16le");
  return panel.locator("[type=file]").setInputFiles({ name, mimeType: "application/json", buffer });
}

test("a stock crawl, a map chosen from a memory export, and its other records are imported", async ({
  owner,
}) => {
  const maps = await owner.options("maps");
  await choose(maps, "crawl");
  await expect(maps.getByRole("heading", { name: "Review the map of library.test" })).toBeVisible();
  await expect(maps.getByRole("img", { name: "/hours: Opening hours" })).toBeVisible();
  await maps.getByRole("button", { name: "Keep without publishing" }).click();
  await expect(maps.getByRole("list", { name: "Maps in this browser" })).toContainText("library.test");

  await choose(maps, "memories");
  const choices = maps.getByRole("list", { name: "Maps in the file" }).getByRole("listitem");
  await expect(choices).toHaveText([/library\.test.*2 pages/, /ferry\.test/]);
  await expectAccessible(maps);
  await choices.last().getByRole("button", { name: "Review" }).click();
  await expect(maps.getByRole("heading", { name: "Review the map of ferry.test" })).toBeInViewport();

  const memory = await owner.options("memory");
  await choose(memory, "memories");
  await expect(memory.getByText(/Imported 3 of 3\..*2 site maps/)).toBeVisible();
  await expect(memory.getByRole("list", { name: "Memories" })).toContainText("Prefers pages in español");
});

test("a map is found by its author, and each page of a large or small map has a label that can be read", async ({
  page,
  server,
}) => {
  const call = async (method: string, path: string, body = {}, key = "") => {
    const init = { method, headers: { "X-FSB-Hash-Key": key }, body: JSON.stringify(body) };
    return (await fetch(`${server.url}/api/${path}`, init)).json();
  };
  const { hashKey } = await call("POST", "auth/register");
  const paths = Array.from({ length: 60 }, (_, n) => (n ? `/reference/chapters/${n}-getting-started` : "/"));
  const publish = (count: number) => {
    const pages = Object.fromEntries(paths.slice(0, count).map((path) => [path, {}]));
    const pageLinks = Object.keys(pages).map((to, n) => ({ from: paths[Math.floor(n / 6)], to }));
    return call("POST", "hub/maps", { domain: "book.test", pages, pageLinks }, hashKey);
  };
  await call("PUT", "hub/author", { handle: "bookworm" }, hashKey);
  await publish(60);

  await page.goto(`${server.url}/sitemaps`);
  await page.getByLabel("Words").fill("bookworm");
  await page.getByLabel("Domain").fill("my book");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("not a domain");
  await page.getByLabel("Domain").clear();
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "@bookworm" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("@bookworm");
  await expectAccessible(page);
  await page.getByRole("link", { name: "book.test" }).click();
  for (const [count, width] of [
    [60, 1280],
    [60, 360],
    [25, 1280],
    [25, 360],
  ]) {
    await publish(count);
    await page.setViewportSize({ width, height: 800 });
    await page.reload();
    const labels = page.locator(".graph text:visible");
    await expect(labels).toHaveCount(count);
    expect(new Set(await labels.allTextContents()).size).toBe(count);
    const boxes = await labels.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    const overlaps = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(boxes.filter((a) => boxes.some((b) => overlaps(a, b)))).toEqual([]);
  }
});
