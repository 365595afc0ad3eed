// A source that means harm, in both dialects. Nothing may run or be requested, and the dashboard must go on working.
import type { Page } from "@playwright/test";
import fc from "fast-check";
import { deflateSync } from "fflate";
import { Op } from "../../web/mirror/protocol/ops";
import { Flag, Kind } from "../../web/relay/protocol/frame";
import { expect, expectState, mirror, test } from "./harness";
import { newRoom } from "./harness/peer";

const RUN = "top.ran = true";

/** Elements that would run, navigate or load `url`, each as its name, attributes and children. */
const attacks = (url: string) => [
  ["script", {}, [RUN]],
  ["script", { src: url }],
  ["SCRIPT", { src: url }],
  ["img", { src: url, srcset: `${url} 2x`, onerror: RUN, ONLOAD: RUN }],
  ["a", { href: `javascript:${RUN}`, ping: url, target: "_top", style: "position:fixed;inset:0" }, ["Link"]],
  ["a", { href: ` java\nscript:${RUN}` }],
  ["meta", { "http-equiv": "refresh", content: `0;url=${url}` }],
  ["base", { href: url }],
  ...["stylesheet", "prefetch", "preload", "modulepreload", "icon"].map((rel) => [
    "link",
    { rel, href: url, as: "image" },
  ]),
  [
    "form",
    { action: url, name: "firstChild" },
    [["input", { name: "parentNode", autofocus: "", onfocus: RUN, type: "image", src: url }]],
  ],
  ["iframe", { src: url }],
  ["iframe", { srcdoc: `<img src=${url}><script>${RUN}</script>`, sandbox: "allow-scripts" }],
  ["object", { data: url }],
  ["embed", { src: url }],
  [
    "video",
    { src: url, poster: url, autoplay: "" },
    [
      ["source", { src: url }],
      ["track", { src: url, default: "" }],
    ],
  ],
  ["table", { background: url }],
  [`=${encodeURI("http://www.w3.org/1999/xhtml")} iframe`, { src: url }],
  [
    "p",
    { style: `background:url(${url});cursor:\\75rl(${url}),auto;mask:image-set("${url}" 1x)` },
    ["Styled"],
  ],
  [
    "style",
    {},
    [`@import "${url}";@font-face{font-family:x;src:url(${url})}*{font-family:x;background:url(${url}`],
  ],
  [
    "svg svg",
    { onload: RUN },
    [
      ["svg script", { href: url }, [RUN]],
      ["svg image", { href: url }],
      ["svg use", { "xlink:href": `${url}#a` }],
      ["svg image", {}, [["svg set", { attributeName: "href", to: url }]]],
      ["svg rect", { fill: `url(${url}#a)`, width: "9", height: "9" }],
    ],
  ],
];

const cssAttacks = (urls: string[]) => urls.map((url) => `@import url(${url});p{background:url(${url})}`);

const tokens = (nodes) =>
  nodes.flatMap((node) =>
    typeof node === "string"
      ? [node]
      : [[node[0], ...Object.entries(node[1]).flat()], ...tokens(node[2] ?? []), 0],
  );
const html = (nodes) =>
  nodes
    .map((node) => {
      if (typeof node === "string") return node;
      const tag = node[0].replace("svg ", "");
      const attributes = Object.entries(node[1]).map(
        ([name, value]) => ` ${name}="${value.replaceAll('"', "&quot;")}"`,
      );
      return `<${tag}${attributes.join("")}>${html(node[2] ?? [])}</${tag}>`;
    })
    .join("");

/** The body has the id 3. */
const keyframe = (body, ...more) => [
  0,
  [Op.Viewport, { width: 800, height: 600 }],
  [Op.Document, 1, 0, false],
  [Op.Add, 1, 0, 2, [["html"], ["body"], ...body]],
  ...more,
  [Op.Ready],
];
const stockPage = (body: string, more = {}) => ({
  html: body,
  nodeIds: [],
  viewportWidth: 800,
  viewportHeight: 600,
  ...more,
});

async function expectUnharmed(page: Page) {
  await expect(mirror(page).locator("h1")).toHaveText("Calm");
  await expectState(page, "live");
  await page.getByRole("button", { name: "1:1" }).click();
  await expect(page.getByRole("button", { name: "1:1" })).toHaveAttribute("aria-pressed", "true");
  expect(await page.evaluate(() => [window.ran, location.pathname])).toEqual([undefined, "/dashboard"]);
}

