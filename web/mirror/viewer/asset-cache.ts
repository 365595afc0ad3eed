// Caches the assets that a viewer has or is waiting for, by content hash. The cache outlives pages, so a
// site's fonts and images are fetched once.
import { coalesce } from "../../util/async";
import { HASH_LENGTH } from "../protocol/assets";

const MAX_IN_FLIGHT = 16;
const RETRY_MS = 15_000;
/** Assets that no page uses are kept up to this total size. */
const MAX_UNUSED_BYTES = 48 * 1024 * 1024;
/** Past this total size, further assets are not shown. */
const MAX_BYTES = 384 * 1024 * 1024;
const ALLOWED_TYPE = /^(image|font)\/[\w+.-]+$/;

interface CachedAsset {
  url: string;
  size: number;
  refCount: number;
}
interface PendingAsset {
  type: string;
  requestedAt?: number;
  /** The callbacks that wait for it, each with a test of whether it still needs the asset. */
  waiters: Map<(url: string | undefined) => void, () => boolean>;
}

export class AssetCache {
  readonly #request: (hashes: string[]) => void;
  readonly #entries = new Map<string, CachedAsset>();
  readonly #pending = new Map<string, PendingAsset>();
  #bytes = 0;
  #unusedBytes = 0;
  /** Requests wait for a later task, so that a replayed log asks only for what is current at its end. */
  readonly #requestSoon = coalesce(() => this.#requestPending(), 0);

  constructor(request: (hashes: string[]) => void, signal: AbortSignal) {
    this.#request = request;
    const retry = setInterval(() => this.#requestSoon(), RETRY_MS);
    signal.addEventListener("abort", () => {
      clearInterval(retry);
      for (const { url } of this.#entries.values()) URL.revokeObjectURL(url);
    });
  }

  /** Calls back with the asset's URL, valid until `release`, or with undefined if it is unavailable. */
  acquire(
    hash: string,
    type: string,
    done: (url: string | undefined) => void,
    isNeeded: () => boolean,
  ): void {
    const entry = this.#entries.get(hash);
    if (entry) {
      if (entry.refCount++ === 0) this.#unusedBytes -= entry.size;
      done(entry.url);
    } else if (hash.length !== HASH_LENGTH || !ALLOWED_TYPE.test(type)) {
      done(undefined);
    } else {
      const pending = this.#pending.get(hash) ?? { type, waiters: new Map() };
      pending.waiters.set(done, isNeeded);
      this.#pending.set(hash, pending);
      this.#requestSoon();
    }
  }

  /** Ends one use of an asset. Unused ones are evicted, the oldest first. */
  release(hash: string): void {
    const entry = this.#entries.get(hash);
    if (!entry || --entry.refCount > 0) return;
    this.#unusedBytes += entry.size;
    this.#entries.delete(hash);
    this.#entries.set(hash, entry);
    for (const [oldest, { url, size, refCount }] of this.#entries) {
      if (this.#unusedBytes <= MAX_UNUSED_BYTES) break;
      if (refCount > 0) continue;
      URL.revokeObjectURL(url);
      this.#entries.delete(oldest);
      this.#unusedBytes -= size;
      this.#bytes -= size;
    }
  }

  /** Stores the body of an Asset frame: the hash, then the content. */
  receive(body: Uint8Array): void {
    const hash = new TextDecoder().decode(body.subarray(0, HASH_LENGTH));
    const content = body.slice(HASH_LENGTH);
    const pending = this.#pending.get(hash);
    if (!pending) return;
    this.#pending.delete(hash);
    let url: string | undefined;
    if (content.length > 0 && this.#bytes + content.length <= MAX_BYTES) {
      url = URL.createObjectURL(new Blob([content], { type: pending.type }));
      this.#entries.set(hash, { url, size: content.length, refCount: pending.waiters.size });
      this.#bytes += content.length;
    }
    for (const done of pending.waiters.keys()) done(url);
    this.#requestSoon();
  }

  /** Drops all pending requests, as a new keyframe does not need the previous one's assets. */
  cancelAll(): void {
    this.#pending.clear();
  }

  #requestPending(): void {
    const now = Date.now();
    const hashes: string[] = [];
    let inFlight = 0;
    for (const [hash, pending] of this.#pending) {
      if (inFlight >= MAX_IN_FLIGHT) break;
      if (pending.requestedAt !== undefined && now - pending.requestedAt < RETRY_MS) inFlight++;
      else if ([...pending.waiters.values()].some((isNeeded) => isNeeded())) {
        pending.requestedAt = now;
        hashes.push(hash);
        inFlight++;
      } else {
        this.#pending.delete(hash);
        for (const done of pending.waiters.keys()) done(undefined);
      }
    }
    if (hashes.length > 0) this.#request(hashes);
  }
}
