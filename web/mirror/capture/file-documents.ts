// Mirrors the documents that Chrome makes to show an image, JSON, audio or video file. It styles them by rules that apply
// only to such a document, so their effect is sent as inline styles.
import { isDocument } from "../dom";
import { Op } from "../protocol/ops";
import type { Context, Feature } from "./context";

const MEDIA_TYPE = /^(audio|video)\/|^application\/(ogg|.*mpegurl)$/;
const IMAGE_TYPE = /^image\/(?!svg)/;
const JSON_TYPE = /[/+]json$/;
const IMAGE_BODY_STYLE = "display:flex;flex-direction:column;align-items:flex-start;min-height:min-content";
const MEDIA_STYLE = "position:absolute;inset:0;margin:auto;max-width:100%;max-height:100%";
/** The bar with the box that turns on pretty-printing. Its content is out of any script's reach. */
const JSON_BAR_STYLE =
  "position:fixed;top:0;left:0;right:0;height:20px;box-sizing:border-box;background:light-dark(#f0f0f0,#2b2b2b);border-bottom:1px solid #bbb";

export const isFileDocument = ({ contentType }: Document): boolean =>
  [IMAGE_TYPE, MEDIA_TYPE, JSON_TYPE].some((type) => type.test(contentType));

function computed(element: Element, properties: string): string {
  const style = getComputedStyle(element);
  return properties
    .split(" ")
    .map((name) => `${name}:${style.getPropertyValue(name)};`)
    .join("");
}

function styleOf(element: HTMLElement): string {
  const { localName, className, offsetWidth, offsetHeight } = element;
  if (IMAGE_TYPE.test(element.ownerDocument.contentType)) return element.style.cssText + IMAGE_BODY_STYLE;
  if (localName === "body") return computed(element, "margin background-color");
  if (localName === "pre") return computed(element, "margin padding white-space overflow-wrap word-break");
  if (className === "json-formatter-container") return JSON_BAR_STYLE;
  // A video's size is that of its controls if it has only sound.
  return `${MEDIA_STYLE};width:${offsetWidth}px;height:${offsetHeight}px`;
}

export function trackFileDocuments(context: Context): Feature {
  const documents = new Set<Document>();
  const sent = new Map<number, string>();

  function check(): void {
    for (const document of documents) {
      for (const element of document.querySelectorAll<HTMLElement>(
        "body, pre, video, .json-formatter-container",
      )) {
        const id = context.idOf(element);
        const style = id && styleOf(element);
        if (!style || style === sent.get(id)) continue;
        sent.set(id, style);
        context.emit([Op.Attribute, id, "style", style]);
      }
    }
  }

  return {
    root(root, signal) {
      if (!isDocument(root) || !isFileDocument(root)) return;
      documents.add(root);
      signal.addEventListener("abort", () => documents.delete(root));
    },
    ready: check,
    poll: check,
  };
}
