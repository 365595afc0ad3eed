// Every tool, in the order in which clients list them.

import type { Tool } from "./dispatch/tool";
import { AUTOPILOT } from "./features/autopilot/tools";
import { KEYBOARD } from "./features/browser-tools/keyboard";
import { LIFECYCLE } from "./features/browser-tools/lifecycle";
import { NAVIGATION } from "./features/browser-tools/navigation";
import { POINTER } from "./features/browser-tools/pointer";
import { READING } from "./features/browser-tools/reading";
import { SCREENSHOT } from "./features/browser-tools/screenshot";
import { SCRIPTING } from "./features/browser-tools/scripting";
import { SHEETS } from "./features/browser-tools/sheets";
import { UPLOAD } from "./features/browser-tools/upload";
import { CAPABILITIES } from "./features/capabilities/tools";
import { HISTORY } from "./features/history/tools";
import { MEMORY } from "./features/memory/tools";
import { TRIGGERS } from "./features/triggers/tools";
import { VAULT } from "./features/vault/tools";

export const TOOLS: Tool[] = [
  ...READING,
  SCREENSHOT,
  ...NAVIGATION,
  ...POINTER,
  ...KEYBOARD,
  ...SCRIPTING,
  ...UPLOAD,
  ...SHEETS,
  ...TRIGGERS,
  ...LIFECYCLE,
  ...AUTOPILOT,
  ...HISTORY,
  ...MEMORY,
  ...VAULT,
  ...CAPABILITIES,
];
