// Decides which pages a caller may use, from its own list of sites and the owner's never-share list.

import { type Caller, isRemote } from "../../shared/caller";
import { ToolError } from "../../shared/errors";
import { isListed } from "../../shared/sites";
import { describeTab, isUrlShareable, type SharingRules, type Tab } from "../../shared/tab-policy";
import type { GrantSites } from "./grant-sites";

const RECOVERY_TOOLS = ["navigate", "open_tab", "switch_tab", "list_tabs"];

export class SitePolicy {
  readonly #rules: SharingRules;
  readonly #caller: Caller;
  readonly #grantSites: Pick<GrantSites, "get"> | undefined;

  constructor(caller: Caller, rules: SharingRules, grantSites?: Pick<GrantSites, "get">) {
    // The never-share list is about what leaves through the relay. Files are for upload_file alone.
    this.#rules = { ...rules, files: false, neverShare: isRemote(caller) ? rules.neverShare : [] };
    this.#caller = caller;
    this.#grantSites = grantSites;
  }

  /** Read at each check, so that a change reaches work that has already begun. */
  get #sites(): string[] {
    const { grantId, sites = [] } = this.#caller;
    return (grantId === undefined ? undefined : this.#grantSites?.get(grantId)) ?? sites;
  }

  /** Text that differs whenever the caller's sites or the never-share list do. */
  get fingerprint(): string {
    return JSON.stringify([this.#sites, this.neverShare]);
  }

  /** Whether the caller may use only some sites. */
  get isLimited(): boolean {
    return this.#sites.length > 0;
  }

  /** The sites that the caller must not hear of, even by name. Empty for a caller at this browser. */
  get neverShare(): readonly string[] {
    return this.#rules.neverShare;
  }

  /** Whether the caller may know anything of a page or frame at `url`. */
  allows(url: string): boolean {
    const isBlank = url === "" || /^about:(blank|srcdoc)/.test(url);
    return (
      isUrlShareable(url, this.#rules) && (isBlank || this.#sites.length === 0 || isListed(url, this.#sites))
    );
  }

  requireUrl(url: string): void {
    if (!this.allows(url))
      throw new ToolError("SITE_NOT_ALLOWED", "This agent may not use that site.", {
        allowedSites: this.#sites.length ? this.#sites : undefined,
      });
  }

  /** Whether tools can read the tab: it shows a web page that the caller may use. */
  isReadable(tab: Tab): boolean {
    return describeTab(tab, this.#rules)?.kind === "shareable" && this.allows(tab.url ?? "");
  }

  requireReadable(tab: Tab): void {
    const { url = "" } = tab;
    if (/^(blob:)?https?:/.test(url)) this.requireUrl(url);
    if (this.isReadable(tab)) return;
    const currentUrl = url.match(/^(about:\w+|[\w-]+:\/\/[\w.-]*)/)?.[0] ?? "";
    const message = `Tools cannot read or act on this page (${currentUrl || "a blank tab"}).`;
    const details = { currentUrl, pageType: pageTypeOf(url), validRecoveryTools: RECOVERY_TOOLS };
    throw new ToolError("restricted_active_tab", message, details);
  }
}

export const pageTypeOf = (url: string): string =>
  url.startsWith("http") ? "web" : url.split(":")[0] || "blank";
