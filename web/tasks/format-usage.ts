// Formats token counts and costs for display.

const COUNT = new Intl.NumberFormat("en");

export const formatCount = (count: number): string => COUNT.format(count);

export function formatCost(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}
