// Screenshots of a background tab, in a browser that throttles as usual. None may show anything private.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { Agent, test as base, expect, Owner } from "./harness";

const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Serves a long page with frames of another site. */
function servePage(site): string {
  // Everything private is red, and nothing else is.
  const style =
    "<style>body { margin: 0 } input, .private, #ad { color: red; font: bold 30px sans-serif }</style>";
  const inner = site.page(
    "/inner",
    `${style}<input autocomplete=cc-number value=4242><p style=height:300px></p><div id=blue style="width:80px;height:40px;background:blue"></div>`,
    "other.test",
  );
  const url = site.page(
    "/",
    `<meta name=viewport content="width=device-width">${style}<input type=password value=hunter2 style="background:none!important">
    <span class=private>Balance <b style=display:block>9</b></span><div id=ad style=height:9px>Overflowing</div><div id=live></div>
    <iframe src=${inner} style=margin:40px></iframe><div style=height:2000px></div><iframe src=${inner}></iframe>
    <div id=end style="height:50px;width:60px;background:lime"></div><style>@media (width < 400px) { html { background: yellow } }</style>
    <script>setInterval(() => live.innerHTML = "<p class=private>Redrawn</p>", 30)</script>`,
  );
  return url;
}

const test = base.extend<object, { natural: Owner }>({
  natural: [
    async ({ server }, use) => {
      const owner = await new Owner(server, { natural: true }).start();
      await owner.change({ maskSelectors: [".private"], blockSelectors: ["#ad"] });
      await use(owner);
      await owner.close();
    },
    { scope: "worker" },
  ],
  agent: async ({ natural, site }, use) => {
    const agent = await Agent.overStdio(natural);
    await agent.call("navigate", { url: servePage(site) });
    await agent.call("scroll_to_top", { visual_reason: "Looking" });
    await use(agent);
    await agent.call("close_tab", { allow_active: true });
    await agent.close();
  },
});

/** Takes a screenshot, and checks that it holds no red and matches its description and its file. */
async function screenshot(agent, args) {
  const { content, isError } = await agent.raw("capture_screenshot", { wait_ms: 0, ...args });
  expect(isError, content[0].text).toBeFalsy();
  const bytes = Buffer.from(content[1].data, "base64");
  const { width, height, data } = PNG.sync.read(bytes);
  const colours = new Set<string>();
  for (let at = 0; at < data.length; at += 4)
    if (!at || data.readInt32BE(at) !== data.readInt32BE(at - 4))
      colours.add(data.toString("hex", at, at + 3));
  expect([...colours].filter((colour) => /^f.[0-7].[0-7].$/.test(colour))).toEqual([]);
  const metadata = JSON.parse(content[0].text);
  expect(metadata).toMatchObject({ output_width: width, output_height: height, sha256: sha(bytes) });
  expect(sha(readFileSync(metadata.file_path))).toBe(metadata.sha256);
  return { ...metadata, size: [width, height], colours: [...colours] };
}

test("a screenshot leaves out secrets, and the overlay unless asked", async ({ agent }) => {
  const plain = await screenshot(agent, {});
  expect(plain.colours).toContain("808080");
  expect(plain.colours).not.toContain("5b8cff");
  expect((await screenshot(agent, { include_fsb_overlays: true })).colours).toContain("5b8cff");
});

test("every mode pictures its part of the page, and leaves the page as it was @long", async ({ agent }) => {
  const plain = await screenshot(agent, {});
  expect((await screenshot(agent, { mode: "full_page" })).colours).toContain("00ff00");
  const phone = { device_mode: "mobile", viewport_width: 300, viewport_height: 500, device_scale_factor: 2 };
  expect(await screenshot(agent, phone)).toMatchObject({
    size: [600, 1000],
    colours: expect.arrayContaining(["ffff00"]),
  });
  expect((await screenshot(agent, {})).size).toEqual(plain.size);
  expect(await screenshot(agent, { mode: "element", selector: "#blue" })).toMatchObject({
    size: [80, 40],
    colours: ["0000ff"],
  });
  const { css_rect, colours } = await screenshot(agent, { mode: "element", selector: "#end" });
  expect(colours).toEqual(["00ff00"]);
  await agent.call("scroll_to_top");
  const region = await screenshot(agent, { mode: "region", coordinate_space: "page", ...css_rect });
  expect(region).toMatchObject({ size: [60, 50], colours });
  const animations = await agent.call("execute_js", { code: "return document.getAnimations().length" });
  expect(animations.result).toBe("0");
});

test("a screenshot that cannot be taken is refused with its code", async ({ agent }) => {
  const { css_rect } = await screenshot(agent, { mode: "element", selector: "#end" });
  await agent.call("scroll_to_top");
  for (const [code, args] of [
    ["INVALID_SCREENSHOT_ARGUMENTS", { selector: "#end" }],
    ["INVALID_SCREENSHOT_ARGUMENTS", { viewport_width: 300 }],
    ["INVALID_SCREENSHOT_ARGUMENTS", { wait_ms: 5001 }],
    ["SCREENSHOT_TARGET_NOT_FOUND", { mode: "element", selector: "#ad" }],
    ["SCREENSHOT_REGION_OUT_OF_BOUNDS", { mode: "region", ...css_rect, wait_ms: 0 }],
    ["SCREENSHOT_TOO_LARGE", { viewport_width: 4000, viewport_height: 4000, device_scale_factor: 2 }],
  ])
    expect(JSON.parse(await agent.fail("capture_screenshot", args))).toMatchObject({ success: false, code });
});

test("an agent may upload its own screenshot, though it lies under .fsb", async ({ agent, site }) => {
  const plain = await screenshot(agent, {});
  await agent.call("navigate", { url: site.page("/form", "<input type=file>") });
  const uploaded = await agent.call("upload_file", { selector: "input", file_path: plain.file_path });
  expect(uploaded.size).toBe(plain.byte_length);
});
