// Captures one tab, by running a content script in each of its documents and sending their output to one sink.

import type { PrivacyOptions } from "../../../web/mirror/capture/privacy";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { Hold } from "../../../web/relay/source/flow-control";
import type { PictureSource } from "../../../web/relay/source/picture-sender";
import type { Feed, Sink } from "../../../web/relay/source/publisher";
import { serialQueue } from "../../../web/util/async";
import { attempt } from "../../../web/util/attempt";
import { CAPTURE_PORT, type CaptureQueries, type FromPage, type ToPage } from "../../shared/capture-port";
import { hideVaultSecrets, hideVaultSecretsInUrl } from "../../shared/redact";
import { listen } from "../platform/scoped";
import { withSiteUrl } from "../platform/site-url";
import { screenshotCanvas } from "./canvas-screenshot";
import { isFrameShareable } from "./frame-addresses";
import { PageArchive } from "./page-archive";
import { redactBatch } from "./redact-batch";
import { readImage, readStyle, refetch } from "./refetch";
import { takePicture } from "./tab-picture";

/** How many documents of a tab are captured. Further frames stay blank. */
const MAX_DOCUMENTS = 256;
const ANSWER_TIMEOUT_MS = 3000;
/** How long remote control waits for a capture to start. */
export const CAPTURE_WAIT_MS = 3000;

interface CaptureOptions {
  sink: Sink;
  privacy: PrivacyOptions;
  /** Whether a URL may be captured. Asked for the top document and each frame, before anything is read. */
  allows(url: string): boolean;
  /** Called once the keyframe has been sent. */
  onLive(capture: TabCapture): void;
  /** Called when the owner presses End control on the page's banner. */
  onEndControl(): void;
  /** Called when the top document goes away. */
  onGone(): void;
}

/** A running capture, as remote control uses it. */
export interface TabCapture {
  /** The top document. A new capture of it starts for each keyframe, as when a viewer joins. */
  documentId: string;
  feed: Feed;
  pictures: PictureSource;
  /** Calls a method in a stream's document. Undefined if the stream is stopped. Rejects on a timeout. */
  ask<Name extends keyof CaptureQueries>(
    stream: number,
    question: Name,
    ...args: Parameters<CaptureQueries[Name]>
  ): Promise<ReturnType<CaptureQueries[Name]> | undefined>;
  /** The stream whose document embeds this one. */
  parentOf(stream: number): number | undefined;
  /** Shows the banner that names the controller, or removes it for null. */
  showController(name: string | null): void;
}

/** The connection to one document's recorder. */
interface Stream {
  post(message: ToPage): void;
  hold: Hold;
  /** Aborts when this run of its recorder ends. */
  run: AbortController;
  /** The stream that embeds it, or itself for the top document. Undefined while it is stopped. */
  parent?: number;
}

/**
 * Streams the tab's current top document and its frames, until `signal` aborts or that document goes.
 * Rejects if Chrome refuses injection.
 */
