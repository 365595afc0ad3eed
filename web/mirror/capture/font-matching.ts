// Tells font faces apart: by their descriptors, and by what they draw.
import { quote } from "../css";

const SAMPLE_TEXT = "Hamburgefonstiv 0123 Жя 永あ \ue000\ue900\uf004";
const SAMPLE_PX = 40;
/** How many ranges of a face's `unicode-range` add characters to the sample. */
const MAX_SAMPLED_RANGES = 8;
const PROBE_FAMILY = "fsb-probe";
/** The CSS name of each of a FontFace's descriptors that affects drawing. */
const DESCRIPTORS = {
  style: "font-style",
  weight: "font-weight",
  stretch: "font-stretch",
  unicodeRange: "unicode-range",
  variant: "font-variant",
  featureSettings: "font-feature-settings",
  variationSettings: "font-variation-settings",
  ascentOverride: "ascent-override",
  descentOverride: "descent-override",
  lineGapOverride: "line-gap-override",
  sizeAdjust: "size-adjust",
};

export const familyOf = ({ family }: { family: string }): string => family.replace(/^["']|["']$/g, "");

/** Returns a text that is the same for a face and for the `@font-face` rule that made it. */
export function fontKey(face: Pick<FontFace, "family" | "weight" | "style" | "unicodeRange">): string {
  return [familyOf(face), face.weight, face.style, face.unicodeRange].join().toLowerCase();
}

export function declaredFontKey(rule: CSSFontFaceRule["style"]): string {
  return fontKey({
    family: rule.getPropertyValue("font-family"),
    weight: rule.getPropertyValue("font-weight") || "normal",
    style: rule.getPropertyValue("font-style") || "normal",
    unicodeRange: rule.getPropertyValue("unicode-range") || "U+0-10FFFF",
  });
}

/** Returns the `@font-face` rule that makes this face from the file at `url`. */
export function fontFaceRule(face: FontFace, url: string): string {
  const descriptors = Object.entries(DESCRIPTORS).map(([name, css]) => {
    const value = face[name as keyof FontFace];
    return value ? `;${css}:${value}` : "";
  });
  return `@font-face{font-family:${quote(familyOf(face))};src:url(${url})${descriptors.join("")}}`;
}

/** Returns some characters in the face's `unicode-range`. Others may be drawn by another face of its family. */
function sampleFor({ unicodeRange }: FontFace): string {
  const ranges = [...unicodeRange.matchAll(/U\+([\da-f]+)(?:-([\da-f]+))?/gi)].map(
    ([, first = "", last = first]) => [Number.parseInt(first, 16), Number.parseInt(last, 16)] as const,
  );
  const ends = ranges.slice(0, MAX_SAMPLED_RANGES).flatMap(([first, last]) => [first, (first + last) >> 1]);
  const common = [...SAMPLE_TEXT].map((char) => char.codePointAt(0) ?? 0);
  const isCovered = (code: number) =>
    code > 32 && ranges.some(([first, last]) => first <= code && code <= last);
  return String.fromCodePoint(...[...common, ...ends].filter(isCovered));
}

/** Draws a sample in `family`, with the style that selects `face`, and returns its metrics and pixels as text. */
function drawSample(document: Document, family: string, face: FontFace): string {
  const text = sampleFor(face);
  const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas") as HTMLCanvasElement;
  [canvas.width, canvas.height] = [SAMPLE_PX * 24, SAMPLE_PX * 1.5];
  const pen = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  const first = (descriptor: string) => descriptor.split(" ")[0];
  const stretch = /^[a-z]/.test(face.stretch) ? face.stretch : "";
  pen.font = `${first(face.style)} ${first(face.weight)} ${stretch} ${SAMPLE_PX}px ${quote(family)}, monospace`;
  pen.fillText(text, 0, SAMPLE_PX);
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = pen.measureText(text);
  const pixels = new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  const hash = pixels.reduce((sum, pixel) => (Math.imul(sum, 31) + (pixel >>> 24)) | 0, 0);
  return [width, fontBoundingBoxAscent, fontBoundingBoxDescent, hash].join();
}

/** Whether a face of the document draws as the font in `file` does. */
export async function drawsAs(document: Document, face: FontFace, file: Blob): Promise<boolean> {
  // A face made from bytes loads at once, and fires no loading event in the page.
  const probe = new FontFace(PROBE_FAMILY, await file.arrayBuffer(), face as FontFaceDescriptors);
  if (!(await probe.load().catch(() => undefined))) return false;
  document.fonts.add(probe);
  try {
    const probed = drawSample(document, PROBE_FAMILY, face);
    return probed === drawSample(document, familyOf(face), face);
  } finally {
    document.fonts.delete(probe);
  }
}
