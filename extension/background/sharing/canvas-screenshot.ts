// Captures a canvas that scripts cannot read, by cropping a screenshot of its tab.
import type { CanvasVisibility } from "../../../web/mirror/capture/canvas-visibility";
import { decodeImage, withVisibleTab } from "../platform/visible-tab";
import { removeCovers } from "./remove-covers";

const MAX_SIDE_PX = 4096;

/**
 * Returns an image of the box that `locate` gives, or undefined if the tab is not showing. `locate` is
 * called before and after the screenshot, and a canvas that moved in between gives no image.
 */
export async function screenshotCanvas(
  tabId: number,
  locate: () => Promise<CanvasVisibility | undefined>,
): Promise<Blob | undefined> {
  return await withVisibleTab(tabId, async (takeScreenshot) => {
    const before = await locate();
    const dataUrl = before && (await takeScreenshot());
    if (!before || !dataUrl || JSON.stringify(await locate()) !== JSON.stringify(before)) return undefined;

    const screenshot = await decodeImage(dataUrl);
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
