// Starts a navigation and waits for its end, without needing the old page to answer.

import { sleep } from "../../../web/util/async";
import { ToolError } from "../../shared/errors";
import { listen } from "./scoped";

const COMMIT_TIMEOUT_MS = 20_000;
/** Once a document is parsed, its images and frames get this long. */
const LOAD_TIMEOUT_MS = 3000;

export type NavigationResult = "loaded" | "same-document" | "slow";

/** Rejects if the page cannot be loaded, or none has come within the limit. */
export function navigateAndWait(
  tabId: number,
  start: () => Promise<unknown>,
  signal?: AbortSignal,
): Promise<NavigationResult> {
  const life = new AbortController();
  const arrival = new Promise<NavigationResult>((resolve, reject) => {
    const fail = (reason: string) =>
      reject(new ToolError("NAVIGATION_FAILED", `The page did not load: ${reason}.`));
    const after = (ms: number, act: () => void) => {
      const timer = setTimeout(act, ms);
      life.signal.addEventListener("abort", () => clearTimeout(timer));
    };
    type Details = { tabId: number; frameId: number; url: string; error?: string; timeStamp: number };
    const on = (
      event: {
        addListener(listener: (details: Details) => void): void;
        removeListener(listener: never): void;
      },
      act: (details: Details) => void,
    ) =>
      listen<(details: Details) => void>(
        event as never,
        (details) => details.tabId === tabId && details.frameId === 0 && act(details),
        life.signal,
      );
    const {
      onBeforeNavigate,
      onCommitted,
      onDOMContentLoaded,
      onCompleted,
      onErrorOccurred,
      onReferenceFragmentUpdated,
      onHistoryStateUpdated,
    } = chrome.webNavigation;
    let [isLeaving, isCommitted] = [false, false];
    on(onBeforeNavigate, () => {
      isLeaving = true;
    });
    on(onCommitted, () => {
      isCommitted = true;
      // A page from the back/forward cache may announce nothing more.
      void chrome.tabs
        .get(tabId)
        .then(({ status }) => isCommitted && status === "complete" && resolve("loaded"), reject);
    });
    on(onDOMContentLoaded, () => isCommitted && after(LOAD_TIMEOUT_MS, () => resolve("slow")));
    on(onCompleted, () => isCommitted && resolve("loaded"));
    // One navigation cutting off another is no failure, but a download or an empty reply ends like this too.
    on(onErrorOccurred, ({ error = "" }) => {
      if (error !== "net::ERR_ABORTED") return fail(error);
      isLeaving = false;
      after(
        500,
        () => isLeaving || isCommitted || fail("it was a download, or the navigation was cancelled"),
      );
    });
    for (const event of [onReferenceFragmentUpdated, onHistoryStateUpdated])
      on(event, () => isLeaving || resolve("same-document"));
    listen(
      chrome.tabs.onUpdated,
      (id, { status }) => id === tabId && isCommitted && status === "complete" && resolve("loaded"),
      life.signal,
    );
    listen(chrome.tabs.onRemoved, (id) => id === tabId && fail("the tab was closed"), life.signal);
    after(COMMIT_TIMEOUT_MS, () =>
      isCommitted ? resolve("slow") : fail(`nothing came within ${COMMIT_TIMEOUT_MS / 1000} s`),
    );
    signal?.addEventListener("abort", () => reject(signal.reason), { signal: life.signal });
    signal?.throwIfAborted();
    start().catch(reject);
  });
  return arrival.finally(() => life.abort());
}

/** A new tab whose own first load is over, so that it cannot be taken for the next. */
export async function createBlankTab(active: boolean): Promise<number> {
  const { id = -1 } = await chrome.tabs.create({ url: "about:blank", active });
  for (let look = 0; look < 500 && (await chrome.tabs.get(id)).status !== "complete"; look++) await sleep(10);
  return id;
}
