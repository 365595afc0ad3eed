// The demo, the dashboard and the extension's pages in Spanish, on a narrow screen.
import type { Page } from "@playwright/test";
import { expect, expectState, mirror, test } from "./harness";
import { PHONE } from "./harness/phone";

// The locale also reaches a browser that the test starts, so it must not be the shared `owner`.
test.use({ ...PHONE, locale: "es-MX" });

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function expectSpanishAndNarrow(page: Page): Promise<void> {
  await expect(page.locator("html")).toHaveAttribute("lang", "es");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
    PHONE.viewport.width,
  );
}

test("the demo, the popup and the dashboard speak Spanish", async ({ newOwner, page, server, site }) => {
  await page.goto(`${server.url}/es/try`);
  await expect(page.getByRole("region", { name: "El espejo" }).getByRole("status")).toHaveText("En directo");
  await expect(mirror(page).locator("h1")).toHaveText("Panadería de muestra");
  await expect(mirror(page).locator("output")).toHaveText("2,80 €");
  await expectSpanishAndNarrow(page);

  const owner = await newOwner();
  await owner.open(site.page("/", "<title>Settings</title><h1>Cancel</h1>"));
  const popup = await owner.popup();
  await popup.setViewportSize(PHONE.viewport);
  await button(popup, "Vincular un panel").click();
  const code = await popup.getByTestId("pairing-code").innerText();
  await expect(popup.getByText(/Sirve una vez, durante \d:\d\d/)).toBeVisible();
  await expectSpanishAndNarrow(popup);
  await popup.close();

  await page.goto(`${server.url}/es/dashboard`);
  await expect(page.getByRole("link", { name: "prueba la demostración" })).toHaveAttribute("href", "/es/try");
  await page.getByLabel("Código de vinculación").fill(code);
  await button(page, "Vincular").click();
  await expectState(page, "live");
  // The page's own text is not translated, even where it matches a message.
  await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
  await button(page, "Controlar").click();
  await page.getByLabel("Dirección").fill("ftp://files.test/");
  await page.getByLabel("Dirección").press("Enter");
  await expect(page.getByRole("alert")).toHaveText("Solo se pueden abrir direcciones http y https.");
  await expectSpanishAndNarrow(page);
});
