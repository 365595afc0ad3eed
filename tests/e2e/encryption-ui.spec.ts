// What the popup, the settings and a viewer's lock say about end-to-end encryption.
import type { Page } from "@playwright/test";
import { expect, expectState } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { test } from "./harness/remote-agent";
import { watchAsStock } from "./harness/stock-viewer";

const lock = (page: Page) => page.getByTestId("encryption-lock");
const number = (page: Page) => page.getByTestId("verification-number");
const button = (page: Page, name: string) => page.getByRole("button", { name });

test("a typed code shows one number on both ends, which the strict setting waits for", async ({
  owner,
  site,
  page,
  watch,
  newViewer,
}) => {
  const tab = await owner.open(site.page("/", "<title>Orders</title><h1>Orders</h1>"));
  await watch();
  await expect(number(page)).toHaveText(/^\d{3} \d{3}$/);
  await expect(lock(page)).toHaveAccessibleName("Encrypted, not verified");
  const digits = await number(page).innerText();
  const popup = await owner.popup();
  await popup.setViewportSize({ width: 360, height: 600 });
  await expect(number(popup)).toHaveText(digits);
  await expect(button(popup, "Numbers match")).toBeInViewport();
  await expectAccessible(popup);
  await expectAccessible(page);
  await button(page, "Hide the number").click();
  await expect(number(page)).toBeHidden();

  const options = await owner.options();
  await options.getByLabel("Only verified, encrypted devices").check();
  await expect(options.getByText("Once you save, it refuses")).toBeVisible();
  await button(options, "Save").click();
  await expect(page.getByRole("heading", { name: "Waiting for the owner" })).toBeVisible();
  await expect(number(page)).toHaveText(digits);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("No page");
  await expect(popup.getByText("Refused until you confirm its number")).toBeVisible();
  await expect(popup.getByText("Watching now")).toBeHidden();
  await expectAccessible(page);

  await button(popup, "Numbers match").click();
  await tab.bringToFront();
  await expectState(page, "live");
  await expect(popup.getByText("Encrypted and verified")).toBeVisible();
  await lock(page).press("Enter");
  await expect(page.getByRole("dialog")).toContainText("The browser reports that its owner confirmed");
  await expect(number(page)).toHaveText(digits);
  await expectAccessible(page);

  const stranger = await newViewer();
  await owner.change({ onlyVerified: false });
  await watch(stranger);
  await expect(page.getByRole("dialog")).toContainText("Another device is watching");
  await button(popup, "They differ").click();
  await expectState(stranger, "revoked");
  await expect(number(stranger)).toBeHidden();
  await expect(lock(page)).toHaveAccessibleName("End-to-end encrypted");
});

test("a QR link is verified at once, and its lock opens while a stock viewer watches", async ({
  owner,
  site,
  page,
  newViewer,
  newRemoteAgent,
}) => {
  await owner.open(site.page("/", "<title>Orders</title><h1>Orders</h1>"));
  const popup = await owner.popup();
  await popup.evaluate(() => {
    navigator.clipboard.writeText = async (text) => void Object.assign(window, { copied: text });
  });
  await button(popup, "Pair a dashboard").click();
  await button(popup, "Copy link").click();
  await expectAccessible(popup);
  const pairingLink = await popup.evaluate(() => window.copied);
  await page.goto(`${pairingLink}.`);
  await expect(page.getByRole("alert")).toContainText("cut off or has something added");
  await page.goto("about:blank");
  await page.goto(pairingLink);
  await expectState(page, "live");
  await expect(lock(page)).toHaveAccessibleName("End-to-end encrypted");
  await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "true");
  await expect(popup.getByText("Encrypted and verified")).toBeVisible();
  await lock(page).dblclick();
  await expect(page.getByRole("dialog")).toBeVisible();
  await expect(number(page)).toHaveCount(0);
  await page.keyboard.press("Escape");

  await popup.getByText("Share a view-only link").click();
  await popup.getByLabel("For a stock FSB or PhantomStream viewer").check();
  await button(popup, "Make link").click();
  const link = await popup.getByRole("textbox", { name: "Link" }).inputValue();
  const stock = await newViewer();
  await watchAsStock(stock, link);
  await expect(page.getByText("The server can read the page: a stock viewer is connected.")).toBeVisible();
  await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "false");
  await expect(lock(page)).toHaveAccessibleName("Encrypted here, but the server can read the page");
  await expect(popup.getByText("Not encrypted: a stock viewer")).toBeVisible();
  await expect(popup.getByText("An unencrypted device is watching")).toBeVisible();
  await expectAccessible(page);
  await expectAccessible(popup);

  await stock.goto("about:blank");
  await expect(lock(page)).toHaveAccessibleName("End-to-end encrypted");
  await expect(page.getByTestId("mirror")).toHaveAttribute("data-encrypted", "true");

  await stock.goto(link);
  await expect(lock(stock)).toHaveAccessibleName("Not end-to-end encrypted");
  await (await newRemoteAgent("Shopper")).agent.call("list_tabs");
  await expect(page.getByText("a remote agent and an unencrypted device are connected")).toBeVisible();
  await owner.change({ onlyVerified: true });
  await expect(stock.getByRole("heading", { name: "Only encrypted devices may watch" })).toBeVisible();
  await expect(popup.getByText("Refused: you admit only")).toHaveCount(2);
  await expect(lock(page)).toHaveAccessibleName("End-to-end encrypted");
});

test("a revocation that the server missed reaches it when it is back", async ({
  newOwner,
  newProxy,
  page,
}) => {
  const proxy = await newProxy();
  const owner = await newOwner({ serverUrl: proxy.url });
  await page.goto(await owner.makeLink());
  await expect(lock(page)).toBeAttached();
  const [{ id }] = (await owner.status()).grants;
  proxy.goOffline();
  await expect(owner.service("account", "revoke", id)).rejects.toThrow(/reach/);
  await owner.evictWorker();
  proxy.goOnline();
  await owner.wake();
  await expectState(page, "revoked");
});
