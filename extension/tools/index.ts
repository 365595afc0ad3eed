// Every tool, in the order in which clients list them.
import { KEYBOARD } from "./keyboard";
import { LIFECYCLE } from "./lifecycle";
import { NAVIGATION } from "./navigation";
import { POINTER } from "./pointer";
import { READING } from "./reading";
import { SCRIPTING } from "./scripting";
import type { Tool } from "./tool";
import { UPLOAD } from "./upload";

export const TOOLS: Tool[] = [
  ...READING,
  ...NAVIGATION,
  ...POINTER,
  ...KEYBOARD,
  ...SCRIPTING,
  ...UPLOAD,
  ...LIFECYCLE,
];
