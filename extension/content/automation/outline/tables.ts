// Writes the rows of an HTML table or an ARIA grid as lines, with each cell in its column.
import { matches } from "../../../../web/mirror/dom";
import { describeRanges } from "../elements/number-ranges";
import { appendLine, type Line, lineAt, type Place, sizeOfLines } from "./lines";

const MAX_COLUMNS = 1000;
/** A row with more than this in it lays out a page, and keeps its cells' lines. */
const MAX_ROW_CHARS = 2400;
const MAX_CELL_LINES = 12;
/** How many header rows are repeated with a row that is shown on its own. */
const MAX_HEADER_ROWS = 3;
const SAME_LINE_PX = 2;
const LEADING_HEADER_ROWS =
  "thead>*,:has(>[role=columnheader]):not([role=row]:not(:has(>[role=columnheader]))~*)";
const COLUMN_HEADERS = "th:not([scope=row],[role]),thead td,[role=columnheader]";

export interface Cell {
  element: Element;
  lines: Line[];
}

export interface Row extends Place {
  /** What the row holds outside its cells, such as its own ref. */
  lines: Line[];
  cells: Cell[];
  /** Set if its element holds the cells of every row. */
  isPlaced?: boolean;
}

/** Returns what an element is in a table, by its role, its tag or how it is displayed. */
export function tablePartOf(element: Element, tag: string, display: string) {
  const role = element.getAttribute("role") ?? "";
  if (tag === "table" || /^(table|grid|treegrid)$/.test(role)) return "table";
  if (tag === "tr" || role === "row" || display === "table-row") return "row";
  const isCell = /^t[dh]$/.test(tag) || /^(cell|gridcell|columnheader|rowheader)$/.test(role);
  return isCell || display === "table-cell" ? "cell" : undefined;
}

/** Whether a “row” has all the cells of a virtual grid, without roles and each at a position, as in react-virtualized. */
export const holdsPlacedCells = (row: Element): boolean =>
  matches(row, ":only-child") &&
  row.childElementCount > 1 &&
  !row.querySelector("td,th,[role=row],[role$=cell],[role$=header]") &&
  [...row.children].every((cell) => getComputedStyle(cell).position === "absolute");

/** Says in which directions placed cells fill only a part of the element that holds them. */
function roomBesideCells(rows: Row[]): { below?: boolean; across?: boolean } {
  const [first, last] = [rows[0]?.cells[0], rows.at(-1)?.cells.at(-1)];
  if (!rows[0]?.isPlaced || !first || !last) return {};
  const [whole, start, end] = [rows[0], first, last].map(({ element }) =>
    element.getBoundingClientRect(),
  ) as [DOMRect, DOMRect, DOMRect];
  return {
    below: whole.height > end.bottom - start.top + SAME_LINE_PX,
    across: whole.width > Math.max(start.right, end.right) - Math.min(start.left, end.left) + SAME_LINE_PX,
  };
}

const numberOf = (element: Element, name: string): number =>
  Number.parseInt(element.getAttribute(name) ?? "", 10) || 0;
/** A row may have no box, so its first cell tells where it is. */
const topOf = ({ cells, element }: Row): number => (cells[0]?.element ?? element).getBoundingClientRect().top;
const indexOf = ({ cells, element }: Row): number =>
  numberOf(element, "aria-rowindex") || (cells[0] ? numberOf(cells[0].element, "aria-rowindex") : 0);
const isHeaderRow = ({ cells }: Row): boolean =>
  cells.some(({ element }) => matches(element, COLUMN_HEADERS)) &&
  cells.every(({ element, lines }) => lines.length === 0 || matches(element, COLUMN_HEADERS));

/** Counts the rows above the data: the column headers, and any row of filters in the same container. */
function countHeaderRows(rows: Row[]): number {
  const [first, last] = [rows[0]?.element.parentElement, rows.at(-1)?.element.parentElement];
  const isFilterRow = ({ element }: Row) =>
    first !== last && element.parentElement === first && !element.textContent.trim();
  const count = rows.findIndex((row, at) => !isHeaderRow(row) && !(at > 0 && isFilterRow(row)));
  return count < 0 ? rows.length : count;
}

