// Renders a document for an agent, as a text snapshot with refs or as plain text.
import { toLine } from "../../../../web/util/text";
import { focusedElement } from "../../dom/shadow-roots";
import type { ScrollPosition } from "../actions/scroll";
import { scopeOf } from "../elements/find";
import type { ByFrame } from "../elements/frames";
import { safeTruncate } from "../elements/privacy";
import { assignRefs, refOf } from "../elements/refs";
import { ControlDescriber } from "../outline/describe-control";
import { type Control, controlsIn, type Line, lineText, REGIONS } from "../outline/lines";
import { outline } from "../outline/outline";

/** Characters reserved for the header, the section titles and the markers of what was left out. */
const RESERVED_CHARS = 600;
/** What a ref and the marks around it add to a control's description. */
const REF_CHARS = 12;
/** The share of the budget for rows that shapes outside the viewport may take. */
const FAR_SHAPES_SHARE = 0.1;
const GAP = "[…]";
const QUOTED_NAME = /^\w+ "((?:\\.|[^"])*)"/;

/** Writes the lines of one outline. It describes each control once, and only when asked. */
export class LineRenderer {
  readonly #describer: ControlDescriber;
  readonly #descriptions = new Map<Control, string>();

  constructor(lines: Line[]) {
    this.#describer = new ControlDescriber(lines.flatMap(controlsIn));
  }

  /** Returns about how many characters `write` gives. */
  lengthOf(line: Line): number {
    return this.plainText(line).length + REF_CHARS * controlsIn(line).length + 2;
  }

  /** Returns a line without refs. */
  plainText(line: Line): string {
    return this.#join(line, (control) => this.#describe(control));
  }

  namesIn(line: Line): string[] {
    return controlsIn(line).flatMap((control) => QUOTED_NAME.exec(this.#describe(control))?.[1] ?? []);
  }

  assignRefs(lines: Line[]): Promise<void> {
    return assignRefs(lines.flatMap(controlsIn).map(({ element }) => element));
  }

  /** Returns a line whose controls have been given refs. */
  write(line: Line): string {
    return this.#join(line, (control) => `\`${refOf(control.element)}: ${this.#describe(control)}\``);
  }

  #describe(control: Control): string {
    const description = this.#descriptions.get(control) ?? this.#describer.describe(control);
    this.#descriptions.set(control, description);
    return description;
  }

  #join({ parts, frameId, isPreformatted }: Line, writeControl: (control: Control) => string): string {
    // Backticks mark controls, so a page's own text loses them. Code loses only those that could pass for a mark.
    const backticks = isPreformatted ? /`(?=e\d+:)/g : /`/g;
    let [written, text] = ["", ""];
    const addText = () => {
      const safe = frameId === undefined ? text.replace(backticks, "'") : text;
      written += written && safe.trim() ? ` ${safe.trimStart()}` : safe;
      text = "";
    };
    for (const part of parts) {
      if (typeof part === "string") text += part;
      else {
        addText();
        written = `${written.trim() && `${written.trimEnd()} `}${writeControl(part)}`;
      }
    }
    addText();
    return written.trimEnd();
  }
}

/** Replaces each frame's placeholder line by that frame's text. */
function withFrames(lines: Line[], frames: ByFrame<string>, wrap: (text: string) => string): Line[] {
  return lines.flatMap((line) => {
    if (line.frameId === undefined) return line;
    const text = frames[line.frameId];
    return (text ? wrap(text).split("\n") : []).map((row) => ({ ...line, parts: [row] }));
  });
}

function header({ scrollY, pageHeight, viewHeight, atTop, atBottom }: ScrollPosition): string {
  const percent = (pixels: number, of = viewHeight) => `${Math.round((100 * pixels) / Math.max(1, of))}%`;
  const focused = focusedElement();
  const facts = [
    `URL: ${safeTruncate(location.href, 200)}`,
    `Scroll: ${atTop ? "0%" : atBottom ? "100%" : percent(scrollY, pageHeight - viewHeight)}`,
    atTop ? "atTop" : `Above: ${percent(scrollY)} content above`,
    atBottom ? "atBottom" : `Below: ${percent(pageHeight - viewHeight - scrollY)} content below`,
    `Viewport: ${innerWidth}x${innerHeight}`,
    ...(focused && refOf(focused) ? [`Focus: ${refOf(focused)}`] : []),
  ];
  return `# ${safeTruncate(toLine(document.title), 100)}\n> ${facts.join(" | ")}`;
}

