// Keeps a capture running on the watched tab and on the recorded tab, and reports the state of each.
// One capture serves both when they are the same tab.

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import type { RecordingWriter } from "../../../web/recording/writer";
import type { SourceState } from "../../../web/relay/protocol/messages";
import type { Sink } from "../../../web/relay/source/publisher";
import type { TargetTab } from "../../shared/status";
import { isUrlShareable } from "../../shared/tab-policy";
import { whileSet } from "../platform/scoped";
import type { Connection, LinkHolder } from "./connection";
import type { Preferences } from "./preferences";
import { captureTab, type TabCapture } from "./tab-capture";
import type { Tabs } from "./tabs";

/** The first wait before a lost capture is retried. A document can go with no commit after, as in a crash. */
const FIRST_RETRY_MS = 300;
const MAX_RETRY_MS = 10_000;

type NoCapture = "loading" | "restricted" | { loadError: string };
type CaptureState = NoCapture | TabCapture;

/** Where the capture of a recorded tab goes. */
interface RecordingSink {
  running: ReadonlySignal<{ tabId: number; writer: RecordingWriter } | undefined>;
  stop(): unknown;
}

interface SharedCapture {
  /** What viewers are told about the shared tab. */
  state: ReadonlySignal<SourceState>;
  /** The shared tab's capture, while it is live. */
  capture: ReadonlySignal<TabCapture | undefined>;
  /** The holder of a help link who may see the shared tab as it is now. */
  shownHolder: ReadonlySignal<LinkHolder | undefined>;
}

/** Makes a sink that writes to both. Only `first` can ask for still images of media. */
function teeSinks(first: Sink, second: Sink): Sink {
  return {
    open(onStills, linkHolder) {
      const feeds = [first.open(onStills, linkHolder), second.open()] as const;
      return {
        keyframeId: feeds[0].keyframeId,
        send: (batch, hold) => void feeds.map((feed) => feed.send(batch, hold)),
        setBacklog: feeds[0].setBacklog,
        addAsset: async (...resource) =>
          void (await Promise.all(feeds.map((feed) => feed.addAsset(...resource)))),
      };
    },
  };
}

/**
 * Captures `tab` into a sink, retrying when it fails. The capture restarts whenever the tab, its document,
 * the privacy settings, the link's holder or a signal that `getSink` reads changes.
 */
function keepCapturing(
  preferences: Preferences,
  tabs: Tabs,
  tab: ReadonlySignal<number | null>,
  getSink: () => Sink | undefined,
  linkHolder?: ReadonlySignal<LinkHolder | undefined>,
): ReadonlySignal<CaptureState> {
  const commit = computed(() => tabs.commitCount(tab.value));
  const job = computed(() => {
    const sink = getSink();
    if (!sink || tab.value === null) return undefined;
    const { maskSelectors, blockSelectors } = preferences.settings.value;
    return {
      tabId: tab.value,
      commit: commit.value,
      rules: tabs.rules.value,
      privacy: { maskSelectors, blockSelectors },
      sink,
      holder: linkHolder?.value,
      captureState: signal<CaptureState>("loading"),
    };
  });

  whileSet(job, ({ tabId, rules, privacy, sink: destination, holder, captureState }, cancelled) => {
    const allows = (url: string) => isUrlShareable(url, rules) && (holder?.allows(url) ?? true);
    const sink: Sink = { open: (onStills) => destination.open(onStills, holder?.peer) };
    const start = (retryMs: number): void => {
      const capture = new AbortController();
      const signal = AbortSignal.any([cancelled, capture.signal]);
      const retryLater = (status: NoCapture) => {
        if (signal.aborted) return;
        capture.abort();
        captureState.value = status;
        setTimeout(() => cancelled.aborted || start(Math.min(retryMs * 2, MAX_RETRY_MS)), retryMs);
      };
      const onLive = (running: TabCapture) => {
        if (!signal.aborted) captureState.value = running;
      };
      const onEndControl = () => void preferences.controlBlocked.save(true);
      const onGone = () => retryLater("loading");
      // The first refusal may only mean that the document was replaced under the injection.
      const onRefused = async () => {
        if (retryMs === FIRST_RETRY_MS) return retryLater("loading");
        const loadError = await tabs.loadError(tabId);
        retryLater(loadError === undefined ? "restricted" : { loadError });
      };
      captureTab(tabId, { sink, privacy, allows, onLive, onGone, onEndControl }, signal).catch(onRefused);
    };
    start(FIRST_RETRY_MS);
  });
  return computed(() => job.value?.captureState.value ?? "loading");
}

const shareableId = (target: TargetTab | undefined): number | null =>
  target?.kind === "shareable" ? target.tabId : null;

function sourceState(target: TargetTab | undefined, captureState: CaptureState): SourceState {
  const { kind = "shareable", url = "", title = "" } = target ?? {};
  if (kind === "shareable" && typeof captureState === "object" && "loadError" in captureState)
    return { status: "restricted", url, title, ...captureState };
  const status = typeof captureState === "string" ? captureState : "live";
  return { status: kind === "shareable" ? status : kind, url, title };
}

export function manageCaptures(
  preferences: Preferences,
  connection: Connection,
  tabs: Tabs,
  recorder: RecordingSink,
): SharedCapture {
  const recorded = computed(() => recorder.running.value && tabs.describe(recorder.running.value.tabId));
  const watchedTab = computed(() =>
    connection.captureRequest.value && !preferences.paused.value ? shareableId(tabs.target.value) : null,
  );
  const isSameTab = computed(
    () => watchedTab.value !== null && watchedTab.value === shareableId(recorded.value),
  );

  const shownHolder = computed(() => {
    const [holder, target] = [connection.linkHolder.value, tabs.target.value];
    return holder?.tabId === watchedTab.value && target && holder.allows(target.url) ? holder : undefined;
  });

  const watchedSink = () => {
    const publisher = connection.captureRequest.value && connection.publisher.value;
    const writer = isSameTab.value && recorder.running.value?.writer;
    return publisher && writer ? teeSinks(publisher, writer) : publisher;
  };
  const watching = keepCapturing(preferences, tabs, watchedTab, watchedSink, shownHolder);
  const recordedTab = computed(() => (isSameTab.value ? null : shareableId(recorded.value)));
  const recording = keepCapturing(preferences, tabs, recordedTab, () => recorder.running.value?.writer);
  effect(() => {
    const state = sourceState(recorded.value, (isSameTab.value ? watching : recording).value);
    const writer = recorded.value && recorder.running.value?.writer;
    untracked(() => (state.status === "no-tab" ? recorder.stop() : writer?.setState(state)));
  });

  const paused: SourceState = { status: "paused", url: "", title: "" };
  return {
    state: computed(() =>
      preferences.paused.value ? paused : sourceState(tabs.target.value, watching.value),
    ),
    capture: computed(() =>
      typeof watching.value === "object" && "feed" in watching.value ? watching.value : undefined,
    ),
    shownHolder,
  };
}
