// Finds where remote input should land in this document, and whether it may land there.
import type { Recorder } from "../../../web/mirror/capture/recorder";
import { documentIn, isElement, localName } from "../../../web/mirror/dom";
import {
  elementSignature,
  focusedIn,
  hitTest,
  intoFrame,
  isFrameLike,
  outOfFrame,
  type Point,
  pointIn,
} from "../../../web/mirror/geometry";
import type { Spot } from "../../../web/mirror/protocol/node-ref";
import type { Admission, Questions } from "../../shared/capture-port";
import { chooseOption } from "../dom/select-option";
import { isWithin, shadowRootOf } from "../dom/shadow-roots";
import type { Banner } from "./banner";

/** The first of a few points near the spot at which the element is on top. */
function visiblePoint(element: Element, { box, left, top }: Spot): Point | undefined {
  const rect = element.getClientRects()[box] ?? element.getBoundingClientRect();
  const inside = (offset: number, size: number) =>
    Math.max(Math.min(offset, size - 1), Math.min(1, size / 2));
  const offsets: Point[] = [
    [left, top],
    [inside(left, rect.width), inside(top, rect.height)],
    [rect.width / 2, rect.height / 2],
  ];
  return offsets
    .map(([x, y]) => pointIn(document, element.ownerDocument, [rect.left + x, rect.top + y]))
    .find((point) => isWithin(hitTest(document, point, shadowRootOf)?.[0] ?? null, element));
}

export function answers(recorder: Recorder, banner: Banner): Questions {
  function admit(element: Element | undefined, point: Point): Admission {
    if (!element) return { likeness: "" };
    if (recorder.isBlocked(element)) return undefined;
    if (!isFrameLike(element) || documentIn(element)) return { likeness: elementSignature(element) };
    // A frame with no stream is one that the owner keeps from watchers.
    const stream = recorder.frames.get(element);
    return stream ? { stream, point: intoFrame(element, point) } : undefined;
  }

  return {
    locate(spot, isPress) {
      const element = recorder.nodeOf(spot.id);
      if (!element || !isElement(element) || !element.isConnected) return "gone";
      banner.stepAside();
      const point = visiblePoint(element, spot);
      if (point || !isPress) return point ?? "gone";
      element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      return visiblePoint(element, spot) ?? "covered";
    },

    lift(stream, point) {
      const frame = [...recorder.frames].find(([, shown]) => shown === stream)?.[0];
      return frame && pointIn(document, frame.ownerDocument, outOfFrame(frame, point));
    },

    admitPoint(point, isRightClick) {
      banner.stepAside();
      const [element, inner = point] = hitTest(document, point, shadowRootOf) ?? [];
      // Chrome's own menu would open on the owner's screen, where the viewer cannot close it.
      const suppress = { once: true, signal: AbortSignal.timeout(1000) };
      if (isRightClick)
        element?.ownerDocument.defaultView?.addEventListener(
          "contextmenu",
          (event) => event.preventDefault(),
          suppress,
        );
      return admit(element, inner);
    },

    exposure: recorder.canvasVisibility,

    admitKeys: () => admit(focusedIn(document, shadowRootOf), [0, 0]),

    choose(id, index, byKey) {
      const select = recorder.nodeOf(id) as HTMLSelectElement | undefined;
      const isUsable = (option: HTMLOptionElement | undefined) =>
        option && !option.matches(":disabled") && getComputedStyle(option).display !== "none";
      if (!select || !isElement(select) || localName(select) !== "select" || select.matches(":disabled"))
        return "gone";
      if (!isUsable(select.options[index])) return "gone";
      return chooseOption(select, index, byKey);
    },
  };
}
