// The baseline: Chrome's own screencast of a tab, sent to a minimal viewer page that sends input back.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { WebSocketServer } from "ws";

/** Chrome's default is 3, which on a slow link queues old frames ahead of the one that matters. */
const FRAMES_IN_FLIGHT = Number(process.env.FRAMES_IN_FLIGHT ?? 1);

/** Runs in the viewer: draws each JPEG, acknowledges it, and sends input as DevTools commands. */
function runViewer(): void {
  const canvas = document.querySelector("canvas");
  const socket = new WebSocket(`ws://${location.host}`);
  const send = (method, params) => socket.send(JSON.stringify({ method, params }));
  let drawn = Promise.resolve();
  socket.onmessage = ({ data }) => {
    send("ack", {});
    drawn = drawn.then(async () => {
      const image = await createImageBitmap(data);
      Object.assign(canvas, { width: image.width, height: image.height })
        .getContext("2d")
        .drawImage(image, 0, 0);
      canvas.dataset.drawn = "";
      image.close();
    });
  };
  const mouseTypes = {
    mousemove: "mouseMoved",
    mousedown: "mousePressed",
    mouseup: "mouseReleased",
    wheel: "mouseWheel",
  };
  for (const [name, type] of Object.entries(mouseTypes))
    canvas.addEventListener(name, (event) => {
      event.preventDefault();
      const { offsetX: x, offsetY: y, deltaX, deltaY, detail: clickCount } = event;
      send("mouse", { type, x, y, deltaX, deltaY, clickCount, button: clickCount ? "left" : "none" });
    });
  for (const [name, type] of Object.entries({ keydown: "keyDown", keyup: "keyUp" }))
    addEventListener(name, (event) => {
      event.preventDefault();
      const { key, code, keyCode: windowsVirtualKeyCode, shiftKey } = event;
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      send("key", { type, key, code, windowsVirtualKeyCode, text, modifiers: shiftKey ? 8 : 0 });
    });
}

/** Serves the viewer page on loopback. The screencast runs once that page has connected. */
export async function serveScreencast(tab: Page): Promise<{ url: string; close(): Promise<void> }> {
  const html = `<!doctype html><body style="margin:0"><canvas></canvas><script>(${runViewer})()</script>`;
  const server = createServer((_, response) =>
    response.writeHead(200, { "Content-Type": "text/html" }).end(html),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const session = await tab.context().newCDPSession(tab);
  // A command may still be under way when the tab closes.
  const command = (method, params) => session.send(method, params).catch(() => undefined);
  const sockets = new WebSocketServer({ server });
  sockets.once("connection", (socket) => {
    const unacknowledged: number[] = [];
    let lastSent = "";
    session.on("Page.screencastFrame", ({ data, sessionId }) => {
      // The benchmark's own screenshots make Chrome repeat a frame, which must not count against it.
      if (data === lastSent) return void command("Page.screencastFrameAck", { sessionId });
      lastSent = data;
      unacknowledged.push(sessionId);
      socket.send(Buffer.from(data, "base64"));
    });
    socket.on("message", (message) => {
      const { method, params } = JSON.parse(String(message));
      if (method === "ack") void command("Page.screencastFrameAck", { sessionId: unacknowledged.shift() });
      else void command(method === "key" ? "Input.dispatchKeyEvent" : "Input.dispatchMouseEvent", params);
    });
    const pacing = { maxFramesInFlight: FRAMES_IN_FLIGHT, sendLastFrame: true };
    void command("Page.startScreencast", { format: "jpeg", quality: 80, ...pacing });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
