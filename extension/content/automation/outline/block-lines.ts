// Tidies the lines that one block of a page gave: joins a bar of controls, and drops a needless wrapper.
import { boxOf } from "../../../../web/mirror/box";
import { matches } from "../../../../web/mirror/dom";
import { flagsOf } from "../elements/describe-element";
import type { Clip } from "./clipping";
import { fills } from "./control-kinds";
import { controlsIn, type Line, type LineWriter, sizeOfLines } from "./lines";

/** Items that are side by side share a line, if their box is no taller and their text no longer than this. */
const MAX_BAR_PX = 72;
const MAX_BAR_CHARS = 600;
const MAX_GROUP_LINES = 6;
const HEADINGS = "h1,h2,h3,h4,h5,h6,legend,caption,[role=heading]";

interface Block {
  element: Element;
  writer: LineWriter;
  clip: Clip;
}

/** Relates the lines of a block, which begin at `start`: as a heading, as one bar of controls, or as a group. */
export function arrangeLines({ element, writer, clip }: Block, display: string, start: number): void {
  const count = writer.lines.length - start;
  if (count > Math.max(MAX_GROUP_LINES, element.childElementCount)) return;
  const lines = writer.lines.slice(start);
  const isHeading = matches(element, HEADINGS);
  const isBar =
    count > 1 &&
    (isHeading || (/flex|grid/.test(display) && !clip.style.flexDirection.startsWith("column"))) &&
    clip.box[3] - clip.box[1] <= MAX_BAR_PX &&
    lines.some((line) => controlsIn(line).length > 0) &&
    lines.every(
      ({ frameId, tableHead, isHeading, parts, region }) =>
        frameId === undefined && !tableHead && !isHeading && parts[0] !== "- " && region === lines[0]?.region,
    ) &&
    sizeOfLines(lines) <= MAX_BAR_CHARS;
  if (isBar) writer.joinFrom(start);
  if (isHeading) (lines[0] as Line).isHeading = true;
  if (isBar) (lines[0] as Line).group = undefined;
  else if (count > 1 && count <= MAX_GROUP_LINES) for (const line of lines) line.group ??= lines;
}

/** Removes a clickable or draggable box that has no name or state, and holds nothing but one control that fills it. */
export function dropWrapper({ element, writer, clip }: Block, start: number): void {
  const [own, next] = writer.lines.length - start <= 2 ? writer.lines.slice(start) : [];
  const parts = [own, next]
    .flatMap((line) => line?.parts ?? [])
    .filter((part) => typeof part !== "string" || part.trim());
  const [wrapper, inner] = parts;
  if (!own || parts.length !== 2 || typeof wrapper !== "object" || typeof inner !== "object") return;
  if (wrapper.element !== element || matches(element, "[aria-label],[aria-labelledby],[title]")) return;
  if (flagsOf(element).length > 0 || !fills(boxOf(inner.element.getBoundingClientRect()), clip.box)) return;
  if (next) writer.lines.splice(start, 1);
  else own.parts.splice(own.parts.indexOf(wrapper), 1);
}
