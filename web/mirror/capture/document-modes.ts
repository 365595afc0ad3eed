// Reads what a document's type and headers decide: its parsing mode and its language.
import { isDocument } from "../dom";
import { type DocumentMode, Op } from "../protocol/ops";
import type { Context, Feature } from "./context";

const XHTML_1_LOOSE = /^-\/\/W3C\/\/DTD XHTML 1\.0 (Frameset|Transitional)\/\//i;
const HTML_4_LOOSE = /^-\/\/W3C\/\/DTD HTML 4\.01 (Frameset|Transitional)\/\//i;

export const isXml = (document: Document): boolean => /[/+]xml$/.test(document.contentType);

/** Returns the document's mode, unless `compatMode` says it all. */
export function documentMode(document: Document): [] | [DocumentMode] {
  if (isXml(document)) return ["xml"];
  const id = document.doctype?.publicId ?? "";
  const isLimited = document.compatMode !== "BackCompat" && (XHTML_1_LOOSE.test(id) || HTML_4_LOOSE.test(id));
  return isLimited ? ["limited-quirks"] : [];
}

/** Sends the language from a Content-Language header or `meta` element as the root element's `lang`. */
export function trackLanguage(context: Context): Feature {
  const documents = new Set<Document>();
  const sent = new WeakMap<Element, string | null>();
  let isDirty = false;
  const markDirty = () => {
    isDirty = true;
  };

  function check({ documentElement: root }: Document): void {
    const id = context.idOf(root);
    if (!id || root.hasAttribute("lang")) {
      sent.delete(root);
      return;
    }
    const locale = getComputedStyle(root).getPropertyValue("-webkit-locale");
    const language = /^"(.+)"$/.exec(locale)?.[1] ?? null;
    const previous = sent.get(root) ?? null;
    sent.set(root, language);
    if (language === previous) return;
    context.selectors.noteAttribute(root, "html", "lang", null, language);
    context.emit([Op.Attribute, id, "lang", language]);
  }

  return {
    tags: ["html", "meta"],
    element: markDirty,
    changed(element) {
      // The root's other attributes may change on every frame, and a check computes its style.
      if (!sent.has(element) || element.hasAttribute("lang")) markDirty();
    },
    removed: (element) => sent.delete(element),
    root(root, signal) {
      if (!isDocument(root)) return;
      documents.add(root);
      signal.addEventListener("abort", () => documents.delete(root));
    },
    flush() {
      if (isDirty) for (const document of documents) check(document);
      isDirty = false;
    },
  };
}
