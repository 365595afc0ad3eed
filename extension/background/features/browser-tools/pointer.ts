// Tools that click, hover and drag.
import * as z from "zod/mini";
import type { Point } from "../../../../web/mirror/geometry";
import { ToolError } from "../../../shared/errors";
import { hasOffset, type Offset } from "../../../shared/offset";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { defineTool, flag, number, type Result, selector, text } from "../../dispatch/tool";
import {
  type ClickOptions,
  click,
  clickAt,
  type DragOptions,
  drag,
  moveToClick,
  moveToElement,
  moveToPoint,
} from "./mouse-input";
import { approveClick } from "./risk";
import { scrollTools } from "./scrolling";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const POINT_ACTION = { ...ACTION, asksIfRisky: true, replay: { kind: "coordinates" } } as const;
const pixel = number(0, 100_000);
const offset = z.optional(z.number());
const POINT_ARGUMENTS = { x: number(0), y: number(0) };
const MODIFIER_ARGUMENTS = { shift: flag, ctrl: flag, alt: flag };
const DRAG_ARGUMENTS = { startX: pixel, startY: pixel, endX: pixel, endY: pixel };
const stepCount = (defaultValue: number) => z._default(number(1, 200), defaultValue);
const duration = (defaultValue: number, max = 500) => z._default(number(0, max), defaultValue);

/** Moves the pointer to a point, and has a risky control there approved, also one that appears on hover. */
async function prepareClick(page: TabHandle, point: Point): Promise<void> {
  await approveClick(page, () => point);
  await moveToPoint(page, point);
  if (await approveClick(page, () => point)) await page.beforeInput();
}

async function clickPoint(
  page: TabHandle,
  { x, y, ...options }: ClickOptions & { x: number; y: number },
): Promise<Result> {
  await prepareClick(page, [x, y]);
  await clickAt(page, [x, y], options);
  return { x, y };
}

async function dragBetweenPoints(
  page: TabHandle,
  { startX, startY, endX, endY, ...options }: Record<keyof typeof DRAG_ARGUMENTS, number> & DragOptions,
): Promise<Result> {
  // A drag that ends where it began is a click.
  await prepareClick(page, [startX, startY]);
  return { method: await drag(page, [startX, startY], async () => [endX, endY], options) };
}

/** Returns the point of the tab's viewport at which to drop on an element, or undefined if it is out of view. */
async function dropPoint(
  page: TabHandle,
  target: ElementHandle,
  at: Offset,
  from: Point,
): Promise<Point | undefined> {
  const found = await page.ask(target.frameId, "findDropPoint", target.handle, at);
  const [aim] = found ? await page.toTabPoints(target.frameId, [found.point]) : [];
  if (!found || !aim) return undefined;
  // A sortable list makes room only once the pointer has passed the middle of an item.
  const pastMiddle = (axis: 0 | 1) =>
    aim[axis] + Math.sign(Math.round(aim[axis] - from[axis])) * Math.min(3, found.size[axis] / 4);
  const point: Point = hasOffset(at) ? aim : [pastMiddle(0), pastMiddle(1)];
  const { viewport } = await page.ask(0, "pageFacts");
  return Math.min(...point) >= 0 && point[0] < viewport.width && point[1] < viewport.height
    ? point
    : undefined;
}

