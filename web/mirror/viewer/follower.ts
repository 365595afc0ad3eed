// Moves a stage's view to where the action is: the field that is tapped or focused, or what an agent outlines.
import { attempt } from "../../util/attempt";
import { elementSignature, hitTest, type Point } from "../geometry";
import { frame, openingScale, panTo, type Screen } from "./framing";
import type { Mirror } from "./mirror";
import type { PanZoom } from "./pan-zoom";
import { contentStart, isField, subjectOf } from "./subjects";

/** How long the view stays where a person has put it, whatever happens in the page. */
const HOLD_MS = 4000;

/** What draws the view. If both change at once, the outline is followed first. */
type Cue = "focused" | "outlined";

interface Target {
  cue?: Cue;
  element: Element;
  at?: Point;
  /** What to follow once this one has gone. */
  next?: Target;
}

/** Describes an element so that its copy in the next keyframe gets the same text. */
function identify(element: Element): string {
  const { offsetLeft, offsetTop } = element as HTMLElement;
  return `${elementSignature(element)} ${offsetLeft} ${offsetTop}`;
}

export class Follower {
  #mirror: Mirror | undefined;
  #url: string | undefined;
  /** The document and its width when the view was last reset. */
  #opened: { page: unknown; width: number } | undefined;
  #screenWidth = 0;
  /** Whether the view has yet to be put where the content starts. */
  #seeksContent = false;
  readonly #seen = new Map<Cue, { element: Element; identity: string }>();
  /** What is being followed. A person's own move of the view ends that. */
  #target: Target | undefined;
  /** The mirror's root element when the target was last shown. Each keyframe makes a new one. */
  #root: Element | undefined;
  #focusedValue: unknown;
  #wasMoved = false;
  #isSuspended = false;
  #isPressed = false;
  #holdTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly stage: PanZoom,
    container: HTMLElement,
    signal: AbortSignal,
  ) {
    stage.onMove = () => this.hold();
    stage.onResize = () => this.update();
    const on = (types: string, listener: (event: Event) => void, target: EventTarget = container) => {
      for (const type of types.split(" "))
        target.addEventListener(type, listener, { signal, passive: true, capture: true });
    };
    on("wheel", () => this.hold());
    on("keydown beforeinput compositionupdate", (event) => {
      const { key = "a", ctrlKey, metaKey } = event as KeyboardEvent;
      // With the focus on the container itself, keys scroll it.
      if (event.target === container) this.hold();
      else if (!ctrlKey && !metaKey && /^(.|Tab|Backspace)$/.test(key)) this.#typed();
    });
    // A view that moved under a pressed mouse button would make a drag of a click.
    on("pointerdown", (event) => {
      this.#isPressed = event.target !== container;
      // The container itself is pressed at its scrollbars.
      if (!this.#isPressed) this.hold();
    });
    const onRelease = () => {
      this.#isPressed = false;
      setTimeout(() => signal.aborted || this.update());
    };
    on("pointerup pointercancel", onRelease, window);
    signal.addEventListener("abort", () => clearTimeout(this.#holdTimer));
  }

  /** Says that a person has moved the view. Only later action moves it again, and not at once. */
  hold(): void {
    [this.#target, this.#wasMoved, this.#seeksContent] = [undefined, true, false];
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => {
      this.#holdTimer = undefined;
      this.update();
    }, HOLD_MS);
  }

  /** Stops following until the next page, tap or key. */
  suspend(): void {
    this.hold();
    this.#isSuspended = true;
  }

  /** Zooms to the field at a point of the page, if there is one. */
  tapped(at: Point): void {
    this.#resume();
    const hit = this.#mirror && hitTest(this.#mirror.document, at, (host) => host.shadowRoot)?.[0];
    const element = hit && (Element.prototype.closest.call(hit, "[contenteditable]") ?? hit);
    this.#target = element && isField(element) ? { element, at } : undefined;
    this.#isPressed = false;
    this.update();
  }

  /**
   * Moves the view if need be. Call it after the mirror or the screen has changed. `url` tells pages apart
   * for a source that does not say when its document was loaded.
   */
  update(mirror: Mirror | undefined = this.#mirror, url: string | undefined = this.#url): void {
    [this.#mirror, this.#url] = [mirror, url];
    const { screen } = this.stage;
    if (!mirror?.isReady || !screen?.width || !screen.height) return;
    this.#openIfNew(mirror.load ?? url, screen);
    const previous = this.#target;
    this.#notice(mirror, "focused");
    const focused = this.#target;
    this.#notice(mirror, "outlined");
    if (focused !== previous && this.#target && this.#target !== focused) this.#target.next = focused;
    if (this.#holdTimer || this.#isSuspended || this.#isPressed) return;
    // A page's named elements can shadow the properties that are measured.
    attempt(() => this.#move(mirror, screen));
  }

  /** Returns to the focused field. The mirror does not show each change of a masked one. */
  #typed(): void {
    this.#resume();
    const element = this.#mirror?.focused;
    if (element && element !== this.#target?.element) this.#target = { cue: "focused", element };
    this.update();
  }

  #resume(): void {
    clearTimeout(this.#holdTimer);
    [this.#holdTimer, this.#isSuspended, this.#seeksContent] = [undefined, false, false];
  }

  /** Resets the view for a new document, and on a phone for a new width of the page or the screen. */
  #openIfNew(page: unknown, screen: Screen): void {
    const isNewPage = !this.#opened || this.#opened.page !== page;
    const isRelaid = screen.isHandheld && this.#opened?.width !== screen.page.width;
    const isTurned = this.#screenWidth !== screen.width && matchMedia("(pointer: coarse)").matches;
    [this.#opened, this.#screenWidth] = [{ page, width: screen.page.width }, screen.width];
    if (!isNewPage && !isRelaid && (!isTurned || this.#wasMoved)) return;
    if (isNewPage) this.#target = undefined;
    if (isNewPage || isRelaid) this.#seen.clear();
    this.#resume();
    this.#open(screen);
  }

  #open(screen: Screen): void {
    // On a desktop, 1:1 is a setting more than a place on the page.
    const scale = !screen.isHandheld && this.#wasMoved && this.stage.zoom === 1 ? 1 : openingScale(screen);
    this.stage.setView({ scale, left: 0, top: 0 });
    this.#wasMoved &&= this.stage.zoom === 1 && !screen.isHandheld;
    this.#seeksContent = screen.isHandheld && this.stage.zoom !== "fit";
  }

  /** Starts to follow a cue's element if it is new, or is being typed in. */
  #notice(mirror: Mirror, cue: Cue): void {
    const [element, seen, target] = [mirror[cue], this.#seen.get(cue), this.#target];
    if (!element) {
      // One that has left the mirror may come back as a copy, in a keyframe.
      if (!seen || !mirror.refOf(seen.element)) return;
      this.#seen.delete(cue);
      if (target?.cue === cue) this.#target = target.next;
      return;
    }
    let isNew = false;
    if (element !== seen?.element) {
      const identity = identify(element);
      isNew = !seen || identity !== seen.identity || mirror.refOf(seen.element) !== undefined;
      this.#seen.set(cue, { element, identity });
      if (target && target.element === seen?.element && !isNew) target.element = element;
    }
    const value = cue === "focused" ? (element as HTMLInputElement).value : this.#focusedValue;
    const isTyped = !isNew && value !== this.#focusedValue;
    this.#focusedValue = value;
    const at = target?.element === element && !isTyped ? target.at : undefined;
    if (isNew || isTyped) this.#target = { cue, element, at };
  }

  #move(mirror: Mirror, screen: Screen): void {
    const { stage } = this;
    const { element, at, cue } = this.#target ?? {};
    const root = mirror.document.documentElement;
    // An app that replaces its form with the next screen loads no new page.
    if (element && cue !== "outlined" && root === this.#root && !mirror.refOf(element))
      [this.#root, this.#seeksContent] = [undefined, screen.isHandheld && stage.zoom !== "fit"];
    const subject = element && mirror.refOf(element) && subjectOf(mirror.document, screen.page, element, at);
    if (subject) {
      [this.#root, this.#seeksContent] = [root, false];
      stage.setView(frame(stage.view, subject, screen));
    } else if (this.#seeksContent) {
      const boxes = contentStart(mirror.document, screen.page);
      this.#seeksContent = !boxes;
      if (boxes) stage.setView(panTo({ top: 0 }, stage.scale, boxes, screen));
    }
  }
}
