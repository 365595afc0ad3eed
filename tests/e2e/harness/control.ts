// Acting on a mirror as a person in control does: with the real mouse, on the layer that covers the mirror.
import type { Locator, Page } from "@playwright/test";

export async function takeControl(viewer: Page): Promise<void> {
  await viewer.getByRole("button", { name: "Take control" }).click();
  await viewer.getByRole("button", { name: "Release" }).waitFor();
  await viewer.getByRole("navigation", { name: "Tabs" }).waitFor();
}

/** Runs in the viewer: waits until a frame has been drawn. The mirror fits itself to a new size only then. */
export const nextFrame = () =>
  new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

/** The middle of a mirrored element on the viewer's screen, once it has stopped moving. */
export async function middleOf(target: Locator): Promise<[number, number]> {
  await target.page().evaluate(nextFrame);
  const element = await target.elementHandle();
  const middle = await element.evaluate(middleOnScreen);
  // A keyframe replaces every element.
  return (await element.evaluate((one) => one.isConnected)) ? middle : middleOf(target);
}

/** Runs in the viewer: the middle of an element, through any scaled frames around it. */
export function middleOnScreen(element): [number, number] {
  const box = element.getBoundingClientRect();
  let [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  for (
    let frame = element.ownerDocument.defaultView.frameElement;
    frame;
    frame = frame.ownerDocument.defaultView.frameElement
  ) {
    const outer = frame.getBoundingClientRect();
    const scale = outer.width / frame.offsetWidth;
    [x, y] = [outer.x + (frame.clientLeft + x) * scale, outer.y + (frame.clientTop + y) * scale];
  }
  return [x, y];
}

export async function clickOn(target: Locator, options = {}): Promise<void> {
  await target.page().mouse.click(...(await middleOf(target)), options);
}

/** A script that logs events as "type id", and marks any that is not trusted. */
export const logEvents = (types: string) => `<script>window.log = [];
  for (const type of "${types}".split(" ")) addEventListener(type, (event) => {
    const target = event.composedPath()[0];
    if (target.id) log.push(type + " " + target.id + (event.isTrusted ? "" : " untrusted"));
  }, true);</script>`;

export const logOf = (frame) => () => frame.evaluate(() => window.log);
