// Caches the assets that a viewer has or is waiting for, by content hash, and decides what to ask for next:
// what is in view first, and a scaled image again once it is drawn larger. The cache outlives pages, so a
// site's fonts and images are fetched once.
import { coalesce } from "../../util/async";
import { type DrawnSize, HASH_LENGTH, SHARPEN_RATIO } from "../protocol/assets";
import { type Demand, greatestDemand } from "./demand";

const MAX_IN_FLIGHT = 32;
/** Assets that are out of view wait for those in view, and then come this many at a time. */
const MAX_HIDDEN_IN_FLIGHT = 8;
/** Requests are repeated when nothing has come for this long. */
const RETRY_MS = 15_000;
/** How often waiting and scaled assets are measured again, since the page scrolls and the viewer zooms. */
const MEASURE_INTERVAL_MS = 400;
/** How long the URL of an image stays valid once a sharper one has taken its place. */
const REPLACED_URL_MS = 5000;
/** Assets that no page uses are kept up to this total size. */
const MAX_UNUSED_BYTES = 48 * 1024 * 1024;
/** Past this total size, further assets are not shown. */
const MAX_BYTES = 384 * 1024 * 1024;
const ALLOWED_TYPE = /^(image|font)\/[\w+.-]+$/;

/** Something in the mirror that shows an asset. */
export interface AssetUser {
  /** Gets the asset's URL, which is valid until `release`, or undefined if it is unavailable. */
  onLoad(url: string | undefined): void;
  /** Gets the URL of a sharper copy of the image. */
  onSharpen(url: string): void;
  /** Returns undefined if it no longer needs the asset. */
  demand(): Demand | undefined;
}

interface CachedAsset {
  url: string;
  type: string;
  bytes: number;
  users: Set<AssetUser>;
  /** The size that it was scaled for, unless it is the original. */
  scaledFor?: DrawnSize;
}
interface PendingAsset {
  type: string;
  waiters: Set<AssetUser>;
  demand?: Demand;
  isRequested?: boolean;
}

export class AssetCache {
  readonly #request: (hashes: string[], sizes: DrawnSize[]) => void;
  readonly #entries = new Map<string, CachedAsset>();
  readonly #pending = new Map<string, PendingAsset>();
  #bytes = 0;
  #unusedBytes = 0;
  #progressAt = 0;
  /** Requests wait for a later task, so that a replayed log asks only for what is current at its end. */
  readonly #requestSoon = coalesce(() => this.#requestPending(), 0);

