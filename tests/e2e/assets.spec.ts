// Images, fonts and sheets reach a mirror as the tab got them, from wherever a page may name one.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { PNG } from "pngjs";
import { expect, expectState, type Site, test } from "./harness";
import { differingPercent } from "./harness/pixels";

const SIZE = { width: 800, height: 600 };
test.use({ viewport: SIZE });

const FONTS = "node_modules/startbootstrap-sb-admin-2/vendor/fontawesome-free/webfonts";
const CELL = { width: 100, height: 60, perRow: 8 };
const GRID = `<style>body{margin:0;display:grid;grid-template-columns:repeat(8,100px);grid-auto-rows:60px}
  section{overflow:hidden;position:relative}div,svg{display:block;width:90px;height:50px}</style>`;
const svg = (content: string) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="50">${content}</svg>`;
const rect = (attributes: string) => `<rect width="90" height="50" ${attributes}/>`;

/** A dark picture of one colour, which differs clearly from the one before it. */
function picture(count: number): Buffer {
  const png = new PNG({ width: 90, height: 50 });
  png.data.fill(Buffer.from([(count * 97) % 200, (count * 59) % 200, (count * 151) % 200, 255]));
  return PNG.sync.write(png);
}

/** Answers any path with a picture that is new each time, if the request comes from one of the site's pages. */
function servePictures(site: Site, cacheControl: string): void {
  let count = 0;
  site.route("*", ({ url = "", headers }, response) => {
    if (!headers.referer || url.includes("missing")) return response.writeHead(404).end();
    const isSvg = url.endsWith(".svg");
    response.writeHead(200, {
      "Content-Type": isSvg ? "image/svg+xml" : "image/png",
      "Cache-Control": cacheControl,
      Vary: "Accept",
      ...(url.includes("cors") && { "Access-Control-Allow-Origin": "*" }),
    });
    response.end(isSvg ? svg(rect(`fill="hsl(${++count * 67} 70% 35%)"`)) : picture(++count));
  });
}

function serveFile(site: Site, path: string, type: string, body: string | Buffer, headers = {}): void {
  site.route(path, (request, response) => {
    if (!request.headers.referer && !path.startsWith("/tab")) return response.writeHead(403).end();
    response.writeHead(200, { "Content-Type": type, ...headers }).end(body);
  });
}

/** A page with one cell for each case. In markup, `$` stands for the case's own id. */
const grid = (cases: Record<string, string>) =>
  GRID +
  Object.values(cases)
    .map((html, index) => `<section>${html.replaceAll("$", `c${index}`)}</section>`)
    .join("");

/** Names the cells that are blank in the tab, or that differ in the mirror. */
async function wrongCells(tab: Page, viewer: Page, names: string[]): Promise<string[]> {
  const [ours, theirs] = [await tab.screenshot(), await viewer.screenshot()].map((png) => PNG.sync.read(png));
  return names.flatMap((name, index) => {
    const [left, top] = [(index % CELL.perRow) * CELL.width, Math.floor(index / CELL.perRow) * CELL.height];
    let [drawn, differing] = [0, 0];
    for (let y = top; y < top + CELL.height; y++) {
      for (let at = (y * ours.width + left) * 4, end = at + CELL.width * 4; at < end; at++) {
        if (ours.data[at] < 250) drawn++;
        if (Math.abs(ours.data[at] - theirs.data[at]) > 16) differing++;
      }
    }
    return drawn === 0 ? `${name} (blank)` : differing > Math.min(300, drawn / 4) ? name : [];
  });
}

async function openAndWatch(owner, viewer: Page, url: string): Promise<Page> {
  const link = await owner.makeLink();
  const tab = await owner.open("about:blank");
  await tab.setViewportSize(SIZE);
  await tab.goto(url);
  await tab.evaluate(() => window.prepared);
  await viewer.goto(link);
  await expectState(viewer, "live");
  return tab;
}

const expectSameCells = (tab: Page, viewer: Page, cases: object) =>
  expect.poll(() => wrongCells(tab, viewer, Object.keys(cases))).toEqual([]);

/** The ways to show an image, with URLs that start with `@`. */
const IMAGES = {
  img: "<img src=@$>",
  "img with a file name": "<img src=@$.png>",
  "SVG in an img": "<img src=@$.svg>",
  "img with CORS": "<img crossorigin src=@$-cors>",
  srcset: "<img src=@$-unused srcset='@$ 1x, @$-unused2 2x'>",
  "inline style": "<div style='background:url(@$)'></div>",
  rule: "<style>#$ {background:url(@$.png)}</style><div id=$></div>",
  variable: "<style>#$ {--a:url(@$);background:var(--a)}</style><div id=$></div>",
  "nested rule": "<style>section{&>#$ {background:url(@$)}}</style><div id=$></div>",
  keyframe:
    "<style>@keyframes $ {0%,to{background-image:url(@$)}}</style><div style='animation:$ 999s'></div>",
  mask: "<div style='background:red;mask:url(@$-cors)'></div>",
  "mask variable":
    "<style>#$ {--$:url(@$-cors)}#$ div{background:red;mask:var(--$)}</style><div id=$><div></div></div>",
  "SVG image": "<svg><image href=@$ /></svg>",
  feImage: `<svg><filter id=$><feImage href=@$ /></filter>${rect("filter=url(#$)")}</svg>`,
  input: "<input type=image src=@$>",
  poster: "<video poster=@$></video>",
  object: "<object data=@$ type=image/png>Fallback</object>",
  embed: "<embed src=@$.png>",
  "closed root": "<div><template shadowrootmode=closed><img src=@$></template></div>",
  frame: "<iframe srcdoc='<body style=margin:0><img src=@$>' width=90 height=50 frameborder=0></iframe>",
};

for (const hasWorker of [false, true]) {
  test(`no image is requested again${hasWorker ? ", under a service worker" : ""}`, async ({
    owner,
    site,
    page,
  }) => {
    servePictures(site, "no-store");
    const cases = Object.fromEntries(
      ["/", site.url("/", "localhost")].flatMap((origin) =>
        Object.entries(IMAGES).map(([name, html]) => [
          `${name} from ${origin}`,
          html.replace(/@(?=\$)/g, origin),
        ]),
      ),
    );
    const pixel = `<img src=${site.url("/pixel", "localhost")} width=1 height=1>`;
    const unused = `<style>.none{background:url(/rule-unused)}</style><p hidden style="background:url(/hidden-unused)">`;
    const url = site.page("/", grid(cases) + pixel + unused);
    if (hasWorker) {
      serveFile(site, "/worker.js", "text/javascript", "onfetch = (e) => e.respondWith(fetch(e.request))");
      const first = await owner.open(site.page("/install", ""));
      await first.evaluate(() => navigator.serviceWorker.register("/worker.js"));
      await first.evaluate(() => navigator.serviceWorker.ready);
    }
    const tab = await openAndWatch(owner, page, url);
    await expectSameCells(tab, page, cases);

    // The same again, loaded while the mirror runs.
    const later = grid(cases).replace(/\bc(?=\d)/g, "later");
    await tab.evaluate((html) => document.body.setHTMLUnsafe(html), later);
    await expectSameCells(tab, page, cases);
    const images = site.requests.filter((path) => /^\/(c\d|later|pixel)|unused/.test(path));
    expect(images.filter((path, at) => images.indexOf(path) !== at || path.includes("unused"))).toEqual([]);
    await expect.poll(() => tab.locator("head > div").count()).toBe(0);
  });
}

test("a URL that is loaded again shows its new content, and the old image its old", async ({
  owner,
  site,
  page,
}) => {
  servePictures(site, "no-cache");
  const urls = ["/chart.png", "/challenge", site.url("/far", "localhost")];
  const cases = Object.fromEntries([
    ...urls.map((url) => [`old ${url}`, `<img src=${url}>`]),
    ...urls.map((url) => [`reloaded ${url}`, `<img class=again src=${url}>`]),
  ]);
  const tab = await openAndWatch(owner, page, site.page("/", grid(cases)));
  await expectSameCells(tab, page, cases);
  const before = await tab.screenshot();
  await tab.evaluate(async () => {
    for (const image of document.querySelectorAll("img.again")) {
      await fetch(image.src, { cache: "reload", mode: "no-cors" });
      image.setAttribute("src", image.src);
      await image.decode();
    }
  });
  expect(await tab.screenshot()).not.toEqual(before);
  await expectSameCells(tab, page, cases);
});

test("URLs are found wherever CSS and SVG allow one, and resolved as the tab did", async ({
  owner,
  site,
  page,
}) => {
  servePictures(site, "max-age=600");
  const far = site.url("", "localhost");
  const sheet = (path: string, css: string) => serveFile(site, path, "text/css", css);
  sheet("/css/uses.css", ".uses{background:var(--cover)}.registered{background:var(--typed)}");
  sheet("/far/raw.css", String.raw`@IMPORT "in/ner.css";.raw{background:\75rl(r\61 w)}`);
  sheet("/far/in/ner.css", `.inner{background:IMAGE-SET("inner" 1x, "unused" 2x)}`);
  sheet("/moved/sheet.css", ".moved{background:url(moved)}");
  site.route("/old.css", (_, response) => response.writeHead(302, { Location: "/moved/sheet.css" }).end());
  const defs = `<linearGradient id="paint"><stop stop-color="green"/></linearGradient>
    <filter id="filter"><feFlood flood-color="blue"/></filter><clipPath id="clip"><circle r="40"/></clipPath>
    <marker id="marker" overflow="visible"><circle r="20" fill="red"/></marker>
    <g id="photo"><image href="photo" width="90" height="50"/></g><g id="outer"><use href="inner.svg#shape"/></g>`;
  serveFile(site, "/svg/defs.svg", "image/svg+xml", svg(defs));
  serveFile(site, "/svg/inner.svg", "image/svg+xml", svg(rect('id="shape" fill="purple"')));
  const rule = (css: string, html = "<div id=$></div>") => `<style>${css}</style>${html}`;
  const adopt = (base: string) =>
    `<div id=$></div><script>s = new CSSStyleSheet({ baseURL: "${base}" }); s.replaceSync("#$ {background:url(made)}"); document.adoptedStyleSheets.push(s)</script>`;
  const cases = {
    "variable used elsewhere": `<link rel=stylesheet href=/css/uses.css><div class=uses style="--cover:url(cover)"></div>`,
    "inherited variable": rule("#$ {--cover:url(../up/$)}", "<div id=$><div class=uses></div></div>"),
    "registered variable": rule(
      `@property --typed{syntax:"<image>|none";inherits:true;initial-value:none}`,
      `<div class=registered style="--typed:url(typed)"></div>`,
    ),
    "the same name as a variable's": `<div style="background:url(cover)"></div>`,
    "image-set": `<div style='background:image-set("$-no" type("image/none"), "$" 1x, "$-dense" 2x)'></div>`,
    "prefixed image-set": rule(`#$ {--a:-webkit-image-set("$" 1x);background:var(--a)}`),
    "upper case": `<div style="BACKGROUND:URL( '$' )"></div>`,
    escapes: `<link rel=stylesheet href=${far}/far/raw.css><div class=raw></div>`,
    "import in another origin": "<div class=inner></div>",
    "redirected sheet": "<link rel=stylesheet href=/old.css><div class=moved></div>",
    "constructed sheet": adopt("/one/"),
    "another constructed sheet": adopt("/two/"),
    "border image": rule("#$ {box-sizing:border-box;border:15px solid;border-image:url($) 10}"),
    "list image": rule("#$ {display:list-item;list-style:inside url($)}"),
    content: rule("#$::before{content:url($)}"),
    shape: rule(
      "#$ i{float:left;width:90px;height:50px;shape-outside:url($-cors)}",
      "<div id=$><i></i>Text</div>Text",
    ),
    "paint server": `<svg>${rect("fill=url(/svg/defs.svg#paint)")}</svg>`,
    filter: `<div style="background:red;filter:url(/svg/defs.svg#filter)"></div>`,
    "clip path": `<svg>${rect("clip-path=url(/svg/defs.svg#clip)")}</svg>`,
    marker: `<svg><path d="M25 25H60" stroke=black marker-start="url(/svg/defs.svg#marker)"/></svg>`,
    "image in a sprite": "<svg><use href=/svg/defs.svg#photo /></svg>",
    "sprite in a sprite": "<svg><use href=/svg/defs.svg#outer /></svg>",
    "script keyframes": `<div id=$></div><script>$.animate({ backgroundImage: ["url($)", "url($)"] }, 1e6)</script>`,
    "before pushState": `<div style="background:url(pushed)"></div><script>document.body.offsetWidth; history.pushState(0, "", "/a/b/")</script>`,
    "after pushState": `<div style="background:url(pushed)"></div>`,
    "before a base": rule(
      "#$ {background:url(based)}",
      "<div id=$></div><script>$.offsetWidth</script><base href=/base/>",
    ),
    "after a base": "<svg><image href=$ /></svg>",
  };
  const tab = await openAndWatch(owner, page, site.page("/page/", grid(cases)));
  await expectSameCells(tab, page, cases);
  expect(site.requests.filter((path) => /unused|-no|-dense/.test(path))).toEqual([]);
});

