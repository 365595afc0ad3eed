// The lines in which tools show a page, and the writer that builds them from text and controls.
import { ARIA_DIALOGS } from "../elements/popups";

/** Longer text continues on another line, so that a budget can cut between them. */
const MAX_LINE_CHARS = 800;
const LINE_PIECES = new RegExp(`.{1,${MAX_LINE_CHARS}}(?: |$)|.{1,${MAX_LINE_CHARS}}`, "gsu");
/** What a control counts for in a line's length. */
const CONTROL_CHARS = 40;
const MAX_BLANK_LINES = 20;

export const REGIONS = {
  // Fomantic's modals have no role.
  Dialog: `dialog,${ARIA_DIALOGS},.ui.modal`,
  // The title of a list's item may be a breadcrumb.
  Navigation: ":is(nav,[role=navigation]):not(:is(main,[role=main]) :is(li,tr,[role=row],[role=listitem]) *)",
  Header: "header:not(main *,article *,section *),[role=banner]",
  "Main Content": "main,[role=main]",
  Sidebar: "aside:not(main *,article *),[role=complementary]",
  Footer: "footer:not(main *,article *,section *),[role=contentinfo]",
};
export type Region = keyof typeof REGIONS;

export interface Control {
  element: Element;
  /** The role to show when the element has none. */
  kind: string;
  /** Whether its content follows it, in place of a name. */
  showsContent: boolean;
  /** The label that names it, and so is not repeated as text. Asking a field for its labels searches the page. */
  label?: Element;
  /** The names of the shapes that it joins in a diagram, if they were looked for among all the page's controls. */
  ends?: [string, string];
}

/** Where on the page a part of a line is. */
export interface Place {
  region: Region;
  element: Element;
}

export interface Line extends Place {
  /** `element` holds the first of them. */
  parts: (string | Control)[];
  /** Its distance from the viewport in pixels, or 0 within it. */
  distance: number;
  /** Set if the line is a placeholder for a frame's content. */
  frameId?: number;
  /** Set if it holds text whose white space is drawn as written. */
  isPreformatted?: boolean;
  isHeading?: boolean;
  /** Set for a table's row: the lines that explain it, which are the table's size and its column headers. */
  tableHead?: Line[];
  /** The few lines of the card, item or field that it belongs to, itself included. */
  group?: Line[];
}

/** Returns the text of a line that has no controls. */
export const lineText = ({ parts }: Line): string => parts.join("").trimEnd();

export const controlsIn = ({ parts }: Line): Control[] => parts.filter((part) => typeof part !== "string");

const sizeOf = (part: string | Control): number => (typeof part === "string" ? part.length : CONTROL_CHARS);

export const sizeOfLines = (lines: Line[]): number =>
  lines.flatMap(({ parts }) => parts).reduce((sum, part) => sum + sizeOf(part), 0);

function distanceOf(element: Element): number {
  let box = element.getBoundingClientRect();
  for (let at = element.parentElement; at && !box.width && !box.height; at = at.parentElement)
    box = at.getBoundingClientRect();
  // Distance above the viewport counts triple, since that part has probably been seen already.
  return Math.max(0, box.top - innerHeight, -3 * box.bottom, box.left - innerWidth, -box.right);
}

export const lineAt = ({ region, element }: Place, parts: Line["parts"]): Line => ({
  region,
  element,
  parts,
  distance: distanceOf(element),
});

/** Adds the parts of `next` to `line`, after `separator`. */
export function appendLine(line: Line, separator: string, next: Line): void {
  const last = line.parts.at(-1);
  if (typeof last === "string") line.parts.splice(-1, 1, last.trimEnd());
  line.parts.push(separator, ...next.parts);
  line.isPreformatted ||= next.isPreformatted;
  line.distance = Math.min(line.distance, next.distance);
}

/** Builds lines from a page's text and controls, which it is given in reading order. */
export class LineWriter {
  readonly lines: Line[] = [];
  /** Starts the next line, as a heading's or a list item's mark does. */
  prefix = "";
  #line: Line | undefined;
  #size = 0;
  /** Preformatted blank lines and indentation, which count only if text follows them. */
  #blankLines = 0;
  #indent = "";

  /** Adds text as CSS draws it. `whiteSpace` is the value of `white-space-collapse`. */
  addText(text: string, place: Place, whiteSpace = "collapse"): void {
    const isPreformatted = /^(preserve|break-spaces)$/.test(whiteSpace);
    for (const [index, row] of (whiteSpace === "collapse" ? [text] : text.split("\n")).entries()) {
      if (index > 0) this.addLineBreak();
      // A run of no-break spaces is indentation, in any font.
      const spaced = isPreformatted ? row : row.replace(/(\xa0{2,})|\s[^\S\xa0]*/g, (_, run) => run ?? " ");
      const isSpaceDrawn = isPreformatted || (this.#line && !this.#endsInSpace());
      const words = (isSpaceDrawn ? spaced : spaced.replace(/^ +/, "")).replaceAll("\xa0", " ");
      const pieces = words.length > MAX_LINE_CHARS ? words.match(LINE_PIECES) : [words];
      for (const piece of pieces ?? []) {
        if (!this.#line && !piece.trim()) this.#indent = (this.#indent + piece).slice(0, MAX_LINE_CHARS);
        else if (piece) this.#add(piece, place, isPreformatted);
      }
    }
  }

  addControl(control: Control, region: Region): void {
    this.#add(control, { region, element: control.element }, false);
  }

  /** Adds finished lines. */
  addLines(lines: Line[]): void {
    this.endLine();
    for (const line of lines) this.lines.push(line);
  }

  /** Ends the line, as the edge of a block does. */
  endLine(): void {
    this.#line = undefined;
    this.#indent = "";
  }

  /** Ends the line, or leaves a blank one, as `<br>` does. */
  addLineBreak(): void {
    if (!this.#line) this.#blankLines++;
    this.endLine();
  }

  /** Joins the lines from `start` on into one. */
  joinFrom(start: number): void {
    this.endLine();
    for (const next of this.lines.splice(start + 1)) appendLine(this.lines[start] as Line, " ", next);
  }

  #endsInSpace(): boolean {
    const last = this.#line?.parts.at(-1);
    return typeof last === "string" && last.endsWith(" ");
  }

  #add(part: string | Control, place: Place, isPreformatted: boolean): void {
    if (this.#line && this.#size > MAX_LINE_CHARS) this.endLine();
    if (!this.#line) {
      if (typeof part === "string" && !part.trim()) return;
      const isWithinCode = isPreformatted && this.lines.at(-1)?.isPreformatted;
      const blanks = "\n".repeat(isWithinCode ? Math.min(this.#blankLines, MAX_BLANK_LINES) : 0);
      this.#line = lineAt(place, [blanks + this.prefix + this.#indent]);
      this.lines.push(this.#line);
      [this.prefix, this.#size, this.#blankLines] = ["", 0, 0];
    }
    this.#line.parts.push(part);
    this.#line.isPreformatted ||= isPreformatted;
    this.#size += sizeOf(part);
  }
}
