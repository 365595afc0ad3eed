// Adds to a call's result the downloads that began, and the file chooser that opened, since the last result.
import { signal } from "@preact/signals-core";
import { toLine } from "../../../web/util/text";
import { type Caller, isRemote } from "../../shared/caller";
import { DOWNLOAD_LINK_MESSAGE } from "../../shared/download-link";
import { hasCode, ToolError } from "../../shared/errors";
import { redactUrl } from "../../shared/redact";
import { listen, waitUntil } from "../platform/scoped";
import { type Download, isDownloadAllowed, nameOf } from "./downloads";
import type { Context, Group, Result } from "./tool";
import { MAX_LABEL_CHARS, type ToolCall } from "./tool-call";

/** How long an action waits to learn whether a link, a frame or a pop-up that it opened is a download. */
const START_TIMEOUT_MS = 3000;
/** How long it then waits for the file, so that a small one is reported as complete. */
const END_TIMEOUT_MS = 1500;
/** A download is created a moment after its navigation has been aborted. */
const ABORT_WAIT_MS = 500;
const MAX_URL_CHARS = 500;
const REPORTING_GROUPS: Group[] = ["manual", "read", "screenshot"];

/** By this age, a download with all its bytes is not merely being saved. */
const HELD_AFTER_MS = 1000;

/** Whether Chrome waits for the owner to keep a file. Its API does not mark one that it holds for coming over http. */
function isHeld(item: chrome.downloads.DownloadItem): boolean {
  if (item.state !== "in_progress") return false;
  const isInsecure = /^(blob:)?http:\/\/(?!(localhost|127\.0\.0\.1|\[::1\])[:/])/.test(item.finalUrl);
  const hasArrived = item.totalBytes > 0 && item.bytesReceived === item.totalBytes;
  const isOld = Date.now() - Date.parse(item.startTime) > HELD_AFTER_MS;
  return !/^(safe|accepted|allowlisted)/.test(item.danger) || (isInsecure && hasArrived && isOld);
}

/** Describes a download to a caller who may use its sites. */
export function describeDownload(
  download: Download,
  item: chrome.downloads.DownloadItem | undefined,
  caller: Caller,
): Result {
  const { id } = download;
  const name = nameOf(download, item);
  if (!item || download.isAmbiguous) return { id, name, state: "unknown" };
  const isComplete = item.state === "complete";
  return {
    id,
    name,
    type: item.mime,
    size: isComplete ? item.fileSize : item.totalBytes > 0 ? item.totalBytes : undefined,
    state: isHeld(item) ? "needs_owner" : item.state === "interrupted" ? "failed" : item.state,
    received: item.state === "in_progress" ? item.bytesReceived : undefined,
    reason: item.error,
    url: item.finalUrl.startsWith("http") ? redactUrl(item.finalUrl).slice(0, MAX_URL_CHARS) : undefined,
    path: isComplete && !isRemote(caller) ? item.filename : undefined,
  };
}

/**
 * Watches the caller's tabs until `ended` aborts. Returns a function that waits until each link, frame and
 * pop-up that began to load has become a page or a download, and says whether a download link is still loading.
 */
function watchLoads({ agents, caller, downloads }: Context, ended: AbortSignal): () => Promise<boolean> {
  const loading = signal<string[]>([]);
  const known = new Set(downloads.of(caller.id).map(({ id }) => id));
  const tabsAtStart = agents.get(caller.id)?.tabs ?? [];
  /** The tabs that got a new page, whose frames load by themselves. */
  const replaced = new Set<number>();
  const isOwn = (tabId = -1) => agents.ownerOf(tabId)?.id === caller.id;
  const add = (key: string) => {
    loading.value = [...loading.peek(), key];
  };
  const remove = (prefix: string) => {
    loading.value = loading.peek().filter((key) => !key.startsWith(prefix));
  };

  type Frame = { tabId: number; frameId: number; url: string };
  const onStart = ({ tabId, frameId, url }: Frame) => {
    // An action waits for its own tab's top frame anyway.
    const isCandidate = frameId === 0 ? !tabsAtStart.includes(tabId) : !replaced.has(tabId);
    if (!isOwn(tabId) || !isCandidate || !/^(https?|blob|data):/.test(url)) return;
    remove(`${tabId} ${frameId} `);
    add(`${tabId} ${frameId} `);
  };
  const onCommitted = ({ tabId, frameId }: Frame) => {
    if (frameId === 0) replaced.add(tabId);
    remove(frameId === 0 ? `${tabId} ` : `${tabId} ${frameId} `);
  };
  const onError = ({ tabId, frameId }: Frame) => setTimeout(remove, ABORT_WAIT_MS, `${tabId} ${frameId} `);
  const onMessage = (message: unknown, { tab }: chrome.runtime.MessageSender) => {
    if (message === DOWNLOAD_LINK_MESSAGE && isOwn(tab?.id)) add("link");
  };
  const { webNavigation, runtime } = chrome;
  listen<typeof onStart>(
    webNavigation.onCreatedNavigationTarget as never,
    (popup) => onStart({ ...popup, frameId: 0 }),
    ended,
  );
  listen<typeof onStart>(webNavigation.onBeforeNavigate, onStart, ended);
  listen<typeof onCommitted>(webNavigation.onCommitted, onCommitted, ended);
  listen<typeof onStart>(webNavigation.onErrorOccurred, onError, ended);
  listen<typeof onMessage>(runtime.onMessage, onMessage, ended);

  const isSettled = () =>
    downloads.of(caller.id).filter(({ id }) => !known.has(id)).length >= loading.value.length;
  return async () => {
    if (!isSettled())
      await waitUntil(isSettled, AbortSignal.any([ended, AbortSignal.timeout(START_TIMEOUT_MS)]));
    return !isSettled() && loading.peek().includes("link");
  };
}