  constructor(request: (hashes: string[], sizes: DrawnSize[]) => void, signal: AbortSignal) {
    this.#request = request;
    const timer = setInterval(() => this.#measureAgain(), MEASURE_INTERVAL_MS);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      for (const { url } of this.#entries.values()) URL.revokeObjectURL(url);
    });
  }

  acquire(hash: string, type: string, user: AssetUser): void {
    const entry = this.#entries.get(hash);
    if (entry) {
      if (entry.users.size === 0) this.#unusedBytes -= entry.bytes;
      entry.users.add(user);
      user.onLoad(entry.url);
    } else if (hash.length !== HASH_LENGTH || !ALLOWED_TYPE.test(type)) {
      user.onLoad(undefined);
    } else {
      const pending = this.#pending.get(hash) ?? { type, waiters: new Set() };
      pending.waiters.add(user);
      this.#pending.set(hash, pending);
      this.#requestSoon();
    }
  }

  /** Ends one use of an asset. Unused ones are evicted, the oldest first. */
  release(hash: string, user: AssetUser): void {
    const entry = this.#entries.get(hash);
    if (!entry?.users.delete(user) || entry.users.size > 0) return;
    this.#unusedBytes += entry.bytes;
    this.#entries.delete(hash);
    this.#entries.set(hash, entry);
    for (const [oldest, { url, bytes, users }] of this.#entries) {
      if (this.#unusedBytes <= MAX_UNUSED_BYTES) break;
      if (users.size > 0) continue;
      URL.revokeObjectURL(url);
      this.#entries.delete(oldest);
      this.#unusedBytes -= bytes;
      this.#bytes -= bytes;
    }
  }

  /** Notes that part of a file has arrived, so that a slow one is not asked for again. */
  noteProgress(): void {
    this.#progressAt = Date.now();
  }

  /** Stores the body of an Asset frame: the hash, then the content. A scaled image's content is SVG. */
  receive(body: Uint8Array, isScaled = false): void {
    const hash = new TextDecoder().decode(body.subarray(0, HASH_LENGTH));
    const content = body.slice(HASH_LENGTH);
    const pending = this.#pending.get(hash);
    if (!pending) return;
    this.#pending.delete(hash);
    this.#requestSoon();
    const { type, waiters } = pending;
    const blurred = this.#entries.get(hash);
    if (content.length === 0 || this.#bytes + content.length > MAX_BYTES) {
      if (blurred) blurred.scaledFor = undefined;
      for (const waiter of waiters) waiter.onLoad(undefined);
      return;
    }
    const url = URL.createObjectURL(new Blob([content], { type: isScaled ? "image/svg+xml" : type }));
    const users = blurred?.users ?? new Set(waiters);
    // A copy that was asked for before the last keyframe has an unknown size, and so is asked for again.
    const askedSize = (pending.isRequested && pending.demand?.size) || ([0, 0, 0] as const);
    this.#entries.set(hash, {
      url,
      type,
      bytes: content.length,
      users,
      scaledFor: isScaled ? askedSize : undefined,
    });
    const growth = content.length - (blurred?.bytes ?? 0);
    this.#bytes += growth;
    if (users.size === 0) this.#unusedBytes += growth;
    if (blurred) {
      setTimeout(() => URL.revokeObjectURL(blurred.url), REPLACED_URL_MS);
      for (const user of users) user.onSharpen(url);
    } else for (const waiter of waiters) waiter.onLoad(url);
  }

  /** Drops all pending requests, as a new keyframe does not need the previous one's assets. */
  cancelAll(): void {
    this.#pending.clear();
  }

  #measureAgain(): void {
    const isStalled = Date.now() - this.#progressAt > RETRY_MS;
    for (const pending of this.#pending.values()) {
      if (isStalled) pending.isRequested = false;
      if (!pending.isRequested) pending.demand = undefined;
    }
    for (const [hash, { scaledFor, users, type }] of this.#entries) {
      if (!scaledFor || this.#pending.has(hash)) continue;
      const demand = demandOf(users);
      const isBlurred = demand?.size.some((now, i) => now > (scaledFor[i] ?? 0) * SHARPEN_RATIO);
      if (isBlurred && demand?.isVisible) this.#pending.set(hash, { type, waiters: new Set() });
    }
    this.#requestPending();
  }

  #requestPending(): void {
    const inFlight = [...this.#pending.values()].filter(({ isRequested }) => isRequested);
    if (inFlight.length >= MAX_IN_FLIGHT) return;
    const waiting: [hash: string, PendingAsset, Demand][] = [];
    for (const [hash, pending] of [...this.#pending]) {
      if (pending.isRequested) continue;
      pending.demand ??= demandOf(this.#entries.get(hash)?.users ?? pending.waiters);
      if (pending.demand) waiting.push([hash, pending, pending.demand]);
      else if (this.#pending.delete(hash)) for (const waiter of pending.waiters) waiter.onLoad(undefined);
    }
    const visible = waiting.filter(([, , { isVisible }]) => isVisible);
    const isViewIncomplete = visible.length > 0 || inFlight.some(({ demand }) => demand?.isVisible);
    const room = (isViewIncomplete ? MAX_IN_FLIGHT : MAX_HIDDEN_IN_FLIGHT) - inFlight.length;
    const chosen = (isViewIncomplete ? visible : waiting).slice(0, Math.max(0, room));
    if (chosen.length === 0) return;
    if (inFlight.length === 0) this.noteProgress();
    for (const [, pending] of chosen) pending.isRequested = true;
    this.#request(
      chosen.map(([hash]) => hash),
      chosen.map(([, , { size }]) => size),
    );
  }
}

function demandOf(users: Set<AssetUser>): Demand | undefined {
  const demands = [...users].flatMap((user) => user.demand() ?? []);
  return demands.length > 0 ? greatestDemand(demands) : undefined;
}
