// Our viewer with PhantomStream and stock FSB as the source.
import { readdirSync, readFileSync } from "node:fs";
import { expect, expectState, mirror, test } from "./harness";
import { newRoom } from "./harness/peer";

const FOLDER = "tests/fixtures/recordings";

/** Runs in the viewer. The kinds are defined in the recordings' README. */
function readFact({ kind, at, name }) {
  let root = document.querySelector("[data-testid=mirror] iframe")?.contentDocument;
  const steps = at.split(" >>> ");
  const last = steps.pop();
  for (const step of steps) {
    const holder = root?.querySelector(step);
    root = holder?.shadowRoot ?? holder?.contentDocument;
  }
  if (kind === "count") return root.querySelectorAll(last).length;
  const found = last === "window" ? root?.scrollingElement : root?.querySelector(last);
  if (!found) return null;
  return {
    // biome-ignore lint/performance/useDomNodeTextContent: the facts are of the text as drawn
    text: () => found.innerText.replace(/\s+/g, " ").trim(),
    value: () => found.value,
    checked: () => found.checked,
    selected: () => [...found.selectedOptions].map(({ index }) => index),
    attr: () => found.getAttribute(name),
    style: () => getComputedStyle(found).getPropertyValue(name),
    height: () => Math.round(found.getBoundingClientRect().height),
    scroll: () => [found.scrollLeft, found.scrollTop],
    namespace: () => found.namespaceURI.split("/").pop(),
    imageLoaded: () => found.naturalWidth > 0,
    media: () => ({
      paused: found.paused,
      currentTime: Math.round(found.currentTime * 4) / 4,
      playbackRate: found.playbackRate,
    }),
    painted() {
      const pen = new OffscreenCanvas(2, 2).getContext("2d");
      pen.drawImage(found, 0, 0);
      return pen.getImageData(1, 1, 1, 1).data[3] > 0;
    },
  }[kind]();
}

for (const name of readdirSync(FOLDER).filter((one) => /^\d/.test(one))) {
  test(`the recording ${name} gives its facts, replayed with no pauses`, async ({
    server,
    page,
    newPeer,
  }) => {
    const { facts, viewerRequests = [] } = JSON.parse(
      readFileSync(`${FOLDER}/${name}/expected.json`, "utf8"),
    );
    const room = await newRoom(server);
    const source = await newPeer(`room=${room.key}&role=source`);
    await page.goto(room.embed);
    await expect.poll(() => source.payloads("dash:dom-stream-start")).not.toEqual([]);
    for (const line of readFileSync(`${FOLDER}/${name}/frames.jsonl`, "utf8").trim().split("\n"))
      source.socket.send(line);
    await expectState(page, "live");

    // Stock loses these to a second parse of its HTML, which we do not make.
    const isRecovered = ({ at }) => name === "10-reparse" && at !== "window";
    for (const fact of facts.filter((one) => one.stock?.cause !== "capture" || isRecovered(one))) {
      const expected = fact.stock?.cause === "masked" ? fact.stock.got : fact.live;
      await expect.poll(() => page.evaluate(readFact, fact), `${fact.kind} of ${fact.at}`).toEqual(expected);
    }
    for (const { payload } of viewerRequests.filter(({ status }) => status === "ok")) {
      const { requestId: _, ...request } = payload;
      await expect
        .poll(() => source.payloads("dash:ps-subtree-request"))
        .toContainEqual(expect.objectContaining(request));
    }
  });
}

const snapshot = (url: string, html: string) => ({
  url,
  html,
  nodeIds: ["1"],
  viewportWidth: 800,
  viewportHeight: 600,
});

test("a stock FSB source is controlled, and restarted after a navigation", async ({
  server,
  page,
  newPeer,
}) => {
  const room = await newRoom(server);
  const source = await newPeer(`key=${room.key}&role=extension`);
  let url = "https://one.example/";
  source.socket.on("message", () => {
    const { type, payload } = source.messages.at(-1);
    const html = `<p style="margin:0;height:600px">${url}</p>`;
    if (type === "dash:dom-stream-start") source.send("ext:dom-snapshot", snapshot(url, html));
    if (type === "dash:request-status") {
      source.send("ext:snapshot");
      source.send("ext:page-ready", { tabId: 1, url });
    }
    if (type === "dash:remote-control-start")
      source.send("ext:remote-control-state", { enabled: true, reason: "ready" });
    if (type === "dash:navigate") {
      url = payload.url;
      source.send("ext:navigate-result", { ok: true });
    }
  });
  await page.goto(room.dashboard);
  await expect(mirror(page).locator("p")).toHaveText(url);

  await expect.poll(() => source.payloads("dash:request-status")).not.toEqual([]);
  url = "https://two.example/";
  await expect(mirror(page).locator("p")).toHaveText(url);

  await page.getByRole("button", { name: "Take control" }).click();
  await page.getByLabel("Address").waitFor();
  const box = await mirror(page).locator("p").boundingBox();
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  await page.keyboard.press("a");
  await page.keyboard.press("Enter");
  await expect
    .poll(() => source.payloads("dash:remote-key"))
    .toMatchObject([
      { type: "insertText", text: "a" },
      { type: "keyDown", key: "Enter" },
      { type: "keyUp", key: "Enter" },
    ]);
  expect(source.payloads("dash:remote-click")).toMatchObject([
    { x: expect.closeTo(400, 0), y: expect.closeTo(308, 0) },
  ]);

  await page.getByLabel("Address").fill("https://three.example/");
  await page.keyboard.press("Enter");
  await expect(mirror(page).locator("p")).toHaveText("https://three.example/");
});

test("an agent's progress is shown, and a stream that has drifted is asked for again", async ({
  server,
  page,
  newPeer,
}) => {
  const room = await newRoom(server);
  const source = await newPeer(`room=${room.key}&role=source`);
  source.send("ext:dom-snapshot", snapshot("https://one.example/", "<p>One</p>"));
  source.send("ext:dom-overlay", { progress: { mode: "determinate", percent: 62.4, phase: "acting" } });
  await page.goto(room.embed);
  await expect(page.getByText("62% · acting")).toBeVisible();

  source.send("ext:dom-mutations", { mutations: ["7", "8", "9"].map((nid) => ({ op: "rm", nid })) });
  await expect
    .poll(() => source.payloads("dash:dom-stream-start"))
    .toContainEqual({ trigger: "preview-resync" });
});
