// Shows and hides the overlay that says which agent works in a tab, and why. A page may refuse either.
import { callContentScript } from "../platform/content-rpc";

/** Without a caption, it hides the overlay. */
export function setOverlay(tabId: number, caption?: { client: string; reason: string }): void {
  callContentScript({ tabId, frameId: 0 }, "showOverlay", caption, Date.now()).catch(() => undefined);
}

export function hideOverlays(tabIds: number[] = []): void {
  for (const tabId of tabIds) callContentScript({ tabId, frameId: 0 }, "showOverlay").catch(() => undefined);
}
