// Makes an SVG file that a page refers into, such as a sprite, self-contained. In a mirror it has no address
// against which its own references could be resolved.
import { readDataUrl } from "../../util/bytes";

/** How many references of one file are inlined, those of the files that it names included. */
const MAX_REFERENCES = 200;
const XLINK = "http://www.w3.org/1999/xlink";
const OUTSIDE_REFERENCE = /href\s*=\s*["'](?!#|data:)/;
const REFERRING = "image, feImage, use";

const parse = (text: string) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;

/** Returns the file with its images as data URLs, and with the content of the files that its `use` names. */
export async function inlineSvgReferences(
  file: Blob,
  fileUrl: string,
  readImage: (url: string) => Promise<Blob | undefined>,
  readSvg: (url: string) => Promise<string | undefined>,
): Promise<Blob> {
  const text = await file.text();
  if (!OUTSIDE_REFERENCE.test(text)) return file;
  const root = parse(text);
  /** What the ids of each file start with, so that they do not clash. */
  const prefixes = new Map([[fileUrl, ""]]);
  const references = [...root.querySelectorAll(REFERRING)].map((element) => ({ element, base: fileUrl }));
  let count = 0;
  for (const { element, base } of references) {
    const href = element.getAttribute("href") ?? element.getAttributeNS(XLINK, "href") ?? "#";
    if (/^(#|data:)/.test(href)) continue;
    if (++count > MAX_REFERENCES) break;
    const [url = "", id = ""] = new URL(href, base).href.split("#");
    if (element.localName !== "use") {
      const image = await readImage(url);
      if (image) element.setAttribute("href", await readDataUrl(image));
      continue;
    }
    if (!prefixes.has(url)) {
      const prefix = `fsb${prefixes.size}-`;
      prefixes.set(url, prefix);
      const other = (await readSvg(url))?.replace(/\sid=["']|href=["']#|url\(["']?#/g, `$&${prefix}`);
      const definitions = root.appendChild(root.ownerDocument.createElementNS(root.namespaceURI, "defs"));
      if (other) definitions.append(parse(other));
      for (const inner of definitions.querySelectorAll(REFERRING))
        references.push({ element: inner, base: url });
    }
    element.setAttribute("href", `#${prefixes.get(url)}${id}`);
  }
  return new Blob([new XMLSerializer().serializeToString(root)], { type: "image/svg+xml" });
}
