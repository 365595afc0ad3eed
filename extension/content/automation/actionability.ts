// Waits for an element to be actionable (visible, enabled, still and on top), and finds the point at which
// real input reaches it.
import { localName, matches } from "../../../web/mirror/dom";
import { outOfFrame, type Point } from "../../../web/mirror/geometry";
import type { ElementInfo } from "../../shared/element-fingerprint";
import { ToolError } from "../../shared/errors";
import { suppressContextMenu } from "../dom/context-menu";
import { isInjectedUi } from "../dom/injected-ui";
import { isWithin, shadowRootOf } from "../dom/shadow-roots";
import { infoOf, isDisabled, isVisible } from "./describe-element";
import { find } from "./find";
import { frameElement } from "./frames";
import { handleOf } from "./refs";

/** The longest wait for an animation frame. A page that is not being drawn gets none. */
const FRAME_TIMEOUT_MS = 400;
/** A longer animation is taken to be decoration, and is not waited for. */
const MAX_ANIMATION_MS = 3000;
/** Scroll alignments, tried in turn, since a sticky bar may cover any one of them. */
const ALIGNMENTS = ["center", "end", "start"] as const;
/** Points to try in a box, as fractions of its width and height. */
const SAMPLE_POINTS: Point[] = [
  [0.5, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.05, 0.1],
  [0.95, 0.9],
];

export const nextFrame = (): Promise<unknown> =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, FRAME_TIMEOUT_MS);
  });

const serializedBox = (element: Element): string => JSON.stringify(element.getBoundingClientRect());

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

/** Returns the deepest element at a point. It stops at a frame, whose content has its own script. */
function elementAt(point: Point, root: Document | ShadowRoot = document): Element | undefined {
  const element = root.elementFromPoint(...point);
  if (!element || element === (root as ShadowRoot).host) return undefined;
  const inner = !isInjectedUi(element) && shadowRootOf(element);
  return (inner && elementAt(point, inner)) || element;
}

function candidatePoints(element: Element): Point[] {
  const boxes = [element, ...element.children].flatMap((one) => [...one.getClientRects()]).slice(0, 8);
  return boxes.flatMap(({ left, top, right, bottom }) => {
    const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
    const [width, height] = [Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y];
    return width >= 1 && height >= 1
      ? SAMPLE_POINTS.map(([u, v]): Point => [x + u * width, y + v * height])
      : [];
  });
}

/** Returns a point at which the element is on top, avoiding an inner control that would take the click. */
function uncoveredPoint(element: Element): Point | undefined {
  const hits = candidatePoints(element).flatMap((point) => {
    const hit = elementAt(point);
    return hit && isWithin(hit, element) ? [{ point, control: hit.closest("a[href],button") }] : [];
  });
  const isOwn = ({ control }: (typeof hits)[number]) => !control || control.contains(element);
  return ((matches(element, "label,a,button") && hits.find(isOwn)) || hits[0])?.point;
}

function coveredError(element: Element, point = candidatePoints(element)[0]): ToolError {
  const covering = point && elementAt(point);
  if (!covering) return new ToolError("ELEMENT_NOT_VISIBLE", "The element cannot be scrolled into view.");
  const { tag, text, selector } = infoOf(covering);
  return new ToolError("ELEMENT_COVERED", `The element is covered by ${tag}${text && ` “${text}”`}.`, {
    coveredBy: selector,
  });
}

/** Returns the element and what a person would click in its place, such as its label, if visible. */
function clickableFor(element: Element): Element[] {
  const isInert = getComputedStyle(element).pointerEvents === "none";
  const ancestor = isInert ? element.parentElement?.closest("button,a,label,[role=button]") : undefined;
  const labels = localName(element) === "input" ? ((element as HTMLInputElement).labels ?? []) : [];
  return [element, ...labels, ...(ancestor ? [ancestor] : [])].filter(isVisible);
}

/** Where to send input for an element. */
export interface ActionPoint {
  handle: string;
  /** The handle of what is under the point: the element, or what is clicked in its place. */
  hitHandle: string;
  box: string;
  point: Point;
  info: ElementInfo;
}

/** Scrolls an element into view and returns where to click it, or throws. `tries` picks the alignment. */
export async function findActionPoint(
  selector: string,
  { tries, mayBeDisabled }: { tries: number; mayBeDisabled?: boolean },
): Promise<ActionPoint> {
  const element = find(selector, true);
  const candidates = clickableFor(element);
  if (candidates.length === 0) throw new ToolError("ELEMENT_NOT_VISIBLE", "The element is not visible.");
  const control = element.closest("button,label,select") ?? element;
  if (!mayBeDisabled && isDisabled((control as HTMLLabelElement).control ?? control))
    throw new ToolError("ELEMENT_DISABLED", "The element is disabled.");
  for (const candidate of candidates) {
    // A frame cannot tell whether the page around it has scrolled it away.
    if (!uncoveredPoint(candidate) || (tries > 0 && window !== top))
      candidate.scrollIntoView({
        block: ALIGNMENTS[tries % ALIGNMENTS.length],
        inline: "center",
        behavior: "instant",
      });
    const box = serializedBox(candidate);
    await nextFrame();
    if (box !== serializedBox(candidate) || isAnimated(candidate))
      throw new ToolError("ELEMENT_MOVING", "The element keeps moving.");
    const point = uncoveredPoint(candidate);
    if (point)
      return { handle: handleOf(element), hitHandle: handleOf(candidate), box, point, info: infoOf(element) };
  }
  throw coveredError(candidates[0] as Element);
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
