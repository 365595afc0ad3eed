// The mirror alone: where it finds its grant, and that it adds nothing to the picture.
import type { Page } from "@playwright/test";
import { PNG } from "pngjs";
import { expect, expectState, mirror, test } from "./harness";

const GREEN = "<title>Green</title><body style='background:#0a6'><h1 hidden>Hello</h1>";

async function colours(page: Page): Promise<string[]> {
  const { data } = PNG.sync.read(await page.screenshot());
  const seen = new Set<number>();
  for (let at = 0; at < data.length; at += 4) seen.add(data.readUIntBE(at, 3));
  return [...seen].map((colour) => colour.toString(16).padStart(6, "0"));
}

test("untouched, it is the page alone at 1:1; controls come with the pointer or the keyboard", async ({
  owner,
  site,
  server,
  page,
  watch,
}) => {
  await owner.open(site.page("/", GREEN));
  await watch();
  await page.goto(`${server.url}/embed`);
  await expectState(page, "live");
  expect(await page.locator("iframe").boundingBox()).toEqual({ x: 0, y: 0, width: 1280, height: 720 });
  expect(await colours(page)).toEqual(["00aa66"]);

  await page.getByRole("button", { name: "Fit" }).focus();
  expect(await colours(page)).toContain("ffffff");
  await page.getByRole("button", { name: "Fit" }).blur();
  await page.mouse.move(100, 100);
  await page.getByRole("button", { name: "1:1" }).click();
  await expect(page.getByRole("button", { name: "1:1" })).toHaveAttribute("aria-pressed", "true");
  await page.mouse.move(100, 100);
  await expect.poll(() => colours(page)).toEqual(["00aa66"]);
});

test("a grant in the fragment works named, bare and inside another site", async ({
  owner,
  site,
  server,
  page,
  request,
}) => {
  await owner.open(site.page("/", GREEN));
  const reply = await request.post(`${server.url}/api/pair/exchange`, {
    data: { token: await owner.pair("view") },
  });
  const { sessionToken } = await reply.json();

  for (const fragment of [`grant=${sessionToken}`, sessionToken]) {
    await page.goto("about:blank");
    await page.goto(`${server.url}/embed#${fragment}`);
    await expect(mirror(page).locator("h1")).toHaveText("Hello");
  }
  await page.goto(site.page("/host", `<iframe src="${server.url}/embed#grant=${sessionToken}"></iframe>`));
  await expect(page.frameLocator("iframe").getByTestId("mirror")).toHaveAttribute("data-state", "live");
});

test("with no grant or a bad one, it says so", async ({ server, page }) => {
  await page.goto(`${server.url}/embed`);
  await expect(page.getByRole("heading", { name: "Nothing is shared here" })).toBeVisible();
  await page.goto(`${server.url}/embed#grant=not.a.grant`);
  await expectState(page, "revoked");
  await expect(page.getByRole("heading", { name: "Access has ended" })).toBeVisible();
});
