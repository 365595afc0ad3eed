// People watch an agent from a dashboard, pause it, take over and answer it.
import { enterCode, expect, mirror, recordTraffic } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { clickOn } from "./harness/control";
import { call, done, scriptModel } from "./harness/model";
import { test as base } from "./harness/remote-agent";

const COUNTER = `<title>Counter</title><h1>Agent's tab</h1><button id=add onclick="n.textContent++">Add</button> <b id=n>0</b>`;
const panel = (viewer) => viewer.getByRole("complementary", { name: "Agent" });
const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** Starts a click, and resolves once the browser has it: a read sent after it has come back. */
async function heldClick(agent, options = {}, method = "call") {
  const clicking = agent[method]("click", { selector: "#add", visual_reason: "Add one" }, options);
  await agent.call("read_page");
  return { clicking };
}

const test = base.extend({
  /** A remote agent that has counted to 1 in a background tab, watched by `page` with control. */
  counting: async ({ owner, site, page, watch, newRemoteAgent }, use) => {
    const { agent, options } = await newRemoteAgent("Counter bot");
    await options.close();
    await owner.open(site.page("/mine", "<h1>Owner's tab</h1>"));
    await watch();
    await expect(panel(page)).toHaveCount(0);
    await agent.call("open_tab", { url: site.page("/", COUNTER), active: false });
    await agent.call("click", { selector: "#add", visual_reason: "Count <b>once</b>" });
    const count = mirror(page).locator("#n");
    await expect(count).toHaveText("1");
    await use({ agent, count });
  },
  /** Pairs a viewer that may only watch, and gives it with what it receives. */
  newOnlooker: ({ owner, server, newViewer }, use) =>
    use(async () => {
      const viewer = await newViewer();
      const traffic = recordTraffic(viewer);
      await enterCode(viewer, server, await owner.pair("view"));
      return { viewer, traffic };
    }),
});

test("the dashboard follows an agent's steps, and so does a late viewer", async ({
  page,
  counting: { agent },
  newOnlooker,
}) => {
  await agent.fail("click", { selector: "##", visual_reason: "Try a bad selector" });
  await expect(panel(page).getByRole("status")).toHaveText("Counter bot is at work");

  const { viewer: late } = await newOnlooker();
  for (const viewer of [page, late]) {
    await expect(panel(viewer).getByRole("listitem")).toContainText([
      /Failed: Try a bad selector/,
      /Done: Count <b>once<\/b>click.*the page changed/,
      /Done: open_tab/,
    ]);
  }
  await expect(panel(late).getByRole("button")).toHaveCount(0);
  await expectAccessible(page);
});

test("a controller's pause holds an agent's writes until it resumes", async ({
  page,
  counting: { agent, count },
  newOnlooker,
}) => {
  const { viewer: late } = await newOnlooker();
  await button(page, "Pause").click();
  await expect(panel(late).getByRole("status")).toHaveText("Paused by Chrome on Linux");
  const giveUp = new AbortController();
  const abandoned = await heldClick(agent, { signal: giveUp.signal });
  giveUp.abort();
  await expect(abandoned.clicking).rejects.toThrow();
  await expect(panel(page).getByRole("listitem").filter({ hasText: "Failed: Add one" })).toBeVisible();
  const paused = await heldClick(agent);
  await expect(count).toHaveText("1");
  await button(page, "Resume").click();
  await paused.clicking;
  await expect(count).toHaveText("2");
});

test("a controller takes over from an agent, and hands back", async ({
  page,
  counting: { agent, count },
}) => {
  await button(page, "Take over").click();
  await expect(button(page, "Pin")).toHaveAttribute("aria-pressed", "true");
  const overtaken = await heldClick(agent, {}, "fail");
  await clickOn(mirror(page).locator("#add"));
  await expect(count).toHaveText("2");
  await button(page, "Hand back").click();
  expect(await overtaken.clicking).toMatch(/TAKEN_OVER.*Read the page again/s);
  await agent.call("click", { selector: "#add" });
  await expect(count).toHaveText("3");
});

test("a viewer cannot undo the owner's pause", async ({ owner, page, counting: { agent, count } }) => {
  const popup = await owner.popup();
  await button(popup, "Pause agents").click();
  await expect(panel(page).getByRole("status")).toHaveText("Paused by the owner");
  await expect(button(page, "Resume")).toHaveCount(0);
  await expectAccessible(popup);
  await button(popup, "Resume agents").click();
  await agent.call("click", { selector: "#add" });
  await expect(count).toHaveText("2");
});

