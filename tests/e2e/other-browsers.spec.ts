// The dashboard in WebKit and Firefox, with the real extension as its source.
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { test as base, expect, Owner, Server, Site } from "./harness";
import { middleOnScreen, nextFrame } from "./harness/control";
import { serveMedia, silence } from "./harness/media";
import { KEYS, OtherBrowser } from "./harness/other-browsers";

/** One source for both browsers, on a server that lets viewers play the site's media. */
const test = base.extend({
  source: [
    async ({ browserName: _ }, use) => {
      const site = await new Site().start();
      const server = await new Server({ FSB_MEDIA_ORIGINS: site.url("") }).start();
      const owner = await new Owner(server).start();
      await use({ site, server, owner });
      for (const part of [owner, server, site]) await part.close();
    },
    { scope: "worker" },
  ],
  newBrowser: async ({ browserName: _ }, use) => {
    let browser: OtherBrowser | undefined;
    await use((name) => {
      browser = new OtherBrowser(name);
      return browser.start();
    });
    await browser?.close();
  },
});

const PICKER = "Choices in the shared tab";
const PAGE = `<title>Order</title>
  <style>
    @font-face { font-family: Blocks; src: url(/blocks.ttf) }
    body { height: 3000px; font: 20px sans-serif }
    img, canvas, iframe, .box { display: inline-block; width: 160px; height: 100px; border: 0 }
    #background { background: url(/green.png) 0 0 / cover }
    #font { font: 60px Blocks, serif }
    dialog { width: 300px; height: 100px; background: #f0f }
  </style>
  <img id=image src=/red.png> <span id=background class=box></span> <canvas id=canvas></canvas>
  <span id=host><template shadowrootmode=closed>
    <style>div { display: inline-block; width: 160px; height: 100px; background: #ff0 }</style><div id=shadow></div>
  </template></span>
  <iframe srcdoc="<body style='background: #0ff'><button id=framed onclick='parent.dialog.showModal()'>Open</button>"></iframe>
  <p><span id=font>HARBOR</span></p>
  <p><input id=field> <select id=size><option>Small<option>Medium<option>Large</select></p>
  <audio id=tone src=/tone.wav#t=20 controls muted preload=auto></audio> <video src=/members.wav></video>
  <dialog id=dialog><form method=dialog><button id=done>Done</button></form></dialog>
  <script>
    window.draw = (colour) => Object.assign(canvas.getContext("2d"), { fillStyle: colour }).fillRect(0, 0, 300, 150);
    draw("#000");
  </script>`;

/** A photo large enough that the source sends it scaled. Its noise keeps the file from compressing. */
function photo(channel: number): Buffer {
  const png = new PNG({ width: 1200, height: 750 });
  let seed = 1;
  for (let i = 0; i < png.data.length; i++) {
    seed = (seed * 48271) % 2147483647;
    png.data[i] = i % 4 === 3 ? 255 : (i % 4 === channel ? 240 : 0) + (seed % 16);
  }
  return PNG.sync.write(png);
}

function servePage(site: Site): string {
  const files = {
    "/red.png": photo(0),
    "/green.png": photo(1),
    "/blocks.ttf": readFileSync("tests/fixtures/pages/font-no-cors/nocors/blocks.ttf"),
  };
  for (const [path, bytes] of Object.entries(files)) site.route(path, (_, response) => response.end(bytes));
  serveMedia(site, "/tone.wav", silence());
  serveMedia(site, "/members.wav", silence(), "member=yes");
  return site.page("/", PAGE);
}

/** Runs in the viewer: finds an element by "#id" or by label, through frames and shadow roots. */
function find(name: string, root = document) {
  for (const element of root.querySelectorAll("*")) {
    const label =
      root === document && element.matches("button, option") && (element.title || element.textContent);
    if (`#${element.id}` === name || label === name || element.ariaLabel === name) return element;
    const inner = element.shadowRoot ?? element.contentDocument;
    const found = inner && find(name, inner);
    if (found) return found;
  }
}

/** Reads and clicks the elements of a dashboard, by the names that `find` takes. */
function dashboardIn(viewer: OtherBrowser) {
  const read = (name: string, script) =>
    viewer.evaluate(
      `(name) => { const element = (${find})(name); return element && (${script})(element) }`,
      name,
    );
  const poll = (name: string, script) => expect.poll(() => read(name, script), name);
  return {
    read,
    poll,
    state: () => viewer.evaluate(() => document.querySelector("[data-testid=mirror]")?.dataset.state),
    text: () => viewer.evaluate(() => document.body.textContent),
    async click(name: string) {
      await poll(name, (element) => element.getBoundingClientRect().width > 0).toBe(true);
      await viewer.evaluate(nextFrame);
      await viewer.click(await read(name, middleOnScreen));
    },
    /** The colour on the screen in the middle of each element, rounded to the nearest such as "f00". */
    async colours(...names: string[]) {
      const { data, width } = PNG.sync.read(await viewer.screenshot());
      const colours = [];
      for (const name of names) {
        const [x, y] = ((await read(name, middleOnScreen)) ?? [0, 0]).map(Math.round);
        const pixel = [0, 1, 2].map((channel) => data[(y * width + x) * 4 + channel]);
        colours.push(pixel.map((level) => (level > 200 ? "f" : level < 55 ? "0" : "8")).join(""));
      }
      return colours;
    },
  };
}

