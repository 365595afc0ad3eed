// Learns which parts of a page change by themselves, such as a clock, by watching it between actions.
import { ALL_MUTATIONS, isElement, matches } from "../../../../web/mirror/dom";

/** Changes that are closer together than this are one tick. */
const MIN_PERIOD_MS = 10;
const MAX_PERIOD_MS = 5000;
/** A rhythm of this many ticks is taken to go on even if a busy machine makes the next one late. */
const STEADY_TICKS = 5;
const MAX_DELAY_MS = { new: 100, steady: 2000 };
/** A larger element that redraws itself would hide what an action does within it. */
const MAX_TICKING_CHARS = 200;
/** Watching ends this long after the last action. */
const MAX_IDLE_MS = 150_000;

/** When each element's attributes, or with `null` its content, last changed, how long after the time before, and how often in a row. */
const ticks = new WeakMap<Element, Map<string | null, { at: number; period: number; count: number }>>();
const observer = new MutationObserver((records) => records.forEach(noteTick));
let timer: ReturnType<typeof setTimeout> | undefined;

/** Returns the element whose attribute or content a record is about. */
export function elementOf({ target }: MutationRecord): Element | null {
  return isElement(target) ? target : target instanceof ShadowRoot ? target.host : target.parentElement;
}

export function noteTick(record: MutationRecord): void {
  const element = elementOf(record);
  if (!element) return;
  const [at, byAttribute] = [performance.now(), ticks.get(element) ?? new Map()];
  const last = byAttribute.get(record.attributeName);
  const period = at - (last?.at ?? Number.NEGATIVE_INFINITY);
  const count = period > MAX_PERIOD_MS ? 1 : last.count + 1;
  if (period >= MIN_PERIOD_MS)
    ticks.set(element, byAttribute.set(record.attributeName, { at, period, count }));
}

/** Whether a change continues a rhythm that began before the action. */
export function isPeriodic(record: MutationRecord): boolean {
  const element = elementOf(record);
  const tick = element && ticks.get(element)?.get(record.attributeName);
  if (!tick || tick.period > MAX_PERIOD_MS) return false;
  const maxDelay = MAX_DELAY_MS[tick.count < STEADY_TICKS ? "new" : "steady"];
  if (performance.now() - tick.at > 1.5 * tick.period + maxDelay) return false;
  if (record.attributeName) return true;
  return !matches(element, "html,body") && element.textContent.length <= MAX_TICKING_CHARS;
}

export function stopWatchingIdlePage(): void {
  observer.disconnect();
  clearTimeout(timer);
}

/** Notes the changes under `roots` until the next action. */
export function watchIdlePage(roots: Node[]): void {
  stopWatchingIdlePage();
  for (const root of roots) observer.observe(root, ALL_MUTATIONS);
  timer = setTimeout(stopWatchingIdlePage, MAX_IDLE_MS);
}
