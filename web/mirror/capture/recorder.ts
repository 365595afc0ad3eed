// Records one window and its same-origin frames as a stream of batches: wires the tree to the
// features, and decides when to flush.
import { isDocument, isElement, localName } from "../dom";
import { type Batch, Op } from "../protocol/ops";
import { animations } from "./animations";
import { type Exposure, exposureOf } from "./canvas-visibility";
import { canvases } from "./canvases";
import type { Context, Feature, RecorderHost, Root } from "./context";
import { fields } from "./fields";
import { fonts } from "./fonts";
import { frames } from "./frames";
import { images } from "./images";
import { MediaFeature } from "./media";
import { presence } from "./presence";
import { blockedStyle, Privacy } from "./privacy";
import { Resources } from "./resources";
import { scrolling } from "./scrolling";
import { shadows } from "./shadows";
import { sheets } from "./sheets";
import { SIGNAL_EVENT, type Signal, SWITCH_EVENT, Switch } from "./signals";
import { states } from "./states";
import { Tree } from "./tree";

/** Changes that follow a flush this closely wait and go together. */
const FLUSH_GAP_MS = 30;
const AUDIT_MS = 500;

export interface Recorder {
  /** The mirrored node with this id, unless it is blocked. */
  nodeOf(id: number): Node | undefined;
  /** Whether the owner keeps this element, or one around it, from watchers. */
  isBlocked(element: Element): boolean;
  /** Each mirrored frame, with its stream if it has one of its own. */
  frames: ReadonlyMap<Element, number>;
  exposureOf(id: number): Exposure | undefined;
  /** A viewer cannot play this media element, so send pictures of it. */
  sendStills(id: number): void;
}

/** Sends the first batch before it returns, and stops for good when `signal` aborts. */
export function record(view: Window, host: RecorderHost, signal: AbortSignal): Recorder {
  let batch: Batch = [host.stream];
  let afterSend: (() => void)[] = [];
  let scheduled = false;
  let flushedAt = 0;
  let ready = false;

  // A hidden tab gets no animation frames and slow timers, but its messages are never held back.
  const channel = new MessageChannel();
  channel.port1.onmessage = flush;
  function schedule(wait: number): void {
    if (scheduled) return;
    scheduled = true;
    if (wait > 0 && !view.document.hidden) setTimeout(flush, wait);
    else channel.port2.postMessage(0);
  }
  const wake = () => scheduled || schedule(flushedAt + FLUSH_GAP_MS - performance.now());

  const privacy = new Privacy(host.privacy);
  const shell = {
    host,
    window: view,
    signal,
    afterSend(action: () => void): void {
      afterSend.push(action);
      wake();
    },
  };
  const context: Context = {
    ...shell,
    privacy,
    resources: new Resources(shell),
    customStates: new Set(),
    declaredFonts: new Set(),
    idOf: (node) => (node && privacy.covered.get(node as Element) !== "block" && tree.ids.get(node)) || 0,
    newId: () => tree.newId(),
    emit(op) {
      batch.push(op);
      wake();
    },
    wake,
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
      // Of the names that features look for, only `style` means the same outside HTML.
      if (!isHtml && tag !== "style") return;
      for (const feature of featuresOf(tag)) feature.element?.(element, id, tag);
    },
    changed(element) {
      for (const feature of featuresOf(localName(element))) feature.changed?.(element);
    },
    forget(element) {
      for (const feature of featuresOf(localName(element))) feature.forget?.(element);
    },
    root: listen,
  });
  const framed = new Map<Element, number>();
  const media = new MediaFeature(context);
  const features: Feature[] = [
    shadows(context, tree),
    frames(context, tree, framed),
    sheets(context, tree),
    images(context),
    fonts(context),
    canvases(context, tree),
    media,
    fields(context),
    states(context, tree),
    animations(context, tree),
    presence(context, flush),
    scrolling(context),
  ];
  const eventTypes = new Set(features.flatMap(({ events }) => Object.keys(events ?? {})));

  function onEvent(event: Event): void {
    for (const { events } of features) events?.[event.type]?.(event.target as Element, event);
  }
  function onSignal(event: Event): void {
    const { target, detail } = event as FocusEvent;
    for (const { signals } of features) signals?.[detail as Signal]?.(target as Node, event as FocusEvent);
  }
  function listen(root: Root, until: AbortSignal): void {
    const options = { capture: true, passive: true, signal: until };
    root.addEventListener(SIGNAL_EVENT, onSignal, options);
    for (const type of eventTypes) root.addEventListener(type, onEvent, options);
    const realm = isDocument(root) && root.defaultView;
    if (realm) {
      context.resources.observe(realm, until);
      const turn = (detail: number) => view.dispatchEvent(new UIEvent(SWITCH_EVENT, { detail, view: realm }));
      turn(Switch.On);
      until.addEventListener("abort", () => turn(Switch.Off));
    }
    for (const feature of features) feature.root?.(root, until);
  }

  function flush(): void {
    if (signal.aborted) return;
    scheduled = true;
    let caughtUp = true;
    try {
      caughtUp = tree.flush();
      for (const feature of features) feature.flush?.();
      if (caughtUp && !ready) {
        ready = true;
        for (const feature of features) feature.ready?.();
        context.resources.audit();
        batch.push([Op.Ready]);
      }
    } finally {
      const [ops, actions] = [batch, afterSend];
      [batch, afterSend, scheduled] = [[host.stream], [], false];
      if (ops.length > 1) {
        flushedAt = performance.now();
        host.send(ops);
      }
      for (const action of actions) action();
      if (!caughtUp) schedule(0);
    }
  }

  const blockedStyles = new WeakMap<Element, string>();
  const audit = setInterval(() => {
    for (const feature of features) feature.audit?.();
    context.resources.audit();
    for (const [element, cover] of privacy.covered) {
      const style = cover === "block" ? blockedStyle(element) : undefined;
      if (style === undefined || style === blockedStyles.get(element)) continue;
      blockedStyles.set(element, style);
      context.emit([Op.Attribute, tree.ids.get(element) ?? 0, "style", style]);
    }
  }, AUDIT_MS);
  signal.addEventListener("abort", () => {
    clearInterval(audit);
    channel.port1.close();
  });

  scheduled = true;
  tree.addDocument(view.document, null);
  flush();

  function nodeOf(wanted: number): Node | undefined {
    for (const [node, id] of tree.ids) if (id === wanted) return context.idOf(node) ? node : undefined;
    return undefined;
  }
  return {
    nodeOf,
    frames: framed,
    isBlocked: (element) => privacy.isBlocked(element),
    exposureOf(id) {
      const node = nodeOf(id);
      return node && isElement(node) ? exposureOf(node, context, tree.ids.keys()) : undefined;
    },
    sendStills(id) {
      const node = nodeOf(id);
      if (node && isElement(node)) media.sendStills(node);
    },
  };
}
