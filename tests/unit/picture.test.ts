// Picture mode's rules: when a viewer resyncs or is live, and how pictures are compared and encoded.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { encodeAssetBody } from "../../web/relay/protocol/frame";
import { decodePicture, encodePicture, isPictureFile, PICTURE_FILE } from "../../web/relay/protocol/picture";
import { changedBox, hashTiles } from "../../web/relay/source/picture-sender";
import { ModePolicy } from "../../web/relay/viewer/mode-policy";
import { PictureReceiver } from "../../web/relay/viewer/picture-receiver";
import { INITIAL_INPUTS, viewerStatus } from "../../web/relay/viewer/status";

test("a mismatch gets one resync, and then pictures until the layout matches or the document changes", () => {
  const policy = new ModePolicy();
  policy.pageArrived(1);
  expect([policy.layoutChecked(false, 0), policy.isResyncing, policy.isMismatched]).toEqual([
    true,
    true,
    false,
  ]);
  expect(policy.layoutChecked(false, 1)).toBe(false);
  policy.pageArrived(1);
  expect([policy.isResyncing, policy.isMismatched]).toEqual([false, false]);
  expect([policy.layoutChecked(false, 100_000), policy.isMismatched]).toEqual([false, true]);
  policy.pageArrived(1);
  expect(policy.isMismatched).toBe(true);
  policy.layoutChecked(true, 100_001);
  expect(policy.isMismatched).toBe(false);
  policy.layoutChecked(false, 100_002);
  policy.pageArrived(1);
  policy.layoutChecked(false, 100_003);
  policy.pageArrived(2);
  expect([policy.isMismatched, policy.layoutChecked(false, 100_004)]).toEqual([false, true]);
});

test("no order of checks and keyframes makes one document resync twice within a minute", () => {
  const run = (events) => {
    const policy = new ModePolicy();
    policy.pageArrived(1);
    const resyncs = events.filter((event, second) =>
      event === "keyframe" ? policy.pageArrived(1) : policy.layoutChecked(event, second * 1000),
    );
    expect(resyncs.length).toBeLessThanOrEqual(1);
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(true, false, "keyframe"), { maxLength: 59 }), run), {
    seed: 1,
  });
});

test.each([
  [{ mode: "picture", pictureAgeMs: 3000, failure: "moving" }, "live", null],
  [{ mode: "picture", pictureAgeMs: 3001 }, "stale", "behind"],
  [{ mode: "picture", pictureAgeMs: 3001, failure: "hidden" }, "stale", "picture-hidden"],
  [{ mode: "picture" }, "stale", "picture-pending"],
  [{ mode: "dom", cause: "pdf" }, "stale", "unmirrored"],
  [{ mode: "dom", isResyncing: true }, "stale", "syncing"],
  [{ mode: "dom" }, "live", null],
])("with a fresh DOM, %o is %s", (pictures, state, reason) => {
  const connected = { link: "open", isSourceOnline: true, isSynced: true, hasContent: true, ageMs: 0 };
  expect(viewerStatus({ ...INITIAL_INPUTS, ...connected, pictures })).toMatchObject({ state, reason });
});

test("the changed box holds every changed pixel, and no more than their tiles", () => {
  const [width, height] = [100, 70];
  const blank = () => ({ width, height, data: new Uint8ClampedArray(width * height * 4) });
  const pixel = fc.tuple(fc.nat(width - 1), fc.nat(height - 1), fc.nat(3), fc.integer({ min: 1, max: 255 }));
  const run = (pixels) => {
    const image = blank();
    for (const [x, y, channel, value] of pixels) image.data[(y * width + x) * 4 + channel] = value;
    const [xs, ys] = [0, 1].map((axis) => pixels.map((one) => one[axis] - (one[axis] % 32)));
    const tiles = [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 32, Math.max(...ys) + 32];
    expect(changedBox(hashTiles(blank()), hashTiles(image), width)).toEqual(
      pixels.length > 0 ? tiles : undefined,
    );
  };
  fc.assert(fc.property(fc.array(pixel, { maxLength: 5 }), run), { seed: 1 });
});

test("a picture file gives back its header and image, and one that is too large is refused", async () => {
  const header = { sent: 5, heldMs: 1, keyframe: 2, base: 0, width: 800, height: 600, x: 0, y: 32 };
  const file = async (header, image) =>
    encodeAssetBody(PICTURE_FILE, await encodePicture(header, new Blob([image])));
  const run = async (image) => {
    const body = await file(header, image);
    expect([isPictureFile(body), decodePicture(body)]).toEqual([true, { header, image }]);
  };
  await fc.assert(fc.asyncProperty(fc.uint8Array(), run), { seed: 1 });
  const huge = await file({ ...header, width: 100_000 }, "");
  expect(() => decodePicture(huge)).toThrow();
});

test("pictures shrink on a slow link, and are sharp again once only a caret changes", async () => {
  // An image's one byte stands for the side of the square that it decodes to.
  vi.stubGlobal("createImageBitmap", async (blob) => {
    const [side] = new Uint8Array(await blob.arrayBuffer());
    return { width: side, height: side, close() {} };
  });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  let asked = { sent: 0, width: 0, base: 0 };
  const host = { request: (request) => (asked = request), width: () => 200, onChange() {} };
  const receiver = new PictureReceiver({ getContext: () => null }, host);
  receiver.setActive(true);
  const widths: number[] = [];
  for (const side of [200, 200, 20]) {
    vi.advanceTimersByTime(1500);
    const header = { ...asked, heldMs: 0, keyframe: 1, height: asked.width, x: 0, y: 0 };
    const content = await encodePicture(header, new Blob([new Uint8Array([side])]));
    await receiver.receive(encodeAssetBody(PICTURE_FILE, content));
    widths.push(asked.width);
  }
  expect(widths).toEqual([200, 140, 200]);
});
