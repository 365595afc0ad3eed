// Says who asks a question, and which page and control it is about.
import { MAX_STEP_CHARS } from "../../../web/relay/protocol/supervision";
import { toLine } from "../../../web/util/text";
import type { Caller } from "../../shared/caller";
import { redactUrl } from "../../shared/redact";
import type { PendingQuestion } from "./approvals";
import type { ElementHandle } from "./tab-handle";

export function questionSubject(
  caller: Caller,
  tab?: { tabId: number; url: string },
  element?: ElementHandle,
): Pick<PendingQuestion, "agent" | "caller" | "element" | "page" | "runId" | "tabId"> {
  return {
    caller,
    runId: caller.runId,
    agent: caller.runId ? "Autopilot" : toLine(caller.name, MAX_STEP_CHARS),
    tabId: tab?.tabId,
    page: tab && toLine(redactUrl(tab.url).replace(/[?#].*/s, ""), MAX_STEP_CHARS),
    element: element && { frameId: element.frameId, handle: element.handle },
  };
}
