// Starts the parts that run tools.

import type { App } from "./app";
import { Agents } from "./dispatch/agents";
import { Approvals } from "./dispatch/approvals";
import { Audit } from "./dispatch/audit";
import { Dispatcher } from "./dispatch/dispatcher";
import { Autopilot } from "./features/autopilot/autopilot";
import { Providers } from "./features/autopilot/providers";
import { Capabilities } from "./features/capabilities/capabilities";
import { History } from "./features/history/history";
import { Memory } from "./features/memory/memory";
import { Triggers } from "./features/triggers/triggers";
import { Vault } from "./features/vault/vault";
import { LocalBridge } from "./mcp/local-bridge";
import type { Preferences } from "./sharing/preferences";

export interface Executor {
  dispatcher: Dispatcher;
  approvals: Approvals;
  audit: Audit;
  bridge: LocalBridge;
  triggers: Triggers;
  providers: Providers;
  autopilot: Autopilot;
  capabilities: Capabilities;
  vault: Vault;
  memory: Memory;
  history: History;
  /** Call once `app` can be read. */
  begin(): void;
}

export async function loadExecutor(choices: Preferences, app: () => App): Promise<Executor> {
  const dispatcher = new Dispatcher(app, await Agents.load(choices.settings));
  const bridge = new LocalBridge(app);
  const [providers, triggers, history, memory, vault, capabilities, autopilot] = await Promise.all([
    Providers.load(),
    Triggers.load(app),
    History.load(app),
    Memory.load(app),
    Vault.load(app),
    Capabilities.load(app),
    Autopilot.load(app),
  ]);
  const begin = () => {
    triggers.start();
    for (const part of [history, memory, vault, capabilities, autopilot]) part.begin();
    bridge.start();
  };
  return {
    dispatcher,
    approvals: new Approvals(),
    audit: new Audit(),
    bridge,
    triggers,
    providers,
    history,
    memory,
    vault,
    capabilities,
    autopilot,
    begin,
  };
}
