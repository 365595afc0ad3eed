// Captures one tab: a content script in each of its documents, all feeding one sink.

import type { PrivacyOptions } from "../../../web/mirror/capture/privacy";
import { TOP_STREAM } from "../../../web/mirror/protocol/ops";
import type { Feed, Sink } from "../../../web/relay/source/publisher";
import { attempt } from "../../../web/util/attempt";
import { CAPTURE_PORT, type FromPage, type Questions, type ToPage } from "../../shared/capture-port";
import { hideVaultSecretsInUrl } from "../../shared/redact";
import { screenshotCanvas } from "./canvas-screenshot";
import { redactBatch } from "./redact-batch";
import { refetch, refetchStyle } from "./refetch";

/** Further frames stay blank. */
const MAX_DOCUMENTS = 256;
const ANSWER_TIMEOUT_MS = 3000;

export interface CaptureOptions {
  sink: Sink;
  privacy: PrivacyOptions;
  /** Asked for the top document and for each frame, before anything is read. */
  allows(url: string): boolean;
  /** The keyframe has been sent. */
  onLive(capture: TabCapture): void;
  /** The owner pressed the button on the banner. */
  onEndControl(): void;
  /** The top document went away. */
  onGone(): void;
}

/** A running capture, as remote control uses it. */
export interface TabCapture {
  feed: Feed;
  /** Resolves to nothing if that stream is not running, and rejects if its page does not answer. */
  ask<Name extends keyof Questions>(
    stream: number,
    question: Name,
    ...args: Parameters<Questions[Name]>
  ): Promise<ReturnType<Questions[Name]> | undefined>;
  parentOf(stream: number): number | undefined;
  showController(name: string | null): void;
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
  const { sink, privacy, allows } = options;
  const top = await chrome.webNavigation.getFrame({ tabId, frameId: 0 });
  if (!top || !allows(top.url)) throw new Error("this page cannot be shared");
  signal.throwIfAborted();
  const streams = new Map<number, Stream>();
  const attached = new Set<string>();
  const feed = sink.open(({ stream, id }) => streams.get(stream)?.post({ type: "stills", id }));
  const calls = new Map<number, (answer: unknown) => void>();
  let lastCall = 0;
  let live = false;

  const capture: TabCapture = {
    feed,
    parentOf: (number) => streams.get(number)?.parent,
    showController: (name) => streams.get(TOP_STREAM)?.post({ type: "controller", name }),
    ask: (number, question, ...args) =>
      new Promise((resolve, reject) => {
        const stream = streams.get(number);
        if (stream?.parent === undefined || signal.aborted) return resolve(undefined);
        const call = ++lastCall;
        const over = AbortSignal.any([signal, stream.run.signal]);
        const timer = setTimeout(
          () => calls.delete(call) && reject(new Error("the page is busy")),
          ANSWER_TIMEOUT_MS,
        );
        const finish = (answer?: unknown) => {
          clearTimeout(timer);
          calls.delete(call);
          over.onabort = null;
          resolve((answer ?? undefined) as never);
        };
        over.onabort = () => finish();
        calls.set(call, finish);
        stream.post({ type: "ask", call, question, args });
      }),
  };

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
      if (message.startsWith(`[${number},`)) feed.send(redactBatch(JSON.parse(message)));
      if (!live) options.onLive(capture);
      live = true;
      return;
    }
    const reach = { page: top?.url ?? "", allows, signal: AbortSignal.any([signal, stream.run.signal]) };
    if (message.type === "resource") {
      const found = await refetch(message.url, reach);
      if (found)
        await feed.addAsset(
          number,
          message.resource,
          found.content,
          reach.signal,
          message.origin && hideVaultSecretsInUrl(message.origin),
        );
    } else if (message.type === "photograph") {
      const expose = async () =>
        number === TOP_STREAM ? capture.ask(number, "exposure", message.id) : undefined;
      const picture = await screenshotCanvas(tabId, expose).catch(() => undefined);
      if (picture) await feed.addAsset(number, message.resource, picture, reach.signal);
      stream.post({ type: "photographed", isTaken: picture !== undefined });
    } else if (message.type === "answer") {
      calls.get(message.call)?.(message.answer);
    } else if (message.type === "end-control") {
      options.onEndControl();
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
