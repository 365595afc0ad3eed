// Tools that load pages and manage tabs. None of them needs the page to answer.
import * as z from "zod/mini";
import { isRemote } from "../../../shared/caller";
import { hasCode, ToolError } from "../../../shared/errors";
import { parseAddress } from "../../../shared/sites";
import { changeReport, withChangeReport } from "../../dispatch/change-report";
import type { TabHandle } from "../../dispatch/tab-handle";
import { type Context, defineTool, described, type Result, tabId, text } from "../../dispatch/tool";
import type { Command, CommandParams } from "../../platform/debuggee";
import { createBlankTab, type NavigationResult, navigateAndWait } from "../../platform/navigation";
import { withTimeout } from "../../platform/timeout";
import { fill } from "./fill";
import { press } from "./input";

/** A page that does not answer a trivial question in this time is stopped before it is left. */
const HUNG_MS = 1000;
const url = described(text(100_000), "http(s) address");
const hostOf = (address = ""): string => (URL.canParse(address) ? new URL(address).hostname : "");

function parseUrl(typed: string, { policy }: Context): string {
  const address = parseAddress(typed);
  if (!address || !(/^https?:$/.test(address.protocol) || address.href === "about:blank"))
    throw new ToolError("INVALID_ARGUMENTS", "Only http and https addresses can be opened.");
  policy().requireUrl(address.href);
  return address.href;
}

/** Chrome cannot commit a page in a process that is showing a dialog or is stuck in a script. */
async function unblock({ debuggee }: TabHandle): Promise<void> {
  if (!(await debuggee.attach())) return;
  const tryCall = <Method extends Command>(method: Method, params: CommandParams<Method>) =>
    debuggee.call(method, params, HUNG_MS).catch(() => undefined);
  const isHung = () =>
    debuggee.call("Runtime.evaluate", { expression: "0" }, HUNG_MS).then(
      () => false,
      (error: unknown) => hasCode(error, "PAGE_UNRESPONSIVE"),
    );
  if (debuggee.hasDialog) await tryCall("Page.handleJavaScriptDialog", { accept: false });
  if (!(await isHung())) return;
  await tryCall("Runtime.terminateExecution", undefined);
  if ((await isHung()) || (await isHung())) await tryCall("Page.crash", undefined);
}

/** Leaves the page whatever it says about unsaved changes, since the caller asked to. */
async function leave<T>(page: TabHandle, go: () => Promise<T>): Promise<T> {
  await unblock(page);
  const over = new AbortController();
  const accept = () =>
    page.debuggee.call("Page.handleJavaScriptDialog", { accept: true }).catch(() => undefined);
  page.debuggee.on(
    "Page.javascriptDialogOpening",
    ({ type }) => type === "beforeunload" && accept(),
    over.signal,
  );
  await page.beforeInput();
  return go().finally(() => over.abort());
}

async function describe(page: TabHandle, { caller }: Context): Promise<Result> {
  const { url = "", title } = await chrome.tabs.get(page.tabId);
  return {
    tabId: page.tabId,
    url,
    domain: hostOf(url),
    title,
    ownershipToken: `${caller.id.slice(0, 12)}:${page.tabId}`,
    dialog: page.debuggee.dialog,
  };
}

async function travel(
  page: TabHandle,
  context: Context,
  start: () => Promise<unknown>,
): Promise<Result & { arrival?: NavigationResult }> {
  const [{ url: before = "" }, since] = [await chrome.tabs.get(page.tabId), Date.now()];
  const arrival = await leave(page, async () => {
    const going = navigateAndWait(page.tabId, start, page.signal);
    // A page that opens a dialog while it loads does not finish.
    const first = await page.debuggee.unlessDialogOpens(going);
    return first ?? (page.debuggee.dialog?.type === "beforeunload" ? going : undefined);
  });
  const now = await describe(page, context);
  const status = [...page.session.requests.values()].find(
    ({ at, type }) => at >= since && type === "Document",
  )?.status;
  return {
    ...now,
    httpStatus: status,
    arrival,
    ...changeReport(before, now.url as string, undefined, Date.now() - since),
  };
}

const load = (page: TabHandle, context: Context, url: string) =>
  travel(page, context, () => chrome.tabs.update(page.tabId, { url }));

async function openTab(url: string, active: boolean, context: Context): Promise<Result> {
  // Blank first, so that the debugger sees the page's first requests and dialogs.
  const id = await createBlankTab(active);
  await context.claim(id);
  const page = await context.open("tab", id);
  return url === "about:blank" ? describe(page, context) : load(page, context, url);
}

/** Undefined at the end of the tab's history. */
async function step(page: TabHandle, context: Context, by: number): Promise<Result | undefined> {
  await page.requireDebugger();
  const { currentIndex, entries } = await page.debuggee.call("Page.getNavigationHistory");
  const entry = entries[currentIndex + by];
  if (!entry || entry.url === "about:blank") return undefined;
  page.policy.requireUrl(entry.url);
  // Unlike chrome.tabs.goBack, this does not skip pages that nobody clicked in.
  const moved = await travel(page, context, () =>
    page.debuggee.call("Page.navigateToHistoryEntry", { entryId: entry.id }),
  );
  return { ...moved, historyDepth: entries.length };
}

