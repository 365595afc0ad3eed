// Tracks animations: the keyframes of those that scripts make, and the progress of those from CSS.
import { isElement } from "../dom";
import { type AnimationState, Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { HookEvent } from "./hook-events";
import type { Tree } from "./tree";

function serializeAnimation(animation: Animation): AnimationState | undefined {
  // Transitions are skipped: they are brief, and the mirror starts its own when a style changes.
  if ("transitionProperty" in animation || typeof animation.currentTime !== "number") return undefined;
  const effect = animation.effect as KeyframeEffect;
  const definition =
    "animationName" in animation
      ? { name: String(animation.animationName) }
      : { keyframes: effect.getKeyframes(), timing: effect.getTiming() };
  return {
    ...definition,
    pseudo: effect.pseudoElement ?? undefined,
    time: animation.currentTime,
    at: Date.now(),
    rate: animation.playbackRate,
    paused: animation.playState !== "running",
  };
}

export function trackAnimations(context: Context, tree: Tree): Feature {
  const dirty = new Set<Element>();
  const targetOf = (animation: Animation) => (animation.effect as KeyframeEffect | null)?.target;

  function send(element: Element, running: Animation[]): void {
    const id = context.idOf(element);
    if (id)
      context.emit([Op.Animations, id, running.flatMap((animation) => serializeAnimation(animation) ?? [])]);
  }

  return {
    hookEvents: {
      [HookEvent.Animation](target) {
        if (isElement(target)) dirty.add(target);
        context.requestFlush();
      },
    },
    flush() {
      for (const element of dirty) {
        // Only the subtree form includes the element's own pseudo-elements.
        const own = element.getAnimations({ subtree: true }).filter((one) => targetOf(one) === element);
        send(element, own);
      }
      dirty.clear();
    },
    ready() {
      for (const root of tree.roots) {
        for (const [target, running] of Map.groupBy(root.getAnimations(), targetOf)) {
          if (target) send(target, running);
        }
      }
    },
  };
}
