// Animations: those that scripts make, and how far along those from CSS already are.
import { isElement } from "../dom";
import { type AnimationState, Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { Signal } from "./signals";
import type { Tree } from "./tree";

function describe(animation: Animation): AnimationState | undefined {
  // A transition is over in a moment, and the mirror starts its own when a style changes.
  if ("transitionProperty" in animation || typeof animation.currentTime !== "number") return undefined;
  const effect = animation.effect as KeyframeEffect;
  const made =
    "animationName" in animation
      ? { name: String(animation.animationName) }
      : { keyframes: effect.getKeyframes(), timing: effect.getTiming() };
  return {
    ...made,
    pseudo: effect.pseudoElement ?? undefined,
    time: animation.currentTime,
    at: Date.now(),
    rate: animation.playbackRate,
    paused: animation.playState !== "running",
  };
}

export function animations(context: Context, tree: Tree): Feature {
  const due = new Set<Element>();
  const targetOf = (animation: Animation) => (animation.effect as KeyframeEffect | null)?.target;

  function send(element: Element, running: Animation[]): void {
    const id = context.idOf(element);
    if (id) context.emit([Op.Animations, id, running.flatMap((animation) => describe(animation) ?? [])]);
  }

  return {
    signals: {
      [Signal.Animation](target) {
        if (isElement(target)) due.add(target);
        context.wake();
      },
    },
    flush() {
      for (const element of due) {
        // Only the subtree form includes the element's own pseudo-elements.
        const all = element.getAnimations({ subtree: true });
        send(
          element,
          all.filter((animation) => targetOf(animation) === element),
        );
      }
      due.clear();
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
