// An emulated phone, and fingers on its screen.
import type { Locator, Page } from "@playwright/test";
import { middleOf } from "./control";

/** For `test.use`, or `browser.newPage`. */
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** Taps a mirrored element where the phone shows it. */
export async function tapOn(target: Locator): Promise<void> {
  await target.page().touchscreen.tap(...(await middleOf(target)));
}

/** Drags one finger in a straight line, and rests it before lifting, so that nothing is flung. */
export async function swipe(phone: Page, [x, y]: number[], [toX, toY]: number[]): Promise<void> {
  const session = await phone.context().newCDPSession(phone);
  const start = Date.now() / 1000;
  const touch = (type, seconds, touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: start + seconds });
  await touch("touchStart", 0, [{ x, y }]);
  for (const part of [0.25, 0.5, 0.75, 1])
    await touch("touchMove", part / 10, [{ x: x + (toX - x) * part, y: y + (toY - y) * part }]);
  await touch("touchEnd", 0.3, []);
  await session.detach();
}

/** Runs `steps` on the part of the screen that Android's keyboard leaves. */
export async function withKeyboardUp(phone: Page, steps: () => Promise<void>): Promise<void> {
  await phone.setViewportSize({ ...PHONE.viewport, height: 420 });
  await steps();
  await phone.setViewportSize(PHONE.viewport);
}

export const mirrorHeight = (phone: Page): Promise<number> =>
  phone.getByTestId("mirror").evaluate((box) => box.offsetHeight);
