// Renders a document for an agent, as a text snapshot with refs or as plain text.
import { localName } from "../../../web/mirror/dom";
import { toLine } from "../../../web/util/text";
import { focusedElement } from "../dom/shadow-roots";
import { attributeOf, fieldValue, flagsOf, labelOf, nameOf, roleOf } from "./describe-element";
import { scopeOf } from "./find";
import type { ByFrame } from "./frames";
import { type Control, type Line, lineText, outline, REGIONS } from "./outline";
import { hidePrivateText, safeTruncate } from "./privacy";
import { assignRefs, refOf } from "./refs";
import { scrollInfo } from "./scroll";

const MAX_OPTIONS = 30;
/** Characters reserved for the header, the section titles and the markers of what was left out. */
const RESERVED_CHARS = 600;
const REF_CHARS = 10;
const GAP = "[…]";

/** A piece of a line: text, or a control with its description. */
type Part = string | [Element, string];

const quote = (text: string, maxLength: number): string =>
  JSON.stringify(safeTruncate(text, maxLength).replaceAll("`", "'"));

function hrefOf(element: Element): string {
  const href = attributeOf(element, "href") ?? "";
  return /^(#?$|javascript:)/i.test(href) ? "" : href.replace(`${location.origin}/`, "/");
}

/** Returns a hint for an icon or unlabelled field: its id, name or rarest classes, as in `fa fa-trash`. */
function hintOf(element: Element, counts: Map<string, number>): string {
  const classes = [...element.classList];
  for (const name of classes)
    if (!counts.has(name)) counts.set(name, document.getElementsByClassName(name).length);
  const rarest = classes.toSorted((a, b) => (counts.get(a) ?? 0) - (counts.get(b) ?? 0)).slice(0, 2);
  const hint =
    element.getAttribute("id") ||
    element.getAttribute("name") ||
    classes.filter((name) => rarest.includes(name)).join(" ");
  return hint && `[hint:${safeTruncate(toLine(hint), 40).replace(/[`\]]/g, "")}]`;
}

function describeControl({ element, kind, showsContent }: Control, classCounts: Map<string, number>): string {
  const role = roleOf(element);
  const isNamedByContent = !element.hasAttribute("aria-label") && !element.hasAttribute("aria-labelledby");
  const isPlain = kind !== "control";
  const name = showsContent && isNamedByContent ? "" : nameOf(element) || (isPlain ? labelOf(element) : "");
  const words = [isPlain || !role ? kind : role, name && quote(name, 60)];
  if (!name && !showsContent) words.push(hintOf(element, classCounts));
  words.push(...flagsOf(element).map((flag) => `[${flag}]`));
  const [value, href] = [fieldValue(element), hrefOf(element)];
  if (value) words.push(`= ${quote(value, /^(input|select)$/.test(localName(element)) ? 40 : 400)}`);
  if (href) words.push(`href=${quote(href, 60)}`);
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options]
      .slice(0, MAX_OPTIONS)
      .map(({ label }) => quote(hidePrivateText(label, element), 40));
    words.push(`options=[${labels}${element.length > MAX_OPTIONS ? ",…" : ""}]`);
  }
  return words.filter(Boolean).join(" ");
}

/** Replaces each frame's placeholder line by that frame's text. */
function withFrames(lines: Line[], frames: ByFrame<string>, wrap: (text: string) => string): Line[] {
  return lines.flatMap((line) => {
    if (line.frameId === undefined) return line;
    const text = frames[line.frameId];
    return (text ? wrap(text).split("\n") : []).map((row) => ({ ...line, parts: [row] }));
  });
}

function header(): string {
  const { scrollY, pageHeight, atTop, atBottom } = scrollInfo();
  const percent = (pixels: number, of = innerHeight) => `${Math.round((100 * pixels) / Math.max(1, of))}%`;
  const focused = focusedElement();
  const facts = [
    `URL: ${safeTruncate(location.href, 200)}`,
    `Scroll: ${percent(scrollY, pageHeight - innerHeight)}`,
    atTop ? "atTop" : `Above: ${percent(scrollY)} content above`,
    atBottom ? "atBottom" : `Below: ${percent(pageHeight - innerHeight - scrollY)} content below`,
    `Viewport: ${innerWidth}x${innerHeight}`,
    ...(focused && refOf(focused) ? [`Focus: ${refOf(focused)}`] : []),
  ];
  return `# ${safeTruncate(toLine(document.title), 100)}\n> ${facts.join(" | ")}`;
}

/** Returns the lines nearest the viewport, up to `budget` characters. `isWhole` adds a header and regions. */
export async function snapshot(
  frames: ByFrame<string>,
  budget: number,
  isWhole: boolean,
  selector?: string,
): Promise<string> {
  const lines = withFrames(outline(scopeOf(selector), true), frames, (text) => `[frame]\n${text}\n[/frame]`);
  const rank = (line: Line) => (line.region === "Dialog" ? -1 : line.distance);
  const chosen = new Map<Line, Part[]>();
  const classCounts = new Map<string, number>();
  let remaining = budget - (isWhole ? RESERVED_CHARS : 0);
  for (const line of lines.toSorted((a, b) => rank(a) - rank(b))) {
    // Backticks mark controls, so a page's own text must not contain any.
    const text = (part: string) => (line.frameId === undefined ? part.replaceAll("`", "'") : part);
    const parts = line.parts.map(
      (part): Part =>
        typeof part === "string" ? text(part) : [part.element, describeControl(part, classCounts)],
    );
    remaining -= parts.reduce(
      (sum, part) => sum + (typeof part === "string" ? part.length : part[1].length + REF_CHARS + 2),
      2,
    );
    if (remaining < 0) break;
    chosen.set(line, parts);
  }
  const chosenParts = lines.flatMap((line) => chosen.get(line) ?? []);
  await assignRefs(chosenParts.flatMap((part) => (typeof part === "string" ? [] : [part[0]])));

  const writePart = (part: Part) => (typeof part === "string" ? part : ` \`${refOf(part[0])}: ${part[1]}\` `);
  const write = (some: Line[]) =>
    some
      .map((line) => toLine(chosen.get(line)?.map(writePart).join("") ?? GAP))
      .filter((row, index, rows) => row !== GAP || rows[index - 1] !== GAP)
      .join("\n");
  if (!isWhole) return write(lines);
  const sections = Object.keys(REGIONS).flatMap((region) => {
    const some = lines.filter((line) => line.region === region);
    return some.length ? `## ${region}\n${write(some)}` : [];
  });
  const left = lines.length - chosen.size;
  if (left) sections.push(`[${left} lines left out: scroll, or pass selector or max_chars]`);
  return [header(), ...sections].join("\n\n");
}

/** Returns the text in the viewport, or all of it with `isFull`. */
export function pageText(frames: ByFrame<string>, isFull: boolean, selector?: string): string {
  const lines = withFrames(outline(scopeOf(selector), false), frames, (text) => text);
  return lines
    .filter(({ distance }) => isFull || distance === 0)
    .map(lineText)
    .join("\n");
}
