// Giving access and taking it away, through the real extension, server and dashboard.
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";

test("a typed code shows the tab, and changes arrive live", async ({ owner, server, site, page }) => {
  const tab = await owner.open(site.page("/", "<title>Orders</title><h1>3 open</h1><input>"));
  const code = await owner.pair();
  expect(code).toMatch(/^[B-Z]{4}-[B-Z]{4}$/);
  expect(await owner.badge()).toBe("");

  await enterCode(page, server, ` ${code.toLowerCase().replace("-", " ")}`);
  await expectState(page, "live");
  await expect(mirror(page).locator("h1")).toHaveText("3 open");
  await expect.poll(() => owner.badge()).toBe("1");

  await tab.locator("h1").evaluate((heading) => heading.replaceChildren("4 open"));
  await tab.locator("input").fill("late parcel");
  await expect(mirror(page).locator("h1")).toHaveText("4 open");
  await expect(mirror(page).locator("input")).toHaveValue("late parcel");

  await page.close();
  await expect.poll(() => owner.badge()).toBe("");
});

test("a late viewer sees the current page with no new snapshot", async ({
  owner,
  site,
  page,
  watch,
  newViewer,
}) => {
  const tab = await owner.open(site.page("/", "<h1>Before</h1>"));
  const traffic = recordTraffic(page);
  await watch();
  await tab.locator("h1").evaluate((heading) => heading.replaceChildren("After"));
  await expect(mirror(page).locator("h1")).toHaveText("After");
  const keyframes = traffic.keyframes;
  expect(keyframes).toBeGreaterThan(0);

  const late = await newViewer();
  await watch(late);
  await expect(mirror(late).locator("h1")).toHaveText("After");
  await tab.locator("h1").evaluate((heading) => heading.replaceChildren("Both"));
  for (const viewer of [page, late]) await expect(mirror(viewer).locator("h1")).toHaveText("Both");
  expect(traffic.keyframes).toBe(keyframes);
  expect(await owner.badge()).toBe("2");
});

test("a revoked device stops seeing, while another goes on", async ({
  owner,
  site,
  page,
  watch,
  newViewer,
}) => {
  const tab = await owner.open(site.page("/", "<h1>Shared</h1>"));
  const traffic = recordTraffic(page);
  await watch();
  const other = await newViewer();
  await other.goto(await owner.makeLink());
  await expectState(other, "live");

  const popup = await owner.popup();
  const device = popup.getByRole("listitem").filter({ hasText: "Watch and control" });
  await expect(device).toContainText("Watching now");
  await device.getByRole("button", { name: "Revoke" }).click();
  await expectState(page, "revoked");
  await expect(device).toHaveCount(0);

  await tab.locator("h1").evaluate((heading) => heading.replaceChildren("Afterwards"));
  await expect(mirror(other).locator("h1")).toHaveText("Afterwards");
  expect(traffic.text).not.toContain("Afterwards");
});

test("the server hears nothing before pairing, and keeps no socket after", async ({
  newProxy,
  newOwner,
  site,
}) => {
  const proxy = await newProxy();
  const owner = await newOwner({ serverUrl: proxy.url, version: "0.1.0" });
  await owner.open(site.page("/", "<h1>Browsing</h1>"));
  await owner.change({ browserName: "Desk" });
  const popup = await owner.popup();
  await expect(popup.getByRole("status")).toHaveText("Not shared");
  expect(proxy.requests).toEqual([]);

  await popup.getByRole("button", { name: "Pair a dashboard" }).click();
  await expect(popup.getByRole("status")).toHaveText("Nobody watching");
  expect(proxy.relaySockets).toBe(1);
  await popup.getByText("The server has a newer extension").click();
  await expect(popup.getByRole("link", { name: "Download it" })).toHaveAttribute(
    "href",
    `${proxy.url}/extension.zip`,
  );

  await popup.getByRole("button", { name: "Cancel" }).click();
  await expect.poll(() => proxy.relaySockets).toBe(0);
  await expect.poll(() => owner.serverAlarms()).toEqual([]);
});

test("a device key goes to its own server only, and stays out of storage", async ({ owner, newProxy }) => {
  const [first, second] = [await newProxy(), await newProxy()];
  const keyOf = (requests: string[]) => requests.join().match(/x-fsb-hash-key: (\w+)/i)?.[1];
  await owner.configure({ "Server URL": first.url });
  await owner.pair();
  const key = keyOf(first.requests) as string;
  expect(key).toHaveLength(64);

  await owner.configure({ "Server URL": second.url });
  await expect.poll(() => first.relaySockets).toBe(0);
  expect(second.requests).toEqual([]);
  await owner.pair();
  await expect.poll(() => second.relaySockets).toBe(1);
  expect(second.requests.join()).not.toContain(key);

  await owner.configure({ "Server URL": first.url });
  await expect.poll(() => first.relaySockets).toBe(1);
  expect(first.requests.join()).not.toContain(keyOf(second.requests));
  const storage = await (await owner.worker()).evaluate(() => chrome.storage.local.get());
  expect(JSON.stringify(storage)).not.toContain(key);
});

test("rotating the key ends the old one and keeps watchers", async ({
  owner,
  newProxy,
  server,
  site,
  page,
  watch,
}) => {
  const proxy = await newProxy();
  await owner.configure({ "Server URL": proxy.url });
  const tab = await owner.open(site.page("/", "<h1>Before</h1>"));
  await watch();
  const headers = { "X-FSB-Hash-Key": proxy.requests.join().match(/x-fsb-hash-key: (\w+)/i)?.[1] as string };
  const validity = async () => (await fetch(`${server.url}/api/auth/validate`, { headers })).json();
  expect(await validity()).toMatchObject({ valid: true });

  const options = await owner.options();
  await options.getByRole("button", { name: "Rotate key" }).click();
  await expect(options.getByText("The key was replaced")).toBeVisible();
  expect(await validity()).toMatchObject({ valid: false });
  await tab.locator("h1").evaluate((heading) => heading.replaceChildren("After"));
  await expect(mirror(page).locator("h1")).toHaveText("After");
  await expectState(page, "live");
});
