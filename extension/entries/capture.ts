// The content script for mirroring. It is injected for each capture, and waits for the service worker's port.
import { serveCapture } from "../content/mirror/capture";
import { CAPTURE_PORT } from "../shared/capture-port";

// The flag stops a second injection from listening twice. The page cannot see this world's globals.
const world = globalThis as { fsbListening?: boolean };
if (!world.fsbListening) {
  world.fsbListening = true;
  chrome.runtime.onConnect.addListener((port) => {
    if (port.name === CAPTURE_PORT) serveCapture(port);
  });
}
