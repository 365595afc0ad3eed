// Runs every tool call, whoever makes it: MCP clients, the autopilot and replays.

import { toLine } from "../../../web/util/text";
import type { Caller } from "../../shared/caller";
import { hasCode, ToolError } from "../../shared/errors";
import { hideVaultSecrets, redactText, redactUrl } from "../../shared/redact";
import { parseAddress } from "../../shared/sites";
import { findTab } from "../platform/site-url";
import { parseArguments } from "./arguments";
import { withChangeReport } from "./change-report";
import { failureResult } from "./failure";
import { withFileReport } from "./file-report";
import { setOverlay } from "./overlay";
import type { Step } from "./step-log";
import type { TabHandle } from "./tab-handle";
import type { CallOptions, Result, Tool, ToolRegistry } from "./tool";
import { type CallDependencies, MAX_LABEL_CHARS, ToolCall } from "./tool-call";

const MAX_RUNNING_CALLS = 256;

/** A call that has ended. Its arguments and result may hold secrets. */
export interface FinishedCall {
  caller: Caller;
  tool: Tool;
  args: Result;
  result: Result;
  step: Step;
  page: Pick<TabHandle, "targetInfo" | "fingerprints" | "receivedSecret" | "secretTexts"> | undefined;
}

interface DispatcherDependencies extends CallDependencies {
  tools: ToolRegistry;
}

type AllParts = DispatcherDependencies & { dispatcher: Dispatcher };
/** The parts of this layer that a class above it needs, picked by name. */
export type DispatchParts<Name extends keyof AllParts> = Pick<AllParts, Name>;

export class Dispatcher {
  /** Told of each call that has ended, unless it was quiet. */
  readonly listeners = new Set<(call: FinishedCall) => void>();
  #runningCalls = 0;

  constructor(private readonly deps: DispatcherDependencies) {}

  /** Runs a tool. It never rejects: a failure is a result with an `errorCode`. */
  async call(caller: Caller, name: string, args: unknown, options: CallOptions = {}): Promise<Result> {
    const tool = this.deps.tools.get(name);
    if (!tool) return failureResult(new ToolError("UNKNOWN_TOOL", `There is no tool “${label(name)}”.`));
    if (this.#runningCalls >= MAX_RUNNING_CALLS)
      return failureResult(new ToolError("QUEUE_FULL", `${MAX_RUNNING_CALLS} calls are already running.`));

    const call = new ToolCall(this.deps, caller, tool, options);
    this.#runningCalls++;
    const result = await this.#run(call, args).catch(async (error) => {
      // A person who has taken over may have scrolled since.
      if (!hasCode(error, "TAKEN_OVER", "AGENT_PAUSED"))
        await Promise.all(call.pages.map((page) => page.restoreScroll()));
      return failureResult(error, mayHaveExecuted(call, error));
    });
    this.#runningCalls--;
    call.end();
    return this.#record(call, hideVaultSecrets(result));
  }

  async #run(call: ToolCall, args: unknown): Promise<Result> {
    readArguments(call, args);
    this.#admitCaller(call);
    if (call.tool.effect === "write") await call.takeWriteTurn();
    const result = await call.withTimeLimit(async () => {
      const page = await this.#openTarget(call);
      await requireStepApproval(call, page);
      const handled = await withFileReport(call, () => runHandler(call, page));
      return { ...handled, ...(call.tool.effect === "write" && page?.ambiguity) };
    });
    await this.#checkDestination(call);
    return { success: true, ...this.#applyReportSetting(result) };
  }

  #admitCaller({ caller, isAnonymousRead }: ToolCall): void {
    if (!isAnonymousRead) this.deps.agents.register(caller);
    this.deps.tabAccess.requireSharing(caller);
  }

  /** Opens the tab that the tool works in, if it has a `target`, and lists the step as running. */
  async #openTarget(call: ToolCall): Promise<TabHandle | undefined> {
    const page = call.tool.target && (await call.open(call.tool.target, tabIdOf(call)));
    if (isStep(call)) this.deps.stepLog.put(call.step);
    return page;
  }

  /** Throws if the call led somewhere that the caller must learn nothing of. Otherwise updates the overlay. */
  async #checkDestination(call: ToolCall): Promise<void> {
    this.deps.tabAccess.requireSharing(call.caller);
    for (const { tabId, policy } of call.pages) {
      const tab = await findTab(tabId);
      if (tab?.url?.startsWith("http")) {
        call.step.to = redactUrl(tab.url);
        policy.requireUrl(tab.url);
      }
      if (tab && policy.isReadable({ ...tab, id: tabId })) updateOverlay(call, tabId, !call.args.is_final);
    }
  }

  #applyReportSetting(result: Result): Result {
    if (this.deps.settings.peek().changeReports) return result;
    return { ...result, change_report: undefined, change_report_hint: undefined };
  }

  /** Lists the step as ended, and tells the listeners. */
  #record(call: ToolCall, result: Result): Result {
    if (!isStep(call)) return result;
    const { caller, tool, args, pages } = call;
    const step: Step = { ...call.step, state: result.success ? "done" : "failed", result: summarize(result) };
    const isBlocked = tool.endsTask === "partial" && result.success === true;
    this.deps.stepLog.put(
      isBlocked ? { ...step, isBlocked, result: label(redactText(String(result.blocker))) } : step,
    );
    for (const listener of this.listeners) listener({ caller, tool, args, result, step, page: pages[0] });
    return result;
  }
}

