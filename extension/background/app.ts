// The composition root: it constructs every part of the worker, and passes each what it needs.
// It runs afresh each time Chrome starts the worker.

import { computed, effect, signal, untracked } from "@preact/signals-core";
import { OPTIONAL_COMMANDS } from "../../web/relay/protocol/control";
import { showBadge } from "./badge";
import { Agents } from "./dispatch/agents";
import { Approvals } from "./dispatch/approvals";
import { AuditLog } from "./dispatch/audit";
import { BackgroundCalls } from "./dispatch/background-calls";
import { DebuggerSessions } from "./dispatch/debugger-sessions";
import { Dispatcher } from "./dispatch/dispatcher";
import { Downloads } from "./dispatch/downloads";
import { GrantSites } from "./dispatch/grant-sites";
import { HelpRequests } from "./dispatch/help-requests";
import { StepLog } from "./dispatch/step-log";
import { TabAccess } from "./dispatch/tab-access";
import type { Tool } from "./dispatch/tool";
import { WriteQueue } from "./dispatch/write-queue";
import { Autopilot } from "./features/autopilot/autopilot";
import { Providers } from "./features/autopilot/providers";
import { Capabilities } from "./features/capabilities/capabilities";
import { History } from "./features/history/history";
import { TypedSecretTracker } from "./features/history/typed-secret-tracker";
import { Memory } from "./features/memory/memory";
import { Recorder } from "./features/recording/recorder";
import { Installations } from "./features/site-maps/installations";
import { MapFinder } from "./features/site-maps/map-finder";
import { SiteMaps } from "./features/site-maps/site-maps";
import { WorkflowOffers } from "./features/site-maps/workflow-offers";
import { mergeMemories } from "./features/sync/merge-memories";
import { loadSettingsSource } from "./features/sync/settings-store";
import { Sync } from "./features/sync/sync";
import { Telemetry } from "./features/telemetry/telemetry";
import { Triggers } from "./features/triggers/triggers";
import { Vault } from "./features/vault/vault";
import { LocalBridge } from "./mcp/local-bridge";
import { OAuthConsent } from "./mcp/oauth-consent";
import { RemoteAgents } from "./mcp/remote-agents";
import { Resources } from "./mcp/resources";
import { startNotifications } from "./notifications/notifier";
import { scheduleRepeating } from "./platform/alarms";
import { Account } from "./sharing/account";
import { manageCaptures } from "./sharing/capture-manager";
import { Connection } from "./sharing/connection";
import { PhoneLayout } from "./sharing/phone-layout";
import { loadPreferences } from "./sharing/preferences";
import { RemoteControl } from "./sharing/remote-control";
import { Tabs } from "./sharing/tabs";
import { HelpLinks } from "./supervision/help-links";
import { HelpVisitors } from "./supervision/help-visitors";
import { Supervisor } from "./supervision/supervisor";
import { Tasks } from "./supervision/tasks";
import { createTools } from "./tool-registry";
import { createUiApi } from "./ui-api";
import { streamStatus } from "./ui-status";

/** Everything about showing the browser to viewers, and letting one of them control it. */
async function startSharing() {
  const preferences = await loadPreferences();
  const account = new Account(preferences.settings);
  await account.load();
  const [connection, recorder] = await Promise.all([
    Connection.open(account, preferences.settings),
    Recorder.start(preferences.settings, account),
  ]);
  /** How many popups and options pages are open. */
  const openPages = signal(0);
  const needsTabs = computed(() =>
    Boolean(openPages.value || connection.captureRequest.value || recorder.running.value),
  );
  const tabs = await Tabs.track(preferences, account, needsTabs);
  const { state, capture, shownHolder } = manageCaptures(preferences, connection, tabs, recorder);
  const remote = new RemoteControl(preferences, connection, tabs, capture);
  const phoneLayout = await PhoneLayout.load(remote.controller, tabs);
  remote.onPhoneLayout = (command) => phoneLayout.set(command);
  effect(() => {
    const [peer, name] = [remote.controller.value?.peer, remote.controllerName.value ?? ""];
    const control = { holder: peer === undefined ? null : { peer, name } };
    const [published, publisher] = [
      {
        ...state.value,
        control,
        pictures: true,
        commands: OPTIONAL_COMMANDS,
        phoneLayout: phoneLayout.isOn.value,
      },
      connection.publisher.value,
    ];
    const linkHolder = shownHolder.value?.peer;
    untracked(() => publisher?.setState(published, linkHolder));
  });
  effect(() => {
    const publisher = connection.publisher.value;
    if (publisher) publisher.pictureSource = capture.value?.pictures;
  });
  // A device whose grant has ended cannot come back, so nothing waits for it.
  effect(() => {
    const grantId = remote.dropped.value?.grantId;
    if (grantId && !account.registration.value?.grants.some(({ id }) => id === grantId)) remote.release();
  });
  // Nothing else starts an evicted worker when a watcher arrives.
  scheduleRepeating(
    "reconnect",
    0.5,
    () => account.isShared.value,
    () => {
      account.refreshIfExpired();
      // A device may have paired while the server's list could not be read.
      if (account.registration.peek()?.pairing) account.refresh();
      account.syncName();
      connection.retry();
    },
  );
  // The operator may put the server right, or resume the account, while nobody is at this browser.
  scheduleRepeating(
    "refusedKey",
    15,
    () => account.isRefused.value,
    () => account.refreshed(),
  );
  return {
    preferences,
    settings: preferences.settings,
    rules: tabs.rules,
    account,
    connection,
    recorder,
    openPages,
    tabs,
    state,
    shownHolder,
    remote,
  };
}

