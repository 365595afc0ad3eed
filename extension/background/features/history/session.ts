// A session, which is the record of an agent's work: its schema, limits and log lines. It holds no secrets.

import * as z from "zod/mini";
import { jsonBytes } from "../../../../web/util/bytes";
import { truncate } from "../../../../web/util/text";
import { MAX_TIMESTAMP } from "../../../../web/util/time";
import { ElementFingerprint, ElementInfo } from "../../../shared/element-fingerprint";
import { originOf, siteOf } from "../../../shared/sites";
import { APPROVAL_OUTCOMES } from "../../dispatch/step-log";

export const MAX_SESSIONS = 50;
export const MAX_STEPS = 500;
/** The size of a session as JSON. A session is one sync item, and so must fit in one request. */
export const MAX_SESSION_BYTES = 1_000_000;
/** The size of its steps, which leaves room for the longest result. */
const MAX_STEPS_BYTES = MAX_SESSION_BYTES / 2;
/** The length of all its steering messages together. */
export const MAX_MESSAGES_CHARS = 100_000;
/** The length of a task, and each string in a step. */
export const MAX_STRING_CHARS = 50_000;
/** The length of a result. It is more than the tools that end a task accept. */
export const MAX_RESULT_CHARS = 150_000;
/** Ends a text that was longer than its limit. */
export const CUT_NOTICE = "… [the rest was too long to keep]";
const MAX_LOG_CHARS = 500;
const MAX_URLS = 100;
const MAX_URLS_BYTES = 25_000;
export const MAX_ORIGINS = 100;
export const MAX_LOGS = 200;

const timestamp = z.number().check(z.gte(0), z.lte(MAX_TIMESTAMP));

const SessionStep = z.object({
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  /** Set if part of `arguments` is missing, because it was secret or too long. */
  isRedacted: z.optional(z.boolean()),
  reason: z.string(),
  success: z.boolean(),
  errorCode: z.optional(z.string()),
  mayHaveExecuted: z.optional(z.boolean()),
  hadEffect: z.optional(z.boolean()),
  /** The user's answer, if they were asked to approve the step. */
  approval: z.optional(z.enum(APPROVAL_OUTCOMES)),
  /** The tab's address before the step. */
  url: z.string(),
  /** `tab-1`, `tab-2` and so on, in order of first use. Empty for a step without a tab. */
  logicalTab: z.string(),
  /** Set if a page of this session opened the tab. */
  isPopup: z.optional(z.boolean()),
  element: z.optional(ElementInfo),
  /** The element that each selector in `arguments` matched, in their order. */
  elements: z.optional(z.array(z.nullable(ElementFingerprint))),
  at: timestamp,
});
export type SessionStep = z.infer<typeof SessionStep>;

export const Session = z.object({
  id: z.string(),
  task: z.string(),
  source: z.enum(["autopilot", "mcp", "replay"]),
  agent: z.string(),
  /** Where an autopilot run was started. */
  entry: z.optional(z.enum(["popup", "panel", "dashboard", "mcp"])),
  /** Whether the caller was remote. Stored and synced sessions have it under this name. */
  isDistant: z.boolean(),
  /** Set if it came by sync, so anyone with the server may have written it. */
  isSynced: z.optional(z.boolean()),
  startTime: timestamp,
  endTime: z.optional(timestamp),
  status: z.enum(["running", "completed", "partial", "failed", "stopped", "interrupted", "idle"]),
  result: z.string(),
  provider: z.optional(z.string()),
  model: z.optional(z.string()),
  usage: z.optional(
    z.object({
      requests: z.number(),
      inputTokens: z.number(),
      outputTokens: z.number(),
      costUsd: z.nullable(z.number()),
    }),
  ),
  /** The addresses at which it worked, the latest last. */
  urls: z.array(z.string()),
  /** Every origin that it was on, which decides who may read it. Unlike `urls`, they are never redacted. */
  origins: z.array(z.string()).check(z.maxLength(MAX_ORIGINS)),
  /** For a follow-up in a chat: the origins of the earlier tasks, and whether dashboards may not see one of them. */
  context: z.optional(z.object({ origins: z.array(z.string()), isHidden: z.boolean() })),
  steps: z.array(SessionStep).check(z.maxLength(MAX_STEPS)),
  /** How many steps came after the session was full. */
  droppedSteps: z.optional(z.number()),
  /** How many of its first steps the user deleted while it was open. */
  deletedSteps: z.optional(z.number()),
  /** What the user typed during an autopilot run. `isRead` if the model was sent it. */
  messages: z.optional(z.array(z.object({ text: z.string(), at: timestamp, isRead: z.boolean() }))),
});
export type Session = z.infer<typeof Session>;
export type SessionMessage = NonNullable<Session["messages"]>[number];
export type SessionSummary = Omit<Session, "steps"> & { stepCount: number };

export const summarise = ({ steps, ...rest }: Session): SessionSummary => ({
  ...rest,
  stepCount: (rest.deletedSteps ?? 0) + steps.length + (rest.droppedSteps ?? 0),
});