/**
 * Picks the lines nearest the viewport that fit in `budget` characters, and gives their controls refs. A row
 * brings its table's header, and one outside the viewport must also fit in `rowBudget`. If that is less than
 * `budget`, few of a diagram's shapes outside the viewport are taken. `write` renders some of the lines,
 * with a marker for each run that was left out.
 */
export async function fitLines(lines: Line[], budget: number, rowBudget = budget) {
  const rank = (line: Line) => (line.region === "Dialog" ? -1 : line.distance);
  const [renderer, all, chosen] = [new LineRenderer(lines), new Set(lines), new Set<Line>()];
  let [remaining, takesRows] = [budget, true];
  let shapeBudget = rowBudget < budget ? rowBudget * FAR_SHAPES_SHARE : budget;
  for (const line of lines.toSorted((a, b) => rank(a) - rank(b))) {
    const isFarRow = line.tableHead && line.distance > 0 && line.region !== "Dialog";
    if (chosen.has(line) || (isFarRow && !takesRows)) continue;
    const isFarShape =
      line.distance > 0 &&
      line.element instanceof SVGElement &&
      controlsIn(line).length > 0 &&
      controlsIn(line).every(({ element }) => element instanceof SVGElement && element.ownerSVGElement);
    if (isFarShape && shapeBudget <= 0) continue;
    const length = renderer.lengthOf(line);
    if (length > budget) continue;
    if (length > remaining) break;
    if (isFarRow && budget - remaining + length > rowBudget) {
      takesRows = false;
      continue;
    }
    if (isFarShape) shapeBudget -= length;
    chosen.add(line);
    remaining -= length;
    for (const head of line.tableHead ?? []) {
      if (!all.has(head) || chosen.has(head) || renderer.lengthOf(head) > remaining) continue;
      chosen.add(head);
      remaining -= renderer.lengthOf(head);
    }
  }
  await renderer.assignRefs(lines.filter((line) => chosen.has(line)));
  const write = (some: Line[]) =>
    some
      .map((line) => (chosen.has(line) ? renderer.write(line) : GAP))
      .filter((row, index, rows) => row !== GAP || rows[index - 1] !== GAP)
      .join("\n");
  return { write, omitted: lines.length - chosen.size, fits: (line: Line) => chosen.has(line) };
}

/** Returns the lines nearest the viewport, up to `budget` characters. `position` adds a header and regions. */
export async function snapshot(
  frames: ByFrame<string>,
  budget: number,
  selector?: string,
  position?: ScrollPosition,
  rowBudget?: number,
): Promise<string> {
  const lines = withFrames(outline(scopeOf(selector), true), frames, (text) => `[frame]\n${text}\n[/frame]`);
  const { write, omitted } = await fitLines(lines, budget - (position ? RESERVED_CHARS : 0), rowBudget);
  if (!position) return write(lines);
  const sections = Object.keys(REGIONS).flatMap((region) => {
    const some = lines.filter((line) => line.region === region);
    return some.length ? `## ${region}\n${write(some)}` : [];
  });
  if (omitted) sections.push(`[${omitted} lines left out: scroll, or pass find, selector or max_chars]`);
  return [header(position), ...sections].join("\n\n");
}

/** Returns the text in the viewport, or all of it with `isFull`. `withValues` adds fields' values and pictures. */
export function pageText(frames: ByFrame<string>, isFull: boolean, withValues = false): string {
  const lines = withFrames(outline(document.documentElement, false, { withValues }), frames, (text) => text);
  const shown = lines.filter(({ distance }) => isFull || distance === 0);
  const wanted = new Set([...shown, ...shown.flatMap(({ tableHead = [] }) => tableHead)]);
  return lines
    .filter((line) => wanted.has(line))
    .map(lineText)
    .join("\n");
}
