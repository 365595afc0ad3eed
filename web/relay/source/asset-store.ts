// The source's store of images and fonts, named by content hash. Nothing else gets in.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { type Asset, HASH_LENGTH, MAX_ASSET_BYTES } from "../../mirror/protocol/assets";

/** Past this, the assets that were used longest ago are dropped. */
const MAX_STORE_BYTES = 128 * 1024 * 1024;
const KEPT_VERSIONS = 10;

/** Servers label fonts and images carelessly, so the first bytes decide, here written in hex. */
const SIGNATURES: [RegExp, string][] = [
  [/^89504e47/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^47494638/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
  [/^.{8}66747970617669/, "image/avif"],
  [/^00000[12]00/, "image/x-icon"],
  [/^424d.{8}00000000/, "image/bmp"],
  [/^774f4632/, "font/woff2"],
  [/^774f4646/, "font/woff"],
  [/^(00010000|74727565|74746366)/, "font/ttf"],
  [/^4f54544f/, "font/otf"],
];

export class AssetStore {
  readonly #assets = new Map<string, Asset>();
  /** The latest asset of each owner, so that a canvas's old frames do not crowd out the page's images. */
  readonly #latest = new Map<string, string[]>();
  #size = 0;

  /** Keeps the content and returns its name, unless it is too large or no image or font. */
  async add(content: Blob, owner: string, origin?: string): Promise<Asset | undefined> {
    if (content.size > MAX_ASSET_BYTES) return undefined;
    const bytes = new Uint8Array(await content.arrayBuffer());
    const start = bytesToHex(bytes.subarray(0, 12));
    const svg = content.type.startsWith("image/svg+xml") ? "image/svg+xml" : undefined;
    const type = SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? svg;
    if (!type) return undefined;
    // Web Crypto is faster, but a page on plain HTTP has none.
    const digest = crypto.subtle
      ? new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))
      : sha256(bytes);
    const asset = {
      hash: bytesToHex(digest).slice(0, HASH_LENGTH),
      type,
      bytes,
      url: /^https?:/.test(origin ?? "") ? origin : undefined,
    };
    this.#drop(asset.hash);
    this.#assets.set(asset.hash, asset);
    this.#size += bytes.length;
    this.#retire(owner, asset.hash);
    for (const hash of this.#assets.keys()) {
      if (this.#size <= MAX_STORE_BYTES) break;
      this.#drop(hash);
    }
    return asset;
  }

  get(hash: string): Asset | undefined {
    return this.#assets.get(hash);
  }

  clear(): void {
    this.#assets.clear();
    this.#latest.clear();
    this.#size = 0;
  }

  /** A few of an owner's former assets stay, for viewers that are still asking for them. */
  #retire(owner: string, hash: string): void {
    const [recent, stale] = [[hash], (this.#latest.get(owner) ?? []).filter((one) => one !== hash)];
    this.#latest.set(owner, recent.concat(stale.splice(0, KEPT_VERSIONS)));
    for (const old of stale)
      if (![...this.#latest.values()].some((kept) => kept.includes(old))) this.#drop(old);
  }

  #drop(hash: string): void {
    this.#size -= this.#assets.get(hash)?.bytes.length ?? 0;
    this.#assets.delete(hash);
  }
}
