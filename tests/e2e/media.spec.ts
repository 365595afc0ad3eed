// Audio and video by reference, stills where that cannot be, and the owner's pointer and selection.
import type { Page } from "@playwright/test";
import { expect, expectState, mirror, recordTraffic, test } from "./harness";
import { serveMedia, silence } from "./harness/media";

/** A position, put back to one common instant by the machine's own clock. */
const playhead = (media) => ({
  paused: media.paused,
  time: media.currentTime,
  at: (performance.timeOrigin + performance.now()) / 1000,
  rate: media.playbackRate,
});

async function expectInStep(tab: Page, viewer: Page, paused: boolean) {
  await expect
    .poll(async () => {
      const [source, copy] = await Promise.all(
        [tab, mirror(viewer)].map((view) => view.locator("audio, video").evaluate(playhead)),
      );
      const elapsed = source.paused ? 0 : (copy.at - source.at) * source.rate;
      const isSame =
        [source, copy].every((one) => one.paused === paused) && Math.abs(copy.rate / source.rate - 1) < 0.11;
      return isSame ? Math.abs(copy.time - source.time - elapsed) : Number.POSITIVE_INFINITY;
    })
    .toBeLessThan(0.25);
}

for (const tag of ["audio", "video"]) {
  test(`${tag} follows play, seek, rate and pause, on a viewer whose clock is an hour off`, async ({
    site,
    page,
    newServer,
    newOwner,
  }) => {
    const owner = await newOwner({ serverUrl: (await newServer({ FSB_MEDIA_ORIGINS: site.url("") })).url });
    serveMedia(site, "/tone.wav", silence());
    const link = await owner.makeLink();
    const tab = await owner.open(site.page("/", `<${tag} src=/tone.wav controls muted></${tag}>`));
    await page.addInitScript(() => {
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
    });
    const traffic = recordTraffic(page);
    await page.goto(link);
    const media = tab.locator(tag);

    await media.evaluate((one) => one.play());
    await expectInStep(tab, page, false);
    // As WebKit does by itself.
    await mirror(page)
      .locator(tag)
      .evaluate((one) => void Object.assign(one, { muted: false }));
    await expect(mirror(page).locator(tag)).toHaveJSProperty("muted", true);
    for (const change of [{ currentTime: 20 }, { playbackRate: 2 }]) {
      await media.evaluate((one, values) => void Object.assign(one, values), change);
      await expectInStep(tab, page, false);
    }
    await media.evaluate((one) => one.pause());
    await expectInStep(tab, page, true);
    await media.evaluate((one) => void Object.assign(one, { currentTime: 5 }));
    await expectInStep(tab, page, true);
    expect(traffic.text.length).toBeLessThan(10_000);
  });
}

test("the sound button shows what the player does, also when the browser refuses sound", async ({
  site,
  page,
  newServer,
  newOwner,
}) => {
  const owner = await newOwner({ serverUrl: (await newServer({ FSB_MEDIA_ORIGINS: site.url("") })).url });
  serveMedia(site, "/tone.wav", silence());
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", "<audio src=/tone.wav controls muted></audio>"));
  await page.goto(link);
  await tab.locator("audio").evaluate((audio) => audio.play());
  await expectInStep(tab, page, false);
  const copy = mirror(page).locator("audio");
  await page.getByRole("button", { name: "Turn sound on" }).press("Enter");
  await expect(page.getByRole("button", { name: "Turn sound off" })).toBeVisible();
  await expect(copy).toHaveJSProperty("muted", false);

  // Safari's rule outside a click: only a muted element starts.
  await copy.evaluate((audio) => {
    const play = audio.play.bind(audio);
    audio.play = () => (audio.muted ? play() : Promise.reject(new DOMException("", "NotAllowedError")));
    audio.pause();
  });
  await expect(page.getByRole("button", { name: "Turn sound on" })).toBeVisible();
  await expectInStep(tab, page, false);
});

