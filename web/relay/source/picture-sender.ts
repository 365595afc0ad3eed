// Answers viewers' requests for a picture of the tab. Those who wait share one picture, and each is sent only
// the rectangle in which it differs from the one that they hold.
import { type Box, union } from "../../mirror/box";
import { sleep } from "../../util/async";
import type { Bytes } from "../protocol/frame";
import {
  encodePicture,
  MAX_PICTURE_SIDE_PX,
  type PictureFailure,
  type PictureHeader,
  type PictureRequest,
} from "../protocol/picture";

/** The shortest time from one picture to the next, and the one after a picture in which nothing changed. */
const [BUSY_INTERVAL_MS, IDLE_INTERVAL_MS] = [200, 500];
/** Pictures are compared in squares of this size. */
const TILE_PX = 32;
const LOSSY_QUALITY = 0.8;
/** Lossy WebP blurs thin coloured lines, so an image goes as PNG if that is no larger than this. */
const MAX_LOSSLESS_BYTES = 64 * 1024;

export interface TabPicture {
  canvas: OffscreenCanvas;
  /** No part of it is older than this, in epoch milliseconds. */
  takenAt: number;
}

/** A running capture that can take pictures. */
export interface PictureSource {
  keyframeId: number;
  take(): Promise<TabPicture | PictureFailure>;
}

interface PictureHost {
  source(): PictureSource | undefined;
  send(peer: number, content: Bytes): void;
}

/** What a viewer was last sent. `sizes` are those of the picture as taken and as sent. */
interface Held {
  id: number;
  sizes: string;
  tiles: Int32Array;
  hasChanged: boolean;
}

export class PictureSender {
  /** Each viewer's latest request. */
  readonly #waiting = new Map<number, PictureRequest & { receivedAt: number }>();
  readonly #held = new Map<number, Held>();
  #isRunning = false;

  constructor(private readonly host: PictureHost) {}

  request(peer: number, request: PictureRequest): void {
    this.#waiting.set(peer, { ...request, receivedAt: Date.now() });
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#run()
      .catch(console.warn)
      .finally(() => {
        this.#isRunning = false;
      });
  }

  /** Forgets the viewers that have left. */
  setViewers(peers: number[]): void {
    for (const map of [this.#waiting, this.#held])
      for (const peer of map.keys()) if (!peers.includes(peer)) map.delete(peer);
  }

  async #run(): Promise<void> {
    while (this.#waiting.size > 0) {
      const startedAt = Date.now();
      const hasChanged = await this.#answerAll();
      await sleep(startedAt + (hasChanged ? BUSY_INTERVAL_MS : IDLE_INTERVAL_MS) - Date.now());
    }
  }

  /** Takes a picture and answers all who wait. Returns whether anyone was sent an image. */
  async #answerAll(): Promise<boolean> {
    const source = this.host.source();
    const picture = (await source?.take().catch(() => undefined)) ?? "failed";
    const requests = [...this.#waiting];
    this.#waiting.clear();
    if (!source || typeof picture === "string") {
      const failure = typeof picture === "string" ? picture : "failed";
      for (const [peer, { sent }] of requests) this.host.send(peer, await encodePicture({ sent, failure }));
      return false;
    }
    const { canvas, takenAt } = picture;
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    const tiles = hashTiles(context.getImageData(0, 0, canvas.width, canvas.height));
    let hasChanged = false;
    for (const [peer, { sent, receivedAt, ...wanted }] of requests) {
      const scale = Math.min(1, wanted.width / canvas.width, MAX_PICTURE_SIDE_PX / canvas.height);
      const [width, height] = [Math.round(canvas.width * scale) || 1, Math.round(canvas.height * scale) || 1];
      const sizes = String([canvas.width, canvas.height, width]);
      const held = this.#held.get(peer);
      const base = held?.id === wanted.base && held.sizes === sizes ? held : undefined;
      const changed: Box | undefined = base
        ? changedBox(base.tiles, tiles, canvas.width)
        : [0, 0, canvas.width, canvas.height];
      const [x, y, image] = changed
        ? await encodePart(canvas, changed, [width, height], !base?.hasChanged)
        : [0, 0];
      const header: PictureHeader = {
        sent,
        heldMs: takenAt - receivedAt,
        keyframe: source.keyframeId,
        base: base?.id ?? 0,
        width,
        height,
        x,
        y,
      };
      const content = await encodePicture(header, image);
      // The owner may have stopped sharing this page meanwhile.
      const isCurrent = this.host.source() === source;
      this.host.send(peer, isCurrent ? content : await encodePicture({ sent, failure: "failed" }));
      this.#held.set(peer, { id: sent, sizes, tiles, hasChanged: image !== undefined });
      hasChanged ||= image !== undefined;
    }
    return hasChanged;
  }
}

/** Returns a hash of each tile of an image, row by row. */
export function hashTiles({ data, width, height }: Pick<ImageData, "data" | "width" | "height">): Int32Array {
  const columns = Math.ceil(width / TILE_PX);
  const tiles = new Int32Array(columns * Math.ceil(height / TILE_PX));
  const pixels = new Int32Array(data.buffer);
  for (let y = 0; y < height; y++) {
    const row = Math.floor(y / TILE_PX) * columns;
    for (let x = 0; x < width; x++) {
      const at = row + Math.floor(x / TILE_PX);
      const mixed = Math.imul((tiles[at] as number) ^ (pixels[y * width + x] as number), 0x9e3779b1);
      tiles[at] = mixed ^ (mixed >>> 15);
    }
  }
  return tiles;
}

/** Returns the box around the tiles that differ between two images of one size, if any do. */
export function changedBox(before: Int32Array, after: Int32Array, width: number): Box | undefined {
  const columns = Math.ceil(width / TILE_PX);
  let box: Box | undefined;
  for (const [at, hash] of after.entries()) {
    if (hash === before[at]) continue;
    const [x, y] = [(at % columns) * TILE_PX, Math.floor(at / columns) * TILE_PX];
    const tile: Box = [x, y, x + TILE_PX, y + TILE_PX];
    box = box ? union(box, tile) : tile;
  }
  return box;
}

/** Scales a picture and encodes the part that `changed` touches: sharply if the page was still, else small. */
async function encodePart(
  picture: OffscreenCanvas,
  changed: Box,
  [width, height]: [number, number],
  isSettled: boolean,
): Promise<[x: number, y: number, image: Blob]> {
  const [scaleX, scaleY] = [width / picture.width, height / picture.height];
  // Scaling spreads a change to the pixels around it.
  const spread = scaleX < 1 ? 2 : 0;
  const x = Math.max(0, Math.floor(changed[0] * scaleX) - spread);
  const y = Math.max(0, Math.floor(changed[1] * scaleY) - spread);
  const right = Math.min(width, Math.ceil(changed[2] * scaleX) + spread);
  const bottom = Math.min(height, Math.ceil(changed[3] * scaleY) + spread);
  const part = new OffscreenCanvas(right - x, bottom - y);
  const context = part.getContext("2d", { alpha: false }) as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, -x, -y, width, height);
  const lossy = await part.convertToBlob({ type: "image/webp", quality: LOSSY_QUALITY });
  if (lossy.size > MAX_LOSSLESS_BYTES) return [x, y, lossy];
  const lossless = await part.convertToBlob({ type: "image/png" });
  return [x, y, lossless.size <= (isSettled ? MAX_LOSSLESS_BYTES : lossy.size) ? lossless : lossy];
}
