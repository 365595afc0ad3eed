// Who makes a tool call.

export const CALLER_KINDS = ["local", "stock", "remote", "autopilot", "replay"] as const;

export interface Caller {
  id: string;
  name: string;
  /** `local` and `stock` are MCP clients on this machine: through `fsb mcp`, or through the stock server. */
  kind: (typeof CALLER_KINDS)[number];
  /** If not empty, the only sites that it could use when it began. `SitePolicy` has the present ones. */
  sites?: string[];
  /** The agent grant whose sites it is held to. The owner may change them while it works. */
  grantId?: string;
  /** Set on an autopilot run or a replay that someone elsewhere started. */
  actsForRemote?: boolean;
  /** The autopilot's run that it acts for. */
  runId?: string;
  /** For a dashboard's run: the owner's tasks that it must not recall, which are these and all before a time. */
  hiddenTasks?: { ids: string[]; before: number };
}

/** Whether the caller works for someone who is not at this browser, so that sharing's rules apply. */
export const isRemote = (caller: Caller): boolean =>
  caller.kind === "remote" || caller.actsForRemote === true;
