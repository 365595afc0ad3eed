// The mirror shows the same part of the page whatever fonts the viewer has, and notices when it does not.
import type { Frame, Page } from "@playwright/test";
import { expect, expectState, mirror, recordTraffic, test } from "./harness";
import { expectLayout, recordMismatches } from "./harness/layout";

const WORDS = "The parties agree that each of them will keep to the terms that are set out here and below. ";
const repeat = (count: number, item: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => item(i)).join("");
const clauses = (count: number) =>
  repeat(count, (i) => `<p class=item>Clause ${i}. ${WORDS.repeat(1 + (i % 5))}</p>\n`);
const tags = repeat(200, (i) => `<span class=item>Tag number ${i} </span>`);

const mirrorFrame = async (viewer: Page) =>
  (await (await viewer.getByTestId("mirror").locator("iframe").elementHandle()).contentFrame()) as Frame;

/** What each scroller shows at its start: the number of an item or of a line, or "end". */
const shownParts = (frame: Frame) =>
  frame.evaluate(() => {
    const inner = document.querySelector("iframe")?.contentDocument;
    const boxes = [document, ...(inner ? [inner] : []), ...document.querySelectorAll(".box")];
    return Object.fromEntries(
      boxes.map((box) => {
        const element = box.scrollingElement ?? box;
        const name = box === document ? "page" : box.id || "frame";
        const port = box.body ? new DOMRect(0, 0, 5000, 5000) : box.getBoundingClientRect();
        if (element.scrollTop > 0 && element.scrollHeight - element.clientHeight - element.scrollTop < 1)
          return [name, "end"];
        if (name === "text") return [name, Math.round((100 * element.scrollTop) / element.scrollHeight)];
        const items = [
          ...(box === document ? box.querySelectorAll("main .item") : box.querySelectorAll(".item")),
        ];
        const isShown = (item) => {
          const { left, right, top, bottom } = item.getBoundingClientRect();
          return (
            bottom > port.top + 4 && top < port.bottom - 4 && right > port.left + 4 && left < port.right - 4
          );
        };
        return [name, items.findIndex(isShown)];
      }),
    );
  });

test("a viewer with other fonts is shown the same part of the page, its frames and its boxes", async ({
  owner,
  site,
  otherFontsViewer: viewer,
}) => {
  site.page("/frame", `<style>html,body{height:100%}</style>${clauses(100)}`);
  const html = `<style>
      body { margin: 0; font: 16px Arial } main { width: 500px } header { position: sticky; top: 0; height: 30px; background: #ccc }
      aside { position: fixed; inset: 0 0 0 520px; display: grid; grid: repeat(4, 170px) / 1fr 1fr }
      .box, iframe { overflow: auto; margin: 0; border: 0; width: 100%; height: 100% } #row, #rtl { white-space: nowrap }
      #reversed { display: flex; flex-direction: column-reverse }
      #skipped section { content-visibility: auto; contain-intrinsic-size: auto 50px }
    </style>
    <main><header>Contract</header>${clauses(300)}</main>
    <aside>
      <div class=box id=list><div style="display:contents">${clauses(100)}</div></div>
      <div class=box id=row>${tags}</div><div class=box id=rtl dir=rtl>${tags.replaceAll("<span", "<span style=display:inline-block")}</div>
      <div class=box id=log>${clauses(50)}</div><div class=box id=reversed>${clauses(50)}</div>
      <pre class=box id=text style="white-space:pre-wrap;font:inherit">${WORDS.repeat(400)}</pre>
      <div class=box id=skipped>${repeat(40, () => `<section>${clauses(5)}</section>`)}</div>
      <iframe src=/frame></iframe>
    </aside>`;
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", html));
  await tab.evaluate(async () => {
    const show = (box, index, options?) => box.querySelectorAll(".item")[index].scrollIntoView(options);
    // The tab remembers the sizes of the sections that it has shown, and the mirror has never seen them.
    for (const index of [20, 50, 80, 110, 110]) {
      show(skipped, index);
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    }
    show(list, 60);
    show(row, 120, { inline: "start" });
    show(rtl, 120, { inline: "start" });
    show(reversed, 30, { block: "end" });
    show(frames[0].document, 70);
    show(document, 150);
    log.scrollTop = 1e6;
    text.scrollTop = text.scrollHeight * 0.6;
  });
  const mismatches = recordMismatches(viewer);
  await viewer.goto(link);
  await expectState(viewer, "live");
  const frame = await mirrorFrame(viewer);
  const expectParts = async (parts) => {
    await expect.poll(() => shownParts(tab.mainFrame())).toMatchObject(parts);
    const expected = await shownParts(tab.mainFrame());
    await expect.poll(() => shownParts(frame)).toEqual(expected);
  };
  await expectParts({
    page: 150,
    frame: 70,
    list: 60,
    row: 120,
    rtl: 120,
    log: "end",
    reversed: 30,
    text: 60,
    skipped: 110,
  });
  const height = (one: Frame) => one.evaluate(() => document.body.scrollHeight);
  expect(await height(frame)).toBeGreaterThan(1.08 * (await height(tab.mainFrame())));
  await expect(mirror(viewer).locator("header")).toHaveCSS("-webkit-text-size-adjust", "100%");

  // The pointer stays on its word, though the text before it is wider.
  await tab.locator("#row .item").nth(122).hover();
  const word = await mirror(viewer).locator("#row .item").nth(122).boundingBox();
  const pointerX = async () => (await viewer.getByTestId("pointer").boundingBox()).x + 1;
  await expect.poll(pointerX).toBeCloseTo(word.x + word.width / 2, -1);

  // With no scrolling at all, the anchors are removed and other content takes their place.
  await tab.evaluate(() => {
    document.documentElement.style.overflowAnchor = list.style.overflowAnchor = "none";
    for (const box of [document.querySelector("main"), list.firstChild]) {
      for (const item of box.querySelectorAll(".item")) item.replaceWith(item.cloneNode(true));
      for (const item of [...box.querySelectorAll(".item")].slice(0, 20)) item.style.display = "none";
    }
  });
  await expectParts({ page: 170, list: 80 });
  await tab.evaluate(() => scrollTo(0, 1e6));
  await expectParts({ page: "end" });
  await expectLayout(viewer, "match");
  expect(mismatches).toEqual([]);
});

