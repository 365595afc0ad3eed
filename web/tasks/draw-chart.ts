// Draws a chart with Chart.js, in the page's colours. It is loaded on demand.

import { Chart, type ChartConfiguration, registerables } from "chart.js";
import { t } from "../i18n/messages";
import { layOutBars } from "./bar-layout";
import type { ChartSpec } from "./chart-spec";

Chart.register(...registerables);

/** Each stands out from both the light and the dark surface. */
const PALETTE = ["#e8622c", "#3b82d6", "#27a06b", "#a068d8", "#c9971a", "#d8568f", "#1fa3b3", "#7d8794"];
const MAX_RADIUS = 60;
const OTHER_AXIS = { x: "y", y: "x" } as const;

const colorAt = (index: number) => PALETTE[index % PALETTE.length];

/** Returns a function that gives the width of a text in the font of the axes' labels. */
function labelMeasurer(): (text: string) => number {
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
  return (text) => context.measureText(text).width;
}

/** Draws the chart in its canvas's parent, whose height it may raise. Returns a function that destroys it. */
export function drawChart(canvas: HTMLCanvasElement, spec: ChartSpec): () => void {
  const { type, data, options } = spec;
  const plot = canvas.parentElement as HTMLElement;
  const style = getComputedStyle(canvas);
  Chart.defaults.color = style.getPropertyValue("--muted");
  Chart.defaults.borderColor = style.getPropertyValue("--line");
  Chart.defaults.font.family = style.fontFamily;
  const bars = layOutBars(spec, plot.clientWidth, labelMeasurer());
  plot.style.minHeight = `${bars?.height ?? 0}px`;
  const givenAxis = options?.indexAxis ?? "x";
  const indexAxis = bars?.indexAxis ?? givenAxis;
  const isTurned = indexAxis !== givenAxis;
  const isPieLike = /pie|doughnut|polarArea/.test(type);
  const datasets = data.datasets.map((dataset, index) => ({
    ...dataset,
    label: dataset.label ?? t("series-number", { number: index + 1 }),
    data: dataset.data.map((point) =>
      typeof point === "object" && point
        ? { ...point, r: Math.min(Math.abs(point.r ?? 3), MAX_RADIUS) }
        : point,
    ),
    backgroundColor: isPieLike
      ? dataset.data.map((_, slice) => colorAt(slice))
      : `${colorAt(index)}${type === "radar" ? "44" : ""}`,
    borderColor: isPieLike ? style.getPropertyValue("--surface") : colorAt(index),
    maxBarThickness: 48,
    ...(isTurned && { parsing: { xAxisKey: "y", yAxisKey: "x" } }),
  }));
  const axis = (name: "x" | "y") => {
    const { title, stacked } = options?.scales?.[isTurned ? OTHER_AXIS[name] : name] ?? {};
    const isIndex = name === indexAxis;
    const everyLabel = bars && { autoSkip: false, callback: (index: number) => bars.labels[index] };
    return {
      stacked,
      title: { display: Boolean(title), text: title?.text },
      grid: { display: !isIndex },
      ticks: { maxRotation: 0, autoSkipPadding: 12, ...(isIndex && everyLabel) },
    };
  };
  const radial =
    type === "radar" || type === "polarArea" ? { r: { ticks: { showLabelBackdrop: false } } } : {};
  const configuration = {
    type,
    data: { labels: [...data.labels], datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis,
      scales: isPieLike || type === "radar" ? radial : { x: axis("x"), y: axis("y") },
      plugins: {
        legend: {
          display: isPieLike || data.datasets.some(({ label }) => label),
          position: "bottom",
          labels: { boxWidth: 12 },
        },
      },
    },
  };
  const chart = new Chart(canvas, configuration as ChartConfiguration);
  return () => chart.destroy();
}
