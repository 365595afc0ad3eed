// The tools that read the record of agents' sessions, and ask for a replay.

import * as z from "zod/mini";
import { ToolError } from "../../../shared/errors";
import { type Context, defineTool, type Result, type Tool, text } from "../../dispatch/tool";
import { isOpenTo } from "./access";
import { stepInWords } from "./describe-step";
import type { History } from "./history";
import { logsOf, MAX_LOGS, MAX_SESSIONS, outcomeOf, type Session } from "./session";

const MAX_ACTIONS = 100;
const READ = { group: "observability", effect: "read", audience: "clients" } as const;
const OUTCOMES: Partial<Record<Session["status"], string>> = { completed: "success", failed: "failure" };
const sessionId = text(200).check(z.trim());
const amount = (usual: number) => z._default(z.number().check(z.gte(0)), usual);

const openTo =
  ({ caller, policy }: Context) =>
  (session: Session): boolean =>
    isOpenTo(caller, policy(), session);

/** A session that is closed to the caller looks like one that does not exist. */
function found<T>(value: T | undefined | false): T {
  if (value) return value;
  throw new ToolError("session_not_found", "There is no such session.", { next: "Call list_sessions." });
}

async function sessionOf(history: History, id: string, context: Context): Promise<Session> {
  const session = found(await history.get(id));
  return found(openTo(context)(session) && session);
}

const manifestOf = async (history: History, id: string, context: Context) =>
  found(await history.manifest(id, openTo(context)));

function headOf({
  id,
  task,
  source,
  agent,
  startTime,
  endTime,
  status,
  usage,
  steps,
  ...rest
}: Session): Result {
  return {
    ...{ id, task, source, agent, startTime, endTime: endTime ?? null, status },
    outcome: OUTCOMES[status] ?? status,
    actionCount: steps.length + (rest.droppedSteps ?? 0),
    totalCost: usage ? usage.costUsd : 0,
  };
}

function asText({ id, task, status, startTime, agent, steps, result }: Session): string {
  const lines = steps.map(
    (step, index) =>
      `${index + 1}. ${stepInWords(step.tool, step.arguments, step.elements)}: ${outcomeOf(step)}`,
  );
  const head = `${id}, ${status}. Started by ${agent} at ${new Date(startTime).toISOString()}.`;
  return [head, `Task: ${task}`, ...lines.slice(-MAX_ACTIONS), result].join("\n").trim();
}

export const historyTools = (history: History): Tool[] => [
  defineTool({
    ...READ,
    name: "list_sessions",
    description: "List recorded runs, newest first.",
    input: { limit: amount(MAX_SESSIONS) },
    async run({ limit }, context) {
      const all = (await history.all()).filter(openTo(context));
      const sessions = all.slice(0, Math.min(limit, MAX_SESSIONS)).map(headOf);
      return { sessions, count: sessions.length };
    },
  }),
  defineTool({
    ...READ,
    name: "get_session_detail",
    description: "One recorded run's steps, logs and result.",
    input: { sessionId, format: z.optional(z.enum(["json", "text"])) },
    async run({ sessionId, format }, context) {
      const session = await sessionOf(history, sessionId, context);
      const { status, result, provider, model, usage, urls, steps } = session;
      const inFlight = status === "running";
      if (format === "text") return { inFlight, text: asText(session) };
      return {
        inFlight,
        session: {
          ...headOf(session),
          ...{ final: !inFlight, result, provider, model, usage, urls },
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
    run: async ({ sessionId }, context) => ({ replay: await manifestOf(history, sessionId, context) }),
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
      const { manifestHash } = await manifestOf(history, sessionId, context);
      const requestId = await history.replays.start(sessionId, manifestHash, context.caller);
      return { status: "approval_required", requestId, sessionId, manifestHash };
    },
  }),
  defineTool({
    ...READ,
    name: "get_logs",
    description: "The latest log lines, of one run or of all.",
    input: { sessionId: z.optional(sessionId), count: amount(50) },
    async run({ sessionId, count }, context) {
      if (sessionId) await sessionOf(history, sessionId, context);
      const logs = await history.logs({ sessionId, count }, openTo(context));
      return { logs, count: logs.length };
    },
  }),
];