test("with the same fonts, scroll positions and large lengths are exact", async ({ owner, site, page }) => {
  const far = (name: string, style: string) => `<div class=far id=${name} style="${style}">${name}</div>`;
  const html = `<style>
      body { font: 15px/1.37 Arial } .box { display: block; height: 90px; width: 300px; overflow: auto; position: relative }
      .far { position: absolute; top: 0 } @media screen { #rule { top: 3456789px } }
      #moving p { animation: 1s infinite alternate slide } @keyframes slide { to { translate: 0 40px } }
    </style>
    ${clauses(20)}<div class=box id=moving>${clauses(20)}</div><table><tr><td><label class=box id=cell>${clauses(20)}</label></table>
    <div class=box id=track>${far("rule", "")}${far("inset", "")}${far("shifted", "")}${far("summed", "")}</div>${clauses(40)}
    <script>
      inset.style.inset = "2345678px auto auto 1234567px";
      shifted.style.transform = "translate3d(0, 4567891px, 0)";
      summed.style.top = "calc(5678912px + 10%)";
      moving.scrollTop = cell.scrollTop = 333; track.scrollTop = 1234567; scrollTo(0, 777);
    </script>`;
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", html));
  await page.goto(link);
  await expectState(page, "live");
  const measure = (frame: Frame) =>
    frame.evaluate(() => [
      scrollY,
      ...[...document.querySelectorAll(".box")].map((box) => box.scrollTop),
      ...[...document.querySelectorAll(".far")].map((one) => one.getBoundingClientRect().toJSON()),
    ]);
  const [expected, frame] = [await measure(tab.mainFrame()), await mirrorFrame(page)];
  expect(expected.slice(0, 4)).toEqual([777, 333, 333, 1234567]);
  await expect.poll(() => measure(frame)).toEqual(expected);

  await tab.goto(site.page("/next", `<h1>Next</h1>${clauses(100)}`));
  await expect(mirror(page).locator("h1")).toBeInViewport();
});

test("a scrollbar that only the owner has moves no breakpoint", async ({ newOwner, site, page }) => {
  const owner = await newOwner({ natural: true });
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", `<style></style><nav hidden>Menu</nav>${clauses(100)}`));
  const scrollbar = await tab.evaluate(() => {
    document.querySelector("style").textContent =
      `@media (min-width: ${innerWidth}px) { nav { display: block } }`;
    return innerWidth - document.documentElement.clientWidth;
  });
  expect(scrollbar).toBeGreaterThan(0);
  await page.goto(link);
  await expect(mirror(page).locator("nav")).toBeVisible();
  await tab.setViewportSize({ width: 500, height: 500 });
  await expect(mirror(page).locator("nav")).toBeHidden();
});

