// Reads the images and sheets that a tab has in memory, from an MHTML archive that Chrome makes of it. This is
// the only way to their bytes that makes no request and needs no debugger.
import { sleep } from "../../../web/util/async";
import { attempt } from "../../../web/util/attempt";
import { withTimeout } from "../platform/timeout";
import { parseMhtml } from "./mhtml";

/** Reads that come within this time share an archive. */
const GATHER_MS = 30;
/** An archive costs the page's main thread, so the next waits this many times as long as it took. */
const REST_FACTOR = 3;
const MAX_REST_MS = 5000;
const TIMEOUT_MS = 20_000;
/** A larger archive is not read. */
const MAX_ARCHIVE_BYTES = 400 * 1024 * 1024;
/** Chrome sometimes deletes the archive's file before it can be read. */
const MAX_ATTEMPTS = 3;

type Files = Map<string, () => Blob>;

export class PageArchive {
  /** The archive that has not begun yet. `hurry` ends its wait. */
  #next: { files: Promise<Files>; hurry(): void } | undefined;
  #previous: Promise<unknown> = Promise.resolve();
  #restMs = 0;
  #endedAt = 0;

  constructor(
    private readonly tabId: number,
    private readonly signal: AbortSignal,
  ) {}

  /** Returns the tab's copy of a URL, from an archive that begins after this call. */
  async read(url: string, { isUrgent = false } = {}): Promise<Blob | undefined> {
    this.#next ??= this.#schedule();
    if (isUrgent) this.#next.hurry();
    const readFile = (await this.#next.files).get(url.split("#")[0] ?? "");
    return readFile && attempt(readFile);
  }

  #schedule(): { files: Promise<Files>; hurry(): void } {
    const { promise: hurried, resolve: hurry } = Promise.withResolvers<void>();
    const files = this.#previous.then(async () => {
      await Promise.race([hurried, sleep(Math.max(0, this.#endedAt + this.#restMs - Date.now()))]);
      await sleep(GATHER_MS);
      this.#next = undefined;
      return await this.#save();
    });
    this.#previous = files.then(() => undefined);
    return { files, hurry };
  }

  /** Makes an archive. It is empty if Chrome refuses, as it does under a policy against screenshots. */
  async #save(): Promise<Files> {
    for (let attempts = 0; attempts < MAX_ATTEMPTS && !this.signal.aborted; attempts++) {
      const startedAt = Date.now();
      const files = await withTimeout(TIMEOUT_MS, chrome.pageCapture.saveAsMHTML({ tabId: this.tabId }))
        .then(async (blob) =>
          blob && blob.size <= MAX_ARCHIVE_BYTES ? parseMhtml(await blob.text()) : new Map(),
        )
        .catch(() => undefined);
      this.#endedAt = Date.now();
      this.#restMs = Math.min(MAX_REST_MS, (this.#endedAt - startedAt) * REST_FACTOR);
      if (files) return files;
    }
    return new Map();
  }
}