/** The dispatcher and its parts. Its registry is filled once the features, which also call it, exist. */
async function startDispatch({ preferences, settings, rules }: Awaited<ReturnType<typeof startSharing>>) {
  const agents = await Agents.load(settings);
  const sessions = new DebuggerSessions(agents);
  const approvals = new Approvals();
  const grantSites = await GrantSites.load();
  const parts = {
    agents,
    grantSites,
    sessions,
    settings,
    approvals,
    helpRequests: await HelpRequests.load(approvals, agents),
    downloads: await Downloads.load(agents),
    audit: new AuditLog(),
    queue: new WriteQueue(),
    stepLog: new StepLog(),
    tabAccess: new TabAccess(preferences, rules, agents, sessions, grantSites),
    tools: new Map<string, Tool>(),
  };
  const dispatcher = new Dispatcher(parts);
  return { ...parts, dispatcher, backgroundCalls: new BackgroundCalls({ ...parts, dispatcher }) };
}

export async function startApp() {
  // The vault knows which secrets were filled into pages, so nothing may capture or read a page before it.
  const [vault, providers, secretTracker] = await Promise.all([
    Vault.load(),
    Providers.load(),
    TypedSecretTracker.load(),
  ]);
  const sharing = await startSharing();
  const core = { ...sharing, ...(await startDispatch(sharing)), vault, providers, secretTracker };
  const { account, preferences, connection, recorder, settings } = core;

  const installations = await Installations.load(settings);
  const [autopilot, capabilities, maps] = await Promise.all([
    Autopilot.load(core),
    Capabilities.load(core),
    SiteMaps.load(settings, account, core.rules),
  ]);
  secretTracker.watch(core, () => autopilot.current.peek());
  // It restores the owner's pause, so it comes before anything that writes to a page.
  const supervisor = await Supervisor.start({ ...core, autopilot });
  effect(() => connection.sendWaitingCount(supervisor.waitingCount.value));
  const helpLinks = await HelpLinks.load(core);
  new HelpVisitors({ ...core, helpLinks, supervisor });
  const [history, triggers] = await Promise.all([History.load({ ...core, autopilot }), Triggers.load(core)]);
  const memory = await Memory.load({ ...core, history });
  const guides = { installations, mapFinder: new MapFinder(settings, maps) };
  const features = {
    ...core,
    ...guides,
    autopilot,
    capabilities,
    helpLinks,
    history,
    maps,
    memory,
    triggers,
  };
  for (const tool of createTools(features)) core.tools.set(tool.name, tool);
  const tasks = await Tasks.load(features);
  // It must see every call, to know whether a task has been to a never-share site.
  const webhook = await startNotifications({ ...features, supervisor, tasks });
  autopilot.resume();

  const resources = new Resources(features);
  const bridge = new LocalBridge({ ...core, resources });
  const access = new RemoteAgents({ ...core, resources });
  const settingsSource = await loadSettingsSource(settings);
  const [consent, sync, telemetry] = await Promise.all([
    OAuthConsent.load(core),
    Sync.start(settings, account, {
      settings: settingsSource,
      maps: maps.syncSource,
      recordings: recorder.syncSource,
      history: history.syncSource,
      memory: { ...memory.syncSource, merge: mergeMemories },
    }),
    Telemetry.start(features),
  ]);
  showBadge(preferences, connection, recorder, supervisor);

  const workflows = new WorkflowOffers(features);
  const parts = {
    ...features,
    workflows,
    access,
    bridge,
    consent,
    supervisor,
    sync,
    tasks,
    telemetry,
    webhook,
  };
  return {
    tabs: core.tabs,
    triggers,
    uiApi: createUiApi(parts),
    streamStatus: (port: chrome.runtime.Port, closed: AbortSignal) => streamStatus(parts, port, closed),
  };
}
