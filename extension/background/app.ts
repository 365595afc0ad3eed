// Puts the worker's parts together. It runs afresh each time Chrome starts the worker.
import { computed, effect, type ReadonlySignal, type Signal, signal, untracked } from "@preact/signals-core";
import type { SourceState } from "../../web/relay/protocol/messages";
import { showBadge } from "./badge";
import { type Executor, loadExecutor } from "./executor";
import { Recorder } from "./features/recording/recorder";
import { Maps } from "./features/site-maps/maps";
import { settingsShelf } from "./features/sync/settings-store";
import { Sync } from "./features/sync/sync";
import { Telemetry } from "./features/telemetry/telemetry";
import { RemoteAgents } from "./mcp/remote-agents";
import { repeat } from "./platform/alarms";
import { Account } from "./sharing/account";
import { Connection } from "./sharing/connection";
import { follow } from "./sharing/follow";
import { loadPreferences, type Preferences } from "./sharing/preferences";
import { RemoteControl } from "./sharing/remote-control";
import { Tabs } from "./sharing/tabs";
import { Supervisor } from "./supervision/supervisor";
import { Tasks } from "./supervision/tasks";

/** What the extension's own pages may call. */
export interface Services {
  maps: Maps;
  sync: Sync;
  recorder: Recorder;
  telemetry: Telemetry;
  access: RemoteAgents;
  autopilot: Pick<Executor["autopilot"], "state" | "start" | "stop">;
  providers: Pick<Executor["providers"], "state" | "save" | "models" | "test">;
  capabilities: Executor["capabilities"];
  vault: Executor["vault"];
  memory: Executor["memory"];
  history: Executor["history"];
  supervisor: Supervisor;
  tasks: Pick<Tasks, "board">;
  approvals: Pick<Executor["approvals"], "list" | "answer">;
  audit: Pick<Executor["audit"], "list">;
  account: Pick<Account, "shareData">;
}

export interface App extends Executor {
  services: Services;
  choices: Preferences;
  account: Account;
  connection: Connection;
  tabs: Tabs;
  remote: RemoteControl;
  /** What watchers are told about the shared tab. */
  state: ReadonlySignal<SourceState>;
  /** How many popups and options pages are open. */
  openPages: Signal<number>;
}

export async function startApp(): Promise<App> {
  const choices = await loadPreferences();
  const account = new Account(choices.settings);
  await account.load();
  const connection = await Connection.open(account);
  const openPages = signal(0);
  const [recorder, maps] = await Promise.all([
    Recorder.start(choices, account),
    Maps.start(choices, account),
  ]);
  const executor = await loadExecutor(choices, () => app);
  const needsTabs = computed(() =>
    Boolean(openPages.value || connection.demand.value || recorder.running.value),
  );
  const tabs = await Tabs.track(choices, account, needsTabs);
  const { state, capture } = follow(choices, connection, tabs, recorder);
  const remote = new RemoteControl(choices, connection, tabs, capture);
  effect(() => {
    const { peer, name = "" } = remote.holder.value ?? {};
    const control = { holder: peer === undefined ? null : { peer, name } };
    const told = { ...state.value, control };
    const publisher = connection.publisher.value;
    untracked(() => publisher?.setState(told));
  });
  const supervisor = await Supervisor.start({ ...executor, choices, connection, tabs, remote });
  showBadge(choices, connection, recorder, supervisor);
  // Nothing else starts an evicted worker when a watcher arrives.
  repeat(
    "reconnect",
    0.5,
    () => account.isShared.value,
    () => {
      account.refreshIfExpired();
      connection.retry();
    },
  );
  const sync = await Sync.start(choices, account, {
    settings: { shelf: settingsShelf(choices.settings), changes: choices.settings },
    maps: { shelf: maps.kept, changes: maps.kept.changes },
    recordings: recorder.source,
    history: executor.history.source,
    memory: executor.memory.source,
  });
  const telemetry = await Telemetry.start(
    choices,
    () => executor.dispatcher.agents.list.value.map(({ name }) => name),
    () => executor.history.tokens,
  );
  const tasks = await Tasks.load(() => app);
  const services = {
    maps,
    sync,
    recorder,
    telemetry,
    access: new RemoteAgents(account, connection, executor.dispatcher),
    supervisor,
    tasks,
    history: executor.history,
    memory: executor.memory,
    vault: executor.vault,
    capabilities: executor.capabilities,
    autopilot: executor.autopilot,
    providers: executor.providers,
    approvals: executor.approvals,
    audit: executor.audit,
    account: { shareData: account.shareData.bind(account) },
  };
  const app: App = { ...executor, services, choices, account, connection, tabs, remote, state, openPages };
  executor.begin();
  tasks.begin();
  return app;
}
