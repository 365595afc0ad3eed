// Tools that fill and read a spreadsheet as a person would: by its name box, pasting and copying.
import { csvFormatRows, csvParseRows, tsvFormatRows, tsvParseRows } from "d3-dsv";
import * as z from "zod/mini";
import { abortable, sleep } from "../../../../web/util/async";
import { hasCode, ToolError } from "../../../shared/errors";
import type { TabHandle } from "../../dispatch/tab-handle";
import { defineTool, described, MAX_TEXT_CHARS, text } from "../../dispatch/tool";
import { inspectField, setText } from "./fill";
import { pressKey } from "./key-input";
import { click } from "./mouse-input";

const NAME_BOX = "#t-name-box";
const MAX_CELLS = 50_000;
const MAX_ERRORS = 20;
/** How long pasted cells get to appear. */
const PASTE_WAIT_MS = 2000;
const POLL_MS = 200;

interface Range {
  sheet: string | undefined;
  /** From 1. */
  column: number;
  row: number;
  cols: number;
  rows: number;
}

const columnNumber = (letters: string): number =>
  [...letters.toUpperCase()].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
const columnLetters = (column: number): string =>
  column > 0
    ? columnLetters(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
    : "";
const cellName = ({ column, row }: Range, columnOffset = 0, rowOffset = 0): string =>
  `${columnLetters(column + columnOffset)}${row + rowOffset}`;
const rangeName = (range: Range): string =>
  range.rows * range.cols > 1
    ? `${cellName(range)}:${cellName(range, range.cols - 1, range.rows - 1)}`
    : cellName(range);

/** Parses a cell or a range. It is strict, since the name box makes a named range of any other word. */
function parseRange(input: string): Range {
  const [, sheet, cells = ""] = /^(?:(.*)!)?(.*)$/s.exec(input.trim()) ?? [];
  const [, left, top, right = left, bottom = top] =
    /^([a-z]{1,3})([1-9]\d{0,7})(?::([a-z]{1,3})([1-9]\d{0,7}))?$/i.exec(cells.replace(/[\s$]/g, "")) ?? [];
  if (!left || !right)
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `“${input}” is not a cell or range such as B2, A1:C9 or Costs!A1:C9.`,
    );

  return {
    sheet: sheet?.trim().replace(/^'(.*)'$/s, (_, name: string) => name.replaceAll("''", "'")),
    column: Math.min(columnNumber(left), columnNumber(right)),
    cols: Math.abs(columnNumber(left) - columnNumber(right)) + 1,
    row: Math.min(Number(top), Number(bottom)),
    rows: Math.abs(Number(top) - Number(bottom)) + 1,
  };
}

/** Checks that the page is a spreadsheet and the range within the limit, and opens the range's sheet. */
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
  if (sheet) await click(page, { frameId: 0, handle: await page.ask(0, "findSheetTab", sheet) });
}

async function selectRange(page: TabHandle, name: string): Promise<void> {
  await setText(page, await inspectField(page, NAME_BOX), name);
  await pressKey(page, "Enter");
}

/** Reads the selected cells, empty ones included. */
async function copySelection(page: TabHandle, { rows, cols }: Range): Promise<string[][]> {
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
      const start = parseRange(startCell);
      const rows = cells.length;
      const cols = cells.reduce((max, { length }) => Math.max(max, length), 0);
      const range = { ...start, sheet: sheetName?.trim() || start.sheet, rows, cols };
      await openSheet(page, range);
      await selectRange(page, cellName(range));
      await page.retry(() => page.mutate(0, "pasteCells", tsvFormatRows(cells)), PASTE_WAIT_MS);
      await selectRange(page, rangeName(range));
      // A sheet reformats what it is given, so only a cell that stays empty is known to have failed.
      const expected = cells.flatMap((row, y) =>
        row.flatMap((cell, x) => (cell.trim() ? { x, y, cell } : [])),
      );
      const findEmpty = async () => {
        const actual = await copySelection(page, range);
        return expected.filter(({ x, y, cell }) => !actual[y]?.[x] && !cell.startsWith("="));
      };
      let empty = await findEmpty();
      const deadline = Date.now() + PASTE_WAIT_MS;
      while (empty.length && Date.now() < deadline) {
        await abortable(page.signal, sleep(POLL_MS));
        empty = await findEmpty();
      }
      if (empty.length && empty.length === expected.length)
        throw new ToolError("ELEMENT_NOT_EDITABLE", "The sheet took none of the cells.", {
          next: "Check that the sheet can be edited.",
        });
      const errors = empty.slice(0, MAX_ERRORS).map(({ x, y }) => `${cellName(range, x, y)} is still empty`);
      return { range: rangeName(range), rows, cols, cellsFilled: expected.length - empty.length, errors };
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
      await selectRange(page, rangeName(range));
      const data = csvFormatRows(await copySelection(page, range));
      return { range: rangeName(range), rows: range.rows, cols: range.cols, data };
    },
  }),
];
