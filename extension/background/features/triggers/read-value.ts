// Reads the value of a trigger's element, under the same rules as any read by its agent.
import { ToolError } from "../../../shared/errors";
import { vaultSecrets } from "../../../shared/redact";
import type { TabAccess } from "../../dispatch/tab-access";
import { parseNumber } from "./numbers";
import type { Trigger } from "./record";

const READ_TIMEOUT_MS = 15_000;

/** Identifies a trigger among those of all agents, two of which may choose the same id. */
export const triggerKey = ({ caller, id }: Pick<Trigger, "caller" | "id">): string => `${caller.id} ${id}`;

/** Whether two URLs have the same origin, and for a polled trigger, which reloads its page, the same path. */
function isSameLocation({ watch }: Trigger, first: string, second: string): boolean {
  const a = new URL(first);
  const b = new URL(second);
  return a.origin === b.origin && (watch === "live-observe" || a.pathname === b.pathname);
}

/** Opens a trigger's tab for reading. Throws if it has left the page, or the agent may not read it. */
export async function openTriggerTab(tabAccess: TabAccess, trigger: Trigger) {
  const { caller, tabId } = trigger;
  const tab = await chrome.tabs.get(tabId);
  const policy = tabAccess.policyFor(caller);
  tabAccess.requireSharing(caller);
  policy.requireReadable({ ...tab, id: tabId });
  const { url = "" } = tab;
  if (!isSameLocation(trigger, url, trigger.url))
    throw new ToolError("NAVIGATED_AWAY", "The tab shows another page.");
  return { page: tabAccess.handle(caller, tabId, AbortSignal.timeout(READ_TIMEOUT_MS)), url };
}

/** Reads the element's value. For a live trigger, it also leaves an observer in the page. */
export async function readValue(
  tabAccess: TabAccess,
  trigger: Trigger,
): Promise<{ value: string; url: string }> {
  const { page } = await openTriggerTab(tabAccess, trigger);
  const { selector, fallback, attribute, frameUrl, watch } = trigger;
  const frames = frameUrl
    ? (await page.frames()).slice(1).filter(({ url }) => isSameLocation(trigger, url, frameUrl))
    : [{ frameId: 0, url: "" }];
  // Among frames of one site, the one that it was armed in goes first.
  frames.sort((a, b) => Number(b.url === frameUrl) - Number(a.url === frameUrl));
  const key = watch === "live-observe" ? triggerKey(trigger) : undefined;
  for (const { frameId } of frames) {
    const value = await page.ask(frameId, "readValue", { selector, fallback, attribute }, key);
    // The tab may have moved on while the page was answering.
    if (value !== undefined)
      return { value: vaultSecrets.hide(value), url: (await openTriggerTab(tabAccess, trigger)).url };
  }
  throw new ToolError("ELEMENT_NOT_FOUND", `Nothing matches “${selector}”.`);
}

/** Returns the value as conditions see it. With `extract: "number"` that is its number alone, if any. */
export function extractValue({ isNumber, style }: Trigger, text: string): string | undefined {
  if (!isNumber) return text;
  const decimalSeparator =
    style.decimal_separator ?? new Intl.NumberFormat(style.locale ?? "en-US").format(1.5)[1] ?? ".";
  return parseNumber(text, style)
    ?.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 20 })
    .replace(".", decimalSeparator);
}
