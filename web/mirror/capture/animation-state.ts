// Describes one animation for the wire.
import { type AnimationState, PROGRESS_MS } from "../protocol/ops";
import { rewriteStyleUrls } from "./css-urls";
import type { Resources } from "./resources";

/** The id of an animation that the recorder's host made for its own ends. It is not mirrored. */
export const UNMIRRORED_ANIMATION = "fsb-unmirrored";

export const effectOf = (animation: Animation): KeyframeEffect => animation.effect as KeyframeEffect;

/** Whether an animation follows a scroll or view timeline. */
export const isScrollDriven = ({ timeline }: Animation): boolean => !!timeline && "source" in timeline;

/** Whether a style sheet started the animation, so that the mirror starts the same one by itself. */
export const isFromCss = (animation: Animation): boolean =>
  "animationName" in animation || "transitionProperty" in animation;

export const isMirrored = (animation: Animation): boolean =>
  animation.id !== UNMIRRORED_ANIMATION &&
  !effectOf(animation).pseudoElement?.startsWith("::view-transition");

/** Returns a scroll-driven animation's progress as a time in its stand-in, or -1 while it has no effect. */
export function progressTime(animation: Animation): number {
  const { progress } = effectOf(animation).getComputedTiming();
  return typeof progress === "number" ? Math.max(0, Math.round(progress * PROGRESS_MS * 100) / 100) : -1;
}

/** Whether a script has set the keyframes. Those from CSS all have an offset. */
const hasScriptKeyframes = (effect: KeyframeEffect): boolean =>
  effect.getKeyframes().some(({ offset }) => offset === null);

function keyframesOf(effect: KeyframeEffect, resources: Resources): Keyframe[] {
  const cssName = (name: string) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  const rewrite = (name: string, value: unknown) =>
    typeof value === "string" && effect.target
      ? rewriteStyleUrls({ resources }, effect.target, value, cssName(name))
      : value;
  // An offset in a named range, such as `entry 50%`, means nothing on another timeline.
  const keyframes = effect.getKeyframes().map(({ computedOffset, ...keyframe }) => ({
    ...Object.fromEntries(Object.entries(keyframe).map(([name, value]) => [name, rewrite(name, value)])),
    offset: Math.min(1, Math.max(0, computedOffset || 0)),
  }));
  return keyframes.sort((a, b) => a.offset - b.offset);
}

/**
 * A scroll-driven animation is described as a paused one that stands at its progress. Any browser can show that,
 * whatever the timeline and its range.
 */
export function serializeAnimation(animation: Animation, resources: Resources): AnimationState {
  const effect = effectOf(animation);
  const { animationName: name } = animation as Partial<CSSAnimation>;
  const { transitionProperty: transition } = animation as Partial<CSSTransition>;
  const common = { name, transition, pseudo: effect.pseudoElement ?? undefined, at: Date.now() };
  const definition = () => ({
    keyframes: keyframesOf(effect, resources),
    composite: effect.composite === "replace" ? undefined : effect.composite,
  });
  if (isScrollDriven(animation)) {
    const timing = { duration: PROGRESS_MS, iterations: 1, fill: "forwards" } as const;
    return {
      ...common,
      ...definition(),
      timing,
      scrolled: true,
      time: progressTime(animation),
      rate: 1,
      paused: true,
    };
  }
  return {
    ...common,
    ...((name === undefined || hasScriptKeyframes(effect)) && definition()),
    timing: effect.getTiming(),
    time: Number(animation.currentTime),
    rate: animation.playbackRate,
    paused: animation.playState !== "running" || !animation.timeline,
  };
}
