// Applies the state that an element's attributes do not hold: values, states, the top layer and animations.
import { attempt } from "../../util/attempt";
import { localName, matches } from "../dom";
import type { AnimationState } from "../protocol/ops";
import { STATE_ATTRIBUTE } from "../state-selectors";

const MAX_ANIMATIONS_PER_ELEMENT = 64;

export function setValue(element: Element, value: string | number[]): void {
  const tag = localName(element);
  if (tag === "select" && Array.isArray(value)) {
    const select = element as HTMLSelectElement;
    select.selectedIndex = -1;
    for (const index of value) {
      const option = select.options[index];
      if (option) option.selected = true;
    }
  } else if (tag === "input" || tag === "textarea") {
    (element as HTMLInputElement).value = String(value);
  }
}

export function setStates(element: Element, text: string): void {
  const states = text.split(" ");
  if (text) element.setAttribute(STATE_ATTRIBUTE, text);
  else element.removeAttribute(STATE_ATTRIBUTE);
  if (localName(element) === "input") {
    const input = element as HTMLInputElement;
    input.checked = states.includes("checked");
    input.indeterminate = states.includes("indeterminate");
  }
  if (localName(element) === "dialog" && states.includes("modal") !== matches(element, ":modal")) {
    const dialog = element as HTMLDialogElement;
    const { open } = dialog;
    // A modal whose attribute is gone still blocks the page, and close() ignores it.
    dialog.open = true;
    dialog.close();
    if (states.includes("modal")) preservingFocus(dialog, () => dialog.showModal());
    else dialog.open = open;
  }
  if (element.hasAttribute("popover")) {
    preservingFocus(element, () => (element as HTMLElement).togglePopover(states.includes("popover")));
  }
}

/** Runs `action` and restores the focus, since opening a dialog would move it out of the dashboard. */
function preservingFocus(element: Element, action: () => void): void {
  const focused = document.activeElement as HTMLElement | null;
  attempt(action);
  (element.ownerDocument.activeElement as HTMLElement | null)?.blur();
  if (document.activeElement === focused) return;
  (document.activeElement as HTMLElement | null)?.blur();
  focused?.focus({ preventScroll: true });
}

const synced = new WeakSet<Animation>();

/** Replaces an element's script animations, and moves all of them to the source's position. */
export function setAnimations(element: Element, states: AnimationState[], sourceNow: number): void {
  const own = element
    .getAnimations({ subtree: true })
    .filter(({ effect }) => (effect as KeyframeEffect).target === element);
  for (const animation of own)
    if (!("animationName" in animation || "transitionProperty" in animation)) animation.cancel();
  for (const state of states.slice(0, MAX_ANIMATIONS_PER_ELEMENT)) {
    const { name, keyframes, timing, pseudo = null, time, at, rate, paused } = state;
    // JSON has no Infinity, and writes null in its place.
    const iterations = timing?.iterations ?? Number.POSITIVE_INFINITY;
    const isSame = (one: Animation) =>
      (one as CSSAnimation).animationName === name && (one.effect as KeyframeEffect).pseudoElement === pseudo;
    const animation = keyframes
      ? element.animate(keyframes, { ...timing, iterations, pseudoElement: pseudo })
      : own.find(isSame);
    if (!animation) continue;
    synced.add(animation);
    animation.playbackRate = rate;
    // Pausing a CSS animation from script would detach it from `animation-play-state` for good.
    if (paused && keyframes) animation.pause();
    animation.currentTime = time + (paused ? 0 : Math.max(0, sourceNow - at) * rate);
  }
}

/** Finishes the animations that the source did not list. Building the mirror restarts every CSS animation. */
export function finishUnsynced(root: Document | ShadowRoot): void {
  for (const animation of root.getAnimations()) if (!synced.has(animation)) attempt(() => animation.finish());
}
