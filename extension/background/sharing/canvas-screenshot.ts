// Cuts a canvas that scripts cannot read out of a screenshot of its tab.
import type { Exposure } from "../../../web/mirror/capture/canvas-visibility";

/** Chrome allows two screenshots a second. */
const GAP_MS = 600;
const MAX_SIDE = 4096;

let lastAt = 0;

async function isShown(tabId: number): Promise<number | undefined> {
  const { active, windowId } = await chrome.tabs.get(tabId);
  return active ? windowId : undefined;
}

/** `expose` is asked before and after, so that a page that moved meanwhile gives nothing. */
export async function screenshotCanvas(
  tabId: number,
  expose: () => Promise<Exposure | undefined>,
): Promise<Blob | undefined> {
  return await navigator.locks.request("photograph", async () => {
    await new Promise((resolve) => setTimeout(resolve, Math.max(0, lastAt + GAP_MS - Date.now())));
    const [windowId, before] = await Promise.all([isShown(tabId), expose()]);
    if (windowId === undefined || !before) return undefined;
    lastAt = Date.now();
    const shot = await chrome.tabs.captureVisibleTab(windowId, { format: "png" });
    const isSteady = JSON.stringify(await expose()) === JSON.stringify(before);
    if (!isSteady || (await isShown(tabId)) !== windowId) return undefined;

    const screen = await createImageBitmap(await (await fetch(shot)).blob());
    const [x = 0, y = 0, width = 1, height = 1] = before.box.map((length) =>
      Math.round((length * screen.width) / before.viewportWidth),
    );
    const crop = new OffscreenCanvas(Math.min(width, MAX_SIDE), Math.min(height, MAX_SIDE));
    crop.getContext("2d")?.drawImage(screen, x, y, width, height, 0, 0, crop.width, crop.height);
    screen.close();
    return crop.convertToBlob({ type: "image/webp", quality: 0.95 });
  });
}
