// What a tool is, and what its handler is given. Defining one touches neither Chrome nor a DOM, so the
// build can read the definitions.
import * as z from "zod/mini";
import type { Caller } from "../../shared/caller";
import type { Agents } from "./agents";
import type { BoundElement } from "./approval-binding";
import type { QuestionRequest } from "./approvals";
import type { Downloads } from "./downloads";
import type { SitePolicy } from "./site-policy";
import type { TabHandle, TabHooks } from "./tab-handle";

export type Result = Record<string, unknown>;

export interface ApprovalRequest
  extends Pick<QuestionRequest, "title" | "quote" | "ownerOnly" | "timeoutMs"> {
  /** Gives the text under the title, from the address of `page` as the approval is bound to it. */
  detail(url: string): string;
  /** The tab in which the call will act. */
  page?: TabHandle;
  element?: BoundElement;
}

export interface CallOptions extends Pick<TabHooks, "relocate"> {
  signal?: AbortSignal;
  progress?(report: { progress?: number; message?: string } & Result): void;
  /** From the MCP server on this machine: `pathArgument` with its links resolved. */
  resolvedPath?: string;
  /** Set if the file is a screenshot that `fsb mcp` saved, which may be uploaded although it is under `.fsb`. */
  attested?: boolean;
  /** Set for a read of an MCP resource. It uses the tab in front if the caller has none, and is a step only for a remote caller. */
  isResourceRead?: boolean;
  /** Set for a read that is neither shown nor recorded as a step. */
  isQuiet?: boolean;
  /** Set if the client waits in bounded turns, so that the call need not end within the client's own limit. */
  isBackground?: boolean;
  /** The origin that a tab must be on when the call opens it, which for a write is after the wait for its turn. */
  expectedOrigin?: string;
  /** The queue's `takeoverCount` when the caller last read the page. By default, that when the call came. */
  plannedAt?: number;
  /** A question that the user must approve before the tool runs. */
  approval?: Pick<ApprovalRequest, "title" | "detail" | "ownerOnly" | "timeoutMs">;
  /** If given, the user must approve any input that may pay, send or delete. The title names the control. */
  riskyStepApproval?: Pick<ApprovalRequest, "detail" | "ownerOnly" | "timeoutMs"> & { isDeclared?: boolean };
  /** Called if the user refuses an approval for this call, or it ends without an answer. */
  onNotApproved?(): void;
}

export interface Context extends CallOptions {
  caller: Caller;
  /** Aborts when the caller cancels or the tool's time is up. */
  signal: AbortSignal;
  agents: Agents;
  downloads: Downloads;
  /** The caller's site rules as they are now. */
  policy(): SitePolicy;
  /** Makes a free tab the caller's own. */
  claim(tabId: number): Promise<void>;
  /** Opens one of the caller's tabs, for a tool without a `target`. It passes the same checks. */
  open(target: Target, tabId?: number): Promise<TabHandle>;
  /**
   * Asks the user, and throws unless they approve. The approval is bound to the tab, origin, document and
   * element of the request: the tab is checked after the answer, and all four just before the next input.
   * Meanwhile the time limit is stopped and other callers' writes go ahead, so the page may have scrolled.
   */
  approve(request: ApprovalRequest): Promise<void>;
  /** Waits for a turn among the writes, for a `control` tool that turns out to write. */
  takeWriteTurn(): Promise<void>;
}

/**
 * What a tool needs of the caller's tab. With `page`, the call fails unless the tab shows a web page that
 * the caller may use. With `tab`, it may show anything, such as a blank or a `chrome://` page.
 */
export type Target = "page" | "tab";

/** A tool's section in the reference. Some groups also change how its calls are handled. */
export type Group =
  /**
   * Acts on a page or a tab. Only these show the overlay, take its arguments, and replay as ordinary
   * writes, under the replay's one approval. A write of another group is approved step by step.
   */
  | "manual"
  /** Reads a page or the tabs. */
  | "read"
  /** Takes a screenshot. Bad arguments fail with `INVALID_SCREENSHOT_ARGUMENTS`. */
  | "screenshot"
  /** Asks a person for help, or waits for it. */
  | "help"
  /** Waits for a call that went on in the background, or cancels it. */
  | "long-call"
  /** Ends a task. A replay skips it. */
  | "lifecycle"
  /** Starts or ends the overlay. A replay skips it. */
  | "visual"
  /** Manages triggers, which watch a value on a page. */
  | "trigger"
  /** Controls an autopilot run. `back` is also listed here. */
  | "autopilot"
  /** Works on the history or the memory. The history leaves it out, unless an autopilot run calls it. */
  | "observability"
  /** Uses the vault. */
  | "vault"
  /** Finds or calls a site's own API. */
  | "capability";

