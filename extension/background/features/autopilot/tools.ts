// The tools that start and stop the autopilot.
import { effect } from "@preact/signals-core";
import { MAX_TASK_CHARS } from "../../../../web/relay/protocol/tasks";
import { isRemote } from "../../../shared/caller";
import { ToolError } from "../../../shared/errors";
import { type Context, defineTool, type Result, type Tool, text } from "../../dispatch/tool";
import { waitUntil } from "../../platform/scoped";
import type { Autopilot } from "./autopilot";
import type { RunView } from "./run";

/** A client waits this long for a run. The run itself goes on. */
const MAX_WAIT_MS = 590_000;
/** In the background it is waited for to its end, which the run's own time limit brings much sooner. */
const MAX_BACKGROUND_MS = 24 * 3_600_000;
const RUN_CONTROL = { group: "autopilot", audience: "clients", skipsHistory: true } as const;

/** Returns the latest run, if the caller may see it. A remote caller sees only the runs that it started. */
function visibleRun(autopilot: Autopilot, { caller }: Context): RunView | undefined {
  return isRemote(caller) && autopilot.caller?.id !== caller.id ? undefined : autopilot.current.value;
}

function runResult({ id, status, result, reason, blocker, nextStep, usage, steps, urls }: RunView): Result {
  const { costUsd: totalCost, inputTokens, outputTokens } = usage;
  return {
    sessionId: id,
    status,
    result,
    reason,
    blocker,
    nextStep,
    actionCount: steps.length,
    finalUrl: urls.at(-1),
    totalCost,
    inputTokens,
    outputTokens,
  };
}

export const autopilotTools = (autopilot: Autopilot): Tool[] => [
  defineTool({
    ...RUN_CONTROL,
    name: "run_task",
    hasLongStockTimeout: true,
    description:
      "Have the extension's own model do a whole task, in your tab or the one in front, and wait for its result.",
    effect: "control",
    timeoutMs: MAX_WAIT_MS + 5000,
    backgroundTimeoutMs: MAX_BACKGROUND_MS,
    recover: { tool: "get_task_status" },
    input: { task: text(MAX_TASK_CHARS) },
    async run({ task }, { caller, signal, progress, isBackground }) {
      const id = await autopilot.start(task, "mcp", undefined, caller);
      const stopReporting = effect(() => {
        const { iteration = 0, maxIterations = 1, phase, steps = [] } = autopilot.current.value ?? {};
        const percent = Math.round((100 * iteration) / maxIterations);
        const action = steps.at(-1)?.name;
        progress?.({ taskId: id, progress: percent, phase, action, message: action });
      });
      const ended = await waitUntil(
        () => !autopilot.isRunning.value && autopilot.current.value,
        isBackground ? signal : AbortSignal.any([signal, AbortSignal.timeout(MAX_WAIT_MS)]),
      );
      stopReporting();
      if (signal.aborted) await autopilot.stop();
      signal.throwIfAborted();
      if (!ended) return { sessionId: id, status: "running", partial_outcome: "timeout" };
      if (ended.status === "failed")
        throw new ToolError("TASK_FAILED", ended.result, {
          ...runResult(ended),
          mayHaveExecuted: ended.steps.length > 0,
          next: "Read the page, then do the rest yourself or reword the task.",
        });
      return runResult(ended);
    },
  }),
  defineTool({
    ...RUN_CONTROL,
    name: "stop_task",
    description: "Stop the autopilot's run.",
    effect: "control",
    input: {},
    async run(_, context) {
      const run = visibleRun(autopilot, context);
      if (!run || !(await autopilot.stop())) throw new ToolError("session_not_found", "No task is running.");
      return { sessionId: run.id, stopped: true };
    },
  }),
  defineTool({
    ...RUN_CONTROL,
    name: "get_task_status",
    description: "How the autopilot's run is going, or how the last one ended.",
    effect: "read",
    input: {},
    run(_, context) {
      const run = visibleRun(autopilot, context);
      const running = run?.status === "running" ? run : undefined;
      return {
        activeSessions: running ? 1 : 0,
        currentSessionId: running?.id ?? null,
        currentTask: running?.task ?? null,
        currentIterationCount: running?.iteration ?? 0,
        currentMaxIterations: running?.maxIterations ?? 0,
        currentActionCount: running?.steps.length ?? 0,
        phase: running?.phase,
        lastRun: run && !running ? runResult(run) : undefined,
      };
    },
  }),
];
