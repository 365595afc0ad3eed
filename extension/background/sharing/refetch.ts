// Reads again, with the user's cookies, a resource that a page loaded but may not read itself.

import type { StyleText } from "../../../web/mirror/capture/host";
import { isPrivateHost } from "../../../web/mirror/hosts";
import { MAX_ASSET_BYTES } from "../../../web/mirror/protocol/assets";
import { attempt } from "../../../web/util/attempt";

const TIMEOUT_MS = 25_000;

export interface Reach {
  /** The URL of the tab's top document. */
  page: string;
  allows(url: string): boolean;
  signal: AbortSignal;
}

/** A public page must not use the extension to read from the user's own network. */
function isInReach(text: string, { page, allows }: Reach): boolean {
  if (text.startsWith("data:")) return true;
  const url = attempt(() => new URL(text));
  if (!url || !/^https?:$/.test(url.protocol) || !allows(url.href)) return false;
  return !isPrivateHost(url) || isPrivateHost(new URL(page));
}

export async function refetch(
  url: string,
  reach: Reach,
): Promise<{ content: Blob; url: string } | undefined> {
  if (!isInReach(url, reach)) return undefined;
  const signal = AbortSignal.any([reach.signal, AbortSignal.timeout(TIMEOUT_MS)]);
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_ASSET_BYTES) output.error(new Error("too large"));
      else output.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(url, { credentials: "include", cache: "force-cache", signal });
    if (!response.ok || !isInReach(response.url, reach)) return undefined;
    const headers = { "Content-Type": response.headers.get("Content-Type") ?? "" };
    const content = await new Response(response.body?.pipeThrough(bounded), { headers }).blob();
    return { content, url: response.url };
  } catch {
    // The mirror goes without it, as a page would.
    return undefined;
  }
}

/** Only what is served as CSS, as a browser requires of a sheet from another origin. */
export async function refetchStyle(url: string, reach: Reach): Promise<StyleText | undefined> {
  const found = await refetch(url, reach);
  if (!found?.content.type.startsWith("text/css")) return undefined;
  return { text: await found.content.text(), url: found.url };
}
