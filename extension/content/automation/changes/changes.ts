// Watches a document while an action runs, and waits for it to settle.

import { ALL_MUTATIONS, isElement, matches } from "../../../../web/mirror/dom";
import { sleep } from "../../../../web/util/async";
import { isInjectedUi } from "../../dom/injected-ui";
import { focusedElement } from "../../dom/shadow-roots";
import { areaOf, viewportBox } from "../elements/boxes";
import { isVisible } from "../elements/describe-element";
import { rootsIn } from "../elements/find";
import { privacyModeOf } from "../elements/privacy";
import { REGIONS } from "../outline/lines";
import { FarBlocks } from "./far-blocks";
import { markedFields } from "./invalid-fields";
import { shownLines } from "./line-diff";
import { isPeriodic, noteTick, stopWatchingIdlePage } from "./periodic-changes";
import { fieldStates } from "./state-changes";

/** A page has settled after this long without a change. */
const QUIET_MS = 100;
/** How long a page that has not changed at all gets to begin. */
const FIRST_CHANGE_WAIT_MS = 300;
const MAX_SETTLE_MS = 600;
const POLL_MS = 20;
/** How long a page gets to begin what it does at the end of an animation. */
const AFTER_ANIMATION_MS = 50;
const BACKDROP_SHARE = 0.9;
export const MAX_RECORDS = 2000;
export const DIALOG = `${REGIONS.Dialog},:popover-open`;
/** Watching ends by itself after this long, in case nobody asks for the report. */
const MAX_WATCH_MS = 150_000;
/** Events that show an effect which the DOM may not. */
const EFFECT_EVENTS = ["input", "scroll", "toggle", "play", "pause", "submit"];
/** What changes while one of these is being handled is the action's doing. */
const INPUT_EVENTS = "pointerdown mousedown pointerup mouseup click keydown keyup input change".split(" ");
/** The animated properties that show or hide something. */
const REVEALING_PROPERTY =
  /^(opacity|visibility|transform|translate|left|right|top|bottom|(max)?(height|width))$/i;

export type Watch = ReturnType<typeof createWatch>;
let watch: Watch | undefined;

export const shownIn = (roots: ParentNode[], selector: string): Element[] =>
  roots
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((one) => !isInjectedUi(one) && isVisible(one) && privacyModeOf(one) !== "block");

/** Returns the page's state before an action, and an empty log of its changes. */
function createWatch() {
  const farBlocks = new FarBlocks();
  const [roots, lines] = [[...rootsIn(document)], shownLines(farBlocks.skips)];
  return {
    controller: new AbortController(),
    records: [] as MutationRecord[],
    /** Changes that the page would have made without the action. */
    periodicRecords: [] as MutationRecord[],
    count: 0,
    changedAt: 0,
    hadEvent: false,
    hasSubmitted: false,
    /** The fields that the browser found invalid. */
    rejected: new Set<HTMLInputElement>(),
    roots,
    lines,
    farBlocks,
    fields: fieldStates(lines),
    marked: markedFields(roots),
    dialogs: new Set(shownIn(roots, DIALOG)),
    frames: new Set(shownIn(roots, "iframe,frame,object")),
    animations: new Set(document.getAnimations()),
    title: document.title,
    focus: focusedElement(),
  };
}

/** Notes an effect that no observer reports. */
export function noteChange(): void {
  if (watch) Object.assign(watch, { changedAt: performance.now(), hadEvent: true });
}

