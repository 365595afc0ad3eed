// Lays out a bar chart so that every bar has its label: labels are wrapped, and bars lie down if they must.
import type { ChartSpec } from "./chart-spec";

/** A chart with more bars than this labels only some. Its table has them all. */
const MAX_LABELLED_BARS = 100;
const LINE_PX = 15;
const MIN_BAR_PX = 8;
const LABEL_GAP_PX = 8;
/** The room that the value axis takes beside upright bars, and with the legend below lying ones. */
const AXIS_WIDTH_PX = 60;
const AXIS_HEIGHT_PX = 80;
/** Chart.js gives an axis half of the chart at most, which includes its padding and title. */
const LABEL_SHARE = 0.36;
const MAX_LINES = { x: 2, y: 4 };

export interface BarLayout {
  indexAxis: "x" | "y";
  /** The lines of each label. */
  labels: string[][];
  /** The height that lying bars need, in pixels. */
  height?: number;
}

type Measure = (text: string) => number;

/** Breaks a text into lines of at most `width`, at spaces, and inside a word that is wider than a line. */
function wrap(text: string, width: number, measure: Measure): string[] {
  const pieces = text
    .split(/(?<=[\s/-])/)
    .flatMap((word) => (measure(word.trim()) > width ? [...word] : word));
  const lines = [""];
  for (const piece of pieces) {
    const longer = lines.at(-1) + piece;
    if (measure(longer.trim()) > width && lines.at(-1)) lines.push(piece);
    else lines[lines.length - 1] = longer;
  }
  return lines.map((line) => line.trim());
}

/** Drops the middle of a label that has too many lines, since labels tend to differ at their ends. */
const shorten = (lines: string[]): string[] =>
  lines.length > MAX_LINES.y
    ? [...lines.slice(0, MAX_LINES.y - 2), `…${lines.at(-2)}`, ...lines.slice(-1)]
    : lines;

/** Returns the layout at a width in pixels, or undefined for a chart that has no labelled bars or too many. */
export function layOutBars(
  { type, data: { labels, datasets }, options }: ChartSpec,
  width: number,
  measure: Measure,
): BarLayout | undefined {
  if (type !== "bar" || labels.length === 0 || labels.length > MAX_LABELLED_BARS) return undefined;
  const slot = (width - AXIS_WIDTH_PX) / labels.length - LABEL_GAP_PX;
  const upright = labels.map((label) => wrap(label, slot, measure));
  const fitsUpright =
    upright.every(({ length }) => length <= MAX_LINES.x) &&
    labels.every((label) => label.split(/\s/).every((word) => measure(word) <= slot));
  if (fitsUpright && options?.indexAxis !== "y") return { indexAxis: "x", labels: upright };

  const lying = labels.map((label) => shorten(wrap(label, width * LABEL_SHARE, measure)));
  const isStacked = options?.scales?.x?.stacked || options?.scales?.y?.stacked;
  const barsPx = (isStacked ? 1 : datasets.length) * MIN_BAR_PX;
  const rowPx = Math.max(barsPx, ...lying.map(({ length }) => length * LINE_PX)) + LABEL_GAP_PX;
  return { indexAxis: "y", labels: lying, height: labels.length * rowPx + AXIS_HEIGHT_PX };
}
