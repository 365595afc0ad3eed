// Finds out whether an image of the mirror is in view, and how many device pixels it is drawn with.
import { isElement, localName } from "../dom";
import type { DrawnSize } from "../protocol/assets";
import { type Demand, greatestDemand } from "./demand";

/** How many of a stream's nodes are searched for the users of a style sheet's images. */
const MAX_SEARCHED_NODES = 30_000;
/** A search is reused for this many times as long as it took, and for at least a second. */
const SEARCH_REUSE = 20;
const MIN_SEARCH_REUSE_MS = 1000;
const REPLACED_TAG = /^(img|canvas|video|input|image)$/;

export class ImageMeasurer {
  #search = { byUrl: new Map<string, Element[]>(), validUntil: 0 };

  /** `frame` is the whole mirror's iframe, and `nodes` gives one stream's nodes. */
  constructor(
    private readonly frame: HTMLIFrameElement,
    private readonly nodes: () => Iterable<Node>,
  ) {}

  /** The demand of a use that cannot be measured: in view, at its natural size. */
  unknown(): Demand {
    return { isVisible: true, size: [0, 0, this.#density()] };
  }

  /** Measures the image that an element shows as its content, or else as its background. */
  measure(element: Element, isContent: boolean): Demand {
    const density = this.#density();
    const { width, height } = element.getBoundingClientRect();
    const cover = (x: number, y: number): DrawnSize => [Math.ceil(x * density), Math.ceil(y * density), 0];
    // What is hidden now may be shown at any size.
    if (width * height === 0) return { isVisible: false, size: cover(this.frame.offsetWidth / 2, 0) };
    const isVisible = this.#isInView(element);
    const natural = { isVisible, size: this.unknown().size };
    const style = getComputedStyle(element);
    if (isContent) {
      const isFitted = REPLACED_TAG.test(localName(element)) && style.objectFit !== "none";
      return isFitted ? { isVisible, size: cover(width, height) } : natural;
    }
    const { backgroundSize, backgroundAttachment, backgroundImage } = style;
    const isViewportSized =
      backgroundAttachment.includes("fixed") || /^(html|body)$/.test(localName(element));
    const [areaWidth, areaHeight] = isViewportSized
      ? [Math.max(width, this.frame.offsetWidth), Math.max(height, this.frame.offsetHeight)]
      : [width, height];
    if (!backgroundImage.includes("url(")) return natural;
    const layers = backgroundSize.split(", ").map((layer): Demand => {
      if (/^(cover|contain)$/.test(layer)) return { isVisible, size: cover(areaWidth, areaHeight) };
      const [x = "", y = ""] = layer.split(" ");
      const size = cover(pixels(x, areaWidth), pixels(y, areaHeight));
      return size[0] + size[1] > 0 ? { isVisible, size } : natural;
    });
    return greatestDemand(layers);
  }

  /** Returns the elements that have this URL among their backgrounds. */
  usersOf(url: string): Element[] {
    const startedAt = performance.now();
    if (startedAt > this.#search.validUntil) {
      const byUrl = new Map<string, Element[]>();
      let searched = 0;
      for (const node of this.nodes()) {
        if (searched++ > MAX_SEARCHED_NODES) break;
        if (!isElement(node)) continue;
        for (const [, found = ""] of getComputedStyle(node).backgroundImage.matchAll(
          /url\("([^"#]{1,200})/g,
        )) {
          if (!byUrl.has(found)) byUrl.set(found, []);
          byUrl.get(found)?.push(node);
        }
      }
      const now = performance.now();
      this.#search = {
        byUrl,
        validUntil: now + Math.max(MIN_SEARCH_REUSE_MS, (now - startedAt) * SEARCH_REUSE),
      };
    }
    return this.#search.byUrl.get(url) ?? [];
  }

  /** Device pixels for each of the page's own, with the mirror's zoom and the browser's. */
  #density(): number {
    const zoom = this.frame.getBoundingClientRect().width / this.frame.offsetWidth || 1;
    return Math.ceil(zoom * devicePixelRatio * (visualViewport?.scale ?? 1) * 100) / 100;
  }

  #isInView(element: Element): boolean {
    const view = element.ownerDocument.defaultView;
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (!view || right <= 0 || bottom <= 0 || left >= view.innerWidth || top >= view.innerHeight)
      return false;
    return !view.frameElement || view.frameElement === this.frame || this.#isInView(view.frameElement);
  }
}

/** Converts a computed length or percentage to pixels. `auto` and sums give 0. */
const pixels = (length: string, whole: number): number =>
  (Number.parseFloat(length) || 0) * (length.endsWith("%") ? whole / 100 : 1);
