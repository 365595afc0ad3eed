// Who may control the browser, where they may go, and how the owner ends it.
import { Kind } from "../../web/relay/protocol/frame";
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";
import { clickOn, logEvents, logOf, takeControl } from "./harness/control";
import { post } from "./harness/peer";

const BUTTON = `${logEvents("click")}<button id=go style="position:fixed;left:0;top:0;width:100px;height:40px">Go</button>`;
const takeButton = (page) => page.getByRole("button", { name: "Take control" });

test("one named controller at a time, whom the owner sees and can stop", async ({
  owner,
  site,
  server,
  page,
  watch,
  newViewer,
}) => {
  const tab = await owner.open(site.page("/", BUTTON));
  const traffic = recordTraffic(page);
  await watch();
  const [second, onlooker] = [await newViewer(), await newViewer()];
  await watch(second);
  await enterCode(onlooker, server, await owner.pair("view"));
  await expectState(onlooker, "live");
  await expect(takeButton(onlooker)).toHaveCount(0);

  await takeControl(page);
  await expect(second.getByText("Chrome on Linux is in control")).toBeVisible();
  await takeButton(second).click();
  await expect(second.getByRole("alert")).toHaveText("Someone else is in control.");
  await page.close();
  await expect(second.getByText("is in control", { exact: false }).and(second.locator(".badge"))).toHaveCount(
    0,
  );
  await takeControl(second);
  expect(traffic.text).not.toContain("fsb-banner");

  // The banner's root is closed, so the owner reaches its button as anyone would.
  await expect(tab.locator("fsb-banner")).toBeAttached();
  await tab.locator("#go").focus();
  await tab.keyboard.press("Tab");
  await tab.keyboard.press("Enter");
  await expect(tab.locator("fsb-banner")).toHaveCount(0);
  await takeButton(second).click();
  await expect(second.getByRole("alert")).toContainText("The owner ended remote control");

  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Allow control again" }).click();
  await takeControl(second);
  await expect(popup.getByText("Chrome on Linux is controlling this browser.")).toBeVisible();
  await popup.getByRole("button", { name: "End control" }).click();
  await expect(takeButton(second)).toBeVisible();
});

test("the address bar opens web addresses only, and history works", async ({ owner, site, page, watch }) => {
  await owner.change({ neverShare: ["bank.test"] });
  const tab = await owner.open(site.page("/one", "<h1>One</h1>"));
  await watch();
  await takeControl(page);
  const go = async (address) => {
    await page.getByLabel("Address").fill(address);
    await page.keyboard.press("Enter");
  };
  await go(`  ${site.page("/two", "<h1>Two</h1><a href=/one>Link</a>").replace("http://", "")} `);
  await expect(mirror(page).locator("h1")).toHaveText("Two");
  await clickOn(mirror(page).locator("a"));
  await expect(page.getByLabel("Address")).toHaveValue(site.url("/one"));
  for (const [name, heading] of [
    ["Back", "Two"],
    ["Forward", "One"],
  ]) {
    await page.getByRole("button", { name }).click();
    await expect(mirror(page).locator("h1")).toHaveText(heading);
  }

  for (const address of [
    "javascript:alert(1)",
    " FILE:///tmp",
    "chrome://settings",
    "data:text/html,x",
    "view-source:http://a.test",
  ]) {
    await go("two words");
    await expect(page.getByRole("alert")).toHaveText("That is not a web address.");
    await go(address);
    await expect(page.getByRole("alert")).toContainText("Only http and https");
  }
  await go(site.url("/", "www.bank.test"));
  await expect(page.getByRole("alert")).toHaveText("The owner does not share that site.");
  expect(tab.url()).toBe(site.url("/one"));
});

test("tabs can be switched, followed and pinned, also in the background", async ({
  newOwner,
  server,
  site,
  page,
}) => {
  const owner = await newOwner({ natural: true });
  await owner.change({ neverShare: ["bank.test"] });
  const titled = (name, host?) =>
    site.page(`/${name}`, `<title>${name}</title><h1>${name}</h1>${BUTTON}`, host);
  const first = await owner.open(titled("First"));
  const bank = await owner.open(titled("Bank", "bank.test"));
  const second = await owner.open(titled("Second"));
  const traffic = recordTraffic(page);
  await enterCode(page, server, await owner.pair());
  await takeControl(page);
  const tabs = page.getByRole("navigation", { name: "Tabs" });
  await expect(tabs.getByRole("listitem")).toHaveText(["First", "Second"]);

  await tabs.getByRole("button", { name: "First" }).click();
  await expect(mirror(page).locator("h1")).toHaveText("First");
  await tabs.getByRole("button", { name: "Pin" }).click();
  await expect(tabs.getByRole("button", { name: "Pin" })).toHaveAttribute("aria-pressed", "true");
  await second.bringToFront();
  await clickOn(mirror(page).locator("#go"));
  await expect.poll(logOf(first)).toEqual(["click go"]);

  await tabs.getByRole("button", { name: "Pin" }).click();
  await expect(mirror(page).locator("h1")).toHaveText("Second");
  await bank.bringToFront();
  await expect(page.getByRole("status")).toHaveText("Private");
  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page.getByRole("alert")).toHaveText("The owner does not share that site.");
  expect(traffic.text.toLowerCase()).not.toContain("bank");
});

