// What a tool is. Definitions touch neither Chrome nor a DOM when imported, so the build can read them.
import * as z from "zod/mini";
import type { App } from "../app";
import type { TabHandle } from "./tab-handle";

export interface Caller {
  id: string;
  name: string;
  kind: "local" | "stock" | "remote" | "autopilot" | "replay";
  /** If not empty, the only sites that it may use. */
  sites?: string[];
  /** Works for someone who is not at this browser, so sharing's rules apply. Always so for `remote`. */
  isDistant?: boolean;
  /** The autopilot's run that it acts for. */
  runId?: string;
}

export type Result = Record<string, unknown>;

export interface CallOptions {
  signal?: AbortSignal;
  progress?(report: { progress?: number; message?: string } & Result): void;
  /** From the MCP server on this machine: `pathArgument` with its links resolved. */
  resolvedPath?: string;
  /** The MCP server vouches that the path is one of its own screenshots. */
  attested?: boolean;
  /** A resource's read, which takes the tab in front if the caller has none. */
  isResourceRead?: boolean;
  /** A read that is no step: it is neither shown nor recorded. */
  isQuiet?: boolean;
  /** If given, a step that may pay, send or delete fails before any input, unless its question is listed. */
  confirmed?: string[];
  /** For a replay: gives the selector to use in place of a recorded one. */
  refind?(page: TabHandle, selector: string): Promise<string>;
}

export interface Context extends CallOptions {
  app: App;
  caller: Caller;
  /** Aborts when the caller cancels or the tool's time is up. */
  signal: AbortSignal;
  /** Where the tab was when the owner approved the call. It may have moved on since. */
  approvedOrigin?: string;
  /** The tab to work in, for a tool without a `target`. It passes the same gate. */
  open(target: Target, tabId?: number): Promise<TabHandle>;
}

/** `page` is an owned tab that can be read; `tab` is an owned tab showing anything. */
export type Target = "page" | "tab";

export type Group =
  | "manual"
  | "read"
  | "screenshot"
  | "lifecycle"
  | "visual"
  | "trigger"
  | "autopilot"
  | "observability"
  | "vault"
  | "capability";

interface Facts {
  name: string;
  group: Group;
  description: string;
  /** A `write` waits its turn among all clients' writes. A `control` changes state, but does not wait. */
  effect: "read" | "write" | "control";
  /** Runs code, sends files or closes things. */
  isDestructive?: boolean;
  /** For the autopilot's model alone. */
  isInternal?: boolean;
  /** In the short tool list. */
  slim?: boolean;
  /** How long it may run once it has its turn. */
  timeoutMs?: number;
  /** The argument that names a file on this machine. */
  pathArgument?: string;
  /** What the MCP server asks if it loses the extension during this call. */
  recover?: { tool: string; idArgument?: string };
  /** Its reply needs no change report, as it says itself what happened. */
  isUnreported?: boolean;
}

export interface Tool extends Facts {
  target?: Target;
  input: z.ZodMiniObject;
  approval?(args: Result): string;
  run(args: Result, context: Context & { page?: TabHandle }): Promise<Result> | Result;
}

export const DEFAULT_TIMEOUT_MS = 25_000;
export const MAX_TEXT_CHARS = 1_000_000;

export const about = <T extends z.ZodMiniType>(shape: T, description: string): T =>
  shape.check(z.describe(description));
export const text = (most = 10_000): z.ZodMiniString<string> => z.string().check(z.maxLength(most));
export const number = (least: number, most: number): z.ZodMiniNumber<number> =>
  z.number().check(z.gte(least), z.lte(most));
export const flag = z.optional(z.boolean());
export const selector = text(4000).check(z.trim(), z.minLength(1));
export const tabId = z.optional(z.number());

const VISUAL = { visual_reason: z.optional(text()), client: z.optional(text()), is_final: flag };

/** A tool with a `target` also takes `tab_id`, and a manual one the overlay's arguments. */
export function defineTool<Shape extends z.core.$ZodLooseShape, On extends Target | undefined = undefined>(
  tool: Facts & {
    target?: On;
    input: Shape;
    /** What a distant caller's call would do, for the owner to approve each time. */
    approval?(args: z.output<z.ZodMiniObject<Shape>>): string;
    run(
      args: z.output<z.ZodMiniObject<Shape>>,
      context: Context & (On extends Target ? { page: TabHandle } : unknown),
    ): Promise<Result> | Result;
  },
): Tool {
  const input = z.object({
    ...tool.input,
    ...(tool.target && { tab_id: tabId }),
    ...(tool.group === "manual" && VISUAL),
  });
  return { ...tool, input } as unknown as Tool;
}