test("an agent goes on when the viewer that took over leaves", async ({
  page,
  counting: { agent },
  newOnlooker,
}) => {
  const { viewer: late } = await newOnlooker();
  await button(page, "Take over").click();
  await button(page, "Hand back").waitFor();
  const stranded = await heldClick(agent, {}, "fail");
  await page.close();
  expect(await stranded.clicking).toContain("TAKEN_OVER");
  await agent.call("click", { selector: "#add" });
  await expect(mirror(late).locator("#n")).toHaveText("2");
});

test("viewers learn nothing of steps outside a locked tab, or on a site that is never shared", async ({
  owner,
  site,
  page,
  agent,
  watch,
  newOnlooker,
}) => {
  await owner.change({ neverShare: ["bank.test"] });
  await owner.open(site.page("/mine", "<h1>Owner's tab</h1>"));
  const traffic = recordTraffic(page);
  await watch();
  const { traffic: onlookerTraffic } = await newOnlooker();
  const popup = await owner.popup();
  await button(popup, "Lock to this tab").click();
  await button(popup, "Unlock tab").waitFor();

  await agent.call("open_tab", { url: site.page("/", COUNTER) });
  await agent.call("click", { selector: "#add", visual_reason: "Outside the lock" });
  const hidden = panel(page).getByText("The owner does not share this page.");
  await expect(hidden).toHaveCount(2);
  await expect(mirror(page).locator("h1")).toHaveText("Owner's tab");
  expect(traffic.text).not.toContain("Outside the lock");
  await button(popup, "Unlock tab").click();
  await expect(mirror(page).locator("h1")).toHaveText("Agent's tab");

  await agent.call("open_tab", {
    url: site.page("/vault", COUNTER, "bank.test"),
    visual_reason: "See my savings",
  });
  await agent.call("click", { selector: "#add", visual_reason: "Move my savings" });
  await agent.call("close_tab");
  await expect(panel(page).getByRole("listitem")).toHaveCount(5);
  await expect(hidden).toHaveCount(3);
  await expect.poll(() => onlookerTraffic.text).toContain("close_tab");
  expect(traffic.text + onlookerTraffic.text).not.toMatch(/savings|bank\.test/);

  await button(popup, "Stop sharing").click();
  await expect(panel(page)).toHaveCount(0);
});

test("only a controller is asked questions, and never those meant for the owner", async ({
  owner,
  site,
  page,
  agent,
  watch,
  newOnlooker,
}) => {
  const traffic = recordTraffic(page);
  await agent.call("open_tab", { url: site.page("/", COUNTER) });
  await watch();
  const { viewer: onlooker, traffic: onlookerTraffic } = await newOnlooker();
  await expect(panel(onlooker)).toContainText("open_tab");
  const popup = await owner.popup();

  // Only the owner may approve an agent's write to a site's API. A controller may answer the autopilot.
  const shop = site.page("/shop", `<button onclick="fetch('/ordered')">Buy now</button>`);
  await owner.service("capabilities", "add", "App", "", [
    {
      schemaVersion: 2,
      id: "send",
      origin: site.url(""),
      endpoint: "/deeds",
      method: "POST",
      authStrategy: "same-origin-cookie",
    },
  ]);
  await agent.call("navigate", { url: shop });
  const ownerOnly = agent.fail("invoke_capability", { slug: "app.send" });
  const ownerForm = popup.getByRole("form").filter({ hasText: "/deeds" });
  await ownerForm.waitFor();
  await expect(panel(page).getByRole("status")).toHaveText("Waiting for the owner");
  const model = await scriptModel(owner, site, [
    call("ask_user", { question: "Which size?" }),
    call("open_tab", { url: shop }),
    call("click", { text: "Buy now" }),
    done("Ordered"),
  ]);
  await owner.service("autopilot", "start", "Order a shirt", "popup");
  await panel(page).getByLabel("Your answer").fill(" M ");
  await expectAccessible(page);
  await panel(page).getByLabel("Your answer").press("Enter");
  await button(panel(page), "Approve").click();
  await button(ownerForm, "Deny").click();
  expect(await ownerOnly).toContain("did not approve");
  await expect.poll(() => site.requests).toContain("/ordered");
  expect(model.requests[1].text).toContain('"answer":"M"');
  expect(site.requests).not.toContain("/deeds");
  await expect(panel(page).getByRole("form")).toHaveCount(0);

  // A later step reaches each viewer after anything about the questions would have.
  await agent.call("scroll_to_top", { visual_reason: "Carry on" });
  for (const received of [traffic, onlookerTraffic])
    await expect.poll(() => received.text).toContain("Carry on");
  expect(traffic.text + onlookerTraffic.text).not.toContain("deeds");
  expect(onlookerTraffic.text).not.toContain('"questions"');
});
