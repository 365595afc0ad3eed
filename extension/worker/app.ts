// Puts the worker's parts together. It runs afresh each time Chrome starts the worker.
import { computed, effect, type ReadonlySignal, type Signal, signal, untracked } from "@preact/signals-core";
import type { SourceState } from "../../web/mirror/protocol/messages";
import { Remote } from "../control/remote";
import { Account } from "./account";
import { showBadge } from "./badge";
import { type Choices, loadChoices } from "./choices";
import { Connection } from "./connection";
import { follow } from "./follow";
import { Tabs } from "./tabs";

const ALARM = "reconnect";
/** The shortest period that Chrome allows. */
const ALARM_MINUTES = 0.5;

export interface App {
  choices: Choices;
  account: Account;
  connection: Connection;
  tabs: Tabs;
  remote: Remote;
  /** What watchers are told about the shared tab. */
  state: ReadonlySignal<SourceState>;
  /** How many popups and options pages are open. */
  openPages: Signal<number>;
}

export async function startApp(): Promise<App> {
  const choices = await loadChoices();
  const account = new Account(choices.settings);
  await account.load();
  const connection = await Connection.open(account);
  const openPages = signal(0);
  const needsTabs = computed(() => openPages.value > 0 || connection.demand.value !== undefined);
  const tabs = await Tabs.track(choices, account, needsTabs);
  const { state, capture } = follow(choices, connection, tabs);
  const remote = new Remote(choices, connection, tabs, capture);
  effect(() => {
    const { peer, name = "" } = remote.holder.value ?? {};
    const control = { holder: peer === undefined ? null : { peer, name } };
    const told = { ...state.value, control };
    const publisher = connection.publisher.value;
    untracked(() => publisher?.setState(told));
  });
  showBadge(choices, connection);
  // Nothing else starts an evicted worker when a watcher arrives.
  effect(() => {
    if (account.isShared.value) void chrome.alarms.create(ALARM, { periodInMinutes: ALARM_MINUTES });
    else void chrome.alarms.clear(ALARM);
  });
  return { choices, account, connection, tabs, remote, state, openPages };
}

export function onAlarm({ account, connection }: App): void {
  account.refreshIfExpired();
  connection.retry();
}
