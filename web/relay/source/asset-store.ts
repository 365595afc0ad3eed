// Holds the source's images and fonts by content hash, for viewers to request. It refuses any other content.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { hideUrlTokens } from "../../mirror/capture/secret-urls";
import { type Asset, HASH_LENGTH, MAX_ASSET_BYTES } from "../../mirror/protocol/assets";

/** Past this size, the assets that were added longest ago are dropped. */
const MAX_STORE_BYTES = 128 * 1024 * 1024;
/** How many of a resource's earlier contents are kept, for viewers that are still asking for them. */
const MAX_OLD_VERSIONS = 10;

/** The MIME type for each file signature, in hex. Servers' own labels are often wrong. */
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
  /** Each resource's recent hashes, newest first, so that a canvas's old frames do not crowd out images. */
  readonly #versions = new Map<string, string[]>();
  #size = 0;

  /** Stores a resource's current content. Returns undefined if it is too large, or not an image or font. */
  async add(content: Blob, resourceKey: string, url?: string): Promise<Asset | undefined> {
    if (content.size > MAX_ASSET_BYTES) return undefined;
    const bytes = new Uint8Array(await content.arrayBuffer());
    const firstBytes = bytesToHex(bytes.subarray(0, 12));
    const svg = content.type.startsWith("image/svg+xml") ? "image/svg+xml" : undefined;
    const type = SIGNATURES.find(([signature]) => signature.test(firstBytes))?.[1] ?? svg;
    if (!type) return undefined;
    // Web Crypto is faster, but a page on plain HTTP has none.
    const digest = crypto.subtle
      ? new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))
      : sha256(bytes);
    const hash = bytesToHex(digest).slice(0, HASH_LENGTH);
    const asset = {
      hash,
      type,
      bytes,
      url: url && /^https?:/.test(url) && hideUrlTokens(url) === url ? url : undefined,
    };
    this.#delete(hash);
    this.#assets.set(hash, asset);
    this.#size += bytes.length;
    this.#recordVersion(resourceKey, hash);
    for (const oldest of this.#assets.keys()) {
      if (this.#size <= MAX_STORE_BYTES) break;
      this.#delete(oldest);
    }
    return asset;
  }

  get(hash: string): Asset | undefined {
    return this.#assets.get(hash);
  }

  clear(): void {
    this.#assets.clear();
    this.#versions.clear();
    this.#size = 0;
  }

  /** Notes a resource's new hash, and drops its oldest versions unless another resource uses them. */
  #recordVersion(resourceKey: string, hash: string): void {
    const older = (this.#versions.get(resourceKey) ?? []).filter((one) => one !== hash);
    this.#versions.set(resourceKey, [hash, ...older.slice(0, MAX_OLD_VERSIONS)]);
    for (const old of older.slice(MAX_OLD_VERSIONS))
      if (![...this.#versions.values()].some((kept) => kept.includes(old))) this.#delete(old);
  }

  #delete(hash: string): void {
    this.#size -= this.#assets.get(hash)?.bytes.length ?? 0;
    this.#assets.delete(hash);
  }
}
