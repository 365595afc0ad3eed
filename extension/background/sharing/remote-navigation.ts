// Runs a controller's commands that change what is shown: addresses, history and tabs.
import {
  type Control,
  MAX_LISTED_TABS,
  type Refusal,
  type TabList,
} from "../../../web/relay/protocol/control";
import { isRedactedUrl } from "../../shared/redact";
import { parseAddress } from "../../shared/sites";
import { isUrlShareable } from "../../shared/tab-policy";
import type { Outcome } from "./input-injector";
import type { Preferences } from "./preferences";
import type { Tabs } from "./tabs";

const MAX_LABEL_CHARS = 300;

export class RemoteNavigation {
  constructor(
    private readonly preferences: Preferences,
    private readonly tabs: Tabs,
  ) {}

  /** Lists the tabs that a controller can switch to. */
  tabList(): TabList {
    const { shareable, target, pinned } = this.tabs;
    const isLocked = this.preferences.locked.value;
    const tabs = shareable.value.map(({ tabId, title, url }) => ({
      id: tabId as number,
      title: title.slice(0, MAX_LABEL_CHARS),
      url: url.slice(0, MAX_LABEL_CHARS),
      shown: tabId === target.value?.tabId,
    }));
    return {
      type: "tabs",
      tabs: tabs.filter(({ shown }) => shown || !isLocked).slice(0, MAX_LISTED_TABS),
      mode: isLocked ? "locked" : pinned.value === undefined ? "follow" : "pinned",
    };
  }

  /** Navigates the shared tab. A controller may leave a never-share page, but not act on it or reload it. */
  async navigate(
    command: Extract<Control, { type: "navigate" | "history" }>,
    isController: boolean,
  ): Promise<Outcome> {
    const { kind, tabId = null, url: shownUrl } = this.tabs.target.value ?? {};
    if (kind === "private" && tabId !== null) {
      const isLeaving = command.type === "navigate" || command.direction === "back";
      const tab = await chrome.tabs.get(tabId).catch(() => undefined);
      if (!isController || !isLeaving || tab?.incognito !== false) return "private";
    }
    if (tabId === null) return "no-tab";
    let navigation: Promise<unknown>;
    if (command.type === "history") {
      const step = ({ back: "goBack", forward: "goForward", reload: "reload" } as const)[command.direction];
      navigation = step === "reload" ? chrome.tabs.reload(tabId) : chrome.tabs[step](tabId);
    } else if (isRedactedUrl(command.url)) {
      // Enter in an address bar that was not edited reloads, as in a browser.
      if (command.url !== shownUrl) return "redacted-url";
      navigation = chrome.tabs.reload(tabId);
    } else {
      const url = this.#checkAddress(command.url);
      if (typeof url === "string") return url;
      navigation = chrome.tabs.update(tabId, { url: url.href });
    }
    return navigation.then(
      () => undefined,
      () => "navigate-failed",
    );
  }

  /** Opens an address in a new tab, and shows that tab. */
  async openTab(address: string): Promise<Outcome> {
    const { tabs } = this;
    if (this.preferences.locked.value) return "locked";
    if (tabs.shareable.value.length >= MAX_LISTED_TABS) return "too-many-tabs";
    const url = isRedactedUrl(address) ? "redacted-url" : this.#checkAddress(address);
    if (typeof url === "string") return url;
    const tab = await chrome.tabs.create({ url: url.href }).catch(() => undefined);
    if (tab?.id === undefined) return "navigate-failed";
    if (tabs.pinned.value !== undefined) tabs.pin(tab.id);
    else await chrome.windows.update(tab.windowId, { focused: true });
    return undefined;
  }

  /** Parses an address that a viewer typed, or says why it may not be opened. */
  #checkAddress(address: string): URL | Refusal {
    const url = parseAddress(address);
    if (!url) return "invalid-url";
    if (!/^https?:$/.test(url.protocol)) return "unsafe-scheme";
    return isUrlShareable(url.href, this.tabs.rules.value) ? url : "private";
  }

  async switchTab(command: Extract<Control, { type: "show-tab" | "pin" }>): Promise<Outcome> {
    const tabs = this.tabs;
    if (this.preferences.locked.value) return "locked";
    const requestedId = command.type === "show-tab" ? command.tabId : tabs.target.value?.tabId;
    const tabId = tabs.shareable.value.find((tab) => tab.tabId === requestedId)?.tabId ?? undefined;
    if (command.type === "pin" && !command.pinned) tabs.pin(undefined);
    else if (tabId === undefined) return "no-tab";
    else if (command.type === "pin" || tabs.pinned.value !== undefined) tabs.pin(tabId);
    else {
      const tab = await chrome.tabs.update(tabId, { active: true }).catch(() => undefined);
      if (tab) await chrome.windows.update(tab.windowId, { focused: true });
    }
    return undefined;
  }
}
