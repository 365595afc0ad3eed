// Tracks frames. A same-origin document joins this stream. A cross-origin one has its own recorder, which
// announces its stream id to the parent and starts only if its frame is mirrored here.
import { documentIn, isDocument } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { PLUGIN_TAGS } from "./plugins";
import type { Tree } from "./tree";

const ANNOUNCEMENT = /^\{"fsbMirrorStream":(\d{1,10})\}$/;

/** Tells the parent this cross-origin frame's stream id. Only a message shows which iframe a window is in. */
export function announceStream(view: Window, stream: number): void {
  view.parent.postMessage(JSON.stringify({ fsbMirrorStream: stream }), "*");
}

/** Keeps `streams` filled with each mirrored frame and its stream id, or 0 if it has no stream of its own. */
export function trackFrames(context: Context, tree: Tree, streams: Map<Element, number>): Feature {
  const announced = new WeakMap<object, number>();

  function setStream(frame: Element, stream: number): void {
    const previous = streams.get(frame);
    if (previous === stream) return;
    streams.set(frame, stream);
    if (previous) context.host.setEmbedded?.(previous, false);
    if (!stream) return;
    context.emit([Op.Frame, context.idOf(frame), stream]);
    context.afterSend(() => streams.get(frame) === stream && context.host.setEmbedded?.(stream, true));
  }

  function check(element: Element): void {
    const frame = element as HTMLIFrameElement;
    if (!streams.has(frame)) return;
    const [contentDocument, { contentWindow }] = [documentIn(frame), frame];
    if (contentDocument) {
      setStream(frame, 0);
      if (tree.inner.get(frame) !== contentDocument) tree.addDocument(contentDocument, frame);
    } else {
      tree.dropInner(frame);
      const stream = contentWindow && !context.privacy.isMasked(frame) && announced.get(contentWindow);
      setStream(frame, stream || 0);
    }
  }
  const checkAll = () => {
    for (const frame of [...streams.keys()]) check(frame);
  };

  function onMessage(event: MessageEvent): void {
    const match = typeof event.data === "string" && ANNOUNCEMENT.exec(event.data);
    if (!match || !event.source) return;
    event.stopImmediatePropagation();
    announced.set(event.source, Number(match[1]));
    checkAll();
  }

  return {
    tags: ["iframe", "frame", ...PLUGIN_TAGS],
    element(frame) {
      streams.set(frame, 0);
      check(frame);
    },
    removed(frame) {
      if (streams.has(frame)) setStream(frame, 0);
      streams.delete(frame);
    },
    root(root, signal) {
      if (isDocument(root))
        root.defaultView?.addEventListener("message", onMessage, { capture: true, signal });
    },
    events: { load: check },
    poll: checkAll,
  };
}
