// Walks what a document draws, and turns it into lines of text with its controls in place.

import { maskText } from "../../../../web/mirror/capture/privacy";
import { isElement, localName, matches, nodeType } from "../../../../web/mirror/dom";
import { toLine } from "../../../../web/util/text";
import { isInjectedUi } from "../../dom/injected-ui";
import { renderedChildren, selfAndAncestors } from "../elements/boxes";
import { isEditor } from "../elements/describe-element";
import { CODE_INPUTS, EDITOR_DRAWING } from "../elements/editor-text";
import { frameIdOf } from "../elements/frames";
import { privacy, privacyModeOf } from "../elements/privacy";
import { safeTextOf } from "../elements/secret-occurrences";
import { arrangeLines, dropWrapper } from "./block-lines";
import { canvasTableLines } from "./canvas-table";
import { Clip } from "./clipping";
import {
  type Candidate,
  gridKindOf,
  hasListedField,
  isContainer,
  isRestyledField,
  kindOf,
} from "./control-kinds";
import { createCursorTest } from "./cursors";
import { drawnValueOf, MAX_NAME_CHARS, pictureTextOf } from "./describe-control";
import { controlsIn, type Line, LineWriter, lineAt, type Place, REGIONS, type Region } from "./lines";
import { holdsPlacedCells, type Row, tableLines, tablePartOf } from "./tables";

const MAX_DEPTH = 400;
const MAX_NODES = 300_000;
const CUT_NOTICE =
  "[The page is too large or too deeply nested to be read whole. Pass a selector for a part of it]";

const ANY_REGION = Object.values(REGIONS).join();
const UNRENDERED = /^(head|script|style|noscript|template|defs|title|desc|datalist)$/;

export interface OutlineOptions {
  /** Without controls, it also gives fields' values and pictures' alternative text. */
  withValues?: boolean;
  /** It also gives what overflows a box and cannot be scrolled to. */
  withClipped?: boolean;
  /** Tells which elements to leave out, with all that they hold. */
  skips?: (element: Element) => boolean;
}

/** What the walk knows about the element whose children it is visiting. */
interface Scope extends Place, Candidate {
  writer: LineWriter;
  isVisible: boolean;
  isMasked: boolean;
  /** Its text is a control's name, and is not repeated. */
  isName: boolean;
  whiteSpace?: string;
  /** The table whose rows are being collected. In a grid, cells get refs. */
  table?: { rows: Row[]; isGrid: boolean };
  row?: Row;
  cell?: Element;
  depth: number;
}

const childrenOf = (element: Element, tag: string): Iterable<Node> =>
  tag === "details" && !element.hasAttribute("open")
    ? element.querySelectorAll(":scope>summary")
    : renderedChildren(element);

/** Whether a field's name says all of its label. A longer label is cut there, so it stays as text too. */
const isNameOfField = (element: HTMLLabelElement): boolean =>
  !element.control?.matches("[aria-label],[aria-labelledby]") &&
  toLine(element.textContent).length <= MAX_NAME_CHARS &&
  hasListedField(element);

/** One walk over a part of the page. */
class Walk {
  /** The label of each field whose name says all of it. */
  readonly labels = new Map<Element, Element>();
  readonly #hasOwnCursor: (element: Element) => boolean;
  readonly #clippers = new Set<Element>();
  /** Set once the walk has left something out at one of its bounds. */
  isCut = false;
  #visited = 0;

  constructor(
    readonly withControls: boolean,
    readonly options: OutlineOptions,
  ) {
    this.#hasOwnCursor = withControls ? createCursorTest() : () => false;
  }

  visit(node: Node, outer: Scope): void {
    if (++this.#visited > MAX_NODES || outer.depth > MAX_DEPTH) this.isCut = true;
    else if (isElement(node)) this.#visitElement(node, outer);
    else if (nodeType(node) === Node.TEXT_NODE) this.#visitText(node as Text, outer);
  }

  #visitText(node: Text, scope: Scope): void {
    if (!scope.isVisible || scope.isName) return;
    const text = safeTextOf(node);
    const words = text.trim();
    if (words && !scope.clip.showsText(node)) {
      // A cell that draws only an icon tells screen readers what it means.
      const standsForIcon = !scope.clip.inner.clipper && scope.cell?.textContent.trim() === words;
      if (!standsForIcon || !Clip.of(scope.cell as Element).isShown) return void this.#markClipped(scope);
    }
    scope.whiteSpace ??= scope.clip.style.getPropertyValue("white-space-collapse");
    scope.writer.addText(scope.isMasked ? maskText(text) : text, scope, scope.whiteSpace);
  }

  /** Says once for each box that it cuts off some of its text. */
  #markClipped({ clip, writer, region }: Scope): void {
    const { clipper } = clip.inner;
    if (!clipper || !this.withControls || this.#clippers.has(clipper)) return;
    this.#clippers.add(clipper);
    if (clipper.scrollHeight > clipper.clientHeight || clipper.scrollWidth > clipper.clientWidth)
      writer.addControl({ element: clipper, kind: "clipped", showsContent: true }, region);
  }

