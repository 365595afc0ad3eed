// Tracks the browser's tabs, and works out which of them is shared.

import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { TargetTab } from "../../shared/status";
import { chooseTarget, describeTab, type SharingRules, type Tab } from "../../shared/tab-policy";
import { listen, whileSet } from "../platform/scoped";
import { allTabs } from "../platform/site-url";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "./account";
import type { Preferences } from "./preferences";

/** How many recently used tabs are remembered. Older ones are ordered by Chrome's own `lastAccessed`. */
const MAX_RECENT_TABS = 50;

interface Snapshot {
  tabs: Tab[];
  /** How many top documents each tab has committed. Taken with `tabs`, so the two agree. */
  commits: ReadonlyMap<number, number>;
  /** Whether the owner lets the extension read file: pages. */
  files: boolean;
}

const activeTabId = async (): Promise<number | undefined> =>
  (await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0]?.id;

export class Tabs {
  readonly rules: ReadonlySignal<SharingRules>;
  /** The tab to share. Undefined while nothing needs the tabs, and until they have been read. */
  readonly target: ReadonlySignal<TargetTab | undefined>;
  /** The tab that the owner is using, whatever is locked or pinned. */
  readonly current: ReadonlySignal<TargetTab | undefined> = computed(() => {
    const tabs = this.#snapshot.value?.tabs;
    return tabs && chooseTarget({ tabs, lock: undefined, current: null }, this.rules.value);
  });
  /** The tabs that could be shared, in the browser's own order. */
  readonly shareable: ReadonlySignal<TargetTab[]>;
  readonly #pinnedId = signal<number | undefined>();
  /** The tab that a controller has pinned, which stays shared while the owner uses others. */
  readonly pinned: ReadonlySignal<number | undefined> = computed(() => this.#find(this.#pinnedId.value)?.id);
  readonly #agentTabId = signal<number | undefined>();
  /** The tab that an agent works in, which is shared in place of the owner's. */
  readonly agentTab: ReadonlySignal<number | undefined> = computed(() => {
    const tab = this.#find(this.#agentTabId.value);
    return tab && describeTab(tab, this.rules.value) && tab.id;
  });
  /** The tab of the help link whose turn it is. It comes before an agent's. */
  readonly #helpTabId = signal<number | undefined>();
  /** Why each tab's last page did not load, for those that failed while tracked. */
  readonly #loadErrors = new Map<number, string>();
  readonly #snapshot = signal<Snapshot | undefined>();

  /** Starts tracking. Tabs are read only while `isNeeded`, so that unwatched browsing costs nothing. */
  static async track(
    preferences: Preferences,
    account: Account,
    isNeeded: ReadonlySignal<boolean>,
  ): Promise<Tabs> {
    const recentIds = await loadStored("session", "recentTabs", withDefault(z.array(z.number()), []));
    const tabs = new Tabs(preferences, account, recentIds);
    whileSet(isNeeded, (_, stopped) => tabs.#watch(preferences, stopped));
    return tabs;
  }

  private constructor(
    { settings, locked, lockedTab }: Preferences,
    account: Account,
    /** Tabs by last use. `lastAccessed` alone would rank a new background tab above the one in use. */
    private readonly recentIds: Stored<number[]>,
  ) {
    const publicOrigin = computed(() => account.registration.value?.publicOrigin ?? settings.value.serverUrl);
    const files = computed(() => this.#snapshot.value?.files ?? false);
    this.rules = computed(() => ({
      neverShare: settings.value.neverShare,
      serverOrigins: [settings.value.serverUrl, publicOrigin.value],
      extensionOrigin: location.origin,
      files: files.value,
    }));
    let current: number | null = null;
    this.target = computed(() => {
      const tabs = this.#snapshot.value?.tabs;
      const lock = locked.value
        ? lockedTab.value
        : (this.pinned.value ?? this.#helpTabId.value ?? this.agentTab.value);
      const target = tabs && chooseTarget({ tabs, lock, current }, this.rules.value);
      current = target?.tabId ?? null;
      return target;
    });
    this.shareable = computed(() =>
      (this.#snapshot.value?.tabs ?? [])
        .toSorted((a, b) => (a.windowId ?? 0) - (b.windowId ?? 0) || (a.index ?? 0) - (b.index ?? 0))
        .flatMap((tab) => describeTab(tab, this.rules.value) ?? [])
        .filter(({ kind }) => kind === "shareable"),
    );
  }

  /** How many top documents the tab has loaded while tracked. */
  commitCount(tabId: number | null): number {
    return this.#snapshot.value?.commits.get(tabId ?? -1) ?? 0;
  }

  /** Says what may be shared of a tab. Undefined until the tabs have been read. */
  describe(tabId: number): TargetTab | undefined {
    const tabs = this.#snapshot.value?.tabs;
    const target = tabs && chooseTarget({ tabs, lock: tabId, current: null }, this.rules.value);
    const isOurs = target?.kind === "no-tab" && this.#find(tabId);
    return isOurs ? { ...target, kind: "restricted" } : target;
  }

  /** Returns Chrome's code if the tab shows an error page, "" if that code is unknown, and otherwise undefined. */
  async loadError(tabId: number): Promise<string | undefined> {
    const frame = await chrome.webNavigation.getFrame({ tabId, frameId: 0 }).catch(() => undefined);
    return frame?.errorOccurred ? (this.#loadErrors.get(tabId) ?? "") : undefined;
  }

  pin(tabId: number | undefined): void {
    this.#pinnedId.value = tabId;
  }

  setHelpTab(tabId: number | undefined): void {
    this.#helpTabId.value = tabId;
  }

  setAgentTab(tabId: number | undefined): void {
    this.#agentTabId.value = tabId;
  }

  /** Records that the owner switched tab or window. Call it whether or not anyone is watching. */
  async recordSwitch(tabId?: number): Promise<void> {
    const id = tabId ?? (await activeTabId());
    if (id === undefined) return;
    await this.recentIds.save([...new Set([id, ...this.recentIds.value])].slice(0, MAX_RECENT_TABS));
  }

  #find(tabId: number | undefined): Tab | undefined {
    return this.#snapshot.value?.tabs.find(({ id }) => id === tabId);
  }

  /** Reads the tabs again after each change, one read at a time, until `stopped` aborts. */
  #watch({ lockedTab }: Preferences, stopped: AbortSignal): void {
    const commits = new Map<number, number>();
    let readState: "idle" | "reading" | "stale" = "idle";
    const read = async (): Promise<void> => {
      if (readState !== "idle") {
        readState = "stale";
        return;
      }
      do {
        readState = "reading";
        const snapshot = await this.#read(new Map(commits)).catch(console.warn);
        if (snapshot && !stopped.aborted) this.#snapshot.value = snapshot;
      } while (readState !== "reading");
      readState = "idle";
    };
    const onCommitted = ({ tabId, frameId }: { tabId: number; frameId: number }) => {
      // A prerendered page has another frame id until it is shown, when it commits again.
      if (frameId !== 0) return;
      commits.set(tabId, (commits.get(tabId) ?? 0) + 1);
      void read();
    };
    listen(chrome.webNavigation.onCommitted, onCommitted, stopped);
    listen(
      chrome.webNavigation.onErrorOccurred,
      ({ tabId, frameId, error }) => {
        // An aborted navigation, such as a download, leaves the page as it was.
        if (frameId !== 0 || error === "net::ERR_ABORTED") return;
        this.#loadErrors.set(tabId, error.replace("net::", ""));
        onCommitted({ tabId, frameId });
      },
      stopped,
    );
    listen(chrome.tabs.onActivated, read, stopped);
    listen(chrome.tabs.onUpdated, read, stopped);
    listen(chrome.tabs.onMoved, read, stopped);
    listen(chrome.windows.onFocusChanged, read, stopped);
    const onRemoved = (id: number) => {
      commits.delete(id);
      this.#loadErrors.delete(id);
      void read();
    };
    listen(chrome.tabs.onRemoved, onRemoved, stopped);
    const onReplaced = (newId: number, oldId: number) => {
      if (lockedTab.value === oldId) void lockedTab.save(newId);
      onRemoved(oldId);
    };
    listen(chrome.tabs.onReplaced, onReplaced, stopped);
    stopped.addEventListener("abort", () => {
      this.#snapshot.value = undefined;
      this.#loadErrors.clear();
    });
    void read();
  }

  async #read(commits: Snapshot["commits"]): Promise<Snapshot> {
    const [all, active, files] = await Promise.all([
      allTabs(),
      activeTabId(),
      chrome.extension.isAllowedFileSchemeAccess(),
    ]);
    const order = [active, ...this.recentIds.peek()];
    const rank = (id: number) => (order.includes(id) ? order.indexOf(id) : order.length);
    const tabs = all
      .flatMap((tab) => (tab.id === undefined || tab.id < 0 ? [] : { ...tab, id: tab.id }))
      .sort((a, b) => rank(a.id) - rank(b.id) || (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
    return { tabs, commits, files };
  }
}
