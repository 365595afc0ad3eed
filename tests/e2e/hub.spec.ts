// Site maps from end to end, on SB Admin 2, a real site served locally.
import { readFileSync } from "node:fs";
import { expect, test } from "./harness";
import { expectAccessible } from "./harness/accessibility";
import { startMapping } from "./harness/app-maps";

const ADMIN = "node_modules/startbootstrap-sb-admin-2";
const ACTION = `<a href="/payees/7/primary">Use this one</a>`;
const MARKUP = `<img src=x onerror="document.title='ran'"></script>'"`;

/** Maps the site on `host` and publishes the map. Tests share the hub, so each has its own host and handle. */
async function publishMap({ owner, site, server }, host: string, handle: string) {
  const design = { change: (html: string) => html };
  const extra = `<a href="/signout">Leave</a><a href="/x" data-method="post">X</a><a href="/orders/90210?token=SECRET">Order of a@b.example</a>`;
  site.route("*", ({ url, method, headers }, response) => {
    expect(method).toBe("GET");
    const name = url.match(/^\/(login|tables|register|cards)\.html/)?.[1] ?? (url === "/" && "blank");
    if (!name) return response.writeHead(404).end(/\.(html)|orders/.test(url) ? "<p>Not found" : "");
    response
      .writeHead(200, { "Content-Type": "text/html" })
      .end(
        design.change(readFileSync(`${ADMIN}/${name}.html`, "utf8")) + extra + (headers.cookie ? ACTION : ""),
      );
  });
  await owner.context.addCookies([{ name: "session", value: "1", url: site.url("/", host) }]);
  await owner.open(site.url("/login.html?next=SECRET", host));
  const panel = await startMapping(owner);
  await expect(panel.getByRole("progressbar")).toBeVisible();
  await expect(panel.locator("main")).toContainText("Review the map", { timeout: 60_000 });
  await panel.getByRole("checkbox", { name: "/register.html" }).uncheck();
  await panel.getByLabel("Description").fill("A dashboard template");
  await panel.getByLabel("Your handle").fill(handle);
  await expectAccessible(panel);
  expect((await (await fetch(`${server.url}/api/hub/maps?q=${host}`)).json()).maps).toEqual([]);
  await panel.getByRole("button", { name: "Publish", exact: true }).click();
  await expect(panel.getByRole("list", { name: "Published maps" })).toContainText(`@${handle.toLowerCase()}`);
  return { panel, design };
}

test("a site is mapped without side effects, and its published map holds nothing private", async ({
  owner,
  site,
  server,
  page,
}) => {
  await publishMap({ owner, site, server }, "admin.test", "Mapper");
  expect(site.requests.filter((path) => /^\/(signout|x|payees.*)$/.test(path))).toEqual([]);

  await page.goto(`${server.url}/sitemaps`);
  await page.getByLabel("Words").fill("DASHBOARD templ");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "admin.test" }).click();
  await page.getByRole("img", { name: "/tables.html" }).focus();
  await expect(page.locator(".graph-caption")).toContainText("SB Admin 2 - Tables");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  const file = readFileSync(await (await download).path(), "utf8");
  expect(file).toMatch(/#exampleInputEmail.*/);
  expect(file).toContain("/orders/:id");
  expect(file).not.toMatch(/SECRET|90210|a@b|register\.html/);
  await expectAccessible(page);
});

test("a map is installed from the hub, and a check of it is reported there", async ({
  owner,
  site,
  server,
  page,
}) => {
  const { panel, design } = await publishMap({ owner, site, server }, "checked.test", "Checker");
  await page.goto(`${server.url}/sitemaps/checked.test`);
  const { hashKey } = await (await fetch(`${server.url}/api/auth/register`, { method: "POST" })).json();
  for (let i = 0; i < 20; i++) {
    const data = { domain: `other${i}.checked.test`, pages: { "/": { title: "Home" } } };
    await page.request.post(`${server.url}/api/hub/maps`, { headers: { "x-fsb-hash-key": hashKey }, data });
  }
  await panel.getByLabel("Search the hub").fill("checked.test");
  await panel.keyboard.press("Enter");
  const results = panel.getByRole("list", { name: "Hub results" }).getByRole("listitem");
  await expect(results).toHaveCount(20);
  await panel.getByRole("button", { name: "More", exact: true }).click();
  await results.filter({ hasNotText: "other" }).getByRole("button", { name: "Install" }).click();
  const installed = panel.getByRole("listitem").filter({ hasText: "From the hub" });
  design.change = (html) => html.replace('id="exampleInputEmail"', "");
  await installed.getByRole("button", { name: "Check" }).click();
  await expect(installed).toContainText("selectors matched");
  const [, matched, total] = (await installed.textContent()).match(/(\d+) of (\d+) selectors/);
  expect(total - matched).toBe(1);
  const score = `${Math.floor((100 * matched) / total)}% of selectors match`;
  await expect.poll(() => page.reload().then(() => page.textContent("main"))).toContain(score);
  await expect(panel.getByRole("listitem").filter({ hasText: "Installed" })).toContainText(score);
  await expect(results).toHaveCount(21);
  await expectAccessible(panel);
});

test("a crawl can be cancelled, a bad file is explained, and markup in a map stays text", async ({
  owner,
  site,
  server,
  page,
}) => {
  site.route("/", () => undefined);
  await owner.open(site.page("/start", "<p>Start"));
  await (await owner.popup()).getByRole("button", { name: "Map this site" }).click();
  const panel = await owner.options("maps");
  await panel.getByRole("button", { name: "Cancel" }).click();
  await expect(panel.getByRole("progressbar")).toBeHidden();

  const upload = (map) =>
    panel.locator("[type=file]").setInputFiles({
      name: "map.json",
      mimeType: "application/json",
      buffer: Buffer.from(`\ufeff${JSON.stringify(map)}`, "utf16le"),
    });
  await upload({ domain: "markup.test", pages: { "/": { title: 7 } } });
  await expect(panel.getByRole("alert")).toContainText("pages./.title: it must be text");
  const M = MARKUP;
  for (const tip of ["First", M]) {
    await upload({
      ...{ domain: "markup.test", description: M, category: M, workflows: [M], tips: [tip] },
      ...{
        pages: { "/": { title: M }, [M]: { title: M } },
        pagePurposes: { "/": M },
        navigation: [{ label: M, path: M }],
      },
      ...{ forms: [{ page: M, fields: [M], action: M }], keySelectors: { [M]: [{ selector: M }] } },
    });
    await panel.getByRole("button", { name: "Publish", exact: true }).click();
    await expect(panel.getByRole("list", { name: "Published maps" })).toContainText(M);
    await expect(panel.getByLabel("Your handle")).toBeHidden();
  }
  for (const path of [`/sitemaps?q=markup&category=${encodeURIComponent(M)}`, "/es/sitemaps/markup.test"]) {
    await page.goto(server.url + path);
    await expect(page.locator("main")).toContainText(M);
    await expect(page.locator("img[src=x]")).toHaveCount(0);
    await expectAccessible(page);
  }
  await expect(page.locator("ins")).toHaveText(`Consejo: ${M}`);
  await expect(panel.locator("img[src=x]")).toHaveCount(0);
});
