// Decides what viewers may learn of an agent's steps and questions. Values in, a decision out.

import {
  type AgentStep,
  MAX_QUESTION_CHARS,
  MAX_STEP_CHARS,
  type Question,
} from "../../../web/relay/protocol/supervision";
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

export const cut = (text: string, most: number = MAX_STEP_CHARS): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

/** A step on a shared page can still name a private site, as a search for it does. */
const namesPrivateSite = (texts: string[], { neverShare }: SharingRules): boolean =>
  texts.some((text) => mentionsSite(text, neverShare));

const isShared = (url: string, rules: SharingRules): boolean =>
  url === "" ||
  url === "about:blank" ||
  describeTab({ id: 0, url, incognito: false, discarded: false }, rules)?.kind === "shareable";

export const involvesPrivateSite = (urls: string[], texts: string[], rules: SharingRules): boolean =>
  !urls.every((url) => isShared(url, rules)) || namesPrivateSite([...urls, ...texts], rules);

export function stepForViewers(step: Step, { rules, lock, isPrivateTab }: StepPrivacy): AgentStep {
  const { id, agent, tool, state, at, tabId, reason, url, to = url, result } = step;
  const isHidden =
    (lock !== undefined && tabId !== lock) ||
    (tabId !== undefined && isPrivateTab(tabId)) ||
    involvesPrivateSite([url, to], [reason, result], rules);
  const detail = isHidden ? null : { reason: cut(reason), url: cut(to), result: cut(result) };
  return { id, agent: cut(agent), tool: cut(tool), state, at, detail };
}

/** Undefined for one that only the owner may answer. */
export function questionForViewers(pending: PendingQuestion, rules: SharingRules): Question | undefined {
  const { id, kind, title, detail, expiresAt, ownerOnly } = pending;
  // Nobody approves what they could read only in part.
  const isWhole = title.length <= MAX_STEP_CHARS && detail.length <= MAX_QUESTION_CHARS;
  if (ownerOnly || !isWhole || namesPrivateSite([title, detail], rules)) return undefined;
  return { id, kind, title, detail, expiresAt };
}
