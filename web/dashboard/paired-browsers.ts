// The browsers that this device is paired with, kept in localStorage.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import type { BrowserSummary } from "../api/client";
import { DeviceKeys, type KeyStore } from "../relay/encryption/keys";
import { Scope } from "../relay/protocol/messages";
import { attempt } from "../util/attempt";

export const STORAGE_KEY = "fsb.browsers.v1";

const PairedBrowser = z.object({
  id: z.string(),
  name: z.string(),
  /** The grant's token. */
  token: z.string(),
  /** Absent for a plain grant. Read them through `keysOf`, since they change while pairing. */
  keys: z.optional(DeviceKeys),
  scope: Scope,
  pairedAt: z.iso.datetime(),
  /** When this device first paired with the browser, if it has paired again since. */
  firstPairedAt: z.optional(z.iso.datetime()),
  /** Digests of the pairing links that this device has used for the browser, newest first. */
  linkDigests: z.optional(z.array(z.string())),
  /** Absent until the server has said. */
  isDemo: z.optional(z.boolean()),
});
export type PairedBrowser = z.infer<typeof PairedBrowser>;

const MAX_LINK_DIGESTS = 8;

// A dashboard on plain HTTP has no Web Crypto.
const digestOf = (linkToken: string): string => bytesToHex(sha256(utf8ToBytes(linkToken)));

/** Sorts browsers by when they were first paired, which neither watching nor renaming changes. */
export function inPairingOrder(browsers: PairedBrowser[]): PairedBrowser[] {
  const key = ({ firstPairedAt, pairedAt, id }: PairedBrowser) => (firstPairedAt ?? pairedAt) + id;
  return [...browsers].sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

function isEndedDemo({ isDemo, name, scope }: PairedBrowser, summary: BrowserSummary | undefined): boolean {
  if (summary?.state !== "expired" && summary?.state !== "revoked") return false;
  // A demo that expired before the server was asked about it is known only by its name and scope.
  return isDemo ?? (summary.state === "expired" && name === "Demo" && scope === "view");
}

/** Parses the stored list, skipping any damaged entry. */
function parse(text: string | null): PairedBrowser[] {
  const entries = attempt(() => z.array(z.unknown()).parse(JSON.parse(text ?? "[]"))) ?? [];
  return entries.flatMap((entry) => PairedBrowser.safeParse(entry).data ?? []);
}

/** Reads and writes the list. Each change starts from what is stored, so two tabs do not undo each other. */
export class BrowserStore {
  /** Holds the list in memory once storage has failed. */
  #unsaved: PairedBrowser[] | undefined;

  /** `storage` is a function, because merely reading `localStorage` throws where storage is blocked. */
  constructor(private readonly storage: () => Pick<Storage, "getItem" | "setItem"> = () => localStorage) {}

  /** False when the list lasts only as long as this page. */
  get persistent(): boolean {
    return !this.#unsaved;
  }

  /** Lists the browsers, most recently watched first. */
  list(): PairedBrowser[] {
    try {
      return this.#unsaved ?? parse(this.storage().getItem(STORAGE_KEY));
    } catch {
      this.#unsaved = [];
      return this.#unsaved;
    }
  }

  /** Puts `browser` first, in place of any earlier pairing with it. */
  remember(browser: PairedBrowser): void {
    const keys = this.keysOf(browser.token).load() ?? browser.keys;
    this.#save([{ ...browser, keys }, ...this.list().filter(({ id }) => id !== browser.id)]);
  }

  /** Reads and writes the keys of the grant with this token. */
  keysOf(token: string): KeyStore {
    return {
      load: () => this.list().find((one) => one.token === token)?.keys,
      save: (keys) => this.#save(this.list().map((one) => (one.token === token ? { ...one, keys } : one))),
    };
  }

  /** Remembers a new pairing, which `linkToken` made if it came by a link. Returns the one that it replaces. */
  add(browser: PairedBrowser, linkToken?: string): PairedBrowser | undefined {
    const replaced = this.list().find(({ id }) => id === browser.id);
    const digests = [...(linkToken ? [digestOf(linkToken)] : []), ...(replaced?.linkDigests ?? [])];
    this.remember({
      ...browser,
      firstPairedAt: replaced?.firstPairedAt ?? replaced?.pairedAt,
      linkDigests: digests.slice(0, MAX_LINK_DIGESTS),
    });
    return replaced;
  }

  /** Finds the browser that this device paired with through a link. */
  findByLink(linkToken: string): PairedBrowser | undefined {
    const digest = digestOf(linkToken);
    return this.list().find(({ linkDigests }) => linkDigests?.includes(digest));
  }

  /** Stores the names that the server gave, by token, and forgets demos that have ended. Returns those. */
  update(overview: ReadonlyMap<string, BrowserSummary>): PairedBrowser[] {
    const before = this.list();
    const ended = before.filter((browser) => isEndedDemo(browser, overview.get(browser.token)));
    const after = before
      .filter((browser) => !ended.includes(browser))
      .map((browser) => {
        const { name = browser.name, isDemo = browser.isDemo } = overview.get(browser.token) ?? {};
        return { ...browser, name, isDemo };
      });
    if (JSON.stringify(after) !== JSON.stringify(before)) this.#save(after);
    return ended;
  }

  forget(browser: PairedBrowser): void {
    this.#save(this.list().filter(({ token }) => token !== browser.token));
  }

  #save(browsers: PairedBrowser[]): void {
    try {
      this.storage().setItem(STORAGE_KEY, JSON.stringify(browsers));
      this.#unsaved = undefined;
    } catch {
      this.#unsaved = browsers;
    }
  }
}
