// Keeps track of the browser's tabs, and from them of the tab to share.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import * as z from "zod/mini";
import type { TargetTab } from "../../shared/status";
import { chooseTarget, describeTab, type SharingRules, type Tab } from "../../shared/tab-policy";
import { listen, whileSet } from "../platform/scoped";
import { loadStored, type Stored, withDefault } from "../platform/stored";
import type { Account } from "./account";
import type { Preferences } from "./preferences";

/** Tabs used longer ago than these are ordered by Chrome's own `lastAccessed`. */
const MAX_RECENT_TABS = 50;

interface Snapshot {
  tabs: Tab[];
  /** How many top documents each tab has committed. Taken with `tabs`, so the two agree. */
  commits: ReadonlyMap<number, number>;
  files: boolean;
}

const activeTab = async (): Promise<number | undefined> =>
  (await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0]?.id;

export class Tabs {
  readonly rules: ReadonlySignal<SharingRules>;
  /** Undefined while nothing needs it, and until the tabs have been read. */
  readonly target: ReadonlySignal<TargetTab | undefined>;
  /** The tab that the owner is in, whatever is locked or pinned. */
  readonly current: ReadonlySignal<TargetTab | undefined> = computed(() => {
    const tabs = this.#snapshot.value?.tabs;
    return tabs && chooseTarget({ tabs, lock: undefined, current: null }, this.rules.value);
  });
  /** The tabs that could be shared, in the browser's own order. */
  readonly shareable: ReadonlySignal<TargetTab[]>;
  readonly #pin = signal<number | undefined>();
  /** The tab that a controller stays on while the owner uses others. */
  readonly pinned: ReadonlySignal<number | undefined> = computed(() =>
    this.#snapshot.value?.tabs.some(({ id }) => id === this.#pin.value) ? this.#pin.value : undefined,
  );
  readonly #agentTab = signal<number | undefined>();
  /** The tab that an agent works in, which is shared in place of the owner's. */
  readonly agentTab: ReadonlySignal<number | undefined> = computed(() => {
    const tab = this.#snapshot.value?.tabs.find(({ id }) => id === this.#agentTab.value);
    return tab && describeTab(tab, this.rules.value) && tab.id;
  });
  readonly #snapshot = signal<Snapshot | undefined>();
  /** `lastAccessed` alone would rank a tab opened in the background above the one in use. */
  readonly #recent: Stored<number[]>;

  /** Tabs are read only while `needed`, so that browsing unwatched costs nothing. */
  static async track(
    preferences: Preferences,
    account: Account,
    needed: ReadonlySignal<boolean>,
  ): Promise<Tabs> {
    const tabs = new Tabs(
      preferences,
      account,
      await loadStored("session", "recentTabs", withDefault(z.array(z.number()), [])),
    );
    whileSet(needed, (_, life) => tabs.#watch(preferences, life));
    return tabs;
  }

  private constructor(
    { settings, locked, lockedTab }: Preferences,
    account: Account,
    recent: Stored<number[]>,
  ) {
    this.#recent = recent;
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
      const lock = locked.value ? lockedTab.value : (this.pinned.value ?? this.agentTab.value);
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

  /** Changes with each new top document in the tab. */
  commitCount(tabId: number | null): number {
    return this.#snapshot.value?.commits.get(tabId ?? -1) ?? 0;
  }

  /** Undefined until the tabs have been read. */
  describe(tabId: number): TargetTab | undefined {
    const tabs = this.#snapshot.value?.tabs;
    const target = tabs && chooseTarget({ tabs, lock: tabId, current: null }, this.rules.value);
    const isOurs = target?.kind === "no-tab" && tabs?.some(({ id }) => id === tabId);
    return isOurs ? { ...target, kind: "restricted" } : target;
  }

  pin(tabId: number | undefined): void {
    this.#pin.value = tabId;
  }

  setAgentTab(tabId: number | undefined): void {
    this.#agentTab.value = tabId;
  }

  /** Call whenever the owner switches tab or window, watched or not. */
  async recordSwitch(tabId?: number): Promise<void> {
    const id = tabId ?? (await activeTab());
    if (id === undefined) return;
    await this.#recent.save([...new Set([id, ...this.#recent.value])].slice(0, MAX_RECENT_TABS));
  }

  #watch({ lockedTab }: Preferences, life: AbortSignal): void {
    const commits = new Map<number, number>();
    let reading: "no" | "yes" | "again" = "no";
    const read = async (): Promise<void> => {
      if (reading !== "no") {
        reading = "again";
        return;
      }
      do {
        reading = "yes";
        const snapshot = await this.#read(new Map(commits)).catch(console.warn);
        if (snapshot && !life.aborted) this.#snapshot.value = snapshot;
      } while (reading !== "yes");
      reading = "no";
    };
    const committed = ({ tabId, frameId }: { tabId: number; frameId: number }) => {
      // A prerendered page has another frame id until it is shown, when it commits again.
      if (frameId !== 0) return;
      commits.set(tabId, (commits.get(tabId) ?? 0) + 1);
      void read();
    };
    listen(chrome.webNavigation.onCommitted, committed, life);
    listen(chrome.tabs.onActivated, read, life);
    listen(chrome.tabs.onUpdated, read, life);
    listen(chrome.tabs.onMoved, read, life);
    listen(chrome.windows.onFocusChanged, read, life);
    const removed = (id: number) => {
      commits.delete(id);
      void read();
    };
    listen(chrome.tabs.onRemoved, removed, life);
    const replaced = (added: number, old: number) => {
      if (lockedTab.value === old) void lockedTab.save(added);
      removed(old);
    };
    listen(chrome.tabs.onReplaced, replaced, life);
    life.addEventListener("abort", () => {
      this.#snapshot.value = undefined;
    });
    void read();
  }

  async #read(commits: Snapshot["commits"]): Promise<Snapshot> {
    const [all, active, files] = await Promise.all([
      chrome.tabs.query({}),
      activeTab(),
      chrome.extension.isAllowedFileSchemeAccess(),
    ]);
    const order = [active, ...this.#recent.peek()];
    const rank = (id: number) => (order.includes(id) ? order.indexOf(id) : order.length);
    const tabs = all
      .flatMap((tab) => (tab.id === undefined || tab.id < 0 ? [] : { ...tab, id: tab.id }))
      .sort((a, b) => rank(a.id) - rank(b.id) || (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0));
    return { tabs, commits, files };
  }
}