/** Sorts rows as they are drawn, and joins the pieces of a row whose pinned columns are in other containers. */
function inDrawnOrder(rows: Row[]): Row[] {
  const isIndexed = rows.every(indexOf);
  const [first, last] = [rows[0]?.element, rows.at(-1)?.element];
  // The browser draws one table's rows in order, wherever a sticky one happens to be.
  const isInOrder =
    first?.closest("table")?.contains(last ?? null) && getComputedStyle(first).display === "table-row";
  const measured = rows.map((row, at) => {
    // A header or a footer may stick while the other rows scroll past it.
    const section = matches(row.element, "tfoot>*") ? 2 : Number(!matches(row.element, LEADING_HEADER_ROWS));
    return {
      row,
      section,
      top: isInOrder ? at * SAME_LINE_PX : topOf(row),
      index: isIndexed ? indexOf(row) : 0,
    };
  });
  measured.sort((a, b) => a.section - b.section || a.index - b.index || a.top - b.top);
  return measured.reduce<Row[]>((joined, { row, top, index, section }, at) => {
    const [previous, last] = [measured[at - 1], joined.at(-1)];
    const isSameRow =
      previous?.index === index &&
      previous.section === section &&
      (index > 0 || Math.abs(previous.top - top) < SAME_LINE_PX) &&
      previous.row.element.parentElement !== row.element.parentElement;
    if (last && isSameRow) last.cells.push(...row.cells);
    else joined.push(row);
    return joined;
  }, []);
}

function cellsInDrawnOrder({ cells, element: row }: Row): Cell[] {
  if (cells.every(({ element }) => numberOf(element, "aria-colindex")))
    return cells.toSorted(
      (a, b) => numberOf(a.element, "aria-colindex") - numberOf(b.element, "aria-colindex"),
    );
  if (
    cells.every(({ element }) => element.parentElement === row) &&
    getComputedStyle(row).display === "table-row"
  )
    return cells;
  const boxes = new Map(cells.map((cell) => [cell, cell.element.getBoundingClientRect()]));
  const top = boxes.get(cells[0] as Cell)?.top ?? 0;
  const isMovable = (cell: Cell) =>
    Math.abs((boxes.get(cell)?.top ?? 0) - top) < SAME_LINE_PX &&
    getComputedStyle(cell.element).position !== "sticky";
  if (!cells.every(isMovable)) return cells;
  const direction = getComputedStyle(row).direction === "rtl" ? -1 : 1;
  return cells.toSorted((a, b) => direction * ((boxes.get(a)?.left ?? 0) - (boxes.get(b)?.left ?? 0)));
}

/** Returns each row's cells by column. A place that a span covers is left empty. */
function placeCells(rows: Row[]): (Cell | undefined)[][] {
  /** For each column, the first row that no cell from above covers. */
  let freeFrom: number[] = [];
  const placed = rows.map((row, at) => {
    if (matches(row.element, "tr") && row.element.parentElement !== rows[at - 1]?.element.parentElement)
      freeFrom = [];
    const cells = new Map<number, Cell>();
    let column = 0;
    for (const cell of cellsInDrawnOrder(row)) {
      const { element } = cell;
      const stated = numberOf(element, "aria-colindex");
      if (stated) column = cells.has(stated - 1) ? column : stated - 1;
      else while ((freeFrom[column] ?? 0) > at) column++;
      cells.set(column, cell);
      const isNative = element instanceof HTMLTableCellElement;
      const across = isNative ? element.colSpan : numberOf(element, "aria-colspan");
      const down = isNative ? element.rowSpan || rows.length : numberOf(element, "aria-rowspan");
      const end = column + Math.max(1, Math.min(across, MAX_COLUMNS));
      for (; column < end; column++) if (down > 1 && column < MAX_COLUMNS) freeFrom[column] = at + down;
    }
    return { cells, end: Math.max(column, freeFrom.findLastIndex((free) => free > at) + 1) };
  });
  // No cell starts in a column that a virtual grid has left out, or that only a span makes.
  const columns = [...new Set(placed.flatMap(({ cells }) => [...cells.keys()]))].sort((a, b) => a - b);
  return placed.map(({ cells, end }) =>
    columns
      .filter((column, at) => column < end && (at < MAX_COLUMNS || cells.has(column)))
      .map((column) => cells.get(column)),
  );
}