test("what the owner hides takes no input", async ({ owner, site, server, newPeer }) => {
  await owner.change({ neverShare: ["bank.test"], blockSelectors: ["#vault"] });
  const bank = site.page(
    "/bank",
    `${logEvents("click keydown")}<input id=pay style="width:100%;height:100px">`,
    "bank.test",
  );
  const tab = await owner.open(
    site.page(
      "/",
      `${BUTTON}<iframe src="${bank}" style="position:fixed;left:200px;top:0"></iframe>
      <div id=vault><button id=open style="position:fixed;left:0;top:200px;width:100px;height:40px">Open</button></div>`,
    ),
  );
  const { sessionToken } = await post(server, "/api/pair/exchange", { token: await owner.pair() });
  const viewer = await newPeer(`key=${sessionToken}`);
  await expect.poll(() => viewer.messages.some((one) => one.type === "ext:dom-snapshot")).toBe(true);
  viewer.send("dash:remote-control-start");
  await tab.frames()[1].focus("input");
  viewer.send("dash:remote-key", { type: "keyDown", key: "x" });
  for (const [x, y] of [
    [300, 50],
    [50, 220],
    [50, 20],
  ])
    viewer.send("dash:remote-click", { x, y });

  await expect.poll(logOf(tab)).toEqual(["click go"]);
  expect(await logOf(tab.frames()[1])()).toEqual([]);
});

test("a view grant controls nothing, and nobody pastes the owner's clipboard", async ({
  owner,
  site,
  server,
  newPeer,
  page,
}) => {
  const tab = await owner.open(site.page("/", "<input value=secret>"));
  await tab.locator("input").focus();
  await tab.keyboard.press("Control+a");
  await tab.keyboard.press("Control+x");
  await page.goto(await owner.makeLink());
  await expectState(page, "live");
  const watcher = await newPeer("role=viewer", (await owner.makePlainLink()).split("grant=")[1]);
  watcher.publish(Kind.Control, { type: "take" });
  await expect.poll(() => watcher.payloads("relay:error")).toMatchObject([{ code: "forbidden" }]);

  const { sessionToken } = await post(server, "/api/pair/exchange", { token: await owner.pair() });
  const controller = await newPeer("role=viewer", sessionToken);
  const press = (key, modifiers = 0) =>
    controller.publish(Kind.Control, { type: "key", action: "down", key, modifiers });
  press("a");
  controller.publish(Kind.Control, { type: "take" });
  press("v", 2);
  press("Insert", 8);
  press("b");
  await expect(tab.locator("input")).toHaveValue("b");
});

const FAMILIES = {
  FSB: {
    query: "role=dashboard&key=",
    start: ["dash:remote-control-start"],
    active: ["ext:remote-control-state", { enabled: true, attached: true, reason: "ready" }],
    input: [
      ["dash:remote-click", { x: 50, y: 20, button: "left", modifiers: 0 }],
      ["dash:remote-key", { type: "insertText", text: "hey" }],
      ["dash:remote-key", { type: "keyDown", key: "Backspace", code: "Backspace", text: "" }],
      ["dash:remote-scroll", { x: 500, y: 300, deltaY: 120 }],
    ],
    stop: ["dash:remote-control-stop"],
    stopped: { enabled: false, reason: "user-stop" },
  },
  PhantomStream: {
    query: "role=viewer&room=",
    start: ["dash:ps-control-request"],
    active: ["ext:ps-control-state", { state: "active" }],
    input: [
      ["dash:ps-control-click", { x: 50, y: 20 }],
      ["dash:ps-control-text", { text: "hey" }],
      ["dash:ps-control-key", { event: "down", key: "Backspace" }],
      ["dash:ps-control-scroll", { x: 500, y: 300, deltaY: 120 }],
    ],
    stop: ["dash:ps-control-stop"],
    stopped: { state: "stopped" },
  },
};

for (const [name, { query, start, active, input, stop, stopped }] of Object.entries(FAMILIES)) {
  test(`the ${name} control family works`, async ({ owner, site, server, newPeer }) => {
    const tab = await owner.open(site.page("/", `<input style="height:40px"><p style="height:3000px">`));
    const { sessionToken } = await post(server, "/api/pair/exchange", { token: await owner.pair() });
    const viewer = await newPeer(query + sessionToken);
    const lastState = (type) => () => viewer.payloads(type).at(-1);
    viewer.send("dash:ps-control-text", { text: "early" });
    await expect
      .poll(lastState("ext:ps-control-state"))
      .toEqual({ state: "locked", reason: "control-inactive" });
    viewer.send(...start);
    await expect.poll(lastState(active[0])).toMatchObject(active[1]);
    for (const command of input) viewer.send(...command);
    await expect(tab.locator("input")).toHaveValue("he");
    await expect.poll(() => tab.evaluate(() => scrollY)).toBe(120);

    viewer.send("dash:ps-control-click", { x: -1, y: 0 });
    await expect
      .poll(lastState("ext:ps-control-state"))
      .toMatchObject({ reason: "remote-coordinate-invalid" });
    viewer.send(...stop);
    await expect.poll(lastState(active[0])).toMatchObject(stopped);
    viewer.send("dash:navigate", { url: "javascript:1" });
    await expect.poll(lastState("ext:navigate-result")).toEqual({ ok: false, error: "unsafe-scheme" });
    viewer.send("dash:navigate", { url: site.page("/next", "<title>Next</title>") });
    await expect(tab).toHaveTitle("Next");
  });
}
