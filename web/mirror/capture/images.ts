// Tracks images: the variant that the page chose and loaded, its natural size, and the size that its `source` gives.
import { attempt } from "../../util/attempt";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";

const SIZE_ATTRIBUTES = ["width", "height"];
/** A URL's fragment that may choose a view of an SVG image. */
const SVG_VIEW = /#([\w.:-]{1,100}|svgView\(.{1,200}\))$/;

/** Returns the element whose `width` and `height` apply to an image: the chosen `source`, if it has either. */
function sizeSource(image: HTMLImageElement): Element {
  const isChosen = (source: HTMLSourceElement) =>
    image.ownerDocument.defaultView?.matchMedia(source.media || "all").matches &&
    source.srcset
      .split(/\s+/)
      .flatMap((word) => [word.replace(/^,|,$/g, ""), word.replace(/^[\d.]+[wx],/, "")])
      .some((url) => url && attempt(() => new URL(url, source.baseURI).href) === image.currentSrc);
  const chosen = [...(image.parentElement?.querySelectorAll("source") ?? [])].find(isChosen);
  return SIZE_ATTRIBUTES.some((name) => chosen?.hasAttribute(name)) ? (chosen as Element) : image;
}

export function trackImages(context: Context): Feature {
  const sent = new Map<Element, string>();
  /** What each image last loaded. It outlasts a move, since the same URL may give other content by then. */
  const loaded = new WeakMap<Element, { url: string; resource: number }>();
  const sizedBySource = new WeakSet<Element>();

  function resourceOf(image: HTMLImageElement): number {
    const { currentSrc: url, ownerDocument: document, crossOrigin } = image;
    const known = loaded.get(image);
    if (known?.url === url) return known.resource;
    const resource = context.resources.number({
      url,
      kind: "image",
      document,
      crossOrigin: () => crossOrigin,
      element: image,
    });
    loaded.set(image, { url, resource });
    return resource;
  }

  function sendSize(image: HTMLImageElement): void {
    const source = image.parentElement?.localName === "picture" ? sizeSource(image) : image;
    if (source !== image) sizedBySource.add(image);
    else if (!sizedBySource.delete(image)) return;
    for (const name of SIZE_ATTRIBUTES)
      context.emit([Op.Attribute, context.idOf(image), name, source.getAttribute(name)]);
  }

  function check(element: Element): void {
    const image = element as HTMLImageElement;
    if (!sent.has(image) || !image.complete) return;
    sendSize(image);
    const { currentSrc, naturalWidth: width, naturalHeight: height } = image;
    const resource = currentSrc && width > 0 ? resourceOf(image) : 0;
    const fragment = SVG_VIEW.exec(currentSrc)?.[0];
    // An empty `src` is a broken image too.
    const key =
      currentSrc || image.getAttribute("src") === "" ? `${resource} ${width}x${height} ${fragment}` : "";
    if (key === sent.get(image)) return;
    sent.set(image, key);
    const op: Op = [Op.Paint, context.idOf(image), resource, width, height];
    if (fragment) op[5] = fragment;
    if (key) context.emit(op);
  }

  return {
    tags: ["img", "source"],
    element(image, _, tag) {
      if (tag !== "img") return;
      sent.set(image, "");
      check(image);
    },
    changed(element) {
      check(element.localName === "img" ? element : (element.parentElement?.querySelector("img") ?? element));
    },
    removed(image) {
      sent.delete(image);
    },
    events: {
      load(image) {
        loaded.delete(image);
        check(image);
      },
      error: check,
    },
  };
}
