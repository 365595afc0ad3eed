// Files in and pictures out, through a real MCP client.
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "./harness";

const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");

test("a file reaches a hidden input in another site's frame, and secrets stay on the disk", async ({
  agent,
  owner,
  site,
}) => {
  const bytes = randomBytes(2_500_000);
  const path = (name) => join(agent.home, name);
  mkdirSync(path(".ssh"));
  mkdirSync(path("folder"));
  writeFileSync(path("né #1 100%?.pdf"), bytes);
  writeFileSync(path("empty.txt"), "");
  writeFileSync(path(".ssh/notes.txt"), "made up");
  symlinkSync(path(".ssh/notes.txt"), path("link.txt"));
  const got: string[] = [];
  site.route("/got", async (request, response) => {
    got.push(`${decodeURIComponent(request.url.slice(5))} ${sha(Buffer.concat(await request.toArray()))}`);
    response.end();
  });
  const send = `<script>send = ([file]) => fetch("/got?" + encodeURIComponent(file.name + " " + file.type), { method: "POST", body: file })</script>`;
  const inner = site.page(
    "/inner",
    `${send}<div id=box>Attach<input type=file hidden onchange="send(files)"></div>`,
    "other.test",
  );
  const url = site.page(
    "/",
    `${send}<iframe src=${inner}></iframe><label for=one>Pick</label><input id=one type=file onchange="send(files)">
    <p id=zone ondrop="event.preventDefault(); send(event.dataTransfer.files)">Drop here</p>`,
  );
  await agent.call("navigate", { url });
  expect(
    await agent.call("upload_file", { selector: "#box", file_path: path("né #1 100%?.pdf") }),
  ).toMatchObject({ file: "né #1 100%?.pdf", hadEffect: true });
  await agent.call("upload_file", { selector: "label", file_path: ` ${path("empty.txt")} ` });
  const drop = async (selector) =>
    (await agent.call("drop_file", { selector, fileName: "a.csv", fileContent: "é,1", mimeType: "text/csv" }))
      .inputPopulated;
  expect([await drop("#zone"), await drop("#box")]).toEqual([false, true]);
  const sent = [
    `né #1 100%?.pdf application/pdf ${sha(bytes)}`,
    `empty.txt text/plain ${sha("")}`,
    ...Array(2).fill(`a.csv text/csv ${sha("é,1")}`),
  ];
  await expect.poll(() => got).toEqual(sent);

  for (const [file_path, words, selector = "#one"] of [
    [`${agent.home}/folder/../.ssh/notes.txt`, "sensitive-directory"],
    [path("link.txt"), "sensitive-directory"],
    [path("missing.txt"), "“missing.txt” is missing"],
    [path("folder"), "is a folder"],
    ["empty.txt", "absolute"],
    [path("empty.txt"), "NO_FILE_INPUT", "#zone"],
  ]) {
    const failure = await agent.fail("upload_file", { selector, file_path });
    expect(failure).toContain(words);
    expect(failure).not.toContain(agent.home);
  }
  expect(got).toEqual(sent);
  const audit = await (await owner.worker()).evaluate(async () => {
    const result = (request) =>
      new Promise((done) => request.addEventListener("success", () => done(request.result)));
    const { name } = (await indexedDB.databases()).find(({ name }) => name.includes("audit"));
    const database = await result(indexedDB.open(name));
    const [store] = database.objectStoreNames;
    const entries = await result(database.transaction(store).objectStore(store).getAll());
    database.close();
    return JSON.stringify(entries);
  });
  expect(audit.match(/"blocked"/g)).toHaveLength(2);
  expect(audit.match(/"ok"/g)).toHaveLength(2);
  expect(audit).not.toMatch(/\.txt|\.pdf|fsb-agent/);
});

test("a background tab is pictured in every mode, without its secrets or the overlay", async ({
  newOwner,
  newAgent,
  site,
}) => {
  const owner = await newOwner({ natural: true });
  await owner.configure({ "Mask text in": ".private", "Block elements": "#ad" });
  const agent = await newAgent(undefined, owner);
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
  await agent.call("navigate", { url });
  await agent.call("scroll_to_top", { visual_reason: "Looking" });
  const shoot = async (args) => {
    const { content, isError } = await agent.raw("capture_screenshot", { wait_ms: 0, ...args });
    expect(isError, content[0].text).toBeFalsy();
    const bytes = Buffer.from(content[1].data, "base64");
    const { width, height, data } = PNG.sync.read(bytes);
    const colours = new Set<string>();
    for (let at = 0; at < data.length; at += 4)
      if (!at || data.readInt32BE(at) !== data.readInt32BE(at - 4))
        colours.add(data.toString("hex", at, at + 3));
    expect([...colours].filter((colour) => /^f.[0-7].[0-7].$/.test(colour))).toEqual([]);
    const told = JSON.parse(content[0].text);
    expect(told).toMatchObject({ output_width: width, output_height: height, sha256: sha(bytes) });
    expect(sha(readFileSync(told.file_path))).toBe(told.sha256);
    return { ...told, size: [width, height], colours: [...colours] };
  };
  const plain = await shoot({});
  expect(plain.colours).toContain("808080");
  expect(plain.colours).not.toContain("5b8cff");
  expect((await shoot({ include_fsb_overlays: true })).colours).toContain("5b8cff");
  expect((await shoot({ mode: "full_page" })).colours).toContain("00ff00");
  const phone = { device_mode: "mobile", viewport_width: 300, viewport_height: 500, device_scale_factor: 2 };
  expect(await shoot(phone)).toMatchObject({
    size: [600, 1000],
    colours: expect.arrayContaining(["ffff00"]),
  });
  expect((await shoot({})).size).toEqual(plain.size);
  expect(await shoot({ mode: "element", selector: "#blue" })).toMatchObject({
    size: [80, 40],
    colours: ["0000ff"],
  });
  const { css_rect, colours } = await shoot({ mode: "element", selector: "#end" });
  expect(colours).toEqual(["00ff00"]);
  await agent.call("scroll_to_top");
  const region = await shoot({ mode: "region", coordinate_space: "page", ...css_rect });
  expect(region).toMatchObject({ size: [60, 50], colours });
  const animations = await agent.call("execute_js", { code: "return document.getAnimations().length" });
  expect(animations.result).toBe("0");

  for (const [code, args] of [
    ["INVALID_SCREENSHOT_ARGUMENTS", { selector: "#end" }],
    ["INVALID_SCREENSHOT_ARGUMENTS", { viewport_width: 300 }],
    ["INVALID_SCREENSHOT_ARGUMENTS", { wait_ms: 5001 }],
    ["SCREENSHOT_TARGET_NOT_FOUND", { mode: "element", selector: "#ad" }],
    ["SCREENSHOT_REGION_OUT_OF_BOUNDS", { mode: "region", ...css_rect, wait_ms: 0 }],
    ["SCREENSHOT_TOO_LARGE", { viewport_width: 4000, viewport_height: 4000, device_scale_factor: 2 }],
  ])
    expect(JSON.parse(await agent.fail("capture_screenshot", args))).toMatchObject({ success: false, code });

  // The server vouches for its own screenshot, though it lies under .fsb.
  await agent.call("navigate", { url: site.page("/form", "<input type=file>") });
  const uploaded = await agent.call("upload_file", { selector: "input", file_path: plain.file_path });
  expect(uploaded.size).toBe(plain.byte_length);
});
