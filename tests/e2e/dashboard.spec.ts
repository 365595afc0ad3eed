// The dashboard: pairing, remembered browsers, what it says about the mirror, and zoom.
import type { Page } from "@playwright/test";
import { Api } from "../../web/api/client";
import { STORAGE_KEY } from "../../web/dashboard/paired-browsers";
import { enterCode, expect, expectState, mirror, type Server, test } from "./harness";

const NOTES = "<title>Notes &lt;b&gt;</title><h1>Hello</h1>";

/** A browser that is registered but not connected, and a pairing with it. */
async function offer(server: Server, name = "Laptop") {
  const api = new Api(server.url);
  const key = await api.register(name);
  return { api, key, ...(await api.generatePairing(key)) };
}

const switcher = (page: Page) => page.getByTitle("Paired browsers");
const picture = async (page: Page) =>
  (await page.locator("iframe").boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };

test.describe("pairing", () => {
  test("a code works as people type it, and is remembered", async ({ page, server }) => {
    const { code } = await offer(server);
    await enterCode(page, server, ` ${code.toLowerCase().replace("-", " ")} `);
    await expectState(page, "offline");
    await page.reload();
    await expect(page.getByRole("heading", { name: "The browser is offline" })).toBeVisible();
    await expect(switcher(page)).toHaveText("Laptop");
  });

  test("a link pairs, leaves the address bar, and works on that device only", async ({
    page,
    server,
    newViewer,
  }) => {
    const { url } = await offer(server);
    await page.goto(url);
    await expectState(page, "offline");
    expect(page.url()).toBe(`${server.url}/dashboard`);

    await page.goto((await offer(server, "Desk")).url);
    await expect(switcher(page)).toHaveText("Desk");
    await page.goto("about:blank");
    await page.goto(url);
    await expect(switcher(page)).toHaveText("Laptop");
    expect(page.url()).toBe(`${server.url}/dashboard`);

    const other = await newViewer();
    await other.goto((await offer(server, "Desk")).url);
    await expectState(other, "offline");
    await other.goto(url);
    await expect(other.getByRole("alert")).toContainText("link was already used");
    await other.getByRole("button", { name: "Back to Desk" }).click();
    await expectState(other, "offline");
  });

  test("an empty, a wrong and a used code each get their own message", async ({ page, server }) => {
    const { api, code } = await offer(server);
    await api.exchange(code);
    const cases = { " ": "Type the eight letters", "BBBB-BBBB": "not right", [code]: "already used" };
    for (const [typed, message] of Object.entries(cases)) {
      await enterCode(page, server, typed);
      await expect(page.getByRole("alert")).toContainText(message);
      await expect(page.getByLabel("Pairing code")).toHaveValue(typed);
    }
  });

  test("after many wrong codes it says to wait", async ({ page, newServer }) => {
    const server = await newServer({ FSB_RATE_LIMITS: "on" });
    await expect(async () => {
      await enterCode(page, server, "BBBB-BBBB");
      expect(await page.getByRole("alert").innerText()).toMatch(/Too many attempts\. Try again in/);
    }).toPass({ intervals: [0] });
  });

  test("a link that met an unreachable server can be tried again", async ({ page, server }) => {
    await page.route("**/api/pair/exchange", (route) => route.abort(), { times: 1 });
    await page.goto((await offer(server)).url);
    await expect(page.getByRole("alert")).toContainText("Cannot reach");
    await page.getByRole("button", { name: "Try again" }).click();
    await expectState(page, "offline");
  });

  test("damaged storage does not get in the way", async ({ page, server }) => {
    await page.addInitScript((key) => localStorage.setItem(key, '[{"id":'), STORAGE_KEY);
    await enterCode(page, server, (await offer(server)).code);
    await expectState(page, "offline");
  });

  test("with storage blocked it pairs for this visit, and says so", async ({ page, server }) => {
    await page.addInitScript(() => {
      Object.defineProperty(window, "localStorage", {
        get() {
          throw new DOMException("Blocked", "SecurityError");
        },
      });
    });
    await enterCode(page, server, (await offer(server)).code);
    await expectState(page, "offline");
    await expect(page.getByText("This device blocks storage")).toBeVisible();
  });
});

