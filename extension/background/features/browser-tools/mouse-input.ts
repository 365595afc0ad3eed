// Moves the pointer, clicks and drags for the tools, with trusted events.
import type { Point } from "../../../../web/mirror/geometry";
import { abortable, sleep } from "../../../../web/util/async";
import type { ElementInfo } from "../../../shared/element-fingerprint";
import { hasCode, ToolError } from "../../../shared/errors";
import type { Offset } from "../../../shared/offset";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { isMac } from "../../platform/key-events";
import { type ModifierKeys, modifierBits, pressChoiceKey } from "./key-input";
import { approveClick } from "./risk";

/** A reply names an element by its ref, if it has one, in place of a longer CSS path. */
const MAX_PATH_CHARS = 60;

/** An element that the pointer is on, with the pointer's place in the tab's viewport. */
type Hovered = ElementHandle & { point: Point; info: ElementInfo; isDropDownOption: boolean };

/** Waits until an element can take input, moves the pointer onto it, and checks that it is still there. */
export async function moveToElement(
  page: TabHandle,
  target: string | ElementHandle,
  offset?: Offset,
): Promise<Hovered> {
  await page.requireDebugger();
  return page.retry(async (tries) => {
    const { aim, ...found } = await page.findInputPoint(target, tries, { offset });
    await page.input.mouseMove(found.point);
    await page.ask(found.frameId, "verifyActionPoint", aim).catch((error: unknown) => {
      throw hasCode(error, "STALE_REF") && typeof target === "string"
        ? new ToolError("ELEMENT_MOVING", "The page keeps replacing the element.")
        : error;
    });
    page.targetInfo ??= aim.info;
    const selector = (aim.info.selector.length > MAX_PATH_CHARS && aim.ref) || aim.info.selector;
    return { ...found, info: { ...aim.info, selector }, isDropDownOption: aim.isDropDownOption };
  });
}

export interface ClickOptions extends ModifierKeys {
  button?: "left" | "right";
  count?: number;
  holdMs?: number;
}

/**
 * Has a further click approved, since the first may have put a risky control under the pointer. False if the
 * first opened a dialog or left the page, so that there is nothing more to click.
 */
async function approveRepeatedClick(page: TabHandle, point: Point): Promise<boolean> {
  try {
    if (await approveClick(page, () => point)) await page.beforeInput();
    return true;
  } catch (error) {
    if (hasCode(error, "DIALOG_OPEN", "PAGE_CHANGED")) return false;
    throw error;
  }
}

/** Clicks at the point to which the pointer has been moved. */
export async function clickAt(page: TabHandle, point: Point, options: ClickOptions = {}): Promise<void> {
  const { button = "left", count = 1, holdMs } = options;
  for (let clickCount = 1; clickCount <= count; clickCount++) {
    if (clickCount > 1 && !(await approveRepeatedClick(page, point))) return;
    const event = { button, clickCount, modifiers: modifierBits(options) };
    await page.input.mouseDown(point, event);
    try {
      if (holdMs) await abortable(page.signal, sleep(holdMs));
    } finally {
      await page.input.mouseUp(point, event);
    }
  }
}

/** Moves the pointer onto an element, and has a risky click there approved, if the call needs that. */
export async function moveToClick(
  page: TabHandle,
  target: string | ElementHandle,
  offset?: Offset,
): Promise<Hovered> {
  let hovered = await moveToElement(page, target, offset);
  // The user may have scrolled, or moved the mouse, before answering.
  if (await approveClick(page, () => hovered.point)) hovered = await moveToElement(page, hovered, offset);
  return hovered;
}

/** Clicks an element once it is ready. */
export async function click(
  page: TabHandle,
  target: string | ElementHandle,
  options?: ClickOptions,
): Promise<Hovered> {
  const hovered = await moveToClick(page, target);
  if (hovered.isDropDownOption) {
    // On a Mac an arrow key opens the list.
    const step = await page.mutate(hovered.frameId, "chooseDropDownOption", hovered.handle, !isMac());
    if (step !== "done") await pressChoiceKey(page, hovered.frameId, step);
  } else {
    await page.beforeInput(hovered.frameId);
    await clickAt(page, hovered.point, options);
  }
  return hovered;
}

/** Moves the pointer to a point that the caller chose. Throws if it is outside the viewport. */
export async function moveToPoint(page: TabHandle, point: Point): Promise<void> {
  await page.requireDebugger();
  const { width, height } = (await page.ask(0, "pageFacts")).viewport;
  if (point[0] >= width || point[1] >= height)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `${point.join(", ")} is outside the viewport of ${width} by ${height}.`,
    );
  await page.beforeInput();
  await page.input.mouseMove(point);
}

export interface DragOptions extends ModifierKeys {
  steps: number;
  holdMs?: number;
  /** The wait after a step, given how far the drag has come, from 0 to 1. */
  delayMs(progress: number): number;
}

/**
 * Drags with the left button, and returns `html5` if the page made it a native drag. `findEnd` is called once
 * the button is down, and may call `startDrag` to move far enough for the drag to begin.
 */
export async function drag(
  page: TabHandle,
  from: Point,
  findEnd: (startDrag: () => Promise<void>) => Promise<Point>,
  { steps, holdMs = 0, delayMs, ...modifierKeys }: DragOptions,
): Promise<"html5" | "pointer"> {
  const { input } = page;
  const modifiers = modifierBits(modifierKeys);
  const leftButton = { button: "left", clickCount: 1, modifiers } as const;
  let at = from;
  const move = (point: Point) => {
    at = point;
    return input.isNativeDrag
      ? input.dragOver(at, modifiers)
      : input.mouseMove(at, { held: "left", modifiers });
  };
  input.clearDrag();
  await input.interceptDrags(true);
  await input.mouseDown(from, leftButton);
  try {
    await abortable(page.signal, sleep(holdMs));
    const end = await findEnd(async () => {
      for (const nudge of [4, 8]) await move([from[0] + nudge, from[1]]);
    });
    for (let step = 1; step <= steps; step++) {
      const progress = step / steps;
      await move([from[0] + (end[0] - from[0]) * progress, from[1] + (end[1] - from[1]) * progress]);
      await abortable(page.signal, sleep(delayMs(progress)));
    }
    await move(end);
    await input.endDrag("drop", at, modifiers);
    return input.isNativeDrag ? "html5" : "pointer";
  } catch (error) {
    await input.endDrag("dragCancel", at, modifiers);
    throw error;
  } finally {
    await input.mouseUp(at, leftButton);
    await input.interceptDrags(false);
    input.clearDrag();
  }
}
