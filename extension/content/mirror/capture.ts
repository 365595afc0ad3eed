// Runs the recorder in one document, and connects it to the service worker through a port.

import { announceStream } from "../../../web/mirror/capture/frames";
import type { RecorderHost, StyleText } from "../../../web/mirror/capture/host";
import { type Recorder, record } from "../../../web/mirror/capture/recorder";
import { MAX_ASSET_BYTES } from "../../../web/mirror/protocol/assets";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import { serialQueue } from "../../../web/util/async";
import { attempt } from "../../../web/util/attempt";
import { readDataUrl } from "../../../web/util/bytes";
import type { FromPage, ToPage } from "../../shared/capture-port";
import { outline } from "../dom/outlined-element";
import { shadowRootOf } from "../dom/shadow-roots";
import { Banner } from "./banner";
import { createQueryHandlers } from "./input-targets";

/** When a frame announces its stream. It repeats, because its parent may not be listening yet. */
const ANNOUNCE_DELAYS_MS = [0, 100, 400, 1500, 5000];

/** Serves one capture until the port closes or the page goes away. */
export function serveCapture(port: chrome.runtime.Port): void {
  // The parent's recorder takes care of a same-origin frame.
  if (attempt(() => window.frameElement)) {
    port.disconnect();
    return;
  }
  const connection = new AbortController();
  const pendingStyles = new Map<string, (sheet: StyleText | undefined) => void>();
  const pendingImages = new Map<number, (isSupplied: boolean) => void>();
  /** Keeps a canvas's small frame from overtaking the large one before it. */
  const inOrder = serialQueue();
  let lastCall = 0;
  const shareableFrames = new Set<string>();
  let recording = new AbortController();
  let host: RecorderHost | undefined;
  let onScreenshot: ((isTaken: boolean) => void) | undefined;
  let recorder: Recorder | undefined;

  const post = (message: FromPage) => connection.signal.aborted || port.postMessage(message);
  const banner = new Banner(() => post({ type: "end-control" }));
  const end = () => {
    banner.show(null);
    recording.abort();
    connection.abort();
    port.disconnect();
  };
  port.onDisconnect.addListener(end);
  addEventListener("pagehide", (event) => event.isTrusted && end(), { signal: connection.signal });

  function supply(resource: number, content: Blob | string, origin?: string): void {
    if (typeof content === "string") post({ type: "resource", resource, url: content, origin });
    else if (content.size <= MAX_ASSET_BYTES) {
      // Ports carry only JSON, so the content goes as a data URL.
      const { signal } = recording;
      // Content that cannot be read is left out of the mirror.
      inOrder(() => readDataUrl(content)).then(
        (url) => signal.aborted || supply(resource, url, origin),
        () => undefined,
      );
    }
  }

  const supplyArchived = (resource: number, url: string) =>
    new Promise<boolean>((resolve) => {
      pendingImages.set(++lastCall, resolve);
      post({ type: "archived", call: lastCall, resource, url });
    });

  const screenshotCanvas = (id: number, resource: number) =>
    new Promise<boolean>((resolve) => {
      onScreenshot = resolve;
      post({ type: "screenshot", id, resource });
    });

  port.onMessage.addListener((message: ToPage) => {
    if (message.type === "assign") {
      const { stream, privacy } = message;
      host = {
        stream,
        privacy,
        send: (batch) => post(JSON.stringify(batch)),
        onBacklog: (since) => post({ type: "backlog", since }),
        supply,
        supplyArchived,
        screenshotCanvas: stream === TOP_STREAM ? screenshotCanvas : undefined,
        ignoredElement: banner.element,
        outline,
        shadowRootOf,
        setEmbedded: (inner, embedded) => post({ type: "embedded", stream: inner, embedded }),
        isFrameShareable(url, isPdf) {
          post({ type: "frame", url, isPdf });
          return shareableFrames.has(url);
        },
        fetchStyle: (url) =>
          new Promise((resolve) => {
            pendingStyles.set(url, resolve);
            post({ type: "style", url });
          }),
      };
      for (const wait of stream === TOP_STREAM ? [] : ANNOUNCE_DELAYS_MS) {
        setTimeout(() => recorder || connection.signal.aborted || announceStream(window, stream), wait);
      }
    } else if (message.type === "start" && host) {
      recording.abort();
      recording = new AbortController();
      recorder = record(window, host, recording.signal);
    } else if (message.type === "stop") {
      recording.abort();
    } else if (message.type === "hold") {
      recorder?.setHeld(message.isHeld);
    } else if (message.type === "controller") {
      banner.show(message.name);
    } else if (message.type === "ask") {
      const handlers =
        recorder && !recording.signal.aborted ? createQueryHandlers(recorder, banner) : undefined;
      const answer = attempt(
        () => handlers && Reflect.apply(handlers[message.question], undefined, message.args),
      );
      post({ type: "answer", call: message.call, answer });
    } else if (message.type === "screenshot-done") {
      onScreenshot?.(message.isTaken);
    } else if (message.type === "archived-done") {
      pendingImages.get(message.call)?.(message.isSupplied);
      pendingImages.delete(message.call);
    } else if (message.type === "frame") {
      if (message.isShareable) shareableFrames.add(message.url);
      else shareableFrames.delete(message.url);
    } else if (message.type === "video-snapshots") {
      recorder?.sendVideoSnapshots(message.id);
    } else if (message.type === "style") {
      pendingStyles.get(message.url)?.(message.sheet);
      pendingStyles.delete(message.url);
    }
  });
}
