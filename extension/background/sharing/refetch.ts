// Fetches, with the user's cookies, a resource that a page loaded but that its scripts may not read.

import type { StyleText } from "../../../web/mirror/capture/host";
import { isPrivateHost } from "../../../web/mirror/hosts";
import { MAX_ASSET_BYTES } from "../../../web/mirror/protocol/assets";
import { attempt } from "../../../web/util/attempt";
import { readBounded } from "../../../web/util/bytes";

const TIMEOUT_MS = 25_000;

type Fetched = { content: Blob; url: string };

interface FetchScope {
  /** The URL of the tab's top document. */
  page: string;
  allows(url: string): boolean;
  signal: AbortSignal;
}

/** Whether a URL may be fetched. A public page must not use the extension to read the user's own network. */
function isAllowed(text: string, { page, allows }: FetchScope): boolean {
  if (text.startsWith("data:")) return true;
  const url = attempt(() => new URL(text));
  if (!url || !/^https?:$/.test(url.protocol) || !allows(url.href)) return false;
  return !isPrivateHost(url) || isPrivateHost(new URL(page));
}

/** Fetches a resource. Gives undefined if it is not allowed, fails, or is over `MAX_ASSET_BYTES`. */
export async function refetch(url: string, scope: FetchScope): Promise<Fetched | undefined> {
  if (!isAllowed(url, scope)) return undefined;
  const signal = AbortSignal.any([scope.signal, AbortSignal.timeout(TIMEOUT_MS)]);
  try {
    const response = await fetch(url, { credentials: "include", cache: "force-cache", signal });
    if (!response.ok || !isAllowed(response.url, scope)) return undefined;
    const { blob, isTruncated } = await readBounded(response, MAX_ASSET_BYTES);
    return isTruncated ? undefined : { content: blob, url: response.url };
  } catch {
    // The mirror goes without it, as a page would.
    return undefined;
  }
}

/** Fetches a style sheet's text. It must be served as CSS, as browsers require of a cross-origin sheet. */
export async function refetchStyle(url: string, scope: FetchScope): Promise<StyleText | undefined> {
  const fetched = await refetch(url, scope);
  if (!fetched?.content.type.startsWith("text/css")) return undefined;
  return { text: await fetched.content.text(), url: fetched.url };
}
