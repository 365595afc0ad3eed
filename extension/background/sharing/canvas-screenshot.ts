// Captures a canvas that scripts cannot read, by cropping a screenshot of its tab.
import type { CanvasVisibility } from "../../../web/mirror/capture/canvas-visibility";
import { sleep } from "../../../web/util/async";
import { removeCovers } from "./remove-covers";

/** Chrome allows two screenshots a second. */
const MIN_INTERVAL_MS = 600;
const MAX_SIDE_PX = 4096;

let lastScreenshotAt = 0;

/** The id of the tab's window, if the tab is the active one there. */
async function windowIfActive(tabId: number): Promise<number | undefined> {
  const { active, windowId } = await chrome.tabs.get(tabId);
  return active ? windowId : undefined;
}

/**
 * Returns an image of the box that `locate` gives, or undefined if the tab is not showing. `locate` is
 * called before and after the screenshot, and a canvas that moved in between gives no image.
 */
export async function screenshotCanvas(
  tabId: number,
  locate: () => Promise<CanvasVisibility | undefined>,
): Promise<Blob | undefined> {
  return await navigator.locks.request("canvas-screenshot", async () => {
    await sleep(Math.max(0, lastScreenshotAt + MIN_INTERVAL_MS - Date.now()));
    const [windowId, before] = await Promise.all([windowIfActive(tabId), locate()]);
    if (windowId === undefined || !before) return undefined;
    lastScreenshotAt = Date.now();
    const dataUrl = await chrome.tabs.captureVisibleTab(windowId, { format: "png" });
    const isUnmoved = JSON.stringify(await locate()) === JSON.stringify(before);
    if (!isUnmoved || (await windowIfActive(tabId)) !== windowId) return undefined;

    const screenshot = await createImageBitmap(await (await fetch(dataUrl)).blob());
    const [x = 0, y = 0, width = 1, height = 1] = before.box.map((length) =>
      Math.round((length * screenshot.width) / before.viewportWidth),
    );
    const crop = new OffscreenCanvas(Math.min(width, MAX_SIDE_PX), Math.min(height, MAX_SIDE_PX));
    crop.getContext("2d")?.drawImage(screenshot, x, y, width, height, 0, 0, crop.width, crop.height);
    screenshot.close();
    removeCovers(crop, before);
    return crop.convertToBlob({ type: "image/webp", quality: 0.95 });
  });
}
