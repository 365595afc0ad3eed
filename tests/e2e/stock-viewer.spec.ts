// Our extension with stock viewers in the room.
import type { Page } from "@playwright/test";
import fc from "fast-check";
import { expect, expectState, mirror, recordTraffic, test } from "./harness";
import { differingPercent } from "./harness/pixels";
import { perform, step } from "./harness/random-changes";
import { REAL_PAGES, serveRealPages } from "./harness/real-pages";
import { watchAsStock } from "./harness/stock-viewer";

const stockMirror = (page: Page) => page.frameLocator("iframe");
const faultsOf = (page: Page) => page.evaluate(() => window.faults);

test("both kinds of viewer follow mixed text, body children and drawings", async ({
  owner,
  site,
  page,
  newViewer,
}) => {
  const link = await owner.makePlainLink();
  const tab = await owner.open(
    site.page(
      "/",
      `<p id=total>Total <b>7</b> apples</p><ol><li>C</ol><div><svg></svg></div><input><input type=password>`,
    ),
  );
  const traffic = recordTraffic(page);
  await page.goto(await owner.makeLink());
  await expectState(page, "live");
  const stock = await newViewer();
  await watchAsStock(stock, link);
  await expect(stockMirror(stock).locator("#total")).toHaveText("Total 7 apples");
  // The embed says so with no pointer over it, and keeps its controls clipped away.
  await expect(page.getByText("The server can read the page: a stock viewer")).toBeInViewport({ ratio: 0.9 });
  await expect(page.getByRole("button", { name: "Fit" })).not.toBeInViewport();

  await tab.evaluate(() => {
    document.querySelector("#total").lastChild.data = " pears";
    document.querySelector("li").insertAdjacentHTML("beforebegin", "<li>A</li><li>B</li>");
    document.querySelector("svg").innerHTML = "<circle r=9 cx=9 cy=9 />";
    document.body.append(
      Object.assign(document.createElement("aside"), { textContent: "Saved" }),
      " at noon",
    );
    document.querySelector("input").value = "typed";
    document.querySelector("[type=password]").value = "hunter2";
  });

  for (const view of [mirror(page), stockMirror(stock)]) {
    await expect(view.locator("body")).toHaveText("Total 7 pearsABCSaved at noon");
    await expect(view.locator("circle")).toBeVisible();
    await expect(view.locator("input").first()).toHaveValue("typed");
    await expect(view.locator("input").last()).toHaveValue("••••••••");
  }
  expect(await faultsOf(stock)).toEqual([]);

  // A further stock viewer is served from the extension's own copy of the page.
  const keyframes = traffic.keyframes;
  const late = await newViewer();
  await watchAsStock(late, link);
  await expect(stockMirror(late).locator("aside")).toHaveText("Saved");
  expect(traffic.keyframes).toBe(keyframes);

  await owner.change({ onlyVerified: true });
  await expect(stockMirror(late).locator("body")).toHaveText("");
  await owner.change({ onlyVerified: false });
  await expect(stockMirror(stock).locator("aside")).toHaveText("Saved");

  await owner.change({ neverShare: ["127.0.0.1"] });
  await expect(stockMirror(stock).locator("body")).toHaveText("");
});

for (const name of ["vec", "admin"]) {
  test(`a stock viewer gets the whole of the real page "${name}"`, async ({ owner, site, page }) => {
    serveRealPages(site);
    const link = await owner.makePlainLink();
    const tab = await owner.open(site.url(REAL_PAGES[name]));
    await watchAsStock(page, link);
    const count = (view) => view.locator("body :is(a, code, div, p)").count();
    await expect.poll(() => count(stockMirror(page))).toBe(await count(tab));
    // Its fonts stay behind, since this site sends no CORS header.
    await expect
      .poll(async () => differingPercent(await tab.screenshot(), await page.screenshot()))
      .toBeLessThan(5);
    expect(await faultsOf(page)).toEqual([]);
  });
}

test("a page too large for one frame arrives in several", async ({ owner, site, page }) => {
  const link = await owner.makePlainLink();
  const rows = Array.from(
    { length: 3000 },
    () => `<p>${Buffer.from(crypto.getRandomValues(new Uint8Array(600))).toString("base64")}`,
  );
  await owner.open(
    site.page("/", `<main>${rows.slice(0, 2000).join("")}</main>${rows.slice(2000).join("")}`),
  );
  await watchAsStock(page, link);
  const digest = async () =>
    (await stockMirror(page).locator("p").allTextContents()).map((text) => text.slice(0, 4)).join();
  await expect.poll(digest).toBe(rows.map((row) => row.slice(3, 7)).join());
});

/** Each run of text, with the elements around it. Our wrappers and stand-ins for table parts do not count. */
function outlineOf(page: Page): Promise<string> {
  return page.evaluate(() => {
    const print = (node): string => {
      if (!node || node.localName === "style" || node.localName === "g") return "";
      if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/[\s\0]/g, "");
      const parts = [
        node.root ?? node.shadowRoot ?? node.contentDocument?.body,
        ...(node.localName === "iframe" ? [] : node.childNodes),
      ];
      const inside = parts.map((part) => print(part)).join("");
      return node.localName && !/^fsb-/.test(node.localName)
        ? `(${node.dataset?.[0] ?? ""}|${inside})`
        : inside;
    };
    return print((window.faults ? document.querySelector("iframe").contentDocument : document).body);
  });
}

test("a stock viewer has the page's text and structure after random changes", async ({
  owner,
  site,
  page,
}) => {
  test.setTimeout(300_000);
  const link = await owner.makePlainLink();
  const tab = await owner.open(site.page("/", "<body><p>start</p>"));
  await watchAsStock(page, link);
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
    await tab.evaluate(perform, steps);
    await expect.poll(() => outlineOf(page)).toBe(await outlineOf(tab));
    expect(await faultsOf(page)).toEqual([]);
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 6),
    endOnFailure: true,
  });
});
