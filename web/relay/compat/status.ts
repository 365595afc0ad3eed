// What a source tells stock viewers beside the page: whether there is one, and who controls it.

import type { SourceState } from "../protocol/messages";
import { plainFrame } from "./envelope";
import { type StockTask, snapshotFields } from "./tasks";

const NOT_READY: Partial<Record<SourceState["status"], string>> = {
  restricted: "restricted-tab",
  private: "restricted-tab",
  paused: "no-streamable-tab",
  "no-tab": "no-streamable-tab",
};

function streamState({ status, url }: SourceState): { status: string; reason: string; url: string } {
  if (status === "loading") return { status: "recovering", reason: "waiting-for-page-ready", url };
  const reason = NOT_READY[status];
  return { status: reason ? "not-ready" : "ready", reason: reason ?? "", url };
}

function remoteControl(isActive: boolean, reason: string): object {
  return {
    enabled: isActive,
    attached: isActive,
    tabId: null,
    reason,
    ownership: isActive ? "dashboard" : "none",
  };
}

/** Sent when there is no page. The empty snapshot takes the last one off the screen and out of the relay's log. */
export function noPageFrames(state: SourceState): string[] {
  const snapshot = { html: "<div></div>", nodeIds: ["1"], url: "", title: "", snapshotId: Date.now() };
  return [plainFrame("ext:dom-snapshot", snapshot), plainFrame("ext:stream-state", streamState(state))];
}

/** The answer to `dash:request-status`. It has no `ext:page-ready`, which would draw another start. */
export function statusFrame(state: SourceState, isControlled: boolean, task?: StockTask): string {
  const { status, reason, url } = streamState(state);
  return plainFrame("ext:snapshot", {
    timestamp: Date.now(),
    snapshotSource: "dash:request-status",
    ...snapshotFields(task),
    streamIntentActive: true,
    streamTabUrl: url,
    streamStatus: status,
    streamReason: reason,
    remoteControl: remoteControl(isControlled, isControlled ? "ready" : "user-stop"),
  });
}

/** One frame for each family. FSB's goes only with a change, as it takes any reason but `ready` for an end. */
export function controlFrames(state: "active" | "denied" | "stopped" | "locked", reason: string): string[] {
  const frames = [plainFrame("ext:ps-control-state", { state, reason })];
  if (state === "locked" || (state === "active" && reason !== "ready")) return frames;
  return [plainFrame("ext:remote-control-state", remoteControl(state === "active", reason)), ...frames];
}

export function navigateResult(error?: string): string {
  return plainFrame("ext:navigate-result", { ok: error === undefined, error });
}
