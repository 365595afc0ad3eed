// The pages that a first visitor meets.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";

test("the home page gives three steps, and its download is a zip", async ({ page, server }) => {
  await page.goto(server.url);
  await expect(page.getByRole("heading", { level: 3 })).toHaveText(["Load the extension", "Pair", "Watch"]);
  await expect(page.getByText(`${server.url}/dashboard`)).toBeVisible();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("An agent works in your browser");
  await expect(page.getByText("on a desktop computer")).toBeVisible();
  const widths = await page.locator(".screens img").evaluateAll((all) => all.map((one) => one.naturalWidth));
  expect(widths.map((width) => width > 0)).toEqual([true, true]);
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

const ARTICLES = "about agents phantom-stream lattice prometheus support privacy legal".split(" ");

test("every page fits a small phone, passes axe, and loads cleanly from this server alone", async ({
  page,
  server,
}) => {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (line) => line.type() === "error" && !/status of 404/.test(line.text()) && faults.push(line.text()),
  );
  page.on(
    "response",
    (reply) => reply.status() === 404 && !/nowhere/.test(reply.url()) && faults.push(reply.url()),
  );
  page.on("request", (request) => new URL(request.url()).origin !== server.url && faults.push(request.url()));
  await page.setViewportSize({ width: 320, height: 640 });
  const paths = [
    "",
    "es/",
    "dashboard",
    "embed",
    "try",
    "try/sample",
    "sitemaps",
    "es/stats",
    "nowhere",
    ...ARTICLES,
  ];
  for (const [index, path] of paths.entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? "dark" : "light" });
    await page.goto(`${server.url}/${path}`);
    await expect(page.getByRole("heading").first()).toBeVisible();
    if (path === "try") await expect(page.getByTestId("pairing-code")).toBeVisible();
    if (path === "about") await expect(page.getByRole("img", { name: /^Relay: / })).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(320);
    await expectAccessible(page);
  }
  await page.getByRole("link", { name: "Español" }).click();
  await page.goto(`${server.url}/support`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Ayuda");
  expect(faults).toEqual([]);
});
