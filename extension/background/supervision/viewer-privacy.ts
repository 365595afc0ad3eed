// Decides what viewers may learn of an agent's steps and questions.

import {
  type AgentStep,
  MAX_QUESTION_CHARS,
  MAX_QUESTIONS,
  MAX_STEP_CHARS,
  type Question,
  type Questions,
} from "../../../web/relay/protocol/supervision";
import { truncate } from "../../../web/util/text";
import { mentionsSite } from "../../shared/sites";
import { describeTab, type SharingRules } from "../../shared/tab-policy";
import { hideTypedSecrets, hideTypedSecretsInUrl } from "../../shared/typed-secrets";
import type { PendingQuestion } from "../dispatch/approvals";
import type { Step } from "../dispatch/step-log";
import type { RunView } from "../features/autopilot/run";

/** It leaves room in a relay frame of 1 MiB. */
const MAX_QUESTIONS_BYTES = 900_000;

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

/** Whether a run has had to do with a site that is not shared, or was told of a task that viewers may not see. */
export function isRunHidden({ task, urls, messages = [], context }: RunView, rules: SharingRules): boolean {
  const texts = [task, ...messages.map(({ text }) => text)];
  return context?.isHidden || involvesPrivateSite([...urls, ...(context?.origins ?? [])], texts, rules);
}

function isStepPrivate(step: Step, { rules, lock, isPrivateTab }: StepPrivacy): boolean {
  const { tabId, reason, url, to = url, result } = step;
  return (
    (lock !== undefined && tabId !== lock) ||
    (tabId !== undefined && isPrivateTab(tabId)) ||
    involvesPrivateSite([url, to], [reason, result], rules)
  );
}

/** Gives a step of `log` as viewers see it: without its details if they concern a tab or site that is not shared. */
export function stepForViewers(step: Step, log: Step[], privacy: StepPrivacy): AgentStep {
  const { id, agent, tool, state, at, reason, url, to = url, result, isBlocked } = step;
  // A blocker may tell of any page that its agent was on.
  const sources = isBlocked ? log.filter((one) => one.agent === agent) : [step];
  const isHidden = sources.some((one) => isStepPrivate(one, privacy));
  const show = (text: string) => shorten(hideTypedSecrets(text));
  const detail = isHidden
    ? null
    : { reason: show(reason), url: shorten(hideTypedSecretsInUrl(to)), result: show(result) };
  const isRefused = (state === "failed" && step.approval && step.approval !== "approved") || undefined;
  return { id, agent: shorten(agent), tool: shorten(tool), state, at, isBlocked, isRefused, detail };
}

/** Gives a question as viewers see it, or undefined if only the owner may answer it. */
export function questionForViewers(pending: PendingQuestion, rules: SharingRules): Question | undefined {
  const { id, kind, title, detail, quoteLine, expiresAt, ownerOnly, agent, page, choices } = pending;
  if (ownerOnly || namesPrivateSite([title, detail, page ?? "", ...(choices ?? [])], rules)) return undefined;
  return { id, kind, quoteLine, expiresAt, agent, ...hideTypedSecrets({ title, detail, page, choices }) };
}

/** Gives a question as a dashboard sees it, which also depends on its tab. */
export function questionForDashboards(pending: PendingQuestion, privacy: StepPrivacy): Question | undefined {
  const { kind, tabId } = pending;
  const question = questionForViewers(pending, privacy.rules);
  if (!question || (tabId !== undefined && privacy.isPrivateTab(tabId))) return undefined;
  if (privacy.lock === undefined || privacy.lock === tabId) return question;
  // Nobody can take a turn in a tab that they cannot see.
  return kind === "turn" ? undefined : { ...question, page: undefined };
}

/** Keeps the questions that fit in one message whole, since nobody approves what they could read only in part. */
export function fittingQuestions(questions: PendingQuestion[]): PendingQuestion[] {
  let bytesLeft = MAX_QUESTIONS_BYTES;
  return questions.slice(0, MAX_QUESTIONS).filter((question) => {
    const bytes = new TextEncoder().encode(JSON.stringify(question)).length;
    if (bytes > bytesLeft) return false;
    bytesLeft -= bytes;
    return true;
  });
}

export function questionsMessage(all: Question[]): Questions {
  const isLong = ({ detail }: Question) => detail.length > MAX_QUESTION_CHARS;
  return {
    type: "questions",
    questions: all.filter((one) => !isLong(one)),
    longQuestions: all.filter(isLong),
  };
}