const label = (text: unknown): string => (typeof text === "string" ? toLine(text, MAX_LABEL_CHARS) : "");
const tabIdOf = ({ args }: ToolCall) => args.tab_id as number | undefined;
const isStep = ({ options, isAnonymousRead }: ToolCall): boolean => !isAnonymousRead && !options.isQuiet;

function readArguments(call: ToolCall, args: unknown): void {
  call.args = parseArguments(call.tool, args);
  call.step.reason = label(call.args.visual_reason);
  if (typeof call.args.url === "string") call.step.to = redactUrl(parseAddress(call.args.url)?.href ?? "");
}

/** Asks the question that the caller wants asked before this step, if there is one. */
async function requireStepApproval(call: ToolCall, target: TabHandle | undefined): Promise<void> {
  const [{ approval }, tabId] = [call.options, tabIdOf(call)];
  if (!approval) return;
  const page = target ?? (tabId === undefined ? undefined : await call.open("tab", tabId));
  await call.approve({ ...approval, page });
}

/** Runs the tool. A write to a page gets a change report, and a read is tried again if the page was replaced. */
async function runHandler(call: ToolCall, page: TabHandle | undefined): Promise<Result> {
  const { tool } = call;
  const run = async () => tool.run(call.args, { ...call.context, page });
  if (!page || tool.target !== "page") return run();
  updateOverlay(call, page.tabId, true);
  if (tool.effect === "write" && !tool.skipsChangeReport) return withChangeReport(page, run);
  if (tool.effect !== "read") return run();
  return run().catch((error: unknown) => (hasCode(error, "PAGE_CHANGED") ? run() : Promise.reject(error)));
}

/** Only the tools of the `manual` group show the overlay. */
function updateOverlay({ tool, args, step }: ToolCall, tabId: number, isShown: boolean): void {
  if (tool.group !== "manual") return;
  const client = label(args.client) || step.agent;
  const reason = step.reason || tool.name.replaceAll("_", " ");
  setOverlay(tabId, isShown ? { client, reason } : undefined);
}

/** Whether input reached a page before the call failed, unless the error itself says what happened. */
const mayHaveExecuted = ({ pages }: ToolCall, error: unknown): boolean =>
  !hasCode(
    error,
    "NAVIGATION_FAILED",
    "SCRIPT_ERROR",
    "FORM_INCOMPLETE",
    "ELEMENT_NOT_EDITABLE",
    "STATE_MISMATCH",
    "TEXT_MISMATCH",
  ) && pages.some(({ hasInput }) => hasInput);

function summarize({ errorCode, hadEffect, status }: Result): string {
  const outcome = errorCode ?? status;
  if (outcome) return typeof outcome === "object" ? "done" : String(outcome);
  return hadEffect === undefined ? "done" : hadEffect ? "the page changed" : "nothing changed";
}
