// Finds the point at which real input reaches an element, once it is visible, enabled, still and on top.
import { localName, matches } from "../../../web/mirror/dom";
import { outOfFrame, type Point } from "../../../web/mirror/geometry";
import { ToolError } from "../../shared/errors";
import { isWithin, shadowRootOf } from "../dom/shadow-roots";
import { type Info, infoOf, isDisabled, isOurs, isVisible } from "./describe-element";
import { find } from "./find";
import { frameElement } from "./frames";
import { handleOf } from "./refs";

/** A page that is not being drawn has no frames to wait for. */
const FRAME_TIMEOUT_MS = 400;
/** A longer animation is scenery, and is not waited for. */
const MAX_ANIMATION_MS = 3000;
/** Tried in turn, since a sticky bar may cover any one of them. */
const ALIGNMENTS = ["center", "end", "start"] as const;
const SPOTS: Point[] = [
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

const boxOf = (element: Element): string => JSON.stringify(element.getBoundingClientRect());

const MOVES = /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|width|height|maxHeight)/;

/** An animation that starts slowly shows no change between its first frames. */
function isAnimated(element: Element): boolean {
  return document.getAnimations().some(({ playState, effect }) => {
    if (
      playState !== "running" ||
      !(effect instanceof KeyframeEffect) ||
      !effect.target ||
      effect.pseudoElement
    )
      return false;
    const isBrief = Number(effect.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
    return (
      isBrief &&
      isWithin(element, effect.target) &&
      effect
        .getKeyframes()
        .flatMap(Object.keys)
        .some((name) => MOVES.test(name))
    );
  });
}

/** Stops at a frame's element, whose inside is another script's business. */
function elementAt(point: Point, root: Document | ShadowRoot = document): Element | undefined {
  const element = root.elementFromPoint(...point);
  if (!element || element === (root as ShadowRoot).host) return undefined;
  const inner = !isOurs(element) && shadowRootOf(element);
  return (inner && elementAt(point, inner)) || element;
}

function pointsOf(element: Element): Point[] {
  const boxes = [element, ...element.children].flatMap((one) => [...one.getClientRects()]).slice(0, 8);
  return boxes.flatMap(({ left, top, right, bottom }) => {
    const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
    const [width, height] = [Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y];
    return width >= 1 && height >= 1 ? SPOTS.map(([u, v]): Point => [x + u * width, y + v * height]) : [];
  });
}

/** Avoids a control inside the element, such as a link in a label, which would take the click. */
function freePoint(element: Element): Point | undefined {
  const hits = pointsOf(element).flatMap((point) => {
    const hit = elementAt(point);
    return hit && isWithin(hit, element) ? [{ point, control: hit.closest("a[href],button") }] : [];
  });
  const isOwn = ({ control }: (typeof hits)[number]) => !control || control.contains(element);
  return ((matches(element, "label,a,button") && hits.find(isOwn)) || hits[0])?.point;
}

function covered(element: Element, point = pointsOf(element)[0]): ToolError {
  const cover = point && elementAt(point);
  if (!cover) return new ToolError("ELEMENT_NOT_VISIBLE", "The element cannot be scrolled into view.");
  const { tag, text, selector } = infoOf(cover);
  return new ToolError("ELEMENT_COVERED", `The element is covered by ${tag}${text && ` “${text}”`}.`, {
    coveredBy: selector,
  });
}

/** The element, then whatever a person would click in its place. */
function standIns(element: Element): Element[] {
  const isInert = getComputedStyle(element).pointerEvents === "none";
  const around = isInert ? element.parentElement?.closest("button,a,label,[role=button]") : undefined;
  const labels = localName(element) === "input" ? ((element as HTMLInputElement).labels ?? []) : [];
  return [element, ...labels, ...(around ? [around] : [])].filter(isVisible);
}

export interface Aim {
  handle: string;
  /** What is under the point: the element or its stand-in. */
  under: string;
  box: string;
  point: Point;
  info: Info;
}

export interface AimOptions {
  /** How many tries came before. Each scrolls another way. */
  tries: number;
  mayBeDisabled?: boolean;
}

export async function aim(selector: string, { tries, mayBeDisabled }: AimOptions): Promise<Aim> {
  const element = find(selector, true);
  const choices = standIns(element);
  if (choices.length === 0) throw new ToolError("ELEMENT_NOT_VISIBLE", "The element is not visible.");
  const control = element.closest("button,label,select") ?? element;
  if (!mayBeDisabled && isDisabled((control as HTMLLabelElement).control ?? control))
    throw new ToolError("ELEMENT_DISABLED", "The element is disabled.");
  for (const choice of choices) {
    // A frame cannot tell whether the page around it has scrolled it away.
    if (!freePoint(choice) || (tries > 0 && window !== top))
      choice.scrollIntoView({
        block: ALIGNMENTS[tries % ALIGNMENTS.length],
        inline: "center",
        behavior: "instant",
      });
    const box = boxOf(choice);
    await nextFrame();
    if (box !== boxOf(choice) || isAnimated(choice))
      throw new ToolError("ELEMENT_MOVING", "The element keeps moving.");
    const point = freePoint(choice);
    if (point)
      return { handle: handleOf(element), under: handleOf(choice), box, point, info: infoOf(element) };
  }
  throw covered(choices[0] as Element);
}

/** Called with the pointer on the point, since hovering may itself move or cover the element. */
export function confirmAim({ under, box, point }: Aim): void {
  const element = find(under);
  if (box !== boxOf(element)) throw new ToolError("ELEMENT_MOVING", "The element keeps moving.");
  if (!isWithin(elementAt(point) ?? null, element)) throw covered(element, point);
  // Chrome routes input to frames by what it last drew.
  if (window !== top && !matches(element, ":hover"))
    throw new ToolError("ELEMENT_MOVING", "The element's frame keeps moving.");
}

/** Where a point of a frame is in this viewport, if the frame is on top there. */
export function aimThrough(frameId: number, inner: Point): Point {
  const frame = frameElement(frameId);
  const point = outOfFrame(frame, inner);
  if (elementAt(point) !== frame) throw covered(frame, point);
  return point;
}

/** Chrome's own menu would open on the owner's screen, where no tool can close it. */
export function suppressNativeMenu(): void {
  addEventListener("contextmenu", (event) => event.preventDefault(), {
    once: true,
    signal: AbortSignal.timeout(1000),
  });
}
