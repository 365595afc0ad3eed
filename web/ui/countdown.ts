// Counts down to a deadline.
import { useEffect, useState } from "preact/hooks";
import { formatDuration } from "./format";

/** Whole seconds left until the ISO time `deadline`, never below 0. Renders again as it changes. */
export function useCountdown(deadline: string): number {
  const [tick, setTick] = useState(0);
  const leftMs = Math.max(0, Date.parse(deadline) - Date.now()) || 0;
  useEffect(() => {
    if (leftMs === 0) return;
    const timer = setTimeout(() => setTick(tick + 1), leftMs % 1000 || 1000);
    return () => clearTimeout(timer);
  }, [leftMs, tick]);
  return Math.ceil(leftMs / 1000);
}

/** 65 becomes "1:05". */
export const formatCountdown = (seconds: number): string => formatDuration(seconds * 1000);
