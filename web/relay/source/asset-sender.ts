// Answers viewers' requests for images and fonts, in order, and only as fast as the socket drains.
import type { RelayLink } from "../link";
import { encodeAssetBody, Kind } from "../protocol/frame";
import type { AssetStore } from "./asset-store";

/** Assets wait while more than this is unsent, so that they never hold up the page's changes for long. */
export const LOW_WATER_BYTES = 256 * 1024;
/** Requests past this are ignored, and the viewer asks again later. */
const MAX_QUEUED_ASSETS = 4096;

export class AssetSender {
  #queue: { peer: number; hash: string }[] = [];

  /** `drain` waits until the socket's buffer is down to `LOW_WATER_BYTES`. */
  constructor(
    private readonly link: RelayLink,
    private readonly store: AssetStore,
    private readonly drain: () => Promise<void>,
  ) {}

  request(peer: number, hashes: string[]): void {
    if (this.#queue.length >= MAX_QUEUED_ASSETS) return;
    const isIdle = this.#queue.length === 0;
    this.#queue.push(...hashes.map((hash) => ({ peer, hash })));
    if (isIdle) void this.#sendQueue();
  }

  /** Drops the requests that are still waiting. */
  clear(): void {
    this.#queue = [];
  }

  async #sendQueue(): Promise<void> {
    const queue = this.#queue;
    for (let next = queue[0]; next && queue === this.#queue; next = queue[0]) {
      this.link.send(Kind.Asset, encodeAssetBody(next.hash, this.store.get(next.hash)?.bytes), next.peer);
      if (this.link.bufferedBytes > LOW_WATER_BYTES) await this.drain();
      queue.shift();
    }
  }
}
