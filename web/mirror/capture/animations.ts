// Tracks CSS animations, transitions and scripts' animations on every timeline, and decides when to send them.
import { isDocument, isElement } from "../dom";
import { Op } from "../protocol/ops";
import {
  effectOf,
  isFromCss,
  isMirrored,
  isScrollDriven,
  progressTime,
  serializeAnimation,
} from "./animation-state";
import type { Context, Feature, Root } from "./context";
import { HookEvent } from "./hook-events";
import type { Tree } from "./tree";

/** A CSS animation or transition that ends within this time is left to the mirror, which starts its own. */
const BRIEF_MS = 1000;
/** How many shadow roots one poll searches. The others wait for their turn. */
const SHADOW_ROOTS_PER_POLL = 50;
/** How many animated elements are remembered. Past this, those that are out of the page are forgotten. */
const MAX_ELEMENTS = 2000;

interface Animated {
  /** The element's id when it was last checked. It has a new one after it is moved or sent again. */
  id: number;
  animations: Animation[];
  timing: string;
  /** Whether the mirror was told of these animations, or only plays the same CSS. */
  isSent: boolean;
  /** The scroll-driven animations, and their times as last sent. */
  scrolled: Animation[];
  scrollTimes: string;
}

/** Returns a text that changes when an animation is paused, sought or turned, but not as it plays. */
const timingOf = (animation: Animation): string =>
  isScrollDriven(animation)
    ? "scroll"
    : `${animation.playState} ${animation.playbackRate} ${animation.startTime ?? animation.currentTime}`;

function needsNoSync(animation: Animation): boolean {
  if (!isFromCss(animation) || isScrollDriven(animation) || animation.playState === "paused") return false;
  return (
    animation.playState === "finished" || Number(effectOf(animation).getComputedTiming().endTime) <= BRIEF_MS
  );
}

export function trackAnimations(context: Context, tree: Tree): Feature {
  const animated = new Map<Element, Animated>();
  /** Elements to send whether or not their animations seem to have changed. */
  const dirty = new Set<Element>();
  const dueRoots = new Set<Root>();
  let hasScrolled = false;
  let nextShadowRoot = 0;

  function check(element: Element, animations: Animation[]): void {
    const id = context.idOf(element);
    if (!id) return;
    const last = animated.get(element);
    const timing = animations.map(timingOf).join();
    const isForced = dirty.has(element);
    if (!isForced && timing === last?.timing && animations.every((one, at) => one === last.animations[at]))
      return;
    const isSent = isForced || !animations.every(needsNoSync) || (last?.isSent ?? false);
    const scrolled = animations.filter(isScrollDriven);
    const scrollTimes = scrolled.map(progressTime).join();
    if (animations.length === 0) animated.delete(element);
    else animated.set(element, { id, animations, timing, isSent, scrolled, scrollTimes });
    if (isSent)
      context.emit([Op.Animations, id, animations.map((one) => serializeAnimation(one, context.resources))]);
  }

  /** Checks the due roots. Asking a root includes pseudo-elements, and updates styles only once. */
  function checkRoots(): void {
    const all = [...dueRoots].flatMap((root) => root.getAnimations()).filter(isMirrored);
    const byTarget = Map.groupBy(all, (animation) => effectOf(animation).target as Element);
    for (const element of new Set([...dirty, ...animated.keys(), ...byTarget.keys()]))
      if (dueRoots.has(element.getRootNode() as Root)) check(element, byTarget.get(element) ?? []);
  }

  function checkScrollTimes(): void {
    for (const [element, entry] of animated) {
      if (entry.scrolled.length === 0 || !context.idOf(element)) continue;
      const times = entry.scrolled.map(progressTime);
      if (times.join() === entry.scrollTimes) continue;
      entry.scrollTimes = times.join();
      context.emit([Op.AnimationTimes, entry.id, times]);
    }
  }

  function markDirty(target: Node): void {
    if (isElement(target)) dirty.add(target);
    context.requestFlush();
  }
  const markDirtyIfSent = (target: Element) => animated.get(target)?.isSent && markDirty(target);
  function onScroll(): void {
    hasScrolled = true;
    context.requestFlush();
  }

  function flush(): void {
    for (const [element, entry] of animated) {
      const id = context.idOf(element);
      if (id && id !== entry.id) dirty.add(element);
      // A script's animation outlives its element's removal, and shows again if the element returns.
      else if (!element.isConnected && (animated.size > MAX_ELEMENTS || entry.animations.every(isFromCss)))
        animated.delete(element);
    }
    if (dirty.size + dueRoots.size === 0 && !hasScrolled) return;
    for (const element of dirty) if (context.idOf(element)) dueRoots.add(element.getRootNode() as Root);
    if (dueRoots.size > 0) checkRoots();
    if (hasScrolled) checkScrollTimes();
    dirty.clear();
    dueRoots.clear();
    hasScrolled = false;
  }

  return {
    hookEvents: { [HookEvent.Animation]: markDirty },
    // A transition that was sent has a stand-in in the mirror, which a change of style does not stop.
    events: { scroll: onScroll, transitioncancel: markDirtyIfSent },
    flush,
    ready() {
      // Building the mirror starts every CSS animation anew, so all are sent.
      for (const root of tree.roots) {
        for (const animation of root.getAnimations()) dirty.add(effectOf(animation).target as Element);
      }
      flush();
    },
    poll() {
      // This finds what no hook reports: CSS that starts or pauses an animation, and one made out of the page.
      const roots = [...tree.roots];
      const shadowRoots = roots.filter((root) => !isDocument(root));
      if (nextShadowRoot >= shadowRoots.length) nextShadowRoot = 0;
      const turn = shadowRoots.slice(nextShadowRoot, nextShadowRoot + SHADOW_ROOTS_PER_POLL);
      nextShadowRoot += SHADOW_ROOTS_PER_POLL;
      for (const root of [...roots.filter(isDocument), ...turn]) dueRoots.add(root);
      // Layout can move a timeline with no scrolling.
      onScroll();
    },
  };
}
