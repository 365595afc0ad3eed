// What models have used, by day and model, as charts and as a table.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Chart, Figures } from "../../../../web/tasks/chart";
import type { ChartSpec } from "../../../../web/tasks/chart-spec";
import { formatCost, formatCount } from "../../../../web/tasks/format-usage";
import { Failure, useLoaded } from "../../../../web/ui/parts";
import type { UsageDay } from "../../../background/features/history/usage";
import { worker } from "../../components/worker-client";

const PERIODS = [7, 30, 90, 365];
/** The models after the most used ones share a colour. */
const MAX_MODELS = 7;
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

const tokensOf = (row: UsageDay) => row.inputTokens + row.outputTokens;
const sum = (rows: UsageDay[], of: (row: UsageDay) => number) =>
  rows.reduce((total, row) => total + of(row), 0);

/** Ending today in the browser's time zone, as the ledger's days do. */
function lastDays(length: number): string[] {
  const now = new Date();
  const dayAt = (at: number) => Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - length + 1 + at);
  return Array.from({ length }, (_, at) => new Date(dayAt(at)).toISOString().slice(0, 10));
}

function costOf(rows: UsageDay[]): string {
  const [cost, unpriced] = [sum(rows, ({ costUsd }) => costUsd), sum(rows, (row) => row.unpricedTokens)];
  if (unpriced === 0) return formatCost(cost);
  return unpriced === sum(rows, tokensOf) ? "Unknown" : `At least ${formatCost(cost)}`;
}

function chartOf(text: string, days: string[], rows: UsageDay[], of: (row: UsageDay) => number): ChartSpec {
  const byModel = [...Map.groupBy(rows, ({ model }) => model)].sort(
    ([, a], [, b]) => sum(b, tokensOf) - sum(a, tokensOf),
  );
  const others = byModel.splice(MAX_MODELS).flatMap(([, rows]) => rows);
  if (others.length > 0) byModel.push(["Others", others]);
  const datasets = byModel.map(([label, rows]) => ({
    label,
    data: days.map((day) => sum(rows, (row) => (row.day === day ? of(row) : 0))),
  }));
  return {
    type: "bar",
    data: { labels: days.map((day) => DAY.format(new Date(day))), datasets },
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
    ["Tokens", formatCount(sum(rows, tokensOf))],
    ["Cost", costOf(rows)],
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
          {PERIODS.map((days) => (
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
          <Chart spec={chartOf("Tokens a day", days, rows, tokensOf)} />
          {rows.some(({ costUsd }) => costUsd > 0) && (
            <Chart spec={chartOf("US dollars a day", days, rows, ({ costUsd }) => costUsd)} />
          )}
          {unpriced > 0 && (
            <p class="hint">
              {formatCount(unpriced)} tokens have no known price. You can give a model's price under{" "}
              <a href="#settings">Settings</a>.
            </p>
          )}
          <Figures
            head={["Day", "Model", "Requests", "Tokens in", "Tokens out", "Cost"]}
            rows={rows
              .toReversed()
              .map((row) => [
                row.day,
                `${row.model} (${row.provider})`,
                ...[row.requests, row.inputTokens, row.outputTokens].map(formatCount),
                costOf([row]),
              ])}
          />
        </>
      )}
    </section>
  );
}
