// Counts down to a deadline.
import { useEffect, useState } from "preact/hooks";
import { formatDuration } from "./format";

/** Returns the whole seconds left until the ISO time `deadline`, at least 0, and renders as that changes. */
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

/** Formats 65 as "1:05". */
export const formatCountdown = (seconds: number): string => formatDuration(seconds * 1000);
