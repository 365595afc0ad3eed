// Runs an action, waits for the page to settle, and says what the action changed.

import { abortable, sleep } from "../../../web/util/async";
import type { Changes } from "../../content/automation/changes";
import { hasCode } from "../../shared/errors";
import { navigateAndWait } from "../platform/navigation";
import { listen } from "../platform/scoped";
import type { TabHandle } from "./tab-handle";
import type { Result } from "./tool";

/** How long requests that an action began may keep it waiting. */
const FETCH_TIMEOUT_MS = 3000;
const LOAD_TIMEOUT_MS = 10_000;
/** A report whose JSON is longer has its lists cut. It may still be longer afterwards. */
const MAX_FULL_REPORT_CHARS = 2400;
const NO_CHANGES: Changes = {
  hadActivity: false,
  title_changed: false,
  dialogs_opened: [],
  nodes_added: [],
  nodes_removed: [],
  attrs_changed: [],
  inputs_changed: {},
  focus_shift: null,
  mutation_count: 0,
};

function merge(a: Changes, b: Changes): Changes {
  return {
    hadActivity: a.hadActivity || b.hadActivity,
    title_changed: a.title_changed,
    dialogs_opened: [...a.dialogs_opened, ...b.dialogs_opened],
    nodes_added: [...a.nodes_added, ...b.nodes_added],
    nodes_removed: [...a.nodes_removed, ...b.nodes_removed],
    attrs_changed: [...a.attrs_changed, ...b.attrs_changed],
    inputs_changed: { ...a.inputs_changed, ...b.inputs_changed },
    focus_shift: b.focus_shift ?? a.focus_shift,
    mutation_count: a.mutation_count + b.mutation_count,
  };
}

/** Builds the `change_report` of a reply, cutting its lists if it is too long. */
export function changeReport(
  before: string,
  after: string,
  { hadActivity: _, ...changes }: Changes = NO_CHANGES,
  settle_ms = 0,
): Result {
  const url = { before, after, changed: before !== after };
  const report = { url, ...changes, settle_ms, truncated: false };
  if (JSON.stringify(report).length <= MAX_FULL_REPORT_CHARS) return { change_report: report };
  const { dialogs_opened, nodes_added, nodes_removed, attrs_changed } = changes;
  const lists = {
    dialogs_opened: dialogs_opened.slice(0, 3),
    nodes_added: nodes_added.slice(0, 5),
    nodes_removed: nodes_removed.slice(0, 5),
    attrs_changed: attrs_changed.slice(0, 8),
  };
  return {
    change_report: { ...report, ...lists, truncated: true },
    change_report_hint: "Much changed. Call get_page_snapshot to see the page.",
  };
}

/** Runs `act`, waits for the requests and the navigation that it began, and adds what changed to its result. */
export async function withChangeReport(page: TabHandle, act: () => Promise<Result>): Promise<Result> {
  const { tabId, debuggee } = page;
  const finished = new AbortController();
  const signal = AbortSignal.any([page.signal, finished.signal]);
  const watched = new Set<number>();
  let inputAt = 0;
  let newTabId: number | undefined;
  let hasWatchedFrameNavigated = false;
  let navigation: Promise<unknown> | undefined;
  page.onBeforeInput = async (frameId) => {
    inputAt ||= Date.now();
    const fresh = [...new Set([0, frameId])].filter((id) => !watched.has(id));
    for (const id of fresh) watched.add(id);
    if (!debuggee.hasDialog) await Promise.all(fresh.map((id) => page.ask(id, "watchChanges")));
  };
  const { onBeforeNavigate, onCreatedNavigationTarget } = chrome.webNavigation;
  const onNavigate = (details: { tabId: number; frameId: number }) => {
    if (details.tabId !== tabId || !inputAt) return;
    if (details.frameId === 0)
      navigation ??= navigateAndWait(tabId, async () => undefined, signal).catch((error: unknown) => error);
    hasWatchedFrameNavigated ||= watched.has(details.frameId);
  };
  listen<typeof onNavigate>(onBeforeNavigate, onNavigate, signal);
  const onOpen = (details: { sourceTabId: number; tabId: number }) => {
    if (details.sourceTabId === tabId) newTabId = details.tabId;
  };
  listen<typeof onOpen>(onCreatedNavigationTarget, onOpen, signal);

  // A page that navigates or opens a dialog cannot answer, which is no error. One that hangs is an error.
  const allowNoAnswer = (frameId: number) => (error: unknown) => {
    if (frameId === 0 && !hasCode(error, "PAGE_CHANGED", "PAGE_NOT_LOADED", "DIALOG_OPEN")) throw error;
    return undefined;
  };
  const askWatched = <T>(question: (frameId: number) => Promise<T>) =>
    Promise.all([...watched].map((id) => question(id).catch(allowNoAnswer(id))));
  const settle = () => askWatched((id) => page.ask(id, "settle", id === [...watched].at(-1)));
  try {
    const { url: before = "", title } = await chrome.tabs.get(tabId);
    const result = await act().catch((error: unknown) =>
      page.hasInput && hasCode(error, "DIALOG_OPEN") ? {} : Promise.reject(error),
    );
    const actedAt = Date.now();
    await settle();
    const isWaiting = () =>
      !navigation &&
      !debuggee.hasDialog &&
      page.session.isFetching(inputAt || actedAt) &&
      Date.now() - actedAt < FETCH_TIMEOUT_MS;
    while (isWaiting()) {
      while (isWaiting()) await abortable(signal, sleep(20));
      await settle();
    }
    if (navigation && !debuggee.hasDialog)
      await debuggee.unlessDialogOpens(Promise.race([navigation, sleep(LOAD_TIMEOUT_MS)]));
    const [first, ...others] = (await askWatched((id) => page.ask(id, "takeChanges"))).filter((one) => !!one);
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    const changes = others.reduce(merge, first ?? { ...NO_CHANGES, title_changed: tab?.title !== title });
    const after = tab?.url ?? "";
    const effects = {
      navigation: hasWatchedFrameNavigated || before !== after,
      dialog: debuggee.hasDialog,
      newTab: newTabId !== undefined,
      page: changes.hadActivity || Object.keys(changes.inputs_changed).length > 0,
      request: [...page.session.requests.values()].some(
        ({ at, method }) => inputAt && at >= inputAt && method !== "GET",
      ),
    };
    const kinds = Object.entries(effects).flatMap(([kind, happened]) => (happened ? kind : []));
    const hadEffect = kinds.length > 0;
    return {
      ...result,
      hadEffect,
      verification: {
        verified: hadEffect,
        reason: hadEffect ? "The page changed." : "Nothing on the page changed.",
        changes: kinds,
      },
      dialog: debuggee.dialog,
      newTabId,
      stillLoading: (navigation && tab?.status === "loading") || undefined,
      ...changeReport(before, after, changes, Date.now() - actedAt),
    };
  } catch (error) {
    // The action closed its own tab, as a pop-up's last button does.
    const isClosed = page.hasInput && !(await chrome.tabs.get(tabId).catch(() => undefined));
    if (isClosed) return { hadEffect: true, tabClosed: true };
    throw error;
  } finally {
    finished.abort();
  }
}
