// Notifies paired devices and the owner's webhook of each new request and each ended task.
import { effect, untracked } from "@preact/signals-core";
import * as z from "zod/mini";
import { hideTypedSecrets } from "../../shared/typed-secrets";
import type { DispatchParts } from "../dispatch/dispatcher";
import type { Autopilot } from "../features/autopilot/autopilot";
import { withWorkerAlive } from "../platform/alarms";
import { loadStored, withDefault } from "../platform/stored";
import type { Tabs } from "../sharing/tabs";
import type { Supervisor } from "../supervision/supervisor";
import type { TaskRecord } from "../supervision/task-board";
import type { Tasks } from "../supervision/tasks";
import { AgentTasks } from "./agent-tasks";
import { type Message, ownerRequestMessage, requestMessage, taskMessage } from "./content";
import { type PushDependencies, PushDevices } from "./push-devices";
import { Webhook } from "./webhook";

interface NotifierDependencies extends PushDependencies, DispatchParts<"approvals" | "dispatcher"> {
  autopilot: Autopilot;
  supervisor: Supervisor;
  tabs: Tabs;
  tasks: Tasks;
}

/** Starts notifying, and returns the webhook, which the options page manages. */
export async function startNotifications(deps: NotifierDependencies): Promise<Webhook> {
  const { account, approvals, autopilot, dispatcher, preferences, supervisor, tabs, tasks } = deps;
  const [devices, webhook, agentTasks, notified] = await Promise.all([
    PushDevices.load(deps),
    Webhook.load(account),
    AgentTasks.load(tabs),
    // Stored, so that a restart of the worker does not ring again.
    loadStored("session", "notified", withDefault(z.array(z.string()), [])),
  ]);

  const browserName = () => account.registration.peek()?.name ?? "";
  /** Whether a request or run has yet to be notified. It counts as notified from now on. */
  function isNew(id: string): boolean {
    if (notified.peek().includes(id)) return false;
    const current = [autopilot.current.peek(), ...approvals.pending.peek()].map((one) => one?.id);
    void notified.save([...notified.peek().filter((one) => current.includes(one)), id]);
    return true;
  }
  function send(message: Message | undefined): void {
    if (message)
      withWorkerAlive(Promise.all([devices.send(message), webhook.send(message)])).catch(console.warn);
  }
  function sendTask(agent: string, task: TaskRecord | undefined): void {
    const shared = task && tasks.forNotification(task);
    if (shared) send(taskMessage({ ...shared, agent }, browserName()));
  }

  effect(() => {
    if (preferences.paused.value || preferences.controlBlocked.value) return;
    for (const pending of approvals.pending.value) {
      const shared = supervisor.questions.value.find(({ id }) => id === pending.id);
      const write = shared ? requestMessage : ownerRequestMessage;
      untracked(() => isNew(pending.id) && send(write(hideTypedSecrets(shared ?? pending), browserName())));
    }
  });
  effect(() => {
    const run = autopilot.current.value;
    if (run && run.status !== "running" && isNew(run.id))
      untracked(() => tasks.find(run.id)).then((task) => sendTask("Autopilot", task), console.warn);
  });
  dispatcher.listeners.add((call) => sendTask(call.step.agent, agentTasks.record(call)));
  return webhook;
}
