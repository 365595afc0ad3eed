// Keeps /stats current from the server's event stream, and adds the globe and the charts.
import type { Schemas } from "../api/client";
import { type Places, startGlobe } from "../site/globe";
import { drawBarChart, lastDays } from "../ui/bar-chart";

const RECONNECT_MS = 5000;

type GroupCount = Schemas["GroupCount"];
type Day = Record<string, number> & { day_utc: string };
interface Update {
  global: Record<string, number | GroupCount[]>;
  days: Day[];
}

const queryAll = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];
const query = (selector: string) => document.querySelector(selector) as HTMLElement;
const { lang } = document.documentElement;
const { format } = new Intl.NumberFormat(lang, { useGrouping: true });
const countries = new Intl.DisplayNames(lang, { type: "region" });
const labels = query("#stats").dataset;
const feedBadge = query("#feed");
const canvas = query("canvas") as HTMLCanvasElement;
const days = new Map<string, Day>();
let rangeDays = 30;

function displayName(label: string): string {
  const [, country, division] = /^([A-Z]{2})(?:-(.+))?$/.exec(label) ?? [];
  if (country) return [division, countries.of(country)].filter(Boolean).join(", ");
  return (label === "Other" && labels.other) || (label === "unknown" && labels.unknown) || label;
}

function row(heading: string, values: number[]): HTMLElement {
  const tableRow = document.createElement("tr");
  tableRow.append(Object.assign(document.createElement("th"), { scope: "row", textContent: heading }));
  for (const value of values) tableRow.insertCell().textContent = format(value);
  return tableRow;
}

function showHistory(): void {
  const [charts, shown] = [queryAll("[data-chart]"), lastDays(rangeDays)];
  const valueOn = (day: string, chart: HTMLElement) => days.get(day)?.[chart.dataset.chart ?? ""] ?? 0;
  for (const chart of charts) {
    const points = shown.map((day): [string, number] => [day, valueOn(day, chart)]);
    drawBarChart(chart, points, format);
  }
  const active = shown.filter((day) => days.has(day)).reverse();
  const valuesOn = (day: string) => charts.map((chart) => valueOn(day, chart));
  query("#days").replaceChildren(...active.map((day) => row(day, valuesOn(day))));
}

const globe = fetch(canvas.dataset.places ?? "")
  .then((reply) => reply.json() as Promise<Places>)
  .then((places) => startGlobe(canvas, query(".globe button"), places));

async function show({ global, days: changed }: Update): Promise<void> {
  for (const cell of queryAll("[data-figure]"))
    cell.textContent = format(global[cell.dataset.figure ?? ""] as number);
  for (const body of queryAll("[data-shares]")) {
    const groups = global[body.dataset.shares ?? ""] as GroupCount[];
    body.replaceChildren(...groups.map(({ label, uniq }) => row(displayName(label), [uniq])));
  }
  for (const day of changed) days.set(day.day_utc, day);
  showHistory();
  const counts = new Map<string, number>();
  for (const { label, uniq } of global.active_regions as GroupCount[]) {
    const country = /^[A-Z]{2}\b/.exec(label)?.[0];
    if (country) counts.set(country, (counts.get(country) ?? 0) + uniq);
  }
  (await globe)(counts);
}

function listen(): void {
  const events = new EventSource("/api/public-stats/live");
  const setBadge = (tone: string, text = "") =>
    Object.assign(feedBadge, { className: `badge ${tone}`, textContent: text });
  events.onopen = () => setBadge("ok", feedBadge.dataset.on);
  events.onmessage = ({ data }) => show(JSON.parse(data));
  events.onerror = () => {
    setBadge("warn", feedBadge.dataset.off);
    // The browser gives up for good after a refusal, such as a proxy's during a restart.
    if (events.readyState === EventSource.CLOSED) setTimeout(listen, RECONNECT_MS);
  };
}

for (const button of queryAll("#ranges button") as HTMLButtonElement[]) {
  button.onclick = () => {
    rangeDays = Number(button.value);
    for (const other of queryAll("#ranges button")) other.ariaPressed = String(other === button);
    showHistory();
  };
}
for (const part of queryAll(".globe, .charts, #ranges")) part.hidden = false;
query(".history details").removeAttribute("open");
listen();
