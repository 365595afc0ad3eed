// The arithmetic that chooses what part of a page a viewer sees.
import { expect, test } from "vitest";
import { doubleTapZoom, frame, openingScale } from "../../web/mirror/viewer/framing";

const page = { width: 1440, height: 900 };
const phone = { width: 360, height: 620, page, isHandheld: true };
const desktop = { width: 1280, height: 670, page, isHandheld: false };
const at = (scale: number) => ({ scale, left: 0, top: 0 });

test("a page opens filling a phone, and whole on a desktop or a wide tablet", () => {
  expect(openingScale(phone)).toBe(0.75);
  expect(openingScale({ ...phone, width: 740, height: 310 })).toBe(0.75);
  expect(openingScale({ ...phone, width: 820, height: 1050 })).toBe(1);
  expect(openingScale({ ...phone, width: 1152, height: 750 })).toBe(0.8);
  expect(openingScale({ ...desktop, width: 720 })).toBe(0.5);
  expect(openingScale({ ...phone, height: 300, page: { width: 360, height: 620 } })).toBe(1);
});

test("a desktop zooms only to text that is too small, and never past 1:1", () => {
  const field = { boxes: [[100, 100, 300, 130]], fontSize: 13.33 };
  expect(frame(at(0.74), field, desktop)).toEqual(at(0.74));
  expect(frame(at(1), { ...field, fontSize: 7 }, { ...desktop, ...page })).toEqual(at(1));
  expect(frame(at(0.5), field, { ...desktop, width: 720 }).scale).toBe(1);
});

test("a row of code boxes is whole if its text stays readable, and else the focused box is shown", () => {
  const boxes = [
    [500, 400, 900, 450],
    [850, 400, 900, 450],
  ];
  const whole = frame(at(1.25), { boxes, fontSize: 24 }, phone);
  expect(whole.left).toBeLessThanOrEqual(500);
  expect(whole.left + 360 / whole.scale).toBeGreaterThanOrEqual(900);
  const part = frame(at(0.25), { boxes, fontSize: 13 }, phone);
  expect(part.scale).toBe(1.08);
  expect(part.left + 360 / part.scale).toBeGreaterThanOrEqual(900);
});

test("the screen is filled with a row that is too wide for it, from whichever end has the focus", () => {
  const row = [500, 400, 900, 450];
  const shown = (left: number) => {
    const view = frame(at(0.25), { boxes: [row, [left, 400, left + 50, 450]], fontSize: 14 }, phone);
    return [view.left, view.left + 360 / view.scale].map(Math.round);
  };
  expect(shown(500)).toEqual([484, 841]);
  expect(shown(850)).toEqual([559, 916]);
});

test("a double tap goes closer, and from close by back to the whole page", () => {
  expect([0.25, 0.75, 1.25].map((scale) => doubleTapZoom(scale, phone))).toEqual([1.25, 1.25, "fit"]);
  expect(doubleTapZoom(1, { ...phone, page: { width: 360, height: 620 } })).toBe(2);
});

test("any field that can fit ends up readable and on screen, and framing it again moves nothing", () => {
  let seed = 7;
  const between = (min: number, max: number) => {
    seed = (seed * 48271) % 2147483647;
    return min + (seed % (max - min + 1));
  };
  for (let round = 0; round < 500; round++) {
    const screen = { ...phone, width: between(320, 1200), height: between(120, 1100) };
    const [left, top, fontSize] = [between(0, 1290), between(0, 860), between(10, 30)];
    const box = [left, top, left + between(20, 150), top + between(16, 40)];
    const subject = { boxes: [box], fontSize };
    const view = frame(at(between(25, 200) / 100), subject, screen);
    expect(view.scale * fontSize).toBeGreaterThanOrEqual(14);
    expect(Math.min(box[0] - view.left, view.left + screen.width / view.scale - box[2])).toBeGreaterThan(-1);
    expect(Math.min(box[1] - view.top, view.top + screen.height / view.scale - box[3])).toBeGreaterThan(-1);
    expect(frame(view, subject, screen)).toEqual(view);
  }
});
