// Calls the methods of a frame's content script, and injects the script if it is not there yet.
import type { PrivacyOptions } from "../../../web/mirror/capture/privacy";
import type { Methods } from "../../content/automation/methods";
import { type ErrorCode, ToolError } from "../../shared/errors";
import { withTimeout } from "./timeout";

/** A page that takes longer than this is hung, or is showing a dialog. */
const CALL_TIMEOUT_MS = 8000;

export interface FrameRef {
  tabId: number;
  frameId: number;
  /** The owner's selectors, which the page applies to this answer and later ones. */
  privacy?: PrivacyOptions;
  timeoutMs?: number;
}

/** What a content script's method returns. */
export type ContentResult<Name extends keyof Methods> = Awaited<ReturnType<Methods[Name]>>;

function rethrowAsToolError(error: unknown): never {
  const text = String(error);
  if (/showing error page/.test(text)) throw new ToolError("PAGE_NOT_LOADED", "The tab shows an error page.");
  if (/No tab with id/.test(text)) throw new ToolError("INVALID_TAB_ID", "The tab was closed.");
  // A blank frame may have become another extension's, as that of Chrome's PDF viewer does.
  if (/channel.* closed|port closed|was removed|No frame with|Receiving end|different extension/.test(text))
    throw new ToolError("PAGE_CHANGED", "The page was replaced before it answered.");
  throw error;
}

/** Calls a method in one frame. An error that it throws there arrives as a `ToolError` with the same code. */
export async function callContentScript<Name extends keyof Methods>(
  { tabId, frameId, privacy, timeoutMs = CALL_TIMEOUT_MS }: FrameRef,
  method: Name,
  ...args: Parameters<Methods[Name]>
): Promise<ContentResult<Name>> {
  const send = () => chrome.tabs.sendMessage(tabId, { method, args, privacy }, { frameId });
  const injectAndSend = async () => {
    const reply = await send().catch((error: unknown) => {
      // Any other failure may have come after the method ran.
      if (!/Receiving end does not exist/.test(String(error))) throw error;
    });
    if (reply) return reply;
    await chrome.scripting.executeScript({
      target: { tabId, frameIds: [frameId] },
      files: ["page.js"],
      injectImmediately: true,
    });
    return send();
  };
  const reply = injectAndSend().catch(rethrowAsToolError);
  const { value, error, code, details } = await withTimeout(timeoutMs, reply);
  if (error !== undefined)
    throw new ToolError(typeof code === "string" ? (code as ErrorCode) : "PAGE_ERROR", error, details);
  return value;
}
