// Words a paired browser's state for the overview.

import type { BrowserSummary } from "../api/client";
import { t } from "../i18n/messages";

interface Description {
  label: string;
  /** A badge's class. */
  tone: "" | "ok" | "warn" | "error";
  needsAttention: boolean;
}

const STATES: Record<BrowserSummary["state"], Description> = {
  online: { label: t("online"), tone: "ok", needsAttention: false },
  offline: { label: t("offline"), tone: "", needsAttention: false },
  unknown: { label: t("unknown"), tone: "", needsAttention: false },
  expired: { label: t("pairing-expired"), tone: "error", needsAttention: true },
  revoked: { label: t("pairing-revoked"), tone: "error", needsAttention: true },
};

export function describeBrowser(summary: BrowserSummary | undefined): Description {
  const waiting = summary?.waiting;
  if (!waiting) return STATES[summary?.state ?? "unknown"];
  const label = t("requests-wait", { count: waiting });
  return { label, tone: "warn", needsAttention: true };
}
