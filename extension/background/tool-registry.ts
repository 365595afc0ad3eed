// The list of all tools. Each feature's tools are given the parts that they need.
import type { AuditLog } from "./dispatch/audit";
import type { BackgroundCalls } from "./dispatch/background-calls";
import type { Tool } from "./dispatch/tool";
import type { Autopilot } from "./features/autopilot/autopilot";
import { autopilotTools } from "./features/autopilot/tools";
import { diagnosticTools } from "./features/browser-tools/diagnostics";
import { downloadTool } from "./features/browser-tools/download";
import { dropTool } from "./features/browser-tools/drop";
import { keyboardTools } from "./features/browser-tools/keyboard";
import { lifecycleTools } from "./features/browser-tools/lifecycle";
import { navigationTools } from "./features/browser-tools/navigation";
import { pointerTools } from "./features/browser-tools/pointer";
import { readingTools } from "./features/browser-tools/reading";
import { screenshotTool } from "./features/browser-tools/screenshot";
import { scriptingTools } from "./features/browser-tools/scripting";
import { sheetTools } from "./features/browser-tools/sheets";
import { uploadTool } from "./features/browser-tools/upload";
import { waitTool } from "./features/browser-tools/wait";
import type { Capabilities } from "./features/capabilities/capabilities";
import { capabilityTools } from "./features/capabilities/tools";
import { type HelpDependencies, helpTools } from "./features/help/tools";
import type { History } from "./features/history/history";
import { historyTools } from "./features/history/tools";
import { longCallTools } from "./features/long-calls/tools";
import { type MemoryToolDependencies, memoryTools } from "./features/memory/tools";
import { triggerTools } from "./features/triggers/tools";
import type { Triggers } from "./features/triggers/triggers";
import { vaultTools } from "./features/vault/tools";
import type { Vault } from "./features/vault/vault";

export interface ToolDependencies extends HelpDependencies, MemoryToolDependencies {
  audit: AuditLog;
  autopilot: Autopilot;
  backgroundCalls: BackgroundCalls;
  capabilities: Capabilities;
  history: History;
  triggers: Triggers;
  vault: Vault;
}

/** Every tool, in the order in which clients list them. Only handlers may use `deps`: the build passes none. */
export const createTools = (deps: ToolDependencies): Tool[] => [
  ...readingTools,
  waitTool,
  ...diagnosticTools,
  screenshotTool,
  ...navigationTools,
  ...pointerTools,
  ...keyboardTools,
  ...scriptingTools,
  uploadTool(deps.audit),
  dropTool,
  downloadTool,
  ...sheetTools,
  ...triggerTools(deps.triggers),
  ...lifecycleTools,
  ...helpTools(deps),
  ...longCallTools(deps.backgroundCalls),
  ...autopilotTools(deps.autopilot),
  ...historyTools(deps.history),
  ...memoryTools(deps),
  ...vaultTools(deps.vault),
  ...capabilityTools(deps.capabilities),
];