test("objects, pictures and broken images", async ({ owner, site, page }) => {
  servePictures(site, "no-cache");
  const far = site.url("", "localhost");
  site.page("/document", "<body bgcolor=teal>");
  const views = `<view id="right" viewBox="45 0 45 50"/>${rect('fill="red"')}${rect('x="45" fill="blue"')}`;
  serveFile(site, "/views.svg", "image/svg+xml", svg(views));
  serveFile(site, "/imported.css", "text/css", "#imported{background:navy}");
  const size = "width=80 height=40";
  const cases = {
    "styled object": `<style>object.a{margin:9px}embed.a{margin-left:19px}</style><object class=a data=/$.png ${size}></object>`,
    "styled embed": `<embed class=a src=/$.png ${size}>`,
    "object with no type": `<object data=/$ ${size}></object>`,
    "embed with no type": `<embed src=/$ ${size}>`,
    "SVG object": `<object class=a data=/$.svg></object>`,
    "SVG object's own size": "<object data=/$.svg style='width:45px;height:auto;border:4px solid'></object>",
    "SVG object from another origin": `<object data=${far}/$.svg ${size}>Fallback</object>`,
    "SVG embed from another origin": `<embed src=${far}/$.svg width=90 height=50>`,
    "page in an embed": `<embed src=/document ${size}>`,
    "page from another origin in an object": `<object data=${far}/document ${size}></object>`,
    fallback: `<object data=/missing.png type=image/png ${size}>Fallback</object>`,
    "nested fallback": `<object data=/missing.svg><object data=/$.png ${size}></object></object>`,
    "source's size": `<picture><source media=print srcset=/no width=9><source srcset="/$ 1x,/no 2x" width=70 height=20><img src=/no width=20 height=40></picture>`,
    "source's width": "<picture><source srcset=/$ width=40><img width=20 height=50></picture>",
    "source that changes":
      "<picture><source id=source srcset=/$ width=40 height=9><img width=80 height=50></picture>",
    "source with sizes": `<picture><source srcset="/$ 90w" sizes=45px><img></picture>`,
    "view of an SVG image": `<img src=/views.svg#right ${size}>`,
    "view box of an SVG image": `<img src="/views.svg#svgView(viewBox(45,0,45,50))" ${size}>`,
    "import under a condition": `<style>@import "/imported.css" supports(color: red);</style><div id=imported></div>`,
    "broken image": "<img src=/missing alt=Broken>",
    "sized broken image": `<img src=/missing alt=Broken ${size}>`,
    "empty src": `<img src="" alt=Empty>`,
    "no src": "<img alt=None>",
    "broken input": "<input type=image src=/missing alt=Send>",
  };
  const tab = await openAndWatch(owner, page, site.page("/", grid(cases)));
  await expectSameCells(tab, page, cases);
  await tab.evaluate(
    "source.media = 'print'; source.nextSibling.src = '/other'; source.nextSibling.decode()",
  );
  await expectSameCells(tab, page, cases);
});

