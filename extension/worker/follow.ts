// Keeps one capture running on the target tab while someone watches, and says what watchers are seeing.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import type { SourceState } from "../../web/mirror/protocol/messages";
import type { Choices } from "./choices";
import type { Connection } from "./connection";
import { whileSet } from "./scoped";
import { captureTab, type TabCapture } from "./tab-capture";
import { allows } from "./tab-policy";
import type { Tabs } from "./tabs";

/** A document can go away with no commit to follow (an error page, a crash), so look again after this. */
const FIRST_RETRY_MS = 300;
const LONGEST_RETRY_MS = 10_000;

export interface Following {
  state: ReadonlySignal<SourceState>;
  /** Set while the page is live. */
  capture: ReadonlySignal<TabCapture | undefined>;
}

export function follow(choices: Choices, connection: Connection, tabs: Tabs): Following {
  const tabId = computed(() => (tabs.target.value?.kind === "shareable" ? tabs.target.value.tabId : null));
  // A change in anything read here ends the capture and starts another.
  const job = computed(() => {
    const [publisher, demand] = [connection.publisher.value, connection.demand.value];
    if (!publisher || !demand || choices.paused.value || tabId.value === null) return undefined;
    const { maskSelectors, blockSelectors } = choices.settings.value;
    return {
      tabId: tabId.value,
      commit: tabs.commit.value,
      rules: tabs.rules.value,
      privacy: { maskSelectors, blockSelectors },
      publisher,
      progress: signal<"loading" | "restricted" | TabCapture>("loading"),
    };
  });

  whileSet(job, ({ tabId, rules, privacy, publisher, progress }, life) => {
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
      const onEndControl = () => void choices.controlBarred.save(true);
      const onGone = () => end("loading");
      // The first refusal may only mean that the document was replaced under the injection.
      captureTab(
        tabId,
        { publisher, privacy, allows: (url) => allows(url, rules), onLive, onGone, onEndControl },
        signal,
      ).catch(() => end(retryMs > FIRST_RETRY_MS ? "restricted" : "loading"));
    };
    attempt(FIRST_RETRY_MS);
  });

  const progress = computed(() => job.value?.progress.value ?? "loading");
  const capture = computed(() => (typeof progress.value === "string" ? undefined : progress.value));
  const state = computed((): SourceState => {
    if (choices.paused.value) return { status: "paused", url: "", title: "" };
    const { kind = "shareable", url = "", title = "" } = tabs.target.value ?? {};
    const status = typeof progress.value === "string" ? progress.value : "live";
    return { status: kind === "shareable" ? status : kind, url, title };
  });
  return { state, capture };
}
