// Formats times, sizes and counts for display.
import { DAY_MS } from "../util/time";

const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const formatTime = (time: string | number): string => TIME.format(new Date(time));

/** Formats a time as "3 hours ago" or "in 2 days". */
export function relativeTime(time: string | number): string {
  const ms = new Date(time).getTime() - Date.now();
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size * 0.99);
  if (!unit) return ms > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(ms / unit[1]), unit[0]);
}

export function formatDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function formatBytes(bytes: number): string {
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${Number((bytes / (1 << 20)).toFixed(1))} MiB`;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
