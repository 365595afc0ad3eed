// Builds the status frames for stock viewers: whether there is a page, and who controls it.

import type { SourceState } from "../protocol/messages";
import { plainFrame } from "./envelope";
import { type StockTask, snapshotFields } from "./tasks";

const NOT_READY_REASONS: Partial<Record<SourceState["status"], string>> = {
  restricted: "restricted-tab",
  private: "restricted-tab",
  paused: "no-streamable-tab",
  "no-tab": "no-streamable-tab",
};

function streamState({ status, url }: SourceState): { status: string; reason: string; url: string } {
  if (status === "loading") return { status: "recovering", reason: "waiting-for-page-ready", url };
  const reason = NOT_READY_REASONS[status];
  return { status: reason ? "not-ready" : "ready", reason: reason ?? "", url };
}

function remoteControl(enabled: boolean, reason: string): object {
  return { enabled, attached: enabled, tabId: null, reason, ownership: enabled ? "dashboard" : "none" };
}

/** Builds the frames that say there is no page. An empty snapshot clears the screen and the relay's log. */
export function noPageFrames(state: SourceState): string[] {
  const snapshot = { html: "<div></div>", nodeIds: ["1"], url: "", title: "", snapshotId: Date.now() };
  return [plainFrame("ext:dom-snapshot", snapshot), plainFrame("ext:stream-state", streamState(state))];
}

/** Answers `dash:request-status`. It omits `ext:page-ready`, on which the viewer restarts the stream. */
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

/** Builds control-state frames. FSB's goes only on a change, as any reason but `ready` ends its control. */
export function controlFrames(state: "active" | "denied" | "stopped" | "locked", reason: string): string[] {
  const frames = [plainFrame("ext:ps-control-state", { state, reason })];
  if (state === "locked" || (state === "active" && reason !== "ready")) return frames;
  return [plainFrame("ext:remote-control-state", remoteControl(state === "active", reason)), ...frames];
}

export function navigateResult(error?: string): string {
  return plainFrame("ext:navigate-result", { ok: error === undefined, error });
}
