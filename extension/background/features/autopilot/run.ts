// A run of the autopilot: what people are shown of it, and what it needs to go on after the worker stops.
import type { AssistantModelMessage } from "ai";
import type { Caller } from "../../../shared/caller";
import type { ToolCall } from "./model";
import type { Trace } from "./stuck";

export type Entry = "popup" | "panel" | "dashboard" | "mcp";
export type Ending = "completed" | "partial" | "failed" | "stopped";

export interface RunStep {
  tool: string;
  /** The model's own reason, or else the tool's name in words. */
  name: string;
  state: "running" | "done" | "failed";
  /** An error's code, if it failed. */
  error?: string;
}

export interface Usage {
  requests: number;
  inputTokens: number;
  outputTokens: number;
  /** Null when the model's price is not known. */
  costUsd: number | null;
}

export interface RunView {
  id: string;
  task: string;
  entry: Entry;
  status: "running" | Ending;
  /** `waiting` is for a person, and `retrying` for the provider. */
  phase: "thinking" | "acting" | "waiting" | "retrying";
  startedAt: number;
  endedAt?: number;
  iteration: number;
  maxIterations: number;
  steps: RunStep[];
  /** Markdown from the model, or why the run ended. */
  result: string;
  blocker?: string;
  nextStep?: string;
  /** Set when something other than the model ended it, such as `cost_limit` or `PROVIDER_AUTH`. */
  reason?: string;
  provider: string;
  model: string;
  usage: Usage;
  /** Every site's address that it has worked at, the latest last. Without secrets. */
  urls: string[];
}

export interface Turn {
  message: AssistantModelMessage;
  /** `output` is set once a call has ended, and `isSent` before it starts. */
  calls: (ToolCall & { isSent?: boolean; output?: string; outcome?: string })[];
}

export interface Run {
  view: RunView;
  caller: Caller;
  /** Marks untrusted text. A page cannot guess it, so it cannot end the mark. */
  nonce: string;
  turns: Turn[];
  /** One line for each turn that was dropped. */
  digest: string[];
  traces: Trace[];
  /** The characters that a request may have. It shrinks if the provider says that it is too many. */
  budget: number;
  /** Time spent waiting for a person, which the time limit leaves out. */
  waitedMs: number;
  resumes: number;
  /** The pages whose CAPTCHA the user has been asked about. */
  handedOver: string[];
}
