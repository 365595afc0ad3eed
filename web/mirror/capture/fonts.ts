// Tracks fonts that scripts add. A FontFace does not expose its URL, so it is identified by comparing its
// metrics with those of each font file that the page has loaded.
import { quote } from "../css";
import { isDocument } from "../dom";
import { Op, resourceUrl } from "../protocol/ops";
import type { Context, Feature } from "./context";

const FONT_FILE = /\.(woff2?|[ot]tf)([?#]|$)/i;
const MAX_CANDIDATES = 32;
const SAMPLE_TEXT = "Hamburgefonstiv 0123 Жя 永あ \ue000\uf004";
const PROBE_FAMILY = "fsb-probe";

function metricsOf(document: Document, family: string, { style, weight }: FontFace): string {
  const context2d = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  context2d.font = `${style.split(" ")[0]} ${weight.split(" ")[0]} 100px ${family}, monospace`;
  const { width, actualBoundingBoxRight, fontBoundingBoxAscent, fontBoundingBoxDescent } =
    context2d.measureText(SAMPLE_TEXT);
  return [width, actualBoundingBoxRight, fontBoundingBoxAscent, fontBoundingBoxDescent].join();
}

const unquoteFamily = (family: string): string => family.replace(/["']/g, "").trim();

export function trackFonts(context: Context): Feature {
  const documents = new Set<Document>();
  const tried = new WeakSet<FontFace>();
  let isBusy = false;

  /** Finds the file that a face was loaded from, and emits an `@font-face` rule for it. */
  async function identify(document: Document, face: FontFace): Promise<void> {
    const { style, weight, stretch, unicodeRange } = face;
    const family = quote(unquoteFamily(face.family));
    const loaded =
      document.defaultView?.performance.getEntriesByType("resource").map(({ name }) => name) ?? [];
    for (const url of loaded.filter((name) => FONT_FILE.test(name)).slice(-MAX_CANDIDATES)) {
      // A face made from bytes loads at once, and fires no loading event in the page.
      const bytes = await (await fetch(url, { cache: "force-cache", signal: context.signal })).arrayBuffer();
      const probe = await new FontFace(PROBE_FAMILY, bytes, { style, weight, stretch, unicodeRange })
        .load()
        .catch(() => undefined);
      if (!probe) continue;
      document.fonts.add(probe);
      const isSame = metricsOf(document, PROBE_FAMILY, face) === metricsOf(document, family, face);
      document.fonts.delete(probe);
      if (!isSame) continue;
      const descriptors = `font-style:${style};font-weight:${weight};font-stretch:${stretch};unicode-range:${unicodeRange}`;
      const src = resourceUrl(context.resources.number(url));
      const rule = `@font-face{font-family:${family};src:url(${src});${descriptors}}`;
      context.emit([Op.Font, context.idOf(document), rule]);
      return;
    }
  }

  async function identifyNewFonts(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    for (const document of documents) {
      for (const face of [...document.fonts]) {
        if (face.status !== "loaded" || tried.has(face)) continue;
        tried.add(face);
        const isDeclared = context.declaredFonts.has(unquoteFamily(face.family).toLowerCase());
        if (!isDeclared) await identify(document, face).catch(() => undefined);
      }
    }
    isBusy = false;
  }

  return {
    root(root, signal) {
      if (!isDocument(root)) return;
      documents.add(root);
      signal.addEventListener("abort", () => documents.delete(root));
    },
    poll: () => void identifyNewFonts(),
  };
}
