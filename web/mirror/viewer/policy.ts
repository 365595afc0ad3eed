// What a mirror may load. Its CSP enforces the outline, and these checks narrow it to public hosts.
import { attempt } from "../../util/attempt";
import { isPrivateHost } from "../hosts";

/** Loads nothing, and fails at once. */
export const NOTHING = "data:,";

export class Policy {
  /** Stock sources name images, fonts and sheets by URL. Native ones send them, and name only media. */
  readonly byReference: boolean;
  readonly #trusted: string[];

  /** `trusted` are private origins that the server's operator allows. */
  constructor(byReference: boolean, trusted: string[]) {
    this.byReference = byReference;
    this.#trusted = trusted.filter((origin) => /^https?:\/\/[\w.:[\]-]+$/.test(origin));
  }

  get csp(): string {
    const remote = ["https:", ...this.#trusted].join(" ");
    const named = this.byReference ? remote : "";
    return [
      "default-src 'none'",
      `img-src blob: data: ${named}`,
      `font-src blob: data: ${named}`,
      `style-src 'unsafe-inline' ${named}`,
      `media-src data: ${remote}`,
      "form-action 'none'",
      "base-uri 'none'",
    ].join(";");
  }

  /** Whether the viewer's browser may fetch this URL itself. */
  mayFetch(text: string): boolean {
    const url = attempt(() => new URL(text));
    if (!url || url.username || url.password || url.origin === location.origin) return false;
    if (this.#trusted.includes(url.origin)) return true;
    const ours = url.hostname.replace(/\.+$/, "") === location.hostname;
    return url.protocol === "https:" && !isPrivateHost(url) && !ours;
  }

  /** An image's, font's or sheet's URL as the mirror may use it. */
  gate(url: string): string {
    const inline = url.startsWith("#") || /^data:/i.test(url);
    return inline || (this.byReference && this.mayFetch(url)) ? url : NOTHING;
  }
}