test("media that the viewer cannot seek in is given up, not sought for ever @long", async ({
  site,
  page,
  newServer,
  newOwner,
}) => {
  const owner = await newOwner({ serverUrl: (await newServer({ FSB_MEDIA_ORIGINS: site.url("") })).url });
  serveMedia(site, "/tone.wav", silence());
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", "<audio src=/tone.wav#t=20 controls preload=auto></audio>"));
  await tab.waitForFunction(() => document.querySelector("audio").currentTime === 20);
  site.route("/tone.wav", (_, response) => response.end(silence()));
  await page.goto(link);
  await expect(page.getByText("Stills only")).toBeVisible();
});

/** Runs in the page: a canvas that keeps drawing in `window.colour`. */
const CAMERA = `<script>window.colour = "red";
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 90 }), pen = canvas.getContext("2d");
  setInterval(() => { pen.fillStyle = colour; pen.fillRect(0, 0, 160, 90) }, 30);
  window.feed = canvas.captureStream();
  window.clip = () => new Promise((done) => {
    const recorder = new MediaRecorder(feed, { mimeType: "video/webm;codecs=vp8" });
    recorder.ondataavailable = ({ data }) => data.size > 0 && done(data);
    recorder.start(600);
  });</script>`;

/** The strongest channel of the still that a mirrored video shows. */
async function stillColour(video) {
  const image = Object.assign(new Image(), { src: video.poster });
  await image.decode().catch(() => undefined);
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (image.naturalWidth) pen.drawImage(image, 0, 0, 1, 1);
  return ["red", "green", "blue"][[...pen.getImageData(0, 0, 1, 1).data].findIndex((level) => level > 100)];
}

test("what cannot be referenced is shown as stills, with the reason", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const videos = ["live", "blob", "mse", "login"].map((id) => `<video id=${id} muted width=280></video>`);
  const tab = await owner.open(site.page("/", videos.join("") + CAMERA));
  const clip = await tab.evaluate(async () => [...new Uint8Array(await (await clip()).arrayBuffer())]);
  serveMedia(site, "/members.webm", Buffer.from(clip), "member=yes");
  await owner.context.addCookies([{ name: "member", value: "yes", url: site.url() }]);
  await tab.evaluate((bytes) => {
    const source = new MediaSource();
    source.onsourceopen = () =>
      source.addSourceBuffer("video/webm;codecs=vp8").appendBuffer(Uint8Array.from(bytes));
    Object.assign(window.live, { srcObject: window.feed }).play();
    window.blob.src = URL.createObjectURL(new Blob([Uint8Array.from(bytes)]));
    window.mse.src = URL.createObjectURL(source);
    window.login.src = "/members.webm";
  }, clip);
  await page.goto(link);

  for (const id of ["live", "blob", "mse", "login"]) {
    await expect.poll(() => mirror(page).locator(`#${id}`).evaluate(stillColour), id).toBe("red");
  }
  await expect(page.getByText("Stills only")).toHaveText([
    /live feed/,
    /streams this itself/,
    /streams this itself/,
    /cannot load it/,
  ]);
  await tab.evaluate(() => void Object.assign(window, { colour: "blue" }));
  await expect.poll(() => mirror(page).locator("#live").evaluate(stillColour)).toBe("blue");

  await tab.evaluate(async () => {
    const capabilities = {
      initDataTypes: ["keyids"],
      videoCapabilities: [{ contentType: 'video/webm;codecs="vp8"' }],
    };
    const access = await navigator.requestMediaKeySystemAccess("org.w3.clearkey", [capabilities]);
    await document.body
      .appendChild(document.createElement("video"))
      .setMediaKeys(await access.createMediaKeys());
  });
  await expect(page.getByText("copy-protected")).toBeVisible();
});

test("the owner's pointer and selection are shown", async ({ owner, site, page }) => {
  const link = await owner.makeLink();
  const tab = await owner.open(site.page("/", "<p>One <b>two</b> three</p>"));
  await page.goto(link);
  await expectState(page, "live");
  await tab.locator("b").dblclick();
  const highlighted = () => [...CSS.highlights.values()].flatMap((ranges) => [...ranges]).join();
  await expect.poll(() => mirror(page).locator("p").evaluate(highlighted)).toBe("two");
  await tab.mouse.move(300, 200);
  await expect.poll(() => page.getByTestId("pointer").boundingBox()).toMatchObject({ x: 299, y: 199 });
});
