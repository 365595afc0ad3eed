// The error that tools fail with, and every code that it can have. Clients rely on the codes' spelling.

type CallCode =
  | "ACCESS_UNKNOWN"
  | "NOT_ENCRYPTED"
  | "ACTION_RESPONSE_TIMEOUT"
  | "AGENT_CAP_REACHED"
  | "AGENT_PAUSED"
  | "APPROVAL_DENIED"
  | "APPROVAL_OUTDATED"
  | "BRIDGE_LOST"
  | "CALL_NOT_FOUND"
  | "CANCELLED"
  | "INVALID_ARGUMENTS"
  | "INVALID_ORIGIN"
  | "NO_ANSWER"
  | "QUEUE_FULL"
  | "REQUEST_NOT_FOUND"
  | "SHARING_STOPPED"
  | "SITE_NOT_ALLOWED"
  | "TAKEN_OVER"
  | "TOOL_FAILED"
  | "UNKNOWN_TOOL";

type TabCode =
  | "active_tab_close_rejected"
  | "AMBIGUOUS_TAB"
  | "DEBUGGER_BLOCKED"
  | "INVALID_TAB_ID"
  | "NAVIGATION_FAILED"
  | "navigation_unavailable"
  | "NO_OWNED_TAB"
  | "restricted_active_tab"
  | "TAB_INCOGNITO_NOT_SUPPORTED"
  | "TAB_NOT_OWNED";

type PageCode =
  | "DIALOG_OPEN"
  | "FORM_INCOMPLETE"
  | "NO_DIALOG"
  | "NOT_A_SHEET"
  | "PAGE_CHANGED"
  | "PAGE_ERROR"
  | "PAGE_NOT_LOADED"
  | "PAGE_UNRESPONSIVE"
  | "PASTE_REFUSED"
  | "SCRIPT_ERROR"
  | "SHEET_UNREADABLE"
  | "STATE_MISMATCH"
  | "TEXT_MISMATCH"
  | "WAIT_TIMEOUT";

/** The codes with which a page refuses a selector or an element, before it has changed anything. */
export const ELEMENT_CODES = [
  "ELEMENT_COVERED",
  "ELEMENT_DISABLED",
  "ELEMENT_MOVING",
  "ELEMENT_NOT_EDITABLE",
  "ELEMENT_NOT_FOUND",
  "ELEMENT_NOT_VISIBLE",
  "INVALID_SELECTOR",
  "OPTION_NOT_FOUND",
  "STALE_REF",
] as const;

/** The codes of an element that is not ready for input, but may be in a moment. */
export const NOT_READY_CODES = [
  "ELEMENT_COVERED",
  "ELEMENT_DISABLED",
  "ELEMENT_MOVING",
  "ELEMENT_NOT_FOUND",
  "ELEMENT_NOT_VISIBLE",
  "PAGE_CHANGED",
] as const;

type FileCode =
  | "DOWNLOAD_FAILED"
  | "DOWNLOAD_NOT_FOUND"
  | "PDF_UNREADABLE"
  | "FILE_ACCESS_OFF"
  | "FILE_NOT_FOUND"
  | "FILE_TOO_LARGE"
  | "NO_FILE_INPUT"
  | "UPLOAD_BLOCKED";

type ScreenshotCode =
  | "INVALID_SCREENSHOT_ARGUMENTS"
  | "SCREENSHOT_CAPTURE_FAILED"
  | "SCREENSHOT_DEBUGGER_BUSY"
  | "SCREENSHOT_REGION_OUT_OF_BOUNDS"
  | "SCREENSHOT_TARGET_NOT_FOUND"
  | "SCREENSHOT_TOO_LARGE";

type TriggerCode =
  | "INVALID_TRIGGER_ID"
  | "NAVIGATED_AWAY"
  | "REFRESH_POLL_INTERVAL_TOO_LOW"
  | "TRIGGER_CAP_REACHED"
  | "TRIGGER_CONDITION_INVALID"
  | "TRIGGER_NOT_FOUND"
  | "TRIGGER_SELECTOR_INVALID"
  | "TRIGGER_TAB_WATCH_CONFLICT";

type AutopilotCode =
  | "interrupted"
  | "PROVIDER_AUTH"
  | "PROVIDER_ERROR"
  | "PROVIDER_NOT_SET"
  | "PROVIDER_RATE_LIMIT"
  | "stopped"
  | "TASK_FAILED"
  | "TASK_RUNNING"
  | "time_limit";

type ReplayCode =
  | "ELEMENT_AMBIGUOUS"
  | "ELEMENT_UNKNOWN"
  | "MANIFEST_CHANGED"
  | "MANIFEST_INVALID"
  | "NEEDS_INPUT"
  | "NOTHING_TO_REPLAY"
  | "REPLAY_RUNNING"
  | "session_not_found"
  | "SESSION_RUNNING";

type VaultCode =
  | "AMBIGUOUS_CREDENTIAL"
  | "CREDENTIAL_NOT_FOUND"
  | "PAYMENT_METHOD_EXPIRED"
  | "PAYMENT_METHOD_NOT_FOUND"
  | "VAULT_LOCKED"
  | "VAULT_NOT_SET_UP";

type CapabilityCode =
  | "PAGE_TOOL_FAILED"
  | "RECIPE_CONSENT_BLOCKED"
  | "RECIPE_CONSENT_MUTATING_REQUIRED"
  | "RECIPE_CONSENT_REQUIRED"
  | "RECIPE_EXPIRED"
  | "RECIPE_HTTP_4XX"
  | "RECIPE_HTTP_5XX"
  | "RECIPE_LOGGED_OUT"
  | "RECIPE_NETWORK_ERROR"
  | "RECIPE_NOT_FOUND"
  | "RECIPE_OPCODE_INVALID"
  | "RECIPE_ORIGIN_MISMATCH"
  | "RECIPE_RESPONSE_TOO_LARGE"
  | "RECIPE_SCHEMA_INVALID"
  | "RECIPE_SIGNATURE_INVALID"
  | "RECIPE_UNKNOWN_FIELD"
  | "RECOVERY_AMBIGUOUS";

export type ErrorCode =
  | CallCode
  | TabCode
  | PageCode
  | (typeof ELEMENT_CODES)[number]
  | FileCode
  | ScreenshotCode
  | TriggerCode
  | AutopilotCode
  | ReplayCode
  | VaultCode
  | CapabilityCode;

/** A failure with a stable code. It keeps its code and details on the way from a page to a tool's caller. */
export class ToolError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Added to a tool's reply. `next` replaces the advice that the code has. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, ...codes: ErrorCode[]): error is ToolError =>
  error instanceof ToolError && codes.includes(error.code);

export const codeOf = (error: unknown): ErrorCode =>
  error instanceof ToolError ? error.code : "TOOL_FAILED";

/** Throws an error again, unless it says that the element or its page is gone, or is behind a dialog. */
export function ignoreIfGone(error: unknown): undefined {
  if (!hasCode(error, "STALE_REF", "PAGE_CHANGED", "DIALOG_OPEN")) throw error;
}
