// Shows the tokens and cost of model calls by day and model, as charts and a table.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { dateLocale } from "../../../../web/i18n/language";
import { Chart, DataTable } from "../../../../web/tasks/chart";
import type { ChartSpec } from "../../../../web/tasks/chart-spec";
import { formatCost, formatCount } from "../../../../web/tasks/format-usage";
import { Failure } from "../../../../web/ui/components";
import { useLoaded } from "../../../../web/ui/use-async";
import type { UsageDay } from "../../../background/features/history/usage";
import { rich, t } from "../../../i18n/messages";
import { selectProps } from "../../components/form";
import { worker } from "../../components/worker-client";

const PERIODS = {
  7: t("last-7-days"),
  30: t("last-30-days"),
  90: t("last-90-days"),
  365: t("last-365-days"),
};
/** How many models get their own colour. The less used ones are charted together as Others. */
const MAX_MODELS = 7;
const DAY_FORMAT = new Intl.DateTimeFormat(dateLocale, { month: "short", day: "numeric", timeZone: "UTC" });

type Metric = (row: UsageDay) => number;
const totalTokens: Metric = (row) => row.inputTokens + row.outputTokens;
const sum = (rows: UsageDay[], metric: Metric) => rows.reduce((total, row) => total + metric(row), 0);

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
  return unpriced === sum(rows, totalTokens) ? t("unknown") : t("at-least-cost", { cost: formatCost(cost) });
}

/** A bar chart of `metric` for each day, stacked by model. */
function dailyChart(text: string, days: string[], rows: UsageDay[], metric: Metric): ChartSpec {
  const byModel = [...Map.groupBy(rows, ({ model }) => model)].sort(
    ([, a], [, b]) => sum(b, totalTokens) - sum(a, totalTokens),
  );
  const others = byModel.splice(MAX_MODELS).flatMap(([, rows]) => rows);
  if (others.length > 0) byModel.push([t("others"), others]);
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

const TABLE_HEAD = [t("day"), t("model"), t("requests"), t("tokens-in"), t("tokens-out"), t("cost")];
const tableRow = (row: UsageDay): string[] => [
  row.day,
  `${row.model} (${row.provider})`,
  ...[row.requests, row.inputTokens, row.outputTokens].map(formatCount),
  formatTotalCost([row]),
];

export function UsageCard({ revision }: { revision: number }): JSX.Element {
  const { value, error } = useLoaded(() => worker.history.usage(), [revision]);
  const [period, setPeriod] = useState(30);
  const days = lastDays(period);
  const rows = value?.filter(({ day }) => days.includes(day)) ?? [];
  const unpriced = sum(rows, (row) => row.unpricedTokens);
  const totals = [
    [t("tokens"), formatCount(sum(rows, totalTokens))],
    [t("cost"), formatTotalCost(rows)],
    [t("requests"), formatCount(sum(rows, ({ requests }) => requests))],
  ];
  return (
    <section class="card stack">
      <div class="usage-head">
        <h2>{t("usage")}</h2>
        <select aria-label={t("period")} {...selectProps(PERIODS, period, setPeriod)} />
      </div>
      <Failure error={error} />
      {!error && rows.length === 0 && <p class="muted">{value ? t("usage-empty") : t("loading")}</p>}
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
          <Chart spec={dailyChart(t("tokens-a-day"), days, rows, totalTokens)} />
          {rows.some(({ costUsd }) => costUsd > 0) && (
            <Chart spec={dailyChart(t("us-dollars-a-day"), days, rows, ({ costUsd }) => costUsd)} />
          )}
          {unpriced > 0 && (
            <p class="hint">
              {rich("usage-unpriced", {
                count: formatCount(unpriced),
                link: <a href="#settings">{t("settings")}</a>,
              })}
            </p>
          )}
          <DataTable head={TABLE_HEAD} rows={rows.toReversed().map(tableRow)} />
        </>
      )}
    </section>
  );
}
