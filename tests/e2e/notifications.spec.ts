// Web Push and the webhook: turning them on, what they say and keep back, and where a tap leads.
import { text } from "node:stream/consumers";
import { Api } from "../../web/api/client";
import { test as base, enterCode, expect, expectState, mirror } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";
import { done, scriptModel } from "./harness/model";
import { mirrorHeight, tapOn, withKeyboardUp } from "./harness/phone";
import { PushPhone } from "./harness/push-phone";
import { PushService } from "./harness/push-service";
import { signInSite } from "./harness/sign-in-site";
import { button } from "./harness/tasks";

const test = base.extend({
  phone: async ({ browserName: _ }, use) => {
    const service = await new PushService().start();
    const phone = await new PushPhone(service).start();
    await use(phone);
    await Promise.all([phone.close(), service.close()]);
  },
});

const bell = (page) => page.getByRole("button", { name: /^Notifications: / });
const dialog = (page) => page.getByRole("dialog", { name: "Notifications" });
const expectPushState = (page, label) => expect(dialog(page).getByRole("status")).toHaveText(label);

async function turnOn(page) {
  await bell(page).tap();
  await expectPushState(page, "Off");
  await button(page, "Turn on").tap();
  await expectPushState(page, "On");
}

test("a paired phone gets the push, signs in for an agent, and the agent goes on", async ({
  owner,
  server,
  site,
  agent,
  phone,
}) => {
  const setup = await phone.context.newPage();
  await owner.change({ browserName: "Desk" });
  await enterCode(setup, server, await owner.pair());
  await turnOn(setup);
  // A closing page can lose sight of its subscription, which must not turn notifications off.
  await setup.evaluate(async () => {
    Object.defineProperty(document, "hidden", { value: true });
    navigator.serviceWorker.getRegistration = async () => undefined;
    document.dispatchEvent(new Event("visibilitychange"));
    for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
  });
  await expectPushState(setup, "On");
  await setup.close();

  await agent.call("open_tab", { url: signInSite(site) });
  const reason = "Sign in, and enter the code that was sent to you.";
  const { requestId } = await agent.call("hand_over", { reason, selector: "#password" });
  const notification = await phone.receive();
  expect(notification).toMatchObject({
    title: "Test agent needs you · Desk",
    body: reason,
    headers: { urgency: "high" },
  });

  const page = await phone.tap(notification);
  await expect(button(page, "Hand back")).toBeVisible();
  await expect(page.getByText(reason)).toBeVisible();
  await expectState(page, "live");
  const password = mirror(page).locator("#password");
  const shownFontSize = (field) => {
    const { frameElement: frame, getComputedStyle } = field.ownerDocument.defaultView;
    const scale = frame.getBoundingClientRect().width / frame.offsetWidth;
    return Math.round(Number.parseFloat(getComputedStyle(field).fontSize) * scale);
  };
  await expect.poll(() => password.evaluate(shownFontSize)).toBeGreaterThanOrEqual(14);
  await tapOn(password);
  await page.keyboard.type("hunter2");
  const topOf = async (locator) => (await locator.boundingBox()).y;
  expect(await topOf(button(page, "Paste"))).toBeGreaterThan(await topOf(page.getByTestId("mirror")));
  await withKeyboardUp(page, async () => {
    await expect.poll(() => mirrorHeight(page)).toBeGreaterThan(270);
    await expect(button(page, "Done")).toBeInViewport({ ratio: 1 });
  });
  await page.keyboard.press("Enter");
  await expect(mirror(page).locator("h1")).toHaveText("Enter your code");
  await tapOn(mirror(page).locator("input").first());
  await page.keyboard.type("493817");
  await expect(mirror(page).locator("h1")).toHaveText("Welcome");
  await button(page, "Done").tap();

  expect(await agent.call("wait_for_user", { requestId })).toMatchObject({
    status: "done",
    tab: { url: expect.stringContaining("/account") },
  });
  expect(await agent.snapshot()).toContain("Welcome");
  // A write would wait for as long as the phone kept control.
  await agent.call("refresh");
  await agent.call("complete_task", { summary: "Signed in." });
  expect(await phone.receive()).toMatchObject({
    title: "Test agent finished its task · Desk",
    body: "Signed in.",
  });
});

