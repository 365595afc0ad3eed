// Decides what an `object` or `embed` is in a mirror, where neither may load anything, and tracks their images and sizes.
import { documentIn } from "../dom";
import { Op } from "../protocol/ops";
import { PLAIN_TAG } from "../state-selectors";
import type { Context, Feature } from "./context";

export const PLUGIN_TAGS = new Set(["object", "embed"]);
const IMAGE_FILE = /^[^?#]*\.(a?png|jpe?g|gif|webp|avif|svg|ico|bmp)([?#]|$)|^data:image\//i;

type Plugin = HTMLObjectElement & HTMLEmbedElement;

const urlOf = (plugin: Plugin): string => plugin.data ?? plugin.src;

/** Whether it holds a document that can be mirrored. An `embed` gives no way to one from another origin. */
const holdsDocument = (element: Element): boolean =>
  !!((element as Plugin).contentWindow ?? documentIn(element));

function namesImage(plugin: Plugin): boolean {
  return plugin.type ? /^image\//i.test(plugin.type) : IMAGE_FILE.test(urlOf(plugin));
}

/** Whether an `object` shows its children, as it does when its content has failed to load. */
function showsFallback(plugin: Element): boolean {
  if (!plugin.firstChild) return false;
  const contents = plugin.ownerDocument.createRange();
  contents.selectNodeContents(plugin);
  return contents.getClientRects().length > 0;
}

/** Returns its tag in a mirror: `iframe` for a document, `img` for an image, a plain one for its children. */
export function pluginTag(element: Element, tag: string): string {
  if (holdsDocument(element)) return "iframe";
  if (showsFallback(element)) return PLAIN_TAG;
  return namesImage(element as Plugin) ? "img" : tag;
}

/** `resend` takes an element out of the mirror and sends it again. */
export function trackPluginImages(context: Context, resend: (element: Element) => void): Feature {
  /** Each plug-in's tag in the mirror, and the URL or size that it has been painted with. */
  const entries = new Map<Element, { tag: string; url?: string; size?: string }>();

  function check(element: Element): void {
    const entry = entries.get(element);
    if (!entry) return;
    const plugin = element as Plugin;
    const tag = pluginTag(plugin, plugin.localName);
    const url = urlOf(plugin);
    if (tag !== entry.tag) {
      resend(plugin);
      context.requestFlush();
    } else if (tag === "img" && url !== entry.url && plugin.clientHeight > 0) {
      entry.url = url;
      const { resources, privacy } = context;
      // The text of an SVG document cannot be masked once it is an image.
      const resource = privacy.isMasked(plugin)
        ? resources.reserve()
        : resources.number({ url, kind: "plugin", document: plugin.ownerDocument, element });
      context.emit([Op.Paint, context.idOf(plugin), resource, plugin.clientWidth, plugin.clientHeight]);
    } else if (tag === "iframe" && plugin.clientHeight > 0) {
      const { width, height } = getComputedStyle(plugin);
      if (entry.size === width + height) return;
      entry.size = width + height;
      context.emit([Op.Paint, context.idOf(plugin), 0, Number.parseFloat(width), Number.parseFloat(height)]);
    }
  }
  function checkAll(): void {
    for (const plugin of [...entries.keys()]) check(plugin);
  }

  return {
    tags: [...PLUGIN_TAGS],
    element: (plugin, _, tag) => entries.set(plugin, { tag: pluginTag(plugin, tag) }),
    removed: (plugin) => entries.delete(plugin),
    events: { load: check, error: check },
    ready: checkAll,
    poll: checkAll,
  };
}
