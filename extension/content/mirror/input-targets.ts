// Finds where remote input should land in this document, and whether it may land there.
import type { Recorder } from "../../../web/mirror/capture/recorder";
import { documentIn, localName } from "../../../web/mirror/dom";
import {
  elementSignature,
  hitTest,
  intoFrame,
  isFrameLike,
  outOfFrame,
  type Point,
  pointIn,
} from "../../../web/mirror/geometry";
import type { ElementPoint } from "../../../web/mirror/protocol/node-ref";
import { pointOfText } from "../../../web/mirror/text-point";
import type { CaptureQueries, InputTarget } from "../../shared/capture-port";
import { suppressContextMenu } from "../dom/context-menu";
import { chooseOption, completeChoice } from "../dom/select-option";
import { focusedElement, isWithin, shadowRootOf } from "../dom/shadow-roots";
import type { Banner } from "./banner";
import { describeField, firePaste, setPickedValue } from "./field-input";

/** Returns the first of a few points near the spot at which the element is on top. */
function visiblePoint(element: Element, { box, left, top, text }: ElementPoint): Point | undefined {
  const rect = element.getClientRects()[box] ?? element.getBoundingClientRect();
  const inside = (offset: number, size: number) =>
    Math.max(Math.min(offset, size - 1), Math.min(1, size / 2));
  const offsets: Point[] = [
    [left, top],
    [inside(left, rect.width), inside(top, rect.height)],
    [rect.width / 2, rect.height / 2],
  ];
  const inBox = offsets.map(([x, y]): Point => [rect.left + x, rect.top + y]);
  const onText = text && pointOfText(element, text);
  return (onText ? [onText, ...inBox] : inBox)
    .map((point) => pointIn(document, element.ownerDocument, point))
    .find((point) => isWithin(hitTest(document, point, shadowRootOf)?.[0] ?? null, element));
}

/** Returns the handlers for the service worker's queries about a recorded document. */
export function createQueryHandlers(recorder: Recorder, banner: Banner): CaptureQueries {
  function inputTarget(element: Element | undefined, point: Point): InputTarget {
    if (!element) return { signature: "" };
    if (recorder.isBlocked(element)) return undefined;
    // The frame in a PDF document is Chrome's own viewer.
    const isPdfViewer = element.ownerDocument.contentType === "application/pdf";
    if (!isFrameLike(element) || documentIn(element) || isPdfViewer)
      return { signature: elementSignature(element) };
    // A frame with no stream is one that the owner hides from viewers.
    const stream = recorder.frames.get(element);
    return stream ? { stream, point: intoFrame(element, point) } : undefined;
  }

  return {
    locate(asked, isPress) {
      const element = recorder.elementOf(asked.id);
      if (!element?.isConnected) return "gone";
      // The pointer is mirrored, so it would tell the width of each hidden character.
      const spot = asked.text && recorder.hidesText(element) ? { ...asked, text: undefined } : asked;
      banner.allowClickThrough();
      const point = visiblePoint(element, spot);
      if (point || !isPress) return point ?? "gone";
      element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      return visiblePoint(element, spot) ?? "covered";
    },

    pointFromFrame(stream, point) {
      const frame = [...recorder.frames].find(([, frameStream]) => frameStream === stream)?.[0];
      return frame && pointIn(document, frame.ownerDocument, outOfFrame(frame, point));
    },

    targetAtPoint(point, isRightClick) {
      banner.allowClickThrough();
      const [element, inner = point] = hitTest(document, point, shadowRootOf) ?? [];
      const view = element?.ownerDocument.defaultView;
      if (isRightClick && view) suppressContextMenu(view);
      return inputTarget(element, inner);
    },

    canvasVisibility: recorder.canvasVisibility,

    targetOfKeys() {
      const element = focusedElement();
      const target = inputTarget(element, [0, 0]);
      if (!element || !target || !("signature" in target)) return target;
      return { ...target, field: describeField(element, recorder.idOf(element)) };
    },

    paste(text) {
      const element = focusedElement() ?? document.documentElement;
      return recorder.isBlocked(element) ? undefined : firePaste(element, text);
    },

    setValue(id, value) {
      const element = recorder.elementOf(id);
      return element?.isConnected === true && !recorder.isBlocked(element) && setPickedValue(element, value);
    },

    choose(id, index, byKey) {
      const select = recorder.elementOf(id) as HTMLSelectElement | undefined;
      if (!select || localName(select) !== "select" || select.matches(":disabled")) return "gone";
      const option = select.options[index];
      if (!option || option.matches(":disabled") || getComputedStyle(option).display === "none")
        return "gone";
      return chooseOption(select, index, byKey);
    },

    completeChoice,
  };
}
