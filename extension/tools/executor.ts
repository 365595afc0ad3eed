// Starts the parts that run tools.
import { Autopilot } from "../autopilot/autopilot";
import { Providers } from "../autopilot/providers";
import { Bridge } from "../bridge/bridge";
import { Capabilities } from "../capabilities/capabilities";
import { History } from "../history/history";
import { Memory } from "../memory/memory";
import { Triggers } from "../triggers/triggers";
import { Vault } from "../vault/vault";
import type { App } from "../worker/app";
import type { Choices } from "../worker/choices";
import { Agents } from "./agents";
import { Approvals } from "./approvals";
import { Audit } from "./audit";
import { Dispatcher } from "./dispatcher";

export interface Executor {
  dispatcher: Dispatcher;
  approvals: Approvals;
  audit: Audit;
  bridge: Bridge;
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

export async function loadExecutor(choices: Choices, app: () => App): Promise<Executor> {
  const dispatcher = new Dispatcher(app, await Agents.load(choices.settings));
  const bridge = new Bridge(app);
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
