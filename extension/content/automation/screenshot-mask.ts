// Keeps out of a screenshot what a snapshot keeps out. It paints with animations, which follow their
// element wherever it moves and change nothing in the DOM.
import { isSecret } from "../../../web/mirror/capture/secret-fields";
import { matches } from "../../../web/mirror/dom";
import { ToolError } from "../../shared/errors";
import { shadowRootOf } from "../dom/shadow-roots";
import { nextFrame } from "./actionability";
import { privacy } from "./describe-element";
import { find, rootsIn } from "./find";
import { frameIdOf } from "./frames";
import { echoersIn } from "./secret-occurrences";
import type { Inner } from "./snapshot";

/** In case the worker stops before it lifts the veil. */
const LIFETIME_MS = 45_000;
const FONT_TIMEOUT_MS = 1500;
const DRAW_TIMEOUT_MS = 500;
/** No contrast makes all that is opaque one grey, and the background makes the whole box opaque. */
const GREY = {
  filter: "contrast(0)",
  backgroundColor: "rgb(128, 128, 128)",
  backgroundClip: "border-box",
  clipPath: "inset(0px)",
  borderRadius: "0px",
};
const GONE = { opacity: "0" };

let current: Veil | undefined;

class Veil {
  readonly life = new AbortController();
  readonly painted = new Set<Element>();
  /** A page's `!important` rules beat an animation. */
  isBeaten = false;
  readonly #frames: Inner<boolean>;
  readonly #observer = new MutationObserver(() => this.spread());

  constructor(frames: Inner<boolean>) {
    this.#frames = frames;
    const timer = setTimeout(() => this.life.abort(), LIFETIME_MS);
    this.life.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      this.#observer.disconnect();
    });
    addEventListener("input", () => this.spread(), { capture: true, signal: this.life.signal });
  }

  /** Paints whatever is private and not yet painted. */
  spread(): void {
    for (const root of rootsIn(document)) {
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      const echoes = echoersIn(root);
      const suspects = root.querySelectorAll(
        ["input,textarea,select,iframe,frame,object,embed", privacy.selector].filter(Boolean).join(),
      );
      for (const element of [...suspects, ...echoes]) {
        if (this.painted.has(element) || !(echoes.has(element) || this.#isPrivate(element))) continue;
        this.painted.add(element);
        this.#paint(element, { color: "transparent", textShadow: "none" });
        if (!(element instanceof HTMLElement && this.#paint(element, GREY))) this.#hide(element);
        else this.#hideChildren(element);
        // The top layer is drawn apart from its ancestors.
        for (const raised of element.querySelectorAll(":modal,:popover-open")) this.#hide(raised);
      }
    }
  }

  #isPrivate(element: Element): boolean {
    if (privacy.privacyModeOf(element)) return true;
    if (matches(element, "embed") || (element as HTMLIFrameElement).contentWindow)
      return !this.#frames[frameIdOf(element) ?? -1];
    const { type, value } = element as HTMLInputElement;
    return type !== "hidden" && isSecret(element) && value !== "";
  }

  /** Returns whether the style took hold. */
  #paint(element: Element, style: Record<string, string>): boolean {
    const animation = element.animate([style, style], { duration: LIFETIME_MS });
    this.life.signal.addEventListener("abort", () => animation.cancel());
    const drawn = getComputedStyle(element);
    return Object.entries(style).every(([name, value]) => Reflect.get(drawn, name) === value);
  }

  #hide(element: Element): void {
    if (getComputedStyle(element).display === "contents") this.#hideChildren(element);
    else if (element.checkVisibility() && !this.#paint(element, GONE))
      this.isBeaten ||= !this.#paint(element, { filter: "opacity(0)" });
  }

  /** An inline box, or one that is not drawn itself, does not cover its children. */
  #hideChildren(element: Element): void {
    if (!/^(inline|contents)$/.test(getComputedStyle(element).display)) return;
    for (const child of [...element.children, ...(shadowRootOf(element)?.children ?? [])]) this.#hide(child);
  }
}

/** Gives false if `work` takes longer. */
const inTime = (ms: number, work: Promise<unknown>): Promise<boolean> =>
  Promise.race([work.then(() => true), new Promise<boolean>((done) => setTimeout(done, ms, false))]);

/**
 * `frames` are those in this one that are safe to show. Returns whether this one is: Chrome does not
 * redraw a frame that is out of sight, so its last picture may still hold a secret.
 */
export async function veil(frames: Inner<boolean>): Promise<boolean> {
  current?.life.abort();
  const drawn = new Veil(frames);
  current = drawn;
  drawn.spread();
  if (drawn.painted.size === 0 || window === top) return !drawn.isBeaten;
  const redrawn = new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return (await inTime(DRAW_TIMEOUT_MS, redrawn)) && !drawn.isBeaten;
}

/** Returns whether this document was veiled all along. */
export function unveil(): boolean {
  const hasHeld = current?.life.signal.aborted === false && !current.isBeaten;
  current?.life.abort();
  current = undefined;
  return hasHeld;
}

export async function awaitDrawing(): Promise<{ pixelRatio: number }> {
  await inTime(FONT_TIMEOUT_MS, document.fonts.ready);
  await nextFrame();
  await nextFrame();
  return { pixelRatio: devicePixelRatio };
}

/** Scrolls no further than it takes to bring an element out of the boxes and frames around it. */
export function reveal(selector: string): void {
  const element = find(selector, true);
  if (!element.checkVisibility({ visibilityProperty: true }))
    throw new ToolError("ELEMENT_NOT_VISIBLE", "The element is not visible.");
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
}
