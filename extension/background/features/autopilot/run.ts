// The state of an autopilot run: what people are shown of it, and what it needs to resume after a restart.
import type { AssistantModelMessage } from "ai";
import type { Caller } from "../../../shared/caller";
import type { ToolCall } from "./model";

/** The interface from which a run was started. */
export type RunEntryPoint = "popup" | "panel" | "dashboard" | "mcp";
export type EndStatus = "completed" | "partial" | "failed" | "stopped";

/** The error of a step that was under way when Chrome stopped the worker. */
export const OUTCOME_UNKNOWN = "OUTCOME_UNKNOWN";

export interface RunStep {
  tool: string;
  /** The model's own reason, or else the tool's name in words. */
  name: string;
  state: "running" | "done" | "failed";
  /** It ended the task as partly done. */
  isBlocked?: boolean;
  /** Its approval was refused or not answered. Its state is `failed`, since older viewers know no other. */
  isRefused?: boolean;
  /** An error's code, if it failed. */
  error?: string;
}

/** What the user typed while the run was going. */
export interface SteeringMessage {
  text: string;
  /** How many steps the run had taken. */
  afterSteps: number;
  /** Set once the model has been sent it. */
  isRead?: boolean;
  isFromDashboard?: boolean;
}

/** What a run's model was told of its chat. The run may repeat any of it, so this decides who may see the run. */
export interface RunContext {
  /** The earlier runs. */
  runIds: string[];
  /** The origins that they were on, and the never-share sites that they or the run's own messages name. */
  origins: string[];
  /** One of them is hidden from dashboards. */
  isHidden: boolean;
}

/** An earlier task of the same chat, as the model is told of it. */
export interface EarlierTask {
  task: string;
  /** What the user typed during it. */
  messages: string[];
  status: EndStatus;
  result: string;
  /** A dashboard gave it, under site rules that do not bind this run. Its words must not instruct the model. */
  isUntrusted?: boolean;
}

export interface Usage {
  requests: number;
  inputTokens: number;
  outputTokens: number;
  /** Null when the model's price is not known. */
  costUsd: number | null;
}

/** The part of a run that people and clients see. */
export interface RunView {
  id: string;
  task: string;
  entry: RunEntryPoint;
  status: "running" | EndStatus;
  /** `waiting` is for a person, and `retrying` for the provider. */
  phase: "thinking" | "acting" | "waiting" | "retrying";
  startedAt: number;
  endedAt?: number;
  iteration: number;
  maxIterations: number;
  steps: RunStep[];
  messages?: SteeringMessage[];
  /** Only a run that is part of the chat has one. */
  context?: RunContext;
  /** Markdown from the model, or why the run ended. */
  result: string;
  blocker?: string;
  nextStep?: string;
  /** Set when something other than the model ended it, such as `cost_limit` or `PROVIDER_AUTH`. */
  reason?: string;
  provider: string;
  model: string;
  usage: Usage;
  /** The addresses that it has worked at, the latest last, without secrets. */
  urls: string[];
}

export interface RunCall extends ToolCall {
  /** Set before the call starts. */
  isSent?: boolean;
  /** What the model is told of the result. Set once the call has ended. */
  output?: string;
  /** The result in a word or two, which stands in for an output that is dropped. */
  outcome?: string;
  /** The output is the user's own words, so it is never dropped. */
  isUserInput?: boolean;
  /** A screenshot as JPEG in base64, until it is in the conversation. */
  image?: string;
}

/** One reply of the model, and the tool calls that it made. */
export interface Turn {
  message: AssistantModelMessage;
  calls: RunCall[];
  /** The reply reached the limit on output, so its calls were dropped. */
  isCutOff?: boolean;
  /** Set once the conversation has it. */
  isReported?: boolean;
}

/** What the model has been sent since the run began, or was last compacted. */
export interface Conversation {
  /** A hash of the model, the system prompt and the tools. */
  setup: string;
  /** Each as JSON, since Chrome's storage would reorder an object's keys. */
  messages: string[];
  /** The index of the model's latest reply. What follows it has had no answer. */
  unansweredFrom: number;
  /** The size that counts against the budget, and that of the first message. */
  chars: number;
  openingChars: number;
  imageChars: number;
  /** Hashes of the latest page, and of each section of knowledge, in `messages`. */
  page?: string;
  knowledge: string[];
  /** Set once the model has been told to take notes. */
  isNearlyFull?: boolean;
}

/** A turn reduced to hashes, to tell whether a run repeats itself. */
export interface TurnTrace {
  /** Its calls with their arguments. */
  calls: string;
  /** The page after them. */
  page: string;
  url: string;
  /** Undefined if it only read. */
  hadEffect: boolean | undefined;
}

/** A run as it is stored, so its field names are fixed. */
export interface Run {
  view: RunView;
  caller: Caller;
  /** The tab that the user had in front when it began. */
  frontTabId?: number;
  /** The chat so far, oldest first. */
  earlier?: EarlierTask[];
  /** The random part of the `<untrusted-…>` tags in the prompt, so that a page cannot forge the closing tag. */
  nonce: string;
  conversation?: Conversation;
  /** The latest turn. A stored run without a `conversation` may have several. */
  turns: Turn[];
  /** The model's notes, and a line for each call, from the turns before `turns`. */
  digest: string[];
  /** The user's answers to questions in those turns. */
  answers?: string[];
  /** How many replies in a row were cut off. */
  cutOffs?: number;
  traces: TurnTrace[];
  /** The size limit of a request to the model, in characters. It is lowered when the model's context overflows. */
  budget: number;
  /** Time spent waiting for a person, which the time limit leaves out. */
  waitedMs: number;
  resumes: number;
  /** The addresses at which the user was already asked to solve a CAPTCHA, so that each is asked only once. */
  handedOver: string[];
}
