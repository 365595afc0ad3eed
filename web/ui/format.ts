// Formats times, sizes and counts for display.

import { dateLocale, language } from "../i18n/language";
import { t } from "../i18n/messages";
import { DAY_MS } from "../util/time";

const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const TIME = new Intl.DateTimeFormat(dateLocale, { dateStyle: "medium", timeStyle: "short" });
const MEBIBYTES = new Intl.NumberFormat(language, { maximumFractionDigits: 1, useGrouping: false });

export const formatTime = (time: string | number): string => TIME.format(new Date(time));

/** Formats a time as "3 hours ago" or "in 2 days". */
export function relativeTime(time: string | number): string {
  const ms = new Date(time).getTime() - Date.now();
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size * 0.99);
  if (!unit) return ms > 0 ? t("within-a-minute") : t("just-now");
  return new Intl.RelativeTimeFormat(language).format(Math.round(ms / unit[1]), unit[0]);
}

export function formatDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function formatBytes(bytes: number): string {
  return bytes < 1 << 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${MEBIBYTES.format(bytes / (1 << 20))} MiB`;
}
