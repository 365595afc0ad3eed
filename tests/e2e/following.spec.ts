// Which page the mirror shows as the owner moves about, and which pages it never shows.
import type { ServerResponse } from "node:http";
import type { Page } from "@playwright/test";
import { enterCode, expect, expectState, mirror, recordTraffic, test } from "./harness";

const titled = (name: string, more = "") => `<title>${name} title</title><h1>${name}</h1>${more}`;

async function expectShown(viewer: Page, name: string): Promise<void> {
  await expect(mirror(viewer).locator("h1")).toHaveText(name);
  await expectState(viewer, "live");
}

/** Changes the heading and waits for it, which proves that this very tab is being captured now. */
async function expectFollowed(viewer: Page, tab: Page): Promise<void> {
  const mark = crypto.randomUUID();
  await tab.locator("h1").evaluate((heading, mark) => heading.replaceChildren(mark), mark);
  await expectShown(viewer, mark);
}

async function expectWithheld(viewer: Page, traffic: { text: string }, status: string): Promise<void> {
  await expect.poll(() => traffic.text.match(/"status":"[\w-]+"/g)?.at(-1)).toBe(`"status":"${status}"`);
  await expect(viewer.getByTestId("mirror")).not.toHaveAttribute("data-state", "live");
  await expect(mirror(viewer).locator("h1")).toHaveCount(0);
}

test("navigation, history, reloads and same-document changes", async ({ owner, site, page, watch }) => {
  const second = site.page("/second", titled("Second"), "other.test");
  const tab = await owner.open(site.page("/", titled("First", `<a href="${second}">Next</a>`)));
  await watch();
  await tab.getByRole("link").click();
  await expectShown(page, "Second");
  await tab.goBack();
  await expectShown(page, "First");
  await expectFollowed(page, tab);
  await tab.reload();
  await expectShown(page, "First");

  await tab.evaluate(() => {
    history.pushState(null, "", "/inbox/42");
    document.title = "Message 42";
  });
  await expect(page.getByText("Message 42").first()).toBeVisible();
  await expect(page.getByText("/inbox/42").first()).toBeVisible();
  await expectFollowed(page, tab);
});

test("a page shows while it is still loading", async ({ owner, site, page, watch }) => {
  const tab = await owner.open(site.page("/", titled("First")));
  await watch();
  let response: ServerResponse | undefined;
  const slow = site.route("/slow", (_, opened) => {
    response = opened.writeHead(200, { "Content-Type": "text/html; charset=utf-8" });
    response.write(`<!doctype html>${titled("Slow")}`);
  });
  await tab.goto(slow, { waitUntil: "commit" });
  await expectShown(page, "Slow");
  response?.end("<p>The rest</p>");
  await expect(mirror(page).locator("p")).toHaveText("The rest");
});

test("switching and closing tabs and windows", async ({ owner, site, page, watch }) => {
  const first = await owner.open(site.page("/a", titled("A")));
  await watch();
  const second = await owner.open(site.page("/b", titled("B")));
  await expectShown(page, "B");
  await first.bringToFront();
  await expectShown(page, "A");

  const worker = await owner.worker();
  const window = await worker.evaluate((url) => chrome.windows.create({ url }), site.page("/c", titled("C")));
  await expectShown(page, "C");
  await worker.evaluate((id) => chrome.windows.remove(id), window?.id as number);
  await expectShown(page, "A");
  await first.close();
  await expectFollowed(page, second);
});

test("dashboards and the extension's pages are passed over", async ({ owner, server, site, page, watch }) => {
  const tab = await owner.open(site.page("/", titled("Work")));
  const unseen = site.page("/unseen", titled("Unseen"));
  await (await owner.worker()).evaluate((url) => chrome.tabs.create({ url, active: false }), unseen);
  const traffic = recordTraffic(page);
  await watch();
  await owner.options();
  await expectFollowed(page, tab);
  const otherName = server.url.replace("127.0.0.1", "localhost");
  for (const url of [`${server.url}/dashboard`, `${otherName}/embed`, `${server.url}/try`]) {
    await owner.open(url);
    await expectFollowed(page, tab);
  }
  expect(traffic.text).not.toMatch(/Unseen|Pairing code|options\.html|\/dashboard|\/embed/);
});

test("a page that Chrome forbids, or that fails to load, says so", async ({ owner, site, page, watch }) => {
  const home = site.page("/", titled("Work"));
  const tab = await owner.open(home);
  const traffic = recordTraffic(page);
  await watch();
  await tab.goto("chrome://version");
  await expectWithheld(page, traffic, "restricted");
  await tab.goto(home);
  await expectShown(page, "Work");

  await expect(tab.goto(site.route("/down", (request) => request.destroy()))).rejects.toThrow();
  await expectWithheld(page, traffic, "restricted");
  await tab.goto(site.page("/down", titled("Back up")));
  await expectShown(page, "Back up");
});

