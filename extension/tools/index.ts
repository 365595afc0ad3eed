// Every tool, in the order in which clients list them.

import { AUTOPILOT } from "../autopilot/tools";
import { CAPABILITIES } from "../capabilities/tools";
import { HISTORY } from "../history/tools";
import { MEMORY } from "../memory/tools";
import { VAULT } from "../vault/tools";
import { KEYBOARD } from "./keyboard";
import { LIFECYCLE } from "./lifecycle";
import { NAVIGATION } from "./navigation";
import { POINTER } from "./pointer";
import { READING } from "./reading";
import { SCREENSHOT } from "./screenshot";
import { SCRIPTING } from "./scripting";
import { SHEETS } from "./sheets";
import type { Tool } from "./tool";
import { TRIGGERS } from "./triggers";
import { UPLOAD } from "./upload";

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
