// Checks that a caller may use a tab, by its owner and its site, and opens handles on tabs.

import type { ReadonlySignal } from "@preact/signals-core";
import { type Caller, isRemote } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import type { SharingRules } from "../../shared/tab-policy";
import { findTab } from "../platform/site-url";
import type { Preferences } from "../sharing/preferences";
import type { Agents } from "./agents";
import type { DebuggerSessions } from "./debugger-sessions";
import type { GrantSites } from "./grant-sites";
import { SitePolicy } from "./site-policy";
import { TabHandle, type TabHooks } from "./tab-handle";

export type BrowserTab = chrome.tabs.Tab & { id: number };

/** Returns a tab, with the address by which site rules judge it. */
export async function getTab(tabId: number): Promise<BrowserTab> {
  const tab = await findTab(tabId);
  if (!tab) throw new ToolError("INVALID_TAB_ID", `There is no tab ${tabId}.`);
  if (tab.incognito)
    throw new ToolError("TAB_INCOGNITO_NOT_SUPPORTED", "Tools do not work in incognito tabs.");
  return { ...tab, id: tabId };
}

export class TabAccess {
  constructor(
    private readonly preferences: Pick<Preferences, "settings" | "paused">,
    private readonly rules: ReadonlySignal<SharingRules>,
    private readonly agents: Agents,
    private readonly sessions: DebuggerSessions,
    private readonly grantSites: Pick<GrantSites, "get">,
  ) {}

  /** The caller's site rules as they are now. */
  policyFor(caller: Caller): SitePolicy {
    return new SitePolicy(caller, this.rules.peek(), this.grantSites);
  }

  /** Throws for a remote caller while the owner has stopped sharing. */
  requireSharing(caller: Caller): void {
    if (isRemote(caller) && this.preferences.paused.peek())
      throw new ToolError("SHARING_STOPPED", "The browser's owner has stopped sharing.");
  }

  /** Makes a tab the caller's own, if it is free and the caller may use it. */
  async claim(caller: Caller, tabId: number): Promise<void> {
    const { url = "" } = await getTab(tabId);
    if (this.agents.ownerOf(tabId)?.id !== caller.id && (isRemote(caller) || !url.startsWith("chrome")))
      this.policyFor(caller).requireUrl(url);
    this.agents.claim(caller.id, tabId);
  }

  /** The tab that a call means: `tabId`, or else the caller's selected one. Throws unless the caller owns it. */
  async ownedTab(caller: Caller, tabId?: number): Promise<BrowserTab> {
    if (tabId !== undefined) await getTab(tabId);
    return getTab(this.agents.resolveTab(caller.id, tabId));
  }

  /** The tab that a resource is read from: the caller's own, or the one in front if it has none. */
  async resourceTab(caller: Caller, tabId?: number): Promise<BrowserTab> {
    const hasTab = tabId !== undefined || this.agents.get(caller.id)?.tabs.length;
    const [front] = hasTab ? [] : await chrome.tabs.query({ active: true, lastFocusedWindow: true });
    return front?.id === undefined ? this.ownedTab(caller, tabId) : getTab(front.id);
  }

  /** A handle on a tab, under the caller's site rules and the owner's privacy selectors. */
  handle(caller: Caller, tabId: number, signal: AbortSignal, hooks: TabHooks = {}): TabHandle {
    const { maskSelectors, blockSelectors } = this.preferences.settings.peek();
    const privacy = { maskSelectors, blockSelectors };
    return new TabHandle(tabId, this.sessions.get(tabId), this.policyFor(caller), privacy, signal, hooks);
  }
}
