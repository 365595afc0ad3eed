// Maps of sites that the owner is signed in to: what gets published, and what a check reports.
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { confirm } from "./harness/confirm";

const PRIVATE = /\bAna\b|Ruiz|Elm Row|x4471/i;
const html = (response, body: string) =>
  response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(`<!doctype html>${body}`);

/** Serves a bank that knows its customer by a cookie, and sends anyone else to its login. */
function serveBank(site, host: string) {
  const bank = { news: "Meet Bo Lind" };
  site.route("*", ({ url, headers }, response) => {
    const isSignedIn = headers.cookie?.includes("session=1");
    const menu = `<nav><a id=home href="/">Home</a><a href="/rates">Rates</a><a href="/jobs">Jobs</a>${
      isSignedIn
        ? `<button aria-label="Menu for Ana Ruiz"></button><a href="/accounts">Accounts</a>`
        : `<a href="/login">Log in</a>`
    }</nav>`;
    if (url === "/enter")
      return response.writeHead(302, { "Set-Cookie": "session=1", Location: "/accounts" }).end();
    if (url === "/accounts" && !isSignedIn)
      return response.writeHead(302, { Location: "/login?next=/accounts" }).end();
    const body = {
      "/": `<title>River Bank</title><a href="/rates/ch01-01-installation.html">Hello World</a><a href="/team">${bank.news}</a>`,
      "/rates": "<title>Rates</title><a href=/closed>Old rates</a>",
      "/team": "<title>Team</title>",
      "/rates/ch01-01-installation.html": "<title>Installation</title>",
      "/jobs": "<title>Jobs</title>",
      "/accounts": `<title>Ana Ruiz’s accounts</title><a id=move href="/accounts/ana-ruiz">12 Elm Row</a><button id=acct-x4471>Pay</button><input id=search>
        <table><tr><td><input type=checkbox id=_row_1 aria-label="Select Oak Clinic"></table>`,
      "/login": "<title>Log in</title><input type=password id=password>",
    }[url.replace(/\?.*/, "")];
    return body
      ? html(response, menu + body)
      : response.writeHead(404, { "Content-Type": "text/html" }).end(menu);
  });
  return Object.assign(bank, { signIn: site.url("/enter", host), url: site.url("/accounts", host) });
}

const press = (page, name: string) => page.getByRole("button", { name, exact: true }).click();
const tick = (page, name: string) => page.getByRole("checkbox", { name, exact: true });
const reviewOf = (page) => page.getByRole("heading", { name: "Review the map" });

async function map(owner, panel, url: string) {
  await owner.service("maps", "crawl", url);
  await expect(reviewOf(panel)).toBeVisible({ timeout: 60_000 });
}

test("what shows only when signed in stays private, choices hold, and earlier revisions can be erased", async ({
  owner,
  site,
  server,
}) => {
  const bank = serveBank(site, "river.test");
  const hub = async (path = "") => (await fetch(`${server.url}/api/hub/maps/river.test${path}`)).text();
  await owner.open(bank.signIn);
  const panel = await owner.options("maps");
  await map(owner, panel, bank.url);
  await expect(panel.getByText("You have published no map of this site.")).toBeVisible();
  await expect(tick(panel, '[aria-label="Menu for Ana Ruiz"]')).not.toBeChecked();
  await expect(panel.locator("main")).not.toContainText(/Oak Clinic|_row_1|\/closed/);
  await tick(panel, "Accounts").check();
  await tick(panel, "/jobs").uncheck();
  await panel.getByLabel("Description").fill("A bank");
  await panel.getByLabel("Tips").fill("Rates change on Mondays.");
  await panel.getByRole("link", { name: "Memory" }).click();
  await expect(reviewOf(panel)).toBeHidden();
  await panel.getByRole("link", { name: "Site maps" }).click();
  await expect(panel.getByLabel("Description")).toHaveValue("A bank");
  await expectAccessible(panel);
  await press(panel, "Publish");
  await expect(reviewOf(panel)).toBeHidden();
  const first = await hub();
  expect(first).not.toMatch(PRIVATE);
  expect(first).not.toContain("/jobs");
  for (const text of [
    "Accounts",
    "/accounts",
    "#search",
    "Hello World",
    "/rates/ch01-01-installation.html",
    "Meet Bo Lind",
  ])
    expect(first).toContain(`"${text}"`);

  await press(panel, "Edit");
  await panel.getByLabel("Find a name").fill("bo lind");
  await press(panel, "Remove everywhere");
  await expect(panel.locator("main")).toContainText(
    /Revision 1 of your map is public now. It has 1 string that/,
  );
  await expect(panel.getByLabel("Erase earlier revisions")).toBeChecked();
  await press(panel, "Publish");
  await expect(reviewOf(panel)).toBeHidden();
  expect(JSON.parse(await hub("/revisions")).revisions).toMatchObject([{ revision: 2 }]);
  expect((await hub()) + (await hub("?revision=1")) + (await hub("/revisions"))).not.toContain("Lind");

  bank.news = "Bo Lind retires";
  await map(owner, panel, bank.url);
  await expect(tick(panel, "Bo Lind retires")).not.toBeChecked();
  await press(panel, "Publish");
  await expect(reviewOf(panel)).toBeHidden();
  const again = await hub();
  expect(JSON.parse(again)).toMatchObject({
    revision: 3,
    description: "A bank",
    tips: ["Rates change on Mondays."],
  });
  expect(again).toContain('"Accounts"');
  expect(again).not.toMatch(/Ruiz|Lind|\/jobs/);
  await confirm(panel.getByRole("button", { name: "Erase earlier revisions" }));
  await expect(panel.getByText("Earlier revisions erased")).toBeVisible();
  expect(JSON.parse(await hub("/revisions")).revisions).toMatchObject([{ revision: 3 }]);
});

