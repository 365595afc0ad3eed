// Decides which URLs a mirror may load. Its CSP limits the schemes, and these checks limit the hosts.
import { attempt } from "../../util/attempt";
import { isPrivateHost } from "../hosts";

/** A URL that loads nothing and fails at once. */
export const BLOCKED_URL = "data:,";

/** An extension's requests carry the user's cookies as if a site made them itself, so its mirrors make none. */
const isInExtension = (): boolean => globalThis.location?.protocol === "chrome-extension:";

export class LoadPolicy {
  /** Whether images, fonts and sheets load by URL, as a stock source needs. A native source sends them. */
  readonly byReference: boolean;
  readonly #trusted: string[];

  /** `trusted` are private origins that the server's operator allows. */
  constructor(byReference: boolean, trusted: string[]) {
    this.byReference = byReference;
    this.#trusted = trusted.filter((origin) => /^https?:\/\/[\w.:[\]-]+$/.test(origin));
  }

  get csp(): string {
    const remote = isInExtension() ? "" : ["https:", ...this.#trusted].join(" ");
    const assetSources = this.byReference ? remote : "";
    return [
      "default-src 'none'",
      `img-src blob: data: ${assetSources}`,
      `font-src blob: data: ${assetSources}`,
      `style-src 'unsafe-inline' ${assetSources}`,
      `media-src data: ${remote}`,
      "form-action 'none'",
      "base-uri 'none'",
    ].join(";");
  }

  /** Whether the viewer's browser may fetch this URL itself. */
  mayFetch(text: string): boolean {
    if (isInExtension()) return false;
    const url = attempt(() => new URL(text));
    if (!url || url.username || url.password || url.origin === location.origin) return false;
    if (this.#trusted.includes(url.origin)) return true;
    const isOwnHost = url.hostname.replace(/\.+$/, "") === location.hostname;
    return url.protocol === "https:" && !isPrivateHost(url) && !isOwnHost;
  }

  /** Returns an image's, font's or sheet's URL if the mirror may load it, or else `BLOCKED_URL`. */
  filterUrl(url: string): string {
    const inline = url.startsWith("#") || /^data:/i.test(url);
    return inline || (this.byReference && this.mayFetch(url)) ? url : BLOCKED_URL;
  }
}
