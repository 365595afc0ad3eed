// Shows a chart, and the same data as a table.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/messages";
import { Failure } from "../ui/components";
import { useAction, useLoaded } from "../ui/use-async";
import type { ChartSpec } from "./chart-spec";
import { useDark } from "./use-dark";

export function Chart({ spec }: { spec: ChartSpec }): JSX.Element {
  const figure = useRef<HTMLElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { value: library, error: loadError } = useLoaded(() => import("./draw-chart"), []);
  const { act, error } = useAction();
  // Whether the labels fit under the bars depends on the width.
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([box]) => setWidth(Math.round(box?.contentRect.width ?? 0)));
    if (figure.current) observer.observe(figure.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    let destroy: (() => void) | undefined;
    void act(async () => {
      if (library && canvas.current && width > 0) destroy = library.drawChart(canvas.current, spec);
    });
    return () => destroy?.();
  }, [library, JSON.stringify(spec), useDark(), width]);
  const title = spec.options?.plugins?.title?.text;
  const failure = error ?? loadError;
  return (
    <figure class="figure" ref={figure}>
      {title && <figcaption dir="auto">{title}</figcaption>}
      <Failure error={failure && t("cannot-draw", { kind: "chart", reason: failure })} />
      <div class="plot" hidden={Boolean(failure)}>
        <canvas ref={canvas} role="img" aria-label={t("chart-title", { title: title ?? spec.type })} />
      </div>
    </figure>
  );
}

interface TableProps {
  head: string[];
  rows: string[][];
}

/** A table that is collapsed at first: the accessible form of a chart. */
export function DataTable({ head, rows }: TableProps): JSX.Element {
  return (
    <details class="disclosure">
      <summary>{t("show-as-table")}</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <div tabIndex={0}>
        <table>
          <thead>
            <tr>{head.map((name, index) => (name ? <th key={index}>{name}</th> : <td key={index} />))}</tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </details>
  );
}

/** Lays out a chart's data with a row for each label and a column for each series. */
export function chartTable({ data: { labels, datasets } }: ChartSpec): TableProps {
  const length = Math.max(...datasets.map(({ data }) => data.length));
  const cell = (point: unknown) =>
    Object.values(typeof point === "number" ? [point] : (point ?? {})).join(", ");
  return {
    head: ["", ...datasets.map(({ label }, index) => label ?? t("series-number", { number: index + 1 }))],
    rows: Array.from({ length }, (_, index) => [
      labels[index] ?? String(index + 1),
      ...datasets.map(({ data }) => cell(data[index])),
    ]),
  };
}
