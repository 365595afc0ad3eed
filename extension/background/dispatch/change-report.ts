// Runs an action, waits for the page to settle, and says what the action changed.

import { abortable, sleep } from "../../../web/util/async";
import { hasCode } from "../../shared/errors";
import { navigateAndWait } from "../platform/navigation";
import { listen } from "../platform/scoped";
import { FrameWatch, NO_CHANGES, type PageStart, readNewPage, type TabChanges } from "./frame-changes";
import type { TabHandle } from "./tab-handle";
import type { Result } from "./tool";

/** How long requests that an action began may keep it waiting. */
const FETCH_TIMEOUT_MS = 3000;
const LOAD_TIMEOUT_MS = 10_000;
const INTERRUPTED = {
  note: "A dialog interrupted the call. Answer it, then check that the action took effect.",
};

type TabState = Pick<chrome.tabs.Tab, "url" | "title">;

/** Returns the page's own title. Chrome gives a tab its address in place of a missing one. */
function titleOf({ url = "", title = "" }: TabState): string {
  const host = URL.canParse(url) ? new URL(url).host.replace(/^www\./, "") : "";
  const start = title.replace(/^(https?:\/\/)?(www\.)?/, "");
  return title === url || (host && (start === host || start.startsWith(`${host}/`))) ? "" : title;
}

/** Builds the report of a reply from the `changes` within a document, or from the `start` of another. */
export function changeReport(
  before: TabState,
  after: TabState,
  { changes, start, settle_ms }: { changes?: TabChanges; start?: PageStart; settle_ms: number },
): Result {
  const url = { before: before.url ?? "", after: after.url ?? "", changed: before.url !== after.url };
  const { report, invalid_fields } = changes ?? {
    invalid_fields: start?.invalid_fields ?? [],
    report: {
      ...NO_CHANGES.report,
      title_changed: titleOf(before) !== titleOf(after),
      truncated: start?.truncated ?? false,
    },
  };
  return {
    invalid_fields: invalid_fields.length > 0 ? invalid_fields : undefined,
    change_report: { url, new_page: start?.text || undefined, ...report, settle_ms },
    change_report_hint: report.truncated ? "get_page_snapshot has the rest." : undefined,
  };
}

/** Returns the address that a tab shows or is loading, if the caller may use it. */
async function allowedUrlOf(tabId: number | undefined, { policy }: TabHandle): Promise<string | undefined> {
  const tab = tabId === undefined ? undefined : await chrome.tabs.get(tabId).catch(() => undefined);
  const url = tab?.pendingUrl || tab?.url;
  return url?.startsWith("http") && policy.allows(url) ? url : undefined;
}

/** Runs `act`, waits for the requests and the navigation that it began, and adds what changed to its result. */
export async function withChangeReport(page: TabHandle, act: () => Promise<Result>): Promise<Result> {
  const { tabId, debuggee } = page;
  const finished = new AbortController();
  const signal = AbortSignal.any([page.signal, finished.signal]);
  const frames = new FrameWatch(page);
  const loadingFrames = new Set<number>();
  let inputAt = 0;
  let newTabId: number | undefined;
  let navigation: Promise<unknown> | undefined;
  page.onBeforeInput = async (frameId) => {
    inputAt ||= Date.now();
    await frames.add(frameId);
  };
  const { onBeforeNavigate, onCreatedNavigationTarget, onDOMContentLoaded, onErrorOccurred } =
    chrome.webNavigation;
  const onNavigate = (details: { tabId: number; frameId: number }) => {
    if (details.tabId !== tabId || !inputAt) return;
    if (details.frameId === 0)
      navigation ??= navigateAndWait(tabId, async () => undefined, signal).catch((error: unknown) => error);
    else loadingFrames.add(details.frameId);
    frames.navigated.add(details.frameId);
  };
  listen<typeof onNavigate>(onBeforeNavigate, onNavigate, signal);
  const onFrameEnd: typeof onNavigate = (details) =>
    details.tabId === tabId && loadingFrames.delete(details.frameId);
  listen<typeof onNavigate>(onDOMContentLoaded, onFrameEnd, signal);
  listen<typeof onNavigate>(onErrorOccurred, onFrameEnd, signal);
  // A navigation that becomes a download is aborted, and leaves its frame as it was.
  const onError = (details: { tabId: number; frameId: number; error: string }) => {
    if (details.tabId === tabId && details.error === "net::ERR_ABORTED")
      frames.navigated.delete(details.frameId);
  };
  listen<typeof onError>(onErrorOccurred, onError, signal);
  const onCommit: typeof onNavigate = (details) =>
    details.tabId === tabId && inputAt && frames.navigated.add(details.frameId);
  listen<typeof onNavigate>(chrome.webNavigation.onCommitted, onCommit, signal);
  const onOpen = (details: { sourceTabId: number; tabId: number }) => {
    if (details.sourceTabId === tabId) newTabId = details.tabId;
  };
  listen<typeof onOpen>(onCreatedNavigationTarget, onOpen, signal);

  try {
    const before = await chrome.tabs.get(tabId);
    const result = await act().catch((error: unknown) =>
      page.hasInput && hasCode(error, "DIALOG_OPEN") ? INTERRUPTED : Promise.reject(error),
    );
    const actedAt = Date.now();
    let hasSettled = await frames.settle();
    const isWaiting = () =>
      !navigation &&
      !debuggee.hasDialog &&
      (page.session.isFetching(inputAt || actedAt) || loadingFrames.size > 0) &&
      Date.now() - actedAt < FETCH_TIMEOUT_MS;
    while (isWaiting()) {
      while (isWaiting()) await abortable(signal, sleep(20));
      hasSettled = await frames.settle();
    }
    if (navigation && !debuggee.hasDialog)
      await debuggee.unlessDialogOpens(Promise.race([navigation, sleep(LOAD_TIMEOUT_MS)]));
    const changes = await frames.take();
    const start = navigation && !changes ? await readNewPage(page, inputAt) : undefined;
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    const effects = {
      navigation: [...frames.targets].some((id) => frames.navigated.has(id)) || before.url !== tab?.url,
      dialog: debuggee.hasDialog,
      newTab: newTabId !== undefined,
      page: !!changes && (changes.hadActivity || Object.keys(changes.report.inputs_changed).length > 0),
      request: [...page.session.requests.values()].some(
        ({ at, method }) => inputAt && at >= inputAt && method !== "GET",
      ),
    };
    const kinds = Object.entries(effects).flatMap(([kind, happened]) => (happened ? kind : []));
    const hadEffect = kinds.length > 0;
    const reason = hadEffect ? "The page changed." : "Nothing on the page changed.";
    const report = changeReport(before, tab ?? {}, { changes, start, settle_ms: Date.now() - actedAt });
    return {
      ...result,
      hadEffect,
      verification: {
        verified: hadEffect,
        reason: report.invalid_fields ? "A field was rejected: see invalid_fields." : reason,
        changes: kinds,
      },
      dialog: debuggee.dialog,
      newTabId,
      newTabUrl: await allowedUrlOf(newTabId, page),
      stillChanging: (changes && !hasSettled) || undefined,
      stillLoading: (navigation && tab?.status === "loading") || undefined,
      ...report,
    };
  } catch (error) {
    // The action closed its own tab, as a pop-up's last button does. One that waited for approval did not.
    const isClosed =
      page.hasInput && !page.isInputHeld && !(await chrome.tabs.get(tabId).catch(() => undefined));
    if (isClosed) return { hadEffect: true, tabClosed: true };
    throw error;
  } finally {
    finished.abort();
  }
}