/** Joins a room as its source in each dialect, and sends a page that tries to run code and load `urls`. */
const SEND_ATTACKS = {
  async native({ newPeer, room, urls }) {
    const source = await newPeer("role=source", room.key);
    const media = urls.flatMap((src, i) => [
      [Op.Add, 3, 0, 9100 + i, [["video"]]],
      [Op.Media, 9100 + i, { src, time: 0, at: 0, rate: 1 }],
    ]);
    const sheet = [
      [Op.Add, 3, 0, 9000, [["style"]]],
      [Op.Sheet, 9000, "", 0, 0, cssAttacks(urls)],
    ];
    source.publish(Kind.State, {
      status: "live",
      url: `javascript:${RUN}`,
      title: `<img src=/stolen onerror="${RUN}">`,
    });
    source.publish(
      Kind.Keyframe,
      keyframe([...tokens(urls.flatMap(attacks)), ["h1"], "Calm"], ...sheet, ...media),
    );
  },
  async stock({ newPeer, room, urls, proxy }) {
    const source = await newPeer(`room=${room.key}&role=source`);
    const inner = { html: html(urls.flatMap(attacks)), nodeIds: [] };
    const more = {
      url: `${proxy.url}/`,
      nodeIds: ["1", "2", "3"],
      stylesheets: urls,
      inlineStyles: cssAttacks(urls),
      bodyAttrs: { onload: RUN, background: urls[0] },
      shadowRoots: [{ hostNid: "2", ...inner }],
      frames: [{ frameNid: "3", kind: "same-origin", ...inner }],
    };
    source.send(
      "ext:dom-snapshot",
      stockPage(`<h1>Calm</h1><div></div><iframe></iframe>${inner.html}`, more),
    );
    const mutations = urls.flatMap((val) =>
      ["src", "SRC", "srcdoc", "onload"].map((attr) => ({ op: "attr", nid: "3", attr, val })),
    );
    source.send("ext:dom-mutations", { mutations });
  },
};

for (const [dialect, sendAttacks] of Object.entries(SEND_ATTACKS)) {
  test(`nothing from a ${dialect} source runs or is requested`, async ({
    server,
    site,
    page,
    newPeer,
    newProxy,
  }) => {
    const proxy = await newProxy();
    const room = await newRoom(server);
    // The page's own policy admits any https address, so only the mirror's checks stand before these.
    const secure: string[] = [];
    await page.route("https://**", (route) => {
      secure.push(route.request().url());
      return route.abort();
    });
    await page.goto(room.dashboard.replace(server.url, proxy.url));
    await expectState(page, "offline");
    const urls = [
      site.url("/stolen"),
      `${proxy.url}/stolen`,
      "/stolen",
      "//127.0.0.1/stolen",
      "https://localhost/stolen",
      "https://0x7f.1/stolen",
    ];
    await sendAttacks({ newPeer, room, urls, proxy });
    await expect(mirror(page).getByText("Styled").first()).toBeAttached();
    await page.mouse.click(640, 400);
    await page.keyboard.press("Enter");
    await page.screenshot();
    await expectUnharmed(page);

    // These two come after anything that the mirror would have asked for.
    await (await page.context().newPage()).goto(site.url("/last"));
    await page.evaluate(() => fetch("/healthz"));
    expect(site.requests.filter((path) => path !== "/favicon.ico")).toEqual(["/last"]);
    expect(proxy.requests.filter((request) => /stolen/.test(request))).toEqual([]);
    expect(secure).toEqual([]);
  });
}

test("in the extension's own dashboard, a source cannot load even a public address", async ({
  owner,
  server,
  site,
  newPeer,
}) => {
  const page = await owner.popup();
  const dashboard = new URL("dashboard.html", page.url());
  const requested: string[] = [];
  await page.route(/^https?:.*stolen/, (route) => {
    requested.push(route.request().url());
    return route.abort();
  });
  const urls = ["https://bank.example/stolen", site.url("/stolen"), `${server.url}/stolen`];
  for (const sendAttacks of Object.values(SEND_ATTACKS)) {
    const room = await newRoom(server);
    await page.goto(dashboard + new URL(room.embed).hash);
    await expectState(page, "offline");
    await sendAttacks({ newPeer, room, urls, proxy: server });
    await expect(mirror(page).getByText("Styled").first()).toBeAttached();
    await page.mouse.click(640, 400);
    await page.screenshot();
    await expectState(page, "live");
    expect(await page.evaluate(() => [window.ran, location.pathname])).toEqual([
      undefined,
      "/dashboard.html",
    ]);
    // Code that cannot run cannot call the worker either.
    await expect(page.getByTestId("mirror").locator("iframe")).toHaveAttribute(
      "sandbox",
      "allow-same-origin",
    );
  }
  expect([requested, site.requests]).toEqual([[], []]);
});

