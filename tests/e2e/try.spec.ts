// The demo, which needs nothing installed.
import type { Page } from "@playwright/test";
import { enterCode, expect, expectState, mirror, test } from "./harness";

const sample = (page: Page) => page.frameLocator('iframe[title="Sample bakery"]');

test("the sample is mirrored through the relay, without its card number", async ({ page, server }) => {
  const roles: (string | null)[] = [];
  page.on("websocket", (socket) => roles.push(new URL(socket.url()).searchParams.get("role")));
  await page.goto(`${server.url}/try`);
  await expectState(page, "live");
  expect(roles.sort()).toEqual(["source", "viewer"]);

  await sample(page).getByLabel("Card number").fill("5105 1051 0510 5100");
  await sample(page).getByRole("button", { name: "Add a Pretzel" }).click();
  await sample(page).getByLabel("Note on the bag").fill("Still warm, please");

  await expect(mirror(page).locator("output")).toHaveText("€4.70");
  await expect(mirror(page).getByLabel("Note on the bag")).toHaveValue("Still warm, please");
  await expect(mirror(page).getByLabel("Card number")).toHaveValue(/^\D*$/);
  expect(await mirror(page).locator("body").innerHTML()).not.toMatch(/4242|5105/);
});

test("another device watches the demo by its code", async ({ page, server, newViewer }) => {
  await page.goto(`${server.url}/try`);
  const code = await page.getByTestId("pairing-code").innerText();
  const phone = await newViewer();
  await enterCode(phone, server, code);

  await expect(mirror(phone).locator("h1")).toHaveText("Sample bakery");
  await expect(page.getByText("Watching:")).toBeVisible();
  const digits = await phone.getByTestId("verification-number").innerText();
  await expect(page.getByTestId("verification-number")).toHaveText(digits);
  await page.getByRole("button", { name: "Numbers match" }).click();
  await expect(phone.getByTestId("encryption-lock")).toHaveAccessibleName("End-to-end encrypted");
  await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "true");
  await expect(page.getByText("The code has been used.")).toBeVisible();
  await page.getByRole("button", { name: "Get a new code" }).click();
  await expect(page.getByTestId("pairing-code")).not.toHaveText(code);

  const scanner = await newViewer();
  await scanner.goto(await page.getByRole("link", { name: "Watch in a new tab" }).getAttribute("href"));
  await expect(scanner.getByTestId("encryption-lock")).toHaveAccessibleName("End-to-end encrypted");
});

test("the code and then the demo run out, even on a device whose clock is wrong", async ({
  page,
  server,
}) => {
  await page.clock.install({ time: Date.now() + 3 * 3_600_000 });
  await page.goto(`${server.url}/try`);
  await expectState(page, "live");
  await expect(page.getByTestId("pairing-code")).toBeVisible();

  await page.clock.fastForward("06:00");
  await expect(page.getByText("The code has expired.")).toBeVisible();
  await page.clock.fastForward("25:00");
  await expect(page.getByRole("heading", { name: "The demo has ended" })).toBeVisible();
  await expect(page.getByTestId("mirror")).toHaveCount(0);
});

test("when the server drops the tenant, the demo ends and can start again", async ({ page, newServer }) => {
  const server = await newServer();
  await page.goto(`${server.url}/try`);
  await expectState(page, "live");
  await server.wipe();

  await page.getByRole("button", { name: "Start a new demo" }).click();
  await expectState(page, "live");
});

test("a demo that cannot start says why", async ({ page, server }) => {
  await page.route("**/api/try", (route) => route.abort(), { times: 1 });
  await page.goto(`${server.url}/try`);
  await expect(page.getByText(`Cannot reach ${server.url}`)).toBeVisible();
  await page.getByRole("button", { name: "Try again" }).click();
  await expectState(page, "live");
});
