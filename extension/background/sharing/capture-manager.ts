// Keeps a capture running on the tab that is watched and on the tab that is recorded, one for both
// when they are the same, and says what each is showing.

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import type { RecordingWriter } from "../../../web/recording/writer";
import type { SourceState } from "../../../web/relay/protocol/messages";
import type { Sink } from "../../../web/relay/source/publisher";
import type { TargetTab } from "../../shared/status";
import { isUrlShareable } from "../../shared/tab-policy";
import { whileSet } from "../platform/scoped";
import type { Connection } from "./connection";
import type { Preferences } from "./preferences";
import { captureTab, type TabCapture } from "./tab-capture";
import type { Tabs } from "./tabs";

/** A document can go away with no commit to follow (an error page, a crash), so look again after this. */
const FIRST_RETRY_MS = 300;
const LONGEST_RETRY_MS = 10_000;

type Progress = "loading" | "restricted" | TabCapture;

/** Where the capture of a recorded tab goes. */
interface RecordingSink {
  running: ReadonlySignal<{ tabId: number; writer: RecordingWriter } | undefined>;
  stop(): unknown;
}

export interface Following {
  state: ReadonlySignal<SourceState>;
  /** Set while the page is live. */
  capture: ReadonlySignal<TabCapture | undefined>;
}

function both(first: Sink, second: Sink): Sink {
  return {
    open(onStills) {
      const feeds = [first.open(onStills), second.open()] as const;
      return {
        keyframeId: feeds[0].keyframeId,
        send: (batch) => void feeds.map((feed) => feed.send(batch)),
        addAsset: async (...resource) =>
          void (await Promise.all(feeds.map((feed) => feed.addAsset(...resource)))),
      };
    },
  };
}

/** A change in anything that `sinkOf` reads ends the capture and starts another. */
function keepCapturing(
  preferences: Preferences,
  tabs: Tabs,
  tab: ReadonlySignal<number | null>,
  sinkOf: () => Sink | undefined,
): ReadonlySignal<Progress> {
  const commit = computed(() => tabs.commitCount(tab.value));
  const job = computed(() => {
    const sink = sinkOf();
    if (!sink || tab.value === null) return undefined;
    const { maskSelectors, blockSelectors } = preferences.settings.value;
    return {
      tabId: tab.value,
      commit: commit.value,
      rules: tabs.rules.value,
      privacy: { maskSelectors, blockSelectors },
      sink,
      progress: signal<Progress>("loading"),
    };
  });

  whileSet(job, ({ tabId, rules, privacy, sink, progress }, life) => {
    const attempt = (retryMs: number): void => {
      const capture = new AbortController();
      const signal = AbortSignal.any([life, capture.signal]);
      const end = (status: "loading" | "restricted") => {
        if (signal.aborted) return;
        capture.abort();
        progress.value = status;
        setTimeout(() => life.aborted || attempt(Math.min(retryMs * 2, LONGEST_RETRY_MS)), retryMs);
      };
      const onLive = (running: TabCapture) => {
        if (!signal.aborted) progress.value = running;
      };
      const onEndControl = () => void preferences.controlBlocked.save(true);
      const onGone = () => end("loading");
      // The first refusal may only mean that the document was replaced under the injection.
      captureTab(
        tabId,
        { sink, privacy, allows: (url) => isUrlShareable(url, rules), onLive, onGone, onEndControl },
        signal,
      ).catch(() => end(retryMs > FIRST_RETRY_MS ? "restricted" : "loading"));
    };
    attempt(FIRST_RETRY_MS);
  });
  return computed(() => job.value?.progress.value ?? "loading");
}

const idOf = (target: TargetTab | undefined): number | null =>
  target?.kind === "shareable" ? target.tabId : null;

function stateOf(target: TargetTab | undefined, progress: Progress): SourceState {
  const { kind = "shareable", url = "", title = "" } = target ?? {};
  const status = typeof progress === "string" ? progress : "live";
  return { status: kind === "shareable" ? status : kind, url, title };
}

export function manageCaptures(
  preferences: Preferences,
  connection: Connection,
  tabs: Tabs,
  recorder: RecordingSink,
): Following {
  const recorded = computed(() => recorder.running.value && tabs.describe(recorder.running.value.tabId));
  const watchedTab = computed(() =>
    connection.captureRequest.value && !preferences.paused.value ? idOf(tabs.target.value) : null,
  );
  const isSame = computed(() => watchedTab.value !== null && watchedTab.value === idOf(recorded.value));

  const watching = keepCapturing(preferences, tabs, watchedTab, () => {
    const publisher = connection.captureRequest.value && connection.publisher.value;
    const writer = isSame.value && recorder.running.value?.writer;
    return publisher && writer ? both(publisher, writer) : publisher;
  });
  const recordedTab = computed(() => (isSame.value ? null : idOf(recorded.value)));
  const recording = keepCapturing(preferences, tabs, recordedTab, () => recorder.running.value?.writer);
  effect(() => {
    const state = stateOf(recorded.value, (isSame.value ? watching : recording).value);
    const writer = recorded.value && recorder.running.value?.writer;
    untracked(() => (state.status === "no-tab" ? recorder.stop() : writer?.setState(state)));
  });

  const paused: SourceState = { status: "paused", url: "", title: "" };
  return {
    state: computed(() => (preferences.paused.value ? paused : stateOf(tabs.target.value, watching.value))),
    capture: computed(() => (typeof watching.value === "string" ? undefined : watching.value)),
  };
}
