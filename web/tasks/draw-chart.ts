// Draws a chart with Chart.js, in the page's colours. It is loaded on demand.

import { Chart, type ChartConfiguration, registerables } from "chart.js";
import { t } from "../i18n/messages";
import type { ChartSpec } from "./chart-spec";

Chart.register(...registerables);

/** Each stands out from both the light and the dark surface. */
const PALETTE = ["#e8622c", "#3b82d6", "#27a06b", "#a068d8", "#c9971a", "#d8568f", "#1fa3b3", "#7d8794"];
const MAX_RADIUS = 60;

const colorAt = (index: number) => PALETTE[index % PALETTE.length];

/** Draws the chart, and returns a function that destroys it. */
export function drawChart(canvas: HTMLCanvasElement, { type, data, options }: ChartSpec): () => void {
  const style = getComputedStyle(canvas);
  Chart.defaults.color = style.getPropertyValue("--muted");
  Chart.defaults.borderColor = style.getPropertyValue("--line");
  Chart.defaults.font.family = style.fontFamily;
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
  }));
  const axis = (name: "x" | "y") => {
    const { title, stacked } = options?.scales?.[name] ?? {};
    const isIndex = name === (options?.indexAxis ?? "x");
    return {
      stacked,
      title: { display: Boolean(title), text: title?.text },
      grid: { display: !isIndex },
      ticks: { maxRotation: 0, autoSkipPadding: 12 },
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
      indexAxis: options?.indexAxis ?? "x",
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
