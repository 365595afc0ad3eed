// A chart, and the same figures as a table.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Failure } from "../ui/components";
import { useAction, useLoaded } from "../ui/use-async";
import type { ChartSpec } from "./chart-spec";
import { useDark } from "./use-dark";

export function Chart({ spec }: { spec: ChartSpec }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { value: library, error: unloaded } = useLoaded(() => import("./draw-chart"), []);
  const { act, error } = useAction();
  useEffect(() => {
    let remove: (() => void) | undefined;
    void act(async () => {
      if (library && canvas.current) remove = library.drawChart(canvas.current, spec);
    });
    return () => remove?.();
  }, [library, JSON.stringify(spec), useDark()]);
  const title = spec.options?.plugins?.title?.text;
  const failure = error ?? unloaded;
  return (
    <figure class="figure">
      {title && <figcaption dir="auto">{title}</figcaption>}
      <Failure error={failure && `The chart cannot be drawn: ${failure}`} />
      <div class="plot" hidden={Boolean(failure)}>
        <canvas ref={canvas} role="img" aria-label={`Chart: ${title ?? spec.type}`} />
      </div>
    </figure>
  );
}

interface TableProps {
  head: string[];
  rows: string[][];
}

export function DataTable({ head, rows }: TableProps): JSX.Element {
  return (
    <details class="figures">
      <summary>Show as a table</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <div tabIndex={0}>
        <table>
          <thead>
            <tr>{head.map((name, at) => (name ? <th key={at}>{name}</th> : <td key={at} />))}</tr>
          </thead>
          <tbody>
            {rows.map((row, at) => (
              <tr key={at}>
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

export function tableOf({ data: { labels, datasets } }: ChartSpec): TableProps {
  const length = Math.max(...datasets.map(({ data }) => data.length));
  const cell = (point: unknown) =>
    Object.values(typeof point === "number" ? [point] : (point ?? {})).join(", ");
  return {
    head: ["", ...datasets.map(({ label }, at) => label ?? `Series ${at + 1}`)],
    rows: Array.from({ length }, (_, at) => [
      labels[at] ?? String(at + 1),
      ...datasets.map(({ data }) => cell(data[at])),
    ]),
  };
}
