// An MCP agent asks for help, and a person gives it from a paired phone or at the browser.
import { expect, mirror } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { call, done, scriptModel } from "./harness/model";
import { PHONE, tapOn } from "./harness/phone";
import { test } from "./harness/remote-agent";

test.use(PHONE);

const LOGIN = `<title>Sign in</title><h1>Shop</h1><div style="height:1500px"></div>
  <label>City <input id=city onchange="location.hash='in'"></label><div style="height:900px"></div>`;
const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const outline = (viewer) => viewer.locator('[style*="box-shadow"][style*="232, 89, 12"]');

/** Waits until the mirror's outline lies on `target`, and both are on screen, clear of the card. */
async function expectOutlined(target, card) {
  const viewer = target.page();
  await expect(async () => {
    const [box, drawn, cardBox] = await Promise.all(
      [target, outline(viewer), card].map((one) => one.boundingBox()),
    );
    expect(Math.abs(box.x - drawn.x) + Math.abs(box.y - drawn.y)).toBeLessThan(4);
    expect(drawn.y).toBeGreaterThanOrEqual(cardBox.y + cardBox.height);
    expect(drawn.y + drawn.height).toBeLessThanOrEqual(viewer.viewportSize().height + 1);
  }).toPass({ timeout: 15_000 });
}

test("a phone follows a link to a remote agent's hand-over, types, and hands back", async ({
  owner,
  site,
  page,
  watch,
  newRemoteAgent,
}) => {
  const { agent, options } = await newRemoteAgent("Shopper");
  await options.close();
  await owner.open(site.page("/mine", "<h1>Owner's tab</h1>"));
  await watch();
  const url = site.page("/login", LOGIN);
  const { tabId } = await agent.call("open_tab", { url, active: false });
  expect(await agent.fail("hand_over", { reason: "Hm", selector: "##" })).toContain("INVALID_SELECTOR");
  const { requestId, status } = await agent.call("hand_over", {
    reason: "Type the city that your card was sent to.",
    selector: "#city",
  });
  expect(status).toBe("waiting");
  await agent.call("open_tab", { url: site.page("/other", "<h1>Other</h1>"), active: false });

  const card = page.getByRole("form", { name: "Your turn" });
  await expect(card).toContainText(/Type the city.*\/login.*Shopper.*1[45]:\d\d left/s);
  await expect(card).toBeInViewport({ ratio: 1 });
  const field = mirror(page).locator("#city");
  await expectOutlined(field, card);
  await expectAccessible(page);

  await owner.evictWorker();
  const browserId = await page.evaluate(() => /"id":"([^"]+)"/.exec(Object.values(localStorage).join())[1]);
  const link = `${new URL(page.url()).origin}/dashboard#browser=${browserId}&request=${requestId}`;
  await owner.wake();
  await page.goto("about:blank");
  await page.goto(link);
  await button(page, "Hand back").waitFor();
  await expectOutlined(field, card);
  expect((await card.boundingBox()).height).toBeLessThan(130);
  await page.setViewportSize({ width: 740, height: 360 });
  await expect(button(card, "Done")).toBeInViewport({ ratio: 1 });
  // This is what Android leaves of the window under its keyboard.
  await page.setViewportSize({ width: 360, height: 400 });
  await expect(button(card, "Done")).toBeInViewport({ ratio: 1 });
  await expectOutlined(field, card);
  await tapOn(field);
  await page.keyboard.type("Oslo\n");
  await expect(field).toHaveValue("Oslo");

  const waiting = agent.call("wait_for_user", { requestId });
  await button(page, "Hand back").tap();
  expect(await waiting).toMatchObject({
    status: "done",
    tab: { id: tabId, url: `${url}#in`, title: "Sign in" },
  });
  await expect(card).toHaveCount(0);
  await expect(outline(page)).toHaveCount(0);
  await page.setViewportSize(PHONE.viewport);
  await page.goto(link);
  await expect(page.getByText("That request is no longer open.")).toBeVisible();

  await agent.call("partial_task", { summary: "Signed in", blocker: "The shop wants a new card" });
  await expect(page.getByRole("listitem").filter({ hasText: "partial_task" })).toContainText(
    /^Blocked: .*Blocked by: The shop wants a new card/,
  );
  await expect(page.getByText("Shopper is blocked")).toBeInViewport();
});

test("questions of any length, their choices and approvals reach a phone and the owner's window", async ({
  owner,
  site,
  page,
  agent,
  watch,
}) => {
  await agent.call("open_tab", {
    url: site.page(
      "/",
      `<h1>Shop</h1><button id=buy onclick="h.textContent='Bought'">Buy now</button><p id=h></p>`,
    ),
  });
  await watch();
  const opened = owner.context.waitForEvent("page");
  const size = await agent.call("ask_user", {
    question: "Which size?",
    choices: ["Small", "<b>Large</b>", "Whichever arrives before Friday"],
  });
  const window = await opened;
  await expect(button(window, "<b>Large</b>")).toBeVisible();
  await expect(button(page, "Answer")).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  const question = `${"Is this letter fine? ".repeat(300)}The end.`;
  const long = await agent.call("ask_user", { question, choices: ["Send it"] });
  await expect(page.getByRole("form", { name: "A question for you" })).toContainText(question);
  await button(page, "<b>Large</b>").dblclick();
  expect(await agent.call("wait_for_user", size)).toMatchObject({
    status: "answered",
    answer: "<b>Large</b>",
  });
  await expect(button(page, "Send it")).toBeInViewport({ ratio: 1 });
  await button(window, "Send it").dispatchEvent("click");
  expect(await agent.call("wait_for_user", long)).toMatchObject({ status: "answered", answer: "Send it" });

  await scriptModel(owner, site, [call("click", { text: "Buy now" }), done("Ordered")]);
  const running = agent.call("run_task", { task: "Order a shirt" });
  const approval = page.getByRole("form", { name: /Use “Buy now”/ });
  await expectOutlined(mirror(page).locator("#buy"), approval);
  await page.setViewportSize({ width: 1280, height: 720 });
  await button(approval, "Approve").tap();
  await running;
  await expect(mirror(page).locator("#h")).toHaveText("Bought");
});

test("the autopilot's step that was planned before a hand-over is not run", async ({
  owner,
  site,
  agent,
}) => {
  await agent.call("open_tab", { url: site.page("/", `<button onclick="fetch('/next')">Next</button>`) });
  const model = await scriptModel(owner, site, [
    {
      calls: [
        ["hand_over", { reason: "Log in" }],
        ["click", { text: "Next" }],
      ],
    },
    done("Stopped"),
  ]);
  const running = agent.call("run_task", { task: "Go on" });
  await expect.poll(() => owner.service("approvals", "list")).toHaveLength(1);
  const [{ id }] = await owner.service("approvals", "list");
  await owner.service("approvals", "answer", id, true);
  await running;
  expect(model.requests[1].text).toMatch(/"resumed":true.*TAKEN_OVER/s);
  expect(site.requests).not.toContain("/next");
});
