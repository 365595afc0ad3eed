// Plays the source's animations in the mirror, at the source's position.
import { attempt } from "../../util/attempt";
import type { AnimationState, SvgClock } from "../protocol/ops";
import { resolveCss } from "./elements";
import type { Resolve, ResourceBindings } from "./resource-bindings";

const MAX_ANIMATIONS_PER_ELEMENT = 64;
const MAX_SVG_BEGINS = 1000;

const synced = new WeakSet<Animation>();
/** Each element's stand-ins for scroll-driven animations. There is a gap where the browser runs the CSS itself. */
const scrollStandIns = new WeakMap<Element, (Animation | undefined)[]>();

const effectOf = (animation: Animation) => animation.effect as KeyframeEffect;
const isScrollDriven = ({ timeline }: Animation): boolean => !!timeline && "source" in timeline;

const resolveKeyframe = (keyframe: Keyframe, resolve: Resolve): Keyframe =>
  Object.fromEntries(
    Object.entries(keyframe).map(([name, value]) => [
      name,
      typeof value === "string" ? resolveCss(value, resolve) : value,
    ]),
  );

/** Returns the last `@keyframes` rule with this name, also inside layers and conditions. */
function findKeyframes(rules: CSSRule[], name: string): CSSKeyframesRule | undefined {
  for (const rule of rules.toReversed()) {
    if ("findRule" in rule && (rule as CSSKeyframesRule).name === name) return rule as CSSKeyframesRule;
    const found = "cssRules" in rule && findKeyframes([...(rule as CSSGroupingRule).cssRules], name);
    if (found) return found;
  }
  return undefined;
}

/** Adds the custom properties that a CSS animation sets, which Chrome leaves out of its keyframes. */
function withCustomProperties(keyframes: Keyframe[], element: Element, name: string): Keyframe[] {
  const root = element.getRootNode() as Document;
  const rules = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const added = [...(findKeyframes(rules, name)?.cssRules ?? [])].flatMap((rule) => {
    const { keyText, style } = rule as CSSKeyframeRule;
    const names = [...style].filter((property) => property.startsWith("--"));
    const values = Object.fromEntries(names.map((property) => [property, style.getPropertyValue(property)]));
    const offsets = names.length > 0 ? keyText.split(",").map((key) => Number.parseFloat(key) / 100) : [];
    return offsets
      .filter(Number.isFinite)
      .map((offset) => ({ ...values, offset, easing: keyframes[0]?.easing }));
  });
  return [...keyframes, ...added].sort((a, b) => Number(a.offset) - Number(b.offset));
}

/** Sets the parts of a CSS animation's timing that a script changed. The others go on following the CSS. */
function applyTimingEdits(effect: KeyframeEffect, timing: EffectTiming): void {
  const own: Record<string, unknown> = { ...effect.getTiming() };
  const edits = Object.entries(timing).filter(
    ([name, value]) => value !== own[name] && !(Math.abs(value - Number(own[name])) < 0.001),
  );
  effect.updateTiming(Object.fromEntries(edits));
}

function seek(animation: Animation, { time, at, rate, paused }: AnimationState, sourceNow: number): void {
  const position = time + (paused ? 0 : Math.max(0, sourceNow - at) * rate);
  animation.playbackRate = rate;
  animation.currentTime = position;
  // Only when needed, since either call detaches a CSS animation from `animation-play-state` for good.
  if (paused && animation.playState === "running") animation.pause();
  else if (!paused && animation.playState === "paused") animation.play();
  animation.currentTime = position;
}

/** Makes an element's animations those of `states`: CSS ones are moved to their position, and others made anew. */
export function setAnimations(
  element: Element,
  states: AnimationState[],
  sourceNow: number,
  bindings: ResourceBindings,
): void {
  const unlisted = new Set(
    element.getAnimations({ subtree: true }).filter((one) => effectOf(one).target === element),
  );
  // A stand-in that has no effect just now is not among those.
  for (const standIn of scrollStandIns.get(element) ?? []) standIn?.cancel();
  const standIns: (Animation | undefined)[] = [];
  const made: [KeyframeEffect, Keyframe[]][] = [];

  function play(state: AnimationState): Animation | undefined {
    const { name, keyframes, timing, composite, pseudo = null, scrolled } = state;
    let animation = [...unlisted].find(
      (one) =>
        name !== undefined &&
        (one as CSSAnimation).animationName === name &&
        effectOf(one).pseudoElement === pseudo,
    );
    if (scrolled && animation && isScrollDriven(animation)) return undefined;
    // JSON has no Infinity, and writes null in its place.
    const iterations = timing?.iterations ?? Number.POSITIVE_INFINITY;
    if (keyframes) {
      animation = element.animate(null, { ...timing, iterations, composite, pseudoElement: pseudo });
      animation.persist();
      made.push([effectOf(animation), name ? withCustomProperties(keyframes, element, name) : keyframes]);
    } else if (animation && timing) applyTimingEdits(effectOf(animation), { ...timing, iterations });
    if (!animation) return undefined;
    unlisted.delete(animation);
    synced.add(animation);
    if (scrolled) animation.pause();
    seek(animation, state, sourceNow);
    return animation;
  }

  for (const state of states.slice(0, MAX_ANIMATIONS_PER_ELEMENT)) {
    // A browser refuses a pseudo-element or an easing that it does not know.
    const animation = attempt(() => play(state));
    if (state.scrolled) standIns.push(animation);
  }
  scrollStandIns.set(element, standIns);
  for (const animation of unlisted) {
    // The source leaves a brief transition to the mirror, and an older one lists no scroll-driven animation.
    const { transitionProperty } = animation as Partial<CSSTransition>;
    const isReplaced =
      !transitionProperty || states.some(({ transition }) => transition === transitionProperty);
    if (isReplaced && !isScrollDriven(animation)) animation.cancel();
  }
  bindings.bind(element, "animations", (resolve) => {
    for (const [effect, keyframes] of made)
      attempt(() => effect.setKeyframes(keyframes.map((keyframe) => resolveKeyframe(keyframe, resolve))));
  });
}

/** Moves an element's scroll-driven animations. */
export function setAnimationTimes(element: Element, times: number[]): void {
  for (const [at, standIn] of scrollStandIns.get(element)?.entries() ?? [])
    if (standIn) standIn.currentTime = times[at] ?? -1;
}

/** Finishes the animations that the source did not list. Building the mirror restarts every CSS animation. */
export function finishUnsynced(root: Document | ShadowRoot): void {
  for (const animation of root.getAnimations())
    if (!synced.has(animation) && !isScrollDriven(animation)) attempt(() => animation.finish());
}

/** Sets the clock of an `svg`, and begins the animations in it that an event or a script began. */
export function setSvgClock(
  svg: SVGSVGElement,
  { time, at, paused, begins }: SvgClock,
  sourceNow: number,
  nodeOf: (id: number) => Node | undefined,
): void {
  const now = time + (paused ? 0 : Math.max(0, sourceNow - at) / 1000);
  if (paused) svg.pauseAnimations();
  else svg.unpauseAnimations();
  // Chrome ignores a begin that lies in the past, so the clock goes back first.
  if (begins.length > 0) svg.setCurrentTime(0);
  for (const [id, start] of begins.slice(0, MAX_SVG_BEGINS))
    (nodeOf(id) as SVGAnimationElement | undefined)?.beginElementAt(start);
  svg.setCurrentTime(now);
}
