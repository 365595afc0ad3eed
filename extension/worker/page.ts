// Asks a document's content script, injecting it if need be.
import type { PrivacyOptions } from "../../web/mirror/capture/privacy";
import { Fault } from "../fault";
import type { Methods } from "../page/methods";

/** A page that takes longer than this is hung, or is showing a dialog. */
const ANSWER_TIMEOUT_MS = 8000;

export interface FrameRef {
  tabId: number;
  frameId: number;
  /** The owner's selectors, which the page applies to this answer and later ones. */
  privacy?: PrivacyOptions;
  timeoutMs?: number;
}

export type Answer<Name extends keyof Methods> = Awaited<ReturnType<Methods[Name]>>;

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export function within<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new Fault("PAGE_UNRESPONSIVE", `The page did not answer within ${ms / 1000} s.`)),
      ms,
    );
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Stops waiting for `work` when `signal` aborts. */
export function unless<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

function explain(error: unknown): never {
  const text = String(error);
  if (/showing error page/.test(text)) throw new Fault("PAGE_NOT_LOADED", "The tab shows an error page.");
  if (/No tab with id/.test(text)) throw new Fault("INVALID_TAB_ID", "The tab was closed.");
  if (/channel.* closed|port closed|was removed|No frame with|Receiving end/.test(text))
    throw new Fault("PAGE_CHANGED", "The page was replaced before it answered.");
  throw error;
}

export async function ask<Name extends keyof Methods>(
  { tabId, frameId, privacy, timeoutMs = ANSWER_TIMEOUT_MS }: FrameRef,
  method: Name,
  ...args: Parameters<Methods[Name]>
): Promise<Answer<Name>> {
  const send = () => chrome.tabs.sendMessage(tabId, { method, args, privacy }, { frameId });
  const answered = async () => {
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
  const { value, error, code, details } = await within(timeoutMs, answered().catch(explain));
  if (error !== undefined) throw new Fault(typeof code === "string" ? code : "PAGE_ERROR", error, details);
  return value;
}
