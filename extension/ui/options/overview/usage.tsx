// Shows the tokens and cost of model calls by day and model, as charts and a table.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Chart, DataTable } from "../../../../web/tasks/chart";
import type { ChartSpec } from "../../../../web/tasks/chart-spec";
import { formatCost, formatCount } from "../../../../web/tasks/format-usage";
import { Failure } from "../../../../web/ui/components";
import { useLoaded } from "../../../../web/ui/use-async";
import type { UsageDay } from "../../../background/features/history/usage";
import { worker } from "../../components/worker-client";

const PERIOD_DAYS = [7, 30, 90, 365];
/** How many models get their own colour. The less used ones are charted together as Others. */
const MAX_MODELS = 7;
const DAY_FORMAT = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

const totalTokens = (row: UsageDay) => row.inputTokens + row.outputTokens;
const sum = (rows: UsageDay[], metric: (row: UsageDay) => number) =>
  rows.reduce((total, row) => total + metric(row), 0);

/** The last `length` dates as YYYY-MM-DD, ending today in the browser's time zone, as stored usage does. */
function lastDays(length: number): string[] {
  const now = new Date();
  const dayAt = (index: number) =>
    Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - length + 1 + index);
  return Array.from({ length }, (_, index) => new Date(dayAt(index)).toISOString().slice(0, 10));
}

function formatTotalCost(rows: UsageDay[]): string {
  const [cost, unpriced] = [sum(rows, ({ costUsd }) => costUsd), sum(rows, (row) => row.unpricedTokens)];
  if (unpriced === 0) return formatCost(cost);
  return unpriced === sum(rows, totalTokens) ? "Unknown" : `At least ${formatCost(cost)}`;
}

/** A bar chart of `metric` for each day, stacked by model. */
function dailyChart(
  text: string,
  days: string[],
  rows: UsageDay[],
  metric: (row: UsageDay) => number,
): ChartSpec {
  const byModel = [...Map.groupBy(rows, ({ model }) => model)].sort(
    ([, a], [, b]) => sum(b, totalTokens) - sum(a, totalTokens),
  );
  const others = byModel.splice(MAX_MODELS).flatMap(([, rows]) => rows);
  if (others.length > 0) byModel.push(["Others", others]);
  const datasets = byModel.map(([label, rows]) => ({
    label,
    data: days.map((day) => sum(rows, (row) => (row.day === day ? metric(row) : 0))),
  }));
  return {
    type: "bar",
    data: { labels: days.map((day) => DAY_FORMAT.format(new Date(day))), datasets },
    options: { plugins: { title: { text } }, scales: { x: { stacked: true }, y: { stacked: true } } },
  };
}

export function UsageCard({ revision }: { revision: number }): JSX.Element {
  const { value, error } = useLoaded(() => worker.history.usage(), [revision]);
  const [period, setPeriod] = useState(30);
  const days = lastDays(period);
  const rows = value?.filter(({ day }) => days.includes(day)) ?? [];
  const unpriced = sum(rows, (row) => row.unpricedTokens);
  const totals = [
    ["Tokens", formatCount(sum(rows, totalTokens))],
    ["Cost", formatTotalCost(rows)],
    ["Requests", formatCount(sum(rows, ({ requests }) => requests))],
  ];
  return (
    <section class="card stack">
      <div class="usage-head">
        <h2>Usage</h2>
        <select
          class="input"
          aria-label="Period"
          value={period}
          onChange={({ currentTarget }) => setPeriod(Number(currentTarget.value))}
        >
          {PERIOD_DAYS.map((days) => (
            <option key={days} value={days}>
              Last {days} days
            </option>
          ))}
        </select>
      </div>
      <Failure error={error} />
      {!error && rows.length === 0 && (
        <p class="muted">
          {value ? "No model was used in this time. Tokens and cost appear after a task." : "Loading…"}
        </p>
      )}
      {rows.length > 0 && (
        <>
          <dl class="totals">
            {totals.map(([name, figure]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{figure}</dd>
              </div>
            ))}
          </dl>
          <Chart spec={dailyChart("Tokens a day", days, rows, totalTokens)} />
          {rows.some(({ costUsd }) => costUsd > 0) && (
            <Chart spec={dailyChart("US dollars a day", days, rows, ({ costUsd }) => costUsd)} />
          )}
          {unpriced > 0 && (
            <p class="hint">
              {formatCount(unpriced)} tokens have no known price. You can give a model's price under{" "}
              <a href="#settings">Settings</a>.
            </p>
          )}
          <DataTable
            head={["Day", "Model", "Requests", "Tokens in", "Tokens out", "Cost"]}
            rows={rows
              .toReversed()
              .map((row) => [
                row.day,
                `${row.model} (${row.provider})`,
                ...[row.requests, row.inputTokens, row.outputTokens].map(formatCount),
                formatTotalCost([row]),
              ])}
          />
        </>
      )}
    </section>
  );
}