export async function captureTab(tabId: number, options: CaptureOptions, signal: AbortSignal): Promise<void> {
  const { sink, privacy, allows } = options;
  const top = await chrome.webNavigation.getFrame({ tabId, frameId: 0 });
  const { url: pageUrl } = await withSiteUrl({ id: tabId, url: top?.url ?? "" });
  if (!top || !allows(pageUrl)) throw new Error("this page cannot be shared");
  signal.throwIfAborted();
  const streams = new Map<number, Stream>();
  const attached = new Set<string>();
  const feed = sink.open(({ stream, id }) => streams.get(stream)?.post({ type: "video-snapshots", id }));
  const pendingCalls = new Map<number, (answer: unknown) => void>();
  const archive = new PageArchive(tabId, signal);
  const inOrder = serialQueue();
  let lastCallId = 0;
  let isLive = false;

  const allowsDocument = (url: string) => allows(url.replace(/^blob:/, ""));
  const pictureTarget = { tabId, documentId: top.documentId, privacy, allows: allowsDocument };
  const capture: TabCapture = {
    documentId: top.documentId,
    feed,
    pictures: { keyframeId: feed.keyframeId, take: () => takePicture(pictureTarget) },
    parentOf: (streamId) => streams.get(streamId)?.parent,
    showController: (name) => streams.get(TOP_STREAM)?.post({ type: "controller", name }),
    ask: (streamId, question, ...args) =>
      new Promise((resolve, reject) => {
        const stream = streams.get(streamId);
        if (stream?.parent === undefined || signal.aborted) return resolve(undefined);
        const call = ++lastCallId;
        const ended = AbortSignal.any([signal, stream.run.signal]);
        const timer = setTimeout(
          () => pendingCalls.delete(call) && reject(new Error("the page is busy")),
          ANSWER_TIMEOUT_MS,
        );
        const finish = (answer?: unknown) => {
          clearTimeout(timer);
          pendingCalls.delete(call);
          ended.onabort = null;
          resolve((answer ?? undefined) as never);
        };
        ended.onabort = () => finish();
        pendingCalls.set(call, finish);
        stream.post({ type: "ask", call, question, args });
      }),
  };

  /** Starts a stream under `parent`, or stops it for undefined. Either way, its frames' streams stop. */
  function setRunning(streamId: number, parent: number | undefined): void {
    const stream = streams.get(streamId);
    if (!stream) return;
    stream.run.abort();
    stream.run = new AbortController();
    stream.parent = parent;
    feed.setBacklog?.(streamId, undefined);
    for (const [childId, { parent: childParent }] of streams) {
      if (childParent === streamId && childId !== streamId) setRunning(childId, undefined);
    }
    stream.post({ type: parent === undefined ? "stop" : "start" });
  }

  async function receive(streamId: number, stream: Stream, message: FromPage): Promise<void> {
    if (stream.parent === undefined) return;
    if (typeof message === "string") {
      // A compromised document must not be able to write to another's stream.
      if (message.startsWith(`[${streamId},`)) feed.send(redactBatch(JSON.parse(message)), stream.hold);
      if (!isLive) options.onLive(capture);
      isLive = true;
      return;
    }
    const scope = { page: pageUrl, allows, signal: AbortSignal.any([signal, stream.run.signal]) };
    if (message.type === "resource") {
      const origin = message.origin && hideVaultSecretsInUrl(message.origin);
      const add = async () => {
        const fetched = await refetch(message.url, scope);
        if (fetched) await feed.addAsset(streamId, message.resource, fetched.content, scope.signal, origin);
      };
      // Content that the page read may be one of a canvas's frames, of which the last must be added last.
      await (message.url.startsWith("data:") ? inOrder(add) : add());
    } else if (message.type === "archived") {
      const image = await readImage(message.url, archive, scope);
      const origin = hideVaultSecretsInUrl(message.url);
      if (image) await feed.addAsset(streamId, message.resource, image, scope.signal, origin);
      stream.post({ type: "archived-done", call: message.call, isSupplied: image !== undefined });
    } else if (message.type === "screenshot") {
      const locateCanvas = async () => {
        const found =
          streamId === TOP_STREAM && (await capture.ask(streamId, "canvasVisibility", message.id));
        return found && hideVaultSecrets(found.text) === found.text
          ? { ...found, text: undefined }
          : undefined;
      };
      const image = await screenshotCanvas(tabId, locateCanvas).catch(() => undefined);
      if (image) await feed.addAsset(streamId, message.resource, image, scope.signal);
      stream.post({ type: "screenshot-done", isTaken: image !== undefined });
    } else if (message.type === "answer") {
      pendingCalls.get(message.call)?.(message.answer);
    } else if (message.type === "backlog") {
      feed.setBacklog?.(streamId, message.since);
    } else if (message.type === "frame") {
      const { url, isPdf } = message;
      const isShareable = await isFrameShareable(tabId, url, isPdf, allowsDocument).catch(() => false);
      stream.post({ type: "frame", url, isShareable });
    } else if (message.type === "end-control") {
      options.onEndControl();
    } else if (message.type === "style") {
      stream.post({ ...message, sheet: await readStyle(message.url, archive, scope) });
    } else if (message.stream !== TOP_STREAM) {
      setRunning(message.stream, message.embedded ? streamId : undefined);
    }
  }

  /** Injects the recorder into a document, and connects to it as stream `streamId`. */
  async function attach(documentId: string, streamId: number): Promise<void> {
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
    const stream: Stream = {
      post,
      hold: (isHeld) => post({ type: "hold", isHeld }),
      run: new AbortController(),
    };
    streams.set(streamId, stream);
    signal.addEventListener("abort", disconnect);
    port.onMessage.addListener((message: FromPage) => void receive(streamId, stream, message));
    port.onDisconnect.addListener(() => {
      // Reading the error tells Chrome that it was expected.
      void chrome.runtime.lastError;
      signal.removeEventListener("abort", disconnect);
      setRunning(streamId, undefined);
      streams.delete(streamId);
      attached.delete(documentId);
      if (streamId === TOP_STREAM) options.onGone();
    });
    post({ type: "assign", stream: streamId, privacy });
    if (streamId === TOP_STREAM) setRunning(streamId, streamId);
  }

  function attachFrame(frame: { frameId: number; documentId: string; url: string }): void {
    // A document with no address of its own was written by its parent, which has been asked about.
    const url = frame.url.replace(/^blob:/, "");
    if (frame.frameId === 0 || (!/^(about:|data:|null\/)/.test(url) && !allows(url))) return;
    // Random, so that a frame cannot claim to hold one that the owner has blocked.
    const streamId = 1 + ((crypto.getRandomValues(new Uint32Array(1))[0] ?? 0) >>> 1);
    // Frames come and go, and Chrome keeps some from us: such a frame stays blank.
    attach(frame.documentId, streamId).catch(() => undefined);
  }

  await attach(top.documentId, TOP_STREAM);
  if (signal.aborted) return;
  listen(chrome.webNavigation.onCommitted, (frame) => frame.tabId === tabId && attachFrame(frame), signal);
  for (const frame of (await chrome.webNavigation.getAllFrames({ tabId })) ?? []) attachFrame(frame);
}
