// An agent's link, opened on a phone that was never paired.
import { expect, expectState, mirror, recordTraffic } from "./harness";
import { mirrorHeight, PHONE, tapOn, withKeyboardUp } from "./harness/phone";
import { test as base } from "./harness/remote-agent";
import { STYLE, signInSite } from "./harness/sign-in-site";

const test = base.extend({
  newPhone: async ({ browser }, use) => {
    const phones = [];
    await use(async () => {
      phones.push(await browser.newPage(PHONE));
      return phones.at(-1);
    });
    await Promise.all(phones.map((phone) => phone.close()));
  },
});

const heading = (page, name) => page.getByRole("heading", { name });
const inControl = (phone) => expect(phone.getByRole("button", { name: "Show the keyboard" })).toBeVisible();
const helpGrants = async (owner) => (await owner.status()).grants.filter(({ scope }) => scope === "help");

test("a phone that was never paired signs in for an agent, which then goes on", async ({
  owner,
  site,
  agent,
  newPhone,
}) => {
  await owner.makeLink();
  await agent.call("open_tab", { url: signInSite(site) });
  const request = { reason: "Sign in, and enter the code that was sent to you.", selector: "#password" };
  const { requestId, url } = await agent.call("hand_over", request);
  expect(url).toMatch(/\/dashboard#help=[\w.-]+&key=[\w-]{65}$/);

  // A chat app's preview runs the page, and has the link only until it leaves.
  const [preview, phone] = [await newPhone(), await newPhone()];
  await preview.goto(url);
  await inControl(preview);
  await phone.goto(url);
  await expect(heading(phone, "This link is open somewhere else")).toBeVisible();
  await preview.goto("about:blank");
  await inControl(phone);
  await expectState(phone, "live");
  await expect(phone.getByText(request.reason)).toBeVisible();
  await expect(heading(phone, /^shop\.test:\d+$/)).toBeVisible();
  await expect(phone.getByText("Test agent", { exact: true })).toBeVisible();
  await expect(mirror(phone).locator("fsb-overlay")).toHaveCount(0);

  await tapOn(mirror(phone).locator("#password"));
  await withKeyboardUp(phone, async () => {
    await phone.keyboard.type("hunter2");
    await expect.poll(() => mirrorHeight(phone)).toBeGreaterThan(300);
    await expect(phone.getByRole("button", { name: "Done" })).toBeInViewport({ ratio: 1 });
  });
  // The outline leaves the first field with the focus.
  await expect(phone.getByTestId("outline")).toBeVisible();
  await phone.keyboard.press("Tab");
  await expect(phone.getByTestId("outline")).toHaveCount(0);
  await phone.keyboard.press("Enter");
  await expect(mirror(phone).locator("h1")).toHaveText("Enter your code");

  // The link is now this phone's, even while it is away and the extension's worker restarts.
  await phone.goto("about:blank");
  await owner.evictWorker();
  await owner.wake();
  await preview.goto(url);
  await expect(heading(preview, "This link is in use on another device")).toBeVisible();
  await expect(preview.getByText(request.reason)).toBeHidden();
  await phone.goto(url);
  await inControl(phone);
  await expectState(phone, "live");

  const waiting = agent.call("wait_for_user", { requestId });
  await tapOn(mirror(phone).locator("input").first());
  await phone.keyboard.type("493");
  await phone.keyboard.type("817");
  await expect(mirror(phone).locator("h1")).toHaveText("Welcome");
  await phone.getByRole("button", { name: "Done" }).tap();
  await expect(heading(phone, "All done")).toBeVisible();
  expect(await waiting).toMatchObject({ status: "done", tab: { url: expect.stringContaining("/account") } });
  expect(await agent.snapshot()).toContain("Welcome");
  await agent.call("refresh");

  await expect(heading(preview, "This link has ended")).toBeVisible();
  await expect.poll(() => helpGrants(owner)).toEqual([]);
  await phone.reload();
  await expect(heading(phone, "This link has ended")).toBeVisible();
  expect(await phone.evaluate(() => Object.keys(localStorage))).toEqual(["fsb.help.device"]);
});

test("a link's holder reaches its tab and pop-ups, on the agent's sites, and nothing else", async ({
  owner,
  site,
  page,
  watch,
  newRemoteAgent,
  newPhone,
}) => {
  const { agent, options } = await newRemoteAgent("Shopper", "shop.test");
  await options.close();
  await owner.open(
    site.page("/inbox-private", "<title>private inbox</title><h1>private mail</h1>", "mail.test"),
  );
  await watch();
  const outside = site.page(
    "/outside-private",
    "<title>private title</title><h1>private page</h1>",
    "other.test",
  );
  const popup = site.page("/popup", "<h1>Pop-up</h1>", "shop.test");
  const links = `<h1>Shop</h1><p><a id=out href="/leave">Leave</a><p><a id=pop href="${popup}" target=_blank>Open</a>
    <iframe src="${site.page("/frame", "<p>private frame</p>", "other.test")}"></iframe>`;
  site.route("/leave", (_, response) => response.writeHead(302, { Location: outside }).end());
  const { tabId } = await agent.call("open_tab", { url: site.page("/", STYLE + links, "shop.test") });
  const { requestId, url } = await agent.call("hand_over", { reason: "Pick a size." });
  const question = await agent.call("ask_user", {
    question: `Which colour?${" Both are in stock.".repeat(60)}`,
    choices: ["Red", "Blue"],
  });

  const phone = await newPhone();
  const traffic = recordTraffic(phone);
  await phone.goto(url);
  await inControl(phone);
  await expectState(phone, "live");
  const refusals = () => traffic.text.match(/"type":"refused"/g)?.length ?? 0;
  const commands = [
    { type: "navigate", url: outside },
    { type: "new-tab", url: outside },
    { type: "show-tab", tabId },
    { type: "show-question", id: question.requestId },
    { type: "pin", pinned: false },
    { type: "start-task", task: "Read the mail" },
    { type: "pause-agents", paused: true },
    { type: "decide", id: question.requestId, answer: "Red" },
  ];
  // The page seals and sends each of them in place of a tap's press or release.
  await phone.evaluate((left) => {
    const { stringify } = JSON;
    JSON.stringify = (value, ...rest) => {
      const isTap = value?.type === "pointer" && value.action !== "move";
      return stringify((isTap && left.shift()) || value, ...rest);
    };
  }, commands);
  // Quicker taps would be a double tap, which zooms.
  const tap = () => tapOn(mirror(phone).locator("h1")).then(refusals);
  await expect.poll(tap, { intervals: [600] }).toBe(commands.length);

  await tapOn(mirror(phone).locator("#pop"));
  await expect(mirror(phone).locator("h1")).toHaveText("Pop-up");
  await phone.getByRole("button", { name: "Back" }).tap();
  await expect(mirror(phone).locator("h1")).toHaveText("Shop");
  await expectState(phone, "live");

  await tapOn(mirror(phone).locator("#out"));
  await expect(heading(phone, "This link cannot show that page")).toBeVisible();
  await expect(mirror(page).locator("h1")).toHaveText("private page");
  await phone.getByRole("button", { name: "Go back" }).tap();
  await inControl(phone);
  await expectState(phone, "live");
  await tapOn(mirror(phone).locator("h1"));

  // A second request's holder waits while the first is at work, and then watches without control.
  const second = await newPhone();
  await second.goto(question.url);
  await expect(heading(second, "Someone else is using this browser")).toBeVisible();

  await owner.service("sharing", "stop");
  await expect(heading(phone, "The owner has stopped sharing this")).toBeVisible();
  await owner.service("sharing", "resume");
  await inControl(phone);
  await phone.getByRole("button", { name: "Skip" }).tap();
  await expect(heading(phone, "Skipped")).toBeVisible();
  expect(await agent.call("wait_for_user", { requestId })).toMatchObject({ status: "skipped" });
  expect(traffic.text).toContain("Pop-up");
  expect(traffic.text).not.toMatch(/private|Which colour|"type":"(tabs|activity|questions|task)"/);

  await expectState(second, "live");
  await expect(mirror(second).locator("h1")).toHaveText("Shop");
  await expect(second.getByRole("button", { name: "Show the keyboard" })).toBeHidden();
  const expectAnswerInView = () =>
    expect(second.getByRole("button", { name: "Answer" })).toBeInViewport({ ratio: 1 });
  await expectAnswerInView();
  await withKeyboardUp(second, expectAnswerInView);
  await second.getByRole("button", { name: "Blue" }).tap();
  await expect(heading(second, "Answer sent")).toBeVisible();
  expect(await agent.call("wait_for_user", { requestId: question.requestId })).toMatchObject({
    answer: "Blue",
  });
});

test("a request stands without a link if the browser is not paired or its server is down", async ({
  owner,
  server,
  agent,
}) => {
  const unpaired = await agent.call("ask_user", { question: "Which size?" });
  expect(unpaired).toMatchObject({
    status: "waiting",
    noUrlReason: expect.stringContaining("paired with no device"),
  });
  expect(unpaired).not.toHaveProperty("url");

  await owner.makeLink();
  await server.stop();
  const offline = await agent.call("ask_user", { question: "Which colour?" });
  expect(offline).toMatchObject({ status: "waiting", noUrlReason: expect.stringContaining("Cannot reach") });
  expect(offline).not.toHaveProperty("url");

  await server.start();
  const again = await agent.call("ask_user", { question: "Which colour?" });
  expect(again).toMatchObject({ requestId: offline.requestId, url: expect.stringContaining("#help=") });
});
