// The tools that read the history of sessions, and ask for a replay.

import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { type Context, defineTool, type Result, type Tool, text } from "../../dispatch/tool";
import { canRead } from "./access";
import { withoutLineBreaks } from "./describe-step";
import type { History } from "./history";
import {
  describeMessage,
  logsOf,
  MAX_LOGS,
  MAX_SESSIONS,
  outcomeOf,
  type Session,
  summarise,
  timelineOf,
} from "./session";

const MAX_ACTIONS = 100;
const READ = { group: "observability", effect: "read", audience: "clients" } as const;
const OUTCOMES: Partial<Record<Session["status"], string>> = { completed: "success", failed: "failure" };
const sessionId = text(200).check(z.trim());
const countWithDefault = (fallback: number) => z._default(z.number().check(z.gte(0)), fallback);

const readableBy =
  ({ policy }: Context) =>
  (session: Session): boolean =>
    canRead(policy(), session);

/** Returns the value, or throws `session_not_found`. A session that the caller may not read looks the same. */
function orNotFound<T>(value: T | undefined | false): T {
  if (value) return value;
  throw new ToolError("session_not_found", "There is no such session.", { next: "Call list_sessions." });
}

async function requireSession(history: History, id: string, context: Context): Promise<Session> {
  const session = orNotFound(await history.get(id));
  return orNotFound(readableBy(context)(session) && session);
}

const requireManifest = async (history: History, id: string, context: Context) =>
  orNotFound(await history.manifest(id, readableBy(context)));

/** Returns the fields that both the list and the detail give. */
function sessionHeader(session: Session): Result {
  const { id, task, source, agent, startTime, endTime, status, usage } = session;
  return {
    id,
    task,
    source,
    agent,
    startTime,
    endTime: endTime ?? null,
    status,
    outcome: OUTCOMES[status] ?? status,
    actionCount: summarise(session).stepCount,
    totalCost: usage ? usage.costUsd : 0,
  };
}

/** Says which of a session's steps a reply lacks, and why. Empty if it has them all. */
function missingSteps({ steps, deletedSteps, droppedSteps }: Session): string {
  const sentences = [
    deletedSteps && `The user deleted the first ${deletedSteps} steps.`,
    steps.length > MAX_ACTIONS &&
      `These are the last ${MAX_ACTIONS} of ${steps.length} recorded steps. get_session_replay lists them all.`,
    droppedSteps && `The session was full, so ${droppedSteps} later steps were not kept.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function sessionAsText(history: History, session: Session): string {
  const { id, task, status, startTime, agent, steps, result } = session;
  const lines = timelineOf({ ...session, steps: steps.slice(-MAX_ACTIONS) }).map((item) =>
    "tool" in item
      ? `${steps.indexOf(item) + 1}. ${history.describeStep(item)}: ${outcomeOf(item)}`
      : withoutLineBreaks(describeMessage(item)),
  );
  const head = `${id}, ${status}. Started by ${agent} at ${new Date(startTime).toISOString()}.`;
  return [head, `Task: ${task}`, ...lines, missingSteps(session), result].filter(Boolean).join("\n").trim();
}

export const historyTools = (history: History): Tool[] => [
  defineTool({
    ...READ,
    name: "list_sessions",
    description: "List recorded runs, newest first.",
    input: { limit: countWithDefault(MAX_SESSIONS) },
    async run({ limit }, context) {
      const all = (await history.all()).filter(readableBy(context));
      const sessions = all.slice(0, Math.min(limit, MAX_SESSIONS)).map(sessionHeader);
      return { sessions, count: sessions.length };
    },
  }),
  defineTool({
    ...READ,
    name: "get_session_detail",
    description: "One recorded run's steps, logs and result.",
    input: { sessionId, format: z.optional(z.enum(["json", "text"])) },
    async run({ sessionId, format }, context) {
      const session = await requireSession(history, sessionId, context);
      const { status, result, provider, model, usage, urls, steps, messages } = session;
      const inFlight = status === "running";
      if (format === "text") return { inFlight, text: sessionAsText(history, session) };
      return {
        inFlight,
        session: {
          ...sessionHeader(session),
          final: !inFlight,
          result,
          provider,
          model,
          usage,
          urls,
          messages,
          missingSteps: missingSteps(session) || undefined,
          actionHistory: steps.slice(-MAX_ACTIONS).map((step) => ({ ...step, elements: undefined })),
          logs: logsOf(session).slice(-MAX_LOGS),
        },
      };
    },
  }),
  defineTool({
    ...READ,
    name: "get_session_replay",
    description: "The steps that a replay of a run would take, each with its risk.",
    input: { sessionId },
    run: async ({ sessionId }, context) => ({ replay: await requireManifest(history, sessionId, context) }),
  }),
  defineTool({
    name: "replay_session",
    audience: "clients",
    group: "observability",
    effect: "control",
    description:
      "Ask the user to approve replaying a run without a model. Does not wait: follow requestId with get_session_detail.",
    input: { sessionId },
    async run({ sessionId }, context) {
      const { manifestHash } = await requireManifest(history, sessionId, context);
      const requestId = await history.replays.start(sessionId, manifestHash, context.caller);
      return { status: "approval_required", requestId, sessionId, manifestHash };
    },
  }),
  defineTool({
    ...READ,
    name: "get_logs",
    description: "The latest log lines, of one run or of all.",
    input: { sessionId: z.optional(sessionId), count: countWithDefault(50) },
    async run({ sessionId, count }, context) {
      if (sessionId) await requireSession(history, sessionId, context);
      const logs = await history.logs({ sessionId, count }, readableBy(context));
      return { logs, count: logs.length };
    },
  }),
];