  #visitElement(element: Element, outer: Scope): void {
    const tag = localName(element);
    if (UNRENDERED.test(tag) || isInjectedUi(element) || this.options.skips?.(element)) return;
    const style = getComputedStyle(element);
    const display = style.getPropertyValue("display");
    if (display === "none") return;
    const part = tablePartOf(element, tag, display);
    const privacyMode = privacy.privacyModeOf(element);
    if (privacyMode === "block")
      return void (part === "cell" && outer.row?.cells.push({ element, lines: [] }));
    const { withControls, options } = this;
    // An editor's lines are read as its value.
    if (
      (withControls || options.withValues) &&
      element.hasAttribute("class") &&
      matches(element, EDITOR_DRAWING)
    )
      return;

    // A grid scrolls its header and its pinned columns by script.
    const keepsOverflow = options.withClipped || !!outer.table;
    const scope: Scope = {
      ...outer,
      element,
      clip: new Clip(element, style, display, outer.clip, keepsOverflow),
      isVisible: style.getPropertyValue("visibility") === "visible",
      cursor: withControls && !outer.isInControl ? style.getPropertyValue("cursor") : "",
      isMasked: outer.isMasked || !!privacyMode,
      isMenu: false,
      whiteSpace: undefined,
      depth: outer.depth + 1,
    };
    if (scope.region !== "Dialog" && matches(element, ANY_REGION))
      scope.region =
        (Object.keys(REGIONS) as Region[]).find((name) => matches(element, REGIONS[name])) ?? scope.region;
    if (part === "row" && scope.table && holdsPlacedCells(element)) this.#visitPlacedCells(scope);
    else if (part === "row") this.#visitRow(scope, outer, tag);
    else if (part === "cell" && outer.row) this.#visitCell(scope, outer, tag);
    else if (part === "table" && (!outer.table || outer.row)) this.#visitTable(scope, outer, tag);
    else this.#visitBox(scope, outer, tag, display);
  }

  #visitTable(scope: Scope, outer: Scope, tag: string): void {
    const { element, writer } = scope;
    const isGrid =
      this.withControls && matches(element, "[role=grid],[role=treegrid],[role=table]:not(table)");
    const rows: Row[] = [];
    Object.assign(scope, { table: { rows, isGrid }, row: undefined, cell: undefined });
    writer.endLine();
    this.#visitContent(scope, tag, isGrid ? "grid" : this.#kindOf(scope, outer));
    if (scope.isVisible && scope.clip.isShown) writer.addLines(tableLines(scope, rows, isGrid));
    else
      writer.addLines(rows.flatMap(({ lines, cells }) => [...lines, ...cells.flatMap((cell) => cell.lines)]));
  }

  #visitRow(scope: Scope, outer: Scope, tag: string): void {
    const { element, region, table } = scope;
    const isGrid = table?.isGrid ?? (this.withControls && matches(element, "[role=row]:not(tr)"));
    scope.writer = new LineWriter();
    scope.row = { element, region, lines: scope.writer.lines, cells: [] };
    scope.table = table ?? { rows: [], isGrid };
    scope.table.rows.push(scope.row);
    // A cell that is cut off at the side must not read as empty.
    scope.clip.showFullWidth();
    const hasCells = isGrid && element.querySelector("td,th,[role$=cell],[role$=header]");
    this.#visitContent(scope, tag, hasCells ? gridKindOf(element, "row") : this.#kindOf(scope, outer));
    if (!table) outer.writer.addLines(tableLines(scope, scope.table.rows, false));
  }

  #visitPlacedCells(scope: Scope): void {
    const { element, region, table } = scope;
    scope.clip.showFullWidth();
    const rows = Map.groupBy(element.children, (cell) => Math.round(cell.getBoundingClientRect().top));
    for (const children of rows.values()) {
      const cells = children.map((cell) => {
        const writer = new LineWriter();
        this.visit(cell, { ...scope, writer, table: undefined, row: undefined, cell });
        return { element: cell, lines: writer.lines };
      });
      table?.rows.push({ element, region, lines: [], cells, isPlaced: true });
    }
  }

  #visitCell(scope: Scope, outer: Scope, tag: string): void {
    const { element } = scope;
    const writer = new LineWriter();
    outer.row?.cells.push({ element, lines: writer.lines });
    Object.assign(scope, { writer, table: undefined, row: undefined, cell: element });
    const kind = outer.table?.isGrid ? gridKindOf(element, "cell") : this.#kindOf(scope, outer);
    this.#visitContent(scope, tag, kind);
  }

  #visitBox(scope: Scope, outer: Scope, tag: string, display: string): void {
    const { writer } = scope;
    if (tag === "br") return void writer.addLineBreak();
    const kind = this.#kindOf(scope, outer);
    // Each shape of a diagram has a line, which its parts share.
    const isShape =
      !!kind &&
      (tag === "g" || (/^(path|line|polyline)$/.test(tag) && !outer.isName && !!outer.element.closest("g")));
    const isBlock = isShape || !(outer.isName || /^(inline|contents|ruby)/.test(display));
    if (isBlock) writer.endLine();
    const isMarked = this.withControls && (/^h[1-6]$/.test(tag) || (tag === "li" && isBlock));
    if (isMarked)
      writer.prefix = tag === "li" ? "- " : `${"#".repeat(Math.min(6, Math.max(3, Number(tag[1]) + 1)))} `;
    const start = writer.lines.length;
    this.#visitContent(scope, tag, kind);
    if (isMarked) writer.prefix = "";
    if (!isBlock) return;
    writer.endLine();
    if (this.withControls && writer.lines.length > start) arrangeLines(scope, display, start);
  }

  #kindOf(scope: Scope, outer: Scope): string | undefined {
    return this.withControls ? kindOf(scope, outer, this.#hasOwnCursor(scope.element)) : undefined;
  }

  /** Writes an element as a frame, a control, a picture or a value, and then its children unless that says all. */
  #visitContent(scope: Scope, tag: string, kind: string | undefined): void {
    const { element, writer, clip, region } = scope;
    const isShown = scope.isVisible && (clip.isShown || isRestyledField(clip));
    let isLeaf = /^(select|textarea|input|i?frame|video|audio|canvas|progress|meter)$/.test(tag);
    const frameId =
      isShown && !scope.isMasked && /^(i?frame|object)$/.test(tag) ? frameIdOf(element) : undefined;
    if (frameId !== undefined && element.clientHeight > 1)
      writer.addLines([{ ...lineAt(scope, []), frameId }]);

    const start = writer.lines.length;
    if (kind === "clickable" && /^(ul|ol|menu|tbody)$/.test(tag) && element.childElementCount > 1)
      scope.isMenu = true;
    else if (kind && isShown) {
      const isField = isLeaf || isEditor(element) || matches(element, CODE_INPUTS);
      const hasContent = !isField && isContainer(element, kind, this.#hasOwnCursor);
      // The text of a group of shapes names it, wherever in the group that is.
      scope.isName ||= hasContent && tag === "g" && toLine(element.textContent).length <= MAX_NAME_CHARS;
      writer.addControl(
        { element, kind, showsContent: hasContent && !(scope.isName && tag === "g") },
        region,
      );
      isLeaf = !hasContent;
      scope.control = { element, kind, clip };
      scope.isInControl ||=
        kind === "control" && !matches(element, "[role=treeitem],[role=combobox],[role=listbox]");
    } else if (isShown) isLeaf = this.#addDescription(scope) || isLeaf;
    if (tag === "canvas" && isShown) writer.addLines(canvasTableLines(scope));
    if (isLeaf || (clip.overflow && clip.style.getPropertyValue("content-visibility") === "hidden")) return;
    const field = this.withControls && element instanceof HTMLLabelElement && element.control;
    if (field && !this.labels.has(field) && isNameOfField(element)) {
      this.labels.set(field, element);
      scope.isName = true;
    }
    for (const child of childrenOf(element, tag)) this.visit(child, scope);
    if ((kind === "clickable" || kind === "draggable") && scope.control?.element === element)
      dropWrapper(scope, start);
  }

  /** Writes a picture's alternative text, or a field's value. Returns whether that stands for its children too. */
  #addDescription(scope: Scope): boolean {
    const { element, writer } = scope;
    const { withValues } = this.options;
    const picture =
      (this.withControls || withValues || scope.cell) && !scope.isName && pictureTextOf(element);
    if (picture) writer.addText(` ![${picture}] `, scope);
    const value = withValues ? drawnValueOf(element) : undefined;
    if (value === undefined) return false;
    const isMultiline = value.includes("\n");
    if (isMultiline) writer.endLine();
    writer.addText(isMultiline ? value : ` ${value} `, scope, isMultiline ? "preserve" : "collapse");
    if (isMultiline) writer.endLine();
    return true;
  }
}

/** Returns the lines under `root`. Without `withControls`, controls give only their text. */
export function outline(root: Element, withControls: boolean, options: OutlineOptions = {}): Line[] {
  const [, parent] = options.withClipped ? [] : selfAndAncestors(root);
  const writer = new LineWriter();
  const walk = new Walk(withControls, options);
  walk.visit(root, {
    region: "Main Content",
    element: root,
    writer,
    clip: Clip.of(parent ?? document.documentElement),
    isVisible: false,
    cursor: "",
    isMasked: privacyModeOf(root) !== undefined,
    isName: false,
    isInControl: false,
    // Every scope has the same fields, which makes copying one much quicker.
    isMenu: false,
    whiteSpace: undefined,
    control: undefined,
    table: undefined,
    row: undefined,
    cell: undefined,
    depth: 0,
  });
  if (walk.isCut) writer.addLines([lineAt({ region: "Main Content", element: root }, [CUT_NOTICE])]);
  for (const control of writer.lines.flatMap(controlsIn)) control.label = walk.labels.get(control.element);
  return writer.lines;
}
