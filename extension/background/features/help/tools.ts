// The tools with which an agent asks a person for help. The autopilot's call waits for the outcome. A client's
// call returns at once, since many clients cancel a call after a minute.

import * as z from "zod/mini";
import { MAX_CHOICE_CHARS, MAX_CHOICES } from "../../../../web/relay/protocol/supervision";
import { isRemote } from "../../../shared/caller";
import { ToolError } from "../../../shared/errors";
import { redactTitle, redactUrl } from "../../../shared/redact";
import type { Approvals, PendingQuestion, QuestionRequest } from "../../dispatch/approvals";
import type { HelpRequests } from "../../dispatch/help-requests";
import { setOverlay } from "../../dispatch/overlay";
import { questionSubject } from "../../dispatch/question-subject";
import { getTab } from "../../dispatch/tab-access";
import {
  type Context,
  defineTool,
  described,
  type Result,
  selector,
  type Tool,
  text,
} from "../../dispatch/tool";
import { findTab } from "../../platform/site-url";

const AUTOPILOT_TIMEOUT_MS = 600_000;
const MAX_WAIT_MS = 45_000;
const MAX_REQUEST_CHARS = 20_000;
const ASKS_USER = {
  group: "help",
  effect: "control",
  slim: true,
  timeoutMs: AUTOPILOT_TIMEOUT_MS + 5000,
} as const;
const RETURNS =
  "Returns at once with a requestId for wait_for_user, and a url to send to the user, if there is one.";

const words = (maxLength: number) => text(maxLength).check(z.trim(), z.minLength(1));

export interface HelpDependencies {
  approvals: Approvals;
  helpRequests: HelpRequests;
  /** Gives the `url` of an open request, or else a `noUrlReason`. */
  helpLinks: { linkTo(request: PendingQuestion): Promise<Result> };
}

/** Opens a client's request, and gives the tool's result. */
async function openRequest(
  { helpRequests, helpLinks }: HelpDependencies,
  request: QuestionRequest,
): Promise<Result> {
  const question = await helpRequests.open(request);
  return { requestId: question.id, status: "waiting", ...(await helpLinks.linkTo(question)) };
}

/** Says where a tab is now, unless it has closed or the caller may not use its site. */
async function describeTab(tabId: number | undefined, { policy }: Context): Promise<Result | undefined> {
  if (tabId === undefined) return undefined;
  const tab = await findTab(tabId);
  if (!tab) return { id: tabId, closed: true };
  const { url = "", title = "" } = tab;
  if (!policy().allows(url)) return { id: tabId, siteNotAllowed: true };
  return { id: tabId, url: redactUrl(url), title: redactTitle(title, url) };
}

export const helpTools = (deps: HelpDependencies): Tool[] => [
  defineTool({
    ...ASKS_USER,
    name: "hand_over",
    replay: { kind: "needs-person" },
    description: `Ask the user to do a step in your tab that only they can, such as a login, a code or a CAPTCHA. ${RETURNS}`,
    autopilotDescription:
      "Let the user do something in the page that only they can, such as a CAPTCHA or a login, and wait until they have.",
    target: "tab",
    input: {
      reason: described(words(MAX_REQUEST_CHARS), "What the user should do"),
      selector: z.optional(described(selector, "The field or control to show them")),
    },
    async run({ reason, selector }, { signal, page, caller, policy }) {
      const { url = "" } = await getTab(page.tabId);
      if (selector || (!caller.runId && url.startsWith("http"))) policy().requireUrl(url);
      const element = selector === undefined ? undefined : await page.waitForElement(selector);
      if (!isRemote(caller)) await chrome.tabs.update(page.tabId, { active: true });
      // It would say that the agent is still at its last step.
      setOverlay(page.tabId);
      const subject = questionSubject(caller, { tabId: page.tabId, url }, element);
      const request = {
        ...subject,
        kind: "turn",
        ownerOnly: false,
        title: "Your turn",
        detail: reason,
      } as const;
      if (!caller.runId) return openRequest(deps, request);
      await deps.approvals.require({ ...request, timeoutMs: AUTOPILOT_TIMEOUT_MS }, signal);
      return { resumed: true };
    },
  }),
  defineTool({
    ...ASKS_USER,
    name: "ask_user",
    returnsUserInput: true,
    replay: { kind: "skip" },
    description: `Ask the user a question. ${RETURNS}`,
    autopilotDescription: "Ask the user a question and wait for the answer.",
    input: {
      question: words(MAX_REQUEST_CHARS),
      choices: z.optional(
        described(z.array(words(MAX_CHOICE_CHARS)).check(z.maxLength(MAX_CHOICES)), "Shown as buttons"),
      ),
    },
    async run({ question: title, choices = [] }, context) {
      const { signal, caller, agents, policy } = context;
      const tabId = agents.selectedTab(caller.id);
      const { url } = (tabId !== undefined && (await findTab(tabId))) || {};
      const tab =
        tabId !== undefined && url !== undefined && policy().allows(url) ? { tabId, url } : undefined;
      const request: QuestionRequest = {
        ...questionSubject(caller, tab),
        kind: "question",
        ownerOnly: false,
        title,
        detail: "",
        choices: choices.length > 0 ? [...new Set(choices)] : undefined,
      };
      if (!caller.runId) return openRequest(deps, request);
      const answer = await deps.approvals.ask({ ...request, timeoutMs: AUTOPILOT_TIMEOUT_MS }, signal);
      if (typeof answer !== "string")
        throw new ToolError("NO_ANSWER", "The user did not answer.", {
          next: "Go on without it, or call partial_task.",
        });
      return { answer };
    },
  }),
  defineTool({
    name: "wait_for_user",
    group: "help",
    effect: "read",
    audience: "clients",
    slim: true,
    skipsHistory: true,
    timeoutMs: MAX_WAIT_MS + 5000,
    description:
      "Wait up to 45 s for a hand_over or ask_user. status is waiting (call again), done, skipped, answered or expired. Then read the page again.",
    input: { requestId: words(100).check(z.toLowerCase()) },
    async run({ requestId }, context) {
      const { caller, signal } = context;
      const timeUp = new AbortController();
      const timer = setTimeout(() => timeUp.abort(), MAX_WAIT_MS);
      const { outcome, tabId } = await deps.helpRequests
        .wait(caller.id, requestId, AbortSignal.any([signal, timeUp.signal]))
        .finally(() => clearTimeout(timer));
      signal.throwIfAborted();
      return { requestId, ...outcome, tab: await describeTab(tabId, context) };
    },
  }),
];
