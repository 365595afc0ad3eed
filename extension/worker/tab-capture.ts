// Captures one tab: a content script in each of its documents, all feeding one publisher.

import { attempt } from "../../web/mirror/attempt";
import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import { TOP_STREAM } from "../../web/mirror/protocol/ops";
import type { Publisher } from "../../web/mirror/source/publisher";
import { CAPTURE_PORT, type FromPage, type ToPage } from "../content/port";
import { refetch, refetchStyle } from "./refetch";

/** Further frames stay blank. */
const MAX_DOCUMENTS = 256;

export interface CaptureOptions {
  publisher: Publisher;
  privacy: PrivacyOptions;
  /** Asked for the top document and for each frame, before anything is read. */
  allows(url: string): boolean;
  /** The keyframe has been sent. */
  onLive(): void;
  /** The top document went away. */
  onGone(): void;
}

interface Stream {
  post(message: ToPage): void;
  /** Aborts when this run of its recorder ends. */
  run: AbortController;
  /** The stream that embeds it, while one does. */
  parent?: number;
}

/**
 * Streams the tab's current top document and its frames, until `signal` aborts or that document goes.
 * Rejects if Chrome refuses injection.
 */
export async function captureTab(tabId: number, options: CaptureOptions, signal: AbortSignal): Promise<void> {
  const { publisher, privacy, allows } = options;
  const top = await chrome.webNavigation.getFrame({ tabId, frameId: 0 });
  if (!top || !allows(top.url)) throw new Error("this page cannot be shared");
  signal.throwIfAborted();
  const streams = new Map<number, Stream>();
  const attached = new Set<string>();
  const feed = publisher.open(({ stream, id }) => streams.get(stream)?.post({ type: "stills", id }));
  let live = false;

  function setRunning(number: number, parent: number | undefined): void {
    const stream = streams.get(number);
    if (!stream) return;
    stream.run.abort();
    stream.run = new AbortController();
    stream.parent = parent;
    for (const [inner, { parent: outer }] of streams) {
      if (outer === number && inner !== number) setRunning(inner, undefined);
    }
    stream.post({ type: parent === undefined ? "stop" : "start" });
  }

  async function receive(number: number, stream: Stream, message: FromPage): Promise<void> {
    if (stream.parent === undefined) return;
    if (typeof message === "string") {
      // A renderer speaks for its own stream only.
      if (message.startsWith(`[${number},`)) feed.send(message);
      if (!live) options.onLive();
      live = true;
      return;
    }
    const reach = { page: top?.url ?? "", allows, signal: AbortSignal.any([signal, stream.run.signal]) };
    if (message.type === "resource") {
      const found = await refetch(message.url, reach);
      if (found) await feed.supply(number, message.resource, found.content, reach.signal);
    } else if (message.type === "style") {
      stream.post({ ...message, sheet: await refetchStyle(message.url, reach) });
    } else if (message.stream !== TOP_STREAM) {
      setRunning(message.stream, message.embedded ? number : undefined);
    }
  }

  async function attach(documentId: string, number: number): Promise<void> {
    if (attached.has(documentId) || attached.size >= MAX_DOCUMENTS) return;
    const target = { tabId, documentIds: [documentId] };
    await Promise.all([
      chrome.scripting.executeScript({ target, files: ["hooks.js"], world: "MAIN", injectImmediately: true }),
      chrome.scripting.executeScript({ target, files: ["capture.js"], injectImmediately: true }),
    ]);
    if (signal.aborted || attached.has(documentId)) return;
    attached.add(documentId);
    const port = chrome.tabs.connect(tabId, { name: CAPTURE_PORT, documentId });
    const disconnect = () => port.disconnect();
    // The port may have closed a moment before we hear of it.
    const post = (message: ToPage) => attempt(() => port.postMessage(message));
    const stream: Stream = { post, run: new AbortController() };
    streams.set(number, stream);
    signal.addEventListener("abort", disconnect);
    port.onMessage.addListener((message: FromPage) => void receive(number, stream, message));
    port.onDisconnect.addListener(() => {
      // Reading the error tells Chrome that it was expected.
      void chrome.runtime.lastError;
      signal.removeEventListener("abort", disconnect);
      setRunning(number, undefined);
      streams.delete(number);
      attached.delete(documentId);
      if (number === TOP_STREAM) options.onGone();
    });
    post({ type: "assign", stream: number, privacy });
    if (number === TOP_STREAM) setRunning(number, number);
  }

  function attachFrame(frame: { frameId: number; documentId: string; url: string }): void {
    // A document with no address of its own was written by its parent, which has been asked about.
    const url = frame.url.replace(/^blob:/, "");
    if (frame.frameId === 0 || (!/^(about:|data:|null\/)/.test(url) && !allows(url))) return;
    // Random, so that a frame cannot claim to hold one that the owner has blocked.
    const number = 1 + ((crypto.getRandomValues(new Uint32Array(1))[0] ?? 0) >>> 1);
    // Frames come and go, and Chrome keeps some from us: such a frame stays blank.
    attach(frame.documentId, number).catch(() => undefined);
  }

  await attach(top.documentId, TOP_STREAM);
  if (signal.aborted) return;
  const onCommitted = (frame: chrome.webNavigation.WebNavigationTransitionCallbackDetails) => {
    if (frame.tabId === tabId) attachFrame(frame);
  };
  chrome.webNavigation.onCommitted.addListener(onCommitted);
  signal.addEventListener("abort", () => chrome.webNavigation.onCommitted.removeListener(onCommitted));
  for (const frame of (await chrome.webNavigation.getAllFrames({ tabId })) ?? []) attachFrame(frame);
}
