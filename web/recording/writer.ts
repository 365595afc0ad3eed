// Turns a capture into a recording's entries. It is a `Sink`, like the publisher.

import { Op, TOP_STREAM } from "../mirror/protocol/ops";
import { type Bytes, encodeAssetBody, fragments, Kind } from "../relay/protocol/frame";
import { hasPage, type SourceState } from "../relay/protocol/messages";
import { AssetStore } from "../relay/source/asset-store";
import type { Feed, Sink } from "../relay/source/publisher";
import { encodeEntry } from "./format";

export class RecordingWriter implements Sink {
  readonly #assets = new AssetStore();
  readonly #writtenHashes = new Set<string>();
  #feed: Feed | undefined;
  #stateJson = "";

  constructor(
    private readonly startedAt: number,
    private readonly append: (entry: Bytes) => void,
  ) {}

  /** Records a change in what the source is showing. A state without a page also blanks the mirror. */
  setState(state: SourceState): void {
    if (JSON.stringify(state) === this.#stateJson) return;
    this.#stateJson = JSON.stringify(state);
    this.#write(Kind.State, this.#stateJson);
    if (hasPage(state)) return;
    this.open().send([TOP_STREAM]);
    this.#feed = undefined;
  }

  /** Writes an empty frame, so that the recording lasts until now. */
  end(): void {
    this.#feed?.send([TOP_STREAM]);
  }

  open(): Feed {
    let kind: Kind = Kind.Keyframe;
    const feed: Feed = {
      keyframeId: 0,
      send: (batch) => {
        if (this.#feed !== feed) return;
        this.#write(kind, JSON.stringify(batch));
        kind = Kind.Delta;
      },
      addAsset: async (stream, resource, content, signal) => {
        const asset = await this.#assets.add(content, "");
        this.#assets.clear();
        if (!asset || signal.aborted) return;
        if (!this.#writtenHashes.has(asset.hash))
          this.#write(Kind.Asset, encodeAssetBody(asset.hash, asset.bytes));
        this.#writtenHashes.add(asset.hash);
        feed.send([stream, [Op.Asset, resource, asset.hash, asset.type]]);
      },
    };
    this.#feed = feed;
    return feed;
  }

  #write(kind: Kind, content: string | Uint8Array): void {
    const at = Math.max(0, Date.now() - this.startedAt);
    for (const [index, part] of fragments(content).entries())
      this.append(encodeEntry(at, index > 0 && kind === Kind.Keyframe ? Kind.Delta : kind, part));
  }
}
