// Puts a mirror on screen: zoomed to the action, with the pointer, labels and overlay drawn over it.

import { t } from "../../i18n/messages";
import { pointIn } from "../geometry";
import type { OpArguments, VideoFallbackReason, Viewport } from "../protocol/ops";
import { Follower } from "./follower";
import type { Mirror } from "./mirror";
import { appendBox, PanZoom } from "./pan-zoom";
import { watchZoomGestures } from "./zoom-gestures";

const MAX_VIEWPORT_PX = 8192;
/** How long the pointer stays visible after it last moved. */
const POINTER_VISIBLE_MS = 4000;
const MAX_LABELS = 20;
const POINTER_IMAGE = `url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 14 20'%3E%3Cpath d='M1 1v15l4-3.5 2.5 6 2.5-1-2.5-6H13z' stroke='white' stroke-linejoin='round'/%3E%3C/svg%3E")`;

const POINTER_STYLE = `left:0;top:0;width:14px;height:20px;opacity:0;background:${POINTER_IMAGE}`;
const LABEL_STYLE =
  "padding:2px 8px;border-radius:4px;background:#000b;color:#fff;font:12px/18px system-ui,sans-serif";
const MAX_CAPTION_CHARS = 200;

const FALLBACK_LABELS: Record<VideoFallbackReason, string> = {
  blob: t("video-blob"),
  stream: t("video-stream"),
  drm: t("video-drm"),
  private: t("video-private"),
  unreachable: t("video-unreachable"),
};

const appendAbsolute = (parent: HTMLElement, css: string): HTMLElement =>
  appendBox(parent, `position:absolute;${css}`);

export class Stage extends PanZoom {
  /** A transparent layer over the page, so that no input ever reaches the mirror itself. */
  readonly inputLayer: HTMLElement;
  /** Covers the mirror with a picture of the tab, in picture mode. */
  readonly picture: HTMLCanvasElement = document.createElement("canvas");
  readonly follower: Follower;
  readonly #pointer: HTMLElement;
  readonly #labels: HTMLElement;
  readonly #overlay: HTMLElement;
  #fade: Animation | undefined;

  constructor(container: HTMLElement, signal: AbortSignal) {
    super(container, signal);
    this.#labels = appendAbsolute(this.page, "inset:0");
    this.page.append(this.picture);
    this.picture.style.cssText = "display:none;position:absolute;inset:0;width:100%;height:100%";
    this.picture.setAttribute("role", "img");
    this.picture.setAttribute("aria-label", t("picture-canvas"));
    this.#overlay = appendAbsolute(this.page, "inset:0");
    this.#pointer = appendAbsolute(this.page, POINTER_STYLE);
    this.#pointer.dataset.testid = "pointer";
    this.inputLayer = appendAbsolute(this.page, "inset:0");
    this.follower = new Follower(this, container, signal);
    watchZoomGestures(this, this.follower, container, signal);
  }

  setViewport({ width, height, scrollbar, dark }: Viewport): void {
    const clamp = (value: number, min: number, max: number) =>
      Math.min(max, Math.max(min, Number(value) || 0));
    this.viewport = {
      width: clamp(width, 1, MAX_VIEWPORT_PX),
      height: clamp(height, 1, MAX_VIEWPORT_PX),
      scrollbar: clamp(scrollbar, 0, 50),
      dark: dark === true,
    };
    this.layOut();
  }

  showPointer(x: number, y: number, pressed: boolean): void {
    this.#pointer.style.transform = `translate(${x - 1}px,${y - 1}px) scale(${pressed ? 0.85 : 1})`;
    this.#fade?.cancel();
    const keyframes = [{ opacity: 1 }, { opacity: 1, offset: 0.9 }, { opacity: 0 }];
    this.#fade = this.#pointer.animate(keyframes, POINTER_VISIBLE_MS);
  }

  showOverlay(...[outline, caption]: OpArguments["Overlay"]): void {
    this.#overlay.replaceChildren();
    if (outline) {
      const [x, y, width, height] = outline.map(Number);
      const glow = "border-radius:4px;box-shadow:0 0 0 2px #e8590c,0 0 16px 2px #e8590c99";
      const place = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
      appendAbsolute(this.#overlay, `${place};${glow}`).dataset.testid = "outline";
    }
    if (!caption) return;
    const style = `top:12px;right:12px;${LABEL_STYLE};font-size:14px;padding:6px 12px`;
    appendAbsolute(this.#overlay, style).textContent = String(caption).slice(0, MAX_CAPTION_CHARS);
  }

  /** Fits the iframe to the viewport and labels the media that cannot play. */
  fitMirror(mirror: Mirror): void {
    const { viewport } = this;
    if (!viewport) return;
    const { frame, document: inner } = mirror;
    // Text must wrap as it does at the source, whichever end has scrollbars that take room.
    const ownScrollbar = frame.clientWidth - (inner.scrollingElement?.clientWidth || frame.clientWidth);
    const width = viewport.width - viewport.scrollbar + ownScrollbar;
    const scheme = viewport.dark ? "dark" : "light";
    // Where the page's scheme differs from the iframe's, the browser paints its backdrop itself.
    const backdrop = viewport.dark ? "#121212" : "#fff";
    frame.style.cssText = `display:block;border:0;max-width:none;width:${width}px;height:${viewport.height}px;color-scheme:${scheme};background:${backdrop};pointer-events:none`;

    this.#labels.replaceChildren();
    for (const [media, reason] of mirror.playback.unplayable.slice(0, MAX_LABELS)) {
      const rect = media.getBoundingClientRect();
      if (rect.width === 0) continue;
      const [x, y] = pointIn(inner, media.ownerDocument, [rect.left + 6, rect.top + 6]);
      const style = `left:${x}px;top:${y}px;max-width:${rect.width - 12}px;${LABEL_STYLE}`;
      appendAbsolute(this.#labels, style).textContent =
        FALLBACK_LABELS[reason] ?? FALLBACK_LABELS.unreachable;
    }
  }
}