/** How a replay treats a recorded call. By default a read runs, and a `manual` write is covered by the replay's one approval. */
interface ReplayTraits {
  /**
   * `read` and `navigation` just run. `script` and `coordinates` are approved one by one. The replay stops
   * at `needs-person`, and leaves out `skip`, which means nothing outside its own run.
   */
  kind?: "read" | "navigation" | "script" | "coordinates" | "needs-person" | "skip";
  /** It opens a tab: each time, or if the caller has none. */
  opensTab?: "always" | "if-needed";
  /** It does not depend on the page that the tab is showing. */
  worksOnAnyPage?: boolean;
  /** It only fills or reveals its element, whose label may therefore have changed. */
  ignoresLabel?: boolean;
  /** A read on which the later steps depend. */
  isPrecondition?: boolean;
}

/** Everything about a tool except its arguments and its handler. */
interface ToolMetadata {
  name: string;
  group: Group;
  description: string;
  /** What the autopilot's model is told instead, if the tool behaves differently within a run. */
  autopilotDescription?: string;
  /** A `write` waits its turn among all clients' writes. A `control` changes state, but does not wait. */
  effect: "read" | "write" | "control";
  /** Offered only to MCP clients. By default the autopilot's model gets it too. */
  audience?: "clients";
  /** In the short tool list. */
  slim?: boolean;
  /** Runs code, sends files or closes things, so a replay asks before each call. */
  isDestructive?: boolean;
  /** A `read` that may also store or replace records, and so is not read-only to a client. */
  storesRecords?: boolean;
  /** Repeating a call changes nothing further, whatever the page does. */
  isIdempotent?: boolean;
  /** How long it may run once it has its turn. */
  timeoutMs?: number;
  /** Takes the place of `timeoutMs` in a call that `isBackground`. */
  backgroundTimeoutMs?: number;
  /** It may wait for the user's approval, which `timeoutMs` does not count. */
  mayAskApproval?: boolean;
  /** It asks about a step that the model declares risky, naming its control. Other tools are asked about before they run. */
  asksIfRisky?: boolean;
  /** The stock MCP server waits longer than its usual 30 s for it. */
  hasLongStockTimeout?: boolean;
  /** What the MCP server asks if it loses the extension during this call. */
  recover?: { tool: string; idArgument?: string };
  /** The argument that names a file on this machine. */
  pathArgument?: string;
  /** The argument that goes into a field, and so may be a secret. */
  typedArgument?: string;
  /** `typedArgument` is the name of a key, which can be a secret only if it is one character. */
  typesKeyName?: boolean;
  /** The argument that holds JavaScript. */
  scriptArgument?: string;
  /** The argument that names an element by its visible text, in a call without a selector. */
  textTargetArgument?: string;
  /** It ends the caller's task with this status. */
  endsTask?: "completed" | "partial" | "failed";
  /** Its reply says itself what happened, so it gets no change report. */
  skipsChangeReport?: boolean;
  /** Its calls are not recorded in the history. For a tool that only manages a run or the overlay. */
  skipsHistory?: boolean;
  /** Its result is the user's own words, which the autopilot's model may obey and never loses. */
  returnsUserInput?: boolean;
  replay?: ReplayTraits;
}

export interface Tool extends ToolMetadata {
  target?: Target;
  input: z.ZodMiniObject;
  run(args: Result, context: Context & { page?: TabHandle }): Promise<Result> | Result;
}

/** Every tool by its name, in the order in which clients list them. */
export type ToolRegistry = ReadonlyMap<string, Tool>;

export const DEFAULT_TIMEOUT_MS = 25_000;
export const MAX_TEXT_CHARS = 1_000_000;

/** Adds a description to an argument. */
export const described = <T extends z.ZodMiniType>(shape: T, description: string): T =>
  shape.check(z.describe(description));
export const text = (maxLength = 10_000): z.ZodMiniString<string> => z.string().check(z.maxLength(maxLength));
/** A number within bounds. Leave `max` out if the handler has its own, such as the size of the viewport. */
export const number = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodMiniNumber<number> =>
  z.number().check(z.gte(min), z.lte(max));
export const flag = z.optional(z.boolean());
export const selector = text(4000).check(
  z.trim(),
  z.refine((given) => given !== "", "must not be blank"),
);
export const tabId = z.optional(z.number());

const OVERLAY_ARGUMENTS = {
  visual_reason: z.optional(z.string()),
  client: z.optional(z.string()),
  is_final: flag,
};

/** Defines a tool. One with a `target` also takes `tab_id`, and one in the `manual` group the overlay's arguments. */
export function defineTool<Shape extends z.core.$ZodLooseShape, On extends Target | undefined = undefined>(
  tool: ToolMetadata & {
    target?: On;
    input: Shape;
    run(
      args: z.output<z.ZodMiniObject<Shape>>,
      context: Context & (On extends Target ? { page: TabHandle } : unknown),
    ): Promise<Result> | Result;
  },
): Tool {
  const input = z.object({
    ...tool.input,
    ...(tool.target && { tab_id: tabId }),
    ...(tool.group === "manual" && OVERLAY_ARGUMENTS),
  });
  return { ...tool, input } as unknown as Tool;
}
