// Starts a navigation and waits for its end, without needing the old page to answer.
import { sleep } from "../../../web/util/async";
import { ToolError } from "../../shared/errors";
import { listen } from "./scoped";

const COMMIT_TIMEOUT_MS = 20_000;
/** Once a document is parsed, its images and frames get this long. */
const LOAD_TIMEOUT_MS = 3000;
/** After a navigation is aborted, another gets this long to take its place. */
const REPLACEMENT_WAIT_MS = 500;

/** How a navigation ended. `slow` means that the new page is there, but is still loading. */
type NavigationResult = "loaded" | "same-document" | "slow";
type NavigationListener = (details: { tabId: number; frameId: number; error?: string }) => void;

/** Calls `start`, and waits for the navigation that it begins. Rejects if no page loads within the limit. */
export function navigateAndWait(
  tabId: number,
  start: () => Promise<unknown>,
  signal?: AbortSignal,
): Promise<NavigationResult> {
  const controller = new AbortController();
  const navigation = new Promise<NavigationResult>((resolve, reject) => {
    const fail = (reason: string) =>
      reject(new ToolError("NAVIGATION_FAILED", `The page did not load: ${reason}.`));
    const after = (ms: number, callback: () => void) => {
      const timer = setTimeout(callback, ms);
      controller.signal.addEventListener("abort", () => clearTimeout(timer));
    };
    const on = (
      name: Extract<keyof typeof chrome.webNavigation, `on${string}`>,
      listener: NavigationListener,
    ) =>
      listen<NavigationListener>(
        chrome.webNavigation[name] as never,
        (details) => details.tabId === tabId && details.frameId === 0 && listener(details),
        controller.signal,
      );
    let hasStarted = false;
    let isCommitted = false;
    const resolveIfLoaded = ({ status }: { status?: string }) =>
      isCommitted && status === "complete" && resolve("loaded");
    on("onBeforeNavigate", () => {
      hasStarted = true;
    });
    on("onCommitted", () => {
      isCommitted = true;
      // A page from the back/forward cache may announce nothing more.
      void chrome.tabs.get(tabId).then(resolveIfLoaded, reject);
    });
    on("onDOMContentLoaded", () => isCommitted && after(LOAD_TIMEOUT_MS, () => resolve("slow")));
    on("onCompleted", () => isCommitted && resolve("loaded"));
    // One navigation cutting off another is no failure, but a download or an empty reply ends like this too.
    on("onErrorOccurred", ({ error = "" }) => {
      if (error !== "net::ERR_ABORTED") return fail(error);
      hasStarted = false;
      after(REPLACEMENT_WAIT_MS, () => {
        if (!hasStarted && !isCommitted) fail("it was a download, or the navigation was cancelled");
      });
    });
    on("onReferenceFragmentUpdated", () => hasStarted || resolve("same-document"));
    on("onHistoryStateUpdated", () => hasStarted || resolve("same-document"));
    listen(chrome.tabs.onUpdated, (id, change) => id === tabId && resolveIfLoaded(change), controller.signal);
    listen(chrome.tabs.onRemoved, (id) => id === tabId && fail("the tab was closed"), controller.signal);
    after(COMMIT_TIMEOUT_MS, () =>
      isCommitted ? resolve("slow") : fail(`nothing came within ${COMMIT_TIMEOUT_MS / 1000} s`),
    );
    signal?.addEventListener("abort", () => reject(signal.reason), { signal: controller.signal });
    signal?.throwIfAborted();
    start().catch(reject);
  });
  return navigation.finally(() => controller.abort());
}

/** Opens a blank tab and waits for its own first load, which could otherwise be taken for the next one. */
export async function createBlankTab(active: boolean): Promise<number> {
  const { id = -1 } = await chrome.tabs.create({ url: "about:blank", active });
  for (let polls = 0; polls < 500 && (await chrome.tabs.get(id)).status !== "complete"; polls++)
    await sleep(10);
  return id;
}
