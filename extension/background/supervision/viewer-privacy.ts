// Decides what viewers may learn of an agent's steps and questions.

import {
  type AgentStep,
  MAX_QUESTION_CHARS,
  MAX_STEP_CHARS,
  type Question,
} from "../../../web/relay/protocol/supervision";
import { truncate } from "../../../web/util/text";
import { mentionsSite } from "../../shared/sites";
import { describeTab, type SharingRules } from "../../shared/tab-policy";
import type { PendingQuestion } from "../dispatch/approvals";
import type { Step } from "../dispatch/step-log";

export interface StepPrivacy {
  rules: SharingRules;
  /** The only tab that is shared; null if it is gone. Undefined without a lock. */
  lock: number | null | undefined;
  isPrivateTab(tabId: number): boolean;
}

export const shorten = (text: string): string => truncate(text, MAX_STEP_CHARS);

/** Whether any of the texts names a never-share site, as a search for it on a shared page does. */
const namesPrivateSite = (texts: string[], { neverShare }: SharingRules): boolean =>
  texts.some((text) => mentionsSite(text, neverShare));

const isShared = (url: string, rules: SharingRules): boolean =>
  url === "" ||
  url === "about:blank" ||
  describeTab({ id: 0, url, incognito: false, discarded: false }, rules)?.kind === "shareable";

/** Whether any of the addresses is not shared, or any address or text names a never-share site. */
export const involvesPrivateSite = (urls: string[], texts: string[], rules: SharingRules): boolean =>
  !urls.every((url) => isShared(url, rules)) || namesPrivateSite([...urls, ...texts], rules);

/** Gives a step as viewers see it: without its details if they concern a tab or site that is not shared. */
export function stepForViewers(step: Step, { rules, lock, isPrivateTab }: StepPrivacy): AgentStep {
  const { id, agent, tool, state, at, tabId, reason, url, to = url, result } = step;
  const isHidden =
    (lock !== undefined && tabId !== lock) ||
    (tabId !== undefined && isPrivateTab(tabId)) ||
    involvesPrivateSite([url, to], [reason, result], rules);
  const detail = isHidden ? null : { reason: shorten(reason), url: shorten(to), result: shorten(result) };
  return { id, agent: shorten(agent), tool: shorten(tool), state, at, detail };
}

/** Gives a question as viewers see it, or undefined if only the owner may answer it. */
export function questionForViewers(pending: PendingQuestion, rules: SharingRules): Question | undefined {
  const { id, kind, title, detail, expiresAt, ownerOnly, agent, page, choices } = pending;
  // Nobody approves what they could read only in part.
  const isWhole = title.length <= MAX_STEP_CHARS && detail.length <= MAX_QUESTION_CHARS;
  if (ownerOnly || !isWhole || namesPrivateSite([title, detail, page ?? "", ...(choices ?? [])], rules))
    return undefined;
  return { id, kind, title, detail, expiresAt, agent, page, choices };
}
