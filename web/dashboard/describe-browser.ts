// Words a paired browser's state for the overview.
import type { BrowserSummary } from "../api/client";

interface Description {
  label: string;
  /** A badge's class. */
  tone: "" | "ok" | "warn" | "error";
  needsAttention: boolean;
}

const STATES: Record<BrowserSummary["state"], Description> = {
  online: { label: "Online", tone: "ok", needsAttention: false },
  offline: { label: "Offline", tone: "", needsAttention: false },
  unknown: { label: "Unknown", tone: "", needsAttention: false },
  expired: { label: "Pairing expired", tone: "error", needsAttention: true },
  revoked: { label: "Pairing revoked", tone: "error", needsAttention: true },
};

export function describeBrowser(summary: BrowserSummary | undefined): Description {
  const waiting = summary?.waiting;
  if (!waiting) return STATES[summary?.state ?? "unknown"];
  const label = waiting === 1 ? "1 request waits" : `${waiting} requests wait`;
  return { label, tone: "warn", needsAttention: true };
}
