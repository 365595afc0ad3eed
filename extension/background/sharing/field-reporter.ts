// Tells the controller, and nobody else, which field has the focus and how much they have typed into a masked one.
import type { FocusedField } from "../../../web/relay/protocol/control";
import { coalesce } from "../../../web/util/async";
import { findKeyTarget } from "./input-target";
import type { TabCapture } from "./tab-capture";

/** A page may empty a field or move the focus by itself, so it is asked this often. */
const POLL_MS = 400;
const AFTER_INPUT_MS = 30;

/** Calls `send` with each change until `ended` aborts. Returns a function that checks for a change soon. */
export function reportFocusedField(
  capture: TabCapture,
  send: (field: FocusedField | null) => void,
  ended: AbortSignal,
): () => void {
  let lastJson = "null";
  async function check(): Promise<void> {
    // Nothing is known of a page that does not answer.
    const target = await findKeyTarget(capture).catch(() => undefined);
    const { id, typedLength } = target?.field ?? {};
    const node = target &&
      id !== undefined && { stream: target.stream, id, picture: capture.feed.keyframeId };
    const field = node ? { node, typedLength } : null;
    if (ended.aborted || JSON.stringify(field) === lastJson) return;
    lastJson = JSON.stringify(field);
    send(field);
  }
  const timer = setInterval(check, POLL_MS);
  ended.addEventListener("abort", () => {
    clearInterval(timer);
    send(null);
  });
  void check();
  return coalesce(check, AFTER_INPUT_MS);
}
