// The pages that a first visitor meets.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";

test("the home page gives three steps, and its download is a zip", async ({ page, server }) => {
  await page.goto(server.url);
  await expect(page.getByRole("heading", { level: 3 })).toHaveText(["Load the extension", "Pair", "Watch"]);
  await expect(page.getByText(`${server.url}/dashboard`)).toBeVisible();
  await expect(page.getByText("independent implementation")).toBeVisible();

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download the extension" }).click();
  const zip = readFileSync(await (await download).path());
  expect(zip.toString("latin1")).toMatch(/^PK.*manifest\.json/s);
});

test("an unknown address gets a page that leads back", async ({ page, server }) => {
  const reply = await page.goto(`${server.url}/no/such/page`);
  expect(reply?.status()).toBe(404);
  await page.getByRole("link", { name: "Open the dashboard" }).click();
  await expect(page.getByLabel("Pairing code")).toBeFocused();
});

for (const path of ["/", "/dashboard", "/embed", "/try", "/try/sample"]) {
  test(`${path} fits a small phone and loads cleanly from this server alone`, async ({ page, server }) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== server.url) faults.push(request.url());
    });
    await page.setViewportSize({ width: 320, height: 640 });
    await page.goto(server.url + path);
    await expect(page.getByRole("heading").first()).toBeVisible();
    if (path === "/try") await expect(page.getByTestId("pairing-code")).toBeVisible();

    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    expect(faults).toEqual([]);
  });
}
