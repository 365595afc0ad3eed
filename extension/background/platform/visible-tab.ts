// Takes screenshots without the debugger. Chrome allows that twice a second, of a window's active tab.
import { sleep } from "../../../web/util/async";
import { listen } from "./scoped";

const MIN_INTERVAL_MS = 550;

let lastScreenshotAt = 0;

/** The id of the tab's window, if the tab is the active one there. */
async function windowIfActive(tabId: number): Promise<number | undefined> {
  const { active, windowId } = await chrome.tabs.get(tabId);
  return active ? windowId : undefined;
}

export const decodeImage = async (dataUrl: string): Promise<ImageBitmap> =>
  createImageBitmap(await (await fetch(dataUrl)).blob());

/** Gives a data URL of a PNG of the tab, or undefined if another tab was shown in its window at any moment. */
type TakeScreenshot = () => Promise<string | undefined>;

/**
 * Waits for a turn, and then runs `use`, which may take one screenshot. Returns undefined without running it
 * if the tab is not the active one.
 */
export function withVisibleTab<T>(
  tabId: number,
  use: (take: TakeScreenshot) => Promise<T>,
): Promise<T | undefined> {
  return navigator.locks.request("visible-tab", async () => {
    await sleep(Math.max(0, lastScreenshotAt + MIN_INTERVAL_MS - Date.now()));
    const done = new AbortController();
    const switchedWindows = new Set<number>();
    listen(chrome.tabs.onActivated, ({ windowId }) => void switchedWindows.add(windowId), done.signal);
    try {
      const windowId = await windowIfActive(tabId);
      if (windowId === undefined) return undefined;
      return await use(async () => {
        lastScreenshotAt = Date.now();
        const dataUrl = await chrome.tabs.captureVisibleTab(windowId, { format: "png" });
        return (await windowIfActive(tabId)) === windowId && !switchedWindows.has(windowId)
          ? dataUrl
          : undefined;
      });
    } finally {
      done.abort();
    }
  });
}
