// Serves the popup and the options page: runs their commands and keeps them up to date.
import { effect } from "@preact/signals-core";
import { $ZodError } from "zod/v4/core";
import { errorMessage } from "../../web/util/errors";
import { errorsByField, Settings } from "../shared/settings";
import { type AgentStatus, Call, Command, type Reply, type Status } from "../shared/status";
import type { App } from "./app";
import { uiRevision } from "./platform/ui-revision";

/** Content scripts share the extension's channels, but speak for a web page's origin. */
export function isOwnPage(sender: chrome.runtime.MessageSender | undefined): boolean {
  return sender?.origin === location.origin;
}

export async function answer(app: App, message: unknown): Promise<Reply> {
  try {
    const call = Call.safeParse(message).data;
    const service = call && Reflect.get(app.services, call.service);
    if (call) return { value: await service[call.method](...call.args) };
    return (await run(app, Command.parse(message))) ?? {};
  } catch (error) {
    const isInvalid = error instanceof $ZodError;
    return { error: isInvalid ? Object.values(errorsByField(error)).join(" ") : errorMessage(error) };
  }
}

async function run(
  { preferences, account, connection, services, agents }: App,
  command: Command,
): Promise<Reply | undefined> {
  const { settings, paused, locked, lockedTab } = preferences;
  const resume = () => Promise.all([paused.save(false), connection.reclaim()]);
  switch (command.type) {
    case "pair": {
      // Stop sharing, pressed while the server is answering, has the last word.
      const wasPaused = paused.value;
      await account.pair(command.scope);
      if (wasPaused || !paused.value) await resume();
      break;
    }
    case "cancel-pairing":
      await account.cancelPairing();
      break;
    case "make-link":
      return { link: await account.createLink({ ttlSeconds: command.ttlSeconds }) };
    case "revoke":
      await account.revoke(command.grantId);
      break;
    case "revoke-all":
      await account.revokeAll();
      break;
    case "rotate-key":
      await account.rotateKey();
      break;
    case "stop":
      await paused.save(true);
      break;
    case "resume":
      await resume();
      break;
    case "bar-control":
      await preferences.controlBlocked.save(command.barred);
      break;
    case "lock":
      await Promise.all([lockedTab.save(command.tabId), locked.save(true)]);
      break;
    case "unlock":
      await locked.save(false);
      break;
    case "never-share":
      await settings.save(
        Settings.parse({ ...settings.value, neverShare: [...settings.value.neverShare, command.site] }),
      );
      break;
    case "release-agent":
      agents.release(command.id);
      break;
    case "save": {
      const former = settings.value;
      const isNew = (name: keyof Settings) => command.settings[name] !== former[name];
      await settings.save(command.settings);
      if (isNew("serverUrl")) await account.load();
      if (isNew("recordingDays")) await services.recorder.restamp();
      // Out of reach, the server learns the name at the next pairing.
      if (isNew("browserName") && account.isRegistered.value) account.ensureRegistered().catch(console.info);
      break;
    }
  }
  return undefined;
}

function agentStatus({ services: { supervisor, access }, agents, bridge, tabs }: App): AgentStatus {
  const titleOf = (tabId: number) => {
    const { title, url, kind } = tabs.describe(tabId) ?? {};
    return title || url || (kind === "private" ? "A private tab" : `Tab ${tabId}`);
  };
  return {
    workingName: supervisor.working.value,
    pause: supervisor.pause.value,
    connected: agents.list.value.map((agent) => ({ ...agent, tabs: agent.tabs.map(titleOf) })),
    grantsInUse: access.inUse.value,
    isLocalMcpConnected: bridge.connected.value,
  };
}

function status(app: App): Status {
  const { preferences, account, connection, tabs, remote, state, services } = app;
  const standing = account.registration.value;
  const target = tabs.target.value;
  const isRefusedByChrome = state.value.status === "restricted";
  return {
    agents: agentStatus(app),
    settings: preferences.settings.value,
    paused: preferences.paused.value,
    locked: preferences.locked.value,
    controller: remote.controller.value?.name ?? null,
    controlBlocked: preferences.controlBlocked.value,
    target: target ? { ...target, kind: isRefusedByChrome ? "restricted" : target.kind } : null,
    currentTab: tabs.current.value ?? null,
    isRecording: services.recorder.running.value !== undefined,
    revision: uiRevision.value,
    connection: connection.status.value,
    watchers: connection.watchers.value,
    deviceKey: standing ? (standing.refused ? "refused" : "known") : "none",
    grants: standing?.grants ?? [],
    pairing: standing?.pairing ?? null,
  };
}

/** Sends the status now and after each change, until `closed` aborts. */
export function report(app: App, port: chrome.runtime.Port, closed: AbortSignal): void {
  if (closed.aborted) return;
  app.openPages.value++;
  app.account.refresh();
  const stop = effect(() => {
    try {
      port.postMessage(status(app));
    } catch (error) {
      console.debug("FSB page closed before its status arrived:", error);
    }
  });
  closed.addEventListener("abort", () => {
    stop();
    app.openPages.value--;
  });
}