test("bombs, extreme depth and random ops from a native source leave the dashboard usable", async ({
  server,
  page,
  newPeer,
}) => {
  const room = await newRoom(server);
  const source = await newPeer("role=source", room.key);
  await page.goto(room.dashboard);
  await expect.poll(() => source.payloads("relay:keyframe")).not.toEqual([]);

  source.publish(
    Kind.Keyframe,
    keyframe(Array(200_000).fill(["div"]), [Op.Add, 3, 0, 1e6, [["h2"], "Deep"]]),
  );
  await expect(mirror(page).locator("h2")).toHaveText("Deep");
  expect(await mirror(page).locator("div").count()).toBeLessThan(600);

  const shadows = Array.from({ length: 5000 }, (_, i) => [
    [Op.Shadow, 5 + 2 * i, 4 + 2 * i, false],
    [Op.Add, 5 + 2 * i, 0, 6 + 2 * i, [["div"]]],
  ]);
  source.publish(
    Kind.Keyframe,
    keyframe([["div"]], ...shadows.flat(), [Op.Add, 3, 0, 1e6, [["h2"], "Nested"]]),
  );
  await expect(mirror(page).locator("h2")).toHaveText("Nested");

  const argument = fc.oneof(
    fc.nat(8),
    fc.nat(8),
    fc.jsonValue({ maxDepth: 2 }),
    fc.constant([["iframe"], 0, ["input"], "x"]),
  );
  const op = fc
    .tuple(fc.constantFrom(...Object.values(Op)), fc.array(argument, { maxLength: 5 }))
    .map(([code, rest]) => [code, ...rest]);
  source.publish(Kind.Delta, [0, ...fc.sample(op, { seed: 1, numRuns: 3000 })]);

  const asks = source.payloads("relay:keyframe").length;
  source.publish(Kind.Delta, null, [
    { flags: Flag.Deflated, body: deflateSync(new Uint8Array(200_000_000), { level: 1 }) },
  ]);
  await expect.poll(() => source.payloads("relay:keyframe").length).toBeGreaterThan(asks);
  await expect(page.getByTestId("mirror")).not.toHaveAttribute("data-state", "live");

  source.publish(Kind.Keyframe, keyframe([["h1"], "Calm"]));
  await expectUnharmed(page);
});

test("bombs and extreme depth from a stock source leave the dashboard usable", async ({
  server,
  page,
  newPeer,
}) => {
  const room = await newRoom(server);
  const source = await newPeer(`room=${room.key}&role=source`);
  await page.goto(room.dashboard);

  const shapes = {
    Deep: "<div>".repeat(150_000),
    Misnested: `<p>${"<b a=1>".repeat(5000)}${"<p>x</p>".repeat(50_000)}`,
  };
  for (const [name, body] of Object.entries(shapes)) {
    source.send(
      "ext:dom-snapshot",
      stockPage(`<h2>${name}</h2>${body}`, {
        inlineStyles: ["url(".repeat(20_000), "a{b:'\\".repeat(20_000)],
      }),
    );
    await expect(mirror(page).locator("h2")).toHaveText(name);
  }
  source.send("ext:dom-mutations", { mutations: fc.sample(fc.jsonValue(), { seed: 1, numRuns: 200 }) });

  const bomb = deflateSync(
    Buffer.from(JSON.stringify({ type: "ext:dom-snapshot", payload: { html: " ".repeat(100_000_000) } })),
  );
  source.socket.send(JSON.stringify({ _ps: "deflate-raw", d: Buffer.from(bomb).toString("base64") }));
  await expectState(page, "stale");

  source.send("ext:dom-snapshot", stockPage("<h1>Calm</h1>"));
  await expectUnharmed(page);
});
