// Takes a picture of the shared tab, with everything that the mirror withholds painted out.
import { type Box, mapBox } from "../../../web/mirror/box";
import type { PictureFailure } from "../../../web/relay/protocol/picture";
import type { TabPicture } from "../../../web/relay/source/picture-sender";
import { Debuggee, isDebuggerAttached } from "../platform/debuggee";
import { decodeImage, withVisibleTab } from "../platform/visible-tab";
import { type PictureTarget, watchTab } from "./picture-mask";

/** Paint reaches this far past a box, in CSS pixels, for letters and shadows that stick out of it. */
const MARGIN_PX = 3;
const GREY = "#808080";
const BANNER_LABEL = "Covered by FSB’s banner";

type Outcome = TabPicture | PictureFailure;

/** Takes a picture through the debugger if that is attached anyway, and otherwise only of an active tab. */
export async function takePicture(target: PictureTarget): Promise<Outcome> {
  const { tabId } = target;
  if (!(await isDebuggerAttached(tabId)))
    return (await withVisibleTab(tabId, (take) => takeMasked(target, take))) ?? "hidden";
  const done = new AbortController();
  const debuggee = new Debuggee(tabId, { onCancelled: () => undefined }, done.signal);
  const take = async () => {
    const { data } = await debuggee.call("Page.captureScreenshot", { format: "png", optimizeForSpeed: true });
    return `data:image/png;base64,${data}`;
  };
  debuggee.keepRendering();
  return takeMasked(target, take).finally(() => done.abort());
}

async function takeMasked(target: PictureTarget, take: () => Promise<string | undefined>): Promise<Outcome> {
  const mask = await watchTab(target);
  if (!mask) return "hidden";
  const takenAt = Date.now();
  const dataUrl = await take();
  const boxes = await mask.finish();
  if (!dataUrl || !boxes) return "moving";

  const screenshot = await decodeImage(dataUrl);
  const { width, height, pixelRatio, banner } = mask.layout;
  const scale = screenshot.width / width;
  const missingPx = height - screenshot.height / scale;
  // Chrome's debugging bar cuts off the bottom of an emulated viewport. With any other difference in shape, as
  // while a window is resized, the boxes would lie in the wrong places.
  const isCutOff = missingPx > 2 && Math.abs(scale - pixelRatio) < 0.001;
  if (Math.abs(missingPx) > 2 && !isCutOff) return "failed";
  const canvas = new OffscreenCanvas(
    screenshot.width,
    isCutOff ? Math.round(height * scale) : screenshot.height,
  );
  const context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = GREY;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(screenshot, 0, 0);
  screenshot.close();

  const toPixels = (box: Box) => mapBox(box, [0, 0, width, height], [0, 0, canvas.width, canvas.height]);
  for (const box of banner ? [...boxes, banner] : boxes) {
    const [left, top, right, bottom] = toPixels(box);
    const margin = MARGIN_PX * scale;
    const [x, y] = [Math.floor(Math.max(0, left - margin)), Math.floor(Math.max(0, top - margin))];
    context.fillRect(x, y, Math.ceil(right + margin) - x, Math.ceil(bottom + margin) - y);
  }
  if (banner) {
    const [left, top, right, bottom] = toPixels(banner);
    Object.assign(context, {
      fillStyle: "#fff",
      font: `${14 * scale}px system-ui`,
      textAlign: "center",
      textBaseline: "middle",
    });
    context.fillText(BANNER_LABEL, (left + right) / 2, (top + bottom) / 2);
  }
  return { canvas, takenAt };
}
