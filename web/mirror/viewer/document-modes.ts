// Gives a mirror's document the mode of the page's. It is always an HTML document, even for an XML page.
import type { DocumentMode } from "../protocol/ops";

const LIMITED_QUIRKS_DOCTYPE = '<!doctype html public "-//W3C//DTD XHTML 1.0 Transitional//EN" "">';
const xmlMirrors = new WeakSet<Document>();

/** Returns the doctype that makes a parser choose this mode. */
export function doctypeFor(quirks: boolean, mode: DocumentMode | undefined): string {
  if (quirks) return "";
  return mode === "limited-quirks" ? LIMITED_QUIRKS_DOCTYPE : "<!doctype html>";
}

/** Sets what outlasts the reopening of a document. */
export function resetMode(document: Document, mode: DocumentMode | undefined): void {
  if (mode === "xml") xmlMirrors.add(document);
  else xmlMirrors.delete(document);
  document.designMode = "off";
}

export const isXmlMirror = (document: Document): boolean => xmlMirrors.has(document);
