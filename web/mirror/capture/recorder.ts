// Records one window and its same-origin frames as a stream of batches. It connects the tree to the features,
// and decides when to flush.
import { isDocument, isElement, localName } from "../dom";
import { type Batch, changesLayout, Op } from "../protocol/ops";
import { trackAnimations } from "./animations";
import { canvasVisibility } from "./canvas-visibility";
import { trackCanvases } from "./canvases";
import type { Context, Feature, Root } from "./context";
import { trackLanguage } from "./document-modes";
import { hasSecretSize } from "./drawn-secrets";
import { trackFields } from "./fields";
import { trackFileDocuments } from "./file-documents";
import { trackFiles } from "./files";
import { trackFonts } from "./fonts";
import { trackFrames } from "./frames";
import { trackHighlights } from "./highlights";
import { HOOK_CONTROL_EVENT, HOOK_EVENT, HookControl, type HookEvent } from "./hook-events";
import type { RecorderHost } from "./host";
import { trackImages } from "./images";
import { trackLayoutSamples } from "./layout-samples";
import { trackMedia } from "./media";
import { trackOutline } from "./outline";
import { trackPluginImages } from "./plugins";
import { blockedStyle, Privacy } from "./privacy";
import { trackRegisteredProperties } from "./registered-properties";
import { Resources } from "./resources";
import { trackScrolling } from "./scrolling";
import { filterSecrets } from "./secret-ops";
import { SelectorMatches } from "./selector-matches";
import { trackShadowRoots } from "./shadow-roots";
import { trackSheets } from "./sheets";
import { trackStates } from "./states";
import { StylePolicy } from "./style-policy";
import { SMIL_TAGS, trackSvgClocks } from "./svg-clocks";
import { Tree } from "./tree";
import { trackUnmirrored } from "./unmirrored";
import { trackUserActivity } from "./user-activity";

/** Changes that come sooner than this after a flush wait, and are sent together. */
const MIN_FLUSH_INTERVAL_MS = 30;
/** They go with the next change after that, while their nodes are in the CPU's cache, or else after this long. */
const MAX_FLUSH_INTERVAL_MS = 45;
const POLL_INTERVAL_MS = 500;
/** A held recorder still flushes this often, which bounds the mutation records that it keeps. */
const MAX_HOLD_MS = 10_000;
/** A page whose last change was sent within this time is likely to have a frame coming. */
const CHANGING_MS = 100;

export type Recorder = ReturnType<typeof record>;