test.describe("several browsers", () => {
  test("they can be added, switched and forgotten, which revokes", async ({ page, server }) => {
    const [laptop, desk] = [await offer(server), await offer(server, "Desk")];
    await enterCode(page, server, laptop.code);
    await switcher(page).click();
    await page.getByRole("button", { name: "Add a browser" }).click();
    await page.getByLabel("Pairing code").fill(desk.url);
    await page.keyboard.press("Enter");
    await expect(switcher(page)).toHaveText("Desk");

    await switcher(page).click();
    await page.getByRole("button", { name: /^Laptop/ }).click();
    await page.reload();
    await expect(switcher(page)).toHaveText("Laptop");

    await switcher(page).click();
    await page.getByRole("button", { name: "Forget Laptop" }).dblclick();
    await page.getByRole("button", { name: "Revoke and forget" }).click();
    await expect(switcher(page)).toHaveText("Desk");
    expect(await laptop.api.listGrants(laptop.key)).toEqual([]);
    expect(await desk.api.listGrants(desk.key)).toHaveLength(1);
  });

  test("a browser is not forgotten silently while its grant still stands", async ({ page, server }) => {
    await enterCode(page, server, (await offer(server)).code);
    await switcher(page).click();
    await server.stop();
    await page.getByRole("button", { name: "Forget Laptop" }).click();
    await page.getByRole("button", { name: "Revoke and forget" }).click();
    await expect(page.getByRole("alert")).toContainText("Access was not revoked");
    await page.getByRole("button", { name: "Forget anyway" }).click();
    await expect(page.getByLabel("Pairing code")).toBeVisible();
  });

  test("pairing with the same browser again leaves one grant", async ({ page, server }) => {
    const { api, key, url } = await offer(server);
    await page.goto(url);
    await expectState(page, "offline");
    await page.goto((await api.generatePairing(key, "view")).url);
    await expect.poll(async () => (await api.listGrants(key)).map(({ scope }) => scope)).toEqual(["view"]);
    await expectState(page, "offline");
  });

  test("a revoked device is told, and can pair again on the spot", async ({ page, server }) => {
    const { api, key, code } = await offer(server);
    await enterCode(page, server, code);
    await expectState(page, "offline");
    await api.revokeAllGrants(key);
    await expect(page.getByRole("heading", { name: "Access has ended" })).toBeVisible();
    await page.getByLabel("Pairing code").fill((await api.generatePairing(key)).code);
    await page.keyboard.press("Enter");
    await expectState(page, "offline");
  });
});

test.describe("watching", () => {
  test.beforeEach(async ({ owner, site, watch }) => {
    await owner.open(site.page("/notes", NOTES));
    await watch();
  });

  test("it shows the title and address as text, and gives most of the screen to the mirror", async ({
    page,
    site,
  }) => {
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Notes <b>");
    await expect(page.getByText(site.url("/notes"))).toBeVisible();
    for (const screen of [
      { width: 1280, height: 720 },
      { width: 375, height: 667 },
    ]) {
      await page.setViewportSize(screen);
      const box = await page.getByTestId("mirror").boundingBox();
      expect(box?.width).toBe(screen.width);
      expect(box?.height).toBeGreaterThan(screen.height * 0.8);
    }
  });

  test("without the server it stops saying live, then recovers", async ({ page, server }) => {
    await expect(page.getByRole("status")).toHaveText("Live");
    await server.stop();
    await expect(page.getByRole("status")).toHaveText("Reconnecting");
    await expect(page.getByText("This is how the tab last looked")).toBeVisible();
    await server.start();
    await expect(page.getByRole("status")).toHaveText("Live");
    await expect(mirror(page).locator("h1")).toHaveText("Hello");
  });

  test("the page's dialog is a card until it is answered", async ({ page, owner, site }) => {
    const tab = await owner.open(
      site.page("/ask", "<button onclick='confirm(`Delete <all> notes?`)'>Ask</button>"),
    );
    await expect(mirror(page).locator("button")).toHaveText("Ask");
    const opened = tab.waitForEvent("dialog");
    const clicked = tab.getByRole("button").click();
    await expect(page.getByRole("alert")).toContainText("Delete <all> notes?");
    await (await opened).dismiss();
    await clicked;
    await expect(page.getByRole("alert")).toHaveCount(0);
  });

  test("1:1, fit and fullscreen", async ({ page }) => {
    await page.getByRole("button", { name: "1:1" }).click();
    expect((await picture(page)).width).toBe(1280);
    await page.getByRole("button", { name: "Fit" }).click();
    expect((await picture(page)).width).toBeLessThan(1280);

    await page.getByRole("button", { name: "Fullscreen" }).click();
    await page.getByRole("button", { name: "Exit fullscreen" }).click();
    await expect.poll(() => page.evaluate(() => document.fullscreenElement)).toBeNull();
  });

  test("ctrl-wheel zooms about the pointer, and back out to fit", async ({ page }) => {
    const under = async () => {
      const { x, y, width } = await picture(page);
      return { x: (800 - x) / width, y: (400 - y) / width, width };
    };
    const before = await under();
    await page.mouse.move(800, 400);
    await page.keyboard.down("Control");
    for (let notch = 0; notch < 3; notch++) await page.mouse.wheel(0, -100);
    await expect.poll(async () => (await under()).width).toBeGreaterThan(before.width * 1.7);
    expect(await under()).toMatchObject({ x: expect.closeTo(before.x, 2), y: expect.closeTo(before.y, 2) });

    for (let notch = 0; notch < 5; notch++) await page.mouse.wheel(0, 100);
    await expect(page.getByRole("button", { name: "Fit" })).toHaveAttribute("aria-pressed", "true");
  });

  test("two fingers zoom the mirror, not the dashboard", async ({ page }) => {
    await page.setViewportSize({ width: 400, height: 800 });
    await expect.poll(async () => (await picture(page)).width).toBeCloseTo(400, 0);
    const session = await page.context().newCDPSession(page);
    const fingers = (apart: number) => [
      { x: 200 - apart, y: 450 },
      { x: 200 + apart, y: 450 },
    ];
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(50) });
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(100) });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(async () => (await picture(page)).width).toBeCloseTo(800, 0);
    expect(await page.evaluate(() => visualViewport?.scale)).toBe(1);
  });
});
