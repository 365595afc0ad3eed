// Draws a chart with a bar for each day, and the value of the one under the pointer.
import { DAY_MS } from "../util/time";
import { appendSvg } from "./graph";

/** Lists the last `count` days as `YYYY-MM-DD` in UTC, ending today. */
export function lastDays(count: number): string[] {
  return Array.from({ length: count }, (_, i) =>
    new Date(Date.now() - (count - 1 - i) * DAY_MS).toISOString().slice(0, 10),
  );
}

/** Draws the chart after `figure`'s caption. Screen readers skip it, so the page needs a table too. */
export function drawBarChart(
  figure: Element,
  points: [day: string, value: number][],
  format: (value: number) => string,
): void {
  for (const old of figure.querySelectorAll(":scope > :not(figcaption)")) old.remove();
  const append = (parent: Element, tag: string, properties: Partial<HTMLElement>) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const max = Math.max(...points.map(([, value]) => value));
  const readout = append(figure, "p", { className: "chart-value" });
  const root = appendSvg(figure, "svg", {
    class: "chart",
    viewBox: `0 0 ${points.length} 100`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  });
  for (const [x, [, value]] of points.entries()) {
    const height = Math.max(2, (value / max) * 100);
    if (value > 0) appendSvg(root, "rect", { x: x + 0.1, y: 100 - height, width: 0.8, height });
  }
  const axis = append(figure, "p", { className: "chart-axis hint" });
  for (const point of [points[0], points.at(-1)]) append(axis, "span", { textContent: point?.[0] });
  const show = (index: number) => {
    const [day = "", value = 0] = points.at(index) ?? [];
    readout.textContent = format(value);
    append(readout, "small", { textContent: ` ${day}` });
  };
  show(-1);
  root.onpointerleave = () => show(-1);
  root.onpointermove = ({ clientX }) => {
    const { left, width } = root.getBoundingClientRect();
    show(Math.min(points.length - 1, Math.max(0, Math.floor(((clientX - left) / width) * points.length))));
  };
}