for (const [framing, survivors] of [
  ["SAMEORIGIN", ["Timetable", "/timetable"]],
  ["DENY", []],
] as const)
  test(`an app that draws itself from cookies and storage gives no name away, with framing ${framing}`, async ({
    owner,
    site,
  }) => {
    site.route("/me", ({ headers }, response) => response.end(headers.cookie ? "Ana Ruiz" : ""));
    site.route("*", (_, response) =>
      html(
        response.setHeader("X-Frame-Options", framing),
        `<title>Trains</title><body><script>fetch("/me").then((reply) => reply.text()).then((name) => {
          document.body.innerHTML = '<a href="/timetable">Timetable</a><a href="/help">' + name + '</a>' +
            '<a href="/about">' + (localStorage.street ?? "") + '</a>';
        })</script>`,
      ),
    );
    const url = site.url("/", "trains.test");
    await (await owner.open(url)).evaluate(() => localStorage.setItem("street", "12 Elm Row"));
    await owner.context.addCookies([{ name: "session", value: "1", url }]);
    const panel = await owner.options("maps");
    await map(owner, panel, url);
    for (const text of ["Ana Ruiz", "12 Elm Row"]) await expect(tick(panel, text)).not.toBeChecked();
    await press(panel, "Keep without publishing");
    await expect(reviewOf(panel)).toBeHidden();
    const kept = JSON.stringify(await owner.service("maps", "read", "own:trains.test"));
    expect(kept).not.toMatch(PRIVATE);
    expect(["Timetable", "/timetable"].filter((text) => kept.includes(`"${text}"`))).toEqual(survivors);
  });

test("a check shows its address, reports nothing from a login or another app, and keeps an edit", async ({
  owner,
  site,
  server,
}) => {
  const bank = serveBank(site, "127.0.0.1");
  const selectors = (...ids) => ids.map((selector) => ({ selector }));
  const keySelectors = { "/rates": selectors("#home"), "/accounts": selectors("#home", "#move", "#gone") };
  const published = { domain: "127.0.0.1", pages: { "/accounts": { title: "Accounts" } }, keySelectors };
  await owner.service("maps", "publish", published, "");
  await owner.service("maps", "remove", "own:127.0.0.1");
  const summary = async () => (await owner.service("maps", "author")).maps[0];
  await owner.service("maps", "install", await summary());
  await owner.open(`${server.url}/sitemaps`);
  const panel = await owner.options("maps");
  const address = panel.getByLabel("Address at which to check");
  await expect(address).toHaveValue("https://127.0.0.1");

  await owner.open(site.url("/rates"));
  await expect(address).toHaveValue(site.url(""));
  await press(panel, "Check");
  await expect(panel.getByRole("alert")).toContainText(`${bank.url} led to a login`);
  await address.fill(server.url);
  await press(panel, "Check");
  await expect(panel.getByRole("alert")).toContainText("0 of the map’s 2 pages could be reached");
  expect(await summary()).toMatchObject({ checks: 0, matchingPercent: null });

  await owner.open(bank.signIn);
  await address.fill(site.url(""));
  const held = site.hold("/rates");
  await press(panel, "Check");
  const response = await held;
  await press(panel, "Edit");
  await panel.getByLabel("Tips").fill("Typed during the check");
  await press(panel, "Keep without publishing");
  await expect(reviewOf(panel)).toBeHidden();
  html(response, "<a id=home>Home</a>");
  await expect(panel.getByRole("list", { name: "Maps in this browser" })).toContainText(
    /edited by you.*3 of 4 selectors/,
  );
  const { id } = await summary();
  expect((await owner.service("maps", "read", `hub:${id}`)).tips).toEqual(["Typed during the check"]);
  await expect.poll(summary).toMatchObject({ checks: 1, matchingPercent: 75, stale: false });
});
