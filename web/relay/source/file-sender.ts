// Sends images, fonts and pictures to viewers in chunks, as fast as each link takes them. Viewers take turns,
// and each gets first the file that has the least left to send.
import type { FrameSender } from "../link";
import { Flag, type Fragment, Kind } from "../protocol/frame";
import type { FlowControl } from "./flow-control";

/** A viewer's requests past this are ignored, and it asks again later. */
const MAX_FILES_PER_VIEWER = 256;
/** How many files are being scaled or deflated at once, for all viewers together. */
const MAX_PREPARING = 3;

interface Transfer {
  /** Tells its chunks from those of other transfers. It is 0 for a viewer that takes one file at a time. */
  id: number;
  /** Makes the body. It is unset once that has begun. */
  prepare?: () => Promise<Fragment>;
  content?: Fragment;
  sentBytes: number;
}

const remaining = ({ content, sentBytes }: Transfer): number =>
  content ? content.body.length - sentBytes : Number.POSITIVE_INFINITY;

export class FileSender {
  /** Each viewer's transfers by name. The viewer whose turn is next comes first. */
  readonly #viewers = new Map<number, Map<string, Transfer>>();
  #lastId = 0;
  #preparing = 0;

  constructor(
    private readonly link: FrameSender,
    private readonly flow: FlowControl,
  ) {}

  /** Queues a file, unless one of that name is already on its way to the viewer. */
  add(peer: number, name: string, prepare: () => Promise<Fragment>): void {
    const transfers = this.#viewers.get(peer) ?? new Map<string, Transfer>();
    if (transfers.has(name) || transfers.size >= MAX_FILES_PER_VIEWER) return;
    this.#lastId = (this.#lastId + 1) >>> 0 || 1;
    transfers.set(name, { id: this.flow.acknowledges(peer) ? this.#lastId : 0, prepare, sentBytes: 0 });
    this.#viewers.set(peer, transfers);
    this.#prepareNext();
  }

  /** Drops the transfers to viewers that have left. */
  setViewers(peers: number[]): void {
    for (const peer of this.#viewers.keys()) if (!peers.includes(peer)) this.#viewers.delete(peer);
  }

  /** Drops the transfers whose names pass `matches`. One that cannot be aborted is finished. */
  cancel(matches: (name: string) => boolean): void {
    for (const [peer, transfers] of this.#viewers) {
      for (const [name, { id, sentBytes }] of transfers) {
        if (!matches(name) || (sentBytes > 0 && id === 0)) continue;
        transfers.delete(name);
        const aborted = { flags: Flag.Aborted, body: new Uint8Array() };
        if (sentBytes > 0) this.link.sendFragment(Kind.Asset, aborted, id, peer);
      }
    }
  }

  /** Sends chunks until no link has room, or no file is ready. */
  sendChunks(): void {
    // A viewer that was sent a chunk moves to the end of the map, where this loop meets it again.
    for (const [peer, transfers] of this.#viewers) {
      if (this.#sendChunk(peer, transfers) && this.#viewers.delete(peer)) this.#viewers.set(peer, transfers);
    }
  }

  #sendChunk(peer: number, transfers: Map<string, Transfer>): boolean {
    const size = this.flow.chunkBytes(peer);
    if (size === 0 || transfers.size === 0) return false;
    const [name, transfer] = [...transfers].reduce((best, next) =>
      best[1].id !== 0 && remaining(next[1]) < remaining(best[1]) ? next : best,
    );
    if (!transfer.content) return false;
    const body = transfer.content.body.subarray(transfer.sentBytes, transfer.sentBytes + size);
    transfer.sentBytes += body.length;
    const isLast = remaining(transfer) === 0;
    if (isLast) transfers.delete(name);
    const flags = transfer.content.flags | (isLast ? 0 : Flag.More);
    this.link.sendFragment(Kind.Asset, { flags, body }, transfer.id, peer);
    this.flow.countViewer(peer, body.length);
    return true;
  }

  #prepareNext(): void {
    for (const transfers of this.#viewers.values()) {
      for (const [name, transfer] of transfers) {
        const { prepare } = transfer;
        if (this.#preparing >= MAX_PREPARING) return;
        if (!prepare) continue;
        transfer.prepare = undefined;
        this.#preparing++;
        prepare()
          .then((content) => Object.assign(transfer, { content }))
          // The viewer asks again for a file that never comes.
          .catch(() => transfers.delete(name))
          .finally(() => {
            this.#preparing--;
            this.sendChunks();
            this.#prepareNext();
          });
      }
    }
  }
}
