// The toolbar icon's badge and tooltip, which show when someone is watching, an agent is at work or a tab is recorded.
import { effect } from "@preact/signals-core";
import type { Recorder } from "./features/recording/recorder";
import type { Connection } from "./sharing/connection";
import type { Preferences } from "./sharing/preferences";
import type { Supervisor } from "./supervision/supervisor";

const WATCHED_COLOR = "#c23a08";

export function showBadge(
  { paused }: Preferences,
  { watchers }: Connection,
  { running }: Recorder,
  { working, pause }: Supervisor,
): void {
  void chrome.action.setBadgeBackgroundColor({ color: WATCHED_COLOR });
  void chrome.action.setBadgeTextColor({ color: "#fff" });
  effect(() => {
    const names = paused.value ? [] : watchers.value.map(({ name }) => name);
    const idle = running.value ? "FSB: recording" : paused.value ? "FSB: sharing is stopped" : "FSB";
    const text = names.length ? String(names.length) : running.value ? "REC" : "";
    const title = names.length ? `FSB: watched by ${names.join(", ")}` : idle;
    const agent = working.value && `${working.value} is ${pause.value ? "paused" : "at work"}`;
    void chrome.action.setBadgeText({ text: agent ? `AI ${names.length || ""}`.trim() : text });
    void chrome.action.setTitle({ title: agent ? `${title}\n${agent}` : title });
  });
}
