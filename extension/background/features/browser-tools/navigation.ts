// Tools that load pages and manage tabs. None of them needs the page to answer.

import * as z from "zod/mini";
import { isRemote } from "../../../shared/caller";
import { hasCode, ToolError } from "../../../shared/errors";
import { parseAddress } from "../../../shared/sites";
import { changeReport, withChangeReport } from "../../dispatch/change-report";
import { orDownload } from "../../dispatch/file-report";
import { readNewPage } from "../../dispatch/frame-changes";
import type { TabHandle } from "../../dispatch/tab-handle";
import { type Context, defineTool, described, type Result, tabId, text } from "../../dispatch/tool";
import type { Command, CommandParams } from "../../platform/debuggee";
import { createBlankTab, navigateAndWait } from "../../platform/navigation";
import { allTabs } from "../../platform/site-url";
import { withTimeout } from "../../platform/timeout";
import { inspectField, setText } from "./fill";
import { pressKey } from "./key-input";

const ACTION = { group: "manual", effect: "write" } as const;
/** A page that does not answer a trivial question in this time is stopped before it is left. */
const HUNG_TIMEOUT_MS = 1000;
const url = described(text(100_000), "http(s) address");
const hostOf = (address = ""): string => (URL.canParse(address) ? new URL(address).hostname : "");

function requireAllowedUrl(input: string, { policy }: Context): string {
  const address = parseAddress(input);
  if (!address || !(/^https?:$/.test(address.protocol) || address.href === "about:blank"))
    throw new ToolError("INVALID_ARGUMENTS", "Only http and https addresses can be opened.");
  policy().requireUrl(address.href);
  return address.href;
}

/** Dismisses the page's dialog and stops its hung script. With either, Chrome cannot commit another page. */
async function unblockPage({ debuggee }: TabHandle): Promise<void> {
  if (!(await debuggee.attach())) return;
  const tryCall = <Method extends Command>(method: Method, params: CommandParams<Method>) =>
    debuggee.call(method, params, HUNG_TIMEOUT_MS).catch(() => undefined);
  const isHung = () =>
    debuggee.call("Runtime.evaluate", { expression: "0" }, HUNG_TIMEOUT_MS).then(
      () => false,
      (error: unknown) => hasCode(error, "PAGE_UNRESPONSIVE"),
    );
  if (debuggee.hasDialog) await tryCall("Page.handleJavaScriptDialog", { accept: false });
  if (!(await isHung())) return;
  await tryCall("Runtime.terminateExecution", undefined);
  if ((await isHung()) || (await isHung())) await tryCall("Page.crash", undefined);
}

/** Runs `navigate`, and accepts the page's warning about unsaved changes, since the caller asked to leave. */
async function leavePage<T>(page: TabHandle, navigate: () => Promise<T>): Promise<T> {
  await unblockPage(page);
  await page.beforeInput();
  const { debuggee } = page;
  const controller = new AbortController();
  const accept = () => debuggee.call("Page.handleJavaScriptDialog", { accept: true }).catch(() => undefined);
  debuggee.on(
    "Page.javascriptDialogOpening",
    ({ type }) => type === "beforeunload" && accept(),
    controller.signal,
  );
  return navigate().finally(() => controller.abort());
}

async function describeTab({ tabId, debuggee }: TabHandle, { caller }: Context) {
  const { url = "", title } = await chrome.tabs.get(tabId);
  const ownershipToken = `${caller.id.slice(0, 12)}:${tabId}`;
  return { tabId, url, domain: hostOf(url), title, ownershipToken, dialog: debuggee.dialog };
}

/** Calls `start`, waits for the navigation that it begins, and builds the tool's result. */
async function runNavigation(page: TabHandle, context: Context, start: () => Promise<unknown>) {
  const before = await chrome.tabs.get(page.tabId);
  const startedAt = Date.now();
  const arrival = await leavePage(page, async () => {
    const navigation = orDownload(context, () => navigateAndWait(page.tabId, start, page.signal));
    // A page that opens a dialog while it loads does not finish.
    const first = await page.debuggee.unlessDialogOpens(navigation);
    return first ?? (page.debuggee.dialog?.type === "beforeunload" ? navigation : undefined);
  });
  const newPage = await readNewPage(page, startedAt);
  const tab = await describeTab(page, context);
  const httpStatus = [...page.session.requests.values()].find(
    ({ at, type }) => at >= startedAt && type === "Document",
  )?.status;
  return {
    ...tab,
    httpStatus,
    arrival,
    ...changeReport(before, tab, { start: newPage, settle_ms: Date.now() - startedAt }),
  };
}

