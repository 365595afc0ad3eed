// Starts the parts that run tools.
import { Bridge } from "../bridge/bridge";
import { Triggers } from "../triggers/triggers";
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
  /** Call once `app` can be read. */
  begin(): void;
}

export async function loadExecutor(choices: Choices, app: () => App): Promise<Executor> {
  const dispatcher = new Dispatcher(app, await Agents.load(choices.settings));
  const bridge = new Bridge(app);
  const triggers = await Triggers.load(app);
  const begin = () => {
    triggers.start();
    bridge.start();
  };
  return { dispatcher, approvals: new Approvals(), audit: new Audit(), bridge, triggers, begin };
}
