// Reads the content of a page's resources from what the tab already has, and gives it to the host. An image is
// never requested again, since the answer could differ and the request could have an effect. A font, a sheet or
// an SVG file that the page refers into is requested again only if the cache lacks it.
import { abortable } from "../../util/async";
import { encodeImage } from "./encode-image";
import type { RecorderHost } from "./host";
import { holdImage, loadedImage } from "./loaded-images";
import { inlineSvgReferences } from "./svg-references";

const MAX_PARALLEL_READS = 6;
const FETCH_TIMEOUT_MS = 30_000;
/**
 * Other URLs are likely to be generated images. They are looked for in the cache last, because a `fetch` makes
 * Chrome drop its copy in memory, and a page that shows the image again would then get another one.
 */
const IMAGE_FILE = /^[^?]*\.(a?png|jpe?g|gif|webp|avif|svg|ico|bmp|cur)(\?|$)/i;

/** The part of a recorder's context that loading resources needs. */
export interface ResourceContext {
  host: RecorderHost;
  window: Window;
  /** Aborts when recording stops. */
  signal: AbortSignal;
  /** Runs `action` once the ops emitted so far have gone to the host. */
  afterSend(action: () => void): void;
}

/** How a page loads a URL. A `plugin` is an `object` or `embed`, and `svg` is a file that holds an element. */
export type ResourceKind = "image" | "plugin" | "font" | "svg";

export interface ResourceSource {
  url: string;
  kind: ResourceKind;
  document: Document;
  /** Returns the CORS setting that an image was loaded with. */
  crossOrigin?(): string | null;
  /** The element that shows it, if one does. */
  element?: Element;
}

interface Job extends ResourceSource {
  resource: number;
  onMissing(): void;
  isOffScreen?: boolean;
}

const isInline = (url: string): boolean => /^(blob|data):/.test(url);

function isOffScreen(element: Element): boolean {
  const { top, right, bottom, left, width } = element.getBoundingClientRect();
  const { innerWidth = 0, innerHeight = 0 } = element.ownerDocument.defaultView ?? {};
  return width === 0 || bottom < 0 || right < 0 || top > innerHeight || left > innerWidth;
}

/** Whether it is an image of one pixel that is drawn no larger, which nobody can see. */
function isTrackingPixel(element: Element | undefined): boolean {
  const image = element as HTMLImageElement | undefined;
  return image?.naturalWidth === 1 && image.naturalHeight === 1 && image.width <= 1 && image.height <= 1;
}

export class ResourceReader {
  readonly #queue: Job[] = [];
  #reading = 0;

  constructor(private readonly context: ResourceContext) {}

  /** Supplies a resource's content after the next flush, or calls `onMissing`. What is on screen goes first. */
  read(resource: number, source: ResourceSource, onMissing: () => void): void {
    this.#queue.push({ ...source, resource, onMissing });
    this.context.afterSend(() => {
      if (this.#queue.length > MAX_PARALLEL_READS && this.#queue.at(-1)?.isOffScreen === undefined) {
        for (const job of this.#queue) job.isOffScreen ??= !!job.element && isOffScreen(job.element);
        this.#queue.sort((a, b) => Number(a.isOffScreen) - Number(b.isOffScreen));
      }
      this.#runQueue();
    });
  }

  isSameOrigin(url: string): boolean {
    return isInline(url) || url.startsWith(`${this.context.window.origin}/`);
  }

  /** Reads a same-origin URL from the page's cache. It makes no request. */
  async fromCache(url: string): Promise<Blob | undefined> {
    if (!this.isSameOrigin(url)) return undefined;
    const response = await this.#fetch(
      url,
      isInline(url) ? {} : { cache: "only-if-cached", mode: "same-origin" },
    );
    return await response?.blob().catch(() => undefined);
  }

  /** Reads a URL from the page's cache, or else requests it as the page. Another origin must allow CORS. */
  fetch(url: string): Promise<Response | undefined> {
    return this.#fetch(url, { cache: "force-cache" });
  }

  async #fetch(url: string, options: RequestInit): Promise<Response | undefined> {
    const signal = AbortSignal.any([this.context.signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)]);
    const response = await fetch(url, { ...options, signal }).catch(() => undefined);
    return response?.ok ? response : undefined;
  }

  #runQueue(): void {
    while (this.#reading < MAX_PARALLEL_READS && !this.context.signal.aborted) {
      const job = this.#queue.shift();
      if (!job) return;
      this.#reading++;
      const isImage = job.kind === "image" || job.kind === "plugin";
      void (isImage ? this.#readImage(job) : this.#readFile(job)).finally(() => {
        this.#reading--;
        this.#runQueue();
      });
    }
  }

  #supply({ resource, url, onMissing }: Job, content: Blob | string | undefined): void {
    const { host, signal } = this.context;
    if (!content) onMissing();
    else if (!signal.aborted) host.supply(resource, content, url.startsWith("data:") ? undefined : url);
  }

  async #readFile(job: Job): Promise<void> {
    const { url, kind } = job;
    const blob = await (await this.fetch(url))?.blob().catch(() => undefined);
    if (kind === "font") return this.#supply(job, blob ?? url);
    const readImage = (inner: string) => this.#imageIn({ ...job, url: inner });
    const readSvg = async (inner: string) =>
      this.isSameOrigin(inner) ? (await this.fetch(inner))?.text() : undefined;
    const whole = blob && inlineSvgReferences(blob, url, readImage, readSvg).catch(() => blob);
    this.#supply(job, await whole);
  }

  /** Reads an image that must travel inside another file. */
  async #imageIn({ document, url }: ResourceSource): Promise<Blob | undefined> {
    return (await pixelsOf(loadedImage(document, url))) ?? (await this.fromCache(url));
  }

  /** Reads an image. It resolves early if the image must wait for an archive, since those wait together. */
  #readImage(job: Job): Promise<void> {
    const { url, kind, document, crossOrigin, element } = job;
    if (!isInline(url) && isTrackingPixel(element)) return Promise.resolve(job.onMissing());
    const { host, signal } = this.context;
    const { promise, resolve: endTurn } = Promise.withResolvers<void>();
    const read = async (held?: HTMLImageElement) => {
      const isCacheFirst = isInline(url) || IMAGE_FILE.test(url);
      const cached = isCacheFirst ? await this.fromCache(url) : undefined;
      if (cached) return this.#supply(job, cached);
      endTurn();
      const archiving = !isInline(url) && !signal.aborted && host.supplyArchived?.(job.resource, url);
      if (archiving && (await abortable(signal, archiving).catch(() => true))) return;
      // A blob URL is often revoked as soon as its image has loaded.
      const shown = held ?? [element as HTMLImageElement | undefined].find((one) => one?.currentSrc === url);
      this.#supply(job, (isCacheFirst ? undefined : await this.fromCache(url)) ?? (await pixelsOf(shown)));
    };
    const needsHolding = kind === "image" && !isInline(url) && host.supplyArchived;
    void (needsHolding ? holdImage(document, url, crossOrigin?.() ?? null, read) : read()).finally(endTurn);
    return promise;
  }
}

const pixelsOf = (image: HTMLImageElement | undefined) =>
  image && encodeImage(image, image.naturalWidth, image.naturalHeight);
