// Tools that scroll. They find what a wheel would move, in any frame, and report its position.
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import type { ScrollMove, ScrollOrigin, ScrollPosition } from "../../../content/automation/actions/scroll";
import { hasCode } from "../../../shared/errors";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, type Result, selector } from "../../dispatch/tool";
import { scrollTabPdf } from "./pdf";

const ACTION = { group: "manual", effect: "write", target: "page", replay: { ignoresLabel: true } } as const;
const DIRECTIONS = {
  up: { axis: "y", sign: -1 },
  down: { axis: "y", sign: 1 },
  left: { axis: "x", sign: -1 },
  right: { axis: "x", sign: 1 },
} as const;
/** How long the position waits for the rows that a scroll made the page fetch. */
const FETCH_TIMEOUT_MS = 2000;
const POLL_MS = 20;
const TAKEN = { note: "The page's script took the wheel, so the position is not known. Read the page." };

/** Yields the boxes that a wheel may move, the likeliest first: in a frame, and in the usable frames inside it. */
async function* scrollersIn(
  page: TabHandle,
  frameId: number,
  axis: ScrollMove["axis"],
  origin?: ScrollOrigin,
): AsyncGenerator<ElementHandle> {
  const listing = page.ask(frameId, "listScrollers", axis, origin);
  // A child frame that hangs or is being replaced must not keep the page from scrolling.
  for (const found of await (frameId === 0 || origin ? listing : listing.catch(() => []))) {
    if ("handle" in found) yield { frameId, handle: found.handle };
    else if (page.mayUseFrame(found.frameId)) yield* scrollersIn(page, found.frameId, axis);
  }
}

/** Yields the boxes that a wheel over an element may move: in its frame, then around that frame. */
async function* scrollersAt(
  page: TabHandle,
  axis: ScrollMove["axis"],
  element?: Partial<ElementHandle>,
): AsyncGenerator<ElementHandle> {
  let frameId = element?.frameId ?? 0;
  yield* scrollersIn(page, frameId, axis, element?.handle ? { handle: element.handle } : undefined);
  for (let parent = page.parentOf(frameId); parent !== undefined; parent = page.parentOf(frameId)) {
    yield* scrollersIn(page, parent, axis, { frameId });
    frameId = parent;
  }
}

/** Returns the position of what `scroll` would move, given the same element or none. `page.frames` must have run. */
export async function scrollPositionAt(
  page: TabHandle,
  element?: Partial<ElementHandle>,
): Promise<ScrollPosition> {
  for await (const { frameId, handle } of scrollersAt(page, "y", element))
    return page.ask(frameId, "scrollPosition", handle);
  return page.ask(0, "scrollPosition");
}

/** Returns a box's position once the page has drawn what it fetched since `start`. */
async function settledPosition(page: TabHandle, box: ElementHandle, start: number): Promise<ScrollPosition> {
  await page.ask(box.frameId, "settle", false);
  if (page.session.isFetching(start)) {
    while (page.session.isFetching(start) && Date.now() - start < FETCH_TIMEOUT_MS)
      await abortable(page.signal, sleep(POLL_MS));
    await page.ask(box.frameId, "settle", false);
  }
  return page
    .ask(box.frameId, "scrollPosition", box.handle)
    .catch((error: unknown) =>
      hasCode(error, "STALE_REF") ? scrollPositionAt(page) : Promise.reject(error),
    );
}

async function scroll(page: TabHandle, move: ScrollMove, target?: string): Promise<Result> {
  const pdf = await scrollTabPdf(page, move);
  if (pdf) return pdf;
  const element = target ? await page.waitForElement(target) : undefined;
  await page.frames();
  const start = Date.now();
  for await (const box of scrollersAt(page, move.axis, element)) {
    const isAround = element?.frameId === box.frameId;
    if (isAround && (await page.mutate(box.frameId, "offerWheel", element.handle, box.handle, move)))
      return TAKEN;
    const outcome = await page.mutate(box.frameId, "scrollBox", box.handle, move);
    if (outcome) return { ...(await settledPosition(page, box, start)), ...outcome };
  }
  if (await page.mutate(element?.frameId ?? 0, "scrollByScript", move, element?.handle)) return TAKEN;
  return { ...(await scrollPositionAt(page, element)), moved: false, note: "Nothing here scrolls that way." };
}

const box = z.optional(selector);

export const scrollTools = [
  defineTool({
    ...ACTION,
    name: "scroll",
    description:
      "Scroll as a wheel would: an open dialog, the page or its main pane, or the box at `selector`.",
    slim: true,
    input: {
      direction: z.enum(["up", "down", "left", "right"]),
      amount: z.optional(described(z.number(), "Pixels; default one screen")),
      selector: box,
    },
    run: ({ direction, amount, selector }, { page }) =>
      scroll(page, { ...DIRECTIONS[direction], amount }, selector),
  }),
  defineTool({
    ...ACTION,
    name: "scroll_to_top",
    description: "Scroll to the start of the page or box.",
    input: { selector: box },
    run: ({ selector }, { page }) => scroll(page, { ...DIRECTIONS.up, amount: "end" }, selector),
  }),
  defineTool({
    ...ACTION,
    name: "scroll_to_bottom",
    description: "Scroll to the end of the page or box.",
    input: { selector: box },
    run: ({ selector }, { page }) => scroll(page, { ...DIRECTIONS.down, amount: "end" }, selector),
  }),
  defineTool({
    ...ACTION,
    name: "scroll_to_element",
    description: "Scroll an element to the middle of the viewport.",
    input: { selector },
    async run({ selector }, { page }) {
      const { frameId, handle } = await page.waitForElement(selector);
      return page.mutate(frameId, "scrollTo", handle);
    },
  }),
];