/** Returns a row as one line, or as several if its cells hold code, frames, tables or much text. */
function linesOfRow(row: Row, cells: (Cell | undefined)[], hasHeader: boolean): Line[] {
  const contents = cells.map((cell) => cell?.lines ?? []);
  const all = [...row.lines, ...contents.flat()];
  if (all.length === 0 || cells.length < 2) return all;
  const isBlock = (lines: Line[]) =>
    lines.length > MAX_CELL_LINES ||
    lines.some((line) => line.tableHead || (line.isPreformatted && lines.length > 1));
  const isOneLine = sizeOfLines(all) <= MAX_ROW_CHARS && !contents.some(isBlock);
  const lines = [...row.lines];
  let bars = "";
  for (const [column, content] of contents.entries()) {
    if (column > 0) bars += " |";
    for (const [at, line] of content.entries()) {
      const last = lines.at(-1);
      if (hasHeader && !line.isPreformatted && !line.tableHead)
        line.parts = line.parts.map((part) =>
          typeof part === "string" ? part.replaceAll("|", "\\|") : part,
        );
      const canJoin = last && last.frameId === undefined && !last.tableHead && !line.tableHead;
      const startsCode = line.isPreformatted && content.length > 1;
      if (line.frameId !== undefined) lines.push(line);
      else if (
        canJoin &&
        (isOneLine || (at === 0 && !startsCode && sizeOfLines([last, line]) <= MAX_ROW_CHARS))
      )
        appendLine(last, `${bars} `, line);
      else {
        if (canJoin) last.parts.push(bars);
        else if (bars) line.parts.unshift(`${bars.trimStart()} `);
        lines.push(line);
      }
      if (line.frameId === undefined) bars = "";
    }
  }
  const last = lines.at(-1);
  if (bars && last && last.frameId === undefined) appendLine(last, bars, { ...last, parts: [] });
  return lines;
}

/** Says how many rows a grid has, and which of them are in the page. `isPartial` is set if some are not. */
function describeSize(table: Element, rows: Row[], columns: number): { text: string; isPartial: boolean } {
  const room = roomBesideCells(rows);
  const stated = numberOf(table, "aria-rowcount") || (room.below ? -1 : 0);
  const statedColumns = numberOf(table, "aria-colcount");
  const [headers, total] = [countHeaderRows(rows), Math.max(stated, rows.length)];
  const count = stated < 0 ? "an unknown number of rows" : `${total} ${total === 1 ? "row" : "rows"}`;
  const missing = [
    (stated < 0 || total > rows.length) &&
      (rows.length > 0 && rows.every(indexOf)
        ? `rows ${describeRanges(rows.map(indexOf))}`
        : `${rows.length} rows`),
    statedColumns > columns ? `${columns} of ${statedColumns} columns` : room.across && "some columns",
  ].filter(Boolean);
  const header = headers > 0 ? `, including ${headers} header ${headers === 1 ? "row" : "rows"}` : "";
  const shown = missing.length > 0 ? `. Only ${missing.join(" and ")} are drawn: scroll for more` : "";
  return { text: `[${count}${header}${shown}]`, isPartial: missing.length > 0 };
}

/** Returns a table's lines. One that lacks rows or columns starts with its size, as any does with `showsSize`. */
export function tableLines(table: Place, unsorted: Row[], showsSize: boolean): Line[] {
  const rows = inDrawnOrder(unsorted);
  const placed = placeCells(rows);
  const columns = placed.reduce((most, { length }) => Math.max(most, length), 0);
  const { text, isPartial } = describeSize(table.element, rows, columns);
  const size = showsSize || isPartial ? [lineAt(table, [text])] : [];
  const headerCount = countHeaderRows(rows);
  const byRow = rows.map((row, at) => linesOfRow(row, placed[at] ?? [], headerCount > 0));
  const tableHead = [
    ...size,
    ...byRow
      .slice(0, Math.min(headerCount, MAX_HEADER_ROWS))
      .filter((_, at) => isHeaderRow(rows[at] as Row))
      .flat(),
  ];
  for (const [at, lines] of byRow.entries())
    if ((placed[at]?.length ?? 0) > 1) for (const line of lines) line.tableHead ??= tableHead;
  return [...size, ...byRow.flat()];
}
