// Gets a resource that a page loaded but that its scripts may not read: from an archive of the tab or, for a
// font or a sheet, by a request with the user's cookies. That is a real request, as the extension has its own cache.

import type { StyleText } from "../../../web/mirror/capture/host";
import { hasLostLonghands } from "../../../web/mirror/capture/shorthands";
import { urlsIn } from "../../../web/mirror/css";
import { isPrivateHost } from "../../../web/mirror/hosts";
import { MAX_ASSET_BYTES } from "../../../web/mirror/protocol/assets";
import { attempt } from "../../../web/util/attempt";
import { readBounded, readText } from "../../../web/util/bytes";
import type { PageArchive } from "./page-archive";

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

/** Returns an image as the tab has it. It makes no request. */
export async function readImage(
  url: string,
  archive: PageArchive,
  scope: FetchScope,
): Promise<Blob | undefined> {
  return isAllowed(url, scope) ? await archive.read(url) : undefined;
}

/**
 * Returns a style sheet's text. The tab's own copy is as the CSSOM prints it, and does not say where a redirect
 * led. The sheet is requested only if that matters, and must then be served as CSS.
 */
export async function readStyle(
  url: string,
  archive: PageArchive,
  scope: FetchScope,
): Promise<StyleText | undefined> {
  const copy = isAllowed(url, scope) ? await archive.read(url, { isUrgent: true }) : undefined;
  const charset = /^@charset "([^"]+)"/.exec((await copy?.slice(0, 64).text()) ?? "")?.[1];
  const archived = copy?.type === "text/css" ? { text: await readText(copy, charset), url } : undefined;
  const isAbsolute = (one: string) => /^([a-z]+:|\/\/|#)/i.test(one);
  if (archived && !hasLostLonghands(archived.text) && urlsIn(archived.text).every(isAbsolute))
    return archived;
  const fetched = await refetch(url, scope);
  if (!fetched?.content.type.startsWith("text/css")) return archived;
  // A second answer may differ, so it gives only what the tab's copy lacks.
  const isWhole = archived && !hasLostLonghands(archived.text);
  return { text: isWhole ? archived.text : await fetched.content.text(), url: fetched.url };
}
