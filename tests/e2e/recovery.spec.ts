// The mirror comes back by itself after each kind of outage, and what the owner stopped stays stopped.
import type { Page } from "@playwright/test";
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";

const setHeading = (tab: Page, text: string) =>
  tab.locator("h1").evaluate((heading, text) => heading.replaceChildren(text), text);

for (const [outage, signal] of [
  ["restart", "SIGTERM"],
  ["crash", "SIGKILL"],
] as const) {
  test(`a server ${outage}`, async ({ owner, server, site, page, watch }) => {
    const tab = await owner.open(site.page("/", "<h1>Before</h1>"));
    await watch();
    await server.stop(signal);
    await expect(page.getByTestId("mirror")).not.toHaveAttribute("data-state", "live");
    await expect.poll(() => owner.badge()).toBe("");
    await setHeading(tab, "Meanwhile");

    await server.start();
    await expect(mirror(page).locator("h1")).toHaveText("Meanwhile");
    await expectState(page, "live");
  });
}

test("network loss, with Stop sharing pressed while offline", async ({
  owner,
  newProxy,
  site,
  page,
  watch,
}) => {
  const proxy = await newProxy();
  await owner.configure({ "Server URL": proxy.url });
  const tab = await owner.open(site.page("/", "<h1>Before</h1>"));
  const traffic = recordTraffic(page);
  await watch();
  proxy.goOffline();
  await expectState(page, "offline");

  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Stop sharing" }).click();
  await expect(popup.getByRole("status")).toHaveText("Stopped");
  await setHeading(tab, "Meanwhile");
  proxy.goOnline();
  await expect.poll(() => traffic.text).toContain('"paused"');
  expect(traffic.text).not.toContain("Meanwhile");

  await popup.getByRole("button", { name: "Resume sharing" }).click();
  await expect(mirror(page).locator("h1")).toHaveText("Meanwhile");
  await expectState(page, "live");
});

test("an evicted worker is woken by its alarm", async ({ owner, site, page, watch }) => {
  const tab = await owner.open(site.page("/", "<h1>Before</h1>"));
  await watch();
  const worker = await owner.worker();
  const [alarm] = await worker.evaluate(() => chrome.alarms.getAll());
  expect(alarm?.periodInMinutes).toBe(0.5);
  // An unpacked extension may use a shorter period, which spares the test half a minute.
  await worker.evaluate(
    (name) => chrome.alarms.create(name, { periodInMinutes: 0.05 }),
    alarm?.name as string,
  );

  const traffic = recordTraffic(page);
  await page.reload();
  await expectState(page, "live");
  await owner.evictWorker();
  await expect.poll(() => traffic.text).toContain('"online":false');
  await setHeading(tab, "Meanwhile");
  await expect(mirror(page).locator("h1")).toHaveText("Meanwhile");
  await expectState(page, "live");
});

test("a restarted browser reconnects, still stopped, until it pairs again", async ({
  newOwner,
  server,
  site,
  page,
}) => {
  const owner = await newOwner();
  const url = site.page("/", "<h1>Work</h1>");
  await owner.open(url);
  const traffic = recordTraffic(page);
  await enterCode(page, server, await owner.pair());
  await expectState(page, "live");
  await (await owner.popup()).getByRole("button", { name: "Stop sharing" }).click();
  await expect(mirror(page).locator("h1")).toHaveCount(0);

  traffic.text = "";
  await owner.restart();
  await owner.open(url);
  await expect.poll(() => traffic.text).toMatch(/"online":true.*"paused"/s);
  expect(traffic.text).not.toContain("Work");
  await owner.pair();
  await expect(mirror(page).locator("h1")).toHaveText("Work");
});

test("pairing starts afresh on a server that has lost the key, which outlasts that and a suspension @long", async ({
  owner,
  server,
  site,
  page,
  newViewer,
  watch,
}) => {
  await owner.open(site.page("/", "<h1>Work</h1>"));
  await watch();
  const backup = server.backup();
  await server.wipe();
  const popup = await owner.popup();
  await expect(popup.getByText("no longer knows this browser")).toBeVisible();
  await expect(popup.getByRole("status")).toHaveText("Not shared");
  await expect.poll(() => owner.serverAlarms()).toEqual(["refusedKey"]);

  const viewer = await newViewer();
  await watch(viewer);
  await expect(mirror(viewer).locator("h1")).toHaveText("Work");
  await expect(popup.getByText("no longer knows this browser")).toBeHidden();

  const expectFirstDeviceBack = async () => {
    await expect(popup.getByRole("status")).toHaveText("Nobody watching");
    await page.reload();
    await expect(mirror(page).locator("h1")).toHaveText("Work");
  };
  await server.restore(backup);
  await expectFirstDeviceBack();

  const tenant = (await owner.service("sync", "tenant")).browsers[0].id;
  server.run("admin", "suspend", tenant);
  await expect(popup.getByRole("status")).toHaveText("Suspended");
  await popup.getByRole("button", { name: "Pair a dashboard" }).click();
  await expect(popup.getByRole("alert")).toContainText("has suspended this account");
  server.run("admin", "resume", tenant);
  await popup.evaluate(() => chrome.alarms.create("reconnect", { when: Date.now(), periodInMinutes: 0.5 }));
  await expectFirstDeviceBack();
});
