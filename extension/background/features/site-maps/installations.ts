// Finds the apps that open tabs show, and remembers where they are installed until the browser closes.
import type { ReadonlySignal } from "@preact/signals-core";
import * as z from "zod/mini";
import { hideVaultSecrets, redactUrl } from "../../../shared/redact";
import type { Settings } from "../../../shared/settings";
import { siteOf } from "../../../shared/sites";
import { callContentScript } from "../../platform/content-rpc";
import { loadStored, type Stored, withDefault } from "../../platform/stored";
import { Installation, pathUnder, recogniseApp } from "./app-marks";

/** Past this, the one that was seen longest ago is forgotten. */
const MAX_REMEMBERED = 100;
/** How many tabs one search reads, the most recently used first. */
const MAX_TABS = 5;
const READ_TIMEOUT_MS = 1500;

export class Installations {
  static async load(settings: ReadonlySignal<Settings>): Promise<Installations> {
    const seen = await loadStored("session", "installations", withDefault(z.array(Installation), []));
    return new Installations(settings, seen);
  }

  private constructor(
    private readonly settings: ReadonlySignal<Settings>,
    /** The latest first. */
    private readonly seen: Stored<Installation[]>,
  ) {}

  /** Recognises the app in a tab, if the tab still shows `site`. */
  async inTab(tabId: number, site: string): Promise<Installation | undefined> {
    const { maskSelectors, blockSelectors } = this.settings.peek();
    const frame = {
      tabId,
      frameId: 0,
      privacy: { maskSelectors, blockSelectors },
      timeoutMs: READ_TIMEOUT_MS,
    };
    // A page that is loading, hung or showing a dialog tells nothing.
    const clues = await callContentScript(frame, "readAppClues").catch(() => undefined);
    const found = clues && siteOf(clues.url) === site ? recogniseApp(clues) : undefined;
    // Every part of it may be told to someone, so none may hold a secret.
    if (!found || redactUrl(found.root) !== found.root || hideVaultSecrets(found.mark) !== found.mark) return;
    const others = this.seen.peek().filter(({ root }) => root !== found.root);
    await this.seen.save([found, ...others].slice(0, MAX_REMEMBERED));
    return found;
  }

  /** Lists a site's installations: those in its open tabs, then those seen earlier. */
  async list(site: string): Promise<Installation[]> {
    const tabs = (await chrome.tabs.query({ discarded: false }))
      .filter(({ url = "", incognito }) => !incognito && siteOf(url) === site)
      .sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))
      .slice(0, MAX_TABS);
    const open = await Promise.all(tabs.map(({ id = -1 }) => this.inTab(id, site)));
    return [...open.filter((one) => one !== undefined), ...this.seen.peek()].filter(
      ({ root }, index, all) => siteOf(root) === site && all.findIndex((one) => one.root === root) === index,
    );
  }

  /** Finds the installation that an address is in. Of two, the one with the longer prefix. */
  async at(url: string): Promise<Installation | undefined> {
    return (await this.list(siteOf(url) ?? ""))
      .filter(({ root }) => pathUnder(root, url) !== undefined)
      .sort((a, b) => b.root.length - a.root.length)[0];
  }
}
