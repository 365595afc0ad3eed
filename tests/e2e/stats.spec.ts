// The live stats page, and the extension's part in it.
import { randomUUID } from "node:crypto";
import { test as base, expect } from "./harness";
import { expectAccessible } from "./harness/accessibility";

const test = base.extend({
  /** A server of its own with its stats open in `page`, and a way to report new installs to it. */
  stats: async ({ newServer, page }, use) => {
    const server = await newServer({ FSB_CLIENT_IP_HEADER: "X-Forwarded-For" });
    const figure = (name: string) => page.locator(`[data-figure=${name}]`);
    const report = () => {
      const ids = { event_id: randomUUID(), install_uuid: randomUUID(), ts_minute: Date.now() };
      const event = {
        ...ids,
        mcp_client: "Cursor",
        tokens_in: 1000,
        tokens_out: 0,
        active_agent_count: 0,
        event_type: "periodic",
      };
      // The address is only looked up, and is in Japan.
      return fetch(`${server.url}/api/telemetry/events`, {
        method: "POST",
        headers: { "X-Forwarded-For": "133.11.0.1" },
        body: JSON.stringify({ events: [event] }),
      });
    };
    await page.emulateMedia({ reducedMotion: "reduce" });
    await page.goto(`${server.url}/stats`);
    await expect(page.getByRole("status")).toHaveText("Live");
    await use({ server, figure, report });
  },
});

test("the figures change as installs report, and a region shows from its fifth", async ({
  page,
  stats: { figure, report },
}) => {
  const hasDot = () =>
    page.getByTestId("globe").evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, at) => at % 4 === 0 && red - data[at + 2] > 150 && data[at + 3] === 255);
    });
  for (let n = 0; n < 4; n++) await report();
  await expect(figure("active_users_now")).toHaveText("4");
  expect(await hasDot()).toBe(false);
  await report();
  await expect(page.getByRole("row", { name: "Japan 5" })).toBeVisible();
  await expect.poll(hasDot).toBe(true);
  await expect(page.locator("[data-chart=tokens] .chart-value")).toContainText("5,000");
  await expectAccessible(page);
});

test("the globe can be dragged, and turns unless motion is reduced", async ({ page, stats: _ }) => {
  const picture = () => page.getByTestId("globe").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await expect(page.getByRole("button", { name: "Rotate" })).toHaveAttribute("aria-pressed", "false");
  const still = await picture();
  await page.getByTestId("globe").dragTo(page.getByRole("heading", { level: 1 }));
  const dragged = await picture();
  expect(dragged).not.toBe(still);
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await expect.poll(picture).not.toBe(dragged);
  await page.getByRole("button", { name: "Rotate" }).click();
});

test("the figures are there without JavaScript", async ({ browser, page, stats: { server, report } }) => {
  for (let n = 0; n < 5; n++) await report();
  await page.getByRole("row", { name: "Japan 5" }).waitFor();
  const plain = await browser.newPage({ javaScriptEnabled: false });
  await plain.goto(`${server.url}/stats`);
  await expect(plain.getByRole("row", { name: "Japan 5" })).toBeVisible();
  await expect(plain.getByRole("cell", { name: "5,000" })).toBeVisible();
  await plain.close();
});

test("the extension is counted only once its owner agrees, and can erase that", async ({
  owner,
  stats: { server, figure, report },
}) => {
  for (let n = 0; n < 5; n++) await report();
  await owner.configure({ "Server URL": server.url });
  const panel = await owner.options("sync");
  await panel.getByText("Exactly what is sent").click();
  await expect(panel.locator("pre")).toContainText("made when you turn this on");
  await expect(figure("users_365d")).toHaveText("5");
  await panel.getByLabel("Count this install").check();
  await expect(figure("users_365d")).toHaveText("6");
  await panel.getByRole("button", { name: "Stop, and erase" }).click();
  await expect(figure("users_365d")).toHaveText("5");
});