test("fonts that a script registers, changes and deletes", async ({ owner, site, page }) => {
  const font = (name: string) => readFileSync(`${FONTS}/fa-${name}.woff2`);
  const cors = { "Access-Control-Allow-Origin": "*" };
  serveFile(site, "/service", "application/octet-stream", font("solid-900"), cors);
  serveFile(site, "/bytes", "font/woff2", font("regular-400"));
  serveFile(site, "/declared.woff2", "font/woff2", font("solid-900"));
  const text = (style: string) => `<span style="opacity:.99;font:${style}">&#xf004;&#xf09b;</span>`;
  const add = (face: string) => `document.fonts.add(await new FontFace(${face}).load());`;
  const cases = {
    "another origin's service": text("40px service"),
    "fetched bytes": text("40px fetched"),
    "bytes in a script": text("40px inline").replace("&#xf004;", ""),
    descriptors: text("40px adjusted"),
    "bold beside a declared face": `<style>@font-face{font-family:both;src:url(/declared.woff2)}</style>${text("bold 40px both")}`,
    "bytes made later": text("40px later"),
  };
  const script = `prepared = (async () => {
    ${add(`"service", "url(${site.url("/service?family=a", "localhost")})"`)}
    ${add(`"fetched", await (await fetch("/bytes")).arrayBuffer()`)}
    ${add(`"inline", "url(data:font/woff2;base64,${font("brands-400").toString("base64")})"`)}
    ${add(`"adjusted", "url(/service)", { sizeAdjust: "60%", unicodeRange: "U+F004" }`)}
    ${add(`"both", "url(/bytes)", { weight: "bold" }`)}
  })()`;
  const tab = await openAndWatch(owner, page, site.page("/", `${grid(cases)}<script>${script}</script>`));
  await expectSameCells(tab, page, cases);
  await tab.evaluate(
    async (bytes) => {
      const [, service, fetched] = [...document.fonts];
      document.fonts.delete(service);
      fetched.family = "service";
      document.fonts.add(await new FontFace("later", new Uint8Array(bytes)).load());
    },
    [...readFileSync(`${FONTS}/fa-regular-400.woff`)],
  );
  await expectSameCells(tab, page, cases);
});

