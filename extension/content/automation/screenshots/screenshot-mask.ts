// Covers private content while a screenshot is taken. It sets styles through animations, which follow their
// element wherever it moves and change nothing in the DOM.
import { UNMIRRORED_ANIMATION } from "../../../../web/mirror/capture/animation-state";
import { ALL_MUTATIONS, matches } from "../../../../web/mirror/dom";
import { ToolError } from "../../../shared/errors";
import { shadowRootOf } from "../../dom/shadow-roots";
import { nextFrame } from "../actions/actionability";
import { find, queryDeep, rootsIn } from "../elements/find";
import { type ByFrame, frameIdOf } from "../elements/frames";
import { blobPdfIn, isPdfDocument } from "../reading/pdf";
import { framesIn, privateElementsIn } from "./private-elements";

/** The mask removes itself after this long, in case the service worker stops first. */
const LIFETIME_MS = 45_000;
const FONT_TIMEOUT_MS = 1500;
const DRAW_TIMEOUT_MS = 500;
/** Makes a grey box: zero contrast turns all that is opaque grey, and the background fills the rest. */
const GREY = {
  filter: "contrast(0)",
  backgroundColor: "rgb(128, 128, 128)",
  backgroundClip: "border-box",
  clipPath: "inset(0px)",
  borderRadius: "0px",
};
const TRANSPARENT = { opacity: "0" };

let current: ScreenshotMask | undefined;

class ScreenshotMask {
  readonly controller = new AbortController();
  readonly masked = new Set<Element>();
  /** Set if an element could not be hidden, as a page's `!important` rules win over an animation. */
  hasFailed = false;
  /** Those that were there at the start. `frames` says nothing of a later one. */
  readonly #embeds = new Set(queryDeep(document, "embed"));
  readonly #observer = new MutationObserver(() => this.update());

  constructor(private readonly frames: ByFrame<boolean>) {
    const timer = setTimeout(() => this.controller.abort(), LIFETIME_MS);
    this.controller.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      this.#observer.disconnect();
    });
    addEventListener("input", () => this.update(), { capture: true, signal: this.controller.signal });
  }

  /** Masks each private element that is not masked yet. */
  update(): void {
    const roots = [...rootsIn(document)];
    for (const root of roots) this.#observer.observe(root, ALL_MUTATIONS);
    for (const element of [...privateElementsIn(roots), ...this.#unsafeFrames(roots.flatMap(framesIn))]) {
      if (this.masked.has(element)) continue;
      this.masked.add(element);
      this.#applyStyle(element, { color: "transparent", textShadow: "none" });
      if (!(element instanceof HTMLElement && this.#applyStyle(element, GREY))) this.#hide(element);
      else this.#hideChildren(element);
      // The top layer is drawn apart from its ancestors.
      for (const topLayer of element.querySelectorAll(":modal,:popover-open")) this.#hide(topLayer);
    }
  }

  /** Returns the frames that are not known to be safe to show. */
  #unsafeFrames(all: Element[]): Element[] {
    if (isPdfDocument(document)) return [];
    const unsafe = all.filter((frame) => !this.frames[frameIdOf(frame) ?? -1] && !blobPdfIn(frame));
    // An `embed` does not say which frame it holds, so all are safe if there is a safe frame left over for each.
    const embeds = unsafe.filter((frame) => matches(frame, "embed"));
    const identified = all.map(frameIdOf);
    const spare = Object.entries(this.frames).filter(
      ([id, isSafe]) => isSafe && !identified.includes(Number(id)),
    );
    const isEveryEmbedSafe = spare.length === embeds.length && embeds.every((one) => this.#embeds.has(one));
    return isEveryEmbedSafe ? unsafe.filter((frame) => !embeds.includes(frame)) : unsafe;
  }

  /** Applies a style through an animation, and returns whether it took effect. */
  #applyStyle(element: Element, style: Record<string, string>): boolean {
    const animation = element.animate([style, style], { duration: LIFETIME_MS, id: UNMIRRORED_ANIMATION });
    this.controller.signal.addEventListener("abort", () => animation.cancel());
    const computed = getComputedStyle(element);
    return Object.entries(style).every(([name, value]) => Reflect.get(computed, name) === value);
  }

  #hide(element: Element): void {
    if (getComputedStyle(element).display === "contents") this.#hideChildren(element);
    else if (element.checkVisibility() && !this.#applyStyle(element, TRANSPARENT))
      this.hasFailed ||= !this.#applyStyle(element, { filter: "opacity(0)" });
  }

  /** Hides the children of an inline box, or of an element with no box, since neither covers them. */
  #hideChildren(element: Element): void {
    if (!/^(inline|contents)$/.test(getComputedStyle(element).display)) return;
    for (const child of [...element.children, ...(shadowRootOf(element)?.children ?? [])]) this.#hide(child);
  }
}

/** Resolves to whether `work` finished within `ms`. */
const finishesWithin = (ms: number, work: Promise<unknown>): Promise<boolean> =>
  Promise.race([work.then(() => true), new Promise<boolean>((done) => setTimeout(done, ms, false))]);

/**
 * Masks this document, and returns whether it is now safe to show. `frames` says that of each child frame.
 * Chrome does not redraw a frame that is out of sight, so what it last drew may still hold a secret.
 */
export async function applyScreenshotMask(frames: ByFrame<boolean>): Promise<boolean> {
  current?.controller.abort();
  const mask = new ScreenshotMask(frames);
  current = mask;
  mask.update();
  if (mask.masked.size === 0 || window === top) return !mask.hasFailed;
  const redrawn = new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return (await finishesWithin(DRAW_TIMEOUT_MS, redrawn)) && !mask.hasFailed;
}

/** Removes the mask, and returns whether it held for the whole time. */
export function removeScreenshotMask(): boolean {
  const hasHeld = current?.controller.signal.aborted === false && !current.hasFailed;
  current?.controller.abort();
  current = undefined;
  return hasHeld;
}

/** Waits until fonts have loaded and the page has been drawn. */
export async function waitForPaint(): Promise<{ pixelRatio: number }> {
  await finishesWithin(FONT_TIMEOUT_MS, document.fonts.ready);
  await nextFrame();
  await nextFrame();
  return { pixelRatio: devicePixelRatio };
}

/** Scrolls just far enough to bring an element into view, through the boxes and frames around it. */
export function scrollIntoView(selector: string): void {
  const element = find(selector, true);
  if (!element.checkVisibility({ visibilityProperty: true }))
    throw new ToolError("ELEMENT_NOT_VISIBLE", "The element is not visible.");
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
}
