// Lists the downloads of each agent's tabs, and reads their files. The list survives a restart of the worker.
// Chrome does not say which tab a download came from, so it is matched with what a tab announced at that moment.
import { signal } from "@preact/signals-core";
import type { Protocol } from "devtools-protocol";
import * as z from "zod/mini";
import { toBase64 } from "../../../web/util/bytes";
import { ToolError } from "../../shared/errors";
import { isDebuggerAttached } from "../platform/debuggee";
import { frameUrl } from "../platform/file-choosers";
import { readLocalFile, requireFileAccess } from "../platform/local-file";
import { waitUntil } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import { withTimeout } from "../platform/timeout";
import type { Agents } from "./agents";
import type { SitePolicy } from "./site-policy";

const MAX_DOWNLOAD_MIB = 50;
const MAX_DOWNLOADS_PER_AGENT = 50;
const MAX_DOWNLOADS = 500;
/** A tab's announcement and Chrome's own event for one download are at most this far apart. */
const MATCH_MS = 1500;
const EARLIER_MATCH_DELAY_MS = 400;
const FRAME_URL_TIMEOUT_MS = 500;
/** Addresses are compared by their start, since a `data:` address holds the whole file. */
const MAX_URL_CHARS = 1000;

const WEB_URL = /^(blob:)?https?:/;

const Download = z.object({
  /** Chrome's id. */
  id: z.number(),
  agentId: z.string(),
  /** The name that the site gave, if the debugger saw it. */
  name: z.optional(z.string()),
  /** The page, the frame and the addresses that it came through. The agent must be allowed all of them. */
  urls: z.array(z.string()),
  /** Another tab fetched the same address at the same moment, so this may be that tab's file. */
  isAmbiguous: z.optional(z.boolean()),
  isReported: z.optional(z.boolean()),
  isRead: z.optional(z.boolean()),
  /** The file's SHA-256 when it was saved. */
  digest: z.optional(z.string()),
});
export type Download = z.infer<typeof Download>;

/** A sign that an agent's tab began a download from `url`. */
interface Announcement {
  url: string;
  agentId: string;
  name?: string;
  pageUrls: Promise<(string | undefined)[]>;
}

/** A download that Chrome has just created. */
interface Created {
  url: string;
  item: chrome.downloads.DownloadItem;
  isMatched?: boolean;
}

const digestOf = async (file: Blob): Promise<string> =>
  toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer())));

/**
 * The addresses of the page and the frame that began a download. If neither the frame nor `url` names a site,
 * as with a `data:` file from a blank or busy frame, it may have come from any frame of the tab.
 */
async function sourceUrls(
  tabId: number,
  url: string,
  findFrame: () => Promise<string | undefined>,
): Promise<(string | undefined)[]> {
  // A pop-up closes itself once its download has begun.
  const [tab, frames, frame] = await Promise.all([
    chrome.tabs.get(tabId).catch(() => undefined),
    chrome.webNavigation.getAllFrames({ tabId }).catch(() => undefined),
    findFrame().catch(() => undefined),
  ]);
  const namesSite = WEB_URL.test(url) || WEB_URL.test(frame ?? "");
  return [tab?.url, ...(namesSite ? [frame] : new Set(frames?.map((one) => one.url)))];
}

export const isDownloadAllowed = ({ urls }: Download, policy: SitePolicy): boolean =>
  urls.every((url) => policy.allows(url));

/** What Chrome knows of a download now. Undefined once the owner has removed it from Chrome's list. */
const findItem = async ({ id }: Download): Promise<chrome.downloads.DownloadItem | undefined> =>
  (await chrome.downloads.search({ id }))[0];

export const nameOf = ({ name }: Download, item?: chrome.downloads.DownloadItem): string =>
  name || (item?.filename.replace(/^.*[\\/]/s, "") ?? "");

export class Downloads {
  /** Rises whenever Chrome changes the state of a listed download. */
  readonly #changes = signal(0);
  readonly #announced = new Set<Announcement>();
  readonly #created = new Set<Created>();

  static async load(agents: Agents): Promise<Downloads> {
    return new Downloads(
      agents,
      await loadStored("session", "downloads", withDefault(z.array(Download), [])),
    );
  }

