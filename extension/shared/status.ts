// The status that the worker sends to the extension's pages.
import type { Grant, Pairing } from "../../web/api/client";
import type { LinkStatus } from "../../web/relay/link";
import type { SourceState, Watcher } from "../../web/relay/protocol/messages";
import type { Pause } from "../../web/relay/protocol/supervision";
import type { Caller } from "./caller";
import type { Settings } from "./settings";

/** The port on which the worker sends a `Status` after each change. */
export const STATUS_PORT = "status";

/** The tab that viewers see, or in `kind` why they see none. A private tab has no URL or title. */
export interface TargetTab extends Omit<SourceState, "status"> {
  kind: "shareable" | "restricted" | "private" | "no-tab";
  tabId: number | null;
}

export interface AgentStatus {
  /** The name of the agent that is working now. */
  workingName: string | null;
  pause: Pause | null;
  /** The connected agents, each with its tabs' titles and the time of its last call. */
  connected: (Pick<Caller, "id" | "name" | "kind"> & { tabs: string[]; lastAt: number })[];
  /** The ids of the grants through which remote agents are calling. */
  grantsInUse: string[];
  /** Whether the extension is connected to an MCP server on this machine. */
  isLocalMcpConnected: boolean;
}

/** A grant as the server lists it, with what this browser has recorded of it. Its scope is the recorded one. */
export interface ListedGrant extends Grant {
  /** `pairing` has yet to connect, and `unknown` is refused: it was revoked, or not issued here. */
  encryption: "verified" | "unverified" | "pairing" | "plain" | "unknown";
  /** The number to compare with the device's, if it typed a code. */
  number?: string;
}

export interface Status {
  agents: AgentStatus;
  settings: Settings;
  /** Whether the owner has stopped sharing. */
  paused: boolean;
  /** Whether the owner has locked sharing to one tab. */
  locked: boolean;
  /** The name of the viewer who is in control. */
  controller: string | null;
  /** Whether the owner has ended remote control, and not allowed it again. */
  controlBlocked: boolean;
  /** The shared tab. Null until the tabs have been read. */
  target: TargetTab | null;
  /** The tab that the owner is using. */
  currentTab: TargetTab | null;
  isRecording: boolean;
  /** Increases whenever data changes that a page may have loaded by RPC, so that it loads it again. */
  revision: number;
  /** The state of the relay socket. It is "idle" while nobody has access, since no socket is open then. */
  connection: LinkStatus | "idle";
  watchers: Watcher[];
  /** Whether this browser has a device key for the server, and whether the server still knows it. */
  deviceKey: "none" | "known" | "refused" | "suspended";
  grants: ListedGrant[];
  pairing: Pairing | null;
}