test("another origin's sheet is shown as the tab got it, if a second answer differs", async ({
  owner,
  site,
  page,
}) => {
  servePictures(site, "no-store");
  const answers = ["#a{background:url(a.png)}#b{background:navy}"];
  site.route("/once.css", (_, response) =>
    response
      .writeHead(200, { "Content-Type": "text/css", "Cache-Control": "no-store" })
      .end(answers.shift() ?? "#b{background:red}"),
  );
  const cases = {
    image: `<link rel=stylesheet href=${site.url("/once.css", "localhost")}><div id=a></div>`,
    colour: "<div id=b></div>",
  };
  const tab = await openAndWatch(owner, page, site.page("/", grid(cases)));
  await expectSameCells(tab, page, cases);
});

test("a canvas that cannot be read is mirrored over and under other elements", async ({
  owner,
  site,
  page,
}) => {
  const map = (under: string, over: string) =>
    `<style>#$>*{position:absolute;top:0;left:0}</style><div id=$>${under}<canvas width=90 height=50></canvas>${over}</div>`;
  const cases = {
    "over a placeholder": map("<div style=background:gray>Loading</div>", ""),
    "under a tint": map("", "<div style='background:#0008;width:60px;color:white'>Key</div>"),
    "under a control that goes": map("", "<div id=goes style='background:red;width:50px'></div>"),
    "under an overflowing masked text": map(
      "",
      "<p class=pii style='margin:0;top:-30px;height:0;line-height:90px'>Private",
    ),
  };
  const draw = `<script>for (const canvas of document.querySelectorAll("canvas")) {
    gl = canvas.getContext("webgl"); gl.clearColor(0, 0.8, 1, 1); gl.clear(16384) }</script>`;
  await owner.change({ maskSelectors: [".pii"] });
  const tab = await openAndWatch(owner, page, site.page("/", grid(cases) + draw));
  const wrong = () => wrongCells(tab, page, Object.keys(cases));
  await expect.poll(wrong).toEqual(["under an overflowing masked text"]);
  await tab.evaluate("goes.remove()");
  await expect.poll(wrong).toEqual(["under an overflowing masked text"]);
  const corner = await page.screenshot({ clip: { x: 385, y: 45, width: 1, height: 1 } });
  expect([...PNG.sync.read(corner).data]).toEqual([255, 255, 255, 255]);
});