/** Starts recording. Sends the first batch before it returns, and stops for good when `signal` aborts. */
export function record(view: Window, host: RecorderHost, signal: AbortSignal) {
  let batch: Batch = [host.stream];
  let afterSend: (() => void)[] = [];
  let scheduled = false;
  let flushTimer: ReturnType<typeof setTimeout> | undefined;
  let flushedAt = 0;
  let ready = false;
  let isHeld = false;
  let hasBacklog = false;

  // A hidden tab gets no animation frames and slow timers, but its messages are never held back.
  const channel = new MessageChannel();
  channel.port1.onmessage = flushUnlessHeld;
  function scheduleFlush(): void {
    scheduled = true;
    channel.port2.postMessage(0);
  }
  function requestFlush(): void {
    if (scheduled) return;
    const elapsed = performance.now() - flushedAt;
    if (elapsed >= MIN_FLUSH_INTERVAL_MS || view.document.hidden) scheduleFlush();
    else flushTimer ??= setTimeout(flushUnlessHeld, MAX_FLUSH_INTERVAL_MS - elapsed);
  }

  // Between a change and its frame, a read would force a layout. Right after the frame it finds one.
  const awaitingLayout = new Set<() => void>();
  const frameChannel = new MessageChannel();
  frameChannel.port1.onmessage = runAwaitingLayout;
  function afterLayout(action: () => void): void {
    // An action that is still waiting shows that no frames come, as in a frame that is off screen.
    const isFrameComing =
      !awaitingLayout.has(action) && !view.document.hidden && performance.now() - flushedAt < CHANGING_MS;
    awaitingLayout.add(action);
    if (isFrameComing) view.requestAnimationFrame(() => frameChannel.port2.postMessage(0));
    else runAwaitingLayout();
  }
  function runAwaitingLayout(): void {
    if (signal.aborted) return;
    scheduled = true;
    try {
      for (const action of awaitingLayout) if (awaitingLayout.delete(action)) action();
    } finally {
      flushUnlessHeld();
    }
  }

  const privacy = new Privacy(host.privacy);
  const selectors = new SelectorMatches();
  const baseContext = {
    host,
    window: view,
    signal,
    afterSend(action: () => void): void {
      afterSend.push(action);
      requestFlush();
    },
  };
  const context: Context = {
    ...baseContext,
    privacy,
    resources: new Resources(baseContext),
    selectors,
    declaredProperties: new Set(),
    stylePolicy: new StylePolicy(),
    customStates: new Set(),
    declaredFonts: new Set(),
    changeCount: 0,
    fetchingSheets: 0,
    idOf: (node) => (node && privacy.matched.get(node as Element) !== "block" && tree.ids.get(node)) || 0,
    newId: () => tree.newId(),
    watchEditor: (element) => secrets.watchEditor(element),
    emit(op) {
      batch.push(op);
      if (changesLayout(op)) context.changeCount++;
      requestFlush();
    },
    requestFlush,
    afterLayout,
  };

  const byTag = new Map<string, Feature[]>();
  function featuresOf(tag: string): Feature[] {
    let found = byTag.get(tag);
    if (!found) {
      const key = tag.includes("-") ? "-" : tag;
      found = features.filter(({ tags }) => tags?.includes(key) || tags?.includes("*"));
      byTag.set(tag, found);
    }
    return found;
  }
  const tree = new Tree(context, {
    element(element, tag, id, isHtml) {
      // Of the tags that features track, only `style`, `foreignObject` and SVG's animations count outside HTML.
      if (!isHtml && tag !== "style" && tag !== "foreignObject" && !SMIL_TAGS.includes(tag)) return;
      for (const feature of featuresOf(tag)) feature.element?.(element, id, tag);
    },
    changed(element) {
      for (const feature of featuresOf(localName(element))) feature.changed?.(element);
    },
    removed(element) {
      for (const feature of featuresOf(localName(element))) feature.removed?.(element);
    },
    root: listen,
  });
  const frameStreams = new Map<Element, number>();
  const media = trackMedia(context);
  const secrets = filterSecrets(context, tree);
  const scrolling = trackScrolling(context, tree);
  const features: Feature[] = [
    trackShadowRoots(context, tree),
    trackPluginImages(context, (element) => tree.resend(element)),
    trackFrames(context, tree, frameStreams),
    trackUnmirrored(context, frameStreams),
    trackSheets(context, tree),
    trackImages(context),
    trackFonts(context),
    trackCanvases(context),
    trackFileDocuments(context),
    media,
    trackFields(context),
    trackFiles(context),
    secrets,
    trackStates(context, tree),
    trackLanguage(context),
    selectors.track(context),
    trackHighlights(context),
    trackRegisteredProperties(context),
    trackAnimations(context, tree),
    trackSvgClocks(context),
    trackUserActivity(context, flush),
    trackOutline(context),
    // These two describe the layout that all ops before them make, so they come last.
    scrolling,
    trackLayoutSamples(context, tree, scrolling),
  ];
  const flushing = features.filter(({ flush }) => flush);
  const eventTypes = new Set(features.flatMap(({ events }) => Object.keys(events ?? {})));

  function onEvent(event: Event): void {
    for (const { events } of features) events?.[event.type]?.(event.target as Element, event);
  }
  function onHookEvent(event: Event): void {
    const { target, detail } = event as FocusEvent;
    for (const { hookEvents } of features)
      hookEvents?.[detail as HookEvent]?.(target as Node, event as FocusEvent);
  }
  function listen(root: Root, until: AbortSignal): void {
    const options = { capture: true, passive: true, signal: until };
    root.addEventListener(HOOK_EVENT, onHookEvent, options);
    for (const type of eventTypes) root.addEventListener(type, onEvent, options);
    const realm = isDocument(root) && root.defaultView;
    if (realm) {
      context.resources.observe(realm, until);
      const setHooks = (detail: number) =>
        view.dispatchEvent(new UIEvent(HOOK_CONTROL_EVENT, { detail, view: realm }));
      setHooks(HookControl.On);
      until.addEventListener("abort", () => setHooks(HookControl.Off));
    }
    for (const feature of features) feature.root?.(root, until);
  }

  function setBacklog(exists: boolean): void {
    if (exists !== hasBacklog) host.onBacklog?.(exists ? Date.now() : undefined);
    hasBacklog = exists;
  }

  function flushUnlessHeld(): void {
    if (!isHeld || performance.now() - flushedAt > MAX_HOLD_MS) flush();
    else if (!signal.aborted) {
      [scheduled, flushTimer] = [false, undefined];
      setBacklog(true);
    }
  }

  function flush(): void {
    if (signal.aborted) return;
    scheduled = true;
    clearTimeout(flushTimer);
    flushTimer = undefined;
    let caughtUp = true;
    try {
      caughtUp = tree.flush();
      for (const feature of flushing) feature.flush?.();
      if (caughtUp && !ready) {
        ready = true;
        for (const feature of features) feature.ready?.();
        context.resources.poll();
        batch.push([Op.Ready]);
      }
    } finally {
      const [ops, actions] = [batch, afterSend];
      [batch, afterSend, scheduled] = [[host.stream], [], false];
      if (ops.length > 1) {
        flushedAt = performance.now();
        host.send(secrets.redact(ops));
      }
      setBacklog(!caughtUp);
      for (const action of actions) action();
      if (!caughtUp && !scheduled) scheduleFlush();
    }
  }

  const blockedStyles = new WeakMap<Element, string>();
  function poll(): void {
    for (const feature of features) feature.poll?.();
    context.resources.poll();
    for (const [element, mode] of privacy.matched) {
      const style = mode === "block" ? blockedStyle(element) : undefined;
      if (style === undefined || style === blockedStyles.get(element)) continue;
      blockedStyles.set(element, style);
      context.emit([Op.Attribute, tree.ids.get(element) ?? 0, "style", style]);
    }
  }
  const pollTimer = setInterval(() => afterLayout(poll), POLL_INTERVAL_MS);
  signal.addEventListener("abort", () => {
    clearInterval(pollTimer);
    channel.port1.close();
    frameChannel.port1.close();
  });

  scheduled = true;
  tree.addDocument(view.document, null);
  flush();

  /** Returns the mirrored element with this id, unless it is blocked. */
  function elementOf(wanted: number): Element | undefined {
    for (const [node, id] of tree.ids)
      if (id === wanted) return context.idOf(node) && isElement(node) ? node : undefined;
    return undefined;
  }
  return {
    elementOf,
    idOf: (element: Element) => tree.ids.get(element),
    /** While held, changes are merged and kept, since the link cannot carry them yet. */
    setHeld(held: boolean): void {
      isHeld = held;
      if (!held && hasBacklog) requestFlush();
    },
    /** Each mirrored frame, with its stream if it has one of its own. */
    frames: frameStreams as ReadonlyMap<Element, number>,
    isBlocked: (element: Element) => privacy.isBlocked(element),
    hidesText: (element: Element) => privacy.isMasked(element) || hasSecretSize(element),
    canvasVisibility(id: number) {
      const canvas = elementOf(id);
      return canvas && canvasVisibility(canvas, context, tree.ids.keys());
    },
    sendVideoSnapshots(id: number): void {
      const element = elementOf(id);
      if (element) media.sendVideoSnapshots(element);
    },
  };
}
