// What is kept of an agent's work, and its bounds. Everything in it has had its secrets removed.

import * as z from "zod/mini";
import { ElementFingerprint, ElementInfo } from "../../../shared/element-fingerprint";
import { originOf } from "../../../shared/sites";

export const MAX_SESSIONS = 50;
export const MAX_STEPS = 500;
/** As JSON. A session is one sync item, and so must fit in one request. */
export const MAX_SESSION_BYTES = 250_000;
/** Of a task, a result, and each string in a step. */
export const MAX_CHARS = 10_000;
export const MAX_URLS = 100;
export const MAX_ORIGINS = 100;
export const MAX_LOGS = 200;

const time = z.number().check(z.gte(0), z.lte(8.64e15));

export const SessionStep = z.object({
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  /** Part of `arguments` was secret or too long, and is missing. */
  isRedacted: z.optional(z.boolean()),
  reason: z.string(),
  success: z.boolean(),
  errorCode: z.optional(z.string()),
  mayHaveExecuted: z.optional(z.boolean()),
  hadEffect: z.optional(z.boolean()),
  /** The tab's address before the step. */
  url: z.string(),
  /** `tab-1`, `tab-2` and so on, in order of first use. Empty for a step without a tab. */
  logicalTab: z.string(),
  /** A page of this session opened the tab. */
  isPopup: z.optional(z.boolean()),
  element: z.optional(ElementInfo),
  /** What each selector in `arguments` meant, in their order. */
  elements: z.optional(z.array(z.nullable(ElementFingerprint))),
  at: time,
});
export type SessionStep = z.infer<typeof SessionStep>;

export const Session = z.object({
  id: z.string(),
  task: z.string(),
  source: z.enum(["autopilot", "mcp", "replay"]),
  agent: z.string(),
  entry: z.optional(z.enum(["popup", "panel", "dashboard", "mcp"])),
  isDistant: z.boolean(),
  /** It came by sync, so anyone with the server may have written it. */
  isSynced: z.optional(z.boolean()),
  startTime: time,
  endTime: z.optional(time),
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
  /** Where it worked, the latest last. */
  urls: z.array(z.string()),
  /** Every site that it touched, which decides who may read it. Unlike in `urls`, none is struck or dropped. */
  origins: z.array(z.string()).check(z.maxLength(MAX_ORIGINS)),
  steps: z.array(SessionStep).check(z.maxLength(MAX_STEPS)),
  /** How many steps came after the session was full. */
  droppedSteps: z.optional(z.number()),
});
export type Session = z.infer<typeof Session>;
export type Summary = Omit<Session, "steps"> & { stepCount: number };

export const summarise = ({ steps, ...rest }: Session): Summary => ({
  ...rest,
  stepCount: steps.length + (rest.droppedSteps ?? 0),
});

export const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;

/** Drops the oldest addresses, then the last steps, until the session is within its bounds. */
export function bounded(session: Session): Session {
  const urls = session.urls.slice(-MAX_URLS);
  while (bytesOf(urls) > MAX_SESSION_BYTES / 10) urls.shift();
  let room = MAX_SESSION_BYTES - bytesOf({ ...session, urls, steps: [], droppedSteps: 1e9 });
  const steps = session.steps.slice(0, MAX_STEPS).filter((step) => {
    room -= bytesOf(step) + 1;
    return room >= 0;
  });
  const droppedSteps = (session.droppedSteps ?? 0) + session.steps.length - steps.length;
  return { ...session, urls, steps, droppedSteps: droppedSteps || undefined };
}

export interface Log {
  timestamp: number;
  level: "info" | "warn" | "error";
  sessionId: string;
  message: string;
}

export const outcomeOf = ({ success, errorCode, hadEffect }: SessionStep): string =>
  errorCode ?? (success ? (hadEffect === false ? "nothing changed" : "done") : "failed");

export function logsOf({ id: sessionId, steps, startTime, endTime, status, ...session }: Session): Log[] {
  const line = (timestamp: number, level: Log["level"], message: string): Log => ({
    timestamp,
    level,
    sessionId,
    message: message.slice(0, 500),
  });
  const level = status === "failed" ? "error" : /completed|idle/.test(status) ? "info" : "warn";
  const ending = `Ended as ${status}${session.result && `: ${session.result}`}`;
  return [
    line(startTime, "info", `${session.agent} started: ${session.task}`),
    ...steps.map((step) => {
      const where = originOf(step.url) && ` on ${step.url}`;
      return line(step.at, step.success ? "info" : "warn", `${step.tool}: ${outcomeOf(step)}${where}`);
    }),
    ...(endTime === undefined ? [] : [line(endTime, level, ending)]),
  ];
}
