// Tells the mirror's own requests from the page's. Most of them only read the page's cache.
import type { Protocol } from "devtools-protocol";

/** Whether one of the scripts that capture a page made the request. */
export function isMirrorRequest({ initiator }: Protocol.Network.RequestWillBeSentEvent): boolean {
  return initiator.stack?.callFrames[0]?.url === chrome.runtime.getURL("capture.js");
}
