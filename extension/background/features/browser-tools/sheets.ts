// Tools that fill and read a spreadsheet as a person would: by its name box, pasting and copying.
import { csvFormatRows, csvParseRows, tsvFormatRows, tsvParseRows } from "d3-dsv";
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import { hasCode, ToolError } from "../../../shared/errors";
import type { TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, MAX_TEXT_CHARS, text } from "../../dispatch/tool";
import { fill } from "./fill";
import { click, press } from "./input";

const NAME_BOX = "#t-name-box";
const MAX_CELLS = 50_000;
const MAX_ERRORS = 20;
/** How long pasted cells get to appear. */
const PASTE_WAIT_MS = 2000;
const LOOK_MS = 200;

interface Range {
  sheet: string | undefined;
  /** From 1. */
  column: number;
  row: number;
  cols: number;
  rows: number;
}

const columnOf = (letters: string): number =>
  [...letters.toUpperCase()].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
const lettersOf = (column: number): string =>
  column > 0 ? lettersOf(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : "";
const cellOf = ({ column, row }: Range, across = 0, down = 0): string =>
  `${lettersOf(column + across)}${row + down}`;
const nameOf = (range: Range): string =>
  range.rows * range.cols > 1
    ? `${cellOf(range)}:${cellOf(range, range.cols - 1, range.rows - 1)}`
    : cellOf(range);

/** Strict, since the name box makes a named range of any other word. */
function parseRange(typed: string): Range {
  const [, sheet, cells = ""] = /^(?:(.*)!)?(.*)$/s.exec(typed.trim()) ?? [];
  const [, left, top, right = left, bottom = top] =
    /^([a-z]{1,3})([1-9]\d{0,7})(?::([a-z]{1,3})([1-9]\d{0,7}))?$/i.exec(cells.replace(/[\s$]/g, "")) ?? [];
  if (!left || !right)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `“${typed}” is not a cell or range such as B2, A1:C9 or Costs!A1:C9.`,
    );
  const [a, b, c, d] = [columnOf(left), columnOf(right), Number(top), Number(bottom)];
  return {
    sheet: sheet?.trim().replace(/^'(.*)'$/s, (_, name: string) => name.replaceAll("''", "'")),
    ...{ column: Math.min(a, b), cols: Math.abs(a - b) + 1, row: Math.min(c, d), rows: Math.abs(c - d) + 1 },
  };
}

async function openSheet(page: TabHandle, { sheet, rows, cols }: Range): Promise<void> {
  if (rows * cols > MAX_CELLS)
    throw new ToolError("INVALID_ARGUMENTS", `That is ${rows * cols} cells, and the limit is ${MAX_CELLS}.`);
  await page
    .retry(() => page.ask(0, "locate", NAME_BOX), 1000)
    .catch((error: unknown) => {
      if (!hasCode(error, "ELEMENT_NOT_FOUND")) throw error;
      throw new ToolError("NOT_A_SHEET", "The page has no spreadsheet's name box.", {
        next: "Navigate to a Google Sheet.",
      });
    });
  if (sheet) await click(page, { frameId: 0, handle: await page.ask(0, "sheetTab", sheet) });
}

async function goTo(page: TabHandle, name: string): Promise<void> {
  await fill(page, NAME_BOX, name);
  await press(page, "Enter");
}

/** The selection, with its empty cells. */
async function copy(page: TabHandle, { rows, cols }: Range): Promise<string[][]> {
  const copied = await page.retry(() => page.ask(0, "copyCells"), PASTE_WAIT_MS);
  if (copied === undefined) throw new ToolError("SHEET_UNREADABLE", "The grid did not answer a copy.");
  const cells = tsvParseRows(copied);
  return Array.from({ length: rows }, (_, y) => Array.from({ length: cols }, (_, x) => cells[y]?.[x] ?? ""));
}

export const sheetTools = [
  defineTool({
    name: "fill_sheet",
    hasLongStockTimeout: true,
    group: "manual",
    description: "Paste CSV into the open Google Sheet, from a cell such as A1.",
    effect: "write",
    target: "page",
    timeoutMs: 110_000,
    input: {
      startCell: text(200),
      csvData: text(MAX_TEXT_CHARS),
      sheetName: z.optional(described(text(200), "The sheet tab to fill")),
    },
    async run({ startCell, csvData, sheetName }, { page }) {
      const cells = csvParseRows(csvData.replace(/^\ufeff|(?<![\r\n])[\r\n]+$/g, ""));
      if (!cells.length) throw new ToolError("INVALID_ARGUMENTS", "csvData has no cells.");
      const [start, rows] = [parseRange(startCell), cells.length];
      const cols = cells.reduce((most, { length }) => Math.max(most, length), 0);
      const range = { ...start, sheet: sheetName?.trim() || start.sheet, rows, cols };
      await openSheet(page, range);
      await goTo(page, cellOf(range));
      await page.retry(() => page.mutate(0, "pasteCells", tsvFormatRows(cells)), PASTE_WAIT_MS);
      await goTo(page, nameOf(range));
      // A sheet reformats what it is given, so only a cell that stays empty is known to have failed.
      const wanted = cells.flatMap((row, y) => row.flatMap((cell, x) => (cell.trim() ? { x, y, cell } : [])));
      const findEmpty = async () => {
        const now = await copy(page, range);
        return wanted.filter(({ x, y, cell }) => !now[y]?.[x] && !cell.startsWith("="));
      };
      let empty = await findEmpty();
      for (
        const deadline = Date.now() + PASTE_WAIT_MS;
        empty.length && Date.now() < deadline;
        empty = await findEmpty()
      )
        await abortable(page.signal, sleep(LOOK_MS));
      if (empty.length && empty.length === wanted.length)
        throw new ToolError("ELEMENT_NOT_EDITABLE", "The sheet took none of the cells.", {
          next: "Check that the sheet can be edited.",
        });
      const errors = empty.slice(0, MAX_ERRORS).map(({ x, y }) => `${cellOf(range, x, y)} is still empty`);
      return { range: nameOf(range), rows, cols, cellsFilled: wanted.length - empty.length, errors };
    },
  }),
  defineTool({
    name: "read_sheet",
    replay: { kind: "read" },
    group: "read",
    description: "Read a range of the open Google Sheet as CSV, such as A1:C9 or Costs!A1:C9.",
    // It types in the name box and moves the selection.
    effect: "write",
    target: "page",
    skipsChangeReport: true,
    input: { range: text(200) },
    async run(args, { page }) {
      const range = parseRange(args.range);
      await openSheet(page, range);
      await goTo(page, nameOf(range));
      return {
        range: nameOf(range),
        rows: range.rows,
        cols: range.cols,
        data: csvFormatRows(await copy(page, range)),
      };
    },
  }),
];
