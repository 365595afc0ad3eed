// Turns an error into a tool's reply: its code, what to do next, and whether the action may have run.
import { errorMessage } from "../../../web/util/errors";
import { type ErrorCode, NOT_READY_CODES, ToolError } from "../../shared/errors";
import type { Result } from "./tool";

const TAKE_SNAPSHOT = "Call get_page_snapshot and use a ref from it.";
const GET_A_TAB = "Call open_tab, or list_tabs and then switch_tab on a free tab.";
const OPEN_A_PAGE = "Call navigate, open_tab or switch_tab to reach a web page.";

const ADVICE: Partial<Record<ErrorCode, string>> = {
  INVALID_ARGUMENTS: "Correct the arguments and call again.",
  UNKNOWN_TOOL: "List the tools and use one of their names.",
  INVALID_SELECTOR: "Use a ref from get_page_snapshot, standard CSS, an XPath or text=Words.",
  ELEMENT_NOT_FOUND: TAKE_SNAPSHOT,
  STALE_REF: TAKE_SNAPSHOT,
  ELEMENT_NOT_VISIBLE: "Open the menu, tab or section that holds it, then try again.",
  ELEMENT_COVERED: "Close or answer what covers it, then try again.",
  ELEMENT_DISABLED: "Do what the page needs first, such as filling required fields.",
  ELEMENT_MOVING: "Wait for the animation to end, or use click_at.",
  ELEMENT_NOT_EDITABLE: "Aim at the field itself, or click it if it opens a picker.",
  OPTION_NOT_FOUND: "Use one of the choices.",
  STATE_MISMATCH: "Read the page before you try again. It may say why, or ask for a confirmation.",
  TEXT_MISMATCH:
    "The field was changed. Go on if its text will do, or else type it in the form that it takes.",
  DIALOG_OPEN: "Call handle_dialog.",
  PAGE_UNRESPONSIVE: "Wait and read again. navigate and close_tab still work.",
  PAGE_NOT_LOADED: OPEN_A_PAGE,
  restricted_active_tab: OPEN_A_PAGE,
  NAVIGATION_FAILED: "Check the address and the network.",
  NO_OWNED_TAB: GET_A_TAB,
  TAB_NOT_OWNED: GET_A_TAB,
  INVALID_TAB_ID: GET_A_TAB,
  AMBIGUOUS_TAB: "Pass tab_id, or call switch_tab.",
  AGENT_CAP_REACHED: "Close another client, or raise the limit in the extension's Agents section.",
  SITE_NOT_ALLOWED: "Stay on the allowed sites, or ask the browser's owner.",
  SHARING_STOPPED: "Ask the browser's owner to resume sharing.",
  APPROVAL_DENIED: "Do not try again unless the browser's owner asks for it.",
  APPROVAL_OUTDATED: "Read the page. If the step is still wanted, call again and the user is asked again.",
  NO_ANSWER: "Tell the user what needs their approval, and call again when they are there.",
  TAKEN_OVER: "Read the page again, and decide from what it shows now.",
  AGENT_PAUSED: "A person has taken over. Try again later, and read the page first.",
  DEBUGGER_BLOCKED: "Close other extensions' frames in the tab, or check the browser's policy.",
};
const UNKNOWN_OUTCOME = "Do not repeat the action. Read the page to see whether it happened.";
/** The same call may well work a little later. */
const RETRYABLE_CODES: ErrorCode[] = [
  ...NOT_READY_CODES,
  "AGENT_CAP_REACHED",
  "AGENT_PAUSED",
  "NAVIGATION_FAILED",
  "PAGE_UNRESPONSIVE",
  "QUEUE_FULL",
  "WAIT_TIMEOUT",
];

export const adviceFor = (code: ErrorCode): string =>
  ADVICE[code] ?? "Read the page again before the next step.";

export function failureResult(error: unknown, mayHaveExecuted = false): Result {
  const { code, message, details } =
    error instanceof ToolError ? error : new ToolError("TOOL_FAILED", errorMessage(error));
  // A stock server shows nothing but `error`, so the warning is in there too.
  const warning = mayHaveExecuted
    ? ` The action may have run. ${UNKNOWN_OUTCOME} {"outcome":"unknown","mayHaveExecuted":true}`
    : "";
  return {
    success: false,
    errorCode: code,
    error: `${code}: ${message}${warning}`,
    next: adviceFor(code),
    outcome: mayHaveExecuted ? "unknown" : "failed",
    mayHaveExecuted,
    retryable: !mayHaveExecuted && RETRYABLE_CODES.includes(code),
    ...details,
    ...(mayHaveExecuted && { next: UNKNOWN_OUTCOME }),
  };
}
