// Takes a capture as a publisher does, and turns it into a recording's entries.

import { Op, TOP_STREAM } from "../mirror/protocol/ops";
import { type Bytes, concat, fragments, Kind } from "../relay/protocol/frame";
import type { SourceState } from "../relay/protocol/messages";
import { AssetStore } from "../relay/source/asset-store";
import type { Feed, Sink } from "../relay/source/publisher";
import { encodeEntry } from "./format";

export class RecordingWriter implements Sink {
  readonly #startedAt: number;
  readonly #append: (entry: Bytes) => void;
  readonly #assets = new AssetStore();
  readonly #written = new Set<string>();
  #feed: Feed | undefined;
  #state = "";

  constructor(startedAt: number, append: (entry: Bytes) => void) {
    this.#startedAt = startedAt;
    this.#append = append;
  }

  /** Any status but live and loading also blanks the picture. */
  setState(state: SourceState): void {
    if (JSON.stringify(state) === this.#state) return;
    this.#state = JSON.stringify(state);
    this.#write(Kind.State, this.#state);
    if (state.status === "live" || state.status === "loading") return;
    this.open().send([TOP_STREAM]);
    this.#feed = undefined;
  }

  /** Marks the time, so that the recording lasts until now. */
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
        if (!this.#written.has(asset.hash))
          this.#write(Kind.Asset, concat([new TextEncoder().encode(asset.hash), asset.bytes]));
        this.#written.add(asset.hash);
        feed.send([stream, [Op.Asset, resource, asset.hash, asset.type]]);
      },
    };
    this.#feed = feed;
    return feed;
  }

  #write(kind: Kind, content: string | Uint8Array): void {
    const at = Math.max(0, Date.now() - this.#startedAt);
    for (const [index, part] of fragments(content).entries())
      this.#append(encodeEntry(at, index > 0 && kind === Kind.Keyframe ? Kind.Delta : kind, part));
  }
}
