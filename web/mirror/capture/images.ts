// Tracks images: the variant that the page chose and loaded, and its natural size.
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";
import { encodeImage } from "./encode-image";

export function trackImages(context: Context): Feature {
  const sent = new Map<Element, string>();

  function check(element: Element): void {
    const image = element as HTMLImageElement;
    if (!sent.has(image) || !image.complete) return;
    const { currentSrc, naturalWidth: width, naturalHeight: height } = image;
    const key = currentSrc && `${width}x${height} ${currentSrc}`;
    if (key === sent.get(image)) return;
    sent.set(image, key);
    if (!currentSrc) return;
    // A blob URL is often revoked as soon as its image has loaded.
    const redraw = () => encodeImage(image, width, height);
    const resource = width > 0 ? context.resources.number(currentSrc, redraw) : 0;
    context.emit([Op.Paint, context.idOf(image), resource, width, height]);
  }

  return {
    tags: ["img"],
    element(image) {
      sent.set(image, "");
      check(image);
    },
    changed: check,
    removed: (image) => sent.delete(image),
    events: { load: check, error: check },
  };
}