const history = (name: string, description: string, by: number) =>
  defineTool({
    name,
    description,
    group: "manual",
    effect: "write",
    target: "tab",
    input: {},
    slim: by < 0,
    replay: { kind: "navigation", worksOnAnyPage: true },
    async run(_, context) {
      const moved = await step(context.page, context, by);
      if (!moved)
        throw new ToolError("navigation_unavailable", "The tab's history ends here.", {
          next: "Call navigate.",
        });
      return moved;
    },
  });

export const navigationTools = [
  defineTool({
    name: "navigate",
    replay: { kind: "navigation", worksOnAnyPage: true, opensTab: "if-needed" },
    group: "manual",
    description: "Load a URL in your tab and wait for it. Opens a background tab if you have none.",
    effect: "write",
    slim: true,
    input: { url, tab_id: tabId },
    async run({ url, tab_id }, context) {
      const [{ agents, caller }, address] = [context, parseUrl(url, context)];
      if (tab_id !== undefined) await context.claim(tab_id);
      if (!agents.get(caller.id)?.tabs.length) return openTab(address, false, context);
      return load(await context.open("tab", tab_id), context, address);
    },
  }),
  defineTool({
    name: "search",
    group: "manual",
    description: "Search with the site's own search box, or with Google if it has none.",
    effect: "write",
    input: { query: text().check(z.minLength(1)), tab_id: tabId },
    async run({ query, tab_id }, context) {
      const google = () =>
        parseUrl(`https://www.google.com/search?${new URLSearchParams({ q: query })}`, context);
      if (tab_id === undefined && !context.agents.get(context.caller.id)?.tabs.length)
        return { ...(await openTab(google(), false, context)), query, method: "google" };
      const page = await context.open("tab", tab_id);
      const tab = { ...(await chrome.tabs.get(page.tabId)), id: page.tabId };
      const handle = page.policy.isReadable(tab) && (await page.ask(0, "searchBox"));
      if (!handle) return { ...(await load(page, context, google())), query, method: "google" };
      const report = await withChangeReport(page, async () => {
        await fill(page, { frameId: 0, handle }, query);
        await press(page, "Enter");
        return {};
      });
      return { ...report, ...(await describe(page, context)), query, method: "site-search" };
    },
  }),
  history("go_back", "Go back one page in the tab's history.", -1),
  history("go_forward", "Go forward one page in the tab's history.", 1),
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
      const moved = await step(context.page, context, -1);
      if (!moved) return { status: "no_history", resultingUrl: before, historyDepth: 1 };
      const [from, to] = [new URL(before), new URL(moved.url as string)];
      const isFragment = from.href.split("#")[0] === to.href.split("#")[0] && from.hash !== to.hash;
      return {
        ...moved,
        resultingUrl: to.href,
        status: isFragment ? "fragment_only" : from.origin === to.origin ? "ok" : "cross_origin",
      };
    },
  }),
  defineTool({
    name: "refresh",
    replay: { kind: "navigation" },
    group: "manual",
    description: "Reload the page and wait for it.",
    effect: "write",
    target: "tab",
    input: {},
    run: (_, context) => travel(context.page, context, () => chrome.tabs.reload(context.page.tabId)),
  }),
  defineTool({
    name: "open_tab",
    replay: { kind: "navigation", opensTab: "always" },
    group: "manual",
    description:
      "Open a URL in a new tab of your own, in the background unless `active`. It becomes your selected tab.",
    effect: "write",
    slim: true,
    input: { url, active: z._default(z.boolean(), false) },
    run: ({ url, active }, context) => openTab(parseUrl(url, context), active, context),
  }),
  defineTool({
    name: "switch_tab",
    replay: { kind: "navigation", worksOnAnyPage: true },
    group: "manual",
    description: "Select one of your tabs, or claim a free one from list_tabs. Raises it only with `active`.",
    effect: "write",
    slim: true,
    input: { tabId: z.number(), active: z._default(z.boolean(), false) },
    async run({ tabId, active }, context) {
      const previousTabId = context.agents.get(context.caller.id)?.selected ?? null;
      await context.claim(tabId);
      if (active) await chrome.tabs.update(tabId, { active });
      return { ...(await describe(await context.open("tab", tabId), context)), previousTabId };
    },
  }),
  defineTool({
    name: "close_tab",
    replay: { worksOnAnyPage: true },
    group: "manual",
    description: "Close one of your tabs. The tab that the user is looking at needs `allow_active`.",
    effect: "write",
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
      await leave(page, () => withTimeout(10_000, chrome.tabs.remove(page.tabId)));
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
      const gate = policy();
      const [all, [front]] = await Promise.all([
        chrome.tabs.query({}),
        chrome.tabs.query({ active: true, lastFocusedWindow: true }),
      ]);
      const tabs = all
        .filter(
          ({ incognito, url = "" }) =>
            !incognito && (!isRemote(caller) || (gate.allows(url) && /^(http|about:)/.test(url))),
        )
        .map(({ id = -1, title, url, active, windowId }) => {
          const owner = agents.ownerOf(id);
          return {
            id,
            title,
            domain: hostOf(url),
            isActive: active,
            active,
            windowId,
            owner: owner && (owner.id === caller.id ? "you" : owner.name),
          };
        });
      return {
        tabs,
        activeTabId: tabs.find(({ id }) => id === front?.id)?.id ?? null,
        totalTabs: tabs.length,
      };
    },
  }),
];
