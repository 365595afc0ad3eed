// Tests a provider with the first two turns of a run: the real rules and tools, a call, and its result. No
// tool is run, and nothing of the browser is sent.
import { ToolError } from "../../../shared/errors";
import type { Tool } from "../../dispatch/tool";
import { withWorkerAlive } from "../../platform/alarms";
import { addObservation, addReply, messagesOf } from "./conversation";
import { toProviderError } from "./errors";
import type { ModelConfig, ModelReply } from "./model";
import { costOfReply } from "./prices";
import { INITIAL_BUDGET_CHARS, SYSTEM_PROMPT, toolDefinitions, wrapUntrusted } from "./prompt";
import type { Run } from "./run";

/** A model on a slow machine may take minutes to read the tools. */
const TIMEOUT_MS = 240_000;
const TASK = "This is a connection test. Call read_page once, then complete_task with the page's code word.";
const PAGE = "Connection test. Its text shows only through read_page.";
const TOOL_OUTPUT = JSON.stringify({ success: true, text: "The code word is maple." });

export interface TestResult {
  ms: number;
  /** The model that was asked for. */
  model: string;
  /** The model that the provider says answered. */
  answeredBy: string;
  /** Null if it is not known. */
  costUsd: number | null;
}

/** A run that is never stored or shown, to build the prompt from. */
function newTestRun({ provider, model }: ModelConfig): Run {
  const id = "connection-test";
  return {
    view: {
      ...{ id, task: TASK, entry: "popup", status: "running", phase: "thinking", startedAt: Date.now() },
      ...{ iteration: 0, maxIterations: 2, steps: [], result: "", provider, model, urls: [] },
      usage: { requests: 0, inputTokens: 0, outputTokens: 0, costUsd: null },
    },
    caller: { id, name: "Autopilot", kind: "autopilot" },
    nonce: crypto.randomUUID().slice(0, 8),
    budget: INITIAL_BUDGET_CHARS,
    ...{ turns: [], digest: [], traces: [], handedOver: [], waitedMs: 0, resumes: 0 },
  };
}

/** Says why a run could not go on after a reply, if it could not. */
function faultOf(reply: ModelReply, tools: Tool[], needsCall: boolean): string | undefined {
  if (reply.isRefused) return "The model declined to answer.";
  if (reply.isCutOff) return "The reply reached the limit on its length.";
  if (reply.calls.length === 0 && !reply.text.trim()) return "The model gave an empty reply.";
  if (reply.calls.length === 0 && needsCall)
    return "The model answered in words and called no tool. Choose a model that supports tool calls.";
  if (reply.calls.some(({ name }) => !tools.some((tool) => tool.name === name)))
    return "The model called a tool that does not exist.";
  if (reply.calls.some(({ args }) => !args)) return "The model's arguments are not a JSON object.";
  return undefined;
}

/** Has the model call one of `tools` and answer the result. Throws an error that names the turn that failed. */
export async function testConnection(config: ModelConfig, tools: Tool[]): Promise<TestResult> {
  const { callModel } = await import("./model");
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const run = newTestRun(config);
  const { nonce } = run;
  const ask = async (failure: string) => {
    addObservation(run, { setup: "", page: wrapUntrusted(nonce, "page", PAGE), knowledge: [] });
    const request = { system: SYSTEM_PROMPT, messages: messagesOf(run), tools: toolDefinitions(tools) };
    const reply = await withWorkerAlive(callModel(config, request, signal)).catch((error: unknown) => {
      const { code, message } = toProviderError(error, config);
      throw new ToolError(code, `${failure} ${message}`);
    });
    const fault = faultOf(reply, tools, run.turns.length === 0);
    if (fault) throw new ToolError("PROVIDER_ERROR", `${failure} ${fault}`);
    return reply;
  };
  const first = await ask("Turn 1 of 2 failed.");
  for (const call of addReply(run, first).calls) call.output = wrapUntrusted(nonce, "tool", TOOL_OUTPUT);
  const second = await ask("The model called a tool, but turn 2, with the result, failed.");
  const ms = Date.now() - run.view.startedAt;
  const [a, b] = await Promise.all([costOfReply(config, first), costOfReply(config, second)]);
  const costUsd = a === null || b === null ? null : a + b;
  return { ms, model: config.model, answeredBy: second.model, costUsd };
}
