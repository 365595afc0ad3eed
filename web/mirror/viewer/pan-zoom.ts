// Scales a page's box inside a scrolling container, and converts between the two.
import type { Point } from "../geometry";
import type { Viewport } from "../protocol/ops";
import { fitScale, limitZoom, type Screen, type View, type Zoom } from "./framing";

/** Matches phones and tablets, and windows as narrow as a phone. */
const HANDHELD = "(pointer: coarse), (max-width: 640px)";

export function appendBox(parent: HTMLElement, css: string): HTMLElement {
  const element = parent.appendChild(document.createElement("div"));
  element.style.cssText = css;
  return element;
}

export class PanZoom {
  /** The box whose first child is the mirror's iframe. It has the source viewport's size, scaled. */
  readonly page: HTMLElement;
  viewport: Viewport | undefined;
  zoom: Zoom = "fit";
  scale = 1;
  onZoom: ((zoom: Zoom) => void) | undefined;
  /** Called when a person has panned or zoomed. */
  onMove: (() => void) | undefined;
  onResize: (() => void) | undefined;
  readonly #handheld = matchMedia(HANDHELD);
  readonly #container: HTMLElement;
  readonly #sizer: HTMLElement;

  constructor(container: HTMLElement, signal: AbortSignal) {
    this.#container = container;
    Object.assign(container.style, { display: "flex", overflow: "hidden" });
    this.#sizer = appendBox(container, "flex:none;margin:auto;overflow:clip;direction:ltr;width:0;height:0");
    this.page = appendBox(this.#sizer, "position:relative;transform-origin:0 0;overflow:clip");
    const observer = new ResizeObserver(() => {
      this.layOut();
      this.onResize?.();
    });
    observer.observe(container, { box: "border-box" });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#sizer.remove();
    });
  }

  /** The room that the page has. Undefined until its size is known. */
  get screen(): Screen | undefined {
    const { offsetWidth: width, offsetHeight: height } = this.#container;
    return this.viewport && { width, height, page: this.viewport, isHandheld: this.#handheld.matches };
  }

  get view(): View {
    const { scale } = this;
    return { scale, left: this.#container.scrollLeft / scale, top: this.#container.scrollTop / scale };
  }

  /** Shows a part of the page. It is for the follower: a person's moves go through the methods below. */
  setView({ scale, left, top }: View): void {
    const { screen } = this;
    if (screen && scale !== this.scale) this.#applyZoom(limitZoom(scale, screen));
    const now = this.view;
    // Even a scroll to the same place would end a finger's fling.
    if (Math.hypot(now.left - left, now.top - top) * this.scale >= 1)
      this.#container.scrollTo(left * this.scale, top * this.scale);
  }

  /** Zooms, keeping the part of the page under `anchor` (by default the middle) where it is on screen. */
  setZoom(zoom: Zoom, anchor?: Point): void {
    const box = this.#container.getBoundingClientRect();
    const [clientX, clientY] = anchor ?? [box.left + box.width / 2, box.top + box.height / 2];
    const [x, y] = this.pointOf({ clientX, clientY });
    this.#applyZoom(zoom);
    const { left, top } = this.page.getBoundingClientRect();
    this.panBy([left + x * this.scale - clientX, top + y * this.scale - clientY]);
  }

  zoomBy(factor: number, anchor?: Point): void {
    const { screen } = this;
    if (screen) this.setZoom(limitZoom(this.scale * factor, screen), anchor);
  }

  /** Pans by some of the screen's pixels, and returns how many of them lay past the page's edges. */
  panBy([x, y]: Point): Point {
    const box = this.#container;
    const within = (step: number, at: number, end: number) =>
      Math.max(-at, Math.min(Math.max(0, end - at), step));
    const stepX = within(x, box.scrollLeft, box.scrollWidth - box.clientWidth);
    const stepY = within(y, box.scrollTop, box.scrollHeight - box.clientHeight);
    box.scrollBy(stepX, stepY);
    this.onMove?.();
    return [x - stepX, y - stepY];
  }

  /** Converts a position on the viewer's screen to a point in the page's viewport. */
  pointOf({ clientX, clientY }: Pick<MouseEvent, "clientX" | "clientY">): Point {
    const { left, top } = this.page.getBoundingClientRect();
    return [(clientX - left) / this.scale, (clientY - top) / this.scale];
  }

  #applyZoom(zoom: Zoom): void {
    this.zoom = zoom;
    this.layOut();
    this.onZoom?.(zoom);
  }

  protected layOut(): void {
    const { screen, zoom } = this;
    if (!screen) return;
    const { width, height } = screen.page;
    this.#container.style.overflow = zoom === "fit" ? "hidden" : "auto";
    const scale = Math.max(fitScale(screen), zoom === "fit" ? 0 : zoom);
    this.scale = scale;
    Object.assign(this.#sizer.style, { width: `${width * scale}px`, height: `${height * scale}px` });
    const transform = scale === 1 ? "" : `scale(${scale})`;
    Object.assign(this.page.style, { width: `${width}px`, height: `${height}px`, transform });
  }
}
