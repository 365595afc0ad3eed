// Moves a slider that the page draws, by pressing keys. A click on its track would set it to whatever is there.
import { abortable, sleep } from "../../../../web/util/async";
import type { ElementHandle, TabHandle } from "../../dispatch/tab-handle";
import { pressKey } from "./key-input";

const MAX_PRESSES = 400;
/** A slider that is further off than this many steps is first moved by pages. */
const MAX_STEPS_WITHOUT_PAGES = 20;
/** How many frames a page gets to answer a key. */
const MAX_READS = 15;
/** A server's late answer may put a slider back. So it is read again after a pause, and moved on a few times. */
const SETTLE_MS = 200;
const MAX_ROUNDS = 6;

type Keys = [rise: string, fall: string];

/** Returns whether the slider reached `value`. */
export async function moveSlider(page: TabHandle, slider: ElementHandle, value: string): Promise<boolean> {
  const focus = () => page.retry(() => page.mutate(slider.frameId, "focusSlider", slider.handle, value));
  await focus();
  const read = () => page.ask(slider.frameId, "sliderDistance", slider.handle, value);
  let [distance, presses] = [await read(), 0];

  /** Presses the key that points towards the value, and returns how far it moved the slider that way. */
  async function press([rise, fall]: Keys): Promise<number> {
    const before = distance;
    presses++;
    // A popup that is still closing may take the focus back.
    await focus();
    await pressKey(page, before > 0 ? rise : fall);
    for (let count = 0; count < MAX_READS && distance === before; count++) distance = await read();
    return (before - distance) * Math.sign(before);
  }

  /** Goes on with keys whose last press moved it by `step`, for as long as another brings it closer. */
  async function approach(keys: Keys, step: number): Promise<void> {
    for (let moved = step; moved > 0 && Math.abs(distance) > moved / 2 && presses < MAX_PRESSES; )
      moved = await press(keys);
  }

  if (distance === 0) return true;
  let arrows: Keys = ["ArrowRight", "ArrowLeft"];
  let step = await press(arrows);
  if (step === 0) {
    arrows = ["ArrowUp", "ArrowDown"];
    step = await press(arrows);
  }
  if (step === 0) return false;
  // In a right-to-left or inverted slider, the keys go the other way.
  if (step < 0) arrows.reverse();
  const pages: Keys = ["PageUp", "PageDown"];
  if (Math.abs(distance / step) > MAX_STEPS_WITHOUT_PAGES) await approach(pages, await press(pages));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    await approach(arrows, Math.abs(step));
    await abortable(page.signal, sleep(SETTLE_MS));
    distance = await read();
    if (Math.abs(distance) <= Math.abs(step) / 2) break;
  }
  return distance === 0;
}
