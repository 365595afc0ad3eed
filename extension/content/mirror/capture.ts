// Runs the recorder in one document for the worker, and lends it an extension's powers.

import type { RecorderHost, StyleText } from "../../../web/mirror/capture/context";
import { announceStream } from "../../../web/mirror/capture/frames";
import { type Recorder, record } from "../../../web/mirror/capture/recorder";
import { MAX_ASSET_BYTES } from "../../../web/mirror/protocol/assets";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import { attempt } from "../../../web/util/attempt";
import type { FromPage, ToPage } from "../../shared/capture-port";
import { shadowRootOf } from "../dom/shadow-roots";
import { Banner } from "./banner";
import { answers } from "./input-targets";

/** A frame's parent may not be listening yet, so the frame names itself again after these waits. */
const INTRODUCE_AFTER_MS = [0, 100, 400, 1500, 5000];

export function serveCapture(port: chrome.runtime.Port): void {
  // The parent's recorder takes care of a same-origin frame.
  if (attempt(() => window.frameElement)) {
    port.disconnect();
    return;
  }
  const life = new AbortController();
  const styles = new Map<string, (sheet: StyleText | undefined) => void>();
  let run = new AbortController();
  let host: RecorderHost | undefined;
  let onPhotographed: ((isTaken: boolean) => void) | undefined;
  let recorder: Recorder | undefined;

  const post = (message: FromPage) => life.signal.aborted || port.postMessage(message);
  const banner = new Banner(() => post({ type: "end-control" }));
  const end = () => {
    banner.show(null);
    run.abort();
    life.abort();
    port.disconnect();
  };
  port.onDisconnect.addListener(end);
  addEventListener("pagehide", (event) => event.isTrusted && end(), { signal: life.signal });

  function supply(resource: number, content: Blob | string, origin?: string): void {
    if (typeof content === "string") post({ type: "resource", resource, url: content, origin });
    else if (content.size <= MAX_ASSET_BYTES) {
      // Ports carry only JSON. A FileReader encodes off the main thread.
      const { signal } = run;
      const reader = new FileReader();
      reader.onload = () => signal.aborted || supply(resource, reader.result as string, origin);
      reader.readAsDataURL(content);
    }
  }

  const photograph = (id: number, resource: number) =>
    new Promise<boolean>((resolve) => {
      onPhotographed = resolve;
      post({ type: "photograph", id, resource });
    });

  port.onMessage.addListener((message: ToPage) => {
    if (message.type === "assign") {
      const { stream, privacy } = message;
      host = {
        stream,
        privacy,
        send: (batch) => post(JSON.stringify(batch)),
        supply,
        screenshotCanvas: stream === TOP_STREAM ? photograph : undefined,
        ignoredElement: banner.element,
        shadowRootOf,
        setEmbedded: (inner, embedded) => post({ type: "embedded", stream: inner, embedded }),
        fetchStyle: (url) =>
          new Promise((resolve) => {
            styles.set(url, resolve);
            post({ type: "style", url });
          }),
      };
      for (const wait of stream === TOP_STREAM ? [] : INTRODUCE_AFTER_MS) {
        setTimeout(() => recorder || life.signal.aborted || announceStream(window, stream), wait);
      }
    } else if (message.type === "start" && host) {
      run.abort();
      run = new AbortController();
      recorder = record(window, host, run.signal);
    } else if (message.type === "stop") {
      run.abort();
    } else if (message.type === "controller") {
      banner.show(message.name);
    } else if (message.type === "ask") {
      const questions = recorder && !run.signal.aborted ? answers(recorder, banner) : undefined;
      const answer = attempt(
        () => questions && Reflect.apply(questions[message.question], undefined, message.args),
      );
      post({ type: "answer", call: message.call, answer });
    } else if (message.type === "photographed") {
      onPhotographed?.(message.isTaken);
    } else if (message.type === "stills") {
      recorder?.sendVideoSnapshots(message.id);
    } else if (message.type === "style") {
      styles.get(message.url)?.(message.sheet);
      styles.delete(message.url);
    }
  });
}
