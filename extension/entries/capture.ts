// The content script. It is injected for each capture, and does nothing until the worker connects.
import { serveCapture } from "../content/mirror/capture";
import { CAPTURE_PORT } from "../shared/capture-port";

// This world's globals are the extension's own: the page cannot see them.
const world = globalThis as { fsbListening?: boolean };
if (!world.fsbListening) {
  world.fsbListening = true;
  chrome.runtime.onConnect.addListener((port) => {
    if (port.name === CAPTURE_PORT) serveCapture(port);
  });
}
