// Every tool, in the order in which clients list them.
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
];