/** Starts watching the document, in place of any earlier watch. */
export function watchChanges(): void {
  watch?.controller.abort();
  stopWatchingIdlePage();
  const now = createWatch();
  const { controller, roots } = now;
  watch = now;
  let inputEvent: Event | undefined;
  const observer = new MutationObserver((records) => {
    for (const record of records) {
      if ([record.target, ...record.addedNodes, ...record.removedNodes].some(isInjectedUi)) continue;
      const isTick = !inputEvent?.eventPhase && isPeriodic(record);
      const log = isTick ? now.periodicRecords : now.records;
      if (log.length < MAX_RECORDS) log.push(record);
      if (isTick) noteTick(record);
      else Object.assign(now, { changedAt: performance.now(), count: now.count + 1 });
    }
  });
  const listen = (root: EventTarget, types: string[], listener: (event: Event) => unknown) => {
    for (const type of types)
      root.addEventListener(type, listener, { capture: true, signal: controller.signal });
  };
  listen(window, INPUT_EVENTS, (event) => {
    inputEvent = event;
  });
  // A page that comes back from the back/forward cache is a new page to the action that brings it back.
  listen(window, ["pagehide"], endWatch);
  for (const root of roots) {
    observer.observe(root, { ...ALL_MUTATIONS, attributeOldValue: true });
    listen(root, EFFECT_EVENTS, noteChange);
    listen(root, ["submit"], () => Object.assign(now, { hasSubmitted: true }));
    listen(root, ["invalid"], ({ target }) => {
      // A page that checks its form at each keystroke has not refused it.
      if (inputEvent?.eventPhase && /^(input|keyup)$/.test(inputEvent.type)) return;
      now.rejected.add(target as HTMLInputElement);
      noteChange();
    });
  }
  const timer = setTimeout(() => controller.abort(), MAX_WATCH_MS);
  controller.signal.onabort = () => {
    observer.disconnect();
    clearTimeout(timer);
  };
}

/** Whether an element has text, or is the backdrop that fills the viewport before a dialog shows. */
function isWorthWaitingFor(element: Element | null): boolean {
  if (!element) return false;
  const isBackdrop = () => areaOf(element.getBoundingClientRect()) >= BACKDROP_SHARE * areaOf(viewportBox());
  return element.textContent.trim() !== "" || isBackdrop();
}

/** Whether something is fading or sliding in or out, and will stop. */
const isAnimating = ({ roots, animations }: Watch): boolean =>
  roots
    .flatMap((root) => root.getAnimations())
    .some(
      (animation) =>
        !animations.has(animation) &&
        animation.playState === "running" &&
        animation.effect instanceof KeyframeEffect &&
        Number(animation.effect.getComputedTiming().endTime) <= 2 * MAX_SETTLE_MS &&
        !animation.effect.pseudoElement &&
        isWorthWaitingFor(animation.effect.target) &&
        Object.keys(animation.effect.getKeyframes()[0] ?? {}).some((name) => REVEALING_PROPERTY.test(name)),
    );

/** Whether a tab's panel has been put in place, and is transparent until a timer fades it in. */
const isAboutToFadeIn = ({ records }: Watch): boolean =>
  records.some(
    ({ target }) =>
      isElement(target) &&
      matches(target, "[role=tabpanel]") &&
      target.checkVisibility() &&
      !target.checkVisibility({ opacityProperty: true }),
  );

/**
 * Waits until the page stops changing, and returns false if it has not. With `expectsChange`, it waits a little
 * for a first change too.
 */
export async function settle(expectsChange: boolean): Promise<boolean> {
  const start = performance.now();
  let animatedAt = Number.NEGATIVE_INFINITY;
  for (let now = start; watch && now - start < MAX_SETTLE_MS; now = performance.now()) {
    const quiet = watch.changedAt || !expectsChange ? QUIET_MS : FIRST_CHANGE_WAIT_MS;
    if (now - Math.max(watch.changedAt, start) >= quiet) {
      if (isAnimating(watch) || (now - start < FIRST_CHANGE_WAIT_MS && isAboutToFadeIn(watch)))
        animatedAt = now;
      if (now - animatedAt >= AFTER_ANIMATION_MS) return true;
    }
    await sleep(POLL_MS);
  }
  return !watch || watch.changedAt < start;
}

/** Whether the page has changed since `watchChanges`. Also true in a document that loaded after it. */
export const hasChanged = (): boolean => watch?.changedAt !== 0;

/** Stops watching, and returns the watch. Undefined in a document that loaded after `watchChanges`. */
export function endWatch(): Watch | undefined {
  const ended = watch;
  ended?.controller.abort();
  watch = undefined;
  return ended;
}