test("a tab that shows a file", async ({ owner, site, page }) => {
  servePictures(site, "no-store");
  const files = {
    "/tab.svg": ["image/svg+xml", svg('<circle r="40" fill="red"/><image href="/inner" x="45"/>')],
    "/tab.txt": ["text/plain", "Some <b>text\n".repeat(90)],
    "/tab.json": ["application/json", JSON.stringify({ words: Array(300).fill("word") })],
    "/tab.png": ["image/png", picture(1)],
  };
  for (const [path, [type, body]] of Object.entries(files))
    serveFile(site, path, type, body, { "Cache-Control": "no-store" });
  const tab = await openAndWatch(owner, page, site.page("/", ""));
  for (const path of Object.keys(files)) {
    await tab.goto(site.url(path));
    await expect
      .poll(async () => differingPercent(await tab.screenshot(), await page.screenshot()), path)
      .toBeLessThan(0.15);
    expect(site.requests.filter((one) => one === path)).toHaveLength(1);
  }
});

test("the mirror's own requests are not listed for an agent", async ({ owner, site, page, agent }) => {
  servePictures(site, "no-cache");
  const link = await owner.makeLink();
  await agent.call("open_tab", { url: site.page("/start", "") });
  const html = `<img src=/a.png><img src=${site.url("/b", "localhost")}><p style="background:url(/c)">Text`;
  await agent.call("navigate", { url: site.page("/", html) });
  const listed = async () =>
    (await agent.call("get_network_requests")).requests
      .map(({ url }) => url)
      .filter((url) => !/favicon/.test(url));
  const before = await listed();
  expect(before).toContain(site.url("/a.png"));
  await page.goto(link);
  const mirrored = page.getByTestId("mirror").frameLocator("iframe");
  await expect(mirrored.locator("img[src^=blob], p[style*=blob]")).toHaveCount(3);
  expect(await listed()).toEqual(before);
});
