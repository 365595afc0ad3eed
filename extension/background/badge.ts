// Keeps the toolbar icon's badge and tooltip showing who watches, which agent works, and any recording.
import { effect } from "@preact/signals-core";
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
    const idleTitle = paused.value ? "FSB: sharing is stopped" : "FSB";
    const unwatchedTitle = running.value ? "FSB: recording" : idleTitle;
    const text = watcherNames.length ? String(watcherNames.length) : running.value ? "REC" : "";
    const title = watcherNames.length ? `FSB: watched by ${watcherNames.join(", ")}` : unwatchedTitle;
    const agentLine = working.value && `${working.value} is ${pause.value ? "paused" : "at work"}`;
    void chrome.action.setBadgeText({ text: agentLine ? `AI ${watcherNames.length || ""}`.trim() : text });
    void chrome.action.setTitle({ title: agentLine ? `${title}\n${agentLine}` : title });
  });
}
