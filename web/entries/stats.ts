// Keeps /stats current from the server's event stream, and adds the globe and the charts.
import { type Places, startGlobe } from "../site/globe";
import { drawBarChart, lastDays } from "../ui/bar-chart";

const REDIAL_MS = 5000;

interface Share {
  label: string;
  uniq: number;
}
type Day = Record<string, number> & { day_utc: string };
interface Update {
  global: Record<string, number | Share[]>;
  days: Day[];
}

const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];
const one = (selector: string) => document.querySelector(selector) as HTMLElement;
const { lang } = document.documentElement;
const { format } = new Intl.NumberFormat(lang, { useGrouping: true });
const countries = new Intl.DisplayNames(lang, { type: "region" });
const [words, feed, canvas] = [one("#stats").dataset, one("#feed"), one("canvas") as HTMLCanvasElement];
const days = new Map<string, Day>();
let range = 30;

function nameOf(label: string): string {
  const [, country, division] = /^([A-Z]{2})(?:-(.+))?$/.exec(label) ?? [];
  if (country) return [division, countries.of(country)].filter(Boolean).join(", ");
  return (label === "Other" && words.other) || (label === "unknown" && words.unknown) || label;
}

function row(heading: string, values: number[]): HTMLElement {
  const line = document.createElement("tr");
  line.append(Object.assign(document.createElement("th"), { scope: "row", textContent: heading }));
  for (const value of values) line.insertCell().textContent = format(value);
  return line;
}

function showHistory(): void {
  const [charts, shown] = [all("[data-chart]"), lastDays(range)];
  const figureOf = (day: string, chart: HTMLElement) => days.get(day)?.[chart.dataset.chart ?? ""] ?? 0;
  for (const chart of charts)
    drawBarChart(
      chart,
      shown.map((day) => [day, figureOf(day, chart)]),
      format,
    );
  const active = shown.filter((day) => days.has(day)).reverse();
  one("#days").replaceChildren(
    ...active.map((day) =>
      row(
        day,
        charts.map((chart) => figureOf(day, chart)),
      ),
    ),
  );
}

const globe = fetch(canvas.dataset.places ?? "")
  .then((reply) => reply.json() as Promise<Places>)
  .then((places) => startGlobe(canvas, one(".globe button"), places));

async function show({ global, days: changed }: Update): Promise<void> {
  for (const cell of all("[data-figure]"))
    cell.textContent = format(global[cell.dataset.figure ?? ""] as number);
  for (const body of all("[data-shares]")) {
    const shares = global[body.dataset.shares ?? ""] as Share[];
    body.replaceChildren(...shares.map(({ label, uniq }) => row(nameOf(label), [uniq])));
  }
  for (const day of changed) days.set(day.day_utc, day);
  showHistory();
  const counts = new Map<string, number>();
  for (const { label, uniq } of global.active_regions as Share[]) {
    const country = /^[A-Z]{2}\b/.exec(label)?.[0];
    if (country) counts.set(country, (counts.get(country) ?? 0) + uniq);
  }
  (await globe)(counts);
}

function listen(): void {
  const events = new EventSource("/api/public-stats/live");
  const say = (tone: string, text = "") =>
    Object.assign(feed, { className: `badge ${tone}`, textContent: text });
  events.onopen = () => say("ok", feed.dataset.on);
  events.onmessage = ({ data }) => show(JSON.parse(data));
  events.onerror = () => {
    say("warn", feed.dataset.off);
    // The browser gives up for good after a refusal, such as a proxy's during a restart.
    if (events.readyState === EventSource.CLOSED) setTimeout(listen, REDIAL_MS);
  };
}

for (const button of all("#ranges button") as HTMLButtonElement[]) {
  button.onclick = () => {
    range = Number(button.value);
    for (const other of all("#ranges button")) other.ariaPressed = String(other === button);
    showHistory();
  };
}
for (const part of all(".globe, .charts, #ranges")) part.hidden = false;
one(".history details").removeAttribute("open");
listen();
