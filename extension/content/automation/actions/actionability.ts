// Waits for an element to be actionable (visible, enabled, still and on top), and finds the point at which
// real input reaches it.
import { matches } from "../../../../web/mirror/dom";
import { outOfFrame, type Point } from "../../../../web/mirror/geometry";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { ToolError } from "../../../shared/errors";
import { hasOffset, type Offset } from "../../../shared/offset";
import { suppressContextMenu } from "../../dom/context-menu";
import { chooseOption } from "../../dom/select-option";
import { isWithin } from "../../dom/shadow-roots";
import {
  boxedElementFor,
  boxInView,
  clipOf,
  elementAt,
  holds,
  pointIn,
  selfAndAncestors,
} from "../elements/boxes";
import { infoOf, isDisabled, safeLineOf } from "../elements/describe-element";
import { find } from "../elements/find";
import { frameElement } from "../elements/frames";
import { DIALOGS, MENUS } from "../elements/popups";
import { privacyModeOf, safeTruncate } from "../elements/privacy";
import { handleOf, refOf } from "../elements/refs";
import { clickablesFor, dropDownOf } from "../elements/stand-ins";
import { type ClickPoint, offsetPoint, pointOnOwnLayer, uncoveredPoint } from "./click-points";
import { surfaceOf } from "./editors";
import { scrollIntoView } from "./scroll-into-view";

/** The longest wait for an animation frame. A page that is not being drawn gets none. */
const FRAME_TIMEOUT_MS = 400;
/** A longer animation is taken to be decoration, and is not waited for. */
const MAX_ANIMATION_MS = 3000;
/** Scroll alignments, tried in turn, since a sticky bar may cover any one of them. */
const ALIGNMENTS = ["center", "end", "start"] as const;

export const nextFrame = (): Promise<unknown> =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, FRAME_TIMEOUT_MS);
  });

const serializedBox = (element: Element): string =>
  JSON.stringify(boxedElementFor(element).getBoundingClientRect());

const isMotionProperty = (name: string): boolean =>
  /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|width|height|maxHeight)/.test(name);

/** Whether a brief animation is moving the element. One that starts slowly shows no change between frames. */
function isAnimated(element: Element): boolean {
  return document.getAnimations().some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    const isBrief = Number(effect.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
    if (!isBrief || !effect.target || !isWithin(element, effect.target)) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some(isMotionProperty));
  });
}

/** Returns the error for an element that a click at `point` would miss. It names what is there instead. */
function coveredError(element: Element, point?: Point): ToolError {
  const box = boxInView(element);
  const at = point ?? (box && pointIn(box));
  const hit = at && elementAt(at);
  if (!hit) return new ToolError("ELEMENT_NOT_VISIBLE", "The element cannot be scrolled into view.");
  if (privacyModeOf(hit) === "block") return new ToolError("ELEMENT_COVERED", "The element is covered.");
  const isAround = isWithin(element, hit);
  if (isAround && getComputedStyle(element).pointerEvents === "none")
    return new ToolError("ELEMENT_DISABLED", "The element ignores the pointer.");
  const popup = selfAndAncestors(hit).find(
    (one) => matches(one, `${DIALOGS},${MENUS}`) && !isWithin(element, one),
  );
  const { tag, role, text, selector } = infoOf(popup ?? hit);
  const name = text || safeTruncate(safeLineOf(popup ?? hit), 100);
  const cover = `${(popup && role) || tag}${name && !isAround ? ` “${name}”` : ""}`;
  return new ToolError("ELEMENT_COVERED", `The element is covered by ${cover}.`, { coveredBy: selector });
}

/** Where to send input for an element. */
export interface ActionPoint {
  handle: string;
  /** The handle of what is under the point: the element, or what is clicked in its place. */
  hitHandle: string;
  box: string;
  point: Point;
  info: ElementInfo;
  ref: string | undefined;
  /** Set for an option of a closed drop-down, which is chosen and not clicked. The point is on the drop-down. */
  isDropDownOption: boolean;
}

export interface AimOptions {
  /** Picks the alignment to scroll to. */
  tries: number;
  /** Identifies the call, whose scrolling is undone if it fails. */
  callId: string;
  mayBeDisabled?: boolean;
  offset?: Offset;
}

function pointAtOffset(element: Element, offset: Offset): ClickPoint | undefined {
  const point = offsetPoint(element, offset);
  const box = boxedElementFor(element).getBoundingClientRect();
  if (point[0] < box.left || point[0] > box.right || point[1] < box.top || point[1] > box.bottom) {
    const size = `${Math.round(box.width)} by ${Math.round(box.height)}`;
    throw new ToolError("INVALID_ARGUMENTS", `The offset is outside the element, which is ${size} pixels.`);
  }
  return isWithin(elementAt(point) ?? null, element) ? { point, hit: element } : undefined;
}