/** Describes the caller's downloads that no result has told of yet. */
async function takeDownloads({ caller, downloads, policy, signal }: Context): Promise<Result[]> {
  const fresh = downloads.of(caller.id).filter(({ isReported }) => !isReported);
  const describe = async (download: Download) => {
    downloads.update(download.id, { isReported: true });
    if (!isDownloadAllowed(download, policy())) return { siteNotAllowed: true };
    const timeout = AbortSignal.any([signal, AbortSignal.timeout(END_TIMEOUT_MS)]);
    return describeDownload(download, await downloads.waitForEnd(download, timeout), caller);
  };
  return Promise.all(fresh.map(describe));
}

/** Describes the chooser that opened in one of the call's tabs, if no result has told of it yet. */
async function takeChooser({ pages }: ToolCall): Promise<Result | undefined> {
  const chooser = pages.map(({ session }) => session.chooser.peek()).find((one) => one && !one.isReported);
  if (!chooser) return undefined;
  chooser.isReported = true;
  const input = await chooser.input;
  if (!input)
    return {
      next: "It was closed: tools cannot choose a folder or a place to save. To give a file try drop_file, or else hand_over.",
    };
  const accept = toLine(input.accept, MAX_LABEL_CHARS) || undefined;
  return { accept, multiple: input.multiple, next: "Call upload_file without a selector." };
}

/** Counts downloads and choosers among an action's effects, if its result lists those. */
function withEffects(result: Result, effects: string[]): Result {
  const verification = result.verification as { changes: string[]; verified: boolean } | undefined;
  if (result.hadEffect === undefined || effects.length === 0) return result;
  const reason = result.hadEffect ? {} : { reason: "The page stayed the same, but see `changes`." };
  const changes = [...(verification?.changes ?? []), ...effects];
  return {
    ...result,
    hadEffect: true,
    verification: verification && { ...verification, ...reason, verified: true, changes },
  };
}

/** Runs a navigation, which ends as `download` if Chrome saved its answer in place of showing it. */
export async function orDownload<T>(
  { caller, downloads, policy }: Context,
  navigate: () => Promise<T>,
): Promise<T | "download"> {
  const lastId = downloads.of(caller.id).at(-1)?.id;
  return navigate().catch((error: unknown) => {
    const download = downloads.of(caller.id).at(-1);
    if (!hasCode(error, "NAVIGATION_FAILED") || !download || download.id === lastId) throw error;
    if (isDownloadAllowed(download, policy())) return "download" as const;
    downloads.update(download.id, { isReported: true });
    throw new ToolError(
      "SITE_NOT_ALLOWED",
      "The address led to a file on a site that this agent may not use.",
    );
  });
}

/** Runs a call, and adds `downloads` and `fileChooser` to its result. */
export async function withFileReport(call: ToolCall, run: () => Promise<Result>): Promise<Result> {
  const { context, options, tool } = call;
  if (options.isQuiet || options.isResourceRead || !REPORTING_GROUPS.includes(tool.group)) return run();
  const { caller, downloads: all } = context;
  const earlier = all.of(caller.id).filter(({ isReported }) => !isReported).length;
  const ended = new AbortController();
  const waitForLoads =
    tool.effect === "write" && tool.group === "manual"
      ? watchLoads(context, AbortSignal.any([context.signal, ended.signal]))
      : undefined;
  try {
    const result = { ...(await run()) };
    const isPending = await waitForLoads?.();
    const [downloads, fileChooser] = await Promise.all([takeDownloads(context), takeChooser(call)]);
    const effects = Object.entries({ download: isPending || downloads.length > earlier, fileChooser });
    const report = withEffects(
      result,
      effects.flatMap(([name, happened]) => (happened ? name : [])),
    );
    // Chrome closes a pop-up that turned into a download.
    const isPopupGone =
      downloads.length > 0 &&
      typeof result.newTabId === "number" &&
      !(await chrome.tabs.get(result.newTabId).catch(() => undefined))?.url;
    return {
      ...report,
      ...(isPopupGone && { newTabId: undefined, newTabUrl: undefined }),
      ...(downloads.length > 0 && { downloads }),
      ...(isPending && { downloadPending: "A download has not begun yet. read_download waits for it." }),
      ...(fileChooser && { fileChooser }),
    };
  } finally {
    ended.abort();
  }
}
