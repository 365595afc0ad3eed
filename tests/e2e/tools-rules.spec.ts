// What holds for every tool: ownership, the queue, hung pages, lost answers and the overlay.
import { expect, mirror, test } from "./harness";

const twoPages = (site) => [
  site.page("/one", "<title>One</title>"),
  site.page("/two", "<title>Two</title>", "two.test"),
];

test("each agent owns its tabs, and may not close the user's active one", async ({
  agent,
  newAgent,
  owner,
  site,
}) => {
  const [one, two] = twoPages(site);
  await owner.open(site.page("/mine", "<title>Mine</title>The user's page"));
  const { tabId } = await agent.call("open_tab", { url: one.replace("http://", " ") });
  const other = await newAgent("Other");
  const { tabs } = await other.call("list_tabs");
  const mine = tabs.find(({ title }) => title === "Mine");
  expect(tabs.find(({ id }) => id === tabId)).toMatchObject({
    owner: "Test agent",
    isActive: false,
    domain: "127.0.0.1",
  });
  for (const [tool, args] of Object.entries({
    read_page: { tab_id: tabId },
    navigate: { url: two, tab_id: tabId },
    switch_tab: { tabId },
    close_tab: { tab_id: tabId },
    click: { text: "x", tab_id: mine.id },
  }))
    expect(await other.fail(tool, args), tool).toContain("TAB_NOT_OWNED");
  await other.call("switch_tab", { tabId: mine.id, active: true });
  expect((await other.call("read_page")).text).toBe("The user's page");
  expect(await other.fail("close_tab")).toContain("active_tab_close_rejected");
});

test("an agent moves through its tab's history, and only to web pages", async ({ agent, site }) => {
  const [one, two] = twoPages(site);
  const { tabId } = await agent.call("open_tab", { url: one });
  expect(await agent.call("back")).toMatchObject({ status: "no_history", resultingUrl: one });
  await agent.call("navigate", { url: two });
  await agent.call("navigate", { url: `${two}#part` });
  expect(await agent.call("back")).toMatchObject({ status: "fragment_only" });
  expect(await agent.call("back")).toMatchObject({ status: "cross_origin", resultingUrl: one });
  expect(await agent.call("go_forward")).toMatchObject({ tabId, title: "Two" });
  expect(await agent.call("go_back")).toMatchObject({ tabId, title: "One" });
  expect(await agent.fail("go_back")).toContain("navigation_unavailable");
  for (const url of ["chrome://settings", "file:///etc/hosts", "javascript:1"])
    expect(await agent.fail("navigate", { url })).toContain("Only http");
  expect(await agent.fail("navigate", { url: "http://nowhere.invalid" })).toContain("ERR_NAME_NOT_RESOLVED");
  await agent.call("navigate", { url: "about:blank" });
  expect(await agent.fail("read_page")).toMatch(/restricted_active_tab.*validRecoveryTools/s);
});

test("ownership outlives the worker, and ends with the task or the client", async ({
  agent,
  newAgent,
  owner,
}) => {
  const { tabId } = await agent.call("open_tab", { url: "about:blank" });
  const other = await newAgent("Other");
  await other.call("list_tabs");
  await owner.evictWorker();
  await owner.wake();
  await expect.poll(() => other.raw("switch_tab", { tabId }).then(JSON.stringify)).toContain("TAB_NOT_OWNED");
  expect(await agent.call("partial_task", { summary: "Half", blocker: "Login" })).toMatchObject({
    status: "partial",
    reason: "blocked",
  });
  expect(await agent.call("fail_task", { reason: "No" })).toMatchObject({ success: false, status: "failed" });
  expect(await agent.call("complete_task", { summary: "Done" })).toMatchObject({ status: "completed" });
  await other.call("switch_tab", { tabId });
  await other.close();
  await expect.poll(async () => (await agent.raw("switch_tab", { tabId })).isError).toBeFalsy();
});

test("writes of all clients run one at a time, and reads do not wait", async ({ agent, newAgent, site }) => {
  const arrived = new Promise((resolve) => site.route("/hold", (_, response) => resolve(response)));
  const [other, url] = [await newAgent(), site.page("/", "<p>Here")];
  for (const one of [agent, other]) await one.call("navigate", { url });
  const first = agent.call("execute_js", { code: "await fetch('/hold')" });
  const response = await arrived;
  const second = other.call("execute_js", { code: "await fetch('/second')" });
  expect((await other.call("get_text", { selector: "p" })).text).toBe("Here");
  await other.call("get_page_snapshot");
  expect(site.requests).not.toContain("/second");
  response.end();
  await Promise.all([first, second]);
  expect(site.requests).toContain("/second");
});

test("a hung page is named as such, its click is not repeated, and it can still be left or closed @long", async ({
  agent,
  site,
}) => {
  const hang = (host) =>
    site.page("/", `<button onclick="navigator.sendBeacon('/clicked'); for (;;);">Hang</button>`, host);
  const { tabId: spare } = await agent.call("open_tab", { url: hang("spare.test") });
  await agent.call("execute_js", { code: "setTimeout(() => { for (;;); }, 700)" });
  await agent.call("open_tab", { url: hang("hung.test") });
  const clicking = agent.fail("click", { text: "Hang" });
  await expect.poll(() => site.requests).toContain("/clicked");
  await expect
    .poll(() => agent.raw("get_text", { selector: "button", tab_id: spare }).then(JSON.stringify), {
      timeout: 30_000,
    })
    .toMatch(/PAGE_UNRESPONSIVE.*mayHaveExecuted\\":false/);
  expect(await clicking).toMatch(/PAGE_UNRESPONSIVE.*"mayHaveExecuted":true/s);
  expect(
    (await agent.call("navigate", { url: site.page("/calm", "<title>Calm</title>", "hung.test") })).title,
  ).toBe("Calm");
  expect(await agent.call("close_tab", { tab_id: spare })).toMatchObject({ closed: true });
  expect(site.requests.filter((path) => path === "/clicked")).toHaveLength(1);
});

test("the overlay shows on the page and in the mirror, and tools do not see it", async ({
  agent,
  owner,
  site,
  page,
  watch,
}) => {
  const tab = await owner.open(site.page("/", "<title>Shop</title><button>Buy</button>"));
  await watch();
  await agent.call("switch_tab", {
    tabId: (await agent.call("list_tabs")).tabs.find(({ title }) => title === "Shop").id,
  });
  await agent.call("start_visual_session", { client: "Claude Code", task: "Shopping" });
  await expect(mirror(page).locator("fsb-overlay p")).toHaveText("Claude CodeShopping");
  expect(await agent.call("click", { text: "Buy", visual_reason: "Buying <b>tea" })).toMatchObject({
    hadEffect: false,
  });
  await expect(mirror(page).locator("fsb-overlay p")).toHaveText("Test agentBuying <b>tea");
  expect(await agent.snapshot()).not.toContain("Buying");
  await agent.call("end_visual_session", { session_token: "any" });
  await expect(tab.locator("fsb-overlay")).toHaveCount(0);
  await agent.call("refresh");
  await expect(tab.locator("fsb-overlay")).toHaveCount(1);
  await agent.call("hover", { selector: "button", is_final: true });
  await expect(tab.locator("fsb-overlay")).toHaveCount(0);
});