export const pointerTools = [
  defineTool({
    ...ACTION,
    name: "click",
    asksIfRisky: true,
    textTargetArgument: "text",
    description:
      "Click an element by `selector`, or by its `text` or name. Waits until it can be clicked, and reports what changed.",
    slim: true,
    input: {
      selector: z.optional(text(4000)),
      text: z.optional(text(4000)),
      ...MODIFIER_ARGUMENTS,
      meta: flag,
    },
    async run({ selector, text, shift, ctrl, alt, meta }, { page }) {
      const target = selector?.trim() || (text?.trim() && `text=${text}`);
      if (!target) throw new ToolError("INVALID_ARGUMENTS", "Give selector or text.");
      return { clicked: target, elementInfo: (await click(page, target, { shift, ctrl, alt, meta })).info };
    },
  }),
  defineTool({
    ...ACTION,
    name: "double_click",
    asksIfRisky: true,
    description: "Double-click an element.",
    input: { selector },
    async run({ selector }, { page }) {
      return { doubleClicked: selector, elementInfo: (await click(page, selector, { count: 2 })).info };
    },
  }),
  defineTool({
    ...ACTION,
    name: "right_click",
    description: "Right-click an element, to open the page's own context menu.",
    input: { selector },
    async run({ selector }, { page }) {
      const { frameId, point, info } = await moveToElement(page, selector);
      await page.mutate(frameId, "suppressNativeMenu");
      await clickAt(page, point, { button: "right" });
      return { rightClicked: selector, elementInfo: info };
    },
  }),
  defineTool({
    ...ACTION,
    name: "hover",
    description: "Move the pointer onto an element, to show its menu or tooltip.",
    slim: true,
    input: { selector },
    async run({ selector }, { page }) {
      await page.requireDebugger();
      const { frameId, point, aim } = await page.retry((tries) =>
        page.findInputPoint(selector, tries, { mayBeDisabled: true }),
      );
      page.targetInfo = aim.info;
      await page.beforeInput(frameId);
      await page.input.mouseMove(point);
      return { hovering: selector };
    },
  }),
  defineTool({
    ...ACTION,
    name: "drag_drop",
    description:
      "Drag one element onto another. X and Y are pixels from its top left corner; default its middle.",
    input: {
      sourceSelector: selector,
      targetSelector: selector,
      sourceX: offset,
      sourceY: offset,
      targetX: offset,
      targetY: offset,
      steps: stepCount(10),
      holdMs: duration(150, 5000),
      stepDelayMs: duration(20),
    },
    async run({ sourceSelector, targetSelector, stepDelayMs, ...options }, { page }) {
      const target = await page.waitForElement(targetSelector);
      const offset = { x: options.targetX, y: options.targetY };
      const grip = { x: options.sourceX, y: options.sourceY };
      // A drag that ends on the control where it began is a click.
      const { frameId, point: from } = await moveToClick(page, sourceSelector, grip);
      await page.beforeInput(frameId);
      // The target is scrolled to once the drag has begun, or the source would move from under the pointer.
      const findEnd = async (startDrag: () => Promise<void>) => {
        const end = await dropPoint(page, target, offset, from);
        if (end) return end;
        await startDrag();
        return (
          await page.retry((tries) => page.findInputPoint(target, tries, { mayBeDisabled: true, offset }))
        ).point;
      };
      return { method: await drag(page, from, findEnd, { ...options, delayMs: () => stepDelayMs }) };
    },
  }),
  defineTool({
    ...POINT_ACTION,
    name: "click_at",
    description: "Click at a point of the viewport, in CSS pixels. For canvases and maps.",
    input: { ...POINT_ARGUMENTS, ...MODIFIER_ARGUMENTS },
    run: (args, { page }) => clickPoint(page, args),
  }),
  defineTool({
    ...POINT_ACTION,
    name: "double_click_at",
    description: "Double-click at a point of the viewport.",
    input: { ...POINT_ARGUMENTS, ...MODIFIER_ARGUMENTS },
    run: (args, { page }) => clickPoint(page, { ...args, count: 2 }),
  }),
  defineTool({
    ...POINT_ACTION,
    name: "click_and_hold",
    description: "Hold the button down at a point of the viewport.",
    timeoutMs: 75_000,
    input: { ...POINT_ARGUMENTS, holdMs: duration(5000, 60_000) },
    run: (args, { page }) => clickPoint(page, args),
  }),
  defineTool({
    ...POINT_ACTION,
    name: "drag",
    description: "Drag from one point of the viewport to another.",
    input: { ...DRAG_ARGUMENTS, steps: stepCount(10), stepDelayMs: duration(20), ...MODIFIER_ARGUMENTS },
    run: (args, { page }) => dragBetweenPoints(page, { ...args, delayMs: () => args.stepDelayMs }),
  }),
  defineTool({
    ...POINT_ACTION,
    name: "drag_variable_speed",
    description: "Drag between two points, slowly at both ends and fast between.",
    input: { ...DRAG_ARGUMENTS, steps: stepCount(20), minDelayMs: duration(5), maxDelayMs: duration(40) },
    run: ({ minDelayMs, maxDelayMs, ...args }, { page }) =>
      dragBetweenPoints(page, {
        ...args,
        delayMs: (progress) => minDelayMs + (maxDelayMs - minDelayMs) * (2 * progress - 1) ** 2,
      }),
  }),
  ...scrollTools,
  defineTool({
    ...ACTION,
    name: "scroll_at",
    description:
      "Turn the mouse wheel at a point of the viewport. A notch is 120; negative is up, or zooms in.",
    input: { ...POINT_ARGUMENTS, deltaY: z.optional(z.number()), deltaX: z._default(z.number(), 0) },
    async run({ x, y, deltaX, deltaY = deltaX ? 0 : -120 }, { page }) {
      await moveToPoint(page, [x, y]);
      await page.input.wheel([x, y], { deltaX, deltaY });
      return { x, y, deltaX, deltaY };
    },
  }),
];
