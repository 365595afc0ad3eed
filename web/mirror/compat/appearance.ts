// Converts the model's attributes and sheets for a stock viewer, which knows neither assets nor states.

import { toBase64 } from "../../util/bytes";
import { replaceUrls } from "../css";
import type { Asset } from "../protocol/assets";
import { RESOURCE_URL, resourceUrl } from "../protocol/ops";
import { hasState, rewriteSelectors, STATE_ATTRIBUTE } from "../state-selectors";
import { DOCUMENT, type ModelNode, type Stream } from "./model";

/** The largest image to inline, by where it is used. A larger one goes by its URL if it has one. */
const PREFERRED_INLINE_BYTES = { element: 200_000, sheet: 32_000 };
/** The largest image to inline when it has no URL: as much as fits in a frame. */
const MAX_INLINE_BYTES = 700_000;
const MAX_SOURCE_CHARS = 300_000;
const BLANK_URL = "about:blank";
const PAINTED_TAGS = /^(img|canvas|video)$/;

/** A document's first sheet. The page's rules are layered, so this can undo the viewer's body rule. */
const DOCUMENT_BASE = `html body{margin:revert-layer;overflow:revert-layer}
@layer base{${hasState("modal")},[popover]${hasState("popover")}{display:block;position:fixed;inset:0;z-index:2147483647}
${hasState("modal")}{box-shadow:0 0 0 100vmax #0000001a}}`;

export class AppearanceConverter {
  readonly #users = new WeakMap<Stream, Map<number, Set<ModelNode>>>();
  readonly #dataUrls = new WeakMap<Asset, string>();

  constructor(private readonly assetOf: (hash: string) => Asset | undefined) {}

  /** Returns the elements and roots that have used a resource since this was last called. */
  takeUsers(stream: Stream, resource: number): Iterable<ModelNode> {
    const users = this.#users.get(stream)?.get(resource);
    this.#users.get(stream)?.delete(resource);
    return users ?? [];
  }

  /** Returns the attributes to send for an element, with its states and its image folded in. */
  attributesOf(node: ModelNode): Map<string, string> {
    const attributes = new Map<string, string>();
    const resolve = (url: string) => this.#resolve(url, node, PREFERRED_INLINE_BYTES.element);
    for (const [name, value] of node.attributes ?? []) {
      if (/^on|[\s"'<>/=\0]/i.test(name) || (PAINTED_TAGS.test(node.name) && name === "src")) continue;
      attributes.set(name, value.includes("url(") ? replaceUrls(value, resolve) : (resolve(value) ?? value));
    }
    if (node.states) attributes.set(STATE_ATTRIBUTE, node.states);
    if (node.media?.src && !node.media.reason) attributes.set("src", node.media.src);
    const poster = node.name === "video" && attributes.get("poster");
    const image = node.paint ? resolve(resourceUrl(node.paint)) : poster;
    if (!image || image === BLANK_URL) return attributes;
    // A stock viewer blocks a data URL in `src` and `poster`, but not in CSS.
    attributes.delete("poster");
    const imageStyle =
      node.name === "video"
        ? `background:url("${image}") center/contain no-repeat`
        : `content:url("${image}")`;
    return attributes.set("style", `${attributes.get("style") ?? ""};${imageStyle}`);
  }

  /** Returns the CSS of a document or shadow root, in order, in pieces that each fit a frame. */
  sourcesOf(root: ModelNode): string[] {
    const sheets = root.adopted?.slice() ?? [];
    let owned = 0;
    root.walk(({ sheet }) => sheet && sheets.splice(owned++, 0, sheet));
    const pieces = root.name === DOCUMENT ? [DOCUMENT_BASE] : [];
    for (const { media, rules } of sheets) {
      let css = "";
      for (const [i, rule] of rules.entries()) {
        const text = rule.includes("fsb:")
          ? replaceUrls(rule, (url) => this.#resolve(url, root, PREFERRED_INLINE_BYTES.sheet))
          : rule;
        css += `${text}\n`;
        if (css.length < MAX_SOURCE_CHARS && i < rules.length - 1) continue;
        css = rewriteSelectors(media ? `@media ${media}{${css}}` : css);
        pieces.push(root.name === DOCUMENT ? `@layer page{${css}}` : css);
        css = "";
      }
    }
    return pieces;
  }

  #resolve(url: string, user: ModelNode, inlineBytes: number): string | undefined {
    const [, number, fragment = ""] = RESOURCE_URL.exec(url) ?? [];
    if (!number) return undefined;
    const { stream } = user;
    const users = this.#users.get(stream) ?? new Map<number, Set<ModelNode>>();
    this.#users.set(stream, users.set(Number(number), (users.get(Number(number)) ?? new Set()).add(user)));
    const asset = this.assetOf(stream.assets.get(Number(number)) ?? "");
    if (!asset) return BLANK_URL;
    // A stock viewer accepts no font as a data URL.
    const isImage = asset.type.startsWith("image/");
    if (asset.url && (!isImage || asset.bytes.length > inlineBytes)) return asset.url + fragment;
    if (!isImage || asset.bytes.length > MAX_INLINE_BYTES) return BLANK_URL;
    const data = this.#dataUrls.get(asset) ?? `data:${asset.type};base64,${toBase64(asset.bytes)}`;
    this.#dataUrls.set(asset, data);
    return data + fragment;
  }
}
