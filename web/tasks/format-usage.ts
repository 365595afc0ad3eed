// Formats token counts and costs for display.
import { language } from "../i18n/language";

const COUNT = new Intl.NumberFormat(language);

export const formatCount = (count: number): string => COUNT.format(count);

const formatDollars = (usd: number, minimumFractionDigits: number): string =>
  Number(usd.toFixed(minimumFractionDigits)).toLocaleString(language, {
    style: "currency",
    currency: "USD",
    useGrouping: false,
    minimumFractionDigits,
  });

export function formatCost(usd: number): string {
  if (usd > 0 && usd < 0.0001) return `<${formatDollars(0.0001, 4)}`;
  return formatDollars(usd, usd > 0 && usd < 0.1 ? 4 : 2);
}
