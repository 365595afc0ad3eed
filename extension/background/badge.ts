// Keeps the toolbar icon's badge and tooltip showing who watches, which agent works, and any recording.
import { effect } from "@preact/signals-core";
import { t } from "../i18n/worker-messages";
import type { Recorder } from "./features/recording/recorder";
import type { Connection } from "./sharing/connection";
import type { Preferences } from "./sharing/preferences";
import type { Supervisor } from "./supervision/supervisor";

const BADGE_COLOR = "#c23a08";

export function showBadge(
  { paused }: Preferences,
  { watchers }: Connection,
  { running }: Recorder,
  { working, pause }: Supervisor,
): void {
  void chrome.action.setBadgeBackgroundColor({ color: BADGE_COLOR });
  void chrome.action.setBadgeTextColor({ color: "#fff" });
  effect(() => {
    const watcherNames = paused.value ? [] : watchers.value.map(({ name }) => name);
    const idleTitle = paused.value ? t("tooltip-stopped") : "FSB";
    const unwatchedTitle = running.value ? t("tooltip-recording") : idleTitle;
    const text = watcherNames.length ? String(watcherNames.length) : running.value ? "REC" : "";
    const title = watcherNames.length
      ? t("tooltip-watched", { names: watcherNames.join(", ") })
      : unwatchedTitle;
    const agentLine =
      working.value &&
      (pause.value
        ? t("tooltip-agent-paused", { agent: working.value })
        : t("tooltip-agent-working", { agent: working.value }));
    void chrome.action.setBadgeText({
      text: agentLine ? `${t("badge-agent")} ${watcherNames.length || ""}`.trim() : text,
    });
    void chrome.action.setTitle({ title: agentLine ? `${title}\n${agentLine}` : title });
  });
}
