// The browsers that this device is paired with, kept in localStorage.
import * as z from "zod/mini";
import { Scope } from "../relay/protocol/messages";
import { attempt } from "../util/attempt";

export const STORAGE_KEY = "fsb.browsers.v1";

const PairedBrowser = z.object({
  id: z.string(),
  name: z.string(),
  /** The grant's token. */
  token: z.string(),
  scope: Scope,
  pairedAt: z.iso.datetime(),
});
export type PairedBrowser = z.infer<typeof PairedBrowser>;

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
    this.#save([browser, ...this.list().filter(({ id }) => id !== browser.id)]);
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