test("images and documents in an object or embed are no mismatch", async ({ owner, site, page }) => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><circle r="80"/></svg>`;
  site.route("/a.svg", (_, response) =>
    response.writeHead(200, { "Content-Type": "image/svg+xml" }).end(svg),
  );
  site.page("/inner", "<h2>Inner</h2>");
  const link = await owner.makeLink();
  const html = `<div>Logo <embed src=/a.svg></div><div>Chart <object data=/inner></object></div>`;
  const tab = await owner.open(site.page("/", html));
  const mismatches = recordMismatches(page);
  await page.goto(link);
  await expect(mirror(page).frameLocator("[data-fsb-tag=object]").locator("h2")).toBeVisible();
  await tab.evaluate(() => document.body.append("Settled"));
  await expect(mirror(page).getByText("Settled")).toBeVisible();
  await expectLayout(page, "match");
  expect(mismatches).toEqual([]);
});

const SHOP = `<style id=sheet>
    body { margin: 0; font: 16px Arial } nav { display: flex; gap: 20px; padding: 20px; background: #235; color: #fff }
    #menu { position: absolute; top: 60px; right: 20px; width: 200px; height: 150px; background: #fd8 }
    #cover { position: fixed; inset: 0; z-index: -1; background: #fff }
  </style>
  <nav><b>Shop</b><span>Offers</span><span id=tick>0</span></nav><div id=menu>Menu</div><div id=cover></div>
  <div id=host><template shadowrootmode=open><h2>Basket</h2></template></div>
  <iframe srcdoc="<h3>Delivery</h3>"></iframe><main style="width:600px">${clauses(30)}</main>`;

/** Ways to break a mirror, each with what the viewer then reports. */
const FAULTS: [() => void, RegExp][] = [
  [() => sheet.remove(), /another background/],
  [() => host.shadowRoot.firstChild.remove(), /missing or hidden/],
  [() => frames[0].document.body.insertAdjacentHTML("afterbegin", "<p>Free</p>"), /extra child/],
  [() => Object.assign(menu.style, { right: "900px" }), /far from its place/],
  [() => Object.assign(cover.style, { zIndex: 1 }), /covered/],
];

test("a broken mirror is reported, even with other fonts @long", async ({
  owner,
  site,
  otherFontsViewer: viewer,
}) => {
  const link = await owner.makeLink();
  const tab = await owner.open("about:blank");
  const mismatches = recordMismatches(viewer);
  await viewer.goto(link);
  for (const [i, [breakMirror, report]] of FAULTS.entries()) {
    await tab.goto(site.page(`/${i}`, `${SHOP}<p>Round ${i}</p>`));
    await expect(mirror(viewer).getByText(`Round ${i}`)).toBeAttached();
    await expectLayout(viewer, "match");
    expect(mismatches).toHaveLength(i);
    await (await mirrorFrame(viewer)).evaluate(breakMirror);
    await tab.evaluate(() => tick.textContent++);
    await expect.poll(() => mismatches[i] ?? "").toMatch(report);
  }
});

test("no box or scroll position tells a secret's length", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const html = `<input id=fixed type=password size=4><p><input id=growing type=password><b>Show</b></p>`;
  const tab = await owner.open(site.page("/", `${html}<style>#growing { field-sizing: content }</style>`));
  const traffic = recordTraffic(page);
  await page.goto(link);
  await expectState(page, "live");
  await tab.fill("#growing", "a long and secret phrase");
  await tab.locator("#fixed").pressSequentially("a long and secret phrase");
  expect(await tab.evaluate(() => fixed.scrollLeft)).toBeGreaterThan(0);
  await expect(mirror(page).locator("#fixed")).not.toHaveValue("");
  await expectLayout(page, "skipped");

  // The page now repeats the secret in its text.
  await tab.evaluate(() => growing.parentElement.replaceChildren(`You typed ${fixed.value}`));
  await expect(mirror(page).getByText("You typed")).toBeVisible();
  await expectLayout(page, "skipped");
  expect(traffic.text).not.toMatch(/"box"|\[12,/);
});