for (const name of ["WebKit", "Firefox"]) {
  test(`${name} pairs, watches and controls`, async ({ source: { site, server, owner }, newBrowser }) => {
    const [viewer, code] = await Promise.all([newBrowser(name), owner.pair()]);
    const { read, poll, state, text, click, colours } = dashboardIn(viewer);
    await owner.context.addCookies([{ name: "member", value: "yes", url: site.url(), sameSite: "Strict" }]);
    const tab = await owner.open(servePage(site));

    await test.step("pair", async () => {
      await viewer.goto(`${server.url}/dashboard`);
      await viewer.setViewportSize({ width: 1100, height: 700 });
      await click("#code");
      await viewer.type(code + KEYS.Enter);
      await expect.poll(state).toBe("live");
    });

    await test.step("watch", async () => {
      await expect
        .poll(() => colours("#image", "#background", "#canvas", "#shadow"))
        .toEqual(["f00", "0f0", "000", "ff0"]);
      const typeOf = async (image) => (await fetch(image.src)).headers.get("Content-Type");
      await poll("#image", typeOf).toBe("image/svg+xml");
      await tab.evaluate(() => draw("#00f"));
      await expect.poll(() => colours("#canvas")).toEqual(["00f"]);
      const width = (element) => element.offsetWidth;
      await poll("#font", width).toBeCloseTo(await tab.locator("#font").evaluate(width), -1);
      await expect.poll(text).toContain("Stills only: this device cannot load it");
      await poll("#tone", (audio) => audio.currentTime).toBeCloseTo(20, 1);
      await tab.evaluate(() => Object.assign(tone, { loop: true }).play());
      const position = (audio) =>
        audio.paused || audio.seeking ? "stopped" : audio.currentTime - Date.now() / 1000;
      await expect
        .poll(async () => (await read("#tone", position)) - (await tab.locator("#tone").evaluate(position)))
        .toBeCloseTo(0, 0);
    });

    await test.step("control", async () => {
      await click("Take control");
      await expect.poll(text).toContain("Pin");
      await click("#field");
      await viewer.type(`Two loaves!${KEYS.Backspace}`);
      await expect(tab.locator("#field")).toHaveValue("Two loaves");
      await poll("#field", (field) => field.value).toBe("Two loaves");

      await click("#size");
      await poll(PICKER, (list) => list.length).toBe(3);
      if (name === "WebKit") await click("Medium");
      // Firefox opens its own list, which WebDriver cannot reach.
      else
        await read(PICKER, (list) =>
          Object.assign(list, { selectedIndex: 1 }).dispatchEvent(new Event("change")),
        );
      await expect(tab.locator("#size")).toHaveValue("Medium");
      await poll("#size", (select) => select.value).toBe("Medium");

      await click("#framed");
      await expect.poll(() => colours("#dialog")).toEqual(["f0f"]);
      await click("#done");
      await poll("#dialog", (dialog) => dialog.open).toBe(false);

      await viewer.wheel(await read("#font", middleOnScreen), 300);
      await poll("#font", (element) => element.ownerDocument.defaultView.scrollY).toBeGreaterThan(50);
      await click("Release");
    });

    await test.step("a click beside the menu closes it", async () => {
      const isOpen = (heading) => heading.closest("dialog").open;
      await click("Paired browsers");
      await poll("#browser-menu-title", isOpen).toBe(true);
      await viewer.click([900, 500]);
      await poll("#browser-menu-title", isOpen).toBe(false);
    });
    await tab.close();

    await test.step("the demo, in which this browser is also the source", async () => {
      await viewer.goto(`${server.url}/try`);
      await expect.poll(state).toBe("live");
      await click("Add a Pretzel");
      const total = () =>
        document.querySelector("[data-testid=mirror] iframe").contentDocument.querySelector("output")
          .textContent;
      await expect.poll(() => viewer.evaluate(total)).toBe("€4.70");
    });
  });
}

test("a browser that is too old is told so", async ({ page, server }) => {
  await page.addInitScript(() => delete AbortSignal.any);
  for (const path of ["dashboard", "embed", "try"]) {
    await page.goto(`${server.url}/${path}`);
    await expect(page.getByRole("alert")).toContainText(/too old.*Safari 17\.4/);
  }
});
