// Tools that click, hover, drag and scroll.
import * as z from "zod/mini";
import type { Point } from "../../../../web/mirror/geometry";
import { ToolError } from "../../../shared/errors";
import type { TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, flag, number, type Result, selector, text } from "../../dispatch/tool";
import {
  type ClickOptions,
  click,
  clickAt,
  type DragOptions,
  drag,
  moveToElement,
  moveToPoint,
} from "./mouse-input";
import { approveClick } from "./risk";

const ACTION = { group: "manual", effect: "write", target: "page" } as const;
const POINT_ACTION = { ...ACTION, replay: { kind: "coordinates" } } as const;
const pixel = number(0, 100_000);
const POINT_ARGUMENTS = { x: pixel, y: pixel };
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

async function scroll(
  page: TabHandle,
  to: "up" | "down" | "top" | "bottom",
  amount?: number,
  container?: string,
): Promise<Result> {
  const box = container ? await page.waitForElement(container) : undefined;
  return page.mutate(box?.frameId ?? 0, "scroll", to, amount, box?.handle);
}

export const pointerTools = [
  defineTool({
    ...ACTION,
    name: "click",
    textTargetArgument: "text",
    description:
      "Click an element by `selector`, or by its visible `text`. Waits until it can be clicked, and reports what changed.",
    slim: true,
    input: { selector: z.optional(text(4000)), text: z.optional(text(4000)) },
    async run({ selector, text }, { page }) {
      const target = selector?.trim() || (text?.trim() && `text=${text}`);
      if (!target) throw new ToolError("INVALID_ARGUMENTS", "Give selector or text.");
      return { clicked: target, elementInfo: (await click(page, target)).info };
    },
  }),
  defineTool({
    ...ACTION,
    name: "double_click",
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
      const { frameId, point, aim } = await page.retry((tries) => page.findInputPoint(selector, tries, true));
      page.targetInfo = aim.info;
      await page.beforeInput(frameId);
      await page.input.mouseMove(point);
      return { hovering: selector };
    },
  }),
  defineTool({
    ...ACTION,
    name: "drag_drop",
    description: "Drag one element onto another.",
    input: {
      sourceSelector: selector,
      targetSelector: selector,
      steps: stepCount(10),
      holdMs: duration(150, 5000),
      stepDelayMs: duration(20),
    },
    async run({ sourceSelector, targetSelector, stepDelayMs, ...options }, { page }) {
      const target = await page.waitForElement(targetSelector);
      const { frameId, point: from } = await moveToElement(page, sourceSelector);
      /** The point just past the target's middle, or undefined if that is outside the viewport. */
      const dropPoint = async (): Promise<Point | undefined> => {
        const { x, y, width, height } = (await page.ask(target.frameId, "locate", target.handle)).box;
        const [middle = [-1, -1]] = await page.toTabPoints(target.frameId, [[x + width / 2, y + height / 2]]);
        // A sortable list makes room only once the pointer has passed the middle of an item.
        const pastMiddle = (axis: 0 | 1, size: number) =>
          middle[axis] + Math.sign(Math.round(middle[axis] - from[axis])) * Math.min(3, size / 4);
        const point: Point = [pastMiddle(0, width), pastMiddle(1, height)];
        const { viewport } = await page.ask(0, "pageFacts");
        const isInside = Math.min(...point) >= 0 && point[0] < viewport.width && point[1] < viewport.height;
        return isInside ? point : undefined;
      };
      await page.beforeInput(frameId);
      // The target is scrolled to once the drag has begun, or the source would move from under the pointer.
      const findEnd = async (startDrag: () => Promise<void>) =>
        (await dropPoint()) ??
        (await startDrag().then(() => page.retry((tries) => page.findInputPoint(target, tries, true)))).point;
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
  defineTool({
    ...ACTION,
    name: "scroll",
    replay: { ignoresLabel: true },
    description: "Scroll the page, or the box that holds `selector`.",
    slim: true,
    input: {
      direction: z.enum(["up", "down"]),
      amount: z.optional(described(z.number(), "Pixels; default one screen")),
      selector: z.optional(selector),
    },
    run: ({ direction, amount, selector }, { page }) => scroll(page, direction, amount, selector),
  }),
  defineTool({
    ...ACTION,
    name: "scroll_to_top",
    description: "Scroll to the start of the page.",
    input: {},
    run: (_, { page }) => scroll(page, "top"),
  }),
  defineTool({
    ...ACTION,
    name: "scroll_to_bottom",
    description: "Scroll to the end of the page.",
    input: {},
    run: (_, { page }) => scroll(page, "bottom"),
  }),
  defineTool({
    ...ACTION,
    name: "scroll_to_element",
    replay: { ignoresLabel: true },
    description: "Scroll an element to the middle of the viewport.",
    input: { selector },
    async run({ selector }, { page }) {
      const { frameId, handle } = await page.waitForElement(selector);
      return page.mutate(frameId, "scrollTo", handle);
    },
  }),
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
