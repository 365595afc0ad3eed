// Decides which tab is shared, and what viewers may learn about a tab.

import { redactShownUrl, redactTitle } from "./redact";
import { isListed, isMirrorPage } from "./sites";
import type { TargetTab } from "./status";
import { hideTypedSecrets, hideTypedSecretsInUrl } from "./typed-secrets";

export interface SharingRules {
  neverShare: readonly string[];
  /** Every origin that the server goes by. */
  serverOrigins: readonly string[];
  extensionOrigin: string;
  /** Whether the owner has let the extension read file: pages. */
  files: boolean;
}

export type Tab = Pick<chrome.tabs.Tab, "url" | "title" | "incognito" | "discarded"> & {
  id: number;
  windowId?: number;
  index?: number;
};

/** Where Chrome refuses scripts although the scheme is an ordinary one. */
const WEB_STORE = /^https:\/\/(chromewebstore\.google\.com|chrome\.google\.com\/webstore)(\/|$)/;
const NO_TAB: TargetTab = { kind: "no-tab", tabId: null, url: "", title: "" };

const isOurs = (url: string, rules: SharingRules): boolean =>
  url.startsWith(`${rules.extensionOrigin}/`) || isMirrorPage(url, rules.serverOrigins);

/** Whether a document or frame at `url` may be read. */
export function isUrlShareable(url: string, rules: SharingRules): boolean {
  return !isListed(url, rules.neverShare) && !isOurs(url, rules);
}

/** What watchers may learn of a tab, or undefined for one that is never mirrored. */
export function describeTab(tab: Tab, rules: SharingRules): TargetTab | undefined {
  const { id: tabId, url = "", title = "" } = tab;
  const hidden = (kind: TargetTab["kind"]): TargetTab => ({ kind, tabId, url: "", title: "" });
  if (isOurs(url, rules)) return undefined;
  if (tab.incognito || isListed(url, rules.neverShare)) return hidden("private");
  const isReadable = /^(blob:)?https?:/.test(url) || (rules.files && url.startsWith("file:"));
  const kind = WEB_STORE.test(url) ? "restricted" : "shareable";
  if (isReadable)
    return {
      kind,
      tabId,
      url: hideTypedSecretsInUrl(redactShownUrl(url)),
      title: hideTypedSecrets(redactTitle(title, url)),
    };
  // A query can name a private site, as in chrome://settings/content/siteDetails?site=…
  const page = url.match(/^chrome:\/\/[\w-]+/)?.[0];
  return page ? { ...hidden("restricted"), url: page } : hidden("restricted");
}

export interface TabSelection {
  /** The active tab of the focused window first, then by last use. */
  tabs: readonly Tab[];
  /** The only tab to share; null if that tab is gone. Undefined without a lock. */
  lock: number | null | undefined;
  /** The tab chosen last time. */
  current: number | null;
}

export function chooseTarget({ tabs, lock, current }: TabSelection, rules: SharingRules): TargetTab {
  if (lock !== undefined) {
    const tab = tabs.find(({ id }) => id === lock);
    return (tab && describeTab(tab, rules)) ?? NO_TAB;
  }
  // A tab that has just opened is blank until it commits, and may be on its way to a dashboard.
  const targets = tabs.map((tab, rank) => {
    const isBlank = (!tab.url || tab.url === "about:blank") && tab.id !== current;
    return isBlank || (tab.discarded && rank > 0) ? undefined : describeTab(tab, rules);
  });
  const others = targets.filter((target) => target !== undefined);
  return targets[0] ?? others.find(({ kind }) => kind !== "restricted") ?? others[0] ?? NO_TAB;
}
