// The overview of paired browsers, the names of browsers and devices, and a server on the local network.
import { networkInterfaces } from "node:os";
import { Api } from "../../web/api/client";
import { enterCode, expect, expectState, mirror, Server, test } from "./harness";
import { PHONE, tapOn } from "./harness/phone";

test.use(PHONE);

test("the overview shows each browser's state and name, and watches none @long", async ({
  owner,
  server,
  site,
  page,
  watch,
  agent,
}) => {
  await owner.change({ browserName: "Desk" });
  await owner.open(site.page("/", "<h1>Shop</h1>"));
  await watch();
  const api = new Api(server.url);
  const keys = [await api.register("Old laptop"), await api.register("Laptop")];
  for (const key of keys) {
    await page.goto((await api.generatePairing(key)).url);
    await expect.poll(() => api.listGrants(key)).toHaveLength(1);
    await expectState(page, "offline");
  }
  await expect.poll(() => owner.badge()).toBe("");

  // Skips the wait for the next poll.
  await page.clock.install();
  await page.reload();
  const switcher = page.getByTitle("Paired browsers");
  await switcher.click();
  const expectRows = (rows: RegExp[]) =>
    expect(async () => {
      await page.clock.fastForward(5000);
      await expect(page.locator(".browser-choice")).toHaveText(rows, { timeout: 500 });
    }).toPass();
  await expectRows([/^DeskOnline/, /^Old laptopOffline/, /^LaptopOffline/]);

  await api.revokeAllGrants(keys[0]);
  await api.renameBrowser(keys[1], "Travel");
  await owner.change({ browserName: "Study" });
  const { requestId } = await agent.call("ask_user", { question: "Which size?" });
  await expectRows([/^Study1 request waits/, /^Old laptopPairing revoked/, /^TravelOffline/]);
  await expect(switcher).toContainText("Travel2 other browsers need attention");
  await expect((await owner.popup()).getByText("Nobody watching")).toBeVisible();
  await owner.service("approvals", "answer", requestId, "Large");
  await expectRows([/^StudyOnline/, /revoked/, /Offline/]);

  await page.route("**/api/pair/overview", (route) => route.abort());
  await expectRows([/Unknown/, /Unknown/, /Unknown/]);
  await page.getByRole("button", { name: /^Study/ }).click();
  await page.reload();
  await switcher.click();
  await expectRows([/^StudyUnknown/, /^Old laptopUnknown/, /^TravelUnknown/]);
});

test("owners name links and rename devices, and a new link comes into view", async ({
  owner,
  site,
  page,
  watch,
  newViewer,
}) => {
  const tab = await owner.open(site.page("/", "<h1>Shop</h1>"));
  await watch();
  await page.getByRole("button", { name: "Take control" }).click();
  await expect(page.getByRole("button", { name: "Release" })).toBeVisible();
  const other = await newViewer();
  await watch(other);

  const popup = await owner.popup();
  await popup.setViewportSize({ width: 360, height: 600 });
  const rename = popup.getByRole("button", { name: /^Rename / }).first();
  await rename.click();
  await popup.keyboard.type("   \n");
  await expect(popup.getByRole("alert")).toHaveText("A name has 1 to 64 characters.");
  await popup.getByLabel("New name for").fill(" Ana’s <phone> ");
  await popup.keyboard.press("Enter");
  await expect(popup.getByText("Ana’s <phone> is controlling this browser.")).toBeVisible();
  await expect(popup.getByText("Watched by Ana’s <phone>")).toBeVisible();
  await expect(rename).toBeFocused();
  // The root of the banner in the tab is closed, so only DevTools can read it.
  const devtools = await owner.context.newCDPSession(tab);
  const readTab = async () =>
    JSON.stringify(await devtools.send("DOM.getDocument", { depth: -1, pierce: true }));
  await expect.poll(readTab).toContain("Ana’s <phone>");
  await expect.poll(() => other.locator("body").innerHTML()).toContain("Ana’s");
  await expect(page.getByRole("button", { name: "Release" })).toBeVisible();

  await popup.getByRole("button", { name: "Stop sharing" }).click();
  await popup.getByText("Share a view-only link").click();
  await popup.getByLabel("Name", { exact: true }).fill("For the team");
  await popup.keyboard.press("Enter");
  await expect(popup.getByRole("textbox", { name: "Link" })).toBeInViewport({ ratio: 1 });
  await expect(popup.getByRole("alert")).toContainText("this link shows nothing until you resume");
  await expect(popup.getByRole("alert")).toBeInViewport({ ratio: 1 });
  await expect(popup.getByRole("button", { name: "Revoke For the team" })).toBeVisible();
  await popup.getByRole("button", { name: "Resume for all devices" }).click();
  await expectState(page, "live");
});

test("a demo is forgotten once its page has closed", async ({ page, server, newViewer }) => {
  const demo = await newViewer();
  await demo.goto(`${server.url}/try`);
  await enterCode(page, server, await demo.getByTestId("pairing-code").innerText());
  await expectState(page, "live");
  await demo.goto("about:blank");
  await expect(page.getByText("The demo has ended, and this device has forgotten it.")).toBeVisible();
  expect(await page.evaluate(() => localStorage["fsb.browsers.v1"])).toBe("[]");
});

test("with --lan, links name this machine, and the dashboard works on plain HTTP", async ({
  owner,
  site,
  page,
}) => {
  const server = await new Server({}, ["--lan"]).start();
  try {
    await owner.configure({ "Server URL": server.url });
    const tab = await owner.open(site.page("/", "<button onclick='this.textContent=`Paid`'>Pay</button>"));
    const popup = await owner.popup();
    await popup.getByRole("button", { name: "Pair a dashboard" }).click();
    const dashboard = new URL(await popup.getByRole("link", { name: "/dashboard" }).getAttribute("href"));
    await expect(popup.getByText("Only this computer")).toHaveCount(0);
    const code = await popup.getByTestId("pairing-code").innerText();
    await popup.close();
    const addresses = Object.values(networkInterfaces()).flat();
    expect(addresses).toContainEqual(
      expect.objectContaining({ address: dashboard.hostname, internal: false }),
    );
    expect((await fetch(dashboard)).status).toBe(200);

    // The tests' browsers reach only loopback, where a name under .test is no secure context either.
    await enterCode(page, { url: `http://desk.test:${dashboard.port}` }, code);
    await expectState(page, "live");
    expect(await page.evaluate(() => isSecureContext)).toBe(false);
    await page.getByRole("button", { name: "Take control" }).click();
    await expect(page.getByRole("button", { name: "Release" })).toBeVisible();
    await tapOn(mirror(page).getByRole("button"));
    await expect(tab.getByRole("button", { name: "Paid" })).toBeVisible();
  } finally {
    await server.close();
  }
});
