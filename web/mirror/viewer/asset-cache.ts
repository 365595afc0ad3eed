// Assets that a viewer has or is waiting for, by content hash. It outlives pages, so a site's fonts
// and images are fetched once.
import { HASH_LENGTH } from "../protocol/assets";

const MAX_IN_FLIGHT = 16;
const RETRY_MS = 15_000;
/** Assets that no page uses are kept up to this size. */
const SPARE_BYTES = 48 * 1024 * 1024;
/** Past this, further assets are not shown. */
const MAX_BYTES = 384 * 1024 * 1024;
const TYPE = /^(image|font)\/[\w+.-]+$/;

interface Entry {
  url: string;
  size: number;
  users: number;
}
interface Wanted {
  type: string;
  askedAt?: number;
  /** Each with a test of whether it still cares. */
  waiters: Map<(url: string | undefined) => void, () => boolean>;
}

export class AssetCache {
  readonly #ask: (hashes: string[]) => void;
  readonly #entries = new Map<string, Entry>();
  readonly #wanted = new Map<string, Wanted>();
  #bytes = 0;
  #spareBytes = 0;
  #pumping = false;

  constructor(ask: (hashes: string[]) => void, signal: AbortSignal) {
    this.#ask = ask;
    const retry = setInterval(() => this.#pump(), RETRY_MS);
    signal.addEventListener("abort", () => {
      clearInterval(retry);
      for (const { url } of this.#entries.values()) URL.revokeObjectURL(url);
    });
  }

  /** Calls back with the asset's URL, which stays valid until `release`, or with nothing if it is gone. */
  acquire(hash: string, type: string, done: (url: string | undefined) => void, current: () => boolean): void {
    const entry = this.#entries.get(hash);
    if (entry) {
      if (entry.users++ === 0) this.#spareBytes -= entry.size;
      done(entry.url);
    } else if (hash.length !== HASH_LENGTH || !TYPE.test(type)) {
      done(undefined);
    } else {
      const wanted = this.#wanted.get(hash) ?? { type, waiters: new Map() };
      wanted.waiters.set(done, current);
      this.#wanted.set(hash, wanted);
      this.#pump();
    }
  }

  release(hash: string): void {
    const entry = this.#entries.get(hash);
    if (!entry || --entry.users > 0) return;
    this.#spareBytes += entry.size;
    this.#entries.delete(hash);
    this.#entries.set(hash, entry);
    for (const [oldest, { url, size, users }] of this.#entries) {
      if (this.#spareBytes <= SPARE_BYTES) break;
      if (users > 0) continue;
      URL.revokeObjectURL(url);
      this.#entries.delete(oldest);
      this.#spareBytes -= size;
      this.#bytes -= size;
    }
  }

  /** Takes the body of an Asset frame: the hash, then the content. */
  receive(body: Uint8Array): void {
    const hash = new TextDecoder().decode(body.subarray(0, HASH_LENGTH));
    const content = body.slice(HASH_LENGTH);
    const wanted = this.#wanted.get(hash);
    if (!wanted) return;
    this.#wanted.delete(hash);
    let url: string | undefined;
    if (content.length > 0 && this.#bytes + content.length <= MAX_BYTES) {
      url = URL.createObjectURL(new Blob([content], { type: wanted.type }));
      this.#entries.set(hash, { url, size: content.length, users: wanted.waiters.size });
      this.#bytes += content.length;
    }
    for (const done of wanted.waiters.keys()) done(url);
    this.#pump();
  }

  /** A new picture begins, and nobody waits for the former one's assets. */
  cancelAll(): void {
    this.#wanted.clear();
  }

  /** Waits a moment, so that a replayed log asks only for what is current at its end. */
  #pump(): void {
    if (this.#pumping) return;
    this.#pumping = true;
    setTimeout(() => {
      this.#pumping = false;
      const now = Date.now();
      const hashes: string[] = [];
      let inFlight = 0;
      for (const [hash, wanted] of this.#wanted) {
        if (inFlight >= MAX_IN_FLIGHT) break;
        if (wanted.askedAt !== undefined && now - wanted.askedAt < RETRY_MS) inFlight++;
        else if ([...wanted.waiters.values()].some((current) => current())) {
          wanted.askedAt = now;
          hashes.push(hash);
          inFlight++;
        } else {
          this.#wanted.delete(hash);
          for (const done of wanted.waiters.keys()) done(undefined);
        }
      }
      if (hashes.length > 0) this.#ask(hashes);
    });
  }
}
