// A pop-up that a page opens blank and writes into counts as that page's site.
import { expect, expectState, mirror, recordTraffic } from "./harness";
import { evaluate } from "./harness/agent";
import { clickOn, takeControl } from "./harness/control";
import { done, scriptModel } from "./harness/model";
import { test } from "./harness/remote-agent";
import { latestTask, runTask } from "./harness/tasks";

const OPENERS = {
  "the DOM": `open("about:blank", "", "popup").document.documentElement.innerHTML = html`,
  "document.write": `const { document } = open(""); document.write(html); document.close()`,
};

const picker = (name: string, opener = OPENERS["the DOM"]) => `<title>Form</title><h1>Form</h1>
  <button onclick="pick()">Pick</button>
  <script>
    const html = '<title>List of ${name}</title><h1>List of ${name}</h1>' +
      '<button id=apply onclick="opener.chosen = 1; window.close()">Apply</button>';
    function pick() { ${opener} }
  </script>`;

async function openPicker(tab) {
  const [popup] = await Promise.all([tab.waitForEvent("popup"), tab.getByText("Pick").click()]);
  await popup.locator("h1").waitFor();
  return popup;
}

/** Lists bank.test as never shared, watches another page, and returns what the viewer receives. */
async function watchWithPrivateBank({ owner, site, page, watch }) {
  await owner.change({ neverShare: ["bank.test"] });
  await owner.open(site.page("/mine", "<h1>Mine</h1>"));
  const traffic = recordTraffic(page);
  await watch();
  return traffic;
}

for (const [way, opener] of Object.entries(OPENERS)) {
  test(`an agent uses a pop-up that is written through ${way}`, async ({ agent, site }) => {
    const { tabId } = await agent.call("open_tab", { url: site.page("/", picker("people", opener)) });
    const { newTabId } = await agent.call("click", { text: "Pick" });
    await agent.call("switch_tab", { tabId: newTabId });
    expect(await agent.snapshot()).toContain("List of people");
    expect(await agent.call("click", { text: "Apply" })).toMatchObject({ hadEffect: true });
    await agent.call("switch_tab", { tabId });
    expect(await evaluate(agent, "chosen")).toBe(1);
  });

  test(`a viewer uses a pop-up that is written through ${way}`, async ({ owner, site, page, watch }) => {
    const tab = await owner.open(site.page("/", picker("people", opener)));
    await watch();
    await takeControl(page);
    await clickOn(mirror(page).getByText("Pick"));
    await expect(mirror(page).locator("h1")).toHaveText("List of people");
    await expectState(page, "live");
    await clickOn(mirror(page).locator("#apply"));
    await expect.poll(() => tab.evaluate(() => window.chosen)).toBe(1);
    await expect(mirror(page).locator("h1")).toHaveText("Form");
  });
}

test("a blank tab that no page made stays unreadable", async ({ agent }) => {
  await agent.call("open_tab", { url: "about:blank" });
  expect(await agent.fail("get_page_snapshot")).toContain("restricted_active_tab");
});

test("a remote agent learns nothing of a pop-up from outside its sites", async ({
  owner,
  site,
  agent: local,
  newRemoteAgent,
}) => {
  const { agent } = await newRemoteAgent("Limited", "shop.test");
  await openPicker(await owner.open(site.page("/shop", picker("goods"), "shop.test")));
  await openPicker(await owner.open(site.page("/mail", picker("letters"), "mail.test")));
  expect((await agent.call("list_tabs")).tabs.map(({ title }) => title).join()).toMatch(
    /^(?!.*letters).*goods/,
  );
  const { tabs } = await local.call("list_tabs");
  const tabId = tabs.find(({ title }) => title === "List of letters").id;
  expect(await agent.fail("switch_tab", { tabId })).toContain("SITE_NOT_ALLOWED");
});

test("viewers learn nothing of a never-share site's pop-up, or of work in it", async ({
  owner,
  site,
  page,
  agent,
  watch,
}) => {
  const traffic = await watchWithPrivateBank({ owner, site, page, watch });
  await openPicker(await owner.open(site.page("/", picker("savings"), "bank.test")));
  const { tabs } = await agent.call("list_tabs");
  await agent.call("switch_tab", { tabId: tabs.find(({ title }) => title === "List of savings").id });
  await agent.call("click", { selector: "h1", visual_reason: "Read my savings" });
  await expect(page.getByText("The owner does not share this page.").first()).toBeVisible();
  await expect.poll(() => traffic.text).toContain('"click"');
  await expectState(page, "stale");
  expect(traffic.text).not.toMatch(/savings|bank\.test/);
});

test("viewers learn nothing of a task in a never-share site's pop-up", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const model = await scriptModel(owner, site, [done("Your savings are low")]);
  const traffic = await watchWithPrivateBank({ owner, site, page, watch });
  const panel = await owner.panel();
  await openPicker(
    await owner.open(site.page("/", picker("savings", OPENERS["document.write"]), "bank.test")),
  );
  await runTask(panel, "Read this");
  await expect(latestTask(panel)).toContainText("Your savings are low");
  expect(JSON.stringify(model.requests)).toContain("List of savings");
  await expect(latestTask(page)).toContainText(/does not share.*Completed/);
  expect(traffic.text).not.toMatch(/savings|bank\.test/);
});