  private constructor(
    private readonly agents: Agents,
    private readonly list: Stored<Download[]>,
  ) {
    chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params?: object) => {
      if (method !== "Page.downloadWillBegin") return;
      const { url, frameId, suggestedFilename } = params as Protocol.Page.DownloadWillBeginEvent;
      const findFrame = () => withTimeout(FRAME_URL_TIMEOUT_MS, frameUrl({ tabId, sessionId }, frameId));
      this.#announce(tabId, url, findFrame, suggestedFilename);
    });
    // A pop-up has no debugger yet. A navigation that turns into a download ends as an aborted one.
    chrome.webNavigation.onErrorOccurred.addListener(async ({ tabId, frameId, url, error }) => {
      if (error !== "net::ERR_ABORTED" || (await isDebuggerAttached(tabId))) return;
      this.#announce(tabId, url, async () => (await chrome.webNavigation.getFrame({ tabId, frameId }))?.url);
    });
    chrome.downloads.onCreated.addListener((item) => {
      if (item.incognito) return;
      const url = item.finalUrl.slice(0, MAX_URL_CHARS);
      this.#note(this.#created, { url, item });
      void this.#match(url);
    });
    chrome.downloads.onChanged.addListener(({ id }) => this.#onChanged(id));
  }

  /** An agent's downloads, the oldest first. An effect that reads them runs again when they change. */
  of(agentId: string): Download[] {
    return this.list.value.filter((download) => download.agentId === agentId);
  }

  update(id: number, change: Partial<Download>): void {
    void this.list.save(this.list.peek().map((one) => (one.id === id ? { ...one, ...change } : one)));
  }

  /** Waits until Chrome has finished with a download or `signal` aborts, and returns what it then knows. */
  async waitForEnd(
    download: Download,
    signal: AbortSignal,
  ): Promise<chrome.downloads.DownloadItem | undefined> {
    for (;;) {
      const seen = this.#changes.peek();
      const item = await findItem(download);
      if (item?.state !== "in_progress" || signal.aborted) return item;
      await waitUntil(() => this.#changes.value !== seen, signal);
    }
  }

  /** Reads a finished download from the disk. Throws unless the file is still the one that was saved. */
  async read(download: Download, item: chrome.downloads.DownloadItem, signal?: AbortSignal): Promise<Blob> {
    const [name, next] = [nameOf(download, item), "Download it again."];
    if (download.isAmbiguous)
      throw new ToolError("DOWNLOAD_FAILED", "Another tab fetched the same address at that moment.", {
        next,
      });
    await requireFileAccess();
    const options = { name, maxMiB: MAX_DOWNLOAD_MIB, next: "Tell the user that it cannot be read.", signal };
    const file = await readLocalFile(item.filename, options);
    const digest = await digestOf(file);
    const saved = this.list.peek().find(({ id }) => id === download.id)?.digest;
    if (file.size !== item.fileSize || (saved && saved !== digest))
      throw new ToolError("DOWNLOAD_FAILED", `“${name}” was changed after it was saved.`, { next });
    if (!saved) this.update(download.id, { digest });
    return file;
  }

  #announce(tabId: number, url: string, findFrame: () => Promise<string | undefined>, name?: string): void {
    const agentId = this.agents.ownerOf(tabId)?.id;
    if (agentId === undefined) return;
    const pageUrls = sourceUrls(tabId, url, findFrame);
    this.#note(this.#announced, { url: url.slice(0, MAX_URL_CHARS), agentId, name, pageUrls });
    // Its own download normally follows at once. One that is already there is more likely another tab's.
    setTimeout(() => this.#match(url.slice(0, MAX_URL_CHARS)), EARLIER_MATCH_DELAY_MS);
  }

  /** Keeps an event for as long as its counterpart may come. */
  #note<Event>(events: Set<Event>, event: Event): void {
    events.add(event);
    setTimeout(() => events.delete(event), MATCH_MS);
  }

  async #match(url: string): Promise<void> {
    const announcement = [...this.#announced].find((one) => one.url === url);
    const created = [...this.#created].filter((one) => one.url === url);
    const match = created.findLast(({ isMatched }) => !isMatched);
    if (!match) return;
    if (!announcement) {
      // A tab announces a download before Chrome creates it, so this one is from a tab of the owner's.
      for (const { item, isMatched } of created) if (isMatched) this.update(item.id, { isAmbiguous: true });
      return;
    }
    this.#announced.delete(announcement);
    match.isMatched = true;
    const { item } = match;
    const { agentId, name, pageUrls } = announcement;
    const urls = [...(await pageUrls), item.referrer, item.url, item.finalUrl].flatMap((one) =>
      one && WEB_URL.test(one) ? one.slice(0, MAX_URL_CHARS) : [],
    );
    const isAmbiguous = [...this.#created].some((one) => one.url === url && !one.isMatched);
    const dropped = this.of(agentId).at(-MAX_DOWNLOADS_PER_AGENT);
    const kept = this.list.peek().filter((one) => one !== dropped);
    void this.list.save([...kept, { id: item.id, agentId, name, urls, isAmbiguous }].slice(-MAX_DOWNLOADS));
    await this.#onChanged(item.id);
  }

  async #onChanged(id: number): Promise<void> {
    const download = this.list.peek().find((one) => one.id === id);
    const item = download && (await findItem(download));
    if (!item) return;
    this.#changes.value = this.#changes.peek() + 1;
    // Reading notes the digest. A file that cannot be read fails again, with its reason, when it is asked for.
    if (item.state === "complete" && !download.digest && item.fileSize <= MAX_DOWNLOAD_MIB * 2 ** 20)
      await this.read(download, item).catch(() => undefined);
  }
}
