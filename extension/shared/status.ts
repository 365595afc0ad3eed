// What the popup and the options page ask of the worker, and what it tells them.
import * as z from "zod/mini";
import type { Grant, Pairing, ShareLink } from "../../web/api/client";
import type { LinkStatus } from "../../web/relay/link";
import { Scope, type SourceState, type Watcher } from "../../web/relay/protocol/messages";
import type { Pause } from "../../web/relay/protocol/supervision";
import type { Caller } from "./caller";
import { Settings } from "./settings";

/** The port on which the worker sends a `Status` after each change. */
export const STATUS_PORT = "status";

const command = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const Command = z.discriminatedUnion("type", [
  command("pair", { scope: Scope }),
  command("cancel-pairing", {}),
  command("make-link", { ttlSeconds: z.number() }),
  command("revoke", { grantId: z.string() }),
  command("revoke-all", {}),
  command("rotate-key", {}),
  command("stop", {}),
  command("resume", {}),
  command("bar-control", { barred: z.boolean() }),
  command("lock", { tabId: z.number() }),
  command("unlock", {}),
  command("never-share", { site: z.string() }),
  command("release-agent", { id: z.string() }),
  command("save", { settings: Settings }),
]);
export type Command = z.infer<typeof Command>;

/** A call of a method of one of the worker's `Services`. */
export const Call = z.object({ service: z.string(), method: z.string(), args: z.array(z.unknown()) });

export interface Reply {
  value?: unknown;
  error?: string;
  link?: ShareLink;
}

/** The tab that watchers get, or why they get nothing. A private tab has no URL or title. */
export interface TargetTab extends Omit<SourceState, "status"> {
  kind: "shareable" | "restricted" | "private" | "no-tab";
  tabId: number | null;
}

export interface AgentStatus {
  /** The name of the agent that is at work. */
  workingName: string | null;
  pause: Pause | null;
  /** Each with the titles of its tabs. */
  connected: (Pick<Caller, "id" | "name" | "kind"> & { tabs: string[]; lastAt: number })[];
  /** The ids of the grants through which agents are calling. */
  grantsInUse: string[];
  /** Whether the local bridge is connected. */
  isLocalMcpConnected: boolean;
}

export interface Status {
  agents: AgentStatus;
  settings: Settings;
  paused: boolean;
  locked: boolean;
  /** The name of whoever is in control. */
  controller: string | null;
  controlBlocked: boolean;
  /** Null until the tabs have been read. */
  target: TargetTab | null;
  /** The tab that the owner is in. */
  currentTab: TargetTab | null;
  isRecording: boolean;
  /** Rises when anything changes that a service would say. */
  revision: number;
  /** "idle" when nobody has access, so that there is no connection. */
  connection: LinkStatus | "idle";
  watchers: Watcher[];
  /** Whether this browser has a device key for the server, and whether the server still knows it. */
  deviceKey: "none" | "known" | "refused";
  grants: Grant[];
  pairing: Pairing | null;
}