/** Cuts a text to `maxChars`, which then include `CUT_NOTICE`. */
export const cutToLimit = (text: string, maxChars: number): string =>
  (text.length > maxChars ? text.slice(0, maxChars - CUT_NOTICE.length) + CUT_NOTICE : text).toWellFormed();

/** Drops the oldest addresses that a session has no room for. */
export function trimUrls(all: string[]): string[] {
  const urls = all.slice(-MAX_URLS);
  while (jsonBytes(urls) > MAX_URLS_BYTES) urls.shift();
  return urls;
}

/** Whether a session can take one more step. After one was dropped it takes none, which would hide the gap. */
export const hasRoomFor = ({ steps, droppedSteps }: Session, step: SessionStep): boolean =>
  !droppedSteps && steps.length < MAX_STEPS && jsonBytes([...steps, step]) <= MAX_STEPS_BYTES;

/** Drops the oldest addresses, then the last steps, until the session is within its limits. */
export function trimToLimits(session: Session): Session {
  const urls = trimUrls(session.urls);
  let bytesLeft = MAX_SESSION_BYTES - jsonBytes({ ...session, urls, steps: [], droppedSteps: 1e9 });
  const steps = session.steps.slice(0, MAX_STEPS).filter((step) => {
    bytesLeft -= jsonBytes(step) + 1;
    return bytesLeft >= 0;
  });
  const droppedSteps = (session.droppedSteps ?? 0) + session.steps.length - steps.length;
  return { ...session, urls, steps, droppedSteps: droppedSteps || undefined };
}

/** Lists the elements that a step acted on. */
export const elementsOf = ({ element, elements }: SessionStep): ElementInfo[] =>
  elements?.filter((one) => one !== null) ?? (element ? [element] : []);

/** Picks the site with the most steps on elements. It need not be the first: a run often starts by leaving a page. */
export function mainSite({ origins, steps }: Session): string | undefined {
  const sites = [...new Set(origins.flatMap((origin) => siteOf(origin) ?? []))];
  const stepsOn = (site: string) =>
    steps.filter((step) => siteOf(step.url) === site && elementsOf(step).length > 0).length;
  return sites.toSorted((a, b) => stepsOn(a) - stepsOn(b)).at(-1);
}

export interface LogLine {
  timestamp: number;
  level: "info" | "warn" | "error";
  sessionId: string;
  message: string;
}

/** Says why the user did not let a step run, if they did not. Older sessions have only the error code. */
export function refusalOf({
  approval,
  errorCode,
  success,
}: SessionStep): "refused" | "unanswered" | undefined {
  if (success) return undefined;
  if (approval === "refused" || errorCode === "APPROVAL_DENIED") return "refused";
  return approval === "unanswered" || errorCode === "NO_ANSWER" ? "unanswered" : undefined;
}

/** Says what a step's call returned, in a word or an error code. Signatures cover it, so its words are fixed. */
export const resultOf = ({ success, errorCode, hadEffect }: SessionStep): string =>
  errorCode ?? (success ? (hadEffect === false ? "nothing changed" : "done") : "failed");

const REFUSALS = { refused: "refused by the user", unanswered: "not answered by the user" };

/** Says how a step went, with the user's part in it. */
export function outcomeOf(step: SessionStep): string {
  const refusal = refusalOf(step);
  if (refusal) return REFUSALS[refusal];
  return step.approval === "approved" ? `approved, ${resultOf(step)}` : resultOf(step);
}

/** Lists a session's steps, with each steering message before the first step that began after it. */
export function timelineOf({ steps, messages = [] }: Session): (SessionStep | SessionMessage)[] {
  const waiting = [...messages];
  const timeline: (SessionStep | SessionMessage)[] = [];
  for (const step of steps)
    timeline.push(...waiting.splice(0, waiting.findLastIndex(({ at }) => at < step.at) + 1), step);
  return [...timeline, ...waiting];
}

export const describeMessage = ({ text, isRead }: SessionMessage): string =>
  `The user wrote${isRead ? "" : " (not read by the model)"}: ${text}`;

/** Derives log lines from a session: its start, each step and message, and its end. */
export function logsOf(session: Session): LogLine[] {
  const { id: sessionId, startTime, endTime, status } = session;
  const line = (timestamp: number, level: LogLine["level"], message: string): LogLine => ({
    timestamp,
    level,
    sessionId,
    message: truncate(message, MAX_LOG_CHARS),
  });
  const level = status === "failed" ? "error" : /completed|idle/.test(status) ? "info" : "warn";
  const ending = `Ended as ${status}${session.result && `: ${session.result}`}`;
  return [
    line(startTime, "info", `${session.agent} started: ${session.task}`),
    ...timelineOf(session).map((item) => {
      if (!("tool" in item)) return line(item.at, "info", describeMessage(item));
      const where = originOf(item.url) && `, started on ${item.url}`;
      return line(item.at, item.success ? "info" : "warn", `${item.tool}: ${outcomeOf(item)}${where}`);
    }),
    ...(endTime === undefined ? [] : [line(endTime, level, ending)]),
  ];
}