const loadUrl = (page: TabHandle, context: Context, url: string) =>
  runNavigation(page, context, () => chrome.tabs.update(page.tabId, { url }));

async function openTab(url: string, active: boolean, context: Context): Promise<Result> {
  // Blank first, so that the debugger sees the page's first requests and dialogs.
  const id = await createBlankTab(active);
  await context.claim(id);
  const page = await context.open("tab", id);
  return url === "about:blank" ? describeTab(page, context) : loadUrl(page, context, url);
}

/** Goes back or forward by `offset` pages. Returns undefined at the end of the tab's history. */
async function moveInHistory(context: Context & { page: TabHandle }, offset: number) {
  const { page } = context;
  await page.requireDebugger();
  const { currentIndex, entries } = await page.debuggee.call("Page.getNavigationHistory");
  const entry = entries[currentIndex + offset];
  if (!entry || entry.url === "about:blank") return undefined;
  page.policy.requireUrl(entry.url);
  // Unlike chrome.tabs.goBack, this does not skip pages that nobody clicked in.
  const moved = await runNavigation(page, context, () =>
    page.debuggee.call("Page.navigateToHistoryEntry", { entryId: entry.id }),
  );
  return { ...moved, historyDepth: entries.length };
}

const historyTool = (name: string, description: string, offset: number) =>
  defineTool({
    ...ACTION,
    name,
    description,
    target: "tab",
    input: {},
    slim: offset < 0,
    replay: { kind: "navigation", worksOnAnyPage: true },
    async run(_, context) {
      const moved = await moveInHistory(context, offset);
      if (!moved)
        throw new ToolError("navigation_unavailable", "The tab's history ends here.", {
          next: "Call navigate.",
        });
      return moved;
    },
  });