test("a never-share site leaks nothing, as a tab or as a frame", async ({ owner, site, page, watch }) => {
  await owner.configure({ "Never share these sites": "HTTPS://*.Bank.test/login" });
  const bank = site.page("/statement", titled("Savings"), "my.bank.test");
  const home = site.page("/", titled("Work"));
  const tab = await owner.open(home);
  const traffic = recordTraffic(page);
  await watch();

  await tab.goto(bank);
  await expectWithheld(page, traffic, "private");
  await tab.goto(home);
  await expectShown(page, "Work");
  await owner.open(bank);
  await expectWithheld(page, traffic, "private");
  await tab.bringToFront();
  await expectFollowed(page, tab);
  expect(traffic.text).not.toMatch(/Savings|bank\.test|statement/);

  await tab.goto(site.page("/framing", titled("Framing", `<iframe src="${bank}"></iframe>`)));
  await expectFollowed(page, tab);
  expect(traffic.text).not.toContain("Savings");
});

test("listing the shared site blanks it at once, for late viewers too", async ({
  owner,
  site,
  page,
  watch,
  newViewer,
}) => {
  await owner.open(site.page("/", titled("Diary"), "diary.test"));
  const traffic = recordTraffic(page);
  await watch();
  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Never share this site" }).click();
  await expectWithheld(page, traffic, "private");

  const late = await newViewer();
  const lateWire = recordTraffic(late);
  await late.goto(await owner.makeLink());
  await expectWithheld(late, lateWire, "private");
  expect(lateWire.text).not.toMatch(/diary/i);

  await owner.configure({ "Never share these sites": "" });
  await expectShown(page, "Diary");
});

test("mask and block selectors apply to the page being watched", async ({ owner, site, page, watch }) => {
  await owner.open(site.page("/", titled("Pay", "<p class=sum>4,200</p><aside>Gossip</aside>")));
  await watch();
  await expect(mirror(page).locator("body")).toContainText("4,200Gossip");
  await owner.configure({ "Mask text in": ".sum", "Block elements": "aside" });
  await expect(mirror(page).locator("body")).toHaveText(/^Pay(?!.*(4,200|Gossip))/s);
});

test("a lock holds to its tab, and shares nothing once the tab is gone", async ({
  owner,
  site,
  page,
  watch,
}) => {
  const tab = await owner.open(site.page("/", titled("Slides")));
  const traffic = recordTraffic(page);
  await watch();
  const popup = await owner.popup();
  await popup.getByRole("button", { name: "Lock to this tab" }).click();
  await expect(popup.getByRole("button", { name: "Unlock tab" })).toBeVisible();
  await owner.open(site.page("/notes", titled("Notes")));
  await expectFollowed(page, tab);

  await tab.close();
  await expectWithheld(page, traffic, "no-tab");
  expect(traffic.text).not.toMatch(/notes/i);
  await popup.getByRole("button", { name: "Unlock tab" }).click();
  await expectShown(page, "Notes");
});

test("watching does not alter the page", async ({ owner, site, page, watch }) => {
  const tab = await owner.open(
    site.page("/", titled("Plain", "<style>p{color:red}</style><p>Text</p><input>")),
  );
  const mutations = await tab.evaluateHandle(() => {
    const seen: string[] = [];
    const observer = new MutationObserver((records) => seen.push(...records.map(({ type }) => type)));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    return seen;
  });
  const inspect = () => tab.evaluate(() => [document.documentElement.outerHTML, Object.keys(window)]);
  const before = await inspect();
  await watch();
  await expectShown(page, "Plain");
  expect(await inspect()).toEqual(before);
  expect(await mutations.jsonValue()).toEqual([]);
});

test("a hidden tab stays live, and cached and prerendered pages are followed @long", async ({
  newOwner,
  server,
  site,
  page,
}) => {
  const owner = await newOwner({ natural: true });
  const rules = JSON.stringify({ prerender: [{ urls: ["/next"] }] });
  site.page("/next", titled("Next"));
  const tab = await owner.open(
    site.page("/", titled("Home", `<a href=/next>Next</a><script type=speculationrules>${rules}</script>`)),
  );
  await enterCode(page, server, await owner.pair());
  await expectShown(page, "Home");

  await tab.evaluate(() => {
    document.querySelector("h1")?.replaceChildren("Kept in the cache");
    document.querySelector("a")?.click();
  });
  await expectShown(page, "Next");
  await (await owner.worker()).evaluate(() => chrome.tabs.goBack());
  await expectShown(page, "Kept in the cache");

  const hidden = await owner.open(site.page("/hidden", titled("Hidden")));
  await expectShown(page, "Hidden");
  await owner.open(`${server.url}/dashboard`);
  await expect.poll(() => hidden.evaluate(() => document.visibilityState)).toBe("hidden");
  await expectFollowed(page, hidden);
  await hidden.goto(site.page("/further", titled("Further")));
  await expectShown(page, "Further");
});