/** Returns a point that reaches one of the candidates where they are now. */
function reach(candidates: Element[], offset?: Offset): ClickPoint | undefined {
  const ways = hasOffset(offset)
    ? [(one: Element) => pointAtOffset(one, offset)]
    : [uncoveredPoint, pointOnOwnLayer];
  for (const way of ways)
    for (const candidate of candidates) {
      const found = way(candidate);
      if (found) return found;
    }
  return undefined;
}

/** Scrolls an element into view and returns where to click it, or throws. */
export async function findActionPoint(
  selector: string,
  { tries, callId, mayBeDisabled, offset }: AimOptions,
): Promise<ActionPoint> {
  const element = find(selector, true);
  const candidates = [...new Set([element, surfaceOf(element)].flatMap(clickablesFor))];
  const [first] = candidates;
  if (!first && element.parentElement?.closest("canvas"))
    throw new ToolError("ELEMENT_NOT_VISIBLE", "The element is drawn on a canvas, and has no box.", {
      next: "Take a screenshot, and act at its coordinates.",
    });
  if (!first) throw new ToolError("ELEMENT_NOT_VISIBLE", "The element is not visible.");
  const control = element.closest("button,label,select") ?? element;
  if (!mayBeDisabled && [element, (control as HTMLLabelElement).control ?? control].some(isDisabled))
    throw new ToolError("ELEMENT_DISABLED", "The element is disabled.");
  // A frame cannot tell whether the page around it has scrolled it away.
  if (!reach(candidates, offset) || (tries > 0 && window !== top))
    for (const candidate of candidates) {
      const block = ALIGNMENTS[tries % ALIGNMENTS.length];
      // A sticky header stays put while its own box scrolls, so aligning it would misplace the boxes around that.
      if (selfAndAncestors(candidate).some((one) => getComputedStyle(one).position === "sticky")) {
        scrollIntoView(candidate, callId, { block: "nearest", inline: block });
        if (reach(candidates, offset)) break;
      }
      scrollIntoView(candidate, callId, { block, inline: block });
      if (reach(candidates, offset)) break;
    }
  const boxes = candidates.map(serializedBox).join();
  await nextFrame();
  if (boxes !== candidates.map(serializedBox).join() || candidates.some(isAnimated))
    throw new ToolError("ELEMENT_MOVING", "The element keeps moving.");
  const found = reach(candidates, offset);
  if (!found) throw coveredError(first, hasOffset(offset) ? offsetPoint(first, offset) : undefined);
  return {
    handle: handleOf(element),
    hitHandle: handleOf(found.hit),
    box: serializedBox(found.hit),
    point: found.point,
    info: infoOf(element),
    ref: refOf(element),
    isDropDownOption: dropDownOf(element) !== undefined,
  };
}

/**
 * Returns where to drop on an element without scrolling, and the element's size. Undefined if that place is out of
 * view or under a bar or a dialog. Other covers do not count, since a page may draw what is dragged anywhere.
 */
export function findDropPoint(handle: string, offset: Offset): { point: Point; size: Point } | undefined {
  const element = find(handle);
  const { width, height } = boxedElementFor(element).getBoundingClientRect();
  const point = (!hasOffset(offset) && uncoveredPoint(element)?.point) || offsetPoint(element, offset);
  const hit = holds(clipOf(element), point) && elementAt(point);
  const isPinnedCover = (one: Element) =>
    /fixed|sticky/.test(getComputedStyle(one).position) && !isWithin(element, one);
  if (!hit || (!isWithin(hit, element) && selfAndAncestors(hit).some(isPinnedCover))) return undefined;
  return { point, size: [width, height] };
}

/** Chooses an option of a closed drop-down. Returns "done", or the key that completes the choice. */
export function chooseDropDownOption(handle: string, byKey: boolean): "done" | "ArrowDown" {
  const option = find(handle) as HTMLOptionElement;
  const select = dropDownOf(option);
  if (!select) throw new ToolError("ELEMENT_NOT_VISIBLE", "The option is no longer offered.");
  // This closes Chrome's own list, in which a key would only move the highlight.
  select.blur();
  return chooseOption(select, option.index, byKey && getComputedStyle(select).appearance !== "base-select");
}

/** Throws if the target has moved or is covered. Call it after hovering, which may cause either. */
export function verifyActionPoint({ hitHandle, box, point }: ActionPoint): void {
  const element = find(hitHandle);
  if (box !== serializedBox(element)) throw new ToolError("ELEMENT_MOVING", "The element keeps moving.");
  if (!isWithin(elementAt(point) ?? null, element)) throw coveredError(element, point);
  // Chrome routes input to frames by what it last drew.
  if (window !== top && !matches(element, ":hover"))
    throw new ToolError("ELEMENT_MOVING", "The element's frame keeps moving.");
}

/** Converts a point in a child frame to this viewport. Throws if the frame is covered there. */
export function actionPointThroughFrame(frameId: number, inner: Point): Point {
  const frame = frameElement(frameId);
  const point = outOfFrame(frame, inner);
  if (elementAt(point) !== frame) throw coveredError(frame, point);
  return point;
}

/** Stops the next right click from opening Chrome's own menu, which no tool can close. */
export const suppressNativeMenu = (): void => suppressContextMenu(window);
