// Asks a document's content script, injecting it if need be.
import type { Methods } from "../page/methods";

/** A page that takes longer than this is hung, or is showing a dialog. */
const ANSWER_TIMEOUT_MS = 8000;

export interface FrameRef {
  tabId: number;
  frameId: number;
}

/** A failure with a stable code. */
export class Fault extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly details: object = {},
  ) {
    super(message);
  }
}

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

export async function ask<Name extends keyof Methods>(
  { tabId, frameId }: FrameRef,
  method: Name,
  ...args: Parameters<Methods[Name]>
): Promise<Awaited<ReturnType<Methods[Name]>>> {
  const send = () => chrome.tabs.sendMessage(tabId, { method, args }, { frameId });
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
  const { value, error, code } = await within(ANSWER_TIMEOUT_MS, answered());
  if (error !== undefined) throw new Fault(typeof code === "string" ? code : "PAGE_ERROR", error);
  return value;
}
