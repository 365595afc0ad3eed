// One look at a trigger's element, under the same rules as any read by its agent.

import { ToolError } from "../../../shared/errors";
import { vaultSecrets } from "../../../shared/redact";
import type { TabAccess } from "../../dispatch/tab-access";
import type { TabHandle } from "../../dispatch/tab-handle";
import { parseNumber } from "./numbers";
import type { Trigger } from "./record";

const LOOK_TIMEOUT_MS = 15_000;

/** Names a trigger in its page. Two agents may choose the same id. */
export const keyOf = ({ caller, id }: Pick<Trigger, "caller" | "id">): string => `${caller.id} ${id}`;

/** A polled trigger keeps to its page, since it reloads it. A live one keeps to its site. */
function isSamePlace({ watch }: Trigger, first: string, second: string): boolean {
  const [a, b] = [new URL(first), new URL(second)];
  return a.origin === b.origin && (watch === "live-observe" || a.pathname === b.pathname);
}

/** Throws unless the trigger's tab is still where it was armed, and its agent may read it. */
export async function pageOf(
  tabAccess: TabAccess,
  trigger: Trigger,
): Promise<{ page: TabHandle; url: string }> {
  const { caller, tabId } = trigger;
  const [tab, gate] = [await chrome.tabs.get(tabId), tabAccess.policyFor(caller)];
  tabAccess.requireSharing(caller);
  gate.requireReadable({ ...tab, id: tabId });
  const { url = "" } = tab;
  if (!isSamePlace(trigger, url, trigger.url))
    throw new ToolError("NAVIGATED_AWAY", "The tab shows another page.");
  return { page: tabAccess.handle(caller, tabId, AbortSignal.timeout(LOOK_TIMEOUT_MS)), url };
}

/** Reads the value, and leaves a live trigger's observer in the page. */
export async function look(tabAccess: TabAccess, trigger: Trigger): Promise<{ value: string; url: string }> {
  const { page } = await pageOf(tabAccess, trigger);
  const { selector, fallback, attribute, frameUrl, watch } = trigger;
  const frames = frameUrl
    ? (await page.frames()).slice(1).filter(({ url }) => isSamePlace(trigger, url, frameUrl))
    : [{ frameId: 0, url: "" }];
  // Among frames of one site, the one that it was armed in goes first.
  frames.sort((a, b) => Number(b.url === frameUrl) - Number(a.url === frameUrl));
  const key = watch === "live-observe" ? keyOf(trigger) : undefined;
  for (const { frameId } of frames) {
    const value = await page.ask(frameId, "readValue", { selector, fallback, attribute }, key);
    // The tab may have moved on while the page was answering.
    if (value !== undefined)
      return { value: vaultSecrets.hide(value), url: (await pageOf(tabAccess, trigger)).url };
  }
  throw new ToolError("ELEMENT_NOT_FOUND", `Nothing matches “${selector}”.`);
}

/** The value as conditions see it. With `extract: "number"` that is the number alone, if there is one. */
export function extracted({ isNumber, style }: Trigger, text: string): string | undefined {
  if (!isNumber) return text;
  const point =
    style.decimal_separator ?? new Intl.NumberFormat(style.locale ?? "en-US").format(1.5)[1] ?? ".";
  return parseNumber(text, style)
    ?.toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 20 })
    .replace(".", point);
}
