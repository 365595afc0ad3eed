// Reads the table that a canvas holds for screen readers. Grids that draw on a canvas keep their text there.
import { hidePrivateText, privacyModeOf } from "../elements/privacy";
import { type Line, LineWriter, lineAt, type Place } from "./lines";
import { tableLines } from "./tables";

export const canvasTableOf = (element: Element): Element | null =>
  element instanceof HTMLCanvasElement ? element.querySelector("table,[role=grid],[role=table]") : null;

/** Returns the lines of a canvas's table. Its cells have no boxes, so they get no refs. */
export function canvasTableLines(canvas: Place): Line[] {
  const table = canvasTableOf(canvas.element);
  if (!table || privacyModeOf(table) === "block") return [];
  const { region, distance } = lineAt(canvas, []);
  const rows = [...table.querySelectorAll("tr,[role=row]")].map((row) => ({
    element: row,
    region,
    lines: [],
    cells: [...row.children].map((cell) => {
      const writer = new LineWriter();
      if (privacyModeOf(cell) !== "block") writer.addText(hidePrivateText(cell.textContent, cell), canvas);
      return { element: cell, lines: writer.lines };
    }),
  }));
  return tableLines({ element: table, region }, rows, true).map((line) => ({ ...line, distance }));
}
