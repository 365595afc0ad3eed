// The toolbar icon's badge and tooltip, which show when someone is watching or a tab is recorded.
import { effect } from "@preact/signals-core";
import type { Recorder } from "../recording/recorder";
import type { Choices } from "./choices";
import type { Connection } from "./connection";

const WATCHED_COLOR = "#c23a08";

export function showBadge({ paused }: Choices, { watchers }: Connection, { running }: Recorder): void {
  void chrome.action.setBadgeBackgroundColor({ color: WATCHED_COLOR });
  void chrome.action.setBadgeTextColor({ color: "#fff" });
  effect(() => {
    const names = paused.value ? [] : watchers.value.map(({ name }) => name);
    const idle = running.value ? "FSB: recording" : paused.value ? "FSB: sharing is stopped" : "FSB";
    void chrome.action.setBadgeText({
      text: names.length ? String(names.length) : running.value ? "REC" : "",
    });
    void chrome.action.setTitle({ title: names.length ? `FSB: watched by ${names.join(", ")}` : idle });
  });
}
