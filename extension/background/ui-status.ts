// Sends the worker's status to each open page of the extension, and again whenever it changes.
import { effect, type ReadonlySignal, type Signal } from "@preact/signals-core";
import type { SourceState } from "../../web/relay/protocol/messages";
import type { AgentStatus, ListedGrant, Status } from "../shared/status";
import type { Agents } from "./dispatch/agents";
import type { Recorder } from "./features/recording/recorder";
import type { LocalBridge } from "./mcp/local-bridge";
import type { RemoteAgents } from "./mcp/remote-agents";
import { uiRevision } from "./platform/ui-revision";
import type { Account } from "./sharing/account";
import type { Connection } from "./sharing/connection";
import type { Preferences } from "./sharing/preferences";
import type { RemoteControl } from "./sharing/remote-control";
import type { Tabs } from "./sharing/tabs";
import type { Supervisor } from "./supervision/supervisor";

interface StatusParts {
  access: RemoteAgents;
  account: Account;
  agents: Agents;
  bridge: LocalBridge;
  connection: Connection;
  /** How many of the extension's pages are open. */
  openPages: Signal<number>;
  preferences: Preferences;
  recorder: Recorder;
  remote: RemoteControl;
  /** What viewers are told about the shared tab. */
  state: ReadonlySignal<SourceState>;
  supervisor: Supervisor;
  tabs: Tabs;
}

function agentStatus({ supervisor, access, agents, bridge, tabs }: StatusParts): AgentStatus {
  const tabTitle = (tabId: number) => {
    const { title, url, kind } = tabs.describe(tabId) ?? {};
    return title || url || (kind === "private" ? "A private tab" : `Tab ${tabId}`);
  };
  return {
    workingName: supervisor.working.value,
    pause: supervisor.pause.value,
    connected: agents.list.value.map((agent) => ({ ...agent, tabs: agent.tabs.map(tabTitle) })),
    grantsInUse: access.inUse.value,
    isLocalMcpConnected: bridge.connected.value,
  };
}

function deviceKeyStatus({ registration }: Account): Status["deviceKey"] {
  if (!registration.value) return "none";
  if (registration.value.suspended) return "suspended";
  return registration.value.refused ? "refused" : "known";
}

function listedGrants(account: Account): ListedGrant[] {
  return (account.registration.value?.grants ?? []).map((grant) => {
    const record = account.recordOf(grant.id);
    if (record?.kind !== "encrypted")
      return { ...grant, scope: record?.scope ?? grant.scope, encryption: record?.kind ?? "unknown" };
    const { scope, isVerified, number } = record;
    return { ...grant, scope, number, encryption: isVerified ? "verified" : "unverified" };
  });
}

function currentStatus(parts: StatusParts): Status {
  const { preferences, account, connection, tabs, remote, state, recorder } = parts;
  const registration = account.registration.value;
  const target = tabs.target.value;
  const isRefusedByChrome = state.value.status === "restricted";
  return {
    agents: agentStatus(parts),
    settings: preferences.settings.value,
    paused: preferences.paused.value,
    locked: preferences.locked.value,
    controller: remote.controllerName.value,
    controlBlocked: preferences.controlBlocked.value,
    target: target ? { ...target, kind: isRefusedByChrome ? "restricted" : target.kind } : null,
    currentTab: tabs.current.value ?? null,
    isRecording: recorder.running.value !== undefined,
    revision: uiRevision.value,
    connection: connection.status.value,
    watchers: connection.watchers.value,
    deviceKey: deviceKeyStatus(account),
    grants: listedGrants(account),
    pairing: registration?.pairing ?? null,
  };
}

/** Posts the status to `port` now and after each change, until `closed` aborts. */
export function streamStatus(parts: StatusParts, port: chrome.runtime.Port, closed: AbortSignal): void {
  if (closed.aborted) return;
  parts.openPages.value++;
  parts.account.refresh();
  const stop = effect(() => {
    try {
      port.postMessage(currentStatus(parts));
    } catch (error) {
      console.debug("FSB page closed before its status arrived:", error);
    }
  });
  closed.addEventListener("abort", () => {
    stop();
    parts.openPages.value--;
  });
}
