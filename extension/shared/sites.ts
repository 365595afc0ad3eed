// Parses hosts and addresses as people type them, and matches pages and texts against lists of sites.

/** Hosts that are the same machine by any name. */
const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
/** A name, an IPv4 address or an IPv6 address, once URL parsing has made it ASCII. */
const HOST = /^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/;
const SCHEME = /^[a-z*][a-z\d+.-]*:\/\//i;
/** Schemes that stand in front of a site's own URL. */
const WRAPPER = /^(view-source:|blob:|filesystem:)+/;
/** The server's pages that show a mirror. Sharing one would show a mirror inside itself. */
const MIRROR_PATH = /^\/(dashboard|embed|try)(\/|$)/;

const parseUrl = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);
const hostOf = (url: URL): string => url.hostname.replace(/\.$/, "");

/** Gives the host in an entry of the never-share list, whose scheme, port, path and `*.` mean nothing. */
export function parseSite(entry: string): string | undefined {
  const bare = entry
    .normalize("NFKC")
    .trim()
    .replace(SCHEME, "")
    .replace(/^\*?\./, "");
  const url = parseUrl(`http://${bare}`);
  if (!url || !HOST.test(hostOf(url))) return undefined;
  // Whoever lists www.example.com means login.example.com too.
  return hostOf(url).replace(/^(www\.)+(?=.+\..)/, "");
}

/** Gives the site that a page belongs to, as `parseSite` spells it, also behind `blob:` or `view-source:`. */
export function siteOf(url: string): string | undefined {
  const inner = url.replace(WRAPPER, "");
  return /^https?:/.test(inner) ? parseSite(parseUrl(inner)?.host ?? "") : undefined;
}

const isHostListed = (host: string, sites: readonly string[]): boolean =>
  sites.some((site) => host === site || host.endsWith(`.${site}`));

/** Whether the page is on one of `sites`, which `parseSite` made, or on a subdomain of one. */
export function isListed(url: string, sites: readonly string[]): boolean {
  const parsed = parseUrl(url.replace(WRAPPER, ""));
  return parsed !== undefined && isHostListed(hostOf(parsed), sites);
}

/** The origin of a web page, or "" for any other address. */
export const originOf = (url: string): string =>
  /^(blob:)?https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : "";

/** Runs of the characters of a host: in any script, in Latin beside a script without spaces, and IPv6. */
const HOST_PATTERNS = [/[\p{L}\p{M}\p{N}.-]+/gu, /[\p{sc=Latin}\d.-]+/gu, /\[[\da-f:]+\]/g];

function decodePercentEscapes(text: string): string {
  return text.replace(/%(?:25)+(?=[\da-f]{2})/gi, "%").replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    return new URLSearchParams(`text=${escapes}`).get("text") ?? "";
  });
}

/** Every word of a text that could be a host, as URL parsing would spell it. */
export function hostsIn(text: string): string[] {
  const plain = decodePercentEscapes(text).normalize("NFKC").toLowerCase();
  const words = new Set(HOST_PATTERNS.flatMap((pattern) => plain.match(pattern) ?? []));
  return [...words]
    .flatMap((word) => [word, ...word.split(/-{2,}/)])
    .flatMap((word) => word.split(/\.{2,}/))
    .flatMap((word) => {
      const labels = word
        .replace(/^[.-]+/, "")
        .split(".")
        .filter(Boolean);
      const last = labels.pop() ?? "";
      // A host ends before a hyphen in prose such as "an example.com-style page".
      return [last, last.split("-")[0]].map((end) => [...labels, end].join("."));
    })
    .map((host) => (/\P{ASCII}/u.test(host) ? (parseUrl(`http://${host}`)?.hostname ?? "") : host));
}

/** Whether a text names one of `sites`, or a subdomain of one, as a whole host: `x.com` is not in `dropbox.com`. */
export function mentionsSite(text: string, sites: readonly string[]): boolean {
  return sites.length > 0 && hostsIn(text).some((host) => isHostListed(host, sites));
}

export const isLoopback = (url: string): boolean => LOOPBACK.test(parseUrl(url)?.hostname ?? "");

/** Whether a host is an IP address or a name that only a machine or its network knows. */
export const isLocalHost = (host: string): boolean =>
  LOOPBACK.test(host) || /^([^.]+|[\d.]+|.+\.local)$/.test(host);

/** Parses an address as typed. Without a scheme, only a public name gets https. */
export function parseAddress(typed: string): URL | undefined {
  const text = typed.trim();
  // What follows the colon tells a host with a port from a scheme.
  if (/^(javascript:|data:|[a-z][a-z\d+.-]*:(?!\d+([/?#]|$)))/i.test(text)) return parseUrl(text);
  const url = parseUrl(`http://${text}`);
  if (!url || !HOST.test(hostOf(url))) return undefined;
  return isLocalHost(url.hostname) ? url : parseUrl(`https://${text}`);
}

/** Gives the server's origin, from any address on it. */
export function parseServerUrl(typed: string): string | undefined {
  const url = parseAddress(typed.normalize("NFKC"));
  return url && /^https?:$/.test(url.protocol) && HOST.test(hostOf(url)) && !url.username
    ? url.origin
    : undefined;
}

/** Whether the page is a dashboard, embed or demo of a server that goes by one of `origins`. */
export function isMirrorPage(url: string, origins: readonly string[]): boolean {
  const page = parseUrl(url);
  if (!page || !MIRROR_PATH.test(page.pathname)) return false;
  return origins.some(
    (origin) =>
      origin === page.origin || (isLoopback(origin) && isLoopback(url) && new URL(origin).port === page.port),
  );
}