export const navigationTools = [
  defineTool({
    ...ACTION,
    name: "navigate",
    replay: { kind: "navigation", worksOnAnyPage: true, opensTab: "if-needed" },
    description: "Load a URL in your tab and wait for it. Opens a background tab if you have none.",
    slim: true,
    input: { url, tab_id: tabId },
    async run({ url, tab_id }, context) {
      const { agents, caller } = context;
      const address = requireAllowedUrl(url, context);
      if (tab_id !== undefined) await context.claim(tab_id);
      if (!agents.get(caller.id)?.tabs.length) return openTab(address, false, context);
      return loadUrl(await context.open("tab", tab_id), context, address);
    },
  }),
  defineTool({
    ...ACTION,
    name: "search",
    description: "Search with the site's own search box, or with Google if it has none.",
    input: { query: text().check(z.minLength(1)), tab_id: tabId },
    async run({ query, tab_id }, context) {
      const google = () =>
        requireAllowedUrl(`https://www.google.com/search?${new URLSearchParams({ q: query })}`, context);
      if (tab_id === undefined && !context.agents.get(context.caller.id)?.tabs.length)
        return { ...(await openTab(google(), false, context)), query, method: "google" };
      const page = await context.open("tab", tab_id);
      const tab = { ...(await chrome.tabs.get(page.tabId)), id: page.tabId };
      const handle = page.policy.isReadable(tab) && (await page.ask(0, "findSearchBox"));
      if (!handle) return { ...(await loadUrl(page, context, google())), query, method: "google" };
      const report = await withChangeReport(page, async () => {
        await setText(page, await inspectField(page, { frameId: 0, handle }), query);
        await pressKey(page, "Enter");
        return {};
      });
      return { ...report, ...(await describeTab(page, context)), query, method: "site-search" };
    },
  }),
  historyTool("go_back", "Go back one page in the tab's history.", -1),
  historyTool("go_forward", "Go forward one page in the tab's history.", 1),
  defineTool({
    name: "back",
    audience: "clients",
    replay: { kind: "navigation", worksOnAnyPage: true },
    group: "autopilot",
    description: "Go back one page. `status` says whether there was one, and whether it is on another site.",
    effect: "write",
    target: "tab",
    input: {},
    async run(_, context) {
      const { url: before = "" } = await chrome.tabs.get(context.page.tabId);
      const moved = await moveInHistory(context, -1);
      if (!moved) return { status: "no_history", resultingUrl: before, historyDepth: 1 };
      const from = new URL(before);
      const to = new URL(moved.url);
      const isFragment = from.href.split("#")[0] === to.href.split("#")[0] && from.hash !== to.hash;
      const status = from.origin === to.origin ? "ok" : "cross_origin";
      return { ...moved, resultingUrl: to.href, status: isFragment ? "fragment_only" : status };
    },
  }),
  defineTool({
    ...ACTION,
    name: "refresh",
    replay: { kind: "navigation" },
    description: "Reload the page and wait for it.",
    target: "tab",
    input: {},
    async run(_, context) {
      const { page } = context;
      const { url = "" } = await chrome.tabs.get(page.tabId);
      // The tab may be on a site that the caller has since lost.
      if (url.startsWith("http")) page.policy.requireUrl(url);
      return runNavigation(page, context, () => chrome.tabs.reload(page.tabId));
    },
  }),
  defineTool({
    ...ACTION,
    name: "open_tab",
    replay: { kind: "navigation", opensTab: "always" },
    description:
      "Open a URL in a new tab of your own, in the background unless `active`. It becomes your selected tab.",
    slim: true,
    input: { url, active: z._default(z.boolean(), false) },
    run: ({ url, active }, context) => openTab(requireAllowedUrl(url, context), active, context),
  }),
  defineTool({
    ...ACTION,
    name: "switch_tab",
    replay: { kind: "navigation", worksOnAnyPage: true },
    description: "Select one of your tabs, or claim a free one from list_tabs. Raises it only with `active`.",
    slim: true,
    input: { tabId: z.number(), active: z._default(z.boolean(), false) },
    async run({ tabId, active }, context) {
      const previousTabId = context.agents.get(context.caller.id)?.selected ?? null;
      await context.claim(tabId);
      if (active) await chrome.tabs.update(tabId, { active });
      return { ...(await describeTab(await context.open("tab", tabId), context)), previousTabId };
    },
  }),
  defineTool({
    ...ACTION,
    name: "close_tab",
    replay: { worksOnAnyPage: true },
    description: "Close one of your tabs. The tab that the user is looking at needs `allow_active`.",
    target: "tab",
    isDestructive: true,
    slim: true,
    input: { allow_active: z._default(z.boolean(), false) },
    async run({ allow_active }, { page }) {
      const { active } = await chrome.tabs.get(page.tabId);
      if (active && !allow_active)
        throw new ToolError("active_tab_close_rejected", "The user is looking at this tab.", {
          next: "Pass allow_active:true if it should close.",
        });
      await leavePage(page, () => withTimeout(10_000, chrome.tabs.remove(page.tabId)));
      return { closed: true, tabId: page.tabId, wasActive: active };
    },
  }),
  defineTool({
    name: "list_tabs",
    group: "read",
    description: "List the open tabs, and who owns each.",
    effect: "read",
    slim: true,
    input: {},
    async run(_, { agents, caller, policy }) {
      const sitePolicy = policy();
      const [all, [activeTab]] = await Promise.all([
        allTabs(),
        chrome.tabs.query({ active: true, lastFocusedWindow: true }),
      ]);
      const mayList = ({ incognito, url = "" }: chrome.tabs.Tab) =>
        !incognito && (!isRemote(caller) || (sitePolicy.allows(url) && /^(http|about:)/.test(url)));
      const tabs = all.filter(mayList).map(({ id = -1, title, url, active, windowId }) => {
        const agent = agents.ownerOf(id);
        const owner = agent && (agent.id === caller.id ? "you" : agent.name);
        return { id, title, domain: hostOf(url), isActive: active, active, windowId, owner };
      });
      const activeTabId = tabs.find(({ id }) => id === activeTab?.id)?.id ?? null;
      return { tabs, activeTabId, totalTabs: tabs.length };
    },
  }),
];
