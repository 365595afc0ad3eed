// Frames. A same-origin document joins this stream; a cross-origin one has a recorder of its own,
// which names its stream to us and starts only if its frame is mirrored here.
import { documentIn, isDocument } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { PLUGINS, type Tree } from "./tree";

const INTRODUCTION = /^\{"fsbMirrorStream":(\d{1,10})\}$/;

/** Called in a cross-origin frame. Only a message lets the parent tell which iframe a window is in. */
export function introduce(view: Window, stream: number): void {
  view.parent.postMessage(JSON.stringify({ fsbMirrorStream: stream }), "*");
}

/** `shown` is filled with each mirrored frame and the stream that it shows, or 0. */
export function frames(context: Context, tree: Tree, shown: Map<Element, number>): Feature {
  const introduced = new WeakMap<object, number>();

  function show(frame: Element, stream: number): void {
    const former = shown.get(frame);
    if (former === stream) return;
    shown.set(frame, stream);
    if (former) context.host.setEmbedded?.(former, false);
    if (!stream) return;
    context.emit([Op.Frame, context.idOf(frame), stream]);
    context.afterSend(() => shown.get(frame) === stream && context.host.setEmbedded?.(stream, true));
  }

  function check(element: Element): void {
    const frame = element as HTMLIFrameElement;
    if (!shown.has(frame)) return;
    const [contentDocument, { contentWindow }] = [documentIn(frame), frame];
    if (contentDocument) {
      show(frame, 0);
      if (tree.inner.get(frame) === contentDocument) return;
      // An object becomes an iframe in the mirror only once it holds a document.
      if (PLUGINS.has(frame.localName) && !tree.inner.has(frame) && objects.has(frame)) {
        tree.resend(frame);
        context.wake();
      } else tree.addDocument(contentDocument, frame);
    } else if (PLUGINS.has(frame.localName)) {
      objects.add(frame);
    } else {
      tree.dropInner(frame);
      const stream = contentWindow && !context.privacy.isMasked(frame) && introduced.get(contentWindow);
      show(frame, stream || 0);
    }
  }
  const objects = new WeakSet<Element>();
  const checkAll = () => {
    for (const frame of [...shown.keys()]) check(frame);
  };

  function onMessage(event: MessageEvent): void {
    const match = typeof event.data === "string" && INTRODUCTION.exec(event.data);
    if (!match || !event.source) return;
    event.stopImmediatePropagation();
    introduced.set(event.source, Number(match[1]));
    checkAll();
  }

  return {
    tags: ["iframe", "frame", ...PLUGINS],
    element(frame) {
      objects.delete(frame);
      shown.set(frame, 0);
      check(frame);
    },
    forget(frame) {
      if (shown.has(frame)) show(frame, 0);
      shown.delete(frame);
    },
    root(root, signal) {
      if (isDocument(root))
        root.defaultView?.addEventListener("message", onMessage, { capture: true, signal });
    },
    events: { load: check },
    audit: checkAll,
  };
}
