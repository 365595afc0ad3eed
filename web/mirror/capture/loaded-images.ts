// Reaches the images that a document has in memory, without requesting any.
import { IMAGE_EVENT } from "./hook-events";

/** The elements that `holdImage` has put in the page. They are not mirrored. */
export const imageHolders = new WeakSet<Node>();
const holders = new WeakMap<Document, ShadowRoot>();

const create = (document: Document, tag: string) =>
  document.createElementNS("http://www.w3.org/1999/xhtml", tag);

/**
 * Makes a new image show the document's own copy of a URL, and returns whether there is one. A lazy image that is
 * not rendered is complete at once if it is in memory, and otherwise is not requested.
 */
function showLoaded(image: HTMLImageElement, url: string, crossOrigin: string | null): boolean {
  Object.assign(image, { loading: "lazy", crossOrigin, alt: url });
  // A hook sets `src`, because Chrome reuses what a service worker gave only within the page's own world.
  image.ownerDocument.dispatchEvent(new FocusEvent(IMAGE_EVENT, { relatedTarget: image }));
  if (image.complete && image.naturalWidth > 0) return true;
  image.removeAttribute("src");
  return false;
}

/** Returns the document's own copy of an image, if it has one. `crossOrigin` must be what it was loaded with. */
export function loadedImage(
  document: Document,
  url: string,
  crossOrigin: string | null = null,
): HTMLImageElement | undefined {
  const image = create(document, "img") as HTMLImageElement;
  return showLoaded(image, url, crossOrigin) ? image : undefined;
}

function holderIn(document: Document): ShadowRoot {
  const known = holders.get(document);
  if (known?.isConnected) return known;
  const host = create(document, "div");
  host.style.setProperty("display", "none", "important");
  imageHolders.add(host);
  const holder = host.attachShadow({ mode: "open" });
  holders.set(document, holder);
  // Of the images that claim one URL, an archive keeps the first.
  (document.head ?? document.documentElement)?.append(host);
  return holder;
}

/**
 * Keeps the document's copy of an image in the page, out of its sight, while `work` runs. An archive of the page
 * then has it, as it does not have the image of a `srcset`, an SVG `image` or most kinds of CSS rule.
 */
export async function holdImage<T>(
  document: Document,
  url: string,
  crossOrigin: string | null,
  work: (image: HTMLImageElement | undefined) => Promise<T>,
): Promise<T> {
  const holder = holderIn(document);
  // Inserting an image that has a `src` would load it again.
  const image = holder.appendChild(create(document, "img") as HTMLImageElement);
  try {
    const isLoaded = showLoaded(image, url, crossOrigin);
    // Chrome looks the URL up again in a microtask. A `fetch` before that would evict it, and so cause a request.
    await Promise.resolve();
    return await work(isLoaded ? image : undefined);
  } finally {
    image.remove();
    if (!holder.firstChild) holder.host.remove();
  }
}