test("a phone turns on notifications for two browsers, and is told how they stand @long", async ({
  owner,
  newOwner,
  server,
  site,
  agent,
  phone,
}) => {
  // It starts two more browsers.
  test.slow();
  const page = await phone.context.newPage();
  await owner.change({ browserName: "Desk" });
  await enterCode(page, server, await owner.pair());
  await turnOn(page);
  const session = await phone.context.newCDPSession(page);
  expect((await session.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);

  await test.step("a test arrives, and so does a push that cannot be read", async () => {
    await button(page, "Send a test").tap();
    const { title, scope } = await phone.receive();
    expect(title).toBe("Notifications work · Desk");
    await expect(dialog(page)).toContainText("The push service accepted the last one");
    await expectAccessible(page);
    expect(await phone.receive({ scope, text: "?" })).toMatchObject({ title: "FSB" });
  });

  await test.step("a failure is shown, and an ended subscription is not sent again", async () => {
    phone.service.status = 403;
    await button(page, "Send a test").tap();
    await expect(dialog(page).getByRole("alert")).toContainText("answered with status 403");
    await expectAccessible(page);
    phone.service.status = 410;
    await button(page, "Send a test").tap();
    await expectPushState(page, "Off");
    phone.service.status = 201;
    await page.reload();
    await turnOn(page);
    await page.keyboard.press("Escape");
  });

  const laptop = await newOwner();
  await laptop.change({ browserName: "Laptop" });
  await page.getByTitle("Paired browsers").tap();
  await button(page, "Add a browser").tap();
  await page.getByLabel("Pairing code").fill(await laptop.pair());
  await button(page, "Pair").tap();
  await turnOn(page);
  await button(page, "Send a test").tap();
  expect(await phone.receive()).toMatchObject({ title: "Notifications work · Laptop" });

  await laptop.context.close();
  await expectPushState(page, "Browser offline");

  await test.step("a tap takes the open dashboard to the other browser's question", async () => {
    await owner.evictWorker();
    await owner.wake();
    await agent.call("open_tab", { url: site.page("/", "<h1>Shop</h1>") });
    const { requestId } = await agent.call("ask_user", { question: "Which size?", choices: ["S", "M"] });
    const notification = await phone.receive();
    expect(notification).toMatchObject({ title: "Test agent has a question · Desk", body: "Which size?" });
    expect(await phone.tap(notification)).toBeUndefined();
    await button(page, "M").tap();
    expect(await agent.call("wait_for_user", { requestId })).toMatchObject({ answer: "M" });
  });

  await test.step("the autopilot's end arrives, but not after Turn off", async () => {
    await scriptModel(owner, site, [done("Ordered size M")]);
    await owner.service("autopilot", "start", "Order it", "popup");
    expect(await phone.receive()).toMatchObject({
      title: "Autopilot finished its task · Desk",
      body: "Ordered size M",
    });
    await bell(page).tap();
    await button(page, "Turn off").tap();
    await expectPushState(page, "Off");
    await agent.call("fail_task", { reason: "Unheard" });
    await button(page, "Turn on").tap();
    await expectPushState(page, "On");
    await agent.call("fail_task", { reason: "Sold out" });
    expect(await phone.receive()).toMatchObject({ body: "Sold out" });
  });

  await test.step("a grant that ends while its phone is away gets nothing, and a new pairing is on again", async () => {
    const { token } = await page.evaluate(() =>
      JSON.parse(localStorage["fsb.browsers.v1"]).find(({ name }) => name === "Desk"),
    );
    await page.goto("about:blank");
    await new Api(server.url).revokeSession(token);
    await agent.call("fail_task", { reason: "Unheard" });
    await page.goto(`${server.url}/dashboard#pair=${await owner.pair()}`);
    await bell(page).tap();
    await expectPushState(page, "On");
    await button(page, "Send a test").tap();
    expect(await phone.receive()).toMatchObject({ title: "Notifications work · Desk" });
  });

  await test.step("the states in which nothing can be turned on", async () => {
    await session.send("Browser.setPermission", {
      permission: { name: "notifications" },
      setting: "denied",
      origin: server.url,
    });
    await page.reload();
    await bell(page).tap();
    await expectPushState(page, "Blocked");
    await page.addInitScript(() => Object.assign(navigator, { standalone: false }));
    await page.reload();
    await bell(page).tap();
    await expect(dialog(page)).toContainText("Add to Home Screen");
    await expectAccessible(page);
    await enterCode(page, { url: server.url.replace("127.0.0.1", "fsb.test") }, await owner.pair());
    await bell(page).tap();
    await expectPushState(page, "Needs https");
  });
});

test("the owner's webhook is posted to as ntfy reads it, and its address stays a secret", async ({
  owner,
  server,
  site,
  agent,
  page,
  watch,
}) => {
  const posts = [];
  const address = site.route("/topic-7f3a", async (request, response) => {
    posts.push({ ...request.headers, body: await text(request) });
    response.end("{}");
  });
  await owner.open(site.page("/", "<h1>Shop</h1>"));
  await watch();
  const options = await owner.options();
  const add = async (typed) => {
    await options.getByLabel("Webhook address").fill(typed);
    await button(options, "Add webhook").click();
  };
  await add("ftp://files.test/");
  await expect(options.getByRole("alert")).toContainText("not a web address");
  await expectAccessible(options);
  await add(site.url("/missing"));
  await button(options, "Test webhook").click();
  await expect(options.getByRole("alert")).toContainText("The webhook answered with status 404.");
  await confirm(options.getByRole("button", { name: /^Remove (webhook|for good)/ }));
  await add(` ${address.replace("//", "//me:p%40ss@")} `);
  await button(options, "Test webhook").click();
  await expect(options.getByText("The webhook accepted the last one")).toBeVisible();
  expect(posts.shift()).toMatchObject({ authorization: `Basic ${btoa("me:p@ss")}`, "x-priority": "default" });
  await expectAccessible(options);
  const readable = await options.evaluate(async () =>
    JSON.stringify([
      document.body.innerHTML,
      await chrome.storage.local.get(),
      await chrome.storage.session.get(),
    ]),
  );
  expect(readable).not.toContain("topic-7f3a");

  await page.goto("about:blank");
  await agent.call("open_tab", { url: site.url("/") });
  const { requestId } = await agent.call("ask_user", { question: "Größe M?", choices: ["Ja"] });
  await expect.poll(() => posts).toMatchObject([{ body: "Größe M?", "x-priority": "high" }]);
  expect(posts[0]["x-click"]).toMatch(
    new RegExp(`^${server.url}/dashboard#browser=[\\w-]+&request=${requestId}$`),
  );
  await page.goto(posts[0]["x-click"]);
  await button(page, "Ja").click();
  expect(await agent.call("wait_for_user", { requestId })).toMatchObject({ answer: "Ja" });
});
