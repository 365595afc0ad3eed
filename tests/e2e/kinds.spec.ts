// Further kinds of hard page. Each is compared with its mirror both when it changed under watch, and
// when it had already changed before anyone watched.
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { expect, expectState, recordTraffic, test } from "./harness";
import { differingPercent } from "./harness/pixels";
import { shareLink } from "./harness/shared-link";

const SIZE = { width: 400, height: 300 };
test.use({ viewport: SIZE });

const BOX = "<style>body{margin:0}.box{display:block;width:200px;height:150px}</style>";
const FONT = "node_modules/startbootstrap-sb-admin-2/vendor/fontawesome-free/webfonts/fa-solid-900.woff2";
const GLYPHS = `<p style="font:140px made">&#xf004;&#xf005;</p>`;
const svg = (fill: string) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="150"><rect width="200" height="150" fill="${fill}"/></svg>`;

/** Markup, and the script that changes it. OTHER is another site. */
const KINDS = {
  "a disabled sheet": [
    `<style>.box{background:red}</style><style id=s>.box{background:blue}</style><p class=box>`,
    "s.sheet.disabled = true",
  ],
  "a rule edited through a held object": [
    `<style id=s>.box{background:red}</style><p class=box><script>held = s.sheet.cssRules[0].style</script>`,
    "held.background = 'blue'",
  ],
  "a popover": [
    `<p popover id=p class=box style="background:red"></p><p class=box style="position:fixed;z-index:9;background:blue">`,
    "p.showPopover()",
  ],
  "a custom element and its state": [
    `<style>x-a:not(:defined){background:red}x-a:state(on){background:blue}</style><x-a class=box></x-a>`,
    "customElements.define('x-a', class extends HTMLElement { constructor() { super(); this.attachInternals().states.add('on') } })",
  ],
  "a fragment's target": [`<style>:target{background:blue}</style><p id=t class=box>`, "location.hash = 't'"],
  "a paused animation": [
    `<p id=p class=box style="background:blue">`,
    "a = p.animate({ translate: ['0', '200px'] }, 1e5); a.pause(); a.currentTime = 5e4",
  ],
  "a finished CSS animation": [
    `<style>@keyframes in{to{background:blue}}.on{animation:in .05s forwards}</style><p id=p class=box>`,
    "p.classList.add('on')",
  ],
  "slots assigned by script": [
    `<div id=h><p class=box style="background:red"></p><p class=box style="background:blue"></p></div>`,
    "r = h.attachShadow({ mode: 'closed', slotAssignment: 'manual' }); r.innerHTML = '<slot></slot>'; r.firstChild.assign(h.lastChild)",
  ],
  "a WebGL canvas that keeps drawing": [
    "<canvas id=c>",
    "gl = c.getContext('webgl'); (function draw() { gl.clearColor(0, 0, 1, 1); gl.clear(16384); requestAnimationFrame(draw) })()",
  ],
  "a WebGL canvas drawn once": [
    "<canvas id=c>",
    "gl = c.getContext('webgl'); gl.clearColor(0, 0, 1, 1); gl.clear(16384)",
  ],
  "a canvas tainted by another site": [
    "<canvas id=c></canvas><img id=i src=OTHER/blue.svg hidden>",
    "c.getContext('2d').drawImage(i, 0, 0)",
  ],
  "a canvas drawn by a worker": [
    "<canvas id=c>",
    `o = c.transferControlToOffscreen(); w = new Worker(URL.createObjectURL(new Blob(["onmessage = ({ data }) => { p = data.getContext('2d'); p.fillStyle = 'blue'; p.fillRect(0, 0, 200, 150); setTimeout(() => postMessage(0), 100) }"]))); w.postMessage(o, [o]); new Promise((done) => { w.onmessage = () => done() })`,
  ],
  "a font made from a URL": [
    GLYPHS,
    "f = new FontFace('made', 'url(/font.woff2)'); document.fonts.add(f); f.load().then(() => 0)",
  ],
  "a revoked blob image": [
    "<img id=i>",
    `i.src = URL.createObjectURL(new Blob(['${svg("blue")}'], { type: 'image/svg+xml' })); i.decode().then(() => URL.revokeObjectURL(i.src))`,
  ],
  "an image chosen by srcset": [
    "<picture><source id=s><img src=/red.svg></picture>",
    "s.srcset = '/blue.svg 2x'",
  ],
  "an embedded SVG document": [
    "<div id=d></div>",
    "d.innerHTML = '<object data=/blue.svg width=200 height=150></object><embed src=/red.svg width=150 height=150>'",
  ],
  "sandboxed, data and written frames": [
    "<style>iframe{width:120px}</style><div id=d></div>",
    `d.innerHTML = '<iframe sandbox srcdoc="<body bgcolor=blue>"></iframe><iframe src="data:text/html,<body bgcolor=red>"></iframe><iframe></iframe>';
     frames[2].document.write('<body bgcolor=green>'); frames[2].document.close()`,
  ],
  "a scrolled frame inside a foreign frame": [
    "<div id=d></div>",
    "d.innerHTML = '<iframe src=OTHER/outer></iframe>'",
  ],
  "a frame inside a closed root": [
    "<div id=d></div>",
    "d.attachShadow({ mode: 'closed' }).innerHTML = '<iframe src=OTHER/outer></iframe>'",
  ],
  "fields changed with no event": [
    `<style>input{width:140px;height:140px}</style><input id=a type=checkbox><input id=b type=color>`,
    "a.indeterminate = true; b.value = '#0000ff'",
  ],
};

test.beforeEach(({ site }) => {
  for (const fill of ["red", "blue"]) {
    site.route(`/${fill}.svg`, (_, response) =>
      response.writeHead(200, { "Content-Type": "image/svg+xml" }).end(svg(fill)),
    );
  }
  site.route("/font.woff2", (_, response) => response.end(readFileSync(FONT)));
  site.page("/outer", `<iframe src="${site.url("/inner")}"></iframe>`);
  site.page(
    "/inner",
    `<p style="height:400px;background:red"></p><p style="height:400px;background:blue"></p><script>scrollTo(0, 400)</script>`,
  );
});

test.describe("@long", () => {
  const link = shareLink(test);
  for (const [name, [markup, change]] of Object.entries(KINDS)) {
    test(name, async ({ sharedOwner: owner, site, page }) => {
      const withHosts = (text: string) => text.replaceAll("OTHER", site.url("", "other.test"));
      const tab = await owner.open(site.page("/", BOX + withHosts(markup)));
      await tab.setViewportSize(SIZE);
      const before = await tab.screenshot();
      await page.goto(link.url);
      await expectState(page, "live");
      await tab.evaluate(withHosts(change));
      await expect
        .poll(async () => differingPercent(before, await tab.screenshot()), "the change")
        .toBeGreaterThan(3);
      const difference = async () => differingPercent(await tab.screenshot(), await page.screenshot());
      await expect.poll(difference, "watched").toBeLessThanOrEqual(0.5);

      await page.goto("about:blank");
      await expect.poll(() => owner.badge()).toBe("");
      await page.goto(link.url);
      await expectState(page, "live");
      await expect.poll(difference, "found").toBeLessThanOrEqual(0.5);
    });
  }
});

test("the source's colour scheme holds on a viewer with the other", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const css =
    ":root{color-scheme:light dark}p{background:light-dark(red,blue)}@media(prefers-color-scheme:dark){p{margin-left:99px}}";
  const tab = await owner.open(site.page("/", `${BOX}<style>${css}</style><p class=box>`));
  await tab.setViewportSize(SIZE);
  await page.goto(link);
  for (const [ours, theirs] of [
    ["dark", "light"],
    ["light", "dark"],
  ]) {
    await tab.emulateMedia({ colorScheme: ours });
    await page.emulateMedia({ colorScheme: theirs });
    await expect
      .poll(async () => differingPercent(await tab.screenshot(), await page.screenshot()))
      .toBeLessThanOrEqual(0.5);
  }
});

test("a canvas is not photographed while a secret lies over it", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const canvas = (id) => `<canvas id=${id} width=200 height=100 style="display:block"></canvas>`;
  const draw =
    "for (const c of [a, b, d]) { gl = c.getContext('webgl'); gl.clearColor(0, 0, 1, 1); gl.clear(16384) }";
  const card = `<input autocomplete=cc-number value=4242424242424242 style="position:fixed;top:20px;width:30px">`;
  const text = `<p style="position:fixed;top:100px">4012 8888 8888 1881</p>`;
  await owner.open(
    site.page("/", `${canvas("a")}${canvas("b")}${canvas("d")}${card}${text}<script>${draw}</script>`),
  );
  await page.goto(link);
  const blueIn = async (y) =>
    PNG.sync.read(await page.screenshot({ clip: { x: 30, y, width: 1, height: 1 } })).data[0] < 50;
  await page.setViewportSize({ width: 1280, height: 720 });
  await expect.poll(() => blueIn(260)).toBe(true);
  expect([await blueIn(90), await blueIn(190)]).toEqual([false, false]);
});

test("masks and secrets hold inside closed roots and foreign frames", async ({ owner, site, page }) => {
  await owner.change({ maskSelectors: [".pii"], blockSelectors: [".vault"] });
  const parts = `<p>Plain</p><p class=pii title=Hidden1>Hidden2 <input value=Hidden3></p><p class=vault>Hidden4</p><input type=password value=Hidden5>`;
  const shadow = `<div><template shadowrootmode=closed>${parts}</template></div>`;
  const link = await owner.makeLink();
  const tab = await owner.open(
    site.page("/", `${shadow}<iframe src="${site.page("/far", parts + shadow, "other.test")}"></iframe>`),
  );
  const traffic = recordTraffic(page);
  await page.goto(link);
  await expect.poll(() => traffic.text.split("Plain").length - 1).toBe(3);
  await tab.frames()[1].evaluate(() => {
    for (const part of document.querySelectorAll(".pii, .vault")) part.append("Hidden6");
    document.body.append("Done");
  });
  await expect.poll(() => traffic.text).toContain("Done");
  expect(traffic.text).not.toContain("Hidden");
});
